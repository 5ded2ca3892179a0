"""Junctions: the points at which a stroke may end."""

from collections.abc import Iterator
from itertools import combinations
from math import isnan
from operator import itemgetter

import numpy as np

from ..geometry.curves import (
    MIN_CROSSING_SINE,
    dot_product,
    evaluate_curve,
    evaluate_tangent,
    intersect_curves,
    project_onto_curve,
)
from .fitted_curves import FittedCurve, wrap_into_span
from .jit import jit_compile
from .styles import PLAIN, STROKE_WIDTH, ZIGZAG

JUNCTION_TOLERANCE = 2.0  # pixels
TANGENCY_TOLERANCE = 1.6  # pixels within which two curves count as tangent
MIN_TANGENT_LENGTH = 3 * STROKE_WIDTH  # px; a tangency of shorter curves may be accidental
# Positional uncertainty of a candidate, in px.
TANGENT_UNCERTAINTY = 2.0
KEYPOINT_UNCERTAINTY = 1.0
CROSSING_UNCERTAINTY = 0.3  # for long curves at a right angle
KNOT_UNCERTAINTY = 0.5  # for the last marker of a long chain
ZIGZAG_UNCERTAINTY = 0.3  # added for a zigzag

# A candidate junction: (uncertainty, position).
Candidate = tuple[float, complex]


def find_junctions(
    fits: list[FittedCurve], keypoints: list[complex]
) -> tuple[np.ndarray, dict[FittedCurve, list[complex]]]:
    """Return the junctions as x + iy, and for each fitted curve its points of tangency with the others."""
    candidates = [candidate for fit in fits for candidate in iterate_end_candidates(fit)]
    tangencies: dict[FittedCurve, list[complex]] = {fit: [] for fit in fits}
    for a, b in combinations(fits, 2):
        if a.style and b.style and not (a.has_uneven_steps or b.has_uneven_steps):
            continue  # evenly spaced knots determine the ends of both
        touches, crossings = intersect_curves(a.curve, b.curve, TANGENCY_TOLERANCE)
        for point in touches + crossings:
            if isnan(on_a := _project_into_span(a, point)) or isnan(on_b := _project_into_span(b, point)):
                continue
            observed_length = min(a.last - a.first, b.last - b.first) + 1
            if point in crossings:
                sine = abs(dot_product(evaluate_tangent(a.curve, on_a), 1j * evaluate_tangent(b.curve, on_b)))
                candidates.append(
                    (
                        (CROSSING_UNCERTAINTY + STROKE_WIDTH / observed_length) / (sine + MIN_CROSSING_SINE),
                        point,
                    )
                )
                continue
            candidates.append((TANGENT_UNCERTAINTY, point))
            if observed_length > MIN_TANGENT_LENGTH:
                tangencies[a].append(point)
                tangencies[b].append(point)
    candidates += [(KEYPOINT_UNCERTAINTY, point) for point in keypoints]
    uncertainties, points = map(np.array, zip(*sorted(candidates, key=itemgetter(0))))
    return points[: _cluster_candidates(uncertainties, points)], tangencies


def _project_into_span(fit: FittedCurve, point: complex) -> float:
    return wrap_into_span(project_onto_curve(fit.curve, point)[0], fit.curve[2], fit.span)


@jit_compile
def _cluster_candidates(uncertainties: np.ndarray, points: np.ndarray) -> int:
    """Merge nearby `points`, sorted by ascending uncertainty, by inverse-variance weighting.

    Overwrite the start of `points` with the cluster centres, and return their count.
    """
    weights, count = np.empty(len(points)), 0
    for candidate in range(len(points)):
        point, uncertainty, junction = points[candidate], uncertainties[candidate], 0
        points[count], weights[count] = point, 0.0
        while abs(points[junction] - point) >= JUNCTION_TOLERANCE + min(uncertainty, STROKE_WIDTH) / 3:
            junction += 1
        weights[junction] += 1 / (uncertainty * uncertainty)
        points[junction] += (point - points[junction]) * (1 / (uncertainty * uncertainty) / weights[junction])
        count += junction == count
    return count


def get_or_add_junction(
    point: complex, junctions: list[complex], tolerance: float = JUNCTION_TOLERANCE
) -> int:
    """Return the index of the junction within `tolerance` px of `point`, appending it if there is none."""
    distances = [abs(point - junction) for junction in junctions]
    if min(distances) <= tolerance:
        return distances.index(min(distances))
    junctions.append(point)
    return len(junctions) - 1


def iterate_end_candidates(fit: FittedCurve) -> Iterator[Candidate]:
    """Yield a curve's observed ends or, if it is patterned, its extrapolated knots."""
    if fit.style == PLAIN:
        yield from ((STROKE_WIDTH, evaluate_curve(fit.curve, position)) for position in (fit.first, fit.last))
        return
    for observed, support_limit, direction in zip((fit.first, fit.last), fit.supported_span, (-1, 1)):
        for knot in range(-(fit.style != ZIGZAG), round(abs(support_limit - observed) / fit.step) + 1):
            uncertainty = (
                KNOT_UNCERTAINTY
                + (1 + abs(knot)) / len(fit.knots)
                + ZIGZAG_UNCERTAINTY * (fit.style == ZIGZAG)
            )
            yield (uncertainty, evaluate_curve(fit.curve, observed + direction * knot * fit.step))
