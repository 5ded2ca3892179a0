"""Splitting a connected component into the figures that touch or cross in it."""

import cv2
import numpy as np
import shapely

from ...imagery.morphology import make_disc_kernel
from ..geometry.contours import SMALL_DIAMETER
from ..objects import CONTOUR_TOLERANCE, WORKING_SIDE
from .components import MIN_FACE_AREA, Figure, build_loop_figure, find_figures

MAX_NESTED_HOLE_COUNT = 5  # the inner contour's, and four between the two contours
MAX_INNER_FRACTION = 0.9  # of the area inside the outer contour

MAX_RING_COUNT = 2  # on one contour
MAX_MARKER_DIAMETER = 0.8 * SMALL_DIAMETER  # of a dot or ring attached to a contour
MIN_MARKER_RADIUS = 2.3 * CONTOUR_TOLERANCE  # of a dot, in addition to half the stroke width
MIN_MARKER_OVALNESS = 0.6  # a less oval part is a thick corner or another shape
MIN_MAIN_FRACTION = 0.7  # of the figure's diameter, that the main contour must span
RING_OFFSET = 1.5  # stroke widths from a ring's hole to the outside of a contour that contains it

MAX_TANGENT_COUNT = 10  # contours in one component
MAX_CONTACT_FRACTION = 0.3  # of a contour may run along those that it touches
MAX_CONTACT_LENGTH = 0.2 * WORKING_SIDE  # a longer contact is a shared side
MAX_STRAY_FRACTION = 0.04  # of the foreground may be far from every face, as the tips of sharp corners are
MAX_POCKET_FRACTION = 0.25  # of the smaller of two contours: the area that they may trap between them

MAX_CROSSING_LINE_COUNT = 6  # a component with more lines is not split


def split_touching_figures(figure: Figure) -> list[Figure]:
    """Return the figures that compose the connected component `figure`; by default, itself."""
    return (
        _split_nested_contours(figure)
        or _split_attached_markers(figure)
        or _split_crossing_contours(figure)
        or _split_tangent_contours(figure)
        or [figure]
    )


def _split_nested_contours(figure: Figure) -> list[Figure]:
    """Return the outer and inner contours of `figure` if it is two that touch, else an empty list."""
    if not 2 <= len(figure.hole_contours) <= MAX_NESTED_HOLE_COUNT or figure.is_solid or not figure.is_simple:
        return []
    simple = [hole for hole in figure.holes if hole.area > MIN_FACE_AREA and hole.is_simple]
    simple = [hole for hole in simple if not hole.sides] or simple  # the remaining faces may be triangles
    if len(simple) != 1 or simple[0].area > MAX_INNER_FRACTION * sum(hole.area for hole in figure.holes):
        return []
    outer, inner = (
        build_loop_figure(figure.points, figure.stroke_width),
        build_loop_figure(simple[0].points, figure.stroke_width),
    )
    outer.depth, outer.contained_count, inner.depth = (
        figure.depth,
        figure.contained_count + 1,
        figure.depth + 1,
    )
    return [outer, inner]


def _split_attached_markers(figure: Figure) -> list[Figure]:
    """Return the main contour of `figure` and the dots or rings that touch it, else an empty list."""
    if (
        not 1 <= len(figure.hole_contours) <= 1 + MAX_RING_COUNT
        or figure.is_solid
        or figure.diameter < 2 * SMALL_DIAMETER
    ):
        return []
    if (
        len(figure.hole_contours) == 1
        and figure.max_stroke_radius < MIN_MARKER_RADIUS + figure.stroke_width / 2
    ):
        return []
    main, *markers = sorted(figure.find_parts() or [figure], key=lambda part: -part.diameter)
    if not markers or main.is_solid or main.diameter < MIN_MAIN_FRACTION * figure.diameter:
        return []
    if any(
        marker.diameter > MAX_MARKER_DIAMETER or marker.ovalness < MIN_MARKER_OVALNESS for marker in markers
    ):
        return []
    within = [figure.is_simple or _is_marker_inside(marker, figure) for marker in markers]
    contour = build_loop_figure(figure.points if all(within) else main.points, figure.stroke_width)
    contour.depth, contour.contained_count = figure.depth, figure.contained_count + sum(within)
    for marker, is_within in zip(markers, within):
        marker.depth = figure.depth + int(is_within)
    return [contour, *markers]


def _is_marker_inside(marker: Figure, figure: Figure) -> bool:
    """Return whether `marker` lies deeper in `figure` than its radius, including the stroke of a ring."""
    x, y = (marker.centre - figure.origin).astype(int)
    return figure.depths[y, x] > marker.diameter / 2 + figure.stroke_width * (
        0 if marker.is_solid else RING_OFFSET
    )


def _split_crossing_contours(figure: Figure) -> list[Figure]:
    """Return the closed contours and open lines that cross to form `figure`, else an empty list."""
    if figure.is_loop or not figure.hole_contours or figure.is_simple:
        return []
    lines, junctions = figure.skeleton.lines, figure.skeleton.junctions
    if not 2 <= len(lines) <= MAX_CROSSING_LINE_COUNT or any(
        len(junction.headings) != 4 for junction in junctions
    ):
        return []
    figures = []
    for line in lines:
        path = (line.points - figure.origin).round().astype(np.int32)
        ink = cv2.polylines(np.zeros_like(figure.mask), [path], line.closed, 1, round(CONTOUR_TOLERANCE))
        figures.append(find_figures(ink, figure.origin)[0])
        figures[-1].depth = figure.depth
    contours = [piece for piece, line in zip(figures, lines) if line.closed]
    return (
        figures
        if contours and all(piece.is_loop and (piece.is_simple or piece.sides) for piece in contours)
        else []
    )


def _split_tangent_contours(figure: Figure) -> list[Figure]:
    """Return the closed contours of any shape that touch at points to form `figure`, else an empty list."""
    if figure.is_solid or not 2 <= len(figure.hole_contours) <= MAX_TANGENT_COUNT:
        return []
    distances = cv2.distanceTransform(1 - (figure.mask - figure.ink), cv2.DIST_L2, 3)[figure.ink > 0]
    if np.mean(distances > 2 * figure.stroke_width) > MAX_STRAY_FRACTION:
        return []
    faces = [
        hole.points
        for hole in sorted(figure.holes, key=lambda hole: -hole.area)
        if hole.area > MIN_FACE_AREA / 2
    ]
    contact_distance = figure.stroke_width + CONTOUR_TOLERANCE
    rings = [shapely.LinearRing(points) for points in faces]
    # contacts[i, j] is the fraction of face i's contour that runs along face j's.
    contacts = np.array(
        [
            shapely.dwithin(shapely.points(points), np.array(rings)[:, None], contact_distance).mean(axis=1)
            for points in faces
        ]
    )
    contacts = contacts.reshape(len(faces), len(faces)) * ~np.eye(len(faces), dtype=bool)
    areas = shapely.area(shapely.polygons(rings)) if rings else np.zeros(0)
    is_enclosed = contacts.max(axis=1, initial=0) > 1 - MAX_CONTACT_FRACTION
    is_pocket = ~is_enclosed & (contacts.sum(axis=1) > 1 - MAX_CONTACT_FRACTION)
    outer, inner = np.flatnonzero(~is_enclosed & ~is_pocket), np.flatnonzero(is_enclosed)
    if (
        not len(outer)
        or len(outer) + len(inner) < 2
        or (areas[is_pocket] > MAX_POCKET_FRACTION * areas[outer].min()).any()
    ):
        return []
    lengths = shapely.length(rings)[outer, None]
    if (
        contacts[np.ix_(outer, outer)] > np.minimum(MAX_CONTACT_FRACTION, MAX_CONTACT_LENGTH / lengths)
    ).any():
        return []
    loops = []
    for index in outer.tolist():
        contents = [faces[other] for other in inner if contacts[other].argmax() == index]
        loops.append(_merge_faces(figure, [faces[index], *contents]))
        loops[-1].depth, loops[-1].contained_count = (
            figure.depth,
            len(contents) + figure.contained_count * (len(outer) == 1),
        )
        for points in contents:
            loops.append(_merge_faces(figure, [points]))
            loops[-1].depth = figure.depth + 1
    return loops


def _merge_faces(figure: Figure, faces: list[np.ndarray]) -> Figure:
    """Return the closed line along the outside of the strokes of `figure` that surround `faces`."""
    mask = np.zeros_like(figure.mask)
    for points in faces:
        cv2.fillPoly(mask, [(points - figure.origin).astype(np.int32)], 1)
    mask = cv2.dilate(mask, make_disc_kernel(2 * figure.stroke_width - 1)) & figure.mask
    merged = max(find_figures(mask, figure.origin), key=lambda each: each.area)
    return build_loop_figure(merged.points, figure.stroke_width)
