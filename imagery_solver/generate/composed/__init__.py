"""Matrices, Bongard problems and odd-one-out problems whose rules are composed from primitives.

Each problem is checked symbolically: no other rule of the generator's language gives another answer.
"""

from random import Random

from .classification import generate_bongard, generate_odd_one_out
from .image_matrices import generate_image_matrix
from .object_matrices import generate_object_matrix
from .rules import PUZZLE_TYPES, SPLITS, list_rules
from .types import (
    ComposedBongard,
    ComposedMatrix,
    ComposedOddOneOut,
    ComposedProblem,
    ComposedRule,
    ImageRule,
    ObjectRule,
)

__all__ = [
    "PUZZLE_TYPES",
    "SPLITS",
    "ComposedBongard",
    "ComposedMatrix",
    "ComposedOddOneOut",
    "ComposedProblem",
    "ImageRule",
    "ObjectRule",
    "generate_composed",
    "generate_from_rule",
    "list_rules",
]


def generate_composed(
    puzzle_type: str, index: int = 0, split: str = "development", seed: int = 0
) -> ComposedProblem:
    """Return problem `index` of a sequence that cycles through the rules of `split` in a seeded order.

    >>> len(generate_composed("matrix").choices)
    8
    """
    rules = list_rules(puzzle_type, split)
    order = Random(f"{puzzle_type} {split} {seed}").sample(rules, len(rules))
    return generate_from_rule(
        puzzle_type, order[index % len(order)], Random(f"{puzzle_type} {split} {seed} {index}")
    )


def generate_from_rule(puzzle_type: str, rule: ComposedRule, rng: Random) -> ComposedProblem:
    """Return a problem that follows `rule`, which must come from `list_rules(puzzle_type, ...)`."""
    if isinstance(rule, ImageRule):
        return generate_image_matrix(rng, rule)
    if puzzle_type == "matrix":
        return generate_object_matrix(rng, rule)
    return generate_bongard(rng, rule) if puzzle_type == "bongard" else generate_odd_one_out(rng, rule)
