"""Measurements of lines and corners. Lengths are fractions of the panel's side; NaN is undefined."""

from itertools import combinations
from math import comb, cos, degrees, nan, pi, radians, sin

import numpy as np

from ..imagery.points import to_complex
from ..perception.geometry.contours import SMALL_DIAMETER
from ..perception.geometry.polylines import measure_sweep, measure_turns, smooth_path
from ..perception.objects import CONTOUR_TOLERANCE, WORKING_SIDE, Corner, Line
from ..perception.scene import Scene
from ..perception.segmentation.components import MAX_STROKE_WIDTH, Figure
from .kinds import get_segments
from .registry import measurement

MAX_DIRECTION_ERROR = radians(6)  # between two segments that are parallel, or from a right angle
MIN_INFLECTION_TURN = 0.5  # radians: a smaller reversal of the heading is noise
HEADING_SIGMA, HEADING_STEP = 1.5 * CONTOUR_TOLERANCE, int(2 * CONTOUR_TOLERANCE)  # pixels along a line


def _is_polygon_or_ellipse(figure: Figure) -> bool:
    """Return whether the contour of `figure` gives all its lines, which is cheaper than their arrangement."""
    return (
        (figure.is_loop or not figure.hole_contours)
        and figure.is_plain
        and bool(figure.sides or figure.ovalness > 1)
    )


@measurement(of="drawn", name="segment_count")
def count_segments(figure: Figure) -> float:
    """The number of straight segments."""
    return figure.sides if _is_polygon_or_ellipse(figure) else len(figure.arrangement.segments)


@measurement(of="drawn", name="straight_share")
def measure_straight_fraction(figure: Figure) -> float:
    """The fraction of the lines, or of the contour, that is straight."""
    if _is_polygon_or_ellipse(figure):
        return bool(figure.sides)
    straight, curved = (
        sum(line.length for line in lines) for lines in (figure.arrangement.segments, figure.arrangement.arcs)
    )
    return straight / (straight + curved) if straight + curved else nan


@measurement(of="picture", name="curved_share")
def measure_curved_fraction(scene: Scene) -> float:
    """The fraction of the length of all lines and contours that is curved."""
    curved = sum(arc.length for component in scene.components for arc in component.arrangement.arcs)
    total = curved + sum(segment.length for segment in get_segments(scene))
    return curved / total if total else nan


def _group_by_direction(scene: Scene) -> list[list[Line]]:
    """Return the straight segments of `scene` in classes of one direction, each with its longest first."""
    classes: list[list[Line]] = []
    for segment in sorted(get_segments(scene), key=lambda segment: -segment.length):
        # The direction of a short segment is less certain.
        tolerance = MAX_DIRECTION_ERROR + CONTOUR_TOLERANCE / max(segment.length, 1)
        errors = [abs(sin(segment.axis - members[0].axis)) for members in classes]
        if min(errors, default=1) < min(tolerance, 1):
            classes[int(np.argmin(errors))].append(segment)
        else:
            classes.append([segment])
    return classes


@measurement(of="picture", name="direction_count")
def count_directions(scene: Scene) -> float:
    """The number of distinct directions of the straight segments."""
    return len(scene.get_cached(_group_by_direction))


@measurement(of="picture", name="parallel_set_count")
def count_parallel_sets(scene: Scene) -> float:
    """The number of directions that two or more straight segments have."""
    return sum(len(members) > 1 for members in scene.get_cached(_group_by_direction))


@measurement(of="picture", name="parallel_pair_count")
def count_parallel_pairs(scene: Scene) -> float:
    """The number of pairs of parallel straight segments."""
    return sum(comb(len(members), 2) for members in scene.get_cached(_group_by_direction))


@measurement(of="picture", name="perpendicular_pair_count")
def count_perpendicular_pairs(scene: Scene) -> float:
    """The number of pairs of perpendicular straight segments, whether or not they meet."""
    pairs = combinations(scene.get_cached(_group_by_direction), 2)
    return sum(len(a) * len(b) for a, b in pairs if abs(cos(a[0].axis - b[0].axis)) < MAX_DIRECTION_ERROR)


@measurement(of="primitive", name="exterior_share")
def measure_exterior_fraction(line: Line) -> float:
    """The fraction of a segment or an arc that lies on the outer contour of the drawing."""
    if not isinstance(figure := line.figure, Figure) or figure.depth:
        return 0
    columns, rows = (line.points - figure.origin).round().astype(int).T
    depths = figure.depths.take(np.ravel_multi_index((rows, columns), figure.mask.shape, mode="clip"))
    return (depths < min(figure.stroke_width, MAX_STROKE_WIDTH)).mean()


@measurement(of="span", name="length")
def measure_length(line: Line) -> float:
    """The arc length."""
    return line.length / WORKING_SIDE


@measurement(of="border", name="bulge")
def measure_bulge(line: Line) -> float:
    """The total turn in degrees: positive for a convex border, negative for a concave one."""
    return degrees(measure_sweep(to_complex(line.points)))


@measurement(of="line", name="directness")
def measure_directness(line: Line) -> float:
    """The chord length over the arc length: 1 for a straight line, 0 for a loop."""
    return 0 if line.closed else float(np.hypot(*(line.points[-1] - line.points[0]))) / max(line.length, 1)


def _accumulate_turns(line: Line) -> np.ndarray:
    """Return the cumulative turn in radians at every `HEADING_STEP` points of `line`."""
    path = smooth_path(to_complex(line.points), HEADING_SIGMA, line.closed)[::HEADING_STEP]
    return np.append(0, measure_turns(path, 1, True)[slice(None) if line.closed else slice(1, -1)]).cumsum()


@measurement(of="line", name="winding")
def measure_winding(line: Line) -> float:
    """The clockwise revolutions of an open line from its inner end; negative for anticlockwise."""
    if line.closed:
        return nan
    first, last = np.hypot(*(line.points[[0, -1]] - line.centre).T)
    around = np.unwrap(np.angle(to_complex(line.points - line.centre)))
    return float(around[-1] - around[0]) / (2 * pi) * (1 if first < last else -1)


@measurement(of="line", name="turning")
def measure_net_turn(line: Line) -> float:
    """The magnitude of the net turn, in degrees."""
    return abs(degrees(_accumulate_turns(line)[-1]))


@measurement(of="line", name="inflections")
def count_inflections(line: Line) -> float:
    """The number of changes between turning left and turning right."""
    if line.diameter < SMALL_DIAMETER:
        return 0
    reversal_count, direction, low, high = 0, 0, 0.0, 0.0
    for heading in _accumulate_turns(line).tolist():
        low, high = min(low, heading), max(high, heading)
        rises, falls = (
            direction <= 0 and heading > low + MIN_INFLECTION_TURN,
            direction >= 0 and heading < high - MIN_INFLECTION_TURN,
        )
        if rises or falls:
            reversal_count, direction, low, high = reversal_count + 1, 1 if rises else -1, heading, heading
    return reversal_count - reversal_count % 2 if line.closed else max(reversal_count - 1, 0)


@measurement(of="line", name="branch_order")
def get_branch_order(line: Line) -> float:
    """0 for a main line, 1 for a branch of one, 2 for a branch of a branch."""
    return line.order


@measurement(of="line", name="lean")
def measure_lean(line: Line) -> float:
    """The horizontal offset of a branch's tip from its parent line, positive to the right."""
    if not line.stem:
        return nan
    offsets = to_complex(line.points[-1] - line.stem.points)
    return offsets[np.abs(offsets).argmin()].real / WORKING_SIDE


@measurement(of="line", name="root_height")
def measure_root_height(line: Line) -> float:
    """The height of the start of a branch."""
    return 1 - line.points[0, 1] / WORKING_SIDE if line.order else nan


@measurement(of="line", name="tip_height")
def measure_tip_height(line: Line) -> float:
    """The height of the end of a branch."""
    return 1 - line.points[-1, 1] / WORKING_SIDE if line.order else nan


@measurement(of="corner", name="opening")
def measure_corner_angle(corner: Corner) -> float:
    """The angle between the two arms, in degrees."""
    return degrees(corner.angle)


@measurement(of="corner", name="points_in")
def is_reflex_corner(corner: Corner) -> float:
    """1 for a corner that points into its figure."""
    return corner.is_reflex
