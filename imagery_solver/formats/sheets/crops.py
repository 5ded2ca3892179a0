"""Cut cells out of a page, without frames or labels, and map their background to white."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from statistics import median

import cv2
import numpy as np

from ...images.arrays import to_greyscale, to_rgb
from ...images.background import estimate_background
from .blocks import Block, Source
from .evidence import PageEvidence
from .geometry import Box, X, Y, slice_border
from .page import KERNEL_3X3, Page, detect_edges, find_components, measure_contrast

Colour = tuple[int, ...]

WHITE = (255, 255, 255)
FOREGROUND_CONTRAST, LINE_CONTRAST = 40, 14  # levels from the background
MAX_FRAME_DEPTH = 0.06  # of the side, from the centre of a frame's line to its inner boundary
MAX_LINE_GAP = 0.015  # of the side, between the lines of a double frame
FRAME_MARGIN = 3  # px outside a frame's box that are searched for its line
MAX_SLANT = 0.12  # the slope of a side
MIN_LINE_COVERAGE, MIN_DASH_COVERAGE = 0.86, 0.35  # of a row of pixels: relative to the line, and absolute
REMNANT_DEPTH, CORNER_RADIUS = 0.035, 0.16  # of the side, that remnants of a frame reach
MAX_BADGE_EXTENT = 0.22  # of the side
RING_INSET = 0.04  # of the side, at which a cell's background is sampled
MIN_CORNER_FRACTION, MIN_RING_FRACTION, MIN_WHITE_FRACTION = 0.92, 0.55, 0.12
MIN_WHITE_LEVEL, MIN_LIGHT_LEVEL, MAX_DARK_LEVEL = 245, 215, 100
UNFRAMED_MARGIN = 0.1  # of the figures' extent, on each side


@dataclass(frozen=True)
class Crops:
    """The panels of one block. `is_anchored` says that their bounds are a frame's or a tile's."""

    images: list[np.ndarray]
    background: Colour
    is_anchored: bool
    pitch: float = 0.0  # px between unframed cells
    has_inner_labels: bool = False
    is_padded: bool = False  # whether the cells may have wider margins than other frames do, as in a table


def crop_frames(page: Page, boxes: Sequence[Box], labels: Sequence[Box] = ()) -> Crops:
    """Return the interior of each frame in `boxes`, with any of `labels` in it erased."""
    patches = [_straighten_frame(page, box) for box in boxes]
    level = median(float(np.median(to_greyscale(pixels)[::5, ::5])) for pixels, _ in patches)
    runs = [_find_line_ends(to_greyscale(pixels), edges, level) for pixels, edges in patches]
    # A figure along a frame looks like a second line, but only in some of the cells.
    typical = [min(sorted(own[side][-1] for own in runs)[len(runs) // 5 :]) for side in range(4)]
    tolerance = 1.5 + 0.015 * min(boxes[0].size)
    interiors, min_size = [], np.quantile([box.size for box in boxes], 0.2, axis=0)
    for box, own in zip(boxes, runs):
        limits = np.add(typical, tolerance + np.tile(box.size - min_size, 2).clip(0))
        left, top, right, bottom = (
            max((end for end in ends if end <= limit), default=inset)
            for ends, inset, limit in zip(own, typical, limits)
        )
        interiors.append(Box(box.left + left, box.top + top, box.right - right, box.bottom - bottom))
    interiors = _align_interiors(interiors)
    images = [
        interior.translate(FRAME_MARGIN - box.left, FRAME_MARGIN - box.top).slice_image(pixels).copy()
        for interior, box, (pixels, _) in zip(interiors, boxes, patches)
    ]
    background = estimate_cell_background(images)
    for image, box in zip(images, interiors):
        _erase_labels(image, box, labels, background)
    _erase_remnants(images, background)
    _erase_corner_badges(images, background)
    return Crops(images, background, True, has_inner_labels=any(map(boxes[0].contains, labels)))


def crop_figures(
    evidence: PageEvidence, block: Block, windows: Sequence[Box], labels: Sequence[Box]
) -> Crops:
    """Return the figures of each cell of the unframed `block`, and what else is in its window."""
    page, is_tiled = evidence.page, block.source is Source.TILES
    size = windows[0].size if is_tiled else (round((1 + 2 * UNFRAMED_MARGIN) * windows[0].extent),) * 2
    excluded = [*(label.expand(label.height / 3) for label in labels), *evidence.label_boxes]
    boxes, masks, samples = [Box.from_centre(window.centre, size) for window in windows], [], []
    for cell, window, box in zip(block.cells, windows, boxes):
        mask = np.zeros(size[::-1], np.uint8)
        crossing = [line for line in evidence.print.lines if not window.contains(line)]
        inner = [
            b for b in page.components if window.expand(2).contains(b) and not any(map(b.overlaps, crossing))
        ]
        for figure in (
            *cell.figures,
            *(b for b in inner if not any(label.contains(b) for label in excluded)),
        ):
            if figure in page.components:
                cv2.drawContours(
                    mask, [page.components[figure]], 0, 255, cv2.FILLED, offset=(-box.left, -box.top)
                )
            else:
                figure.translate(-box.left, -box.top).slice_image(mask)[:] = 255
        masks.append(mask := cv2.dilate(mask, KERNEL_3X3))
        samples.append(to_rgb(crop_box(page.pixels, box, None))[cv2.dilate(mask, KERNEL_3X3) > mask][::4])
    background = select_background(np.concatenate(samples)) if any(map(len, samples)) else WHITE
    crops = [crop_box(page.pixels, box, background) for box in boxes]
    for crop, mask, box in zip(crops, masks, boxes):
        fill_mask(crop, mask == 0, background)
        _erase_labels(crop, box, labels, background)
    pitch = windows[1].centre[X] - windows[0].centre[X] if block.shape[1] > 1 else 0
    return Crops(crops, background, is_tiled, pitch)


def crop_box(pixels: np.ndarray, box: Box, background: Colour | None) -> np.ndarray:
    """Return a copy of `box`, padded outside the image with `background`, or else with the nearest pixel."""
    shift = np.array([[1, 0, -box.left], [0, 1, -box.top]], float)
    border = {"borderValue": background} if background else {"borderMode": cv2.BORDER_REPLICATE}
    return cv2.warpAffine(pixels, shift, box.size, flags=cv2.INTER_NEAREST, **border)


def fill_mask(image: np.ndarray, mask: np.ndarray, colour: Colour) -> None:
    image[mask] = colour if image.ndim == 3 else colour[0]


def threshold_foreground(
    image: np.ndarray, background: Colour, contrast: int = FOREGROUND_CONTRAST
) -> np.ndarray:
    return cv2.compare(measure_contrast(image, background), contrast, cv2.CMP_GT)


def estimate_cell_background(images: Sequence[np.ndarray]) -> Colour:
    """Return the colour in the corners of all `images`, else the main one of their margins, else white."""
    rings, corners = [], []
    for image in images:
        y, x = (int(RING_INSET * side) for side in image.shape[:2])
        sides = image[y, x:~x], image[~y, x:~x], image[y:~y, x], image[y:~y, ~x]
        rings.append(to_rgb(np.concatenate(sides)[:: max(1, len(image) // 24), None])[:, 0])
        corners.append(to_rgb(image[[y, ~y]][:, [x, ~x]].copy()).reshape(-1, 3))
    samples = np.concatenate(corners)
    colour = np.median(samples, axis=0)
    if (
        colour.max() > MAX_DARK_LEVEL
        and np.mean(abs(samples - colour).max(axis=1) < LINE_CONTRAST) > MIN_CORNER_FRACTION
    ):
        return tuple(colour.astype(int).tolist())
    return select_background(np.concatenate(rings))


def select_background(samples: np.ndarray) -> Colour:
    """Return the background among the RGB `samples`, shape (N, 3)."""
    is_white = samples.min(axis=1) >= MIN_WHITE_LEVEL
    colour = np.median(samples, axis=0)
    is_dominant = np.mean(abs(samples - colour).max(axis=1) < 2 * LINE_CONTRAST) > MIN_RING_FRACTION
    if not is_dominant or (is_white.mean() > MIN_WHITE_FRACTION and colour.min() < MIN_LIGHT_LEVEL):
        return WHITE
    return tuple(colour.astype(int).tolist())


def whiten_backgrounds(groups: Sequence[Crops]) -> tuple[list[Crops], bool]:
    """Return `groups` on white, and whether a light foreground on a dark background was inverted.

    Tinted paper scales every colour on it, so it is divided out. A screen's background does not, so where
    figures are lighter than it, or the groups' backgrounds differ, it is replaced and all else is unchanged.
    """
    results, is_inverted = [], False
    backgrounds_differ = np.ptp([group.background for group in groups], axis=0).max() > FOREGROUND_CONTRAST
    for group in groups:
        colour, images = group.background, group.images
        estimate = estimate_background(images) if min(colour) < MIN_LIGHT_LEVEL else None
        is_dark = estimate.is_inverted if estimate else sum(colour) < 3 * MAX_DARK_LEVEL
        if is_dark:
            is_inverted, colour, images = (
                True,
                tuple(255 - level for level in colour),
                [~image for image in images],
            )
        has_lighter = any(
            np.mean(cv2.subtract(image, (*colour, 0)) > FOREGROUND_CONTRAST / 2) > 0.005 for image in images
        )
        if min(colour) < MIN_WHITE_LEVEL and (
            has_lighter or (backgrounds_differ and min(colour) < MIN_LIGHT_LEVEL)
        ):
            images = [_replace_background(image, colour) for image in images]
        else:
            noise: int = min(estimate.noise, LINE_CONTRAST) if estimate else 2 * (colour != WHITE)
            gains = (*(255 / max(level - noise, 1) for level in colour), 0)
            images = [cv2.multiply(image, gains) for image in images]
        results.append(replace(group, images=images, background=WHITE))
    return results, is_inverted


def _replace_background(image: np.ndarray, colour: Colour) -> np.ndarray:
    image = image.copy()
    is_background = cv2.compare(measure_contrast(image, colour), LINE_CONTRAST, cv2.CMP_LE)
    # An anti-aliased edge passes through the background's level without being background.
    fill_mask(image, cv2.morphologyEx(is_background, cv2.MORPH_OPEN, KERNEL_3X3) > 0, WHITE)
    return image


def _align_interiors(boxes: Sequence[Box]) -> list[Box]:
    """Return `boxes`, with any that is too large cut back to the row or column of those of typical size."""
    bounds = np.array(boxes)
    for axis in (X, Y):
        spans = bounds[:, [axis, axis + 2]]
        excess = np.diff(spans).ravel() - np.quantile(np.diff(spans), 0.25, method="lower")
        for index in np.flatnonzero(excess > 2):
            peers = spans[(abs(excess) <= 2) & (abs(spans - spans[index]).max(axis=1) <= excess[index] + 1)]
            if len(peers) and excess[index] < MAX_SLANT * np.ptp(spans[index]):
                bounds[index, [axis, axis + 2]] = (
                    max(peers[0, 0], spans[index, 0]),
                    min(peers[0, 1], spans[index, 1]),
                )
    return [Box(*row) for row in bounds.tolist()]


def _straighten_frame(page: Page, box: Box) -> tuple[np.ndarray, np.ndarray]:
    """Return the pixels and edges of `box` and FRAME_MARGIN, warped if the frame's sides are slanted."""
    depth = 3 + round(MAX_FRAME_DEPTH * min(box.size))
    grey, shifts = crop_box(page.grey, box.expand(depth), None), []
    for strip in (grey.T, grey, grey.T[::-1], grey[::-1]):
        third = (strip.shape[1] - 2 * depth) // 3
        parts = strip[: 2 * depth, depth:][:, :third], strip[: 2 * depth, :-depth][:, -third:]
        first, last = (np.diff(np.sort(part, axis=1)[:, third // 2].astype(float)) for part in parts)
        correlation = np.correlate(last, first, "same")
        lag = int(correlation.argmax()) - len(first) // 2
        is_line = correlation.max() > 0.6 * max(float(first @ first), float(last @ last), 1)
        shifts.append(0.75 * lag if is_line and abs(lag) < MAX_SLANT * 2 * third else 0)
    outer = box.expand(FRAME_MARGIN)
    if max(map(abs, shifts)) < 1:
        return crop_box(page.pixels, outer, None), crop_box(page.edges, outer, (0, 0, 0))
    left, top, right, bottom = shifts
    corners = np.array([(0, 0), (outer.width, 0), outer.size, (0, outer.height)], np.float32)
    offsets = np.add(outer[:2], [(-left, -top), (right, top), (-right, -bottom), (left, bottom)])
    transform = cv2.getPerspectiveTransform((corners + offsets).astype(np.float32), corners)
    pixels = cv2.warpPerspective(
        page.pixels, transform, outer.size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return pixels, detect_edges(pixels)


def _find_line_ends(grey: np.ndarray, edges: np.ndarray, level: float) -> list[list[int]]:
    """Return the px inwards at which each line of a frame ends, for its left, top, right and bottom.

    `grey` and `edges` show the frame with FRAME_MARGIN, and `level` is the typical grey inside frames.
    """
    depth, sides = FRAME_MARGIN + 5 + round(MAX_FRAME_DEPTH * min(edges.shape)), []
    corner, max_gap = min(edges.shape) // 8, MAX_LINE_GAP * min(edges.shape) + 2
    for turns in (-1, 0, 1, 2):
        grey_strip, edge_strip = (np.rot90(image, turns)[:depth, corner:-corner] for image in (grey, edges))
        coverage = edge_strip.mean(axis=1) / 255
        threshold = max(MIN_LINE_COVERAGE * coverage[: 2 * FRAME_MARGIN + 2].max(), MIN_DASH_COVERAGE)
        is_line = coverage >= threshold
        # Where a texture meets a dark line, the line has no continuous edge.
        is_dark = (abs(grey_strip - level) > FOREGROUND_CONTRAST).mean(axis=1) > 0.97
        is_line[1:] |= is_dark[:-1] & ~is_dark[1:]
        rows, ends = np.flatnonzero(is_line).tolist(), []
        # The last row of a line's edges is the first row of the interior.
        for row, following in pairwise([*rows, depth + 1]):
            if following > row + 1:
                ends.append(row - FRAME_MARGIN)
                is_thick_line = (
                    row + 2 < depth and abs(np.median(grey_strip[row + 2]) - level) > FOREGROUND_CONTRAST
                )
                if following - row > max_gap and not is_thick_line:
                    break
        sides.append(ends if rows and rows[0] <= 2 * FRAME_MARGIN + 2 else [0])
    return sides


def _erase_remnants(images: Sequence[np.ndarray], background: Colour) -> None:
    """Erase slivers of a slanted or blurred frame along the borders, and the corners of rounded frames."""
    masks = [threshold_foreground(image, background, LINE_CONTRAST) for image in images]
    is_rounded = (
        median([corner.any() for corner in _slice_corners(mask)].count(np.True_) for mask in masks) == 4
    )
    touched = [(image, mask) for image, mask in zip(images, masks) if slice_border(mask).any()]
    levels = [slice_border(to_greyscale(image)) for image, _ in touched]
    if len(touched) < len(images) / 2 and all(np.isin(border, (0, 255)).all() for border in levels):
        return  # a few crisp marks at the border are figures
    for image, mask in touched:
        for box in find_components(mask):
            if any(_is_frame_side(box, mask.shape[::-1], axis) for axis in (X, Y)):
                fill_mask(box.slice_image(image), box.slice_image(mask) > 0, background)
        depth = max(2, round(REMNANT_DEPTH * min(mask.shape)))
        radius = round(CORNER_RADIUS * min(mask.shape)) * is_rounded
        core = np.zeros_like(mask)
        Box(0, 0, *mask.shape[::-1]).expand(-depth - radius).slice_image(core)[:] = 255
        is_core = cv2.distanceTransform(~core, cv2.DIST_L2, 3) <= radius
        # A figure keeps what is connected to it within the margin, but not a sliver that it merely touches.
        figures = np.where(is_core, mask, 0)
        for _ in range(depth + radius // 2):
            figures = cv2.dilate(figures, KERNEL_3X3) & mask
        labels = cv2.connectedComponents(mask & ~figures)[1]
        on_border = np.unique(slice_border(labels))
        fill_mask(image, np.isin(labels, on_border[on_border > 0]), background)


def _erase_corner_badges(images: Sequence[np.ndarray], background: Colour) -> None:
    """Erase a small component that every one of `images` has in the same corner, cut off by the frame."""
    if len(images) < 3:
        return
    for rows, columns in product((slice(None), slice(None, None, -1)), repeat=2):
        side = round(MAX_BADGE_EXTENT * min(images[0].shape[:2]))
        corners, masks = [image[rows, columns][:side, :side] for image in images], []
        for corner in corners:
            labels = cv2.connectedComponents(threshold_foreground(corner.copy(), background, LINE_CONTRAST))[
                1
            ]
            mask = np.isin(labels, np.setdiff1d(np.intersect1d(labels[:3], labels[:, :3]), [0]))
            if not mask.any() or mask[-1].any() or mask[:, -1].any():
                break
            masks.append(mask)
        else:
            for corner, mask in zip(corners, masks):
                fill_mask(corner, mask, background)


def _is_frame_side(box: Box, size: Sequence[int], axis: int) -> bool:
    """Return whether the component `box` runs across a whole panel of `size`, close to one of its borders."""
    depth = min(box[3 - axis], size[1 - axis] - box[1 - axis])
    return box.size[axis] >= size[axis] - 2 and depth < MAX_SLANT * size[1 - axis] + 2


def _slice_corners(mask: np.ndarray) -> list[np.ndarray]:
    side = max(2, round(2 * REMNANT_DEPTH * min(mask.shape)))
    return [mask[:side, :side], mask[:side, -side:], mask[-side:, :side], mask[-side:, -side:]]


def _erase_labels(image: np.ndarray, bounds: Box, labels: Sequence[Box], background: Colour) -> None:
    """Erase the components of `image`, cut from `bounds`, that lie within `labels`."""
    for label in filter(bounds.overlaps, labels):
        region = label.translate(-bounds.left, -bounds.top).expand(max(3, label.height / 2))
        kept = np.zeros(image.shape[:2], np.uint8)
        for box, contour in find_components(threshold_foreground(image, background), 1).items():
            if not region.contains(box):
                cv2.drawContours(kept, [contour], 0, 255, cv2.FILLED)
        fill_mask(
            region.slice_image(image), region.slice_image(cv2.dilate(kept, KERNEL_3X3)) == 0, background
        )
