"""A user's concept or measurement takes part in all three puzzle types, and `exclude` removes a term."""

import subprocess
import sys

import cv2
import pytest

from imagery_solver import BongardProblem, InputError, MatrixProblem, OddOneOutProblem, check, solve
from tests.support.designed_matrices import DESIGNS, make_figure, render_panel

RULES = """
format: 1
concepts:
  listed: {of: shape, means: dent_count == 5 or dent_count == 8, says: listed, prior: 0.5}
"""
MEASUREMENTS = """
from imagery_solver import measurement

@measurement(of="shape")
def remainder(shape):
    return len(shape.dents) % 3
"""


def draw_flower(petal_count, index=0):
    return render_panel([make_figure(f"{petal_count} petals", 0.3 + 0.02 * (index % 5), rotation=25 * index)])


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "lobes.yaml").write_text(RULES)
    return tmp_path / "lobes.yaml"


def test_concept_is_searched_in_a_bongard_problem(rules):
    sides = ([*map(draw_flower, counts, range(6))] for counts in ((5, 8, 5, 8, 5, 8), (4, 6, 7, 9, 6, 7)))
    assert "listed" in solve(BongardProblem(*sides), rules=rules).rule.names


def test_concept_is_searched_in_odd_one_out(rules):
    solution = solve(OddOneOutProblem([*map(draw_flower, (5, 8, 8, 6, 5, 8, 5), range(7))]), rules=rules)
    assert solution.answer == 3 and "listed" in solution.rule.names


def test_concept_is_searched_in_a_matrix(rules):
    cells = [*map(draw_flower, (5, 8, 8, 4, 7, 6, 8, 5), (3, 0, 4, 1, 2, 2, 0, 8))]
    problem = MatrixProblem(cells, [*map(draw_flower, (4, 6, 8, 7))])
    assert check(problem, "rows(constant, some(listed))", rules).answer == 2
    assert solve(problem, rules=rules).answer == 2


def test_command_searches_a_measurement_that_has_no_rule_file(tmp_path):
    (tmp_path / "mine.py").write_text(MEASUREMENTS)
    for side, counts in (("left", (5, 8, 5, 8, 5, 8)), ("right", (4, 6, 7, 9, 6, 7))):
        (tmp_path / "problem" / side).mkdir(parents=True)
        for index, count in enumerate(counts):
            cv2.imwrite(str(tmp_path / "problem" / side / f"{index}.png"), draw_flower(count, index))
    command = [sys.executable, "-m", "imagery_solver", "solve", "problem", "--measurements", "mine.py"]
    assert "remainder(figures)" in subprocess.check_output(command, cwd=tmp_path, text=True)


def test_excluded_relation_is_not_used():
    problem = DESIGNS["union"].build_problem()[0]
    assert "union" in solve(problem).rule.names
    assert "union" not in solve(problem, exclude="set_operations").rule.names


def test_unknown_excluded_name_is_an_input_error():
    with pytest.raises(InputError, match="unoin"):
        solve(DESIGNS["union"].build_problem()[0], exclude="unoin")
