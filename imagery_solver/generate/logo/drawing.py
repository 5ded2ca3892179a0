"""Stroke rendering as in the release: lines, zigzags, and white markers that occlude earlier strokes."""

from collections.abc import Iterable

import cv2
import numpy as np

from ...imagery.points import to_xy
from ...perception.strokes import STYLES, Stroke
from ...perception.tracing.styles import (
    MARKER_SIDE_COUNTS,
    MARKER_STROKE_WIDTH,
    STROKE_WIDTH,
    ZIGZAG,
    count_default_steps,
    count_path_vertices,
    get_path_vertex,
)
from .programs import PANEL_SIZE

SUPERSAMPLING = 5
_FRACTION_BITS = 4


def draw_strokes(strokes: Iterable[Stroke], pattern_size: float = 1.0) -> np.ndarray:
    """Return a uint8 (512, 512) panel. `pattern_size` scales zigzags and markers, not the stroke width."""
    panel = np.full((PANEL_SIZE, PANEL_SIZE), 255, np.uint8)
    paths = [(path, stroke.style) for stroke in strokes for path in _get_stroke_paths(stroke, pattern_size)]
    if not paths:
        return panel
    points = np.concatenate([path for path, _ in paths])
    left, top = origin = np.clip(points.min(axis=0) - STROKE_WIDTH, 0, PANEL_SIZE - 1).astype(int)
    right, bottom = np.clip(points.max(axis=0) + STROKE_WIDTH, origin + 1, PANEL_SIZE).astype(int)
    canvas = np.full((SUPERSAMPLING * (bottom - top), SUPERSAMPLING * (right - left)), 255, np.uint8)
    for path, style in paths:
        fixed_point_path = np.rint(((path - origin + 0.5) * SUPERSAMPLING - 0.5) * 2**_FRACTION_BITS).astype(
            np.int32
        )
        has_markers = STYLES.index(style) > ZIGZAG
        if has_markers:
            cv2.fillPoly(canvas, [fixed_point_path], 255, shift=_FRACTION_BITS)
        width = MARKER_STROKE_WIDTH if has_markers else STROKE_WIDTH
        thickness = int(SUPERSAMPLING * width) // 2 * 2  # OpenCV adds a pixel
        cv2.polylines(canvas, [fixed_point_path], False, 0, thickness, shift=_FRACTION_BITS)
    panel[top:bottom, left:right] = cv2.resize(
        canvas, (right - left, bottom - top), interpolation=cv2.INTER_AREA
    )
    return panel


def _get_stroke_paths(stroke: Stroke, size: float) -> np.ndarray:
    """Return the vertices of `stroke`, shape (path, vertex, 2): one path, or one per marker."""
    style = STYLES.index(stroke.style)
    curve, length = stroke.edge.curve, stroke.edge.length
    facing = -1 if style == ZIGZAG and not stroke.sweep else 1
    pattern = (style, curve, np.linspace(0, length, count_default_steps(style, length, size) + 1), facing)
    vertices = np.array(
        [get_path_vertex(pattern, size, index)[0] for index in range(count_path_vertices(pattern))]
    )
    return to_xy(vertices).reshape(-1, MARKER_SIDE_COUNTS[style] + 1 if style > ZIGZAG else len(vertices), 2)
