"""Subpixel sampling and drawing in a vertical stack of panels."""

from collections.abc import Iterable

import cv2
import numpy as np

REFERENCE_SIDE = 160  # px; rasterisation errors are stated for a panel of this side
REFERENCE_PIXEL = 1 / REFERENCE_SIDE  # one such pixel, as a fraction of the panel side
FRACTION_BITS = 3  # of OpenCV's fixed-point drawing coordinates
MAX_REMAP_SIDE = 32_766  # rows or columns, of both the image and the map, that cv2.remap accepts


def sample_bilinear(stack: np.ndarray, points: np.ndarray, border_value: int = 255) -> np.ndarray:
    """Return the bilinear values of `stack` at complex `points`, in the shape of `points`."""
    flat = np.ascontiguousarray(points, np.complex64).ravel()
    row_count = len(points) if flat.size <= MAX_REMAP_SIDE * len(points) else flat.size // points.shape[-1]
    if flat.size and max(*stack.shape, row_count, flat.size // row_count) <= MAX_REMAP_SIDE:
        coordinates = flat.view(np.float32).reshape(row_count, -1, 2)
        values = cv2.remap(stack, coordinates, None, cv2.INTER_LINEAR, borderValue=border_value)
    else:
        from scipy.ndimage import map_coordinates  # unlimited, but slower to import and to run

        values = map_coordinates(
            stack, [flat.imag, flat.real], order=1, mode="grid-constant", cval=border_value
        )
    return values.reshape(points.shape)


def draw_paths(
    mask: np.ndarray, paths: Iterable[np.ndarray], width: int, closed: bool = True, filled: bool = False
) -> None:
    """Draw `paths` of (x, y) points on `mask` with value 255, `width` px wide."""
    fixed_point = [np.rint(path * 2**FRACTION_BITS).astype(np.int32) for path in paths]
    cv2.polylines(mask, fixed_point, closed, 255, width, shift=FRACTION_BITS)
    if filled:
        cv2.fillPoly(mask, fixed_point, 255, shift=FRACTION_BITS)
