"""The Venn diagram of two or three registered images, in which every sample point has a cost in each region.

A region is a bit mask of memberships, with bit n for image n. Near a boundary, and where a solid region hides
a stroke, a point costs nothing on either side.
"""

from functools import cache, cached_property
from math import hypot
from typing import NamedTuple

import numpy as np

from ..imagery.transforms import RigidTransform
from .alignment import MATCH_DISTANCE, compute_deformation
from .edge_maps import (
    LEVELS_PER_SIDE,
    MAP_SCALE,
    MAP_SIDE,
    EdgeMap,
    compute_distance_map,
    convert_to_map,
    get_map_indices,
    list_map_points,
)

EDGE_STEP, REGION_STEP = 2, 4  # map pixels between sample points
REGION_WIDTH = 0.08  # of the side: a region weighs as much as strokes at this spacing
MAX_SMALL_AREA = 0.1  # of the panel: a smaller region is sampled as densely as edges
OUTLINE_WIDTH = 0.015  # of the side: this much of a region may be the stroke around it
# The distances, in match distances, over which a point changes from matched to unmatched.
EDGE_RAMP, REGION_RAMP = (0.4, 1.8), (0.05, 0.6)
SHARED_RAMP = (0.1, 0.8)  # narrower, since tangent strokes are close for a long way without being shared
# The tolerated error, as a length: a fraction of the extent for each image, plus a fraction of their content.
BASE_ERROR, RELATIVE_ERROR = 0.015, 0.007
# The squared residual per squared sigma of deformation, and the factor on shifts. A whole figure may be
# copied anywhere, but the position of a part says which part it is.
WHOLE_DEFORMATION_WEIGHTS, PARTIAL_DEFORMATION_WEIGHTS = (0.03, 0.5), (0.05, 1.5)


class Samples(NamedTuple):
    """Homogeneous `points`, (point, 3): the edge points with `edge_indices`, and then points of regions."""

    edge_indices: np.ndarray
    points: np.ndarray
    lengths: np.ndarray  # (point,): the stroke length that each stands for, in sides
    own_costs: np.ndarray  # (2, point): of being outside their own image, and inside it


class ImageContent:
    """What a layer holds in one panel: `region`, and the part of `edges` within `edge_mask`.

    A layer without `edge_mask` has only regions, and its complement is taken within `silhouette`. The masks
    have the working size.
    """

    def __init__(
        self, edges: EdgeMap, edge_mask: np.ndarray | None, region: np.ndarray, silhouette: np.ndarray
    ) -> None:
        self.edges, self.has_strokes = edges, edge_mask is not None
        self._region = convert_to_map(region, 0.5)
        self._complement = convert_to_map(silhouette, 0.5) & ~self._region & (not self.has_strokes)
        indices = get_map_indices(edges.points)
        self._is_edge = np.zeros(len(indices), bool)
        if edge_mask is not None:
            self._is_edge = convert_to_map(edge_mask).take(indices)
        stroke_indices = indices[self._is_edge & edges.is_stroke]
        self.mask = self._region.copy()
        np.put(self.mask, stroke_indices, True)
        region_area = np.count_nonzero(self._region) / MAP_SCALE**2
        self._contour_length = np.count_nonzero(self._region.take(indices)) / MAP_SCALE
        self.stroke_length = len(stroke_indices) / MAP_SCALE
        self.length = self.stroke_length + region_area / REGION_WIDTH

    @cached_property
    def region_distances(self) -> np.ndarray:
        """Flat maps of the distance to the outside of the region, to all the content, and to the region."""
        masks = (~self._region, self.mask, self._region)
        distances = np.array([compute_distance_map(mask).ravel() for mask in masks])
        distances[0] -= np.minimum(distances[0], round(OUTLINE_WIDTH * LEVELS_PER_SIDE))
        return distances

    @cached_property
    def whole_samples(self) -> Samples:
        return self._sample_points(self._is_edge)

    @cached_property
    def partial_samples(self) -> Samples:
        """Without the contours of regions, which a set operation does not preserve."""
        return self._sample_points(self._is_edge & self.edges.is_stroke)

    def _sample_points(self, is_edge: np.ndarray) -> Samples:
        indices = np.flatnonzero(is_edge)
        indices = indices[np.argsort(self.edges.get_channels(RigidTransform())[indices], kind="stable")]
        indices = indices[::EDGE_STEP]
        step = EDGE_STEP if np.count_nonzero(self._region) < MAX_SMALL_AREA * MAP_SCALE**2 else REGION_STEP
        inner = list_map_points(self._region & _get_grid(step))
        outer = list_map_points(self._complement & _get_grid(REGION_STEP))
        points = np.concatenate([self.edges.points[indices], inner, outer])
        distances = self.region_distances[:2].take(get_map_indices(points), 1)
        own_costs = _get_cost_tables(round(self.edges.extent, 2))[0].take(distances)
        own_costs[:, : len(indices)] = [[1], [0]]
        # Only the core of a region is certainly inside it, and a small region weighs as much as its contour.
        core_count = max(1, own_costs[0, len(indices) :].sum())
        inner_length = max(_get_region_length(step), self._contour_length / core_count)
        steps = np.array([EDGE_STEP / MAP_SCALE, inner_length, _get_region_length(REGION_STEP)], np.float32)
        lengths = np.repeat(steps, (len(indices), len(inner), len(outer)))
        return Samples(indices, np.column_stack([points, np.ones(len(points))]), lengths, own_costs)


def _get_region_length(step: int) -> float:
    return (step / MAP_SCALE) ** 2 / REGION_WIDTH


class Operand(NamedTuple):
    content: ImageContent
    rigid: RigidTransform


class VennDiagram:
    """The diagram of `operands`, which the affine `placements`, shape (operand, 3, 3), map into one frame."""

    def __init__(self, operands: tuple[Operand, ...], placements: np.ndarray) -> None:
        self._operands, self._is_whole = operands, len(operands) == 2
        self._matrices = np.linalg.inv(placements) @ placements[:, None]  # (from, to, 3, 3)
        extent = max(each.content.edges.extent for each in operands)
        self._cost_tables = _get_cost_tables(round(extent, 2))
        length = sum(each.content.length for each in operands)
        costs = np.concatenate([self._compute_region_costs(n) for n in range(len(operands))], axis=1)
        self._costs = costs / np.float32(BASE_ERROR * extent * len(operands) + RELATIVE_ERROR * length)
        self._deformation = sum(
            self._compute_deformation(n, m) for n in range(len(operands)) for m in range(n)
        )

    def compute_error(self, regions: list[int]) -> float:
        """Return the squared residual, in tolerances, of the claim that only `regions` have content."""
        return float(np.minimum.reduce(self._costs.take(regions, 0)).sum()) + self._deformation

    def _get_relative_rigid(self, source: int, target: int) -> RigidTransform:
        return self._operands[target].rigid.invert().compose(self._operands[source].rigid)

    def _compute_deformation(self, source: int, target: int) -> float:
        weight, shift_factor = WHOLE_DEFORMATION_WEIGHTS if self._is_whole else PARTIAL_DEFORMATION_WEIGHTS
        matrix = self._matrices[source, target] @ self._get_relative_rigid(target, source).to_affine().matrix
        (xx, xy, x), (yx, yy, y), _ = matrix.tolist()
        return weight * compute_deformation(hypot(xx, yx), hypot(xy, yy), shift_factor * x, shift_factor * y)

    def _compute_region_costs(self, source: int) -> np.ndarray:
        """Return the costs of the points of operand `source`, shape (region, point), as lengths."""
        content = self._operands[source].content
        samples = content.whole_samples if self._is_whole else content.partial_samples
        costs, *others = (
            samples.own_costs if target == source else self._compute_membership_costs(samples, source, target)
            for target in range(len(self._operands))
        )
        for other in others:
            costs = (other[:, None] + costs).reshape(2 * len(costs), len(samples.points))
        return np.minimum(costs, 1) * samples.lengths

    def _compute_membership_costs(self, samples: Samples, source: int, target: int) -> np.ndarray:
        """Return the costs, shape (2, point), of `samples` being outside operand `target` and inside it."""
        other, count = self._operands[target].content, len(samples.edge_indices)
        region_costs, distant_costs, near_costs = self._cost_tables
        indices = get_map_indices(samples.points @ self._matrices[source, target, :2].T)
        costs = region_costs.take(other.region_distances.take(indices, 1))
        channels = self._operands[source].content.edges.get_channels(self._get_relative_rigid(source, target))
        indices, visibility = indices[:count] + channels.take(samples.edge_indices), costs[2, :count]
        # A stroke that merely crosses another is not shared with it.
        costs[0, :count] = near_costs.take(other.edges.parallel_distances.take(indices)) * visibility
        costs[1, :count] = distant_costs.take(other.edges.distances.take(indices))
        if not self._is_whole:
            costs[1, :count] *= visibility
        return costs[:2]


@cache
def _get_grid(step: int) -> np.ndarray:
    return (np.mgrid[:MAP_SIDE, :MAP_SIDE] % step == 0).all(axis=0)


@cache
def _get_cost_tables(extent: float) -> np.ndarray:
    """Return, by distance level, the cost of being distant from a region, from an edge, and near an edge."""
    distances = np.arange(256) / (MATCH_DISTANCE * extent * LEVELS_PER_SIDE)
    region, edge, shared = (
        np.interp(distances, ramp, (0, 1)) for ramp in (REGION_RAMP, EDGE_RAMP, SHARED_RAMP)
    )
    return np.array([region, edge, 1 - shared], np.float32) ** 2
