"""Panels at the working size, and their foreground masks: dark, pale, solid, and by colour."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from ..imagery.morphology import (
    close_mask,
    dilate_mask,
    fill_holes,
    make_disc_kernel,
    make_square_kernel,
    open_mask,
)
from ..images.arrays import crop_or_pad
from .colours import ColourPlane, compute_hues, split_colour_planes

WORKING_SIDE = 196  # pixels: every panel is scaled so that this is its longer side
# Darkness is 255 less a pixel's lowest channel.
MIN_FOREGROUND_DARKNESS = 107  # below a half, so that thin diagonals stay connected
MIN_RIDGE_CONTRAST = 56  # of a thin line with its surroundings
MIN_TINT_DARKNESS = 28  # of a broad region that is a pale figure
MIN_SOLID_DARKNESS = 127  # of the inside of a figure that looks filled
MIN_PALE_FRACTION = 0.002  # of a panel: fewer tinted pixels are only the edges of lines
MAX_RIDGE_WIDTH, MIN_REGION_WIDTH = 0.05 * WORKING_SIDE, 0.042 * WORKING_SIDE
MAX_GREY_PIXEL_COUNT = WORKING_SIDE / 8  # in panels that count as black and white
HATCHING_FILL_RANGE = (0.15, 0.6)  # of the figures' area
HATCHING_GAP, MIN_HATCHING_COVERAGE = (
    WORKING_SIDE / 15,
    0.95,
)  # closing such gaps fills this much of the figures
MIN_STRIPE_COUNT = 8  # in a panel


class Foreground:
    """Grey or RGB `panels`, centred on squares of the working size. Masks have the shape (panel, row,
    column).

    `observed_count` and `cell_panels` are as in `PanelBatch`.
    """

    side = WORKING_SIDE

    def __init__(
        self,
        panels: Sequence[np.ndarray] | np.ndarray,
        observed_count: int,
        cell_panels: np.ndarray | None = None,
    ) -> None:
        self.pixels = np.array([_resize_panel(panel) for panel in panels])
        self.panel_count, self.observed_count, self.cell_panels = len(panels), observed_count, cell_panels
        # Downscaling sharpens a line, so more of its profile is needed to keep its edges smooth.
        self._ridge_divisor = 3 if max(panels[0].shape[:2]) > 1.5 * WORKING_SIDE else 2

    @cached_property
    def darkness(self) -> np.ndarray:
        pixels = self.pixels
        return ~(
            pixels
            if pixels.ndim == 3
            else np.minimum(np.minimum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])
        )

    @cached_property
    def masks(self) -> np.ndarray:
        """Dark pixels, thin lines, and pale regions. A pale region within a contour is that figure's fill."""
        stack = self.darkness.reshape(-1, self.side)
        ridges = cv2.morphologyEx(stack, cv2.MORPH_TOPHAT, make_square_kernel(MAX_RIDGE_WIDTH))
        peaks = cv2.dilate(ridges, make_square_kernel(5))
        is_line = ridges > MIN_RIDGE_CONTRAST
        if (
            self.pixels.ndim == 4
        ):  # a line of a light colour is faint; unlike ringing, it has no dark neighbour
            is_line |= (ridges > MIN_TINT_DARKNESS) & (
                cv2.dilate(stack, make_square_kernel(MAX_RIDGE_WIDTH)) < MIN_FOREGROUND_DARKNESS
            )
        is_line &= ridges > peaks // self._ridge_divisor
        masks = ((stack > MIN_FOREGROUND_DARKNESS) | is_line).reshape(self.darkness.shape)
        for mask, darkness in zip(masks, self.darkness):
            is_tinted = (darkness > MIN_TINT_DARKNESS) & ~mask
            if np.count_nonzero(is_tinted) > MIN_PALE_FRACTION * mask.size:
                pale = open_mask(is_tinted[None], make_disc_kernel(MIN_REGION_WIDTH))[0]
                mask |= pale & ~fill_holes(mask) if pale.any() else pale
        return masks

    @cached_property
    def is_bilevel(self) -> bool:
        """Whether the observed panels have no colour, and no grey except at edges."""
        darkness = self.darkness[: self.observed_count, ::2, ::2]
        is_grey = (darkness > MIN_TINT_DARKNESS / 2) & (darkness < 255 - MIN_TINT_DARKNESS)
        interiors = cv2.erode(is_grey.reshape(-1, darkness.shape[2]).view(np.uint8), make_square_kernel(3))
        return self.pixels.ndim == 3 and cv2.countNonZero(interiors) < MAX_GREY_PIXEL_COUNT

    @cached_property
    def silhouettes(self) -> np.ndarray:
        return fill_holes(self.masks)

    @cached_property
    def is_hatched(self) -> bool:
        """Whether the observed figures are filled with lines too dense to compare as images."""
        masks, area = (
            self.masks[: self.observed_count],
            np.count_nonzero(self.silhouettes[: self.observed_count]),
        )
        if not HATCHING_FILL_RANGE[0] * area < np.count_nonzero(masks) < HATCHING_FILL_RANGE[1] * area:
            return False
        covered = np.count_nonzero(close_mask(masks, make_square_kernel(HATCHING_GAP)))
        stripe_count = sum(
            cv2.connectedComponents((~mask).view(np.uint8), connectivity=4)[0] for mask in masks
        )
        return bool(
            covered > MIN_HATCHING_COVERAGE * area and stripe_count > MIN_STRIPE_COUNT * self.observed_count
        )

    @cached_property
    def cores(self) -> np.ndarray:
        """The foreground that is broader than a line, without its sharp corners."""
        return open_mask(self.masks, make_square_kernel(MIN_REGION_WIDTH))

    @cached_property
    def solid(self) -> np.ndarray:
        """`cores` with their corners, and so with the ends of any lines that touch them."""
        return self.masks & dilate_mask(self.cores, make_disc_kernel(2 * MIN_REGION_WIDTH))

    @cached_property
    def planes(self) -> list[ColourPlane]:
        """The foreground by colour. Thin lines are split only in a grid, whose few colours recur."""
        if self.pixels.ndim == 4:
            is_coloured = compute_hues(self.pixels.reshape(-1, self.side, 3))[1].reshape(self.masks.shape)
            if (
                self.cell_panels is not None
                or open_mask(is_coloured, make_square_kernel(MIN_REGION_WIDTH)).any()
            ):
                return split_colour_planes(self.pixels, self.masks)
        return [ColourPlane("black", self.masks)]


def convert_to_panel_coordinates(points: np.ndarray, side: int, panel_shape: Sequence[int]) -> np.ndarray:
    """Map (N, 2) `points` on a square of `side` pixels to a panel of `panel_shape` centred on it."""
    height, width = panel_shape[:2]
    longer = max(height, width)
    return (points + 0.5) * longer / side - 0.5 - (longer - np.array([width, height])) // 2


def _resize_panel(panel: np.ndarray) -> np.ndarray:
    side = max(panel.shape[:2])
    square = panel if side == min(panel.shape[:2]) else crop_or_pad(panel, (side, side))
    if side > 2 * WORKING_SIDE:  # thicken hairlines, which downscaling would otherwise erase
        square = cv2.erode(square, np.ones((side // (2 * WORKING_SIDE),) * 2, np.uint8))
    interpolation = cv2.INTER_AREA if side > WORKING_SIDE else cv2.INTER_LINEAR
    return cv2.resize(square, (WORKING_SIDE, WORKING_SIDE), interpolation=interpolation)
