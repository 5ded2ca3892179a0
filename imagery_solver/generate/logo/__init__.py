"""Bongard-LOGO problems, drawn from action programs."""
