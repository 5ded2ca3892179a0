"""Exact-match rates of the geometric measurements, on seeded drawings in every rendering style."""

import numpy as np
import pytest

from imagery_solver.predicates import kinds, symmetry, topology
from tests.support.line_drawings import (
    STYLES,
    build_scene,
    generate_contact_drawing,
    generate_line_drawing,
    generate_marked_drawing,
    generate_symmetric_drawing,
)

DRAWING_COUNT = 10  # per style
MIN_MATCH_RATE = 0.9


def iterate_styles(count):
    """Yield a generator of random numbers and a style, `count` times for each style."""
    rng = np.random.default_rng(1)
    for _ in range(count):
        for style in STYLES.values():
            yield rng, style


def match_line_counts(rng, style):
    paths, expected = generate_line_drawing(rng)
    scene = build_scene(style.render(paths, rng))
    actual = {
        "components": len(kinds.get_components(scene)),
        "holes": len(kinds.get_holes(scene)),
        "segments": len(kinds.get_segments(scene)),
        "arcs": len(kinds.get_arcs(scene)),
        "ends": len(kinds.get_end_points(scene)),
        "vertices": len(kinds.get_vertices(scene)),
        "junctions": len(kinds.get_junctions(scene)),
        "odd": topology.count_odd_vertices(scene),
        "tangencies": sum(map(topology.is_tangency, kinds.get_vertices(scene))),
    }
    return {name: actual[name] == count for name, count in expected.items()}


def match_symmetry(rng, style):
    order, is_mirrored = rng.integers(1, 7), rng.random() < 0.5
    paths, slope = generate_symmetric_drawing(rng, order, is_mirrored)
    image = style.render(paths, rng)
    scene, reflected = build_scene(image), build_scene(image[::-1].copy())
    chirality = symmetry.measure_chirality(scene)
    slope_error = np.sin(np.radians(symmetry.measure_mirror_axis_slope(scene) - slope))
    return {
        "axes": symmetry.count_mirror_axes(scene) == order * is_mirrored,
        "slope": abs(slope_error) < 0.1 if is_mirrored and order == 1 else np.isnan(slope_error),
        "order": symmetry.measure_rotational_order(scene) == order,
        "chirality": chirality == -symmetry.measure_chirality(reflected) and (chirality == 0) == is_mirrored,
    }


def match_marker(rng, style):
    paths, filled, angle = generate_marked_drawing(rng)
    markers = kinds.get_markers(build_scene(style.render(paths, rng, filled)))
    return {
        "marker": [marker.is_solid for marker in markers] == [bool(filled)],
        "angle": len(markers) == 1 and abs(np.degrees(markers[0].angle) - angle) < 8,
    }


def match_contact(rng, style):
    contact = rng.integers(5)
    scene = build_scene(style.render(generate_contact_drawing(rng, contact), rng))
    return {"contact": topology.classify_contact(scene) == contact}


def measure_match_rates(match, count):
    results = [match(rng, style) for rng, style in iterate_styles(count)]
    return {name: float(np.mean([result[name] for result in results])) for name in results[0]}


@pytest.mark.parametrize("match", [match_line_counts, match_symmetry, match_marker, match_contact])
def test_measurements_match_the_generated_truth(match):
    rates = measure_match_rates(match, DRAWING_COUNT)
    assert {name: rate for name, rate in rates.items() if rate < MIN_MATCH_RATE} == {}
