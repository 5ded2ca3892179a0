"""Evenly spaced sample points on the curve of a patterned stroke, linked into paths.

A marker's sample is the centroid of its hole. A zigzag's is the midpoint of two successive apexes.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..geometry.curves import dot_product
from .styles import STROKE_WIDTH

PATTERN_SCALE_RANGE = (0.65, 2.2)  # of markers and zigzags, relative to the default for the stroke width
MAX_STEP_CHANGE = 0.25  # relative difference between two successive steps
SHORT_STEP = 1.5 * STROKE_WIDTH  # px; shorter steps get the tolerance of this length
MIN_BEND_COSINE = math.cos(math.radians(38))  # between two steps of one path


@dataclass(frozen=True)
class CurveSamples:
    points: np.ndarray
    styles: np.ndarray
    # A triangle's unit heading cubed, a square's to the fourth power, or a zigzag's apex-to-apex vector.
    axes: np.ndarray
    scale: float | None  # None without samples
    links: list[tuple[int, int]]  # index pairs that may be adjacent on a stroke


NO_SAMPLES = CurveSamples(np.zeros(0, complex), np.zeros(0, int), np.zeros(0, complex), None, [])


def link_samples(samples: CurveSamples) -> list[list[int]]:
    """Partition `samples.links` into the smoothest, most evenly spaced paths of sample indices."""
    successors, paths, used = _find_successors(samples), [], set()
    for a, b in samples.links:
        if (a, b) in used:
            continue
        path = [a, b]
        used |= {(a, b), (b, a)}
        for _ in range(2):
            while (after := successors.get((path[-2], path[-1]))) is not None and (
                path[-1],
                after,
            ) not in used:
                used |= {(path[-1], after), (after, path[-1])}
                path.append(after)
            path.reverse()
        paths.append(path)
    return paths


def _find_successors(samples: CurveSamples) -> dict[tuple[int, int], int]:
    """Map each directed link to the index of the sample that continues it best, if there is one."""
    points = samples.points.tolist()
    neighbours = defaultdict(list)
    for a, b in samples.links:
        neighbours[a].append(b)
        neighbours[b].append(a)
    turns = []
    for sample, others in neighbours.items():
        for a, b in combinations(sorted(others), 2):
            incoming, outgoing = points[sample] - points[a], points[b] - points[sample]
            before, after = abs(incoming), abs(outgoing)
            is_even = abs(before - after) < MAX_STEP_CHANGE * max(before, after, SHORT_STEP)
            if is_even and dot_product(incoming, outgoing) > MIN_BEND_COSINE * before * after:
                turns.append((abs(outgoing - incoming), a, sample, b))
    successors: dict[tuple[int, int], int] = {}
    for _, a, sample, b in sorted(turns):
        if (a, sample) not in successors and (b, sample) not in successors:
            successors[a, sample], successors[b, sample] = b, a
    return successors
