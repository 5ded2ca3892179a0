"""Registration of hand-made copies, which differ in offset, per-axis scale and stroke width.

It is directional chamfer matching of edge maps, from coarse to fine. Distances are truncated, so two panels
need to share only a part. Coordinates are in panel sides, from the panel's centre.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..imagery.transforms import Affine, RigidTransform
from .edge_maps import LEVELS_PER_SIDE, MAP_SCALE, MAP_SIDE, EdgeMap, convert_to_map_pixels, get_map_indices
from .foreground import Foreground

MATCH_DISTANCE = 0.05  # of the figures' extent: edges within this correspond
# Typical differences between two copies: of the offset in sides, and of the log scale and log aspect ratio.
SHIFT_SIGMA, SCALE_SIGMA, ASPECT_SIGMA = 0.1, 0.25, 0.12
DEFORMATION_WEIGHT = 0.02  # the unmatched fraction that one squared sigma is worth
MAX_WHOLE_DEFORMATION, MAX_WHOLE_COST = 30, 0.5  # above either, two whole figures are not copies
# (axis, option, scale and shift), and the (start, end) offsets of a bounding box in steps.
COARSE_OPTIONS = np.array(
    [
        [
            (np.exp(growth), shift)
            for growth in np.linspace(-0.3, 0.3, 5)
            for shift in np.linspace(-0.15, 0.15, 7)
        ]
    ]
    * 2
)
WIDE_OFFSETS, NARROW_OFFSETS = np.mgrid[-2:3, -2:3].reshape(2, -1), np.mgrid[-1:2, -1:2].reshape(2, -1)
COARSE_TOLERANCE = 1.5  # match distances
COARSE_POINT_COUNT, FINE_POINT_COUNT = 40, 100
# The offsets of each refinement, in match distances, and its number of points.
PARTIAL_REFINEMENTS = ((0.45 * WIDE_OFFSETS, 64), (0.25 * NARROW_OFFSETS, FINE_POINT_COUNT))
WHOLE_REFINEMENTS = ((0.5 * NARROW_OFFSETS, 64), (0.25 * NARROW_OFFSETS, FINE_POINT_COUNT))
OUTLIER_FRACTION = 0.015  # of the points, on each side of a bounding box: they may be noise
ANGLE_STEP = 3  # degrees
ROUND_ANGLES = sorted({degrees for step in (30, 45, 72) for degrees in range(0, 361, step)})
MAX_ROTATION_COUNT = 6
ROTATION_COST_MARGIN = 0.1  # of the edges: rotations that match this much less than the best are dropped


class Alignment(NamedTuple):
    """`transform` maps one panel onto another. The edges that then coincide are `overlap` sides long."""

    transform: Affine
    overlap: float


class PanelAligner:
    """The `edge_maps` of a problem's panels, and the registrations between them, which are cached."""

    def __init__(self, foreground: Foreground) -> None:
        self.edge_maps = [EdgeMap(foreground, index) for index in range(foreground.panel_count)]
        self.register_edges = cache(self._register_edges)
        self.propose_rotations = cache(propose_rotations)

    def _register_edges(
        self, moving: EdgeMap, fixed: EdgeMap, rigid: RigidTransform, is_whole: bool
    ) -> Alignment | None:
        """The shorter edges are fitted onto the longer, since more of them have a counterpart."""
        if (moving.length, moving.index) <= (fixed.length, fixed.index):
            return register_edges(moving, fixed, rigid, is_whole)
        reverse = self.register_edges(fixed, moving, rigid.invert(), is_whole)
        return reverse and Alignment(reverse.transform.inverse(), reverse.overlap)


def compute_deformation(x_scale: Any, y_scale: Any, x_shift: Any, y_shift: Any) -> Any:
    """Return the squared distance of a transform from the identity, in sigmas. Arrays broadcast.

    >>> round(float(compute_deformation(1, 1, 0.1, 0.2)), 2)
    5.0
    """
    x_growth, y_growth = np.log(x_scale), np.log(y_scale)
    return (
        ((x_growth + y_growth) / (2 * SCALE_SIGMA)) ** 2
        + ((x_growth - y_growth) / ASPECT_SIGMA) ** 2
        + (x_shift**2 / SHIFT_SIGMA**2 + y_shift**2 / SHIFT_SIGMA**2)
    )


def register_edges(
    moving: EdgeMap, fixed: EdgeMap, rigid: RigidTransform, is_whole: bool
) -> Alignment | None:
    """Return the alignment of `moving` onto `fixed`: `rigid`, and then a scale and a shift along each axis.

    If `is_whole`, the two must be copies of one figure, and the result is None where they clearly are not.
    """
    if not (moving.length and fixed.length):
        return Alignment(rigid.to_affine(), 0.0)
    search = _AxisSearch(moving, fixed, rigid, rigid.to_affine(), is_whole)
    fixed_middles, fixed_sizes = _measure_box(fixed.points, 2 * search.tolerance)
    scales = fixed_sizes / search.sizes
    if is_whole and compute_deformation(scales[0], scales[1], 0, 0) > MAX_WHOLE_DEFORMATION:
        return None
    options = np.array([scales, fixed_middles - scales * search.middles]).T[:, None]
    options = options if is_whole else np.concatenate([options, COARSE_OPTIONS], axis=1)
    best, cost = search.select_best(options, COARSE_POINT_COUNT, COARSE_TOLERANCE * search.tolerance)
    if is_whole and cost > MAX_WHOLE_COST:
        return None
    alignment = search.refine_stretch(best)
    if rigid.degrees % 90 == 0:
        return alignment
    # After an oblique rotation, the axes of `moving` are stretched in other directions than those of `fixed`.
    reverse = _AxisSearch(fixed, moving, rigid.invert(), alignment.transform.inverse(), is_whole)
    transform = reverse.refine_stretch(np.array([(1.0, 0.0)] * 2)).transform.inverse()
    return _AxisSearch(moving, fixed, rigid, transform, is_whole).refine_stretch(np.array([(1.0, 0.0)] * 2))


def propose_rotations(moving: EdgeMap, fixed: EdgeMap) -> list[RigidTransform]:
    """Return the rigid transforms that may map the whole of `moving` onto `fixed`, the best first."""
    if not (moving.length and fixed.length):
        return []
    source, target = (each.points @ (1, 1j) for each in (moving, fixed))
    scale = target.std() / max(source.std(), 1 / MAP_SCALE)
    centred = (source[_list_sample_indices(len(source), FINE_POINT_COUNT)] - source.mean()) * scale
    phasors = np.exp(1j * np.radians(np.arange(0, 360, ANGLE_STEP)))
    moved = np.array([centred, -centred.conj()])[:, None] * phasors[:, None] + target.mean()
    distances = fixed.distances[-(MAP_SIDE**2) :].take(get_map_indices(moved[..., None].view(float)))
    limit = min(255, int(2 * MATCH_DISTANCE * fixed.extent * LEVELS_PER_SIDE))
    costs = np.minimum(distances, limit).mean(axis=-1) / limit
    is_minimum = (costs <= np.roll(costs, 1, axis=1)) & (costs < np.roll(costs, -1, axis=1))
    is_minimum &= costs < min(costs.min() + ROTATION_COST_MARGIN, MAX_WHOLE_COST / 2)
    rigids = (
        RigidTransform(bool(is_mirrored), _snap_angle(step * ANGLE_STEP))
        for is_mirrored, step in np.argwhere(is_minimum)[np.argsort(costs[is_minimum])].tolist()
    )
    return list(dict.fromkeys(rigids))[:MAX_ROTATION_COUNT]


def _snap_angle(degrees: int) -> int:
    nearest = min(ROUND_ANGLES, key=lambda angle: abs(angle - degrees) - ANGLE_STEP * (angle % 45 == 0))
    return nearest % 360 if abs(degrees - nearest) <= 2 * ANGLE_STEP else degrees


def _measure_box(points: np.ndarray, min_size: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the middle and the size of the bounding box of `points`, each as (x, y)."""
    axes, outlier_count = np.sort(points.T), int(OUTLIER_FRACTION * len(points))
    starts, ends = axes[:, outlier_count], axes[:, -1 - outlier_count]
    return (starts + ends) / 2, np.maximum(ends - starts, min_size)


@cache
def _list_sample_indices(count: int, max_count: int) -> np.ndarray:
    """Return at most `max_count` indices below `count`. The golden ratio avoids aliasing with a lattice."""
    if count <= max_count:
        return np.arange(count)
    return (np.arange(max_count) * 0.618034 % 1 * count).astype(int)


class _AxisSearch:
    """Searches for a (scale, shift) along each axis, to follow `initial`, whose rotation is `rigid`."""

    def __init__(
        self, moving: EdgeMap, fixed: EdgeMap, rigid: RigidTransform, initial: Affine, is_whole: bool
    ) -> None:
        self.moving, self.fixed, self.initial, self.is_whole = moving, fixed, initial, is_whole
        self.points, self.channels = initial(moving.points), moving.get_channels(rigid)
        self.tolerance = MATCH_DISTANCE * max(moving.extent, fixed.extent)
        self.middles, self.sizes = _measure_box(self.points, 2 * self.tolerance)

    def refine_stretch(self, stretch: np.ndarray) -> Alignment:
        """Improve `stretch`, (axis, 2), by moving each side of the bounding box in shrinking steps."""
        for offsets, point_count in WHOLE_REFINEMENTS if self.is_whole else PARTIAL_REFINEMENTS:
            starts, ends = self.tolerance * offsets
            growths = (ends - starts) / self.sizes[:, None]
            changes = np.stack([growths, (starts + ends) / 2 - growths * self.middles[:, None]], axis=-1)
            stretch, cost = self.select_best(stretch[:, None] + changes, point_count, self.tolerance)
        (x_scale, x_shift), (y_scale, y_shift) = stretch.tolist()
        matrix = np.array([[x_scale, 0, x_shift], [0, y_scale, y_shift], [0, 0, 1]])
        return Alignment(Affine(matrix) @ self.initial, (1 - cost) * self.moving.length)

    def select_best(
        self, options: np.ndarray, point_count: int, tolerance: float
    ) -> tuple[np.ndarray, float]:
        """Return the best of `options`, (axis, option, 2), on each axis, and their unmatched fraction."""
        sample, options = _list_sample_indices(len(self.points), point_count), options.copy()
        scales, shifts = options[..., 0], options[..., 1]
        np.maximum(scales, 1 / MAP_SCALE, out=scales)
        x, y = convert_to_map_pixels(self.points[sample].T[:, :, None] * scales[:, None] + shifts[:, None])
        indices = np.add(
            (x + self.channels[sample, None])[:, :, None], (y * MAP_SIDE)[:, None], dtype=np.intp
        )
        limit = int(tolerance * LEVELS_PER_SIDE)
        distances = np.minimum(self.fixed.distances.take(indices), limit)
        totals = costs = np.add.reduce(distances, dtype=np.uint16) / (limit * len(sample))
        if not self.is_whole:
            deformations = compute_deformation(scales[0, :, None], scales[1], shifts[0, :, None], shifts[1])
            totals = costs + DEFORMATION_WEIGHT * deformations
        x_index, y_index = divmod(int(totals.argmin()), costs.shape[1])
        return options[(0, 1), (x_index, y_index)], costs.item(x_index, y_index)
