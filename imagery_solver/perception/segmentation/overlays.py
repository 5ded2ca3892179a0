"""Overlaid contours, told apart because each is present or absent as a whole in every panel."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from ...imagery.morphology import make_disc_kernel, make_square_kernel
from ...imagery.registration import estimate_alignment_shifts
from ..foreground import MIN_FOREGROUND_DARKNESS, WORKING_SIDE, Foreground
from ..layers import Layer

MAX_PANEL_COUNT = 62  # the panels that cover a pixel are the bits of one integer
MAX_PART_COUNT = 24
MAX_ALIGNED_PART_COUNT = 5  # more may be the same few, misaligned
MIN_PART_AREA = 0.084 * WORKING_SIDE  # pixels
MIN_RELATIVE_AREA = 1 / 6  # of the median part: anything smaller is only a crossing of parts
MAX_MISALIGNMENT = round(0.015 * WORKING_SIDE)
RIDGE_FRACTION = 0.9  # of the darkest neighbour: such a pixel lies along the middle of a line
AMBIGUOUS_RANGE = (0.35, 0.55)  # of a pixel's greatest darkness: neither absent nor present


@dataclass(eq=False)
class PartLayer(Layer):
    present: np.ndarray  # (panel, part)
    masks: np.ndarray  # (part, row, column)
    subject: ClassVar[str] = "parts"


def find_part_layers(foreground: Foreground) -> list[Layer]:
    """Return a layer of the parts, if the panels have such. They are aligned first if that gives fewer."""
    if foreground.panel_count > MAX_PANEL_COUNT or len(foreground.planes) > 1:  # colours tell parts apart
        return []
    masks, darkness, observed_count = foreground.masks, foreground.darkness, foreground.observed_count
    signatures = _find_signatures(darkness)
    if len(signatures) > MAX_ALIGNED_PART_COUNT and any(
        shifts := estimate_alignment_shifts(darkness, MAX_MISALIGNMENT)
    ):
        aligned = _find_signatures(np.array(list(map(np.roll, darkness, shifts))))
        if len(aligned) < len(signatures):
            masks, signatures = np.array(list(map(np.roll, masks, shifts))), aligned
    if not 1 < len(signatures) <= MAX_PART_COUNT:
        return []
    observed_bits = (1 << observed_count) - 1
    signatures.sort(key=lambda signature: (not signature & observed_bits, signature & observed_bits))
    present = (np.array(signatures) >> np.arange(foreground.panel_count)[:, None] & 1).astype(bool)
    if 2 * np.count_nonzero(present[:observed_count].sum(axis=1) > 1) < observed_count:
        return []
    return [PartLayer("parts", present, np.array([masks[panels].all(axis=0) for panels in present.T]))]


def _find_signatures(darkness: np.ndarray) -> list[int]:
    """Return, per part, the bits of the panels that have it. A union of others is only their crossing."""
    darkest = darkness.max(axis=0)
    is_ridge = (darkest > RIDGE_FRACTION * cv2.dilate(darkest, make_square_kernel(3))) & (
        darkest > MIN_FOREGROUND_DARKNESS
    )
    ridges = np.flatnonzero(is_ridge)
    nearby = [cv2.dilate(panel, make_disc_kernel(3)).take(ridges) for panel in darkness]
    fractions = np.divide(nearby, darkest.take(ridges), dtype=np.float32)
    is_clear = ((fractions < AMBIGUOUS_RANGE[0]) | (fractions > AMBIGUOUS_RANGE[1])).all(axis=0)
    bits = sum((row > 0.5).astype(np.int64) << index for index, row in enumerate(fractions))
    signatures, areas = np.unique(np.compress(is_clear, bits), return_counts=True)
    parts: list[int] = []
    for signature in sorted(signatures[areas > MIN_PART_AREA].tolist(), key=int.bit_count):
        if np.bitwise_or.reduce([0] + [part for part in parts if not part & ~signature]) != signature:
            parts.append(signature)
    areas = areas[np.searchsorted(signatures, parts)]
    return [part for part, area in zip(parts, areas) if area > MIN_RELATIVE_AREA * np.median(areas)]
