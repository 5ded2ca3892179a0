"""Conversion between (x, y) rows and complex points x + iy, and angle differences."""

from math import tau
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def to_complex(points: ArrayLike) -> np.ndarray:
    """Return (x, y) points as x + iy.

    >>> to_complex([[1, 2]]).tolist()
    [(1+2j)]
    """
    return np.ascontiguousarray(points, dtype=np.float64).view(np.complex128)[..., 0]


def to_xy(path: ArrayLike) -> np.ndarray:
    """Return x + iy as (x, y) points.

    >>> to_xy([1 + 2j]).tolist()
    [[1.0, 2.0]]
    """
    return np.ascontiguousarray(path, dtype=np.complex128)[..., None].view(np.float64)


def compute_angle_difference(first: Any, second: Any, period: float = tau) -> Any:
    """Return `second - first` wrapped into [-`period` / 2, `period` / 2).

    >>> compute_angle_difference(350, 10, period=360)
    20.0
    """
    return (second - first + period / 2) % period - period / 2
