"""The objective of matrices, analogies and series: constraints that hold along the lines of the grid."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from math import log

import numpy as np

from ...engine.constraints import CheckTable, ConstraintCompiler, Rarity
from ...engine.enumeration import TierFeatures
from ...engine.features import AttributeBatch, FeatureBatch, ScalarBatch, compute_prior_offset
from ...engine.grid_lines import Grid
from ...engine.scoring import convert_to_similarity, estimate_null_probabilities, score_predictions
from ...engine.vocabulary import Vocabulary
from ...perception.batch import PanelBatch
from .posterior import ChoicePosterior, ConstraintScores
from .stopping import is_decided

IMPOSSIBLE_LOG_ODDS = -60  # of a constraint whose prediction is undefined
MAX_KEPT_FEATURE_COUNT = 100  # of a batch of composed features, after scoring


class MatrixObjective:
    """Scores constraints on `grid`. The unobserved `panels` are the candidates for its missing cell.

    With `given_texts`, only the clauses of those texts count, and the search ends when all are found.
    """

    puzzle_name = "matrix"

    def __init__(
        self, grid: Grid, panels: PanelBatch, vocabulary: Vocabulary, given_texts: set[str] | None = None
    ) -> None:
        self.grid, self.panels, self.vocabulary, self.given_texts = grid, panels, vocabulary, given_texts
        self.candidate_count = len(panels) - grid.observed_count
        self._scored_batches: set[FeatureBatch] = set()

    def score_features(self, features: TierFeatures) -> list[ConstraintScores]:
        composed = [batch for batch in features.batches if isinstance(batch, ScalarBatch)]
        offset = (
            compute_prior_offset(composed, features.tier.get("total_odds", 1))
            if self.given_texts is None
            else 0
        )
        tier_offset = log(features.tier.get("analogy_factor", 1)) * self.grid.is_analogy
        scores = []
        for batch, rarity in self._pair_with_rarities(features):
            domain_name = "name" if batch.domain.name == "truth" else batch.domain.name
            compiler = self.vocabulary.get_compiled(ConstraintCompiler)
            table = compiler.build_table(
                self.grid, domain_name, bool(batch.transform_names), rarity, self.candidate_count
            )
            if table.constraints:
                with np.errstate(all="ignore"):
                    scores.append(
                        self._score_batch(batch, table, tier_offset + offset * isinstance(batch, ScalarBatch))
                    )
        return scores if self.given_texts is None else list(map(self._keep_given, scores))

    def compute_posterior(self, batches: Sequence[ConstraintScores]) -> ChoicePosterior:
        return ChoicePosterior(batches, self.candidate_count, self.vocabulary)

    def should_stop_search(self, posterior: ChoicePosterior, features: TierFeatures) -> bool:
        if self.given_texts is not None:
            return len(posterior.list_given_clauses()) >= len(self.given_texts)
        return is_decided(posterior, features, self.panels)

    def _pair_with_rarities(self, features: TierFeatures) -> Iterator[tuple[FeatureBatch, Rarity]]:
        """Yield each batch, and again paired with its transforms, with the rarity of its constraints."""
        is_complete = all(segmentation.is_complete for segmentation in features.segmentations)
        for batch in features.batches:
            is_repeated = batch in self._scored_batches
            self._scored_batches.add(batch)
            rarity: Rarity = features.tier.get("constraints", "all")
            if (
                self.given_texts is not None or not is_complete
            ):  # nothing is gained by trying the common first
                if is_repeated:
                    continue
                rarity = "all" if self.given_texts is None else "unrestricted"
            yield batch, rarity
            if isinstance(batch, AttributeBatch) and (paired := batch.pair_with_transforms(self.vocabulary)):
                yield paired, rarity

    def _score_batch(self, batch: FeatureBatch, table: CheckTable, prior_offset: float) -> ConstraintScores:
        domain, context_count, get_prior = batch.domain, table.context_count, self.vocabulary.get_prior
        similarities, is_defined = domain.evaluate_checks(table, is_exhaustive=self.given_texts is not None)
        repeat_counts = (
            convert_to_similarity(domain.compute_pair_residuals(self.grid.observed_count)).sum(axis=0) - 1
        )
        by_cell = estimate_null_probabilities(
            repeat_counts, batch.base_probabilities, get_prior("habit_luck")
        )
        # The missing cell's null probability is the mean of the others'.
        by_cell = np.concatenate([by_cell, np.add.reduce(by_cell, keepdims=True) / len(by_cell)])
        by_check = by_cell.take(table.null_rows, 0) * table.way_counts + table.fixed_probabilities
        by_check = np.minimum(domain.adjust_null_probabilities(by_check, table), 1)
        log_odds = score_predictions(
            similarities[:context_count],
            by_check[:context_count],
            table.context_owners,
            min(batch.noise_rate, get_prior("cell_slip")),
            get_prior("counterexample_share"),
        )
        log_odds += table.log_priors + (batch.log_priors + prior_offset)
        log_odds[table.forecast_owners] += IMPOSSIBLE_LOG_ODDS * ~is_defined
        fits = similarities[context_count:].reshape(self.candidate_count, table.open_count, len(batch))
        if table.open_count > len(table.constraints):
            fits = np.multiply.reduceat(fits, table.open_starts, axis=1)
        log_gains = table.open_owners @ -np.log(by_check[context_count:])
        columns = (
            slice(None)
            if isinstance(batch, AttributeBatch)
            else _select_informative(log_odds + log_gains, fits)
        )
        indices = np.arange(len(batch))[columns].tolist()
        return ConstraintScores(
            log_odds[:, columns],
            log_gains[:, columns],
            fits[..., columns],
            similarities[:context_count, columns],
            table,
            list(map(batch.get_feature, indices)),
            batch.transform_names,
            batch.noise_rate == get_prior("polygon_slip"),
        )

    def _keep_given(self, scores: ConstraintScores) -> ConstraintScores:
        is_given = [
            [
                each.format_text(feature.text, name or "") in (self.given_texts or ())
                for feature, name in zip_longest(scores.features, scores.transform_names)
            ]
            for each in scores.table.constraints
        ]
        return replace(scores, log_odds=np.where(is_given, scores.log_odds, -np.inf))


def _select_informative(log_odds: np.ndarray, fits: np.ndarray) -> np.ndarray:
    """Return the columns whose constraints distinguish most between the candidates."""
    odds = np.exp(log_odds, dtype=float)
    support = np.log1p(np.add.reduce(fits * odds, 1))
    contrasts = np.ptp(support, axis=0) if len(support) else np.add.reduce(odds)
    return np.sort(np.argsort(-contrasts, kind="stable")[:MAX_KEPT_FEATURE_COUNT])
