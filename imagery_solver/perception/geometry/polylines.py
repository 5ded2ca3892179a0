"""Sides and corners of a noisy path. A path is an (N,) array of complex points, x + iy."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import radians

import cv2
import numpy as np

from ...imagery.points import to_complex
from ..objects import CONTOUR_TOLERANCE

SAMPLE_SPACING, MIN_SAMPLE_COUNT, MAX_SAMPLE_COUNT = 3, 8, 72  # of the points fitted: pixels apart, and count
START_CHORD_FRACTION = 1 / 16  # of a closed path: the chord length that finds the fit's first vertex
SIDE_COST = 3.0  # squared tolerances times pixels: the residual that one more side must remove
SIDE_COST_PER_PIXEL = 0.03  # added for each pixel of the path, since long lines drift further
STUB_TOLERANCES, STUB_SAMPLES = 4.5, 2.4  # a side shorter than either may be only a blunt corner ...
STUB_FRACTION = 1 / 3  # ... if it is below this fraction of both adjacent sides
ROUNDED_END_DIVISOR = 6  # a side's length over this is bent, at each end, by the corner there
MIN_VERTEX_TURN = radians(20)  # sides that turn less at their common vertex are merged
MAX_CURVEDNESS = 0.11  # of a large polygon
ROUNDED_LENGTH = 14  # tolerances of a polygon's contour that its rounded corners occupy
MIN_SWEEP_POINT_COUNT = 5  # a shorter path has a sweep of 0

MIN_CORNER_TURN = radians(42)  # the tangent discontinuity of a corner on a curve
CORNER_ARM_LENGTH, CORNER_ARM_FRACTION = 5 * CONTOUR_TOLERANCE, 0.1  # pixels, and at most this of the path


def resample_path(path: np.ndarray, count: int, closed: bool) -> np.ndarray:
    """Return `count` points evenly spaced along `path`."""
    path = np.concatenate([path, path[:1]]) if closed else path
    along = np.concatenate([[0], np.abs(path[1:] - path[:-1]).cumsum()])
    return np.interp(np.arange(count) * (along[-1] / (count - (not closed))), along, path)


def smooth_path(path: np.ndarray, sigma: float, closed: bool) -> np.ndarray:
    """Return `path` after a Gaussian filter of `sigma` points. An open path keeps its end points."""
    radius = min(int(3 * sigma), len(path) - 1)
    if radius < 1:
        return path
    if closed:
        before, after = path[-radius:], path[:radius]
    else:
        before, after = 2 * path[0] - path[radius:0:-1], 2 * path[-1] - path[-2 : -radius - 2 : -1]
    kernel = cv2.getGaussianKernel(2 * radius + 1, sigma)[:, 0]
    return np.convolve(np.concatenate([before, path, after]), kernel, "valid")


def measure_turns(path: np.ndarray, radius: int, closed: bool) -> np.ndarray:
    """Return the signed turn at each point of `path`, between chords of `radius` points on either side."""
    mode = "wrap" if closed else "clip"
    at = np.arange(len(path))
    ahead, behind = path.take(at + radius, mode=mode) - path, path - path.take(at - radius, mode=mode)  # type: ignore[call-overload]
    return np.angle(ahead * behind.conj())


def find_sharp_turns(path: np.ndarray, closed: bool) -> list[tuple[int, float]]:
    """Return (index, turn in radians) for each corner of `path`, whose points are one pixel apart.

    On an arc, doubling the chord length doubles the turn. At a corner it leaves the turn unchanged.
    """
    radius = int(min(CORNER_ARM_LENGTH, CORNER_ARM_FRACTION * len(path)))
    if radius < 2 or (not closed and _measure_sagitta(path) < CONTOUR_TOLERANCE):
        return []
    near, far = measure_turns(path, radius, closed), measure_turns(path, 2 * radius, closed)
    discontinuities = np.minimum(np.abs(near), (2 * near - far) * np.sign(near))
    if not closed:
        discontinuities[: 3 * radius // 2] = discontinuities[-3 * radius // 2 :] = 0
    detected: list[int] = []
    candidates = np.flatnonzero(discontinuities > MIN_CORNER_TURN)
    for index in candidates[np.argsort(-np.abs(near[candidates]))].tolist():
        if all(radius < abs(index - other) < len(path) - radius for other in detected):
            detected.append(index)
    return [(index, float(max(near[index], far[index], key=abs))) for index in sorted(detected)]


@dataclass(frozen=True)
class Polyline:
    """A piecewise linear fit to a path."""

    sides: list[np.ndarray]  # the path's points along each side
    turns: np.ndarray  # radians, at the start of each side but the first of an open path
    is_straight: bool  # whether the sides are straight within the tolerance


def fit_polyline(path: np.ndarray, closed: bool, tolerance: float = CONTOUR_TOLERANCE) -> Polyline:
    """Return the sides that minimise the squared residual plus a cost per side.

    The points of `path` are one pixel apart, and `tolerance` is their noise in pixels.
    """
    length = len(path)
    if not closed and _measure_sagitta(path) < tolerance:
        return Polyline([path], np.empty(0), True)
    if closed:
        start = int(np.abs(measure_turns(path, max(2, int(START_CHORD_FRACTION * length)), True)).argmax())
        path = np.concatenate([path[start:], path[: start + 1]])
    samples = min(max(length // SAMPLE_SPACING, MIN_SAMPLE_COUNT), MAX_SAMPLE_COUNT)
    picks = np.linspace(0, len(path) - 1, samples).round().astype(int)
    side_cost = (SIDE_COST + SIDE_COST_PER_PIXEL * length) * tolerance**2
    cuts = picks[
        _find_optimal_cuts(_compute_line_residuals(path[picks]) * (length / samples) + side_cost)
    ].tolist()
    sides = [path[a : b + 1] for a, b in pairwise(cuts) if b > a] or [path]
    sides = _remove_false_vertices(
        sides, closed, max(STUB_TOLERANCES * tolerance, STUB_SAMPLES * length / samples)
    )
    at_vertices = _measure_vertex_turns(sides, closed)
    bends = sum(abs(measure_sweep(side, tolerance)) for side in sides)
    # The turn along the sides over the turn at the vertices is 0 for a polygon and 1 for a circle.
    # Rounded corners increase it, most of all on a short path.
    curvedness = bends / max(np.abs(at_vertices).sum(), 1.0)
    return Polyline(sides, at_vertices, curvedness < MAX_CURVEDNESS + ROUNDED_LENGTH * tolerance / length)


def _measure_sagitta(path: np.ndarray) -> float:
    """Return the maximum distance of `path` from its chord, in pixels."""
    chord = complex(path[-1] - path[0])
    return float(np.abs(((path - path[0]) * chord.conjugate()).imag).max()) / abs(chord) if chord else np.inf


def split_at_vertices(path: np.ndarray, vertices: np.ndarray) -> Polyline:
    """Return the closed `path` as a polygon, split at the points nearest to the complex `vertices`."""
    sides = split_closed_path(path, sorted(set(np.abs(path - vertices[:, None]).argmin(axis=1).tolist())))
    return Polyline(sides, _measure_vertex_turns(sides, True), True)


def split_closed_path(path: np.ndarray, cuts: list[int]) -> list[np.ndarray]:
    """Return the parts of the closed `path` between consecutive indices `cuts`, both ends included."""
    twice = np.concatenate([path, path])
    return [twice[a : b + 1] for a, b in pairwise([*cuts, *(cut + len(path) for cut in cuts[:1])])]


def find_convexity_defects(points: np.ndarray) -> list[tuple[float, np.ndarray]]:
    """Return the depth and the complex points of each part of the (N, 2) contour `points` inside its hull."""
    hull_indices = np.sort(cv2.convexHull(points.astype(np.float32), returnPoints=False).ravel()).tolist()
    sections = split_closed_path(to_complex(points), hull_indices)
    return [(_measure_sagitta(each), each) for each in sections if len(each) > 2 and each[0] != each[-1]]


def measure_sweep(side: np.ndarray, tolerance: float = CONTOUR_TOLERANCE) -> float:
    """Return the signed total turn of `side` in radians, excluding the rounding at its two ends."""
    trim = int(min(len(side) / ROUNDED_END_DIVISOR, 2 * tolerance))
    middle = side[trim : len(side) - trim]
    if len(middle) < MIN_SWEEP_POINT_COUNT or not (chord := complex(middle[-1] - middle[0])):
        return 0.0
    across = ((middle - middle[0]) * chord.conjugate()).imag / abs(chord)
    # An arc turns by eight times its depth over its chord.
    return float(across @ _get_parabola_weights(len(middle))) * 8 * len(side) / len(middle) ** 2


@cache
def _get_parabola_weights(count: int) -> np.ndarray:
    """Return the least-squares weights that give a parabola's depth from `count` evenly spaced heights."""
    shape = np.linspace(-1, 1, count) ** 2
    shape -= shape.mean()
    return shape / (shape @ shape)


def _compute_line_residuals(points: np.ndarray) -> np.ndarray:
    """Return an (N, N) array: at [j, i], the squared residual of the line fitted to `points[i : j + 1]`."""
    points = points - points[0]
    terms = np.stack([points, points**2, np.abs(points) ** 2]).astype(np.complex64)
    sums = terms.cumsum(axis=1)
    first, squares, norms = sums[:, :, None] - (sums - terms)[:, None, :]
    at = np.arange(len(points), dtype=np.float32)
    mean = first * (1 / np.maximum(at[:, None] - at + 1, 1))
    return ((norms - mean * first.conj()).real - np.abs(squares - mean * first)) / 2


def _find_optimal_cuts(costs: np.ndarray) -> list[int]:
    """Return the cut indices that minimise the sum of `costs[end, start]`, by dynamic programming."""
    best, previous = np.zeros(len(costs), np.float32), [0]
    for end in range(1, len(costs)):
        options = best[:end] + costs[end, :end]
        previous.append(int(options.argmin()))
        best[end] = options[previous[-1]]
    cuts = [len(costs) - 1]
    while cuts[-1]:
        cuts.append(previous[cuts[-1]])
    return cuts[::-1]


def measure_side_headings(sides: list[np.ndarray]) -> np.ndarray:
    """Return the direction of each of `sides` as a complex vector, excluding its rounded ends."""
    return np.array(
        [
            side[-1 - len(side) // ROUNDED_END_DIVISOR] - side[len(side) // ROUNDED_END_DIVISOR]
            for side in sides
        ]
    )


def _measure_vertex_turns(sides: list[np.ndarray], closed: bool) -> np.ndarray:
    headings = measure_side_headings(sides)
    at_vertices = np.angle(headings * np.concatenate([headings[-1:], headings[:-1]]).conj())
    return at_vertices if closed else at_vertices[1:]


def _remove_false_vertices(sides: list[np.ndarray], closed: bool, max_stub_length: float) -> list[np.ndarray]:
    """Merge collinear `sides`, and split any side shorter than `max_stub_length` between its neighbours."""
    while len(sides) > (3 if closed else 1):
        lengths = [len(side) for side in sides]
        stub = int(np.argmin(lengths))
        before, after = stub - 1, (stub + 1) % len(sides)
        flatness = np.abs(_measure_vertex_turns(sides, closed))
        if lengths[stub] < min(max_stub_length, STUB_FRACTION * min(lengths[before], lengths[after])):
            half = lengths[stub] // 2
            if closed or stub > 0:
                sides[before] = np.concatenate([sides[before], sides[stub][1 : half + 1]])
            if closed or after > 0:
                sides[after] = np.concatenate([sides[stub][half:-1], sides[after]])
            del sides[stub]
        elif flatness.min() < MIN_VERTEX_TURN:
            second = int(flatness.argmin()) + (not closed)
            sides[second - 1] = np.concatenate([sides[second - 1], sides[second][1:]])
            del sides[second]
        else:
            break
    return sides
