"""Blocks: rectangular arrays of cells, of which layouts are composed. Here, those made of frames or tiles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise
from math import log
from statistics import fmean, median
from typing import NamedTuple

from .evidence import Content, PageEvidence
from .frames import cluster_frames
from .geometry import Box, X, Y, enumerate_regions, group_bands, merge_boxes

MAX_LINE_LENGTH = 13  # cells in a row or column
MAX_GAP_RATIO = 1.6  # of a gap between frames to their side
LABEL_GAP, LABEL_MARGIN = 0.6, 0.5  # of the side: between cells; around a block
MAX_TILE_ASPECT = 1.06

# Log odds, in nats:
FRAME_SCORE = 2.0  # for frames over spacing alone
SIZE_SPREAD_COST = 4.0  # per unit of the range of log sizes
UNEVEN_GAP_COST = 4.0  # per side of difference between gaps
ASPECT_COST = 1.0  # per unit of log aspect ratio
OPEN_SIDE_COST = 0.5  # where every frame has an undrawn side
ABSENT_FRAME_COST = 2.0  # for each frame that is absent around a figure
TILE_COST = 2.2


class Source(Enum):
    """What shows where a block's cells are."""

    FRAMES = auto()
    TILES = auto()  # an even division of the whole image
    LATTICE = auto()  # figures at a regular pitch
    GAPS = auto()  # figures set apart irregularly


class Cell(NamedTuple):
    box: Box
    content: Content
    has_frame: bool = False
    figures: Sequence[Box] = ()  # of an unframed cell


@dataclass(frozen=True, eq=False)
class Block:
    """`score` is the log odds that the cells in `rows` belong together. Only the last row may be short."""

    rows: Sequence[Sequence[Cell]]
    source: Source
    score: float

    @classmethod
    def from_frames(cls, boxes: Sequence[Box]) -> "Block":
        """Return `boxes` in reading order, as frames that hold figures."""
        bands = group_bands(boxes, Y, min(boxes[0].size) / 3)
        return cls(
            [[Cell(box, Content.FIGURE, True) for box in sorted(b.boxes)] for b in bands], Source.FRAMES, 0
        )

    @cached_property
    def cells(self) -> list[Cell]:
        return [cell for row in self.rows for cell in row]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @property
    def is_framed(self) -> bool:
        return self.source is Source.FRAMES

    @property
    def is_rectangular(self) -> bool:
        return len(self.rows[-1]) == len(self.rows[0])

    @cached_property
    def bounds(self) -> Box:
        return merge_boxes(cell.box for cell in self.cells)

    @cached_property
    def core(self) -> Box:
        """The bounds without any lines that a neighbouring block may share."""
        return self.bounds.expand(-min(min(self.cell_size) / 16, 6))

    @cached_property
    def cell_size(self) -> tuple[float, float]:
        """The median width and height."""
        return median(cell.box.width for cell in self.cells), median(cell.box.height for cell in self.cells)

    @cached_property
    def label_region(self) -> Box:
        """The bounds, with room for labels."""
        return self.bounds.expand(LABEL_MARGIN * max(min(self.cell_size), 0.8 * min(self.pitch)))

    @cached_property
    def pitch(self) -> tuple[float, float]:
        """The least distance between the centres of neighbours along X and Y, or the cell's size if none."""
        x, y = (self.cell_size[axis] + min(self.get_gaps(axis), default=0) for axis in (X, Y))
        return x, y

    @cached_property
    def figure_extent(self) -> float:
        """The typical extent of a cell's content, in px."""
        extents = sorted(merge_boxes(cell.figures).extent for cell in self.cells if cell.figures)
        return extents[2 * len(extents) // 3] if extents else 0.8 * min(self.cell_size)

    @cached_property
    def is_table(self) -> bool:
        """Whether neighbouring cells share their lines."""
        return self.is_framed and all(
            gap < 0.05 * min(self.cell_size) for axis in (X, Y) for gap in self.get_gaps(axis)
        )

    def get_gaps(self, axis: int) -> list[int]:
        """Return the distances between consecutive columns (X) or rows (Y)."""
        line = self.rows[0] if axis == X else [row[0] for row in self.rows]
        return [second.box[axis] - first.box[axis + 2] for first, second in pairwise(line)]

    def get_ranks(self, order: str) -> list[int]:
        """Return each cell's rank when they are counted along "rows" or down "columns"."""
        keys = [
            (c, r) if order == "columns" else (r, c)
            for r, row in enumerate(self.rows)
            for c in range(len(row))
        ]
        return [sorted(keys).index(key) for key in keys]


def propose_framed_blocks(evidence: PageEvidence) -> Iterator[Block]:
    """Yield each aligned group of frames of one size."""
    seen = set()
    for cluster in cluster_frames(list(evidence.frames)):
        size = median(box.width for box in cluster), median(box.height for box in cluster)
        marks = [Box.from_centre(mark.centre, size) for mark in evidence.print.question_marks]
        marks = [mark for mark in marks if not any(map(mark.expand(-min(size) / 4).overlaps, cluster))]
        for region in enumerate_regions([*cluster, *marks], min(size) / 3):
            if region not in seen:
                seen.add(region)
                if block := _arrange_frames(evidence, sorted(region)):
                    yield block


def propose_tiled_blocks(evidence: PageEvidence) -> Iterator[Block]:
    """Yield each division of the whole image into nearly square tiles that cuts no figure."""
    width, height = evidence.page.box.size
    for row_count in range(1, 6):
        column_count = round(row_count * width / height)
        if (
            not 1 < row_count * column_count <= min(25, 2 * len(evidence.figures))
            or column_count > MAX_LINE_LENGTH
        ):
            continue
        size = width / column_count, height / row_count
        if max(size) > MAX_TILE_ASPECT * min(size):
            continue
        rows = []
        for row in range(row_count):
            centres = (((column + 0.5) * size[X], (row + 0.5) * size[Y]) for column in range(column_count))
            tiles = [Box.from_centre(centre, size) for centre in centres]
            groups = [[box for box in evidence.figures if tile.expand(3).contains(box)] for tile in tiles]
            rows.append([Cell(t, evidence.classify_figures(g, t), False, g) for t, g in zip(tiles, groups)])
        if sum(len(cell.figures) for row in rows for cell in row) >= len(evidence.figures):
            yield Block(rows, Source.TILES, -TILE_COST)


def _arrange_frames(evidence: PageEvidence, boxes: Sequence[Box]) -> Block | None:
    """Return `boxes` as a block, with cells added where frames are absent, or None if they are unaligned."""
    side = median(min(box.size) for box in boxes)
    bands = group_bands(boxes, Y, side / 3)
    columns = group_bands(boxes, X, side / 3)
    if max(len(bands), len(columns)) > MAX_LINE_LENGTH:
        return None
    is_aligned = all(band.end - band.start < 1.3 * max(box.width for box in band.boxes) for band in columns)
    if is_aligned and len(boxes) >= 0.7 * len(bands) * len(columns):
        grid = [
            [
                next(
                    (b for b in row.boxes if b in column.boxes),
                    Box(column.start, row.start, column.end, row.end),
                )
                for column in columns
            ]
            for row in bands
        ]
    else:  # a centred last row
        grid = [sorted(band.boxes) for band in bands]
        if len({len(row) for row in grid[:-1]}) != 1 or len(grid[-1]) >= len(grid[0]):
            return None
    if any(band.end - band.start > 1.4 * max(box.height for box in band.boxes) for band in bands):
        return None
    rows = [[Cell(box, evidence.classify_frame(box), box in evidence.frames) for box in row] for row in grid]
    if (last := rows[-1][-1]).content is Content.EMPTY and sum(evidence.frames.get(last.box, ())) > 1:
        rows[-1][-1] = last._replace(has_frame=False)  # only the lines of its neighbours
    frames = [box for box in boxes if box in evidence.frames]
    block = Block(rows, Source.FRAMES, 0)
    if len(frames) < 2 or max(block.get_gaps(X) + block.get_gaps(Y), default=0) > MAX_GAP_RATIO * side:
        return None
    return Block(rows, Source.FRAMES, _score_frames(evidence, block, frames))


def _score_frames(evidence: PageEvidence, block: Block, frames: Sequence[Box]) -> float:
    width, height = block.cell_size
    spread = max(log(max(sides) / min(sides)) for sides in zip(*(box.size for box in frames)))
    gaps = [block.get_gaps(axis) for axis in (X, Y)]
    if block.shape == (1, 4) and any(cell.content is not Content.FIGURE for cell in block.cells):
        del gaps[X][1]  # the pairs of an analogy may be set apart
    unevenness = sum(max(line) - min(line) for line in gaps if line) / min(width, height)
    if all(gaps):  # labels may widen the gaps along one axis
        unevenness += max(abs(gaps[X][0] - gaps[Y][0]) / min(width, height) - LABEL_GAP, 0)
    return (
        FRAME_SCORE
        - SIZE_SPREAD_COST * spread * (0.25 if block.is_table else 1)
        - UNEVEN_GAP_COST * max(unevenness - 0.05, 0)
        - ASPECT_COST * abs(log(width / height))
        - OPEN_SIDE_COST * fmean(any(evidence.frames[box]) for box in frames)
        - ABSENT_FRAME_COST
        * sum(not cell.has_frame and cell.content is Content.FIGURE for cell in block.cells)
    )
