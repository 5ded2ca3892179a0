import pickle

import numpy as np
import pytest

from imagery_solver import MatrixSolution, load, solve
from imagery_solver.resources import shipped


@pytest.mark.parametrize("sample", ["raven.npz", "bongard.png"])
def test_solution_survives_pickling(sample):
    solution = solve(load(shipped("data") / "samples" / sample))
    copy = pickle.loads(pickle.dumps(solution))
    assert copy.as_dict() == solution.as_dict()
    assert copy.details.verdicts == solution.details.verdicts
    if isinstance(solution, MatrixSolution):
        assert np.array_equal(copy.draw(), solution.draw())
