"""The priors and cues by which layouts are scored, as log odds in nats."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf, log

from .blocks import Block, Source
from .evidence import Content
from .geometry import X, Y

SHAPE_PRIORS = {(3, 3): 0.0, (2, 2): -0.5, (2, 3): -1.0, (4, 4): -1.5, (3, 2): -2.0, (5, 5): -2.0}
SERIES_PRIOR, RARE_PRIOR = -1.0, -3.0
MAX_GRID_SIDE, MAX_SERIES_LENGTH = 5, 12
CHOICE_COUNT_PRIORS = {4: 0.0, 5: 0.0, 6: 0.0, 8: 0.0, 3: -1.0, 10: -1.0, 7: -1.5, 9: -1.5, 12: -1.5}
NO_CHOICES_PRIOR, BONGARD_PRIOR, ODD_PRIOR = -2.0, 0.5, -2.0
SIDE_COUNT_PRIORS, SIDE_COUNT_PRIOR = {6: 0.0, 2: -4.0, 3: -3.0}, -1.5

# What marks the missing cell:
QUESTION_SCORE, INNER_QUESTION_SCORE, LAST_FRAME_SCORE, INNER_FRAME_SCORE = 3.0, 2.0, 1.5, 0.0
LAST_GAP_SCORE, INNER_GAP_SCORE, LAST_OUTLINE_SCORE = 0.0, -1.5, -0.5
UNDRAWN_SCORE, UNRECOGNISED_SCORE = -1.5, -4.5

EMPTY_FRAME_COST, EMPTY_GAP_COST, STRAY_QUESTION_COST = 0.8, 2.5, 5.0
LABEL_SCORE, TILE_MATCH_SCORE = 1.5, 5.5
PAIRED_SCORE, ASKED_ANALOGY_SCORE, UNMARKED_ANALOGY_SCORE = 2.5, 0.4, -1.2  # of a row of four, over a series
QUERY_COST, SINGLE_LINE_COST, STACKED_COST, RAGGED_COST = 0.25, 1.5, 0.7, 1.5
UNSEPARATED_COST, REVERSED_COST, OUTLINE_AS_FRAME_COST = 1.5, 3.5, 4.5
SIZE_COST, SIZE_TOLERANCE = 3.0, 0.35  # per unit of log size ratio beyond the tolerance
MIN_LABEL_FRACTION = 0.7  # of the cells of a labelled block
MAX_GAP_COUNTS = {Source.FRAMES: 1, Source.TILES: 5}  # of empty cells without a frame, in a context
MIN_FILL_CONTRAST = 40  # levels
TILE_TOLERANCE = 0.035


def get_shape_prior(shape: tuple[int, int]) -> float:
    if shape[0] == 1:
        return SERIES_PRIOR - 0.4 * max(shape[1] - 7, 0) if 3 <= shape[1] <= MAX_SERIES_LENGTH else -inf
    return SHAPE_PRIORS.get(shape, RARE_PRIOR) if max(shape) <= MAX_GRID_SIDE else -inf


def find_missing_cells(block: Block) -> Iterator[tuple[int, float]]:
    """Yield each index at which the missing cell may be, with the score of what marks it."""
    cells, last = block.cells, len(block.cells) - 1
    questions = [index for index, cell in enumerate(cells) if cell.content is Content.QUESTION]
    empty = [index for index, cell in enumerate(cells) if cell.content is Content.EMPTY]
    if questions:
        yield questions[-1], QUESTION_SCORE if questions[-1] == last else INNER_QUESTION_SCORE
    elif last in empty:
        yield last, LAST_FRAME_SCORE if cells[last].has_frame else LAST_GAP_SCORE
    else:
        if len(empty) == 1:
            yield empty[0], INNER_FRAME_SCORE if cells[empty[0]].has_frame else INNER_GAP_SCORE
        if block.shape[0] == 1:
            yield last + 1, UNDRAWN_SCORE * (1 if last > 1 else 2)
        outlines = [index for index, cell in enumerate(cells) if cell.content is Content.OUTLINE]
        if len(outlines) == 1 and outlines[0] != last and _is_largest(block, outlines[0], 0.95):
            yield outlines[0], INNER_GAP_SCORE
        if last in outlines and _is_largest(block, last, 0.95 if len(outlines) == 1 else 1.2):
            yield last, LAST_OUTLINE_SCORE
        elif cells[last].content is Content.TEXT or (block.is_framed and not cells[last].has_frame):
            yield last, INNER_GAP_SCORE
        elif block.shape[0] > 1:
            yield last, UNRECOGNISED_SCORE


def _is_largest(block: Block, index: int, ratio: float) -> bool:
    extents = [max((box.extent for box in cell.figures), default=0) for cell in block.cells]
    return extents.pop(index) >= ratio * max(extents)


def compute_gap_cost(block: Block, missing: int = -1, frame_cost: float = EMPTY_FRAME_COST) -> float:
    """Return the cost of the cells of `block`, other than `missing`, that hold no panel."""
    cost = 0.0
    for index, cell in enumerate(block.cells):
        if index != missing and cell.content is Content.EMPTY:
            is_delimited = cell.has_frame or block.source is Source.TILES
            cost += frame_cost if is_delimited else EMPTY_GAP_COST
        elif index != missing and cell.content is Content.QUESTION:
            cost += STRAY_QUESTION_COST
    return cost


def trim_last_row(block: Block) -> Block:
    """Return `block` without the undrawn cells that end its last row."""
    row = list(block.rows[-1])
    while len(row) > 1 and len(block.rows) > 1 and row[-1].content is Content.EMPTY and not row[-1].has_frame:
        row.pop()
    return block if len(row) == len(block.rows[-1]) else replace(block, rows=[*block.rows[:-1], row])


def are_disjoint(first: Block, second: Block) -> bool:
    return not first.core.overlaps(second.core)


def get_separating_axis(first: Block, second: Block) -> int:
    return max((Y, X), key=lambda axis: first.bounds.measure_gap(second.bounds, axis))


def is_before(first: Block, second: Block) -> bool:
    axis = get_separating_axis(first, second)
    return first.bounds[axis] < second.bounds[axis]


def score_separation(first: Block, second: Block) -> float:
    """Return 0 if spacing, size or alignment sets the blocks apart, else a cost."""
    axis, side = get_separating_axis(first, second), min(first.cell_size)
    inner_gaps = first.get_gaps(axis) + second.get_gaps(axis) or first.get_gaps(1 - axis)
    is_apart = first.bounds.measure_gap(second.bounds, axis) > 1.15 * max(inner_gaps, default=0) + 0.06 * side
    is_shifted = max(abs(first.bounds[i] - second.bounds[i]) for i in (1 - axis, 3 - axis)) > 0.3 * side
    is_one_table = first.is_table and first.bounds.measure_gap(second.bounds, axis) < 2
    return 0.0 if is_apart else -UNSEPARATED_COST * (0.5 if is_shifted else 1 + is_one_table)


def score_sizes(context: Block, choices: Block) -> float:
    score = -SIZE_COST * max(abs(log(context.figure_extent / choices.figure_extent)) - SIZE_TOLERANCE, 0)
    if not choices.is_framed:  # scattered figures fit any lattice with wide enough cells
        score -= (
            2
            * SIZE_COST
            * max(log(max(choices.cell_size) / max(*context.cell_size, *context.pitch)) - SIZE_TOLERANCE, 0)
        )
    if context.is_framed and choices.is_framed:
        (a, b), (c, d) = context.cell_size, choices.cell_size
        score -= SIZE_COST * min(abs(log(a * d / (b * c))), 0.5) - 0.5 * (abs(log(a / c)) < 0.03)
    return score


def score_tile_match(block: Block, size: Sequence[float]) -> float:
    is_match = all(abs(log(a / b)) < TILE_TOLERANCE for a, b in zip(block.cell_size, size))
    return TILE_MATCH_SCORE * (is_match and block.source is Source.TILES)
