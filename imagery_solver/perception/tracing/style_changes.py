"""Proposals that change the style of a part of a marker chain.

Circles and squares cover nearly the same pixels, so a chain of one can overrun a few of the other.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from ..geometry.curves import evaluate_curve
from .coverage import MARKER_TOLERANCE
from .junctions import get_or_add_junction
from .markers import CIRCLE_OR_SQUARE
from .proposals import Proposal, compute_shape_cost
from .search import StrokeSearch
from .styles import TRIANGLES, ZIGZAG

MAX_OCCLUDED_MARKERS = 2  # between a stroke's end and its first intact marker


def propose_style_changes(search: StrokeSearch, junctions: list[complex]) -> Iterator[Proposal]:
    """Split each chain around the markers of another style, appending the cuts to `junctions`."""
    markers, styles = search.target.marker_centres, search.target.marker_styles
    for chain in search.strokes:
        own_style, curve, knots, _ = chain.path
        if (
            own_style <= ZIGZAG
            or not (is_other_style := (styles != own_style) & (styles != CIRCLE_OR_SQUARE)).any()
        ):
            continue
        centres = np.array([evaluate_curve(curve, knot) for knot in knots[1:-1].tolist()], complex)
        knot_indices, marker = (
            np.abs(centres[:, None] - markers[is_other_style]) < MARKER_TOLERANCE
        ).nonzero()
        observed_styles = styles[is_other_style][marker]
        for style in set(observed_styles.tolist()):
            indices = knot_indices[observed_styles == style] + 1
            for run in np.split(indices, np.flatnonzero(np.diff(indices) > MAX_OCCLUDED_MARKERS) + 1):
                yield from _split_chain(chain, style, int(run[0]), int(run[-1]), junctions)


def _split_chain(
    chain: Proposal, style: int, first: int, last: int, junctions: list[complex]
) -> Iterator[Proposal]:
    """Propose `style` for the knots from about index `first` to `last`, and the chain's style elsewhere."""
    own_style, curve, knots, polarity = chain.path
    final = len(knots) - 1
    starts = range(max(first - MAX_OCCLUDED_MARKERS, 0), first + 1)
    ends = range(last, min(last + MAX_OCCLUDED_MARKERS, final) + 1)
    cuts = sorted({*starts, *ends} - {0, final})
    inner = {knot: get_or_add_junction(evaluate_curve(curve, knots.item(knot)), junctions) for knot in cuts}
    junction_by_knot = {0: chain.start, final: chain.end, **inner}
    parts = [(own_style, polarity, a, b) for a, b in (*product([0], starts), *product(ends, [final]))]
    parts += product([style], (1, -1) if style == TRIANGLES else (1,), starts, ends)
    for part_style, part_polarity, a, b in parts:
        if a < b:
            cost = compute_shape_cost(knots.item(b) - knots.item(a), curve[2])
            yield Proposal(
                junction_by_knot[a],
                junction_by_knot[b],
                (part_style, curve, knots[a : b + 1], part_polarity),
                cost,
                chain.fit,
            )
