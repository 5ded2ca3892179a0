"""Set operations on masks. A float mask is a fuzzy set, and stacks of masks broadcast."""

import numpy as np

from ..errors import InputError
from ..images.arrays import to_greyscale


def ink(picture: np.ndarray) -> np.ndarray:
    """Return the bool foreground mask (grey level below 128) of a uint8 image, shape (H, W) or (H, W, 3).

    >>> ink(np.array([[0, 127, 128, 255]], np.uint8)).tolist()
    [[True, True, False, False]]
    """
    if picture.dtype != np.uint8:
        raise InputError(f"ink() expected an image of dtype uint8, got {picture.dtype}")
    return to_greyscale(picture) < 128


def validate_mask(image: np.ndarray) -> np.ndarray:
    """Return `image` if it is bool or float. An integer image's white would count as foreground."""
    if image.dtype.kind not in "bf":
        raise InputError(
            f"expected a mask of dtype bool or float, got {image.dtype}; ink() converts an image"
        )
    return image


def validate_mask_pair(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the masks `a` and `b`. Raise InputError if their last two dimensions differ."""
    if a.shape[-2:] != b.shape[-2:]:
        raise InputError(
            f"the images differ in size: expected equal shapes, got {a.shape[-2:]} and {b.shape[-2:]}"
        )
    return validate_mask(a), validate_mask(b)


def union(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the elementwise maximum of the masks `a` and `b`."""
    return np.maximum(*validate_mask_pair(a, b))


def intersection(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the elementwise minimum of the masks `a` and `b`."""
    return np.minimum(*validate_mask_pair(a, b))


def difference(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the foreground of `a` that is not in `b`.

    >>> difference(np.array([[1.0, 0.75, 0.0]]), np.array([[1.0, 0.25, 1.0]])).tolist()
    [[0.0, 0.5, 0.0]]
    """
    common = intersection(a, b)
    return a ^ common if common.dtype == bool else a - common


def xor(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the foreground that is in exactly one of `a` and `b`."""
    return difference(union(a, b), intersection(a, b))
