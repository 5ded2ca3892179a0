"""Marks that move over the cells of a lattice or the sectors of a disc, each on a track of its own.

Marks look alike and may hide each other, so a series is explained by a few tracks that cover all its marks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import ClassVar

import cv2
import numpy as np

from .layers import Layer

SAMPLE_SIDE = 60  # pixels of a figure's bounding box
LATTICE_SIZES, SECTOR_COUNTS = range(2, 7), (5, 6, 8, 10, 12)
CELL_CORE = 0.25  # of a cell's width, on each side of its centre
CORE_RADII = (0.5, 0.85)  # of a disc's radius: the sampled part of a sector
NOISE_FRACTION = 0.003  # of the foreground, on each side of the bounding box
MAX_AMBIGUITY = 0.25  # of a cell's core, which may differ from the rest of it
MAX_STEP = 3  # cells along each axis
MIN_OBSERVED_COUNT, MAX_OBSERVED_COUNT = 4, 12  # almost any marks in fewer panels lie on some tracks
MAX_MARK_FRACTION = 0.55  # of the cells


@dataclass(eq=False)
class TrackLayer(Layer):
    """`occupied` is bool, (panel, cell). `tracks`, (track, step), are the cells of those that fit the series.

    Step n is observed panel n, and the last step is the missing cell.
    """

    occupied: np.ndarray
    tracks: np.ndarray
    subject: ClassVar[str] = "tracks"

    def count_untracked_marks(self) -> np.ndarray:
        """Return, per panel, the marks that are left over if the series is to run through that panel."""
        observed = self.occupied[: self.tracks.shape[1] - 1]
        counts = [
            _count_uncovered(np.vstack([observed, cells]), self.tracks, observed.sum(axis=1).max())
            for cells in self.occupied[len(observed) :]
        ]
        return np.array([0] * len(observed) + counts, float)


def find_track_layers(
    masks: np.ndarray, solids: Sequence[np.ndarray], panel_order: np.ndarray
) -> list[Layer]:
    """Return a layer for the coarsest lattice on which tracks explain the `solids` of the figures `masks`.

    `panel_order` lists a series' panel indices, and its missing cell must be the last.
    """
    observed_count = len(panel_order) - 1
    if panel_order[-1] != observed_count or not MIN_OBSERVED_COUNT <= observed_count <= MAX_OBSERVED_COUNT:
        return []
    samples = np.array(list(map(_sample_figure, masks, solids)))
    for cores, shape in _list_lattices():
        fractions = samples @ cores.T
        occupied, observed = fractions > 0.5, fractions[:observed_count] > 0.5
        counts = observed.sum(axis=1)
        is_clear = np.abs(fractions[:observed_count] - observed).max() < MAX_AMBIGUITY
        if is_clear and 0 < counts.min() <= counts.max() <= MAX_MARK_FRACTION * len(cores):
            tracks = _list_tracks(shape, observed_count + 1)
            tracks = tracks[observed[np.arange(observed_count), tracks[:, :-1]].all(axis=1)]
            if (observed != observed[0]).any() and not _count_uncovered(
                observed, tracks[:, :-1], counts.max()
            ):
                return [TrackLayer("moving_marks", occupied, tracks)]
    return []


def _sample_figure(mask: np.ndarray, solid: np.ndarray) -> np.ndarray:
    pixels = np.argwhere(mask) if mask.any() else np.zeros((1, 2))
    (top, left), (bottom, right) = np.quantile(pixels, (NOISE_FRACTION, 1 - NOISE_FRACTION), axis=0).astype(
        int
    )
    crop = solid[top : bottom + 1, left : right + 1].astype(np.float32)
    return cv2.resize(crop, (SAMPLE_SIDE, SAMPLE_SIDE), interpolation=cv2.INTER_AREA).ravel()


def _count_uncovered(occupied: np.ndarray, tracks: np.ndarray, track_count: int) -> int:
    """Return the marks of `occupied`, (step, cell), that a greedy choice of `track_count` tracks misses."""
    steps, remaining = np.arange(len(occupied)), occupied.copy()
    tracks = tracks[occupied[steps, tracks].all(axis=1)]
    for _ in range(track_count if len(tracks) else 0):
        # A mark that few tracks pass through weighs more, so that those tracks are chosen first.
        visit_counts = np.zeros(occupied.shape)
        np.add.at(visit_counts, (steps, tracks), 1)
        weights = remaining / np.maximum(visit_counts, 1)
        remaining[steps, tracks[weights[steps, tracks].sum(axis=1).argmax()]] = False
    return int(remaining.sum())


@cache
def _list_lattices() -> list[tuple[np.ndarray, tuple[int, ...]]]:
    """Return, coarsest first, the weights that average each cell's core, and the lattice's shape."""
    y, x = (np.mgrid[:SAMPLE_SIDE, :SAMPLE_SIDE].reshape(2, -1) + 0.5) / SAMPLE_SIDE
    lattices: list[tuple[list[np.ndarray], tuple[int, ...]]] = []
    for size in LATTICE_SIZES:
        rows, columns = (np.abs(axis * size - np.arange(size)[:, None] - 0.5) < CELL_CORE for axis in (y, x))
        lattices.append(([row & column for row in rows for column in columns], (size, size)))
    points = 2 * x - 1 + 1j * (2 * y - 1)
    is_within = (np.abs(points) > CORE_RADII[0]) & (np.abs(points) < CORE_RADII[1])
    for count, phase in product(SECTOR_COUNTS, (0.5, 0.0)):
        offsets = np.angle(points * 1j) / (2 * np.pi) * count - np.arange(count)[:, None] - phase
        lattices.append((list(is_within & (np.abs((offsets + 1) % count - 1) < CELL_CORE)), (count,)))
    return [
        (np.array([core / core.sum() for core in cores], np.float32), shape)
        for cores, shape in sorted(lattices, key=lambda lattice: len(lattice[0]))
    ]


@cache
def _list_tracks(shape: tuple[int, ...], step_count: int) -> np.ndarray:
    """Return the distinct tracks on a lattice, or on a ring if `shape` has one axis, as (track, step)."""
    steps, cells = np.arange(step_count), np.arange(np.prod(shape)).reshape(shape)
    tracks = [
        ring[(start + speed * steps + growth * steps * (steps - 1) // 2) % len(ring)]
        for ring in ([cells] if len(shape) == 1 else _iterate_rings(cells))
        for start, speed in product(range(len(ring)), repeat=2)
        for growth in (0, *{1: [1], len(ring) - 1: [-1]}.get(speed, []))  # steps of 1, 2, 3 and so on
    ]
    if len(shape) == 2:
        size, speeds = shape[0], range(-MAX_STEP, MAX_STEP + 1)
        for row, column, dy, dx in product(range(size), range(size), speeds, speeds):
            if 0 in (dx, dy) or abs(dx) == abs(dy) == 1:
                positions = np.array([row + dy * steps, column + dx * steps])
                bounced = size - 1 - np.abs(positions % (2 * size - 2) - (size - 1))
                tracks += [cells[tuple(positions % size)], cells[tuple(bounced)]]
    return np.unique(tracks, axis=0)


def _iterate_rings(cells: np.ndarray) -> Iterator[np.ndarray]:
    while len(cells) > 1:
        yield np.concatenate([cells[0, :-1], cells[:-1, -1], cells[-1, :0:-1], cells[:0:-1, 0]])
        cells = cells[1:-1, 1:-1]
