"""Fitting straight segments and circular arcs to a skeleton or a contour. Points are complex, x + iy.

Paths are oversegmented into short fragments. Fragments are then merged, best first, while one line or one
circle fits their union, also across the junctions between them.
"""

from cmath import phase, rect
from collections import defaultdict
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import pairwise
from math import inf, pi, sqrt, tau

import cv2
import numpy as np

from ...imagery.morphology import dilate_mask, make_square_kernel
from ...imagery.points import to_complex, to_xy

FRAGMENT_TOLERANCE = 1.2  # pixels: the Douglas-Peucker tolerance of the oversegmentation
MIN_FRAGMENT_LENGTH = 3  # points
MAX_FRAGMENT_COUNT = 150  # a drawing with more is a texture, and has no primitives
MERGE_COST, MERGE_COST_PER_POINT = 5.0, 0.2  # squared pixels: the residual that a merge may add
ARC_COST = 2.0  # squared pixels: the residual that a circle must remove to be preferred to a line
MIN_SAGITTA, MIN_SWEEP = 1.3, 0.25  # pixels and radians: a flatter arc is a straight segment
MAX_EXTENSION = 5  # stroke widths by which a fit is extrapolated toward a vertex
MIN_CLOSING_SUPPORT = 0.8  # of the rest of its circle: an arc with this much foreground there is closed
MAX_GAP = 70  # pixels between two fragments of one primitive
MAX_GAP_TURN = pi / 3  # between a fragment and the gap that continues it


@dataclass(slots=True)
class Fit:
    """The least-squares line or circle of some points, from their additive `moments`.

    A position on it is an arc length from the point nearest to `centroid`.
    """

    moments: list[complex]  # the sums of 1, p, p ** 2, |p| ** 2, |p| ** 2 * p and |p| ** 4
    cost: float  # squared pixels
    centroid: complex
    direction: complex  # a unit vector: along the line, or from the circle's centre to position 0
    centre: complex = 0j
    radius: float = inf

    def locate_points(self, points: np.ndarray) -> np.ndarray:
        """Return the position nearest to each of `points`."""
        if self.radius == inf:
            return ((points - self.centroid) / self.direction).real
        return np.angle((points - self.centre) / self.direction) * self.radius

    def evaluate_points(self, positions: np.ndarray) -> np.ndarray:
        if self.radius == inf:
            return self.centroid + self.direction * positions
        return self.centre + self.radius * self.direction * np.exp(1j / self.radius * positions)


def _compute_moment_terms(points: np.ndarray) -> np.ndarray:
    """Return the (N, 6) terms whose sums over `points` are the moments of a `Fit`."""
    norms = points * points.conj()
    return np.array([np.ones(len(points)), points, points**2, norms, norms * points, norms**2]).T


def fit_moments(moments: list[complex], allow_arc: bool = True) -> Fit:
    """Return the total least-squares line or the Kasa circle of `moments`, whichever costs less."""
    count, total, squares, norms, cubes, quartics = moments
    centroid = total / count
    trace, anisotropy = (norms - total * centroid.conjugate()).real, squares - total * centroid
    line_cost = (trace - abs(anisotropy)) / 2
    if allow_arc and line_cost > ARC_COST:
        # The linear regression of |p| ** 2 on p has twice the centre as its coefficient.
        covariance = cubes - norms * centroid
        centre = (covariance * trace - covariance.conjugate() * anisotropy) / (
            trace**2 - abs(anisotropy) ** 2
        )
        squared_radius = trace / count.real + abs(centre - centroid) ** 2
        residual = (quartics - norms**2 / count - 2 * centre.conjugate() * covariance).real
        if (arc_cost := residual / (4 * squared_radius) + ARC_COST) < line_cost:
            direction = rect(1, phase(centroid - centre))
            return Fit(moments, arc_cost, centroid, direction, centre, sqrt(squared_radius))
    return Fit(moments, line_cost, centroid, rect(1, phase(anisotropy) / 2))


@dataclass(frozen=True)
class Primitive:
    """A straight segment or a circular arc, as `points` one pixel apart."""

    points: np.ndarray
    fit: Fit
    closed: bool
    observed: slice  # of `points`: the rest is extrapolated

    def locate_point(self, point: complex) -> int:
        """Return the index of the nearest of `points` to `point`."""
        return int(np.abs(self.points - point).argmin())

    def measure_tangent(self, point: complex) -> complex:
        """Return the unit tangent, in the order of `points`, at the position nearest to `point`."""
        return self.fit.direction if self.radius == inf else rect(1, phase(point - self.fit.centre) + pi / 2)

    @property
    def radius(self) -> float:
        return self.fit.radius


def fit_primitives(paths: list[np.ndarray], ink: np.ndarray, width: float) -> list[Primitive]:
    """Return the segments and arcs that describe `paths`, longest first.

    `ink` is the uint8 mask (H, W) of the strokes, which are `width` pixels wide, with a background border.
    A primitive crosses the gap between two paths, and extends beyond its last path, only inside `ink`.
    """
    fragments = [fragment for path in paths for fragment in _split_path(path)]
    if not 0 < len(fragments) <= MAX_FRAGMENT_COUNT:
        return []
    support = cv2.dilate(ink, None).view(bool)
    primitives = [
        _build_primitive(*cluster, ink.view(bool), support, width)
        for cluster in _merge_fragments(fragments, support)
    ]
    return sorted(primitives, key=lambda primitive: -len(primitive.points))


def _sample_mask(points: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return the value of `mask`, whose border is background, at each of the complex `points`."""
    rows, columns = (points.imag + 0.5).astype(int), (points.real + 0.5).astype(int)
    return mask.take(np.ravel_multi_index((rows, columns), mask.shape, mode="clip"))


def _split_path(path: np.ndarray) -> list[np.ndarray]:
    """Return the parts of `path` between its Douglas-Peucker vertices, without those vertices."""
    points = to_xy(path).astype(np.float32)
    vertices = cv2.approxPolyDP(points, FRAGMENT_TOLERANCE, False)[:, 0]
    cuts = sorted({0, len(path) - 1, *np.abs(path - to_complex(vertices)[:, None]).argmin(axis=1).tolist()})
    return [path[start + 1 : end] for start, end in pairwise(cuts) if end - start > MIN_FRAGMENT_LENGTH]


def _find_continuations(
    fragments: list[np.ndarray], support: np.ndarray
) -> list[tuple[int, int, complex, complex]]:
    """Return (index, index, end point, end point) for each pair of `fragments` whose ends face each other."""
    ends = np.array([(fragment[0], fragment[-1]) for fragment in fragments])
    headings = np.exp(1j * np.angle(ends - ends[:, ::-1])).ravel()
    ends = ends.ravel()
    # Measured from just behind each end, so that a very short gap has a direction.
    gaps = (ends - 2 * headings) - (ends - 2 * headings)[:, None]
    is_ahead = np.abs(np.angle(gaps * headings.conj()[:, None])) < MAX_GAP_TURN
    # The midpoint of the cubic Hermite curve across a gap is near that of any primitive that could fill it.
    midpoints = (ends + ends[:, None]) / 2 + np.abs(gaps) * (headings + headings[:, None]) / 8
    is_near = _sample_mask(midpoints, dilate_mask(support, make_square_kernel(5)))
    pairs = np.argwhere(np.triu(is_ahead & is_ahead.T & is_near & (np.abs(gaps) < MAX_GAP), 1)).tolist()
    points = ends.tolist()
    return [
        (first // 2, second // 2, points[first], points[second])
        for first, second in pairs
        if first // 2 != second // 2
    ]


def _is_gap_supported(fit: Fit, start: complex, end: complex, support: np.ndarray) -> bool:
    """Return whether `fit` stays inside `support` along its shortest route from `start` to `end`."""
    if abs(end - start) < 2 * MIN_FRAGMENT_LENGTH:
        return True
    first, last = fit.locate_points(np.array([start, end])).tolist()
    if abs(last - first) > pi * fit.radius:
        last -= tau * fit.radius * np.sign(last - first)
    return bool(_sample_mask(fit.evaluate_points(np.arange(*sorted([first, last]))), support).all())


def _merge_fragments(fragments: list[np.ndarray], support: np.ndarray) -> list[tuple[Fit, np.ndarray]]:
    """Return the fit and the points of each cluster of `fragments`, after agglomerative merging."""
    terms = _compute_moment_terms(np.concatenate(fragments))
    starts = np.cumsum([0, *map(len, fragments[:-1])])
    fits = dict(enumerate(map(fit_moments, np.add.reduceat(terms, starts).tolist())))
    members = list(fragments)
    gaps: dict[int, dict[int, tuple[complex, complex]]] = defaultdict(dict)
    queue: list[tuple[float, int, int, Fit]] = []

    def add_gap(first: int, second: int, gap: tuple[complex, complex]) -> None:
        previous = gaps[first].get(second)
        if previous is None or abs(gap[0] - gap[1]) < abs(previous[0] - previous[1]):
            gaps[first][second] = gaps[second][first] = gap
        if previous is None:
            one, other = fits[first], fits[second]
            union = fit_moments([a + b for a, b in zip(one.moments, other.moments)])
            limit = MERGE_COST + MERGE_COST_PER_POINT * min(len(members[first]), len(members[second]))
            if (ratio := (union.cost - one.cost - other.cost) / limit) < 1:
                heappush(queue, (ratio, first, second, union))

    for first, second, start, end in _find_continuations(fragments, support):
        add_gap(first, second, (start, end))
    while queue:
        _, first, second, union = heappop(queue)
        if first in fits and second in fits and _is_gap_supported(union, *gaps[first][second], support):
            del fits[first], fits[second]
            fits[len(members)] = union
            members.append(np.concatenate([members[first], members[second]]))
            for neighbour, gap in [*gaps[first].items(), *gaps[second].items()]:
                if neighbour in fits:
                    add_gap(len(members) - 1, neighbour, gap)
    return [(fit, members[index]) for index, fit in fits.items()]


def _build_primitive(
    fit: Fit, points: np.ndarray, ink: np.ndarray, support: np.ndarray, width: float
) -> Primitive:
    """Return the part of `fit` that spans `points`, extended inside `ink`. `support` is `ink`, dilated."""
    positions = np.sort(fit.locate_points(points))
    start, end = positions[0], positions[-1]
    if fit.radius < inf:
        steps = np.diff(positions, append=start + tau * fit.radius)
        last = int(steps.argmax())
        start, end = positions[last] + steps[last] - tau * fit.radius, positions[last]
        sweep = (end - start) / fit.radius
        if sweep < MIN_SWEEP or sweep * (end - start) / 8 < MIN_SAGITTA:
            return _build_primitive(fit_moments(fit.moments, allow_arc=False), points, ink, support, width)
        if (
            sweep > pi
            and _sample_mask(fit.evaluate_points(end + np.arange(steps[last])), support).mean()
            > MIN_CLOSING_SUPPORT
        ):
            return Primitive(fit.evaluate_points(np.arange(tau * fit.radius)), fit, True, slice(None))
    # A line that is less than two pixels from the edge of its stroke leaves it at the first ragged pixel.
    mask = ink if width > 3.5 else support
    steps = np.arange(1, MAX_EXTENSION * width + 4)
    is_inside = _sample_mask(fit.evaluate_points(np.array([start - steps, end + steps])), mask)
    before, after = is_inside.cumprod(axis=1).sum(axis=1)
    return Primitive(
        fit.evaluate_points(np.arange(start - before, end + after + 1)),
        fit,
        False,
        slice(before, -after or None),
    )
