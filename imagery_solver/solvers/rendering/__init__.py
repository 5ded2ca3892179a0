"""Rendering the missing cell of a matrix from what its rules predict."""
