"""The enumerator: it builds the features of each search tier from that tier's segmentations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ..perception.batch import PanelBatch
from .attribute_features import measure_attributes
from .features import FeatureBatch, ScalarBatch, build_attribute_batches
from .layers import Segmentation, name_layers, partition_figures
from .parser import Rule
from .vocabulary import Term, Vocabulary, get_tier_vocabulary

if TYPE_CHECKING:
    from .evaluator import Evaluator

RENDERABLE_SEGMENTATIONS = ("polygons", "images", "regions", "figures")
LAYERED_SEGMENTATIONS = (*RENDERABLE_SEGMENTATIONS, "registered_images", "tiles")
PEN_SEGMENTATIONS = ("stroke_clouds", "drawings", "strokes")
IMAGERY_SEGMENTATIONS = (
    "images",
    "regions",
    "registered_images",
    "tiles",
    "contour_clouds",
)  # the others are symbolic
SEGMENTATIONS = {*LAYERED_SEGMENTATIONS, *PEN_SEGMENTATIONS, *IMAGERY_SEGMENTATIONS, "scenes"}
CLASS_MEMBER_COUNT = 4  # equivalent features kept, where they may disagree on unobserved panels


@dataclass(frozen=True)
class TierFeatures:
    """The features of one search `tier`. `names` are those of its segmentations that suit the panels."""

    tier: Term
    names: Sequence[str]
    batches: Sequence[FeatureBatch]
    segmentations: Sequence[Segmentation]


class FeatureEnumerator:
    """Enumerates the features of `panels` that `method` allows, or only the `requested` expressions.

    With `merges_on_all_panels`, features that differ only in unobserved panels stay distinct.
    """

    def __init__(
        self,
        panels: PanelBatch,
        vocabulary: Vocabulary,
        method: str = "auto",
        requested: Sequence[Rule] | None = None,
        merges_on_all_panels: bool = True,
    ) -> None:
        self.panels, self.vocabulary, self.method = panels, vocabulary, method
        self.merge_count = len(panels) if merges_on_all_panels else panels.observed_count
        self.pending = None if requested is None else {rule.canonical: rule for rule in requested}
        self.segmentations: dict[str, Segmentation] = {}
        self.attribute_texts: list[str] = []  # of all attribute features so far
        self._batches: dict[tuple[str, bool], list[FeatureBatch]] = {}

    @cached_property
    def evaluator(self) -> "Evaluator":
        # Imported here, like the composer, since regular polygons need none of the scene's measurements.
        from .evaluator import Evaluator
        from .tables import SceneTables

        return Evaluator(SceneTables(self.panels, self.vocabulary))

    def enumerate_features(self, tier: Term) -> TierFeatures | None:
        """Return the features of `tier`, or None if none of its segmentations applies."""
        names = [name for name in tier["segmentations"] if self._is_applicable(name)]
        if not names:
            return None
        layered = [name for name in names if name in LAYERED_SEGMENTATIONS]
        batches = [
            batch for name in layered for batch in self._get_attribute_batches(name, tier.get("rare", False))
        ]
        if self.pending is not None:
            batches += self._evaluate_pending() if "scenes" in names else ()
        elif {"scenes", "strokes", "drawings"}.intersection(names):
            batches += self._compose_features(tier, names)
        return TierFeatures(tier, names, batches, [self.segmentations[name] for name in layered])

    def _is_applicable(self, name: str) -> bool:
        excluded_method = "symbolic" if name in IMAGERY_SEGMENTATIONS else "imagery"
        if self.method == excluded_method or name in self.vocabulary.excluded_names:
            return False
        if name in LAYERED_SEGMENTATIONS:
            if name not in self.segmentations:
                self.segmentations[name] = self._segment_panels(name)
            return bool(self.segmentations[name].layers)
        return name not in PEN_SEGMENTATIONS or self.panels.are_pen_drawings

    def _segment_panels(self, name: str) -> Segmentation:
        panels, vocabulary = self.panels, self.vocabulary
        if name == "polygons":
            return Segmentation(
                name, name_layers(panels.polygon_layers, vocabulary), panels.are_regular_polygons
            )
        if name == "images":
            return Segmentation(
                name, name_layers(panels.image_layers, vocabulary), panels.foreground.is_bilevel
            )
        if name == "tiles":
            return Segmentation(name, name_layers(panels.pattern_layers, vocabulary))
        if name == "regions":
            return Segmentation(name, name_layers(panels.region_layers, vocabulary))
        if name == "registered_images":
            return Segmentation(
                name, name_layers(panels.registered_layers, vocabulary), panels.foreground.is_bilevel
            )
        required_names = {name for rule in (self.pending or {}).values() for name in rule.names}
        partitions = (
            partition_figures(*item, vocabulary, required_names) for item in panels.figure_tables.items()
        )
        return Segmentation(name, [layer for layers in partitions for layer in layers])

    def _get_attribute_batches(self, name: str, is_rare: bool) -> list[FeatureBatch]:
        if (name, is_rare) not in self._batches:
            segmentation, observed_count = self.segmentations[name], self.panels.observed_count
            features = list(measure_attributes(segmentation.layers, observed_count, self.vocabulary, is_rare))
            self.attribute_texts += [feature.text for feature in features]
            if self.pending is not None:
                features = [feature for feature in features if self.pending.pop(feature.text, None)]
            is_exact = name == "polygons" and segmentation.is_complete
            noise_rate = self.vocabulary.get_prior("polygon_slip" if is_exact else "cell_slip")
            self._batches[name, is_rare] = list(build_attribute_batches(features, noise_rate, observed_count))
        return self._batches[name, is_rare]

    def _compose_features(self, tier: Term, names: Sequence[str]) -> list[ScalarBatch]:
        from .scalar_features import compose_batches, list_drawing_concepts
        from .tables import SceneTables

        vocabulary = get_tier_vocabulary(self.vocabulary, tier)
        tables = (
            self.evaluator.tables if vocabulary is self.vocabulary else SceneTables(self.panels, vocabulary)
        )
        if "drawings" in names:
            return list_drawing_concepts(tables)
        kind_names = [
            name
            for name, kind in self.vocabulary["kinds"].items()
            if kind.get("segmentation", "scenes") in names
            and (name in tier.get("kinds", [name]) or not kind.is_builtin)
        ]
        member_count = (
            1
            if self.merge_count == len(self.panels) and self.panels.cell_panels is not None
            else CLASS_MEMBER_COUNT
        )
        return compose_batches(tables, kind_names, tier, self.merge_count, member_count)

    def _evaluate_pending(self) -> list[ScalarBatch]:
        """Evaluate the requested expressions that are not attributes of a layer."""
        from .scalar_features import evaluate_batch

        rules, self.pending = list((self.pending or {}).values()), {}
        return [
            batch for rule in rules for batch in evaluate_batch(rule, self.evaluator, self.attribute_texts)
        ]
