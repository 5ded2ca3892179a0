"""Attributes of the lattice lines that lie over or under figures."""

import numpy as np

from ...perception.polygons.layout import LatticeLineLayer
from ..registry import measurement
from ..values import NumericValues, SetValues, pack_bits
from .pooling import SHADE_TOLERANCE, ObjectValues, format_shade
from .transforms import RIGID_TRANSFORMS


def _gather_darkness(layer: LatticeLineLayer) -> ObjectValues:
    lines = layer.lattice_lines
    return ObjectValues(np.where(lines.present, 255 - lines.shade, np.nan), SHADE_TOLERANCE, format_shade)


@measurement(of="guides", name="count")
def count_lines(layer: LatticeLineLayer) -> NumericValues:
    """The number of lines: at least the visible ones, and at most those and the occluded ones."""
    lines = layer.lattice_lines
    upper_bounds = (lines.present | lines.occluded).sum(axis=1)
    return NumericValues(
        lines.present.sum(axis=1), upper_bounds=upper_bounds, level_count=max(5, len(lines.names))
    )


@measurement(of="guides", name="position")
def collect_lines(layer: LatticeLineLayer) -> SetValues:
    """The set of lines that are present."""
    lines = layer.lattice_lines
    bits = {links: 1 << index for index, links in enumerate(lines.links)}
    transforms = {
        name: [
            bits.get(frozenset(frozenset(map(transform.transform_point, link)) for link in links), 0)
            for links in lines.links
        ]
        for name, transform in RIGID_TRANSFORMS.items()
        if not transform.degrees % 90
    }
    return SetValues(
        pack_bits(lines.present), lines.names, transforms, pack_bits(lines.present | lines.occluded)
    )


@measurement(of="guides", name="shade")
def measure_common_shade(layer: LatticeLineLayer) -> NumericValues:
    """The darkness that a panel's lines have in common."""
    return _gather_darkness(layer).pool_common()


@measurement(of="guides", name="shades")
def collect_shades(layer: LatticeLineLayer) -> SetValues | None:
    """The set of shades of a panel's lines, if they are mixed."""
    return _gather_darkness(layer).pool_levels(layer.observed_count)
