"""Find the print on a page: lines of text, question marks, and words that may be labels."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from .geometry import Box, X, Y, merge_boxes
from .glyphs import (
    QUESTION_HOOK,
    QUESTION_MARK,
    SHAPE_LIKE_CHARACTERS,
    GlyphPatch,
    load_templates,
    match_glyphs,
)
from .page import Page

MIN_TEXT_HEIGHT = 7  # px of edges
MAX_TEXT_HEIGHT = 0.09  # of the page's longer side
SMALL_TEXT_HEIGHT = 0.03  # likewise: the letters of such text may merge
MAX_HEIGHT_RATIO = 2.0  # between neighbours on a line
WORD_GAP, LINE_GAP = 0.25, 0.8  # of the height
MAX_LETTER_GAP = 0.4  # of the height: the median gap in a line of text
MIN_LETTER_SIMILARITY, MIN_LETTER_FRACTION = 0.78, 0.5
MAX_SAMPLED_GLYPHS = 16  # of a line
MIN_MERGED_ASPECT = 3.5  # of a line of small text whose letters merge
MIN_QUESTION_SIMILARITY = 0.66
QUESTION_MARGIN = 0.12  # by which another character may match a question mark's hook better
MAX_BLURRED_HEIGHT = 24  # px, of a question mark whose dot may merge with its hook
MAX_DOT_GAP, MAX_DOT_EXTENT = 0.45, 0.55  # of the hook's height
MIN_ROTATED_SIMILARITY = 0.85
ORIENTED_TOKENS = frozenset("?23457ABCDEFGabefghkrt")  # unlike any character or shape when rotated


class Print(NamedTuple):
    """The boxes of a page's lines of text, of its question marks outside them, and of its other words."""

    lines: list[Box]
    question_marks: list[Box]
    words: list[Box]


def find_print(page: Page) -> Print:
    max_height = MAX_TEXT_HEIGHT * page.box.extent
    boxes = [box for box in page.components if MIN_TEXT_HEIGHT <= box.height <= max_height]
    lines: list[Box] = []
    words: list[Box] = []
    for run in group_lines(boxes, LINE_GAP):
        if _is_text(page, merge_boxes(run)):
            lines.append(merge_boxes(run))
        else:
            words += map(merge_boxes, group_lines(run, WORD_GAP))
    marks = [
        mark
        for mark in _find_question_marks(page)
        if not any(
            line.overlaps(mark.expand(mark.height / 3)) and mark.height < 2 * line.height for line in lines
        )
    ]
    return Print(lines, marks, [word for word in words if not any(map(word.overlaps, marks))])


def group_lines(boxes: Iterable[Box], max_gap: float) -> list[list[Box]]:
    """Group `boxes` of similar height that follow each other at up to `max_gap` heights."""
    lines: list[list[Box]] = []
    open_lines: list[list[Box]] = []
    for box in sorted(boxes):
        open_lines = [line for line in open_lines if box.left <= line[-1].right + 2 * line[-1].height]
        for line in open_lines:
            last = line[-1]
            if last.top >= box.bottom or box.top >= last.bottom:
                continue
            short, tall = sorted((box.height, last.height))
            if tall <= MAX_HEIGHT_RATIO * short and last.contains(box):
                break
            if (
                tall <= MAX_HEIGHT_RATIO * short
                and -box.measure_gap(last, Y) >= 0.6 * short
                and -short / 2 <= box.left - last.right <= max_gap * tall
            ):
                line.append(box)
                break
        else:
            lines.append([box])
            open_lines.append(lines[-1])
    return lines


def find_likely_rotations(page: Page, words: Sequence[Box]) -> list[int]:
    """Return the anticlockwise quarter turns under which more distinct characters appear than upright."""
    patches = [page.split_glyphs(word) for word in words[: 8 * MAX_SAMPLED_GLYPHS]]
    images = [patch.crop_glyphs([box]) for patch in patches for box in patch.glyphs[:2]]
    images = [image for image in images if min(image.shape) > 3]
    if not images:
        return []
    tokens, counts = load_templates().tokens, []
    for turns in range(4):
        scores = match_glyphs([np.ascontiguousarray(np.rot90(image, turns)) for image in images])
        matches = scores.argmax(axis=1)[scores.max(axis=1) > MIN_ROTATED_SIMILARITY]
        counts.append(len({tokens[index] for index in matches} & ORIENTED_TOKENS))
    return [turns for turns in (1, 2, 3) if counts[turns] == max(counts) > counts[0]]


def _is_text(page: Page, box: Box) -> bool:
    if box.width < 1.3 * box.height or not (patch := page.split_glyphs(box)).glyphs:
        return False
    glyphs, tokens = patch.glyphs[:MAX_SAMPLED_GLYPHS], load_templates().tokens
    scores = match_glyphs([patch.crop_glyphs([glyph]) for glyph in glyphs])
    matches = [tokens[row.argmax()] for row in scores if row.max() > MIN_LETTER_SIMILARITY]
    letters = [token for token in matches if token.isalnum()]
    if len(matches) - len(letters) > len(glyphs) / 2:  # a row of small polygons
        return False
    if box.height <= SMALL_TEXT_HEIGHT * page.box.extent and _is_merged_text(patch):
        return True
    if len(glyphs) < 3 or median(b.left - a.right for a, b in pairwise(glyphs)) > MAX_LETTER_GAP * box.height:
        return False
    distinct = {letter for letter in letters if len(letter) == 1} - SHAPE_LIKE_CHARACTERS
    return len(letters) >= MIN_LETTER_FRACTION * len(glyphs) and len(distinct) >= 2 + (len(glyphs) > 6)


def _is_merged_text(patch: GlyphPatch) -> bool:
    """Return whether `patch` is long, crosses many strokes at mid-height, and has sparse ascenders."""
    height, width = patch.intensity.shape
    if width < MIN_MERGED_ASPECT * height:
        return False
    mask = patch.crop_glyphs(patch.glyphs) > 110
    if len(mask) < 4:
        return False
    stroke_count = np.count_nonzero(np.diff(mask[len(mask) // 2].view(np.int8)) > 0)
    top, body = mask[: max(1, len(mask) // 6)].mean(), mask[len(mask) // 3 : -len(mask) // 3].mean()
    bottom = mask[len(mask) // 2 :].mean()
    is_asymmetric = abs(mask[: len(mask) // 2].mean() - bottom) > 0.1 * bottom
    is_long = width > 2 * MIN_MERGED_ASPECT * height
    return bool(stroke_count > 0.8 * width / height and (is_long or (top < 0.6 * body and is_asymmetric)))


def _find_question_marks(page: Page) -> list[Box]:
    """Return the box of each hook with a dot below it, whether or not their edges merge."""
    boxes, marks = np.array(list(page.components)).reshape(-1, 4), []
    middles, extents = (boxes[:, 0] + boxes[:, 2]) / 2, (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    for hook in page.components:
        width, height = hook.size
        if height < MIN_TEXT_HEIGHT or not 0.35 * height < width < 1.2 * height:
            continue
        gaps = boxes[:, 1] - hook.bottom
        is_dot = (gaps >= -1) & (gaps < MAX_DOT_GAP * height) & (extents < MAX_DOT_EXTENT * height + 2)
        dots = boxes[is_dot & (abs(middles - hook.centre[X]) < 0.3 * width)].tolist()
        if dots or width < 0.8 * height:
            mark = merge_boxes([hook, *dots[:1]])
            if _is_question_mark(page.split_glyphs(mark)):
                marks.append(mark)
    return marks


def _is_question_mark(patch: GlyphPatch) -> bool:
    if len(patch.glyphs) != 1 or len(patch.dots) > 1:
        return False
    hook, tokens = patch.glyphs[0], load_templates().tokens
    if any(dot.top < hook.bottom or dot.width > 0.8 * hook.width for dot in patch.dots):
        return False

    def is_match(glyphs: Sequence[Box], token: str, margin: float) -> bool:
        scores = match_glyphs([patch.crop_glyphs(glyphs)])[0]
        return bool(scores[tokens.index(token)] > max(MIN_QUESTION_SIMILARITY, scores.max() - margin))

    if patch.dots and is_match([hook], QUESTION_HOOK, QUESTION_MARGIN):
        return True
    margin = QUESTION_MARGIN if patch.dots else QUESTION_MARGIN / 5
    return hook.height <= MAX_BLURRED_HEIGHT and is_match([hook, *patch.dots], QUESTION_MARK, margin)
