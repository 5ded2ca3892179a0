"""Statements that separate the two sides: truth values, thresholds, exact values, and pairs of statements.

A designer picks a rule, and then panels that show it clearly. So a statement's weight is its prior times how
cleanly it partitions the panels into sides of these sizes. Its Bayes factor is its share of all such weight,
if its partition is the given one, over the share of one partition by chance. A larger search pays for itself.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import comb, log

import numpy as np

from ...engine.features import ScalarBatch
from ...engine.scoring import score_margins, score_partitions, sum_log_odds
from ...engine.search import HypothesisBatch
from ...engine.vocabulary import Vocabulary
from ...predicates.comparisons import is_equal
from ...predicates.primitives import COUNT_SCALE, Scale

MAX_JOINED_COUNT = 40  # statements that are tried in pairs
MAX_IMBALANCE = 2  # panels more or fewer than the left has, in which a scored statement holds
ROUNDING_RANGE = (0.4, 0.6)  # of the gap between the sides, within which a threshold may be rounded


@dataclass(frozen=True)
class _Weights:
    """Log weights of some statements: for the given partition, and summed over all partitions."""

    given: np.ndarray
    total: np.ndarray
    get_text: Callable[[int], str]

    def build_text(self, variant: int, index: int) -> str:
        return self.get_text(index)


class SeparationScorer:
    """Scores statements against the partition `is_positive` of the examples."""

    def __init__(self, is_positive: np.ndarray, vocabulary: Vocabulary) -> None:
        self.is_positive, self.vocabulary = is_positive, vocabulary
        self.positive_count, self.panel_count = int(is_positive.sum()), len(is_positive)
        self.noise_rate = vocabulary.get_prior("scene_slip")

    def score_batches(self, batches: Sequence[ScalarBatch]) -> list[HypothesisBatch[str]]:
        """Return the texts of the statements that `batches` yield, with their log odds."""
        with np.errstate(all="ignore"):
            weights = [each for batch in batches for each in self._iterate_weights(batch)]
        get_prior = self.vocabulary.get_prior
        total = sum_log_odds(
            [log(get_prior("scene_unspoken_rules")), *(sum_log_odds(each.total) for each in weights)]
        )
        offset = log(get_prior("scene_rule")) + log(comb(self.panel_count, self.positive_count)) - total
        return [HypothesisBatch(each.given[None] + offset, each.build_text) for each in weights]

    def _iterate_weights(self, batch: ScalarBatch) -> Iterator[_Weights]:
        values, get_cost = batch.steps[:, : self.panel_count], self.vocabulary.get_form_cost
        if batch.is_truth:
            yield self._score_truth_values(values, batch.log_priors, batch.get_text)
            log_priors = np.where(batch.is_negatable, batch.log_priors - get_cost("denial"), -np.inf)
            yield self._score_truth_values(1 - values, log_priors, lambda n: f"not {batch.get_text(n)}")
            yield from self._score_pairs(batch, values)
        elif batch.domain.name == "angle":
            yield self._score_angles(batch)
        else:
            yield from (self._score_thresholds(batch, sign) for sign in (1, -1))
            yield from (
                self._score_exact_values(batch, is_negated) for is_negated in (False, True) if batch.is_whole
            )

    def _score_truth_values(
        self, values: np.ndarray, log_priors: np.ndarray, get_text: Callable[[int], str]
    ) -> _Weights:
        rows = np.flatnonzero(np.abs((values > 0.5).sum(axis=1) - self.positive_count) <= MAX_IMBALANCE)
        given, total = score_partitions(values[rows], self.is_positive, self.noise_rate)
        return _Weights(given + log_priors[rows], total + log_priors[rows], lambda n: get_text(rows[n]))

    def _score_pairs(self, batch: ScalarBatch, values: np.ndarray) -> Iterator[_Weights]:
        """Score `a and b` for cheap statements that hold in too many panels, and `a or b` for too few."""
        true_counts = (values > 0.5).sum(axis=1)
        for word, combine, is_useful in (
            ("and", np.minimum, (true_counts > self.positive_count) & (true_counts < self.panel_count - 1)),
            ("or", np.maximum, (true_counts < self.positive_count) & (true_counts > 1)),
        ):
            rows = np.flatnonzero(is_useful)[:MAX_JOINED_COUNT]  # a batch is sorted by prior
            first, second = (rows[indices] for indices in np.triu_indices(len(rows), 1))

            def get_text(index: int, pairs: tuple = (first, second), word: str = word) -> str:
                return f" {word} ".join(batch.get_text(side[index]) for side in pairs)

            log_priors = (
                batch.log_priors[first] + batch.log_priors[second] - self.vocabulary.get_form_cost("joined")
            )
            yield self._score_truth_values(combine(values[first], values[second]), log_priors, get_text)

    def _score_exact_values(self, batch: ScalarBatch, is_negated: bool) -> _Weights:
        """Score `feature == n` with the left's median n, or `feature != n` with the right's."""
        values, side, get_prior = (
            batch.steps[:, : self.panel_count],
            self.is_positive != is_negated,
            self.vocabulary.get_prior,
        )
        medians = np.sort(values[:, side], axis=1)[:, side.sum() // 2]
        truth_values = np.abs(is_negated - is_equal(values, medians[:, None], COUNT_SCALE))
        costs = self.vocabulary.get_form_cost("exactly") + np.log1p(
            np.abs(medians) * get_prior("scene_number_cost")
        )
        log_priors = np.nan_to_num(
            batch.log_priors - costs + is_negated * log(get_prior("scene_unequal")), nan=-np.inf
        )
        return self._score_truth_values(
            truth_values,
            log_priors,
            lambda n: f"{batch.get_text(n)} {'!=' if is_negated else '=='} {medians[n]:g}",
        )

    def _score_angles(self, batch: ScalarBatch) -> _Weights:
        """Score `feature == angle`, with the left's circular mean."""
        angles, scales = (
            batch.domain.values[: self.panel_count].T,
            [batch.get_scale(n) or Scale() for n in range(len(batch))],
        )
        periods, steps = np.array([(scale.period, scale.step) for scale in scales]).T[..., None]
        resultants = np.nansum(
            np.exp(2j * np.pi * angles / periods)[:, self.is_positive], axis=1, keepdims=True
        )
        means = np.rint(np.angle(resultants) / (2 * np.pi) * periods % periods)
        truth_values = is_equal(
            ((angles - means + periods / 2) % periods - periods / 2) / steps, np.zeros(1), Scale()
        )
        log_priors = batch.log_priors - self.vocabulary.get_form_cost("exactly") - 1
        return self._score_truth_values(
            truth_values, log_priors, lambda n: f"{batch.get_text(n)} == {means[n, 0]:g}"
        )

    def _score_thresholds(self, batch: ScalarBatch, sign: int) -> _Weights:
        """Score `feature > t`, or `<` for a `sign` of -1, by the gap. The worst panel may be an outlier."""
        values, exponent = (
            sign * batch.steps[:, : self.panel_count],
            self.vocabulary.get_prior("scene_margin_power"),
        )
        ordered = np.sort(values, axis=1)
        has_undefined = np.isnan(ordered[:, -1])
        ranges = np.where(has_undefined, ordered[:, -2], ordered[:, -1]) - ordered[:, 0]
        # Columns: no outlier, an outlier on the left, and one on the right.
        above = np.sort(values[:, self.is_positive], axis=1)[:, [0, 1, 0]]
        below = -np.sort(-values[:, ~self.is_positive], axis=1)[:, [0, 0, 1]]
        weights = score_margins(above - below, ranges[:, None], exponent) + log(self.noise_rate) * np.array(
            [0, 1, 1]
        )
        best, log_priors = weights.argmax(axis=1), batch.log_priors + log(self.noise_rate) * has_undefined
        cut = self.panel_count - self.positive_count
        total = score_margins(ordered[:, cut] - ordered[:, cut - 1], ranges, exponent)

        def get_text(index: int) -> str:
            low, high = sorted(sign * float(side[index, best[index]]) for side in (above, below))
            threshold = _round_threshold(low, high, batch.get_scale(index) or COUNT_SCALE, sign)
            return f"{batch.get_text(index)} {'>' if sign > 0 else '<'} {threshold:g}"

        return _Weights(
            weights.max(axis=1) + log_priors, np.nan_to_num(total, nan=-np.inf) + log_priors, get_text
        )


def _round_threshold(low: float, high: float, scale: Scale, sign: int) -> float:
    """Return the shortest number near the middle of the gap from `low` to `high`, which are in steps."""
    if scale.is_whole:
        return (np.floor if sign > 0 else np.ceil)((low + high) / 2)
    middle, minimum, maximum = (
        scale.convert_from_steps(low + fraction * (high - low)) for fraction in (0.5, *ROUNDING_RANGE)
    )
    rounded = (float(f"{middle:.{digit_count}g}") for digit_count in range(1, 7))
    return next((number for number in rounded if minimum <= number <= maximum), middle)
