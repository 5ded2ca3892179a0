"""Matrices, analogies and series."""
