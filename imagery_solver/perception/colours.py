"""Hues, and the split of the foreground into one plane for each colour. Hues are OpenCV's, from 0 to 180."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..imagery.morphology import dilate_mask, fill_holes, make_square_kernel, open_mask

MIN_CHROMA = 42  # the difference between the channels of a coloured pixel
MIN_COLOUR_VALUE = 90  # a pixel whose brightest channel is darker has no reliable hue
MIN_COLOURED_PIXELS = 0.2  # times the panel's side, over all panels: fewer pixels are no colour
FRINGE_FRACTION, SMEAR_FRACTION = 0.004, 0.12  # of all coloured pixels, and of one hue's, that JPEG adds
HUE_TOLERANCE = 8
OUTLINE_KERNEL_WIDTH = 0.08  # of the panel's side: from a fill's edge, it covers the outline
MIN_ENCLOSED_FRACTION = 0.9  # of a black line must lie between a colour and the background
HUE_NAMES = {
    0: "red",
    14: "orange",
    28: "yellow",
    60: "green",
    88: "cyan",
    108: "blue",
    140: "purple",
    163: "pink",
    180: "red",
}


@dataclass(frozen=True)
class ColourPlane:
    name: str
    masks: np.ndarray  # (panel, row, column)


def get_hue_name(hue: float) -> str:
    return HUE_NAMES[min(HUE_NAMES, key=lambda named: abs(named - hue))]


def compute_hues(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the hue of each pixel of an (H, W, 3) RGB image, and whether it has enough chroma for one."""
    hues, saturations, values = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV))
    return hues, (saturations.astype(np.uint16) * values > MIN_CHROMA * 255) & (values > MIN_COLOUR_VALUE)


def compute_hue_distances(hues: np.ndarray) -> np.ndarray:
    """Return the (N, N) circular distances between `hues`."""
    return np.abs((hues[:, None].astype(int) - hues + 90) % 180 - 90)


def split_colour_planes(panels: np.ndarray, foreground: np.ndarray) -> list[ColourPlane]:
    """Return the black `foreground` of RGB `panels`, and that of each colour with its black outline."""
    side = panels.shape[1]
    hues, is_coloured = (each.reshape(foreground.shape) for each in compute_hues(panels.reshape(-1, side, 3)))
    is_coloured &= foreground
    peaks = _find_hue_peaks(hues[is_coloured], MIN_COLOURED_PIXELS * side)
    kernel, neighbourhood = make_square_kernel(OUTLINE_KERNEL_WIDTH * side), make_square_kernel(3)
    outlines = np.array([_find_outlines(*masks, kernel) for masks in zip(foreground, is_coloured)])
    planes = [ColourPlane("black", foreground & ~outlines & ~dilate_mask(is_coloured, neighbourhood))]
    nearest = (
        compute_hue_distances(np.arange(180))[:, peaks].argmin(axis=1).astype(np.uint8)[hues]
        if peaks
        else hues
    )
    for index, peak in sorted(enumerate(peaks), key=lambda pair: pair[1]):
        name = get_hue_name(peak)
        if namesake_count := sum(plane.name.startswith(name) for plane in planes):
            name += f"_{namesake_count + 1}"
        fills = is_coloured & (nearest == index)
        if outlines.any():
            fills |= outlines & dilate_mask(open_mask(fills, neighbourhood), kernel)
        planes.append(ColourPlane(name, fills))
    planes = [ColourPlane(plane.name, _remove_fringes(plane.masks)) for plane in planes]
    return [plane for plane in planes if plane.masks.any()]


def _find_hue_peaks(hues: np.ndarray, min_count: float) -> list[int]:
    """Return the modes of the histogram of `hues` that have over `min_count` pixels, the largest first."""
    counts, distances = np.bincount(hues, minlength=180).astype(float), compute_hue_distances(np.arange(180))
    peaks: list[int] = []
    while (densities := (distances <= HUE_TOLERANCE / 2) @ counts).max() > max(
        min_count, FRINGE_FRACTION * len(hues)
    ):
        peaks.append(int(np.where(distances[densities.argmax()] <= HUE_TOLERANCE / 2, counts, 0).argmax()))
        counts[distances[peaks[-1]] <= HUE_TOLERANCE] = 0
        # JPEG smears a colour thinly over the neighbouring hues.
        counts[
            (distances[peaks[-1]] <= 3 * HUE_TOLERANCE) & (densities < SMEAR_FRACTION * densities.max())
        ] = 0
    return peaks


def _find_outlines(foreground: np.ndarray, is_coloured: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Return one panel's black lines that enclose a colour, between it and the background."""
    black = foreground & ~is_coloured
    count, labels = cv2.connectedComponents(black.view(np.uint8))
    between = black & dilate_mask(is_coloured, kernel) & dilate_mask(~foreground, kernel)
    sizes, between_sizes = (np.bincount(labels[mask], minlength=count) for mask in (black, between))
    lines = black & (between_sizes > MIN_ENCLOSED_FRACTION * sizes)[labels]
    enclosed = fill_holes(lines) & ~lines & is_coloured
    return foreground & dilate_mask(lines & dilate_mask(enclosed, kernel), make_square_kernel(3))


def _remove_fringes(masks: np.ndarray) -> np.ndarray:
    """Remove lines one pixel wide, which blending between two colours produces."""
    stack, kernel = masks.reshape(-1, masks.shape[2]).view(np.uint8), np.ones((2, 2), np.uint8)
    # The kernel has no centre, so one morphological opening would shift the mask by a pixel.
    opened = cv2.dilate(cv2.erode(stack, kernel, anchor=(0, 0)), kernel, anchor=(1, 1))
    return opened.view(bool).reshape(masks.shape)
