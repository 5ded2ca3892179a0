"""Attributes of the fill of a layer's figures: shade, colour, pattern and texture."""

import cv2
import numpy as np

from ...perception.correspondence import FigureLayer
from ...perception.segmentation.figure_table import FigureTable
from ..registry import measurement
from ..values import CategoricalValues, NumericValues
from .figures import compare_figure_sets
from .pooling import ObjectValues, format_shade

FILL_TOLERANCE = 11.0  # grey levels
THUMBNAIL_SIZE = (6, 6)  # blocks in which a pattern is compared
PATTERN_TOLERANCE = 0.13  # the RMS difference in a block's foreground fraction
TEXTURE_TOLERANCE = 0.18  # of the greatest edge density
MIN_EDGE_DENSITY = 0.05  # transitions per pixel: an interior with fewer is plain
MIN_STRIPE_COUNT = 4
MAX_STRIPE_RATIO = 0.35  # of the edge density along stripes to that across them
EDGE_DIRECTIONS = {
    "level": (0, 1),
    "upright": (1, 0),
    "falling": (1, 1),
    "rising": (-1, 1),
}  # (row, column) steps


@measurement(of="figures", name="shade")
def measure_common_shade(layer: FigureLayer) -> NumericValues:
    """The darkness that the fills of a panel's figures have in common."""
    return ObjectValues(
        layer.gather_values(layer.figures.darkness), FILL_TOLERANCE, format_shade
    ).pool_common()


@measurement(of="figures", name="colour")
def compare_colours(layer: FigureLayer) -> CategoricalValues | None:
    """The figures' colours."""
    colours = layer.figures.colours
    if len(layer.figures.foreground.planes) < 2:
        return None
    return compare_figure_sets(
        layer, np.where(colours[:, None] == colours, 0, np.inf), lambda figure: colours[figure]
    )


def _compare_thumbnails(figures: FigureTable) -> np.ndarray:
    masks = (entry.foreground.astype(np.float32) for entry in figures.entries)
    flat = np.array(
        [cv2.resize(mask, THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA).ravel() for mask in masks]
    )
    squares = (flat * flat).sum(axis=1)
    return (
        np.sqrt(np.maximum(squares[:, None] + squares - 2 * flat @ flat.T, 0) / flat.shape[1])
        / PATTERN_TOLERANCE
    )


@measurement(of="figures", name="pattern")
def compare_patterns(layer: FigureLayer) -> CategoricalValues | None:
    """The distribution of foreground within each figure's bounding box, if some figure is partly filled."""
    if not any(layer.figures.entries[index].is_patterned for index in np.flatnonzero(layer.mask).tolist()):
        return None
    return compare_figure_sets(layer, layer.figures.get_cached(_compare_thumbnails))


def measure_edge_densities(figures: FigureTable) -> np.ndarray:
    """Return (figure, direction): the transitions between foreground and background per interior pixel."""
    densities = np.zeros((len(figures), len(EDGE_DIRECTIONS)))
    for row, entry in zip(densities, figures.entries):
        if entry.is_patterned:
            mask = entry.crop_image(figures.foreground.masks[entry.panel_index])
            row[:] = [
                (mask != np.roll(mask, step, (0, 1)))[entry.interior].mean()
                for step in EDGE_DIRECTIONS.values()
            ]
    return densities


@measurement(of="figures", name="texture")
def compare_textures(layer: FigureLayer) -> CategoricalValues | None:
    """The direction of the figures' hatching, if some are hatched."""
    if (
        max(layer.figures.entries[index].hole_count for index in np.flatnonzero(layer.mask).tolist())
        < MIN_STRIPE_COUNT
    ):
        return None
    densities = layer.figures.get_cached(measure_edge_densities)
    ratios = densities / np.maximum(densities.max(axis=1, keepdims=True), MIN_EDGE_DENSITY)

    def name_texture(figure: int) -> str:
        if ratios[figure].max() < 1:
            return "plain"
        return (
            list(EDGE_DIRECTIONS)[ratios[figure].argmin()]
            if ratios[figure].min() < MAX_STRIPE_RATIO
            else "crossed"
        )

    return compare_figure_sets(
        layer, np.abs(ratios[:, None] - ratios).max(axis=2) / TEXTURE_TOLERANCE, name_texture
    )
