"""The images in a run's report: one JPEG per record, with the problem's panels side by side."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import cv2
import numpy as np

from ..formats.datasets.labeled_problems import LabeledProblem
from ..formats.datasets.panel_references import list_panel_groups
from ..images.arrays import to_rgb
from ..images.decoding import load_image
from ..problems import MatrixProblem

MAX_TILE_SIDE, MAX_SHEET_SIDE = 128, 600  # px
JPEG_QUALITY = 75


def build_problem_thumbnail(labeled: LabeledProblem, drawing: np.ndarray | None) -> dict[str, Any]:
    """Return the JPEG `content` and tile layout of a problem. A `drawing` follows the expected panel."""
    groups = list_panel_groups(problem := labeled.problem)
    if isinstance(labeled.truth, np.ndarray):
        groups[-1] = [labeled.truth] if drawing is None else [labeled.truth, drawing]
    layout = (
        {"columns": problem.shape[1], "missing": problem.missing}
        if isinstance(problem, MatrixProblem)
        else {}
    )
    return _encode_tiles(groups, MAX_TILE_SIDE) | layout


def build_sheet_thumbnail(content: bytes) -> dict[str, Any]:
    """Return a thumbnail of the whole image file `content`, for a sheet whose panels were not found."""
    return _encode_tiles([[load_image(content)]], MAX_SHEET_SIDE)


def _encode_tiles(groups: Sequence[Sequence[np.ndarray]], max_side: int) -> dict[str, Any]:
    height, width = groups[0][0].shape[:2]
    factor = ceil(max(height, width) / max_side)  # an integer, for which area resampling is fastest
    size = [max(1, width // factor), max(1, height // factor)]
    tiles = [cv2.resize(panel, size, interpolation=cv2.INTER_AREA) for group in groups for panel in group]
    is_colour = any(tile.ndim == 3 for tile in tiles)
    strip = np.hstack([to_rgb(tile)[..., ::-1] for tile in tiles] if is_colour else tiles)
    content = cv2.imencode(".jpg", strip, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
    return {"content": content, "groups": list(map(len, groups)), "size": size}
