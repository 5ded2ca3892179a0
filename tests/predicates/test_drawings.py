"""Each drawing concept, on synthetic figures at several rotations and scales."""

from cmath import rect
from itertools import pairwise
from math import pi

import pytest

from imagery_solver.engine.rule_files import load_vocabulary
from imagery_solver.engine.tables import ObjectTable
from imagery_solver.perception.geometry.line_graph import Drawing
from imagery_solver.perception.strokes import Stroke


def build_path(*corners):
    return [(a, b, 0.0) for a, b in pairwise(corners)]


def build_loop(*corners):
    return build_path(*corners, corners[0])


def build_polygon(sides):
    return build_loop(*(rect(1, 2 * pi * corner / sides) for corner in range(sides)))


# Edges, the concepts that are true of them, and concepts that are false.
CASES = {
    "square": (
        build_polygon(4),
        "is_closed is_convex is_doubly_symmetric has_four_lines has_quadrangle has_regular_part has_angle",
        "has_curve has_acute_angle has_obtuse_angle is_thin is_necked has_crossing has_triangle",
    ),
    "circle": (
        [(-1, 1, pi), (1, -1, pi)],
        "has_curve is_convex has_regular_part is_mirror_symmetric",
        "has_straight_line has_angle has_sector has_one_line",
    ),
    "sliver": (
        build_loop(0, 10, 7 + 1j),
        "is_thin has_triangle has_three_lines has_acute_angle has_obtuse_angle has_straight_line",
        "is_mirror_symmetric is_point_symmetric has_regular_part has_four_lines has_quadrangle",
    ),
    "zed": (
        build_path(0, 3, 3j, 3 + 3j),
        "is_point_symmetric",
        "is_mirror_symmetric is_doubly_symmetric is_closed",
    ),
    "quarter": (
        [*build_path(1j, 0, 1), (1, 1j, pi / 2)],
        "has_sector has_two_lines is_convex",
        "has_triangle",
    ),
    "segment": ([(1j, 1, 0.0), (1, 1j, pi / 2)], "has_one_line is_thin", "has_sector has_two_lines"),
    "bow tie": (
        build_loop(0, 2 + 2j, 2, 2j),
        "has_crossing has_two_parts has_two_equal_parts has_four_lines has_five_lines has_six_lines",
        "has_two_unequal_parts has_three_lines has_seven_lines is_convex is_necked",
    ),
    "fish": (build_loop(0, 4 + 3j, 4 - 2j, 1j), "has_two_unequal_parts", "has_two_equal_parts"),
    "touching": (
        build_loop(0, 4 + 1j, 4 - 1j, 0, -2 + 3j, -2 - 3j),
        "has_two_parts",
        "has_crossing has_five_lines",
    ),
    "hourglass": (
        build_loop(0, 6, 4 + 4j, 6 + 8j, 8j, 2 + 4j),
        "is_necked is_closed",
        "is_convex has_two_parts",
    ),
    "heptagon": (build_polygon(7), "has_seven_lines has_regular_part", "has_eight_lines is_point_symmetric"),
    "octagon": (build_polygon(8), "has_eight_lines", "has_nine_lines has_six_lines"),
    "nonagon": (build_polygon(9), "has_nine_lines", "has_ten_lines"),
    "decagon": (build_polygon(10), "has_ten_lines", "has_acute_angle"),
}


def build_scope(edges, factor=1):
    def transform_point(point):
        return (point * factor).real + 7, (point * factor).imag - 3

    drawing = Drawing(Stroke(transform_point(a), transform_point(b), sweep) for a, b, sweep in edges)
    return ObjectTable(
        load_vocabulary()["kinds"]["drawings"], [[drawing] if edges else []], load_vocabulary()
    )


@pytest.mark.parametrize("factor", [1 + 0j, rect(40, 0.7), rect(3, -2.2)])
@pytest.mark.parametrize("name", CASES)
def test_concepts_have_expected_truth_values(name, factor):
    edges, has, lacks = CASES[name]
    scope = build_scope(edges, factor)
    assert [concept for concept in has.split() if scope[concept] < 0.9] == []
    assert [concept for concept in lacks.split() if scope[concept] > 0.1] == []


def test_every_concept_has_a_true_and_a_false_case():
    for column in (1, 2):
        tested = {concept for case in CASES.values() for concept in case[column].split()}
        assert tested == {term.name for term in build_scope([]).get_terms("concepts")}


def test_borderline_angle_has_intermediate_truth():
    assert 0.2 < build_scope(build_path(1, 0, rect(1, pi * 86 / 180)))["has_acute_angle"] < 0.8


def test_blank_drawing_satisfies_no_concept():
    scope = build_scope([])
    assert not any(scope[term.name] for term in scope.get_terms("concepts"))
