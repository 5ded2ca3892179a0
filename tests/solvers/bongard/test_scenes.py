"""Bongard problems of synthetic scenes, from pixels to explanations."""

from random import Random

import cv2
import numpy as np
import pytest

from benchmarks.sketching import RENDERERS, make_polygon, make_random_shape, sample_position, sample_positions
from imagery_solver import BongardProblem, InputError, check, measurement, solve
from imagery_solver.predicates.registry import MEASUREMENTS, USER_SUBJECTS
from tests.support.bongard_problems import draw_problem

RAGGED = RENDERERS["small and ragged"]


def draw_nested_sides(count=6, renderer=RAGGED):
    """Return `count` panels of a triangle in a circle and `count` of the reverse, each with a distractor."""
    rng = Random(3)

    def draw_panel(inner, outer):
        centre = complex(0.36, rng.uniform(0.36, 0.64))
        beside = make_random_shape(
            rng, complex(0.86, rng.uniform(0.15, 0.85)), 0.09, "square", rng.random() < 0.5
        )
        return renderer.draw(
            [
                make_random_shape(rng, centre, 0.33, outer),
                make_random_shape(rng, centre, rng.uniform(0.09, 0.11), inner),
                beside,
            ],
            rng,
        )

    return [draw_panel("triangle", "circle") for _ in range(count)], [
        draw_panel("circle", "triangle") for _ in range(count)
    ]


@pytest.mark.parametrize("renderer", ["small and ragged", "small and thin"])
@pytest.mark.parametrize(
    ("name", "left", "right"),
    [
        ("even_number", "is even", "is odd"),
        ("more_dots_than_lines", "more dots than straight lines", "fewer dots than straight lines"),
        ("three_clusters", "there are 3 clusters", "there are 2 clusters"),
        ("inner_like_outer", "are the same shape", "are not the same shape"),
        ("rays_all_round", "is unchanged by a turn", "is not unchanged by a turn"),
    ],
)
def test_rule_describes_both_sides_and_round_trips(name, left, right, renderer):
    problem = draw_problem(name, RENDERERS[renderer], query_count=1)
    solution = solve(problem)
    left_sentence, right_sentence = solution.details.findings[0].sentence.split(" Right: ")
    assert left in left_sentence and right in right_sentence
    assert solution.confident
    assert solution.labels == check(problem, str(solution.rule)).labels == (True, False)


def test_rule_is_invariant_to_example_order_and_scale():
    problem = draw_problem("dot_at_the_centre", RAGGED)
    left, right = (
        [cv2.resize(panel, None, fx=1.3, fy=1.3, interpolation=cv2.INTER_CUBIC) for panel in side[::-1]]
        for side in (problem.positives, problem.negatives)
    )
    assert solve(BongardProblem(left, right)).rule == solve(problem).rule


def test_one_outlier_is_tolerated_and_named():
    rng = Random(0)
    left, right = (
        [
            RAGGED.draw(
                [make_random_shape(rng, centre, 0.1) for centre in sample_positions(rng, count, 0.45)], rng
            )
            for count in counts
        ]
        for counts in ([2, 2, 2, 3, 2, 2, 2, 2], [3] * 8)
    )
    solution = solve(BongardProblem(left, right))
    assert str(solution.rule) == "count(figures) == 2"
    assert "Left panel 4 (counting from 1) does not fit" in solution.explanation


def test_mixed_sides_get_no_confident_rule():
    left, right = draw_nested_sides()
    solution = solve(BongardProblem(left[:3] + right[:3], left[3:] + right[3:]))
    assert not solution.confident
    assert solution.explanation.startswith("No rule found. The nearest miss")


@pytest.mark.parametrize(("left_count", "right_count"), [(2, 2), (2, 5), (14, 11)])
def test_sides_of_any_size_are_solved(left_count, right_count):
    rng = Random(1)
    solid, outlined = (
        [
            RAGGED.draw(
                [make_random_shape(rng, sample_position(rng, 0.35), rng.uniform(0.1, 0.3), solid=fill)], rng
            )
            for _ in range(count + 1)
        ]
        for fill, count in ((True, left_count), (False, right_count))
    )
    assert solve(BongardProblem(solid[1:], outlined[1:], [solid[0], outlined[0]])).labels == (True, False)


@pytest.mark.parametrize("shade", [0, 255])
def test_blank_panels_have_no_rule(shade):
    blank = [np.full((40, 60), shade, np.uint8)] * 3
    assert not solve(BongardProblem(blank, blank, blank[:1])).confident


def test_check_marks_objects_and_describes_the_right_side():
    solution = check(BongardProblem(*draw_nested_sides()), "some(triangle & inside(circle))")
    assert solution.confident
    assert solution.explanation == (
        "Left: there is a triangle inside the circle. Right: there is a circle inside the triangle."
    )
    assert [mark.label for mark in solution.details.marks[0]] == ["triangle inside the circle"]


@pytest.fixture
def registry():
    known = dict(MEASUREMENTS.get("shape", {}))
    yield
    for name in {"tallness", "broken"} - known.keys():
        MEASUREMENTS["shape"].pop(name, None)
        USER_SUBJECTS.pop(name, None)


def test_user_measurement_and_concept_are_searched(tmp_path, registry):
    @measurement(of="shape")
    def tallness(shape):
        width, height = np.ptp(shape.points, axis=0)
        return height / width

    (tmp_path / "my.yaml").write_text(
        "format: 1\nconcepts: {tall: {of: shape, means: tallness > 1, says: tall, prior: 1}}"
    )
    rng = Random(2)
    left, right = (
        [
            RAGGED.draw([make_polygon(sample_position(rng, 0.4), rng.uniform(0.2, 0.35), sides, turn)], rng)
            for sides in (3, 6) * 3
        ]
        for turn in (0, 30)
    )
    problem = BongardProblem(left[::2] + right[1::2], left[1::2] + right[::2])
    assert check(problem, "tallness(figures) > 1").confident
    assert solve(problem, rules=tmp_path / "my.yaml").explanation.startswith("Left: the figure is tall.")


def test_non_numeric_measurement_raises_input_error(registry):
    @measurement(of="shape")
    def broken(shape):
        return "wide"

    with pytest.raises(InputError, match="broken gave 'wide'"):
        check(BongardProblem(*draw_nested_sides(2)), "broken(figures) > 1")


def test_wrong_rule_is_negated_for_the_right_without_a_contrast():
    [finding] = check(BongardProblem(*draw_nested_sides()), "count(circle) == 1").details.findings
    assert finding.sentence == "Left: there is 1 circle. Right: there is other than 1 circle."
