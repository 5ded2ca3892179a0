"""When the search on a matrix may stop, so that the more expensive tiers are skipped."""

import numpy as np

from ...engine.enumeration import TierFeatures
from ...perception.batch import PanelBatch
from .posterior import ChoicePosterior

SAME_VALUE_TOLERANCE = 0.1  # two choices that differ by less in every attribute measure the same
MIN_VISIBLE_ROTATION = 0.5  # difference in a slot layer's `orientation_phasors`


def is_decided(posterior: ChoicePosterior, features: TierFeatures, panels: PanelBatch) -> bool:
    """Return whether the segmentations cover the foreground, and the evidence passes the tier's threshold."""
    if not all(segmentation.is_complete for segmentation in features.segmentations):
        return False
    if "polygons" in features.names:
        if features.tier.get("constraints") == "common" and not (
            posterior.has_dominant_choice and _is_all_explained(posterior)
        ):
            return False
        # Any other segmentation would merge lattice lines with the figures.
        has_lines = any(named.layer.subject == "guides" for named in features.segmentations[0].layers)
        return (has_lines and posterior.best is not None) or _is_decided_by_polygons(posterior, panels)
    threshold = posterior.vocabulary.get_stop_evidence(features.tier)
    return (
        posterior.best is not None
        and posterior.has_dominant_choice
        and posterior.violation_margin < -threshold
    )


def _is_decided_by_polygons(posterior: ChoicePosterior, panels: PanelBatch) -> bool:
    best, get_prior = posterior.best, posterior.vocabulary.get_prior
    threshold = get_prior("polygon_evidence_to_stop")
    if best is None:
        return _is_all_explained(posterior) and _count_changing_rules(posterior, threshold) > 0
    min_score = posterior.scores[best] - get_prior("matrix_tie")
    tied = [panel for panel, score in enumerate(posterior.scores, panels.observed_count) if score > min_score]
    if len(tied) == 1 and posterior.violation_margin < -threshold:
        return True
    # No segmentation measures polygons more precisely, so another could only distinguish tied choices that
    # differ in an unmeasured way, or find rules where this one has found few.
    return (
        panels.normalized.is_outlined(tied)
        and _count_changing_rules(posterior, threshold) > 1
        and not _has_rotated_twins(tied, posterior)
    )


def _count_changing_rules(posterior: ChoicePosterior, min_evidence: float) -> int:
    return sum(
        clause.constraint.relation.name != "constant"
        for clause in posterior.list_clauses(posterior.best, min_evidence)
    )


def _is_all_explained(posterior: ChoicePosterior) -> bool:
    """Return whether every numeric attribute that the first cells have is covered by a rule."""
    min_odds = posterior.vocabulary.get_prior("odds_to_explain")
    explained = {feature.key for feature, odds in posterior.rule_odds.items() if odds > min_odds}
    return all(
        feature.is_covered(explained) or np.isnan(feature.values.values[:3]).any()
        for feature in posterior.rule_odds
        if feature.values.domain == "number"
    )


def _has_rotated_twins(panel_indices: list[int], posterior: ChoicePosterior) -> bool:
    """Return whether two of the panels have equal attributes, but visibly different rotations."""
    features = [feature for feature in posterior.rule_odds if feature.values.domain != "name"]
    values = np.nan_to_num(np.array([feature.values.values[panel_indices] for feature in features], float))
    layers = {feature.layer.layer for feature in features if feature.layer}
    phasors = [
        layer.orientation_phasors[panel_indices] for layer in layers if hasattr(layer, "orientation_phasors")
    ]
    rotations = np.array(phasors).reshape(-1, len(panel_indices))
    is_equal = (np.abs(values[:, :, None] - values[:, None]) < SAME_VALUE_TOLERANCE).all(axis=0)
    is_rotated = (np.abs(rotations[:, :, None] - rotations[:, None]) > MIN_VISIBLE_ROTATION).any(axis=0)
    return bool((is_equal & is_rotated).any())
