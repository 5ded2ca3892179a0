"""The polyline that each stroke style renders along a curve, at the working scale.

Markers are evenly spaced, with one at each end. A zigzag starts and ends on the curve.
"""

import math

import numpy as np

from ..geometry.curves import Curve, evaluate_curve, evaluate_tangent

PLAIN, ZIGZAG, CIRCLES, SQUARES, TRIANGLES = range(5)  # in the order of STYLES

STROKE_WIDTH = 6.5  # px; panels are rescaled to this stroke width
MARKER_STROKE_WIDTH = 0.4 * STROKE_WIDTH
# By style, at pattern scale 1: the distance in pixels between markers or between a zigzag's knots,
DEFAULT_STEPS = (7.0, 5.65, 13.04, 13.04, 13.04)
# and the inradius of a marker's centre line.
MARKER_INRADII = (0.0, 0.0, 4.65, 4.08, 2.8)
MARKER_SIDE_COUNTS = (0, 0, 12, 4, 3)
ZIGZAG_SLOPE = math.tan(math.pi / 3)
# Vertex offsets from the centre of each marker style, at pattern scale 1.
_MARKER_VERTICES = np.array(
    [
        inradius
        / math.cos(math.pi / side_count)
        * np.exp(1j * math.pi * (2 * np.arange(max(MARKER_SIDE_COUNTS) + 1) + 1) / side_count)
        for inradius, side_count in zip(MARKER_INRADII[CIRCLES:], MARKER_SIDE_COUNTS[CIRCLES:])
    ]
)

# (style, curve, knots, polarity). The knots are arc-length positions on the curve, from start to end: marker
# centres, a zigzag's crossings of the curve, or a plain stroke's polyline vertices. The polarity, 1 or -1,
# is the side of a zigzag's first apex or the direction in which triangles point.
StyledPath = tuple[int, Curve, np.ndarray, int]


def count_default_steps(style: int, length: float, scale: float) -> int:
    """Return the number of knot intervals in a stroke of `length` px. It is even for a zigzag."""
    period = 2 if style == ZIGZAG else 1
    return period * max(round(length / (period * DEFAULT_STEPS[style] * (scale if style else 1))), 1)


def count_path_vertices(path: StyledPath) -> int:
    """Return the number of valid indices for `get_path_vertex`."""
    style, knot_count = path[0], len(path[2])
    return knot_count + style if style <= ZIGZAG else knot_count * (MARKER_SIDE_COUNTS[style] + 1)


def get_path_vertex(path: StyledPath, scale: float, index: int) -> tuple[complex, bool]:
    """Return vertex `index` of `path` as x + iy, and whether the segment that ends there is drawn."""
    style, curve, knots, polarity = path
    step_count, offset, is_drawn = len(knots) - 1, 0j, index > 0
    if style > ZIGZAG:
        knot = index // (MARKER_SIDE_COUNTS[style] + 1)
        vertex_index = index - knot * (MARKER_SIDE_COUNTS[style] + 1)
        position, offset, is_drawn = (
            knots[knot],
            _MARKER_VERTICES[style - CIRCLES, vertex_index] * (-polarity * scale),
            vertex_index > 0,
        )
    elif style == ZIGZAG and 0 < index <= step_count:
        height = ZIGZAG_SLOPE * (knots[step_count] - knots[0]) / step_count / 2
        position, offset = (
            (knots[index - 1] + knots[index]) / 2,
            1j * height * (polarity if index & 1 else -polarity),
        )
    else:
        position = knots[index if index < step_count else step_count]
    return evaluate_curve(curve, position) + evaluate_tangent(curve, position) * offset, is_drawn
