from itertools import pairwise
from math import pi

import pytest

from imagery_solver.perception.geometry.edges import Edge
from imagery_solver.perception.geometry.line_graph import Drawing
from imagery_solver.perception.line_drawings import order_strokes
from imagery_solver.perception.strokes import Stroke


def build_path(*corners):
    return [Stroke(a, b) for a, b in pairwise(corners)]


def build_circle(x, y, radius):
    left, right = (x - radius, y), (x + radius, y)
    return [Stroke(left, right, pi), Stroke(right, left, pi)]


SQUARE = build_path((0, 0), (100, 0), (100, 100), (0, 100), (0, 0))


@pytest.mark.parametrize("sweep", [0, -2.5, 5.5])
def test_edge_locates_its_own_points(sweep):
    edge = Edge(3 + 4j, 40 - 20j, sweep)
    assert edge.sample_points(5) == pytest.approx(
        [edge.start, edge.evaluate(0.25), edge.evaluate(0.5), edge.evaluate(0.75), edge.end]
    )
    assert edge.project_point(edge.evaluate(0.9)) == pytest.approx((0.9, 0), abs=1e-9)
    assert edge.project_onto_curve(edge.evaluate(-0.05)) == pytest.approx(-0.05)


def test_bow_tie_is_split_at_its_crossing():
    drawing = Drawing(build_path((0, 0), (100, 100), (100, 0), (0, 100), (0, 0)))
    assert (len(drawing.edges), len(drawing.whole_edges)) == (6, 4)
    assert [face.area for face in drawing.faces] == pytest.approx([2500, 2500])


def test_retraced_and_collinear_strokes_are_one_edge():
    [edge] = Drawing(build_path((0, 0), (50, 1), (100, 0), (30, 0))).edges
    assert edge.length == pytest.approx(100, abs=1)


def test_gap_closes_only_within_snap_distance():
    nearly_closed = Drawing([*SQUARE[:3], Stroke((0, 100), (0, 1.5))])
    open_strokes = [*SQUARE[:3], Stroke((0, 100), (0, 5))]
    assert (
        len(nearly_closed.faces),
        len(Drawing(open_strokes).faces),
        len(Drawing(open_strokes, blur=6).faces),
    ) == (1, 0, 1)


def test_dangling_edge_is_not_a_face_side():
    [face] = Drawing([*SQUARE, Stroke((50, 0), (50, 40)), Stroke((100, 50), (150, 50))]).faces
    assert (len(face.sides), face.area) == (4, pytest.approx(10_000))


@pytest.mark.parametrize(
    ("distance", "faces", "junctions"), [(60, 3, 2), (100, 2, 1), (99.5, 2, 1), (120, 2, 0)]
)
def test_crossing_tangent_and_disjoint_circles_have_expected_faces(distance, faces, junctions):
    drawing = Drawing([*build_circle(0, 0, 50), *build_circle(0, distance, 50)])
    assert (len(drawing.faces), len(drawing.junctions)) == (faces, junctions)


def test_inscribed_circle_gives_five_faces():
    areas = [face.area for face in Drawing([*SQUARE, *build_circle(50, 50, 50)]).faces]
    assert areas == pytest.approx([2500 * pi, *[2500 - 625 * pi] * 4])


def test_empty_drawing_has_no_edges_or_faces():
    assert (Drawing([]).edges, Drawing([Stroke((1, 1), (1, 1))]).faces) == ([], [])


def test_stroke_order_starts_at_an_end_point():
    strokes = order_strokes(
        [Stroke((10, 0), (10, 10), 1.0), Stroke((20, 10), (10, 10)), Stroke((10, 0), (0, 0))]
    )
    assert strokes == (Stroke((0, 0), (10, 0)), Stroke((10, 0), (10, 10), 1.0), Stroke((10, 10), (20, 10)))
