import pytest

from imagery_solver import MatrixProblem, check, solve
from tests.support.copied_matrices import (
    CELLS,
    FILL_OPERATIONS,
    SECTORS,
    STROKE_OPERATIONS,
    STYLES,
    build_fill_problem,
    build_stroke_problem,
    build_track_problem,
    build_transform_problem,
)


def assert_solved(problem, answer, expected_clause):
    solution = solve(problem)
    assert solution.answer == answer
    assert expected_clause in str(solution.rule)
    assert check(problem, expected_clause).answer == answer
    return solution


@pytest.mark.parametrize(("name", "style"), list(zip(STROKE_OPERATIONS, STYLES)))
def test_set_operation_on_strokes_survives_stretch_offset_and_stroke_width(name, style):
    assert_solved(*build_stroke_problem(name, 1, style), f"rows({name}, drawing(panel))")


@pytest.mark.parametrize(("seed", "name"), list(enumerate(FILL_OPERATIONS)))
def test_truth_table_on_lattice_cells_and_sectors_is_found(seed, name):
    assert_solved(*build_fill_problem(name, seed, STYLES[seed % 3]), f"rows({name}, drawing(fills))")


def test_rotation_composed_with_xor_is_found_and_reported(tmp_path):
    problem, answer = build_stroke_problem("xor", 1, "clean", first_factor=1j)
    solution = assert_solved(problem, answer, "rows(moved_first_xor(quarter_turn), drawing(panel))")
    assert len(solution.details.findings[0].pictures) == 1
    solution.report(tmp_path / "report.html")
    assert "turns a quarter clockwise" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("steps", [[(False, 90), (True, 0)], [(False, 60), (False, 120)]])
def test_different_transform_at_each_step_is_found(steps):
    assert_solved(*build_transform_problem(steps, 3, "scanned"), "rows(same_moves, drawing(panel))")


def test_series_with_oblique_rotation_is_continued():
    problem, answer = build_transform_problem([(False, 72)] * 4, 4, "ragged", row_count=1)
    assert_solved(problem, answer, "series(steady_rotation, drawing(panel))")


def test_rotated_copy_is_told_from_mirrored_copies():
    rotated, answer = build_transform_problem([(False, 130), (False, 70)], 5, "clean", row_count=1)
    mirrored, _ = build_transform_problem([(True, 20), (False, 70), (False, 110), (False, 40)], 5, "clean", 1)
    problem = MatrixProblem(rotated.context, [*mirrored.context[1:], rotated.choices[answer]], (1, 3))
    assert check(problem, "series(congruent, drawing(panel))").answer == 3


def test_choice_order_does_not_change_the_probabilities():
    problem, _ = build_stroke_problem("xor", 6, "clean", row_count=2)
    reversed_problem = MatrixProblem(problem.context, problem.choices[::-1], problem.shape)
    expected = check(problem, "rows(xor, drawing(panel))").probabilities
    assert check(reversed_problem, "rows(xor, drawing(panel))").probabilities[::-1] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("faces", "tracks", "style"),
    [
        (CELLS, [[0, 1, 2, 5, 8, 7], [3, 4, 5, 4, 3, 4]], "ragged"),  # round the rim, and bouncing
        (SECTORS, [[0, 1, 2, 3, 4], [6, 4, 2, 0, 6]], "scanned"),  # one hides the other in the third panel
        (SECTORS, [[0, 1, 3, 6, 2, 7], [5, 4, 3, 2, 1, 0]], "clean"),  # a growing step
    ],
)
def test_marks_on_independent_tracks_are_followed(faces, tracks, style):
    problem, answer = build_track_problem(faces, tracks, 7, style)
    assert_solved(problem, answer, "series(continuation, track_error(moving_marks))")
