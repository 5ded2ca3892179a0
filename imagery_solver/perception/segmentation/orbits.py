"""Orbits: sets of regions of a panel that quarter turns exchange, such as its four corners."""

import cv2
import numpy as np

from ...imagery.morphology import dilate_mask, erode_mask, make_disc_kernel, make_square_kernel, open_mask
from ..foreground import WORKING_SIDE, Foreground

MAX_ORBIT_COUNT = 6
MIN_REGION_AREA = 0.0003 * WORKING_SIDE**2
MIN_LINE_AREA = 0.12 * WORKING_SIDE
EROSION_WIDTH = 0.035 * WORKING_SIDE  # separates solid regions that touch at a point
ZONE_RADIUS = 0.07 * WORKING_SIDE  # foreground this near a solid region's core belongs to it
LINE_KERNEL_WIDTH = 5  # pixels: opening by this square removes lines, and little of a corner
OUTLINE_KERNEL_WIDTH = WORKING_SIDE / 16  # covers an outlined version of a solid region


def split_into_orbits(foreground: Foreground) -> list[np.ndarray]:
    """Return the foreground masks of each orbit, from the centre outward; none if there are too many."""
    masks, solid, observed_count = foreground.masks, foreground.solid, foreground.observed_count
    any_core = _symmetrize_mask(np.logical_or.reduce(foreground.cores[:observed_count]))
    cores = _find_orbits(erode_mask(any_core, make_disc_kernel(EROSION_WIDTH)))
    if len(cores) > MAX_ORBIT_COUNT:
        return []
    zones = _find_zones(cores)
    any_thin = (masks & ~solid)[:observed_count].any(axis=0)
    covered = dilate_mask(
        _symmetrize_mask(np.logical_or.reduce(solid[:observed_count])), make_square_kernel(3)
    )
    lines, groups = np.zeros_like(covered), []
    for orbit in _find_orbits(dilate_mask(_symmetrize_mask(any_thin), make_square_kernel(3))):
        exposed = orbit & any_thin & ~covered
        touched = [zone for zone in zones if (zone & orbit).any()]
        if exposed.sum() < MIN_LINE_AREA and touched:
            continue
        if (
            len(touched) == 1
            and not (exposed & ~dilate_mask(touched[0], make_square_kernel(OUTLINE_KERNEL_WIDTH))).any()
        ):
            touched[0] |= orbit  # an outlined version of the same figure
            continue
        lines |= orbit
        groups.append(_extend_under_occlusion(masks, exposed, orbit & covered & _symmetrize_mask(any_thin)))
    bodies = dilate_mask(open_mask(solid, make_square_kernel(LINE_KERNEL_WIDTH)), make_disc_kernel(3))
    groups += [masks & zone & (bodies | ~lines) for zone in zones]
    radii = np.hypot(*(np.indices(covered.shape) - WORKING_SIDE / 2))
    groups = [group for group in groups if group[:observed_count].any()]
    if len(groups) > MAX_ORBIT_COUNT:
        return []
    return sorted(groups, key=lambda group: radii[group[:observed_count].any(axis=0)].mean())


def _find_zones(cores: list[np.ndarray]) -> list[np.ndarray]:
    """Return the pixels that are near each of the masks `cores`, and nearer to it than to the others."""
    distances = [cv2.distanceTransform((~core).view(np.uint8), cv2.DIST_L2, 3) for core in cores]
    return [
        (np.min(distances, axis=0) < ZONE_RADIUS) & (np.argmin(distances, axis=0) == n)
        for n in range(len(cores))
    ]


def _symmetrize_mask(mask: np.ndarray) -> np.ndarray:
    """Return the union of `mask` and its quarter turns."""
    mask = mask | np.rot90(mask, 2)
    return mask | np.rot90(mask)


def _find_orbits(mask: np.ndarray) -> list[np.ndarray]:
    """Return each connected component of a symmetrized `mask`, with its rotated copies."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    orbits, remaining = [], mask.copy()
    for label in range(1, min(count, 8 * MAX_ORBIT_COUNT)):
        component = labels == label
        if (remaining & component).any() and stats[label, cv2.CC_STAT_AREA] > MIN_REGION_AREA:
            orbits.append(_symmetrize_mask(component))
            remaining &= ~orbits[-1]
    return orbits


def _extend_under_occlusion(masks: np.ndarray, exposed: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """Return `masks` within `exposed`, with each `hidden` pixel copied from the nearest exposed one."""
    result = masks & exposed
    if hidden.any() and exposed.any():
        _, labels = cv2.distanceTransformWithLabels(
            (~exposed).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
        )
        result[:, hidden] = dilate_mask(result, make_square_kernel(3))[:, exposed][:, labels[hidden] - 1]
    return result
