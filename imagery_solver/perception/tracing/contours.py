"""Subpixel contours of the foreground. Points are complex numbers, x + iy."""

from typing import NamedTuple

import cv2
import numpy as np

from ...imagery.points import to_complex
from .jit import jit_compile, jit_inline

FOREGROUND_THRESHOLD = 0.5
MIN_BORDER_LENGTH = 4  # border pixels; shorter borders are noise
PROBE_STEP = 0.75  # px between samples along a ray
MAX_EDGE_OFFSET = 1.5  # px from a border pixel to the subpixel edge


class Contours(NamedTuple):
    """Closed contours, concatenated into one array of points."""

    points: np.ndarray
    normals: np.ndarray  # unit vectors that point from the foreground to the background
    bounds: np.ndarray  # contour i is points[bounds[i]:bounds[i + 1]]
    areas: np.ndarray  # signed area of each contour: positive for a hole, negative for a component
    following: np.ndarray  # index of the next point on the same contour
    preceding: np.ndarray


def find_borders(darkness: np.ndarray) -> list[np.ndarray]:
    """Return the border pixels of each component and hole of uint8 `darkness`, each shape (N, 1, 2)."""
    _, mask = cv2.threshold(darkness, 127, 1, cv2.THRESH_BINARY)
    borders, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    return [border for border in borders if len(border) >= MIN_BORDER_LENGTH]


def refine_contours(darkness: np.ndarray, borders: list[np.ndarray]) -> Contours:
    """Move each pixel of `borders` along its normal to the 50% level of `darkness`."""
    bounds = np.cumsum([0, *map(len, borders)])
    pixels = to_complex(np.concatenate(borders)[:, 0])
    following, preceding = np.arange(1, len(pixels) + 1), np.arange(-1, len(pixels) - 1)
    following[bounds[1:] - 1], preceding[bounds[:-1]] = bounds[:-1], bounds[1:] - 1
    normals = _compute_normals(pixels, following, preceding)
    points = pixels + normals * measure_run_lengths(darkness, pixels, normals, MAX_EDGE_OFFSET)
    areas = np.add.reduceat((points.conj() * points[following]).imag, bounds[:-1]) / 2
    return Contours(
        points, _compute_normals(points, following, preceding), bounds, areas, following, preceding
    )


def _compute_normals(points: np.ndarray, following: np.ndarray, preceding: np.ndarray) -> np.ndarray:
    """Return unit normals, from central differences over two points on each side."""
    ahead, behind = points[following], points[preceding]
    tangents = ahead[following] - behind[preceding] + ahead - behind
    return tangents * (1j * (1 / (np.abs(tangents) + 1e-9)))


@jit_inline
def clip_value(value: float, low: float, high: float) -> float:
    value = value if value > low else low
    return value if value < high else high


@jit_inline
def interpolate_pixel(image: np.ndarray, point: complex) -> float:
    """Return the bilinear value of uint8 `image` at `point`, in [0, 1], with a replicated border."""
    x = clip_value(point.real, 0.0, image.shape[1] - 1.001)
    y = clip_value(point.imag, 0.0, image.shape[0] - 1.001)
    column, row, one = np.uint32(x), np.uint32(y), np.uint32(1)  # unsigned indices need no check for wrapping
    right, down = x - column, y - row
    above = image[row, column] * (1 - right) + image[row, column + one] * right
    below = image[row + one, column] * (1 - right) + image[row + one, column + one] * right
    return (above * (1 - down) + below * down) / 255


@jit_compile
def measure_run_lengths(
    darkness: np.ndarray, starts: np.ndarray, directions: np.ndarray, max_length: float
) -> np.ndarray:
    """Return the foreground run length in px from each start along its unit direction, up to `max_length`."""
    lengths = np.empty(len(starts))
    for i in range(len(starts)):
        start, direction, lengths[i] = starts[i], directions[i], max_length
        length, previous = 0.0, max(interpolate_pixel(darkness, start), FOREGROUND_THRESHOLD)
        while length < max_length:
            current = interpolate_pixel(darkness, start + direction * (length + PROBE_STEP))
            if current < FOREGROUND_THRESHOLD:
                lengths[i] = length + PROBE_STEP * (previous - FOREGROUND_THRESHOLD) / (previous - current)
                break
            length, previous = length + PROBE_STEP, current
    return lengths
