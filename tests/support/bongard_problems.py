"""Bongard problem fixtures. Each `draw_*` function returns one positive or negative panel."""

from collections.abc import Callable
from random import Random

import numpy as np

from benchmarks.sketching import (
    SHAPE_SIDE_COUNTS,
    Figure,
    Renderer,
    make_circle,
    make_direction,
    make_dot,
    make_large_figure,
    make_polygon,
    make_polyline,
    make_random_shape,
    sample_position,
    sample_positions,
)
from imagery_solver import BongardProblem

Panel = list[Figure]
PROBLEMS: dict[str, Callable[[Random, bool], Panel]] = {}
CENTRE = 0.5 + 0.5j


def register_problem(draw: Callable[[Random, bool], Panel]) -> Callable[[Random, bool], Panel]:
    PROBLEMS[draw.__name__.removeprefix("draw_")] = draw
    return draw


@register_problem
def draw_isosceles(rng: Random, is_positive: bool) -> Panel:
    return [
        make_large_figure(
            rng, [-1, 1, (0 if is_positive else rng.uniform(0.6, 0.9)) + 1j * rng.choice([0.7, 2.6, 3.5, 5])]
        )
    ]


@register_problem
def draw_right_angle(rng: Random, is_positive: bool) -> Panel:
    angle, side_length = (
        (90, rng.uniform(1, 3)) if is_positive else rng.choice([(65, 1), (115, 1.3), (130, 2), (30, 1)])
    )
    return [make_large_figure(rng, [0, 1, side_length * make_direction(angle)])]


@register_problem
def draw_stands_on_a_side(rng: Random, is_positive: bool) -> Panel:
    side_count = rng.randint(3, 6)
    return [
        make_polygon(
            sample_position(rng, 0.4),
            rng.uniform(0.22, 0.35),
            side_count,
            90 + 180 / side_count * is_positive,
        )
    ]


@register_problem
def draw_parallel_sides(rng: Random, is_positive: bool) -> Panel:
    slope_offset, height = 0 if is_positive else rng.uniform(0.45, 0.7), rng.uniform(0.6, 2.2)
    return [
        make_large_figure(
            rng,
            [0, 2, rng.uniform(1.3, 1.6) + (height + slope_offset) * 1j, rng.uniform(0.1, 0.6) + height * 1j],
        )
    ]


@register_problem
def draw_two_dents(rng: Random, is_positive: bool) -> Panel:
    angles = np.linspace(-np.pi, np.pi, 90, endpoint=False)
    defect_angles = [rng.uniform(-2, -1), rng.uniform(0.8, 2)][: 1 + is_positive]
    contour = np.exp(1j * angles) * (
        1 - sum(0.5 * np.exp(-((angles - position) ** 2) * 9) for position in defect_angles)
    )
    return [make_large_figure(rng, contour.real * rng.uniform(0.6, 1.8) + 1j * contour.imag)]


@register_problem
def draw_straight_or_curved(rng: Random, is_positive: bool) -> Panel:
    if is_positive:
        return [
            make_large_figure(
                rng, [k * 0.6 + 1j * (k % 2) * rng.uniform(0.6, 1.4) for k in range(rng.randint(3, 6))], False
            )
        ]
    parameter = np.linspace(0, rng.uniform(4, 12), 60)
    return [make_large_figure(rng, parameter + 1j * rng.uniform(1.3, 2) * np.sin(parameter), False)]


@register_problem
def draw_turns_one_way(rng: Random, is_positive: bool) -> Panel:
    parameter = np.linspace(-1, 1, 60)
    heading = rng.uniform(1, 2.4) * (
        parameter + rng.uniform(0, 0.4) * parameter**2 if is_positive else 1.5 * parameter**2
    )
    return [make_large_figure(rng, np.exp(1j * heading).cumsum(), False)]


@register_problem
def draw_gap_on_the_left(rng: Random, is_positive: bool) -> Panel:
    start = 180 * is_positive + rng.uniform(-40, 40)
    ring = np.array([make_direction(start + angle) for angle in np.linspace(20, 340, 50)])
    return [Figure(sample_position(rng, 0.25) + ring * rng.uniform(0.13, 0.22), False)]


@register_problem
def draw_four_crossings(rng: Random, is_positive: bool) -> Panel:
    crossing_count = 4 if is_positive else 2
    offsets = [
        k * 0.75 + rng.uniform(-0.1, 0.1) for k in rng.sample(range(5), rng.randint(crossing_count, 5))
    ]
    tilt = make_direction(rng.uniform(0, 180)) * 0.17
    bars = [
        (-0.6, 3.6),
        *(
            (x + 1j * (rng.uniform(-1.5, -0.6) if k < crossing_count else 0.5), x + 1.5j)
            for k, x in enumerate(offsets)
        ),
    ]
    return [make_polyline(*(CENTRE + (end - 1.5) * tilt for end in bar)) for bar in bars]


@register_problem
def draw_through_the_centre(rng: Random, is_positive: bool) -> Panel:
    radius, heading = rng.uniform(0.2, 0.26), make_direction(rng.uniform(0, 360))
    offset = radius * (1 if is_positive else rng.choice([0.6, 1.35]))
    position = CENTRE - 0.1 * heading
    return [
        make_circle(position, radius),
        make_circle(position + offset * heading, radius * rng.uniform(0.55, 0.8)),
    ]


@register_problem
def draw_even_number(rng: Random, is_positive: bool) -> Panel:
    return [
        make_dot(position)
        for position in sample_positions(rng, 2 * rng.randint(1, 5) - (not is_positive), 0.14)
    ]


@register_problem
def draw_as_many_dots_as_sides(rng: Random, is_positive: bool) -> Panel:
    side_count = rng.randint(3, 6)
    dots = side_count + (0 if is_positive else rng.choice([-2, -1, 1, 2]))
    inside = [make_dot(0.3 + 0.3j + 0.4 * position) for position in sample_positions(rng, dots, 0.22, 0.15)]
    return [make_polygon(CENTRE, 0.47, side_count, rng.uniform(0, 360)), *inside]


@register_problem
def draw_more_dots_than_lines(rng: Random, is_positive: bool) -> Panel:
    smaller_count = rng.randint(1, 3)
    larger_count = smaller_count + rng.randint(1, 2)
    positions, dots = (
        sample_positions(rng, smaller_count + larger_count, 0.22),
        larger_count if is_positive else smaller_count,
    )
    strokes = [(position, 0.09 * make_direction(rng.uniform(0, 180))) for position in positions[dots:]]
    return [
        *map(make_dot, positions[:dots]),
        *(make_polyline(position - half, position + half) for position, half in strokes),
    ]


@register_problem
def draw_three_clusters(rng: Random, is_positive: bool) -> Panel:
    return [
        make_dot(position + 0.055 * make_direction(90 * k + rotation))
        for position in sample_positions(rng, 3 if is_positive else 2, 0.42)
        for rotation in [rng.uniform(0, 360)]
        for k in range(rng.randint(2, 4))
    ]


@register_problem
def draw_clusters_of_one_colour(rng: Random, is_positive: bool) -> Panel:
    return [
        make_circle(
            position + 0.065 * make_direction(120 * k),
            0.035,
            solid=(index + (k == 0 and not is_positive)) % 2 == 0,
        )
        for index, position in enumerate(sample_positions(rng, rng.randint(2, 3), 0.45, 0.14))
        for k in range(3)
    ]


@register_problem
def draw_middle_is_a_triangle(rng: Random, is_positive: bool) -> Panel:
    names, step = ["circle", "square"], 0.3 * make_direction(rng.uniform(0, 180))
    rng.shuffle(names)
    names.insert(1 if is_positive else rng.choice([0, 2]), "triangle")
    return [
        make_random_shape(rng, CENTRE + (k - 1) * step, rng.uniform(0.08, 0.12), name)
        for k, name in enumerate(names)
    ]


@register_problem
def draw_largest_is_solid(rng: Random, is_positive: bool) -> Panel:
    first, second, *rest = sample_positions(rng, rng.randint(3, 4), 0.34, 0.17)
    small = [make_random_shape(rng, position, 0.075, solid=rng.random() < 0.5) for position in rest]
    return [
        make_random_shape(rng, first, 0.16, solid=is_positive),
        make_random_shape(rng, second, 0.075, solid=not is_positive),
        *small,
    ]


@register_problem
def draw_inner_like_outer(rng: Random, is_positive: bool) -> Panel:
    outer, other = rng.sample(list(SHAPE_SIDE_COUNTS), 2)
    return [
        make_random_shape(rng, CENTRE, 0.44, outer),
        make_random_shape(rng, CENTRE, rng.uniform(0.1, 0.15), outer if is_positive else other),
    ]


@register_problem
def draw_dot_at_the_centre(rng: Random, is_positive: bool) -> Panel:
    position = sample_position(rng, 0.38)
    return [
        make_random_shape(rng, position, 0.35, rng.choice(["square", "circle"])),
        make_dot(position + (not is_positive) * 0.15 * make_direction(rng.uniform(0, 360))),
    ]


@register_problem
def draw_dot_near_a_corner(rng: Random, is_positive: bool) -> Panel:
    contour = make_polygon(CENTRE, 0.33, rng.randint(3, 4), rng.uniform(0, 360))
    near = contour.path[0] if is_positive else contour.path[:2].mean()
    return [contour, make_dot(near + 0.09 * (near - CENTRE) / abs(near - CENTRE))]


@register_problem
def draw_points_at_the_dot(rng: Random, is_positive: bool) -> Panel:
    position, target = sample_positions(rng, 2, 0.42, 0.18)
    direction = (
        (target - position)
        / abs(target - position)
        * (1 if is_positive else make_direction(rng.uniform(70, 290)))
    )
    return [Figure(position + direction * np.array([0.16, -0.08 + 0.07j, -0.08 - 0.07j])), make_dot(target)]


@register_problem
def draw_mirror_images(rng: Random, is_positive: bool) -> Panel:
    chiral_path = np.array(
        rng.choice([[0, 2, 2 + 1j, 1 + 1j, 1 + 3.5j, 3.5j], [0, 2, 3.5j], [0, 2.5, 4 + 1.5j, 1.5 + 1.5j]])
    )
    chiral_path = (chiral_path - chiral_path.mean()) * 0.085
    pair = zip(
        sample_positions(rng, 2, 0.5, 0.22), [chiral_path, chiral_path.conj() if is_positive else chiral_path]
    )
    return [Figure(position + path * make_direction(rng.uniform(0, 360))) for position, path in pair]


@register_problem
def draw_all_different_shapes(rng: Random, is_positive: bool) -> Panel:
    names = rng.sample(list(SHAPE_SIDE_COUNTS), rng.randint(2, 3))
    names[0] = names[0] if is_positive else names[1]
    return [
        make_random_shape(rng, position, rng.uniform(0.08, 0.14), name)
        for position, name in zip(sample_positions(rng, 3, 0.33, 0.16), names)
    ]


@register_problem
def draw_growing_to_the_right(rng: Random, is_positive: bool) -> Panel:
    radii = [0.05, 0.075, 0.1, 0.125][:: 1 if is_positive else -1]
    return [
        make_random_shape(rng, 0.14 + 0.24 * k + 1j * rng.uniform(0.2, 0.8), r) for k, r in enumerate(radii)
    ]


@register_problem
def draw_evenly_spaced(rng: Random, is_positive: bool) -> Panel:
    step = rng.uniform(0.28, 0.38) * make_direction(rng.uniform(0, 180))
    middle = 0 if is_positive else rng.uniform(0.3, 0.55)
    return [make_dot(CENTRE + k * step) for k in (-1, middle, 1)]


@register_problem
def draw_made_of_its_own_shape(rng: Random, is_positive: bool) -> Panel:
    whole, other = rng.sample(list(SHAPE_SIDE_COUNTS), 2)
    corners = make_polygon(CENTRE, 0.4, SHAPE_SIDE_COUNTS[whole], rng.uniform(0, 360)).path
    ring = np.append(corners, corners[0])
    positions = np.interp(np.arange(12) / 12 * len(corners), np.arange(len(ring)), ring)
    return [make_random_shape(rng, position, 0.06, whole if is_positive else other) for position in positions]


@register_problem
def draw_solid_inside_a_square(rng: Random, is_positive: bool) -> Panel:
    a, b = sample_positions(rng, 2, 0.52, 0.24)
    return [
        *(make_random_shape(rng, position, 0.22, name) for position, name in ((a, "square"), (b, "circle"))),
        *(
            make_random_shape(rng, position, 0.07, solid=solid)
            for position, solid in ((a, is_positive), (b, not is_positive))
        ),
    ]


@register_problem
def draw_nearest_is_a_circle(rng: Random, is_positive: bool) -> Panel:
    position, rotation = sample_position(rng, 0.46), rng.uniform(0, 360)
    names = [*["circle", "triangle"][:: 1 if is_positive else -1], rng.choice(["circle", "triangle"])]
    return [
        make_dot(position),
        *(
            make_random_shape(
                rng, position + (0.36 if k else 0.17) * make_direction(rotation + 120 * k), 0.08, n
            )
            for k, n in enumerate(names)
        ),
    ]


@register_problem
def draw_longest_is_upright(rng: Random, is_positive: bool) -> Panel:
    halves = [
        0.2 * make_direction(90 if is_positive else rng.choice([0, 40, 140])),
        0.09 * make_direction(rng.choice([0, 45]) if is_positive else 90),
    ]
    halves.append(0.08 * make_direction(rng.uniform(0, 180)))
    return [
        make_polyline(position - half, position + half)
        for position, half in zip(sample_positions(rng, 3, 0.36, 0.22), halves)
    ]


@register_problem
def draw_rays_all_round(rng: Random, is_positive: bool) -> Panel:
    ray_count, rotation = rng.randint(3, 6), rng.uniform(0, 360)
    radius = rng.uniform(0.25, 0.4)
    ray = np.array([0, 1, 1 + 0.35j])  # hooked, so that no mirror axis separates the sides too
    return [
        make_polyline(
            *CENTRE
            + ray
            * radius
            * make_direction(rotation + 360 * k / ray_count + (not is_positive and not k) * 22),
        )
        for k in range(ray_count)
    ]


@register_problem
def draw_more_in_the_square(rng: Random, is_positive: bool) -> Panel:
    smaller_count = rng.randint(1, 2)
    counts = [smaller_count + rng.randint(1, 2), smaller_count][:: 1 if is_positive else -1]
    containers = list(zip(sample_positions(rng, 2, 0.53, 0.24), ("square", "circle"), counts))
    return [
        *(make_random_shape(rng, position, 0.23, name) for position, name, _ in containers),
        *(
            make_dot(position + 0.075 * make_direction(90 * k))
            for position, _, count in containers
            for k in range(count)
        ),
    ]


@register_problem
def draw_a_clear_view(rng: Random, is_positive: bool) -> Panel:
    across, shift = make_direction(rng.uniform(0, 360)), rng.uniform(0.1, 0.16) * rng.choice([-1, 1])
    wall = (
        shift + np.sign(shift) * np.array([0, 0.3]) if is_positive else shift + np.array([-0.22, 0.22])
    ) * 1j
    endpoints = (make_dot(CENTRE + side * rng.uniform(0.15, 0.4) * across) for side in (-1, 1))
    return [make_polyline(*(CENTRE + wall * across)), *endpoints]


@register_problem
def draw_outlines_overlap(rng: Random, is_positive: bool) -> Panel:
    step = (rng.uniform(0.1, 0.13) if is_positive else 0.25) * make_direction(rng.uniform(0, 360))
    return [make_random_shape(rng, CENTRE + step, 0.2), make_circle(CENTRE - step, rng.uniform(0.18, 0.22))]


def draw_problem(name: str, renderer: Renderer, seed: int = 0, query_count: int = 0) -> BongardProblem:
    """Return six panels a side, then `query_count` positive and `query_count` negative queries."""
    rng = Random(f"{name} {seed}")
    positives, negatives = (
        [renderer.draw(PROBLEMS[name](rng, side), rng) for _ in range(6 + query_count)]
        for side in (True, False)
    )
    return BongardProblem(positives[:6], negatives[:6], positives[6:] + negatives[6:])
