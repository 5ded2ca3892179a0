"""Each primitive of the rule language, on one scene whose values are known."""

from math import hypot, log

import pytest

from imagery_solver.engine.parser import Rule
from imagery_solver.predicates.primitives import PRIMITIVES, Numbers
from imagery_solver.predicates.registry import list_measurements
from tests.support.designed_matrices import make_figure, render_panel
from tests.support.scenes import build_evaluator

FIGURES = [
    *(make_figure("circle", 0.06, complex(x, -0.35), fill=0) for x in (-0.35, 0, 0.35)),
    make_figure("triangle", 0.12, -0.35),
    make_figure("square", 0.12, 0),
    make_figure("pentagon", 0.12, 0.35),
    make_figure("oval", 0.14, 0.3j, fill=0),
]
# Each primitive's expressions, with their expected values.
CASES = {
    "some": {"some(triangle)": 1, "some(hexagon)": 0},
    "every": {"every(circle, solid)": 1, "every(solid, circle)": 0},
    "count": {"count(circle)": 3, "count(hexagon)": 0},
    "mean": {"mean(y, circle)": 0.85, "sides(outline)": 4},
    "least": {"least(sides, outline)": 3},
    "most": {"most(x, circle)": 0.85},
    "spread": {"spread(x, circle)": 0.7, "spread(size, circle)": log(1)},
    "total": {"total(sides, outline)": 12},
    "distinct": {"distinct(y, figures)": 3, "distinct(sides, outline)": 3},
    "even": {"even(sides(square))": 1, "even(count(circle))": 0},
    "odd": {"odd(sides(square))": 0, "odd(count(circle))": 1},
    "abs": {"abs(sides(triangle) - sides(pentagon))": 2},
    "ramp": {"ramp(count(circle), 2, 6)": 0.25},
    "mutual": {"mutual(identical, circle)": 1, "mutual(identical, solid)": 0},
    "pair_count": {"pair_count(level_with, figures)": 6},
    "class_count": {"class_count(level_with, figures)": 3},
    "largest_class": {"largest_class(level_with, figures)": 3},
    "smallest_class": {"smallest_class(level_with, figures)": 1},
    "implies": {"implies(identical, level_with, figures)": 1, "implies(level_with, identical, figures)": 0},
    "excludes": {"excludes(over, identical, figures)": 1, "excludes(level_with, identical, figures)": 0},
    "least_pair": {"least_pair(separation, circle)": 0.35},
    "most_pair": {"most_pair(separation, circle)": 0.7},
    "most_related": {"most_related(separation, identical, figures)": 0.7},
    "spread_related": {"spread_related(separation, identical, figures)": log(2)},
    "worst_match": {"worst_match(separation, solid)": 0.65},
    "distance": {"distance(triangle, lowest(figures))": hypot(0.35, 0.3)},
    "direction": {"direction(lowest(figures), square)": 90},
    "clockwise": {
        "clockwise(triangle, pentagon, lowest(figures))": 1,
        "clockwise(pentagon, triangle, lowest(figures))": 0,
    },
    "between": {"between(triangle, square, pentagon)": 1, "between(square, triangle, pentagon)": 0},
    "equidistant": {"equidistant(triangle | pentagon, square)": 1, "equidistant(circle, square)": 0},
    "halved": {"halved(triangle | pentagon, lowest(figures))": 1, "halved(circle, lowest(figures))": 0},
    "separable": {"separable(circle, outline)": 1, "separable(solid, outline)": 0},
}


@pytest.fixture(scope="module")
def evaluator():
    return build_evaluator(render_panel(FIGURES))


def test_every_primitive_has_a_case():
    list_measurements()  # imports every module that registers one
    assert CASES.keys() == PRIMITIVES.keys()


@pytest.mark.parametrize(("text", "expected"), [item for cases in CASES.values() for item in cases.items()])
def test_primitive_has_the_expected_value(evaluator, text, expected):
    value = evaluator.evaluate_node(Rule(text).tree)
    values = value.values if isinstance(value, Numbers) else evaluator.evaluate_statement(Rule(text).tree)
    assert values.item() == pytest.approx(expected, rel=0.02, abs=0.03)
