"""Primitives that aggregate over the members of one set: quantifiers, counts and statistics."""

import numpy as np

from .comparisons import evaluate_ramp
from .primitives import COUNT_SCALE, NAN, Numbers, ObjectSets, Scale, ValueType, register_primitive

SET, SUBJECT, SEVERAL = ValueType.SET, ValueType.SUBJECT, ValueType.SEVERAL
TEST, QUANTITY, NUMBER, TRUTH = ValueType.TEST, ValueType.QUANTITY, ValueType.NUMBER, ValueType.TRUTH
EXTREME_TOLERANCE = 0.015  # of the panel's side: members this close to the extreme value tie with it
MIN_RESULTANT_LENGTH = 0.9  # of the mean unit vector, for angles to have a mean


def reduce_minimum(values: np.ndarray, mask: np.ndarray, axis: int | tuple[int, ...] = -1) -> np.ndarray:
    """Return the minimum of the defined `values` under `mask`, or NaN if there is none."""
    return np.fmin.reduce(np.where(mask, values, NAN), axis=axis)


def reduce_maximum(values: np.ndarray, mask: np.ndarray, axis: int | tuple[int, ...] = -1) -> np.ndarray:
    """Return the maximum of the defined `values` under `mask`, or NaN if there is none."""
    return np.fmax.reduce(np.where(mask, values, NAN), axis=axis)


def reduce_mean(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return the mean of the defined `values` under `mask` along the last axis, or NaN if there is none."""
    defined = mask & ~np.isnan(values)
    counts = defined.sum(axis=-1, dtype=np.float32)
    return np.where(defined, values, 0).sum(axis=-1) / np.where(counts > 0, counts, NAN)


def select_maximal(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return the members of `mask` that have the greatest of `values`, ties included."""
    return mask & (values > reduce_maximum(values, mask)[..., None] - EXTREME_TOLERANCE)


def _is_ordered(scale: Scale) -> bool:
    return not scale.period


@register_primitive("some", SET, returns=TRUTH, prior=0.3, says="there is {a}", denies="there is no {one}")
def has_member(objects: ObjectSets) -> np.ndarray:
    """Whether the set has a member."""
    return objects.membership.max(axis=-1)


@register_primitive(
    "every",
    SUBJECT,
    TEST,
    returns=TRUTH,
    prior=0.1,
    says="every {one} is {test}",
    denies="not every {one} is {test}",
)
def is_true_of_all(objects: ObjectSets, test: np.ndarray) -> np.ndarray:
    """Whether every member passes the test."""
    return reduce_minimum(test, objects.members)


@register_primitive("count", SET, returns=NUMBER, prior=0.3, says="the number of {many}", is_comparable=True)
def count_members(objects: ObjectSets) -> Numbers:
    """The number of members."""
    return Numbers(objects.members.sum(axis=-1, dtype=np.float32), COUNT_SCALE)


@register_primitive(
    "mean", QUANTITY, SUBJECT, returns=NUMBER, prior=0.2, says="the {0} of {1}", is_comparable=True
)
def compute_mean(quantity: Numbers, objects: ObjectSets) -> Numbers:
    """The mean over the members, also written q(A). Angles have a mean only if they nearly agree."""
    if not (period := quantity.scale.period):
        return Numbers(reduce_mean(quantity.values, objects.members), quantity.scale)
    resultants = reduce_mean(np.exp(2j * np.pi / period * quantity.values), objects.members)
    angles = np.angle(resultants) / (2 * np.pi) * period % period
    return Numbers(np.where(np.abs(resultants) > MIN_RESULTANT_LENGTH, angles, NAN), quantity.scale)


@register_primitive(
    "least",
    QUANTITY,
    SEVERAL,
    returns=NUMBER,
    prior=0.2,
    says="the least {0} among {1}",
    accepts_scale=_is_ordered,
)
def compute_minimum(quantity: Numbers, objects: ObjectSets) -> Numbers:
    """The least value among the members."""
    return Numbers(reduce_minimum(quantity.values, objects.members), quantity.scale)


@register_primitive(
    "most",
    QUANTITY,
    SEVERAL,
    returns=NUMBER,
    prior=0.15,
    says="the greatest {0} among {1}",
    accepts_scale=_is_ordered,
)
def compute_maximum(quantity: Numbers, objects: ObjectSets) -> Numbers:
    """The greatest value among the members."""
    return Numbers(reduce_maximum(quantity.values, objects.members), quantity.scale)


@register_primitive(
    "spread", QUANTITY, SEVERAL, returns=NUMBER, prior=0.3, says="the spread in {0} among {1}"
)
def compute_range(quantity: Numbers, objects: ObjectSets) -> Numbers:
    """The greatest difference between two members; on a relative scale, the log of their ratio."""
    values, scale = quantity
    defined = objects.members & ~np.isnan(values)
    if scale.period:
        differences = np.abs(scale.subtract_in_steps(values[..., None], values[..., None, :]))
        steps = reduce_maximum(differences, objects.pairs, (-2, -1))
    else:
        values = scale.convert_to_steps(values)
        steps = reduce_maximum(values, defined) - reduce_minimum(values, defined)
    ranges = np.where(defined.sum(axis=-1) > 1, steps * scale.step, NAN)
    return Numbers(ranges, Scale(scale.step, is_whole=scale.is_whole))


@register_primitive(
    "total",
    QUANTITY,
    SEVERAL,
    returns=NUMBER,
    prior=0.15,
    says="the total {0} of {1}",
    accepts_scale=lambda scale: scale.is_whole,
)
def compute_total(quantity: Numbers, objects: ObjectSets) -> Numbers:
    """The sum over the members."""
    return Numbers(np.where(objects.members, np.nan_to_num(quantity.values), 0).sum(axis=-1), quantity.scale)


@register_primitive(
    "distinct",
    QUANTITY,
    SEVERAL,
    returns=NUMBER,
    prior=0.03,
    says="the number of different values of {0} among {1}",
)
def count_distinct(quantity: Numbers, objects: ObjectSets) -> Numbers:
    """The number of values among the members that lie at least a step apart."""
    values, scale = quantity
    steps = np.sort(np.where(objects.members, scale.convert_to_steps(values), NAN), axis=-1)
    counts = 1 + (np.diff(steps, axis=-1) >= 1).sum(axis=-1, dtype=np.float32)
    if scale.period:
        wraps = steps[..., 0] + scale.period / scale.step - np.fmax.reduce(steps, axis=-1) < 1
        counts = np.maximum(counts - wraps, 1)
    return Numbers(np.where(np.isnan(steps[..., 0]), NAN, counts), COUNT_SCALE)


@register_primitive("even", NUMBER, returns=TRUTH, prior=0.01, says="{0} is even", denies="{0} is odd")
def is_even(numbers: Numbers) -> np.ndarray:
    """Whether a whole number is even."""
    return 1 - numbers.values % 2


@register_primitive("odd", NUMBER, returns=TRUTH, prior=0.01, says="{0} is odd", denies="{0} is even")
def is_odd(numbers: Numbers) -> np.ndarray:
    """Whether a whole number is odd."""
    return numbers.values % 2


@register_primitive("abs", NUMBER, returns=NUMBER, prior=0.01, says="the magnitude of {0}")
def compute_magnitude(numbers: Numbers) -> Numbers:
    """The absolute value."""
    return Numbers(np.abs(numbers.values), numbers.scale)


@register_primitive(
    "ramp",
    NUMBER,
    NUMBER,
    NUMBER,
    returns=TRUTH,
    prior=0.01,
    says="{0} is nearer to {2} than to {1}",
    denies="{0} is nearer to {1} than to {2}",
)
def is_past_threshold(numbers: Numbers, false_at: Numbers, true_at: Numbers) -> np.ndarray:
    """A truth value that rises from 0 at the second argument to 1 at the third."""
    return evaluate_ramp(numbers.values, false_at.values, true_at.values)
