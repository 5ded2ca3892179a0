"""Normalise a problem's panels to one size, with a dark foreground on a white background."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from os import PathLike
from statistics import median_high
from typing import Any, NamedTuple, TypeAlias

import cv2
import numpy as np

from ..errors import InputError
from ..limits import MAX_CONTOURS, MAX_PANELS, MIN_PANEL_SIDE, WORKING_PANEL_SIDE
from .arrays import crop_or_pad, resize_image, to_greyscale, to_rgb
from .background import (
    Background,
    estimate_background,
    estimate_black_level,
    has_colour,
    has_white_background,
    is_photograph,
    measure_frame_widths,
    stretch_contrast,
)
from .decoding import DecodedImage, ImageSource, decode_image, resolve_encoding

PanelLike: TypeAlias = ImageSource
Panels: TypeAlias = tuple[np.ndarray, ...]

CROP_TOLERANCE = 0.12  # a smaller relative size difference is uneven cropping, not another scale
NO_FRAME = (0, 0, 0, 0)
_get_memory_layout = attrgetter("shape", "dtype", "flags.c_contiguous")


class NormalizedProblem(NamedTuple):
    examples: Panels
    queries: Panels
    is_inverted: bool  # whether the examples were given with a light foreground


def normalize_problem(examples: Iterable[PanelLike], queries: Iterable[PanelLike] = ()) -> NormalizedProblem:
    """Normalise `examples` together, then each of `queries` to the examples' size.

    The results are contiguous uint8 arrays of shape (H, W), or RGB (H, W, 3) where there is colour.
    A query affects no other panel.
    """
    examples, queries = to_panel_list(examples), to_panel_list(queries)
    if not examples:
        return NormalizedProblem((), (), False)
    if (count := len(examples) + len(queries)) > MAX_PANELS:
        raise InputError(f"{count} panels are over the limit of {MAX_PANELS} in a problem")
    if _are_normalized(examples):
        decoded, panels, normalizer, is_inverted = [], tuple(examples), _Normalizer(examples[0].shape), False
    else:
        decoded = [decode_image(panel, WORKING_PANEL_SIDE) for panel in examples]
        images, is_inverted = resolve_encoding(decoded)
        panels, normalizer = _normalize_images(images)
        is_inverted ^= normalizer.background.is_inverted
    return NormalizedProblem(
        panels, tuple(normalizer.normalize_query(q, decoded) for q in queries), is_inverted
    )


def normalize_panels(panels: Iterable[PanelLike]) -> Panels:
    return normalize_problem(panels).examples


def normalize_panel(panel: PanelLike) -> np.ndarray:
    return normalize_panels([panel])[0]


def to_panel_list(panels: Iterable[PanelLike]) -> list[Any]:
    """Return `panels` as a list. Raise InputError for a single path or a non-iterable."""
    if isinstance(panels, str | bytes | PathLike) or not hasattr(panels, "__iter__"):
        raise InputError(f"expected a list of panels, got {panels!r:.60}; load() reads a whole problem")
    return list(panels)


@dataclass(frozen=True)
class _Normalizer:
    """The normalisation parameters that a problem's panels share."""

    size: tuple[int, ...]
    background: Background = Background()  # noqa: RUF009
    black_level: int = 0
    frame_widths: tuple[int, int, int, int] = NO_FRAME  # px at the left, top, right and bottom

    def finish_panel(self, image: np.ndarray, is_coloured: bool) -> np.ndarray:
        """Set the channels, contrast and size of `image`, whose background is white, and erase its frame."""
        image = to_rgb(image) if is_coloured else stretch_contrast(to_greyscale(image), self.black_level)
        panel = _fit_to_size(image, self.size)
        if any(self.frame_widths):
            left, top, right, bottom = self.frame_widths
            interior = np.s_[top:-bottom, left:-right]
            framed, panel = panel, np.full_like(panel, 255)
            panel[interior] = framed[interior]
        _validate_contour_count(panel)
        return panel

    def normalize_query(self, query: Any, examples: Sequence[DecodedImage]) -> np.ndarray:
        if _are_normalized([query]) and self == _Normalizer(query.shape):
            return query
        pixels = resolve_encoding([*examples, decode_image(query, WORKING_PANEL_SIDE)])[0][-1]
        background, normalizer = estimate_background([pixels]), self
        # A query may have another background than the examples, but a uniform fill is not a background.
        if background and not background.is_similar_to(self.background):
            has_foreground = background.is_white or np.ptp(to_greyscale(pixels)) > 127
            normalizer = _Normalizer(self.size, background) if has_foreground else self
        pixels = normalizer.background.normalize_image(pixels)
        return normalizer.finish_panel(pixels, has_colour(pixels))


def _validate_contour_count(panel: np.ndarray) -> None:
    mask = cv2.threshold(to_greyscale(panel), 127, 255, cv2.THRESH_BINARY_INV)[1]
    if (count := len(cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0])) > MAX_CONTOURS:
        raise InputError(
            f"a panel has {count:,} figures and holes, over the limit of {MAX_CONTOURS:,}: "
            "it looks like a photograph or noise, not a drawing"
        )


def _are_normalized(panels: Sequence[Any]) -> bool:
    shape = getattr(panels[0], "shape", ())
    return (
        len(shape) == 2
        and MIN_PANEL_SIDE <= min(shape) <= max(shape) <= WORKING_PANEL_SIDE
        and set(map(type, panels)) == {np.ndarray}
        and set(map(_get_memory_layout, panels)) == {(shape, np.dtype(np.uint8), True)}
        and has_white_background(panels)
    )


def _normalize_images(images: list[np.ndarray]) -> tuple[Panels, _Normalizer]:
    background = estimate_background(images)
    if background is None and is_photograph(images):
        raise InputError("found no uniform background: this looks like a photograph or noise, not a drawing")
    background = background or Background()
    images = [background.normalize_image(image) for image in images]
    size = _choose_common_size(images)
    widths = measure_frame_widths([_fit_to_size(image, size) for image in images])
    black_level = 0 if background.is_white else estimate_black_level(images)
    normalizer = _Normalizer(size, background, black_level, widths if all(widths) else NO_FRAME)
    is_coloured = any(map(has_colour, images))
    return tuple(normalizer.finish_panel(image, is_coloured) for image in images), normalizer


def _choose_common_size(images: Sequence[np.ndarray]) -> tuple[int, ...]:
    """Return the median (height, width), enlarged to contain the images within CROP_TOLERANCE of it."""
    size = []
    for sides in zip(*(image.shape[:2] for image in images)):
        limit = median_high(sides) * (1 + CROP_TOLERANCE)
        size.append(max(side for side in sides if side <= limit))
    return tuple(size)


def _fit_to_size(pixels: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """Return `pixels` padded to `size`, after rescaling if the difference exceeds CROP_TOLERANCE."""
    if pixels.shape[:2] == size:
        return pixels
    scale = min(size[0] / pixels.shape[0], size[1] / pixels.shape[1])
    if not 1 <= scale <= 1 + CROP_TOLERANCE:
        pixels = resize_image(pixels, scale)
    return crop_or_pad(pixels, size)
