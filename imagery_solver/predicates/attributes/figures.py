"""Attributes of a layer of arbitrary figures: count, shape, size and position."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...perception.correspondence import FigureLayer, cluster_positions, name_position
from ...perception.foreground import MIN_SOLID_DARKNESS, WORKING_SIDE
from ...perception.layers import cluster_values
from ...perception.segmentation.figure_table import FigureTable
from ...perception.shape_matching import SAME_SHAPE_RESIDUAL
from ..registry import measurement
from ..values import (
    MAX_MEMBER_COUNT,
    WHOLE_TOLERANCE,
    CategoricalValues,
    CollectionValues,
    NumericValues,
    SetValues,
    format_integer,
)
from .calibration import label_panel_shapes, select_calibration
from .pooling import ObjectValues, format_pixels

LOG_SIZE_TOLERANCE = 0.04
POSITION_ERROR = 0.016 * WORKING_SIDE
SIZE_ERROR, EDGE_ERROR = 0.025, 0.005 * WORKING_SIDE  # of the size, plus pixels
DISPLACEMENT_COST = 0.3  # tolerances: of two equal sources, a figure comes from the one in its own position


def compare_figure_sets(
    layer: FigureLayer, residuals: np.ndarray, get_label: Callable[[int], str] | None = None
) -> CategoricalValues:
    """Compare panels by the Hausdorff distance between their sets of figures, given (figure, figure)
    `residuals`.
    """
    indices, occupied = layer.indices, layer.occupied
    pairs = residuals[indices.ravel()][:, indices.ravel()].reshape(*indices.shape, *indices.shape)
    directed = np.where(occupied[:, :, None], np.where(occupied, pairs, np.inf).min(axis=3), 0).max(axis=1)

    def format_panel(panel_index: int) -> str:
        return (
            (" and ".join(sorted(set(map(get_label, layer.get_members(panel_index))))) or "none")
            if get_label
            else ""
        )

    return CategoricalValues(np.maximum(directed, directed.T), format_panel)


def _collect_labels(layer: FigureLayer, labels: np.ndarray, names: list[str]) -> SetValues | None:
    """Return the set of `labels` in each panel, if some observed panel has several."""
    if len(names) > MAX_MEMBER_COUNT:
        return None
    bits = np.bitwise_or.reduce(np.where(layer.occupied, 1 << labels[layer.indices], 0), axis=1)
    return SetValues(bits, names) if np.bitwise_count(bits[: layer.observed_count]).max() > 1 else None


def _pool_lengths(layer: FigureLayer, lengths: np.ndarray) -> NumericValues:
    tolerance = EDGE_ERROR + SIZE_ERROR * lengths[layer.mask].mean()
    return ObjectValues(layer.gather_values(lengths), tolerance, format_pixels).pool_common()


def _count_sides(figures: FigureTable) -> np.ndarray:
    entries, rows = figures.distinct
    return np.array([entry.figure.sides or np.nan for entry in entries])[rows]


def _compute_bounds(layer: FigureLayer, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the least and greatest coordinate of the layer in each panel, along x (`axis` 0) or y."""
    boxes = layer.figures.boxes
    starts, ends = (
        layer.gather_values(boxes[:, axis]),
        layer.gather_values(boxes[:, axis] + boxes[:, axis + 2]),
    )
    return np.fmin.reduce(starts, axis=1), np.fmax.reduce(ends, axis=1)


@measurement(of="figures", name="count")
def count_figures(layer: FigureLayer) -> NumericValues:
    """The number of figures in the layer."""
    return NumericValues(layer.member_counts)


@measurement(of="figures", name="shape")
def compare_shapes(layer: FigureLayer) -> CategoricalValues:
    """The figures' shapes, up to rotation, reflection and scale."""
    return compare_figure_sets(layer, layer.figures.shapes.residuals)


@measurement(of="figures", name="shapes")
def collect_shapes(layer: FigureLayer) -> SetValues | None:
    """The set of shapes in a panel, if they are mixed."""
    labels = layer.figures.shapes.labels
    return _collect_labels(layer, labels, [""] * (labels.max() + 1))


@measurement(of="figures", name="corners")
def measure_common_corner_count(layer: FigureLayer) -> NumericValues:
    """The number of corners that a panel's figures have in common, if they are polygons."""
    return ObjectValues(
        layer.gather_values(layer.figures.get_cached(_count_sides)), WHOLE_TOLERANCE, format_integer
    ).pool_common()


@measurement(of="figures", name="holes")
def count_holes(layer: FigureLayer) -> NumericValues:
    """The number of regions that the figures enclose."""
    counts = np.array([entry.hole_count for entry in layer.figures.entries])
    return NumericValues(np.nansum(layer.gather_values(counts), axis=1))


@measurement(of="figures", name="size")
def measure_common_size(layer: FigureLayer) -> NumericValues:
    """The square root of the area that a panel's figures have in common."""
    return _pool_lengths(layer, np.sqrt(layer.figures.areas))


@measurement(of="figures", name="span")
def measure_common_span(layer: FigureLayer) -> NumericValues:
    """The longer side of the bounding box that a panel's figures have in common."""
    return _pool_lengths(layer, layer.figures.boxes[:, 2:].max(axis=1))


@measurement(of="figures", name="width")
def measure_width(layer: FigureLayer) -> NumericValues:
    """The width of the layer's bounding box."""
    return NumericValues(-np.subtract(*_compute_bounds(layer, 0)), POSITION_ERROR, format_pixels)


@measurement(of="figures", name="height")
def measure_height(layer: FigureLayer) -> NumericValues:
    """The height of the layer's bounding box."""
    return NumericValues(-np.subtract(*_compute_bounds(layer, 1)), POSITION_ERROR, format_pixels)


@measurement(of="figures", name="across")
def measure_box_x(layer: FigureLayer) -> NumericValues:
    """The distance from the left edge to the centre of the layer's bounding box."""
    return NumericValues(np.add(*_compute_bounds(layer, 0)) / 2, POSITION_ERROR, format_pixels)


@measurement(of="figures", name="down")
def measure_box_y(layer: FigureLayer) -> NumericValues:
    """The distance from the top edge to the centre of the layer's bounding box."""
    return NumericValues(np.add(*_compute_bounds(layer, 1)) / 2, POSITION_ERROR, format_pixels)


@measurement(of="figures", name="place")
def compare_positions(layer: FigureLayer) -> CategoricalValues:
    """The figures' positions."""
    figures = layer.figures
    distances = np.minimum(
        *(np.abs(points[:, None] - points) for points in (figures.box_centres, figures.centres))
    )
    return compare_figure_sets(
        layer, distances / (2 * POSITION_ERROR), lambda n: name_position(figures.box_centres[n])
    )


@measurement(of="figures", name="places")
def collect_positions(layer: FigureLayer) -> SetValues | None:
    """The set of occupied positions, among those that the layer's figures have in any panel."""
    positions, labels = cluster_positions(layer.figures, layer.mask)
    occupied = _collect_labels(layer, labels, list(map(name_position, positions)))
    return occupied and CollectionValues(occupied.values, occupied.member_names)


@measurement(of="figures", name="balance")
def measure_signed_count(layer: FigureLayer) -> NumericValues | None:
    """The count of solid figures less that of open ones, or else of upright figures less inverted ones."""
    figures = layer.figures
    if layer.indices.shape[1] > 1 and layer.observed_count > 3 and layer.mask.all():
        for is_positive in (
            figures.darkness > MIN_SOLID_DARKNESS,
            np.cos(np.radians(figures.shapes.headings)) > 0,
        ):
            if len(set(is_positive[figures.panel_indices < layer.observed_count].tolist())) == 2:
                return NumericValues(np.nansum(layer.gather_values(2.0 * is_positive - 1), axis=1))
    return None


@measurement(of="figures", name="scale")
def measure_calibrated_size(layer: FigureLayer) -> NumericValues | None:
    """The log of the size, calibrated for shapes that each have their own full size."""
    log_sizes = layer.gather_values(np.log(layer.figures.areas) / 2)
    sizes = ObjectValues(
        log_sizes, LOG_SIZE_TOLERANCE, lambda value: format_pixels(np.exp(value))
    ).pool_common()
    shapes, observed_shapes = label_panel_shapes(layer)
    observed = sizes.values[: layer.observed_count]
    if not observed_shapes or np.isnan(observed).any():
        return None
    by_shape = {shape: observed[shapes[: layer.observed_count] == shape] for shape in observed_shapes}
    levels = cluster_values(max(by_shape.values(), key=np.ptp), 2 * LOG_SIZE_TOLERANCE)[1]
    options = {
        shape: [sizes.values - own.max() + level for level in levels] for shape, own in by_shape.items()
    }
    return replace(sizes, values=select_calibration(layer, shapes, options, 2 * LOG_SIZE_TOLERANCE))


@measurement(of="figures", name="origin")
def compare_source_positions(layer: FigureLayer) -> CategoricalValues | None:
    """The position and depth that the figure's shape has in the first cell of its row."""
    figures, observed_count, cells = layer.figures, layer.observed_count, layer.figures.foreground.cell_panels
    if (
        cells is None
        or layer.indices.shape[1] > 1
        or layer.mask.all()
        or not layer.occupied[:observed_count].all()
    ):
        return None
    if observed_count in cells[:, 0]:
        return None
    members = layer.indices[:, 0]
    row_starts = cells[:, 0].repeat(cells.shape[1])[cells.ravel().argsort()]
    first_panels = row_starts[np.minimum(figures.panel_indices[members], observed_count)]
    residuals = np.where(
        figures.panel_indices == first_panels[:, None], figures.shapes.residuals[members], np.inf
    )
    slots = (
        cluster_positions(figures, figures.panel_indices < observed_count)[1] * (figures.depths.max() + 1)
        + figures.depths
    )
    sources = (residuals + DISPLACEMENT_COST * (slots != slots[members, None])).argmin(axis=1)
    is_matched = layer.occupied[:, 0] & (residuals.min(axis=1) < 1.5 * SAME_SHAPE_RESIDUAL)
    origins = np.where(is_matched, slots[sources], np.nan)
    has_moved = ((origins != slots[members]) & is_matched)[:observed_count].any()
    return CategoricalValues(np.where(origins[:, None] == origins, 0, np.inf)) if has_moved else None
