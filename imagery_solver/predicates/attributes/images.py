"""Attributes of a layer as an image."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from operator import methodcaller

import numpy as np

from ...imagery.bitmaps import Bitmap
from ...perception.segmentation.overlays import PartLayer
from ...perception.segmentation.regions import ImageLayer
from ...perception.segmentation.registered import RegisteredLayer
from ..registry import measurement
from ..values import BitmapValues, NumericValues, RegisteredImageValues, SetValues, pack_bits
from .image_transforms import RIGID_MASK_TRANSFORMS, WHOLE_PANEL_TRANSFORMS, MaskTransform, fit_transforms
from .transforms import RIGID_TRANSFORMS

# The transforms that set operations on registered images are composed with.
REGISTERED_TRANSFORM_NAMES = (
    "quarter_turn",
    "half_turn",
    "three_quarter_turn",
    "mirror_left_right",
    "mirror_top_bottom",
)
AREA_ERROR, MIN_AREA_ERROR = 0.03, 0.05  # of the area, plus percent of the panel


def _lift_to_bitmaps(transform: MaskTransform) -> Callable[[Bitmap], Bitmap]:
    return cache(lambda bitmap: Bitmap.of(transform(bitmap.ink)))


def _fit_grid_transforms(layer: ImageLayer) -> dict[str, MaskTransform]:
    """Fit transforms to the first two adjacent observed cells in a row, and in a column."""
    cells, observed_count = layer.foreground.cell_panels, layer.foreground.observed_count
    transforms: dict[str, MaskTransform] = {}
    for suffix, lines in () if cells is None else (("", cells), ("_down", cells.T)):
        pairs = [pair for line in lines for pair in pairwise(line) if observed_count not in pair]
        for first, second in pairs[:1]:
            fitted = fit_transforms(layer.bitmaps[first].ink, layer.bitmaps[second].ink)
            transforms |= {name + suffix: transform for name, transform in fitted.items()}
    return transforms


@measurement(of="ink", name="ink")
def collect_bitmaps(layer: ImageLayer) -> BitmapValues:
    """The layer as an image."""
    transforms = dict(RIGID_MASK_TRANSFORMS) if layer.is_transformable else {}
    if layer.kind == "panel":
        transforms |= WHOLE_PANEL_TRANSFORMS | _fit_grid_transforms(layer)
    return BitmapValues(
        layer.bitmaps, {name: _lift_to_bitmaps(transform) for name, transform in transforms.items()}
    )


@measurement(of="registered", name="drawing")
def collect_registered_images(layer: RegisteredLayer) -> RegisteredImageValues:
    """The layer as an image, whatever its offset, scale along each axis and stroke width."""
    names = () if layer.kind == "fills" else REGISTERED_TRANSFORM_NAMES
    transforms = {name: methodcaller("apply_rigid", RIGID_TRANSFORMS[name]) for name in names}
    return RegisteredImageValues(np.array(layer.images), transforms)


@measurement(of="ink", name="area")
def measure_area(layer: ImageLayer) -> NumericValues | None:
    """The percentage of the panel that the layer covers."""
    if layer.kind not in ("panel", "silhouette", "solid_ink"):
        return None
    percentages = 100 * np.count_nonzero(layer.masks, axis=(1, 2)) / layer.masks[0].size
    tolerance = MIN_AREA_ERROR + AREA_ERROR * percentages[: layer.foreground.observed_count].mean()
    return NumericValues(percentages, tolerance, "{:.1f}%".format)


@measurement(of="parts", name="members")
def collect_parts(layer: PartLayer) -> SetValues:
    """The set of overlaid parts that a panel has."""
    return SetValues(pack_bits(layer.present), [""] * layer.present.shape[1])
