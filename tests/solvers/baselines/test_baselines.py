import pickle

import cv2
import numpy as np
import pytest

from imagery_solver import BongardProblem, InputError, MatrixProblem, imagery, solve

SIMILARITIES = ("jaccard", "tversky", "hausdorff")
CORNERS = [(25, 25), (71, 25), (25, 71), (71, 71)]
BLANK = np.full((96, 96), 255, np.uint8)


def draw_discs(*corner_indices):
    panel = BLANK.copy()
    for index in corner_indices:
        cv2.circle(panel, CORNERS[index], 6 + 3 * index, 0, cv2.FILLED)
    return panel


def draw_polygon(*vertices):
    return cv2.fillPoly(BLANK.copy(), [np.array(vertices)], 0)


ELL = draw_polygon((20, 15), (35, 15), (35, 60), (70, 60), (70, 75), (20, 75))
WEDGE = draw_polygon((15, 20), (80, 35), (30, 80))
BAR = draw_polygon((10, 40), (85, 40), (85, 50), (10, 50))


@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_affine_finds_reflection(similarity):
    choices = [WEDGE, np.flipud(WEDGE), np.fliplr(WEDGE), BAR]
    solution = solve(MatrixProblem([ELL, np.fliplr(ELL), WEDGE], choices), "affine", similarity=similarity)
    assert (solution.answer, solution.confident) == (2, True)
    assert "mirror left right" in solution.explanation and similarity in solution.explanation.lower()


def test_affine_finds_union_and_draws_it_without_choices():
    cells = [(0,), (1,), (0, 1), (2,), (3, 0), (0, 2, 3), (1, 2), (3,)]
    solution = solve(MatrixProblem([draw_discs(*cell) for cell in cells]), "affine")
    assert solution.answer is None and "union" in solution.explanation
    assert imagery.jaccard(imagery.ink(solution.draw()), imagery.ink(draw_discs(1, 2, 3))) > 0.95


@pytest.mark.parametrize("method", ["affine", "fractal"])
@pytest.mark.parametrize("missing", [0, 4, 5, 8])
def test_baseline_completes_constant_rows_at_any_missing_cell(method, missing):
    cells = [ELL] * 3 + [WEDGE] * 3 + [BAR] * 3
    expected = cells.pop(missing)
    choices = [draw_discs(0, 3), expected, np.rot90(expected), draw_discs(2)]
    solution = solve(MatrixProblem(cells, choices, missing=missing), method)
    assert solution.answer == np.argmax(solution.probabilities) == 1


@pytest.mark.parametrize("method", ["affine", "fractal"])
def test_baseline_solution_pickles_and_writes_reports(method, tmp_path):
    solution = pickle.loads(pickle.dumps(solve(MatrixProblem([ELL, ELL, BAR], [WEDGE, BAR]), method)))
    solution.report(tmp_path / "report.png")
    solution.report(tmp_path / "report.html")
    assert f"{method.capitalize()} baseline" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("problem", "options", "message"),
    [
        (BongardProblem([ELL] * 2, [BAR] * 2), {"method": "affine"}, "expected a MatrixProblem"),
        (MatrixProblem([ELL] * 3), {"method": "fractal"}, "needs choices"),
        (MatrixProblem([ELL] * 3, [BAR], (1, 4)), {"method": "fractal"}, "1x4 grid"),
        (MatrixProblem([ELL] * 2, [BAR], (1, 3), missing=1), {"method": "affine"}, "no complete example"),
        (MatrixProblem([ELL] * 3), {"method": "affine", "similarity": "cosine"}, "similarity='cosine'"),
        (MatrixProblem([ELL] * 3), {"similarity": "tversky"}, "method='affine'"),
    ],
)
def test_unsupported_input_raises(problem, options, message):
    with pytest.raises(InputError, match=message):
        solve(problem, **options)
