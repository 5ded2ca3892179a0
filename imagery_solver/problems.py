"""The three types of problem. They hold pixels, and the labels that a sheet prints."""

import re
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import TypeAlias

from .errors import InputError
from .images.normalization import PanelLike, normalize_problem, to_panel_list

DEFAULT_SHAPES = {3: (2, 2), 8: (3, 3)}  # by the number of context panels


class MatrixProblem:
    """A grid of panels with one cell missing, and the `choices` for it, if any.

    `context` is the other cells in reading order. `shape` is (rows, columns): it may be omitted for 3 or 8
    panels, and is (1, n) for a series. An analogy A:B::C:? is a 2x2. `missing` is the missing cell's index in
    reading order, by default the last. `labels` are the choices' printed names, by default their numbers from
    1, and `none_label` is that of a text option such as "none of these".
    """

    def __init__(
        self,
        context: Iterable[PanelLike],
        choices: Iterable[PanelLike] = (),
        shape: tuple[int, int] | None = None,
        missing: int | None = None,
        labels: Iterable[str] | None = None,
        none_label: str | None = None,
    ) -> None:
        context = to_panel_list(context)
        self.shape = _validate_shape(len(context), parse_grid(shape))
        if missing is not None and not (isinstance(missing, Integral) and 0 <= missing <= len(context)):
            raise InputError(
                f"missing={missing!r} is out of range: expected an index from 0 to {len(context)}"
            )
        self.missing = len(context) if missing is None else int(missing)
        panels, _, self.is_inverted = normalize_problem([*context, *to_panel_list(choices)])
        self.context, self.choices = panels[: len(context)], panels[len(context) :]
        self.labels, self.none_label = _validate_labels(labels, len(self.choices)), none_label

    @property
    def has_default_labels(self) -> bool:
        return self.labels == _validate_labels(None, len(self.choices))

    def __repr__(self) -> str:
        return f"<MatrixProblem {self.shape[0]}x{self.shape[1]}, {len(self.choices)} choices>"


class OddOneOutProblem:
    """Three or more `panels`, of which all but one follow a rule. `labels` are their printed names."""

    def __init__(self, panels: Iterable[PanelLike], labels: Iterable[str] | None = None) -> None:
        panels = to_panel_list(panels)
        if len(panels) < 3:
            raise InputError(f"an odd-one-out problem needs at least 3 panels, not {len(panels)}")
        self.panels, _, self.is_inverted = normalize_problem(panels)
        self.labels = _validate_labels(labels, len(panels))

    def __repr__(self) -> str:
        return f"<OddOneOutProblem {len(self.panels)} panels>"


class BongardProblem:
    """Panels that follow a rule (the left side), panels that do not (the right), and panels to place."""

    def __init__(
        self,
        positives: Iterable[PanelLike],
        negatives: Iterable[PanelLike],
        queries: Iterable[PanelLike] = (),
    ) -> None:
        positives, negatives = to_panel_list(positives), to_panel_list(negatives)
        if min(len(positives), len(negatives)) < 2:
            raise InputError(f"each side needs at least 2 panels, not {len(positives)} and {len(negatives)}")
        examples, self.queries, self.is_inverted = normalize_problem([*positives, *negatives], queries)
        self.positives, self.negatives = examples[: len(positives)], examples[len(positives) :]

    def __repr__(self) -> str:
        return f"<BongardProblem {len(self.positives)}+{len(self.negatives)}, {len(self.queries)} queries>"


Problem: TypeAlias = MatrixProblem | BongardProblem | OddOneOutProblem


def parse_grid(grid: str | Sequence[int] | None) -> tuple[int, int] | None:
    """Return (rows, columns).

    >>> parse_grid("1x5")
    (1, 5)
    """
    if grid is None:
        return None
    text = str(grid) if isinstance(grid, str) or not isinstance(grid, Iterable) else "x".join(map(str, grid))
    match = re.fullmatch(r"\s*([1-9]\d?)\s*[x\u00d7,*]\s*([1-9]\d?)\s*", text, re.IGNORECASE)
    if not match or int(match[1]) * int(match[2]) < 2:
        raise InputError(f"a grid is rows x columns, such as 3x3 or 1x5, not {text!r}")
    return int(match[1]), int(match[2])


def _validate_shape(panels: int, shape: tuple[int, int] | None) -> tuple[int, int]:
    if shape is None:
        if panels not in DEFAULT_SHAPES:
            raise InputError(
                f"a matrix has 3 or 8 context panels, not {panels}; for a series give shape=(1, {panels + 1})"
            )
        return DEFAULT_SHAPES[panels]
    rows, columns = shape
    if panels < 2 or rows * columns != panels + 1:
        raise InputError(
            f"{panels} context panels and one missing cell do not make a {rows}x{columns} problem"
        )
    return rows, columns


def _validate_labels(labels: Iterable[str] | None, count: int) -> tuple[str, ...]:
    texts = tuple(map(str, range(1, count + 1) if labels is None else labels))
    if len(texts) != count:
        raise InputError(f"labels has {len(texts)} entries: expected one for each of the {count} choices")
    return texts
