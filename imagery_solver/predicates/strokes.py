"""The kinds that the stroke tracer finds in a panel, and the style of a stroke."""

from collections.abc import Sequence

import numpy as np

from ..imagery.points import to_xy
from ..perception.foreground import WORKING_SIDE
from ..perception.geometry.line_graph import Drawing
from ..perception.line_drawings import build_panel_graph, trace_sketch
from ..perception.objects import Line
from ..perception.readings import Panel
from ..perception.strokes import STYLES, Stroke
from .registry import measurement


class StyledLine(Line):
    """A traced `stroke` of a panel of `panel_shape`, in working pixels."""

    def __init__(self, stroke: Stroke, panel_shape: Sequence[int]) -> None:
        height, width = panel_shape[:2]
        side = max(height, width)
        offset = (side - np.array([width, height])) // 2
        super().__init__((to_xy(stroke.edge.to_polyline()) + offset) * WORKING_SIDE / side)
        self.stroke = stroke


@measurement(of="panel", name="drawings")
def find_drawings(panel: Panel) -> list[Drawing]:
    """The graph of all the panel's traced strokes, as one object."""
    drawing = panel.get_cached(build_panel_graph)
    return [drawing] if drawing.edges else []


@measurement(of="panel", name="strokes")
def find_strokes(panel: Panel) -> list[StyledLine]:
    """The traced lines and arcs, each with its style."""
    return [StyledLine(stroke, panel.pixels.shape) for stroke in panel.get_cached(trace_sketch).strokes]


@measurement(of="styled", name="style")
def get_style_index(line: StyledLine) -> float:
    """0 for plain, 1 for a zigzag, and 2, 3 and 4 for a chain of circles, squares and triangles."""
    return STYLES.index(line.stroke.style)


@measurement(of="styled", name="sweep")
def measure_sweep(line: StyledLine) -> float:
    """The angle through which it turns, in degrees; 0 for a straight stroke."""
    return abs(np.degrees(line.stroke.sweep))
