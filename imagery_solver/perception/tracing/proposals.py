"""Proposals: candidate strokes between two junctions."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from ..geometry.curves import make_curve, project_onto_curve
from .fitted_curves import FittedCurve, Span, slice_path, wrap_into_span
from .jit import jit_compile
from .styles import PLAIN, STROKE_WIDTH, TRIANGLES, ZIGZAG, StyledPath, count_default_steps

# Costs are in square px, the unit of uncovered foreground.
STROKE_COST = 30.0
ARC_COST = 6.0
ROUND_BONUS = 8.0  # for a sweep that is a multiple of ROUND_SWEEP
ROUND_SWEEP = math.radians(30)
ROUND_TOLERANCE = 1 / 3  # of ROUND_SWEEP: the deviation at which the bonus reaches 0
SHORT_COST = 1.5  # per px by which a stroke is shorter than TYPICAL_MIN_LENGTH
TYPICAL_MIN_LENGTH = 3.3 * STROKE_WIDTH
ARC_LENGTH_RATIO = 1.8  # multiplies TYPICAL_MIN_LENGTH for an arc
UNOBSERVED_COST = 6.0  # of a stroke without a fitted curve
UNOBSERVED_LENGTH_COST = 0.1  # per px of such a stroke
HALF_PERIOD_COST = 8.0  # of a zigzag that ends in mid period
OFFSET_COST = 1.5  # per squared px between a fitted curve and its junction
OFF_KNOT_COST = 14.0  # of an end that is not on a knot
OCCLUSION_COST = 0.15  # per px by which a stroke extends past its fitted curve
TANGENT_BONUS = 12  # for an end at a point of tangency with another curve
TANGENT_RADIUS = 2.0 * STROKE_WIDTH
MAX_JUNCTION_OFFSET = 3.2  # pixels
KNOT_TOLERANCE = 1.0  # pixels
MIN_STROKE_LENGTH = 1.2 * STROKE_WIDTH
SCALE_UNCERTAINTY = 0.04  # relative error of the measured pattern scale


class Proposal(NamedTuple):
    start: int  # junction index, as is `end`
    end: int
    path: StyledPath
    cost: float
    fit: FittedCurve | None = None


def propose_along_curve(fit: FittedCurve, junctions: np.ndarray, tangencies: list[complex]) -> list[Proposal]:
    """Propose a stroke for each pair of `junctions` that could be the ends of `fit`."""
    tangent, rows = np.array(tangencies, complex), np.empty((len(junctions), 3))
    start_rows, end_rows = (
        rows[
            : _find_end_junctions(
                fit.observed, fit.step, span, fit.has_uneven_steps, junctions, tangent, rows
            )
        ].tolist()
        for span in (fit.start_span, fit.end_span)
    )
    curvature, proposals = fit.curve[2], []
    for (start, first, start_cost), (end, last, end_cost) in product(start_rows, end_rows):
        if last - first > MIN_STROKE_LENGTH and (last - first - STROKE_WIDTH) * abs(curvature) < math.tau:
            path = slice_path(fit.observed, fit.step, first, last)
            cost = compute_shape_cost(last - first, curvature) + start_cost + end_cost
            half_period = fit.style == ZIGZAG and len(path[2]) % 2 == 0
            proposals.append(Proposal(int(start), int(end), path, cost + HALF_PERIOD_COST * half_period, fit))
    return proposals


@jit_compile
def _find_end_junctions(
    observed: StyledPath,
    step: float,
    span: Span,
    has_uneven_steps: bool,
    junctions: np.ndarray,
    tangencies: np.ndarray,
    rows: np.ndarray,
) -> int:
    """Write (junction index, position, cost) to `rows` for each possible end in `span`. Return the count."""
    style, curve, knots, _ = observed
    count = 0
    for junction in range(len(junctions)):
        position, normal_offset = project_onto_curve(curve, junctions[junction])
        position = wrap_into_span(position, curve[2], span)
        if abs(normal_offset) > MAX_JUNCTION_OFFSET or math.isnan(position):
            continue
        knot_offset = 0.0
        if style != PLAIN:
            knot_offset = math.inf
            for i in range(len(knots)):
                knot_offset = (
                    position - knots[i] if abs(position - knots[i]) < abs(knot_offset) else knot_offset
                )
            knot_offset -= step * round(knot_offset / step)
        occluded_length, tangency = max(max(knots[0] - position, position - knots[-1]), 0.0), 0.0
        for i in range(len(tangencies)):
            tangency = max(tangency, 1 - abs(junctions[junction] - tangencies[i]) / TANGENT_RADIUS)
        knot_cost = OFFSET_COST * knot_offset * knot_offset
        if has_uneven_steps and occluded_length > step / 2 and abs(knot_offset) > KNOT_TOLERANCE:
            knot_cost = min(knot_cost, OFF_KNOT_COST)
        elif math.hypot(normal_offset, knot_offset) < MAX_JUNCTION_OFFSET:
            position -= knot_offset
        else:
            continue
        rows[count, 0], rows[count, 1] = junction, position
        rows[count, 2] = (
            OFFSET_COST * normal_offset * normal_offset
            + OCCLUSION_COST * occluded_length
            - TANGENT_BONUS * tangency
            + knot_cost
        )
        count += 1
    return count


def propose_between(
    start: int,
    end: int,
    sweep: float,
    style: int,
    junctions: list[complex],
    scale: float,
    extra_cost: float = UNOBSERVED_COST,
) -> Iterator[Proposal]:
    """Yield proposals of `style` from junction `start` to `end`, for each likely step count and polarity."""
    curve, length = make_curve(junctions[start], junctions[end], sweep)
    cost = compute_shape_cost(length, curve[2]) + UNOBSERVED_LENGTH_COST * length + extra_cost
    for step_count in {
        count_default_steps(style, length, scale * error)
        for error in (1 - SCALE_UNCERTAINTY, 1 + SCALE_UNCERTAINTY)
    }:
        knots = np.arange(0.0, length * (1 + 0.5 / step_count), length / step_count)
        for polarity in (1, -1) if style in (ZIGZAG, TRIANGLES) else (1,):
            yield Proposal(start, end, (style, curve, knots, polarity), cost)


def compute_shape_cost(length: float, curvature: float) -> float:
    cost = STROKE_COST + SHORT_COST * max(
        TYPICAL_MIN_LENGTH * (ARC_LENGTH_RATIO if curvature else 1) - length, 0
    )
    if not curvature:
        return cost
    multiple = length * curvature / ROUND_SWEEP
    remainder = abs(multiple - round(multiple))
    return cost + ARC_COST - ROUND_BONUS * max(1 - remainder / ROUND_TOLERANCE, 0)
