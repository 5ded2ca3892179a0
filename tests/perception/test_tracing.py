from dataclasses import replace
from math import dist

import cv2
import numpy as np
import pytest

from benchmarks.stroke_runs import find_unmatched_runs
from imagery_solver.generate.logo.drawing import draw_strokes
from imagery_solver.generate.logo.problems import generate_problems
from imagery_solver.generate.logo.programs import Action, Pose, run_program
from imagery_solver.perception.geometry.curves import intersect_curves, project_onto_curve
from imagery_solver.perception.geometry.edges import Edge
from imagery_solver.perception.readings import Panel
from imagery_solver.perception.strokes import STYLES, Stroke
from imagery_solver.perception.tracing import recover_strokes
from imagery_solver.perception.tracing.jit import _log_compilation_once, jit_compile
from imagery_solver.perception.tracing.least_squares import accumulate_moments, fit_curve
from imagery_solver.perception.tracing.postprocessing import _StyledEdge, _trim_occluded_ends
from imagery_solver.perception.tracing.styles import PLAIN, ZIGZAG

EVERY_STYLE = (
    Action(0.8, style="circles"),
    Action(0.5, 70, style="zigzag"),
    Action(0.4, 40, sweep=100, style="triangles"),
    Action(0.4, -60),
    Action(0.5, 110, style="squares"),
)


def build_strokes(program, orientation=20.0, scale=200.0, x=0.0):
    return run_program(program, Pose(x, -30, orientation, scale))


def recover_scaled_strokes(panel, scale=1.0):
    def unscale_point(point):
        return tuple((np.array(point) + 0.5) / scale - 0.5)

    return [
        replace(s, start=unscale_point(s.start), end=unscale_point(s.end))
        for s in recover_strokes(Panel(panel)).strokes
    ]


def is_exact_match(expected, actual):
    return find_unmatched_runs(expected, actual) == ([], [])


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("sweep", [0, 90, -120, 270])
def test_recovers_single_stroke_of_each_style(style, sweep):
    expected = build_strokes([Action(0.5 if sweep else 1.0, sweep=sweep, style=style)])
    actual = recover_scaled_strokes(draw_strokes(expected))
    assert len(actual) == 1
    assert is_exact_match(expected, actual)


@pytest.mark.parametrize("orientation", range(0, 360, 45))
def test_recovery_is_rotation_invariant(orientation):
    expected = build_strokes(EVERY_STYLE, orientation)
    assert is_exact_match(expected, recover_scaled_strokes(draw_strokes(expected)))


@pytest.mark.parametrize("scale", [0.5, 0.75, 1.3, 4.0])
def test_stroke_width_is_measured_at_any_scale(scale):
    expected = build_strokes(EVERY_STYLE)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    panel = cv2.resize(draw_strokes(expected), None, fx=scale, fy=scale, interpolation=method)
    assert is_exact_match(expected, recover_scaled_strokes(panel, scale))
    assert recover_strokes(Panel(panel)).pen_width == pytest.approx(6.5 * scale, rel=0.1)


@pytest.mark.parametrize("size", [0.85, 1.3, 1.8])
def test_pattern_scale_is_independent_of_stroke_width(size):
    expected = build_strokes(EVERY_STYLE, scale=180 * size, x=-60)
    assert is_exact_match(expected, recover_scaled_strokes(draw_strokes(expected, size)))


def test_recovers_strokes_from_low_contrast_jpeg():
    expected = build_strokes(EVERY_STYLE)
    saved = cv2.imencode(".jpg", draw_strokes(expected) // 2 + 90, [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    assert is_exact_match(expected, recover_scaled_strokes(cv2.imdecode(saved, cv2.IMREAD_COLOR)))


def test_adjacent_strokes_have_identical_endpoints():
    square = [Action(0.6, 90, style=style) for style in STYLES[:4]]
    ends = [
        end
        for s in recover_strokes(Panel(draw_strokes(build_strokes(square)))).strokes
        for end in (s.start, s.end)
    ]
    assert (len(ends), len(set(ends))) == (8, 4)


def test_collinear_strokes_of_one_style_are_merged():
    (actual,) = recover_scaled_strokes(draw_strokes(build_strokes([Action(0.5, style="squares")] * 2)))
    assert actual.edge.length == pytest.approx(130.4, abs=1.5)


@pytest.mark.parametrize("style", STYLES)
def test_full_circle_is_recovered_as_closed_loop(style):
    expected = build_strokes([Action(0.5, sweep=90, style=style)] * 4)
    actual = recover_scaled_strokes(draw_strokes(expected))
    assert is_exact_match(expected, actual)
    assert len({end for stroke in actual for end in (stroke.start, stroke.end)}) == len(actual)


def test_recovers_thin_triangle_with_overlapping_sides():
    corners = [(100.0, 100.0), (300.0, 130.0), (296.0, 152.0)]
    expected = [Stroke(a, b) for a, b in zip(corners, corners[1:] + corners[:1])]
    actual = recover_scaled_strokes(draw_strokes(expected))
    assert is_exact_match(expected, actual)
    assert min(dist(corners[0], end) for stroke in actual for end in (stroke.start, stroke.end)) < 2


@pytest.mark.parametrize(
    ("under", "over"), [("zigzag", "circles"), ("plain", "triangles"), ("circles", "triangles")]
)
def test_retraced_stroke_yields_both_visible_styles(under, over):
    triangle = [Action(1, 120, style=style) for style in (under, "circles", "triangles", over)]
    expected = build_strokes(triangle, scale=130)
    assert is_exact_match(expected, recover_scaled_strokes(draw_strokes(expected)))


@pytest.mark.parametrize("orientation", [0, 135, 225])
@pytest.mark.parametrize("styles", [("squares", "circles", "triangles"), ("circles", "squares", "circles")])
def test_marker_chain_ends_at_markers_of_another_style(styles, orientation):
    circle = [Action(0.5, sweep=90, style=style) for style in (*styles, "plain")]
    actual = recover_scaled_strokes(draw_strokes(build_strokes(circle, orientation, scale=80)))
    assert sorted(stroke.style for stroke in actual) == sorted([*styles, "plain"])


def test_plain_stroke_is_trimmed_under_zigzag():
    under, over = _StyledEdge(Edge(0j, 200 + 0j), PLAIN), _StyledEdge(Edge(80 + 0j, 0j), ZIGZAG)
    assert [stroke.ends for stroke in _trim_occluded_ends([under, over])] == [(80, 200), (80, 0)]


def test_recovers_arc_with_uneven_marker_spacing():
    parts = [Action(0.5, sweep=90, style="circles"), Action(0.5, sweep=16, style="circles")]
    expected = build_strokes([*parts, Action(0.8, 127, style="zigzag")])
    assert is_exact_match(expected, recover_scaled_strokes(draw_strokes(expected)))


def test_small_faces_are_not_detected_as_markers():
    panel = np.full((512, 512), 255, np.uint8)
    for step in range(4):
        cv2.line(panel, (100, 100 + 26 * step), (178, 100 + 26 * step), 0, 6)
        cv2.line(panel, (100 + 26 * step, 100), (100 + 26 * step, 178), 0, 6)
    assert [stroke.style for stroke in recover_scaled_strokes(panel)] == ["plain"] * 8


def test_recovers_most_generated_panels_exactly():
    drawings = [d for problem in generate_problems(18, seed=7) for d in problem.negatives]
    assert np.mean([is_exact_match(d.strokes, recover_scaled_strokes(d.draw())) for d in drawings]) >= 0.9


def make_non_drawings():
    rng, white = np.random.default_rng(0), np.full((512, 512), 255, np.uint8)
    noise = rng.integers(0, 256, (512, 512), np.uint8)
    return {
        "blank": white,
        "black": 0 * white,
        "one pixel": white[:1, :1],
        "one row": noise[:1],
        "noise": noise,
        "small noise": noise[:40, :40],
        "blots": cv2.compare(cv2.GaussianBlur(noise, (0, 0), 9), 127, cv2.CMP_GT),
        "worms": cv2.compare(cv2.GaussianBlur(noise[:200, :200], (0, 0), 2.5), 127, cv2.CMP_GT),
        "specks": np.tile(np.pad(np.zeros((8, 8), np.uint8), 8, constant_values=255), (21, 21)),
        "solid disc": cv2.circle(white.copy(), (250, 250), 90, 0, -1),
        "solid triangle": cv2.fillPoly(white.copy(), [np.array([(50, 50), (400, 90), (200, 300)])], 0),
        "small outline": cv2.circle(white[:98, :98].copy(), (50, 50), 30, 0, 2),
    }


@pytest.mark.parametrize("name", make_non_drawings())
def test_non_drawings_have_low_explained_fraction(name):
    assert recover_strokes(Panel(make_non_drawings()[name])).explained < 0.6


def test_fit_curve_distinguishes_line_from_arc():
    error, curve = fit_curve(
        accumulate_moments(40 + 30j + 50 * np.exp(1j * np.linspace(1, 2.5, 20)))[-1], 1.0
    )
    assert (error, 1 / curve[2]) == pytest.approx((1.0, 50.0), abs=1e-3)
    assert project_onto_curve(curve, 40 + 30j)[1] == pytest.approx(50)
    assert fit_curve(accumulate_moments(np.linspace(3j, 80 + 40j, 20))[-1], 1.0)[1][2] == 0


def test_intersect_curves_finds_crossings_and_tangency():
    circle = (10j, 1 + 0j, -0.1)  # of radius 10, about the origin
    assert intersect_curves((6j, 1 + 0j, 0.0), circle, 1.0) == ([], pytest.approx([-8 + 6j, 8 + 6j]))
    assert intersect_curves((10.5j, 1 + 0j, 0.0), circle, 1.0) == ([pytest.approx(10j)], [])


def test_jit_compile_works_without_writable_cache(monkeypatch):
    def raise_os_error(_):
        raise OSError("read-only")

    monkeypatch.setattr("numba.core.caching._CacheLocator.ensure_cache_path", raise_os_error)
    assert jit_compile(lambda x: x + 1)(1) == 2


@pytest.mark.parametrize("method", ["load_overload", "save_overload"])
def test_jit_compile_works_when_cache_access_fails(monkeypatch, method):
    def raise_os_error(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(f"numba.core.caching.Cache.{method}", raise_os_error)
    assert jit_compile(lambda x: x + 2)(1) == 3


def test_cache_miss_is_logged_once(caplog, monkeypatch):
    monkeypatch.setattr("numba.core.caching.Cache.load_overload", lambda *_: None)
    _log_compilation_once.cache_clear()
    with caplog.at_level("INFO", "imagery_solver"):
        assert jit_compile(lambda x: x + 3)(1) == jit_compile(lambda x: x * 4)(1)
    assert caplog.text.count("Compiling the stroke tracer") == 1
