"""Calibration of sizes and angles across shapes, each of which has its own full size and its own upright."""

from itertools import product

import numpy as np

from ...perception.correspondence import FigureLayer

MAX_SHAPE_COUNT = 4


def label_panel_shapes(layer: FigureLayer) -> tuple[np.ndarray, list[int]]:
    """Return the shape common to each panel's figures, or -1, and the observed shapes if they can be
    calibrated.
    """
    labels = layer.gather_values(layer.figures.shapes.labels)
    minima, maxima = np.fmin.reduce(labels, axis=1), np.fmax.reduce(labels, axis=1)
    common = np.where(minima == maxima, minima, -1).astype(int)
    observed = sorted(set(common[: layer.observed_count].tolist()))
    is_usable = 1 < len(observed) <= MAX_SHAPE_COUNT and layer.figures.foreground.cell_panels is not None
    return common, observed if is_usable else []


def select_calibration(
    layer: FigureLayer, shapes: np.ndarray, options: dict[int, list[np.ndarray]], tolerance: float
) -> np.ndarray:
    """Choose one of each shape's `options`, so that the grid's values and differences repeat most often."""
    masks = [shapes == shape for shape in options]
    combinations = np.array([np.select(masks, chosen, np.nan) for chosen in product(*options.values())])
    observed = np.column_stack([combinations[:, : layer.observed_count], np.full(len(combinations), np.nan)])
    grids = observed[:, layer.figures.foreground.cell_panels]
    repeat_counts = np.zeros(len(combinations))
    for values in (grids, np.diff(grids, axis=1), np.diff(grids, axis=2)):
        flat = values.reshape(len(combinations), values[0].size)
        repeat_counts += (np.abs(flat[:, None] - flat[..., None]) < tolerance).sum(axis=(1, 2))
    return combinations[repeat_counts.argmax()]
