"""A panel's foreground, cropped and rescaled to the working stroke width."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from .contours import Contours, find_borders, refine_contours
from .stroke_width import estimate_stroke_widths
from .styles import STROKE_WIDTH

CROP_MARGIN = 2  # px around the bounding box, for antialiased edges
PADDING = 4  # px of background around the crop
MIN_CONTRAST = 64  # grey levels between foreground and background
MAX_STROKE_WIDTH = 150.0
MAX_PROBE_RATIO = 1.5  # of the maximum stroke width, so that a solid region measures clearly more
MIN_STROKE_WIDTH = 2.2  # panel px; styles are indistinguishable below it
SMALL_PANEL_SIDE = 150  # px; in a smaller panel, a thin line is more likely a contour than a stroke
UNSHARP_WEIGHT = 0.7  # of the unsharp mask applied after upsampling
UNSHARP_SIGMA = 0.7  # panel px
MAX_BORDER_COUNT = 700  # components and holes; twenty marker strokes have about 400
MAX_CONTOUR_LENGTH = 3000  # stroke widths
MIN_EXTENT = 5.5  # stroke widths; a smaller component is a solid shape
SCALE_TOLERANCE = 0.08  # a scale factor this close to 1 needs no resampling


@dataclass(frozen=True)
class Foreground:
    darkness: np.ndarray  # uint8, shape (H, W), 0 for background
    borders: list[np.ndarray]
    contours: Contours
    stroke_width: float  # working px, close to STROKE_WIDTH
    origin: complex  # panel coordinates of pixel (0, 0)
    scale: float  # working px per panel px

    def to_panel_coordinates(self, point: complex) -> complex:
        return self.origin + point / self.scale


def iterate_foregrounds(grey: np.ndarray) -> Iterator[Foreground]:
    """Yield the rescaled foreground of uint8 `grey` for each candidate stroke width, most likely first."""
    foreground_level, background_level = cv2.minMaxLoc(grey)[:2]
    if background_level - foreground_level < MIN_CONTRAST:
        return
    x, y, width, height = cv2.boundingRect(
        cv2.compare(grey, (foreground_level + background_level) / 2, cv2.CMP_LT)
    )
    left, top = max(x - CROP_MARGIN, 0), max(y - CROP_MARGIN, 0)
    crop = grey[top : y + height + CROP_MARGIN, left : x + width + CROP_MARGIN]
    stretched = cv2.convertScaleAbs(
        crop,
        alpha=-255 / (background_level - foreground_level),
        beta=255 * background_level / (background_level - foreground_level),
    )
    darkness = cv2.copyMakeBorder(stretched, *[PADDING] * 4, cv2.BORDER_CONSTANT, value=0)
    origin = complex(left - PADDING, top - PADDING)

    borders = find_borders(darkness)
    if not 0 < len(borders) <= MAX_BORDER_COUNT:
        return
    contours, extent = refine_contours(darkness, borders), max(width, height)
    min_width = MIN_STROKE_WIDTH if max(grey.shape) >= SMALL_PANEL_SIDE else 2 * MIN_STROKE_WIDTH
    max_width = min(extent / MIN_EXTENT, MAX_STROKE_WIDTH)
    for stroke_width in estimate_stroke_widths(darkness, contours, MAX_PROBE_RATIO * max_width):
        if min_width <= stroke_width < max_width and len(contours.points) < MAX_CONTOUR_LENGTH * stroke_width:
            yield from _rescale_foreground(Foreground(darkness, borders, contours, stroke_width, origin, 1.0))


def _rescale_foreground(foreground: Foreground) -> Iterator[Foreground]:
    scale = STROKE_WIDTH / foreground.stroke_width
    if abs(scale - 1) < SCALE_TOLERANCE:
        yield foreground
        return
    interpolation = cv2.INTER_AREA if scale < 0.5 else cv2.INTER_CUBIC
    darkness = cv2.resize(foreground.darkness, None, fx=scale, fy=scale, interpolation=interpolation)
    if scale > 1:  # sharpen the edges that upsampling blurs
        blurred = cv2.GaussianBlur(darkness, (0, 0), UNSHARP_SIGMA * scale)
        darkness = cv2.addWeighted(darkness, 1 + UNSHARP_WEIGHT, blurred, -UNSHARP_WEIGHT, 0)
    if borders := find_borders(darkness):
        origin = foreground.origin + (0.5 / scale - 0.5) * (1 + 1j)
        yield Foreground(darkness, borders, refine_contours(darkness, borders), STROKE_WIDTH, origin, scale)
