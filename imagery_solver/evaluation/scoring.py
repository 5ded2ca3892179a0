"""The work of a worker process: read a problem, solve it, and score the answer."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress

import cv2
import numpy as np

from ..errors import InputError
from ..formats.datasets.catalogue import Task
from ..formats.datasets.items import Item
from ..formats.datasets.labeled_problems import (
    LabeledProblem,
    build_problems,
    format_pair_ids,
    format_query_ids,
    list_folds,
    read_files,
    read_npz_truth,
)
from ..images.arrays import to_rgb
from ..problems import BongardProblem, MatrixProblem
from ..solutions import MatrixSolution
from .records import SOLUTION_MEASURES, Record
from .solver import Solver
from .thumbnails import build_problem_thumbnail, build_sheet_thumbnail

MATCH_RADIUS = 2  # px between a foreground pixel and its match in the other image
MAX_MISMATCH_COUNT = 39  # px
GREY_TOLERANCE = 16  # levels
# Pairs of a foreground threshold, and the threshold that its match must pass: for dark and for light strokes.
FOREGROUND_THRESHOLDS = ((128, 128), (224, 224 + GREY_TOLERANCE))


def score_tasks(tasks: Sequence[Task], solver: Solver, failure: str = "") -> list[list[Record]]:
    """Return the records of each of `tasks`. With `failure`, record it as the error and solve nothing."""
    solver.register_rules()
    return [_score_task(task, solver, failure) for task in tasks]


def build_error_records(item: Item, solver: Solver, message: str, digest: str = "") -> list[Record]:
    """Return the records of an unreadable problem, with the questions that its metadata implies."""
    if isinstance(item.key, tuple):
        folds = [(format_query_ids(item, len(item.key)), item.key)]
    elif item.side_panel_count:
        indices = list_folds(item, item.side_panel_count, solver.all_turns)
        folds = [(format_pair_ids(item, index), (True, False)) for index in indices]
    else:
        return [_create_record(item, digest) | {"truth": item.key, "error": message}]
    return [
        _create_record(item, digest, index, len(folds))
        | {"kind": "bongard", "queries": queries, "truth": truth, "error": message}
        for index, (queries, truth) in enumerate(folds)
    ]


def is_same_drawing(actual: np.ndarray, expected: np.ndarray) -> bool:
    """Return whether two uint8 images agree in their contours, and in the colours of their flat regions."""
    images = [to_rgb(cv2.resize(actual, expected.shape[1::-1])), to_rgb(expected)]
    kernel = np.ones((2 * MATCH_RADIUS + 1,) * 2, np.uint8)
    ranges = [cv2.morphologyEx(image, cv2.MORPH_GRADIENT, kernel).max(axis=2) for image in images]
    mismatches = (np.maximum(*ranges) <= GREY_TOLERANCE) & (cv2.absdiff(*images).max(axis=2) > GREY_TOLERANCE)
    darkest = [image.min(axis=2) for image in images]
    for image, other in (darkest, darkest[::-1]):
        for threshold, match_threshold in FOREGROUND_THRESHOLDS:
            mismatches |= (image < threshold) & (cv2.erode(other, kernel) >= match_threshold)
    return int(np.count_nonzero(mismatches)) <= MAX_MISMATCH_COUNT


def _score_task(task: Task, solver: Solver, failure: str) -> list[Record]:
    start, digest = time.thread_time(), ""
    contents: list[bytes] = []
    try:
        contents, digest = read_files(task)
        folds = build_problems(task.item, contents, solver.all_turns)
    except Exception as error:
        return _record_unreadable(task.item, contents, solver, _format_error(error), digest)
    read_seconds = round((time.thread_time() - start) / len(folds), 6)
    records = []
    for index, labeled in enumerate(folds):
        record = _create_record(task.item, digest, index, len(folds)) | _describe_truth(labeled)
        start, drawing = time.thread_time(), None
        try:
            fields, drawing = ({"error": failure}, None) if failure else _solve_and_score(labeled, solver)
        except Exception as error:
            fields = {"error": _format_error(error)}
        times = {"read_seconds": read_seconds, "solve_seconds": round(time.thread_time() - start, 6)}
        thumbnail = build_problem_thumbnail(labeled, drawing)
        records.append(record | fields | times | {"worker": os.getpid(), "thumbnail": thumbnail})
    return records


def _record_unreadable(
    item: Item, contents: list[bytes], solver: Solver, message: str, digest: str
) -> list[Record]:
    """Return error records with the ground truth and the image, as far as `contents` can be read."""
    if item.form == "npz" and contents:
        try:
            item = item._replace(key=read_npz_truth(item, contents[0]))
        except InputError:
            item = item._replace(key=None)
    records = build_error_records(item, solver, message, digest)
    if item.form == "sheet" and contents:
        with suppress(InputError):
            records[0]["thumbnail"] = build_sheet_thumbnail(contents[0])
    return records


def _create_record(item: Item, digest: str, fold: int = 0, fold_count: int = 1) -> Record:
    return {
        "id": item.id,
        "correct": False,
        "error": None,
        "kind": "unread",
        "split": item.split,
        "layout": item.layout,
        "concepts": item.concepts,
        "turn": fold,
        "turns": fold_count,
        "digest": digest,
    } | ({"metadata": item.metadata} if item.metadata else {})


def _describe_truth(labeled: LabeledProblem) -> Record:
    problem = labeled.problem
    if isinstance(labeled.truth, np.ndarray):
        fields: Record = {"kind": "drawing", "truth": None}
    elif isinstance(problem, BongardProblem):
        fields = {"kind": "bongard", "queries": labeled.queries, "truth": labeled.truth}
    elif isinstance(problem, MatrixProblem):
        fields = {"kind": "matrix", "choices": len(problem.choices), "truth": labeled.truth}
    else:
        fields = {"kind": "odd", "choices": len(problem.panels), "truth": labeled.truth}
    return fields | {"concepts": labeled.concepts}


def _solve_and_score(labeled: LabeledProblem, solver: Solver) -> tuple[Record, np.ndarray | None]:
    """Return the solution's fields of a record, and its drawing if the problem has no choices."""
    solution = solver.solve(labeled.problem)
    fields: Record = solution.as_dict() | {
        name: round(float(getattr(solution, name)), 4) for name in SOLUTION_MEASURES
    }
    if isinstance(solution, MatrixSolution) and isinstance(labeled.truth, np.ndarray):
        drawing = solution.draw()
        return fields | {"correct": is_same_drawing(drawing, labeled.truth)}, drawing
    predicted = tuple(fields["labels"]) if "labels" in fields else fields["answer"]
    return fields | {"correct": bool(labeled.truth == predicted)}, None


def _format_error(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
