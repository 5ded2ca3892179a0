"""AFLite (Sakaguchi et al. 2020): drop the items that linear probes answer without the question."""

from dataclasses import dataclass

import numpy as np

from ...errors import InputError
from ...extras import import_extra

PROBES = 64
THRESHOLD = 0.75
TRAIN_FRACTION, MAX_TRAIN_COUNT = 0.2, 5_000
DROP_FRACTION = 0.02
MIN_ITEM_COUNT = 40
SHRINKAGE = 1.0  # the ridge penalty for each feature, on standardised features


@dataclass(frozen=True)
class AFLiteResult:
    """`before` and `after` are the probes' held-out accuracy on all items, and on the kept ones."""

    kept: np.ndarray  # indices
    before: float
    after: float | None  # None where too few items are left to hold any out
    rounds: int


def run_aflite(
    features: np.ndarray, labels: np.ndarray, train: int | None = None, drop: int | None = None, seed: int = 0
) -> AFLiteResult:
    """Filter a multiple-choice set.

    `features` is (items, features) with any labels, or (items, choices, features) with the right choice
    from 0; there a choice that an item lacks is NaN. Each round fits 64 probes on `train` random items
    each, and drops the `drop` items that they answer most often, if at least 75% of the time.
    """
    features, labels = _standardize_inputs(np.asarray(features, np.float32), np.asarray(labels))
    count = len(labels)
    train = train or min(round(TRAIN_FRACTION * count), MAX_TRAIN_COUNT)
    drop = drop or max(1, round(DROP_FRACTION * count))
    if not 2 <= train < count:
        raise InputError(f"a probe trains on 2 to {count - 1} items, not {train}")
    rng, kept, accuracies = np.random.default_rng(seed), np.arange(count), []
    is_finished = False
    while len(kept) > train:
        scores, accuracy = _measure_predictability(features[kept], labels[kept], train, rng)
        accuracies.append(accuracy)
        if is_finished:  # this round only measured what is left
            return AFLiteResult(kept, accuracies[0], accuracy, len(accuracies) - 1)
        shuffled = rng.permutation(len(kept))  # so that a tie does not go against the earlier item
        top = shuffled[np.argsort(-scores[shuffled], kind="stable")[:drop]]
        predictable = top[scores[top] >= THRESHOLD]
        kept, is_finished = np.delete(kept, predictable), len(predictable) < drop
    return AFLiteResult(kept, accuracies[0], None, len(accuracies))


def _standardize_inputs(features: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the features standardised, and the labels as integers."""
    if labels.size < MIN_ITEM_COUNT:
        raise InputError(f"AFLite needs at least {MIN_ITEM_COUNT} items with choices, not {labels.size}")
    if features.ndim not in (2, 3) or labels.shape != features.shape[:1] or not features.size:
        raise InputError(
            "features are (items, features) or (items, choices, features), with one label for each item; "
            f"these are {features.shape} and {labels.shape}"
        )
    present = features[~np.isnan(features).all(axis=2)] if features.ndim == 3 else features
    if not np.isfinite(present).all():
        raise InputError("some features are missing or infinite")
    if features.ndim == 2:
        labels = np.unique(labels, return_inverse=True)[1]
    elif labels.dtype.kind not in "iuf" or not np.isin(labels, range(features.shape[1])).all():
        raise InputError(
            f"with features for each choice, a label is a choice from 0 to {features.shape[1] - 1}"
        )
    deviation = present.std(axis=0)
    return (features - present.mean(axis=0)) / np.where(deviation > 1e-9, deviation, 1), labels.astype(int)


def _measure_predictability(
    features: np.ndarray, labels: np.ndarray, train: int, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """Return the held-out accuracy of the probes per item, shape (items,), and over all items."""
    correct_counts, trial_counts = np.zeros(len(labels)), np.full(len(labels), PROBES)
    for _ in range(PROBES):
        train_indices = rng.choice(len(labels), train, replace=False)
        scores = _fit_probe(features, labels, train_indices)
        # Ties are broken at random: argmax alone would favour the items with label 0.
        hits = (scores + 1e-9 * rng.random(scores.shape)).argmax(axis=1) == labels
        hits[train_indices] = False
        correct_counts += hits
        trial_counts[train_indices] -= 1
    return correct_counts / np.maximum(trial_counts, 1), float(correct_counts.sum() / trial_counts.sum())


def _fit_probe(features: np.ndarray, labels: np.ndarray, train_indices: np.ndarray) -> np.ndarray:
    """Fit a ridge probe on `train_indices`, and return all scores, shape (items, options)."""
    ridge_regression = import_extra("sklearn.linear_model", "audit", "AFLite").ridge_regression
    options = features.shape[1] if features.ndim == 3 else labels.max() + 1
    inputs, targets = features[train_indices], labels[train_indices, None] == np.arange(options)
    if features.ndim == 3:  # one set of weights scores every choice
        present = ~np.isnan(inputs[..., 0])
        inputs, targets = inputs[present], targets[present]
    centre, prior = inputs.mean(axis=0), targets.mean(axis=0)
    penalty = SHRINKAGE * features.shape[-1]
    weights = ridge_regression(
        inputs - centre, (targets - prior).astype(np.float32), penalty, check_input=False
    )
    scores = features.reshape(-1, features.shape[-1]) @ weights.T + (prior - centre @ weights.T)
    return np.nan_to_num(scores.reshape(len(labels), options), nan=-np.inf)
