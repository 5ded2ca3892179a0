"""A closed contour and its features: sides, corners, convexity defects and necks."""

from contextlib import suppress
from functools import cached_property
from math import pi, sqrt

import cv2
import numpy as np

from ...imagery.points import to_complex, to_xy
from ..objects import CONTOUR_TOLERANCE, WORKING_SIDE, Corner, Line, SceneObject
from .necks import find_necks
from .polylines import (
    Polyline,
    find_convexity_defects,
    find_sharp_turns,
    fit_polyline,
    resample_path,
    smooth_path,
    split_at_vertices,
    split_closed_path,
)

TINY_DIAMETER = 0.11 * WORKING_SIDE  # below this, only a triangle can be distinguished from a disc
SMALL_DIAMETER = 0.17 * WORKING_SIDE  # below this, a convex contour is classified by its radial harmonics
MAX_SIDE_COUNT = 24
MIN_POINT_COUNT, SIGNATURE_POINT_COUNT = 12, 48  # along a contour

ELLIPSE_AMPLITUDE, NOISE_AMPLITUDE = 0.028, 0.3  # of the radius, and per tolerance over root area
TINY_AMPLITUDE_FACTOR = 1.5  # scales the permitted amplitude below `TINY_DIAMETER`
MIN_ROUND_OVALNESS = 0.9  # from this ovalness, a shape with no sides is classified as round
MAX_POLYGON_OVALNESS = 1.45  # above this ovalness, no sides are fitted

TRIANGLE_FILL = 0.965  # the fraction of its minimum enclosing triangle that a sharp triangle fills ...
BLUNTING, SMALL_BLUNTING = 0.01, 1.4  # ... less, per pixel of tolerance, this and this over the diameter
HULL_ERROR = 0.3  # pixels

MIN_DENT_FRACTION, MIN_DENT_TOLERANCES = 0.05, 1.3  # depth: of the diameter, and in tolerances
MIN_DENT_LENGTH = 4  # tolerances along the contour

MASK_MARGIN = 3  # background pixels around a mask

# The low harmonics describe a contour's shape; the high ones are noise.
HARMONICS = np.setdiff1d(np.arange(-9, 12), 0)
# A spectrum times this matrix gives its sum for each of 128 start points of the contour.
SHIFTS = np.exp(2j * pi * np.outer(HARMONICS, np.arange(128)) / 128).astype(np.complex64)
_TO_SPECTRUM = np.exp(
    -2j * pi * np.outer(np.arange(SIGNATURE_POINT_COUNT), HARMONICS) / SIGNATURE_POINT_COUNT
)
_LOBE_COUNTS = np.arange(3, 9)
_BEARINGS = np.linspace(-pi, pi, 64, endpoint=False)
_TO_LOBES = np.exp(1j * np.outer(_BEARINGS, _LOBE_COUNTS))


class Shape(SceneObject):
    """A region given by its (N, 2) `contour`, whose noise is `tolerance` pixels."""

    stroke_depth = 0.0  # pixels of `depths` that belong to the stroke and not to the interior

    def __init__(self, contour: np.ndarray, tolerance: float = CONTOUR_TOLERANCE) -> None:
        contour = np.asarray(contour, dtype=np.float32).reshape(-1, 2)
        signed_area = cv2.contourArea(contour, oriented=True)
        # Always clockwise on the screen, so that a positive turn is a convex one.
        super().__init__(contour if signed_area >= 0 else contour[::-1].copy(), closed=True)
        self.area = max(abs(signed_area), 1.0)
        self.tolerance = tolerance

    @cached_property
    def _moments(self) -> dict[str, float]:
        return cv2.moments(self.points)

    @cached_property
    def centre(self) -> np.ndarray:
        m = self._moments
        return np.array([m["m10"], m["m01"]]) / m["m00"] if m["m00"] > 1 else self.points.mean(axis=0)

    @cached_property
    def covariance(self) -> tuple[float, float, float]:
        m = self._moments
        return (
            (m["mu20"] / m["m00"], m["mu11"] / m["m00"], m["mu02"] / m["m00"])
            if m["m00"] > 1
            else super().covariance
        )

    @cached_property
    def hull_area(self) -> float:
        return max(cv2.contourArea(self.hull), 1.0)

    @cached_property
    def path(self) -> np.ndarray:
        """The smoothed contour, as complex points about one pixel apart."""
        return smooth_path(
            resample_path(to_complex(self.points), max(int(self.length), MIN_POINT_COUNT), True),
            self.tolerance / 2,
            True,
        )

    @cached_property
    def signature(self) -> np.ndarray:
        """The Fourier descriptors at `HARMONICS`, with norm 1: invariant to translation and scale."""
        spectrum = resample_path(self.path, SIGNATURE_POINT_COUNT, True) @ _TO_SPECTRUM
        return spectrum / max(sqrt(np.vdot(spectrum, spectrum).real), 1e-9)

    @cached_property
    def lobe_amplitudes(self) -> np.ndarray:
        """The radial harmonics 3 to 8 after whitening, relative to the radius. All are 0 for an ellipse."""
        xx, xy, yy = self.covariance
        xx, yy = xx + 0.1, yy + 0.1  # regularisation, for a degenerate contour
        offsets = self.path - complex(*self.centre)
        unstretched = offsets - offsets.conj() * complex(xx - yy, 2 * xy) / (
            xx + yy + 2 * sqrt(max(xx * yy - xy**2, 0))
        )
        radii, angles = np.abs(unstretched), np.angle(unstretched)
        order = angles.argsort()
        even = np.interp(_BEARINGS, angles[order], radii[order])
        return 2 * np.abs(even @ _TO_LOBES) / max(even.sum(), 1e-9)

    @cached_property
    def ovalness(self) -> float:
        """The amplitude that noise permits over the largest of `lobe_amplitudes`: above 1 for an ellipse."""
        if self.dents:
            return 0.0
        if self.diameter < TINY_DIAMETER / 2:  # too small to have a shape
            return 2.0
        allowed = ELLIPSE_AMPLITUDE + NOISE_AMPLITUDE * self.tolerance / sqrt(self.area)
        return (
            allowed
            / max(self.lobe_amplitudes.max(), 1e-3)
            * (TINY_AMPLITUDE_FACTOR if self.diameter < TINY_DIAMETER else 1)
        )

    @cached_property
    def triangle(self) -> np.ndarray:
        """The (3, 2) vertices of the minimum enclosing triangle; zeros if there is none."""
        hull = cv2.approxPolyDP(self.hull, HULL_ERROR, True)
        # OpenCV finds none for a sliver, and raises for some polygons with parallel sides.
        if self.hull_area > self.diameter and len(hull) > 2:
            with suppress(cv2.error):
                if (corners := cv2.minEnclosingTriangle(hull)[1]) is not None and corners.size == 6:
                    return corners.reshape(3, 2)
        return np.zeros((3, 2), np.float32)

    @cached_property
    def triangularity(self) -> float:
        """The area of the convex hull over that of `triangle`."""
        around = cv2.contourArea(self.triangle)
        return self.hull_area / around if around else 0.0

    @cached_property
    def _is_triangle(self) -> bool:
        blunting = self.tolerance * (BLUNTING + SMALL_BLUNTING / max(self.diameter, 1))
        return not self.dents and self.ovalness < 1 and self.triangularity > TRIANGLE_FILL - blunting

    @cached_property
    def polyline(self) -> Polyline:
        if self._is_triangle:
            return split_at_vertices(self.path, to_complex(self.triangle))
        return fit_polyline(self.path, True, self.tolerance)

    @cached_property
    def sides(self) -> int:
        """The number of straight sides; 0 if the contour is not a polygon."""
        if self._is_triangle:
            return 3
        if self.diameter < SMALL_DIAMETER and not self.dents:
            return 0 if self.ovalness > 1 else int(_LOBE_COUNTS[self.lobe_amplitudes.argmax()])
        if self.ovalness > MAX_POLYGON_OVALNESS or not self.polyline.is_straight:
            return 0
        return len(self.polyline.sides) if 3 <= len(self.polyline.sides) <= MAX_SIDE_COUNT else 0

    @property
    def is_simple(self) -> bool:
        """Whether the contour is an ellipse, a triangle or a convex quadrilateral."""
        return self.ovalness > 1 or (not self.dents and self.sides in (3, 4))

    @cached_property
    def _vertices(self) -> tuple[list[np.ndarray], list[float]]:
        """The parts of `path` between corners, and the signed turn at the start of each."""
        if self.diameter < TINY_DIAMETER or (self.ovalness > 1 and not self.sides):
            return [], []
        if self.sides:
            return self.polyline.sides, self.polyline.turns.tolist()
        detected = find_sharp_turns(self.path, True)
        return split_closed_path(self.path, [index for index, _ in detected]), [turn for _, turn in detected]

    @cached_property
    def corners(self) -> list[Corner]:
        return [Corner(to_xy(edge[:1]), pi - abs(turn), turn < 0) for edge, turn in zip(*self._vertices)]

    @cached_property
    def borders(self) -> list[Line]:
        """The parts of the contour between consecutive corners, straight or curved."""
        return [Line(to_xy(edge)) for edge in self._vertices[0]]

    @cached_property
    def dents(self) -> list[SceneObject]:
        """The significant convexity defects. The axis of each is the inward normal of its hull chord."""
        if len(self.points) < 4 or self.hull_area - self.area < self.tolerance**2:
            return []
        threshold = max(MIN_DENT_FRACTION * self.diameter, MIN_DENT_TOLERANCES * self.tolerance)
        return [
            SceneObject(to_xy(section), axis=float(np.angle(1j * (section[-1] - section[0]))))
            for depth, section in find_convexity_defects(self.points)
            if depth > threshold and len(section) > MIN_DENT_LENGTH * self.tolerance
        ]

    @cached_property
    def origin(self) -> np.ndarray:
        """The (x, y) position of the top left pixel of `mask` in the scene."""
        return np.floor(self.points.min(axis=0)).astype(int) - MASK_MARGIN

    @property
    def contours(self) -> list[np.ndarray]:
        """The outer contours of the region."""
        return [self.points]

    @cached_property
    def mask(self) -> np.ndarray:
        """A uint8 array over the bounding box and its margin: 1 inside the contour."""
        contours = [(contour - self.origin).round().astype(np.int32) for contour in self.contours]
        width, height = np.concatenate(contours).max(axis=0) + MASK_MARGIN + 1
        return cv2.fillPoly(np.zeros((height, width), np.uint8), contours, 1)

    @cached_property
    def depths(self) -> np.ndarray:
        """The distance transform of `mask`, in pixels."""
        return cv2.distanceTransform(self.mask, cv2.DIST_L2, 5)

    @cached_property
    def necks(self) -> list[SceneObject]:
        """The constriction between the two largest lobes, if any. Its axis runs from lobe to lobe."""
        if not self.dents or self.diameter < TINY_DIAMETER:
            return []
        return find_necks(self.depths, self.origin, self.tolerance, self.stroke_depth)
