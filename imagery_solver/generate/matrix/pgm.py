"""PGM-style problems: shapes on a 3x3 lattice over background lines, with rules on sets of values.

A cell gives each attribute the set of values present in its panel.
"""

from collections.abc import Sequence
from itertools import product
from operator import and_, or_, xor
from random import Random
from typing import TypeAlias

import numpy as np

from .rendering import are_distinct, create_blank_panels, draw_polyline, fill_polygon, make_contour
from .types import GeneratedMatrix, Seed, TrueRule

Values: TypeAlias = frozenset[int]
Attribute: TypeAlias = tuple[str, str]  # (component, attribute)
Cell: TypeAlias = dict[Attribute, Values]

SHAPES = ("triangle", "square", "pentagon", "hexagon", "octagon", "circle", "star")
GREYS = tuple(round(23.2 * level) for level in range(10, 0, -1))
RADII = np.linspace(9, 18.5, 10) / 160
SQUARE_SCALE = 1.2  # PGM's squares have a larger radius than its other shapes of the same size
LINE_STROKE_WIDTH, SHAPE_STROKE_WIDTH = 2 / 160, 1 / 160
LINES = (
    np.array([(0, 0), (1, 1)]),
    np.array([(1, 0), (0, 1)]),
    np.array([(0, 0.5), (1, 0.5)]),
    np.array([(0.5, 0), (0.5, 1)]),
    make_contour("square", (0.5, 0.5), 0.5, 45),
    make_contour("circle", (0.5, 0.5), 0.2),
)

LOGIC = {"XOR": xor, "OR": or_, "AND": and_}
RELATIONS = ("progression", *LOGIC, "consistent_union")
NUMBER, POSITION, LINE_TYPE = ("shape", "number"), ("shape", "position"), ("line", "type")
ATTRIBUTES: dict[Attribute, tuple[range, Sequence[str]]] = {
    NUMBER: (range(1, 10), ("progression", "consistent_union")),
    POSITION: (range(9), tuple(LOGIC)),
    LINE_TYPE: (range(len(LINES)), (*LOGIC, "consistent_union")),
    ("shape", "type"): (range(len(SHAPES)), RELATIONS),
    ("shape", "size"): (range(len(RADII)), RELATIONS),
    ("shape", "color"): (range(len(GREYS)), RELATIONS),
    ("line", "color"): (range(len(GREYS)), RELATIONS),
}
SLOT_ATTRIBUTES = {"shape": POSITION, "line": LINE_TYPE}  # the attribute with one value per object
ENCODING = ("shape", "line", "color", "number", "position", "size", "type", *RELATIONS)
ORDERS = {"rows": range(9), "columns": (0, 3, 6, 1, 4, 7, 2, 5, 8)}
CHOICE_SPLITS = {1: (8,), 2: (4, 2), 3: (2, 2, 2)}  # how many values each varied attribute takes
MAX_ATTEMPTS = 60


class _SamplingError(Exception):
    """The values sampled so far cannot form a problem with one answer."""


def generate_pgm(seed: Seed = 0, size: int = 160, distractors: bool = True) -> GeneratedMatrix:
    """Return a PGM-style problem with one to four rules, which exactly one choice satisfies.

    With `distractors`, attributes and layers that follow no rule may vary at random. Without, such
    attributes keep one value and such layers are absent; only positions are random.
    """
    rng = Random(f"pgm {distractors} {seed}")
    count = rng.randint(1, 4)
    while True:
        rules = _sample_rules(rng, count)
        for _ in range(MAX_ATTEMPTS):
            try:
                cells, answer = _sample_cells(rng, rules, distractors)
            except _SamplingError:
                continue
            panels = create_blank_panels(size)
            for panel, cell in zip(panels, cells):
                _draw_panel(rng, panel, cell)
            if are_distinct(panels[8:]):
                return GeneratedMatrix(panels, answer, rules, _build_annotations(rules), (size, size, 16))


def satisfies_relation(relation: str, values: Sequence[Values]) -> bool:
    """Return whether the three consecutive triples of `values` all satisfy `relation`."""
    triples = [values[0:3], values[3:6], values[6:9]]
    if relation in LOGIC:
        return all(LOGIC[relation](a, b) == c for a, b, c in triples)
    if relation == "progression":
        return all(max(a) < min(b) and max(b) < min(c) for a, b, c in triples)
    return len(set(values)) == 3 and all(len(set(triple)) == 3 for triple in triples)


def _sample_rules(rng: Random, count: int) -> tuple[TrueRule, ...]:
    while {NUMBER, POSITION} <= set(attributes := rng.sample(list(ATTRIBUTES), count)):
        pass
    rules = []
    for attribute in sorted(attributes, key=list(ATTRIBUTES).index):
        relation = rng.choice(ATTRIBUTES[attribute][1])
        step = 0 if relation != "progression" else 1 if attribute[1] == "type" else rng.choice((1, 2))
        rules.append(TrueRule(*attribute, relation, step, rng.choice(list(ORDERS))))
    return tuple(rules)


def _sample_subset(rng: Random, levels: range, max_count: int, min_count: int = 1) -> Values:
    return frozenset(rng.sample(levels, rng.randint(min_count, max(min_count, min(max_count, len(levels))))))


def _sample_values(rng: Random, rule: TrueRule, capacity: Sequence[int]) -> list[Values]:
    """Return nine sets that satisfy `rule`, each no larger than its cell's `capacity`."""
    levels, order = ATTRIBUTES[rule[:2]][0], ORDERS[rule.direction]
    if rule.relation == "progression":
        levels = levels[:4] if rule.attribute == "type" else levels  # one side more at each step
        starts = rng.choices(levels[: -2 * rule.step], k=3)
        values = [frozenset({start + n * rule.step}) for start in starts for n in range(3)]
    elif rule.relation == "consistent_union":
        chosen_levels = rng.sample(levels, 3)
        values = [frozenset({value}) for _ in range(3) for value in rng.sample(chosen_levels, 3)]
    else:
        max_count = 5 if rule[:2] == POSITION else 3
        values = []
        for start in (0, 3, 6):
            capacities = [capacity[cell] for cell in order[start : start + 3]]
            for _ in range(MAX_ATTEMPTS):
                a, b = (_sample_subset(rng, levels, min(max_count, limit)) for limit in capacities[:2])
                if a != b and 0 < len(c := LOGIC[rule.relation](a, b)) <= capacities[2]:
                    values += [a, b, c]
                    break
            else:
                raise _SamplingError
    return [values[index] for index in order]


def _sample_last_values(
    rng: Random, rule: TrueRule, values: list[Values], capacity: list[int], count: int
) -> list[Values]:
    """Return the correct last value, then `count` - 1 distractors, preferably from samples of `rule`."""
    last_values = [values[8]]
    for attempt in range(2 * MAX_ATTEMPTS):
        if len(last_values) == count:
            return last_values
        if attempt < MAX_ATTEMPTS:
            last_value = _sample_values(rng, rule, capacity)[8]
        else:
            last_value = _sample_subset(
                rng, ATTRIBUTES[rule[:2]][0], 1 if rule[:2] == NUMBER else min(2, capacity[8])
            )
        ordered = [[*values[:8], last_value][index] for index in ORDERS[rule.direction]]
        if last_value not in last_values and not satisfies_relation(rule.relation, ordered):
            last_values.append(last_value)
    raise _SamplingError


def _sample_cells(rng: Random, rules: Sequence[TrueRule], distractors: bool) -> tuple[list[Cell], int]:
    """Return the cells of the context and the choices, and the index of the correct choice."""
    varied = rng.sample(rules, min(3, len(rules)))
    counts = dict(zip(varied, CHOICE_SPLITS[len(varied)]))
    capacities = {"shape": [9] * 9, "line": [len(LINES)] * 9}
    context: list[Cell] = [{} for _ in range(8)]
    last_values = {}
    for rule in rules:  # rules that fix the object count come first
        values = _sample_values(rng, rule, capacities[rule.component])
        last_values[rule[:2]] = _sample_last_values(
            rng, rule, values, capacities[rule.component], counts.get(rule, 1)
        )
        for cell, value in zip(context, values):
            cell[rule[:2]] = value
        if rule[:2] in (NUMBER, POSITION, LINE_TYPE):
            measure = min if rule[:2] == NUMBER else len
            capacities[rule.component] = [*map(measure, values[:8]), min(map(measure, last_values[rule[:2]]))]
    choices = [dict(zip(last_values, last_value)) for last_value in product(*last_values.values())]
    order = rng.sample(range(8), 8)
    cells, answer = context + [choices[index] for index in order], order.index(0)
    for component in SLOT_ATTRIBUTES:
        if any(rule.component == component for rule in rules) or (distractors and rng.random() < 0.7):
            _fill_free_attributes(rng, cells, component, distractors)
    satisfied = [_find_satisfied_relations([*cells[:8], choice]) for choice in cells[8:]]
    if any(not relations < satisfied[answer] for index, relations in enumerate(satisfied) if index != answer):
        raise _SamplingError
    return cells, answer


def _fill_free_attributes(rng: Random, cells: list[Cell], component: str, distractors: bool) -> None:
    """Assign values in `cells` to the attributes of `component` that have no rule."""
    slot_attribute = SLOT_ATTRIBUTES[component]
    levels = ATTRIBUTES[slot_attribute][0]
    min_counts = [
        max((len(v) for key, v in cell.items() if key[0] == component), default=1) for cell in cells
    ]
    constant_value = None if distractors else _sample_subset(rng, levels, len(levels) - 2, max(min_counts))
    for cell, min_count in zip(cells, min_counts):
        if slot_attribute == POSITION and NUMBER in cell:
            cell[slot_attribute] = frozenset(rng.sample(levels, min(cell[NUMBER])))
        cell.setdefault(
            slot_attribute, constant_value or _sample_subset(rng, levels, len(levels) - 2, min_count)
        )
        if slot_attribute == POSITION:
            cell[NUMBER] = frozenset({len(cell[slot_attribute])})
    for attribute, (levels, _) in ATTRIBUTES.items():
        if attribute[0] == component and attribute not in cells[0]:
            constant_value = None if distractors and rng.random() < 0.7 else _sample_subset(rng, levels, 1)
            for cell in cells:
                cell[attribute] = constant_value or frozenset(
                    rng.choices(levels, k=len(cell[slot_attribute]))
                )


def _find_satisfied_relations(cells: Sequence[Cell]) -> set[tuple[Attribute, str, str]]:
    return {
        (attribute, relation, direction)
        for attribute in cells[0]
        for direction, order in ORDERS.items()
        for relation in ATTRIBUTES[attribute][1]
        if satisfies_relation(relation, [cells[index][attribute] for index in order])
    }


def _assign_values(rng: Random, values: Values, count: int) -> list[int]:
    """Return `count` values in random order, with each of `values` among them."""
    return rng.sample([*sorted(values), *rng.choices(sorted(values), k=count - len(values))], count)


def _draw_panel(rng: Random, panel: np.ndarray, cell: Cell) -> None:
    if lines := sorted(cell.get(LINE_TYPE, ())):
        for line, color in zip(lines, _assign_values(rng, cell["line", "color"], len(lines))):
            draw_polyline(panel, LINES[line], LINE_STROKE_WIDTH, GREYS[color])
    if slots := sorted(cell.get(POSITION, ())):
        assigned = (
            _assign_values(rng, cell["shape", name], len(slots)) for name in ("type", "size", "color")
        )
        for slot, shape, size, color in zip(slots, *assigned):
            radius = RADII[size] * (SQUARE_SCALE if SHAPES[shape] == "square" else 1)
            points = make_contour(SHAPES[shape], ((slot % 3 + 1) / 4, (slot // 3 + 1) / 4), radius)
            fill_polygon(panel, points, GREYS[color])
            draw_polyline(panel, points, SHAPE_STROKE_WIDTH)


def _build_annotations(rules: Sequence[TrueRule]) -> dict[str, np.ndarray]:
    triples = [rule[:3] for rule in rules]
    encoded = np.zeros((4, len(ENCODING)), np.int64)
    encoded[: len(rules)] = [np.isin(ENCODING, triple) for triple in triples]
    return {
        "relation_structure": np.array(triples, "S"),
        "relation_structure_encoded": encoded,
        "meta_target": encoded.max(axis=0),
    }
