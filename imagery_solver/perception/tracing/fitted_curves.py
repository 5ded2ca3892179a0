"""Fitted curves: parts of a line or circle on which one style is observed, with undetermined ends."""

import math

import numpy as np

from .coverage import CoverageTarget, measure_false_area
from .jit import jit_compile, register_for_jit
from .styles import DEFAULT_STEPS, PLAIN, STROKE_WIDTH, ZIGZAG, StyledPath

MAX_GAP_LENGTH = 7 * STROKE_WIDTH  # px of a stroke that other strokes may occlude
MAX_GAP_FALSE_AREA = 14.0  # square px of an occluded part that may lie on the background
MAX_PATTERN_FALSE_AREA = 21.0  # the same for knots beyond the end of a patterned curve
MAX_STEP_RATIO = 1.55  # of the longest step to the mean step
# How far a fitted curve may overshoot its stroke into the next one: in px if plain, otherwise in steps.
PLAIN_OVERSHOOT = 1.6 * STROKE_WIDTH
ZIGZAG_OVERSHOOT, MARKER_OVERSHOOT = 0.5, 1.3

Span = tuple[float, float]


class FittedCurve:
    """A curve with the arc-length intervals in which its stroke may start and end.

    `observed` has a knot for each sample or, if plain, for the two ends. `supported_span` is the interval
    over which the foreground supports the curve.
    """

    def __init__(self, observed: StyledPath, target: CoverageTarget) -> None:
        self.observed = observed
        self.style, self.curve, self.knots = observed[:3]
        self.first, self.last, self.step = self.knots.item(0), self.knots.item(-1), get_mean_step(observed)
        self.supported_span = low, high = [
            _find_support_limit(target.support, observed, self.step, target.scale, direction)
            for direction in (-1, 1)
        ]
        # An arc may be drawn in parts, so its last step may differ from the others.
        self.has_uneven_steps = self.style != PLAIN and self.curve[2] != 0
        low, high = low - STROKE_WIDTH / 2, high + STROKE_WIDTH / 2
        if self.has_uneven_steps:
            low = min(low, self.supported_span[0] - self.step / 2, self.first - MAX_STEP_RATIO * self.step)
            high = max(high, self.supported_span[1] + self.step / 2, self.last + MAX_STEP_RATIO * self.step)
        steps = ZIGZAG_OVERSHOOT if self.style == ZIGZAG else MARKER_OVERSHOOT
        inward = PLAIN_OVERSHOOT if self.style == PLAIN else steps * self.step
        inward = min(inward, (self.last - self.first) / 2 + 1)
        self.start_span, self.end_span = (low, self.first + inward), (self.last - inward, high)
        self.span = low, high


@jit_compile
def _find_support_limit(
    support: np.ndarray, observed: StyledPath, step: float, scale: float, direction: int
) -> float:
    """Return the last position that the foreground supports in `direction`, -1 (backward) or 1 (forward)."""
    style, curve, observed_knots, polarity = observed
    step, area_budget = (
        (STROKE_WIDTH / 2, MAX_GAP_FALSE_AREA) if style == PLAIN else (step, MAX_PATTERN_FALSE_AREA)
    )
    position, knot_index = (
        (observed_knots[0], 1) if direction < 0 else (observed_knots[-1], len(observed_knots) - 1)
    )
    knots = np.empty(1 if style > ZIGZAG else 2)  # one more marker, or one more step
    for _ in range(np.int64(MAX_GAP_LENGTH / step) + 1):
        next_position = position + direction * step
        knots[0 if direction > 0 else -1] = position
        knots[-1 if direction > 0 else 0] = next_position
        side = -polarity if style == ZIGZAG and knot_index & 1 else polarity
        area_budget -= measure_false_area(support, (style, curve, knots, side), scale, math.inf)
        if area_budget < 0:
            break
        position, knot_index = next_position, knot_index + 1
    return position


def get_mean_step(observed: StyledPath) -> float:
    style, _, knots, _ = observed
    return DEFAULT_STEPS[PLAIN] if style == PLAIN else (knots.item(-1) - knots.item(0)) / (len(knots) - 1)


@register_for_jit
def wrap_into_span(position: float, curvature: float, span: Span) -> float:
    """Return `position` shifted by whole circumferences into `span`, or NaN if that is impossible."""
    if curvature:
        position = span[0] + (position - span[0]) % (math.tau / abs(curvature))
    return position if span[0] <= position <= span[1] else math.nan


@jit_compile
def slice_path(observed: StyledPath, step: float, first: float, last: float) -> StyledPath:
    """Return `observed` cut or extended to the positions `first` and `last`, with missing knots filled in."""
    style, curve, observed_knots, polarity = observed
    knots, count, anchor = np.empty(len(observed_knots) + np.int64((last - first) / step) + 3), 1, 0
    knots[0] = first
    for i in range(len(observed_knots) + 1):
        knot = observed_knots[i] if i < len(observed_knots) else last
        if i < len(observed_knots) and knot <= first + step / 2:
            anchor = i
        elif i == len(observed_knots) or knot <= last - step / 2:
            previous = knots[count - 1]
            steps = 1 if knot - previous < MAX_STEP_RATIO * step else round((knot - previous) / step)
            for step_index in range(1, steps + 1):
                knots[count] = previous + (knot - previous) * step_index / steps
                count += 1
    is_flipped = style == ZIGZAG and (anchor + round((first - observed_knots[anchor]) / step)) & 1 == 1
    return style, curve, knots[:count], -polarity if is_flipped else polarity
