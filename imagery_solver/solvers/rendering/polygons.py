"""Rendering of regular polygons and lattice lines. An attribute without a rule stays as in the last cell."""

from collections.abc import Mapping

import cv2
import numpy as np

from ...perception.polygons.layout import LatticeLineLayer, SlotLayer
from ...perception.polygons.shapes import compute_vertices
from ...predicates.attributes.slots import compute_nominal_radii, estimate_size_corrections, rank_kinds
from ...predicates.values import SetValues, unpack_bits
from ..matrix.posterior import Clause

Predictions = dict[str, Clause]  # by attribute name
SUPERSAMPLING = 4
MIN_FILL_DARKNESS = 10  # a lighter fill is left as background


def render_polygons(
    layers: Mapping[SlotLayer | LatticeLineLayer, Predictions], shape: tuple[int, ...]
) -> np.ndarray:
    """Return a square uint8 image of `shape` with the predicted contents of `layers`."""
    side = shape[0]
    canvas = np.full((side * SUPERSAMPLING, side * SUPERSAMPLING, *shape[2:]), 255, np.uint8)
    for layer in sorted(
        layers, key=lambda layer: isinstance(layer, LatticeLineLayer) and 2 * layer.lattice_lines.on_top - 1
    ):
        if isinstance(layer, LatticeLineLayer):
            _render_lines(layer, layers[layer], canvas)
        else:
            _render_slots(layer, layers[layer], canvas)
    return cv2.resize(canvas, (side, side), interpolation=cv2.INTER_AREA)


def _predict_occupied(previous: np.ndarray, predictions: Predictions) -> np.ndarray:
    """Return the indices of the slots or lines to draw, given the bools `previous` of the last cell."""
    position, count = predictions.get("position"), predictions.get("count")
    if position:
        occupied = np.flatnonzero(unpack_bits(position.predicted, len(previous)))
        if not count or position.evidence > count.evidence or len(occupied) == count.predicted:
            return occupied
    return np.argsort(~previous, kind="stable")[: max(0, round(count.predicted)) if count else previous.sum()]


def _predict_values(
    common: Clause | None, mixed: Clause | None, previous: np.ndarray, count: int
) -> np.ndarray:
    """Return `count` values, by the clause on the `common` value or that on the `mixed` set of values."""
    if mixed and mixed.predicted and not (common and common.evidence > mixed.evidence):
        values = mixed.feature.values
        assert isinstance(values, SetValues) and values.member_values is not None
        return np.resize(values.member_values[unpack_bits(mixed.predicted, len(values.member_values))], count)
    return np.resize(common.predicted if common else previous, count)


def _supersample_points(points: np.ndarray) -> np.ndarray:
    return np.rint((points + 0.5) * SUPERSAMPLING - 0.5).astype(np.int32)


def _render_slots(layer: SlotLayer, predictions: Predictions, canvas: np.ndarray) -> None:
    polygons, figures, get_clause = layer.polygons, layer.polygons.figures, predictions.get
    slots = _predict_occupied(layer.occupied[-1], predictions)
    previous = layer.indices[np.flatnonzero(layer.occupied.any(axis=1))[-1]]
    previous = previous[previous >= 0]
    ranks, (biases, scales) = rank_kinds(layer), layer.get_cached(estimate_size_corrections)
    for slot, rank, radius, darkness, source in zip(
        slots,
        _predict_values(get_clause("sides"), get_clause("shapes"), ranks[figures.kind[previous]], len(slots)),
        _predict_values(
            get_clause("size"), get_clause("sizes"), compute_nominal_radii(layer)[previous], len(slots)
        ),
        _predict_values(
            get_clause("shade"), get_clause("shades"), 255 - polygons.shade[previous], len(slots)
        ),
        np.resize(previous, len(slots)),
    ):
        kind = int(np.abs(ranks - max(rank, 3)).argmin())
        exemplar = (
            source if figures.kind[source] == kind else np.flatnonzero(figures.kind == kind).max(initial=-1)
        )
        centre = complex(layer.xs[slot % len(layer.xs)], layer.ys[slot // len(layer.xs)])
        angle = figures.angle[exemplar] if exemplar >= 0 else -np.pi / 2
        contours = [
            _supersample_points(
                compute_vertices(kind, centre, max(radius * scales[kind] - biases[kind], 1), angle)
            )
        ]
        if polygons.fill_colours is not None:
            cv2.fillPoly(
                canvas,
                contours,
                polygons.fill_colours[_select_fill_source(layer, predictions, darkness)].tolist(),
            )
        elif darkness > MIN_FILL_DARKNESS:
            cv2.fillPoly(canvas, contours, _convert_to_grey(darkness))
        cv2.polylines(
            canvas, contours, True, 0, max(1, round(2 * polygons.stroke_half_width * SUPERSAMPLING))
        )


def _select_fill_source(layer: SlotLayer, predictions: Predictions, darkness: float) -> int:
    """Return the observed figure whose fill to copy: of the predicted colour, and nearest to `darkness`."""
    colour = predictions.get("colour")
    figures = (
        layer.indices[colour.predicted]
        if colour and layer.occupied[colour.predicted].any()
        else layer.members
    )
    figures = figures[figures >= 0]
    return figures[np.abs(255 - layer.polygons.shade[figures] - darkness).argmin()]


def _convert_to_grey(darkness: float) -> list[float]:
    return [float(np.clip(255 - darkness, 0, 255))] * 3


def _render_lines(layer: LatticeLineLayer, predictions: Predictions, canvas: np.ndarray) -> None:
    lines = layer.lattice_lines
    indices = _predict_occupied(lines.present[-1], predictions)
    previous = 255 - lines.shade[lines.present][-1:]
    for index, darkness in zip(
        indices, _predict_values(predictions.get("shade"), predictions.get("shades"), previous, len(indices))
    ):
        paths = list(map(_supersample_points, lines.paths[index]))
        cv2.polylines(
            canvas, paths, False, _convert_to_grey(darkness), max(1, round(lines.width * SUPERSAMPLING))
        )
