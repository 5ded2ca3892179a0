"""Attributes that compare a layer across panels up to a group of transforms: its shapes, and their layout."""

import numpy as np

from ...perception.correspondence import FigureLayer
from ...perception.geometry.contours import SHIFTS
from ...perception.segmentation.figure_table import FigureTable
from ..registry import measurement
from ..values import CategoricalValues
from .figures import POSITION_ERROR, compare_figure_sets

SIGNATURE_ERROR, EDGE_ERROR = 0.012, 0.25  # between two copies of a contour: of the radius, and in pixels
MAX_LAYOUT_SIZE = 16  # figures in a panel


def _compare_signatures(figures: FigureTable) -> np.ndarray:
    """Return the (figure, figure) residuals up to translation and scale, and up to rotation too."""
    entries, rows = figures.distinct
    signatures = np.array([entry.figure.signature for entry in entries], np.complex64)
    products = ((signature * signatures.conj()) @ SHIFTS for signature in signatures)
    matches = np.array([(each.real.max(axis=1), np.abs(each).max(axis=1)) for each in products])
    errors = SIGNATURE_ERROR + EDGE_ERROR / np.sqrt(figures.areas / np.pi)
    distances = np.sqrt(np.maximum(1 - matches**2, 0)).swapaxes(0, 1)[:, rows[:, None], rows]
    return distances / np.maximum(errors[:, None], errors)


@measurement(of="figures", name="upright_shape")
def compare_unrotated_shapes(layer: FigureLayer) -> CategoricalValues:
    """The figures' shapes, up to translation and scale only."""
    return compare_figure_sets(layer, layer.figures.get_cached(_compare_signatures)[0])


@measurement(of="figures", name="chiral_shape")
def compare_chiral_shapes(layer: FigureLayer) -> CategoricalValues:
    """The figures' shapes, up to rotation but not reflection."""
    return compare_figure_sets(layer, layer.figures.get_cached(_compare_signatures)[1])


def _center_positions(layer: FigureLayer, min_count: int) -> np.ndarray | None:
    """Return the (panel, slot) offsets from each panel's mean position, if all have `min_count` figures."""
    if layer.member_counts.min() < min_count or layer.indices.shape[1] > MAX_LAYOUT_SIZE:
        return None
    positions = layer.gather_values(layer.figures.centres)
    return positions - np.nanmean(positions, axis=1, keepdims=True)


@measurement(of="figures", name="layout")
def compare_layouts(layer: FigureLayer) -> CategoricalValues | None:
    """The figures' positions relative to each other, up to translation."""
    if (offsets := _center_positions(layer, 2)) is None:
        return None
    distances = np.abs(offsets[:, :, None, None] - offsets)
    directed = np.fmax.reduce(np.fmin.reduce(distances, axis=3), axis=1)
    return CategoricalValues(np.maximum(directed, directed.T) / POSITION_ERROR)


@measurement(of="figures", name="constellation")
def compare_distance_ratios(layer: FigureLayer) -> CategoricalValues | None:
    """The figures' positions relative to each other, up to translation, rotation, reflection and scale."""
    if (offsets := _center_positions(layer, 3)) is None:
        return None
    distances = np.nan_to_num(np.abs(offsets[:, :, None] - offsets[:, None])).reshape(len(offsets), -1)
    diameters = distances.max(axis=1, keepdims=True) + POSITION_ERROR
    ratios = np.sort(distances / diameters, axis=1)
    return CategoricalValues(np.abs(ratios[:, None] - ratios).max(axis=2) * diameters.mean() / POSITION_ERROR)
