"""Round, pointed and other shaped frames: a convex outline that encloses the content of every panel."""

from collections.abc import Sequence
from dataclasses import replace
from math import log
from typing import NamedTuple

import cv2
import numpy as np

from ...images.arrays import to_rgb
from .crops import LINE_CONTRAST, Colour, Crops, crop_box, fill_mask, select_background, threshold_foreground
from .geometry import Box
from .page import KERNEL_3X3

SHAPE_SIDE = 32  # px, at which outlines are compared
MIN_SHAPE_OVERLAP, MAX_ASPECT_DIFFERENCE = 0.9, 0.12
MIN_HULL_COVERAGE = 0.9  # of a convex outline's perimeter is drawn
MIN_OUTLINE_SIDE = 20  # px
FRAME_RATIO = 1.15  # of a frame's extent to that of any figure
SIZE_TOLERANCE = 0.12  # relative, between the outlines of one block
MAX_OUTSIDE_EXTENT = 0.35  # of the outline's extent: a label or speck may lie outside it
MAX_STROKE_DEPTH = 0.09  # of the outline's shorter side
MAX_STROKE_COVERAGE = 0.25  # of the pixels at one depth, past the stroke


class Outline(NamedTuple):
    box: Box
    hull: np.ndarray  # convex polygon, shape (N, 1, 2)
    shape: np.ndarray  # bool (SHAPE_SIDE, SHAPE_SIDE): the filled hull, stretched
    has_content: bool

    @property
    def is_pointed(self) -> bool:
        """Whether the outline is a rectangle with a point or curve at one side, as in Raven's booklets."""
        is_mirrored = np.mean(self.shape == self.shape[::-1]) > MIN_SHAPE_OVERLAP
        sides = sorted((self.shape[:, 1].mean(), self.shape[:, -2].mean()))
        return bool(
            is_mirrored and sides[0] < 0.5 and sides[1] > MIN_SHAPE_OVERLAP and self.shape.mean() > 0.8
        )

    def is_similar_to(self, other: "Outline") -> bool:
        aspects = self.box.width / self.box.height, other.box.width / other.box.height
        overlap = float(np.mean(self.shape & other.shape) / np.mean(self.shape | other.shape))
        return overlap > MIN_SHAPE_OVERLAP and abs(log(aspects[0] / aspects[1])) < MAX_ASPECT_DIFFERENCE


def remove_shaped_frames(
    context: Crops, choices: Crops | None, placeholder: np.ndarray | None
) -> list[Crops]:
    """Return both groups without an enclosing outline that is a frame and not part of the figures.

    It is a frame if the image of the missing cell, `placeholder`, has it too, or if only one group has it.
    """
    groups = [context, choices] if choices else [context]
    outlines = [[find_outline(image, group.background) for image in group.images] for group in groups]
    shared = list(map(find_shared_outlines, outlines))
    gap = None if placeholder is None else find_outline(placeholder, context.background)
    is_frame = [bool(own and gap and gap.is_similar_to(own[0])) for own in shared]
    if choices and shared[0] and shared[1] and shared[0][0].is_similar_to(shared[1][0]):
        is_pointed = shared[0][0].is_pointed
        removed = [
            remove_outlines(*pair, not is_pointed)
            for pair in zip(groups, shared)
            if is_frame[0] or is_pointed
        ]
        if removed and all(removed):
            return [group for group in removed if group]
        return (
            groups
            if context.is_anchored and choices.is_anchored
            else list(map(_crop_to_outlines, groups, shared))
        )
    results = []
    for index, (group, own) in enumerate(zip(groups, shared)):
        if own and choices and not is_frame[index] and (index or not group.is_anchored):
            others = [outline for outline in outlines[1 - index] if outline]
            is_larger = own[0].box.extent > FRAME_RATIO * max(
                (other.box.extent for other in others), default=0
            )
            is_nested = sum(other.has_content for other in others) > len(outlines[1 - index]) / 2
            is_frame[index] = not any(map(own[0].is_similar_to, others)) and (is_larger or not is_nested)
        interior = remove_outlines(group, own, False) if is_frame[index] else None
        results.append(replace(interior, is_padded=True) if interior else group)
    return results


def find_outline(image: np.ndarray, background: Colour) -> Outline | None:
    """Return the convex contour that encloses the content of `image`, if there is one."""
    return _find_closed_outline(image, background, 1) or _find_closed_outline(image, background, 2)


def _find_closed_outline(image: np.ndarray, background: Colour, radius: int) -> Outline | None:
    """Return the outline after closing gaps of up to twice `radius` px."""
    mask = threshold_foreground(image, background, 2 * LINE_CONTRAST)
    closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, KERNEL_3X3, iterations=radius)
    contours = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if not contours:
        return None
    *others, contour = sorted(contours, key=lambda contour: cv2.contourArea(cv2.convexHull(contour)))
    box, hull = Box.from_rect(*cv2.boundingRect(contour)), cv2.convexHull(contour)
    is_on_hull = cv2.polylines(np.zeros_like(mask), [hull], True, 255) > 0
    if (
        min(box.size) < MIN_OUTLINE_SIDE
        or cv2.dilate(mask, KERNEL_3X3, iterations=2)[is_on_hull].mean() < 255 * MIN_HULL_COVERAGE
        or any(max(cv2.boundingRect(other)[2:]) > MAX_OUTSIDE_EXTENT * box.extent for other in others)
    ):
        return None
    filled = cv2.fillConvexPoly(np.zeros_like(mask), hull, 255)
    shape = cv2.resize(box.slice_image(filled), (SHAPE_SIDE, SHAPE_SIDE), interpolation=cv2.INTER_AREA) > 127
    interior = image[_measure_depth(hull, mask.shape) > MAX_STROKE_DEPTH * min(box.size) + 1]
    return Outline(
        box, hull, shape, bool(len(interior) and np.ptp(interior, axis=0).max() > 4 * LINE_CONTRAST)
    )


def find_shared_outlines(outlines: Sequence[Outline | None]) -> list[Outline]:
    """Return `outlines` if all exist, are congruent and mostly have content; else an empty list."""
    found = [outline for outline in outlines if outline]
    pointed = [outline for outline in found if outline.is_pointed]
    if len(pointed) > 0.6 * len(outlines):  # the others are broken or touch a label
        return [outline if outline and outline.is_pointed else pointed[0] for outline in outlines]
    if len(found) < max(len(outlines), 2) or np.mean([outline.has_content for outline in found]) < 0.6:
        return []
    extents = [outline.box.extent for outline in found]
    is_congruent = max(extents) < (1 + SIZE_TOLERANCE) * min(extents) and all(
        map(found[0].is_similar_to, found)
    )
    return found if is_congruent else []


def _crop_to_outlines(crops: Crops, outlines: Sequence[Outline], margin: float = 0.1) -> Crops:
    """Return `crops` centred on their `outlines`, with `margin` of the outline's extent on each side."""
    size = np.add(outlines[0].box.size, 2 * margin * outlines[0].box.extent)
    images = []
    for image, outline in zip(crops.images, outlines):
        inside = cv2.dilate(
            cv2.fillConvexPoly(np.zeros(image.shape[:2], np.uint8), outline.hull, 255), KERNEL_3X3
        )
        fill_mask(image := image.copy(), inside == 0, crops.background)
        images.append(crop_box(image, Box.from_centre(outline.box.centre, size), crops.background))
    return replace(crops, images=images, is_anchored=True)


def remove_outlines(crops: Crops, outlines: Sequence[Outline], must_be_detached: bool) -> Crops | None:
    """Return the interiors of `outlines`, or None if `must_be_detached` and the content touches them."""
    depths = [_measure_depth(outline.hull, image.shape[:2]) for image, outline in zip(crops.images, outlines)]
    limit = round(MAX_STROKE_DEPTH * min(outlines[0].box.size)) + 2
    background = select_background(
        np.concatenate([to_rgb(i)[d == limit] for i, d in zip(crops.images, depths)])
    )
    coverage = np.array(
        [
            np.bincount(
                depth.ravel(), threshold_foreground(image, background, 2 * LINE_CONTRAST).ravel() > 0
            )[: limit + 1]
            / np.maximum(np.bincount(depth.ravel())[: limit + 1], 1)
            for image, depth in zip(crops.images, depths)
        ]
    )
    is_stroke = np.median(coverage, axis=0)[:-1] > MAX_STROKE_COVERAGE
    stroke_depth = min(int(np.flatnonzero(is_stroke).max(initial=0)) + 2, limit - 1)
    if must_be_detached and np.mean(coverage[:, stroke_depth + 1] > 0.01) > 0.5:
        return None
    images = [image.copy() for image in crops.images]
    for image, depth in zip(images, depths):
        fill_mask(image, depth <= stroke_depth, background)
    return _crop_to_outlines(replace(crops, images=images, background=background), outlines, 0)


def _measure_depth(hull: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """Return each pixel's distance in whole px from the outside of `hull`."""
    filled = cv2.fillConvexPoly(np.zeros((shape[0] + 2, shape[1] + 2), np.uint8), hull + 1, 255)
    return np.rint(cv2.distanceTransform(filled, cv2.DIST_L2, 5)[1:-1, 1:-1]).astype(np.intp)
