"""Fuzzy truth values from numbers. A comparison with an undefined (NaN) number is undefined."""

from typing import Any

import numpy as np

from .primitives import NAN, Scale

COMPARISON_GAIN = 3  # a comparison that holds by one step has the truth value sigmoid(3)
VISIBLE_DIFFERENCE = 0.5  # steps by which one value must exceed another in the same panel
EQUALITY_RAMP = (1.3, 0.5)  # differences in steps at which equality is false, and true


def evaluate_ramp(value: Any, false_at: Any, true_at: Any) -> Any:
    """Return a truth value that rises linearly from 0 at `false_at` to 1 at `true_at`; 0 for NaN.

    >>> evaluate_ramp(np.array([85, 70, np.nan]), 90, 80).tolist()
    [0.5, 1.0, 0.0]
    """
    return np.minimum(np.fmax((value - false_at) / (true_at - false_at), 0), 1)


def evaluate_defined_ramp(values: np.ndarray, false_at: float, true_at: float) -> np.ndarray:
    """Return `evaluate_ramp`, but NaN where `values` is NaN."""
    return np.where(np.isnan(values), NAN, evaluate_ramp(values, false_at, true_at))


def is_greater(first: np.ndarray, second: np.ndarray, scale: Scale, margin: float = 0.0) -> np.ndarray:
    """Return the truth value of `first > second` by more than `margin` steps. Whole numbers are exact."""
    difference = scale.subtract_in_steps(first, second)
    if scale.is_whole:
        return np.where(np.isnan(difference), NAN, difference > 0)
    return 0.5 + 0.5 * np.tanh(COMPARISON_GAIN / 2 * (difference - margin))


def is_equal(first: np.ndarray, second: np.ndarray, scale: Scale) -> np.ndarray:
    """Return the truth value of `first == second`, within about one step. Whole numbers are exact."""
    difference = np.abs(scale.subtract_in_steps(first, second))
    if scale.is_whole:
        return np.where(np.isnan(difference), NAN, difference == 0)
    return evaluate_defined_ramp(difference, *EQUALITY_RAMP)


# The functions that a definition in a rule file may call.
DEFINITION_FUNCTIONS = {
    "ramp": evaluate_ramp,
    "abs": np.abs,
    "even": lambda values: values % 2 == 0,
    "odd": lambda values: values % 2 == 1,
}
