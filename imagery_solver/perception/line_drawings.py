"""A panel's strokes and stroke graph, as functions for `Panel.get_cached`."""

from collections import Counter
from collections.abc import Sequence
from math import dist

from ..imagery.points import compute_angle_difference
from .geometry.line_graph import Drawing
from .readings import Panel
from .strokes import MIN_EXPLAINED_FRACTION, Sketch, Stroke

MIN_TRACED_SIDE = 140  # px; in a smaller panel the strokes are too thin to trace
SNAP_DISTANCE = 0.5  # stroke widths; closer points are merged


def trace_sketch(panel: Panel) -> Sketch:
    # Imported lazily: loading Numba is slow, and only line drawings need it.
    from .tracing import recover_strokes

    return recover_strokes(panel)


def list_ordered_strokes(panel: Panel) -> tuple[Stroke, ...]:
    """Return the strokes in the order in which explanations number them."""
    return order_strokes(panel.get_cached(trace_sketch).strokes)


def get_stroke_number(panel: Panel, stroke: Stroke) -> int:
    """Return the 1-based number of `stroke`, in either direction."""
    return next(
        n
        for n, oriented in enumerate(panel.get_cached(list_ordered_strokes), 1)
        if oriented in (stroke, stroke.reversed())
    )


def is_line_drawing(panel: Panel) -> bool:
    return (
        max(panel.pixels.shape[:2]) >= MIN_TRACED_SIDE
        and panel.get_cached(trace_sketch).explained >= MIN_EXPLAINED_FRACTION
    )


def build_panel_graph(panel: Panel) -> Drawing:
    sketch = panel.get_cached(trace_sketch)
    return build_stroke_graph(sketch.strokes, sketch.pen_width)


def build_stroke_graph(strokes: Sequence[Stroke], pen_width: float) -> Drawing:
    return Drawing(strokes, SNAP_DISTANCE * pen_width)


def order_strokes(strokes: Sequence[Stroke]) -> tuple[Stroke, ...]:
    """Return `strokes` directed end to start, beginning at odd-degree nodes and preferring small turns."""
    remaining = [(stroke, stroke.reversed()) for stroke in strokes]
    ordered: list[Stroke] = []
    while remaining:
        degrees = Counter(oriented.start for orientations in remaining for oriented in orientations)

        def get_sort_key(oriented: Stroke, degrees: Counter = degrees) -> tuple[float, ...]:
            if not ordered:
                return -(degrees[oriented.start] % 2), *oriented.start[::-1], oriented.edge.start_heading
            if oriented.start == ordered[-1].end:
                return -2, abs(
                    compute_angle_difference(ordered[-1].edge.end_heading, oriented.edge.start_heading)
                )
            return (
                -(degrees[oriented.start] % 2),
                dist(oriented.start, ordered[-1].end),
                oriented.edge.start_heading,
            )

        ordered.append(
            min((oriented for orientations in remaining for oriented in orientations), key=get_sort_key)
        )
        remaining = [orientations for orientations in remaining if ordered[-1] not in orientations]
    return tuple(ordered)
