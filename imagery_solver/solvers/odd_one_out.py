"""Odd one out: the objective is a feature that is constant in all panels but one."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..engine.enumeration import FeatureEnumerator, TierFeatures
from ..engine.features import TOLERANCES_PER_STEP, Feature, FeatureBatch, ScalarBatch, compute_prior_offset
from ..engine.parser import NO_RULE, Rule
from ..engine.scoring import normalize_log_odds, score_outliers, sum_log_odds
from ..engine.search import HypothesisBatch, search_hypotheses
from ..engine.vocabulary import Vocabulary
from ..perception.batch import PanelBatch
from ..problems import OddOneOutProblem
from ..solutions import Status

CATEGORY_DISTANCE = 3.0  # steps between two values of a discrete feature, and from an undefined value
MIN_MATCH_PROBABILITY = 0.01  # that two real numbers agree by chance
MAX_LISTED_COUNT = 4  # hypotheses per batch and panel


@dataclass(frozen=True)
class OutlierHypothesis:
    """All panels but number `outlier` agree in `feature`."""

    feature: Feature
    outlier: int
    evidence: float

    @property
    def rule(self) -> Rule:
        return Rule(f"same({self.feature.text})")


class OutlierPosterior:
    """The belief in each of `panel_count` panels, averaged over the hypotheses of `batches` and no rule."""

    def __init__(
        self, batches: Sequence[HypothesisBatch[OutlierHypothesis]], panel_count: int, null_log_odds: float
    ) -> None:
        self.batches = batches
        self.log_odds = np.array(
            [sum_log_odds([sum_log_odds(batch.log_odds[n]) for batch in batches]) for n in range(panel_count)]
        )
        self.probabilities = normalize_log_odds(np.logaddexp(self.log_odds, null_log_odds))
        self.best = int(self.probabilities.argmax())

    def list_hypotheses(self, outlier: int) -> list[OutlierHypothesis]:
        """Return the most probable hypotheses that single out panel `outlier`, in descending order."""
        columns = (
            (batch, np.argsort(-batch.log_odds[outlier], kind="stable")[:MAX_LISTED_COUNT])
            for batch in self.batches
        )
        hypotheses = [
            batch.build_hypothesis(outlier, column) for batch, best in columns for column in best.tolist()
        ]
        return sorted(hypotheses, key=lambda hypothesis: -hypothesis.evidence)[:MAX_LISTED_COUNT]


class OddOneOutObjective:
    """Scores features by how well all but one of `panel_count` panels agree.

    A given rule has no prior cost.
    """

    puzzle_name = "odd"

    def __init__(self, panel_count: int, vocabulary: Vocabulary, is_given: bool = False) -> None:
        self.panel_count, self.vocabulary, self.is_given = panel_count, vocabulary, is_given

    def score_features(self, features: TierFeatures) -> list[HypothesisBatch[OutlierHypothesis]]:
        # Composed features include every numeric attribute, on a scale that suits an outlier.
        batches = [
            each
            for each in features.batches
            if self.is_given or isinstance(each, ScalarBatch) or each.domain.name != "number"
        ]
        total_odds, scored = features.tier.get("total_odds", 1), []
        for is_composed, odds in ((True, 1), (False, self.vocabulary.get_prior("odd_attribute_odds"))):
            group = [batch for batch in batches if isinstance(batch, ScalarBatch) == is_composed]
            offset = compute_prior_offset(group, 1 if self.is_given else total_odds * odds)
            scored += [self._score_batch(batch, offset) for batch in group]
        return scored

    def compute_posterior(self, batches: Sequence[HypothesisBatch[OutlierHypothesis]]) -> OutlierPosterior:
        return OutlierPosterior(
            batches, self.panel_count, np.log(self.vocabulary.get_prior("odd_unspoken_rules"))
        )

    def should_stop_search(self, posterior: OutlierPosterior, features: TierFeatures) -> bool:
        if self.is_given:
            return bool(posterior.batches)
        return posterior.log_odds.max() > self.vocabulary.get_stop_evidence(features.tier)

    def _score_batch(self, batch: FeatureBatch, prior_offset: float) -> HypothesisBatch[OutlierHypothesis]:
        match_probabilities = np.broadcast_to(batch.base_probabilities, (self.panel_count, len(batch)))
        match_probabilities = np.median(match_probabilities, axis=0)
        with np.errstate(all="ignore"):
            if isinstance(batch, ScalarBatch) and batch.domain.name != "angle":
                distances = np.abs(batch.steps.T[:, None] - batch.steps.T) * (
                    CATEGORY_DISTANCE if batch.is_whole else 1
                )
                distances = np.nan_to_num(distances, nan=CATEGORY_DISTANCE, posinf=CATEGORY_DISTANCE)
            else:
                distances = batch.domain.compute_pair_residuals(self.panel_count) / TOLERANCES_PER_STEP
                distances = np.minimum(distances, CATEGORY_DISTANCE**2)
        if isinstance(batch, ScalarBatch) and not batch.is_whole:
            match_probabilities = np.full(len(batch), MIN_MATCH_PROBABILITY)
        log_odds = score_outliers(
            distances,
            match_probabilities,
            *map(self.vocabulary.get_prior, ("odd_noise_floor", "odd_evidence_scale")),
        )
        if batch.domain.values.dtype.kind == "f":  # what is undefined in a panel was probably misperceived
            log_odds += np.log(batch.noise_rate) * np.isnan(batch.domain.values).any(axis=0)
        log_odds += batch.log_priors + prior_offset
        return HypothesisBatch(log_odds, partial(_build_hypothesis, batch, log_odds))


def _build_hypothesis(
    batch: FeatureBatch, log_odds: np.ndarray, outlier: int, column: int
) -> OutlierHypothesis:
    return OutlierHypothesis(batch.get_feature(column), outlier, log_odds.item(outlier, column))


class OddOneOutInference:
    """Solves `problem` by the whole `vocabulary` or, if a rule is `given`, by that rule alone."""

    def __init__(
        self,
        problem: OddOneOutProblem,
        vocabulary: Vocabulary,
        method: str = "auto",
        given: Rule | None = None,
    ) -> None:
        self.problem, self.vocabulary, self.is_given = problem, vocabulary, given is not None
        panels = PanelBatch(problem.panels, len(problem.panels))
        requested = None if given is None else [] if given == NO_RULE else [_get_feature_rule(given)]
        self.enumerator = FeatureEnumerator(panels, vocabulary, method, requested)
        self.posterior = search_hypotheses(
            self.enumerator, OddOneOutObjective(len(panels), vocabulary, self.is_given)
        )

    @cached_property
    def hypotheses(self) -> list[OutlierHypothesis]:
        """The best hypotheses that single out the answer."""
        return self.posterior.list_hypotheses(self.posterior.best)

    @property
    def evidence(self) -> float:
        return float(self.posterior.log_odds[self.posterior.best])

    @cached_property
    def status(self) -> Status:
        if self.evidence < (0 if self.is_given else self.vocabulary.get_prior("odd_evidence_to_trust")):
            return "no_rule"
        probability = self.posterior.probabilities[self.posterior.best]
        return (
            "solved"
            if self.is_given
            or probability > (1 - probability) * self.vocabulary.get_prior("matrix_odds_to_trust")
            else "ambiguous"
        )


def _get_feature_rule(rule: Rule) -> Rule:
    """Return the feature of `same(feature)`. Any other rule is itself the feature."""
    match rule.tree:
        case ast.Call(func=ast.Name(id="same"), args=[feature]):
            return Rule(ast.unparse(feature))
    return rule
