"""Enumeration of the composed rules of each puzzle type, and their split."""

from functools import cache
from hashlib import sha256
from itertools import product

from ...errors import InputError
from .classification import ODD_PANEL_COUNTS
from .concepts import COMPARISON_RELATIONS, LEVEL_RELATIONS
from .image_matrices import ELEMENTS, OPERATIONS, TRANSFORMS
from .objects import FILTERS, MEASUREMENTS
from .relations import GRID_LINES, RELATIONS, RESULT_POSITIONS
from .types import ComposedRule, ImageRule, ObjectRule

PUZZLE_TYPES = ("matrix", "bongard", "odd")
SPLITS = ("development", "withheld")
COMBINATION_FIELD_COUNT = 3  # a rule's direction and element type do not affect its split


@cache
def list_rules(puzzle_type: str, split: str) -> tuple[ComposedRule, ...]:
    """Return the rules of `puzzle_type` in `split`.

    Every third combination in hash order is withheld, in all its directions and element types. Bongard
    and odd-one-out problems share one split.
    """
    for name, value, allowed in (("puzzle_type", puzzle_type, PUZZLE_TYPES), ("split", split, SPLITS)):
        if value not in allowed:
            raise InputError(f"{name}={value!r} is unknown: expected one of {', '.join(allowed)}")
    rules = _list_matrix_rules() if puzzle_type == "matrix" else _list_concept_rules()
    combinations = {rule[:COMBINATION_FIELD_COUNT] for rule in rules}
    withheld = set(sorted(combinations, key=lambda names: sha256(" ".join(names).encode()).digest())[::3])
    return tuple(
        rule
        for rule in rules
        if (rule[:COMBINATION_FIELD_COUNT] in withheld) == (split == "withheld")
        and (puzzle_type != "odd" or rule[2] in ODD_PANEL_COUNTS)
    )


def _list_matrix_rules() -> list[ComposedRule]:
    object_rules = [
        ObjectRule(filter_name, measurement_name, relation_name, direction)
        for filter_name, measurement_name in _list_features()
        for relation_name, relation in RELATIONS.items()
        for direction in relation.directions
        if not relation.is_arithmetic or MEASUREMENTS[measurement_name].arithmetic_levels
        if not relation_name.startswith("product") or measurement_name == "count"
    ]
    image_fields = product(OPERATIONS, TRANSFORMS, RESULT_POSITIONS, GRID_LINES, ELEMENTS)
    return [*object_rules, *(ImageRule(*fields) for fields in image_fields)]


def _list_concept_rules() -> list[ComposedRule]:
    rules = (
        ObjectRule(filter_name, measurement_name, relation)
        for (filter_name, measurement_name), relation in product(
            _list_features(), LEVEL_RELATIONS + COMPARISON_RELATIONS
        )
    )
    return [rule for rule in rules if _is_valid_concept(rule)]


def _list_features() -> list[tuple[str, str]]:
    """Return each (filter, measurement) whose two parts are independent and legible together."""
    features = []
    for filter_name, measurement_name in product(FILTERS, MEASUREMENTS):
        object_filter, measurement = FILTERS[filter_name], MEASUREMENTS[measurement_name]
        conflicts = (
            filter_name != "all" and object_filter.attribute == measurement.attribute,
            object_filter.attribute == "is_solid" and measurement.requires_solid,
            object_filter.attribute == "shape" and object_filter.value not in measurement.shapes,
            measurement_name == "hole_count" and filter_name in ("small", "inside"),
        )
        if not any(conflicts):
            features.append((filter_name, measurement_name))
    return features


def _is_valid_concept(rule: ObjectRule) -> bool:
    object_filter, measurement = FILTERS[rule.object_filter], MEASUREMENTS[rule.measurement]
    # Comparing outlined with solid objects restates comparing solid with outlined ones; likewise for size.
    has_own_complement = rule.object_filter not in ("all", "outlined", "small")
    compares_shapes = measurement.requires_one_shape and object_filter.attribute == "shape"
    return {
        "equals": True,
        "threshold": not measurement.is_cyclic,
        "parity": measurement.arithmetic_levels is not None,
        "order": has_own_complement and not measurement.is_cyclic and not compares_shapes,
        "same_count": has_own_complement and rule.measurement == "count",
        "pair_equal": rule.measurement != "count",
    }[rule.relation]
