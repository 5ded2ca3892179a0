"""The name of a feature in English."""

from collections.abc import Sequence
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

from ..engine.enumeration import FeatureEnumerator
from ..engine.features import Feature
from ..engine.layers import NamedLayer
from ..engine.parser import Rule
from ..engine.vocabulary import fill_template
from ..solutions import Mark
from .appearance import format_shades, format_shapes, is_shade, name_shapes
from .marks import mark_layer, mark_sets

if TYPE_CHECKING:
    from .statements import StatementWriter


def join_words(words: Sequence[object]) -> str:
    """Join `words` as an English list.

    >>> join_words([2, 3, 5])
    '2, 3 and 5'
    """
    return " and ".join(filter(None, [", ".join(map(str, words[:-1])), str(words[-1])]))


class FeatureWriter:
    """Names and marks the features of `enumerator`, whose panels were negated on loading if `is_inverted`."""

    def __init__(self, enumerator: FeatureEnumerator, is_inverted: bool) -> None:
        self.enumerator, self.vocabulary, self.is_inverted = enumerator, enumerator.vocabulary, is_inverted
        self._get_shape_nouns = cache(partial(name_shapes, vocabulary=self.vocabulary))

    @cached_property
    def statements(self) -> "StatementWriter":
        from .statements import StatementWriter  # it loads every measurement

        return StatementWriter(self.enumerator.evaluator, is_specific=True)

    def format_value(self, feature: Feature, value: Any) -> str:
        """Return one value of `feature`, or "" if there are no words for it."""
        name, layer = feature.key[1], feature.layer and feature.layer.layer
        if is_shade(feature) or name == "shades":
            return format_shades(feature, value, self.is_inverted)
        if name in ("shape", "shapes") and (figures := getattr(layer, "figures", None)):
            return format_shapes(feature, layer, value, self._get_shape_nouns(figures))
        return feature.values.format_value(value)

    def format_layer(self, named: NamedLayer) -> str:
        """Return the layer's noun, in which a shape is named or else located."""
        if "{shape}" not in named.noun:
            return named.noun
        from ..perception.correspondence import name_position  # slow to import

        layer: Any = named.layer
        figures, first = layer.figures, layer.mask.argmax()
        noun = self._get_shape_nouns(figures)[figures.shapes.labels[first]]
        cells, panel_index = self.enumerator.panels.cell_panels, figures.panel_indices[first]
        number = 1 + (panel_index if cells is None else cells.ravel().tolist().index(panel_index))
        located = self.vocabulary.format_sentence(
            "matrix_located_shape", place=name_position(figures.centres[first]), number=number
        )
        return fill_template(named.noun, shape=noun or located)

    def format_possessive(self, layer: NamedLayer, noun: str) -> str:
        """Return "the figures' size", or "the size of the figure at the top"."""
        form = "of" if not layer.term.get("owns") else "their" if layer.noun.endswith("s") else "its"
        return self.vocabulary.format_sentence(
            f"matrix_{form}", layer=self.format_layer(layer), attribute=noun
        )

    def format_name(self, feature: Feature) -> str:
        if feature.layer and feature.attribute:
            is_image = feature.values.domain in ("picture", "registered")
            return (
                self.format_layer(feature.layer)
                if is_image
                else self.format_possessive(feature.layer, feature.attribute["noun"])
            )
        if feature.values.domain == "truth":
            return f"whether {self.format_clause(feature, True)}"
        return self.statements.format_number(Rule(feature.text).tree)

    def format_clause(self, feature: Feature, holds: bool) -> str:
        """Return the statement that a truth-valued `feature` holds, or that it fails."""
        return self.statements.format_clause(Rule(feature.text).tree, holds)

    def format_fact(self, feature: Feature, value: object) -> str:
        """Return "the number of holes is 3", or "" if the domain has no words for `value`."""
        text = self.format_value(feature, value)
        if feature.values.domain == "truth" and text in ("yes", "no"):
            return self.format_clause(feature, text == "yes")
        return text and self.vocabulary.format_sentence(
            "scene_value", amount=self.format_name(feature), value=text
        )

    def mark_features(self, features: Sequence[Feature], index: int) -> list[Mark]:
        """Return the objects of panel number `index` that `features` refer to."""
        layers = dict.fromkeys(feature.layer for feature in features if feature.layer)
        marks = [
            mark
            for named in layers
            for mark in mark_layer(
                named.layer, self.format_layer(named).removeprefix("the "), self.enumerator.panels, index
            )
        ]
        nodes = [Rule(feature.text).tree for feature in features if not feature.layer]
        return marks + mark_sets(nodes, self.enumerator.evaluator, index) if nodes or not marks else marks
