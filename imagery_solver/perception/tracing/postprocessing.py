"""Convert the selected proposals to strokes: refine junctions, close gaps and merge continuations."""

import math
from collections import Counter, defaultdict
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...imagery.points import compute_angle_difference
from ..geometry.curves import Curve, compute_arc_sweep, dot_product, evaluate_curve, evaluate_tangent
from ..geometry.edges import MAX_ARC_SWEEP, Edge
from ..strokes import STYLES, Stroke
from .contours import measure_run_lengths
from .fitted_curves import Span
from .foreground import Foreground
from .jit import jit_compile
from .proposals import MIN_STROKE_LENGTH, Proposal
from .styles import PLAIN, STROKE_WIDTH, ZIGZAG

JUNCTION_PRIOR_WEIGHT = 0.03  # of a junction's current position, where a fitted curve has weight 1
FULL_WEIGHT_LENGTH = 30.0  # px; a shorter fitted curve has proportionally less weight
MERGE_TOLERANCE = 1.3  # px by which a merged stroke may miss the two that it replaces
MAX_MERGE_ANGLE = math.pi / 8  # between the tangents of two strokes that are merged
MAX_END_GAP = 2.1 * STROKE_WIDTH  # between free ends that are joined
MIN_ALIGNMENT_COSINE = math.cos(math.radians(20))  # for a stroke to be extended to a free end
# With a margin for measurement error.
MAX_SWEEP = MAX_ARC_SWEEP + math.radians(2)


class _StyledEdge(NamedTuple):
    edge: Edge
    style: int

    @property
    def ends(self) -> tuple[complex, complex]:
        return self.edge.start, self.edge.end


def build_strokes(
    selected: list[Proposal], junctions: list[complex], foreground: Foreground
) -> tuple[Stroke, ...]:
    junctions = refine_junctions(selected, junctions)
    strokes: list[_StyledEdge] = []
    for proposal in sorted(selected, key=lambda proposal: proposal.path[2][0] - proposal.path[2][-1]):
        style = proposal.path[0]
        for edge in _build_edges(proposal, junctions):
            if not any(other.style == style and _is_contained_in(edge, other.edge) for other in strokes):
                strokes.append(_StyledEdge(edge, style))
    _close_gaps(strokes, foreground)
    return tuple(
        Stroke.from_complex(
            foreground.to_panel_coordinates(edge.start),
            foreground.to_panel_coordinates(edge.end),
            edge.sweep,
            STYLES[style],
        )
        for edge, style in _trim_occluded_ends(_merge_continuations(strokes))
    )


def refine_junctions(selected: list[Proposal], junctions: list[complex]) -> list[complex]:
    """Return `junctions` moved to the weighted least-squares intersection of their fitted curves."""
    equations: defaultdict[int, list[complex]] = defaultdict(lambda: [JUNCTION_PRIOR_WEIGHT, 0j, 0j])
    for start, end, (style, curve, knots, _), _, fit in selected:
        if fit is None:
            continue
        for junction, knot in ((start, 0), (end, -1)):
            mean, skew, right_side = _compute_normal_equation_terms(
                curve, knots.item(knot), style != PLAIN, (fit.first, fit.last), junctions[junction]
            )
            sums = equations[junction]
            sums[:] = sums[0] + mean, sums[1] + skew, sums[2] + right_side
    refined = list(junctions)
    for junction, (mean, skew, right_side) in equations.items():
        refined[junction] += (mean * right_side - skew * right_side.conjugate()) / (mean**2 - abs(skew) ** 2)
    return refined


@jit_compile
def _compute_normal_equation_terms(
    curve: Curve, position: float, is_on_knot: bool, span: Span, junction: complex
) -> tuple[complex, complex, complex]:
    """Return one stroke end's terms of `mean * z + skew * conj(z) = right_side`, for a displacement z."""
    observed, occluded_length = span[1] - span[0] + 1, max(max(span[0] - position, position - span[1]), 0.0)
    across = min(observed / FULL_WEIGHT_LENGTH, 1.0) / (1 + 2 * occluded_length / observed) ** 2.0
    along = across / 2 if is_on_knot else 0.0
    tangent = evaluate_tangent(curve, position)
    offset = (evaluate_curve(curve, position) - junction) * tangent.conjugate()
    right_side = tangent * complex(along * offset.real, across * offset.imag)
    return (across + along) / 2, (along - across) / 2 * tangent * tangent, right_side


def _build_edges(proposal: Proposal, junctions: list[complex]) -> list[Edge]:
    _, curve, knots, _ = proposal.path
    first, last = knots.item(0), knots.item(-1)
    start, end, sweep = junctions[proposal.start], junctions[proposal.end], curve[2] * (last - first)
    middle = evaluate_curve(curve, (first + last) / 2)
    refined = compute_arc_sweep(start, middle, end) if sweep else 0.0
    if max(abs(sweep), abs(refined)) > MAX_SWEEP or start == end:
        return [Edge(start, middle, sweep / 2), Edge(middle, end, sweep / 2)]
    return [Edge(start, end, refined)]


def _is_contained_in(edge: Edge, other: Edge) -> bool:
    """Return whether `edge` shares an end with `other` and lies on it for its whole length."""
    if not {edge.start, edge.end} & {other.start, other.end}:
        return False
    return all(
        other.measure_curve_distance(point) < MERGE_TOLERANCE
        and abs(other.project_onto_curve(point) - 0.5) <= 0.5 + STROKE_WIDTH / 2 / other.length
        for point in (edge.start, edge.evaluate(0.5), edge.end)
    )


def _close_gaps(strokes: list[_StyledEdge], foreground: Foreground) -> None:
    """Join nearby free ends in place, by extending the better aligned stroke or adding a plain one."""
    degrees = Counter(junction for stroke in strokes for junction in stroke.ends)
    free_ends = [
        (junction, i)
        for i, stroke in enumerate(strokes)
        for junction in stroke.ends
        if degrees[junction] == 1
    ]
    for (a, one), (b, other) in combinations(free_ends, 2):
        gap, are_plain = abs(b - a), strokes[one].style == strokes[other].style == PLAIN
        if gap > MAX_END_GAP or one == other or degrees[a] + degrees[b] > 2:
            continue
        direction = (b - a) / gap
        if (
            are_plain
            and measure_run_lengths(foreground.darkness, np.array([a]), np.array([direction]), gap)[0] < gap
        ):
            continue
        degrees.update((a, b))
        alignment_a = dot_product(strokes[one].edge.orient_from(a).curve[1], -direction)
        alignment_b = dot_product(strokes[other].edge.orient_from(b).curve[1], direction)
        if are_plain and gap > STROKE_WIDTH and max(alignment_a, alignment_b) < MIN_ALIGNMENT_COSINE:
            strokes.append(_StyledEdge(Edge(a, b), PLAIN))
        else:
            moved, old, new = (one, a, b) if alignment_a > alignment_b else (other, b, a)
            start, end = (new if junction == old else junction for junction in strokes[moved].ends)
            strokes[moved] = strokes[moved]._replace(edge=Edge(start, end, strokes[moved].edge.sweep))


def _trim_occluded_ends(strokes: list[_StyledEdge]) -> list[_StyledEdge]:
    """Trim the end of a plain stroke that continues under a zigzag, where it cannot be observed."""
    for index, (edge, style) in enumerate(strokes):
        for occluder in (other.edge for other in strokes if style == PLAIN and other.style == ZIGZAG):
            shared = {edge.start, edge.end} & {occluder.start, occluder.end}
            if (
                len(shared) == 1
                and edge.length - occluder.length > MIN_STROKE_LENGTH
                and _is_contained_in(occluder, edge)
            ):
                edge, occluder = edge.orient_from(*shared), occluder.orient_from(*shared)
                edge = Edge(occluder.end, edge.end, edge.sweep * (1 - edge.project_onto_curve(occluder.end)))
                strokes[index] = _StyledEdge(edge, PLAIN)
    return strokes


def _merge_continuations(strokes: list[_StyledEdge]) -> list[_StyledEdge]:
    """Merge adjacent strokes of one style wherever one line or arc fits both."""
    for a, b in combinations(strokes, 2):
        if a.style != b.style:
            continue
        for junction in {*a.ends} & {*b.ends}:
            if merged := _merge_edges(a.edge.orient_from(junction), b.edge.orient_from(junction)):
                return _merge_continuations(
                    [_StyledEdge(merged, a.style), *(s for s in strokes if s is not a and s is not b)]
                )
    return strokes


def _merge_edges(a: Edge, b: Edge) -> Edge | None:
    """Return the single edge that fits `a` and `b`, which start at the same point, or None."""
    if a.end == b.end or abs(b.sweep - a.sweep) > MAX_SWEEP:
        return None
    if abs(compute_angle_difference(a.start_heading + math.pi, b.start_heading)) > MAX_MERGE_ANGLE:
        return None
    merged = Edge(a.end, b.end, compute_arc_sweep(a.end, a.start, b.end) if a.sweep or b.sweep else 0.0)
    distances = map(merged.measure_curve_distance, (a.start, a.evaluate(0.5), b.evaluate(0.5)))
    return merged if max(distances) < MERGE_TOLERANCE and abs(merged.sweep) < MAX_SWEEP else None
