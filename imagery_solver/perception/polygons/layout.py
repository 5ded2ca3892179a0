"""Group regular shapes into layers, and assign them to slots by position."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from ..layers import Layer, cluster_values
from .detection import PolygonScene
from .lattice_lines import LatticeLines
from .shapes import CIRCLE, MIN_CONTAINER_RADIUS, POSITION_TOLERANCE, SYMMETRY_ORDERS

MAX_SLOT_COUNT = 36
SLOT_NAMES_BY_SHAPE = {
    (1, 2): ("left", "right"),
    (2, 1): ("upper", "lower"),
    (1, 3): ("left", "middle", "right"),
    (3, 1): ("upper", "middle", "lower"),
}


@dataclass(eq=False)
class SlotLayer(Layer):
    """Regular figures on a lattice of slots."""

    polygons: PolygonScene
    indices: np.ndarray  # shape (panels, slots): a figure's index, or -1
    xs: np.ndarray
    ys: np.ndarray
    observed_count: int  # the number of context panels
    subject: ClassVar[str] = "slots"

    @cached_property
    def occupied(self) -> np.ndarray:
        return self.indices >= 0

    @cached_property
    def members(self) -> np.ndarray:
        """The indices of all its figures."""
        return self.indices[self.occupied]

    @property
    def has_several(self) -> bool:
        return self.indices.shape[1] > 1

    @property
    def orientation_phasors(self) -> np.ndarray:
        """For each panel, the sum of its figures' orientation phasors, modulo their rotational symmetry."""
        figures = self.polygons.figures
        phasors = np.exp(1j * figures.angle * SYMMETRY_ORDERS[figures.kind]) * (figures.kind != CIRCLE)
        return (phasors[self.indices] * self.occupied).sum(axis=1)

    def gather_values(self, values: np.ndarray) -> np.ndarray:
        """Return the per-figure `values` in shape (panels, slots), with NaN for an empty slot."""
        values = values.take(self.indices)
        return values if len(self.members) == values.size else np.where(self.occupied, values, np.nan)


@dataclass(eq=False)
class LatticeLineLayer(Layer):
    lattice_lines: LatticeLines
    observed_count: int
    subject: ClassVar[str] = "guides"


def find_layers(polygons: PolygonScene, panel_count: int, observed_count: int) -> list[Layer] | None:
    """Return the layout's layers, or None where two figures of a panel share a slot."""
    figures, side = polygons.figures, polygons.side
    layers: list[Layer] = (
        [LatticeLineLayer("guides", polygons.lattice_lines, observed_count)] if polygons.lattice_lines else []
    )
    if not len(figures):
        return layers
    all_indices = np.arange(len(figures))
    groups = {"polygons": all_indices}
    if len(figures) > panel_count and figures.radius.max() > MIN_CONTAINER_RADIUS * side:
        by_size = np.lexsort((figures.radius, figures.panel))
        largest = by_size[np.searchsorted(figures.panel, figures.panel, "right") - 1]
        inside = (np.abs(figures.centre - figures.centre[largest]) < figures.radius[largest]) & (
            largest != all_indices
        )
        if 2 * np.count_nonzero(inside) >= panel_count:
            groups = {"outer": all_indices[~inside], "inner": all_indices[inside]}
    for name, members in groups.items():
        centres = figures.centre[members]
        (column, xs), (row, ys) = (
            cluster_values(axis, POSITION_TOLERANCE * side) for axis in (centres.real, centres.imag)
        )
        if len(xs) * len(ys) > MAX_SLOT_COUNT:
            return None
        indices = np.full((panel_count, len(xs) * len(ys)), -1)
        indices[figures.panel[members], row * len(xs) + column] = members
        if np.count_nonzero(indices >= 0) < len(members):
            return None
        slot_names = SLOT_NAMES_BY_SHAPE.get((len(ys), len(xs))) if name == "polygons" else None
        if slot_names and indices[:observed_count].min() >= 0:
            for slot, word in enumerate(slot_names):
                position = xs[[slot % len(xs)]], ys[[slot // len(xs)]]
                slot_indices = indices[:, [slot]]
                layers.append(
                    SlotLayer(
                        "polygon_apart",
                        polygons,
                        slot_indices,
                        *position,
                        observed_count,
                        words={"side": word},
                    )
                )
        else:
            layers.append(SlotLayer(name, polygons, indices, xs, ys, observed_count))
    return layers
