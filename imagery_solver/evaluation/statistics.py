"""Confidence intervals and significance tests.

The intervals account for correlation between the questions of one problem. McNemar's test does not.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

CONFIDENCE = 0.95
RESAMPLES = 9_999
MIN_CORRELATION_COUNT = 4  # pairs


@dataclass
class AccuracyAccumulator:
    """Running sums of per-problem correct and total counts, in constant memory."""

    problems: int = 0
    right: float = 0
    total: int = 0
    right_squares: float = 0
    total_squares: int = 0
    products: float = 0

    def add_problem(self, right: float, total: int = 1) -> None:
        self.problems += 1
        self.right += right
        self.total += total
        self.right_squares += right * right
        self.total_squares += total * total
        self.products += right * total

    @property
    def accuracy(self) -> float:
        return self.right / self.total

    def estimate_effective_total(self) -> int:
        """Return Kish's effective sample size, between the problem count and the question count."""
        fraction = self.accuracy
        residual_sum_squares = (
            self.right_squares - 2 * fraction * self.products + fraction**2 * self.total_squares
        )
        if residual_sum_squares < 1e-9:
            return self.problems if fraction in (0, 1) else self.total
        return round(
            min(
                max(fraction * (1 - fraction) * self.total**2 / residual_sum_squares, self.problems),
                self.total,
            )
        )

    def compute_interval(self) -> tuple[float, float]:
        """Return the Wilson interval, on the effective number of questions."""
        total = self.estimate_effective_total()
        low, high = stats.binomtest(round(self.accuracy * total), total).proportion_ci(CONFIDENCE, "wilson")
        return float(low), float(high)

    def as_dict(self) -> dict:
        return {
            "accuracy": self.accuracy,
            "interval": list(self.compute_interval()),
            "right": self.right,
            "total": self.total,
            "problems": self.problems,
        }


def compute_mcnemar_p_value(only_first: int, only_second: int) -> float:
    """Return the exact two-sided p-value, from the questions that just one of two systems got right.

    >>> compute_mcnemar_p_value(5, 0)
    0.0625
    """
    discordant = only_first + only_second
    return float(stats.binomtest(only_first, discordant).pvalue) if discordant else 1.0


def bootstrap_difference(gains: Sequence[int], totals: Sequence[int], seed: int = 0) -> tuple[float, float]:
    """Return the percentile bootstrap interval of an accuracy difference, resampling problems.

    Per problem, `gains` is the first system's correct count minus the second's, out of `totals` questions.
    """
    # Problems come in few kinds, so a resample is one multinomial draw, however many problems there are.
    kinds, counts = np.unique(np.column_stack([gains, totals]), axis=0, return_counts=True)
    draws = stats.multinomial.rvs(len(gains), counts / len(gains), RESAMPLES, random_state=seed)
    resampled_gains, resampled_totals = (draws @ kinds).T
    low, high = np.quantile(resampled_gains / resampled_totals, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def compute_rank_correlation(first: np.ndarray, second: np.ndarray) -> tuple[float, float, float]:
    """Return Spearman's rho of two samples and its Fisher interval, with the Bonett-Wright standard error."""
    rho = float(stats.spearmanr(first, second).statistic)
    half_width = stats.norm.ppf((1 + CONFIDENCE) / 2) * np.sqrt((1 + rho**2 / 2) / (len(first) - 3))
    centre = np.arctanh(np.clip(rho, -1 + 1e-12, 1 - 1e-12))
    return rho, float(np.tanh(centre - half_width)), float(np.tanh(centre + half_width))
