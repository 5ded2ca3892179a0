"""A rectified sheet with its edge map and connected components.

Layout analysis uses edges, never a foreground mask, so it needs no model of the page's background colours.
"""

from functools import cached_property

import cv2
import numpy as np

from ...errors import InputError
from ...images.arrays import to_greyscale, to_rgb
from ...limits import MAX_SHEET_COMPONENTS
from .geometry import Box
from .glyphs import GlyphPatch, split_glyphs
from .rectification import estimate_homography, flatten_illumination, warp_page

MIN_EDGE_CONTRAST, MAX_NOISE_CONTRAST = 10, 60  # levels
NOISE_RATIO = 4.0  # of an edge to the 30th percentile of all steps
RINGING_RATIO, RINGING_KERNEL = 0.15, np.ones((9, 9), np.uint8)  # JPEG ringing beside a strong edge
FAINT_RATIO = 0.22  # of the strongest edge
MAX_EDGE_FRACTION = 0.6  # of a drawing's pixels
MIN_COMPONENT_EXTENT = 5  # px: the edges of a single pixel span 3
COLOUR_SAMPLE_COUNT = 48  # along the longer side
COLOUR_TOLERANCE = 10  # levels
MIN_BACKGROUND_FRACTION = 0.12  # of a drawing has its modal colour
KERNEL_3X3 = np.ones((3, 3), np.uint8)
NOT_A_DRAWING = "found no uniform background: this looks like a photograph or noise, not a puzzle"


class Page:
    """`pixels` is uint8, (H, W) or RGB. `edges` is 255 on both sides of each step in colour."""

    def __init__(self, pixels: np.ndarray, edges: np.ndarray | None = None) -> None:
        self.pixels, self.grey = pixels, to_greyscale(pixels)
        self.edges = detect_edges(pixels) if edges is None else edges
        self.box = Box(0, 0, *self.grey.shape[::-1])
        self.is_rectified = False

    @classmethod
    def rectify(cls, pixels: np.ndarray) -> "Page":
        """Return the page in `pixels`, with even illumination and axis-aligned rows and columns."""
        page = cls(flatten_illumination(pixels))
        colour, fraction = estimate_modal_colour(page.pixels)
        edge_count = cv2.countNonZero(page.edges)
        if not edge_count:
            raise InputError(
                "the image is blank" if np.ptp(page.grey) < 2 * MIN_EDGE_CONTRAST else NOT_A_DRAWING
            )
        if fraction < MIN_BACKGROUND_FRACTION or edge_count > MAX_EDGE_FRACTION * page.box.area:
            raise InputError(NOT_A_DRAWING)
        return page.straighten(colour)

    def straighten(self, background: tuple[int, ...]) -> "Page":
        """Return the page with axis-aligned lines, padded with the RGB colour `background`."""
        if (homography := estimate_homography(self.edges)) is None:
            return self
        page = Page(warp_page(self.pixels, homography, background))
        page.is_rectified = True
        return page

    def remove_faint_edges(self) -> "Page | None":
        """Return the page without the edges of a watermark or pattern, or None if it has few of those."""
        steps = cv2.morphologyEx(self.grey, cv2.MORPH_GRADIENT, KERNEL_3X3)
        edges = self.edges & cv2.compare(steps, FAINT_RATIO * float(steps.max()), cv2.CMP_GT)
        if cv2.countNonZero(cv2.dilate(edges, KERNEL_3X3) & self.edges) > 0.9 * cv2.countNonZero(self.edges):
            return None
        page = Page(self.pixels, edges)
        page.is_rectified = self.is_rectified
        return page

    def rotate(self, quarter_turns: int) -> "Page":
        """Return the page rotated anticlockwise."""
        return Page(*(np.ascontiguousarray(np.rot90(a, quarter_turns)) for a in (self.pixels, self.edges)))

    @cached_property
    def components(self) -> dict[Box, np.ndarray]:
        """The outer contour of each connected component of `edges`, nested ones included, by its box."""
        return find_components(self.edges)

    def split_glyphs(self, box: Box) -> GlyphPatch:
        return split_glyphs(patch if (patch := box.slice_image(self.grey)).size else self.grey[:1, :1])


def detect_edges(pixels: np.ndarray) -> np.ndarray:
    steps = cv2.morphologyEx(to_greyscale(pixels), cv2.MORPH_GRADIENT, KERNEL_3X3)
    if pixels.ndim == 3:  # at half weight, since JPEG blurs chroma
        steps = cv2.max(steps, max_channels(cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, KERNEL_3X3)) >> 1)
    noise = min(NOISE_RATIO * float(np.percentile(steps[::7, ::7], 30)), MAX_NOISE_CONTRAST)
    ringing = cv2.convertScaleAbs(cv2.dilate(steps, RINGING_KERNEL), alpha=RINGING_RATIO)
    return cv2.compare(steps, cv2.max(ringing, max(MIN_EDGE_CONTRAST, noise)), cv2.CMP_GT)


def find_components(mask: np.ndarray, min_extent: int = MIN_COMPONENT_EXTENT) -> dict[Box, np.ndarray]:
    """Return the outer contour of each connected component of the uint8 `mask`, by its bounding box."""
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = np.flatnonzero(hierarchy[0, :, 3] < 0) if contours else ()
    if len(outer) > MAX_SHEET_COMPONENTS:
        raise InputError(
            f"found {len(outer):,} connected components, over the limit of {MAX_SHEET_COMPONENTS:,}: "
            "this looks like a photograph or noise, not a puzzle"
        )
    boxes = {Box.from_rect(*cv2.boundingRect(contours[index])): contours[index] for index in outer}
    return {box: contour for box, contour in boxes.items() if box.extent >= min_extent}


def estimate_modal_colour(pixels: np.ndarray) -> tuple[tuple[int, ...], float]:
    """Return the most frequent RGB colour in `pixels`, and the fraction of them with about its grey level."""
    step = max(1, max(pixels.shape[:2]) // COLOUR_SAMPLE_COUNT)
    sample = np.ascontiguousarray(pixels[::step, ::step])
    grey = to_greyscale(sample)
    level = np.convolve(np.bincount(grey.ravel(), minlength=256), [1, 2, 3, 4, 3, 2, 1], "same").argmax()
    is_near = np.abs(grey.astype(int) - level) <= COLOUR_TOLERANCE
    return tuple(np.median(to_rgb(sample)[is_near], axis=0).astype(int).tolist()), float(is_near.mean())


def max_channels(pixels: np.ndarray) -> np.ndarray:
    if pixels.ndim == 2:
        return pixels
    red, green, blue = cv2.split(pixels)
    return cv2.max(cv2.max(red, green), blue)


def measure_contrast(pixels: np.ndarray, colour: tuple[int, ...]) -> np.ndarray:
    """Return each pixel's largest channel difference from the RGB `colour`, shape (H, W)."""
    return max_channels(cv2.absdiff(pixels, (*colour, 0)))
