"""Compare recovered strokes with the ground truth.

An image cannot show a junction between strokes of one style on one curve, nor a stroke drawn twice in one
style. Both lists are therefore reduced to runs: maximal intervals of one style on one line or circle.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from imagery_solver.perception.geometry.edges import Edge
from imagery_solver.perception.strokes import Stroke

TOLERANCE = 6.0  # px of a 512 px panel: just under a stroke width
CURVE_TOLERANCE = 1.5  # px between a run and the curve of another that it continues
MAX_GAP = 3.0  # px between such runs


@dataclass(frozen=True, eq=False)
class Run:
    style: str
    edge: Edge  # its longest stroke, which fixes its line or circle
    points: np.ndarray  # complex, about a pixel apart


def find_unmatched_runs(expected: Iterable[Stroke], actual: Iterable[Stroke]) -> tuple[list[Run], list[Run]]:
    """Return the runs of `expected` that were missed, and the runs of `actual` that match none.

    Runs match if they have the same style, are both lines or both arcs, and have a Hausdorff distance of at
    most TOLERANCE.
    """
    missed, extra = [], merge_into_runs(actual)
    for run in merge_into_runs(expected):
        for other in extra:
            if _is_same_type(run, other):
                distances = np.abs(run.points[:, None] - other.points)
                if max(distances.min(axis=0).max(), distances.min(axis=1).max()) <= TOLERANCE:
                    extra.remove(other)
                    break
        else:
            missed.append(run)
    return missed, extra


def merge_into_runs(strokes: Iterable[Stroke]) -> list[Run]:
    runs = [Run(s.style, s.edge, s.edge.sample_points(int(s.edge.length) + 2)) for s in strokes]
    while pair := next((pair for pair in combinations(runs, 2) if _is_continuation(*pair)), None):
        short, long = sorted(pair, key=lambda run: run.edge.length)
        runs = [run for run in runs if run not in pair]
        runs.append(Run(long.style, long.edge, np.concatenate([long.points, short.points])))
    return runs


def _is_same_type(a: Run, b: Run) -> bool:
    return a.style == b.style and bool(a.edge.sweep) == bool(b.edge.sweep)


def _is_continuation(a: Run, b: Run) -> bool:
    if not _is_same_type(a, b) or min(_measure_deviation(a, b), _measure_deviation(b, a)) > CURVE_TOLERANCE:
        return False
    return bool(np.abs(a.points[:, None] - b.points).min() < MAX_GAP)


def _measure_deviation(run: Run, other: Run) -> float:
    """Return the maximum distance in px from `run` to the unbounded curve of `other`."""
    return max(map(other.edge.measure_curve_distance, run.points.tolist()))
