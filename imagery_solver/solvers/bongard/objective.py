"""The objective of Bongard problems: a feature that separates the two sides."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from ...engine.enumeration import FeatureEnumerator, TierFeatures
from ...engine.features import ScalarBatch
from ...engine.parser import Rule
from ...engine.search import HypothesisBatch
from .conjunctions import score_conjunctions
from .hypotheses import BongardPosterior, Hypothesis, Statement
from .same_figures import propose_same_figures
from .separation import SeparationScorer

MAX_STATEMENT_COUNT = 24  # kept from one tier
MAX_CONTRASTED_COUNT = 6  # the best statements, for which a description of the right side is sought
# Statements that differ only in these names restate each other.
RESTATING_NAMES = frozenset({"some", "every", "least", "most", "smallest", "largest", "figures", "parts"})


class BongardObjective:
    """Scores features against the labels `is_positive` of the enumerator's observed panels."""

    puzzle_name = "bongard"

    def __init__(self, enumerator: FeatureEnumerator, is_positive: np.ndarray) -> None:
        self.enumerator, self.is_positive, self.vocabulary = enumerator, is_positive, enumerator.vocabulary

    def score_features(self, features: TierFeatures) -> list[Hypothesis]:
        panels, batches = self.enumerator.panels.originals, cast(Sequence[ScalarBatch], features.batches)
        hypotheses: list[Hypothesis] = [
            hypothesis
            for name in features.names
            for hypothesis in propose_same_figures(name, panels, self.is_positive, self.vocabulary)
        ]
        for batch in batches:
            if batch.base_rates is not None:
                hypotheses += self._select_statements(
                    score_conjunctions(batch, self.is_positive, self.vocabulary), "missed_property"
                )
        if composed := [batch for batch in batches if batch.base_rates is None]:
            scored = SeparationScorer(self.is_positive, self.vocabulary).score_batches(composed)
            hypotheses += self._add_contrasts(self._select_statements(scored, "scene_slip"))
        return hypotheses

    def compute_posterior(self, batches: Sequence[Hypothesis]) -> BongardPosterior:
        return BongardPosterior(batches)

    def should_stop_search(self, posterior: BongardPosterior, features: TierFeatures) -> bool:
        if posterior.evidence <= self.vocabulary.get_stop_evidence(features.tier):
            return False
        is_conjunction = "drawings" in features.names and len(posterior.hypotheses[0].rule.clauses()) > 1
        return not (is_conjunction and self._are_strokes_plain)

    @property
    def _are_strokes_plain(self) -> bool:
        """Whether scenes show the same shapes as the strokes do, and so may offer a simpler rule."""
        from ...perception.line_drawings import trace_sketch  # slow to import

        panels = self.enumerator.panels.originals[: len(self.is_positive)]
        return all(
            stroke.style == "plain" for panel in panels for stroke in panel.get_cached(trace_sketch).strokes
        )

    def _select_statements(
        self, batches: Sequence[HypothesisBatch[str]], noise_prior: str
    ) -> list[Statement]:
        entries = [(*entry, batch) for batch in batches for entry in batch.list_best(MAX_STATEMENT_COUNT)]
        entries.sort(key=lambda entry: -round(entry[0], 6))
        evaluator, noise_rate = self.enumerator.evaluator, self.vocabulary.get_prior(noise_prior)
        return [
            Statement(Rule(batch.build_hypothesis(variant, index)), log_odds, evaluator, noise_rate)
            for log_odds, variant, index, batch in entries[:MAX_STATEMENT_COUNT]
        ]

    def _add_contrasts(self, statements: list[Statement]) -> list[Statement]:
        """Credit the statements whose variation describes the right side, and drop restatements."""
        from .contrast import find_contrast, score_contrast  # it loads every measurement

        for statement in statements[:MAX_CONTRASTED_COUNT]:
            statement.contrast = find_contrast(statement.rule.tree, statement.evaluator, self.is_positive)
            if statement.contrast:
                statement.evidence += score_contrast(statement.rule.tree, statement.contrast, self.vocabulary)
        distinct: dict[frozenset[str], Statement] = {}
        for statement in sorted(statements, key=lambda each: -round(each.evidence, 6)):
            distinct.setdefault(statement.rule.names - RESTATING_NAMES, statement)
        return list(distinct.values())
