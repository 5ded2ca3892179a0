"""Seeded line drawings with known counts, in several styles. Paths are complex, in a unit square."""

from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np
import shapely

from imagery_solver.imagery.points import to_xy
from tests.support.scenes import segment_image

CENTRE = 0.5 + 0.5j
CANVAS_SIDE = 700
CONTACT_DISTANCE = 2e-4  # paths that are closer meet
MIN_CLEARANCE = 0.025  # the counts must be the same with strokes of this half width
MIN_VERTEX_DISTANCE = 0.11
MIN_ANGLE = np.radians(24)  # between two lines that meet and are not tangent


@dataclass(frozen=True)
class Style:
    """`width` is a fraction of the side. The image is sampled at `source_side`, then resized to `side`."""

    width: float
    source_side: int
    side: int
    is_ragged: bool = False
    is_compressed: bool = False

    def render(self, paths, rng, filled=()):
        canvas = np.full((CANVAS_SIDE, CANVAS_SIDE), 255, np.uint8)
        for index, path in enumerate([*filled, *paths]):
            points = (to_xy(path) * CANVAS_SIDE).round().astype(np.int32)
            if index < len(filled):
                cv2.fillPoly(canvas, [points], 0)
            else:
                cv2.polylines(canvas, [points], False, 0, round(self.width * CANVAS_SIDE))
        image = cv2.resize(canvas, (self.source_side,) * 2, interpolation=cv2.INTER_AREA)
        if self.is_ragged:
            image = np.where(image < rng.uniform(90, 180, image.shape), 0, 255).astype(np.uint8)
        image = cv2.resize(image, (self.side,) * 2, interpolation=cv2.INTER_CUBIC)
        if self.is_compressed:
            encoded = cv2.imencode(
                ".jpg", cv2.GaussianBlur(image, (0, 0), 1), [cv2.IMWRITE_JPEG_QUALITY, 40]
            )[1]
            image = cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE)
        return image


STYLES = {
    "clean": Style(0.009, 350, 350),
    "thick": Style(0.032, 175, 175),
    "upscaled": Style(0.022, 120, 175, is_ragged=True),
    "jpeg": Style(0.018, 140, 140, is_compressed=True),
    "scan": Style(0.017, 98, 98, is_ragged=True),
}


def build_ellipse(centre, radius, ratio=1.0, rotation=0.0):
    angles = np.linspace(0, 2 * np.pi, 241)
    return centre + radius * np.exp(1j * rotation) * (np.cos(angles) + 1j * ratio * np.sin(angles))


def build_polygon(centre, radius, side_count, rotation=0.0):
    """Return the closed path of a regular polygon."""
    return centre + radius * np.exp(1j * (rotation + np.linspace(0, 2 * np.pi, side_count + 1)))


def build_arc(start, end, sweep):
    turns = np.exp(1j * np.linspace(0, sweep, 80)) - 1
    return start + (end - start) * turns / turns[-1]


def build_wave(start, end):
    positions = np.linspace(0, 1, 80)
    return start + (end - start) * (positions + 0.14j * np.sin(2 * np.pi * positions))


def sample_paths(rng):
    """Return a closed base figure and up to three more lines. A path of two points is a straight segment."""
    side_count, rotation = rng.integers(3, 7), rng.choice([0, np.pi / 4, rng.uniform(0, 6)])
    radius = rng.uniform(0.33, 0.44)
    corners = build_polygon(CENTRE, radius, side_count, rotation)
    anchors, base = corners[:-1], rng.choice(["polygon", "polygon", "bulging", "circle", "ellipse"])
    if base == "circle":
        paths = [build_ellipse(CENTRE, radius)]
    elif base == "ellipse":
        paths = [build_ellipse(CENTRE, radius, rng.uniform(0.5, 0.8), rotation)]
        anchors = paths[0][:-1:40]
    else:
        paths = [corners[index : index + 2] for index in range(side_count)]
        if base == "bulging":
            paths[0] = build_arc(*paths[0], rng.uniform(1, 1.6))
        anchors = np.array([*anchors, *(path.mean() for path in paths if len(path) == 2)])
    for _ in range(rng.integers(0, 4)):
        start, end = rng.choice(anchors, 2, replace=False)
        free = CENTRE + 0.46 * np.exp(1j * (rng.uniform(0, 6.3) + np.array([0, rng.uniform(2, 4)])))
        inradius = radius * np.cos(np.pi / side_count)
        options = [
            np.array([start, end]),
            np.array([start, end]),
            free,
            build_arc(start, end, rng.uniform(1.2, 2.5)),
            build_wave(*free),
            build_ellipse(CENTRE + 0.2 * np.exp(1j * rng.uniform(0, 6.3)), rng.uniform(0.1, 0.25)),
            build_ellipse(CENTRE, inradius) if base == "polygon" else free,
        ]
        paths.append(options[rng.integers(len(options))])
    return paths


def _count_regions(lines, half_width):
    """Return the numbers of connected components and of faces of `lines` drawn with `half_width`."""
    polygons = shapely.get_parts(shapely.union_all(shapely.buffer(lines, half_width)))
    return len(polygons), sum(
        shapely.Polygon(ring).area > 1e-6 for each in polygons for ring in each.interiors
    )


def _list_arm_directions(path, point):
    """Return the directions in which `path` leaves `point`: none, one or two."""
    line = shapely.LineString(to_xy(path))
    target = shapely.Point(point.real, point.imag)
    if line.distance(target) > 10 * CONTACT_DISTANCE:
        return []
    is_closed = abs(path[0] - path[-1]) < 1e-6
    positions = line.project(target) + np.array([-0.02, 0.02])
    positions = (
        positions % line.length if is_closed else positions[(positions > 0) & (positions < line.length)]
    )
    return [complex(*line.interpolate(position).coords[0]) - point for position in positions]


def count_features(paths):
    """Return the true counts of `paths` by kind, or None if a person could not count them reliably."""
    lines = [shapely.LineString(to_xy(path)) for path in paths]
    component_count, face_count = _count_regions(lines, 5 * CONTACT_DISTANCE)
    if _count_regions(lines, MIN_CLEARANCE) != (component_count, face_count):
        return None
    points = [end for path in paths if abs(path[0] - path[-1]) > 1e-6 for end in path[[0, -1]]]
    for first, second in combinations(lines, 2):
        contacts = shapely.get_parts(shapely.line_merge(first & second.buffer(CONTACT_DISTANCE)))
        if shapely.length(contacts).max(initial=0) > 0.05:
            return None
        points += [complex(*contact.centroid.coords[0]) for contact in contacts]
    points = [p for index, p in enumerate(points) if all(abs(p - q) > 0.01 for q in points[:index])]
    if any(abs(p - q) < MIN_VERTEX_DISTANCE for p, q in combinations(points, 2)):
        return None
    degrees, tangency_count = [], 0
    for point in points:
        arms = [_list_arm_directions(path, point) for path in paths]
        if any(
            not arm and line.distance(shapely.Point(point.real, point.imag)) < 0.06
            for arm, line in zip(arms, lines)
        ):
            return None
        for first, second in combinations(filter(None, arms), 2):
            angle = np.arcsin(np.abs(np.sin(np.angle(np.divide.outer(first, second))))).min()
            is_tangent = angle < 0.08 and len(first) == len(second) == 2
            if angle < MIN_ANGLE and not is_tangent:
                return None
            tangency_count += is_tangent
        degrees.append(sum(map(len, arms)))
    segment_count = sum(len(path) == 2 for path in paths)
    return {
        "components": component_count,
        "holes": face_count,
        "segments": segment_count,
        "arcs": len(paths) - segment_count,
        "ends": degrees.count(1),
        "vertices": sum(degree > 1 for degree in degrees),
        "junctions": sum(degree > 2 for degree in degrees),
        "odd": sum(degree % 2 for degree in degrees),
        "tangencies": tangency_count,
    }


def generate_line_drawing(rng):
    """Return the paths of a random drawing that lies inside the unit square, and its true counts."""
    while True:
        paths = sample_paths(rng)
        is_inside = np.abs(to_xy(np.concatenate(paths)) - 0.5).max() < 0.47
        if is_inside and len(paths) > 1 and (counts := count_features(paths)):
            return paths, counts


def build_scene(image):
    return segment_image(image)


def generate_symmetric_drawing(rng, order, is_mirrored):
    """Return the paths of a rosette with rotational `order`, and the direction of one axis in degrees."""
    sector = 2 * np.pi / order
    span = min(sector / 2, 1.0)
    angles = span * np.array([0, rng.uniform(0, 0.15), rng.uniform(0.7, 0.85), rng.uniform(0.6, 0.8)])
    motif = np.array([0.08, rng.uniform(0.36, 0.42), rng.uniform(0.36, 0.42), rng.uniform(0.2, 0.26)])
    motif = motif * np.exp(1j * angles) + rng.normal(0, 0.002, 4)
    motifs, rotation = [motif, motif.conj()] if is_mirrored else [motif], rng.uniform(0, np.pi)
    paths = [
        CENTRE + each * np.exp(1j * (sector * step - rotation)) for each in motifs for step in range(order)
    ]
    # A hand does not repeat itself exactly.
    return [path + rng.normal(0, 0.002, 4) for path in paths], np.degrees(rotation)


def generate_marked_drawing(rng):
    """Return paths, filled paths and the corner angle in degrees, of a triangle with a marked corner."""
    angle, radius = rng.choice([50, 90, 115]), rng.uniform(0.05, 0.065)
    arms = np.exp(0.5j * np.radians([-angle, angle]))
    corners = np.array([0, *(0.5 * arms), 0])
    centre = (radius + rng.choice([0.005, 0.04])) / arms[1].imag
    points = CENTRE + (np.array([*corners, centre]) - corners[:3].mean()) * np.exp(1j * rng.uniform(0, 6.3))
    marker = build_ellipse(points[-1], radius)
    return ([points[:-1]], [marker], angle) if rng.random() < 0.5 else ([points[:-1], marker], [], angle)


def generate_contact_drawing(rng, contact):
    """Return the paths of two squares or circles that have this value of the measurement `contact`."""
    half = rng.uniform(0.12, 0.15)
    if contact == 2 or rng.random() < 0.5:
        shape, step = (
            build_polygon(0, half * 2**0.5, 4, np.pi / 4),
            2 * half * (1 if contact == 2 else 1 + 1j),
        )
    else:
        shape, step = build_ellipse(0, half), 2 * half
    offset = step * [1.2, 1, 1, 0.5, 0][contact] / 2
    rotation = np.exp(1j * rng.uniform(-0.2, 0.2))
    return [CENTRE + rotation * path for path in (shape - offset, shape * (1 + (contact == 4)) + offset)]
