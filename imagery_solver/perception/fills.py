"""The fill and the colour of a figure, measured in its panel's pixels."""

from math import nan

import numpy as np

from ..imagery.morphology import erode_mask, make_square_kernel
from .colours import MIN_CHROMA
from .segmentation.components import Figure

MAX_SAMPLE_COUNT = 200  # pixels
STROKE_QUANTILE = 0.7  # of darkness: the pixels above it lie along the middle of a stroke


def crop_to_figure(figure: Figure, image: np.ndarray) -> np.ndarray:
    """Return the part of the panel-sized `image` under `figure.mask`, with the edge repeated where needed."""
    rows, columns = (np.arange(size) + start for size, start in zip(figure.mask.shape, figure.origin[::-1]))
    return image.take(rows, 0, mode="clip").take(columns, 1, mode="clip")


def measure_fill(figure: Figure) -> np.ndarray:
    """Return the median RGB of the figure's inside, or of its strokes if it has none; NaN if unknown."""
    if figure.panel_images is None:
        return np.full(3, nan)
    pixels, _, foreground = (crop_to_figure(figure, image) for image in figure.panel_images)
    is_hollow = figure.hole_contours and not figure.is_solid
    region = (figure.mask > figure.ink) & (foreground == 0) if is_hollow else figure.ink > 0
    for width in (7, 3, 1):  # away from the blurred edge, where the region is wide enough
        if len(samples := pixels[erode_mask(region, make_square_kernel(width))]):
            return np.broadcast_to(np.median(samples[:: 1 + len(samples) // MAX_SAMPLE_COUNT], axis=0), 3)
    return np.full(3, 255.0)


def measure_colour(figure: Figure) -> np.ndarray:
    """Return the RGB of the figure's fill, or of its strokes if they are coloured."""
    fill = figure.get_cached(measure_fill)
    if figure.panel_images is None or figure.panel_images[0].ndim == 2 or figure.is_solid:
        return fill
    if figure.hole_contours and np.ptp(fill) > MIN_CHROMA:
        return fill
    pixels, darkness = (crop_to_figure(figure, image)[figure.ink > 0] for image in figure.panel_images[:2])
    stroke = pixels[darkness >= np.quantile(darkness, STROKE_QUANTILE)].mean(axis=0)
    return stroke if np.ptp(stroke) > MIN_CHROMA / 4 else fill
