"""Detect the apexes of the contours, and the zigzags whose legs connect them."""

import math
from collections import defaultdict
from itertools import combinations
from statistics import median

import numpy as np
from scipy.spatial import cKDTree

from ...imagery.points import to_xy
from ..geometry.curves import dot_product
from .contours import measure_run_lengths
from .curve_samples import PATTERN_SCALE_RANGE, CurveSamples
from .foreground import Foreground
from .styles import DEFAULT_STEPS, STROKE_WIDTH, ZIGZAG, ZIGZAG_SLOPE

MIN_APEX_HEIGHT = 0.75  # px above the chord between the points three steps to each side
DEFAULT_LEG_LENGTH = DEFAULT_STEPS[ZIGZAG] * math.hypot(1, ZIGZAG_SLOPE)
MIN_LEG_LENGTH, MAX_LEG_LENGTH = (scale * DEFAULT_LEG_LENGTH for scale in PATTERN_SCALE_RANGE)
MAX_LEG_DIFFERENCE = 0.4 * STROKE_WIDTH  # px, between two successive legs
MAX_APEX_COSINE = -0.5  # the directions of a leg's two apexes differ by at least 120 degrees
MIN_OUTWARD_COSINE = 0.55  # a leg and the direction of its apex differ by at most 57 degrees
LEG_COSINE_RANGE = (0.1, 0.82)  # two successive legs enclose 35 to 84 degrees


def detect_apexes(foreground: Foreground, disc_fits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the centre-line point and the outward unit direction of each sharp corner or free end."""
    points, normals, _, _, following, preceding = foreground.contours
    ahead, behind = following[following[following]], preceding[preceding[preceding]]
    heights = ((points - (points[ahead] + points[behind]) * 0.5) * normals.conj()).real
    neighbour_heights = np.maximum(heights[following], heights[preceding])
    neighbour_heights = np.maximum(
        neighbour_heights, np.maximum(neighbour_heights[following], neighbour_heights[preceding])
    )
    apexes = np.flatnonzero((heights > MIN_APEX_HEIGHT) & (heights >= neighbour_heights) & disc_fits)
    around = np.stack([preceding[apexes], apexes, following[apexes]])
    directions = normals[around].sum(axis=0)
    return (points[around] - normals[around] * (foreground.stroke_width / 2)).mean(axis=0), directions / (
        np.abs(directions) + 1e-9
    )


def detect_zigzags(foreground: Foreground, apexes: np.ndarray, directions: np.ndarray) -> CurveSamples:
    """Return the midpoint of each leg, linked to the legs that form a zigzag turn with it."""
    starts, ends = _find_legs(foreground, apexes, directions)
    spans = apexes[ends] - apexes[starts]
    legs_by_apex = defaultdict(list)
    for sample, (start, end, span) in enumerate(zip(starts.tolist(), ends.tolist(), spans.tolist())):
        legs_by_apex[start].append((sample, span))
        legs_by_apex[end].append((sample, -span))
    pairs = (pair for samples in legs_by_apex.values() for pair in combinations(samples, 2))
    links = {
        (one, other): abs(leg) for (one, leg), (other, next_leg) in pairs if _is_zigzag_turn(leg, next_leg)
    }
    scale = median(links.values()) / DEFAULT_LEG_LENGTH if links else None
    return CurveSamples(apexes[starts] + spans / 2, np.full(len(spans), ZIGZAG), spans, scale, list(links))


def _find_legs(foreground: Foreground, apexes: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Return index pairs, shape (2, N), of apexes that point apart and are connected by foreground."""
    pairs = cKDTree(to_xy(apexes)).query_pairs(MAX_LEG_LENGTH, output_type="ndarray").T
    a, b = pairs = pairs[:, np.lexsort(pairs[::-1])]
    spans = apexes[b] - apexes[a]
    lengths = np.abs(spans) + 1e-9
    along, from_a, from_b = spans / lengths, directions[a].conj(), directions[b].conj()
    outward = np.minimum((along * from_b).real, -(along * from_a).real) > MIN_OUTWARD_COSINE
    candidate_indices = np.flatnonzero(
        outward & (lengths > MIN_LEG_LENGTH) & ((directions[a] * from_b).real < MAX_APEX_COSINE)
    )
    is_connected = (
        measure_run_lengths(
            foreground.darkness, apexes[a[candidate_indices]], along[candidate_indices], MAX_LEG_LENGTH
        )
        >= lengths[candidate_indices]
    )
    return pairs[:, candidate_indices[is_connected]]


def _is_zigzag_turn(leg: complex, other: complex) -> bool:
    """Return whether two leg vectors from one apex have similar lengths and a zigzag's angle."""
    return (
        abs(abs(leg) - abs(other)) < MAX_LEG_DIFFERENCE
        and LEG_COSINE_RANGE[0] < dot_product(leg, other) / abs(leg * other) < LEG_COSINE_RANGE[1]
    )
