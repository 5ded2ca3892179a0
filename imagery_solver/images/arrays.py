"""Colour conversion, resizing and padding of uint8 images, shape (H, W) or RGB (H, W, 3)."""

from collections.abc import Sequence

import cv2
import numpy as np


def to_greyscale(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def to_rgb(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)


def resize_image(pixels: np.ndarray, scale: float) -> np.ndarray:
    size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def limit_image_size(pixels: np.ndarray, side: int) -> np.ndarray:
    """Return `pixels`, downsampled if its height or width exceeds `side`."""
    longest = max(pixels.shape[:2])
    return pixels if longest <= side else resize_image(pixels, side / longest)


def crop_or_pad(pixels: np.ndarray, size: Sequence[int]) -> np.ndarray:
    """Return `pixels` centred in `size` (height, width), cropped or padded with white."""
    extra_rows, extra_columns = (target - side for target, side in zip(size, pixels.shape))
    top, left = max(-extra_rows, 0) // 2, max(-extra_columns, 0) // 2
    rows, columns = max(extra_rows, 0), max(extra_columns, 0)
    margins = rows // 2, rows - rows // 2, columns // 2, columns - columns // 2
    cropped = pixels[top : top + size[0], left : left + size[1]]
    return cv2.copyMakeBorder(cropped, *margins, cv2.BORDER_CONSTANT, value=(255, 255, 255))
