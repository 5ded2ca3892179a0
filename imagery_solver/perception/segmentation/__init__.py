"""Segmentations of a foreground mask into figures, parts and groups."""
