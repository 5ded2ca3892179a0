"""Specialised scene concepts, each tested on several kinds of figure."""

from random import Random

import numpy as np
import pytest

from benchmarks.sketching import (
    RENDERERS,
    Figure,
    make_circle,
    make_direction,
    make_dot,
    make_polygon,
    make_polyline,
)
from imagery_solver import BongardProblem, solve
from imagery_solver.engine.parser import Rule
from tests.support.scenes import build_evaluator

CENTRE = 0.5 + 0.5j
ARC = 0.3 * np.exp(1j * np.radians(np.arange(50, 311, 10)))  # it opens to the right


def build_figure(points, degrees=0, **style):
    return Figure(CENTRE + np.array(points) * make_direction(-degrees), **style)


def is_satisfied(rule, figures):
    evaluator = build_evaluator(RENDERERS["large and clean"].draw(figures, Random(0)))
    return evaluator.evaluate_statement(Rule(rule).tree)[0] > 0.5


POINTERS = {
    "triangle": lambda rotation: [build_figure([0.35, -0.2 + 0.15j, -0.2 - 0.15j], rotation)],
    "block arrow": lambda rotation: [
        build_figure(
            [0.35, 0.1 + 0.22j, 0.1 + 0.08j, -0.3 + 0.08j, -0.3 - 0.08j, 0.1 - 0.08j, 0.1 - 0.22j],
            rotation,
            solid=True,
        )
    ],
    "drop": lambda rotation: [build_figure([0.38, *(ARC[1:-1] * 0.6)], rotation)],
    "line arrow": lambda rotation: [
        build_figure([-0.35, 0.35], rotation, closed=False),
        build_figure([0.2 + 0.13j, 0.35, 0.2 - 0.13j], rotation, closed=False),
    ],
}


@pytest.mark.parametrize("name", POINTERS)
def test_figure_with_a_tip_has_one_pointing_direction(name):
    directions = {"right": 0, "up": 90, "left": 180, "down": 270}
    for word, rotation in directions.items():
        assert [
            each for each in directions if is_satisfied(f"some(points_{each})", POINTERS[name](rotation + 8))
        ] == [word]


@pytest.mark.parametrize(
    "figure", [make_polygon(CENTRE, 0.3, 4), make_polygon(CENTRE, 0.3, 5), make_circle(CENTRE, 0.3)]
)
def test_regular_figure_has_no_pointing_direction(figure):
    assert not is_satisfied("some(points_up | points_down | points_left | points_right)", [figure])


@pytest.mark.parametrize(
    "hollow",
    [
        build_figure(ARC, closed=False),
        build_figure([*ARC, 0], solid=True),
        build_figure([*ARC, *(ARC[::-1] * 0.6)]),
    ],
)
def test_concave_figures_have_a_facing_side(hollow):
    assert is_satisfied("every(dot, facing(largest(figures)))", [hollow, make_dot(0.92 + 0.5j)])
    assert is_satisfied("every(dot, behind(largest(figures)))", [hollow, make_dot(0.08 + 0.5j)])


@pytest.mark.parametrize("inside", [[], [make_polyline(0.2 + 0.5j, 0.8 + 0.5j)]])
def test_weight_right_ignores_interior_lines(inside):
    box = build_figure([-0.3 - 0.3j, 0.3 - 0.3j, 0.3 + 0.3j, -0.3 + 0.3j])
    shadow = build_figure([0.27 - 0.3j, 0.3 - 0.3j, 0.3 + 0.3j, 0.27 + 0.3j], solid=True)
    assert is_satisfied("weight_right(figures) > 0.3", [box, shadow, *inside])
    assert not is_satisfied("weight_right(figures) > 0.3", [box, *inside])


def test_concurrent_applies_to_lines_and_ellipses():
    oval = 0.11 * np.cos(np.linspace(0, 6.2, 30)) + 0.035j * np.sin(np.linspace(0, 6.2, 30))
    for shape in (np.array([-0.1, 0.1]), oval):
        aimed = [build_figure(0.3 + shape, rotation, closed=len(shape) > 2) for rotation in (10, 130, 240)]
        misaligned = [*aimed[:2], build_figure(0.3 + shape * 1j, 240, closed=len(shape) > 2)]
        assert is_satisfied("every(group(figures), concurrent)", aimed)
        assert not is_satisfied("every(group(figures), concurrent)", misaligned)


def test_solved_relation_selects_its_target_figure():
    rng = Random(0)
    around = np.linspace(0, 2 * np.pi, 40)

    def draw_panel(left):
        heading = make_direction(rng.uniform(0, 360))
        at = CENTRE - 0.2 * heading + 0.05 * make_direction(rng.uniform(0, 360))
        figures = [
            Figure(at + heading * (0.15 * np.cos(around) + 0.06j * np.sin(around))),
            make_circle(
                at + heading * rng.uniform(0.35, 0.45) * make_direction(0 if left else rng.choice([-35, 35])),
                0.03,
                True,
            ),
            make_circle(at + heading * rng.uniform(0.25, 0.3) * make_direction(rng.choice([-75, 75])), 0.05),
        ]
        return RENDERERS["large and clean"].draw(figures, rng)

    problem = BongardProblem(*([draw_panel(left) for _ in range(6)] for left in (True, False)))
    assert str(solve(problem).rule) == "every(dot, on_axis_of(ellipse))"
