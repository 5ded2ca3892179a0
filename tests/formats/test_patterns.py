import cv2
import numpy as np
import pytest

from imagery_solver import check, load, solve
from imagery_solver.formats.loading import read_problem
from imagery_solver.formats.sheets.patterns import NOTE
from tests.support.patterns import PATTERNS, RECTANGLE, render_pattern_sheet


def list_distractors(name):
    return [other for other in ("vertical stripes", "grid", "waves", "dots") if other != name][:3]


@pytest.mark.parametrize(
    ("answer", "name"), list(enumerate(["diagonal stripes", "waves", "widening stripes"]))
)
def test_periodic_pattern_is_continued_into_a_tab(answer, name):
    solution = solve(load(render_pattern_sheet(name, list_distractors(name), answer)))
    assert (solution.answer, solution.label, solution.status) == (answer, "ABCD"[answer], "solved")
    assert "continues without a break" in solution.explanation


def test_crossing_lines_are_continued():
    problem = load(render_pattern_sheet("crossing bands", list_distractors(""), 3))
    assert solve(problem).answer == check(problem, "rows(continuation, line_error(pattern))").answer == 3


def test_coloured_pattern_with_a_central_hole_survives_enlargement_and_jpeg(tmp_path):
    colours = (250, 210, 60), (30, 60, 190)
    sheet = render_pattern_sheet(
        "horizontal stripes", list_distractors(""), 1, RECTANGLE, colours, (200, 110)
    )
    problem = load(cv2.imencode(".jpg", cv2.resize(sheet, None, fx=1.3, fy=1.3))[1].tobytes())
    assert (problem.shape, problem.missing) == ((3, 3), 4)
    solution = solve(problem)
    assert solution.answer == 1
    solution.report(tmp_path / "report.html")
    assert "continues without a break" in (tmp_path / "report.html").read_text()


def test_matrix_within_one_frame_is_not_read_as_a_pattern(monkeypatch):
    y, x = np.mgrid[:300, :480]
    monkeypatch.setitem(PATTERNS, "discs", np.hypot(x % 160 - 80, y % 100 - 50) < 22)
    sheet = render_pattern_sheet("discs", list_distractors(""), 0, RECTANGLE, origin=(353, 218))
    assert NOTE not in read_problem(sheet).notes
