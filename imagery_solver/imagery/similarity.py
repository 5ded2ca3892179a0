"""Similarity of two masks, by overlap (1 if equal) or by distance in pixels (0 if equal)."""

import cv2
import numpy as np

from .sets import intersection, validate_mask, validate_mask_pair


def tversky(a: np.ndarray, b: np.ndarray, alpha: float = 1.0, beta: float = 1.0) -> float:
    """Return |a & b| / (|a & b| + `alpha` * |a - b| + `beta` * |b - a|). Two empty masks score 1.

    Weights of 1 give the Jaccard index, and of 0.5 the Dice index. `beta=0` gives the fraction of `a` in `b`.

    >>> tversky(np.array([[True, False]]), np.array([[True, True]]), beta=0)
    1.0
    """
    common = _measure_area(intersection(a, b))
    total = common + alpha * (_measure_area(a) - common) + beta * (_measure_area(b) - common)
    return common / total if total else 1.0


def jaccard(a: np.ndarray, b: np.ndarray) -> float:
    """Return the intersection over union of the masks `a` and `b`. Two empty masks score 1."""
    return tversky(a, b)


def distance_to_ink(image: np.ndarray) -> np.ndarray:
    """Return the Euclidean distance in px to the nearest pixel above 0.5, or infinity if there is none."""
    background = validate_mask(image) <= 0.5
    if background.all():
        return np.full(image.shape, np.inf, np.float32)
    return cv2.distanceTransform(background.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def hausdorff(a: np.ndarray, b: np.ndarray) -> float:
    """Return the Hausdorff distance between the masks in px. It is infinite if exactly one is empty."""
    return max((float(distances.max()) for distances in _compute_directed_distances(a, b)), default=0.0)


def modified_hausdorff(a: np.ndarray, b: np.ndarray) -> float:
    """Return the larger of the two mean directed distances in px, which is robust to noise pixels."""
    return max((float(distances.mean()) for distances in _compute_directed_distances(a, b)), default=0.0)


def _measure_area(image: np.ndarray) -> float:
    return float(np.count_nonzero(image) if image.dtype == bool else image.sum(dtype=float))


def _compute_directed_distances(a: np.ndarray, b: np.ndarray) -> list[np.ndarray]:
    validate_mask_pair(a, b)
    directed = (distance_to_ink(b)[a > 0.5], distance_to_ink(a)[b > 0.5])
    return [distances for distances in directed if distances.size]
