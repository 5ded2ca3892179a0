"""The symmetry group of a mask. Points are complex, x + iy, so a positive angle is clockwise on screen."""

from collections.abc import Sequence
from functools import cached_property
from math import inf, pi, sqrt

import cv2
import numpy as np
from scipy.ndimage import minimum_filter1d

from ...imagery.points import to_complex
from ..objects import CONTOUR_TOLERANCE

SAMPLE_COUNT = 240  # foreground pixels
MAX_ORDER = 12  # of a rotation, and the most mirror axes: a circle has this many
MAX_RESIDUAL_FRACTION = 0.028  # of the root mean square radius ...
MIN_CONTRAST = 2.5  # ... and the factor by which an arbitrary reflection must exceed that residual
PIXEL_RESIDUAL = 0.35 * CONTOUR_TOLERANCE  # a smaller residual is always a match
MAX_STRETCH = 1.17  # of width over height, or its inverse: a regular figure may be reproduced this distorted

REFLECTIONS = np.exp(-2j * np.radians(np.arange(180)))  # about the axis at each degree anticlockwise
_SHIFT_STEPS = np.array([-4, -2, -1, 0, 1, 2, 4]) * CONTOUR_TOLERANCE / 2
_SHIFTS = (_SHIFT_STEPS[:, None] + 1j * _SHIFT_STEPS).reshape(-1, 1).astype(np.complex64)
_MARGIN = round(6 * CONTOUR_TOLERANCE)  # pixels round the foreground: any larger distance is clipped
_HARMONICS = np.arange(1, MAX_ORDER + 1)[:, None]


class Symmetry:
    """The reflections and rotations about its centroid that map the non-empty uint8 mask `ink` onto itself.

    A transform is a unit complex factor, which multiplies each offset from the centroid or, for a reflection,
    its conjugate. Its residual is the distance in pixels from the transformed foreground to the foreground.
    """

    def __init__(self, ink: np.ndarray) -> None:
        left, top, width, height = cv2.boundingRect(ink)
        ink = np.pad(ink[top : top + height, left : left + width], _MARGIN)
        points = to_complex(cv2.findNonZero(ink).reshape(-1, 2))
        # Unlike the foreground's pixels, its contours do not weigh a stroke by its width.
        contours = to_complex(
            np.concatenate(cv2.findContours(ink, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0])[:, 0]
        )
        self._centre = complex(contours.mean())
        offsets = (points - self._centre).astype(np.complex64)
        self._stretch = sqrt((offsets.real.var() + 1) / (offsets.imag.var() + 1))
        # Golden-ratio sampling, since a fixed stride aliases with the rows of the mask.
        self._offsets = offsets[(np.arange(SAMPLE_COUNT) * (sqrt(5) - 1) / 2 % 1 * len(offsets)).astype(int)]
        self._dense_offsets = contours[:: 1 + len(contours) // (8 * SAMPLE_COUNT)] - self._centre
        # The fourth power makes one unmatched part outweigh a small global drift.
        self._penalties = np.square(np.square(cv2.distanceTransform(1 - ink, cv2.DIST_L2, 3)))

    def measure_residual(self, factors: np.ndarray, is_reflection: bool, stretch: float = 1.0) -> float:
        """Return the least residual of any of `factors`, after a shift to correct for uneven strokes."""
        points = self._transform_offsets(factors, is_reflection, stretch)
        return float(
            self._compute_residuals(points[self._compute_residuals(points).argmin()] + _SHIFTS).min()
        )

    @cached_property
    def axes(self) -> Sequence[float]:
        """The directions of the mirror axes, in degrees anticlockwise from the horizontal, in [0, 180)."""
        if self._tolerance == inf:
            return np.linspace(0, 180, MAX_ORDER, endpoint=False).tolist()
        return max(map(self._find_axes, self._stretches), key=len)

    @cached_property
    def order(self) -> int:
        """The order of the rotation group: 1 without rotational symmetry."""
        return max(map(self._find_order, self._stretches))

    @cached_property
    def twist(self) -> float:
        """A pseudoscalar, invariant to rotation and scale, that a reflection negates.

        It sums the phase lead of each angular harmonic of the outer foreground over that of all of it, so it
        is positive for a pinwheel whose tips point clockwise.
        """
        radii = np.abs(self._dense_offsets)
        radii /= max(radii.max(), 1)
        waves = np.exp(1j * np.angle(self._dense_offsets)) ** _HARMONICS
        return (
            float(((waves @ radii**3) * (waves @ radii).conj() / _HARMONICS.T).imag.sum()) / len(radii) ** 2
        )

    @property
    def _stretches(self) -> list[float]:
        return [1.0, self._stretch] if 1.02 < max(self._stretch, 1 / self._stretch) < MAX_STRETCH else [1.0]

    @cached_property
    def _tolerance(self) -> float:
        """The largest residual of a symmetry: small in a dense drawing, and infinite for a circle."""
        profiles = [self._transform_offsets(REFLECTIONS[::5], True, stretch) for stretch in self._stretches]
        residuals = min(map(self._compute_residuals, profiles), key=np.mean)
        if residuals.max() < 1.5 * PIXEL_RESIDUAL:
            return inf
        limit = PIXEL_RESIDUAL + MAX_RESIDUAL_FRACTION * float(self._offsets.std())
        return min(limit, max(float(residuals.max()) / MIN_CONTRAST, PIXEL_RESIDUAL))

    def _find_order(self, stretch: float) -> int:
        steps = np.exp(2j * pi / _HARMONICS[:, 0])
        residuals = self._compute_residuals(self._transform_offsets(steps, False, stretch))
        # The identity, of order 1, always matches.
        return next(
            order
            for order in (1 + np.flatnonzero(residuals < self._tolerance + CONTOUR_TOLERANCE))[::-1].tolist()
            if all(
                self.measure_residual(steps[[order - 1]] ** power, False, stretch) < self._tolerance
                for power in range(1, order // 2 + 1)
            )
        )

    def _find_axes(self, stretch: float) -> Sequence[float]:
        residuals = self._compute_residuals(self._transform_offsets(REFLECTIONS, True, stretch))
        # A slight slope breaks ties, so that each plateau has one minimum.
        ranked = residuals + np.linspace(0, 1e-4, len(residuals))
        is_minimum = ranked == minimum_filter1d(ranked, 180 // MAX_ORDER, mode="wrap")
        return [
            angle
            for angle in np.flatnonzero(
                is_minimum & (residuals < self._tolerance + CONTOUR_TOLERANCE)
            ).tolist()
            if self.measure_residual(REFLECTIONS[[angle]], True, stretch) < self._tolerance
        ][:MAX_ORDER]

    def _transform_offsets(self, factors: np.ndarray, is_reflection: bool, stretch: float) -> np.ndarray:
        """Return the (factor, sample) images of the samples, in a frame whose x is divided by `stretch`."""
        offsets = self._offsets.real / stretch + self._offsets.imag * (-1j if is_reflection else 1j)
        points = factors.astype(np.complex64)[:, None] * offsets
        points.real *= stretch
        return points + self._centre

    def _compute_residuals(self, points: np.ndarray) -> np.ndarray:
        """Return the residual of each row of the complex64 `points`."""
        columns, rows = points.real.copy(), points.imag.copy()
        penalties = cv2.remap(self._penalties, columns, rows, cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE)
        return penalties.mean(axis=1) ** 0.25
