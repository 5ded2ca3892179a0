"""The colour and shade of a figure, and the difference in colour between two. NaN is undefined."""

import colorsys
from math import nan
from operator import methodcaller

import numpy as np

from ..perception.colours import MIN_CHROMA
from ..perception.fills import measure_colour, measure_fill
from ..perception.segmentation.components import Figure
from .registry import measurement
from .table import Table

LUMA_WEIGHTS = np.array([0.299, 0.587, 0.114])


@measurement(of="drawn", name="shade")
def measure_shade(figure: Figure) -> float:
    """The darkness of the fill, from 0 for white to 1 for black."""
    return 1 - figure.get_cached(measure_fill) @ LUMA_WEIGHTS / 255


@measurement(of="drawn", name="chroma")
def measure_chroma(figure: Figure) -> float:
    """The difference between the colour's greatest and least channel, from 0 for grey to 1."""
    return np.ptp(figure.get_cached(measure_colour)) / 255


@measurement(of="drawn", name="hue")
def measure_hue(figure: Figure) -> float:
    """The hue in degrees: 0 for red, 120 for green and 240 for blue. Grey has none."""
    colour = figure.get_cached(measure_colour)
    return 360 * colorsys.rgb_to_hsv(*colour)[0] if np.ptp(colour) > MIN_CHROMA / 4 else nan


@measurement(of="pair", name="colour_difference")
def compare_colours(first: Table, second: Table) -> np.ndarray:
    """From 0 to 1: the difference in hue over 180 degrees; between two greys, the difference in shade."""
    hues, other_hues = (
        table.gather_values(methodcaller("get_cached", measure_hue)) for table in (first, second)
    )
    shades, other_shades = (table.gather_values(measure_shade) for table in (first, second))
    hues, other_hues = hues[:, :, None], other_hues[:, None, :]
    differences = np.nan_to_num(np.abs((hues - other_hues + 180) % 360 - 180) / 180, nan=1)
    return np.where(
        np.isnan(hues) & np.isnan(other_hues),
        np.abs(shades[:, :, None] - other_shades[:, None, :]),
        differences,
    )
