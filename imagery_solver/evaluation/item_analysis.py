"""Rank correlations between the solver's measures and the numeric extra columns of an answers table."""

from array import array
from collections import defaultdict

import numpy as np

from .records import SOLUTION_MEASURES, Record, list_questions
from .statistics import MIN_CORRELATION_COUNT, compute_rank_correlation
from .tables import INTERVAL, Table

MEASURES = ("correct", *SOLUTION_MEASURES)
HUMAN_ACCURACY_COLUMN = "human_accuracy"


class ItemAnalysis:
    def __init__(self) -> None:
        # Per column, consecutive rows of its value and MEASURES, with NaN where a measure is absent.
        self._values: defaultdict[str, array] = defaultdict(lambda: array("d"))

    def add_problem(self, records: list[Record]) -> None:
        metadata = records[0].get("metadata", {})
        if numbers := {name: value for name, value in metadata.items() if isinstance(value, float)}:
            accuracy = np.mean(
                [question.correct for record in records for question in list_questions(record)]
            )
            measures = np.mean([[r.get(name, np.nan) for name in SOLUTION_MEASURES] for r in records], axis=0)
            for name, value in numbers.items():
                self._values[name].extend([value, accuracy, *measures])

    def compute_human_accuracy(self) -> tuple[float, int] | None:
        """Return the mean of the column `human_accuracy` as a fraction, and its number of problems."""
        if not len(values := np.array(self._values.get(HUMAN_ACCURACY_COLUMN, ()))[:: len(MEASURES) + 1]):
            return None
        return float(values.mean() / (100 if values.max() > 1 else 1)), len(values)

    def build_table(self) -> Table | None:
        rows = []
        for column, flat_values in self._values.items():
            values, *measures = np.reshape(flat_values, (-1, len(MEASURES) + 1)).T
            for name, measure in zip(MEASURES, measures):
                first, second = values[~np.isnan(measure)], measure[~np.isnan(measure)]
                if len(first) >= MIN_CORRELATION_COUNT and np.ptp(first) and np.ptp(second):
                    rho, low, high = compute_rank_correlation(first, second)
                    rows.append([column, name, len(first), f"{rho:+.2f}", f"{low:+.2f} to {high:+.2f}"])
        header = ["column", "solver's measure", "problems", "Spearman rho", INTERVAL]
        return (
            Table("Item analysis", header, rows, "Intervals are not corrected for their number.")
            if rows
            else None
        )
