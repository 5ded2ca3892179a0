"""The one search loop. A puzzle type contributes only an objective, which scores features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from .enumeration import FeatureEnumerator, TierFeatures
from .vocabulary import Term

Hypothesis = TypeVar("Hypothesis")
Batch = TypeVar("Batch")
Posterior = TypeVar("Posterior")


@dataclass(eq=False)
class HypothesisBatch(Generic[Hypothesis]):
    """Hypotheses on a grid of (variant, feature), such as constraints or thresholds on each feature."""

    log_odds: np.ndarray  # (variant, feature): log prior plus log Bayes factor, from observed panels only
    build_hypothesis: Callable[[int, int], Hypothesis]

    def list_best(self, max_count: int) -> list[tuple[float, int, int]]:
        """Return (log odds, variant, feature) of the most probable hypotheses, in descending order."""
        flat = self.log_odds.ravel()
        indices = (
            np.argpartition(-flat, max_count)[:max_count] if len(flat) > max_count else np.arange(len(flat))
        )
        indices = np.sort(indices[np.isfinite(flat[indices])])
        indices = indices[np.argsort(-flat[indices], kind="stable")].tolist()
        return [(flat.item(index), *divmod(index, self.log_odds.shape[1])) for index in indices]


class Objective(Protocol[Batch, Posterior]):
    """What a puzzle type asks of a feature."""

    puzzle_name: str  # as search tiers list it under `puzzles`

    def score_features(self, features: TierFeatures) -> Sequence[Batch]:
        """Return the scored hypotheses about one tier's features."""

    def compute_posterior(self, batches: Sequence[Batch]) -> Posterior:
        """Combine all hypotheses so far into a belief about the answer."""

    def should_stop_search(self, posterior: Posterior, features: TierFeatures) -> bool:
        """Return whether the later, more expensive tiers can be skipped."""


def search_hypotheses(
    enumerator: FeatureEnumerator, objective: Objective[Batch, Posterior], tiers: Sequence[Term] | None = None
) -> Posterior:
    """Score the features of each of `tiers`, by default the vocabulary's, until the objective is decided."""
    batches: list[Batch] = []
    posterior = None
    for tier in enumerator.vocabulary.get_terms("tiers") if tiers is None else tiers:
        if objective.puzzle_name in tier["puzzles"] and (features := enumerator.enumerate_features(tier)):
            batches += objective.score_features(features)
            posterior = objective.compute_posterior(batches)
            if objective.should_stop_search(posterior, features):
                break
    return objective.compute_posterior([]) if posterior is None else posterior
