"""What a page shows before any layout is assumed: frames, print, figures and the amount of foreground."""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import cached_property
from operator import ne

import cv2
import numpy as np

from .frames import find_frames
from .geometry import Box, Y, merge_boxes, slice_border
from .labels import LabelReader
from .page import MAX_NOISE_CONTRAST, Page
from .text import find_print

MAX_FIGURE_EXTENT = 0.52  # of the page's longer side
CONTAINER_RATIO = 1.7  # of a container's extent to that of the third largest component
RULING_ASPECT, RULING_RATIO = 8, 1.3  # a ruling is this elongated, and this much longer than any figure
MAX_RULING_COUNT = 7  # of one length
MAX_LABEL_RATIO = 0.5  # of a label's height to a typical figure's extent
MIN_BUTTON_ASPECT, MAX_BUTTON_HEIGHT = 1.3, 4.0  # the height is in lines of its caption
MIN_BUTTON_FILL = 0.75  # of a labelled button's shorter side, that its panel spans
MAX_BADGE_RATIO = 3.0  # of a badge's extent to that of its label
MAX_FIGURE_COUNT = 1_000
FRAME_INSET, MIN_FRAME_INSET = 0.07, 5  # of the side; px
MAX_NOISE_EXTENT, MAX_NOISE_AREA, MIN_NOISE_COUNT = 12, 12, 12  # px; px squared; specks on a dirty scan
MAX_NOISE_LENGTH = 0.2  # edge pixels in an empty cell, per px of its side
MIN_EXCLUSIVE_FRACTION = 0.6  # of a cell's edges, for a question mark or text to be its content
OCCUPANCY_GRID_SIDE = 120  # along the page's longer side
MIN_SOLIDITY = 0.93


class Content(Enum):
    FIGURE = auto()
    EMPTY = auto()
    QUESTION = auto()
    TEXT = auto()
    OUTLINE = auto()  # one convex contour with nothing inside: a plain figure, or an empty shaped frame


class PageEvidence:
    """The measurements of `page` that all layout hypotheses share."""

    def __init__(self, page: Page) -> None:
        self.page, self.frames, self.print = page, find_frames(page), find_print(page)
        self.label_reader = LabelReader(page, [*self.print.words, *self.print.lines])
        self._edge_sums = cv2.integral(page.edges >> 7)
        self._contents: dict[Box, Content] = {}
        self._plain_outlines: dict[Box, bool] = {}
        candidates = _remove_containers(list(page.components), page.box)
        self.containers = sorted(page.components.keys() - set(candidates))
        extents = sorted((box.extent for box in candidates), reverse=True)
        max_height = MAX_LABEL_RATIO * (extents[min(3, len(extents) - 1)] if extents else 0)
        words = [word for word in self.label_reader.words if word.height <= max_height]
        self.label_words = self.label_reader.find_sequence_words(words)
        self.label_boxes = self._find_label_boxes()
        self._print_boxes = [*(box.expand(box.height / 3) for box in self.print.lines), *self.label_boxes]
        self._buttons, self._noise = self._find_buttons(), self._find_noise()
        self._edges = page.edges.copy()  # without noise
        for box in self._noise:
            box.slice_image(self._edges)[:] = 0
        self._edge_sums = cv2.integral(self._edges >> 7) if self._noise else self._edge_sums
        self._candidates = [
            box
            for box in candidates
            if not (self._is_print(box) or box in self._noise or box in self._buttons)
        ]
        self.frames = {box: sides for box, sides in self.frames.items() if not self._is_label_holder(box)}

    @cached_property
    def figures(self) -> list[Box]:
        """The outermost components that are neither print nor page structure; a question mark is one."""
        boxes = {*self._candidates, *self.print.question_marks}
        figures: list[Box] = []
        for box in sorted(boxes, key=lambda box: (-box.area, box))[:MAX_FIGURE_COUNT]:
            if not any(other.contains(box) for other in figures):
                figures.append(box)
        return figures

    @cached_property
    def framed_figures(self) -> set[Box]:
        """Those of `figures` that are a frame with something inside."""
        frames = [box for box in self.frames if self.classify_frame(box) is Content.FIGURE]
        return {
            box for box in self.figures if any(box.contains(f) and f.area > 0.8 * box.area for f in frames)
        }

    def count_edges(self, box: Box) -> int:
        return _sum_box(self._edge_sums, box)

    def measure_coverage(self, boxes: Iterable[Box]) -> float:
        """Return the fraction of the edges, other than print, that lie in `boxes`, on a coarse grid."""
        step, occupied = self._occupancy
        remaining = occupied.copy()
        for left, top, right, bottom in boxes:
            remaining[max(top, 0) // step : bottom // step + 1, max(left, 0) // step : right // step + 1] = 0
        return 1 - cv2.countNonZero(remaining) / max(cv2.countNonZero(occupied), 1)

    def classify_frame(self, box: Box) -> Content:
        """Return what the frame `box` holds."""
        if box not in self._contents:
            interior = box.expand(-max(MIN_FRAME_INSET, FRAME_INSET * min(box.size)))
            count = self.count_edges(interior)
            count -= sum(self.count_edges(word) for word in self.label_words if _is_in_corner(word, box))
            marks = [mark for mark in self.print.question_marks if box.contains(mark)]
            lines = [line for line in self.print.lines if box.contains(line)]
            if count < MAX_NOISE_LENGTH * min(box.size):
                content = Content.EMPTY
            elif len(marks) == 1 and self._is_only_content(marks[0], interior):
                content = Content.QUESTION
            elif sum(map(self.count_edges, lines)) > MIN_EXCLUSIVE_FRACTION * count:
                content = Content.TEXT
            else:
                content = Content.FIGURE
            self._contents[box] = content
        return self._contents[box]

    def classify_figures(self, figures: Sequence[Box], window: Box) -> Content:
        """Return what the unframed cell `window` holds, given its `figures`."""
        for mark in self.print.question_marks:
            holder = next((box for box in figures if box.contains(mark)), None)
            if holder and all(box.extent < 0.7 * holder.extent for box in figures if box != holder):
                return Content.QUESTION
        if len(figures) == 1 and self._is_plain_outline(figures[0]):
            return Content.OUTLINE
        text_area = sum(line.area for line in self.print.lines if window.contains_point(line.centre))
        if text_area > sum(box.area for box in figures):
            return Content.TEXT
        return Content.FIGURE if figures else Content.EMPTY

    def _find_buttons(self) -> dict[Box, Box]:
        """Return the components that each hold a label beside a panel, with the box of that panel."""
        buttons, components = {}, sorted(self.page.components, key=lambda box: box.area)
        for word in self.label_words:
            button = next(
                (box for box in components if box.contains(word.expand(2)) and box.area > 6 * word.area), None
            )
            if button and button.extent < MAX_FIGURE_EXTENT * self.page.box.extent:
                inner = [box for box in components if button.contains(box) and box != button][-1]
                is_single = sum(button.contains(w) and not inner.contains(w) for w in self.label_words) == 1
                if (
                    is_single
                    and min(inner.size) > MIN_BUTTON_FILL * min(button.size)
                    and not inner.overlaps(word)
                ):
                    buttons[button] = inner
        return buttons if len(buttons) > 0.7 * len(self.label_words) else {}

    def _find_label_boxes(self) -> list[Box]:
        """Return the box of each label with its punctuation, and any badge or radio button."""
        boxes, decorated = [word.expand(word.height / 3) for word in self.label_words], []
        for word, own in zip(self.label_words, boxes):
            parts = [
                box
                for box in filter(word.expand(word.height).overlaps, self.page.components)
                if abs(box.centre[Y] - word.centre[Y]) < word.height / 4
                and box.left < word.left
                and box.extent < (MAX_BADGE_RATIO * word.extent if box.contains(word) else 1.5 * word.height)
            ]
            decorated.append(merge_boxes([own, *parts]))
        return decorated if sum(map(ne, boxes, decorated)) >= 3 else boxes

    def _is_label_holder(self, frame: Box) -> bool:
        """Return whether `frame` is part of a button, or joins a panel's frame to a strip with a label."""
        if any(
            button.expand(-4).overlaps(frame) and not inner.expand(2).contains(frame)
            for button, inner in self._buttons.items()
        ):
            return True
        words = [word for word in self.label_words if frame.contains(word)]
        return len(words) == 1 and any(
            other.area > MIN_BUTTON_FILL * frame.area
            and sum(abs(a - b) < 3 for a, b in zip(frame, other)) == 3
            and not other.contains_point(words[0].centre)
            for other in self.frames
        )

    def _is_only_content(self, mark: Box, interior: Box) -> bool:
        """Return whether `mark` is all there is in `interior`, or is large and central, as on a badge."""
        is_central = Box.from_centre(interior.centre, np.divide(interior.size, 3)).contains_point(mark.centre)
        is_large = mark.height > interior.height / 5
        return (is_central and is_large) or self.count_edges(
            mark
        ) > MIN_EXCLUSIVE_FRACTION * self.count_edges(interior)

    def _is_plain_outline(self, box: Box) -> bool:
        if box not in self._plain_outlines and box in self.page.components:
            contour, is_plain = self.page.components[box], False
            if cv2.contourArea(contour) > MIN_SOLIDITY * cv2.contourArea(cv2.convexHull(contour)):
                core = cv2.fillPoly(np.zeros(box.size[::-1], np.uint8), [contour - box[:2]], 255)
                cv2.polylines(core, [contour - box[:2]], True, 0, 8 + min(box.size) // 6)
                is_plain = cv2.countNonZero(core & box.slice_image(self._edges)) < MAX_NOISE_LENGTH * min(
                    box.size
                )
            self._plain_outlines[box] = is_plain
        return self._plain_outlines.get(box, False)

    def _find_noise(self) -> set[Box]:
        """Return the small components that are faint, and the isolated specks if there are many."""
        faint, isolated = set(), set()
        for box in (box for box in self.page.components if box.extent < 2 * MAX_NOISE_EXTENT):
            grey = box.slice_image(self.page.grey)
            if np.ptp(grey) < MAX_NOISE_CONTRAST and box.extent < MAX_NOISE_EXTENT:
                faint.add(box)
            elif self.count_edges(box.expand(MAX_NOISE_EXTENT)) < 2 * self.count_edges(box):
                is_speck = (
                    np.count_nonzero(abs(grey - np.median(slice_border(grey))) > MAX_NOISE_CONTRAST)
                    < MAX_NOISE_AREA
                )
                isolated |= {box} if is_speck else set()
        return faint | isolated if len(isolated) >= MIN_NOISE_COUNT else faint

    def _is_print(self, box: Box) -> bool:
        is_wide = box.width > MIN_BUTTON_ASPECT * box.height
        return any(other.contains(box) for other in self._print_boxes) or (
            is_wide
            and any(
                box.contains(line) and box.height < MAX_BUTTON_HEIGHT * line.height
                for line in self.print.lines
            )
        )

    @cached_property
    def _occupancy(self) -> tuple[int, np.ndarray]:
        step, edges = max(2, self.page.box.extent // OCCUPANCY_GRID_SIDE), self._edges.copy()
        for box in self._print_boxes:
            box.slice_image(edges)[:] = 0
        cv2.polylines(edges, [self.page.components[box] for box in self.containers], True, 0, 7)
        for button, inner in self._buttons.items():
            button.slice_image(edges)[:] = 0
            inner.slice_image(edges)[:] = inner.slice_image(self.page.edges)
        occupied = cv2.dilate(edges, np.ones((step, step), np.uint8), anchor=(0, 0))[::step, ::step]
        return step, np.ascontiguousarray(occupied)


def _remove_containers(boxes: list[Box], page: Box) -> list[Box]:
    """Return `boxes` without borders, cards, tables and rulings."""
    boxes = [box for box in boxes if box.extent <= MAX_FIGURE_EXTENT * page.extent]
    compact = sorted(
        (box for box in boxes if box.extent < RULING_ASPECT * min(box.size)), key=lambda b: -b.extent
    )
    while len(compact) > 3 and compact[0].extent > CONTAINER_RATIO * compact[2].extent:
        if sum(map(compact[0].contains, compact)) < 3:
            break
        boxes.remove(compact.pop(0))
    max_length = RULING_RATIO * compact[0].extent if len(compact) > 3 else page.extent
    rulings = [box for box in boxes if box.extent > max(max_length, RULING_ASPECT * min(box.size))]
    lengths = Counter(box.extent for box in rulings)  # many lines of one length are in the cells
    return [box for box in boxes if box not in rulings or lengths[box.extent] > MAX_RULING_COUNT]


def _is_in_corner(word: Box, frame: Box) -> bool:
    return frame.contains(word) and not frame.expand(-min(frame.size) / 4).contains_point(word.centre)


def _sum_box(sums: np.ndarray, box: Box) -> int:
    """Return the sum over `box`, clipped to the image, from the integral image `sums`."""
    height, width = sums.shape
    left, right = min(max(box[0], 0), width - 1), min(max(box[2], 0), width - 1)
    top, bottom = min(max(box[1], 0), height - 1), min(max(box[3], 0), height - 1)
    return sums.item(bottom, right) - sums.item(top, right) - sums.item(bottom, left) + sums.item(top, left)
