"""Candidate images of the missing cell: one for each partition of the panels into layers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from ...engine.layers import Segmentation
from ...perception.batch import PanelBatch
from ...perception.segmentation.overlays import PartLayer
from ...perception.segmentation.regions import ImageLayer
from ...predicates.values import unpack_bits
from ..matrix.posterior import ChoicePosterior, Clause
from .figures import render_figures
from .polygons import Predictions, render_polygons

MAX_CANDIDATE_COUNT = 10
MIN_EVIDENCE = 0.2  # nats: a partition with less has no rule to render
MIN_IMAGE_EVIDENCE, MIN_PARTS_EVIDENCE = -1, 1  # nats
MAX_FRAGMENT_AREA, MAX_FRAGMENT_RATIO = 0.0015, 0.3  # of the panel, and of a typical component


@dataclass(frozen=True)
class RenderSpec:
    """The layers of one partition, each with the clauses that predict its attributes."""

    layers: dict[Any, Predictions]

    @property
    def subject(self) -> str:
        return next(iter(self.layers)).subject

    @property
    def mean_evidence(self) -> float:
        clauses = [clause for predictions in self.layers.values() for clause in predictions.values()]
        return sum(np.logaddexp(0, clause.evidence) for clause in clauses) / len(self.layers)

    @property
    def image_evidence(self) -> float:
        """The evidence for predicting every layer as an image; minus infinity if a layer has none."""
        evidence = [each["ink"].evidence if "ink" in each else -np.inf for each in self.layers.values()]
        return sum(evidence) if min(evidence) > MIN_IMAGE_EVIDENCE else -np.inf


def render_candidates(
    panels: PanelBatch, segmentations: Iterable[Segmentation], posterior: ChoicePosterior
) -> list[np.ndarray]:
    """Return distinct images in the format of the original panels, the best supported first."""
    specs = list(_iterate_specs(segmentations, posterior))
    ranked = sorted(
        (spec for spec in specs if spec.mean_evidence * len(spec.layers) > MIN_EVIDENCE),
        key=lambda spec: (spec.subject in ("slots", "guides"), spec.subject != "figures", spec.mean_evidence),
        reverse=True,
    )
    best = max(specs, key=lambda spec: spec.image_evidence, default=None)
    if (
        best
        and best.image_evidence > posterior.vocabulary.get_prior("evidence_to_settle_drawing")
        and panels.foreground.is_bilevel
    ):
        # Whole parts come first, since set operations on pixels leave gaps where lines crossed.
        ranked = [
            *(spec for spec in ranked if spec.subject == "parts" and spec.mean_evidence > MIN_PARTS_EVIDENCE),
            best,
        ]
    images = [
        panels.normalized.denormalize_image(_render_spec(spec, panels))
        for spec in ranked[:MAX_CANDIDATE_COUNT]
    ]
    return list({image.tobytes(): image for image in images}.values())


def _iterate_specs(segmentations: Iterable[Segmentation], posterior: ChoicePosterior) -> Iterator[RenderSpec]:
    predictions: dict[Any, Predictions] = defaultdict(dict)
    min_evidence = posterior.vocabulary.get_prior("evidence_to_draw")
    for clause in posterior.list_clauses(None, -np.inf):
        named, name = clause.feature.key
        if (
            named
            and (clause.evidence > min_evidence or named.layer.subject == "ink")
            and clause.has_prediction
        ):
            predictions[named][name] = clause
    for segmentation in segmentations:
        partitions: dict[str, dict[Any, Predictions]] = defaultdict(dict)
        for named in segmentation.layers:
            for split in named.splits:
                partitions[split][named.layer] = predictions[named]
        yield from map(RenderSpec, partitions.values())


def _render_spec(spec: RenderSpec, panels: PanelBatch) -> np.ndarray:
    if spec.subject in ("slots", "guides"):
        return render_polygons(spec.layers, panels.normalized.panels.shape[1:])
    canvas = np.full(panels.foreground.pixels.shape[1:], 255, np.uint8)
    if spec.subject == "figures":
        return render_figures(spec.layers, canvas)
    for layer, predictions in spec.layers.items():
        if isinstance(layer, PartLayer) and "members" in predictions:
            canvas[
                layer.masks[unpack_bits(predictions["members"].predicted, len(layer.masks))].any(axis=0)
            ] = 0
        elif "ink" in predictions:
            _render_image_layer(layer, predictions["ink"], canvas)
    return canvas


def _render_image_layer(layer: ImageLayer, clause: Clause, canvas: np.ndarray) -> None:
    pixels = layer.foreground.pixels
    copies = [index for index, bitmap in enumerate(layer.bitmaps) if bitmap is clause.predicted]
    if layer.background is not None:
        canvas[layer.background] = pixels[0][layer.background]
    if copies and layer.kind == "panel":
        canvas[:] = pixels[copies[0]]
    elif layer.masks.any():
        canvas[_remove_fragments(clause.predicted.ink, layer.masks)] = np.median(pixels[layer.masks], axis=0)


def _remove_fragments(mask: np.ndarray, examples: np.ndarray) -> np.ndarray:
    """Remove the residue of set operations: components much smaller than those of `examples`."""
    areas = [
        cv2.connectedComponentsWithStats(each.view(np.uint8))[2][1:, cv2.CC_STAT_AREA] for each in examples
    ]
    typical_area = np.median([each.max() / len(each) for each in areas if len(each)])
    _, labels, stats, _ = cv2.connectedComponentsWithStats(np.ascontiguousarray(mask).view(np.uint8))
    return (
        mask
        & (
            stats[:, cv2.CC_STAT_AREA] > min(MAX_FRAGMENT_RATIO * typical_area, MAX_FRAGMENT_AREA * mask.size)
        )[labels]
    )
