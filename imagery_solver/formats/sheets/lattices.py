"""Blocks without frames: lattices fitted to the gaps between figures."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, product
from math import dist, log
from typing import NamedTuple

import cv2
import numpy as np

from .blocks import MAX_LINE_LENGTH, Block, Cell, Source
from .evidence import Content, PageEvidence
from .geometry import Box, X, Y, enumerate_regions, group_bands, merge_boxes

MAX_FIT_COUNT = 3  # along each axis of a region
MAX_CELL_COUNT = 25
MINOR_EXTENT = 0.36  # of a typical figure's: arrows, colons and radio buttons are smaller
DIVIDER_WIDTH = 0.07  # of its length
MIN_CELL_GAP = 0.14  # of a row's height, between irregularly spaced cells
PLACEHOLDER_RATIO = 1.2  # of the extent of a missing cell's own frame to that of any figure
MAX_VOTER_COUNT = 5  # figures in a cell
MAX_CENTRE_OFFSET = 0.18  # of the window, as for the circumcentre of a triangle
VOTE_SIGMA = 1.0  # px

# Log odds, in nats:
IRREGULARITY_COST = 3.0  # per fraction of the common window that a row or column leaves unused
INNER_GAP_COST = 2.0  # per fraction of the window that is a gap inside a cell
ASPECT_COST, ASPECT_TOLERANCE = 2.5, 0.2  # per unit of log aspect ratio beyond the tolerance
GAPS_COST, MINOR_COST = 1.2, 0.3
MERGED_CELLS_COST = 1.5  # where one cell holds several framed panels, or a label between its figures
BORDER_COST = 1.0  # for a block that lies partly inside a border or card


class _AxisFit(NamedTuple):
    """Cell `i` holds its figures between `start + i * pitch` and that plus `window`, in px."""

    score: float
    cell_count: int
    start: float
    pitch: float
    window: float

    def get_index(self, position: float) -> int:
        index = round((position - self.start - self.window / 2) / self.pitch)
        return min(max(index, 0), self.cell_count - 1)


def propose_unframed_blocks(evidence: PageEvidence) -> Iterator[Block]:
    """Yield the lattices that fit each region of the page's figures, with and without the minor figures."""
    figures = evidence.figures
    if len(figures) < 2:
        return
    min_extent = MINOR_EXTENT * sorted(box.extent for box in figures)[-min(4, len(figures))]
    major = [
        box for box in figures if box.extent >= min_extent and min(box.size) > DIVIDER_WIDTH * box.extent
    ]
    major += set(evidence.print.question_marks).intersection(figures).difference(major)
    regions = dict.fromkeys(enumerate_regions(major), MINOR_COST) if len(major) < len(figures) else {}
    contents = (frozenset(filter(container.contains, figures)) for container in evidence.containers)
    regions |= {region: 0.0 for region in contents if len(region) > 1}
    sizes = [box.size for box in evidence.containers]
    borders = [
        box for box in evidence.containers if sum(dist(box.size, size) < 4 for size in sizes) < 3
    ]  # not list rows
    for region, cost in (regions | dict.fromkeys(enumerate_regions(figures), 0.0)).items():
        boxes = sorted(region)
        cost += BORDER_COST * any(
            0 < sum(map(container.contains, boxes)) < len(boxes) for container in borders
        )
        for proxies in _enumerate_proxies(evidence, boxes):
            fits = [_fit_axis(tuple(band[:2] for band in group_bands(proxies, axis, 2))) for axis in (X, Y)]
            for columns, rows in product(*fits):
                if block := _build_lattice(evidence, boxes, columns, rows, cost):
                    yield block
        for rows in fits[Y]:
            if rows.cell_count <= 3 and (block := _split_rows(evidence, boxes, rows, cost)):
                yield block


def locate_cells(evidence: PageEvidence, block: Block, labels: Sequence[Box | None]) -> list[Box]:
    """Return a box of one size for each cell of the unframed `block`, with figures in their true positions.

    The pitch is the one under which the most figures, and the `labels` if any, recur at the same position.
    """
    indices = np.array(
        [(column, row) for row, cells in enumerate(block.rows) for column in range(len(cells))]
    )
    filled = [index for index, cell in enumerate(block.cells) if cell.figures]
    bounds = np.array([merge_boxes(block.cells[index].figures) for index in filled])
    origins = np.array([cell.box.centre for cell in block.cells])
    if block.source is Source.LATTICE:
        points = [
            (index, *_find_centre(evidence, [box]), *box.size, 1)
            for index in filled
            for box in sorted(block.cells[index].figures, key=lambda box: -box.area)[:MAX_VOTER_COUNT]
        ]
        points += [(index, *box.centre, -9, -9, 2) for index, box in enumerate(labels) if box]
        for axis in (X, Y):
            if block.shape[1 - axis] > 1:
                spans = bounds[:, [axis, axis + 2]]
                pitch = _vote_pitch(np.array(points), indices[:, axis], filled, spans, origins[:, axis], axis)
                origins[:, axis] = pitch * indices[:, axis]
    else:
        origins[filled] = [_find_centre(evidence, block.cells[index].figures) for index in filled]
    low, high = (bounds[:, :2] - origins[filled]).min(axis=0), (bounds[:, 2:] - origins[filled]).max(axis=0)
    centres = (
        np.array([_find_centre(evidence, block.cells[index].figures) for index in filled]) - origins[filled]
    )
    centre = np.median(centres, axis=0)
    is_concentric = np.mean(abs(centres - centre).max(axis=1) < 2) >= 0.5
    if not is_concentric or abs(centre - (low + high) / 2).max() > MAX_CENTRE_OFFSET * (high - low).max():
        centre = (low + high) / 2
    return [
        Box.from_centre(origin + centre, 2 * np.maximum(high - centre, centre - low)) for origin in origins
    ]


def _enumerate_proxies(evidence: PageEvidence, boxes: list[Box]) -> Iterator[list[Box]]:
    """Yield `boxes`; then, if the largest may be the missing cell's frame, a copy in which it is shrunk."""
    yield boxes
    *others, largest = sorted(boxes, key=lambda box: box.extent)
    is_placeholder = evidence.classify_figures([largest], largest) in (Content.OUTLINE, Content.QUESTION)
    if is_placeholder and largest.extent > PLACEHOLDER_RATIO * others[-1].extent:
        yield [*others, Box.from_centre(largest.centre, np.minimum(largest.size, others[-1].extent))]


@lru_cache(maxsize=512)
def _fit_axis(spans: tuple[tuple[int, int], ...]) -> list[_AxisFit]:
    """Return the best regular partitions of the sorted, disjoint intervals `spans`."""
    first, length = spans[0][0], spans[-1][1] - spans[0][0]
    gaps = [second[0] - first[1] for first, second in pairwise(spans)]
    by_width = sorted(range(len(gaps)), key=lambda index: -gaps[index])
    fits = [_AxisFit(-INNER_GAP_COST * max(gaps, default=0) / length, 1, first, length, length)]
    for count in range(2, min(len(spans) + 1, MAX_LINE_LENGTH) + 1):
        cuts = sorted(by_width[: count - 1])
        partitions = {tuple(bisect(cuts, index - 1) for index in range(len(spans)))}
        for gap_fraction in (0.1, 0.45):
            pitch = length / (count - gap_fraction)
            partitions.add(tuple(int(((a + b) / 2 - first) / pitch + gap_fraction / 2) for a, b in spans))
        candidates = [_fit_partition(spans, indices) for indices in partitions if indices[-1] == count - 1]
        if best := max(filter(None, candidates), default=None):
            fits.append(best)
    return [fits[0], *sorted(fits[1:], reverse=True)[:MAX_FIT_COUNT]]


def _fit_partition(spans: Sequence[tuple[int, int]], indices: Sequence[int]) -> _AxisFit | None:
    groups: dict[int, list[int]] = {}
    inner_gap = 0
    for (start, end), index in zip(spans, indices):
        if index in groups:
            inner_gap = max(inner_gap, start - groups[index][1])
        groups.setdefault(index, [start, end])[1] = end
    last = indices[-1]
    if 0 not in groups or len(groups) < last:
        return None
    by_start, by_end = ((groups[last][side] - groups[0][side]) / last for side in (0, 1))
    windows: list[tuple[float, float, float]] = []
    for pitch in ((by_start + by_end) / 2, by_start, by_end):
        low = min(start - index * pitch for index, (start, _) in groups.items())
        high = max(end - index * pitch for index, (_, end) in groups.items())
        windows.append((high - low + len(windows), low, pitch))
    window, low, pitch = min(windows)
    if window > pitch + 3 or pitch < 4:
        return None
    usage = sum(end - start for start, end in groups.values()) / (last + 1) / window
    return _AxisFit(
        -IRREGULARITY_COST * (1 - usage) - INNER_GAP_COST * inner_gap / window, last + 1, low, pitch, window
    )


def _score_aspect(width: float, height: float) -> float:
    return -ASPECT_COST * max(abs(log(width / height)) - ASPECT_TOLERANCE, 0)


def _build_lattice(
    evidence: PageEvidence, boxes: Sequence[Box], columns: _AxisFit, rows: _AxisFit, cost: float
) -> Block | None:
    count = columns.cell_count * rows.cell_count
    if not 1 < count <= min(MAX_CELL_COUNT, 2 * len(boxes)):
        return None
    # A flat figure may have a square cell, so the window is compared with the pitch as well.
    width, height = (
        max(fit.window, 0.6 * min(f.pitch for f in (columns, rows) if f.cell_count > 1))
        for fit in (columns, rows)
    )
    score = columns.score + rows.score + _score_aspect(width, height) - cost
    if score < -5:
        return None
    groups: list[list[list[Box]]] = [[[] for _ in range(columns.cell_count)] for _ in range(rows.cell_count)]
    for box in boxes:
        x, y = box.centre
        groups[rows.get_index(y)][columns.get_index(x)].append(box)

    def build_cell(row: int, column: int) -> Cell:
        left, top = round(columns.start + column * columns.pitch), round(rows.start + row * rows.pitch)
        window = Box.from_rect(left, top, round(columns.window), round(rows.window))
        return Cell(
            window, evidence.classify_figures(groups[row][column], window), False, groups[row][column]
        )

    cells = [
        [build_cell(row, column) for column in range(columns.cell_count)] for row in range(rows.cell_count)
    ]
    has_merged_frames = any(
        len(evidence.framed_figures.intersection(group)) > 1 for row in groups for group in row
    )
    contents = [merge_boxes(group) for row in groups for group in row if len(group) > 1]
    has_inner_label = any(box.contains(word) for word in evidence.label_words for box in contents)
    return Block(cells, Source.LATTICE, score - MERGED_CELLS_COST * (has_merged_frames or has_inner_label))


def _split_rows(evidence: PageEvidence, boxes: Sequence[Box], rows: _AxisFit, cost: float) -> Block | None:
    """Return the block whose rows are each split at their own gaps, as for a centred last row."""
    grid = []
    for index in range(rows.cell_count):
        members = [box for box in boxes if rows.get_index(box.centre[Y]) == index]
        bands = group_bands(members, X, -MIN_CELL_GAP * rows.window)
        grid.append([(merge_boxes(band.boxes), band.boxes) for band in bands])
    lengths = [len(row) for row in grid]
    is_ragged = len(set(lengths[:-1])) == 1 and 0 < lengths[-1] < lengths[0]
    if not 1 < lengths[0] <= MAX_LINE_LENGTH or not (is_ragged or len(grid) == 1):
        return None
    widths = [box.width for row in grid for box, _ in row]
    cells = [
        [Cell(box, evidence.classify_figures(group, box), False, group) for box, group in row] for row in grid
    ]
    irregularity = 1 - sum(widths) / len(widths) / max(widths)
    score = rows.score + _score_aspect(max(widths), rows.window) - IRREGULARITY_COST * irregularity
    return Block(cells, Source.GAPS, score - GAPS_COST - cost)


def _find_centre(evidence: PageEvidence, figures: Sequence[Box]) -> tuple[float, float]:
    """Return the centre of the circle around `figures`, which no rotation of a regular figure moves."""
    contours = [evidence.page.components[box] for box in figures if box in evidence.page.components]
    if len(contours) < len(figures):
        return merge_boxes(figures).centre
    x, y = cv2.minEnclosingCircle(np.concatenate(contours))[0]
    return x + 0.5, y + 0.5


def _vote_pitch(
    points: np.ndarray,
    indices: np.ndarray,
    filled: list[int],
    spans: np.ndarray,
    centres: np.ndarray,
    axis: int,
) -> float:
    """Return the pitch along `axis`. `points` has rows of (cell, x, y, width, height, weight)."""
    initial = float(np.ptp(centres) / indices.max())
    pitches = np.arange(round(0.8 * initial), 1.2 * initial, 0.25)
    folded = spans[None] - (pitches[:, None] * indices[filled])[..., None]
    windows = folded[..., 1].max(axis=1) - folded[..., 0].min(axis=1)
    steps = np.subtract.outer(*[indices[points[:, 0].astype(int)]] * 2)
    is_pair = (steps > 0) & np.equal.outer(points[:, 5], points[:, 5])
    is_copy = abs(points[:, None, 3:5] - points[:, 3:5]).max(axis=2) <= 2
    weights = (points[:, 5] ** 2 * np.where(is_copy, 1, 0.4))[is_pair]
    errors = (
        np.subtract.outer(points[:, 1 + axis], points[:, 1 + axis])[is_pair]
        - pitches[:, None] * steps[is_pair]
    )
    votes = np.exp(-0.5 * np.square(errors / VOTE_SIGMA)) @ weights
    prior = -len(points) * (windows / windows.min() + abs(pitches / initial - 1))
    return float(
        pitches[np.argmax(np.where(windows <= np.maximum(pitches, windows.min()), votes + prior, -np.inf))]
    )
