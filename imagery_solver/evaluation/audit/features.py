"""A user's own features and labels, for AFLite."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from ...errors import InputError
from ...formats.datasets.tables import ID_COLUMNS, Row, parse_integer, read_table

LABEL_COLUMNS = ("label", "answer", "target", "class", "y")


class LabeledFeatures(NamedTuple):
    ids: list[str]
    features: np.ndarray
    labels: np.ndarray


def read_features(path: Path) -> LabeledFeatures:
    """Read an .npz with `features`, `labels` and maybe `ids`, or a table of `id`, `label` and numbers."""
    labeled_features = (
        _read_npz_features(path) if path.suffix.lower() in (".npz", ".npy") else _read_table_features(path)
    )
    ids, counts = np.unique(labeled_features.ids, return_counts=True)
    if (counts > 1).any():
        raise InputError(f"{path}: the id {str(ids[counts.argmax()])!r} is given twice")
    return labeled_features


def _read_npz_features(path: Path) -> LabeledFeatures:
    try:
        with np.load(path, allow_pickle=False) as file:
            features, labels = file["features"].astype(np.float32), np.atleast_1d(file["labels"])
            ids = file["ids"].astype(str) if "ids" in file else np.arange(len(labels)).astype(str)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except (KeyError, ValueError, TypeError, EOFError, BadZipFile):
        raise InputError(
            f"{path}: expected an .npz with the arrays `features` (numbers) and `labels`, neither pickled"
        ) from None
    if ids.shape != labels.shape[:1]:
        raise InputError(f"{path}: {ids.size} ids for {len(labels)} labels")
    return LabeledFeatures(ids.tolist(), features, labels)


def _read_table_features(path: Path) -> LabeledFeatures:
    ids, labels, features, columns = [], [], [], None
    for row in read_table(path, {"id": ID_COLUMNS, "label": LABEL_COLUMNS}):
        if not row["id"] or not row["label"]:
            raise row.build_error("the id or the label is empty")
        columns = columns or [title for title in row.titles if title not in ("id", "label")]
        features.append(
            np.array([number for column in columns for number in _parse_numbers(row, column)], np.float32)
        )
        if len(features[-1]) != len(features[0]):
            raise row.build_error(f"{len(features[-1])} features, where the first row has {len(features[0])}")
        number = parse_integer(row["label"])
        ids.append(row["id"])
        labels.append(row["label"].casefold() if number is None else str(number))
    return LabeledFeatures(ids, np.array(features), np.array(labels))


def _parse_numbers(row: Row, column: str) -> list[float]:
    """Return a cell's number, or the numbers of a JSON list."""
    with suppress(ValueError):
        if numbers := [float(word) for word in row[column].split()]:
            return numbers
    raise row.build_error(f"the feature {column!r} is {row[column]!r}, not a number with a decimal point")
