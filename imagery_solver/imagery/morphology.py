"""Binary morphology. Each operation takes bool `masks` of shape (H, W) or (N, H, W)."""

from functools import cache

import cv2
import numpy as np


def make_disc_kernel(diameter: float) -> np.ndarray:
    """Return a disc structuring element, with `diameter` in px made odd."""
    return _make_kernel(cv2.MORPH_ELLIPSE, int(diameter) // 2 * 2 + 1)


def make_square_kernel(width: float) -> np.ndarray:
    """Return a square structuring element, with `width` in px made odd."""
    return _make_kernel(cv2.MORPH_RECT, int(width) // 2 * 2 + 1)


def dilate_mask(masks: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Return the dilation of `masks` by the structuring element `kernel`."""
    return _apply_morphology(cv2.MORPH_DILATE, masks, kernel)


def erode_mask(masks: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Return the erosion of `masks` by `kernel`. Pixels outside the image are background.

    >>> int(erode_mask(np.ones((5, 5), bool), make_square_kernel(3)).sum())
    9
    """
    return _apply_morphology(cv2.MORPH_ERODE, masks, kernel, borderValue=0)


def open_mask(masks: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Return the morphological opening of `masks` by `kernel`."""
    return _apply_morphology(cv2.MORPH_OPEN, masks, kernel)


def close_mask(masks: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Return the morphological closing of `masks` by `kernel`."""
    return _apply_morphology(cv2.MORPH_CLOSE, masks, kernel)


def fill_holes(masks: np.ndarray) -> np.ndarray:
    """Return `masks` with every enclosed background region filled.

    >>> bool(fill_holes(np.pad(np.zeros((2, 2), bool), 1, constant_values=True)).all())
    True
    """
    if masks.ndim > 2:
        return np.array([fill_holes(mask) for mask in masks])
    contours = cv2.findContours(masks.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(np.zeros(masks.shape, np.uint8), contours, -1, 1, cv2.FILLED).view(bool)


@cache
def _make_kernel(shape: int, width: int) -> np.ndarray:
    return cv2.getStructuringElement(shape, (width, width))


def _apply_morphology(operation: int, masks: np.ndarray, kernel: np.ndarray, **border: int) -> np.ndarray:
    if masks.ndim == 2:
        return cv2.morphologyEx(masks.view(np.uint8), operation, kernel, **border).view(bool)
    # Only pixels near the foreground can change, and a disc kernel is expensive per pixel.
    margin = len(kernel) if operation in (cv2.MORPH_DILATE, cv2.MORPH_CLOSE) else 1
    results = np.zeros(masks.shape, bool)
    for mask, result in zip(masks, results):
        x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
        window = np.s_[max(y - margin, 0) : y + height + margin, max(x - margin, 0) : x + width + margin]
        result[window] = _apply_morphology(operation, mask[window], kernel, **border)
    return results
