"""The stroke in which two figures differ.

Registering one stroke on another fixes a pose. The pose that matches most strokes is correct for the part
before a changed stroke, or after it, even if the change rotates the rest of the figure.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import degrees, log

import numpy as np

from ..imagery import register_points
from ..imagery.points import compute_angle_difference
from ..perception.geometry.edges import Edge
from ..perception.point_clouds import PointCloud
from ..perception.strokes import STYLES, Stroke

MAX_STROKE_COUNT = 20  # the work grows with the fourth power, and one stroke of so many says little
CONTOUR_TOLERANCE = 0.1  # spreads
STYLE_WEIGHT = 0.1  # spreads: enough to choose among a symmetric figure's rotations
POSITION_TOLERANCE = 0.12  # of the expected figure's mean stroke length
SWEEP_TOLERANCE, HEADING_TOLERANCE = 20, 12  # degrees
LOG_LENGTH_TOLERANCE = 0.15


@dataclass(frozen=True)
class Difference:
    """`kind` is style, arc, line, sweep, heading, longer, shorter, extra, missing or outline."""

    kind: str
    actual: Stroke | None = None
    expected: Stroke | None = None
    degrees: float = 0.0


def find_difference(actual: PointCloud, expected: PointCloud, uses_styles: bool) -> Difference:
    """Return the stroke in which the figure `actual` differs from `expected`, if a single one does."""
    restyled = _find_restyled_stroke(actual, expected) if uses_styles else None
    return restyled or _find_changed_stroke(actual.strokes, expected.strokes, uses_styles)


def _find_restyled_stroke(actual: PointCloud, expected: PointCloud) -> Difference | None:
    """If the contours agree, return the stroke with the most length in another style.

    This compares points, since a change of style may also split one stroke or join two.
    """
    first, second = (STYLE_WEIGHT * np.eye(len(STYLES))[cloud.styles][None] for cloud in (actual, expected))
    [factor], [shift], _ = register_points(actual.points[None], expected.points[None], (first, second))
    distances = np.abs(factor * actual.points[:, None] + shift - expected.points)
    is_near = (
        distances
        < CONTOUR_TOLERANCE * expected.centre_and_spread[1] + expected.length / len(expected.points) / 2
    )
    is_wrong = ~(is_near & (actual.styles[:, None] == expected.styles)).any(axis=1)
    if not (is_near.any(axis=0).all() and is_near.any(axis=1).all() and is_wrong.any()):
        return None
    index = np.bincount(actual.owners[is_wrong]).argmax()
    counterparts = expected.owners[distances[is_wrong & (actual.owners == index)].argmin(axis=1)]
    return Difference(
        "style", actual.strokes[int(index)], expected.strokes[int(np.bincount(counterparts).argmax())]
    )


def _find_changed_stroke(
    actual: Sequence[Stroke], expected: Sequence[Stroke], uses_styles: bool
) -> Difference:
    """Return the difference that is adjacent to the part in which two figures agree."""
    if max(len(actual), len(expected)) > MAX_STROKE_COUNT:
        return Difference("outline")
    sources, targets = _list_landmarks(actual), _list_landmarks(expected)
    targets = np.concatenate([targets, targets[:, ::-1]])  # in either direction
    tolerance = POSITION_TOLERANCE * np.mean([stroke.edge.length for stroke in expected])
    factors = ((targets[:, 2] - targets[:, 0]) / (sources[:, 2] - sources[:, 0])[:, None]).reshape(-1, 1, 1)
    registered = factors * (sources - sources[:, 0].repeat(len(targets))[:, None, None])
    registered += np.tile(targets[:, 0], len(sources))[:, None, None]
    matches = np.abs(registered[:, :, None] - targets).max(axis=-1) < tolerance  # (pose, actual, target)
    same_styles = np.array(
        [[a.style == b.style or not uses_styles for b in (*expected, *expected)] for a in actual]
    )
    pose = int(
        np.argmax(matches.any(axis=2).sum(axis=1) + 0.5 * (matches & same_styles).any(axis=2).sum(axis=1))
    )
    is_matched, is_covered = matches[pose].any(axis=1), matches[pose].any(axis=0).reshape(2, -1).any(axis=0)
    if is_matched.sum() < min(2, len(actual) - 2, len(expected) - 2) or (
        is_matched.all() and is_covered.all()
    ):
        return Difference("outline")
    if is_matched.all():
        return Difference("missing", None, expected[is_covered.argmin().item()])
    if is_covered.all():
        return Difference("extra", actual[is_matched.argmin().item()])
    joints = registered[pose][is_matched][:, ::2].ravel()
    options = [
        _compare_strokes(actual[a], first, expected[b], second, uses_styles)
        for a in np.flatnonzero(~is_matched).tolist()
        for b in np.flatnonzero(~is_covered).tolist()
        for first in _orient_edge(registered[pose][a], actual[a])
        for second in _orient_edge(targets[b], expected[b])
        if max(abs(first.start - second.start), np.abs(joints - first.start).min(initial=np.inf)) < tolerance
    ]
    return min(options, key=lambda option: option[0])[1] if options else Difference("outline")


def _list_landmarks(strokes: Sequence[Stroke]) -> np.ndarray:
    """Return each stroke's start, midpoint and end, as x + iy."""
    return np.array([(stroke.edge.start, stroke.edge.evaluate(0.5), stroke.edge.end) for stroke in strokes])


def _orient_edge(landmarks: np.ndarray, stroke: Stroke) -> tuple[Edge, Edge]:
    edge = Edge(complex(landmarks[0]), complex(landmarks[2]), stroke.sweep)
    return edge, edge.reversed()


def _compare_strokes(
    actual: Stroke, first: Edge, expected: Stroke, second: Edge, uses_styles: bool
) -> tuple[int, Difference]:
    """Return the number of respects in which two strokes from one joint differ, and the most salient."""
    heading_change = abs(degrees(compute_angle_difference(second.start_heading, first.start_heading)))
    sweep_change, log_ratio = abs(degrees(first.sweep - second.sweep)), log(first.length / second.length)
    differences = {
        "arc" if first.sweep else "line": bool(first.sweep) != bool(second.sweep),
        "heading": heading_change > HEADING_TOLERANCE,
        "sweep": sweep_change > SWEEP_TOLERANCE and bool(first.sweep and second.sweep),
        "style": uses_styles and actual.style != expected.style,
        "longer" if log_ratio > 0 else "shorter": abs(log_ratio) > LOG_LENGTH_TOLERANCE,
    }
    kind = next((kind for kind, differs in differences.items() if differs), "outline")
    return sum(differences.values()), Difference(
        kind, actual, expected, heading_change if kind == "heading" else sweep_change
    )
