import numpy as np
import pytest

from imagery_solver import BongardProblem, InputError, MatrixProblem, solve

PANEL = np.full((40, 40), 255, np.uint8)


@pytest.mark.parametrize(("panels", "shape"), [(3, (2, 2)), (8, (3, 3))])
def test_matrix_problem_infers_default_shapes(panels, shape):
    assert MatrixProblem([PANEL] * panels).shape == shape


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: MatrixProblem([PANEL] * 4), r"for a series give shape=\(1, 5\)"),
        (lambda: MatrixProblem([PANEL] * 8, shape=(2, 2)), "do not make a 2x2"),
        (lambda: MatrixProblem([PANEL] * 8, shape=9), "rows x columns"),
        (lambda: MatrixProblem([PANEL] * 8, shape=(3, 3, 1)), "rows x columns"),
        (lambda: MatrixProblem([PANEL] * 8, shape=(1.5, 6)), "rows x columns"),
        (lambda: BongardProblem([PANEL], [PANEL] * 6), "at least 2 panels"),
        (lambda: solve(MatrixProblem([PANEL] * 3), method="learned"), "method is one of"),
        (lambda: solve("puzzle.png"), r"see load\(\)"),
    ],
)
def test_problem_errors_name_the_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
