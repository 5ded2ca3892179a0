"""Detect markers by their holes. Harmonics of the radial profile give the style, and area the scale."""

import math

import cv2
import numpy as np

from .contours import Contours, measure_run_lengths
from .curve_samples import NO_SAMPLES, PATTERN_SCALE_RANGE, CurveSamples
from .foreground import Foreground
from .styles import (
    CIRCLES,
    DEFAULT_STEPS,
    MARKER_INRADII,
    MARKER_SIDE_COUNTS,
    MARKER_STROKE_WIDTH,
    SQUARES,
    STROKE_WIDTH,
    TRIANGLES,
)

CIRCLE_OR_SQUARE = -1  # the style code of an ambiguous marker

HOLE_AREA_RANGE = (1.5, math.pi * (PATTERN_SCALE_RANGE[1] * MARKER_INRADII[CIRCLES]) ** 2)  # square pixels
MAX_ISOPERIMETRIC_RATIO = 25  # perimeter squared over area: 12.6 for a circle, 20.8 for a triangle
WALL_WIDTH_RANGE = (1.0, 0.6 * STROKE_WIDTH)  # pixels
SCALE_TOLERANCE = 0.13  # relative, among the intact markers of one panel
# Minimum harmonics of a triangle's and a square's hole, relative to its radius.
MIN_THIRD_HARMONIC = 0.17
MIN_FOURTH_HARMONIC = 0.09
AMBIGUITY_MARGIN = 0.02  # a fourth harmonic this close to its threshold may be a circle's or a square's
MAX_LOW_HARMONICS = 0.32  # sum of the second and third harmonics of an intact circle or square
MAX_SECOND_HARMONIC_RATIO = 0.9  # of an intact triangle, relative to its third harmonic
# Weights of the harmonics measured outside a marker, in a panel of at most half the working scale.
OUTER_THIRD_WEIGHT = 0.5
OUTER_FOURTH_WEIGHT = 0.3
OUTER_RING_OFFSET = 3.8  # pixels from the hole
STEP_RANGE = (0.74, 1.4)  # of the default step; a stroke has an integer number of steps
MAX_AXIS_ERROR = np.radians(24)  # between a marker's axis and its path


def detect_markers(foreground: Foreground) -> CurveSamples:
    """Return one sample for each marker whose hole is intact."""
    areas, perimeters = foreground.contours.areas, np.diff(foreground.contours.bounds)
    # Border pixels lie outside a hole, which adds four steps to its perimeter.
    holes = (
        (areas > HOLE_AREA_RANGE[0])
        & (areas < HOLE_AREA_RANGE[1])
        & ((perimeters - 4) ** 2 < MAX_ISOPERIMETRIC_RATIO * areas)
    )
    areas, perimeters, hole_indices = (
        areas[holes],
        perimeters[holes],
        np.flatnonzero(holes.repeat(perimeters)),
    )
    if not _has_thin_wall(foreground, hole_indices):
        return NO_SAMPLES
    centres, second, third, fourth = _compute_hole_harmonics(
        foreground.contours, hole_indices, perimeters, areas
    )
    if foreground.scale > 1:
        outer_third, outer_fourth = _compute_outer_harmonics(foreground, centres, areas)
        blur = min(foreground.scale - 1, 1)
        third, fourth = (
            third + blur * OUTER_THIRD_WEIGHT * outer_third,
            fourth + blur * OUTER_FOURTH_WEIGHT * outer_fourth,
        )
    axes, (second, third, fourth) = (third, -fourth), np.abs([second, third, fourth])
    styles = np.where(fourth > MIN_FOURTH_HARMONIC, SQUARES, CIRCLES)
    styles[(third > MIN_THIRD_HARMONIC) & (third > fourth)] = TRIANGLES
    side_counts = np.take(MARKER_SIDE_COUNTS, styles)
    scales = (
        np.sqrt(areas / (side_counts * np.tan(np.pi / side_counts))) + MARKER_STROKE_WIDTH / 2
    ) / np.take(MARKER_INRADII, styles)
    is_regular = np.where(
        styles == TRIANGLES, second < MAX_SECOND_HARMONIC_RATIO * third, second + third < MAX_LOW_HARMONICS
    )
    is_intact = is_regular & (scales > PATTERN_SCALE_RANGE[0]) & (scales < PATTERN_SCALE_RANGE[1])
    if not is_intact.any():
        return NO_SAMPLES
    is_similar = np.abs(scales[is_intact, None] / scales[is_intact] - 1) < SCALE_TOLERANCE / 2
    scale = float(scales[is_intact][is_similar[np.argmax(is_similar @ scales[is_intact])]].mean())
    is_intact &= np.abs(scales / scale - 1) < SCALE_TOLERANCE
    centres, styles, axis = (
        centres[is_intact],
        styles[is_intact],
        np.where(styles == TRIANGLES, *axes)[is_intact],
    )
    return CurveSamples(centres, styles, axis, scale, _find_links(centres, styles, axis, scale))


def _has_thin_wall(foreground: Foreground, hole_indices: np.ndarray) -> bool:
    """Return whether some hole's wall is thinner than a stroke. Otherwise the holes are faces of a figure."""
    probes = hole_indices[::3]
    walls = measure_run_lengths(
        foreground.darkness,
        foreground.contours.points[probes],
        -foreground.contours.normals[probes],
        STROKE_WIDTH,
    )
    return bool(np.count_nonzero((walls > WALL_WIDTH_RANGE[0]) & (walls < WALL_WIDTH_RANGE[1])) > 1)


def _compute_hole_harmonics(
    contours: Contours, hole_indices: np.ndarray, perimeters: np.ndarray, areas: np.ndarray
) -> list[np.ndarray]:
    """Return each hole's centroid and the complex harmonics 2, 3 and 4 of its radial profile."""
    starts = np.cumsum(perimeters) - perimeters
    before, after = contours.points[contours.preceding[hole_indices]], contours.points[hole_indices]
    centres = np.add.reduceat((before + after) * (before.conj() * after).imag, starts) / (6 * areas)
    offsets = (before + after) * 0.5 - centres.repeat(perimeters)
    directions = offsets * (1 / (np.abs(offsets) + 1e-9))
    wedges, scale = offsets * (offsets.conj() * (after - before)).imag, 2 * areas * np.sqrt(areas / np.pi)
    return [centres, *(np.add.reduceat(wedges := wedges * directions, starts) / scale for _ in range(3))]


def _compute_outer_harmonics(
    foreground: Foreground, centres: np.ndarray, areas: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return harmonics 3 and 4 of the darkness on a ring just outside each marker.

    Blur rounds a hole but preserves the outer corners. The ring's phase is the direction to the nearest hole
    of similar area.
    """
    distances = np.abs(centres - centres[:, None]) * (1 + np.abs(np.log(areas / areas[:, None])))
    np.fill_diagonal(distances, np.inf)
    directions = np.exp(1j * np.angle(centres[distances.argmin(axis=1)] - centres))
    offsets = directions * (np.sqrt(areas / np.pi) + OUTER_RING_OFFSET)
    angles = np.radians([45, 60, 90, 120, 135])
    ring = centres + offsets * np.exp(1j * np.array([angles, -angles]))[..., None]
    x, y = (coordinate.reshape(-1, len(centres)).astype(np.float32) for coordinate in (ring.real, ring.imag))
    intensities = (
        cv2.remap(foreground.darkness, x, y, cv2.INTER_LINEAR).reshape(ring.shape).mean(axis=0) / 255
    )
    at_45, at_60, at_90, at_120, at_135 = intensities
    return (at_120 - at_60) * directions**3, -np.maximum((at_45 + at_135) / 2 - at_90, 0) * directions**4


def _find_links(
    centres: np.ndarray, styles: np.ndarray, axes: np.ndarray, scale: float
) -> list[tuple[int, int]]:
    steps = np.abs(centres[:, None] - centres) / (scale * DEFAULT_STEPS[CIRCLES])
    a, b = np.nonzero((steps > STEP_RANGE[0]) & (steps < STEP_RANGE[1]) & (styles[:, None] == styles))
    symmetry_order = np.take(MARKER_SIDE_COUNTS, styles[a])
    heading = ((centres[b] - centres[a]) ** symmetry_order).conj()
    axis_error = (
        np.maximum(np.abs(np.angle(axes[a] * heading)), np.abs(np.angle(axes[b] * heading))) / symmetry_order
    )
    keep = (axis_error < MAX_AXIS_ERROR) & ((a < b) | (styles[a] == TRIANGLES))
    return list(zip(a[keep].tolist(), b[keep].tolist()))


def get_unambiguous_styles(markers: CurveSamples) -> np.ndarray:
    """Return each marker's style, or CIRCLE_OR_SQUARE within AMBIGUITY_MARGIN of the threshold."""
    is_ambiguous = (np.abs(np.abs(markers.axes) - MIN_FOURTH_HARMONIC) < AMBIGUITY_MARGIN) & (
        markers.styles != TRIANGLES
    )
    return np.where(is_ambiguous, CIRCLE_OR_SQUARE, markers.styles)
