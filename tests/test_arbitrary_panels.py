"""Any panels give a solution or an InputError."""

import os
from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from imagery_solver import BongardProblem, InputError, MatrixProblem, OddOneOutProblem, solve

SETTINGS = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 25)), derandomize=True, deadline=None, database=None
)
METHODS = ("auto", "auto", "auto", "affine", "fractal")
KINDS = ("blank", "black", "dots", "collinear", "lines", "segments", "border", "noise", "polygons", "rings")


def draw_panel(kind, shape, stroke_width, rng):
    panel = np.full(shape, 0 if kind == "black" else 255, np.uint8)
    height, width = shape[:2]
    if kind == "noise":
        panel[rng.random((height, width)) < rng.choice([0.002, 0.05, 0.5])] = 0
    start, step = rng.integers(0, (width, height)), rng.integers(-9, 10, 2)
    for index in range(rng.integers(1, 7)):
        colour = rng.choice([0, 0, 0, 100, 220], 3).tolist()
        points = rng.integers(0, (width, height), (rng.integers(3, 7), 2)).astype(np.int32)
        first, second = points[:2].tolist()
        if kind in ("dots", "collinear"):
            centre = first if kind == "dots" else (start + index * step).tolist()
            cv2.circle(panel, centre, stroke_width - 1, colour, cv2.FILLED)
        elif kind in ("lines", "segments"):
            cv2.line(
                panel, first, second if kind == "lines" else (points[0] + step).tolist(), colour, stroke_width
            )
        elif kind == "border":
            cv2.rectangle(
                panel, (0, 0), (first[0], height - 1), colour, rng.choice([-1, stroke_width]).item()
            )
        elif kind == "polygons":
            cv2.drawContours(panel, [points], 0, colour, rng.choice([-1, stroke_width]).item())
        elif kind == "rings":
            cv2.circle(panel, (width // 2, height // 2), first[0] // 2, colour, stroke_width)
    return panel


@st.composite
def draw_panels(draw, count):
    height = draw(st.sampled_from([8, 9, 24, 64, 100, 160]))
    shape = height, draw(st.sampled_from([height, height, 8, 150])), *draw(st.sampled_from([(), (), (3,)]))
    kinds = draw(st.lists(st.sampled_from(KINDS), min_size=1, max_size=3))
    stroke_width, rng = draw(st.sampled_from([1, 2, 6])), np.random.default_rng(draw(st.integers(0, 2**32)))
    distinct = [draw_panel(rng.choice(kinds), shape, stroke_width, rng) for _ in range(count)]
    if draw(st.booleans()):  # repeated panels make rules hold, which reaches the explanation and the renderer
        return [distinct[index % 3] for index in range(count)]
    return distinct


@SETTINGS
@given(
    st.sampled_from([(2, 2), (3, 3), (1, 4)]),
    st.sampled_from([0, 1, 4]),
    st.sampled_from(METHODS),
    draw_panels(12),
    st.data(),
)
def test_arbitrary_matrix_gives_solution_or_input_error(shape, choice_count, method, panels, data):
    context_count = shape[0] * shape[1] - 1
    missing = context_count - data.draw(st.integers(0, context_count))
    with suppress(InputError):
        solution = solve(
            MatrixProblem(panels[:context_count], panels[context_count:][:choice_count], shape, missing),
            method,
        )
        assert solution.explanation and len(solution.probabilities) == choice_count
        assert np.isfinite(solution.probabilities).all()
        solution.draw()


@SETTINGS
@given(st.sampled_from([2, 4]), draw_panels(5), st.data())
def test_arbitrary_bongard_problem_gives_solution_or_input_error(side_count, left, data):
    right = data.draw(draw_panels(5))
    with suppress(InputError):
        solution = solve(BongardProblem(left[:side_count], right[:side_count], [left[-1], right[-1]]))
        assert solution.explanation and len(solution.labels) == 2
        assert np.isfinite(solution.probabilities).all()


@SETTINGS
@given(st.sampled_from([3, 6]), draw_panels(6))
def test_arbitrary_odd_one_out_problem_gives_solution_or_input_error(panel_count, panels):
    with suppress(InputError):
        solution = solve(OddOneOutProblem(panels[:panel_count]))
        assert solution.explanation and 0 <= solution.answer < panel_count
        assert np.isfinite(solution.probabilities).all()


@pytest.mark.parametrize("missing", range(4))
def test_two_by_two_without_choices_is_drawn_for_any_missing_cell(missing):
    panels = [draw_panel("polygons", (64, 64), 2, np.random.default_rng(seed)) for seed in range(3)]
    assert solve(MatrixProblem(panels, missing=missing)).draw().shape == (64, 64)
