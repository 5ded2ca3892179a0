"""Matching of figures under rotation, reflection and scaling, by their radial profiles."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

SECTOR_COUNT = 72
CANVAS_SIDE = 97  # pixels: the square on which a profile is measured
FRACTIONAL_BITS = 4  # of a coordinate on it
SHAPE_ERROR, EDGE_ERROR = 0.006, 0.65  # between two copies of a contour: of the radius, and in pixels
SAME_SHAPE_RESIDUAL = 1.7  # tolerances
MIRROR_RESIDUAL = 3  # tolerances within which a figure is its own mirror image
OFF_POSE_PENALTY = 1.15  # the factor on the distance of a match that is one sector off a pose
SECTORS_PER_POSE = 3  # 15 degrees
POSE_COUNT = SECTOR_COUNT // SECTORS_PER_POSE

_offsets = (np.indices((CANVAS_SIDE, CANVAS_SIDE)) - CANVAS_SIDE // 2)[::-1]
_sectors = (
    np.rint(np.arctan2(_offsets[1], _offsets[0]) / (2 * np.pi) * SECTOR_COUNT).astype(int) % SECTOR_COUNT
)
_sector_areas = np.bincount(_sectors[np.hypot(*_offsets) < CANVAS_SIDE / 2])
_rotations = (np.arange(SECTOR_COUNT) - np.arange(SECTOR_COUNT)[:, None]) % SECTOR_COUNT


def compute_profile(contours: Sequence[np.ndarray], centre: np.ndarray) -> np.ndarray:
    """Return the radius of the region within `contours` in each sector about `centre`, with an RMS of 1."""
    offsets = [contour - centre for contour in contours]
    scale = (CANVAS_SIDE // 2) / max(1, *(np.hypot(*path.T).max() for path in offsets))
    polygons = [
        np.rint((path * scale + CANVAS_SIDE // 2) * 2**FRACTIONAL_BITS).astype(np.int32) for path in offsets
    ]
    canvas = cv2.fillPoly(np.zeros((CANVAS_SIDE, CANVAS_SIDE), np.uint8), polygons, 1, shift=FRACTIONAL_BITS)
    areas = np.bincount(_sectors[canvas.view(bool)], minlength=SECTOR_COUNT) / _sector_areas
    areas = (2 * areas + np.roll(areas, 1) + np.roll(areas, -1)) / 4
    return np.sqrt(areas / max(areas.mean(), 1e-9)).astype(np.float32)


class ShapeMatcher:
    """The shapes of a problem's figures. `rows` gives each figure's row of `profiles`.

    `radii` (pixels), `contour_counts` and `is_observed` have one entry per figure.
    """

    def __init__(
        self,
        profiles: np.ndarray,
        rows: np.ndarray,
        radii: np.ndarray,
        contour_counts: np.ndarray,
        is_observed: np.ndarray,
    ) -> None:
        self._profiles, self._rows, self._radii, self._is_observed = profiles, rows, radii, is_observed
        # A figure of n contours has root n times the perimeter, whose errors add in quadrature.
        self.tolerances = SHAPE_ERROR + EDGE_ERROR * contour_counts**0.25 / radii
        mirrored = profiles[:, (SECTOR_COUNT // 2 - np.arange(SECTOR_COUNT)) % SECTOR_COUNT]
        # (profile, mirrored left to right or not, clockwise rotation, sector)
        self._transformed = np.stack([profiles, mirrored], axis=1).take(_rotations, axis=2)

    @cached_property
    def residuals(self) -> np.ndarray:
        """(figure, figure): the distance between two shapes at their best alignment, in tolerances."""
        best = np.array(
            [(self._profiles @ each.reshape(-1, SECTOR_COUNT).T).max(axis=1) for each in self._transformed]
        )
        distances = _convert_to_distances(best)[self._rows[:, None], self._rows]
        return distances / np.maximum(self.tolerances[:, None], self.tolerances)

    @cached_property
    def exemplars(self) -> np.ndarray:
        """For each figure, the index of the largest figure of its shape, an observed one if possible."""
        exemplars: list[int] = []
        nearest = np.full(len(self._radii), np.inf)
        for figure in np.lexsort((-self._radii.round(), ~self._is_observed)).tolist():
            if nearest[figure] > SAME_SHAPE_RESIDUAL:
                exemplars.append(figure)
                nearest = np.minimum(nearest, self.residuals[figure])
        exemplars.sort(key=lambda figure: (not self._is_observed[figure], figure))
        return np.array(exemplars)[self.residuals[:, exemplars].argmin(axis=1)]

    @cached_property
    def labels(self) -> np.ndarray:
        """Each figure's shape, numbered from 0."""
        return np.unique(self.exemplars, return_inverse=True)[1]

    @cached_property
    def poses(self) -> np.ndarray:
        """(figure, 2 * POSE_COUNT): whether each rotation, plain and then mirrored, maps its exemplar onto
        it.
        """
        pairs = list(zip(self._rows[self.exemplars].tolist(), self._rows.tolist()))
        products = {
            (exemplar, own): self._transformed[exemplar] @ self._profiles[own] for exemplar, own in set(pairs)
        }
        distances = _convert_to_distances(np.array([products[pair] for pair in pairs]))
        adjacent = np.minimum(np.roll(distances, 1, 2), np.roll(distances, -1, 2))
        distances = np.minimum(distances, adjacent * OFF_POSE_PENALTY)[..., ::SECTORS_PER_POSE]
        is_minimum = (distances <= np.roll(distances, 1, 2)) & (distances <= np.roll(distances, -1, 2))
        distances, tolerances = distances.reshape(len(pairs), -1), self.tolerances[:, None]
        is_close = distances < distances.min(axis=1, keepdims=True) + tolerances
        return is_close.all(axis=1, keepdims=True) | (is_minimum.reshape(distances.shape) & is_close)

    def _compare_with_self(self, is_mirrored: bool) -> np.ndarray:
        """Return each figure's distance from itself under each rotation: (figure, rotation)."""
        products = np.einsum("frs,fs->fr", self._transformed[:, int(is_mirrored)], self._profiles)
        return _convert_to_distances(products)[self._rows]

    @cached_property
    def symmetry_orders(self) -> np.ndarray:
        """Each figure's order of rotational symmetry; 0 for a circle."""
        distances = self._compare_with_self(False)
        bounds = np.minimum(self.tolerances * SAME_SHAPE_RESIDUAL, distances.max(axis=1) / 2)[:, None]
        is_minimum = (
            (distances < bounds)
            & (distances <= np.roll(distances, 1, 1))
            & (distances < np.roll(distances, -1, 1))
        )
        return np.where(distances.max(axis=1) < self.tolerances, 0, is_minimum.sum(axis=1))

    @cached_property
    def headings(self) -> np.ndarray:
        """The direction of each figure's mirror axis, toward its farther end: degrees clockwise from up."""
        # Mirroring and then rotating by t sectors is a reflection in the axis t / 2 sectors from upright.
        distances = np.tile(self._compare_with_self(True), 2)
        radii = self._profiles[:, (np.arange(2 * SECTOR_COUNT) // 2 - SECTOR_COUNT // 4) % SECTOR_COUNT][
            self._rows
        ]
        is_best = distances < distances.min(axis=1, keepdims=True) + self.tolerances[:, None] / 2
        headings = np.where(is_best, radii - distances, -np.inf).argmax(axis=1) * 180 / SECTOR_COUNT
        is_symmetric = distances.min(axis=1) < MIRROR_RESIDUAL * self.tolerances
        return np.where(is_symmetric & (self.symmetry_orders > 0), headings, np.nan)


def _convert_to_distances(products: np.ndarray) -> np.ndarray:
    """Return the RMS distances between profiles that have the dot `products`."""
    return np.sqrt(np.maximum(2 - 2 * products / SECTOR_COUNT, 0))
