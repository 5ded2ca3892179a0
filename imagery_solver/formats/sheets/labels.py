"""Find and read the labels of cells: numbers, letters or Roman numerals, in any order."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from math import dist
from statistics import fmean
from typing import NamedTuple

import numpy as np

from .geometry import Box, X, Y, merge_boxes
from .glyphs import ALPHABETS, SHAPE_LIKE_CHARACTERS, load_templates, match_glyphs
from .page import Page, find_components
from .text import MIN_TEXT_HEIGHT, WORD_GAP, group_lines

MAX_LABEL_HEIGHT = 0.5  # of a cell's side
MAX_LABEL_DISTANCE = 0.55  # of a cell's side, from its border
FRAME_CLEARANCE = 4  # px that a frame's edges extend outside its box
MAX_INNER_HEIGHT, MIN_INNER_OFFSET = 0.25, 0.28  # of the side, for a label inside its cell
OFFSET_TOLERANCE, INNER_OFFSET_TOLERANCE = 0.17, 0.03  # of the side, between the offsets of labels
MIN_LABELLED_FRACTION = 0.5  # of a block's cells
MIN_SIMILARITY, MAX_REGRET = 0.62, 0.09  # means over a block; regret is relative to the best token
SHUFFLE_COST, OFFSET_COST, ALPHABET_COST = 0.04, 0.03, 0.004  # in mean similarity
DOT_COST = 0.03  # in similarity, for an i without a dot or an I with one
MAX_FIRST_INDEX = 12  # of a sequence that continues another block's
MIN_ISOLATED_SIMILARITY, ISOLATED_MARGIN = 0.76, 0.05  # for a label that is read without a block
MIN_SEQUENCE_LENGTH, MAX_SEQUENCE_COUNT = 3, 6
MAX_WORD_COUNT, MAX_SEED_COUNT = 120, 10  # on a page; around a cell
BADGE_INSET, BRACKET_WIDTH = 0.2, 0.27  # of a label's width
MAX_GLYPH_INTENSITY = 128  # the mean over a patch
FORM_COUNT, MIXED_FORM_COST = 7, 0.04


class Labels(NamedTuple):
    """A block's labels, by cell. `ranks` count from 0. Both `texts` and `ranks` are empty if illegible."""

    boxes: Sequence[Box | None] = ()
    texts: Sequence[str] = ()
    ranks: Sequence[int] = ()
    similarity: float = 0.0


class LabelReader:
    """Reads the words of one page, each at most once."""

    def __init__(self, page: Page, words: Sequence[Box]) -> None:
        self.page, self.words = page, words
        self._scores: dict[Box, np.ndarray] = {}
        tokens = load_templates().tokens
        self._alphabets = [np.array([tokens.index(token) for token in alphabet]) for alphabet in ALPHABETS]

    def find_sequence_words(self, words: Sequence[Box]) -> set[Box]:
        """Return those of `words` that count in sequence at one height, and the words aligned with them."""
        words, found = sorted(words, key=lambda word: -word.height)[:MAX_WORD_COUNT], set()
        if len(words) < MIN_SEQUENCE_LENGTH:
            return set()
        scores = np.array([self._score_word(word).max(axis=0) for word in words])
        is_match = scores > np.maximum(scores.max(axis=1) - ISOLATED_MARGIN, MIN_ISOLATED_SIMILARITY)[:, None]
        heights = np.array([word.height for word in words])
        for height in set(heights.tolist()):
            is_similar = abs(np.log(heights / height)) < 0.25
            for alphabet, indices in zip(ALPHABETS, self._alphabets[:-1]):  # a 0 is like any ring or box
                matches = is_match[:, indices[:MAX_FIRST_INDEX]] & is_similar[:, None]
                counts = matches.sum(axis=0)  # a token that recurs more than the others is a shape
                matches &= counts <= 1 + np.median(counts[:MIN_SEQUENCE_LENGTH])
                present = np.flatnonzero(matches[:, :5].any(axis=0))
                if len({alphabet[i] for i in present} - SHAPE_LIKE_CHARACTERS) >= MIN_SEQUENCE_LENGTH:
                    found |= {words[index] for index in np.flatnonzero(matches.any(axis=1))}
        found = {word for word in found if any(_are_aligned(word, other) for other in found - {word})}
        tokens = np.array(load_templates().tokens)
        is_character = is_match[:, np.strings.isalnum(tokens) & ~np.isin(tokens, list("OoQD0"))].any(axis=1)
        return found | {
            word
            for word, is_plausible in zip(words, is_character)
            if is_plausible and sum(_are_aligned(word, other) for other in found) > 1
        }

    def detach_words(self, frames: Sequence[Box]) -> "LabelReader":
        """Return a reader of the words near `frames`, including those whose edges merge with a frame."""
        edges, side = np.zeros_like(self.page.edges), min(frames[0].size)
        region = merge_boxes(frames).expand(MAX_LABEL_DISTANCE * side)
        region.slice_image(edges)[:] = region.slice_image(self.page.edges)
        for frame in frames:
            frame.expand(FRAME_CLEARANCE).slice_image(edges)[:] = 0
            frame.expand(-2).slice_image(edges)[:] = frame.expand(-2).slice_image(self.page.edges)
        boxes = [box for box in find_components(edges) if box.height >= MIN_TEXT_HEIGHT]
        return LabelReader(self.page, list(map(merge_boxes, group_lines(boxes, WORD_GAP))))

    def find_labels(self, cells: Sequence[Box], orders: Sequence[Sequence[int]]) -> Labels:
        """Return the words at one offset from each of `cells`. `orders` are the conventional cell ranks."""
        candidates = [self._read_sequence(boxes, orders) for boxes in self._group_by_offset(cells)]
        best = max(candidates, key=lambda labels: (bool(labels.texts), labels.similarity), default=Labels())
        return best._replace(boxes=_complete_group(best.boxes, cells)) if best.texts else best

    def _group_by_offset(self, cells: Sequence[Box]) -> Iterator[tuple[Box | None, ...]]:
        side = float(np.median([min(cell.size) for cell in cells]))
        nearby = [
            {
                word: np.subtract(word.centre, cell.centre).tolist()
                for word in self.words
                if _may_label(word, cell)
            }
            for cell in cells
        ]
        seen = set()
        for seed, seed_offset in (
            pair
            for offsets in nearby[:3]
            for pair in sorted(offsets.items(), key=lambda p: -p[0].height)[:MAX_SEED_COUNT]
        ):
            group = []
            tolerance = (
                INNER_OFFSET_TOLERANCE if any(cell.contains(seed) for cell in cells) else OFFSET_TOLERANCE
            )
            for offsets in nearby:
                distances = {
                    word: dist(offset, seed_offset) + abs(word.height - seed.height)
                    for word, offset in offsets.items()
                    if 0.6 < word.height / seed.height < 1.67
                }
                word = min(distances, key=distances.__getitem__, default=None)
                group.append(
                    word if word and distances[word] < tolerance * side + 3 + seed.height / 3 else None
                )
            count = len(set(group) - {None})
            if count > 1 and tuple(group) not in seen:
                seen.add(tuple(group))
                if count >= MIN_LABELLED_FRACTION * len(cells):
                    yield tuple(group)
                if len(cells) / 4 <= count < len(cells):
                    yield _complete_group(group, cells)

    def _read_sequence(self, boxes: Sequence[Box | None], orders: Sequence[Sequence[int]]) -> Labels:
        """Assign consecutive tokens of one alphabet to `boxes`, so as to maximise their similarity."""
        rows = [index for index, box in enumerate(boxes) if box]
        scores = np.stack([self._score_word(box) for box in boxes if box], axis=1)  # (form, word, token)
        ceilings, coverage = scores.max(axis=2).mean(axis=1), len(rows) / len(boxes)
        texts, indices, costs = _list_sequences(len(boxes))
        best_value, best = -np.inf, Labels(boxes, similarity=coverage * float(ceilings.max()))
        for form in np.flatnonzero(ceilings > MIN_SIMILARITY) if texts else ():
            tables = scores[form][:, indices].swapaxes(0, 1)  # (sequence, word, rank)
            floor, bounds = max(MIN_SIMILARITY, ceilings[form] - MAX_REGRET), tables.max(axis=2).mean(axis=1)
            for sequence in np.argsort(costs - bounds)[:MAX_SEQUENCE_COUNT]:
                if bounds[sequence] < max(floor, best_value + costs[sequence]):
                    continue
                shuffled = [(_assign_ranks(tables[sequence]), SHUFFLE_COST)] if coverage == 1 else []
                for ranks, order_cost in [*((order, 0.0) for order in orders), *shuffled]:
                    mean = (
                        fmean(tables[sequence].item(word, ranks[row]) for word, row in enumerate(rows))
                        - order_cost
                    )
                    if mean > max(floor, best_value + costs[sequence]):
                        best_value = mean - costs[sequence]
                        best = Labels(
                            boxes, [texts[sequence][rank] for rank in ranks], ranks, coverage * best_value
                        )
        # Small figures resemble some characters, but seldom several distinct ones better than anything else.
        tokens = load_templates().tokens
        top_scores = scores.max(axis=(0, 2))
        clear_texts = {
            best.texts[row]
            for word, row in enumerate(rows if best.texts else ())
            if scores[:, word, tokens.index(best.texts[row])].max()
            > max(top_scores[word] - ISOLATED_MARGIN, MIN_SIMILARITY)
        }
        return (
            best
            if len(clear_texts) >= max(min(3, len(boxes)), len(rows) / 2)
            else Labels(boxes, similarity=best.similarity)
        )

    def _score_word(self, box: Box) -> np.ndarray:
        """Return the similarity to each token, shape (FORM_COUNT, token), of the core of the word in `box`.

        The forms are: A, A), (A), Option A, the last character, A in a ring or badge, and the best of these.
        """
        if box not in self._scores:
            patch = self.page.split_glyphs(box)
            glyphs, images = patch.glyphs, {}
            gaps = [b.left - a.right for a, b in pairwise(glyphs)]
            last_word = glyphs[int(np.argmax(gaps)) + 1 :] if len(gaps) > 2 else []
            for form, core in enumerate((glyphs, glyphs[:-1], glyphs[1:-1], last_word, glyphs[1:][-1:])):
                if core:
                    images[form] = patch.crop_glyphs(core)
            inner = {}
            if len(glyphs) < 3 and box.width > box.height:  # brackets that merge with the character
                inset = round(BRACKET_WIDTH * box.width)
                inner[2] = Box(box.left + inset, box.top, box.right - inset, box.bottom)
            if len(glyphs) == 1 and 0.8 < box.width / box.height < 1.25 and box.width > 14:
                inner[5] = box.expand(-BADGE_INSET * box.width)
            for form, inner_box in inner.items():
                inner_patch = self.page.split_glyphs(inner_box)
                if inner_patch.glyphs and inner_patch.intensity.mean() < MAX_GLYPH_INTENSITY:
                    images[form] = inner_patch.crop_glyphs(inner_patch.glyphs)
            self._scores[box] = np.zeros((FORM_COUNT, len(load_templates().tokens)), np.float32)
            if images:
                self._scores[box][list(images)] = match_glyphs(list(images.values()))
                core_left = last_word[0].left - 1 if len(glyphs) > len("(viii)") else 0
                has_dot = any(
                    dot.bottom <= max(glyph.top for glyph in glyphs) + 1
                    for dot in patch.dots
                    if dot.left >= core_left
                )
                self._scores[box][:, self._alphabets[3 if has_dot else 4]] -= DOT_COST  # Roman numerals
            self._scores[box][-1] = self._scores[box].max(axis=0) - MIXED_FORM_COST
        return self._scores[box]


def _complete_group(boxes: Sequence[Box | None], cells: Sequence[Box]) -> tuple[Box, ...]:
    """Return `boxes`, with the typical box where a label nearly touches a figure and so is no word."""
    found = [(box, cell) for box, cell in zip(boxes, cells) if box]
    offset = np.median([np.subtract(box.centre, cell.centre) for box, cell in found], axis=0)
    size = np.max([box.size for box, _ in found], axis=0)
    return tuple(box or Box.from_centre(offset + cell.centre, size) for box, cell in zip(boxes, cells))


@cache
def _list_sequences(length: int) -> tuple[list[Sequence[str]], np.ndarray, np.ndarray]:
    """Return each run of `length` tokens of an alphabet: its texts, its template indices and its cost."""
    runs = [
        (alphabet[first : first + length], OFFSET_COST * bool(first) + ALPHABET_COST * number)
        for number, alphabet in enumerate(ALPHABETS)
        for first in range(min(len(alphabet) - length, MAX_FIRST_INDEX) + 1)
    ]
    indices = [[load_templates().tokens.index(token) for token in texts] for texts, _ in runs]
    return [texts for texts, _ in runs], np.array(indices), np.array([cost for _, cost in runs])


def _assign_ranks(table: np.ndarray) -> list[int]:
    """Return the permutation that maximises the sum of `table`, shape (label, rank)."""
    ranks = table.argmax(axis=1).tolist()
    if len(set(ranks)) == len(ranks):
        return ranks
    from scipy.optimize import linear_sum_assignment  # slow to import

    return linear_sum_assignment(table, maximize=True)[1].tolist()


def _are_aligned(first: Box, second: Box) -> bool:
    return abs(first.height - second.height) <= 0.3 * first.height and any(
        abs(first.centre[axis] - second.centre[axis]) <= 1 + first.height / 6 for axis in (X, Y)
    )


def _may_label(word: Box, cell: Box) -> bool:
    side = min(cell.size)
    if word.height > MAX_LABEL_HEIGHT * side or not cell.expand(MAX_LABEL_DISTANCE * side).contains_point(
        word.centre
    ):
        return False
    if not cell.contains_point(word.centre):
        return True
    offset = max(abs(word.centre[axis] - cell.centre[axis]) / cell.size[axis] for axis in (X, Y))
    return word.height <= MAX_INNER_HEIGHT * side and offset >= MIN_INNER_OFFSET
