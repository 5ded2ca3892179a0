"""Topological measurements: end points, junctions, holes, nesting and contact."""

from math import nan

from ..perception.objects import Junction
from ..perception.scene import Scene
from ..perception.segmentation.components import Figure
from ..perception.segmentation.markers import Marker
from .kinds import get_junctions
from .registry import measurement


@measurement(of="drawn", name="encloses")
def has_enclosed_region(figure: Figure) -> float:
    """1 if the figure's lines enclose a region."""
    return bool(figure.hole_contours) and not figure.is_solid


@measurement(of="drawn", name="end_count")
def count_end_points(figure: Figure) -> float:
    """The number of end points."""
    return len(figure.skeleton.ends)


@measurement(of="drawn", name="junction_count")
def count_junctions(figure: Figure) -> float:
    """The number of points where lines cross or branch."""
    return len(figure.skeleton.junctions)


@measurement(of="drawn", name="hole_count")
def count_holes(figure: Figure) -> float:
    """The number of enclosed background regions."""
    return len(figure.hole_contours)


@measurement(of="drawn", name="depth")
def get_nesting_depth(figure: Figure) -> float:
    """The number of figures that enclose the figure."""
    return figure.depth


@measurement(of="drawn", name="region")
def get_region_label(figure: Figure) -> float:
    """The label of the background region that contains the figure."""
    return figure.region


@measurement(of="drawn", name="contents")
def count_contained_figures(figure: Figure) -> float:
    """The number of figures that the figure encloses."""
    return figure.contained_count


@measurement(of="junction", name="arms")
def count_arms(junction: Junction) -> float:
    """The degree of the junction."""
    return len(junction.headings)


@measurement(of="junction", name="curved_arm_fraction")
def get_curved_fraction(junction: Junction) -> float:
    """The fraction of the lines that meet there that are curves."""
    return junction.curved_fraction


@measurement(of="junction", name="tangency")
def is_tangency(junction: Junction) -> float:
    """1 if two lines pass through it with a common tangent."""
    return junction.is_tangency


def _count_odd_vertices(component: Figure) -> int:
    arrangement = component.arrangement
    return len(arrangement.ends) + sum(len(vertex.headings) % 2 for vertex in arrangement.vertices)


@measurement(of="picture", name="odd_vertex_count")
def count_odd_vertices(scene: Scene) -> float:
    """The number of end points and junctions of odd degree."""
    return sum(map(_count_odd_vertices, scene.components))


@measurement(of="picture", name="stroke_count")
def count_euler_trails(scene: Scene) -> float:
    """The minimum number of pen strokes that draw every line once."""
    return sum(max((_count_odd_vertices(component) + 1) // 2, 1) for component in scene.components)


@measurement(of="picture", name="contact")
def classify_contact(scene: Scene) -> float:
    """How the figures meet: 0 disjoint, 1 at points, 2 along an edge, 3 overlapping, 4 contained."""
    components, junctions = scene.components, get_junctions(scene)
    if not junctions:
        return 4 * any(each.depth for each in components) if len(components) > 1 else nan
    # Closed figures overlap only if they cross twice: at one point, two corners may merely line up.
    is_closed = not any(each.arrangement.ends for each in components)
    if sum(junction.is_crossing for junction in junctions) > is_closed:
        return 3
    return 2 if sum(len(junction.headings) % 2 for junction in junctions) > 1 else 1


@measurement(of="marker", name="marker_fill")
def is_filled_marker(marker: Marker) -> float:
    """1 for a filled marker, 0 for a ring."""
    return marker.is_solid


@measurement(of="marker", name="attached")
def is_attached(marker: Marker) -> float:
    """1 if the marker touches a line."""
    return marker.is_attached


@measurement(of="marker", name="face_depth")
def get_face_depth(marker: Marker) -> float:
    """The number of lines between the marker and the outside: 2 where two figures overlap."""
    return marker.face_depth


@measurement(of="marker", name="face_rank")
def measure_face_rank(marker: Marker) -> float:
    """The area rank of the face that contains the marker, from 0 for the largest to 1 for the smallest."""
    return min((marker.face_rank - 1) / (marker.face_count - 1), 1) if marker.face_count > 1 else nan
