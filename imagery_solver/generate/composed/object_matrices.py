"""Matrices and series that follow an `ObjectRule`.

The eight choices are four levels of the rule's measurement times two values of a secondary attribute,
which the targets keep along each line. The choices are sampled first, the answer is uniform among
them, and the context is sampled to fit. So the choices alone carry no information about the answer.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random
from typing import Any

from .objects import CHECKED_FILTERS, CHECKED_MEASUREMENTS, FILTERS, MEASUREMENTS, Measurement, Scene
from .relations import GRID_LINES, RELATIONS, Lines, get_line_indices
from .rendering import render_scene
from .scenes import SceneSampler, create_scene_sampler
from .types import ComposedMatrix, ObjectRule

CHOICE_LEVEL_COUNT = 4
CHOICE_SECONDARY_COUNT = 2
MAX_VACUOUS_CELL_COUNT = 2  # a filter that matches only in the incomplete line supports no rule
MAX_LEVEL_ATTEMPTS = 100
MAX_CONTEXT_ATTEMPTS = 50


def generate_object_matrix(rng: Random, rule: ObjectRule) -> ComposedMatrix:
    shape = (1, RELATIONS[rule.relation].series_length) if rule.direction == "series" else (3, 3)
    cell_count = shape[0] * shape[1]
    sampler = create_scene_sampler(rng, FILTERS[rule.object_filter], MEASUREMENTS[rule.measurement], True)
    secondary_domain = sampler.domains[str(sampler.secondary_attribute)]
    while True:
        missing = rng.choice([cell_count - 1, rng.randrange(cell_count)])
        levels = _sample_choice_levels(rng, rule, cell_count, missing)
        if len(levels) < CHOICE_LEVEL_COUNT:
            continue
        choice_values = list(product(levels, rng.sample(secondary_domain, CHOICE_SECONDARY_COUNT)))
        rng.shuffle(choice_values)
        choices = [sampler.sample_scene(*values) for values in choice_values]
        answer = rng.randrange(len(choices))
        for _ in range(MAX_CONTEXT_ATTEMPTS):
            context = _sample_context(sampler, rule, cell_count, missing, *choice_values[answer])
            if is_unambiguous(rule, context, choices, missing, answer):
                context_panels, choice_panels = ([*map(render_scene, group)] for group in (context, choices))
                return ComposedMatrix(rule, context_panels, choice_panels, shape, missing, answer)


def is_unambiguous(
    rule: ObjectRule, context: Sequence[Scene], choices: Sequence[Scene], missing: int, answer: int
) -> bool:
    """Return whether every rule that some choice satisfies admits `answer`, and `rule` needs its filter."""
    for candidate, choice_indices in find_satisfied_rules(context, choices, missing):
        if answer not in choice_indices:
            return False
        if candidate != rule and candidate == rule._replace(object_filter="all"):
            return False
    return True


def find_satisfied_rules(
    context: Sequence[Scene], choices: Sequence[Scene], missing: int
) -> Iterator[tuple[ObjectRule, set[int]]]:
    """Yield each rule that at least one choice satisfies, with the indices of those choices."""
    for filter_name, object_filter in CHECKED_FILTERS.items():
        selections = [object_filter.select_objects(scene) for scene in [*context, *choices]]
        if sum(map(bool, selections[: len(context)])) <= MAX_VACUOUS_CELL_COUNT:
            continue
        for measurement_name, measurement in CHECKED_MEASUREMENTS.items():
            levels = [measurement.measure_objects(objects) for objects in selections]
            context_levels = [level for level in levels[: len(context)] if level is not None]
            if len(context_levels) < len(context):
                continue
            choice_levels = levels[len(context) :]
            choice_indices: dict[tuple[str, str], set[int]] = {}
            for level in {level for level in choice_levels if level is not None}:
                cells = [*context_levels[:missing], level, *context_levels[missing:]]
                for key in _find_relations(cells, measurement):
                    indices = (index for index, other in enumerate(choice_levels) if other == level)
                    choice_indices.setdefault(key, set()).update(indices)
            for key, satisfying_indices in choice_indices.items():
                yield ObjectRule(filter_name, measurement_name, *key), satisfying_indices


def _find_relations(cells: Sequence[int], measurement: Measurement) -> Iterator[tuple[str, str]]:
    """Yield each (relation, direction) that the levels in `cells` satisfy."""
    for direction in (*GRID_LINES, "grid") if len(cells) == 9 else ("series",):
        lines = [[cells[index] for index in line] for line in get_line_indices(direction, len(cells))]
        for name, relation in RELATIONS.items():
            is_applicable = direction in relation.directions or (name, direction) == ("constant", "series")
            if relation.is_arithmetic and not measurement.arithmetic_levels:
                continue
            if is_applicable and relation.is_satisfied(lines, measurement):
                yield name, direction


def _get_sampled_lines(rule: ObjectRule, cell_count: int) -> Lines:
    return get_line_indices("rows" if rule.direction == "grid" else rule.direction, cell_count)


def _sample_levels(rng: Random, rule: ObjectRule, cell_count: int) -> dict[int, int]:
    """Return a level for each cell index."""
    line_indices = _get_sampled_lines(rule, cell_count)
    measurement = MEASUREMENTS[rule.measurement]
    lines = RELATIONS[rule.relation].sample_lines(rng, measurement, len(line_indices), len(line_indices[0]))
    return {index: level for indices, line in zip(line_indices, lines) for index, level in zip(indices, line)}


def _sample_choice_levels(rng: Random, rule: ObjectRule, cell_count: int, missing: int) -> list[int]:
    """Return up to four levels, each of which is in cell `missing` of some matrix that follows `rule`."""
    levels: set[int] = set()
    for _ in range(MAX_LEVEL_ATTEMPTS):
        levels.add(_sample_levels(rng, rule, cell_count)[missing])
        if len(levels) == CHOICE_LEVEL_COUNT:
            break
    return sorted(levels)


def _sample_context(
    sampler: SceneSampler, rule: ObjectRule, cell_count: int, missing: int, level: int, secondary_value: Any
) -> list[Scene]:
    """Return the other cells of a matrix whose cell `missing` has `level` and `secondary_value`."""
    rng = sampler.rng
    while (levels := _sample_levels(rng, rule, cell_count))[missing] != level:
        pass
    other_values = [
        value for value in sampler.domains[str(sampler.secondary_attribute)] if value != secondary_value
    ]
    rng.shuffle(other_values)
    line_values = iter([*other_values, secondary_value])
    scenes: dict[int, Scene] = {}
    for line in _get_sampled_lines(rule, cell_count):
        line_value = secondary_value if missing in line else next(line_values)
        scenes |= {
            index: sampler.sample_scene(levels[index], line_value) for index in line if index != missing
        }
    return [scenes[index] for index in sorted(scenes)]
