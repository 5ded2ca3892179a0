"""Attributes: measurements of one layer in every panel at once."""
