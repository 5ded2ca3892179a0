"""Necks: the constrictions at which a region splits under progressive erosion."""

import cv2
import numpy as np

from ...imagery.points import to_complex, to_xy
from ..objects import WORKING_SIDE, SceneObject

MIN_EROSION_DEPTH = 1.5  # tolerances
EROSION_DEPTH_RATIO = 1.06  # between consecutive depths
MIN_LOBE_RATIO = 1.2  # each lobe is this many times wider than the neck ...
DEPTH_ERROR = 0.3  # ... plus this many pixels
CORE_SAMPLE_COUNT = 120  # points on the contour of an eroded core
BRIDGE_POSITIONS = np.linspace(0.15, 0.85, 5)[:, None, None]  # where a segment between two cores is tested
MIN_BRIDGE_DEPTH = 0.6  # of that segment, as a fraction of the erosion depth


def find_necks(
    depths: np.ndarray, origin: np.ndarray, tolerance: float, stroke_depth: float
) -> list[SceneObject]:
    """Return the neck between the two largest lobes, as a list of at most one object.

    `depths` is the region's (H, W) distance transform, with its corner at `origin`. `stroke_depth` is the
    part of each depth, in pixels, that belongs to the stroke and not to the interior.
    """
    level = MIN_EROSION_DEPTH * tolerance
    while (
        min_lobe_depth := (level - stroke_depth) * MIN_LOBE_RATIO + stroke_depth + DEPTH_ERROR
    ) < depths.max():
        cores, _ = cv2.findContours((depths > level).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        lobes = (
            [core for core in cores if _get_max_depth(depths, core) > min_lobe_depth]
            if len(cores) > 1
            else []
        )
        if len(lobes) > 1:
            tips = _find_facing_points(depths, sorted(lobes, key=cv2.contourArea)[-2:], level)
            return [SceneObject(to_xy(tips) + origin, axis=float(np.angle(tips[1] - tips[0])))]
        level *= EROSION_DEPTH_RATIO
    return []


def _get_max_depth(depths: np.ndarray, core: np.ndarray) -> float:
    return float(depths[cv2.fillPoly(np.zeros(depths.shape, np.uint8), [core], 1) > 0].max())


def _find_facing_points(depths: np.ndarray, cores: list[np.ndarray], level: float) -> np.ndarray:
    """Return the complex end points of the shortest segment between `cores` that stays in the interior."""
    first, second = (to_complex(core[:: 1 + len(core) // CORE_SAMPLE_COUNT, 0]) for core in cores)
    directions = first[:, None] + (second - first[:, None]) * BRIDGE_POSITIONS
    is_within = (
        depths[directions.imag.astype(int), directions.real.astype(int)].min(axis=0)
        > MIN_BRIDGE_DEPTH * level
    )
    a, b = np.unravel_index(
        (np.abs(first[:, None] - second) + WORKING_SIDE * ~is_within).argmin(), is_within.shape
    )
    # The tips of the cores are noisy, so each is averaged over its neighbourhood.
    return np.array(
        [core[np.abs(core - core[tip]) < 2 * level].mean() for core, tip in ((first, a), (second, b))]
    )
