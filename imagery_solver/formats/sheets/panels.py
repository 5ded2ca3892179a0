"""Turn a layout into a problem: read the labels, crop the cells and align the choices."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from ...images.arrays import crop_or_pad, resize_image, to_rgb
from ...problems import BongardProblem, MatrixProblem, OddOneOutProblem
from ..layout import LoadedProblem, PanelBoxes
from .alignment import align_choices
from .blocks import Block, Source
from .crops import (
    Crops,
    crop_box,
    crop_figures,
    crop_frames,
    estimate_cell_background,
    whiten_backgrounds,
)
from .evidence import Content, PageEvidence
from .frames import find_frames
from .geometry import Box, X, merge_boxes
from .hypotheses import Layout
from .labels import Labels
from .lattices import locate_cells
from .outlines import find_outline, find_shared_outlines, remove_outlines, remove_shaped_frames
from .page import Page

MIN_FILE_FRAME_AREA = 0.4  # of a choice's own image
MIN_FRAMED_FILE_FRACTION = 0.7
MIN_MARK_SIMILARITY = 0.8  # to some character
POSITIONS_NOTE = (
    "Some panels have no frames, so the positions of their figures are inferred from the spacing."
)


class CutBlock(NamedTuple):
    crops: Crops
    boxes: list[Box]
    labels: Labels

    def select(self, indices: Sequence[int]) -> "CutBlock":
        crops = replace(self.crops, images=[self.crops.images[index] for index in indices])
        return CutBlock(crops, [self.boxes[index] for index in indices], self.labels)


class Choices(NamedTuple):
    """The pictured options in their printed order, with the sentence that states that order."""

    crops: Crops
    boxes: list[Box]
    labels: list[str] | None
    none_label: str | None
    note: str


def cut_block(evidence: PageEvidence, block: Block, labels: Labels | None = None) -> CutBlock:
    """Return the panels of all cells of `block`. Its labels are found unless `labels` gives them."""
    labels = labels or find_block_labels(evidence, block)
    # An illegible mark in a cell may be what the puzzle is about.
    erased = [box for box in labels.boxes if box and labels.texts]
    erased = [
        next(
            (b.expand(-2) for b in evidence.label_boxes if b.contains(box) and b.height > 1.8 * box.height),
            box,
        )
        for box in erased
    ]
    boxes = [cell.box for cell in block.cells]
    if block.is_framed:
        boxes = [_complete_open_frame(evidence, block, box) for box in boxes]
        return CutBlock(
            replace(crop_frames(evidence.page, boxes, erased), is_padded=block.is_table), boxes, labels
        )
    if block.source is not Source.TILES:
        rows = [
            [
                cell._replace(figures=[f for f in cell.figures if not any(e.contains(f) for e in erased)])
                for cell in row
            ]
            for row in block.rows
        ]
        block = replace(block, rows=rows) if any(cell.figures for row in rows for cell in row) else block
        boxes = locate_cells(evidence, block, labels.boxes if len(labels.texts) == len(boxes) else ())
    return CutBlock(crop_figures(evidence, block, boxes, erased), boxes, labels)


def find_block_labels(evidence: PageEvidence, block: Block, must_be_read: bool = False) -> Labels:
    side = max(*block.cell_size, 0.8 * block.pitch[X])
    boxes = [
        cell.box if block.is_framed else Box.from_centre(cell.box.centre, (side, side))
        for cell in block.cells
    ]
    orders = [block.get_ranks("rows"), block.get_ranks("columns")]
    labels = evidence.label_reader.find_labels(boxes, orders)
    if labels.texts or not (block.is_framed and must_be_read):
        return labels
    return evidence.label_reader.detach_words(boxes).find_labels(boxes, orders)


def cut_choices(evidence: PageEvidence, block: Block, order: str | None, default_order: str) -> Choices:
    """Return the options in `block`, sorted by `order`, else by their labels, else by `default_order`."""
    cut = cut_block(evidence, block, find_block_labels(evidence, block, True))
    is_labelled = bool(cut.labels.texts) and not order
    ranks = list(cut.labels.ranks) if is_labelled else block.get_ranks(order or default_order)
    texts = cut.labels.texts if is_labelled else [str(rank + 1) for rank in ranks]
    indices = sorted(range(len(ranks)), key=ranks.__getitem__)
    text_indices = [index for index in indices[-3:] if block.cells[index].content is Content.TEXT]
    if len(text_indices) > 2 or len(indices) < len(text_indices) + 3:  # the figures are themselves text
        text_indices = []
    indices = [index for index in indices if index not in text_indices]
    selected = cut.select(indices)
    none_label = texts[text_indices[0]] if text_indices else None
    note = _describe_order(
        block, ranks, texts, ", as their labels are" if is_labelled else "" if order else None
    )
    if none_label:
        note += f" Option {none_label} is text, and is taken to mean that no choice fits."
    return Choices(selected.crops, selected.boxes, [texts[index] for index in indices], none_label, note)


def cut_choice_files(images: Sequence[np.ndarray], context: Crops) -> Choices:
    """Return the choices in `images`, without the rectangular frames that they may have."""
    images = [to_rgb(image) for image in images] if any(image.ndim == 3 for image in images) else images
    crops = Crops(list(images), estimate_cell_background(images), True)
    framed: list[Crops | None] = []
    for image in images:
        if framed.count(None) <= (1 - MIN_FRAMED_FILE_FRACTION) * len(images):
            framed.append(_crop_file_frame(image, context))
    if len(framed) - framed.count(None) >= MIN_FRAMED_FILE_FRACTION * len(images):
        # A frame that is much smaller than the others is made of a figure's lines.
        areas = [own.images[0].size / image.size if own else 0 for own, image in zip(framed, images)]
        framed = [own if area > 0.8 * np.median(areas) else None for own, area in zip(framed, areas)]
        interiors = [
            (own or crop_frames(Page(image), [Box(0, 0, *image.shape[1::-1])]))
            for own, image in zip(framed, images)
        ]
        crops = replace(interiors[0], images=[own.images[0] for own in interiors])
    side = np.median([max(image.shape[:2]) for image in crops.images])
    scales = [side / max(image.shape[:2]) for image in crops.images]
    resized = [
        resize_image(i, scale) if abs(scale - 1) > 0.12 else i for i, scale in zip(crops.images, scales)
    ]
    return Choices(
        replace(crops, images=resized), [], None, None, "Choices are numbered in the order of their files."
    )


def build_matrix(
    evidence: PageEvidence,
    layout: Layout,
    order: str | None,
    choice_evidence: PageEvidence | None = None,
    choice_images: Sequence[np.ndarray] = (),
) -> LoadedProblem:
    """Return the matrix in `layout`, with choices from the same page, another, or `choice_images`."""
    block = layout.blocks[0]
    placeholder = None
    if layout.missing < len(block.cells) and (gap := block.cells[layout.missing]).figures:
        placeholder = crop_box(evidence.page.pixels, merge_boxes(gap.figures).expand(3), None)
        block = replace(
            block, rows=[[c._replace(figures=()) if c is gap else c for c in row] for row in block.rows]
        )
    if (
        block.source is Source.LATTICE
        and block.shape[0] < layout.shape[0]
        and all(len(c.figures) < 2 for c in block.cells)
    ):
        block = replace(block, source=Source.GAPS)  # the cells of a one-row analogy are unevenly spaced
    cut = cut_block(evidence, block)
    context = cut.select([index for index in range(len(block.cells)) if index != layout.missing])
    choices = None
    if choice_images:
        choices = cut_choice_files(choice_images, context.crops)
    elif len(layout.blocks) > 1:
        other = layout.blocks[1]
        is_beside = (
            not choice_evidence and block.bounds.measure_gap(other.bounds, X) > -min(block.cell_size) / 4
        )
        is_tall = is_beside and other.shape[0] >= other.shape[1] + (other.is_framed or block.is_framed)
        choices = cut_choices(choice_evidence or evidence, other, order, "columns" if is_tall else "rows")
    groups = remove_shaped_frames(context.crops, choices.crops if choices else None, placeholder)
    groups, is_inverted = whiten_backgrounds(groups)
    panels, scale = align_choices(*groups) if choices else (_pad_to_common_size(groups[0].images), None)
    count = len(context.boxes)
    labels, none_label = (choices.labels, choices.none_label) if choices else (None, None)
    problem = MatrixProblem(panels[:count], panels[count:], layout.shape, layout.missing, labels, none_label)
    problem.is_inverted |= is_inverted
    notes = [choices.note if choices else "No choices were found in the image; --choices adds them."]
    notes += [POSITIONS_NOTE] * (not all(group.is_anchored for group in groups))
    notes += (
        [f"The choices' scale is inferred from their figures: they were resized by {scale:.2f}."]
        if scale
        else []
    )
    boxes = dict(enumerate(context.boxes)), dict(enumerate(choices.boxes if choices else (), count))
    if choice_evidence:
        return LoadedProblem(
            problem, notes, list(map(PanelBoxes, (evidence.page.pixels, choice_evidence.page.pixels), boxes))
        )
    return LoadedProblem(problem, notes, [PanelBoxes(evidence.page.pixels, boxes[0] | boxes[1])])


def build_odd_one_out(evidence: PageEvidence, layout: Layout, order: str | None) -> LoadedProblem:
    options = cut_choices(evidence, layout.blocks[0], order, "rows")
    panels, is_inverted = _finish_panels([options.crops])
    problem = OddOneOutProblem(panels, options.labels)
    problem.is_inverted |= is_inverted
    notes = [f"No cell is missing, so this is read as an odd one out. {options.note}"]
    return LoadedProblem(problem, notes, [PanelBoxes(evidence.page.pixels, dict(enumerate(options.boxes)))])


def build_bongard(evidence: PageEvidence, layout: Layout, order: str | None) -> LoadedProblem:
    left, right, *queries = layout.blocks
    count = len(left.cells)
    cells = [*left.cells, *right.cells]
    for block in queries:
        cells += [cell for _, cell in sorted(zip(block.get_ranks(order or "rows"), block.cells))]
    labels = [find_block_labels(evidence, side) for side in (left, right)]
    has_marks = all(side.similarity > MIN_MARK_SIMILARITY and left.is_framed for side in labels) and any(
        box and left.cells[0].box.contains(box) for box in labels[0].boxes
    )
    if not all(side.texts for side in labels):  # they may count across both sides
        both = Block.from_frames([cell.box for cell in cells[: 2 * count]])
        joint = find_block_labels(evidence, replace(both, source=left.source))
        labels = (
            [joint]
            if joint.texts
            else [side._replace(texts=("?",)) for side in labels if any(s.texts for s in labels)]
        )
    erased = [box for side in labels for box in side.boxes if box]
    if left.is_framed:
        boxes = [cell.box for cell in cells]
        widest = max(erased, key=lambda box: box.width, default=None)
        if widest and (owner := next((cell for cell in boxes if cell.contains_point(widest.centre)), None)):
            erased += [
                widest.translate(box.left - owner.left, box.top - owner.top) for box in boxes[2 * count :]
            ]
        groups = [crop_frames(evidence.page, boxes, erased)]
    else:
        own = labels if len(labels) == 2 else [Labels(erased, ("?",))] * 2
        cuts = [cut_block(evidence, side, found) for side, found in zip((left, right), own)]
        groups, boxes = [cut.crops for cut in cuts], [box for cut in cuts for box in cut.boxes]
    panels, is_inverted = _finish_panels(groups)
    problem = BongardProblem(panels[:count], panels[count : 2 * count], panels[2 * count :])
    problem.is_inverted |= is_inverted
    is_stacked = left.bounds.measure_gap(right.bounds, X) < -min(left.cell_size) / 2
    note = "The upper panels count as the left side." if is_stacked else "The sides are as in the image."
    note += f" Test panels are the queries, numbered by {order or 'rows'} from the top left." * bool(queries)
    note += " The panels' labels were left out." * bool(erased)
    if has_marks and not erased:
        note += " Marks like print in a corner of the panels were read as figures; erase any labels."
    notes = [note, *[POSITIONS_NOTE] * (not left.is_framed)]
    return LoadedProblem(problem, notes, [PanelBoxes(evidence.page.pixels, dict(enumerate(boxes)))])


def _finish_panels(groups: Sequence[Crops]) -> tuple[list[np.ndarray], bool]:
    """Return the panels of `groups` without any shaped frame, on white, and whether they were inverted."""
    crops = replace(groups[0], images=[image for group in groups for image in group.images])
    if not crops.is_anchored and (
        outlines := find_shared_outlines([find_outline(i, crops.background) for i in crops.images])
    ):
        crops = remove_outlines(crops, outlines, not outlines[0].is_pointed) or crops
    (crops,), is_inverted = whiten_backgrounds([crops])
    return _pad_to_common_size(crops.images), is_inverted


def _pad_to_common_size(images: Sequence[np.ndarray]) -> list[np.ndarray]:
    size = np.max([image.shape[:2] for image in images], axis=0).tolist()
    return [crop_or_pad(image, size) for image in images]


def _crop_file_frame(image: np.ndarray, context: Crops) -> Crops | None:
    """Return the interior of the outermost frame in `image`, unless `context` has figures like it."""
    page = Page(image)
    if cv2.countNonZero(page.edges) < sum(page.box.size) or not any(
        box.area > MIN_FILE_FRAME_AREA * page.box.area for box in page.components
    ):
        return None
    page = page.straighten(estimate_cell_background([image]))
    frames = {
        box: sum(sides)
        for box, sides in find_frames(page).items()
        if box.area > MIN_FILE_FRAME_AREA * page.box.area
    }
    frame = max(
        frames, key=lambda box: min(box.size) * (1 - 0.25 * frames[box]) - box.extent / 5, default=None
    )
    if frame is None or frames[frame] > 1:
        return None
    fraction = frame.extent / page.box.extent
    is_isolated = any(frame.expand(6).contains(box) and box.contains(frame) for box in page.components)
    for panel in context.images if is_isolated and fraction < 0.9 else ():
        outline = find_outline(panel, context.background)
        if outline and outline.shape.mean() > 0.9:
            extent = outline.box.extent
            if abs(extent - frame.extent) < 5 or abs(extent / max(panel.shape[:2]) - fraction) < 0.06:
                return None
    return crop_frames(page, [frame])


def _complete_open_frame(evidence: PageEvidence, block: Block, box: Box) -> Box:
    """Return `box` with its undrawn sides moved so that it has the size of the block's closed cells."""
    bounds, open_sides = list(box), evidence.frames.get(box, (False,) * 4)
    for side in (side for side in range(4) if open_sides[side]):
        axis = side % 2
        sizes = [
            c.box.size[axis] for c in block.cells if c.has_frame and not any(evidence.frames[c.box][axis::2])
        ]
        if sizes and sizes[0] > box.size[axis] and 2 < box[side] < evidence.page.box[axis + 2] - 2:
            bounds[side] = box[axis + 2] - sizes[0] if side < 2 else box[axis] + sizes[0]
    return Box(*bounds)


def _describe_order(block: Block, ranks: Sequence[int], texts: Sequence[str], reason: str | None) -> str:
    if min(block.shape) == 1 and list(ranks) == sorted(ranks):
        direction = "left to right" if block.shape[0] == 1 else "top to bottom"
        return f"Choices run from {direction} ({' '.join(texts)})."
    is_by_rows = list(ranks) == block.get_ranks("rows")
    direction = (
        "along the rows"
        if is_by_rows
        else "down the columns"
        if list(ranks) == block.get_ranks("columns")
        else "in another order"
    )
    remaining = iter(texts)
    table = " / ".join(" ".join(next(remaining) for _ in row) for row in block.rows)
    if reason is None:
        reason = f"; --order {'columns' if is_by_rows else 'rows'} changes that"
    return f"Choices are numbered {direction} ({table}){reason}."
