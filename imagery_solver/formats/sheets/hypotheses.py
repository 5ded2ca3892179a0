"""Assign roles to blocks, and score each resulting layout of the whole sheet. All scores are in nats."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, count, islice, permutations
from math import dist, inf, log
from statistics import fmean

import numpy as np

from ..layout import LayoutOptions
from . import cues
from .blocks import Block, Source, propose_framed_blocks, propose_tiled_blocks
from .evidence import Content, PageEvidence
from .geometry import Box, X, Y, merge_boxes, slice_border
from .lattices import propose_unframed_blocks

BEAM_WIDTH = 10  # blocks that are tried in each role
COVERAGE_SCORE = 24.0  # for explaining all of the foreground
MIN_CLEAR_SCORE = 22.0  # of a layout for which no alternative is sought
COVERAGE_MARGIN = 0.08  # of the side: a cell explains its own frame
UNEXPLAINED_COST = 1.0  # for each whole figure in no cell
BLOCK_WEIGHT = 2.0  # of the mean score of a layout's blocks


@dataclass(frozen=True)
class Layout:
    """One interpretation of a sheet.

    `blocks` are the context and any choices of a "matrix"; the sides and any queries of a "bongard" problem;
    or the panels of an "odd" one out. `missing` may equal the context's cell count, if it is not drawn.
    """

    kind: str
    blocks: tuple[Block, ...]
    score: float
    shape: tuple[int, int] = (0, 0)
    missing: int = -1
    regularity: float = 0.0  # the score without the terms for coverage

    def describe(self) -> str:
        counts = [len(block.cells) for block in self.blocks]
        if self.kind == "matrix":
            return "a {}x{} matrix with {} choices".format(*self.shape, sum(counts[1:]) or "no")
        if self.kind == "bongard":
            return f"a Bongard problem of {counts[0]} panels a side"
        return f"an odd one out of {counts[0]} panels"

    @property
    def option(self) -> str:
        """The command-line option that selects this layout."""
        return "--grid {}x{}".format(*self.shape) if self.kind == "matrix" else f"--kind {self.kind}"


class LayoutSearch:
    """The blocks on one page, and the layouts that can be composed of them."""

    def __init__(self, evidence: PageEvidence, options: LayoutOptions, blocks: Iterable[Block]) -> None:
        self.evidence, self.options = evidence, options
        self.blocks, self._label_centres = list(blocks), [word.centre for word in evidence.label_words]
        self._coverage = {block: self._measure_coverage(block) for block in self.blocks}

    @classmethod
    def for_page(cls, evidence: PageEvidence, options: LayoutOptions) -> "LayoutSearch":
        """Return the search over the framed blocks if they make a clear layout, else over all blocks."""
        framed = cls(evidence, options, propose_framed_blocks(evidence))
        for best in framed.layouts[:1]:
            is_complete = len(best.blocks) > 1 and all(
                cell.has_frame for block in best.blocks for cell in block.cells
            )
            is_complete = is_complete and not any(
                framed._compute_outline_cost(*pair) for pair in permutations(best.blocks, 2)
            )
            if is_complete and best.score > MIN_CLEAR_SCORE and not framed.find_unexplained(best.blocks):
                return framed
        return cls(
            evidence,
            options,
            [
                *framed.blocks,
                *propose_tiled_blocks(evidence),
                *propose_unframed_blocks(evidence),
            ],
        )

    @cached_property
    def layouts(self) -> list[Layout]:
        """The layouts of a sheet that holds a whole problem, the best first."""
        kind = self.options.kind or ("matrix" if self.options.grid else None)
        proposers = {
            "matrix": self._propose_matrices,
            "bongard": self._propose_bongard,
            "odd": self._propose_odd,
        }
        layouts = [
            layout for name, propose in proposers.items() if kind in (None, name) for layout in propose()
        ]
        layouts = sorted(map(self._add_block_scores, layouts), key=lambda layout: -layout.score)[
            : 4 * BEAM_WIDTH
        ]
        layouts = [
            replace(
                one,
                score=one.regularity
                + self._measure_coverage(*one.blocks)
                - self._compute_unexplained_cost(one.blocks),
            )
            for one in layouts
        ]
        return sorted(layouts, key=lambda layout: -layout.score)

    def rank_separate_layouts(
        self, choice_search: "LayoutSearch | None", file_size: Sequence[int]
    ) -> list[Layout]:
        """Return the layouts of a matrix whose choices are on another page, or in files of `file_size`."""
        layouts = []
        for context in map(self._add_block_scores, self._contexts):
            block = context.blocks[0]
            context = replace(context, score=context.score - self._compute_unexplained_cost([block]))
            if choice_search is None:
                layouts.append(
                    replace(context, score=context.score + cues.score_tile_match(block, file_size))
                )
                continue
            for choices, score in choice_search._choice_blocks[:BEAM_WIDTH]:
                score += (
                    choice_search._coverage[choices]
                    + BLOCK_WEIGHT * choices.score
                    - choice_search._compute_unexplained_cost([choices])
                )
                score += cues.score_sizes(block, choices) / 2 + choices.is_framed * cues.score_tile_match(
                    block, choices.cell_size
                )
                layouts.append(replace(context, blocks=(block, choices), score=context.score + score))
        return sorted(layouts, key=lambda layout: -layout.score)

    def find_unexplained(self, blocks: Sequence[Block]) -> list[Box]:
        """Return the figures outside `blocks` that are about as large as those in them."""
        extents = [block.figure_extent for block in blocks]
        low, high = 0.3 * min(extents), 1.7 * max(extents)
        return [
            box
            for box in self.evidence.figures
            if low < box.extent < min(high, 2.5 * min(box.size))
            and not any(block.bounds.overlaps(box) for block in blocks)
        ]

    def _compute_unexplained_cost(self, blocks: Sequence[Block]) -> float:
        """Return the cost of the figures, labels and question marks that `blocks` do not account for."""
        regions = [block.label_region for block in blocks]
        label_count = sum(
            not any(region.contains_point(point) for region in regions) for point in self._label_centres
        )
        cut_count = sum(self._count_adjoining_frames(block, blocks) for block in blocks if block.is_table)
        is_asked = any(
            mark.height > blocks[0].figure_extent / 5 for mark in self.evidence.print.question_marks
        )
        is_ignored = is_asked and not any(cell.content is Content.QUESTION for cell in blocks[0].cells)
        return UNEXPLAINED_COST * (
            min(len(self.find_unexplained(blocks)), 4) + min(label_count, 2) + min(cut_count, 2) + is_ignored
        )

    def _count_adjoining_frames(self, table: Block, blocks: Sequence[Block]) -> int:
        """Return how many further cells of `table` lie outside all of `blocks`."""
        return sum(
            dist(box.size, table.cell_size) < box.extent / 10
            and box.expand(2).overlaps(table.bounds)
            and not any(block.core.overlaps(box.expand(-4)) for block in blocks)
            for box in self.evidence.frames
        )

    def _measure_coverage(self, *blocks: Block) -> float:
        boxes = []
        for block in blocks:
            if block.source in (Source.FRAMES, Source.TILES):
                boxes += [cell.box.expand(COVERAGE_MARGIN * min(block.cell_size) + 3) for cell in block.cells]
            else:
                boxes += [merge_boxes(cell.figures) for cell in block.cells if cell.figures]
        return COVERAGE_SCORE * self.evidence.measure_coverage(boxes)

    def _add_block_scores(self, layout: Layout) -> Layout:
        regularity = layout.score + BLOCK_WEIGHT * fmean(block.score for block in layout.blocks[:2])
        return replace(
            layout,
            score=regularity + sum(map(self._coverage.__getitem__, layout.blocks)),
            regularity=regularity,
        )

    def _count_labels(self, block: Block) -> float:
        """Return the number of label words around `block`, per cell."""
        return sum(map(block.label_region.contains_point, self._label_centres)) / len(block.cells)

    def _compute_partial_label_cost(self, block: Block) -> float:
        """Return the cost of a block of which only some cells are labelled, as where it includes choices."""
        inner_count = sum(map(block.bounds.contains_point, self._label_centres))
        return cues.LABEL_SCORE * (inner_count > 1 and self._count_labels(block) <= cues.MIN_LABEL_FRACTION)

    @cached_property
    def _contexts(self) -> list[Layout]:
        layouts = [layout for block in self.blocks for layout in self._interpret_context(block)]
        # A block that covers the choices as well must not crowd out the true context.
        layouts.sort(
            key=lambda c: (
                -(c.score + c.blocks[0].score + min(self._coverage[c.blocks[0]], COVERAGE_SCORE / 3))
            )
        )
        counters: dict[object, Iterator[int]] = defaultdict(count)
        layouts = [
            one
            for one in layouts
            if next(counters[one.shape, one.missing, one.blocks[0].source, one.blocks[0].bounds.top // 50])
            < 2
        ]
        return layouts[: 3 * BEAM_WIDTH]

    @cached_property
    def _choice_blocks(self) -> list[tuple[Block, float]]:
        scored = []
        for block in self.blocks:
            # A blank choice has a label, if the others do.
            is_labelled = self._count_labels(block) == 1
            trimmed = block if is_labelled else cues.trim_last_row(block)
            self._coverage[trimmed] = self._coverage[block]
            score = cues.CHOICE_COUNT_PRIORS.get(len(trimmed.cells), cues.RARE_PRIOR) - cues.compute_gap_cost(
                trimmed
            ) / (1 + 2 * is_labelled)
            score += cues.LABEL_SCORE * (
                cues.MIN_LABEL_FRACTION < self._count_labels(trimmed) < 1.2
            ) - 0.3 * (trimmed is not block)
            scored.append(
                (
                    trimmed,
                    score - cues.LABEL_SCORE * (not block.is_framed and self._count_labels(trimmed) > 1.5),
                )
            )
        return sorted(scored, key=lambda pair: -(pair[1] + pair[0].score + self._coverage[pair[0]]))

    def _interpret_context(self, block: Block) -> Iterator[Layout]:
        gap_count = sum(not cell.has_frame and cell.content is Content.EMPTY for cell in block.cells)
        if not block.is_rectangular or gap_count > cues.MAX_GAP_COUNTS.get(block.source, 2):
            return
        for missing, score in cues.find_missing_cells(block):
            score -= cues.compute_gap_cost(block, missing) + cues.OUTLINE_AS_FRAME_COST * self._are_tiles(
                block, missing
            )
            score -= self._compute_partial_label_cost(block)
            shape = (1, missing + 1) if missing == len(block.cells) else block.shape
            shapes = {shape: cues.get_shape_prior(shape)}
            if shape == (1, 4) and missing < len(block.cells):
                shapes[2, 2] = shapes[shape] + self._score_analogy(block, missing)
            elif shape[1] == 1:
                shapes = {(1, shape[0]): cues.RARE_PRIOR} if shape[0] > 2 else {}
            for shape, prior in shapes.items():
                if self.options.grid == shape or (not self.options.grid and prior > -inf):
                    yield Layout(
                        "matrix", (block,), score + (0 if self.options.grid else prior), shape, missing
                    )

    def _score_analogy(self, block: Block, missing: int) -> float:
        """Return the log odds that a row of four is A:B::C:D and not a series."""
        first, middle, last = block.get_gaps(X)
        side = min(block.cell_size)
        left, right = block.cells[1].box, block.cells[2].box
        between = Box(
            left.right + 2, left.top + left.height // 4, right.left - 2, left.bottom - left.height // 4
        )
        dot_count = sum(between.contains_point(box.centre) for box in self.evidence.page.components)
        if middle > max(first, last) + (0.05 if block.is_framed else 0.25) * side or dot_count > 1:
            return cues.PAIRED_SCORE
        return (
            cues.ASKED_ANALOGY_SCORE
            if block.cells[missing].content is Content.QUESTION
            else cues.UNMARKED_ANALOGY_SCORE
        )

    def _are_tiles(self, block: Block, missing: int) -> bool:
        """Return whether the frames of `block` are the outlines of square figures, which fills reach."""
        if (
            not block.is_framed
            or block.is_table
            or missing == len(block.cells)
            or block.cells[missing].has_frame
        ):
            return False
        interiors = (
            cell.box.expand(-5).slice_image(self.evidence.page.grey) for cell in block.cells if cell.has_frame
        )
        rings = map(slice_border, interiors)
        return fmean(np.ptp(np.quantile(ring, (0.12, 0.88))) > cues.MIN_FILL_CONTRAST for ring in rings) > 0.5

    def _propose_matrices(self) -> Iterator[Layout]:
        for context in self._contexts:
            block = context.blocks[0]
            if context.missing < len(block.cells) or self.options.grid or self.options.kind:
                yield replace(context, score=context.score + cues.NO_CHOICES_PRIOR)
            disjoint = (pair for pair in self._choice_blocks if cues.are_disjoint(block, pair[0]))
            for choices, score in islice(disjoint, BEAM_WIDTH // 2):
                score += cues.score_sizes(block, choices) + cues.score_separation(block, choices)
                score -= cues.REVERSED_COST * cues.is_before(choices, block)
                score -= self._compute_outline_cost(block, choices) + self._compute_outline_cost(
                    choices, block
                )
                score -= cues.LABEL_SCORE * (
                    self._count_labels(block) > cues.MIN_LABEL_FRACTION >= self._count_labels(choices)
                )
                yield replace(context, blocks=(block, choices), score=context.score + score)

    def _compute_outline_cost(self, framed: Block, other: Block) -> float:
        """Return the cost of reading squares as the frames of `framed`, and as figures in `other`."""
        width, height = framed.cell_size
        if not framed.is_framed or (other.is_framed and min(other.cell_size) < min(width, height) + 8):
            return 0.0
        squares = [
            box for box in self.evidence.frames if abs(box.width - width) + abs(box.height - height) < 6
        ]
        cells = [cell.box.expand(3) for cell in other.cells if cell.content is not Content.QUESTION]
        square_count = sum(any(map(cell.contains, squares)) for cell in cells)
        return cues.OUTLINE_AS_FRAME_COST * (square_count > (0.85 * len(cells) if other.is_framed else 1))

    def _propose_bongard(self) -> Iterator[Layout]:
        groups = defaultdict(list)
        for block in sorted(
            self.blocks, key=lambda b: -(b.score + min(self._coverage[b], COVERAGE_SCORE / 3))
        ):
            if block.is_rectangular and block.source is not Source.TILES:
                groups[block.shape, block.is_framed].append(block)
        pairs = (pair for group in groups.values() for pair in combinations(group[: 2 * BEAM_WIDTH], 2))
        layouts = [self._score_sides(*pair) for pair in pairs if cues.are_disjoint(*pair)]
        for layout in sorted(layouts, key=lambda one: -self._add_block_scores(one).score)[:BEAM_WIDTH]:
            if queries := self._find_queries(*layout.blocks):
                self._coverage[queries] = self._measure_coverage(queries)
                score = -cues.QUERY_COST * len(queries.cells)
                layout = replace(layout, blocks=(*layout.blocks, queries), score=layout.score + score)
            yield layout

    def _score_sides(self, first: Block, second: Block) -> Layout:
        left, right = sides = (second, first) if cues.is_before(second, first) else (first, second)
        score = (
            cues.BONGARD_PRIOR
            + cues.SIDE_COUNT_PRIORS.get(len(left.cells), cues.SIDE_COUNT_PRIOR)
            + cues.score_separation(left, right)
        )
        score -= cues.SINGLE_LINE_COST * (1 in left.shape) + cues.STACKED_COST * (
            cues.get_separating_axis(left, right) == Y
        )
        score -= sum(cues.compute_gap_cost(side, frame_cost=cues.EMPTY_FRAME_COST / 8) for side in sides)
        score -= (
            2
            * cues.SIZE_COST
            * (sum if left.is_framed else min)(
                abs(log(a / b)) for a, b in zip(left.cell_size, right.cell_size)
            )
        )
        return Layout(
            "bongard",
            sides,
            score + cues.LABEL_SCORE * (min(map(self._count_labels, sides)) > cues.MIN_LABEL_FRACTION),
        )

    def _find_queries(self, left: Block, right: Block) -> Block | None:
        """Return the further frames of the sides' size, of which there are fewer than on a side."""
        if not left.is_framed:
            return None
        boxes: list[Box] = []
        gap = max(left.get_gaps(X) + left.get_gaps(Y))
        errors = {
            box: max(abs(log(a / b)) for a, b in zip(box.size, left.cell_size))
            for box in self.evidence.frames
        }
        for box in sorted((box for box in errors if errors[box] < 0.08), key=errors.__getitem__):
            is_apart = not any(map(box.expand(gap + 0.08 * box.width).overlaps, (left.bounds, right.bounds)))
            is_free = is_apart and not any(map(box.expand(-box.width / 8).overlaps, boxes))
            if (
                is_free
                and not any(self.evidence.frames[box])
                and self.evidence.classify_frame(box) is Content.FIGURE
            ):
                boxes.append(box)
        return Block.from_frames(boxes) if 0 < len(boxes) <= len(left.cells) else None

    def _propose_odd(self) -> Iterator[Layout]:
        for block, score in self._choice_blocks[: 2 * BEAM_WIDTH]:
            if len(block.cells) >= 3 and self.options.grid in (None, block.shape):
                score -= self._compute_partial_label_cost(block) + cues.RAGGED_COST * (
                    not block.is_rectangular
                )
                yield Layout("odd", (block,), cues.ODD_PRIOR + score)
