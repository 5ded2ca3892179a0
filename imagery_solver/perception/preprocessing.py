"""Normalisation of a grid's panels: square, bounded in size, grey if monochrome, without dividers."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from ..imagery.morphology import dilate_mask, fill_holes, make_square_kernel
from ..images.arrays import crop_or_pad, limit_image_size, resize_image, to_greyscale
from .colours import MIN_CHROMA, MIN_COLOURED_PIXELS
from .foreground import MIN_SOLID_DARKNESS, MIN_TINT_DARKNESS

MAX_SIDE = 320  # pixels: a larger panel shows no more
EDGE_BLUR_WIDTH = 5  # pixels: the kernel that covers a line's antialiased edge
SATURATED_FRACTION = 0.95  # of the greatest darkness
MIN_BRIGHT_LEVEL = 170  # the grey level of a colour that hardly shows in lightness
CHROMA_BLOCK_SIZE = 4  # pixels over which JPEG blurs colour

MAX_DIVIDER_LEVEL = 200  # grey level
MAX_DIVIDER_WIDTH = 1 / 40  # of the panel's side
MAX_DIVIDER_COUNT = 3  # in each direction: a divider and two sides of a frame
FRAME_INSET = 1 / 32  # of the panel's side: a frame lies within this of the edge
DIVIDER_LEVEL_TOLERANCE = 24  # grey levels by which a divider differs between panels
MAX_HAIRLINE_LEVEL = 8  # the grey level of a hairline that is not blurred
MIN_BACKGROUND_FRACTION = 0.2  # of a divider's length must have background beside it


class NormalizedPanels:
    """`panels` is one array of the `originals`, shape (panel, side, side) or (panel, side, side, 3)."""

    def __init__(self, originals: Sequence[np.ndarray]) -> None:
        self._original_size = originals[0].shape[:2]
        side = max(self._original_size)
        if side > MAX_SIDE or side > min(self._original_size):
            originals = [limit_image_size(crop_or_pad(panel, (side, side)), MAX_SIDE) for panel in originals]
        self.panels = np.array(originals)
        self.side = self.panels.shape[1]
        self._tint: np.ndarray | None = None
        if self.has_colours and _has_one_colour(self.panels):
            self._remove_tint()
        self._dividers = None if self.has_colours else erase_dividers(self.panels)

    def _remove_tint(self) -> None:
        # JPEG keeps lightness sharp and blurs colour, but a bright colour hardly shows in lightness.
        greys = self.greys
        darkness = ~(greys if greys.min() < MIN_BRIGHT_LEVEL else self.panels.min(axis=3))
        is_saturated = darkness >= SATURATED_FRACTION * darkness.max()
        self._tint = np.median(~self.panels[is_saturated], axis=0)
        stretched = np.arange(256) * 255 / np.median(darkness[is_saturated])
        self.panels = ~stretched.clip(0, 255).round().astype(np.uint8)[darkness]

    @property
    def has_colours(self) -> bool:
        return self.panels.ndim == 4

    @property
    def greys(self) -> np.ndarray:
        if not self.has_colours:
            return self.panels
        return to_greyscale(self.panels.reshape(-1, self.side, 3)).reshape(-1, self.side, self.side)

    def is_outlined(self, panel_indices: Iterable[int]) -> bool:
        """Return whether every pale or coloured region of these panels lies within a black contour."""
        for index in panel_indices:
            channels = self.panels[index].reshape(self.side, self.side, -1)
            enclosed = fill_holes(~channels.max(axis=2) > MIN_SOLID_DARKNESS)
            is_tinted = ~channels.min(axis=2) > MIN_TINT_DARKNESS
            outside = is_tinted & ~dilate_mask(enclosed, make_square_kernel(EDGE_BLUR_WIDTH))
            if np.count_nonzero(outside) > MIN_COLOURED_PIXELS * self.side:
                return False
        return True

    def denormalize_image(self, image: np.ndarray) -> np.ndarray:
        """Return the square `image` with the size, colour and dividers of the original panels."""
        if self._dividers is not None:
            image = np.minimum(image, cv2.resize(self._dividers, image.shape))
        if self._tint is not None:
            image = ~np.rint(~image[..., None] / 255 * self._tint).astype(np.uint8)
        return crop_or_pad(resize_image(image, max(self._original_size) / len(image)), self._original_size)


def _has_one_colour(panels: np.ndarray) -> bool:
    """Return whether every region of the RGB `panels` is a tint of one colour."""
    stack, scale = panels.reshape(-1, panels.shape[2], 3), 1 / CHROMA_BLOCK_SIZE
    darkness = ~cv2.resize(stack, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA).reshape(-1, 3)
    peaks = np.maximum(np.maximum(darkness[:, 0], darkness[:, 1]), darkness[:, 2])
    foreground = darkness[peaks > MIN_CHROMA].astype(np.float32)
    if not len(foreground):
        return False
    colour = np.median(darkness[peaks >= SATURATED_FRACTION * peaks.max()], axis=0)
    channel = int(colour.argmax())
    is_other = (
        np.abs(foreground - foreground[:, [channel]] * (colour / colour[channel])).max(axis=1) > MIN_CHROMA
    )
    return CHROMA_BLOCK_SIZE**2 * np.count_nonzero(is_other) < MIN_COLOURED_PIXELS * panels.shape[1]


def erase_dividers(panels: np.ndarray) -> np.ndarray:
    """Erase, in place, thin lines that cross all square grey `panels` from edge to edge.

    Return those lines, drawn on one blank panel.
    """
    side = panels.shape[1]
    dividers = np.full((side, side), 255, np.uint8)
    inset, max_width = max(1, int(FRAME_INSET * side)), max(2, round(MAX_DIVIDER_WIDTH * side))
    for view, output in ((panels, dividers), (panels.swapaxes(1, 2), dividers.T)):
        if min(view[0, inset].tolist()) >= MAX_DIVIDER_LEVEL:
            continue
        columns = np.flatnonzero(view[0, inset:-inset:4].max(axis=0) < MAX_DIVIDER_LEVEL)
        if not 0 < len(columns) <= MAX_DIVIDER_COUNT * max_width:
            continue
        levels = view[:, inset:-inset:4, columns].max(axis=1)
        lightest = levels.max(axis=0)
        is_uniform = 2 * np.count_nonzero(lightest - levels < DIVIDER_LEVEL_TOLERANCE, axis=0) > len(view)
        columns = columns[(lightest < MAX_DIVIDER_LEVEL) & is_uniform]
        for column in columns.tolist():
            # A hairline has a sharp edge, and may lie under a wider line that must stay.
            is_blurred = (np.abs(columns - column) == 1).any() or levels.min() > MAX_HAIRLINE_LEVEL
            level = view[:, inset:-inset, column].max()
            if _erase_column(view, column, max_width if is_blurred else 1, inset):
                output[:, column] = level
    return dividers


def _erase_column(panels: np.ndarray, column: int, offset: int, inset: int) -> bool:
    """Replace `column` by the pixels `offset` away, if those are mostly background. Return whether it was."""
    side = panels.shape[2]
    left, right = panels[:, :, max(column - offset, 0)], panels[:, :, min(column + offset, side - 1)]
    # A stroke that crosses the divider is dark on both sides of it.
    beside = right if column < inset else left if column >= side - inset else np.maximum(left, right)
    if np.count_nonzero(beside >= MAX_DIVIDER_LEVEL) <= MIN_BACKGROUND_FRACTION * beside.size:
        return False
    panels[:, :, column] = beside
    if offset > 1:  # a blurred line has a pale fringe
        fringe = panels[:, :, max(column - 2, 0) : column + 3]
        np.maximum(fringe, beside[..., None], out=fringe, where=fringe >= MAX_DIVIDER_LEVEL)
    return True
