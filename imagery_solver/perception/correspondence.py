"""Correspondence of figures across panels: layers by depth, position, shape and colour."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from .foreground import WORKING_SIDE
from .layers import POSITION_NAMES, Layer
from .segmentation.figure_table import FigureTable

POSITION_TOLERANCE = 0.07 * WORKING_SIDE
MIN_RECURRING_FRACTION = (
    0.6  # of the observed panels must have a position, shape or colour for it to be a layer
)
CENTRE_HALF_WIDTH = 0.1  # of the panel's side: a position within it is neither left nor right
Partition = list[tuple[dict[str, str], np.ndarray]]  # each layer's words, and its mask of figures


@dataclass(eq=False)
class FigureLayer(Layer):
    """The `figures` that `mask` selects."""

    figures: FigureTable
    mask: np.ndarray
    subject: ClassVar[str] = "figures"

    @cached_property
    def indices(self) -> np.ndarray:
        """(panel, slot): the indices of each panel's figures, padded with -1."""
        members = np.flatnonzero(self.mask)
        panels = self.figures.panel_indices[members]
        slots = np.arange(len(members)) - np.searchsorted(panels, panels)
        indices = np.full((self.figures.foreground.panel_count, slots.max() + 1), -1)
        indices[panels, slots] = members
        return indices

    @cached_property
    def occupied(self) -> np.ndarray:
        return self.indices >= 0

    @cached_property
    def member_counts(self) -> np.ndarray:
        return self.occupied.sum(axis=1)

    @cached_property
    def absent(self) -> np.ndarray | None:
        absent = ~self.occupied[self.observed_count :, 0]
        return absent if absent.any() else None

    @property
    def has_several(self) -> bool:
        return bool(self.occupied[: self.observed_count, 1:].any())

    @property
    def observed_count(self) -> int:
        return self.figures.observed_count

    def get_members(self, panel_index: int) -> np.ndarray:
        return self.indices[panel_index][self.occupied[panel_index]]

    def gather_values(self, values: np.ndarray) -> np.ndarray:
        """Arrange one value per figure as (panel, slot), padded with NaN."""
        return np.where(self.occupied, values[self.indices], np.nan)


def cluster_positions(figures: FigureTable, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct positions of the figures in `mask`, and the index of every figure's nearest."""
    positions: list[complex] = []
    for centre in figures.centres[mask].tolist():
        if all(abs(centre - position) > POSITION_TOLERANCE for position in positions):
            positions.append(centre)
    return np.array(positions), np.abs(figures.centres[:, None] - np.array(positions)).argmin(axis=1)


def name_position(position: complex) -> str:
    """Return one of nine names for x + iy in working pixels."""
    fractions = np.array([position.imag, position.real]) / WORKING_SIDE - 0.5
    row, column = (fractions > -CENTRE_HALF_WIDTH).astype(int) + (fractions > CENTRE_HALF_WIDTH)
    return POSITION_NAMES[3 * row + column]


def _partition_by_depth(figures: FigureTable) -> Partition:
    return [({"number": str(depth)}, figures.depths == depth) for depth in range(figures.depths.max() + 1)]


def _partition_by_position(figures: FigureTable) -> Partition:
    positions, labels = cluster_positions(figures, np.ones(len(figures), bool))
    return [
        ({"number": str(n + 1), "place": name_position(positions[n])}, labels == n)
        for n in _list_recurring(figures, labels)
    ]


def _partition_by_shape(figures: FigureTable) -> Partition:
    labels = figures.shapes.labels
    return [({"number": str(n + 1)}, labels == n) for n in _list_recurring(figures, labels)]


def _partition_by_colour(figures: FigureTable) -> Partition:
    return [({"colour": name}, figures.colours == name) for name in _list_recurring(figures, figures.colours)]


# The kinds of layer of which there is one for each value that the figures have.
PARTITIONERS = {
    "figures_at_depth": _partition_by_depth,
    "figures_at_place": _partition_by_position,
    "figures_of_shape": _partition_by_shape,
    "figures_of_colour": _partition_by_colour,
}


def _list_recurring(figures: FigureTable, labels: np.ndarray) -> list:
    """Return the `labels` that most observed panels have."""
    pairs = set(zip(figures.panel_indices.tolist(), labels.tolist()))
    counts = Counter(label for panel, label in pairs if panel < figures.observed_count)
    return sorted(
        label for label, count in counts.items() if count >= MIN_RECURRING_FRACTION * figures.observed_count
    )
