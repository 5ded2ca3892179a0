"""Inference on a matrix: the search over its choices, the status of the answer, and the rendered cell."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from ...engine.enumeration import RENDERABLE_SEGMENTATIONS, FeatureEnumerator
from ...engine.grid_lines import Grid
from ...engine.parser import NO_RULE, Rule
from ...engine.search import search_hypotheses
from ...engine.vocabulary import Vocabulary
from ...errors import InputError
from ...perception.batch import PanelBatch
from ...problems import MatrixProblem
from ...solutions import Status
from .objective import MatrixObjective
from .posterior import MIN_FIT, ChoicePosterior, Clause
from .statement import IMAGE_SUBJECTS, get_subject, is_primary, select_clauses


@dataclass(frozen=True)
class SearchResult:
    """The posterior over some candidates for the missing cell, and the `clauses` to state."""

    enumerator: FeatureEnumerator
    posterior: ChoicePosterior
    clauses: list[Clause]

    @property
    def rule(self) -> Rule:
        return Rule(" and ".join(clause.text for clause in self.clauses)) if self.clauses else NO_RULE


class MatrixInference:
    """Solves `problem` by the whole `vocabulary` or, if a rule is `given`, by that rule alone."""

    def __init__(
        self, problem: MatrixProblem, vocabulary: Vocabulary, method: str = "auto", given: Rule | None = None
    ) -> None:
        self.problem, self.vocabulary, self.method, self.given = problem, vocabulary, method, given
        self.grid = Grid(problem.shape, problem.missing)

    @cached_property
    def result(self) -> SearchResult:
        """Over the choices or, if there are none, over the rendered candidates."""
        if self.problem.choices:
            return self._search_candidates(self.problem.choices)
        # A rendered candidate can create a layer that the context lacks, and no rule may rest on that.
        known = self._context_result.enumerator.attribute_texts
        clauses = [
            clause for clause in self._rendered_result.clauses if clause.feature.text in known or self.given
        ]
        return replace(self._rendered_result, clauses=clauses)

    @cached_property
    def evidence(self) -> float:
        """The summed log odds of the stated clauses that the answer satisfies."""
        return sum(clause.evidence + clause.log_gain for clause in self._satisfied_clauses)

    @cached_property
    def _satisfied_clauses(self) -> list[Clause]:
        answer = self.result.posterior.best or 0
        return [clause for clause in self.result.clauses if clause.fits.item(answer) > MIN_FIT]

    @cached_property
    def unsatisfied_clause(self) -> Clause | None:
        """A strong rule of the context that the best choice violates, if there is one."""
        posterior, get_prior = self.result.posterior, self.vocabulary.get_prior
        is_strongest = posterior.violated_evidence > max(
            get_prior("unkept_evidence"), posterior.satisfied_evidence
        )
        if posterior.exact_violated_evidence < get_prior("unkept_exact_evidence") and not is_strongest:
            return None
        # A count that follows from satisfied positions cannot be violated on its own.
        determined = {clause.feature.key for clause in self._satisfied_clauses}
        violated = [
            clause
            for clause in posterior.list_clauses(None)
            if clause.fits.item(posterior.best or 0) <= MIN_FIT
            and (is_strongest or clause.scores.is_exact)
            and not clause.feature.is_implied(determined)
        ]
        violated = [clause for clause in violated if len(clause.violating_panels) < 2]  # else it is no rule
        violated.sort(key=lambda clause: -clause.evidence - clause.log_gain)
        # A strong rule on a main attribute describes the needed panel better than one on its image.
        described = (
            clause
            for clause in violated
            if clause.evidence + clause.log_gain > get_prior("unkept_evidence")
            and is_primary(clause.feature, self.vocabulary)
            and get_subject(clause) not in IMAGE_SUBJECTS
        )
        return next(chain(described, violated), None)

    @property
    def _is_violation_minor(self) -> bool:
        posterior = self.result.posterior
        return posterior.violated_evidence < posterior.satisfied_evidence * self.vocabulary.get_prior(
            "unkept_fraction"
        )

    @cached_property
    def status(self) -> Status:
        posterior, clauses, get_prior = self.result.posterior, self.result.clauses, self.vocabulary.get_prior
        if self.given is not None:
            return self._get_given_status()
        if self.problem.choices and (clause := self.unsatisfied_clause):
            is_conflicting = (
                clause.fits.max() > MIN_FIT
                and not clause.scores.is_exact
                and not posterior.has_dominant_choice
            )
            return "ambiguous" if is_conflicting else "no_choice_fits"
        is_strong = self.evidence > get_prior(
            "matrix_evidence_to_trust"
        ) and posterior.violation_margin < get_prior("matrix_doubt")
        if not (is_strong and self._is_violation_minor) or len(self._satisfied_clauses) < len(clauses):
            return "no_rule"
        if not self.problem.choices:  # what all cells share does not determine the missing one
            return "solved" if any(clause.is_varying for clause in clauses) else "no_rule"
        return "solved" if posterior.has_dominant_choice else "ambiguous"

    def _get_given_status(self) -> Status:
        """A given rule has no search to pay for: it only has to hold, and to leave one choice."""
        clauses, posterior = self.result.clauses, self.result.posterior
        if not clauses or any(clause.violating_panels for clause in clauses):
            return "no_rule"
        if len(self._satisfied_clauses) < len(clauses):
            return "no_choice_fits"
        fitting_count = np.count_nonzero(np.all([clause.fits > MIN_FIT for clause in clauses], axis=0))
        return (
            "solved"
            if not self.problem.choices or posterior.has_dominant_choice or fitting_count == 1
            else "ambiguous"
        )

    @cached_property
    def drawing(self) -> np.ndarray:
        """The rendered candidate that satisfies the rules best. The choices have no part in it."""
        if len(self._rendered_candidates) == 1:
            return self._rendered_candidates[0]
        return self._rendered_candidates[self._rendered_result.posterior.best or 0]

    @cached_property
    def _context_result(self) -> SearchResult:
        return self._search_candidates((), is_rendering=True)

    @cached_property
    def _rendered_candidates(self) -> list[np.ndarray]:
        from ..rendering.candidates import render_candidates  # slow to import, and seldom needed

        enumerator, posterior = self._context_result.enumerator, self._context_result.posterior
        images = render_candidates(enumerator.panels, enumerator.segmentations.values(), posterior)
        return images or [self.problem.context[-1]]

    @cached_property
    def _rendered_result(self) -> SearchResult:
        return self._search_candidates(self._rendered_candidates, is_rendering=True)

    def _search_candidates(
        self, candidates: Sequence[np.ndarray], is_rendering: bool = False
    ) -> SearchResult:
        """If `is_rendering`, only the tiers whose features can be rendered are searched."""
        panels = PanelBatch(
            [*self.problem.context, *candidates], self.grid.observed_count, self.grid.panel_indices
        )
        if self.given is not None:
            return self._check_given(panels, [] if self.given == NO_RULE else self.given.clauses())
        tiers = self.vocabulary.get_terms("tiers")
        tiers = [
            tier
            for tier in tiers
            if not is_rendering or set(tier["segmentations"]) <= {*RENDERABLE_SEGMENTATIONS}
        ]
        vocabulary = self.vocabulary.get_compiled(_exclude_unrenderable) if is_rendering else self.vocabulary
        enumerator = FeatureEnumerator(panels, vocabulary, self.method)
        posterior = search_hypotheses(enumerator, MatrixObjective(self.grid, panels, vocabulary), tiers)
        return SearchResult(
            enumerator,
            posterior,
            select_clauses(posterior.list_clauses(posterior.best), posterior.best, self.vocabulary),
        )

    def _check_given(self, panels: PanelBatch, clauses: Sequence[Rule]) -> SearchResult:
        texts = [clause.canonical for clause in clauses]
        enumerator = FeatureEnumerator(
            panels, self.vocabulary, requested=list(map(_get_feature_rule, clauses))
        )
        posterior = search_hypotheses(
            enumerator, MatrixObjective(self.grid, panels, self.vocabulary, set(texts))
        )
        clauses_by_text = {clause.text: clause for clause in posterior.list_given_clauses()}
        if unknown := set(texts) - clauses_by_text.keys():
            raise InputError(
                f"{min(unknown)!r}: no such direction and relation apply to this feature in this grid"
            )
        return SearchResult(enumerator, posterior, [clauses_by_text[text] for text in dict.fromkeys(texts)])


def _exclude_unrenderable(vocabulary: Vocabulary) -> Vocabulary:
    """Omit the relations that only choices can confirm, since they fit a context too easily."""
    return Vocabulary(
        vocabulary.terms, vocabulary.excluded_names.union(vocabulary["families"]["unrenderable"]["terms"])
    )


def _get_feature_rule(clause: Rule) -> Rule:
    match clause.tree:
        case ast.Call(args=[_, feature]):
            return Rule(ast.unparse(feature))
    raise InputError(f"{clause.canonical!r}: a clause about a matrix is written direction(relation, feature)")
