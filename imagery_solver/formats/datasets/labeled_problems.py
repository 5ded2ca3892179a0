"""Construction of solvable problems, each with its ground truth, from a data set's items."""

import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...images.decoding import load_image
from ...images.normalization import normalize_panel
from ...problems import BongardProblem, MatrixProblem, Problem
from ..directories import find_sheet_files, find_side_names, read_panel_files
from ..layout import LayoutOptions
from ..loading import load
from ..npz import read_array, read_npz
from ..numbering import get_stem, validate_unique
from .answers import DRAWING_STEM
from .catalogue import Task, compute_digest
from .discovery import has_logo_name
from .items import Item
from .panel_references import build_referenced_problem, list_panel_groups

RAVEN_COLUMNS = (
    *("constant", "progression", "arithmetic", "distribute three"),
    *("number", "position", "type", "size", "color"),
)
RAVEN_RULE_COUNT = 9  # four per component, then the mesh's. Later rows are placeholders.
PGM_COLUMNS = (
    *("shape", "line", "color", "number", "position", "size", "type"),
    *("progression", "XOR", "OR", "AND", "consistent union"),
)


class LabeledProblem(NamedTuple):
    """`truth` is the correct option's index, whether each query is positive, or the missing panel."""

    problem: Problem
    truth: int | tuple[bool, ...] | np.ndarray
    concepts: tuple[str, ...] = ()
    queries: tuple[str, ...] = ()  # the id of each query


class _NamedBuffer(BytesIO):
    def __init__(self, name: str, content: bytes) -> None:
        super().__init__(content)
        self.name = name


def read_files(task: Task) -> tuple[list[bytes], str]:
    """Return the contents of the files of `task`, and their digest."""
    contents = [file.read() for file in task.files]
    return contents, compute_digest(map(zlib.crc32, contents))


def build_problems(item: Item, contents: Sequence[bytes], all_turns: bool = False) -> list[LabeledProblem]:
    """Return the problem of `item`, or with `all_turns` one per held-out pair of a Bongard problem."""
    if item.error_message:
        raise InputError(item.error_message)
    files = {
        name[len(item.directory) :].lstrip("/"): _NamedBuffer(name, content)
        for name, content in zip(item.files, contents)
    }
    if item.form == "npz":
        [file] = files.values()
        labeled = _attach_truth(item, read_npz(file), read_npz_truth(item, contents[0]))
        return [labeled._replace(concepts=item.concepts or _read_true_rules(file))]
    if item.form == "folder" and item.key is None and (sides := find_side_names(files)):
        left, right = ([load_image(files[name]) for name in validate_unique(names)] for names in sides)
        return _hold_out_pairs(item, left, right, all_turns)
    problem = _load_problem(item, files)
    if item.key is not None:
        return [_attach_truth(item, problem, item.key)]
    if isinstance(problem, MatrixProblem):
        open_problem = MatrixProblem(problem.context, (), problem.shape, problem.missing)
        return [LabeledProblem(open_problem, _load_expected_panel(files), item.concepts)]
    if not isinstance(problem, BongardProblem) or (problem.queries and not has_logo_name(item)):
        raise InputError("it has no ground truth for its queries or choices: give it a row in answers.csv")
    left, right, queries = list_panel_groups(problem)
    if len(queries) == 2:  # Bongard-LOGO's sheets show the positive query above the negative
        return _hold_out_pairs(item._replace(turn=-1), [*left, queries[0]], [*right, queries[1]], all_turns)
    return _hold_out_pairs(item, left, right, all_turns)


def read_npz_truth(item: Item, content: bytes) -> int | tuple[bool, ...]:
    """Return the `target` in the .npz file `content`. An answers table must not contradict it."""
    try:
        target = read_array(_NamedBuffer(item.files[0], content), "target")
        if target.size != 1 or target.dtype.kind not in "iuf" or not float(target.item()).is_integer():
            raise InputError("`target` is invalid: expected one integer")
    except InputError:
        if item.key is None:
            raise
        return item.key
    index = int(target.item())
    if index >= 0 and item.key not in (None, index):
        raise InputError(
            f"the answers table contradicts the file's target={index}, which counts from 0; "
            "if the table also counts from 0, give --count-from 0"
        )
    return index if item.key is None else item.key


def format_pair_ids(item: Item, fold: int) -> tuple[str, str]:
    """Return the ids of a held-out pair as Bongard-LOGO names its files: side (1 is positive), then panel."""
    return f"{item.id}/1/{fold}", f"{item.id}/0/{fold}"


def format_query_ids(item: Item, query_count: int) -> tuple[str, ...]:
    return tuple(f"{item.id}/query/{index}" for index in range(query_count))


def list_folds(item: Item, side_panel_count: int, all_turns: bool) -> Sequence[int]:
    return range(side_panel_count) if all_turns else [item.turn % side_panel_count]


def _load_problem(item: Item, files: Mapping[str, BytesIO]) -> Problem:
    if item.form == "panels":
        return build_referenced_problem(item, files)
    kind = item.kind or None
    if names := list(files) if item.form == "sheet" else find_sheet_files(files):
        return load(files[names[0]], [files[name] for name in names[1:]], kind=kind, grid=item.grid)
    problem = read_panel_files(files, LayoutOptions(kind, item.grid)).problem
    if isinstance(problem, MatrixProblem) and item.missing is not None:
        return MatrixProblem(problem.context, problem.choices, problem.shape, item.missing)
    return problem


def _hold_out_pairs(
    item: Item, left: list[np.ndarray], right: list[np.ndarray], all_turns: bool
) -> list[LabeledProblem]:
    return [
        LabeledProblem(
            BongardProblem(left[:n] + left[n + 1 :], right[:n] + right[n + 1 :], [left[n], right[n]]),
            (True, False),
            item.concepts,
            format_pair_ids(item, n),
        )
        for n in list_folds(item, min(len(left), len(right)), all_turns)
    ]


def _attach_truth(item: Item, problem: Problem, truth: int | tuple[bool, ...]) -> LabeledProblem:
    option_count = len(list_panel_groups(problem)[-1])
    if isinstance(problem, BongardProblem):
        if isinstance(truth, int) or len(truth) != option_count:
            raise InputError(
                f"it was read as a Bongard problem: expected a side for each of {option_count} queries"
            )
        return LabeledProblem(problem, truth, item.concepts, format_query_ids(item, option_count))
    if not isinstance(truth, int):
        raise InputError("its answer names sides, but it was not read as a Bongard problem")
    if not 0 <= truth < option_count:
        raise InputError(f"answer={truth + 1} is out of range: expected 1 to {option_count}")
    return LabeledProblem(problem, truth, item.concepts)


def _load_expected_panel(files: Mapping[str, BytesIO]) -> np.ndarray:
    for name, file in files.items():
        if get_stem(name) == DRAWING_STEM:
            return normalize_panel(file)
    raise InputError("it has no answer: give it a row in answers.csv, a ProblemAnswer.txt or a solution.png")


def _read_true_rules(file: BytesIO) -> tuple[str, ...]:
    """Return the rules that a RAVEN or PGM `file` records, except RAVEN's constant number and position."""
    with suppress(InputError, ValueError):
        rows = _decode_flags(read_array(file, "meta_matrix"), RAVEN_COLUMNS)[:RAVEN_RULE_COUNT]
        return tuple(sorted({f"{row[1]}: {row[0]}" for row in rows if len(row) == 2}))
    with suppress(InputError, ValueError):
        rows = _decode_flags(read_array(file, "relation_structure_encoded"), PGM_COLUMNS)
        return tuple(sorted({f"{row[0]} {row[1]}: {row[2]}" for row in rows if len(row) == 3}))
    return ()


def _decode_flags(flags: np.ndarray, columns: Sequence[str]) -> list[list[str]]:
    rows = flags.reshape(-1, len(columns)).tolist()
    return [[name for name, flag in zip(columns, row) if flag] for row in rows]
