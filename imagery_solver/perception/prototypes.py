"""The figures that a set of example panels has in common, and the distance of any panel's figures from them.

Every figure is registered on one reference, and then compared with each example's. So a misperceived stroke
costs only its own length, and a misperceived example is never the nearest. Distances are in spreads: the RMS
distance of a figure's points from their centre.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from statistics import median_high

import numpy as np

from ..imagery import register_points
from ..imagery.neighbours import PointSets
from .point_clouds import PointCloud
from .readings import Panel
from .strokes import STYLES

MAX_FIGURE_COUNT = 4  # every assignment between them is tried
MAX_PROFILE_DIFFERENCE = 0.04  # figures whose radial profiles differ more, on average, are not registered
MAX_STYLE_DIFFERENCE = 0.2  # of a figure's length in another style: likewise
STYLE_DISTANCE = 0.3  # spreads: the distance that a point in the wrong style counts as
SHAPE_WEIGHT = 1.7  # of a shape distance beside a styled one, since shapes are seldom misperceived
BATCH_SIZE = 48  # pairs of figures processed at a time, which bounds the memory
MAX_DISTANCE = 1.0  # that of a panel with too few figures or too many
_STYLE_VECTORS = np.eye(len(STYLES), dtype=np.float32) * STYLE_DISTANCE / np.sqrt(2, dtype=np.float32)

CloudGetter = Callable[[Panel, int | None], list[PointCloud]]


@dataclass(frozen=True)
class RegisteredPoints:
    """Figures in the reference's frame, whose spread is 1. Arrays have the shape (figure, point)."""

    points: np.ndarray
    tangents: np.ndarray
    traits: np.ndarray
    half_steps: np.ndarray  # (figure,): half the distance between successive points

    @property
    def unstyled(self) -> "RegisteredPoints":
        return replace(self, traits=self.traits[..., :0])

    def __getitem__(self, figures: slice | np.ndarray) -> "RegisteredPoints":
        return RegisteredPoints(*(array[figures] for array in vars(self).values()))


@dataclass(frozen=True)
class Match:
    """How one panel compares with the examples."""

    distance: float  # of its worst figure, from the nearest example
    median_distance: float = MAX_DISTANCE  # of its shapes alone, from the median example
    pairs: Sequence[tuple[PointCloud, PointCloud]] = ()  # its figures with the nearest example's, worst first
    example_index: int = 0  # of the nearest example


class Prototype:
    """The figures of `positives`, registered on those of the most typical one."""

    def __init__(self, positives: Sequence[Panel], get_clouds: CloudGetter, uses_styles: bool) -> None:
        self.positives, self.uses_styles, self._get_clouds = positives, uses_styles, get_clouds
        self.figure_count = median_high(len(get_clouds(panel, None)) for panel in positives)
        self._clouds: dict[Panel, list[PointCloud]] = {}
        self._matches: dict[Panel, Match] = {}
        self._registered: dict[Panel, RegisteredPoints] = {}
        self._examples = list(filter(self._is_comparable, positives))
        self.is_plausible = False
        if self._examples:
            distances = np.median(self._compare_invariants(), axis=1)
            self.reference = self._examples[int(distances.argmin())]
            self.is_plausible = 2 * len(self._examples) > len(positives) and distances.min() < 1

    def get_clouds(self, panel: Panel) -> list[PointCloud]:
        if panel not in self._clouds:
            self._clouds[panel] = self._get_clouds(panel, self.figure_count)
        return self._clouds[panel]

    def match_panels(self, panels: Sequence[Panel]) -> list[Match]:
        """Return each panel's match with the nearest example other than itself."""
        if pending := [
            each
            for each in panels
            if each not in self._matches and self._examples and self._is_comparable(each)
        ]:
            unregistered = [
                panel for panel in dict.fromkeys(self._examples + pending) if panel not in self._registered
            ]
            step = BATCH_SIZE // self.figure_count**2
            for start in range(0, len(unregistered), step):
                self._register_panels(unregistered[start : start + step])
            self._compare_panels(pending)
        return [self._matches.get(panel, Match(MAX_DISTANCE)) for panel in panels]

    def get_registered_points(self, panel: Panel) -> np.ndarray:
        """Return a matched panel's points in the reference's frame, shape (figure, point)."""
        return self._registered[panel].points if panel in self._registered else np.empty((0, 0), complex)

    def _is_comparable(self, panel: Panel) -> bool:
        return len(self.get_clouds(panel)) == self.figure_count and 0 < self.figure_count <= MAX_FIGURE_COUNT

    def _compare_invariants(self) -> np.ndarray:
        """Return (example, example) distances that need no registration. Above 1, two clearly differ."""
        clouds = list(map(self.get_clouds, self._examples))
        profiles = np.array([[cloud.radial_profile for cloud in row] for row in clouds])
        distances = (
            np.abs(profiles[:, None, :, None] - profiles[None, :, None]).mean(axis=-1)
            / MAX_PROFILE_DIFFERENCE
        )
        if self.uses_styles:
            fractions = np.array([[cloud.style_fractions for cloud in row] for row in clouds])
            differences = np.abs(fractions[:, None, :, None] - fractions[None, :, None]).sum(axis=-1) / 2
            distances = (distances + differences / MAX_STYLE_DIFFERENCE) / 2
        return distances.min(axis=3).max(axis=2)

    def _normalize_clouds(self, clouds: Sequence[PointCloud]) -> RegisteredPoints:
        centres, spreads = np.array([cloud.centre_and_spread for cloud in clouds]).T[..., None]
        points = ((np.array([cloud.points for cloud in clouds]) - centres) / spreads).astype(np.complex64)
        traits = _STYLE_VECTORS[:, : len(STYLES) * self.uses_styles][
            np.array([cloud.styles for cloud in clouds])
        ]
        half_steps = np.array([cloud.length for cloud in clouds]) / spreads.real[:, 0] / points.shape[1] / 2
        return RegisteredPoints(
            points, np.array([cloud.tangents for cloud in clouds], np.complex64), traits, half_steps
        )

    def _register_panels(self, panels: Sequence[Panel]) -> None:
        """Register each figure on each of the reference's, and keep the best assignment."""
        count = self.figure_count
        moving = self._normalize_clouds([cloud for panel in panels for cloud in self.get_clouds(panel)])
        moving = moving[np.arange(len(panels) * count).repeat(count)]
        fixed = self._normalize_clouds(self.get_clouds(self.reference))[
            np.tile(np.arange(count), len(panels) * count)
        ]
        factors, shifts, costs = register_points(
            moving.points, fixed.points, (moving.traits, fixed.traits), rounds=2
        )
        scales, points = np.abs(factors), factors[:, None] * moving.points + shifts[:, None]
        registered = RegisteredPoints(
            points, moving.tangents * (factors / scales)[:, None], moving.traits, moving.half_steps * scales
        )
        orders, slots = np.array(list(permutations(range(count)))), np.arange(count)
        totals = np.sqrt(np.abs(costs)).reshape(len(panels), count, count)[:, orders, slots].sum(axis=-1)
        for index, (panel, order) in enumerate(zip(panels, orders[totals.argmin(axis=1)])):
            self._registered[panel] = registered[(index * count + order) * count + slots]
            self._clouds[panel] = [self._clouds[panel][figure] for figure in order]

    def _compare_panels(self, panels: Sequence[Panel]) -> None:
        pairs = [
            (self._stack_figure(panels, n), self._stack_figure(self._examples, n))
            for n in range(self.figure_count)
        ]
        # Both have the shape (figure, panel, example).
        distances = shape_distances = np.array(
            [_compute_distances(first.unstyled, second.unstyled) for first, second in pairs]
        )
        if self.uses_styles:
            distances = np.maximum(
                [_compute_distances(*pair) for pair in pairs], SHAPE_WEIGHT * shape_distances
            )
        for row, panel in enumerate(panels):
            if panel in self._examples:
                own = self._examples.index(panel)
                distances[:, row, own] = shape_distances[:, row, own] = MAX_DISTANCE
            median = np.sort(shape_distances[:, row])[:, (len(self._examples) - 1) // 2].max()
            by_figure = distances[:, row].min(axis=1)
            nearest = self._examples[int(distances[by_figure.argmax(), row].argmin())]
            clouds = [
                (self.get_clouds(panel)[n], self.get_clouds(nearest)[n]) for n in np.argsort(-by_figure)
            ]
            self._matches[panel] = Match(
                float(by_figure.max()), float(median), clouds, self.positives.index(nearest)
            )

    def _stack_figure(self, panels: Sequence[Panel], figure: int) -> RegisteredPoints:
        fields = zip(*(vars(self._registered[panel]).values() for panel in panels))
        return RegisteredPoints(*(np.array([array[figure] for array in arrays]) for arrays in fields))


def _compute_distances(first: RegisteredPoints, second: RegisteredPoints) -> np.ndarray:
    """Return the symmetric RMS distance between each of `first` (rows) and each of `second` (columns)."""
    return np.sqrt((_compute_directed_errors(first, second).T + _compute_directed_errors(second, first)) / 2)


def _compute_directed_errors(sources: RegisteredPoints, targets: RegisteredPoints) -> np.ndarray:
    """Return the mean squared distance of each source's points (columns) from each target's lines (rows)."""
    step = max(BATCH_SIZE // len(sources.points), 1)
    if len(targets.points) > step:
        return np.vstack(
            [
                _compute_directed_errors(sources, targets[n : n + step])
                for n in range(0, len(targets.points), step)
            ]
        )
    probes = np.broadcast_to(sources.points[:, ::2], (len(targets.points), *sources.points[:, ::2].shape))
    indices, squared = PointSets(targets.points, targets.traits).find_nearest(probes, sources.traits[:, ::2])
    # A point stands for a short segment, so an offset along the tangent is no distance from it.
    tangential = np.abs(
        ((probes - targets.points.take(indices)) * targets.tangents.take(indices).conj()).real
    )
    excess = np.maximum(tangential - targets.half_steps[:, None, None], 0)
    return np.maximum(squared - tangential**2 + excess**2, 0).mean(axis=-1)
