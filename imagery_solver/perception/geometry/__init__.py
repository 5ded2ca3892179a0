"""Geometry of contours, polylines, skeletons and planar graphs."""
