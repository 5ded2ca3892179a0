"""Image operators: affine transforms, set operations, similarity and registration.

They take masks: 2-D arrays of bool, or of float from 0 (background) to 1 (foreground). `ink` makes one from a
uint8 image. Points are (x, y), with x along a row and the first pixel's centre at (0, 0).
"""

from .registration import Registration, best_shift, register, register_points
from .sets import difference, ink, intersection, union, xor
from .similarity import distance_to_ink, hausdorff, jaccard, modified_hausdorff, tversky
from .transforms import SYMMETRIES, Affine

__all__ = [
    "SYMMETRIES",
    "Affine",
    "Registration",
    "best_shift",
    "difference",
    "distance_to_ink",
    "hausdorff",
    "ink",
    "intersection",
    "jaccard",
    "modified_hausdorff",
    "register",
    "register_points",
    "tversky",
    "union",
    "xor",
]
