"""The arrangement of a group's members. Lengths are fractions of the panel's side; NaN is undefined."""

from itertools import combinations
from math import degrees, log, nan, pi

import numpy as np

from ..imagery.points import to_complex
from ..perception.geometry.contours import MIN_ROUND_OVALNESS
from ..perception.objects import CONTOUR_TOLERANCE, WORKING_SIDE, Group
from ..perception.segmentation.components import Figure
from ..perception.segmentation.grouping import count_components
from .registry import measurement

MAX_TRIPLE_MEMBER_COUNT = 12  # among more objects, some three are always collinear
MAX_RUN_MEMBER_COUNT = 24
MAX_RUN_GAP = 4 * CONTOUR_TOLERANCE  # pixels between adjacent members of a run
MIN_FOCUS_DISTANCE = 0.1 * WORKING_SIDE  # a smaller distance to the focus is clipped to this


@measurement(of="drawn", name="centrality")
def measure_centrality(figure: Figure) -> float:
    """The negated sum of the distances to the other figures."""
    return -figure.total_distance / WORKING_SIDE


@measurement(of="drawn", name="relative_size")
def measure_relative_size(figure: Figure) -> float:
    """The log of the size over the geometric mean of the smallest and the largest figure's."""
    log_sizes = [log(each.diameter + 1) for each in figure.siblings or [figure]]
    return log(figure.diameter + 1) - (min(log_sizes) + max(log_sizes)) / 2


@measurement(of="drawn", name="links")
def get_chain_degree(figure: Figure) -> float:
    """The number of neighbours in a chain of figures."""
    return figure.chain_degree


@measurement(of="group", name="members")
def count_members(group: Group) -> float:
    """The number of members."""
    return len(group.members)


@measurement(of="group", name="spacing")
def measure_spacing(group: Group) -> float:
    """The mean nearest-neighbour distance, unless one member contains another."""
    has_container = any(getattr(member, "contained_count", 0) for member in group.members)
    return (
        group.distances.min(axis=1).mean() / WORKING_SIDE
        if len(group.members) > 1 and not has_container
        else nan
    )


@measurement(of="group", name="closest_pair")
def measure_min_distance(group: Group) -> float:
    """The minimum distance between two members."""
    return group.distances.min() / WORKING_SIDE if len(group.members) > 2 else nan


@measurement(of="group", name="unevenness")
def measure_unevenness(group: Group) -> float:
    """The largest nearest-neighbour distance over the smallest."""
    nearest = group.distances.min(axis=1)
    return nearest.max() / max(nearest.min(), 1) if len(nearest) > 2 else nan


@measurement(of="group", name="shape_kinds")
def count_shape_classes(group: Group) -> float:
    """The number of distinct shapes among the figures."""
    figures = [member for member in group.members if isinstance(member, Figure)]
    return (
        len(
            {
                (f.sides, f.ovalness > MIN_ROUND_OVALNESS and not f.sides, len(f.skeleton.ends))
                for f in figures
            }
        )
        or nan
    )


@measurement(of="group", name="fill_kinds")
def count_fill_classes(group: Group) -> float:
    """1 if the figures are all filled or all unfilled, else 2."""
    return len({member.is_solid for member in group.members if isinstance(member, Figure)}) or nan


@measurement(of="group", name="course")
def measure_inclination(group: Group) -> float:
    """The inclination of the group's axis, from 0 degrees for a row to 90 for a column."""
    return abs(degrees(group.axis))


@measurement(of="group", name="scatter_from_line")
def measure_line_scatter(group: Group) -> float:
    """The minor axis over the major axis of the centres of three or more members."""
    return 1 / group.elongation if len(group.members) > 2 else nan


@measurement(of="group", name="straightest_three")
def measure_min_triple_turn(group: Group) -> float:
    """The minimum turn, in degrees, of a polyline through three of four or more members."""
    if not 3 < len(group.members) <= MAX_TRIPLE_MEMBER_COUNT:
        return nan
    positions = to_complex(group.points)
    arms = positions[:, None] - positions
    return 180 - degrees(np.abs(np.angle(arms[:, :, None] * arms[:, None, :].conj() + 1e-6)).max())


def _get_member_axes(group: Group) -> np.ndarray:
    return np.array([member.axis for member in group.members])


@measurement(of="group", name="slope_variety")
def measure_slope_range(group: Group) -> float:
    """The maximum angle between the axes of two members, in degrees."""
    axes = _get_member_axes(group)
    return degrees(np.abs((axes[:, None] - axes + pi / 2) % pi - pi / 2).max()) if len(axes) > 1 else nan


@measurement(of="group", name="focus_miss")
def measure_focus_error(group: Group) -> float:
    """The maximum angle by which the axes of three or more members miss their common point, in degrees."""
    axes = _get_member_axes(group)
    if len(axes) < 3 or np.isnan(axes).any():
        return nan
    normals = np.column_stack([-np.sin(axes), np.cos(axes)])
    offsets = (normals * group.points).sum(axis=1)
    focus = np.linalg.solve(normals.T @ normals + 1e-6 * np.eye(2), normals.T @ offsets)
    radius = np.hypot(*(group.points - focus).T)
    return degrees(np.max(np.abs(normals @ focus - offsets) / np.maximum(radius, MIN_FOCUS_DISTANCE)))


@measurement(of="group", name="runs")
def count_runs(group: Group) -> float:
    """The number of connected sets of touching members."""
    if len(group.members) > MAX_RUN_MEMBER_COUNT:
        return nan
    touching = np.zeros(group.distances.shape, bool)
    for (i, first), (j, second) in combinations(enumerate(group.members), 2):
        if group.distances[i, j] < (first.diameter + second.diameter) / 2 + MAX_RUN_GAP:
            touching[i, j] = first.boundary.distance(second.boundary) < MAX_RUN_GAP
    return count_components(touching) if touching.any() else len(touching)
