"""Tables of named shapes and their attributes, in the layout of the official ones."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from ...errors import InputError
from ...resources import shipped
from .programs import Action, Program

PROGRAM_TABLE = "human_designed_shapes.tsv"
ATTRIBUTE_TABLE = "human_designed_shapes_attributes.tsv"
_NAME_COLUMN, _MARKER_COLUMN = "shape function name", "if stamp"
_METADATA_COLUMNS = (_NAME_COLUMN, "super class", _MARKER_COLUMN)
_DIRECTORY_NAME = re.compile(r"[\w .+-]+")
_MAX_ACTION_SIZE = 100.0


@dataclass(frozen=True)
class Shape:
    name: str
    family: str  # shapes of one family are visually similar
    program: Program
    allows_styles: bool  # False if the shape is too small for markers
    attributes: dict[str, bool]  # an undefined attribute is left out


def read_shapes(directory: Path | None = None) -> dict[str, Shape]:
    """Read the two tables in `directory`, or beside it if it is a file. Default: the built-in ones."""
    directory = directory or shipped("data") / "logo-shapes"
    directory = directory.parent if directory.is_file() else directory
    try:
        labels = {row[_NAME_COLUMN]: row for row in _read_rows(directory / ATTRIBUTE_TABLE)}
        return {
            row[_NAME_COLUMN]: _parse_shape(row, labels.get(row[_NAME_COLUMN], {}))
            for row in _read_rows(directory / PROGRAM_TABLE)
        }
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
    except KeyError as error:
        raise InputError(f"a shape table in {directory} lacks the column {error}") from None
    except (ValueError, csv.Error) as error:
        raise InputError(f"cannot read the shape tables in {directory}: {error}") from None


def _read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", restval="")
        return [row for row in rows if row[_NAME_COLUMN].strip()]


def _parse_shape(row: dict[str, str], labels: dict[str, str]) -> Shape:
    action_texts, turns = row["set of base actions"].split(","), row["turn angles"].split("--")
    try:
        program = tuple(
            _parse_action(action_text.strip(), turn.strip())
            for action_text, turn in zip(action_texts, turns, strict=True)
        )
    except (ValueError, KeyError):
        raise ValueError(
            f"shape {row[_NAME_COLUMN]!r}: expected one turn such as L90 for each line_1.0 or arc_0.5_90"
        ) from None
    attributes = {
        name: value == "1"
        for name, value in labels.items()
        if name not in _METADATA_COLUMNS and value in ("0", "1")
    }
    for name in (row[_NAME_COLUMN], *attributes):
        if not _DIRECTORY_NAME.fullmatch(name or ""):
            raise ValueError(f"{name!r} cannot be part of a directory name")
    return Shape(
        row[_NAME_COLUMN], row["super class"], program, labels.get(_MARKER_COLUMN) != "0", attributes
    )


def _parse_action(action_text: str, turn: str) -> Action:
    _, size, sweep, *_ = f"{action_text}_0".split("_")
    action = Action(float(size), {"L": 1, "R": -1}[turn[:1]] * float(turn[1:]), float(sweep))
    if not (0 < action.size < _MAX_ACTION_SIZE and abs(action.turn) <= 180 and abs(action.sweep) <= 360):
        raise ValueError(action_text)
    return action
