"""Pooling the values of a panel's objects into one: the common value, or the set of values."""

from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import atan2, log

import numpy as np

from ...perception.layers import cluster_values
from ..values import MAX_MEMBER_COUNT, NumericValues, SetValues

SHADE_TOLERANCE = 6.0  # grey levels
MAX_COMMON_RANGE = 2.4  # tolerances within which the objects of a panel have one value
LEVEL_GAP = 1.5  # tolerances between two levels
PURE_PERCENT = 4  # a shade this near white or black is named so

# Quantisation to evenly spaced levels. Steps are in standard errors of one measurement.
STEPS = np.geomspace(3.6, 48, 400, dtype=np.float32)
STEP_LIST = STEPS.tolist()
FREQUENCIES, CONCENTRATIONS = 2 * np.pi / STEPS, (STEPS / (2 * np.pi)) ** 2
LOG_PEAK_DENSITIES = np.log(STEPS / np.sqrt(2 * np.pi))  # of a Gaussian at each level, over the uniform
TYPICAL_LEVEL_COUNTS = (6.5, 10.6)  # from zero to the largest value
OFFSET_COST = 4.0  # nats, for levels that do not start at zero, or are few
MIN_DISTINCT_COUNT = 3  # any two values fit some step
MIN_TOLERANCES_PER_STEP = 5


def format_pixels(length: float) -> str:
    return f"{length:.0f} px"


def format_shade(darkness: float) -> str:
    percent = round(darkness / 255 * 100)
    return (
        "white" if percent < PURE_PERCENT else "black" if percent > 100 - PURE_PERCENT else f"{percent}% grey"
    )


@dataclass
class ObjectValues:
    """`values` of shape (panel, slot), NaN in an empty slot, with (lower, upper) `bounds` if some are
    uncertain.
    """

    values: np.ndarray
    tolerance: float
    formatter: Callable[[float], str]
    bounds: tuple[np.ndarray, np.ndarray] | None = None

    @cached_property
    def _ranges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Per panel: whether its values differ, their minimum and their maximum."""
        lower, upper = self.bounds or (self.values, self.values)
        minima, maxima = np.fmin.reduce(upper, axis=1), np.fmax.reduce(lower, axis=1)
        return maxima - minima > MAX_COMMON_RANGE * self.tolerance, minima, maxima

    def pool_common(self) -> NumericValues:
        """Return the value that each panel's objects have in common; NaN if they differ or there are none."""
        if self.values.shape[1] == 1 and not self.bounds:
            return NumericValues(self.values[:, 0], self.tolerance, self.formatter)
        is_mixed, minima, maxima = self._ranges
        common = np.where(is_mixed, np.nan, (minima + maxima) / 2)
        if not self.bounds:
            return NumericValues(common, self.tolerance, self.formatter)
        return NumericValues(
            np.minimum(common, maxima),
            self.tolerance,
            self.formatter,
            upper_bounds=np.maximum(common, minima),
        )

    def is_mixed(self, observed_count: int) -> bool:
        """Return whether the objects of some observed panel differ."""
        return self.values.shape[1] > 1 and any(self._ranges[0].tolist()[:observed_count])

    def pool_levels(self, observed_count: int) -> SetValues | None:
        """Return the set of levels in each panel, or None if no observed panel has more than one."""
        if not self.is_mixed(observed_count):
            return None
        panels, slots = np.nonzero(self.values == self.values)
        levels, means = cluster_values(self.values[panels, slots], LEVEL_GAP * self.tolerance)
        if len(means) > MAX_MEMBER_COUNT:
            return None
        bits = np.zeros(len(self.values), np.int64)
        np.bitwise_or.at(bits, panels, 1 << levels)
        return SetValues(bits, list(map(self.formatter, means)), member_values=means)


def quantize_values(
    measured: ObjectValues, standard_errors: np.ndarray, max_errors: np.ndarray
) -> ObjectValues:
    """Round `measured` to evenly spaced levels, if every value lies within about its error of such levels.

    Designers step a size evenly, often from zero, and levels can be told apart where measurements cannot.
    Only which values occur matters, not how often.
    """
    is_defined = measured.values == measured.values
    if (fit := _fit_levels(measured.values[is_defined], standard_errors[is_defined])) is None:
        return measured
    step, origin = fit
    levels, tolerance = (
        measured.values / step - origin,
        min(measured.tolerance, step / MIN_TOLERANCES_PER_STEP),
    )
    nearest, margins = np.rint(levels), max_errors / step
    is_ambiguous = np.abs(levels - nearest) + margins >= 1
    if not np.count_nonzero(is_ambiguous):
        return ObjectValues((nearest + origin) * step, tolerance, measured.formatter)
    ends = np.minimum(nearest, np.ceil(levels - margins)), np.maximum(nearest, np.floor(levels + margins))
    # A value that could be on either of two levels misses each a little, and the farther one more.
    lower, upper = ((end + origin) * step + is_ambiguous * (levels - end) * 2 * tolerance for end in ends)
    return ObjectValues((nearest + origin) * step, tolerance, measured.formatter, (lower, upper))


def _fit_levels(values: np.ndarray, standard_errors: np.ndarray) -> tuple[float, float] | None:
    """Return the most probable step, and the origin in steps, under a von Mises model; None if none fits."""
    errors = standard_errors.tolist()
    unit = min(errors)
    distinct = {
        (round(value / (2 * unit)), error): value / unit
        for value, error in sorted(zip(values.tolist(), errors))
    }
    if len(distinct) < MIN_DISTINCT_COUNT:
        return None
    samples, weights = list(distinct.values()), [(unit / error) ** 2 for _, error in distinct]
    table = np.array([samples, weights], np.float32)
    phases = table[0, :, None] * FREQUENCIES
    cosines, sines = table[1] @ np.cos(phases), table[1] @ np.sin(phases)
    # The terms of the log likelihood ratio, against a uniform density, that do not depend on the fit.
    baseline = len(weights) * LOG_PEAK_DENSITIES - sum(weights) * CONCENTRATIONS
    too_few, too_many = (bisect(STEP_LIST, max(samples) / count) for count in TYPICAL_LEVEL_COUNTS)
    baseline[too_few:] -= OFFSET_COST
    from_zero, with_offset = (
        baseline + cosines * CONCENTRATIONS,
        baseline + np.hypot(cosines, sines) * CONCENTRATIONS,
    )
    from_zero[:too_many] = -np.inf
    zero_index, offset_index = from_zero.argmax(), with_offset.argmax()
    zero_score, offset_score = from_zero.item(zero_index), with_offset.item(offset_index) - OFFSET_COST
    if max(zero_score, offset_score) + sum(map(log, weights)) / 2 < -OFFSET_COST:
        return None
    if zero_score > offset_score:
        return STEP_LIST[zero_index] * unit, 0
    return STEP_LIST[offset_index] * unit, atan2(sines[offset_index], cosines[offset_index]) / (2 * np.pi)
