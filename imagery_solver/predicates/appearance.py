"""How a figure is rendered: fill, stroke width and depth order. NaN is undefined."""

from math import nan

import cv2
import numpy as np

from ..perception.geometry.contours import SMALL_DIAMETER, Shape
from ..perception.objects import WORKING_SIDE
from ..perception.scene import Scene
from ..perception.segmentation.components import MAX_LAYER_COUNT, Figure
from .registry import measurement

MIN_LINE_LENGTH = 0.01  # of the panel: lengths are compared by ratio, so none may be 0


@measurement(of="drawn", name="filled")
def is_filled(figure: Figure) -> float:
    """1 for a filled region, 0 for a line drawing."""
    return figure.is_solid


@measurement(of="drawn", name="thickness")
def measure_stroke_width(figure: Figure) -> float:
    """The mean stroke width."""
    return nan if figure.is_solid else figure.stroke_width / figure.side


def _measure_hole_offset(figure: Figure) -> np.ndarray:
    """Return the (x, y) offset of the centroid of `figure` from that of its holes, in stroke widths."""
    if not 0 < len(figure.hole_contours) <= MAX_LAYER_COUNT or figure.diameter < SMALL_DIAMETER:
        return np.full(2, nan)
    holes = [Shape(hole_contour) for hole_contour in figure.hole_contours]
    hole_centre = np.average([hole.centre for hole in holes], axis=0, weights=[hole.area for hole in holes])
    return (figure.centre - hole_centre) / figure.stroke_width


@measurement(of="drawn", name="weight_right")
def measure_weight_right(figure: Figure) -> float:
    """The excess stroke width on the right over the left, in mean stroke widths."""
    return _measure_hole_offset(figure)[0]


@measurement(of="drawn", name="weight_up")
def measure_weight_up(figure: Figure) -> float:
    """The excess stroke width at the top over the bottom, in mean stroke widths."""
    return -_measure_hole_offset(figure)[1]


@measurement(of="drawn", name="layer")
def get_layer(figure: Figure) -> float:
    """Among overlapping parts, 1 for the top one and 0 for the others."""
    return nan if figure.is_on_top is None else figure.is_on_top


@measurement(of="picture", name="ink")
def measure_foreground_fraction(scene: Scene) -> float:
    """The fraction of the panel that is foreground."""
    return (cv2.countNonZero(scene.ink) + 1) / WORKING_SIDE**2


@measurement(of="picture", name="line_length")
def measure_total_length(scene: Scene) -> float:
    """The total length of all lines and contours."""
    return (
        sum(
            figure.length if figure.is_solid else figure.ink_area / max(figure.stroke_width - 1, 1)
            for figure in scene.figures
        )
        / WORKING_SIDE
        + MIN_LINE_LENGTH
    )
