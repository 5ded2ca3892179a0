"""One table with a case for every geometric measurement. Expected values follow from the coordinates."""

from functools import cache
from itertools import pairwise
from math import nan, pi, sqrt

import numpy as np
import pytest

from imagery_solver.perception.geometry.line_graph import Drawing
from imagery_solver.perception.strokes import Stroke
from imagery_solver.predicates.registry import list_measurements
from imagery_solver.predicates.table import Table
from tests.support.line_drawings import CENTRE, STYLES, build_arc, build_ellipse, build_polygon, build_scene

MODULES = [
    "kinds",
    "shape",
    "direction",
    "appearance",
    "topology",
    "lines",
    "groups",
    "pairs",
    "symmetry",
    "drawings",
]
MEASUREMENTS = {
    (entry.of, entry.name): entry.function
    for entry in list_measurements()
    if entry.function.__module__ in [f"imagery_solver.predicates.{module}" for module in MODULES]
}


def build_box(left, top, right, bottom):
    return np.array([left, right, right, left, left]) + 1j * np.array([top, top, bottom, bottom, top])


def build_dots(*centres):
    return [build_ellipse(centre, 0.03) for centre in centres]


BOX = build_box(0.2, 0.3, 0.8, 0.6)
WEDGE = np.array([0.2 + 0.5j, 0.8 + 0.3j, 0.8 + 0.7j, 0.2 + 0.5j])
ELL = np.array([0, 0.1, 0.1 + 0.3j, 0.25 + 0.3j, 0.25 + 0.4j, 0.4j, 0])
HALF_DUMBBELL = np.array([0.1 + 0.04j, 0.15 + 0.17j, 0.38 + 0.17j, 0.38 - 0.17j, 0.15 - 0.17j, 0.1 - 0.04j])
STEPS = np.linspace(0, 1, 200)
# The stroked paths and the filled paths of each drawing.
DRAWINGS = {
    "box": ([BOX], []),
    "filled box": ([], [BOX]),
    "shadowed box": ([BOX], [build_box(0.77, 0.3, 0.8, 0.6)]),
    "capped box": ([BOX], [build_box(0.2, 0.3, 0.8, 0.32)]),
    "envelope": ([BOX, BOX[[0, 2]], BOX[[1, 3]]], []),
    "wedge": ([WEDGE], []),
    "upright wedge": ([CENTRE + (WEDGE - CENTRE) * -1j], []),
    "ell": ([0.3 + 0.3j + ELL], []),
    "circle": ([build_ellipse(CENTRE, 0.3)], []),
    "rosette": ([CENTRE + (0.3 + 0.03 * np.cos(40 * pi * STEPS)) * np.exp(2j * pi * STEPS)], []),
    "dumbbell": ([], [CENTRE + np.concatenate([HALF_DUMBBELL, -HALF_DUMBBELL])]),
    "sector": (
        [np.array([0.7 + 0.3j, 0.3 + 0.3j, 0.3 + 0.7j]), build_arc(0.7 + 0.3j, 0.3 + 0.7j, pi / 2)],
        [],
    ),
    "hatched": ([BOX, *(x + np.array([0.3j, 0.6j]) for x in np.linspace(0.26, 0.74, 9))], []),
    "nested": ([build_ellipse(CENTRE, 0.4), build_ellipse(CENTRE, 0.2)], []),
    "inscribed": ([build_box(0.2, 0.2, 0.8, 0.8), build_ellipse(CENTRE, 0.3)], []),
    "occluded": ([build_ellipse(0.4 + 0.5j, 0.25)], [build_polygon(0.68 + 0.5j, 0.26, 3, pi)]),
    "semicircle": ([build_arc(0.2 + 0.5j, 0.8 + 0.5j, pi)], build_dots(0.5 + 0.8j)),
    "wave": ([0.1 + 0.8 * STEPS + 0.5j + 0.15j * np.sin(2 * pi * STEPS)], []),
    "spiral": ([CENTRE + (0.1 + 0.3 * STEPS) * np.exp(4j * pi * STEPS)], []),
    "tree": ([np.array([0.4 + 0.9j, 0.4 + 0.1j]), np.array([0.4 + 0.7j, 0.7 + 0.4j])], []),
    "pinwheel": ([CENTRE + np.array([0, 0.3, 0.3 + 0.2j]) * 1j**step for step in range(4)], []),
    "rays": ([CENTRE + np.array([0.15, 0.4 - 0.05 * n]) * np.exp(2j * pi * n / 3) for n in range(3)], []),
    "row": ([], build_dots(*(np.arange(-2, 3) / 7 + CENTRE))),
    "run": ([], build_dots(0.2 + 0.5j, 0.28 + 0.5j, 0.7 + 0.5j)),
    "clusters": ([], build_dots(0.1 + 0.2j, 0.2 + 0.2j, 0.7 + 0.8j, 0.9 + 0.8j)),
    "touching discs": ([], [build_ellipse(0.22 + 0.19 * step + 0.5j, 0.1) for step in range(4)]),
    "mirrored ells": ([0.1 + 0.3j + ELL, 0.9 + 0.3j - ELL.conj()], []),
    "rotated ells": ([0.1 + 0.3j + ELL, 0.9 + 0.7j - ELL], []),
    "pointer": ([0.2 + 0.25j + WEDGE / 2], build_dots(0.1 + 0.5j)),
    "aimed wedge": ([build_ellipse(0.25 + 0.5j, 0.2), 0.45 + 0.25j + WEDGE / 2], []),
    "marked": (
        [build_box(0.1, 0.1, 0.7, 0.7), build_box(0.45, 0.45, 0.9, 0.9), build_ellipse(0.155 + 0.4j, 0.055)],
        build_dots(0.58 + 0.58j),
    ),
}
GRAPHS = {
    "bow tie": [(a, b, 0) for a, b in pairwise([0, 2 + 2j, 2, 2j, 0])],
    "square": [(a, b, 0) for a, b in pairwise([0, 1, 1 + 1j, 1j, 0])],
    "hourglass": [(a, b, 0) for a, b in pairwise([0, 6, 4 + 4j, 6 + 8j, 8j, 2 + 4j, 0])],
    "quadrant": [(1j, 0, 0), (0, 1, 0), (1, 1j, pi / 2)],
    "chevron": [(0, 1, 0), (1, 2 + 1j, 0)],
}


def expect_above(limit):
    return lambda values: min(values) > limit


def expect_below(limit):
    return lambda values: max(values) < limit


# Subject, measurement, drawing, kind measured, and the expected values in the order of that kind's objects.
CASES = [
    ("scene", "picture", "box", None, 1),
    ("scene", "components", "inscribed", None, 1),
    ("scene", "figures", "inscribed", None, 2),
    ("scene", "parts", "envelope", None, 4),
    ("scene", "holes", "inscribed", None, 5),
    ("scene", "silhouettes", "hatched", None, 1),
    ("scene", "clusters", "clusters", None, 2),
    ("scene", "lines", "tree", None, 2),
    ("scene", "segments", "sector", None, 2),
    ("scene", "segments", "dumbbell", None, 12),
    ("scene", "arcs", "sector", None, 1),
    ("scene", "arcs", "wave", None, 1),
    ("scene", "pieces", "envelope", None, 8),
    ("scene", "borders", "sector", None, 3),
    ("scene", "ends", "tree", None, 3),
    ("scene", "junctions", "inscribed", None, 4),
    ("scene", "vertices", "inscribed", None, 8),
    ("scene", "corners", "ell", None, 6),
    ("scene", "angles", "tree", None, 2),
    ("scene", "vertex_angles", "envelope", None, 12),
    ("scene", "dents", "dumbbell", None, 2),
    ("scene", "necks", "dumbbell", None, 1),
    ("scene", "hatchings", "hatched", None, 1),
    ("scene", "copies", "touching discs", None, 4),
    ("scene", "copies", "inscribed", None, 4),
    ("scene", "markers", "marked", None, 2),
    ("scene", "markers", "envelope", None, 0),
    ("set", "group", "clusters", "figures", 0.475 + 0.5j),  # the centre of the result
    ("set", "hull", "rays", "figures", 0.51 + 0.5j),
    ("set", "chain", "row", "figures", 0.5 + 0.5j),
    ("thing", "x", "wedge", "figures", [0.6]),
    ("thing", "y", "box", "figures", [0.55]),
    ("thing", "off_centre", "wedge", "figures", [0.1]),
    ("axis", "slope", "tree", "segments", [90, 45]),
    ("body", "size", "circle", "figures", [0.61]),
    ("body", "elongation", "box", "figures", [2]),
    ("shape", "stretch", "box", "figures", [2]),
    ("shape", "area", "box", "figures", [0.18]),
    ("shape", "sides", "ell", "figures", [6]),
    ("shape", "ovalness", "circle", "figures", expect_above(1)),
    ("shape", "box_share", "circle", "figures", [pi / 4]),
    ("shape", "dent_count", "ell", "figures", [1]),
    ("shape", "corner_count", "sector", "figures", [3]),
    ("shape", "slenderness", "box", "figures", expect_above(2.3)),
    ("shape", "wiggliness", "rosette", "figures", expect_above(0.12)),
    ("shape", "side_ratio", "box", "figures", [0.5]),
    ("shape", "family", "inscribed", "figures", [4, 0]),
    ("shape", "parallel_sides", "box", "figures", [2]),
    ("shape", "flare_right", "wedge", "figures", expect_above(0.4)),
    ("shape", "flare_up", "upright wedge", "figures", expect_above(0.4)),
    ("shape", "pointing", "wedge", "figures", [180]),
    ("shape", "asymmetry", "wedge", "figures", [0]),
    ("shape", "half_turn_asymmetry", "wedge", "figures", expect_above(0.14)),
    ("drawn", "filled", "semicircle", "figures", [0, 1]),
    ("drawn", "thickness", "box", "figures", [0.01]),
    ("drawn", "weight_right", "shadowed box", "figures", expect_above(0.3)),
    ("drawn", "weight_up", "capped box", "figures", expect_above(0.3)),
    ("drawn", "layer", "occluded", "parts", [1, 0]),
    ("drawn", "encloses", "pointer", "figures", [1, 0]),
    ("drawn", "end_count", "pinwheel", "figures", [4]),
    ("drawn", "junction_count", "envelope", "figures", [5]),
    ("drawn", "hole_count", "envelope", "figures", [4]),
    ("drawn", "depth", "nested", "figures", [0, 1]),
    ("drawn", "contents", "nested", "figures", [1, 0]),
    ("drawn", "region", "nested", "figures", lambda labels: labels[0] != labels[1]),
    ("drawn", "segment_count", "envelope", "figures", [6]),
    ("drawn", "straight_share", "sector", "figures", [4 / (4 + pi)]),
    ("drawn", "centrality", "row", "figures", lambda values: max(values) == pytest.approx(-6 / 7, abs=0.02)),
    ("drawn", "relative_size", "nested", "figures", [0.34, -0.34]),
    ("drawn", "twin_difference", "rotated ells", "figures", expect_below(0.04)),
    ("drawn", "links", "row", "figures", lambda values: sorted(values) == [1, 1, 2, 2, 2]),
    ("span", "length", "tree", "segments", [0.8, 0.3 * sqrt(2)]),
    ("primitive", "exterior_share", "envelope", "segments", lambda values: sum(np.round(values)) == 4),
    ("primitive", "exterior_share", "nested", "arcs", [1, 0]),
    ("border", "bulge", "sector", "borders", lambda values: 80 < max(values) < 100),
    ("line", "directness", "semicircle", "lines", [2 / pi]),
    ("line", "winding", "spiral", "lines", [2]),
    ("line", "turning", "spiral", "lines", [720]),
    ("line", "inflections", "wave", "lines", [1]),
    ("line", "branch_order", "tree", "lines", lambda values: sorted(values) == [0, 1]),
    ("line", "lean", "tree", "lines", lambda values: np.nanmax(values) == pytest.approx(0.3, abs=0.02)),
    (
        "line",
        "root_height",
        "tree",
        "lines",
        lambda values: np.nanmax(values) == pytest.approx(0.3, abs=0.02),
    ),
    ("line", "tip_height", "tree", "lines", lambda values: np.nanmax(values) == pytest.approx(0.6, abs=0.02)),
    ("corner", "opening", "box", "vertex_angles", [90] * 4),
    ("corner", "points_in", "ell", "corners", lambda values: sum(values) == 1),
    ("junction", "arms", "tree", "junctions", [3]),
    ("junction", "curved_arm_fraction", "inscribed", "junctions", [0.5] * 4),
    ("junction", "tangency", "inscribed", "junctions", [1] * 4),
    ("junction", "tangency", "envelope", "junctions", [0] * 5),
    ("marker", "marker_fill", "marked", "markers", [0, 1]),
    ("marker", "attached", "marked", "markers", [1, 0]),
    ("marker", "face_depth", "marked", "markers", [1, 2]),
    ("marker", "face_rank", "marked", "markers", [0, 1]),
    ("picture", "ink", "filled box", "picture", [0.18]),
    ("picture", "line_length", "filled box", "picture", [1.8]),
    ("picture", "curved_share", "sector", "picture", [pi / (4 + pi)]),
    ("picture", "direction_count", "envelope", "picture", [4]),
    ("picture", "parallel_set_count", "ell", "picture", [2]),
    ("picture", "parallel_pair_count", "ell", "picture", [6]),
    ("picture", "perpendicular_pair_count", "envelope", "picture", [4]),
    ("picture", "odd_vertex_count", "envelope", "picture", [4]),
    ("picture", "stroke_count", "envelope", "picture", [2]),
    ("picture", "stroke_count", "inscribed", "picture", [1]),
    ("picture", "contact", "nested", "picture", [4]),
    ("picture", "contact", "box", "picture", [nan]),
    ("picture", "mirror_error", "sector", "picture", expect_below(0.009)),
    ("picture", "left_right_error", "wedge", "picture", expect_above(0.018)),
    ("picture", "top_bottom_error", "wedge", "picture", expect_below(0.009)),
    ("picture", "turn_error", "pinwheel", "picture", expect_below(0.009)),
    ("pattern", "mirror_axis_count", "inscribed", "picture", [4]),
    ("pattern", "mirror_axis_count", "circle", "picture", [12]),
    ("pattern", "mirror_axis_slope", "sector", "picture", [135]),
    ("pattern", "rotational_order", "pinwheel", "picture", [4]),
    ("pattern", "point_symmetry", "rotated ells", "picture", [1]),
    ("pattern", "point_symmetry", "rotated ells", "components", [0, 0]),
    ("pattern", "chirality", "pinwheel", "picture", [1]),
    ("pattern", "chirality", "mirrored ells", "components", lambda values: sorted(values) == [-1, 1]),
    ("group", "members", "row", "figures", [5]),
    ("group", "spacing", "clusters", "figures", [0.15]),
    ("group", "closest_pair", "clusters", "figures", [0.1]),
    ("group", "unevenness", "clusters", "figures", [2]),
    ("group", "shape_kinds", "pointer", "figures", [2]),
    ("group", "fill_kinds", "pointer", "figures", [2]),
    ("group", "course", "row", "figures", [0]),
    ("group", "scatter_from_line", "row", "figures", expect_below(0.06)),
    ("group", "straightest_three", "row", "figures", expect_below(5)),
    ("group", "slope_variety", "rays", "figures", [60]),
    ("group", "focus_miss", "rays", "figures", expect_below(4)),
    ("group", "runs", "run", "figures", [2]),
    # The value of a pair is that of the second object with respect to the first.
    ("pair", "separation", "pointer", "figures", [0.4]),
    ("pair", "gap", "nested", "figures", [0.2]),
    ("pair", "share_within", "nested", "figures", [1]),
    ("pair", "axis_angle", "tree", "segments", [45]),
    ("pair", "bearing", "semicircle", "figures", [90]),
    ("pair", "hollow_side", "semicircle", "figures", [1]),
    ("pair", "shape_difference", "rotated ells", "figures", expect_below(0.045)),
    ("pair", "raggedness", "nested", "figures", expect_below(0.01)),
    ("pair", "mirror_difference", "mirrored ells", "figures", expect_below(0.06)),
    ("pair", "unturned_difference", "rotated ells", "figures", expect_above(0.16)),
    ("pair", "turn_angle", "rotated ells", "figures", [180]),
    ("pair", "size_ratio", "nested", "figures", [2]),
    ("pair", "match_deficit", "rotated ells", "figures", [0]),
    ("pair", "nearness_rank", "pointer", "figures", [1]),
    ("pair", "obstacles", "rays", "figures", [0]),
    ("pair", "aim_error", "aimed wedge", "figures", expect_below(10)),
    ("pair", "centre_miss", "nested", "figures", [0.2]),
    ("drawing", "fewest_lines", "bow tie", None, [4]),
    ("drawing", "most_lines", "bow tie", None, [6]),
    ("drawing", "widest_sweep", "quadrant", None, [90]),
    ("drawing", "free_ends", "chevron", None, [2]),
    ("drawing", "regions", "bow tie", None, [2]),
    ("drawing", "region_balance", "bow tie", None, [1]),
    ("drawing", "hull_share", "bow tie", None, [0.25]),
    ("drawing", "least_width", "square", None, [sqrt(0.5)]),
    ("drawing", "widest_room", "square", None, [sqrt(0.5)]),
    ("drawing", "sharpest_angle", "bow tie", None, [45]),
    ("drawing", "obtuseness", "chevron", None, [22.5]),
    ("drawing", "crossing_bend", "bow tie", None, [0]),
    ("drawing", "busiest_node", "bow tie", None, [4]),
    ("drawing", "triangular_regions", "bow tie", None, [2]),
    ("drawing", "quadrangular_regions", "square", None, [1]),
    ("drawing", "regularity", "square", None, [1]),
    ("drawing", "sector_offset", "quadrant", None, [0]),
    ("drawing", "mirror_mismatch", "quadrant", None, [0]),
    ("drawing", "half_turn_mismatch", "bow tie", None, [0]),
    ("drawing", "neck_ratio", "hourglass", None, [1 / 3]),
]


@cache
def render_scene(name):
    paths, filled = DRAWINGS[name]
    return build_scene(STYLES["clean"].render(paths, None, filled))


def evaluate_case(subject, name, drawing, kind):
    function = MEASUREMENTS[subject, name]
    if subject == "drawing":
        strokes = [Stroke((a.real, a.imag), (b.real, b.imag), sweep) for a, b, sweep in GRAPHS[drawing]]
        return [function(Drawing(strokes))]
    scene = render_scene(drawing)
    if subject == "scene":
        return len(function(scene))
    objects = MEASUREMENTS["scene", kind](scene)
    if subject == "set":
        return complex(*function(objects).centre) / len(scene.ink)
    if subject == "pair":
        table = Table([objects])
        return [float(function(table, table)[0, 1, 0])]
    return [
        float(function(each))
        for each in ([MEASUREMENTS["set", "group"](objects)] if subject == "group" else objects)
    ]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[1]} of {case[2]}")
def test_measurement_has_the_expected_value(case):
    *arguments, expected = case
    actual = evaluate_case(*arguments)
    if callable(expected):
        assert expected(actual), actual
    else:
        assert actual == pytest.approx(expected, rel=0.04, abs=0.02, nan_ok=True)


def test_every_measurement_has_a_case():
    assert {case[:2] for case in CASES} == set(MEASUREMENTS)


@pytest.mark.parametrize(
    ("subject", "name"), [key for key in MEASUREMENTS if key[0] in ("scene", "picture", "pattern")]
)
def test_measurement_accepts_blank_black_and_noisy_panels(subject, name):
    noise = np.random.default_rng(0).choice(np.uint8([0, 255]), (40, 40))
    for image in (np.full((40, 40), 255, np.uint8), np.zeros((40, 40), np.uint8), noise):
        value = MEASUREMENTS[subject, name](build_scene(image))
        assert isinstance(value, list) or not np.isinf(value)
