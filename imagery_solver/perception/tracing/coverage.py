"""Compare a rendered proposal with the image: the foreground it covers, and its false-positive area."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.curves import dot_product, evaluate_curve
from .contours import FOREGROUND_THRESHOLD, clip_value, interpolate_pixel
from .curve_samples import CurveSamples
from .foreground import Foreground
from .jit import jit_compile, jit_inline
from .markers import CIRCLE_OR_SQUARE, get_unambiguous_styles
from .styles import (
    CIRCLES,
    MARKER_INRADII,
    MARKER_STROKE_WIDTH,
    STROKE_WIDTH,
    TRIANGLES,
    ZIGZAG,
    StyledPath,
    count_path_vertices,
    get_path_vertex,
)

POINT_AREA = 2  # px; the foreground is sampled on a checkerboard
MIN_POINT_DARKNESS = 160  # lighter pixels are antialiasing and need not be covered
POINTS_PER_MARKER = 8  # extra points for an intact marker, which only its own style covers
WRONG_MARKER_COST = 16.0  # square px of false-positive area for a marker of another style
STROKE_TOLERANCE = 0.5  # px by which a rendered stroke may miss the foreground
WALL_TOLERANCE = 0.4  # the same for a marker's wall
WALL_PROBE_OFFSET = 1.2  # a wall is sampled on its centre line and this many px outside it
MARKER_TOLERANCE = 2.5  # px by which a rendered marker may miss a detected centre
PROBE_STEP = 1.5  # px between samples along a path
HOLE_DARKNESS = 95  # a marker occludes earlier strokes, so its hole is weak evidence against them


class CoverageTarget(NamedTuple):
    support: np.ndarray  # the darkness image, with marker holes set to HOLE_DARKNESS
    point_indices: np.ndarray  # each pixel's index in `foreground_points`, or -1
    foreground_points: np.ndarray
    marker_centres: np.ndarray
    marker_styles: np.ndarray  # or CIRCLE_OR_SQUARE
    scale: float


def build_coverage_target(foreground: Foreground, markers: CurveSamples, scale: float) -> CoverageTarget:
    support = foreground.darkness
    if markers.scale:
        max_hole_area = np.pi * (MARKER_INRADII[CIRCLES] * scale) ** 2
        holes = [
            border
            for border, area in zip(foreground.borders, foreground.contours.areas.tolist())
            if 0 < area < max_hole_area
        ]
        support = cv2.max(support, cv2.fillPoly(np.zeros_like(support), holes, HOLE_DARKNESS))
    point_indices = np.full(support.shape, -1, np.int32)
    points = np.empty(cv2.countNonZero(foreground.darkness), complex)
    points = points[: _index_foreground_points(foreground.darkness, point_indices, points)]
    return CoverageTarget(
        support, point_indices, points, markers.points, get_unambiguous_styles(markers), scale
    )


def measure_coverage(
    target: CoverageTarget, paths: list[StyledPath], max_false_area: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return each path's coverage bitset, shape (N, words), and its false-positive area in square px.

    The bitset is empty where the area reaches `max_false_area`.
    """
    support, point_indices, points, markers, styles, scale = target
    point_count = len(points)
    coverage = np.zeros((len(paths), (point_count + POINTS_PER_MARKER * len(markers)) // 64 + 1), np.int64)
    false_areas = [measure_false_area(support, path, scale, max_false_area) for path in paths]
    for index, path in enumerate(paths):
        if false_areas[index] < max_false_area:
            false_areas[index] += WRONG_MARKER_COST * _set_coverage_bits(
                point_indices, point_count, markers, styles, path, scale, coverage[index]
            )
    return coverage, np.array(false_areas)


@jit_compile
def measure_false_area(support: np.ndarray, path: StyledPath, scale: float, max_area: float) -> float:
    """Return the area of `path` on the background in square px, stopping early at `max_area`."""
    is_solid = path[0] <= ZIGZAG
    lane_count, lane_width = (3, STROKE_WIDTH / 3) if is_solid else (2, MARKER_STROKE_WIDTH / 2)
    lane_spacing = lane_width if is_solid else WALL_PROBE_OFFSET
    area, previous = 0.0, 0j
    for index in range(count_path_vertices(path)):
        vertex, is_drawn = get_path_vertex(path, scale, index)
        delta, previous = vertex - previous, vertex
        if not is_drawn:
            continue
        length = math.sqrt(dot_product(delta, delta)) + 1e-9
        probe_count = np.int64(length / PROBE_STEP) + 1
        for probe in range(probe_count):
            for lane in range(lane_count):
                point = vertex - delta * complex(
                    (probe + 0.5) / probe_count, (lane_count // 2 - lane) * lane_spacing / length
                )
                darkness = interpolate_pixel(support, point)
                if darkness < FOREGROUND_THRESHOLD:
                    area += (1 - darkness / FOREGROUND_THRESHOLD) * lane_width * length / probe_count
        if area >= max_area:
            break
    return area


@jit_compile
def _set_coverage_bits(
    point_indices: np.ndarray,
    point_count: int,
    markers: np.ndarray,
    styles: np.ndarray,
    path: StyledPath,
    scale: float,
    bits: np.ndarray,
) -> int:
    """Set `bits` for the points that `path` covers. Marker bits follow the `point_count` foreground bits.

    Return the number of interior knots on an intact circle or square of another style. A triangle is too
    small to occlude an earlier marker, so it is not counted.
    """
    style, curve, knots, _ = path
    radius = (
        STROKE_WIDTH / 2 + STROKE_TOLERANCE if style <= ZIGZAG else MARKER_STROKE_WIDTH / 2 + WALL_TOLERANCE
    )
    previous, mismatch_count = 0j, 0
    for index in range(count_path_vertices(path)):
        vertex, is_drawn = get_path_vertex(path, scale, index)
        if is_drawn:
            _set_segment_bits(point_indices, previous, vertex, radius, bits)
        previous = vertex
    for knot in range(len(knots) if style > ZIGZAG else 0):
        centre = evaluate_curve(curve, knots[knot])
        for marker in range(len(markers)):
            if (
                dot_product(markers[marker] - centre, markers[marker] - centre)
                >= MARKER_TOLERANCE * MARKER_TOLERANCE
            ):
                continue
            if styles[marker] != style and (styles[marker] != CIRCLE_OR_SQUARE or style == TRIANGLES):
                mismatch_count += styles[marker] != TRIANGLES and 0 < knot < len(knots) - 1
                continue
            for point_index in range(
                point_count + marker * POINTS_PER_MARKER, point_count + (marker + 1) * POINTS_PER_MARKER
            ):
                bits[point_index >> 6] |= 1 << (point_index & 63)
    return mismatch_count


@jit_inline
def _set_segment_bits(
    point_indices: np.ndarray, start: complex, end: complex, radius: float, bits: np.ndarray
) -> None:
    delta = end - start
    scale = 1 / (dot_product(delta, delta) + 1e-9)
    top, bottom = _compute_pixel_range(start.imag, end.imag, radius, point_indices.shape[0])
    left, right = _compute_pixel_range(start.real, end.real, radius, point_indices.shape[1])
    for row in range(top, bottom):
        for column in range(left + ((row + left) & 1), right, 2):
            offset = complex(column, row) - start
            offset -= delta * clip_value(dot_product(offset, delta) * scale, 0.0, 1.0)
            point_index = point_indices[np.uint32(row), np.uint32(column)]
            covered = (point_index >= 0) & (
                dot_product(offset, offset) < radius * radius
            )  # branchless: a branch is often mispredicted
            bits[np.uint64(point_index >> 6) * covered] |= np.int64(covered) << (point_index & 63)


@jit_inline
def _compute_pixel_range(
    start: float, end: float, radius: float, pixel_count: int
) -> tuple[np.int64, np.int64]:
    """Return the half-open range of rows or columns within `radius` of the interval's ends."""
    first, last = min(start, end) - radius, max(start, end) + radius
    return np.int64(max(first + 1, 0.0)), np.int64(min(last + 1, pixel_count + 0.0))


@jit_compile
def _index_foreground_points(darkness: np.ndarray, point_indices: np.ndarray, points: np.ndarray) -> int:
    point_count = 0
    for row in range(darkness.shape[0]):
        for column in range(row & 1, darkness.shape[1], 2):
            if darkness[row, column] > MIN_POINT_DARKNESS:
                point_indices[row, column], points[point_count] = point_count, complex(column, row)
                point_count += 1
    return point_count
