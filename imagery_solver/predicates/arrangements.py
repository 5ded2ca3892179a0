"""Primitives of the relative positions of disjoint sets. A set's position is the mean of its centres."""

import numpy as np
import shapely

from ..perception.objects import WORKING_SIDE
from .aggregates import compute_range, reduce_mean
from .comparisons import evaluate_defined_ramp
from .primitives import NAN, Numbers, ObjectSets, Scale, ValueType, register_primitive

SINGLE, SEVERAL, NUMBER, TRUTH = ValueType.SINGLE, ValueType.SEVERAL, ValueType.NUMBER, ValueType.TRUTH
DISTANCE_SCALE = Scale(0.12, is_relative=True)
DIRECTION_SCALE = Scale(15, period=360)
COLLINEAR_AREA = 0.004  # twice the area of a triangle of centres that is nearly flat, over the panel's
# Values at which each statement is false, and true.
DETOUR_RAMP = (1.2, 1.04)  # path length through the middle centre, over the direct distance
DISTANCE_RANGE_RAMP = (0.22, 0.1)  # log ratio of the greatest distance to the least
HULL_GAP_RAMP = (0.03, 0.09)  # of the panel's side


def _locate_set(objects: ObjectSets) -> np.ndarray:
    """Return the mean centre, (..., panel), as x + iy in fractions of the panel's side, y downward."""
    return reduce_mean(objects.table.centres, objects.members) / WORKING_SIDE


def _compute_offsets(objects: ObjectSets, origin: ObjectSets) -> np.ndarray:
    """Return each object's centre relative to `origin`: (..., panel, object)."""
    return objects.table.centres / WORKING_SIDE - _locate_set(origin)[..., None]


def _build_hulls(objects: ObjectSets) -> np.ndarray:
    """Return the convex hull of each set's centres as a Shapely geometry, or None: (..., panel)."""
    members = objects.members.reshape(-1, objects.members.shape[-1])
    set_indices, object_indices = members.nonzero()
    centres = objects.table.centres[set_indices % len(objects.table.rows), object_indices]
    point_sets = np.full(len(members), None, object)
    if len(set_indices):
        shapely.multipoints(shapely.points(centres.real, centres.imag), indices=set_indices, out=point_sets)
    return shapely.convex_hull(point_sets).reshape(objects.members.shape[:-1])


@register_primitive(
    "distance",
    SINGLE,
    SINGLE,
    returns=NUMBER,
    prior=0.06,
    says="the distance from {0} to {1}",
    symmetric_arguments=((0, 1),),
    needs_layout=True,
    is_comparable=True,
)
def measure_distance(first: ObjectSets, second: ObjectSets) -> Numbers:
    """The distance between two centres."""
    return Numbers(np.abs(_locate_set(first) - _locate_set(second)), DISTANCE_SCALE)


@register_primitive(
    "direction",
    SINGLE,
    SINGLE,
    returns=NUMBER,
    prior=0.03,
    says="the direction from {0} to {1}",
    symmetric_arguments=((0, 1),),
    needs_layout=True,
)
def measure_direction(first: ObjectSets, second: ObjectSets) -> Numbers:
    """The direction from one centre to another, in degrees anticlockwise from the right."""
    return Numbers(-np.angle(_locate_set(second) - _locate_set(first), deg=True) % 360, DIRECTION_SCALE)


@register_primitive(
    "clockwise",
    SINGLE,
    SINGLE,
    SINGLE,
    returns=TRUTH,
    prior=0.05,
    says="{0}, {1} and {2} run clockwise",
    denies="{0}, {1} and {2} run anticlockwise",
    symmetric_arguments=((0, 1), (0, 2)),
    needs_layout=True,
)
def is_clockwise(first: ObjectSets, second: ObjectSets, third: ObjectSets) -> np.ndarray:
    """Whether three centres run clockwise on the screen."""
    origin = _locate_set(first)
    signed_areas = ((_locate_set(second) - origin).conj() * (_locate_set(third) - origin)).imag
    return 0.5 + 0.5 * np.tanh(signed_areas / COLLINEAR_AREA)


@register_primitive(
    "between",
    SINGLE,
    SINGLE,
    SINGLE,
    returns=TRUTH,
    prior=0.03,
    says="{1} is between {0} and {2}",
    denies="{1} is not between {0} and {2}",
    symmetric_arguments=((0, 2),),
    needs_layout=True,
)
def is_between(first: ObjectSets, middle: ObjectSets, last: ObjectSets) -> np.ndarray:
    """Whether the second centre lies on the segment between the other two."""
    start, via, end = map(_locate_set, (first, middle, last))
    detours = (np.abs(start - via) + np.abs(via - end)) / np.maximum(np.abs(start - end), 1e-6)
    return evaluate_defined_ramp(detours, *DETOUR_RAMP)


@register_primitive(
    "equidistant",
    SEVERAL,
    SINGLE,
    returns=TRUTH,
    prior=0.03,
    says="{0} are equally far from {1}",
    denies="{0} are at different distances from {1}",
    needs_layout=True,
)
def is_equidistant(objects: ObjectSets, origin: ObjectSets) -> np.ndarray:
    """Whether all members of the first set are equally far from the centre of the second."""
    distances = Numbers(np.abs(_compute_offsets(objects, origin)), DISTANCE_SCALE)
    return evaluate_defined_ramp(compute_range(distances, objects).values, *DISTANCE_RANGE_RAMP)


@register_primitive(
    "halved",
    SEVERAL,
    SINGLE,
    returns=TRUTH,
    prior=0.02,
    says="{1} divides {0} into equal numbers",
    denies="{1} divides {0} into unequal numbers",
    needs_layout=True,
)
def is_halved(objects: ObjectSets, divider: ObjectSets) -> np.ndarray:
    """Whether the first set has as many members on each side of the axis of the second."""
    axes = reduce_mean(divider.table.axes, divider.members)
    sides = np.sign((_compute_offsets(objects, divider) * np.exp(-1j * axes)[..., None]).imag)
    balances = reduce_mean(sides, objects.members)
    return np.where(np.isnan(balances) | (objects.members.sum(axis=-1) < 2), NAN, balances == 0)


@register_primitive(
    "separable",
    SEVERAL,
    SEVERAL,
    returns=TRUTH,
    prior=0.03,
    says="a straight line can separate {0} from {1}",
    denies="no straight line can separate {0} from {1}",
    symmetric_arguments=((0, 1),),
    needs_layout=True,
)
def is_separable(first: ObjectSets, second: ObjectSets) -> np.ndarray:
    """Whether a straight line can separate the centres of two sets."""
    gaps = shapely.distance(_build_hulls(first), _build_hulls(second)) / WORKING_SIDE
    return evaluate_defined_ramp(gaps, *HULL_GAP_RAMP)
