"""Bongard and odd-one-out problems that follow an `ObjectRule`."""

from collections.abc import Sequence
from random import Random

from .concepts import create_example_sampler, evaluate_concepts, get_complexity
from .objects import FILTERS, MEASUREMENTS, Scene
from .rendering import render_scene
from .scenes import create_scene_sampler
from .types import ComposedBongard, ComposedOddOneOut, ObjectRule

SIDE_PANEL_COUNT = 6
QUERY_COUNT = 2
# A concept that holds by chance in half of all scenes needs more panels to stand out.
ODD_PANEL_COUNTS = {"equals": 6, "same_count": 6, "pair_equal": 6, "parity": 9, "order": 9}


def generate_bongard(rng: Random, rule: ObjectRule) -> ComposedBongard:
    """Return six panels a side and two queries, whose labels are independent."""
    sampler = create_scene_sampler(rng, FILTERS[rule.object_filter], MEASUREMENTS[rule.measurement], True)
    sample_example = create_example_sampler(sampler, rule.relation)
    query_labels = tuple(rng.random() < 0.5 for _ in range(QUERY_COUNT))
    labels = [True] * SIDE_PANEL_COUNT + [False] * SIDE_PANEL_COUNT + list(query_labels)
    while not is_unambiguous_bongard(rule, scenes := [sample_example(label) for label in labels], labels):
        pass
    panels = [render_scene(scene) for scene in scenes]
    positives, negatives = panels[:SIDE_PANEL_COUNT], panels[SIDE_PANEL_COUNT:-QUERY_COUNT]
    return ComposedBongard(rule, positives, negatives, panels[-QUERY_COUNT:], query_labels)


def generate_odd_one_out(rng: Random, rule: ObjectRule) -> ComposedOddOneOut:
    sampler = create_scene_sampler(rng, FILTERS[rule.object_filter], MEASUREMENTS[rule.measurement], False)
    sample_example = create_example_sampler(sampler, rule.relation)
    panel_count = ODD_PANEL_COUNTS[rule.relation]
    answer = rng.randrange(panel_count)
    while True:
        scenes = [sample_example(index != answer) for index in range(panel_count)]
        if is_unambiguous_odd_one_out(rule, scenes, answer):
            return ComposedOddOneOut(rule, [render_scene(scene) for scene in scenes], answer)


def is_unambiguous_bongard(rule: ObjectRule, scenes: Sequence[Scene], labels: Sequence[bool]) -> bool:
    """Return whether each concept that separates the sides labels the queries alike and is no simpler.

    `scenes` and `labels` cover the positives, the negatives and the queries, in that order.
    """
    for concept, truth_values in evaluate_concepts(scenes):
        matches = [value == label for value, label in zip(truth_values, labels)]
        separates_sides = len(set(matches[:-QUERY_COUNT])) == 1
        if separates_sides and (len(set(matches)) > 1 or get_complexity(concept) < get_complexity(rule)):
            return False
    return _shows_enough_levels(rule, scenes[:SIDE_PANEL_COUNT])


def is_unambiguous_odd_one_out(rule: ObjectRule, scenes: Sequence[Scene], answer: int) -> bool:
    """Return whether each concept that fails in exactly one scene fails in `answer` and is no simpler."""
    for concept, truth_values in evaluate_concepts(scenes):
        # Any measurement has an extreme, so a threshold identifies no outlier.
        if concept.relation == "threshold" or truth_values.count(False) != 1:
            continue
        if truth_values[answer] or get_complexity(concept) < get_complexity(rule):
            return False
    return _shows_enough_levels(rule, [*scenes[:answer], *scenes[answer + 1 :]])


def _shows_enough_levels(rule: ObjectRule, positives: Sequence[Scene]) -> bool:
    """Return whether the targets of `positives` vary enough to show a parity or a comparison."""
    object_filter, measurement = FILTERS[rule.object_filter], MEASUREMENTS[rule.measurement]
    levels = {measurement.measure_objects(object_filter.select_objects(scene)) for scene in positives}
    return len(levels) >= {"equals": 1, "threshold": 2}.get(rule.relation, 3)
