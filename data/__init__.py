"""Samples drawn by the project, and published scores."""
