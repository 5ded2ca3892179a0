"""The objects of a scene. Positions are (x, y) in working pixels, y downward; angles are in radians."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from math import atan2, nan, pi, sqrt

import cv2
import numpy as np
import shapely

from ..imagery.points import to_complex
from .foreground import WORKING_SIDE
from .readings import Cacheable

CONTOUR_TOLERANCE = WORKING_SIDE / 98  # pixels: the deviation of a hand-drawn line from the ideal one
MIN_ELONGATION = 1.2  # a less elongated object has no axis
PIXEL_VARIANCE = 0.5  # squared pixels added to each second moment, so that a hairline has a width
MAX_CORNER_ANGLE = 0.9 * pi  # arms that are further apart form a straight line


class SceneObject(Cacheable):
    """A point, an open polyline or a closed contour, given by `points` of shape (N, 2)."""

    side = WORKING_SIDE  # of the panel that contains it, in pixels
    is_figure_contour = False  # whether it is the line of a closed figure, and so duplicates that figure

    def __init__(self, points: np.ndarray, closed: bool = False, axis: float | None = None) -> None:
        self.points = np.asarray(points, dtype=np.float32).reshape(-1, 2)
        self.closed = closed
        if axis is not None:
            self.axis = axis

    @cached_property
    def centre(self) -> np.ndarray:
        return self.points.sum(axis=0) / len(self.points)

    @cached_property
    def hull(self) -> np.ndarray:
        return cv2.convexHull(self.points)[:, 0]

    @cached_property
    def diameter(self) -> float:
        return 2 * cv2.minEnclosingCircle(self.points)[1]

    @cached_property
    def length(self) -> float:
        return cv2.arcLength(self.points, self.closed)

    @cached_property
    def covariance(self) -> tuple[float, float, float]:
        """The central second moments (xx, xy, yy), in squared pixels."""
        offsets = self.points - self.centre
        (xx, xy), (_, yy) = (offsets.T @ offsets / len(offsets)).tolist()
        return xx, xy, yy

    @cached_property
    def elongation(self) -> float:
        """Major over minor axis of the ellipse with the same second moments."""
        xx, xy, yy = self.covariance
        mean, anisotropy = (xx + yy) / 2 + PIXEL_VARIANCE, sqrt(((xx - yy) / 2) ** 2 + xy**2)
        return sqrt((mean + anisotropy) / max(mean - anisotropy, PIXEL_VARIANCE))

    @cached_property
    def axis(self) -> float:
        """The direction of the major axis, from +x toward +y; NaN for a nearly isotropic object."""
        xx, xy, yy = self.covariance
        return (
            atan2(2 * xy, xx - yy) / 2
            if self.elongation > MIN_ELONGATION + 2 * CONTOUR_TOLERANCE / (self.diameter + 1)
            else nan
        )

    @cached_property
    def boundary(self) -> shapely.Geometry:
        """`points` as a simplified Shapely point or line string."""
        if len(self.points) == 1:
            return shapely.points(self.points[0])
        path = cv2.approxPolyDP(self.points, CONTOUR_TOLERANCE / 2, self.closed)[:, 0]
        return shapely.linestrings(np.concatenate([path, path[:1] if self.closed else path[-1:]]))


class Corner(SceneObject):
    """A vertex with an `angle` between its two arms. It is `is_reflex` if it points into its figure."""

    def __init__(self, point: np.ndarray, angle: float, is_reflex: bool = False) -> None:
        super().__init__(point)
        self.angle, self.is_reflex = angle, is_reflex


class Junction(SceneObject):
    """A vertex of three or more arms, which leave it in the directions `headings`."""

    curved_fraction = 0.0  # of the lines that meet here
    is_crossing = False  # whether two lines pass through it with different tangents
    is_tangency = False  # whether two lines pass through it with a common tangent

    def __init__(self, point: np.ndarray, headings: Sequence[float]) -> None:
        super().__init__(point)
        self.headings = sorted(headings)

    def list_angles(self) -> list[Corner]:
        """Return the angles between adjacent arms that are below `MAX_CORNER_ANGLE`."""
        around = [*self.headings, self.headings[0] + 2 * pi]
        return [Corner(self.points, b - a) for a, b in pairwise(around) if b - a < MAX_CORNER_ANGLE]


class Line(SceneObject):
    """A centre line or a part of one. A branch starts on its parent line, `stem`.

    `order` is the branch order: 0 for a line with no stem, else the order of its stem plus 1.
    """

    order = 0
    stem: "Line | None" = None
    figure: SceneObject | None = None  # that a segment or an arc belongs to


class Group(SceneObject):
    """Several `members` as one object, whose `points` are their centres."""

    def __init__(self, members: Sequence[SceneObject]) -> None:
        super().__init__(np.array([member.centre for member in members]))
        self.members = members

    @cached_property
    def distances(self) -> np.ndarray:
        """The (N, N) distances between the members' centres, with infinity on the diagonal."""
        positions = to_complex(self.points)
        distances = np.abs(positions[:, None] - positions)
        np.fill_diagonal(distances, np.inf)
        return distances
