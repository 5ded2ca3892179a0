"""The domain of images. Its operations are costly, so checks run one at a time and stop at a refutation."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import permutations
from typing import Any

import numpy as np

from ..imagery.bitmaps import Bitmap
from ..predicates.values import BitmapValues
from .constraints import Check, CheckTable
from .domains import ASSIGNMENT_RESIDUAL, MAX_RESIDUAL, SAME_VALUE_RESIDUAL, Domain
from .scoring import convert_to_similarity

CHECKS_PER_OUTLIER = 4  # a constraint with this many context checks survives one counterexample
BLANK_PROBABILITY = 0.5  # the null probability of a blank image
Transform = Callable[[Bitmap], Bitmap]


def _compute_residual(predicted: Bitmap | None, observed: Bitmap | None) -> float:
    return float(MAX_RESIDUAL) if predicted is None or observed is None else predicted.misfit(observed)


class ImageDomain(Domain):
    """Bitmaps, in object arrays. Rules are evaluated on single bitmaps of the current column."""

    undefined = None

    def __init__(self, name: str, features: Sequence[BitmapValues], transform_names: Sequence[str]) -> None:
        self.name, self.features, self.transform_names = name, features, transform_names
        self.values = np.array([each.values for each in features], object).T
        self.get_residual = cache(_compute_residual)
        self._column = 0

    @property
    def _transforms(self) -> Mapping[str, Transform]:
        return self.features[self._column].transforms

    def compute_residuals(self, predicted: np.ndarray, observed: np.ndarray) -> np.ndarray:
        return np.frompyfunc(self.get_residual, 2, 1)(predicted, observed).astype(np.float32)

    def estimate_base_probabilities(self, level_counts: np.ndarray, observed_count: int) -> np.ndarray:
        is_blank = np.array([[not bitmap.area for bitmap in row] for row in self.values[:observed_count]])
        return np.where(is_blank, BLANK_PROBABILITY, 1 / level_counts)

    def propose_values(self, observed_count: int, operands: Sequence[int]) -> np.ndarray:
        bitmaps = list(self.values[list(operands), 0])
        for first, second in permutations(bitmaps[:], 2):
            bitmaps += [first | second, first ^ second, first - second]
        if self.transform_names:
            bitmaps += [transform(bitmap) for bitmap in bitmaps for transform in self._transforms.values()]
        return np.array([*self.values[:observed_count, 0], *bitmaps], object)[:, None]

    def evaluate_checks(self, table: CheckTable, is_exhaustive: bool = True) -> tuple[np.ndarray, np.ndarray]:
        residuals = np.full((len(table.checks), self.values.shape[1]), MAX_RESIDUAL)
        is_defined = np.ones((len(table.constraints), self.values.shape[1]), bool)
        for self._column, column in enumerate(residuals.T):
            predictions: dict[int, Bitmap | None] = {}
            start = 0
            for index, constraint in enumerate(table.constraints):
                rows = range(start, start := start + len(constraint.context_checks))
                allowed_failures = len(rows) if is_exhaustive else int(len(rows) >= CHECKS_PER_OUTLIER)
                for row in rows:
                    column[row] = residual = self._evaluate_row(table, row, predictions)
                    allowed_failures -= residual > SAME_VALUE_RESIDUAL
                    if allowed_failures < 0:
                        break
                else:
                    first = table.context_count + table.open_starts[index]
                    for offset in range(first, first + len(constraint.open_checks)):
                        for row in range(offset, len(column), table.open_count):
                            column[row] = self._evaluate_row(table, row, predictions)
                    is_defined[index, self._column] = not constraint.forecast or bool(
                        self.predict_value(constraint.forecast)
                    )
        return convert_to_similarity(residuals), is_defined[table.forecast_owners]

    def _evaluate_row(self, table: CheckTable, row: int, predictions: dict[int, Bitmap | None]) -> float:
        check, key = table.checks[row], table.prediction_rows.item(row)
        if key not in predictions:
            predictions[key] = self.predict_value(check)
        return self.get_residual(predictions[key], self.values[check.target, self._column])

    def predict_value(self, check: Check) -> Bitmap | None:
        """Return what `check` predicts in the current column."""
        cells = {name: self.values[panel, self._column] for name, panel in check.operands}
        return self.evaluate_rule(check.rule, cells)

    def apply_transform(self, bitmap: Bitmap) -> Bitmap:
        return self._transforms[self.transform_names[self._column]](bitmap)

    def apply_same_transform(
        self, bitmap: Bitmap, source: Bitmap, result: Bitmap, target: Bitmap
    ) -> Bitmap | None:
        """Apply a transform that changes `source` into `result`; of several, the one nearest to `target`."""
        if self.get_residual(source, result) < 1:
            return None
        outputs = [
            transform(bitmap)
            for transform in self._transforms.values()
            if self.get_residual(transform(source), result) < ASSIGNMENT_RESIDUAL
        ]
        return self.select_nearest(target, *outputs) if outputs else None

    def select_nearest(self, value: Any, *options: Any) -> Any:
        return min(options, key=lambda option: self.get_residual(option, value))

    def select_unused(self, *arguments: Any) -> Any:
        count = len(arguments) // 2
        totals = {
            order: sum(map(self.get_residual, order, arguments[:count]))
            for order in permutations(arguments[count:])
        }
        best = min(totals, key=totals.__getitem__)
        return best[-1] if totals[best] < ASSIGNMENT_RESIDUAL * count else None
