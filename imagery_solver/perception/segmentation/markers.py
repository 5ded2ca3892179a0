"""Markers: dots, small filled shapes and small rings, whether or not they touch the lines of a drawing."""

from math import nan, pi

import cv2
import numpy as np

from ...imagery.morphology import make_disc_kernel
from ...imagery.points import to_complex
from ..geometry.contours import Shape
from ..objects import CONTOUR_TOLERANCE, WORKING_SIDE, Line
from .components import MAX_STROKE_WIDTH, MIN_FACE_AREA, Figure, find_figures

MAX_MARKER_DIAMETER = WORKING_SIDE / 3
MAX_MARKER_FRACTION = 0.55  # of the diameter of the largest component
OPENING_RATIO = 1.75  # stroke widths: the opening that separates a filled marker from the lines
MAX_DIAMETER_RATIO = 2.0  # of a filled marker's diameter to its inscribed diameter, as in a triangle
MIN_FREE_FRACTION = 0.2  # of a filled marker's contour, in one piece: the hub of a junction has less
MIN_CORNER_SINE = 0.25  # two segments at a smaller angle form no corner


class Marker(Figure):
    """A small figure that indicates a position in the rest of the drawing."""

    is_attached = False  # whether it touches other foreground
    face_depth = 0  # the number of lines between it and the outside
    face_rank = nan  # of the face that contains it, by area: 1 for the largest
    face_count = 0  # of the drawing without its markers
    angle = nan  # radians, of the corner that it lies in
    is_reflex = False


def find_markers(ink: np.ndarray, components: list[Figure]) -> list[Marker]:
    """Return the markers in the uint8 mask `ink`, whose connected `components` are sorted largest first."""
    if not components or ink.all():
        return []
    depths = cv2.distanceTransform(ink, cv2.DIST_L2, 5)
    ridges = depths[(depths > 0) & (depths == cv2.dilate(depths, None))]
    radius = min(float(np.median(ridges)), MAX_STROKE_WIDTH / 2)
    max_diameter = min(MAX_MARKER_DIAMETER, MAX_MARKER_FRACTION * components[0].diameter)
    markers = _find_rings(components, radius)
    for component in components:
        markers += _find_filled_markers(component, radius)
    markers = [marker for marker in markers if marker.diameter < max_diameter]
    if not markers:
        return []
    # A much smaller filled part is where two strokes merge.
    min_diameter = max(marker.diameter for marker in markers) / MAX_DIAMETER_RATIO
    markers = [marker for marker in markers if marker.diameter > min_diameter or not marker.is_attached]
    _locate_markers(markers, ink, radius)
    segments = [segment for component in components for segment in component.arrangement.segments]
    for marker in markers:
        marker.angle = _measure_corner_angle(marker, segments)
    return markers


def _find_rings(components: list[Figure], radius: float) -> list[Marker]:
    """Return a marker for each round hole of `components`, whose strokes have half width `radius`."""
    rings = []
    for component in components:
        for hole in map(Shape, component.hole_contours):
            if hole.ovalness > 1 and hole.elongation < MAX_DIAMETER_RATIO and hole.diameter > 4 * radius - 2:
                contour = hole.centre + (hole.points - hole.centre) * (1 + (4 * radius - 2) / hole.diameter)
                rings.append(ring := Marker(contour, [hole.points]))
                ring.is_solid, ring.is_loop, ring.is_attached = False, True, not component.is_loop
    return rings


def _find_filled_markers(component: Figure, radius: float) -> list[Marker]:
    """Return `component` if it is compact and filled, else such parts of it. Strokes have `radius`."""
    if _is_compact(component) and component.is_solid:
        parts = [component]
    elif component.max_stroke_radius > 2 * radius + 1:
        opened = cv2.morphologyEx(component.ink, cv2.MORPH_OPEN, make_disc_kernel(2 * OPENING_RATIO * radius))
        is_interior = cv2.erode(component.ink, make_disc_kernel(2 * CONTOUR_TOLERANCE + 1))
        parts = []
        for part in find_figures(opened, component.origin):
            columns, rows = (part.points - component.origin).astype(int).T
            contacts = np.flatnonzero(is_interior[rows, columns])
            free_length = np.diff(contacts, append=contacts[:1] + len(rows)).max(initial=0) or len(rows)
            is_wide = part.max_stroke_radius > 2 * radius + 1
            if is_wide and _is_compact(part) and free_length > MIN_FREE_FRACTION * len(rows):
                parts.append(part)
    else:
        return []
    markers = [Marker(part.points) for part in parts]
    for marker in markers:
        marker.is_solid, marker.is_attached = True, parts != [component]
    return markers


def _is_compact(figure: Figure) -> bool:
    return figure.diameter < MAX_DIAMETER_RATIO * 2 * figure.max_stroke_radius


def _locate_markers(markers: list[Marker], ink: np.ndarray, radius: float) -> None:
    """Set the face attributes of each of `markers` in `ink`, whose strokes have half width `radius`."""
    contours = [marker.points.round().astype(np.int32) for marker in markers]
    covered = cv2.fillPoly(np.zeros_like(ink), contours, 1)
    background = np.pad(1 - (ink | covered), 1, constant_values=1)
    label_count, labels = cv2.connectedComponents(background, connectivity=4)
    labels = labels[1:-1, 1:-1]  # 0 is the foreground, and 1 the outside
    areas = np.bincount(labels.ravel(), minlength=label_count)
    face_depths = _count_crossed_lines(labels, label_count, radius)
    # A marker that touches two lines cuts a sliver off its face.
    is_face = areas > max(MIN_FACE_AREA, min(marker.area for marker in markers) / 2)
    is_face[:2] = False
    for marker, contour in zip(markers, contours):
        interior = cv2.fillPoly(np.zeros_like(ink), [contour], 1)
        inner, outer = (cv2.dilate(interior, make_disc_kernel(n * CONTOUR_TOLERANCE + 1)) for n in (1, 3))
        counts = np.bincount(labels[outer > inner], minlength=label_count)
        label = 1 + int(counts[1:].argmax())
        marker.face_depth, marker.face_count = int(face_depths[label]), int(is_face.sum())
        if label > 1:
            marker.face_rank = 1 + int((areas[is_face] > areas[label]).sum())


def _count_crossed_lines(labels: np.ndarray, label_count: int, radius: float) -> np.ndarray:
    """Return, for each face of `labels`, the least number of strokes between it and the outside, label 1."""
    kernel = make_disc_kernel(2 * (2 * radius + CONTOUR_TOLERANCE) + 1)
    depths = np.full(label_count, -1)
    depths[1] = 0
    while (depths[1:] < 0).any():
        is_in_range = cv2.dilate((depths >= 0)[labels].view(np.uint8), kernel) > 0
        counts = np.bincount(labels[is_in_range], minlength=label_count)
        # Faces that are opposite at a crossing have only a few pixels in range of each other.
        is_next = (depths < 0) & (counts > len(kernel))
        is_next[0] = False
        if not is_next.any():
            break
        depths[is_next] = depths.max() + 1
    return np.where(depths < 0, depths.max() + 1, depths)


def _measure_corner_angle(marker: Marker, segments: list[Line]) -> float:
    """Return the angle, on the side of `marker`, between the two nearest of `segments`, or NaN."""
    centre, sides = complex(*marker.centre), []
    for segment in segments:
        offsets = to_complex(segment.points) - centre
        distances = np.abs(offsets)
        if distances.min() < marker.diameter + 2 * CONTOUR_TOLERANCE < distances.max():
            direction = np.exp(1j * np.angle(offsets[-1] - offsets[0]))
            sides.append((distances.min(), 1j * direction * np.sign((offsets[0] / direction).imag)))
    normals = [normal for _, normal in sorted(sides, key=lambda side: side[0])]
    turns = [abs(np.angle(normal * normals[0].conjugate())) for normal in normals[1:]]
    return next((pi - turn for turn in turns if np.sin(turn) > MIN_CORNER_SINE), nan)
