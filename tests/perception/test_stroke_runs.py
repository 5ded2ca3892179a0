from dataclasses import replace

import pytest

from benchmarks.stroke_runs import find_unmatched_runs
from imagery_solver.perception.strokes import Stroke

LINE = Stroke((0, 0), (100, 0))


def test_runs_ignore_direction_and_collinear_junctions():
    assert find_unmatched_runs(
        [Stroke((0, 0), (40, 0)), Stroke((40, 0), (100, 0)), LINE], [Stroke((99, 1), (2, 0))]
    ) == ([], [])


@pytest.mark.parametrize("change", [{"style": "zigzag"}, {"sweep": 0.1}, {"end": (107, 0)}])
def test_runs_with_different_style_sweep_or_end_do_not_match(change):
    missed, extra = find_unmatched_runs([LINE], [replace(LINE, **change)])
    assert (len(missed), len(extra)) == (1, 1)


def test_runs_with_a_gap_do_not_match():
    missed, extra = find_unmatched_runs([LINE], [Stroke((0, 0), (45, 0)), Stroke((50, 0), (100, 0))])
    assert (len(missed), len(extra)) == (1, 2)
