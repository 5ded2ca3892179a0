"""Propose rectangular cells: frames, table cells and cards, whether solid, broken, dashed or rounded."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import combinations, islice
from operator import or_
from typing import NamedTuple

import cv2
import numpy as np

from .geometry import Box, X, Y
from .page import Page, find_components

MIN_FRAME_SIDE, MIN_FRAME_FRACTION = 22, 1 / 45  # px; of the page's longer side
MAX_FRAME_ASPECT = 2.3
MAX_DASH_WIDTH, MIN_DASH_COUNT = 6, 4  # px of edges; in one side
JUNCTION_RADIUS = 3  # px
MIN_SIDE_COVERAGE, MIN_MEAN_COVERAGE = 0.6, 0.85
MIN_OPEN_TABLE_FRACTION = 0.2  # of the page's longer side, for lines whose outer border is implied
MIN_RECTANGULARITY = 0.93  # a rounded frame's area over that of its bounding box
MIN_BADGED_RECTANGULARITY = 0.7
FRAME_THICKNESS, FRAME_THICKNESS_FRACTION = 5, 0.02  # px, plus this much of the side, at most
MAX_SEGMENT_COUNT, MAX_FRAME_COUNT = 250, 3_000
SIZE_TOLERANCE = 0.2  # in log size, between the cells of an uneven table
ALIGNMENT_WEIGHT = 0.015  # in log size, for each frame in the same row or column
MAX_OVERLAP = 0.08  # of the side, between neighbouring frames
MAX_CLUSTER_COUNT, MAX_CLUSTER_SIZE = 12, 120
CLOSED = (False,) * 4


class _Segment(NamedTuple):
    position: int  # across the line
    start: int
    end: int
    half_width: int
    pixels: int  # bit set of the coordinates along the line at which it is drawn
    is_implied: bool = False
    junctions: int = 0  # bit set of the coordinates near which other lines meet it


Frames = dict[Box, tuple[bool, ...]]  # for each frame, whether its left, top, right and bottom are undrawn


def find_frames(page: Page) -> Frames:
    """Return every rectangle on `page` that may be a cell. Boxes follow the centres of the lines."""
    min_side = max(MIN_FRAME_SIDE, round(MIN_FRAME_FRACTION * page.box.extent))
    rows, columns = (_find_segments(page, axis, min_side) for axis in (X, Y))
    frames = dict(islice(_enumerate_rectangles(rows, columns, min_side), MAX_FRAME_COUNT))
    known = np.array(list(frames)).reshape(-1, 4)
    for box in _find_rounded_frames(page, min_side):
        if not (abs(known - box).max(axis=1) <= 3).any():
            frames[box] = CLOSED
    return _keep_innermost(frames)


def cluster_frames(frames: Sequence[Box]) -> list[list[Box]]:
    """Return sets of disjoint `frames` of similar size, those that cover the largest area first."""
    if not frames:
        return []
    boxes = np.array(frames)
    log_sizes = np.log(boxes[:, 2:] - boxes[:, :2])
    _, seeds, counts = np.unique(np.round(log_sizes / 0.05), axis=0, return_index=True, return_counts=True)
    clusters: dict[frozenset[Box], float] = {}
    for seed in seeds[np.argsort(-counts * np.exp(log_sizes[seeds].min(axis=1)))[: 4 * MAX_CLUSTER_COUNT]]:
        distances = abs(log_sizes - log_sizes[seed]).max(axis=1)
        members: list[Box] = []
        similar = np.flatnonzero(distances < SIZE_TOLERANCE)[: 4 * MAX_CLUSTER_SIZE]
        # Lines of figures and frames can combine into a rectangle of the right size, but not into a row.
        is_aligned = abs(boxes[similar, None] - boxes[similar]) <= 2
        support = (is_aligned[..., :2] & is_aligned[..., 2:]).sum(axis=1).clip(max=4).sum(axis=1)
        for index in similar[np.argsort(distances[similar] - ALIGNMENT_WEIGHT * support, kind="stable")]:
            interior = frames[index].expand(-MAX_OVERLAP * min(frames[index].size))
            if len(members) < MAX_CLUSTER_SIZE and not any(map(interior.overlaps, members)):
                members.append(frames[index])
        if len(members) > 1:
            clusters[frozenset(members)] = sum(min(box.size) ** 2 for box in members)
    return [sorted(cluster) for cluster in sorted(clusters, key=lambda c: -clusters[c])[:MAX_CLUSTER_COUNT]]


def _keep_innermost(frames: Frames) -> Frames:
    """Return `frames` with one box for each thick, double or shadowed frame: its inner boundary."""
    boxes = np.array(list(frames), np.int16).reshape(-1, 4) * np.array([1, 1, -1, -1], np.int16)
    tolerances = FRAME_THICKNESS + FRAME_THICKNESS_FRACTION * (-boxes[:, 2:] - boxes[:, :2]).min(axis=1)
    inner = []
    for box, tolerance in zip(boxes, tolerances):
        nearby = np.flatnonzero(abs(boxes[:, 0] - box[0]) <= tolerance)
        insets = boxes[nearby] - box
        is_inner = (insets.min(axis=1) >= -1) & (insets.max(axis=1) <= tolerance) & (insets.sum(axis=1) > 0)
        inner.append(nearby[is_inner].tolist())
    # Stripes along a frame make a long chain of nested boxes, and only those at its end are dropped.
    return {
        box: sides for (box, sides), own in zip(frames.items(), inner) if all(inner[index] for index in own)
    }


def _find_segments(page: Page, axis: int, min_side: int) -> list[_Segment]:
    """Return the straight lines that run along `axis`, in order of position."""

    def filter_runs(mask: np.ndarray, operation: int, length: float) -> np.ndarray:
        return cv2.morphologyEx(mask, operation, np.ones((1, int(length) | 1), np.uint8))

    edges = page.edges if axis == X else cv2.transpose(page.edges)
    dashes = filter_runs(edges, cv2.MORPH_CLOSE, min_side / 5)
    dashes &= ~cv2.morphologyEx(dashes, cv2.MORPH_OPEN, np.ones((MAX_DASH_WIDTH + 1, 1), np.uint8))
    runs = filter_runs(edges, cv2.MORPH_OPEN, min_side / 2) | filter_runs(dashes, cv2.MORPH_OPEN, min_side)
    lines = filter_runs(filter_runs(runs, cv2.MORPH_CLOSE, min_side / 2), cv2.MORPH_OPEN, 0.9 * min_side)
    segments = []
    for box in sorted(find_components(lines), key=lambda box: -box.width)[:MAX_SEGMENT_COUNT]:
        weights = np.square(cv2.reduce(box.slice_image(lines), 1, cv2.REDUCE_AVG, dtype=cv2.CV_32F).ravel())
        weights *= weights
        position = box.top + round(float(weights @ np.arange(0.5, box.height) / weights.sum()))
        is_drawn = box.slice_image(edges).any(axis=0)
        pixels = int.from_bytes(np.packbits(is_drawn, bitorder="little").tobytes(), "little") << box.left
        segments.append(_Segment(position, box.left, box.right, min(box.height // 2, min_side // 3), pixels))
    # The border of the image may clip a frame, and a table may have only its inner lines.
    tables = [box for box in page.components if min(box.size) > MIN_OPEN_TABLE_FRACTION * page.box.extent]
    for box in (*tables[:MAX_CLUSTER_COUNT], page.box):
        start, end = box[axis], box[axis + 2]
        for position in (box[1 - axis], box[3 - axis]):
            nearby = (s for s in segments if abs(s.position - position) <= s.half_width + 3)
            if not any(min(s.end, end) - max(s.start, start) > 0.8 * (end - start) for s in nearby):
                segments.append(_Segment(position, start, end, 0, (1 << end) - (1 << start), True))
    return sorted(segments)


def _enumerate_rectangles(
    rows: Sequence[_Segment], columns: Sequence[_Segment], min_side: int
) -> Iterator[tuple[Box, tuple[bool, ...]]]:
    def is_reaching(line: _Segment, other: _Segment) -> bool:
        tolerance = other.half_width + (2 if other.is_implied else min_side // 3 + 1)
        return line.start - tolerance <= other.position <= line.end + tolerance

    crossings = [
        {
            index
            for index, column in enumerate(columns)
            if is_reaching(row, column) and is_reaching(column, row)
        }
        for row in rows
    ]

    def mark_junctions(line: _Segment, others: Iterable[_Segment]) -> _Segment:
        bits = (((1 << 5) - 1) << other.position >> 2 for other in others if not other.is_implied)
        return line._replace(junctions=reduce(or_, bits, 0))

    rows = [mark_junctions(row, (columns[i] for i in indices)) for row, indices in zip(rows, crossings)]
    columns = [
        mark_junctions(column, (row for row, indices in zip(rows, crossings) if index in indices))
        for index, column in enumerate(columns)
    ]
    candidates = [(row, indices) for row, indices in zip(rows, crossings) if len(indices) > 1]
    for (top, top_indices), (bottom, bottom_indices) in combinations(candidates, 2):
        if (height := bottom.position - top.position) < min_side:
            continue
        min_width, max_width = max(min_side, height / MAX_FRAME_ASPECT), height * MAX_FRAME_ASPECT
        for left, right in combinations([columns[i] for i in sorted(top_indices & bottom_indices)], 2):
            if min_width <= right.position - left.position <= max_width:
                open_sides = tuple(side.is_implied for side in (left, top, right, bottom))
                if sum(open_sides) > 2 or (open_sides[0] and open_sides[2]):
                    continue
                coverage = (
                    *_measure_coverage(top, bottom, left, right),
                    *_measure_coverage(left, right, top, bottom),
                )
                if min(coverage) >= MIN_SIDE_COVERAGE and sum(coverage) >= 4 * MIN_MEAN_COVERAGE:
                    yield Box(left.position, top.position, right.position, bottom.position), open_sides


def _measure_coverage(
    first: _Segment, second: _Segment, start: _Segment, end: _Segment
) -> tuple[float, float]:
    """Return the drawn fraction of the opposite sides `first` and `second`, between `start` and `end`."""
    low, high = start.position + 2, end.position - 2
    span = (1 << high) - (1 << low)
    drawn = (0 if first.is_implied else first.pixels) | (0 if second.is_implied else second.pixels)
    breaks = span & ~drawn if drawn else 0
    if (breaks & ~(breaks << 1)).bit_count() >= MIN_DASH_COUNT:
        return (1.0, 1.0) if breaks.bit_count() < (high - low) / 2 else (0.0, 0.0)
    # A break in both sides, next to a line that joins them, is the gap between two frames.
    joints = first.junctions & second.junctions & (span << JUNCTION_RADIUS) & (span >> JUNCTION_RADIUS)
    if (
        breaks & (joints | joints << JUNCTION_RADIUS | joints >> JUNCTION_RADIUS)
        or breaks.bit_count() > (high - low) / 6
    ):
        return 0.0, 0.0
    return (span & first.pixels).bit_count() / (high - low), (span & second.pixels).bit_count() / (high - low)


def _find_rounded_frames(page: Page, min_side: int) -> Iterator[Box]:
    """Yield the boxes of components with a nearly rectangular outer or inner contour."""
    for box, contour in page.components.items():
        is_rectangular = cv2.contourArea(contour) > MIN_RECTANGULARITY * (box.width - 1) * (box.height - 1)
        if is_rectangular and min_side <= min(box.size) >= box.extent / MAX_FRAME_ASPECT:
            yield box.expand(-2)
        elif min_side <= min(box.size) and cv2.contourArea(contour) > MIN_BADGED_RECTANGULARITY * box.area:
            # A badge may hide a corner, which leaves the inner boundary nearly rectangular.
            contours, hierarchy = cv2.findContours(
                box.slice_image(page.edges), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE
            )
            for hole in (contours[index] for index in np.flatnonzero(hierarchy[0, :, 3] >= 0)):
                inner = Box.from_rect(*cv2.boundingRect(hole))
                if cv2.contourArea(hole) > max(
                    MIN_RECTANGULARITY * inner.area, 0.6 * box.area
                ) and inner.extent < MAX_FRAME_ASPECT * min(inner.size):
                    yield inner.translate(box.left, box.top).expand(1)
