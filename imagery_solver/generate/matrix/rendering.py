"""Rasterisation of regular polygons and lines. Positions and lengths are fractions of the panel size."""

from functools import lru_cache

import cv2
import numpy as np

from ...errors import InputError
from ...limits import MAX_GENERATED_SIDE, MIN_GENERATED_SIDE

VERTEX_COUNTS = {
    "triangle": 3,
    "square": 4,
    "pentagon": 5,
    "hexagon": 6,
    "octagon": 8,
    "circle": 72,
    "star": 10,
}
STAR_RADIUS_RATIO = 0.42  # inner radius over outer
CONTOUR_CACHE_SIZE = 8_192
_SUBPIXEL_BITS = 4


def create_blank_panels(size: int) -> np.ndarray:
    """Return white uint8 panels of shape (16, `size`, `size`)."""
    if not MIN_GENERATED_SIDE <= size <= MAX_GENERATED_SIDE:
        raise InputError(
            f"size={size} is out of range: expected {MIN_GENERATED_SIDE} to {MAX_GENERATED_SIDE} pixels"
        )
    return np.full((16, size, size), 255, np.uint8)


@lru_cache(CONTOUR_CACHE_SIZE)
def make_contour(shape: str, centre: tuple[float, float], radius: float, degrees: float = 0.0) -> np.ndarray:
    """Return the (x, y) vertices of `shape`, as an (N, 2) array, rotated clockwise by `degrees`."""
    vertex_indices = np.arange(VERTEX_COUNTS[shape])
    phase = 0.5 if shape in ("square", "octagon") else 0.0
    angles = 2 * np.pi * (vertex_indices + phase) / len(vertex_indices) + np.radians(degrees)
    radii = radius * np.where((shape == "star") & (vertex_indices % 2 == 1), STAR_RADIUS_RATIO, 1.0)
    points = np.column_stack([centre[0] + radii * np.sin(angles), centre[1] - radii * np.cos(angles)])
    points.flags.writeable = False  # the cache returns this array to every caller
    return points


def fill_polygon(panel: np.ndarray, points: np.ndarray, grey: int) -> None:
    cv2.fillPoly(panel, [_to_fixed_point(panel, points)], grey, cv2.LINE_AA, _SUBPIXEL_BITS)


def draw_polyline(
    panel: np.ndarray, points: np.ndarray, stroke_width: float, grey: int = 0, antialias: bool = True
) -> None:
    """Draw the closed polyline through `points`, or a segment if there are two."""
    thickness = max(1, round(stroke_width * len(panel)))
    line_type = cv2.LINE_AA if antialias else cv2.LINE_8
    path = _to_fixed_point(panel, points)
    cv2.polylines(panel, [path], len(points) > 2, grey, thickness, line_type, _SUBPIXEL_BITS)


def are_distinct(panels: np.ndarray) -> bool:
    return len({panel.tobytes() for panel in panels}) == len(panels)


def _to_fixed_point(panel: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.rint(points * len(panel) * 2**_SUBPIXEL_BITS).astype(np.int32)
