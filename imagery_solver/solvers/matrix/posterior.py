"""From scored constraints to a belief in each choice, and to the clauses behind that belief."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import exp
from typing import Any

import numpy as np

from ...engine.constraints import CheckTable, Constraint
from ...engine.domains import SAME_VALUE_RESIDUAL
from ...engine.features import DOMAIN_BUILDERS, Feature
from ...engine.scoring import score_candidates
from ...engine.vocabulary import Vocabulary

MIN_FIT = 0.1  # the similarity above which a cell or a choice satisfies a constraint
INDIRECT_COST = 3  # nats, in ranking a relation that has the missing cell as an operand
MIN_RELATIVE_FIT = 0.75  # of the answer's: a choice with less is eliminated


@dataclass(eq=False)
class ConstraintScores:
    """Each constraint of `table` on each column, which is a feature, or a feature and a transform."""

    log_odds: np.ndarray  # (constraint, column): log prior plus log Bayes factor of the observed cells
    log_gains: np.ndarray  # (constraint, column): what a candidate that fits adds to the log odds
    fits: np.ndarray  # (candidate, constraint, column): from 0 to 1
    similarities: np.ndarray  # (context check, column)
    table: CheckTable
    features: Sequence[Feature]
    transform_names: Sequence[str]
    is_exact: bool  # the features are few and independent, and measured almost without error

    @cached_property
    def column_odds(self) -> np.ndarray:
        """(column, 1 + 2 * candidate): the odds of some rule with a perfect candidate, and with each one.

        Then follow each candidate's odds again, weighted by how few candidates fit each rule: 1 for half.
        """
        odds = np.exp(self.log_odds + self.log_gains, dtype=float)
        fitting = self.fits * odds
        shared = fitting * (len(fitting) / 2 / np.maximum(np.add.reduce(self.fits), 1))
        return np.add.reduce(np.concatenate([odds[None], fitting, shared]), 1).T


@dataclass(eq=False)
class Clause:
    """One feature under one constraint: entry (`row`, `column`) of `scores`."""

    scores: ConstraintScores
    row: int
    column: int

    def __post_init__(self) -> None:
        scores = self.scores
        self.feature, self.constraint = scores.features[self.column], scores.table.constraints[self.row]
        self.transform_name = scores.transform_names[self.column] if scores.transform_names else ""
        self.evidence = scores.log_odds.item(self.row, self.column)  # from the observed cells alone
        self.log_gain = scores.log_gains.item(self.row, self.column)
        self.fits = scores.fits[:, self.row, self.column]

    @property
    def text(self) -> str:
        return self.constraint.format_text(self.feature.text, self.transform_name)

    @cached_property
    def violating_panels(self) -> list[int]:
        """The observed panels that differ from its predictions."""
        table = self.scores.table
        is_violated = (table.context_owners[self.row] > 0) & (
            self.scores.similarities[:, self.column] <= MIN_FIT
        )
        return sorted(table.targets[: table.context_count][is_violated].tolist())

    @cached_property
    def predicted(self) -> Any:
        """The missing cell's value: computed if it is a check's target, else the best of some proposals."""
        return _predict_value(self.feature, self.constraint, self.transform_name)

    @property
    def is_varying(self) -> bool:
        """Whether the feature differs between observed cells."""
        values = self.feature.values
        domain = DOMAIN_BUILDERS[values.domain](values.domain, [values], [])
        return bool(domain.compute_pair_residuals(self.constraint.missing).max() > SAME_VALUE_RESIDUAL)

    @property
    def has_prediction(self) -> bool:
        predicted = self.predicted
        return (
            predicted is not None
            and predicted == predicted
            and (predicted != -1 or self.feature.values.domain in ("number", "angle"))
        )

    @property
    def cost(self) -> float:
        """The description length in nats."""
        return max(-self.feature.log_prior, 0) - self.constraint.log_prior

    def find_eliminated(self, answer: int) -> np.ndarray:
        """Return whether each candidate violates it, or fits it clearly worse than `answer` does."""
        return self.fits <= max(MIN_FIT, MIN_RELATIVE_FIT * self.fits.item(answer))


def _predict_value(feature: Feature, constraint: Constraint, transform_name: str) -> Any:
    values, observed_count = feature.values, constraint.missing
    domain = DOMAIN_BUILDERS[values.domain](
        values.domain, [values], [transform_name] if transform_name else []
    )
    with np.errstate(all="ignore"):
        if constraint.forecast:
            return domain.predict_value(constraint.forecast)
        proposals = domain.propose_values(observed_count, [n for n in constraint.line if n != observed_count])
        domain.values, domain.upper_bounds = np.concatenate([domain.values[:observed_count], proposals]), None
        table = CheckTable(
            [replace(constraint, context_checks=[])], range(observed_count, len(domain.values))
        )
        fits = domain.evaluate_checks(table)[0].reshape(len(proposals), -1).prod(axis=1)
    return proposals[fits.argmax(), 0] if fits.max() > MIN_FIT else domain.undefined


class ChoicePosterior:
    """The belief in each of `candidate_count` candidates. Constraints are averaged within each feature."""

    def __init__(
        self, batches: Sequence[ConstraintScores], candidate_count: int, vocabulary: Vocabulary
    ) -> None:
        self.batches, self.vocabulary = batches, vocabulary
        rows: dict[Feature, int] = {}
        indices = [rows.setdefault(feature, len(rows)) for batch in batches for feature in batch.features]
        odds = np.zeros((len(rows), 1 + 2 * candidate_count))
        if batches:
            np.add.at(odds, indices, np.concatenate([batch.column_odds for batch in batches]))
        self.rule_odds = dict(zip(rows, odds[:, 0].tolist()))  # that each feature follows some rule
        # The count of a layer penalises its absence from a candidate, so each attribute hardly does.
        absent_fraction = exp(-vocabulary.get_prior("lacking_layer"))
        for feature, row in zip(rows, odds[:, 1:].reshape(len(rows), 2, candidate_count)):
            if feature.absent is not None:
                np.maximum(
                    row, row.max(axis=1, keepdims=True, initial=0) * absent_fraction * feature.absent, out=row
                )
        evidence = np.log1p(odds[:, : 1 + candidate_count])
        scores = score_candidates(odds[:, 1 + candidate_count :], vocabulary.get_prior("restated_costs"))
        self.scores: list[float] = scores.tolist()
        self.best = self.scores.index(max(self.scores)) if self.scores else None
        self._relative_odds = np.exp(scores - max(self.scores, default=0))
        self.has_dominant_choice = (sum(self._relative_odds.tolist()) - 1) * vocabulary.get_prior(
            "matrix_odds_to_trust"
        ) < 1
        satisfied = evidence[:, 0 if self.best is None else 1 + self.best]
        # The evidence of the strongest rule that the best candidate satisfies, and that it violates.
        self.satisfied_evidence = max([0.0, *satisfied.tolist()])
        violated = (evidence[:, 0] - satisfied).tolist()
        self.violated_evidence = max([0.0, *violated])
        self.exact_violated_evidence = max(
            [
                0.0,
                *(
                    violated[rows[feature]]
                    for batch in batches
                    if batch.is_exact
                    for feature in batch.features
                ),
            ]
        )

    @cached_property
    def probabilities(self) -> list[float]:
        """Tempered unless all features are exact, since correlated features overstate the evidence."""
        is_exact = all(batch.is_exact for batch in self.batches)
        odds = self._relative_odds ** (1 if is_exact else self.vocabulary.get_prior("matrix_tempering"))
        return (odds / odds.sum()).tolist()

    @property
    def violation_margin(self) -> float:
        return self.violated_evidence - self.satisfied_evidence

    def list_clauses(self, answer: int | None, min_evidence: float = 0.0) -> list[Clause]:
        """Return each feature's most probable clause above `min_evidence`, given `answer` if any."""
        direction_weight = self.vocabulary.get_prior("direction_wording")
        best: dict[Feature, tuple[float, ConstraintScores, int, int]] = {}
        for batch in self.batches:
            evidence = batch.log_odds
            if answer is not None:
                evidence = evidence + batch.log_gains + np.log(batch.fits[answer] + 1e-30)
            costs = direction_weight * batch.table.direction_costs
            if not self.scores:  # a cell is rendered best by a relation that computes it
                costs = costs + INDIRECT_COST * np.array(
                    [[not each.forecast] for each in batch.table.constraints]
                )
            # Of clauses that say much the same, the one in the more common direction reads best.
            ranks = np.where(evidence > min_evidence, evidence - costs, -np.inf)
            for column, (feature, row) in enumerate(zip(batch.features, ranks.argmax(0).tolist())):
                if (rank := ranks.item(row, column)) > (best[feature][0] if feature in best else -np.inf):
                    best[feature] = rank, batch, row, column
        return [Clause(*best[feature][1:]) for feature in self.rule_odds if feature in best]

    def list_given_clauses(self) -> list[Clause]:
        """Return every clause that has not been ruled out, however weak."""
        return [
            Clause(batch, *index)
            for batch in self.batches
            for index in np.argwhere(batch.log_odds > -np.inf).tolist()
        ]
