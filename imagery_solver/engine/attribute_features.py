"""Features that are attributes of layers: each layer, measured in every way that the vocabulary lists."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib import import_module
from math import log
from typing import Any

import numpy as np

from ..errors import InputError
from ..predicates.attributes.pooling import ObjectValues
from ..predicates.registry import MEASUREMENTS, find_measurement, list_measurements
from ..predicates.values import NumericValues, Values
from .features import TOLERANCES_PER_STEP, Feature
from .layers import NamedLayer, build_figure_table
from .vocabulary import Term, Vocabulary

LAYER_SUBJECTS = ("slots", "guides", "ink", "registered", "tiles", "tracks", "parts", "figures")
DEFAULT_RELATIVE_STEP = 0.1  # of its mean: the noticeable step of a measurement that no quantity describes


def measure_attributes(
    layers: Iterable[NamedLayer], observed_count: int, vocabulary: Vocabulary, is_rare: bool
) -> Iterator[Feature]:
    """Yield the features of the attributes whose field `rare` equals `is_rare`."""
    for named in layers:
        layer = named.layer
        for attribute, function in vocabulary.get_compiled(_build_attribute_index)(layer.subject, is_rare):
            values = function(layer) if function else _aggregate_figures(attribute.name, vocabulary, layer)
            if isinstance(values, Values):
                absent = _find_absent_candidates(named, attribute, values, observed_count)
                log_prior = log(named.prior / attribute["free"])
                yield Feature(f"{attribute.name}({named.name})", values, log_prior, attribute, named, absent)
            elif values is not None:
                raise InputError(
                    f'the measurement {attribute.name} should take one figure, as in @measurement(of="shape")'
                )


def is_figure_measurement(name: str, vocabulary: Vocabulary) -> bool:
    """Return whether `name` is a measurement or concept of one figure, and not a measurement of a layer."""
    subjects, concept = vocabulary["kinds"]["figures"]["are"], vocabulary["concepts"].get(name)
    is_of_figure = find_measurement(name, subjects) or (concept and concept["of"] in subjects)
    return bool(is_of_figure) and not find_measurement(name, LAYER_SUBJECTS)


def _build_attribute_index(vocabulary: Vocabulary) -> Callable[[str, bool], list[tuple[Term, Any]]]:
    @cache
    def list_attributes(subject: str, is_rare: bool) -> list[tuple[Term, Any]]:
        """Return each attribute with its function of a layer, or None if it is a measurement of a figure."""
        if subject in ("slots", "guides"):  # the other measurements are slow to import
            import_module(f"..predicates.attributes.{subject}", __package__)
        else:
            list_measurements()
        own = MEASUREMENTS[subject]
        return [
            (term, own[term.name].function if term.name in own else None)
            for term in vocabulary.get_terms("attributes")
            if term.get("rare", False) == is_rare
            and (term.name in own or (subject == "figures" and is_figure_measurement(term.name, vocabulary)))
        ]

    return list_attributes


def _aggregate_figures(name: str, vocabulary: Vocabulary, layer: Any) -> NumericValues | None:
    """Return the total of a count or concept over a panel's figures, or else the value that they share."""
    table = build_figure_table(layer.figures.rows, vocabulary)
    values = table[name][table.present]
    if np.isnan(values[layer.mask]).all():
        return None
    quantity = vocabulary["quantities"].get(name)
    if name in vocabulary["concepts"] or (quantity and "one" in quantity.fields):
        totals = np.nansum(layer.gather_values(np.rint(values)), axis=1)
        return NumericValues(totals) if np.ptp(totals[: layer.observed_count]) else None
    step, is_relative = (
        (quantity.get("step", 1), quantity.get("relative")) if quantity else (DEFAULT_RELATIVE_STEP, True)
    )
    step *= np.nanmean(np.abs(values[layer.mask])) if is_relative else 1
    return (
        ObjectValues(layer.gather_values(values), step / TOLERANCES_PER_STEP, "{:.2g}".format).pool_common()
        if step
        else None
    )


def _find_absent_candidates(
    named: NamedLayer, attribute: Term, values: Values, observed_count: int
) -> np.ndarray | None:
    """Return the candidates that lack the layer, or whose figures are too round or small to have an angle."""
    if values.domain == "angle":
        return np.isnan(values.values[observed_count:])
    return None if attribute.name == "count" else named.layer.absent
