"""Test figures on a unit square, and their renderers. A path is an array of x + iy, with y downward."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

SHAPE_SIDE_COUNTS = {"triangle": 3, "square": 4, "circle": 40}


@dataclass(frozen=True)
class Figure:
    path: np.ndarray
    closed: bool = True
    solid: bool = False


@dataclass(frozen=True)
class Renderer:
    """`side` and `width` are in px. A nonzero `wobble`, a fraction of the side, also adds edge noise."""

    side: int
    width: float
    wobble: float = 0.0

    def draw(self, figures: Sequence[Figure], rng: Random) -> np.ndarray:
        supersampling = max(1, 600 // self.side) if self.width > 1 else 1
        canvas = np.full((self.side * supersampling,) * 2, 255, np.uint8)
        phase = rng.uniform(0, 6)
        for figure in figures:
            vertices = np.append(figure.path, figure.path[:1]) if figure.closed else figure.path
            path = np.interp(np.arange(8 * len(vertices) - 7) / 8, np.arange(len(vertices)), vertices)
            path = path + self.wobble * (np.sin(17 * path.imag + phase) + 1j * np.sin(19 * path.real - phase))
            path = path if self.wobble else vertices
            points = (np.column_stack([path.real, path.imag]) * len(canvas)).round().astype(np.int32)
            if figure.solid:
                cv2.fillPoly(canvas, [points], 0)
            cv2.polylines(canvas, [points], False, 0, round(self.width * supersampling))
        panel = cv2.resize(canvas, (self.side,) * 2, interpolation=cv2.INTER_AREA)
        if not self.wobble:
            return panel
        thresholds = np.random.default_rng(rng.getrandbits(32)).uniform(60, 200, panel.shape)
        return np.where(panel < thresholds, 0, 255).astype(np.uint8)


RENDERERS = {
    "large and clean": Renderer(420, 4),
    "small and ragged": Renderer(98, 1.7, 0.003),
    "small and thin": Renderer(100, 1),
}


def make_direction(degrees: float) -> complex:
    return complex(np.exp(1j * np.radians(degrees)))


def make_polygon(at: complex, radius: float, sides: int, turn: float = -90, solid: bool = False) -> Figure:
    return Figure(
        at + radius * make_direction(turn) * np.exp(2j * np.pi * np.arange(sides) / sides), solid=solid
    )


def make_circle(at: complex, radius: float, solid: bool = False) -> Figure:
    return make_polygon(at, radius, SHAPE_SIDE_COUNTS["circle"], solid=solid)


def make_dot(at: complex) -> Figure:
    return make_circle(at, 0.02, solid=True)


def make_random_shape(rng: Random, at: complex, radius: float, name: str = "", solid: bool = False) -> Figure:
    """Return a triangle, a square or a circle with a random rotation."""
    return make_polygon(
        at, radius, SHAPE_SIDE_COUNTS[name or rng.choice(list(SHAPE_SIDE_COUNTS))], rng.uniform(0, 360), solid
    )


def make_polyline(*points: complex) -> Figure:
    return Figure(np.array(points), closed=False)


def make_large_figure(
    rng: Random, points: Sequence[complex] | np.ndarray, closed: bool = True, turn: bool = True
) -> Figure:
    """Return the path `points`, randomly placed and scaled to fill most of a panel."""
    path = np.array(points) * (make_direction(rng.uniform(0, 360)) if turn else 1)
    path = path - complex(path.real.max() + path.real.min(), path.imag.max() + path.imag.min()) / 2
    return Figure(sample_position(rng, 0.44) + path / np.abs(path).max() * rng.uniform(0.27, 0.4), closed)


def sample_position(rng: Random, margin: float) -> complex:
    return complex(rng.uniform(margin, 1 - margin), rng.uniform(margin, 1 - margin))


def sample_positions(rng: Random, count: int, apart: float = 0.24, margin: float = 0.12) -> list[complex]:
    """Return `count` random positions whose pairwise distances exceed `apart`."""
    while True:
        positions: list[complex] = []
        for _ in range(200):
            position = sample_position(rng, margin)
            if all(abs(position - other) > apart for other in positions):
                positions.append(position)
            if len(positions) == count:
                return positions
