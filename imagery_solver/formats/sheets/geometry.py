"""Axis-aligned boxes, and their grouping into bands and regions."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

Vector = Sequence[float] | np.ndarray  # (x, y)

X, Y = 0, 1
MAX_CUT_COUNT = 9  # of the widest gaps along an axis, at which a region may start or end


class Box(NamedTuple):
    """Pixel bounds; `right` and `bottom` are exclusive. `box[axis]` and `box[axis + 2]` bound an axis."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def from_rect(cls, x: int, y: int, width: int, height: int) -> "Box":
        return cls(x, y, x + width, y + height)

    @classmethod
    def from_centre(cls, centre: Vector, size: Vector) -> "Box":
        width, height = round(size[X]), round(size[Y])
        return cls.from_rect(round(centre[X] - width / 2), round(centre[Y] - height / 2), width, height)

    @property
    def width(self) -> int:
        return self[2] - self[0]

    @property
    def height(self) -> int:
        return self[3] - self[1]

    @property
    def size(self) -> tuple[int, int]:
        return self[2] - self[0], self[3] - self[1]

    @property
    def extent(self) -> int:
        """The longer side."""
        return max(self[2] - self[0], self[3] - self[1])

    @property
    def area(self) -> int:
        return (self[2] - self[0]) * (self[3] - self[1])

    @property
    def centre(self) -> tuple[float, float]:
        return (self[0] + self[2]) / 2, (self[1] + self[3]) / 2

    def expand(self, margin: float) -> "Box":
        step = round(margin)
        return Box(self[0] - step, self[1] - step, self[2] + step, self[3] + step)

    def translate(self, dx: int, dy: int) -> "Box":
        return Box(self[0] + dx, self[1] + dy, self[2] + dx, self[3] + dy)

    def contains(self, other: "Box") -> bool:
        return self[0] <= other[0] and self[1] <= other[1] and self[2] >= other[2] and self[3] >= other[3]

    def contains_point(self, point: Sequence[float]) -> bool:
        return self[0] <= point[X] < self[2] and self[1] <= point[Y] < self[3]

    def overlaps(self, other: "Box") -> bool:
        return self[0] < other[2] and other[0] < self[2] and self[1] < other[3] and other[1] < self[3]

    def measure_gap(self, other: "Box", axis: int) -> int:
        """Return the distance in px to `other` along `axis`, negative where they overlap."""
        return max(other[axis] - self[axis + 2], self[axis] - other[axis + 2])

    def slice_image(self, image: np.ndarray) -> np.ndarray:
        """Return a view of the part of `image` inside this box."""
        return image[max(self[1], 0) : max(self[3], 0), max(self[0], 0) : max(self[2], 0)]


class Band(NamedTuple):
    """A maximal run of boxes whose projections on an axis overlap."""

    start: int
    end: int
    boxes: list[Box]


def merge_boxes(boxes: Iterable[Box]) -> Box:
    left, top, right, bottom = zip(*boxes)
    return Box(min(left), min(top), max(right), max(bottom))


def slice_border(image: np.ndarray) -> np.ndarray:
    """Return the outermost pixels of `image`."""
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def group_bands(boxes: Iterable[Box], axis: int, overlap: float = 0) -> list[Band]:
    """Group `boxes` along `axis`, ignoring overlaps of up to `overlap` px."""
    bands: list[list] = []
    for box in sorted(boxes, key=lambda box: box[axis]):
        if bands and box[axis] < bands[-1][1] - overlap:
            bands[-1][1] = max(bands[-1][1], box[axis + 2])
            bands[-1][2].append(box)
        else:
            bands.append([box[axis], box[axis + 2], [box]])
    return [Band(*band) for band in bands]


def enumerate_regions(boxes: Sequence[Box], overlap: float = 0) -> list[frozenset[Box]]:
    """Return the subsets of `boxes` that may be a block: runs of bands, also split at their widest gap."""
    regions: dict[frozenset[Box], None] = {}
    for axis in (Y, X):
        for run in _enumerate_runs(group_bands(boxes, axis, overlap), MAX_CUT_COUNT):
            for region in _enumerate_runs(group_bands(run, 1 - axis, overlap), 1):
                regions[frozenset(region)] = None
    return [region for region in regions if len(region) > 1]


def _enumerate_runs(bands: Sequence[Band], cut_count: int) -> Iterator[list[Box]]:
    by_gap = sorted(range(1, len(bands)), key=lambda index: bands[index - 1].end - bands[index].start)
    for first, last in combinations(sorted({0, len(bands), *by_gap[:cut_count]}), 2):
        yield [box for band in bands[first:last] for box in band.boxes]
