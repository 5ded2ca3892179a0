"""Rendering of arbitrary figures: one from the context is scaled, rotated, filled and positioned."""

from collections.abc import Mapping
from itertools import cycle
from math import ceil, sqrt

import numpy as np

from ...imagery.morphology import erode_mask, make_disc_kernel
from ...imagery.points import compute_angle_difference
from ...imagery.transforms import Affine
from ...perception.colours import MIN_COLOUR_VALUE
from ...perception.correspondence import FigureLayer, cluster_positions
from ...perception.foreground import MIN_SOLID_DARKNESS, WORKING_SIDE
from ...perception.segmentation.figure_table import CUTOUT_PLANE, FigureTable, PanelFigure
from ...perception.shape_matching import POSE_COUNT
from ...predicates.attributes.surfaces import EDGE_DIRECTIONS, MAX_STRIPE_RATIO, measure_edge_densities
from ...predicates.values import unpack_bits
from ..matrix.posterior import Clause
from .polygons import MIN_FILL_DARKNESS, Predictions

SHAPE_BONUS = (
    2  # nats: a rule on the shape also says which cell to copy, and one on the set of shapes does not
)
CENTRE_TOLERANCE = 3  # pixels
MAX_SCALE = 20
MIN_BLACK_DARKNESS = 240
DEFAULT_STROKE_WIDTH = 2.0  # pixels


def render_figures(layers: Mapping[FigureLayer, Predictions], canvas: np.ndarray) -> np.ndarray:
    """Draw every layer's figures on `canvas`, the larger first so that none is hidden, and return it."""
    copies = []
    for layer, predictions in layers.items():
        sources = _select_sources(layer, predictions)
        for source, centre in zip(cycle(sources), _predict_centres(layer, predictions, sources)):
            transform = _predict_transform(layer, predictions, source)
            area = layer.figures.areas[source] * transform.scale**2
            copies.append(
                (area, layer, source, Affine.similarity(shift=(centre.real, centre.imag)) @ transform)
            )
    for _, layer, source, transform in sorted(copies, key=lambda copy: -copy[0]):
        _draw_figure(layer, layers[layer], layer.figures.entries[source], transform, canvas)
    return canvas


def _select_sources(layer: FigureLayer, predictions: Predictions) -> np.ndarray:
    """Return the observed figures to copy: those of the predicted shape, or else the last cell's."""
    shapes, mixed, shape = layer.figures.shapes, predictions.get("shapes"), predictions.get("shape")
    if mixed and not (shape and shape.evidence > mixed.evidence - SHAPE_BONUS):
        return np.unique(shapes.exemplars[mixed.predicted >> shapes.labels & 1 > 0])
    return layer.get_members(shape.predicted if shape else np.flatnonzero(layer.member_counts)[-1])


def _predict_centres(layer: FigureLayer, predictions: Predictions, sources: np.ndarray) -> np.ndarray:
    centres, has_count = layer.figures.centres, "count" in predictions
    count = round(predictions["count"].predicted) if has_count else len(sources)
    if count < 1 or not len(sources):
        return centres[:0]
    if "place" in predictions:
        members = layer.get_members(predictions["place"].predicted)
        if len(members) == count or (len(members) and not has_count):
            return centres[sources if _has_same_positions(layer.figures, sources, members) else members]
    if "places" in predictions:
        positions = cluster_positions(layer.figures, layer.mask)[0]
        positions = positions[unpack_bits(predictions["places"].predicted, len(positions))]
        if len(positions) == count or not has_count:
            return positions
    if count == len(sources):
        return _move_centres(centres[sources], predictions, layer.figures.panel_indices[sources[0]])
    if len(matching := np.flatnonzero(layer.member_counts == count)):
        return _move_centres(centres[layer.get_members(matching[-1])], predictions, matching[-1])
    column_count = ceil(sqrt(count))
    rows, columns = np.divmod(np.arange(count), column_count)
    return ((columns + 0.5) / column_count + 1j * (rows + 0.5) / (rows.max() + 1)) * WORKING_SIDE


def _move_centres(centres: np.ndarray, predictions: Predictions, panel_index: int) -> np.ndarray:
    """Rotate or translate `centres`, which are those of panel `panel_index`, as predicted."""
    origin = WORKING_SIDE / 2 * (1 + 1j)
    if "bearing" in predictions:
        angle = np.radians(predictions["bearing"].predicted - 90) - np.angle(centres.mean() - origin)
        return origin + (centres - origin) * np.exp(1j * angle)
    for name, axis in (("across", 1), ("down", 1j)):
        if clause := predictions.get(name):
            centres = centres + axis * np.nan_to_num(
                clause.predicted - clause.feature.values.values[panel_index]
            )
    return centres


def _has_same_positions(figures: FigureTable, first: np.ndarray, second: np.ndarray) -> bool:
    """Return whether two sets of figures coincide, by their centroids or by their bounding boxes."""
    return len(first) == len(second) and any(
        np.abs(np.sort(centres[first]) - np.sort(centres[second])).max() < CENTRE_TOLERANCE
        for centres in (figures.centres, figures.box_centres)
    )


def _select_strongest(predictions: Predictions, *names: str) -> Clause | None:
    return max(filter(None, map(predictions.get, names)), key=lambda clause: clause.evidence, default=None)


def _predict_transform(layer: FigureLayer, predictions: Predictions, source: int) -> Affine:
    """Return the rotation and scaling of the figure `source`, after its centre is moved to the origin."""
    panel_index, centre = layer.figures.panel_indices[source], layer.figures.centres[source]
    transform = Affine.similarity(shift=(-centre.real, -centre.imag))
    if clause := _select_strongest(predictions, "pose", "heading", "tilt", "slant"):
        values = clause.feature.values
        if period := getattr(values, "period", 0):
            degrees = np.nan_to_num(
                compute_angle_difference(values.values[panel_index], clause.predicted, period)
            )
            transform = Affine.similarity(np.radians(degrees)) @ transform
        elif clause.predicted > 0 and not clause.predicted & values.values[panel_index]:
            transform = (
                _decode_pose(int(clause.predicted))
                @ _decode_pose(int(values.values[panel_index])).inverse()
                @ transform
            )
    if clause := _select_strongest(predictions, "size", "span", "scale"):
        size = clause.feature.values.values[panel_index]
        ratio = (
            np.exp(clause.predicted - size) if clause is predictions.get("scale") else clause.predicted / size
        )
        transform = (
            Affine.similarity(scale=float(np.clip(np.nan_to_num(ratio, nan=1), 1 / MAX_SCALE, MAX_SCALE)))
            @ transform
        )
    return transform


def _decode_pose(bits: int) -> Affine:
    is_mirrored, step_count = divmod((bits & -bits).bit_length() - 1, POSE_COUNT)
    rotation = Affine.similarity(step_count * 2 * np.pi / POSE_COUNT)
    return rotation @ Affine.reflection(np.pi / 2) if is_mirrored else rotation


def _find_predicted_figure(layer: FigureLayer, predictions: Predictions, name: str) -> int | None:
    """Return an observed figure that has the predicted value of the categorical attribute `name`."""
    return next(iter(layer.get_members(predictions[name].predicted)), None) if name in predictions else None


def _draw_figure(
    layer: FigureLayer, predictions: Predictions, entry: PanelFigure, transform: Affine, canvas: np.ndarray
) -> None:
    figures = layer.figures
    transform = transform @ Affine.similarity(shift=entry.box[:2])
    silhouette, foreground = (
        transform.warp(mask, canvas.shape[:2]) for mask in (entry.silhouette, entry.foreground)
    )
    interior = erode_mask(silhouette, make_disc_kernel(2 * _estimate_stroke_width(figures) + 1))
    coloured, textured = (_find_predicted_figure(layer, predictions, name) for name in ("colour", "texture"))
    colour_source = entry if coloured is None else figures.entries[coloured]
    darkness = (
        float(np.clip(predictions["shade"].predicted, 0, 255)) if "shade" in predictions else entry.darkness
    )
    if textured is not None:
        stripes = _draw_hatching(figures.get_cached(measure_edge_densities)[textured], silhouette.shape)
        canvas[silhouette & (~interior | stripes)] = 0
    elif colour_source.figure.plane_name == CUTOUT_PLANE:
        canvas[silhouette] = 255
    elif len(entry.figure.contours) > 1 or entry.hole_count > 1 or colour_source.figure.plane_name != "black":
        colour = np.median(_crop_pixels(figures, colour_source)[colour_source.foreground], axis=0)
        canvas[
            silhouette
            if darkness > MIN_BLACK_DARKNESS and entry.darkness <= MIN_SOLID_DARKNESS
            else foreground
        ] = colour
        if entry.figure.plane_name not in ("black", CUTOUT_PLANE):  # its outline, if it has one
            outline = entry.foreground & (_crop_pixels(figures, entry).max(axis=2) <= MIN_COLOUR_VALUE)
            canvas[transform.warp(outline, canvas.shape[:2])] = 0
    else:
        if darkness > MIN_FILL_DARKNESS:
            canvas[interior] = 255 - darkness
        canvas[silhouette & ~interior] = 0


def _crop_pixels(figures: FigureTable, entry: PanelFigure) -> np.ndarray:
    return entry.crop_image(figures.foreground.pixels[entry.panel_index])


def _draw_hatching(densities: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return a mask of stripes along the direction of least edge density, spaced as `densities` imply."""
    if not densities[:2].any():
        return np.zeros(shape, bool)
    y, x = np.indices(shape)
    steps = list(EDGE_DIRECTIONS.values())
    directions = (
        [steps[densities.argmin()]] if densities.min() < MAX_STRIPE_RATIO * densities.max() else steps[:2]
    )
    period = 2 * len(directions) / densities[:2].max()
    return np.any(
        [(x * row_step - y * column_step) % period < 2 for row_step, column_step in directions], axis=0
    )


def _estimate_stroke_width(figures: FigureTable) -> float:
    """Return the width of the problem's outlines, in pixels."""
    outlined = [
        entry for entry in figures.entries if entry.hole_count == 1 and entry.darkness <= MIN_SOLID_DARKNESS
    ]
    widths = [entry.foreground.sum() / entry.figure.length for entry in outlined]
    return float(np.median(widths)) + 0.5 if widths else DEFAULT_STROKE_WIDTH
