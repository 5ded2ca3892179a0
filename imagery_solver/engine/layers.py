"""Layers, which are named parts of every panel, and the segmentations that they belong to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..perception.layers import Layer
from .vocabulary import Term, Vocabulary, fill_template

if TYPE_CHECKING:
    from ..perception.segmentation.figure_table import FigureTable
    from .tables import ObjectTable

MAX_SPLIT_SIZE = 7  # layers


@dataclass(eq=False)
class NamedLayer:
    """A perceived `layer` with its `name` in the rule language, its `noun` in sentences, and its prior.

    `splits` name the partitions of the panel that it is a part of.
    """

    layer: Layer
    term: Term
    name: str
    noun: str
    prior: float
    splits: list[str]


@dataclass(frozen=True)
class Segmentation:
    """The layers of one way of perceiving the panels. If `is_complete`, they explain all the foreground."""

    name: str
    layers: Sequence[NamedLayer]
    is_complete: bool = True


def name_layer(layer: Layer, vocabulary: Vocabulary, unit: str = "figure") -> NamedLayer:
    """Look `layer` up in the vocabulary. Each of its objects is a `unit`: a "figure" or a "group"."""
    term = vocabulary["layers"][layer.kind]
    name = fill_template(term.get("written", term.name).replace("figure", unit), **layer.words)
    objects = vocabulary.get_sentence(f"matrix_{unit}{'s' * layer.has_several}")
    noun = fill_template(term["says"], figures=objects, **layer.words)
    splits = [f"{unit} {term['split']}"] if "split" in term.fields else []
    return NamedLayer(layer, term, name, noun, term.get("prior", 1.0), splits)


def name_layers(layers: Iterable[Layer], vocabulary: Vocabulary) -> list[NamedLayer]:
    return [name_layer(layer, vocabulary) for layer in layers if layer.kind not in vocabulary.excluded_names]


def partition_figures(
    unit: str, figures: "FigureTable", vocabulary: Vocabulary, required_names: Set[str]
) -> list[NamedLayer]:
    """Return the distinct layers into which `figures` can be sorted, and any of `required_names`."""
    observed_count = figures.observed_count
    is_observed = figures.panel_indices < observed_count
    is_divisible = np.bincount(figures.panel_indices[is_observed]).max(initial=0) > 1 or bool(required_names)
    layers_by_split: dict[str, list[Any]] = defaultdict(list)
    for term, layer in _iterate_figure_layers(figures, vocabulary):
        if (layer.mask & is_observed).any():
            layers_by_split[term.get("split", term.name)].append(layer)
        if not is_divisible:
            break  # the first layer holds all the figures
    named_layers = []
    layers_by_members: dict[bytes, NamedLayer] = {}
    for layers in (layers for layers in layers_by_split.values() if len(layers) <= MAX_SPLIT_SIZE):
        counts = np.array([layer.member_counts[:observed_count] for layer in layers])
        is_one_to_one = (counts == 1).all() and counts.sum() == is_observed.sum()
        for layer in layers:
            named = name_layer(layer, vocabulary, unit)
            named.prior **= vocabulary.get_prior("neat_split_power") if is_one_to_one else 1
            first = layers_by_members.setdefault(layer.mask[is_observed].tobytes(), named)
            if first is named or named.name in required_names:
                named_layers.append(named)
            elif len(layers) > 1:
                first.splits = list(dict.fromkeys(first.splits + named.splits))
    return named_layers


def build_figure_table(rows: Sequence[Sequence[Any]], vocabulary: Vocabulary) -> "ObjectTable":
    """Return a table of each panel's figures, in which `least` and `most` range over the panel."""
    from .tables import DEFAULT_KIND, ObjectTable  # slow to import, and regular polygons do not need it

    table = ObjectTable(vocabulary["kinds"][DEFAULT_KIND], rows, vocabulary)

    def reduce_over_panel(ufunc: np.ufunc) -> Any:
        return lambda values: ufunc.reduce(np.where(table.present, values, np.nan), axis=1, keepdims=True)

    return table.with_bindings(least=reduce_over_panel(np.fmin), most=reduce_over_panel(np.fmax))


def select_layer_members(term: Term, table: "ObjectTable") -> np.ndarray:
    """Return whether each object of `table`, in panel order, satisfies the layer's `where`."""
    from .tables import evaluate_definition

    return np.broadcast_to(evaluate_definition(term, table, "where") > 0.5, table.shape)[table.present]


def _iterate_figure_layers(figures: "FigureTable", vocabulary: Vocabulary) -> Iterator[tuple[Term, Any]]:
    from ..perception.correspondence import PARTITIONERS, FigureLayer

    table = build_figure_table(figures.rows, vocabulary)
    for term in vocabulary.get_terms("layers"):
        if "where" in term.fields:
            yield term, FigureLayer(term.name, figures, select_layer_members(term, table))
        elif term.name in PARTITIONERS:
            for words, mask in PARTITIONERS[term.name](figures):
                yield term, FigureLayer(term.name, figures, mask, words=words)
