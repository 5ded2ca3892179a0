"""Figures: connected components of the foreground, and the parts of a compound one."""

from collections.abc import Sequence
from functools import cached_property
from math import atan2, hypot, pi

import cv2
import numpy as np

from ...imagery.morphology import make_disc_kernel
from ...imagery.points import to_complex
from ..geometry.arrangement import Arrangement, arrange_contours, arrange_strokes
from ..geometry.contours import TINY_DIAMETER, Shape
from ..geometry.polylines import find_sharp_turns
from ..geometry.skeleton import Skeleton, trace_skeleton
from ..objects import CONTOUR_TOLERANCE, WORKING_SIDE, Corner, Line, SceneObject

PINHOLE_AREA = 2.5 * CONTOUR_TOLERANCE**2  # a hole with a smaller contour area is noise ...
PINHOLE_FRACTION = 1 / 16  # ... unless it is this fraction of its figure
SLIVER_AREA, SLIVER_FRACTION = 4 * PINHOLE_AREA, 1 / 25  # the same limits relative to a much larger hole
MIN_FACE_AREA = 3 * PINHOLE_AREA  # of a hole that is a part of its figure

TYPICAL_STROKE_WIDTH = 2 * CONTOUR_TOLERANCE  # the maximum width of a line that is not intentionally thick
MAX_STROKE_WIDTH = 0.05 * WORKING_SIDE  # wider foreground is a filled region
SOLID_WIDTH = 0.8 * MAX_STROKE_WIDTH  # the minimum mean width of a filled region ...
PIERCED_WIDTH, PIERCED_FILL = 1.25 * MAX_STROKE_WIDTH, 0.45  # ... and of one with holes, with its fill
PERFORATED_FILL = 0.65  # with this fill, a figure with holes needs only SOLID_WIDTH
BLOB_FILL, BLOB_ELONGATION = 0.72, 3.5  # a narrower component is filled if this solid and this compact
MAX_JUNCTION_DIAMETER = 1.2 * MAX_STROKE_WIDTH  # of the thick region where lines meet
LOOP_THICKNESS = 0.75 * MAX_STROKE_WIDTH  # the maximum inscribed radius within the stroke of a closed line
MAX_STROKE_FRACTION = 0.1  # of the diameter: a figure with no larger inscribed radius has centre lines
MAX_ENCLOSING_FILL = 0.7  # of the contour area: with less foreground, the lines enclose a region

MAX_LAYER_COUNT = 5  # more parts than this have no depth order
MAX_PART_COUNT = 40  # a figure with more holes is a texture
PENETRATION_SAMPLE_COUNT = 60  # points of a contour
SIMPLE_SHAPE_BONUS = 1.5 * CONTOUR_TOLERANCE  # the penetration depth that a simple shape is credited with
MIN_STRIPE_COUNT = 3
HATCHING_INSET = 3 * CONTOUR_TOLERANCE  # from the contour, which is not part of the hatching
MIN_COHERENCE = 0.6  # of a hatching's structure tensor: 1 if all edges are parallel


class Figure(Shape):
    """A connected component: one outer `contour` and the contours of its `holes`, each of shape (N, 2)."""

    depth = 0  # the number of figures that enclose it
    region = -1  # the label of the background region that contains it
    contained_count = 0  # the number of figures that it encloses
    chain_degree = 0  # the number of its neighbours in a chain of figures
    siblings: Sequence["Figure"] = ()  # the figures of its panel, itself included
    total_distance = 0.0  # the sum of its distances to the other figures, in pixels
    plane_name = "black"  # of the colour plane in which it was found
    panel_images: tuple[np.ndarray, ...] | None = None  # its panel's pixels, darkness and foreground
    is_on_top: bool | None = None  # whether it occludes an adjacent part; None without one

    def __init__(self, contour: np.ndarray, holes: Sequence[np.ndarray] = ()) -> None:
        super().__init__(contour)
        areas = [cv2.contourArea(hole) for hole in holes]
        threshold = min(SLIVER_AREA, SLIVER_FRACTION * max(areas, default=0))
        self.hole_contours = [hole for hole, area in zip(holes, areas) if area > threshold]

    @cached_property
    def ink(self) -> np.ndarray:
        """`mask` with the holes set to 0."""
        if not self.hole_contours:
            return self.mask
        hole_contours = [(hole_contour - self.origin).astype(np.int32) for hole_contour in self.hole_contours]
        return cv2.polylines(cv2.fillPoly(self.mask.copy(), hole_contours, 0), hole_contours, True, 1)

    @cached_property
    def ink_area(self) -> float:
        return max(self.area - sum(cv2.contourArea(hole_contour) for hole_contour in self.hole_contours), 0.0)

    @cached_property
    def stroke_width(self) -> float:
        """The mean width of the foreground, in pixels."""
        edge = self.length + sum(cv2.arcLength(hole_contour, True) for hole_contour in self.hole_contours)
        return 2 * self.ink_area / max(edge, 1) + 1

    @cached_property
    def is_solid(self) -> bool:
        """Whether the figure is a filled region and not a line drawing."""
        if self.hole_contours:
            is_perforated = self.stroke_width > SOLID_WIDTH and self.ink_area > PERFORATED_FILL * self.area
            return is_perforated or (
                self.stroke_width > PIERCED_WIDTH and self.ink_area > PIERCED_FILL * self.area
            )
        if self.stroke_width > SOLID_WIDTH:
            return True
        return self.area > BLOB_FILL * self.hull_area and self.elongation < BLOB_ELONGATION

    @cached_property
    def is_loop(self) -> bool:
        """Whether the figure is exactly one closed line."""
        if self.is_solid or len(self.hole_contours) != 1:
            return False
        if self.diameter < TINY_DIAMETER:
            return True
        if self.max_stroke_radius > LOOP_THICKNESS:
            return False
        from_hole = cv2.distanceTransform(self.ink | (1 - self.mask), cv2.DIST_L2, 3)
        is_even = from_hole[self.ink > 0].max() < 2 * self.stroke_width + CONTOUR_TOLERANCE
        return bool(is_even) or not (self._traced_skeleton.ends or self._traced_skeleton.junctions)

    @cached_property
    def is_area(self) -> bool:
        """Whether the contour bounds a region, and is not only the edge of a stroke."""
        return (
            self.is_solid
            or self.is_loop
            or self.ink_area < MAX_ENCLOSING_FILL * self.area
            or len(self.hole_contours) > MAX_PART_COUNT
        )

    @cached_property
    def _traced_skeleton(self) -> Skeleton:
        return (
            trace_skeleton(self.ink, self.origin, self.diameter, self.stroke_width)
            if len(self.hole_contours) <= MAX_PART_COUNT
            else Skeleton()
        )

    @cached_property
    def skeleton(self) -> Skeleton:
        if self.is_loop:
            line = Line(self.points, closed=True)
            line.is_figure_contour = True
            return Skeleton(edges=[line], lines=[line])
        return Skeleton() if self.is_solid else self._traced_skeleton

    @cached_property
    def arrangement(self) -> Arrangement:
        """The segments, arcs and vertices of the strokes or, for a filled region, of the contours."""
        if self.is_solid and self.diameter < TINY_DIAMETER / 2:
            return Arrangement()  # a dot has no lines
        if self.is_solid and self.max_stroke_radius > MAX_STROKE_FRACTION * self.diameter:
            arrangement = arrange_contours([self.points, *self.hole_contours], self.mask.shape, self.origin)
        else:
            arrangement = arrange_strokes(
                self.ink, self.origin, [] if self.is_loop else self._traced_skeleton.ends
            )
        for line in [*arrangement.segments, *arrangement.arcs]:
            line.figure = self
        return arrangement

    @cached_property
    def is_plain(self) -> bool:
        """Whether the outer contour alone describes the figure's shape."""
        return self.is_solid or self.is_loop or (self.is_area and (not self.dents or not self.skeleton.ends))

    @cached_property
    def sides(self) -> int:
        return super().sides if self.is_plain else 0

    @cached_property
    def necks(self) -> list[SceneObject]:
        self.stroke_depth = 0 if self.is_solid else min(self.stroke_width, TYPICAL_STROKE_WIDTH)
        return super().necks if self.is_area else []

    @cached_property
    def corners(self) -> list[Corner]:
        """The corners of the contour or, in a line drawing, of the skeleton's edges."""
        if self.is_solid or self.is_loop:
            return super().corners
        return [
            Corner(edge.points[index], pi - abs(turn))
            for edge in self.skeleton.edges
            for index, turn in find_sharp_turns(to_complex(edge.points), edge.closed)
        ]

    @cached_property
    def borders(self) -> list[Line]:
        return super().borders if self.is_plain else []

    @cached_property
    def holes(self) -> list[Shape]:
        """The enclosed background regions. The hole of a closed line is the figure itself."""
        return (
            [self]
            if self.is_loop
            else [Shape(hole_contour) for hole_contour in self.hole_contours[:MAX_PART_COUNT]]
        )

    @cached_property
    def parts(self) -> list["Figure"]:
        """The faces and filled regions that compose the figure, with `is_on_top` set."""
        if (
            self.is_loop
            or (self.is_solid and not self.hole_contours)
            or len(self.hole_contours) > MAX_PART_COUNT
        ):
            return [self]
        parts = self.find_parts()
        if 1 < len(parts) <= MAX_LAYER_COUNT:
            top = _find_top_part(parts)
            for part in parts:
                part.is_on_top = part is top
        return parts or [self]

    def find_parts(self) -> list["Figure"]:
        parts = []
        if self.max_stroke_radius > MAX_STROKE_WIDTH / 2:
            thick = cv2.morphologyEx(self.ink, cv2.MORPH_OPEN, make_disc_kernel(MAX_STROKE_WIDTH + 1))
            parts = [
                part for part in find_figures(thick, self.origin) if part.diameter > MAX_JUNCTION_DIAMETER
            ]
        for part in parts:
            part.is_solid = True
        return parts + [
            build_loop_figure(hole_contour, self.stroke_width)
            for hole_contour in self.hole_contours
            if cv2.contourArea(hole_contour) > MIN_FACE_AREA
        ]

    @cached_property
    def max_stroke_radius(self) -> float:
        """The radius of the largest circle inside the foreground, in pixels."""
        return float(cv2.distanceTransform(self.ink, cv2.DIST_L2, 3).max())

    @cached_property
    def hatching(self) -> list[SceneObject]:
        """The fill of parallel lines, as a list of at most one object."""
        if len(self.hole_contours) < MIN_STRIPE_COUNT:
            return []
        return find_hatching(self.ink, self.depths > HATCHING_INSET, self.points)


def _find_top_part(parts: list[Figure]) -> Figure:
    """Return the one of `parts` that penetrates deepest into the others' hulls; ties go to a simple shape."""

    def measure_penetration(front: Figure, back: Figure) -> float:
        points = front.points[:: 1 + len(front.points) // PENETRATION_SAMPLE_COUNT].tolist()
        return max(0, *(cv2.pointPolygonTest(back.hull, point, True) for point in points))

    penetrations = np.array([[measure_penetration(a, b) if a is not b else 0 for b in parts] for a in parts])
    bonuses = [
        SIMPLE_SHAPE_BONUS * part.is_simple + CONTOUR_TOLERANCE * part.diameter / WORKING_SIDE
        for part in parts
    ]
    return parts[int(np.argmax(penetrations.max(axis=1) - penetrations.max(axis=0) + bonuses))]


def find_hatching(ink: np.ndarray, within: np.ndarray, contour: np.ndarray) -> list[SceneObject]:
    """Return an object with `contour` if the (H, W) mask `ink` has one dominant direction inside `within`."""
    blurred = cv2.GaussianBlur(ink.astype(np.float32), (0, 0), CONTOUR_TOLERANCE / 2)
    dx, dy = (cv2.Sobel(blurred, -1, *order)[within] for order in ((1, 0), (0, 1)))
    xx, xy, yy = float(dx @ dx), float(dx @ dy), float(dy @ dy)
    if xx + yy <= len(dx) or hypot(xx - yy, 2 * xy) < MIN_COHERENCE * (xx + yy):
        return []
    return [SceneObject(contour, closed=True, axis=atan2(2 * xy, xx - yy) / 2 + pi / 2)]


def find_figures(ink: np.ndarray, origin: Sequence[int] | np.ndarray = (0, 0)) -> list[Figure]:
    """Return the connected components of the uint8 mask `ink`, offset by `origin`, with their nesting."""
    offset = (int(origin[0]), int(origin[1]))
    contours, hierarchy = cv2.findContours(ink, cv2.RETR_TREE, cv2.CHAIN_APPROX_NONE, offset=offset)
    parents = hierarchy[0, :, 3].tolist() if contours else []
    ancestors: list[list[int]] = []
    hole_contours: dict[int, list[np.ndarray]] = {}
    for index, parent in enumerate(parents):  # a parent is listed before its children
        ancestors.append([parent, *ancestors[parent]] if parent >= 0 else [])
        if len(ancestors[index]) % 2 == 0:
            hole_contours[index] = []
        elif cv2.contourArea(contours[index]) > min(
            PINHOLE_AREA, PINHOLE_FRACTION * cv2.contourArea(contours[parent])
        ):
            hole_contours[parent].append(contours[index][:, 0])
    figures = {index: Figure(contours[index], holes) for index, holes in hole_contours.items()}
    for index, figure in figures.items():
        figure.region = parents[index]
        for container in ancestors[index][1::2]:
            figure.depth += 1
            figures[container].contained_count += 1
    return list(figures.values())


def build_loop_figure(contour: np.ndarray, stroke_width: float) -> Figure:
    """Return the figure that is one closed line along the (N, 2) `contour`."""
    loop = Figure(contour, [contour])
    loop.is_solid, loop.is_loop, loop.stroke_width = False, True, min(stroke_width, TYPICAL_STROKE_WIDTH)
    return loop
