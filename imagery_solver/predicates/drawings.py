"""Measurements of a stroke drawing's graph. Lengths are fractions of its diameter; angles are in degrees.

A measurement of an absent feature, such as the smallest angle of a circle, takes the value that is
furthest from having that feature.
"""

from cmath import phase
from itertools import combinations
from math import degrees, inf, pi, tan

import numpy as np
import shapely

from ..imagery.points import compute_angle_difference, to_complex, to_xy
from ..imagery.registration import reflect_in_best_axis
from ..perception.geometry.edge_joining import measure_discontinuity
from ..perception.geometry.edges import Edge
from ..perception.geometry.graph_faces import Face
from ..perception.geometry.line_graph import Drawing
from ..perception.geometry.polylines import find_convexity_defects
from .registry import measurement

MIN_DEFECT_DEPTH = 0.03  # of the diameter: a shallower convexity defect does not form a neck
MIN_FACING_ANGLE = 120  # degrees between the hull chords of two opposite convexity defects


@measurement(of="drawing", name="fewest_lines")
def count_whole_lines(drawing: Drawing) -> int:
    """The number of straight lines, each continued through junctions."""
    return sum(not edge.sweep for edge in drawing.whole_edges)


@measurement(of="drawing", name="most_lines")
def count_split_lines(drawing: Drawing) -> int:
    """The number of straight lines, split at every junction."""
    return sum(not edge.sweep for edge in drawing.edges)


@measurement(of="drawing", name="widest_sweep")
def measure_max_sweep(drawing: Drawing) -> float:
    """The largest sweep of an arc."""
    return degrees(max((abs(edge.sweep) for edge in drawing.whole_edges), default=0))


@measurement(of="drawing", name="free_ends")
def count_end_points(drawing: Drawing) -> int:
    """The number of nodes of degree 1."""
    return sum(len(edges) == 1 for edges in drawing.nodes.values())


@measurement(of="drawing", name="regions")
def count_faces(drawing: Drawing) -> int:
    """The number of bounded faces."""
    return len(drawing.faces)


@measurement(of="drawing", name="region_balance")
def measure_face_balance(drawing: Drawing) -> float:
    """The area of the second largest face over that of the largest."""
    return drawing.faces[1].area / drawing.faces[0].area if len(drawing.faces) > 1 else 0.0


@measurement(of="drawing", name="hull_share")
def measure_solidity(drawing: Drawing) -> float:
    """The area of the largest face over that of the convex hull."""
    if not drawing.faces:
        return 0.0
    return drawing.faces[0].polygon.area / drawing.lines.convex_hull.area


@measurement(of="drawing", name="least_width")
def measure_min_width(drawing: Drawing) -> float:
    """The minimum width of the convex hull."""
    hull = to_complex(shapely.get_coordinates(drawing.lines.convex_hull))
    if len(hull) < 3:
        return 0.0
    heights = ((hull[:, None] - hull[:-1]) / np.exp(1j * np.angle(np.diff(hull)))).imag
    return float(np.abs(heights).max(axis=0).min()) / drawing.diameter


@measurement(of="drawing", name="widest_room")
def measure_inscribed_diameter(drawing: Drawing) -> float:
    """The diameter of the largest circle inside any face, or 1 without a face."""
    precision = drawing.snap_distance / 2
    radii = [shapely.maximum_inscribed_circle(face.polygon, precision).length for face in drawing.faces]
    return 2 * max(radii) / drawing.diameter if radii else 1.0


@measurement(of="drawing", name="sharpest_angle")
def measure_min_angle(drawing: Drawing) -> float:
    """The smallest angle between two tangents at a node: 0 for a cusp, 180 for a smooth curve."""
    return min((_measure_angle(*pair) for pair in _list_incident_pairs(drawing)), default=180.0)


@measurement(of="drawing", name="obtuseness")
def measure_obtuseness(drawing: Drawing) -> float:
    """The largest margin of an obtuse angle from both a right angle and a straight one.

    Any two edges at a node count, adjacent or not, unless both are arcs.
    """
    angles = (_measure_angle(a, b) for a, b in _list_incident_pairs(drawing) if not (a.sweep and b.sweep))
    return max((min(angle - 90, (180 - angle) / 2) for angle in angles), default=-90.0)


@measurement(of="drawing", name="crossing_bend")
def measure_crossing_turn(drawing: Drawing) -> float:
    """The smallest turn of a line or a circle through a junction."""
    discontinuities = (
        measure_discontinuity(*pair) for edges in drawing.junctions for pair in combinations(edges, 2)
    )
    return min(degrees(min(discontinuities, default=inf)), 180.0)


@measurement(of="drawing", name="busiest_node")
def measure_max_degree(drawing: Drawing) -> int:
    """The maximum degree of a node."""
    return max(map(len, drawing.nodes.values()), default=0)


@measurement(of="drawing", name="triangular_regions")
def count_triangular_faces(drawing: Drawing) -> int:
    """The number of faces with exactly three sides, all straight."""
    return sum(_count_straight_sides(face) == 3 for face in drawing.faces)


@measurement(of="drawing", name="quadrangular_regions")
def count_quadrangular_faces(drawing: Drawing) -> int:
    """The number of faces, convex or not, with exactly four sides, all straight."""
    return sum(_count_straight_sides(face) == 4 for face in drawing.faces)


@measurement(of="drawing", name="regularity")
def measure_regularity(drawing: Drawing) -> float:
    """The best face's area over that of the regular polygon, or circle, with its sides and perimeter."""
    return max(map(_measure_face_regularity, drawing.faces), default=0.0)


@measurement(of="drawing", name="sector_offset")
def measure_sector_offset(drawing: Drawing) -> float:
    """In a face of one arc and one or two lines, the least distance of a line from the centre, in radii."""
    offsets = [1.0]
    for face in drawing.faces:
        arcs, lines = [s for s in face.sides if s.sweep], [s for s in face.sides if not s.sweep]
        if len(arcs) == 1 and len(lines) <= 2:
            offsets += [line.project_point(arcs[0].centre)[1] / arcs[0].radius for line in lines]
    return min(offsets)


@measurement(of="drawing", name="mirror_mismatch")
def measure_mirror_mismatch(drawing: Drawing) -> float:
    """The Hausdorff distance of the drawing from its best mirror image."""
    return _measure_directed_distance(drawing, reflect_in_best_axis(drawing.points))


@measurement(of="drawing", name="half_turn_mismatch")
def measure_half_turn_mismatch(drawing: Drawing) -> float:
    """The Hausdorff distance of the drawing from its rotation by 180 degrees."""
    return _measure_directed_distance(drawing, 2 * drawing.points.mean() - drawing.points)


@measurement(of="drawing", name="neck_ratio")
def measure_neck_ratio(drawing: Drawing) -> float:
    """The gap between two opposite convexity defects, over the smaller gap between their hull vertices."""
    if len(drawing.faces) != 1 or drawing.junctions:
        return 1.0
    ratios = [1.0]
    defects = find_convexity_defects(shapely.get_coordinates(drawing.faces[0].polygon)[:-1])
    sections = [section for depth, section in defects if depth > MIN_DEFECT_DEPTH * drawing.diameter]
    for first, second in combinations(sections, 2):
        if degrees(abs(phase((first[-1] - first[0]) / (second[-1] - second[0])))) > MIN_FACING_ANGLE:
            gap = shapely.distance(*(shapely.linestrings(to_xy(side)) for side in (first, second)))
            hull_gap = min(abs(first[0] - second[-1]), abs(first[-1] - second[0]))
            ratios.append(gap / hull_gap if hull_gap > gap else 1.0)
    return min(ratios)


def _list_incident_pairs(drawing: Drawing) -> list[tuple[Edge, Edge]]:
    return [pair for edges in drawing.nodes.values() for pair in combinations(edges, 2)]


def _measure_angle(first: Edge, second: Edge) -> float:
    return degrees(abs(compute_angle_difference(first.start_heading, second.start_heading)))


def _count_straight_sides(face: Face) -> int:
    return 0 if any(side.sweep for side in face.sides) else len(face.sides)


def _measure_face_regularity(face: Face) -> float:
    sides = _count_straight_sides(face)
    if sides < 3 and not all(side.sweep for side in face.sides):
        return 0.0
    perimeter = sum(side.length for side in face.sides)
    return 4 * face.area / perimeter**2 * (sides * tan(pi / sides) if sides >= 3 else pi)


def _measure_directed_distance(drawing: Drawing, points: np.ndarray) -> float:
    """Return the directed Hausdorff distance from complex `points` to `drawing`, over its diameter."""
    return float(shapely.distance(shapely.points(to_xy(points[::2])), drawing.lines).max()) / drawing.diameter
