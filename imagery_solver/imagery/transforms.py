"""Affine transforms of points and images."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import atan2, cos, radians, sin, sqrt
from typing import NamedTuple

import cv2
import numpy as np

from .sets import validate_mask

Point = tuple[float, float]

# The eight symmetries of a square, which need no interpolation. Rotations are clockwise.
SYMMETRIES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "identity": lambda image: image,
    "quarter_turn": lambda image: np.rot90(image, -1),
    "half_turn": lambda image: np.rot90(image, 2),
    "three_quarter_turn": np.rot90,
    "mirror_left_right": np.fliplr,
    "mirror_top_bottom": np.flipud,
    "mirror_diagonal": lambda image: image.swapaxes(0, 1),
    "mirror_antidiagonal": lambda image: np.rot90(image, 2).swapaxes(0, 1),
}


@dataclass(frozen=True, eq=False)
class Affine:
    """A 3x3 matrix acting on (x, y, 1). `second @ first` applies `first`, then `second`.

    Angles are in radians from +x toward +y, which is clockwise on the screen.

    >>> (Affine.similarity(shift=(1, 0)) @ Affine.similarity(scale=2))([[3, 4]]).tolist()
    [[7.0, 8.0]]
    """

    matrix: np.ndarray

    @classmethod
    def similarity(
        cls, angle: float = 0.0, scale: float = 1.0, shift: Point = (0, 0), centre: Point = (0, 0)
    ) -> "Affine":
        """Return the rotation by `angle` and scaling by `scale` about `centre`, followed by `shift`."""
        along, across = scale * cos(angle), scale * sin(angle)
        return cls._from_linear(centre, np.array([[along, -across], [across, along]]), shift)

    @classmethod
    def reflection(cls, angle: float, centre: Point = (0, 0)) -> "Affine":
        """Return the reflection in the line through `centre` at `angle`."""
        along, across = cos(2 * angle), sin(2 * angle)
        return cls._from_linear(centre, np.array([[along, across], [across, -along]]), (0, 0))

    @classmethod
    def _from_linear(cls, centre: Point, linear: np.ndarray, shift: Point) -> "Affine":
        matrix = np.eye(3)
        matrix[:2, :2], matrix[:2, 2] = linear, np.add(centre, shift) - linear @ centre
        return cls(matrix)

    @property
    def angle(self) -> float:
        """The direction of the transformed x axis."""
        return atan2(self.matrix[1, 0], self.matrix[0, 0])

    @property
    def scale(self) -> float:
        """The square root of the absolute determinant."""
        return sqrt(abs(np.linalg.det(self.matrix)))

    @property
    def shift(self) -> Point:
        """The transformed origin."""
        return float(self.matrix[0, 2]), float(self.matrix[1, 2])

    def inverse(self) -> "Affine":
        return Affine(np.linalg.inv(self.matrix))

    def __matmul__(self, first: "Affine") -> "Affine":
        return Affine(self.matrix @ first.matrix)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Return the transformed `points`, shape (..., 2)."""
        return np.asarray(points) @ self.matrix[:2, :2].T + self.matrix[:2, 2]

    def warp(self, image: np.ndarray, shape: tuple[int, int] | None = None) -> np.ndarray:
        """Return the mask `image` warped bilinearly into `shape` (rows, columns), by default its own."""
        rows, columns = shape or image.shape
        warped = cv2.warpAffine(validate_mask(image).astype(np.float32), self.matrix[:2], (columns, rows))
        return warped >= 0.5 if image.dtype == bool else warped.astype(image.dtype)


class RigidTransform(NamedTuple):
    """An optional reflection from left to right, followed by a clockwise rotation."""

    is_mirrored: bool = False
    degrees: int = 0

    def transform_point(self, point: complex) -> complex:
        """Return the exact image of x + iy about the centre. `degrees` must be a multiple of 90.

        >>> RigidTransform(True, 180).transform_point(1 + 2j)
        (1-2j)
        """
        return (-point.conjugate() if self.is_mirrored else point) * 1j ** (self.degrees // 90)

    def compose(self, first: "RigidTransform") -> "RigidTransform":
        """Return the transform that applies `first`, and then this one."""
        degrees = self.degrees + (-first.degrees if self.is_mirrored else first.degrees)
        return RigidTransform(self.is_mirrored != first.is_mirrored, degrees % 360)

    def invert(self) -> "RigidTransform":
        return self if self.is_mirrored else RigidTransform(False, -self.degrees % 360)

    def to_affine(self) -> Affine:
        """Return the same transform about the origin."""
        return _convert_to_affine(self)


@cache
def _convert_to_affine(rigid: RigidTransform) -> Affine:
    mirror = Affine(np.diag([-1.0 if rigid.is_mirrored else 1.0, 1.0, 1.0]))
    return Affine.similarity(radians(rigid.degrees)) @ mirror
