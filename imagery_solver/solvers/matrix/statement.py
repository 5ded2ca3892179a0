"""Selection of the clauses to state: the best description of the context, and what eliminates each choice."""

from collections import defaultdict

import numpy as np

from ...engine.features import Feature
from ...engine.vocabulary import Vocabulary
from .posterior import MIN_FIT, Clause

POLYGON_SUBJECTS, IMAGE_SUBJECTS = ("slots", "guides"), ("ink", "registered", "tiles", "tracks", "parts")
MIN_SURVIVAL = 0.02  # the weight that a choice keeps when it violates one clause


def select_clauses(clauses: list[Clause], answer: int | None, vocabulary: Vocabulary) -> list[Clause]:
    """Return the best clause set of one partition into layers, and clauses that eliminate choices."""
    clause_sets: dict[str, list[Clause]] = defaultdict(list)
    for clause in clauses:
        if clause.feature.layer and (
            is_primary(clause.feature, vocabulary) or get_subject(clause) in POLYGON_SUBJECTS
        ):
            for split in clause.feature.layer.splits:
                clause_sets[split].append(clause)
    options = list(clause_sets.values()) or [[]]
    stated = _drop_implied(
        options[0] if len(options) == 1 else max(options, key=lambda each: _rank_clause_set(each, vocabulary))
    )
    if answer is None or not clauses:
        return stated
    description = stated
    if len(clauses[0].fits) > 1:  # what all cells and choices share says nothing about the answer
        stated = [
            clause
            for clause in stated
            if clause.constraint.relation.name != "constant"
            or clause.find_eliminated(answer).any()
            or clause.is_varying
        ]
    is_remaining = np.arange(len(clauses[0].fits)) != answer
    for clause in stated:
        is_remaining &= ~clause.find_eliminated(answer)
    for clause in (
        sorted(clauses, key=lambda each: -each.evidence - each.log_gain) if is_remaining.any() else ()
    ):
        if (is_remaining & clause.find_eliminated(answer)).any():
            stated = [other for other in stated if not _is_restated(other, clause)] + [clause]
            is_remaining &= ~clause.find_eliminated(answer)
    return stated or description


def get_subject(clause: Clause) -> str:
    """Return the subject type of the clause's layer, or "" for a composed feature."""
    return clause.feature.layer.layer.subject if clause.feature.layer else ""


def is_primary(feature: Feature, vocabulary: Vocabulary) -> bool:
    """Return whether `feature` is one of the attributes by which a person describes a figure."""
    return feature.attribute is not None and feature.attribute["free"] <= vocabulary.get_prior(
        "main_attribute"
    )


def _is_restated(clause: Clause, replacement: Clause) -> bool:
    """Return whether both describe the whole image, and `replacement` eliminates all that `clause` does."""
    subjects = {get_subject(clause), get_subject(replacement)}
    are_images = len(subjects) > 1 and subjects <= set(IMAGE_SUBJECTS)
    return are_images and not ((replacement.fits > MIN_FIT) & (clause.fits <= MIN_FIT)).any()


def _drop_implied(clauses: list[Clause]) -> list[Clause]:
    """Drop a clause whose attribute is `implied_by` one that has a stronger clause, or the same relation."""
    clauses_by_key = {clause.feature.key: clause for clause in clauses}

    def is_implied(clause: Clause) -> bool:
        names = clause.feature.attribute.get("implied_by", ()) if clause.feature.attribute else ()
        others = filter(None, (clauses_by_key.get((clause.feature.layer, name)) for name in names))
        return any(
            other.evidence > clause.evidence or other.constraint.relation is clause.constraint.relation
            for other in others
        )

    return [clause for clause in clauses if not is_implied(clause)]


def _rank_clause_set(clauses: list[Clause], vocabulary: Vocabulary) -> float:
    """Prefer the clause set that leaves fewest choices, and then the one with fewer layers."""
    get_prior, subject = vocabulary.get_prior, get_subject(clauses[0])
    remaining_count = np.prod([np.maximum(clause.fits, MIN_SURVIVAL) for clause in clauses], axis=0).sum()
    layer_count = len({clause.feature.layer for clause in clauses})
    return (
        get_prior("regular_account") * (subject in POLYGON_SUBJECTS)
        + get_prior("picture_account") * (subject in IMAGE_SUBJECTS)
        + sum(clause.evidence for clause in clauses) / layer_count ** get_prior("account_layers_power")
        - get_prior("account_loose_choices") * np.log(max(remaining_count, 1))
    )
