"""Any cell of any grid may be the missing one."""

import cv2
import numpy as np
import pytest

from imagery_solver import MatrixProblem, solve
from tests.support.designed_matrices import DESIGNS, make_figure, render_panel


def count_differences(first, second):
    return np.count_nonzero(cv2.absdiff(cv2.blur(first, (9, 9)), cv2.blur(second, (9, 9))) > 60)


def build_cells(name):
    problem, answer = DESIGNS[name].build_problem()
    return [*problem.context, problem.choices[answer]]


@pytest.mark.parametrize("missing", [0, 4, 5, 6])
@pytest.mark.parametrize("name", ["shapes in a Latin square", "quarter turns", "xor around a steady centre"])
def test_missing_cell_is_chosen_and_drawn(name, missing):
    cells = build_cells(name)
    expected = cells.pop(missing)
    distractors = [cell for cell in cells if count_differences(cell, expected) > 300][:3]
    solution = solve(MatrixProblem(cells, [*distractors, expected], (3, 3), missing=missing))
    assert solution.answer == len(distractors)
    assert count_differences(solution.draw(), expected) < 150


def test_latin_square_of_order_four():
    panels = [render_panel([make_figure(shape)]) for shape in ("heart", "star", "cross", "arrow")]
    cells = [panels[row ^ column] for row in range(4) for column in range(4)]
    assert solve(MatrixProblem(cells[:6] + cells[7:], panels, (4, 4), missing=6)).answer == 1 ^ 2
