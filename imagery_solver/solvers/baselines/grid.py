"""The lines of a matrix, and the result type that both baselines return."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class BaselineResult:
    scores: np.ndarray  # one per choice; higher is better
    is_confident: bool
    description: str  # a sentence on how the scores were obtained
    prediction: np.ndarray | None = None  # the bool mask predicted for the missing cell


def list_lines(shape: tuple[int, int], has_diagonals: bool) -> dict[str, list[list[int]]]:
    """Return the cell indices of each line of at least two cells, by direction.

    >>> list_lines((1, 3), has_diagonals=True)
    {'row': [[0, 1, 2]]}
    """
    cells = np.arange(shape[0] * shape[1]).reshape(shape)
    lines = {"row": cells, "column": cells.T}
    if has_diagonals and shape[0] == shape[1] > 2:
        for name, sign in (("diagonal", -1), ("antidiagonal", 1)):
            lines[name] = np.array([np.roll(row, sign * index) for index, row in enumerate(cells)]).T
    return {name: table.tolist() for name, table in lines.items() if table.shape[1] > 1}
