"""Measurements of object pairs. Each takes two tables, and returns an array (panel, first, second)."""

from collections.abc import Callable, Iterator
from typing import Any

import cv2
import numpy as np
import shapely

from ..perception.geometry.contours import HARMONICS, SHIFTS
from ..perception.objects import CONTOUR_TOLERANCE, WORKING_SIDE
from .direction import measure_opening_direction, measure_pointing_direction
from .registry import measurement
from .table import Table

EXACT_GAP_LIMIT = 4 * CONTOUR_TOLERANCE  # pixels: a larger gap is measured between the enclosing circles
MAX_CONTAINED_OFFSET = 1.5  # radii: an object centred further away is not contained
CONTOUR_ERROR = 0.15 * CONTOUR_TOLERANCE  # pixels between two smoothed contours of one shape
CONTOUR_SAMPLE_COUNT = 8
MAX_SIMILAR_DIFFERENCE = 0.12  # the `shape_difference` up to which a rotation is defined
MAX_VISIBILITY_COUNT = 5  # objects in a panel, for lines of sight to be tested


def _compute_offsets(first: Table, second: Table) -> np.ndarray:
    """Return the complex offsets from the centres of `second` to those of `first`."""
    return first.centres[:, :, None] - second.centres[:, None, :]


def _iterate_pairs(first: Table, second: Table, selected: np.ndarray) -> Iterator[tuple[Any, Any]]:
    return ((first.rows[p][i], second.rows[p][j]) for p, i, j in np.argwhere(selected).tolist())


@measurement(of="pair", name="separation")
def measure_separation(first: Table, second: Table) -> np.ndarray:
    """The distance between the two centres."""
    return np.abs(_compute_offsets(first, second)) / WORKING_SIDE


@measurement(of="pair", name="gap")
def measure_gap(first: Table, second: Table) -> np.ndarray:
    """The distance between the two lines or contours."""
    gaps = np.abs(_compute_offsets(first, second)) - first.radii[:, :, None] - second.radii[:, None, :]
    near = (gaps < EXACT_GAP_LIMIT) & (first.identities[:, :, None] != second.identities[:, None, :])
    if near.any():
        gaps[near] = shapely.distance(
            *zip(*((a.boundary, b.boundary) for a, b in _iterate_pairs(first, second, near)))
        )
    return gaps / WORKING_SIDE


@measurement(of="pair", name="share_within")
def measure_contained_fractions(first: Table, second: Table) -> np.ndarray:
    """The fraction of the first's contour that lies inside the second."""
    fractions = np.zeros(_compute_offsets(first, second).shape, np.float32)
    near = np.abs(_compute_offsets(first, second)) < MAX_CONTAINED_OFFSET * second.radii[:, None, :]
    near &= first.radii[:, :, None] < second.radii[:, None, :]
    fractions[near] = [_measure_contained_fraction(a, b) for a, b in _iterate_pairs(first, second, near)]
    return fractions


def _measure_contained_fraction(inner: Any, outer: Any) -> float:
    if not getattr(outer, "is_area", True):
        return 0.0
    # Points halfway to the centre, so that a touching object still counts as inside.
    points = (inner.points[:: 1 + len(inner.points) // CONTOUR_SAMPLE_COUNT] + inner.centre) / 2
    return sum(cv2.pointPolygonTest(outer.points, point, False) >= 0 for point in points.tolist()) / len(
        points
    )


@measurement(of="pair", name="axis_angle")
def measure_axis_angle(first: Table, second: Table) -> np.ndarray:
    """The angle between the two axes, from 0 to 90 degrees."""
    return _fold_angles(first.axes[:, :, None] - second.axes[:, None, :])


@measurement(of="pair", name="bearing")
def measure_bearing(first: Table, second: Table) -> np.ndarray:
    """The angle between the second's axis and the line to the first, from 0 to 90 degrees."""
    return _fold_angles(np.angle(_compute_offsets(first, second)) - second.axes[:, None, :])


def _fold_angles(angles: np.ndarray) -> np.ndarray:
    return np.degrees(np.arcsin(np.abs(np.sin(angles))))


@measurement(of="pair", name="hollow_side")
def measure_concave_side(first: Table, second: Table) -> np.ndarray:
    """From 1, if the first is on the concave side of the second, to -1 on its convex side."""
    directions = second.gather_values(measure_opening_direction, dtype=np.complex64)
    return np.cos(np.angle(_compute_offsets(first, second) * directions.conj()[:, None, :]))


@measurement(of="pair", name="shape_difference")
def measure_shape_difference(first: Table, second: Table) -> np.ndarray:
    """The contour distance after translation, scaling and rotation, as a fraction of the radius."""
    return _compare_signatures(_gather_signatures(first), _gather_signatures(second), np.abs)


@measurement(of="pair", name="raggedness")
def measure_shape_noise(first: Table, second: Table) -> np.ndarray:
    """The part of `shape_difference` that pixel noise explains, given the smaller radius."""
    return CONTOUR_ERROR / np.minimum(first.radii[:, :, None], second.radii[:, None, :])


@measurement(of="pair", name="mirror_difference")
def measure_mirror_difference(first: Table, second: Table) -> np.ndarray:
    """The `shape_difference` with one contour reflected."""
    return _compare_signatures(_gather_signatures(first), _gather_signatures(second).conj(), np.abs)


@measurement(of="pair", name="unturned_difference")
def measure_unrotated_difference(first: Table, second: Table) -> np.ndarray:
    """The `shape_difference` without rotation."""
    return _compare_signatures(_gather_signatures(first), _gather_signatures(second), np.real)


@measurement(of="pair", name="turn_angle")
def measure_rotation_angle(first: Table, second: Table) -> np.ndarray:
    """The rotation, from 0 to 180 degrees, that maps one contour onto the other, if they are similar."""
    matches = []
    for signatures, others in zip(_gather_signatures(first), _gather_signatures(second)):
        products = (signatures[:, None] * others.conj()) @ SHIFTS
        matches.append(np.take_along_axis(products, np.abs(products).argmax(axis=-1)[..., None], -1)[..., 0])
    is_similar = 1 - np.abs(matches) ** 2 < MAX_SIMILAR_DIFFERENCE**2
    return np.where(is_similar, np.abs(np.angle(matches, deg=True)), np.nan)


@measurement(of="drawn", name="twin_difference")
def measure_twin_difference(figure: Any) -> float:
    """The least `shape_difference` from another figure of the panel, less its `raggedness`."""
    others = [other.signature for other in figure.siblings if other is not figure]
    if not others:
        return np.nan
    differences = _compare_signatures(figure.signature[None, None], np.array(others)[None], np.abs)
    return float(differences.min()) - 2 * CONTOUR_ERROR / max(figure.diameter, 1)


@measurement(of="pair", name="match_deficit")
def measure_match_deficit(first: Table, second: Table) -> np.ndarray:
    """The `shape_difference` less that of the second from its best match: 0 for that match."""
    is_self = first.identities[:, :, None] == second.identities[:, None, :]
    differences = np.where(
        is_self | ~first.present[:, :, None], np.nan, measure_shape_difference(first, second)
    )
    return differences - np.fmin.reduce(differences, axis=1, keepdims=True)


@measurement(of="pair", name="size_ratio")
def measure_size_ratio(first: Table, second: Table) -> np.ndarray:
    """The larger diameter over the smaller."""
    ratios = first.radii[:, :, None] / second.radii[:, None, :]
    return np.maximum(ratios, 1 / ratios)


def _gather_signatures(table: Table) -> np.ndarray:
    return table.gather_values(lambda shape: shape.signature, np.zeros(len(HARMONICS)), np.complex64)


def _compare_signatures(
    first: np.ndarray, second: np.ndarray, match: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    matches = np.array([match((p[:, None] * q.conj()) @ SHIFTS).max(axis=-1) for p, q in zip(first, second)])
    return np.sqrt(np.maximum(1 - matches**2, 0))


@measurement(of="pair", name="nearness_rank")
def measure_relative_separation(first: Table, second: Table) -> np.ndarray:
    """The separation over that of the second from its nearest neighbour: 1 for that neighbour."""
    distances = np.where(
        first.identities[:, :, None] == second.identities[:, None, :],
        np.nan,
        measure_separation(first, second),
    )
    return distances / np.fmin.reduce(distances, axis=1, keepdims=True)


@measurement(of="pair", name="obstacles")
def count_obstacles(first: Table, second: Table) -> np.ndarray:
    """The number of other objects on the segment between the two, in a panel of few objects."""
    counts = np.full(_compute_offsets(first, second).shape, np.nan, np.float32)
    for panel, row in enumerate(first.rows if first is second else ()):
        if (
            2
            < len(objects := [scene_object for scene_object in row if scene_object])
            == len(row)
            <= MAX_VISIBILITY_COUNT
        ):
            a, b = np.triu_indices(len(objects), 1)
            centres = np.array([scene_object.centre for scene_object in objects])
            directions = shapely.linestrings(np.stack([centres[a], centres[b]], axis=1))
            cuts = shapely.intersects(
                directions[:, None], [scene_object.boundary for scene_object in objects]
            )
            cuts[np.arange(len(a)), a] = cuts[np.arange(len(a)), b] = False
            counts[panel, a, b] = counts[panel, b, a] = cuts.sum(axis=1)
    return counts


@measurement(of="pair", name="aim_error")
def measure_aim_error(first: Table, second: Table) -> np.ndarray:
    """The angle between the first's pointing direction and the direction to the second, in degrees."""
    aim = np.exp(
        1j * np.radians(first.gather_values(lambda shape: shape.get_cached(measure_pointing_direction)))
    )
    return np.degrees(np.abs(np.angle(-_compute_offsets(first, second) * aim[:, :, None])))


@measurement(of="pair", name="centre_miss")
def measure_centre_distance(first: Table, second: Table) -> np.ndarray:
    """The distance from the first's line to the second's centre."""
    near = np.abs(_compute_offsets(first, second)) < first.radii[:, :, None] + EXACT_GAP_LIMIT
    distances = np.ones(near.shape, np.float32)
    distances[near] = [
        np.hypot(*(a.points - b.centre).T).min() / WORKING_SIDE
        for a, b in _iterate_pairs(first, second, near)
    ]
    return distances
