import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from imagery_solver import MatrixProblem, check, solve
from imagery_solver.generate.matrix import LAYOUTS, generate_pgm, generate_raven
from imagery_solver.perception.polygons.detection import detect_polygons
from imagery_solver.perception.preprocessing import erase_dividers

QUICK_SETTINGS = settings(max_examples=12, deadline=None, derandomize=True)
problems = st.builds(generate_raven, st.integers(0, 1000), st.sampled_from(sorted(LAYOUTS)))


# Under 160 px, the sizes of an inner grid's figures differ by less than a pixel.
@pytest.mark.parametrize(
    ("layout", "size"),
    [(layout, size) for layout in LAYOUTS for size in (200 if "in_dis" in layout else 112, 160, 300)],
)
def test_every_layout_is_solved_at_several_sizes(layout, size):
    for seed in range(3):
        generated = generate_raven(seed, layout, size)
        assert solve(generated.problem).answer == generated.answer


@pytest.mark.parametrize("layout", LAYOUTS)
def test_mesh_lines_have_separate_rules(layout):
    generated = generate_raven(1, layout, mesh=True)
    solution = solve(generated.problem)
    assert solution.answer == generated.answer
    assert "guides" in solution.rule.names


@pytest.mark.parametrize("seed", range(8))
def test_generated_pgm_problems_are_solved(seed):
    generated = generate_pgm(seed)
    assert solve(generated.problem).answer == generated.answer


def test_small_filled_polygon_with_aliased_contour_is_detected():
    large = np.full((320, 320), 255, np.uint8)
    cv2.polylines(large, np.array([[[0, 0], [320, 320]], [[0, 320], [320, 0]]]), False, 0, 5)
    cv2.polylines(large, np.array([[[160, 0], [320, 160], [160, 320], [0, 160]]]), True, 0, 5)
    for centre in (160, 80), (80, 160), (240, 240):
        cv2.circle(large, centre, 24, 90, -1)
    cv2.fillPoly(large, np.array([[[160, 212], [132, 268], [188, 268]]]), 0)
    jagged = cv2.resize(large, (80, 80), interpolation=cv2.INTER_AREA).repeat(2, 0).repeat(2, 1)
    assert np.bincount(detect_polygons(np.array([jagged] * 16)).figures.panel).tolist() == [4] * 16


@QUICK_SETTINGS
@given(problems)
def test_the_printed_rule_parses_back_and_gives_the_same_answer(generated):
    solution = solve(generated.problem)
    checked = check(generated.problem, str(solution.rule))
    assert (checked.answer, checked.rule) == (solution.answer, solution.rule)


@QUICK_SETTINGS
@given(problems, st.permutations(range(8)))
def test_probabilities_are_invariant_to_choice_order(generated, order):
    first = solve(generated.problem)
    second = solve(MatrixProblem(generated.panels[:8], generated.panels[8:][order]))
    assert second.probabilities == pytest.approx(np.array(first.probabilities)[order], abs=1e-3)


@QUICK_SETTINGS
@given(problems, st.integers(0, 7))
def test_answer_is_invariant_to_duplicate_distractors(generated, wrong):
    wrong = wrong if wrong != generated.answer else (wrong + 1) % 8
    assert (
        solve(
            MatrixProblem(generated.panels[:8], [*generated.panels[8:], *[generated.panels[8 + wrong]] * 6])
        ).answer
        == generated.answer
    )


@pytest.mark.parametrize(
    "layout", ["center_single", "distribute_four", "left_center_single_right_center_single"]
)
def test_answer_is_invariant_to_180_degree_rotation(layout):
    generated = generate_raven(4, layout)
    rotated = np.rot90(generated.panels, 2, axes=(1, 2))
    assert solve(MatrixProblem(rotated[:8], rotated[8:])).answer == generated.answer


def test_explanation_names_column_rules():
    generated = generate_raven(2, "left_center_single_right_center_single")
    solution = solve(MatrixProblem(generated.panels[[0, 3, 6, 1, 4, 7, 2, 5]], generated.panels[8:]))
    assert solution.answer == generated.answer
    assert "Down each column" in solution.explanation


@pytest.mark.parametrize("layout", LAYOUTS)
def test_drawn_panel_is_chosen_over_the_distractors(layout):
    generated = generate_raven(5, layout)
    wrong = np.delete(generated.panels[8:], generated.answer, axis=0)
    drawn = solve(generated.problem).draw()
    assert solve(MatrixProblem(generated.panels[:8], [*wrong, drawn])).answer == 7


def test_explanation_names_layers_and_violations():
    generated = generate_raven(0, "in_distribute_four_out_center_single")
    explanation = solve(generated.problem).explanation
    assert explanation.startswith(
        f"Choice {generated.answer + 1} of 8, counting from 1. Along each row: the outer figure's"
    )
    assert "the inner figures'" in explanation
    assert "the wrong" in explanation


def test_solve_does_not_mutate_input_panels():
    generated = generate_raven(0, "left_center_single_right_center_single")
    before = generated.panels.copy()
    solve(generated.problem).draw()
    assert np.array_equal(generated.panels, before)


def test_regular_figures_need_no_slow_import():
    program = (
        "import sys, imagery_solver, imagery_solver.generate.matrix as matrix;"
        "imagery_solver.solve(matrix.generate_raven(0).problem);"
        "print(*{'numba', 'scipy', 'skimage', 'shapely', 'jinja2', 'rich'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout.strip() == b""
    )


def test_blurred_divider_leaves_no_unexplained_foreground():
    generated = generate_raven(0, "left_center_single_right_center_single")
    panels = np.array(
        [cv2.resize(p, None, fx=1.3, fy=1.3, interpolation=cv2.INTER_CUBIC) for p in generated.panels]
    )
    assert (erase_dividers(panels) < 128).any()
    assert detect_polygons(panels).is_complete


@pytest.mark.parametrize("colour", [(0, 0, 140), (200, 30, 30), (0, 0, 0)])
def test_solution_is_invariant_to_foreground_colour_and_coloured_noise(colour):
    def tint_panel(panel):
        return np.rint(255 - (255 - panel[..., None]) / 255 * (255 - np.array(colour))).astype(np.uint8)

    for seed in range(3):
        generated = generate_raven(seed=seed, layout="distribute_nine")
        context, choices = (
            [tint_panel(p) for p in side] for side in (generated.problem.context, generated.problem.choices)
        )
        choices[-1][1:5, 1:5] = 255, 150, 200
        solution = solve(MatrixProblem(context, choices))
        assert (solution.answer, solution.rule) == (generated.answer, solve(generated.problem).rule)
    if any(colour):
        assert np.abs(solution.draw().reshape(-1, 3).min(axis=0) - np.array(colour)).max() < 30


def test_coloured_foreground_is_one_colour_after_jpeg():
    def tint_and_compress(panel):
        tinted = np.rint(255 - (255 - panel[..., None]) * (1 - np.array([0, 60, 220]) / 255)).astype(np.uint8)
        return cv2.imdecode(cv2.imencode(".jpg", tinted, [cv2.IMWRITE_JPEG_QUALITY, 85])[1], cv2.IMREAD_COLOR)

    for seed in range(4):
        generated = generate_raven(seed=seed, layout="distribute_nine")
        solution = solve(
            MatrixProblem(
                [*map(tint_and_compress, generated.problem.context)],
                [*map(tint_and_compress, generated.problem.choices)],
            )
        )
        assert (solution.answer, solution.rule) == (generated.answer, solve(generated.problem).rule)
