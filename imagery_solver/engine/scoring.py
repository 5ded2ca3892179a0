"""The scoring formulas of all puzzle types.

A hypothesis scores its log odds against a null model, in nats: its log prior plus its log Bayes factor.
Every likelihood allows for misperception at a noise rate. The prior odds of a tier's composed features
have a fixed sum, however many are tried. Each attribute of a matrix's layers has odds of its own.
"""

from math import log

import numpy as np
from numpy.typing import ArrayLike

MIN_PANEL_COUNT_FOR_OUTLIER = 7
MIN_REPEAT_SAMPLE_COUNT = 4  # other cells: fewer cannot show that a value is typical of the problem
MIN_FAVOURED_ODDS = 0.3  # of the best candidate's, for a feature to favour a candidate
GAUSSIAN_EXPONENT = -0.5  # log similarity per squared tolerance
MIN_LOG_SIMILARITY = -30  # an exponential that underflows is many times slower


def count_allowed_outliers(panel_count: int) -> int:
    """Return how many of `panel_count` panels may be treated as misperceived: one, if enough remain."""
    return int(panel_count >= MIN_PANEL_COUNT_FOR_OUTLIER)


def apply_label_noise(truth_values: ArrayLike, noise_rate: float) -> np.ndarray:
    """Return `noise_rate + (1 - 2 * noise_rate) * truth_values`, for `truth_values` in [0, 1].

    >>> apply_label_noise([0, 0.5, 1], 0.1).tolist()
    [0.1, 0.5, 0.9]
    """
    return noise_rate + (1 - 2 * noise_rate) * np.asarray(truth_values)


def sum_log_odds(log_odds: ArrayLike) -> float:
    """Return the log odds that one of several hypotheses holds; minus infinity if there are none."""
    values = np.asarray(log_odds, dtype=float)
    peak = values.max(initial=-np.inf)
    return float(peak + np.log(np.exp(values - peak).sum())) if np.isfinite(peak) else float(peak)


def normalize_log_odds(log_odds: ArrayLike) -> np.ndarray:
    """Return the posterior probabilities of exhaustive hypotheses (the softmax).

    >>> normalize_log_odds(np.log([1, 3])).round(2).tolist()
    [0.25, 0.75]
    """
    return np.exp(np.subtract(log_odds, sum_log_odds(log_odds)))


def convert_to_similarity(
    residuals: np.ndarray, exponent: np.ndarray | float = GAUSSIAN_EXPONENT
) -> np.ndarray:
    """Return the Gaussian similarity, from 0 to 1, of values whose `residuals` are given in tolerances."""
    return np.exp(np.maximum(residuals * residuals * exponent, MIN_LOG_SIMILARITY))


# Constraints on a grid


def estimate_null_probabilities(
    repeat_counts: np.ndarray, base_probabilities: np.ndarray, repeat_probability: float
) -> np.ndarray:
    """Return the probability of each cell's value without a rule, shape (cell, feature).

    `repeat_counts` are the numbers of other cells with the same value. The estimate runs from
    `base_probabilities` for a unique value to `repeat_probability` for a value that all cells have. This
    conditions the null model on what the cells share: where all show one drawing, constancy proves little.
    """
    frequencies = np.maximum(repeat_counts, 0) / max(len(repeat_counts) - 1, MIN_REPEAT_SAMPLE_COUNT)
    return (1 + frequencies) * (base_probabilities * (1 - frequencies) + repeat_probability / 2 * frequencies)


def score_predictions(
    similarities: np.ndarray,
    null_probabilities: np.ndarray,
    owners: np.ndarray,
    noise_rate: float,
    retained_fraction: float,
) -> np.ndarray:
    """Return the log Bayes factor of each constraint on each feature, shape (constraint, feature).

    `similarities` and `null_probabilities` have shape (check, feature), and `owners` (constraint, check) is
    1 where the check is the constraint's. A check has the likelihood ratio
    `noise_rate + similarity / null_probability`. A counterexample also suggests that the agreements have
    another cause, so each one multiplies the gains by `retained_fraction`.
    """
    log_ratios = np.log(noise_rate + similarities / null_probabilities)
    losses = owners @ np.minimum(log_ratios, 0)
    return (owners @ log_ratios - losses) * np.exp(
        losses * (log(retained_fraction) / log(noise_rate))
    ) + losses


def score_candidates(odds: np.ndarray, temperature: float) -> np.ndarray:
    """Return each candidate's log probability, up to a constant, from `odds` of shape (feature, candidate).

    `odds` are those of the rules on a feature that a candidate satisfies. Features that favour the same
    candidates restate one rule, so their odds add. A candidate's cost in such a group is the log likelihood
    that it loses to the best one. Groups are still correlated, so costs are combined by a soft maximum: small
    costs add up, and n equal large costs exceed one by `temperature * log(n)`.
    """
    peaks = np.maximum.reduce(odds, 1, keepdims=True, initial=0)
    groups: dict[bytes, int] = {}
    indices = [groups.setdefault(row.tobytes(), len(groups)) for row in odds >= MIN_FAVOURED_ODDS * peaks]
    support = np.log1p((np.arange(len(groups))[:, None] == indices) @ odds)
    costs = np.maximum.reduce(support, 1, keepdims=True, initial=0) - support
    return -temperature * np.log1p(np.add.reduce(np.expm1(costs / temperature)))


# Partitions into two sides


def score_classification(probabilities: np.ndarray, is_positive: np.ndarray) -> float:
    """Return the log Bayes factor of predicted `probabilities` of the positive side, against a fair coin.

    >>> round(score_classification(np.array([1, 0.5, 0]), np.array([True, True, False])), 2)
    1.39
    """
    return float(np.log(2 * np.where(is_positive, probabilities, 1 - probabilities)).sum())


def score_partitions(
    truth_values: np.ndarray, is_positive: np.ndarray, noise_rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return each statement's log likelihood of the given partition, and of any with the same side sizes.

    `truth_values` has shape (statement, panel). An undefined value counts as noise on either side.
    """
    probabilities = apply_label_noise(truth_values, noise_rate)
    if_positive, if_negative = np.fmax(probabilities, noise_rate), np.fmax(1 - probabilities, noise_rate)
    # totals[k] is the likelihood that exactly k of the panels so far are positive.
    totals = np.zeros((np.count_nonzero(is_positive) + 1, len(truth_values)))
    totals[0] = 1
    for positive, negative in zip(if_positive.T, if_negative.T):
        totals[1:] = totals[1:] * negative + totals[:-1] * positive
        totals[0] *= negative
    return np.log(np.where(is_positive, if_positive, if_negative)).sum(axis=1), np.log(totals[-1])


def score_margins(gaps: np.ndarray, ranges: np.ndarray, exponent: float) -> np.ndarray:
    """Return the log likelihood that a designer separates two sides by `gaps`, of `ranges` in all, in steps.

    It grows with the gap's fraction of the range, and vanishes for a gap below the noticeable step.
    """
    gaps = np.fmax(gaps, 0)
    return exponent * np.log(gaps / np.fmax(ranges, 1)) + np.log(gaps**2 / (gaps**2 + 1))


def score_near_miss_conjunctions(
    conjunctions: np.ndarray,
    truth_values: np.ndarray,
    base_rates: np.ndarray,
    error_rates: np.ndarray,
    is_positive: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each conjunction's log Bayes factor under the given sides, and under randomly assigned sides.

    `conjunctions` (conjunction, clause) indexes the rows of `truth_values` (property, panel). `base_rates`
    (property, 1) are the null probabilities, and `error_rates` (2, property, 1) the false negative and false
    positive rates. A positive satisfies every clause, so rare properties score more. A negative is a near
    miss that fails exactly one, and every clause must be the one that some negative fails.
    """
    false_negative_rates, false_positive_rates = error_rates
    if_true = truth_values * (1 - false_negative_rates) + (1 - truth_values) * false_negative_rates
    if_false = truth_values * false_positive_rates + (1 - truth_values) * (1 - false_positive_rates)
    log_ratios = np.log(if_true / (base_rates * if_true + (1 - base_rates) * if_false))
    all_positive = log_ratios.sum(axis=1)[conjunctions].sum(axis=1)
    failure_odds = (if_false / if_true)[conjunctions]
    negative_ratios = failure_odds.mean(axis=1)
    responsibilities = (failure_odds / failure_odds.sum(axis=1, keepdims=True))[:, :, ~is_positive]
    necessity = np.log(responsibilities.max(axis=2)).sum(axis=1)
    return (
        all_positive + np.log(negative_ratios[:, ~is_positive]).sum(axis=1) + necessity,
        all_positive + np.log((1 + negative_ratios) / 2).sum(axis=1),
    )


# Outliers


def score_outliers(
    distances: np.ndarray, match_probabilities: np.ndarray, noise_floor: float, scale: float
) -> np.ndarray:
    """Return the log Bayes factor that each panel is the one outlier, shape (panel, feature).

    `distances` (panel, panel, feature) are in noticeable steps. Without a rule, n - 1 values fall within a
    fraction f of the whole range with a probability of about f ** (n - 2). That fraction is at least
    `match_probabilities`, at which discrete values coincide, and the inliers' range at least `noise_floor`.
    Measurements have heavy tails, so that gain grows only logarithmically beyond `scale` nats. The inliers
    must also look equal, and the outlier visibly distant from each of them.
    """
    panel_count = len(distances)
    scores = np.empty(distances.shape[1:], np.float32)
    for outlier in range(panel_count):
        inliers = np.delete(np.arange(panel_count), outlier)
        inlier_ranges = distances[np.ix_(inliers, inliers)].max(axis=(0, 1))
        gaps, ranges = distances[outlier, inliers].min(axis=0), distances[outlier, inliers].max(axis=0)
        fractions = np.clip((inlier_ranges + noise_floor) / (ranges + noise_floor), match_probabilities, 1)
        visibility = gaps**2 / (gaps**2 + inlier_ranges**2 + 1)
        gains = scale * np.log1p(-(panel_count - 2) * np.log(fractions) / scale)
        scores[outlier] = gains + np.log(visibility / (1 + inlier_ranges) + 1e-9)
    return scores
