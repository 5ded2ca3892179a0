"""The audit of a data set: shortcut baselines, duplicates, solver accuracy and AFLite."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ...errors import InputError
from ...formats.datasets.catalogue import Catalogue, Selection
from ...formats.datasets.index import report_database_errors
from ...formats.datasets.tables import normalize_id
from ..parallel import Progress, ignore_progress, map_tasks
from ..records import FORMAT_VERSION, Question, list_questions, read_problems
from ..running import evaluate
from ..statistics import AccuracyAccumulator
from ..tables import create_dataframe
from .aflite import run_aflite
from .features import LabeledFeatures
from .shortcut_features import ShortcutFeatures, extract_shortcut_features

QuestionsById = Mapping[str, Sequence[Question]]  # the solver's, by problem

FOLDS = 5
DISTANCE_BINS = 5
MIN_PLAUSIBLE_PROBABILITY = 0.25  # of each of two answers, by the solver


@dataclass(frozen=True)
class AFLiteSettings:
    """AFLite's settings. None is its default."""

    train: int | None = None
    drop: int | None = None
    seed: int = 0
    required: bool = False  # if False, a set that AFLite cannot filter gives a note, not an error


class AuditFindings(dict[str, Any]):
    """The content of audit.json."""

    def to_dataframe(self) -> Any:
        """Return a pandas DataFrame with the score of each baseline and of the solver."""
        return create_dataframe({"method": name, **score} for name, score in self["scores"].items())


@report_database_errors()
def audit(
    dataset: str | PathLike[str],
    selection: Selection | None = None,
    *,
    solve: bool = True,
    run: str | PathLike[str] | None = None,
    filtering: AFLiteSettings | None = None,
    features: LabeledFeatures | None = None,
    jobs: int | None = None,
    progress: Progress = ignore_progress,
) -> AuditFindings:
    """Return the findings on `dataset`. `run` is the directory in which the solver's run is kept."""
    catalogue = Catalogue(dataset, selection)
    problems, errors = _read_shortcut_features(catalogue, jobs, progress)
    solver_results: dict[str, list[Question]] = {}
    if solve:
        with TemporaryDirectory() as temporary_directory:
            evaluate(
                dataset,
                directory := Path(run or temporary_directory),
                selection,
                jobs=jobs,
                progress=progress,
            )
            solver_results = {
                records[0]["id"]: list_questions(records[0]) for records, _ in read_problems(directory)
            }
    notes = catalogue.notes
    findings = {
        "dataset": catalogue.name,
        **_collect_findings(problems, solver_results),
        "errors": errors,
        "notes": notes,
    }
    if filtering:
        try:
            findings["aflite"] = _apply_aflite(
                features or _stack_option_features(problems), filtering, problems, solver_results
            )
        except InputError as error:
            if filtering.required:
                raise
            notes.append(f"Not filtered: {error}.")
    return AuditFindings(findings)


def audit_features(labeled_features: LabeledFeatures, filtering: AFLiteSettings) -> dict[str, Any]:
    """Filter any multiple-choice set, given its features and labels."""
    return {
        "format": FORMAT_VERSION,
        "notes": [],
        "aflite": _apply_aflite(labeled_features, filtering, (), {}),
    }


def _read_shortcut_features(
    catalogue: Catalogue, jobs: int | None, progress: Progress
) -> tuple[list[ShortcutFeatures], list[str]]:
    """Return the problems' features, sorted by id, and the error messages of unreadable problems."""
    outcomes = list(
        progress(map_tasks(extract_shortcut_features, catalogue, jobs), "Reading", len(catalogue))
    )
    errors = [outcome for outcome in outcomes if isinstance(outcome, str)]
    if len(errors) == len(outcomes):
        raise InputError(f"no problem could be read; the first is {errors[0]}")
    return sorted(
        (s for s in outcomes if isinstance(s, ShortcutFeatures)), key=lambda problem: problem.id
    ), errors


def _collect_findings(problems: Sequence[ShortcutFeatures], solver_results: QuestionsById) -> dict[str, Any]:
    """Return the baselines, the flawed items, and accuracy by the distance to the nearest wrong choice."""
    by_content: defaultdict[str, list[ShortcutFeatures]] = defaultdict(list)
    for problem in problems:
        by_content[problem.content].append(problem)
    duplicates = [group for group in by_content.values() if len(group) > 1]
    options = [len(s.features) for s in problems if s.features is not None]
    return {
        "format": FORMAT_VERSION,
        "problems": len(problems),
        "chance": float(np.mean(1 / np.array(options))) if options else None,
        "scores": _score_baselines(problems, solver_results),
        "duplicate_problems": [[s.id for s in group] for group in duplicates],
        "duplicates_across_splits": [
            [s.id for s in group] for group in duplicates if len({s.split for s in group}) > 1
        ],
        "duplicate_choices": [s.id for s in problems if s.duplicate_pairs and s.has_choices],
        "duplicate_panels": [s.id for s in problems if s.duplicate_pairs and not s.has_choices],
        "two_answers": [
            s.id for s in problems if s.has_choices and _has_two_answers(s, solver_results.get(s.id, ()))
        ],
        "by_nearest_wrong": list(_bin_by_distance(problems, solver_results)),
    }


def _score_baselines(
    problems: Sequence[ShortcutFeatures], solver_results: QuestionsById
) -> dict[str, dict[str, Any]]:
    """Return the accuracy of each baseline that applies, and of the solver."""
    accumulators: defaultdict[str, AccuracyAccumulator] = defaultdict(AccuracyAccumulator)
    for problem in problems:
        if problem.typicality_credit is not None:
            accumulators[problem.baseline_name].add_problem(problem.typicality_credit)
        if problem.foreground_outcomes:
            accumulators["ink alone"].add_problem(
                sum(problem.foreground_outcomes), len(problem.foreground_outcomes)
            )
    for credit in _score_position_baseline([s.key for s in problems if s.has_choices and s.key is not None]):
        accumulators["commonest position"].add_problem(credit)
    for questions in (solver_results[problem.id] for problem in problems if problem.id in solver_results):
        accumulators["imagery-solver"].add_problem(
            sum(question.correct for question in questions), len(questions)
        )
    return {name: accumulator.as_dict() for name, accumulator in accumulators.items()}


def _stack_option_features(problems: Sequence[ShortcutFeatures]) -> LabeledFeatures:
    """Return the options' features, with a matrix choice's position, padded with NaN to the most options."""
    usable = [(problem, problem.features) for problem in problems if problem.features is not None]
    option_count, width = np.max([own.shape for _, own in usable] or [(0, 0)], axis=0)
    features = np.full((len(usable), option_count, width + option_count), np.nan, np.float32)
    for row, (problem, own) in zip(features, usable):
        row[: len(own)] = np.hstack([own, np.eye(len(own), option_count) * problem.has_choices])
    return LabeledFeatures([s.id for s, _ in usable], features, np.array([s.key for s, _ in usable]))


def _apply_aflite(
    labeled_features: LabeledFeatures,
    settings: AFLiteSettings,
    problems: Sequence[ShortcutFeatures],
    solver_results: QuestionsById,
) -> dict[str, Any]:
    """Run AFLite, and return the kept ids with the scores on them. A problem with no features is kept."""
    known = {normalize_id(problem.id) for problem in problems}
    if problems and (unknown := [name for name in labeled_features.ids if normalize_id(name) not in known]):
        raise InputError(
            f"the features have {len(unknown):,} ids that the data set lacks, such as {unknown[0]!r}"
        )
    outcome = run_aflite(
        labeled_features.features, labeled_features.labels, settings.train, settings.drop, settings.seed
    )
    dropped = set(
        map(normalize_id if problems else str, np.delete(labeled_features.ids, outcome.kept).tolist())
    )
    kept = [problem for problem in problems if normalize_id(problem.id) not in dropped]
    return {
        "kept": [s.id for s in kept] if problems else [labeled_features.ids[n] for n in outcome.kept],
        "dropped": len(dropped),
        "rounds": outcome.rounds,
        "probe_accuracy_before": outcome.before,
        "probe_accuracy_after": outcome.after,
        "scores": _score_baselines(kept, solver_results),
    }


def _score_position_baseline(keys: Sequence[int]) -> Iterable[float]:
    """Yield the cross-validated credit for predicting the most frequent index among `keys`."""
    folds = np.random.default_rng(0).permutation(len(keys)) % FOLDS
    for fold in range(FOLDS if len(keys) > 1 else 0):
        counts = Counter(key for key, own in zip(keys, folds) if own != fold)
        best = [key for key, count in counts.items() if count == max(counts.values())]
        yield from ((key in best) / len(best) for key, own in zip(keys, folds) if own == fold)


def _has_two_answers(problem: ShortcutFeatures, questions: Sequence[Question]) -> bool:
    """Return whether the correct choice has a duplicate, or the solver finds it and another plausible."""
    if any(problem.key in pair for pair in problem.duplicate_pairs):
        return True
    plausible = [
        n
        for question in questions
        for n, p in enumerate(question.probabilities)
        if p > MIN_PLAUSIBLE_PROBABILITY
    ]
    return problem.key in plausible and len(plausible) > 1


def _bin_by_distance(
    problems: Sequence[ShortcutFeatures], solver_results: QuestionsById
) -> Iterator[dict[str, Any]]:
    measured = [problem for problem in problems if problem.nearest_distractor_distance is not None]
    distances = np.array([problem.nearest_distractor_distance for problem in measured])
    if not measured:
        return
    bins = np.searchsorted(np.quantile(distances, np.linspace(0, 1, DISTANCE_BINS + 1)[1:-1]), distances)
    for number in np.unique(bins):
        inside = np.flatnonzero(bins == number)
        yield {
            "from": float(distances[inside].min()),
            "to": float(distances[inside].max()),
            "problems": len(inside),
            "scores": _score_baselines([measured[n] for n in inside], solver_results),
        }
