"""The lines of cells that run through a grid in each direction.

A line is a tuple of panel indices. Observed cells are numbered in reading order, and the missing cell has
the next index, wherever it lies.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

Line = tuple[int, ...]
WINDOW_LENGTH = 3
MIN_INTERLEAVED_LENGTH = 5  # cells of a series
# Directions of a 3x3 grid, by the cells' reading order.
DIRECTIONS_3X3: dict[str, list] = {
    "antidiagonals": [(0, 5, 7), (2, 4, 6), (1, 3, 8)],
    "diagonals_across": [(3, 7, 2), (6, 1, 5), (0, 4, 8)],
    "antidiagonals_across": [(0, 7, 5), (6, 4, 2), (3, 1, 8)],
    "spiral": [(0, 1, 2, 5, 8, 7, 6, 3)],
    "outward": [(0, 1, 2), (0, 3, 4), (0, 3, 6), (1, 4, 5), (3, 4, 7), (4, 5, 8)],
}


@dataclass(frozen=True)
class Grid:
    """A grid of `shape` (rows, columns) whose cell number `missing`, in reading order, is not observed."""

    shape: tuple[int, int]
    missing: int

    @property
    def observed_count(self) -> int:
        """The number of observed cells, which is also the missing cell's panel index."""
        return self.shape[0] * self.shape[1] - 1

    @property
    def is_analogy(self) -> bool:
        return self.shape == (2, 2)

    @cached_property
    def panel_indices(self) -> np.ndarray:
        """Each cell's panel index, in an array of the grid's shape."""
        return np.insert(np.arange(self.observed_count), self.missing, self.observed_count).reshape(
            self.shape
        )

    def get_cell_number(self, panel_index: int) -> int:
        """Return a panel's position in reading order, from 0."""
        return (
            self.missing
            if panel_index >= self.observed_count
            else panel_index + (panel_index >= self.missing)
        )

    @cached_property
    def lines_by_direction(self) -> dict[str, list[Line]]:
        """Each direction's whole lines.

        Lines that partition the grid are rotated to end with the incomplete one.
        """
        directions = {}
        for name, cells in _list_cell_lines(*self.shape).items():
            lines = [tuple(self.panel_indices.take(line).tolist()) for line in cells]
            incomplete = [index for index, line in enumerate(lines) if self.observed_count in line]
            if len(incomplete) == 1:
                directions[name] = lines[incomplete[0] + 1 :] + lines[: incomplete[0] + 1]
            elif incomplete:
                directions[name] = lines
        return directions

    @cached_property
    def crossings(self) -> dict[str, list[tuple[Line, Line]]]:
        """For each pair of directions, the two lines through each cell, reordered to end in that cell.

        Observed cells whose lines contain the missing cell are left out.
        """
        if self.shape != (3, 3):
            return {}
        crossings = {}
        for pair in combinations(("rows", "columns", "diagonals", "antidiagonals"), 2):
            lines = [line for name in pair for line in self.lines_by_direction[name]]
            through = [
                [(*(other for other in line if other != cell), cell) for line in lines if cell in line]
                for cell in range(self.observed_count + 1)
            ]
            crossings["_and_".join(pair)] = [
                (first, second)
                for first, second in through
                if self.observed_count not in first[:2] + second[:2]
            ]
        return crossings


def split_into_windows(lines: list[Line]) -> list[Line]:
    """Return the runs of three successive cells of `lines`. A line of two cells is its own window."""
    return [
        line[start : start + WINDOW_LENGTH]
        for line in lines
        for start in range(max(1, len(line) - WINDOW_LENGTH + 1))
    ]


def _list_cell_lines(row_count: int, column_count: int) -> dict[str, list]:
    """Return each direction's lines as cell numbers in reading order."""
    cells = np.arange(row_count * column_count).reshape(row_count, column_count)
    order = cells.ravel()
    if min(cells.shape) == 1:
        interleaved = (
            {"alternate_cells": [order[::2], order[1::2]]} if len(order) >= MIN_INTERLEAVED_LENGTH else {}
        )
        return {"series": [order], **interleaved}
    lines: dict[str, list] = {"rows": list(cells), "columns": list(cells.T), "reading_order": [order]}
    if column_count > 2:
        lines["snake"] = [np.concatenate([row[:: (-1) ** number] for number, row in enumerate(cells)])]
        lines["row_ends"] = list(cells[:, [0, -1]])
    if row_count > 2:
        lines["column_ends"] = list(cells.T[:, [0, -1]])
    if min(cells.shape) > 2:
        lines["opposite_cells"] = [(cell, cells.size - 1 - cell) for cell in reversed(range(cells.size // 2))]
    if row_count == column_count:
        steps = np.arange(row_count)
        lines["diagonals"] = [cells[steps, (steps + shift + 1) % row_count] for shift in steps]
    if cells.shape == (3, 3):
        lines.update(DIRECTIONS_3X3)
    return lines
