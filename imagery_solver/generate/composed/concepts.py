"""Concepts of Bongard and odd-one-out problems: example sampling, and evaluation of every concept."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import TypeAlias

from .objects import CATEGORY_MEASUREMENTS, CHECKED_FILTERS, CHECKED_MEASUREMENTS, Measurement, Scene
from .scenes import SceneSampler
from .types import ObjectRule

ExampleSampler: TypeAlias = Callable[[bool], Scene]  # takes the label

LEVEL_RELATIONS = ("equals", "threshold", "parity")
# `order` and `same_count` compare the targets with the distractors; `pair_equal` two targets.
COMPARISON_RELATIONS = ("order", "same_count", "pair_equal")


def create_example_sampler(sampler: SceneSampler, relation: str) -> ExampleSampler:
    """Choose the parameters of `relation`, and return a sampler of its positive and negative examples."""
    if relation in LEVEL_RELATIONS:
        levels = _partition_levels(sampler, relation)
        return lambda label: sampler.sample_scene(sampler.rng.choice(levels[label]))
    pairs = _partition_level_pairs(sampler, relation)

    def sample_example(label: bool) -> Scene:
        rng = sampler.rng
        first, second = rng.choice(pairs[label])
        if sampler.measurement.attribute is None:
            return sampler.build_scene([None] * first, [None] * second)
        if relation != "pair_equal":
            return sampler.build_scene([first], [second])
        # In a negative example the distractor matches a target, so the rule needs its filter.
        distractor_level = rng.choice(sampler.measurement.levels) if label else first
        return sampler.build_scene([first, second], [distractor_level])

    return sample_example


def get_complexity(rule: ObjectRule) -> int:
    """Return one point for a filter, and one for a comparison.

    A category counts as a comparison: "the largest is red" restates "the red one is larger".
    """
    is_comparison = rule.relation not in LEVEL_RELATIONS or rule.measurement in CATEGORY_MEASUREMENTS
    return (rule.object_filter != "all") + is_comparison


def evaluate_concepts(scenes: Sequence[Scene]) -> Iterator[tuple[ObjectRule, list[bool]]]:
    """Yield every checked concept, once per value of its parameter, with its truth value in each scene."""
    for filter_name, object_filter in CHECKED_FILTERS.items():
        selections = [object_filter.select_objects(scene) for scene in scenes]
        if not any(selections):
            continue
        complements = [
            [item for item in scene if item not in selection and not item.is_container]
            for scene, selection in zip(scenes, selections)
        ]
        for name, measurement in CHECKED_MEASUREMENTS.items():
            is_ordered = name not in CATEGORY_MEASUREMENTS and not measurement.is_cyclic
            for relation, truth_values in _evaluate_relations(
                measurement, is_ordered, selections, complements
            ):
                yield ObjectRule(filter_name, name, relation), truth_values


def _evaluate_relations(
    measurement: Measurement, is_ordered: bool, selections: Sequence[Scene], complements: Sequence[Scene]
) -> Iterator[tuple[str, list[bool]]]:
    levels = [measurement.measure_objects(objects) for objects in selections]
    observed_levels = sorted({level for level in levels if level is not None})
    for value in observed_levels:
        yield "equals", [level == value for level in levels]
    if is_ordered:
        for value in observed_levels[1:]:
            yield "threshold", [level is not None and level >= value for level in levels]
        differences = [
            None if level is None or other is None else level - other
            for level, other in zip(levels, map(measurement.measure_objects, complements))
        ]
        for sign in (-1, 1):
            yield "order", [difference is not None and sign * difference > 0 for difference in differences]
        if measurement.attribute is None:
            yield "same_count", [difference == 0 for difference in differences]
    if measurement.arithmetic_levels:
        for remainder in (0, 1):
            yield "parity", [level is not None and level % 2 == remainder for level in levels]
    if measurement.attribute:
        object_levels = [[measurement.get_level(item) for item in objects] for objects in selections]
        if not any(None in row for row in object_levels):
            yield "pair_equal", [len(set(row)) < len(row) for row in object_levels]
            yield "all_equal", [len(set(row)) == 1 for row in object_levels]


def _partition_levels(sampler: SceneSampler, relation: str) -> dict[bool, Sequence[int]]:
    """Return the levels of the positive and of the negative examples."""
    rng, measurement = sampler.rng, sampler.measurement
    levels = measurement.levels
    if relation == "equals":
        value = rng.choice(levels)
        min_difference = measurement.min_visible_difference
        return {True: [value], False: [level for level in levels if abs(level - value) >= min_difference]}
    if relation == "parity":
        groups = [levels[::2], levels[1::2]]
    elif measurement.arithmetic_levels:
        split_index = rng.randint(2, len(levels) - 2)
        groups = [levels[:split_index], levels[split_index:]]
    else:
        groups = [levels[:2], levels[-2:]]
    rng.shuffle(groups)
    return {True: groups[0], False: groups[1]}


def _partition_level_pairs(sampler: SceneSampler, relation: str) -> dict[bool, list[tuple[int, int]]]:
    """Return the pairs of levels of the positive and of the negative examples."""
    measurement = sampler.measurement
    pairs = list(product(measurement.levels, measurement.levels))
    greater = [
        (first, second) for first, second in pairs if first - second >= measurement.min_visible_difference
    ]
    less = [(second, first) for first, second in greater]
    if relation == "order":
        return dict(zip((True, False), sampler.rng.sample([greater, less], 2)))
    return {True: [(level, level) for level in measurement.levels], False: greater + less}
