"""Composed rules: the split, the answer keys, the ambiguity checks and the choice distribution."""

from collections import Counter
from itertools import permutations
from random import Random

import numpy as np
import pytest
from scipy import ndimage

from imagery_solver import InputError
from imagery_solver.generate.composed import (
    PUZZLE_TYPES,
    SPLITS,
    ImageRule,
    ObjectRule,
    generate_composed,
    generate_from_rule,
    list_rules,
)
from imagery_solver.generate.composed.classification import is_unambiguous_bongard, is_unambiguous_odd_one_out
from imagery_solver.generate.composed.object_matrices import is_unambiguous
from imagery_solver.generate.composed.objects import COLOURS, MEASUREMENTS, SceneObject
from imagery_solver.generate.composed.relations import RELATIONS

RED, BLUE = COLOURS["red"], COLOURS["blue"]


def list_components(rules):
    return {component for rule in rules for component in rule._asdict().items()}


def count_red_objects(panel):
    is_red = panel[..., 0].astype(int) - panel[..., 2] > 90
    return ndimage.label(is_red, np.ones((3, 3)))[1]


def is_similar(first_mask, second_mask):
    """Return whether the masks differ only where segments meet."""
    labels, _ = ndimage.label(ndimage.binary_erosion(first_mask ^ second_mask, np.ones((2, 2))))
    return np.bincount(labels.ravel())[1:].max(initial=0) < 60


def complete_matrix(problem, choice_index):
    context = problem.context
    return [*context[: problem.missing], problem.choices[choice_index], *context[problem.missing :]]


def make_scene(red_count, blue_count=0):
    return [
        SceneObject("circle", 0.05, colour, True, 0.5, 0.5)
        for colour in [RED] * red_count + [BLUE] * blue_count
    ]


@pytest.mark.parametrize("puzzle_type", PUZZLE_TYPES)
def test_list_rules_withholds_a_third_of_combinations_and_no_component(puzzle_type):
    development, withheld = (list_rules(puzzle_type, split) for split in SPLITS)
    assert not {rule[:3] for rule in development} & {rule[:3] for rule in withheld}
    assert len(withheld) / (len(withheld) + len(development)) == pytest.approx(1 / 3, abs=0.02)
    assert list_components(withheld) <= list_components(development)


def test_list_rules_rejects_unknown_split():
    with pytest.raises(InputError, match="split='test'"):
        list_rules("matrix", "test")


@pytest.mark.parametrize("puzzle_type", PUZZLE_TYPES)
def test_generate_composed_depends_only_on_its_arguments(puzzle_type):
    def get_panels(seed):
        fields = vars(generate_composed(puzzle_type, 3, seed=seed)).values()
        return [panel for value in fields if isinstance(value, list) for panel in value]

    assert np.array_equal(get_panels(1), get_panels(1))
    assert not np.array_equal(get_panels(1), get_panels(2))


@pytest.mark.parametrize("name", RELATIONS)
def test_relation_accepts_its_samples_and_rejects_a_changed_cell(name):
    relation, measurement = RELATIONS[name], MEASUREMENTS["count"]
    shape = (1, relation.series_length) if relation.directions == ("series",) else (3, 3)
    for seed in range(10):
        lines = [list(line) for line in relation.sample_lines(Random(seed), measurement, *shape)]
        assert relation.is_satisfied(lines, measurement)
        lines[-1][-1] += 1
        assert not relation.is_satisfied(lines, measurement)


@pytest.mark.parametrize("seed", range(5))
def test_object_matrix_pixels_follow_the_rule_with_two_of_eight_choices(seed):
    problem = generate_from_rule("matrix", ObjectRule("red", "count", "sum_middle", "columns"), Random(seed))
    grids = [np.reshape([*map(count_red_objects, complete_matrix(problem, i))], (3, 3)) for i in range(8)]
    satisfying = [index for index, grid in enumerate(grids) if (grid[0] + grid[2] == grid[1]).all()]
    assert problem.answer in satisfying and len(satisfying) == 2  # the secondary attribute decides


@pytest.mark.parametrize("element_type", ["segments", "tiles", "dots"])
@pytest.mark.parametrize("operation", ["xor", "union"])
def test_image_matrix_pixels_follow_the_rule_only_with_the_answer(operation, element_type):
    rule = ImageRule(operation, "rotate_90", "first", "rows", element_type)
    problem = generate_from_rule("matrix", rule, Random(0))
    combine_masks = {"xor": np.logical_xor, "union": np.logical_or}[operation]

    def is_satisfied(choice_index):
        masks = np.reshape(complete_matrix(problem, choice_index), (3, 3, 256, 256, 3))[..., 0] < 128
        return any(
            all(is_similar(combine_masks(np.rot90(row[a], -1), row[b]), row[0]) for row in masks)
            for a, b in permutations((1, 2))
        )

    assert [index for index in range(8) if is_satisfied(index)] == [problem.answer]


def test_bongard_pixels_follow_the_rule():
    problem = generate_from_rule("bongard", ObjectRule("red", "count", "parity"), Random(0))
    parities = [
        count_red_objects(panel) % 2 for panel in problem.positives + problem.negatives + problem.queries
    ]
    assert [parity == parities[0] for parity in parities] == [True] * 6 + [False] * 6 + list(problem.labels)


def test_odd_one_out_pixels_follow_the_rule():
    problem = generate_from_rule("odd", ObjectRule("red", "count", "equals"), Random(0))
    counts = [count_red_objects(panel) for panel in problem.panels]
    outlier_count = counts.pop(problem.answer)
    assert len(set(counts)) == 1 and outlier_count not in counts


def test_matrix_check_rejects_a_competing_rule_with_another_answer():
    rule = ObjectRule("red", "count", "constant", "rows")
    red_counts, choices = [1, 1, 1, 4, 4, 4, 2, 2], [make_scene(2, 1), make_scene(3, 5)]
    irregular, progression = [3, 1, 1, 2, 4, 3, 1, 4], [1, 2, 3, 2, 3, 4, 3, 4]
    assert is_unambiguous(rule, [*map(make_scene, red_counts, irregular)], choices, 8, 0)
    assert not is_unambiguous(rule, [*map(make_scene, red_counts, progression)], choices, 8, 0)


def test_bongard_check_rejects_a_query_between_the_sides():
    rule, labels = ObjectRule("all", "count", "threshold"), [True] * 6 + [False] * 6 + [True, False]
    counts = [5, 6, 5, 6, 5, 6, 1, 2, 1, 2, 1, 2]
    assert is_unambiguous_bongard(rule, [*map(make_scene, [*counts, 5, 2])], labels)
    assert not is_unambiguous_bongard(rule, [*map(make_scene, [*counts, 5, 3])], labels)


def test_odd_one_out_check_rejects_a_second_outlier():
    rule, red_counts = ObjectRule("red", "count", "equals"), [2, 2, 2, 2, 2, 4]
    assert is_unambiguous_odd_one_out(rule, [*map(make_scene, red_counts, [1, 1, 4, 4, 2, 2])], 5)
    assert not is_unambiguous_odd_one_out(rule, [*map(make_scene, red_counts, [3, 1, 1, 1, 1, 1])], 5)


def test_matrix_answer_has_uniform_rank_among_the_choices():
    rule = ObjectRule("red", "count", "sum_last", "rows")
    ranks = Counter()
    for seed in range(60):
        problem = generate_from_rule("matrix", rule, Random(seed))
        counts = [count_red_objects(choice) for choice in problem.choices]
        assert sorted(Counter(counts).values()) == [2, 2, 2, 2]
        ranks[sorted(set(counts)).index(counts[problem.answer])] += 1
    assert len(ranks) == 4 and max(ranks.values()) <= 24
