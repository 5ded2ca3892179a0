"""The labelled image and the prompt with which `export` presents a problem."""

from collections.abc import Sequence
from math import ceil
from string import ascii_uppercase
from typing import NamedTuple

import cv2
import numpy as np

from ..errors import InputError
from ..formats.datasets.panel_references import list_panel_groups
from ..images.arrays import to_rgb
from ..problems import BongardProblem, MatrixProblem, Problem

MAX_OPTIONS_PER_ROW = 4
FRAME_GREY = 96
SHEET_PROMPT = (
    "The image shows a visual puzzle with answer choices. Find the rule, and select the correct choice. "
    'End your reply with "Answer: X", where X is the number or letter of that choice.'
)


class _Cell(NamedTuple):
    """A position on the sheet, in units of the cell pitch."""

    column: float
    row: float
    caption: str = ""


def list_option_labels(problem: Problem) -> list[str]:
    if isinstance(problem, BongardProblem):
        return ["left", "right"]
    if (count := len(list_panel_groups(problem)[-1])) > len(ascii_uppercase):
        raise InputError(f"it has {count} choices: expected at most {len(ascii_uppercase)}")
    return list(ascii_uppercase[:count])


def format_prompt(problem: Problem, is_split: bool) -> str:
    """Return the instruction for `problem`, shown as one image or, if `is_split`, as one image per panel."""
    labels = list_option_labels(problem)
    label_range = f"{labels[0]} to {labels[-1]}"
    if isinstance(problem, MatrixProblem):
        rows, columns = problem.shape
        row, column = divmod(problem.missing, columns)
        layout = (
            f"The first {len(problem.context)} images are the cells of a {rows}x{columns} grid "
            f"in reading order, without the cell in row {row + 1}, column {column + 1}. "
            f"The others are the choices {label_range}."
            if is_split
            else f"The image shows a {rows}x{columns} grid with one gap, and the choices {label_range}."
        )
        question = "Which choice completes the pattern?"
    elif isinstance(problem, BongardProblem):
        layout = (
            f"The first {len(problem.positives)} images are the left group, "
            f"the next {len(problem.negatives)} are the right group, and the last is the query."
            if is_split
            else "The image shows a left group of panels, a right group, and a query below them."
        )
        question = (
            "The left group follows a rule that the right group does not. To which does the query belong?"
        )
    else:
        layout = (
            f"The images are the panels {label_range}."
            if is_split
            else f"The image shows the panels {label_range}."
        )
        question = "All but one follow the same rule. Which is the odd one out?"
    return f'{layout} {question} End your reply with "Answer: X", where X is one of {", ".join(labels)}.'


def render_sheet(problem: Problem) -> tuple[np.ndarray, list[list[tuple[int, int, int, int]]]]:
    """Return a labelled uint8 image of `problem`, and each panel's (left, top, width, height) by group.

    Panels are copied unscaled, so cropping the boxes restores them exactly.
    """
    groups = list_panel_groups(problem)
    panels = [panel for group in groups for panel in group]
    height, width = np.max([panel.shape[:2] for panel in panels], axis=0).tolist()
    gap = max(24, max(height, width) // 5)
    cell_groups, missing_cell = _arrange_cells(problem, list(map(len, groups)))
    cells = [cell for group in cell_groups for cell in group] + ([missing_cell] if missing_cell else [])
    corners = {c: (gap + round(c.column * (width + gap)), gap + round(c.row * (height + gap))) for c in cells}
    right, bottom = np.max(list(corners.values()), axis=0).tolist()
    sheet = np.full((bottom + height + gap, right + width + gap, 3), 255, np.uint8)
    for cell, (left, top) in corners.items():
        cv2.rectangle(sheet, (left - 2, top - 2), (left + width + 1, top + height + 1), (FRAME_GREY,) * 3, 1)
        _draw_text(sheet, cell.caption, left + width // 2, top - gap // 2, gap // 2)
        if cell == missing_cell:
            _draw_text(sheet, "?", left + width // 2, top + height // 2, min(height, width) // 3)
    boxes = [
        [(*corners[cell], panel.shape[1], panel.shape[0]) for cell, panel in zip(group_cells, group)]
        for group_cells, group in zip(cell_groups, groups)
    ]
    for panel, (left, top, panel_width, panel_height) in zip(
        panels, (box for group in boxes for box in group)
    ):
        sheet[top : top + panel_height, left : left + panel_width] = to_rgb(panel)
    return sheet if any(panel.ndim == 3 for panel in panels) else sheet[..., 0].copy(), boxes


def _arrange_cells(problem: Problem, counts: Sequence[int]) -> tuple[list[list[_Cell]], _Cell | None]:
    """Return the cells of each panel group, and the missing cell of a matrix."""
    if isinstance(problem, BongardProblem):
        left, right = (
            _arrange_grid(counts[0], 2, 0, 0, ["left"]),
            _arrange_grid(counts[1], 2, 2.5, 0, ["right"]),
        )
        return [left, right, [_Cell(1.75, ceil(max(counts[:2]) / 2) + 0.25, "query")]], None
    labels = list_option_labels(problem)
    option_columns = ceil(len(labels) / ceil(len(labels) / MAX_OPTIONS_PER_ROW))
    if not isinstance(problem, MatrixProblem):
        return [_arrange_grid(len(labels), option_columns, 0, 0, labels)], None
    rows, columns = problem.shape
    indent = (option_columns - columns) / 2
    context = _arrange_grid(rows * columns, columns, max(indent, 0), 0, [])
    missing_cell = context.pop(problem.missing)
    return [
        context,
        _arrange_grid(len(labels), option_columns, max(-indent, 0), rows + 0.4, labels),
    ], missing_cell


def _arrange_grid(count: int, columns: int, left: float, top: float, captions: Sequence[str]) -> list[_Cell]:
    pitch = 1.15 if len(captions) > columns else 1  # keeps each caption nearer to its own row
    return [
        _Cell(left + n % columns, top + pitch * (n // columns), "".join(captions[n : n + 1]))
        for n in range(count)
    ]


def _draw_text(image: np.ndarray, text: str, centre_x: int, centre_y: int, text_height: int) -> None:
    font, thickness = cv2.FONT_HERSHEY_SIMPLEX, max(1, text_height // 8)
    scale = cv2.getFontScaleFromHeight(font, text_height, thickness)
    (width, height), _ = cv2.getTextSize(text, font, scale, thickness)
    origin = (centre_x - width // 2, centre_y + height // 2 - 2)
    cv2.putText(image, text, origin, font, scale, (0, 0, 0), thickness, cv2.LINE_AA)
