"""Least-squares lines and circles from point moments, and optimal segmentation of a path into them."""

import math

import numpy as np

from ..geometry.curves import Curve, dot_product
from .jit import jit_compile, jit_inline

MIN_ARC_RADIUS = 14.0  # px; a smaller radius is a corner
MIN_ARC_SWEEP = math.radians(24)  # a smaller sweep is a line
PRUNING_MARGIN = 4  # cut costs of excess error at which a segment is no longer extended
RASTER_ERROR = 0.015  # squared px of error that each point may add when two segments merge


def accumulate_moments(points: np.ndarray) -> np.ndarray:
    """Return prefix sums of the moments of complex `points`, shape (N + 1, 6). Subtract rows for a range."""
    square = points.real**2 + points.imag**2
    moments = np.zeros((len(points) + 1, 6), complex)
    for column, term in enumerate((1, points, square, points * points, square * points, square * square)):
        moments[1:, column] = term
    return np.cumsum(moments, axis=0, out=moments)


@jit_inline
def _fit_combined_moments(
    first: np.ndarray, other: np.ndarray, sign: float, arc_cost: float
) -> tuple[float, Curve]:
    """Apply `fit_curve` to the moments `first + sign * other`, without allocating an array."""
    count = first[0].real + sign * other[0].real
    inverse_count = 1 / count
    mean, square = (
        (first[1] + sign * other[1]) * inverse_count,
        (first[2].real + sign * other[2].real) * inverse_count,
    )
    complex_square = (first[3] + sign * other[3]) * inverse_count
    norm = dot_product(mean, mean)
    variance, skew = square - norm, complex_square - mean * mean
    anisotropy = math.sqrt(dot_product(skew, skew))
    axis = skew + anisotropy + 1e-9j
    axis *= 1 / math.sqrt(dot_product(axis, axis))
    line_error = count * (variance - anisotropy) / 2
    if line_error <= arc_cost:
        return line_error, (mean, axis, 0.0)

    # Taubin's circle, from the central moments in the line's own frame.
    cubic, quartic = (
        (first[4] + sign * other[4]) * inverse_count,
        (first[5].real + sign * other[5].real) * inverse_count,
    )
    third_moment = (
        cubic - 2 * square * mean - complex_square * mean.conjugate() + 2 * norm * mean
    ) * axis.conjugate()
    fourth = (
        quartic
        - 4 * dot_product(cubic, mean)
        + 4 * square * norm
        + 2 * dot_product(complex_square, mean * mean)
        - 3 * norm * norm
    )
    along, across, error = (variance + anisotropy) / 2, (variance - anisotropy) / 2, 0.0
    centre = 0j
    for _ in range(3):
        centre = complex(third_moment.real / (along - error), third_moment.imag / (across - error)) * 0.5
        residual = fourth - variance * variance - 4 * variance * error - 2 * dot_product(third_moment, centre)
        error += residual / (4 * (variance + dot_product(centre, centre)))
    offset, radius = math.sqrt(dot_product(centre, centre)), math.sqrt(dot_product(centre, centre) + variance)
    circle_error = count * error + arc_cost
    is_curved = radius > MIN_ARC_RADIUS and math.sqrt(12 * variance) > MIN_ARC_SWEEP * radius
    if not (is_curved and circle_error < line_error and offset > 0 and -1e-3 < error < across):
        return line_error, (mean, axis, 0.0)
    inward = centre * axis * (1 / offset)
    return circle_error, (mean + inward * (offset - radius), inward * -1j, 1 / radius)


@jit_compile
def fit_curve(moments: np.ndarray, arc_cost: float) -> tuple[float, Curve]:
    """Return the squared error and the best line, or the best circle if it saves more than `arc_cost`."""
    return _fit_combined_moments(moments, moments, 0.0, arc_cost)


@jit_compile
def find_next_mergeable(
    query: np.ndarray, moments: np.ndarray, errors: np.ndarray, start: int, cut_cost: float, arc_cost: float
) -> int:
    """Return the first row of `moments` from `start` that fits one curve with `query`, or -1.

    `errors` holds the squared error of each row's own fit, or NaN to skip the row.
    """
    base_error = _fit_combined_moments(query, query, 0.0, arc_cost)[0] + cut_cost
    for other in range(start, len(errors)):
        max_error = base_error + errors[other] + RASTER_ERROR * (query[0].real + moments[other, 0].real)
        if (
            not math.isnan(max_error)
            and _fit_combined_moments(query, moments[other], 1.0, arc_cost)[0] <= max_error
        ):
            return other
    return -1


def segment_path(
    moments: np.ndarray, is_overlapping: bool, cut_cost: float, arc_cost: float
) -> list[tuple[int, int]]:
    """Return the (start, end) indices of the minimum-cost segmentation into lines and arcs, last first.

    `moments` comes from `accumulate_moments`. With `is_overlapping`, adjacent segments share a point.
    """
    starts = np.zeros(len(moments) - is_overlapping, int)
    _compute_segment_starts(np.ascontiguousarray(moments), int(is_overlapping), cut_cost, arc_cost, starts)
    spans, end = [], len(starts) - 1
    while end > 0:
        spans.append((starts.item(end), end))
        end = spans[-1][0]
    return spans


@jit_compile
def _compute_segment_starts(
    moments: np.ndarray, is_overlapping: int, cut_cost: float, arc_cost: float, starts: np.ndarray
) -> None:
    """Set `starts[i]` to the start of the optimal segment that ends at i, by dynamic programming."""
    costs = np.empty(len(starts))
    costs[0] = 0.0
    for end in range(1, len(starts)):
        min_cost = np.inf
        for start in range(end - 1, -1, -1):
            cost = (
                costs[start]
                + _fit_combined_moments(moments[end + is_overlapping], moments[start], -1.0, arc_cost)[0]
            )
            if cost + cut_cost < min_cost:
                min_cost, starts[end] = cost + cut_cost, start
            elif cost > min_cost + PRUNING_MARGIN * cut_cost:
                break
        costs[end] = min_cost
