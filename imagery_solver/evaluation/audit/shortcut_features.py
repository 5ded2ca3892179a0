"""Context-blind features of a problem's options: mutual similarity, foreground area and appearance."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from ...errors import InputError
from ...formats.datasets.catalogue import Task
from ...formats.datasets.labeled_problems import LabeledProblem, build_problems, read_files
from ...images.arrays import to_greyscale
from ...problems import BongardProblem, MatrixProblem
from .typicality import BACKGROUND_THRESHOLD, GREY_TOLERANCE, measure_typicality

SIMILARITY_FEATURE_COUNT = 7
THUMBNAIL_SIDE = 6
MAX_RINGING = 96  # grey levels


@dataclass(frozen=True)
class ShortcutFeatures:
    """A problem's options are its choices, its odd-one-out panels or its Bongard queries."""

    id: str
    split: str
    content: str  # a hash that is invariant to the order of choices or examples
    key: int | None = None  # the index of the correct choice, or of the positive one of two queries
    features: np.ndarray | None = None  # (options, features), from the options alone
    duplicate_pairs: tuple[tuple[int, int], ...] = ()  # of choices, or of Bongard panels
    has_choices: bool = True
    typicality_credit: float | None = None  # the score of the baseline `baseline_name`
    baseline_name: str = ""
    nearest_distractor_distance: float | None = None  # as a fraction of the foreground
    foreground_outcomes: tuple[bool, ...] = ()  # per query, whether darkness classifies it correctly


def extract_shortcut_features(task: Task) -> ShortcutFeatures | str:
    """Return the features of the problem in `task`, or an error message if it is unreadable."""
    try:
        [labeled] = build_problems(task.item, read_files(task)[0])
    except InputError as error:
        return f"{task.item.id}: {error}"
    problem = labeled.problem
    if isinstance(problem, BongardProblem):
        return _extract_bongard_features(task, labeled, problem)
    if isinstance(problem, MatrixProblem):
        content = _hash_parts([_hash_parts([panel]).encode() for panel in problem.context])
        return _extract_choice_features(task, labeled, problem.choices, content, is_odd_one_out=False)
    content = _hash_parts(sorted(_hash_parts([panel]).encode() for panel in problem.panels))
    return _extract_choice_features(task, labeled, problem.panels, content, is_odd_one_out=True)


def count_differing_pixels(panels: Sequence[np.ndarray]) -> np.ndarray:
    """Return the number of differing pixels for each pair of `panels`, shape (N, N)."""
    counts = np.zeros((len(panels), len(panels)))
    for first, second in combinations(range(len(panels)), 2):
        distances = cv2.absdiff(panels[first], panels[second])
        counts[first, second] = np.count_nonzero(
            (distances if distances.ndim == 2 else distances.max(axis=2)) > GREY_TOLERANCE
        )
    return counts + counts.T


def _is_duplicate(first: np.ndarray, second: np.ndarray, differing_count: float) -> bool:
    """Return whether two panels are equal up to JPEG ringing, which is weak and averages out locally."""
    if not differing_count:
        return True
    if cv2.norm(first, second, cv2.NORM_INF) > MAX_RINGING:
        return False
    return cv2.norm(cv2.blur(first, (3, 3)), cv2.blur(second, (3, 3)), cv2.NORM_INF) <= GREY_TOLERANCE


def _extract_choice_features(
    task: Task, labeled: LabeledProblem, choices: Sequence[np.ndarray], content: str, is_odd_one_out: bool
) -> ShortcutFeatures:
    if not isinstance(labeled.truth, int) or len(choices) < 2:
        return ShortcutFeatures(task.item.id, task.item.split, content)
    key, distances = labeled.truth, count_differing_pixels(choices)
    attribute_scores = measure_typicality(choices)
    overall = attribute_scores.sum(axis=1)
    typical = np.isclose(overall, overall.min() if is_odd_one_out else overall.max())
    similarities = [
        typical - typical.mean(),
        *map(_standardize_values, (overall, distances.sum(axis=1), *attribute_scores.T)),
    ]
    appearance = _measure_appearance(choices)
    nearest = min((n for n in range(len(distances)) if n != key), key=lambda n: distances[key, n])
    foreground_count = np.count_nonzero(
        to_greyscale(np.minimum(choices[key], choices[nearest])) < BACKGROUND_THRESHOLD
    )
    return ShortcutFeatures(
        task.item.id,
        task.item.split,
        content,
        key,
        np.column_stack([*similarities, appearance - appearance.mean(axis=0)]).astype(np.float32),
        duplicate_pairs=tuple(
            pair
            for pair in combinations(range(len(distances)), 2)
            if _is_duplicate(choices[pair[0]], choices[pair[1]], distances[pair])
        ),
        baseline_name="least typical panel" if is_odd_one_out else "most typical choice",
        typicality_credit=float(typical[key] / typical.sum()),
        nearest_distractor_distance=min(1.0, float(distances[key, nearest]) / max(int(foreground_count), 1)),
    )


def _extract_bongard_features(
    task: Task, labeled: LabeledProblem, problem: BongardProblem
) -> ShortcutFeatures:
    truth = tuple(np.ravel(labeled.truth).tolist())
    hashes = [_hash_parts([panel]) for panel in (*problem.positives, *problem.negatives, *problem.queries)]
    left, right = (
        np.mean([_measure_darkness(p) for p in side]) for side in (problem.positives, problem.negatives)
    )
    predicted = [
        abs(_measure_darkness(query) - left) < abs(_measure_darkness(query) - right)
        for query in problem.queries
    ]
    is_pair = sorted(truth) == [False, True]
    appearance = _measure_appearance(problem.queries)
    return ShortcutFeatures(
        task.item.id,
        task.item.split,
        _hash_parts([text.encode() for text in sorted(hashes)]),
        truth.index(True) if is_pair else None,
        np.pad(appearance - appearance.mean(axis=0), ((0, 0), (SIMILARITY_FEATURE_COUNT, 0))).astype(
            np.float32
        )
        if is_pair
        else None,
        duplicate_pairs=tuple(
            (hashes.index(text), n) for n, text in enumerate(hashes) if hashes.index(text) < n
        ),
        has_choices=False,
        foreground_outcomes=tuple(bool(side == expected) for side, expected in zip(predicted, truth)),
    )


def _measure_appearance(panels: Sequence[np.ndarray]) -> np.ndarray:
    """Return the darkness, area, contour count, bounding box and thumbnail per panel, shape (N, features)."""
    rows = []
    for panel in map(to_greyscale, panels):
        foreground = (panel < BACKGROUND_THRESHOLD).view(np.uint8)
        contour_count = len(cv2.findContours(foreground, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0])
        thumbnail = cv2.resize(panel.astype(np.float32), (THUMBNAIL_SIDE,) * 2, interpolation=cv2.INTER_AREA)
        box = np.divide(cv2.boundingRect(foreground), len(panel))
        rows.append(
            [
                _measure_darkness(panel),
                foreground.mean(),
                np.log1p(contour_count),
                *box,
                *thumbnail.ravel() / 255,
            ]
        )
    return np.array(rows)


def _measure_darkness(panel: np.ndarray) -> float:
    return 1 - cv2.mean(to_greyscale(panel))[0] / 255


def _standardize_values(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() + 1e-6)


def _hash_parts(parts: Sequence[bytes | np.ndarray]) -> str:
    return hashlib.sha1(b"".join(bytes(part) for part in parts), usedforsecurity=False).hexdigest()
