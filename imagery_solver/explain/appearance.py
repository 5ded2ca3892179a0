"""Shapes and shades in the words of a reader who sees the user's image."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..engine.features import Feature
from ..engine.layers import build_figure_table
from ..engine.vocabulary import Vocabulary
from ..predicates.attributes.pooling import format_shade
from ..predicates.values import UNDEFINED_TEXT, unpack_bits

if TYPE_CHECKING:
    from ..perception.segmentation.figure_table import FigureTable


def is_shade(feature: Feature) -> bool:
    return getattr(feature.values, "formatter", None) is format_shade


def format_shades(feature: Feature, value: Any, is_inverted: bool) -> str:
    """Return `value`, a darkness or a set of them. If `is_inverted`, the panels were negated on loading."""
    levels = getattr(feature.values, "member_values", None)
    if not is_inverted or value != value or value < 0:
        return feature.values.format_value(value)
    if levels is None:
        return format_shade(255 - value)
    return "{" + ", ".join(map(format_shade, 255 - levels[unpack_bits(value, len(levels))])) + "}"


def name_shapes(figures: "FigureTable", vocabulary: Vocabulary) -> list[str]:
    """Return the noun of each shape label of `figures`, or "" if no concept names that shape alone."""
    exemplars = np.unique(figures.shapes.exemplars)
    table = build_figure_table([[figures.entries[index].figure for index in exemplars]], vocabulary)
    concepts = [table.find_concept_of_sort("shape", 0, index) for index in range(len(exemplars))]
    nouns = [term["says"].partition(" ")[2] if term else "" for term in concepts]
    return [noun if nouns.count(noun) == 1 else "" for noun in nouns]


def format_shapes(feature: Feature, layer: Any, value: int, nouns: list[str]) -> str:
    """Return the `nouns` of a panel's shapes, or of a set of shapes; "" unless each has one."""
    if value < 0:
        return UNDEFINED_TEXT
    if feature.values.domain == "name":
        labels = np.unique(layer.figures.shapes.labels[layer.get_members(value)])
    else:
        labels = np.flatnonzero(unpack_bits(value, len(nouns)))
    names = [nouns[label] for label in labels]
    return (" and ".join(names) or "none") if all(names) else ""
