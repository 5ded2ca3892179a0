"""The direction in which a figure points, and the direction in which it opens."""

from math import degrees, nan, radians

import numpy as np

from ..imagery.points import to_complex
from ..perception.geometry.contours import SMALL_DIAMETER, Shape
from ..perception.geometry.polylines import resample_path
from ..perception.objects import CONTOUR_TOLERANCE
from ..perception.segmentation.components import Figure
from .registry import measurement

MAX_EQUILATERAL_RATIO = 1.15  # of the largest to the smallest distance from centroid to vertex
MAX_TIP_ANGLE = radians(110)
MIRROR_POINT_COUNT, MIRROR_ERROR = 96, 0.03  # and their maximum mean residual, over the diameter
MAX_BARB_ANGLE = radians(75)  # from an arrow's shaft
MIN_SHAFT_RATIO = 1.5  # of the shaft's length to the longer barb's


@measurement(of="shape", name="pointing")
def measure_pointing_direction(shape: Shape) -> float:
    """The direction of a triangle, an arrow or a symmetric tip, in degrees anticlockwise from the right."""
    if shape.sides == 3:
        direction = _find_apex(to_complex(shape.triangle))
    elif shape.diameter < SMALL_DIAMETER:
        return nan
    else:
        direction = (
            _find_arrow_direction(shape)
            if isinstance(shape, Figure) and not shape.is_plain
            else _find_tip(shape)
        )
    return -degrees(np.angle(direction)) % 360


def measure_opening_direction(figure: Figure) -> complex:
    """Return the complex direction out of the concave side of an open curve or a single dent; else NaN."""
    lines = figure.skeleton.lines
    if len(lines) == 1 and not lines[0].closed:
        direction = complex(*((lines[0].points[0] + lines[0].points[-1]) / 2 - lines[0].centre))
        return direction if abs(direction) > CONTOUR_TOLERANCE else nan
    return -np.exp(1j * figure.dents[0].axis) if figure.is_plain and len(figure.dents) == 1 else nan


def _find_apex(corners: np.ndarray) -> complex:
    """Return the direction of the most distinct of three `corners`; if none, of the most axis-aligned."""
    tips = corners - corners.mean()
    radius = np.sort(np.abs(tips))
    if radius[2] < MAX_EQUILATERAL_RATIO * radius[0]:
        return tips[np.cos(4 * np.angle(tips)).argmax()]
    return tips[np.abs(np.abs(tips) - radius[1]).argmax()]


def _find_tip(shape: Shape) -> complex:
    """Return the direction of the only sharp corner on a mirror axis of `shape`; else NaN."""
    centre = complex(*shape.centre)
    tips = [
        complex(*each.centre) - centre
        for each in shape.corners
        if each.angle < MAX_TIP_ANGLE and not each.is_reflex
    ]
    contour = resample_path(shape.path, MIRROR_POINT_COUNT, True) - centre if tips else np.empty(0)

    def measure_mirror_residual(tip: complex) -> float:
        mirrored = contour.conj() * np.exp(2j * np.angle(tip))
        return np.abs(mirrored[:, None] - contour).min(axis=1).mean()

    on_axis = [tip for tip in tips if measure_mirror_residual(tip) < MIRROR_ERROR * shape.diameter]
    return on_axis[0] if len(on_axis) == 1 else nan


def _find_arrow_direction(figure: Figure) -> complex:
    """Return the direction of `figure` if it is a shaft with two barbs; else NaN."""
    if (len(figure.skeleton.junctions), len(figure.skeleton.ends)) != (1, 3):
        return nan
    head = figure.skeleton.junctions[0].centre
    *barbs, shaft = sorted((complex(*(end.centre - head)) for end in figure.skeleton.ends), key=abs)
    slants = np.angle(np.array(barbs) / shaft)
    is_arrow = slants.prod() < 0 and np.abs(slants).max() < MAX_BARB_ANGLE
    return -shaft if is_arrow and abs(shaft) > MIN_SHAFT_RATIO * abs(barbs[1]) else nan
