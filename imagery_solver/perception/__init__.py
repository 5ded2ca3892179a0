"""Pixels to readings: figures, layers, strokes and groups."""
