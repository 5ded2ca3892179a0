"""`perceive`: what the solver sees in one image, as immutable values."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import isfinite
from types import MappingProxyType
from typing import Any

import numpy as np
import shapely

from .engine.evaluator import DRAWING_KIND
from .engine.rule_files import RuleFiles, list_rule_paths, load_vocabulary
from .engine.tables import DEFAULT_KIND, ObjectTable, SceneTables
from .engine.vocabulary import Vocabulary
from .images.normalization import PanelLike, normalize_problem
from .perception.batch import PanelBatch
from .perception.foreground import WORKING_SIDE, convert_to_panel_coordinates
from .perception.line_drawings import (
    build_stroke_graph,
    get_stroke_number,
    list_ordered_strokes,
    trace_sketch,
)
from .perception.point_clouds import get_stroke_clouds
from .perception.strokes import Stroke
from .predicates.registry import MEASUREMENTS

MAX_FILLED_FRACTION = 0.1  # of the foreground of a pen drawing may be broader than a line


@dataclass(frozen=True)
class PerceivedFigure:
    """One figure. Each entry of `measurements` and `concepts` is also an attribute, as in `figure.size`.

    `outline` is in the image's pixels, with y downward. Lengths are fractions of the image's longer side.
    """

    outline: shapely.Geometry
    kind: str  # the most specific concept that names its shape, such as "triangle"; else "figure"
    colour: str
    measurements: Mapping[str, float] = field(repr=False)  # NaN where undefined
    concepts: Mapping[str, float] = field(repr=False)  # truth values from 0 to 1

    def __getattr__(self, name: str) -> float:
        for values in (vars(self).get("measurements", {}), vars(self).get("concepts", {})):
            if name in values:
                return values[name]
        raise AttributeError(f"a figure has no measurement or concept {name!r}")

    def as_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "colour": self.colour,
            "box": [round(value) for value in self.outline.bounds],
            "measurements": {
                name: round(value, 4) if isfinite(value) else None
                for name, value in self.measurements.items()
            },
            "concepts": {name: 1.0 for name, value in self.concepts.items() if value > 0.5},
        }


@dataclass(frozen=True)
class PerceivedDrawing:
    """Connected strokes of a pen drawing: their indices in the scene's `strokes`, and their `concepts`."""

    stroke_indices: tuple[int, ...]
    concepts: Mapping[str, float]


@dataclass(frozen=True)
class PerceivedScene:
    """An image's `figures`, largest first. If it is a pen drawing, it also has `strokes` and `drawings`."""

    width: int
    height: int
    figures: tuple[PerceivedFigure, ...]
    strokes: tuple[Stroke, ...] = ()
    drawings: tuple[PerceivedDrawing, ...] = ()
    pen_width: float = 0.0  # pixels
    explained: float = 0.0  # the fraction of the foreground that the strokes explain

    def as_dict(self) -> dict[str, Any]:
        """Return the scene as JSON takes it."""
        figures, strokes = (
            [figure.as_dict() for figure in self.figures],
            list(map(convert_stroke_to_dict, self.strokes)),
        )
        return {"width": self.width, "height": self.height, "figures": figures, "strokes": strokes}


def convert_stroke_to_dict(stroke: Stroke) -> dict[str, Any]:
    return {
        "kind": "arc" if stroke.sweep else "line",
        "style": stroke.style,
        "start": [round(float(value), 1) for value in stroke.start],
        "end": [round(float(value), 1) for value in stroke.end],
        "sweep": round(float(np.degrees(stroke.sweep)), 1),
    }


def perceive(image: PanelLike, rules: RuleFiles = ()) -> PerceivedScene:
    """Return the figures and strokes of `image`, an array, a Pillow image or a path.

    `rules` names rule files whose concepts are evaluated too.
    """
    vocabulary, panels = load_vocabulary(list_rule_paths(rules)), PanelBatch(normalize_problem([image])[0], 1)
    height, width = panels.panels[0].shape[:2]
    table = SceneTables(panels, vocabulary).get_objects(DEFAULT_KIND)
    figures = tuple(_build_figure(table, index, (height, width)) for index in range(len(table.objects)))
    if _has_filled_regions(panels) or not panels.are_pen_drawings:
        return PerceivedScene(width, height, figures)
    panel = panels.originals[0]
    sketch, drawings = panel.get_cached(trace_sketch), tuple(_iterate_drawings(panels, vocabulary))
    return PerceivedScene(
        width,
        height,
        figures,
        panel.get_cached(list_ordered_strokes),
        drawings,
        sketch.pen_width,
        sketch.explained,
    )


def _has_filled_regions(panels: PanelBatch) -> bool:
    foreground = panels.foreground
    return bool(np.count_nonzero(foreground.cores) > MAX_FILLED_FRACTION * np.count_nonzero(foreground.masks))


def _build_figure(table: ObjectTable, index: int, shape: tuple[int, int]) -> PerceivedFigure:
    points = convert_to_panel_coordinates(table.objects[index].points, WORKING_SIDE, shape)
    outline = (
        shapely.make_valid(shapely.Polygon(points))
        if len(points) > 3
        else shapely.MultiPoint(points).convex_hull
    )
    names = dict.fromkeys(name for subject in table.kind["are"] for name in MEASUREMENTS.get(subject, ()))
    concepts = {term.name: table[term.name].item(0, index) for term in table.get_terms("concepts")}
    measurements = {name: table[name].item(0, index) for name in names}
    kind, colour = (table.find_concept_of_sort(sort, 0, index) for sort in ("shape", "colour"))
    return PerceivedFigure(
        outline,
        kind.name if kind else "figure",
        colour["says"] if colour else "black",
        MappingProxyType(measurements),
        MappingProxyType(concepts),
    )


def _iterate_drawings(panels: PanelBatch, vocabulary: Vocabulary) -> Iterator[PerceivedDrawing]:
    panel = panels.originals[0]
    strokes, pen_width = panel.get_cached(list_ordered_strokes), panel.get_cached(trace_sketch).pen_width
    for indices in sorted(
        sorted(get_stroke_number(panel, stroke) - 1 for stroke in cloud.strokes)
        for cloud in get_stroke_clouds(panel)
    ):
        graph = build_stroke_graph([strokes[index] for index in indices], pen_width)
        table = ObjectTable(vocabulary["kinds"][DRAWING_KIND], [[graph] if graph.edges else []], vocabulary)
        yield PerceivedDrawing(
            tuple(indices),
            MappingProxyType({term.name: table[term.name].item() for term in table.get_terms("concepts")}),
        )
