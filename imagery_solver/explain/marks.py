"""Marks: the objects that a rule refers to, as paths in a panel's own pixels."""

import ast
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..imagery.points import to_xy
from ..perception.batch import PanelBatch
from ..perception.foreground import WORKING_SIDE, convert_to_panel_coordinates
from ..perception.layers import Layer
from ..perception.polygons.layout import LatticeLineLayer, SlotLayer
from ..perception.readings import Panel
from ..predicates.attributes.slots import KIND_NAMES
from ..solutions import Mark

if TYPE_CHECKING:
    from ..engine.evaluator import Evaluator


def mark_strokes(panel: Panel) -> list[Mark]:
    """Return the traced strokes, numbered as explanations count them."""
    from ..perception.line_drawings import list_ordered_strokes  # slow to import

    strokes = enumerate(panel.get_cached(list_ordered_strokes), 1)
    return [
        Mark(to_xy(stroke.edge.to_polyline()), False, f"{number} {stroke.style}")
        for number, stroke in strokes
    ]


def mark_layer(layer: Layer, label: str, panels: PanelBatch, index: int) -> list[Mark]:
    """Return the members of `layer` in panel number `index`.

    Figures without a name of their own get `label`.
    """
    side = panels.normalized.side if isinstance(layer, SlotLayer | LatticeLineLayer) else WORKING_SIDE
    shape = panels.panels[index].shape
    return [
        Mark(convert_to_panel_coordinates(path, side, shape), closed, name or label)
        for path, closed, name in _iterate_paths(layer, index)
    ]


def _iterate_paths(layer: Layer, index: int) -> Iterator[tuple[np.ndarray, bool, str]]:
    from ..perception.correspondence import FigureLayer  # slow to import

    if isinstance(layer, SlotLayer):
        figures = layer.polygons.figures
        yield from (
            (figures.compute_contour(n), True, KIND_NAMES[figures.kind[n]])
            for n in layer.indices[index][layer.occupied[index]]
        )
    elif isinstance(layer, LatticeLineLayer):
        lines = layer.lattice_lines
        yield from (
            (path, False, "line") for n in np.flatnonzero(lines.present[index]) for path in lines.paths[n]
        )
    elif isinstance(layer, FigureLayer):
        yield from (
            (contour, True, "")
            for n in layer.get_members(index)
            for contour in layer.figures.entries[n].figure.contours
        )


def mark_sets(nodes: Sequence[ast.expr], evaluator: "Evaluator", index: int) -> list[Mark]:
    """Return the members, in panel number `index`, of the sets that `nodes` refer to; or else its figures."""
    from .nouns import NounWriter  # slow to import

    panels, nouns, marks = evaluator.tables.panels, NounWriter(evaluator, False), {}
    for sets_nodes in (
        [each for node in nodes for each in _find_set_nodes(node, evaluator)],
        [ast.Name("figures")],
    ):
        for node in sets_nodes:
            sets = evaluator.resolve_selection(evaluator.evaluate_node(node))
            for item, is_member in zip(sets.table.rows[index], sets.members[index]):
                if is_member and item is not panels.scenes[index] and hasattr(item, "closed"):
                    points = convert_to_panel_coordinates(
                        item.points, WORKING_SIDE, panels.panels[index].shape
                    )
                    marks[item] = Mark(points, item.closed, nouns.format_singular(node))
        if marks:
            break
    return list(marks.values())


def _find_set_nodes(node: ast.expr, evaluator: "Evaluator") -> list[ast.expr]:
    from ..engine.evaluator import Selection

    if isinstance(evaluator.evaluate_node(node), Selection):
        return [node]
    children = (
        node.args
        if isinstance(node, ast.Call)
        else [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
    )
    is_every = isinstance(node, ast.Call) and ast.unparse(node.func) == "every"
    return [
        found for child in children[: 1 if is_every else None] for found in _find_set_nodes(child, evaluator)
    ]
