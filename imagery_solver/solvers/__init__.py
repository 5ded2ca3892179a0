"""Matrices and Bongard problems, in the engine's terms."""
