"""Proposals without a fitted curve, for strokes that are too short, crowded or occluded to produce one."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from ..geometry.curves import (
    Curve,
    compute_arc_sweep,
    dot_product,
    evaluate_curve,
    evaluate_tangent,
    make_curve,
    project_onto_curve,
)
from .contours import FOREGROUND_THRESHOLD, interpolate_pixel
from .fitted_curves import FittedCurve
from .jit import jit_compile
from .junctions import JUNCTION_TOLERANCE, get_or_add_junction, iterate_end_candidates
from .least_squares import MIN_ARC_RADIUS
from .proposals import MIN_STROKE_LENGTH, UNOBSERVED_COST, Proposal, propose_along_curve, propose_between
from .search import StrokeSearch
from .styles import PLAIN, STROKE_WIDTH

BAND_HALF_WIDTH = 1.2 * STROKE_WIDTH  # px from a curve to the edge of its pattern, at scale 1
MIN_UNCOVERED_POINTS = 7  # along a route, unless it connects two free ends
MAX_ISOLATED_LENGTH = 7.0 * STROKE_WIDTH  # a longer route must start at a junction in use
MAX_ROUTE_LENGTH = 25.0 * STROKE_WIDTH
MAX_ROUTE_COUNT = 24
MAX_JUNCTION_COUNT = 60
# Limits on the arcs proposed here.
MIN_SWEEP, MAX_EXTENSION_SWEEP, MAX_RETRACING_SWEEP = math.radians(38), math.radians(270), math.radians(324)
MIN_RADIUS = 1.5 * MIN_ARC_RADIUS
ARC_DISCOUNT = 1.5  # prior odds of a line against an arc through as many uncovered points
PROBE_STEP = 2.0  # px between foreground tests along a route
RADIUS_TOLERANCE = 3.0  # px; arcs are tried at the radii already selected, and at COMMON_SWEEPS
COMMON_SWEEPS = tuple(map(math.radians, (60, 90, 120)))
RETRACE_BONUS = 8.0  # a stroke along another has a shorter description
MIN_DETERMINED_LENGTH = 4.5 * STROKE_WIDTH  # px of observation that determine a stroke's curve
EXTENSION_TOLERANCE = 1.3  # px by which an extension may miss the observed part


def propose_gap_strokes(search: StrokeSearch, junctions: list[complex], styles: range) -> list[Proposal]:
    """Propose strokes through uncovered foreground, and across gaps between free ends."""
    strokes, uncovered, points = search.strokes, search.uncovered, np.array(junctions)
    degrees = _count_degrees(strokes, junctions)
    scale = search.target.scale
    is_free = (np.abs(points[:, None] - points[degrees % 2 == 1]) < STROKE_WIDTH / 2).any(axis=1)
    nearby = (np.abs(points[:, None] - uncovered) < 2 * BAND_HALF_WIDTH * scale).sum(axis=1)
    priority = (
        nearby
        + 4 * MIN_UNCOVERED_POINTS * is_free
        + (MIN_UNCOVERED_POINTS if len(uncovered) >= MIN_UNCOVERED_POINTS else 0) * (degrees > 0)
    )
    ends = np.argsort(-priority)[
        : min(MAX_JUNCTION_COUNT, np.count_nonzero(priority >= MIN_UNCOVERED_POINTS))
    ]
    routes = _iterate_routes(
        search, points[ends].tolist(), (degrees[ends] > 0).tolist(), is_free[ends].tolist()
    )
    return [
        proposal
        for _, a, b, sweep in sorted(routes, reverse=True)[:MAX_ROUTE_COUNT]
        for style in styles
        for proposal in propose_between(int(ends[a]), int(ends[b]), sweep, style, junctions, scale)
    ]


def propose_retraced_strokes(
    search: StrokeSearch, junctions: list[complex], styles: range
) -> Iterator[Proposal]:
    """Propose every style along each selected stroke that is duplicated or has uncovered points nearby."""
    uncovered, support, strokes = search.uncovered, search.target.support, search.strokes
    scale = search.target.scale
    pair_counts = Counter(frozenset(stroke[:2]) for stroke in strokes)
    for start, end, (own_style, curve, knots, _), _, _ in strokes if len(styles) > 1 else ():
        sweep, a, b = curve[2] * (knots.item(-1) - knots.item(0)), junctions[start], junctions[end]
        if abs(a - b) < MIN_STROKE_LENGTH or abs(sweep) > MAX_RETRACING_SWEEP:
            continue
        is_duplicated = own_style == PLAIN and pair_counts[frozenset((start, end))] > 1
        if (
            is_duplicated
            or _count_uncovered_along(support, uncovered, a, b, sweep, BAND_HALF_WIDTH * scale)[0]
            >= MIN_UNCOVERED_POINTS
        ):
            for style in styles:
                extra_cost = UNOBSERVED_COST if style == own_style else -RETRACE_BONUS
                yield from propose_between(start, end, sweep, style, junctions, scale, extra_cost)


def propose_extensions(search: StrokeSearch, junctions: list[complex]) -> Iterator[Proposal]:
    """Propose other lines and arcs through each selected stroke whose curve is underdetermined."""
    strokes, scale = search.strokes, search.target.scale
    points, degrees = np.array(junctions), _count_degrees(strokes, junctions)
    for stroke in strokes:
        style, curve, knots, _ = stroke.path
        first, last = float(knots[0]), float(knots[-1])
        if stroke.fit:
            first, last = max(first, stroke.fit.first), min(last, stroke.fit.last)
        if last - first > MIN_DETERMINED_LENGTH and not (degrees[stroke.start] | degrees[stroke.end]) % 2:
            continue
        for start, end, sweep in _iterate_curves_through(curve, first, last, points, degrees):
            yield from propose_between(start, end, sweep, style, junctions, scale)


def propose_continuations(
    search: StrokeSearch, junctions: list[complex], fits: list[FittedCurve]
) -> list[Proposal]:
    """Treat each selected patterned gap stroke as a fitted curve; append its next knots to `junctions`."""
    new_curves = [
        FittedCurve(s.path, search.target) for s in search.strokes if s.path[0] != PLAIN and not s.fit
    ]
    if not new_curves or len(search.uncovered) < MIN_UNCOVERED_POINTS:
        return []
    old_count = len(junctions)
    for _, point in (candidate for fit in new_curves for candidate in iterate_end_candidates(fit)):
        get_or_add_junction(point, junctions, JUNCTION_TOLERANCE / 2)
    points = np.array(junctions)
    others = [p for fit in fits for p in propose_along_curve(fit, points, []) if max(p[:2]) >= old_count]
    return others + [
        p._replace(cost=p.cost + UNOBSERVED_COST)
        for fit in new_curves
        for p in propose_along_curve(fit, points, [])
    ]


def _count_degrees(strokes: list[Proposal], junctions: list[complex]) -> np.ndarray:
    return np.bincount([junction for stroke in strokes for junction in stroke[:2]], minlength=len(junctions))


def _iterate_curves_through(
    curve: Curve, first: float, last: float, junctions: np.ndarray, degrees: np.ndarray
) -> Iterator[tuple[int, int, float]]:
    """Yield (start, end, sweep) for each junction pair whose curve follows `curve` from `first` to `last`."""
    anchors = head, middle, tail = tuple(evaluate_curve(curve, p) for p in (first, (first + last) / 2, last))
    starts, ends = (
        _find_junctions_ahead(junctions, head, -evaluate_tangent(curve, first)),
        _find_junctions_ahead(junctions, tail, evaluate_tangent(curve, last)),
    )
    points, used = junctions.tolist(), degrees.tolist()
    for start, end in product(starts, ends):
        a, b = points[start], points[end]
        if not (used[start] or used[end]) or abs(a - b) < MIN_STROKE_LENGTH:
            continue
        arc_sweep = compute_arc_sweep(a, middle, b)
        for sweep in (0.0, arc_sweep) if MIN_SWEEP < abs(arc_sweep) < MAX_EXTENSION_SWEEP else (0.0,):
            if _measure_max_distance(a, b, sweep, anchors) < EXTENSION_TOLERANCE:
                yield start, end, sweep


@jit_compile
def _measure_max_distance(start: complex, end: complex, sweep: float, points: tuple[complex, ...]) -> float:
    """Return the maximum distance in px of `points` from the route's unbounded line or circle."""
    route, distance = make_curve(start, end, sweep)[0], 0.0
    for point in points:
        distance = max(distance, abs(project_onto_curve(route, point)[1]))
    return distance


def _find_junctions_ahead(junctions: np.ndarray, point: complex, direction: complex) -> list[int]:
    """Return the indices of the junctions at `point` or in the cone that opens from it along `direction`."""
    offsets = (junctions - point) / direction
    return (
        ((abs(offsets.imag) < offsets.real + STROKE_WIDTH / 2) & (abs(offsets) < MAX_ISOLATED_LENGTH))
        .nonzero()[0]
        .tolist()
    )


def _iterate_routes(
    search: StrokeSearch, ends: list[complex], used: list[bool], is_free: list[bool]
) -> Iterator[tuple[float, int, int, float]]:
    """Yield (score, start, end, sweep) for each line or arc between two `ends` that stays on foreground."""
    support, uncovered, band = (
        search.target.support,
        search.uncovered,
        BAND_HALF_WIDTH * search.target.scale,
    )
    curvatures = [abs(stroke.path[1][2]) for stroke in search.strokes if stroke.path[1][2]]
    radii = {round(1 / curvature / RADIUS_TOLERANCE): 1 / curvature for curvature in curvatures}.values()
    for b, a in combinations(range(len(ends)), 2):
        chord = abs(ends[a] - ends[b])
        if not MIN_STROKE_LENGTH < chord < (MAX_ROUTE_LENGTH if used[a] or used[b] else MAX_ISOLATED_LENGTH):
            continue
        arcs = [2 * math.asin(chord / 2 / radius) for radius in radii if chord < 2 * radius]
        arcs += COMMON_SWEEPS * (used[a] and used[b])
        for sweep in (
            0.0,
            *(
                direction * arc
                for arc in arcs
                if MIN_SWEEP < arc < chord / MIN_RADIUS
                for direction in (1, -1)
            ),
        ):
            point_count, length = _count_uncovered_along(support, uncovered, ends[a], ends[b], sweep, band)
            point_count += MIN_UNCOVERED_POINTS * (
                point_count >= 0 and is_free[a] and is_free[b] and chord < MAX_ISOLATED_LENGTH
            )
            if point_count >= MIN_UNCOVERED_POINTS:
                score = point_count * (1 + used[a] + used[b]) / math.sqrt(length)
                yield score / (ARC_DISCOUNT if sweep else 1), a, b, sweep


@jit_compile
def _count_uncovered_along(
    support: np.ndarray, uncovered: np.ndarray, start: complex, end: complex, sweep: float, band: float
) -> tuple[int, float]:
    """Return the uncovered point count within `band` px of a route (-1 across background), and its length."""
    curve, length = make_curve(start, end, sweep)
    probe_count, background_run = np.int64(length / PROBE_STEP) + 1, 0.0
    for probe in range(1, probe_count):
        is_foreground = (
            interpolate_pixel(support, evaluate_curve(curve, length * probe / probe_count))
            > FOREGROUND_THRESHOLD / 2
        )
        background_run = 0.0 if is_foreground else background_run + length / probe_count
        if background_run > band:
            return -1, length
    point_count, middle, radius = 0, evaluate_curve(curve, length / 2), length / 2 + band
    for point in uncovered:
        if dot_product(point - middle, point - middle) < radius * radius:
            position, normal_offset = project_onto_curve(curve, point)
            if position < -band and sweep:
                position += math.tau / abs(curve[2])
            point_count += abs(normal_offset) < band and -band / 2 < position < length + band / 2
    return point_count, length
