"""Read a continuous pattern with a hole, as in set A of Raven's test.

The pattern is cut into tiles of the hole's size, which make a matrix. Each choice becomes the tile that it
would make if it were fitted into the hole.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ...imagery.morphology import dilate_mask, erode_mask, make_disc_kernel, make_square_kernel
from ...imagery.similarity import jaccard
from ...problems import MatrixProblem
from ..layout import LoadedProblem, PanelBoxes
from .evidence import PageEvidence
from .geometry import Box, X, Y, group_bands
from .page import Page, estimate_modal_colour

MIN_CHOICE_COUNT = 3
MIN_PATTERN_RATIO, MAX_PATTERN_RATIO = 2.2, 10  # of its width and height to a choice's
SIZE_TOLERANCE = 0.12  # relative
MAX_SCALE_RATIO = 1.6  # between a choice and the hole
MIN_SHAPE_SIMILARITY = 0.9  # Jaccard index of a choice's silhouette and the hole
BACKGROUND_TOLERANCE = 40  # levels
MAX_OUTLINE_WIDTH, MIN_OUTLINE_COVERAGE = 8, 0.9  # pixels, and the dark fraction of its length
MIN_CONTACT_COUNT, CONTACT_DISTANCE = 3, 4  # edges, within pixels of the outline: a matrix has none
MAX_SIMILAR_FACE_COUNT = 3  # including the hole
MAX_TILE_COUNT = 4  # along each axis
NOTE = "This is read as a pattern with a hole, cut into tiles of the hole's size."


class Silhouette(NamedTuple):
    box: Box
    mask: np.ndarray  # bool, of the size of `box`


def read_pattern(evidence: PageEvidence, order: str | None) -> LoadedProblem | None:
    """Return the problem if the page is a pattern with one hole, beside choices of the hole's shape."""
    page = evidence.page
    pattern = max(page.components, key=lambda box: box.area, default=None)
    if pattern is None or len(choices := _find_choices(page, pattern)) < MIN_CHOICE_COUNT:
        return None
    background = np.array(estimate_modal_colour(page.pixels[-1:])[0])
    channels = page.pixels.reshape(*page.grey.shape, -1)
    is_background = np.abs(channels - background.astype(np.int16)).max(axis=2) < BACKGROUND_TOLERANCE
    if (hole := _find_hole(is_background, pattern, choices[0])) is None:
        return None
    if any(pattern.contains(mark) and not hole.box.contains(mark) for mark in evidence.print.question_marks):
        return None
    outline_width = min(_measure_outline_width(page, choice) for choice in choices)
    cell = hole.box.expand(outline_width + 2)
    rows = _list_tiles(pattern.expand(-outline_width - 2), cell)
    tiles = [tile for row in rows for tile in row]
    if cell not in tiles or min(len(rows), len(rows[0])) < 2:
        return None
    if _count_contacts(page, hole, outline_width) < MIN_CONTACT_COUNT:
        return None
    choices, labels = _order_choices(evidence, choices, order)
    context = [tile for tile in tiles if tile != cell]
    problem = MatrixProblem(
        [tile.slice_image(page.pixels) for tile in context],
        [_fit_choice(page.pixels, choice, hole, outline_width) for choice in choices],
        (len(rows), len(rows[0])),
        tiles.index(cell),
        labels,
    )
    boxes = [*context, *(choice.box for choice in choices)]
    return LoadedProblem(problem, [NOTE], [PanelBoxes(page.pixels, dict(enumerate(boxes)))])


def _has_size(box: Box, width: float, height: float) -> bool:
    return max(abs(box.width / width - 1), abs(box.height / height - 1)) < SIZE_TOLERANCE


def _find_choices(page: Page, pattern: Box) -> list[Silhouette]:
    """Return the outermost outlines beside `pattern` that have the size of the largest one."""
    beside = [box for box in page.components if not pattern.contains(box)]
    if not beside:
        return []
    largest = max(beside, key=lambda box: box.area)
    ratios = pattern.width / largest.width, pattern.height / largest.height
    if not MIN_PATTERN_RATIO < min(ratios) <= max(ratios) < MAX_PATTERN_RATIO:
        return []
    boxes = [box for box in beside if _has_size(box, largest.width, largest.height)]
    silhouettes = []
    for box in (box for box in boxes if not any(other != box and other.contains(box) for other in boxes)):
        inner = box.expand(-1)  # an edge lies on both sides of a step
        filled = cv2.fillPoly(
            np.zeros((box.height, box.width), np.uint8), [page.components[box] - box[:2]], 1
        )
        silhouettes.append(
            Silhouette(inner, erode_mask(filled.view(bool), make_square_kernel(3))[1:-1, 1:-1])
        )
    return silhouettes


def _find_hole(is_background: np.ndarray, pattern: Box, choice: Silhouette) -> Silhouette | None:
    """Return the one blank region within `pattern` that has the shape of `choice`, if there is just one."""
    inside = pattern.slice_image(is_background).astype(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(inside, connectivity=4)
    scales, holes = stats[:, cv2.CC_STAT_WIDTH] / choice.box.width, []
    for label in np.flatnonzero(np.abs(np.log(scales)) < np.log(MAX_SCALE_RATIO)):
        box = Box.from_rect(*stats[label, :4].tolist())
        if label and _has_size(box, box.width, scales[label] * choice.box.height):
            mask = box.slice_image(labels) == label
            resized = cv2.resize(choice.mask.astype(np.uint8), (box.width, box.height)) > 0
            if jaccard(mask, resized) > MIN_SHAPE_SIMILARITY:
                left, top = pattern.left + box.left, pattern.top + box.top
                holes.append(Silhouette(Box.from_rect(left, top, box.width, box.height), mask))
    if len(holes) != 1:
        return None
    # The cells of a ruled matrix are faces of one size.
    sizes = stats[1:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]]
    face_count = np.count_nonzero(np.abs(sizes / holes[0].box.size - 1).max(axis=1) < SIZE_TOLERANCE)
    return holes[0] if face_count <= MAX_SIMILAR_FACE_COUNT else None


def _order_choices(
    evidence: PageEvidence, choices: list[Silhouette], order: str | None
) -> tuple[list[Silhouette], list[str] | None]:
    """Sort `choices` by `order`, else by their labels, else along the rows. Return the labels, if used."""
    axis = X if order == "columns" else Y
    bands = group_bands((choice.box for choice in choices), axis)
    boxes = [box for band in bands for box in sorted(band.boxes, key=lambda box: box[1 - axis])]
    ordered = sorted(choices, key=lambda choice: boxes.index(choice.box))
    labels = evidence.label_reader.find_labels(boxes, [range(len(boxes))])
    if order or not labels.texts:
        return ordered, None
    indices = np.argsort(labels.ranks).tolist()
    return [ordered[index] for index in indices], [labels.texts[index] for index in indices]


def _measure_outline_width(page: Page, choice: Silhouette) -> int:
    grey, mask = choice.box.slice_image(page.grey), erode_mask(choice.mask, make_square_kernel(3))
    for width in range(1, MAX_OUTLINE_WIDTH):
        inner = erode_mask(mask, make_square_kernel(3))
        if not inner.any() or (grey[mask & ~inner] < 128).mean() < MIN_OUTLINE_COVERAGE:
            return width
        mask = inner
    return MAX_OUTLINE_WIDTH


def _list_tiles(area: Box, cell: Box) -> list[list[Box]]:
    """Return the rows of tiles within `area` that are nearest to `cell`, which is one of them."""

    def list_starts(start: int, size: int, low: int, high: int) -> list[int]:
        starts = range(start - (start - low) // size * size, high - size + 1, size)
        return sorted(sorted(starts, key=lambda each: abs(each - start))[:MAX_TILE_COUNT])

    lefts = list_starts(cell.left, cell.width, area.left, area.right)
    tops = list_starts(cell.top, cell.height, area.top, area.bottom)
    return [[Box.from_rect(left, top, cell.width, cell.height) for left in lefts] for top in tops]


def _count_contacts(page: Page, hole: Silhouette, outline_width: int) -> int:
    """Return how many edges of the pattern run into the outline of `hole`."""
    margin = outline_width + CONTACT_DISTANCE
    mask = np.zeros(page.edges.shape, bool)
    hole.box.slice_image(mask)[:] = hole.mask
    outer = dilate_mask(mask[None], make_disc_kernel(2 * margin + 1))[0]
    ring = outer & ~erode_mask(outer[None], make_square_kernel(3))[0]
    return cv2.connectedComponents((ring & (page.edges > 0)).view(np.uint8))[0] - 1


def _fit_choice(pixels: np.ndarray, choice: Silhouette, hole: Silhouette, outline_width: int) -> np.ndarray:
    """Return the tile around `hole`, with `choice` scaled into it and both outlines inpainted."""
    margin = outline_width + 2
    tile, mask = hole.box.expand(margin).slice_image(pixels).copy(), np.pad(hole.mask, margin)
    content = choice.box.expand(-outline_width).slice_image(pixels)
    tile[mask] = cv2.resize(content, hole.mask.shape[::-1], interpolation=cv2.INTER_AREA)[hole.mask]
    outline = dilate_mask(mask, make_square_kernel(2 * margin - 1)) & ~erode_mask(mask, make_square_kernel(3))
    return cv2.inpaint(tile, outline.view(np.uint8), 2, cv2.INPAINT_NS)
