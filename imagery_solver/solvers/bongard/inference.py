"""Inference on a Bongard problem: the search, the status of its best rule, and the side of each query."""

from functools import cached_property

import numpy as np

from ...engine.enumeration import FeatureEnumerator
from ...engine.parser import NO_RULE, Rule
from ...engine.scoring import apply_label_noise, normalize_log_odds, score_classification
from ...engine.search import search_hypotheses
from ...engine.vocabulary import Vocabulary
from ...perception.batch import PanelBatch
from ...problems import BongardProblem
from ...solutions import Status
from .hypotheses import MIN_RELATIVE_ODDS, BongardPosterior, Hypothesis, Statement
from .objective import BongardObjective
from .same_figures import SameFigures, find_criterion

MIN_CONFLICTING_ODDS = 0.3  # to the best hypothesis
MAX_CONTESTED_LEAD = 0.15  # of the weight of the rules that agree on a query, over a half
MAX_UNFIT_TRUTH = 0.1  # of both sides' descriptions, for a query to fit neither
UNFIT_CERTAINTY = 0.2  # the factor on such a query's distance from a probability of a half


class BongardInference:
    """Solves `problem` by the whole `vocabulary` or, if a rule is `given`, by that rule alone."""

    def __init__(
        self, problem: BongardProblem, vocabulary: Vocabulary, method: str = "auto", given: Rule | None = None
    ) -> None:
        self.problem, self.vocabulary, self.is_given = (
            problem,
            vocabulary,
            given is not None and given != NO_RULE,
        )
        self.is_positive = np.arange(len(problem.positives) + len(problem.negatives)) < len(problem.positives)
        self.panels = PanelBatch(
            [*problem.positives, *problem.negatives, *problem.queries],
            len(self.is_positive),
            are_independent=True,
        )
        self.enumerator = FeatureEnumerator(self.panels, vocabulary, method, merges_on_all_panels=False)
        if given is None:
            self.posterior = search_hypotheses(
                self.enumerator, BongardObjective(self.enumerator, self.is_positive)
            )
        else:
            self.posterior = BongardPosterior([self._interpret_rule(given)] if self.is_given else [])
        self.hypotheses = self.posterior.hypotheses

    def _interpret_rule(self, rule: Rule) -> Hypothesis:
        if criterion := find_criterion(rule):
            return SameFigures(criterion, self.panels.originals, self.is_positive, self.vocabulary)
        from .contrast import find_contrast  # it loads every measurement

        statement = Statement(rule, 0.0, self.enumerator.evaluator, self.vocabulary.get_prior("scene_slip"))
        truth_values = statement.truth_values[: len(self.is_positive)]
        # A given rule has no search to pay for. Where it does not apply, it misclassifies the panel.
        truth_values = np.where(np.isnan(truth_values), ~self.is_positive, truth_values)
        statement.evidence = score_classification(
            apply_label_noise(truth_values, statement.noise_rate), self.is_positive
        )
        if not self.find_errors(statement):
            statement.contrast = find_contrast(rule.tree, statement.evaluator, self.is_positive)
        return statement

    def find_errors(self, hypothesis: Hypothesis) -> list[int]:
        """Return the indices of the examples that `hypothesis` puts on the wrong side."""
        return np.flatnonzero(
            (hypothesis.probabilities[: len(self.is_positive)] > 0.5) != self.is_positive
        ).tolist()

    @cached_property
    def has_rule(self) -> bool:
        """Whether the best hypothesis is probable enough to be stated."""
        if not self.hypotheses or self.is_given:
            return self.is_given
        name = "evidence_to_excuse" if self.find_errors(self.hypotheses[0]) else "evidence_to_state"
        return self.posterior.evidence > self.vocabulary.get_prior(name)

    @cached_property
    def status(self) -> Status:
        if self.is_given:
            return "no_rule" if self.find_errors(self.hypotheses[0]) else "solved"
        is_strong = self.has_rule and self.posterior.evidence > self.vocabulary.get_prior("evidence_to_trust")
        if not is_strong:
            return "no_rule"
        return (
            "no_choice_fits"
            if self.unfit_queries
            else "solved"
            if self.conflicting_rank is None
            else "ambiguous"
        )

    @cached_property
    def unfit_queries(self) -> list[int]:
        """The queries that satisfy neither the best rule nor its description of the right side."""
        best = self.hypotheses[0] if self.has_rule else None
        if not (isinstance(best, Statement) and best.contrast and best.contrast.is_exact):
            return []
        truth_values = np.fmax(best.truth_values, best.evaluator.evaluate_statement(best.contrast.statement))
        return np.flatnonzero(truth_values[len(self.is_positive) :] < MAX_UNFIT_TRUTH).tolist()

    @cached_property
    def conflicting_rank(self) -> int | None:
        """The rank of a hypothesis about as probable as the best that puts a query on the other side."""
        weights, sides = self.posterior.weights, self.query_probabilities > 0.5
        is_contested = np.abs(weights @ sides - 0.5) < MAX_CONTESTED_LEAD
        is_conflicting = (weights > MIN_CONFLICTING_ODDS * weights[:1]) & (
            (sides != sides[:1]) & is_contested
        ).any(axis=1)
        return int(is_conflicting.argmax()) if is_conflicting.any() else None

    @cached_property
    def query_probabilities(self) -> np.ndarray:
        """(hypothesis, query): the probability of the left side."""
        rows = [hypothesis.probabilities[len(self.is_positive) :] for hypothesis in self.hypotheses]
        return np.array(rows, float).reshape(len(rows), len(self.problem.queries))

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Each query's probability of the left side.

        The chance that there is no rule pulls it toward a half.
        """
        # The floor keeps the best guess from vanishing in rounding.
        rule_probability = (
            1.0
            if self.is_given
            else max(normalize_log_odds([0, self.posterior.evidence])[1], MIN_RELATIVE_ODDS)
        )
        offsets = rule_probability * self.posterior.weights @ (self.query_probabilities - 0.5)
        offsets[self.unfit_queries] *= UNFIT_CERTAINTY
        return 0.5 + offsets
