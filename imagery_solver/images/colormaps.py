"""Recover the grey levels of an image that was exported through a colormap, as Matplotlib's `imsave` does."""

from functools import cache

import cv2
import numpy as np

COLORMAPS = ("VIRIDIS", "PLASMA", "CIVIDIS", "INFERNO", "MAGMA", "TURBO", "JET")
COLOUR_TOLERANCE = 10  # Euclidean RGB distance from a colormap entry
MIN_MAPPED_FRACTION = 0.98  # of the pixels


@cache
def _build_tables() -> np.ndarray:
    """Return the RGB entries of COLORMAPS, shape (colormaps, 256, 3)."""
    levels = np.arange(256, dtype=np.uint8)[None]
    tables = [cv2.applyColorMap(levels, getattr(cv2, f"COLORMAP_{name}"))[0, :, ::-1] for name in COLORMAPS]
    return np.array(tables, float)


def invert_colormap(pixels: np.ndarray) -> np.ndarray | None:
    """Return the uint8 levels, shape (H, W), that a known colormap maps to RGB `pixels`, or None.

    The top left pixel must be a chromatic end of the colormap, as the background or a frame is.
    """
    if pixels.ndim == 2 or np.ptp(pixels[0, 0]) <= COLOUR_TOLERANCE:
        return None
    tables = _build_tables()
    end_distances = np.linalg.norm(tables[:, ::255] - pixels[0, 0], axis=2).min(axis=1)
    for table in tables[end_distances <= COLOUR_TOLERANCE]:
        from scipy.spatial import KDTree  # slow to import, and rarely needed

        distances, levels = KDTree(table).query(pixels)
        if np.mean(distances <= COLOUR_TOLERANCE) >= MIN_MAPPED_FRACTION:
            return levels.astype(np.uint8)
    return None
