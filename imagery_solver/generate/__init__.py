"""Generators of problems with known rules."""
