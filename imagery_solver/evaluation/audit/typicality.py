"""Similarity of a matrix's choices, attribute by attribute.

Distractors made by changing one attribute of the correct choice resemble it more than each other.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from ...images.arrays import to_greyscale

BACKGROUND_THRESHOLD = 240  # a darker pixel is foreground
GREY_TOLERANCE = 16  # levels. Distinct shades differ by more.
# Lengths are fractions of the panel side.
POSITION_TOLERANCE, RADIUS_TOLERANCE, FILL_TOLERANCE = 0.04, 0.0075, 0.04
MIN_AREA = 10  # px
MAX_FIGURE_COUNT = 100


def measure_typicality(choices: Sequence[np.ndarray]) -> np.ndarray:
    """Count the `choices` with each one's positions, sizes, shapes and grey levels, shape (N, 4)."""
    figures = [_measure_figures(to_greyscale(choice)) for choice in choices]
    padded = np.full((len(figures), max(map(len, figures)), figures[0].shape[1]), np.inf)
    for rows, reference in zip(padded, figures):
        rows[: len(reference)] = reference
    shared = np.array([_match_attributes(reference, padded) for reference in figures])
    return np.minimum(shared, shared.transpose(1, 0, 2)).sum(axis=1)


def _measure_figures(panel: np.ndarray) -> np.ndarray:
    """Return one row per figure: x, y, nesting depth, radius, enclosing circle fill ratio and grey level."""
    contours, hierarchy = cv2.findContours(
        (panel < BACKGROUND_THRESHOLD).view(np.uint8), cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE
    )
    rows, depths, side = [], {-1: -1}, len(panel)
    for number, contour in enumerate(contours):  # parents come before their children
        depth = depths[number] = depths[hierarchy[0, number, 3]] + 1
        if depth % 2 == 0 and (area := cv2.contourArea(contour)) >= MIN_AREA:
            (x, y), radius = cv2.minEnclosingCircle(contour)
            rows.append(
                (x / side, y / side, depth, radius / side, area / (np.pi * radius**2), panel[int(y), int(x)])
            )
    return np.array(rows[:MAX_FIGURE_COUNT] or [(-1,) * 6], float)


def _match_attributes(reference: np.ndarray, panels: np.ndarray) -> np.ndarray:
    """Return the fraction of `reference` figures matched in `panels` per attribute, shape (N, 4)."""
    differences = np.abs(reference[:, None, None] - panels)
    nearest = np.take_along_axis(
        differences, differences[..., :3].sum(axis=3).argmin(axis=2)[..., None, None], 2
    )[:, :, 0]
    is_aligned = nearest[..., :2].max(axis=2, keepdims=True) < POSITION_TOLERANCE
    is_equal = nearest[..., 3:] <= (RADIUS_TOLERANCE, FILL_TOLERANCE, GREY_TOLERANCE)
    return np.dstack([is_aligned, is_aligned & is_equal]).mean(axis=0)
