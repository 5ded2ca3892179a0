"""Layers that are images: the whole foreground, and its parts by width, colour, half and region."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

import cv2
import numpy as np

from ...imagery.bitmaps import Bitmap
from ...imagery.morphology import dilate_mask, erode_mask, make_disc_kernel, make_square_kernel, open_mask
from ..foreground import WORKING_SIDE, Foreground
from ..layers import Layer
from .orbits import split_into_orbits
from .overlays import find_part_layers

MIN_BODY_WIDTH = 0.16 * WORKING_SIDE  # a narrower solid region is attached to a body
# Widths of the kernels that remove the edge of a body, an outline, and the shared background.
BODY_MARGIN, OUTLINE_MARGIN, BACKGROUND_MARGIN = WORKING_SIDE / 12, 0.06 * WORKING_SIDE, 5
MIN_LAYER_AREA = 0.0024 * WORKING_SIDE**2  # a layer with less in every panel is blank
MIN_COVERAGE = 80  # of 255, for a downscaled pixel to be foreground


@dataclass(eq=False)
class ImageLayer(Layer):
    masks: np.ndarray  # (panel, row, column), at the working size
    foreground: Foreground
    bitmap_side: int
    is_transformable: bool = True  # whether it may be rotated or mirrored about the panel's centre
    background: np.ndarray | None = None  # what was removed from `masks` because every cell has it
    subject: ClassVar[str] = "ink"

    @cached_property
    def bitmaps(self) -> np.ndarray:
        """An object array. Equal masks share one bitmap, and so all that is cached about it."""
        keys = [np.packbits(mask).tobytes() for mask in self.masks]
        bitmaps = {
            key: Bitmap.of(_downscale_mask(mask, self.bitmap_side))
            for key, mask in dict(zip(keys, self.masks)).items()
        }
        return np.array([bitmaps[key] for key in keys])


def _downscale_mask(mask: np.ndarray, side: int) -> np.ndarray:
    """Resize `mask` so that thin lines survive. Exact halving is many times faster than any other ratio."""
    if len(mask) == side:
        return mask
    doubled = cv2.resize(mask.view(np.uint8) * np.uint8(255), (2 * side, 2 * side))
    return cv2.resize(doubled, (side, side), interpolation=cv2.INTER_AREA) > MIN_COVERAGE


def find_image_layers(foreground: Foreground, bitmap_side: int) -> list[Layer]:
    """Return the panels as whole images, without the shared background, and as sets of overlaid parts."""
    masks, observed_count = foreground.masks, foreground.observed_count
    if foreground.is_hatched:
        return []
    layers: list[Layer] = [ImageLayer("panel", masks, foreground, bitmap_side)]
    background = np.logical_and.reduce(masks[:observed_count])
    if observed_count > 3 and np.count_nonzero(background) > MIN_LAYER_AREA / 2:
        changing = masks & ~dilate_mask(background, make_square_kernel(BACKGROUND_MARGIN))
        layers.append(ImageLayer("changing_ink", changing, foreground, bitmap_side, background=background))
    return [*layers, *find_part_layers(foreground)]


def find_region_layers(foreground: Foreground, bitmap_side: int) -> list[Layer]:
    """Return the silhouette, the interior, and each partition with foreground in two layers or more."""
    masks = foreground.masks
    layers: list[Layer] = []
    interiors = erode_mask(foreground.silhouettes, make_disc_kernel(OUTLINE_MARGIN))
    if (interiors & ~masks).any():
        layers.append(ImageLayer("silhouette", foreground.silhouettes, foreground, bitmap_side))
        if (interiors & masks).any() and not foreground.is_hatched:
            layers.append(ImageLayer("interior", masks & interiors, foreground, bitmap_side))
    for partition in () if foreground.is_hatched else _iterate_partitions(foreground, bitmap_side):
        areas = [max(map(np.count_nonzero, layer.masks[: foreground.observed_count])) for layer in partition]
        if sum(area > MIN_LAYER_AREA for area in areas) > 1:
            layers += partition
    return layers


def _iterate_partitions(foreground: Foreground, bitmap_side: int) -> Iterator[list[ImageLayer]]:
    masks, solid, observed_count = foreground.masks, foreground.solid, foreground.observed_count
    build_layer = partial(ImageLayer, foreground=foreground, bitmap_side=bitmap_side)
    build_fixed_layer = partial(build_layer, is_transformable=False)
    yield [build_layer("solid_ink", solid), build_layer("thin_ink", masks & ~solid)]
    yield [
        build_layer("coloured_ink", plane.masks, words={"colour": plane.name}) for plane in foreground.planes
    ]
    # Erosion by the inscribed square is much faster than by the disc, and rules most problems out.
    if all(
        erode_mask(mask, make_square_kernel(MIN_BODY_WIDTH / 1.5)).any() for mask in solid[:observed_count]
    ):
        bodies = open_mask(solid, make_disc_kernel(MIN_BODY_WIDTH))
        if bodies[:observed_count].any(axis=(1, 2)).all():
            covered = dilate_mask(
                np.logical_or.reduce(bodies[:observed_count]), make_square_kernel(BODY_MARGIN)
            )
            yield [build_fixed_layer("bodies", bodies), build_fixed_layer("outskirts", masks & ~covered)]
    left = np.arange(WORKING_SIDE) < WORKING_SIDE / 2
    for halves in ({"top": left[:, None], "bottom": ~left[:, None]}, {"left": left, "right": ~left}):
        yield [build_fixed_layer(f"{name}_half", masks & half) for name, half in halves.items()]
    orbits = list(split_into_orbits(foreground))
    distances = ["nearest to", *(f"in ring {n + 2} round" for n in range(len(orbits) - 2)), "farthest from"]
    yield [
        build_layer("ring", masks, words={"number": str(number), "distance": distance})
        for number, (masks, distance) in enumerate(zip(orbits, distances), 1)
    ]
