"""Detect shapes that touch each other or a line, at the panel's centre and at the slots of other shapes."""

import numpy as np

from ..layers import cluster_values
from .lattice_lines import LatticeLines
from .rays import MIN_RAY_RADIUS, cast_rays
from .sampling import draw_paths
from .shapes import MIN_CONTAINER_RADIUS, MIN_RADIUS, POSITION_TOLERANCE, RegularShapes

# Lengths are fractions of the panel side.
# Tried for a container, to the outside of its stroke.
MIN_OUTER_RADIUS = 1.13 * MIN_CONTAINER_RADIUS
MIN_HINT_RADIUS = 0.8 * MIN_CONTAINER_RADIUS  # of a contour that may belong to a container
MAX_SLOT_RADIUS = 0.255
MAX_SIZE_RATIO = 1.6  # of a touching shape to the largest isolated one
LATTICE_SLOT_RADIUS = 1 / 7  # of the largest shape that fits at a lattice point
CROSSING_RADIUS = 2 * MIN_RADIUS  # of the blob where lines cross
MIN_SEPARATION = 2 * POSITION_TOLERANCE  # closer positions or shapes are duplicates
CENTRE_CLEARANCE = 0.2  # without a slot this near the centre, a container's centre is a slot
MIN_TRIAL_PANELS = 5  # needed to conclude that the ambiguous contours are not regular shapes


def detect_touching_shapes(
    stack: np.ndarray,
    occlusion: np.ndarray,
    panel_indices: np.ndarray,
    hints: RegularShapes,
    half_width: float,
    lattice: LatticeLines | None,
    refit_all: bool,
) -> RegularShapes:
    """Return the shapes of the panels `panel_indices` in `stack`.

    `hints` are the contour fits of all panels. The regular ones are kept unless `refit_all` is set.
    """
    side = stack.shape[1]
    lines_under = lattice is not None and not lattice.on_top
    tops, middle = 1j * side * panel_indices, (side - 1) / 2 * (1 + 1j)
    shapes = (
        RegularShapes.make_empty()
        if refit_all
        else hints[hints.regular & (hints.panel[:, None] == panel_indices).any(axis=1)]
    )
    lacks_container = (panel_indices[:, None] != _select_containers(shapes, side).panel).all(axis=1)
    # A container would occlude lines that lie under it, and some panel would have a large contour.
    if lacks_container.any() and not lines_under and (hints.radius > MIN_HINT_RADIUS * side).any():
        radii, origins = (MIN_OUTER_RADIUS * side, side / 2), tops[lacks_container] + middle
        trial = origins[: MIN_TRIAL_PANELS + 1 : 2]
        if (
            not refit_all
            and len(origins) > MIN_TRIAL_PANELS
            and len(cast_rays(stack, occlusion, trial, radii, half_width)) < 2
        ):
            return shapes  # the contours are not regular shapes
        shapes += _select_containers(cast_rays(stack, occlusion, origins, radii, half_width), side)
    containers = _select_containers(shapes, side)
    if (
        not refit_all
        and len(panel_indices) >= MIN_TRIAL_PANELS
        and 2 * len(set(containers.panel.tolist())) < len(panel_indices)
    ):
        return shapes
    occlusion = occlusion.copy()
    for index in range(len(containers)):
        draw_paths(
            occlusion,
            [containers.compute_contour(index) + np.array([0, side * containers.panel[index]])],
            round(2 * half_width) + 1,
        )

    positions, max_radius = _estimate_slots(
        hints + shapes, side, lines_under, has_container=len(containers) > 0
    )
    if not len(origins := _select_vacant_origins((tops[:, None] + positions).ravel(), shapes, side)):
        return shapes
    candidates = cast_rays(stack, occlusion, origins, (MIN_RAY_RADIUS * side, max_radius), half_width)
    return shapes + _drop_duplicates(
        candidates[candidates.radius > lines_under * CROSSING_RADIUS * side], shapes, side
    )


def _select_containers(figures: RegularShapes, side: int) -> RegularShapes:
    return figures[figures.radius > MIN_CONTAINER_RADIUS * side]


def _estimate_slots(
    known: RegularShapes, side: int, lines_under: bool, has_container: bool
) -> tuple[list[complex], float]:
    """Return the positions in a panel at which small shapes may lie, and their maximum radius in px."""
    middle = (side - 1) / 2 * (1 + 1j)
    small = known[known.regular & (known.radius < MAX_SLOT_RADIUS * side)]
    positions, max_radius = (
        _cluster_positions(small.centre, side),
        MAX_SIZE_RATIO * small.radius.max(initial=0) + 2,
    )
    if lines_under:
        positions, max_radius = (
            positions + _complete_lattice(positions, side),
            max(max_radius, LATTICE_SLOT_RADIUS * side),
        )
    if has_container and all(abs(position - middle) > CENTRE_CLEARANCE * side for position in positions):
        positions, max_radius = [*positions, middle], max(max_radius, MIN_CONTAINER_RADIUS * side)
    return positions, min(max_radius, MAX_SLOT_RADIUS * side)


def _select_vacant_origins(origins: np.ndarray, shapes: RegularShapes, side: int) -> np.ndarray:
    """Return the `origins` that none of `shapes` occupies. A central container occupies none."""
    middle = (side - 1) / 2 * (1 + 1j)
    is_container = (shapes.radius > MIN_CONTAINER_RADIUS * side) & (
        np.abs(shapes.centre - middle) < POSITION_TOLERANCE * side
    )
    return origins[
        ~(
            (np.abs(origins[:, None] - shapes.get_stack_centres(side)) < MIN_SEPARATION * side)
            & ~is_container
        ).any(axis=1)
    ]


def _drop_duplicates(candidates: RegularShapes, shapes: RegularShapes, side: int) -> RegularShapes:
    """Return the `candidates` that differ from all `shapes` in position or radius."""
    distances = np.abs(candidates.get_stack_centres(side)[:, None] - shapes.get_stack_centres(side))
    return candidates[
        ~(distances + np.abs(candidates.radius[:, None] - shapes.radius) < MIN_SEPARATION * side).any(axis=1)
    ]


def _cluster_positions(centres: np.ndarray, side: int) -> list[complex]:
    """Return the positions shared by at least two `centres`, and their reflections in the panel's axes."""
    middle = (side - 1) / 2
    offsets = np.abs(centres.real - middle) + 1j * np.abs(centres.imag - middle)
    positions: list[complex] = []
    while len(offsets):
        near = np.abs(offsets[:, None] - offsets) < POSITION_TOLERANCE * side
        cluster = near[near.sum(axis=1).argmax()]
        if cluster.sum() > 1:
            offset, members = offsets[cluster].mean(), centres[cluster]
            for mirrored in (offset, -offset, offset.conjugate(), -offset.conjugate()):
                position = mirrored + middle * (1 + 1j)
                if all(abs(position - other) > MIN_SEPARATION * side for other in positions):
                    observed = members[np.abs(members - position) < POSITION_TOLERANCE * side]
                    positions.append(observed.mean() if len(observed) else position)
        offsets, centres = offsets[~cluster], centres[~cluster]
    return positions


def _complete_lattice(positions: list[complex], side: int) -> list[complex]:
    """Return the missing points of the square lattice through `positions`. Lines hide some slots."""
    axis = cluster_values(
        np.array([*np.real(positions), *np.imag(positions), (side - 1) / 2]), POSITION_TOLERANCE * side
    )[1]
    lattice = (axis + 1j * axis[:, None]).ravel()
    return [
        point
        for point in lattice
        if all(abs(point - position) > MIN_SEPARATION * side for position in positions)
    ]
