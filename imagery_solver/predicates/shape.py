"""Position, size and contour shape. Lengths are fractions of the panel's side; NaN is undefined."""

from math import degrees, hypot, nan, pi

import cv2
import numpy as np

from ..perception.geometry.contours import MIN_ROUND_OVALNESS, SMALL_DIAMETER, TINY_DIAMETER, Shape
from ..perception.geometry.polylines import measure_side_headings, smooth_path
from ..perception.objects import CONTOUR_TOLERANCE, SceneObject
from ..perception.segmentation.components import Figure
from .registry import measurement

MAX_PARALLEL_SINE = 0.12  # of the angle between two parallel sides
WIGGLE_SIGMA = 3 * CONTOUR_TOLERANCE  # pixels: the smoothing that removes wiggles
ROUNDING_LOSS = 8 * CONTOUR_TOLERANCE  # pixels that this smoothing removes from a contour with no wiggles


@measurement(of="thing", name="x")
def measure_x(scene_object: SceneObject) -> float:
    """The horizontal position of the centre, from 0 at the left to 1."""
    return scene_object.centre[0] / scene_object.side


@measurement(of="thing", name="y")
def measure_y(scene_object: SceneObject) -> float:
    """The vertical position of the centre, from 0 at the bottom to 1."""
    return 1 - scene_object.centre[1] / scene_object.side


@measurement(of="thing", name="off_centre")
def measure_centre_offset(scene_object: SceneObject) -> float:
    """The distance of the centre from the centre of the panel."""
    return hypot(measure_x(scene_object) - 0.5, measure_y(scene_object) - 0.5)


@measurement(of="axis", name="slope")
def measure_slope(scene_object: SceneObject) -> float:
    """The direction of the axis, from 0 to 180 degrees anticlockwise from the horizontal."""
    return -degrees(scene_object.axis) % 180


@measurement(of="body", name="size")
def measure_size(scene_object: SceneObject) -> float:
    """The diameter of the minimum enclosing circle."""
    return (scene_object.diameter + 1) / scene_object.side


@measurement(of="body", name="elongation")
def measure_elongation(scene_object: SceneObject) -> float:
    """The major axis over the minor axis."""
    return scene_object.elongation


@measurement(of="shape", name="stretch")
def measure_stretch(shape: Shape) -> float:
    """The elongation, less the bias that contour noise adds."""
    return shape.elongation - CONTOUR_TOLERANCE / shape.diameter if shape.diameter else 1


@measurement(of="shape", name="area")
def measure_area(shape: Shape) -> float:
    """The fraction of the panel inside the contour."""
    return shape.area / shape.side**2


def _is_plain_contour(shape: Shape) -> bool:
    return not isinstance(shape, Figure) or shape.is_plain


@measurement(of="shape", name="sides")
def count_sides(shape: Shape) -> float:
    """The number of straight sides of a polygon."""
    return shape.sides or nan


@measurement(of="shape", name="ovalness")
def measure_ovalness(shape: Shape) -> float:
    """Above 1 if the contour is an ellipse within its noise."""
    return shape.ovalness if _is_plain_contour(shape) and not shape.sides else 0


@measurement(of="shape", name="box_share")
def measure_rectangularity(shape: Shape) -> float:
    """The area over that of the minimum enclosing rectangle."""
    width, height = cv2.minAreaRect(shape.hull)[1]
    return shape.area / max(width * height, 1)


@measurement(of="shape", name="dent_count")
def count_dents(shape: Shape) -> float:
    """The number of convexity defects."""
    return len(shape.dents) if _is_plain_contour(shape) else nan


@measurement(of="shape", name="corner_count")
def count_corners(shape: Shape) -> float:
    """The number of corners."""
    return shape.sides or len(shape.corners)


@measurement(of="shape", name="slenderness")
def measure_slenderness(shape: Shape) -> float:
    """The area over that of the largest inscribed circle: large for a thin figure, straight or bent."""
    if not _is_plain_contour(shape):
        return nan
    return (
        shape.elongation
        if shape.diameter < TINY_DIAMETER
        else shape.area / (pi * max(shape.depths.max(), 1) ** 2)
    )


@measurement(of="shape", name="wiggliness")
def measure_wiggliness(shape: Shape) -> float:
    """The fraction of the perimeter that smoothing removes."""
    if shape.diameter < SMALL_DIAMETER:
        return 0
    even = smooth_path(shape.path, WIGGLE_SIGMA, True)
    return 1 - float(np.abs(even[1:] - even[:-1]).sum() + ROUNDING_LOSS) / len(even)


def _sort_side_lengths(shape: Shape) -> np.ndarray:
    return np.sort([len(side) for side in shape.polyline.sides])


@measurement(of="shape", name="side_ratio")
def measure_side_ratio(shape: Shape) -> float:
    """The shortest side of a polygon over its longest."""
    if not shape.sides or shape.diameter < SMALL_DIAMETER:
        return 1 / shape.elongation if shape.sides else nan
    lengths = _sort_side_lengths(shape)
    return lengths[0] / lengths[-1]


@measurement(of="shape", name="family")
def classify_shape(shape: Shape) -> float:
    """The shape class: 0 for a round shape, else the number of sides."""
    return shape.sides or (0 if measure_ovalness(shape) > MIN_ROUND_OVALNESS else nan)


@measurement(of="shape", name="parallel_sides")
def count_parallel_sides(shape: Shape) -> float:
    """The number of pairs of parallel sides, in a polygon that is large enough to measure."""
    if not shape.sides or shape.diameter < SMALL_DIAMETER:
        return nan
    directions = measure_side_headings(shape.polyline.sides)
    return int(
        np.triu(
            np.abs(np.sin(np.angle(directions[:, None] * directions.conj()))) < MAX_PARALLEL_SINE, 1
        ).sum()
    )


def _measure_flare(shape: Shape, axis: int) -> float:
    """Return the normalised difference in breadth between the last and first thirds along `axis` (0 is x)."""
    if shape.diameter < SMALL_DIAMETER:
        return nan
    along, across = shape.points[:, axis], shape.points[:, 1 - axis]
    low, high = along.min(), along.max()
    first, last = (
        np.ptp(across[third]) + CONTOUR_TOLERANCE
        for third in (along <= (2 * low + high) / 3, along >= (low + 2 * high) / 3)
    )
    return (last - first) / (last + first)


@measurement(of="shape", name="flare_right")
def measure_flare_right(shape: Shape) -> float:
    """The height of the right end relative to that of the left, from -1 to 1."""
    return _measure_flare(shape, 0)


@measurement(of="shape", name="flare_up")
def measure_flare_up(shape: Shape) -> float:
    """The width of the top relative to that of the bottom, from -1 to 1."""
    return -_measure_flare(shape, 1)
