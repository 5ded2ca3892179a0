"""Sampling of each figure's position, orientation and scale in a panel."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np

from ...imagery.points import to_xy
from .programs import PANEL_SIZE, PIXELS_PER_STEP, Pose, Program, run_program

MARGIN = 20.0  # pixels between a figure and the panel's edge
CLEARANCE = 30.0  # pixels between two figures
SAMPLES_PER_STROKE = 24  # points at which the margin and the clearance are checked
SHRINK_FACTOR = 0.99  # applied after each failed attempt, so that sampling terminates


def sample_poses(rng: Random, programs: Sequence[Program], scale_range: tuple[float, float]) -> list[Pose]:
    """Return a pose for each program, such that the figures lie inside the panel and are disjoint."""
    scale_factor = 1.0
    while True:
        poses, occupied_points = [], np.zeros((0, 1), complex)
        for program in programs:
            pose = Pose(orientation=rng.uniform(0, 360), scale=scale_factor * rng.uniform(*scale_range))
            path = np.concatenate(
                [stroke.edge.sample_points(SAMPLES_PER_STROKE) for stroke in run_program(program, pose)]
            )
            points = to_xy(path)
            min_offset, max_offset = MARGIN - points.min(axis=0), PANEL_SIZE - MARGIN - points.max(axis=0)
            offset_x, offset_y = map(rng.uniform, min_offset.tolist(), max_offset.tolist())
            translated = path[:, None] + complex(offset_x, offset_y)
            if (min_offset > max_offset).any() or (np.abs(occupied_points - translated.T) < CLEARANCE).any():
                break
            poses.append(replace(pose, x=offset_x / PIXELS_PER_STEP, y=-offset_y / PIXELS_PER_STEP))
            occupied_points = np.concatenate([occupied_points, translated])
        else:
            return poses
        scale_factor *= SHRINK_FACTOR
