"""Estimate the background and frame that images share, and map the background to white."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import methodcaller
from statistics import median_low

import cv2
import numpy as np

from .arrays import to_greyscale

# The background is sampled on two rectangles, inset by these fractions of the side. A frame covers at
# most the outer one and a large figure at most the inner one, so only the background covers both.
OUTER_INSET, INNER_INSET = 0.03, 0.10
SAMPLES_PER_SIDE = 32
MIN_OUTER_FRACTION, MIN_INNER_FRACTION = 0.6, 0.5  # of the samples must match the background
COLOUR_TOLERANCE = 20  # levels
MIN_WHITE_LEVEL = 250
MIN_FOREGROUND_CONTRAST = 40  # levels from the background, which exceeds JPEG ringing
MINOR_POLARITY_RATIO = 0.02  # of the foreground: less of one polarity is noise
MIN_FILL_FRACTION = 0.8  # of a region between strokes, for it to be a fill and not the background
MIN_ENCLOSED_FRACTION = 0.95  # of the foreground of one polarity, for all of it to count as fills
MIN_FOLDED_LEVEL = 100  # of foreground with the opposite polarity, which keeps it distinct from black
MAX_BLACK_LEVEL = 160  # a lighter minimum is not treated as faded black
MIN_CHROMA = 28  # levels between a coloured pixel's channels
MIN_COLOURED_PIXELS = 12
DOMINANT_BIN_COUNT, MIN_DOMINANT_FRACTION = 4, 0.6  # a drawing has this much in 4 of 16 histogram bins
FRAME_THRESHOLD = 240  # a frame's pixels are darker
MAX_FRAME_FRACTION = 0.1  # of the side, including any shadow
MAX_FRAME_INSET = 2  # px of background that an inexact crop leaves outside a frame
MIN_FRAME_COVERAGE = 0.7  # of a pixel row


@dataclass(frozen=True)
class Background:
    """A background's RGB `colour`, its noise amplitude in levels, and the polarity of its foreground."""

    colour: tuple[int, ...] = (255, 255, 255)
    noise: int = 0
    has_light_foreground: bool | None = None  # None: light on a dark background, dark on a light one
    has_outlined_fills: bool = False  # whether strokes enclose all foreground of the opposite polarity

    @property
    def is_white(self) -> bool:
        return min(self.colour) >= MIN_WHITE_LEVEL

    @property
    def is_inverted(self) -> bool:
        """Whether `normalize_image` exchanges light and dark."""
        return sum(self.colour) < 3 * 128 if self.has_light_foreground is None else self.has_light_foreground

    def is_similar_to(self, other: "Background") -> bool:
        return max(abs(a - b) for a, b in zip(self.colour, other.colour)) <= COLOUR_TOLERANCE

    def normalize_image(self, pixels: np.ndarray) -> np.ndarray:
        """Return uint8 `pixels`, shape (H, W) or (H, W, 3), as a dark foreground on white."""
        if self.is_white:
            return pixels
        colour = np.array(self.colour if pixels.ndim == 3 else [np.mean(self.colour)], float)
        if self.is_inverted:
            colour, pixels = 255 - colour, ~pixels
        if self.has_outlined_fills:  # fills on both sides of the background level keep their levels
            tolerance = max(self.noise, COLOUR_TOLERANCE / 2)
            is_background = cv2.inRange(pixels, tuple(colour - tolerance), tuple(colour + tolerance))
            return pixels | (is_background if pixels.ndim == 2 else is_background[..., None])
        # Foreground lighter than the background is folded to the dark side, or it would be clipped to white.
        levels, gain = np.arange(256.0)[:, None], 255 / np.maximum(colour - self.noise, 1)
        folded = np.maximum((2 * colour - levels) * gain, MIN_FOLDED_LEVEL)
        table = np.where(levels - colour > MIN_FOREGROUND_CONTRAST, folded, levels * gain)
        return cv2.LUT(pixels, np.rint(table).clip(0, 255).astype(np.uint8).reshape(1, 256, -1))


def has_white_background(panels: Sequence[np.ndarray]) -> bool:
    """Return whether equal-sized grey `panels` have a white background and no frame, from a few pixels."""
    row = len(panels[0]) // 3
    if all(min(panel[row, : MAX_FRAME_INSET + 1].tolist()) < FRAME_THRESHOLD for panel in panels):
        return False
    y, x = (int(side * OUTER_INSET) for side in panels[0].shape)
    top, bottom = (map(methodcaller("item", *corner), panels) for corner in ((y, x), (~y, ~x)))
    return median_low(map(min, top, bottom)) >= MIN_WHITE_LEVEL


def estimate_background(images: Sequence[np.ndarray]) -> Background | None:
    """Return the background that `images` share, or None if their margins have no dominant colour."""
    outer, inner = (
        np.vstack([_sample_rectangle(image, inset) for image in images])
        for inset in (OUTER_INSET, INNER_INSET)
    )
    colour = np.median(outer, axis=0)
    outer_errors, inner_errors = (np.abs(samples - colour).max(axis=1) for samples in (outer, inner))
    if (
        np.mean(outer_errors <= COLOUR_TOLERANCE) < MIN_OUTER_FRACTION
        or np.mean(inner_errors <= COLOUR_TOLERANCE) < MIN_INNER_FRACTION
    ):
        return None
    return _estimate_polarity(Background(tuple(map(int, colour)), int(3 * np.median(outer_errors))), images)


def _estimate_polarity(background: Background, images: Sequence[np.ndarray]) -> Background:
    """Return `background` with the polarity of the foreground in `images`, where a mid-tone allows both."""
    level = to_greyscale(np.array([[background.colour]], np.uint8)).item()
    if not MIN_FOREGROUND_CONTRAST < level < 255 - MIN_FOREGROUND_CONTRAST:
        return background
    greys = list(map(to_greyscale, images))
    dark = [grey < level - MIN_FOREGROUND_CONTRAST for grey in greys]
    light = [grey > level + MIN_FOREGROUND_CONTRAST for grey in greys]
    dark_area, light_area = (sum(map(np.count_nonzero, masks)) for masks in (dark, light))
    if not dark_area + light_area:
        return background
    if min(dark_area, light_area) < MINOR_POLARITY_RATIO * (dark_area + light_area):
        return replace(background, has_light_foreground=bool(light_area > dark_area))
    for is_light, fills, strokes, area in ((False, light, dark, light_area), (True, dark, light, dark_area)):
        if sum(map(_measure_enclosed_area, fills, strokes)) > MIN_ENCLOSED_FRACTION * area:
            return replace(background, has_light_foreground=is_light, has_outlined_fills=True)
    return background


def _measure_enclosed_area(fills: np.ndarray, strokes: np.ndarray) -> int:
    """Return the area of the bool mask `fills` that the mask `strokes` separates from the background."""
    count, labels = cv2.connectedComponents((~strokes).view(np.uint8), connectivity=4)
    fill_areas = np.bincount(labels[fills], minlength=count)
    return int(fill_areas[fill_areas > MIN_FILL_FRACTION * np.bincount(labels.ravel())].sum())


def measure_frame_widths(panels: Sequence[np.ndarray]) -> tuple[int, int, int, int]:
    """Return the width in px of the line that all `panels` have along their left, top, right and bottom."""
    masks = [to_greyscale(panel) < FRAME_THRESHOLD for panel in panels]
    widths = []
    for rotation in (-1, 0, 1, 2):
        rotated = [np.rot90(mask, rotation) for mask in masks]
        coverage = np.min([m[: int(MAX_FRAME_FRACTION * len(m)) + 1].mean(axis=1) for m in rotated], axis=0)
        is_line = np.append(coverage >= MIN_FRAME_COVERAGE, False)
        start = int(is_line.argmax())
        end = start + int(is_line[start:].argmin())
        widths.append(end if start <= MAX_FRAME_INSET and end < len(coverage) else 0)
    return widths[0], widths[1], widths[2], widths[3]


def estimate_black_level(images: Sequence[np.ndarray]) -> int:
    """Return the minimum grey level of `images`, or 0 if it exceeds MAX_BLACK_LEVEL."""
    level = min(int(to_greyscale(image).min()) for image in images)
    return level if level <= MAX_BLACK_LEVEL else 0


def stretch_contrast(grey: np.ndarray, black_level: int) -> np.ndarray:
    """Return `grey` with `black_level` mapped linearly to 0, and 255 unchanged."""
    gain = 255 / (255 - black_level)
    return cv2.addWeighted(grey, gain, grey, 0, -gain * black_level) if black_level else grey


def is_photograph(images: Sequence[np.ndarray]) -> bool:
    """Return whether `images` have a flat histogram and lack the white corners of a drawing."""
    greys = list(map(to_greyscale, images))
    if all(grey[[0, -1]][:, [0, -1]].min() >= FRAME_THRESHOLD for grey in greys):
        return False
    counts = sum(np.bincount(grey.ravel() // 16, minlength=16) for grey in greys)
    return bool(np.sort(counts)[-DOMINANT_BIN_COUNT:].sum() < MIN_DOMINANT_FRACTION * np.sum(counts))


def has_colour(pixels: np.ndarray) -> bool:
    if pixels.ndim == 2:
        return False
    red, green, blue = cv2.split(pixels)
    chroma = cv2.max(cv2.max(cv2.absdiff(red, green), cv2.absdiff(green, blue)), cv2.absdiff(red, blue))
    return cv2.countNonZero(cv2.compare(chroma, MIN_CHROMA, cv2.CMP_GT)) >= MIN_COLOURED_PIXELS


def _sample_rectangle(pixels: np.ndarray, inset: float) -> np.ndarray:
    """Return RGB samples, shape (N, 3), from the rectangle that is `inset` of the side inside the border."""
    y, x = (int(side * inset) for side in pixels.shape[:2])
    row_step, column_step = (max(1, side // SAMPLES_PER_SIDE) for side in pixels.shape[:2])
    rows, columns = slice(y, ~y, row_step), slice(x, ~x, column_step)
    samples = np.concatenate([pixels[y, columns], pixels[~y, columns], pixels[rows, x], pixels[rows, ~x]])
    return samples if samples.ndim == 2 else samples[:, None].repeat(3, axis=1)
