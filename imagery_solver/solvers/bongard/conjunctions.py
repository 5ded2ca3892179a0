"""Conjunctions of properties with known base rates: the left has them all, and each right panel lacks one."""

from collections.abc import Iterator
from itertools import combinations
from math import comb, log

import numpy as np

from ...engine.features import ScalarBatch
from ...engine.scoring import score_near_miss_conjunctions, sum_log_odds
from ...engine.search import HypothesisBatch
from ...engine.vocabulary import Vocabulary

LENGTH_PRIORS = ("one_property", "two_properties", "three_properties")
MAX_TRIPLE_CLAUSE_COUNT = 10  # every pair of clauses is scored, but only the best supported form triples


def score_conjunctions(
    batch: ScalarBatch, is_positive: np.ndarray, vocabulary: Vocabulary
) -> list[HypothesisBatch[str]]:
    """Return the texts of conjunctions of up to three of the batch's properties or their negations.

    What the panels would score under any assignment to the sides is subtracted, since properties also
    correlate for reasons that are not the problem's rule.
    """
    assert batch.base_rates is not None
    get_prior, values = vocabulary.get_prior, batch.steps[:, : len(is_positive)].astype(float)
    truth_values, rates = (
        _interleave_rows(values, 1 - values),
        _interleave_rows(batch.base_rates, 1 - batch.base_rates),
    )
    weight = get_prior("panels_worth_of_usual")
    base_rates = (weight * rates[:, None] + truth_values.sum(axis=1, keepdims=True)) / (
        weight + len(is_positive)
    )
    errors = [get_prior("missed_property"), get_prior("imagined_property")]
    error_rates = np.tile([errors, errors[::-1]], len(batch))[..., None]
    priors = np.exp(batch.log_priors) / np.exp(batch.log_priors).mean()
    log_priors = np.log(
        np.outer(priors, [1 - get_prior("denied_property"), get_prior("denied_property")])
    ).ravel()
    scored, totals = [], [0.0]
    for name, conjunctions in zip(LENGTH_PRIORS, _iterate_conjunctions(truth_values, is_positive)):
        given, total = score_near_miss_conjunctions(
            conjunctions, truth_values, base_rates, error_rates, is_positive
        )
        offsets = log(get_prior(name) / max(comb(len(batch), conjunctions.shape[1]), 1)) + log_priors[
            conjunctions
        ].sum(axis=1)
        scored.append((given + offsets, conjunctions))
        totals.append(sum_log_odds(total + offsets))

    def build_batch(log_odds: np.ndarray, conjunctions: np.ndarray) -> HypothesisBatch[str]:
        def get_text(_: int, index: int) -> str:
            return " and ".join(
                "not " * (clause % 2) + batch.get_text(clause // 2) for clause in conjunctions[index].tolist()
            )

        return HypothesisBatch(log_odds[None] - sum_log_odds(totals), get_text)

    return [build_batch(*each) for each in scored]


def _interleave_rows(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.stack([first, second], axis=1).reshape(-1, *first.shape[1:])


def _iterate_conjunctions(truth_values: np.ndarray, is_positive: np.ndarray) -> Iterator[np.ndarray]:
    """Yield (conjunction, clause) arrays of row indices, for one, two and three clauses."""
    yield np.arange(len(truth_values))[:, None]
    yield np.column_stack(np.triu_indices(len(truth_values), 1))
    support = truth_values[:, is_positive].mean(axis=1) - truth_values.mean(axis=1) / 2
    best = np.sort(np.argsort(-support, kind="stable")[:MAX_TRIPLE_CLAUSE_COUNT])
    yield np.array(list(combinations(best, 3)), int).reshape(-1, 3)
