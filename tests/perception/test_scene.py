"""The segmentation of a scene is invariant to the stroke style and to rotation."""

from random import Random

import cv2
import numpy as np
import pytest

from benchmarks.sketching import (
    RENDERERS,
    Figure,
    Renderer,
    make_circle,
    make_direction,
    make_dot,
    make_large_figure,
    make_polygon,
    make_polyline,
)
from imagery_solver.perception.foreground import convert_to_panel_coordinates
from imagery_solver.perception.segmentation.grouping import (
    build_chain_figure,
    find_clusters,
    find_silhouettes,
)
from tests.support.scenes import segment_image

CENTRE = 0.5 + 0.5j


@pytest.fixture(params=RENDERERS)
def build_scene(request):
    return lambda *figures: segment_image(RENDERERS[request.param].draw(figures, Random(0)))


@pytest.mark.parametrize(("sides", "radius"), [(3, 0.1), (4, 0.1), (3, 0.45), (4, 0.3), (5, 0.47), (6, 0.47)])
def test_polygon_side_and_corner_counts_are_rotation_invariant(build_scene, sides, radius):
    for rotation in (0, 17, 58, 101):
        [figure] = build_scene(make_polygon(CENTRE, radius, sides, rotation)).figures
        assert figure.is_loop
        assert figure.sides == len(figure.corners) == sides


@pytest.mark.parametrize("radius", [0.04, 0.1, 0.4])
@pytest.mark.parametrize("solid", [False, True])
def test_circle_has_no_sides(build_scene, radius, solid):
    [figure] = build_scene(make_circle(CENTRE, radius, solid)).figures
    assert (figure.sides, figure.is_solid) == (0, solid)
    assert figure.ovalness > 1


def test_nested_figures_have_depth_and_contained_count(build_scene):
    outer, middle, inner = build_scene(*(make_circle(CENTRE, radius) for radius in (0.4, 0.25, 0.1))).figures
    assert [(f.depth, f.contained_count) for f in (outer, middle, inner)] == [(0, 2), (1, 1), (2, 0)]


def test_inscribed_figure_is_split_from_its_container(build_scene):
    outer, inner = build_scene(make_polygon(CENTRE, 0.44, 3), make_circle(CENTRE, 0.21)).figures
    assert (outer.sides, inner.depth, inner.sides) == (3, 1, 0)


def test_dot_on_a_contour_is_a_separate_figure(build_scene):
    contour, marker = build_scene(
        make_circle(CENTRE, 0.35), make_circle(CENTRE + 0.31, 0.04, solid=True)
    ).figures
    assert contour.is_loop and marker.is_solid and marker.depth == 1


def test_crossing_contours_are_separate_figures(build_scene):
    scene = build_scene(make_circle(0.38 + 0.5j, 0.25), make_polygon(0.66 + 0.5j, 0.28, 4, 45))
    assert sorted(figure.sides for figure in scene.figures) == [0, 4]
    assert len(scene.components[0].skeleton.junctions) == 2


def test_occluding_part_is_on_top(build_scene):
    disc, wedge = make_circle(0.4 + 0.5j, 0.25), make_polygon(0.68 + 0.5j, 0.26, 3, 180, solid=True)
    assert [part.is_solid for part in build_scene(disc, wedge).parts if part.is_on_top] == [True]


def test_line_continues_through_its_self_crossing(build_scene):
    along = np.linspace(-1.6, 1.6, 60)
    [figure] = build_scene(
        make_large_figure(Random(1), along**2 + 1j * (along**3 - along), closed=False)
    ).figures
    skeleton = figure.skeleton
    assert (len(skeleton.ends), len(skeleton.lines)) == (2, 1)
    assert [len(junction.headings) for junction in skeleton.junctions] == [4]


def test_branches_have_increasing_order(build_scene):
    tree = (
        make_polyline(0.4 + 0.9j, 0.4 + 0.1j),
        make_polyline(0.4 + 0.7j, 0.85 + 0.35j),
        make_polyline(0.62 + 0.53j, 0.62 + 0.25j),
    )
    assert sorted(branch.order for branch in build_scene(*tree).figures[0].skeleton.lines) == [0, 1, 2]


def test_acute_tip_is_a_corner_without_a_branch(build_scene):
    [figure] = build_scene(make_polyline(0.15 + 0.4j, 0.85 + 0.5j, 0.15 + 0.62j)).figures
    assert (len(figure.skeleton.ends), len(figure.arrangement.segments), len(figure.corners)) == (2, 2, 1)


@pytest.mark.parametrize("rotation", [0, 40, 90])
def test_neck_axis_follows_rotation(build_scene, rotation):
    half = np.array([0.1 + 0.04j, 0.15 + 0.17j, 0.38 + 0.17j, 0.38 - 0.17j, 0.15 - 0.17j, 0.1 - 0.04j])
    [figure] = build_scene(Figure(CENTRE + np.concatenate([half, -half]) * make_direction(rotation))).figures
    [neck] = figure.necks
    assert abs(np.sin(neck.axis - np.radians(rotation))) < 0.2
    assert len(figure.dents) == 2


def test_hatching_has_axis_and_silhouette(build_scene):
    bars = [make_polyline(x + 0.2j, x + 0.8j) for x in np.linspace(0.2, 0.8, 9)]
    [contour] = find_silhouettes(build_scene(*bars).ink)
    assert contour.sides == 4
    [hatching] = (
        build_scene(*bars, make_polyline(0.2 + 0.2j, 0.8 + 0.2j), make_polyline(0.2 + 0.8j, 0.8 + 0.8j))
        .figures[0]
        .hatching
    )
    assert abs(np.cos(hatching.axis)) < 0.1


def test_dots_form_clusters_and_chains(build_scene):
    dots = [
        make_dot(at + 0.07 * make_direction(120 * k)) for at in (0.2 + 0.2j, 0.7 + 0.6j) for k in range(3)
    ]
    assert [len(group.members) for group in find_clusters(build_scene(*dots).figures)] == [3, 3]
    assert build_chain_figure(
        build_scene(*(make_dot(CENTRE + 0.35 * make_direction(20 * k)) for k in range(18))).figures
    ).is_loop


def test_contour_gap_is_closed_and_noise_pixel_is_removed():
    panel = np.full((98, 98), 255, np.uint8)
    cv2.circle(panel, (30, 30), 4, 0)
    panel[26, 30] = 255
    panel[80, 80] = 0
    [figure] = segment_image(panel).figures
    assert figure.is_loop


def test_faces_around_an_inscribed_circle_are_not_figures(build_scene):
    assert [
        figure.sides
        for figure in build_scene(make_polygon(CENTRE, 0.2, 3, 0), make_circle(CENTRE, 0.1)).figures
    ] == [3, 0]


def test_filled_corner_is_not_a_marker(build_scene):
    corner = Figure(0.217 + 0.217j + np.array([0, 0.12, 0.12j]), solid=True)
    assert len(build_scene(make_polygon(CENTRE, 0.4, 4, 45), corner).figures) == 1


def test_junction_of_spokes_is_not_a_solid_part(build_scene):
    spokes = [make_polyline(CENTRE, CENTRE + 0.4 * make_direction(360 * k / 7)) for k in range(7)]
    assert [part.is_solid for part in build_scene(make_circle(CENTRE, 0.4), *spokes).parts] == [False] * 7


def test_simple_part_is_on_top_without_penetration(build_scene):
    cut = [0.7 + 0.45j, 0.45 + 0.7j]
    square, triangle = np.array([0.1 + 0.1j, 0.7 + 0.1j, *cut, 0.1 + 0.7j]), np.array([*cut, 0.85 + 0.85j])
    assert [part.sides for part in build_scene(Figure(square), Figure(triangle)).parts if part.is_on_top] == [
        3
    ]


def test_acute_crossing_is_one_junction(build_scene):
    [cross] = build_scene(
        *(
            make_polyline(CENTRE - 0.4 * make_direction(rotation), CENTRE + 0.4 * make_direction(rotation))
            for rotation in (0, 25)
        )
    ).figures
    assert len(cross.skeleton.junctions) == 1


def test_tiny_circles_have_no_sides(build_scene):
    rings = [
        make_circle(complex(0.1 + 0.2 * x + 0.003 * x * y, 0.1 + 0.2 * y), 0.025) for x, y in np.ndindex(5, 5)
    ]
    assert [figure.sides for figure in build_scene(*rings).figures] == [0] * 25


def test_silhouette_with_rounded_corners_is_a_triangle(build_scene):
    tip = 0.26 + 0.12 * np.exp(1j * np.radians(np.arange(-60, 61, 20)))
    [contour] = find_silhouettes(
        build_scene(Figure(CENTRE + np.concatenate([tip * make_direction(120 * k) for k in range(3)]))).ink
    )
    assert contour.sides == 3


def test_thin_bent_band_has_no_neck(build_scene):
    band = np.array([-0.3, 0, 0.3j, 0.03 + 0.3j, 0.03 - 0.03j, -0.3 - 0.03j])
    assert not build_scene(Figure(CENTRE + band, solid=True)).figures[0].necks


def test_chain_rejects_a_large_member(build_scene):
    dots = [make_dot(0.25 + 0.4j + 0.1 * k) for k in range(6)]
    assert build_chain_figure(build_scene(*dots).figures)
    assert build_chain_figure(build_scene(make_circle(CENTRE, 0.45), *dots).figures) is None


def test_hairline_stays_connected_after_downscaling():
    [figure] = segment_image(Renderer(1200, 1).draw([make_polygon(CENTRE, 0.4, 3, 10)], Random(0))).figures
    assert figure.sides == 3


def test_to_panel_coordinates_inverts_scale_and_padding():
    panel = np.full((100, 300, 3), 255, np.uint8)
    cv2.circle(panel, (240, 30), 20, (255, 220, 0), -1)
    scene = segment_image(panel)
    points = convert_to_panel_coordinates(scene.figures[0].points, scene.side, panel.shape)
    assert np.allclose(points.mean(axis=0), (240, 30), atol=1.5)
