from random import Random

import numpy as np
import pytest

from imagery_solver import OddOneOutProblem, check, solve
from tests.support.designed_matrices import BLUE, GREEN, RED, make_figure, render_panel

SHAPES = ("triangle", "square", "heart", "star", "circle", "pentagon")


def draw_position(rng):
    return complex(rng.uniform(-0.15, 0.15), rng.uniform(-0.15, 0.15))


def draw_colour(rng, index, is_odd):
    size = rng.uniform(0.15, 0.3)
    return [make_figure(SHAPES[index], size, draw_position(rng), fill=BLUE if is_odd else RED)]


def draw_count(rng, index, is_odd):
    slots = rng.sample([complex(x, y) for x in (-0.3, 0, 0.3) for y in (-0.3, 0, 0.3)], 3 + is_odd)
    return [make_figure(rng.choice(SHAPES), rng.uniform(0.08, 0.12), slot, fill=GREEN) for slot in slots]


def draw_reflection(rng, index, is_odd):
    size = rng.uniform(0.2, 0.3)
    return [make_figure("flag", size, draw_position(rng), rng.uniform(0, 360), fill=0, mirror=is_odd)]


def draw_pair(rng, index, is_odd):
    offset = 0.25 * np.exp(1j * rng.uniform(0, 6))
    return [
        make_figure(SHAPES[index], rng.uniform(0.1, 0.2), offset),
        make_figure(SHAPES[index - is_odd], rng.uniform(0.1, 0.2), -offset),
    ]


def build_problem(draw_figures, answer, seed=0):
    rng = Random(seed)
    return OddOneOutProblem([render_panel(draw_figures(rng, n, n == answer), True) for n in range(6)])


@pytest.mark.parametrize("draw_figures", [draw_colour, draw_count, draw_reflection, draw_pair])
def test_odd_panel_is_found_in_any_order_and_by_its_rule_alone(draw_figures):
    problem = build_problem(draw_figures, 4)
    solution = solve(problem)
    assert solution.answer == 4 and solution.status != "no_rule"
    assert check(problem, solution.rule).answer == 4
    assert solve(OddOneOutProblem(problem.panels[::-1])).answer == 1


def test_identical_panels_have_no_rule():
    assert solve(OddOneOutProblem([render_panel([make_figure("star")])] * 5)).status == "no_rule"


def test_report_shows_the_rule(tmp_path):
    solution = solve(build_problem(draw_count, 2))
    solution.report(tmp_path / "report.html")
    assert "odd one out" in (tmp_path / "report.html").read_text()
