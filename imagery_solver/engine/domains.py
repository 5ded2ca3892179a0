"""Value domains: how the values of a batch of features are stored, combined and compared.

Arrays have the shape (panel or prediction, column). A column is a feature, or a feature and a transform.
"""

import ast
from collections.abc import Sequence
from functools import cache
from itertools import permutations
from math import comb
from typing import Any, ClassVar, cast

import numpy as np

from ..errors import InputError
from ..predicates.values import CategoricalValues, NumericValues, SetValues
from .constraints import Check, CheckTable
from .parser import OPERATORS, CompiledRule, Operators, Rule, compile_tree
from .scoring import GAUSSIAN_EXPONENT, convert_to_similarity

MAX_RESIDUAL = np.float32(1e3)  # tolerances; that of an undefined value
SAME_VALUE_RESIDUAL = 3  # tolerances within which two measurements may be of one value
ASSIGNMENT_RESIDUAL = 2  # tolerances per value, within which values are matched with options
MAX_PROPOSAL_COUNT = 512  # numbers tried for a missing operand
# The functions that line relations may call, and the methods that implement them.
RELATION_FUNCTIONS = {
    "move": "apply_transform",
    "mapped": "apply_same_transform",
    "rotated": "apply_best_rotation",
    "both": "estimate_common_value",
    "one_of": "select_nearest",
    "unused": "select_unused",
    "above": "require_greater",
    "sharing": "require_overlap",
    "abs": "compute_magnitude",
}


class Domain:
    """The values of a batch of columns. `upper_bounds` is set where some are only known as intervals."""

    name: str  # as line relations list it under `over`
    operators: ClassVar[Operators] = OPERATORS
    has_additive_errors = False
    undefined: Any
    values: np.ndarray
    upper_bounds: np.ndarray | None = None

    def compute_residuals(self, predicted: np.ndarray, observed: np.ndarray) -> np.ndarray:
        """Return the distances in tolerances, and MAX_RESIDUAL where either value is undefined."""
        raise NotImplementedError

    def compute_interval_residuals(
        self, predicted: Sequence[np.ndarray], observed: Sequence[np.ndarray]
    ) -> np.ndarray:
        """Return the residuals between two intervals, each given as (lower bounds, upper bounds)."""
        raise NotImplementedError

    def compute_pair_residuals(self, panel_count: int) -> np.ndarray:
        """Return the residuals among the first `panel_count` panels, shape (panel, panel, column)."""
        return self.compute_residuals(self.values[:panel_count, None], self.values[:panel_count])

    def is_defined(self, values: np.ndarray) -> np.ndarray:
        return values != self.undefined

    def estimate_base_probabilities(self, level_counts: np.ndarray, observed_count: int) -> np.ndarray:
        """Return each observed value's null probability, before the other cells are considered."""
        return 1 / level_counts

    def adjust_null_probabilities(self, probabilities: np.ndarray, table: CheckTable) -> np.ndarray:
        """Return the null `probabilities`, (context check or open check, column), given their operands."""
        return probabilities

    def propose_values(self, observed_count: int, operands: Sequence[int]) -> np.ndarray:
        """Return values that a missing cell might have, given the panels `operands` of its line."""
        return self.values[:observed_count]

    def evaluate_rule(self, rule: Rule, cells: dict[str, Any]) -> Any:
        """Return the value of a line relation's `rule`, with its cell names bound by `cells`."""
        compiled, function_names = _compile_rule(rule.text, cast(Any, type(self)))
        try:
            return compiled(
                cells | {name: getattr(self, RELATION_FUNCTIONS[name]) for name in function_names}
            )
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(f"line_relations: {rule.text!r} cannot be evaluated over {self.name}") from None

    def evaluate_checks(self, table: CheckTable, is_exhaustive: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """Return each check's similarity, (check, column), and whether each forecast is defined.

        Unless `is_exhaustive`, a domain may give 0 for the remaining checks of a refuted constraint.
        """
        bounds = [self.values] if self.upper_bounds is None else [self.values, self.upper_bounds]
        predictions = [self._compute_predictions(table, values) for values in bounds]
        predicted = [each.take(table.prediction_rows, 0) for each in predictions]
        observed = [each.take(table.targets, 0) for each in bounds]
        if self.upper_bounds is None:
            residuals = self.compute_residuals(predicted[0], observed[0])
        else:
            residuals = self.compute_interval_residuals(predicted, observed)
        exponents = table.exponents if self.has_additive_errors else GAUSSIAN_EXPONENT
        return convert_to_similarity(residuals, exponents), self.is_defined(
            predictions[0].take(table.forecast_rows, 0)
        )

    def predict_value(self, check: Check) -> Any:
        """Return what `check` predicts in the first column."""
        return np.ravel(
            self.evaluate_rule(check.rule, {name: self.values[[panel]] for name, panel in check.operands})
        )[0]

    def _compute_predictions(self, table: CheckTable, values: np.ndarray) -> np.ndarray:
        results = [
            self.evaluate_rule(rule, {name: values.take(panels, 0) for name, panels in operands.items()})
            if operands
            else np.full((1, values.shape[1]), self.evaluate_rule(rule, {}))
            for rule, operands in table.expressions
        ]
        return np.concatenate(results or [values[:0]], dtype=values.dtype, casting="unsafe")

    def estimate_common_value(self, first: Any, second: Any) -> Any:
        """Return the best estimate of one value from two measurements of it."""
        return second

    def select_nearest(self, value: np.ndarray, *options: np.ndarray) -> np.ndarray:
        stacked = np.array(options)
        return self.compute_residuals(stacked, value).argmin(axis=0).choose(stacked)

    def select_unused(self, *arguments: np.ndarray) -> np.ndarray:
        """Match n values with n + 1 options, which follow them in `arguments`, and return the option left."""
        count = len(arguments) // 2
        values, options, orders = (
            np.array(arguments[:count]),
            np.array(arguments[count:]),
            _list_permutations(count + 1),
        )
        residuals = self.compute_residuals(options, values[:, None])
        totals = residuals[np.arange(count), orders[:, :-1]].sum(axis=1)
        unused = orders[totals.argmin(axis=0), -1].choose(options)
        return np.where(totals.min(axis=0) < ASSIGNMENT_RESIDUAL * count, unused, self.undefined)


@cache
def _list_permutations(length: int) -> np.ndarray:
    return np.array(list(permutations(range(length))))


@cache
def _compile_rule(text: str, domain_type: type[Domain]) -> tuple[CompiledRule, list[str]]:
    rule = Rule(text)
    return compile_tree(rule.tree, domain_type.operators), sorted(rule.names & RELATION_FUNCTIONS.keys())


def _stack_upper_bounds(
    features: Sequence[NumericValues] | Sequence[SetValues], dtype: type
) -> np.ndarray | None:
    if all(each.upper_bounds is None for each in features):
        return None
    return np.array(
        [each.values if each.upper_bounds is None else each.upper_bounds for each in features], dtype
    ).T


class NumberDomain(Domain):
    """Numbers with a tolerance per column.

    With `periods` they are angles; truth values have the name "name".
    """

    has_additive_errors = True
    undefined = np.float32("nan")

    def __init__(
        self, name: str, values: np.ndarray, tolerances: np.ndarray, periods: np.ndarray | None = None
    ) -> None:
        self.name, self.values, self.periods = name, values, periods
        self.precisions = 1 / tolerances

    @classmethod
    def stack_features(
        cls, name: str, features: Sequence[NumericValues], transform_names: Sequence[str]
    ) -> "NumberDomain":
        tolerances, periods = np.array([(each.tolerance, each.period) for each in features], np.float32).T
        values = np.array([each.values for each in features], np.float32).T
        domain = cls(name, values, tolerances, periods if periods[0] else None)
        domain.upper_bounds = _stack_upper_bounds(features, np.float32)
        return domain

    def compute_residuals(self, predicted: np.ndarray, observed: np.ndarray) -> np.ndarray:
        differences = predicted - observed
        if self.periods is not None:
            differences -= np.rint(differences / self.periods) * self.periods
        return np.fmin(np.abs(differences) * self.precisions, MAX_RESIDUAL)

    def compute_interval_residuals(
        self, predicted: Sequence[np.ndarray], observed: Sequence[np.ndarray]
    ) -> np.ndarray:
        gaps = np.maximum(np.minimum(*predicted) - observed[1], observed[0] - np.maximum(*predicted))
        return np.fmin(np.maximum(gaps, 0) * self.precisions, MAX_RESIDUAL)

    def is_defined(self, values: np.ndarray) -> np.ndarray:
        """A quantity that is never negative cannot be predicted to be."""
        is_signed = self.periods is not None or (self.values < 0).any(axis=0)
        return np.isfinite(values) & (is_signed | (values * self.precisions > -2))

    def propose_values(self, observed_count: int, operands: Sequence[int]) -> np.ndarray:
        observed = self.values[:observed_count]
        limit = 2 * np.nan_to_num(np.fmax.reduce(np.abs(observed), axis=None))
        is_whole = not (observed % 1 > 0).any()
        step = max(1 if is_whole else 0.25 / self.precisions[0], limit / MAX_PROPOSAL_COUNT)
        start = -limit if (observed < 0).any() else 0
        stop = limit + step if self.periods is None else self.periods[0]
        return np.concatenate([observed, np.arange(start, stop, step, dtype=np.float32)[:, None]])

    def estimate_common_value(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        if self.periods is not None:
            return second
        return np.where(
            self.compute_residuals(first, second) < SAME_VALUE_RESIDUAL, (first + second) / 2, second
        )

    def require_greater(self, value: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return `value` where `first` is clearly greater than `second`, and NaN elsewhere."""
        return np.where((first - second) * self.precisions > SAME_VALUE_RESIDUAL, value, self.undefined)

    def compute_magnitude(self, values: np.ndarray) -> np.ndarray:
        return np.abs(values)


class CategoryDomain(Domain):
    """Values that are only similar or not. A value is the index of a panel that has it."""

    undefined = -1

    def __init__(
        self, name: str, features: Sequence[CategoricalValues], transform_names: Sequence[str]
    ) -> None:
        panel_count = len(features[0].residuals)
        self.name, self.columns = name, np.arange(len(features))
        self.values = np.arange(panel_count).repeat(len(features)).reshape(panel_count, -1)
        self.table = np.full((panel_count + 1, panel_count + 1, len(features)), MAX_RESIDUAL)
        self.table[:-1, :-1] = np.fmin(np.stack([each.residuals for each in features], axis=-1), MAX_RESIDUAL)

    def compute_residuals(self, predicted: np.ndarray, observed: np.ndarray) -> np.ndarray:
        return self.table[predicted, observed, self.columns]


class SetDomain(Domain):
    """Sets as the bits of an integer. A transform maps each member to a set."""

    operators: ClassVar[Operators] = {**OPERATORS, ast.Sub: lambda first, second: first & ~second}
    undefined = -1

    def __init__(self, name: str, features: Sequence[SetValues], transform_names: Sequence[str]) -> None:
        self.name, self.values = name, np.array([each.values for each in features], np.int64).T
        self.upper_bounds = _stack_upper_bounds(features, np.int64)
        member_count = max(len(each.member_names) for each in features)
        self.images = np.zeros((len(transform_names), member_count), np.int64)
        for images, each, transform_name in zip(self.images, features, transform_names):
            images[: len(each.member_names)] = each.transforms[transform_name]

    def compute_residuals(self, predicted: np.ndarray, observed: np.ndarray) -> np.ndarray:
        return (predicted != observed) * MAX_RESIDUAL

    def compute_interval_residuals(
        self, predicted: Sequence[np.ndarray], observed: Sequence[np.ndarray]
    ) -> np.ndarray:
        hidden = (predicted[0] ^ predicted[1]) | (observed[0] ^ observed[1])
        return ((predicted[0] ^ observed[0]) & ~hidden != 0) * MAX_RESIDUAL

    def estimate_base_probabilities(self, level_counts: np.ndarray, observed_count: int) -> np.ndarray:
        """The geometric mean of two null models: every set is as likely, and every size of set is."""
        observed = self.values[:observed_count]
        sizes = np.bitwise_count(np.bitwise_or.reduce(observed)).astype(int)
        set_counts = (sizes + 1) * _get_binomials()[sizes, np.bitwise_count(observed)] * 2.0**sizes
        return np.maximum(set_counts**-0.5, 1 / level_counts)

    def propose_values(self, observed_count: int, operands: Sequence[int]) -> np.ndarray:
        values = self.values.take(operands, 0)
        if len(self.images):  # the preimages of a permutation are among its powers
            for _ in range(self.images.shape[1]):
                values = np.concatenate([values[: len(operands)], self.apply_transform(values)])
        first, second = values[: len(operands), None], values
        combined = np.concatenate([first | second, first ^ second, first & ~second]).reshape(-1, 1)
        return np.concatenate([self.values[:observed_count], values, combined])

    def apply_transform(self, values: np.ndarray) -> np.ndarray:
        members = values[..., None] >> np.arange(self.images.shape[1]) & 1
        return np.bitwise_or.reduce(members * self.images, axis=-1)

    def require_overlap(self, value: np.ndarray, other: np.ndarray) -> np.ndarray:
        """Return `value` where it shares a member with `other`."""
        return np.where(value & other, value, self.undefined)


class PoseDomain(SetDomain):
    """Sets of indistinguishable poses. Two figures have the same pose if the sets intersect."""

    def compute_residuals(self, predicted: np.ndarray, observed: np.ndarray) -> np.ndarray:
        return ((predicted & observed == 0) & (predicted != observed) | (predicted < 0)) * MAX_RESIDUAL


@cache
def _get_binomials() -> np.ndarray:
    return np.array([[comb(size, count) for count in range(64)] for size in range(64)], np.float32)
