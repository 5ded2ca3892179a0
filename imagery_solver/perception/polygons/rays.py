"""Detect regular shapes that touch other foreground, by casting rays from their expected centres."""

from collections import Counter
from functools import cache
from math import gcd

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...imagery.points import to_complex
from .sampling import REFERENCE_PIXEL, sample_bilinear
from .shapes import (
    ANTIALIASED_HALF_WIDTH,
    APOTHEMS,
    CIRCLE,
    ELONGATION_GAIN,
    INNER_RADII,
    MIN_RADIUS,
    OCTAGON,
    STAR,
    SYMMETRY_ORDERS,
    RegularShapes,
    compute_radial_profile,
    compute_vertices,
)

# Rays constrain the rotation of a nearly round shape weakly, so it has several starting angles.
TEMPLATE_KINDS = np.array([3, 4, 5, 6, 6, 8, 8, 8, STAR, CIRCLE])
RAY_COUNT = 60
BATCH_SIZE = 32  # origins per batch, which keeps the arrays in the CPU cache
ANGLES = np.linspace(0, 2 * np.pi, RAY_COUNT, endpoint=False)
DIRECTIONS = np.exp(1j * ANGLES).astype(np.complex64)
RADIUS_RATIO = 1.035  # between successive template radii
ANGLE_STEP = np.radians(5)  # between successive template angles
CORNER_FRACTION = 0.08  # of a side, skipped at each end because the stroke rounds it

EDGE_DEPTH = 1.2 * REFERENCE_PIXEL  # distance on each side of an edge at which its contrast is sampled
FAINT_EDGE, CLEAR_EDGE = 16, 24  # grey levels
OCCLUSION_THRESHOLD = 64  # a point is visible where the interpolated `occlusion` mask is lower
EXACT_TOLERANCE, ROUGH_TOLERANCE = 0.35, 1.3  # reference px between an edge and a template
SEARCH_RADII = (2.4, 2.0, 2.0)  # reference px on each side of a template, per refinement round
SEARCH_FRACTION = 0.015  # of the template's radius, added to SEARCH_RADII
DAMPING = 0.1  # Tikhonov weight, in rays

MIN_SUPPORT = 0.72  # fraction of a contour's visible part that must be an edge
PRIOR_RAY_COUNT = 6  # added to the denominator, so that a few visible rays cannot give full support
MIN_COARSE_SUPPORT = 0.6 * MIN_SUPPORT  # for a template to be refined
MIN_SUPPORT_RATIO = 0.75  # the same, relative to the best template at its origin
MIN_RAY_RADIUS = 1.6 * MIN_RADIUS  # of a shape that rays can measure
MAX_CENTRE_SHIFT = 0.03  # of the panel side; a shape farther from its origin is a different one
MIN_FILLED_SUPPORT = 0.7 * MIN_SUPPORT  # for a small shape whose fill is additional evidence
MAX_FILLED_RADIUS = 1 / 8  # of such a shape, as a fraction of the panel side
FILL_RADIUS, MIN_FILL_FRACTION = 0.7, 0.9  # relative radius sampled, and the fraction that must be foreground
MIN_OCTAGON_RADIUS = 9  # in stroke half widths
OCTAGON_MARGIN = 0.16  # of support, by which an octagon must beat the other kinds


@cache
def _build_templates() -> list[tuple[np.ndarray, np.ndarray]]:
    """Return (angles, offsets) for each of TEMPLATE_KINDS.

    `offsets`, shape (angles, rays), is each ray's length in radius steps below 1. It covers one period of
    the shape's rotational symmetry.
    """
    templates = []
    for kind, start_count in Counter(TEMPLATE_KINDS.tolist()).items():
        order = SYMMETRY_ORDERS[kind] if kind != CIRCLE else RAY_COUNT * 2
        rays = ANGLES[: RAY_COUNT // gcd(RAY_COUNT, order)]
        for angles in np.array_split(np.arange(0, 2 * np.pi / order - 1e-6, ANGLE_STEP), start_count):
            steps = -np.log(compute_radial_profile(kind, rays - angles[:, None])) / np.log(RADIUS_RATIO)
            templates.append((angles, np.rint(steps).astype(int)))
    return templates


@cache
def sample_unit_sides() -> tuple[np.ndarray, np.ndarray]:
    """Return points on the sides of each unit shape and their normals, each shape (kinds, RAY_COUNT)."""
    points, normals = np.zeros((2, len(INNER_RADII), RAY_COUNT), np.complex64)
    for kind in TEMPLATE_KINDS:
        vertices = to_complex(compute_vertices(kind, 0, 1, 0))
        side, along = np.divmod((np.arange(RAY_COUNT) + 0.5) * len(vertices) / RAY_COUNT, 1)
        steps = (np.roll(vertices, -1) - vertices)[side.astype(int)]
        points[kind] = vertices[side.astype(int)] + steps * (
            CORNER_FRACTION + (1 - 2 * CORNER_FRACTION) * along
        )
        normals[kind] = -1j * steps / np.abs(steps)
    return points, normals


def cast_rays(
    stack: np.ndarray,
    occlusion: np.ndarray,
    origins: np.ndarray,
    radii: tuple[float, float],
    half_width: float,
) -> RegularShapes:
    """Return the shape, if any, around each of the complex `origins` in `stack`.

    An edge is an outward increase in grey level. Pixels where `occlusion` is 255 are ignored. `radii` is the
    (minimum, maximum) radius and `half_width` half the stroke width, in px.
    """
    side = stack.shape[1]
    batches = np.array_split(origins, -(-len(origins) // BATCH_SIZE))
    support, radius, angle = np.concatenate(
        [_match_templates(stack, occlusion, each, radii) for each in batches], axis=2
    )
    kind, origin = np.nonzero(
        support > np.maximum(MIN_COARSE_SUPPORT, MIN_SUPPORT_RATIO * support.max(axis=0))
    )
    if not len(kind):
        return RegularShapes.make_empty()
    radius, angle, kind = radius[kind, origin], angle[kind, origin], TEMPLATE_KINDS[kind]
    centre, radius, angle, stretch, support, fit = _refine_templates(
        stack, occlusion, kind, origins[origin], radius, angle
    )
    centre_line_radius = (
        radius
        - half_width / APOTHEMS[kind]
        + ELONGATION_GAIN * stretch * (half_width > ANTIALIASED_HALF_WIDTH * side)
    )
    is_filled = _is_filled(stack, occlusion, kind, centre, radius, angle) & (
        radius < MAX_FILLED_RADIUS * side
    )
    is_valid = (support > np.where(is_filled, MIN_FILLED_SUPPORT, MIN_SUPPORT)) & (
        centre_line_radius > MIN_RAY_RADIUS * side
    )
    is_valid &= np.abs(centre - origins[origin]) < MAX_CENTRE_SHIFT * side
    is_valid &= (kind != OCTAGON) | (radius > MIN_OCTAGON_RADIUS * half_width)
    is_valid &= (kind != OCTAGON) | _has_unambiguous_octagon(kind == OCTAGON, origin, fit, is_valid)
    ranked = np.flatnonzero(is_valid)[np.argsort(fit[is_valid])]  # so that the best of each origin comes last
    best = np.array(list(dict(zip(origin[ranked], ranked)).values()), int)
    panel = (origins[origin[best]].imag // side).astype(int)
    return RegularShapes(
        panel,
        centre[best] - 1j * side * panel,
        kind[best],
        centre_line_radius[best],
        angle[best],
        is_valid[best],
    )


def _is_filled(
    stack: np.ndarray,
    occlusion: np.ndarray,
    kind: np.ndarray,
    centre: np.ndarray,
    radius: np.ndarray,
    angle: np.ndarray,
) -> np.ndarray:
    """Return which shapes have foreground all around their visible interior."""
    interior = (
        centre[:, None] + FILL_RADIUS * (radius * np.exp(1j * angle))[:, None] * sample_unit_sides()[0][kind]
    )
    visible = sample_bilinear(occlusion, interior, 0) < OCCLUSION_THRESHOLD
    filled_count = (visible & (sample_bilinear(stack, interior) < 255 - CLEAR_EDGE / 2)).sum(axis=1)
    return filled_count > MIN_FILL_FRACTION * visible.sum(axis=1) + 1


def _has_unambiguous_octagon(
    is_octagon: np.ndarray, origin: np.ndarray, fit: np.ndarray, is_valid: np.ndarray
) -> bool:
    """Return whether some octagon wins by OCTAGON_MARGIN. A small rasterised circle also fits an octagon."""
    best_other = np.zeros(origin.max() + 1)
    np.maximum.at(best_other, origin[~is_octagon], fit[~is_octagon])
    return bool((fit - best_other[origin] > OCTAGON_MARGIN)[is_valid & is_octagon].any())


def _match_templates(
    stack: np.ndarray, occlusion: np.ndarray, origins: np.ndarray, radii: tuple[float, float]
) -> np.ndarray:
    """Return the best template's edge support, radius and angle, shape (3, template kinds, origins)."""
    templates = _build_templates()
    depth, max_offset = EDGE_DEPTH * stack.shape[1], max(offsets.max() for _, offsets in templates)
    steps = max(1, int(np.log(radii[1] / radii[0]) / np.log(RADIUS_RATIO)) + 1)
    radius_steps = radii[0] * RADIUS_RATIO ** np.arange(-max_offset, steps, dtype=np.float32)
    inner, outer = (
        origins.astype(np.complex64)
        + DIRECTIONS[:, None, None] * np.maximum(radius_steps + offset, 0)[:, None]
        for offset in (-depth, depth + radius_steps * (RADIUS_RATIO - 1) / 2)
    )
    visible = (
        np.maximum(sample_bilinear(occlusion, inner, 0), sample_bilinear(occlusion, outer, 0))
        < OCCLUSION_THRESHOLD
    )
    edges = visible & (
        sample_bilinear(stack, outer).astype(np.int16) - sample_bilinear(stack, inner) > FAINT_EDGE
    )
    # Shape (rays, radii, 2, origins). Rays that a shape's symmetry makes equivalent are summed first.
    flags = np.stack([edges, visible], axis=2).view(np.uint8)
    results, windows = [], {}
    for angles, offsets in templates:
        if (period := offsets.shape[1]) not in windows:
            folded = flags.reshape(RAY_COUNT // period, period, -1).sum(axis=0, dtype=np.uint8)
            windows[period] = sliding_window_view(folded, steps * flags[0, 0].size, 1)[:, :: flags[0, 0].size]
        counts = windows[period][np.arange(period), max_offset - offsets].sum(axis=1, dtype=np.uint8)
        edge_counts, visible_counts = counts.reshape(-1, 2, len(origins)).swapaxes(0, 1)
        support = edge_counts / (visible_counts + np.float32(PRIOR_RAY_COUNT))
        best = support.argmax(axis=0)
        results.append((support.max(axis=0), radius_steps[max_offset + best % steps], angles[best // steps]))
    return np.stack(results, axis=1)


def _refine_templates(
    stack: np.ndarray,
    occlusion: np.ndarray,
    kind: np.ndarray,
    centre: np.ndarray,
    radius: np.ndarray,
    angle: np.ndarray,
) -> tuple[np.ndarray, ...]:
    """Fit templates to nearby edges. Return centre, radius, angle, stretch, and rough and exact support."""
    pixel = stack.shape[1] * REFERENCE_PIXEL
    unit_points, unit_normals = (table[kind] for table in sample_unit_sides())
    for search_radius in SEARCH_RADII:
        rotation = np.exp(1j * angle).astype(np.complex64)[:, None]
        offsets, normals = unit_points * rotation, unit_normals * rotation
        points = centre[:, None] + radius[:, None] * offsets
        distances, clear, visible = _locate_edges(
            stack, occlusion, points, normals, search_radius * pixel + SEARCH_FRACTION * radius[:, None]
        )
        # Damped least squares for translation, scale and rotation, with Cauchy weights.
        lever = offsets * normals.conj()
        terms = np.stack([normals.real, normals.imag, lever.real, -lever.imag], axis=-1)
        weighted = (terms * (clear / (1 + (distances / pixel) ** 2))[..., None]).transpose(0, 2, 1)
        change = np.linalg.solve(weighted @ terms + DAMPING * np.eye(4), weighted @ distances[..., None])
        residuals = np.abs(distances - (terms @ change)[..., 0]) / pixel
        dx, dy, radius_change, arc_change = change[..., 0].T
        centre, angle, radius = (
            centre + dx + 1j * dy,
            angle + arc_change / radius,
            np.maximum(radius + radius_change, 1),
        )
    rough, exact = clear & (residuals < ROUGH_TOLERANCE), clear / (1 + (residuals / EXACT_TOLERANCE) ** 2)
    # Two more terms, for a stretch along any axis.
    lever = offsets.conj() * normals.conj()
    terms = np.concatenate([terms, np.stack([lever.real, lever.imag], axis=-1)], axis=-1)
    weighted = (terms * rough[..., None]).transpose(0, 2, 1)
    stretch = np.hypot(
        *np.linalg.solve(weighted @ terms + np.eye(6), weighted @ distances[..., None])[:, 4:, 0].T
    )
    ray_count = visible.sum(axis=1) + PRIOR_RAY_COUNT / 2
    return centre, radius, angle, stretch, rough.sum(axis=1) / ray_count, exact.sum(axis=1) / ray_count


def _locate_edges(
    stack: np.ndarray,
    occlusion: np.ndarray,
    points: np.ndarray,
    normals: np.ndarray,
    search_radius: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the edge's signed distance along each normal, whether it is clear, and whether it is visible."""
    offsets = np.linspace(-1, 1, 9, dtype=np.float32)[:, None, None] * search_radius.astype(np.float32)
    probes = points.astype(np.complex64) + normals * offsets
    greys = sample_bilinear(stack, probes).astype(np.float32)
    rises = np.maximum(greys[1:] - greys[:-1], 0)
    rise = rises.sum(axis=0)
    distances = (rises * (offsets[1:] + offsets[:-1])).sum(axis=0) / (2 * rise + 1e-3)
    visible = sample_bilinear(occlusion, probes[3:8], 0).max(axis=0) < OCCLUSION_THRESHOLD
    return distances, visible & (rise > CLEAR_EDGE), visible
