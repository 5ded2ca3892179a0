"""Estimate the stroke width from the mode of the foreground's width, or from the walls of markers."""

import numpy as np

from .contours import Contours, measure_run_lengths
from .styles import MARKER_STROKE_WIDTH, STROKE_WIDTH

MAX_MARKER_PERIMETER = 18  # of a marker's hole, in wall widths
MEASURED_WALL_WIDTH = MARKER_STROKE_WIDTH + 0.17  # px; oblique rays overestimate a wall's width
CHORD_ANGLE = np.radians(40)  # between the normal and the two chords that bound the inscribed disc
WIDTH_STRIDE, DISC_STRIDE = 2, 6  # contour points between measurements
MIN_MODE_HEIGHT = 0.5  # relative to the highest mode of the width histogram
MIN_MARKER_COUNT = 5  # fewer small holes may be the faces of a plain figure
MIN_SOLID_FRACTION = 0.4  # unless this fraction of the foreground is over twice as thick as their walls
WIDTH_TOLERANCE = 0.1  # relative variation among measurements of one stroke width
MIN_PLAIN_LENGTH = 6  # stroke widths of plain contour needed to measure the width directly


def estimate_stroke_widths(darkness: np.ndarray, contours: Contours, max_width: float) -> list[float]:
    """Return candidate stroke widths in px: the one implied by markers, if any, then the modal width."""
    points, inward = contours.points[::WIDTH_STRIDE].copy(), -contours.normals[::WIDTH_STRIDE]
    widths = measure_run_lengths(darkness, points, inward, max_width).repeat(WIDTH_STRIDE)[
        : len(contours.points)
    ]
    points, inward = contours.points[::DISC_STRIDE].copy(), -contours.normals[::DISC_STRIDE]
    chord_rotation = np.exp(1j * CHORD_ANGLE)
    chords = [
        measure_run_lengths(darkness, points, inward * rotation, max_width) / chord_rotation.real
        for rotation in (chord_rotation, 1 / chord_rotation)
    ]
    diameters = np.minimum.reduce(
        [widths[::DISC_STRIDE], *chords]
    )  # of the largest inscribed disc at each point
    stroke_width = _find_thinnest_mode(diameters)
    perimeters = np.diff(contours.bounds)
    offsets = np.repeat(
        np.arange(len(perimeters)) * 2 * max_width, perimeters
    )  # one sort then orders each contour
    walls = (np.sort(widths + offsets) - offsets)[contours.bounds[:-1] + perimeters // 4]
    walls = walls[(perimeters < MAX_MARKER_PERIMETER * walls) & (contours.areas > walls**2 / 2)]
    wall = _find_thinnest_mode(walls) if len(walls) else np.inf
    if len(walls) < MIN_MARKER_COUNT and np.mean(diameters > 2 * wall) < MIN_SOLID_FRACTION:
        return [stroke_width]

    marker_estimate = wall * STROKE_WIDTH / MEASURED_WALL_WIDTH
    plain_widths = widths[np.abs(widths / marker_estimate - 1) < 2 * WIDTH_TOLERANCE]
    if len(plain_widths) > MIN_PLAIN_LENGTH * marker_estimate:
        peak = _find_thinnest_mode(plain_widths)
        if (
            np.mean(np.abs(plain_widths / peak - 1) < WIDTH_TOLERANCE / 2) > 0.5
        ):  # plain strokes are more precise
            marker_estimate = peak
    return (
        [marker_estimate]
        if abs(stroke_width / marker_estimate - 1) < 2 * WIDTH_TOLERANCE
        else [marker_estimate, stroke_width]
    )


def _find_thinnest_mode(widths: np.ndarray) -> float:
    """Return the mean of the lowest mode of `widths`. Merged strokes produce only higher modes."""
    widths = np.sort(widths)
    ends = np.searchsorted(widths, widths * (1 + 2 * WIDTH_TOLERANCE), side="right")
    counts = ends - np.arange(len(widths))
    mode_index = np.argmax(counts >= MIN_MODE_HEIGHT * counts.max())
    first = np.argmax(counts[: ends[mode_index]])
    return float(widths[first : ends[first]].mean())
