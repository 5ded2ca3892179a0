"""Matrices that follow an `ImageRule`. A cell is a subset of the elements of a square lattice.

The eight choices differ in the presence of three elements. The answer is uniform among them, and its
line is sampled to fit, so the choices alone carry no information about the answer.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from random import Random
from typing import TypeAlias

import numpy as np

from .relations import GRID_LINES, RESULT_POSITIONS
from .rendering import CONTOURS, render_paths
from .types import ComposedMatrix, ImageRule

Cell: TypeAlias = frozenset[int]  # element indices

OPERATIONS: dict[str, Callable[[Cell, Cell], Cell]] = {
    "union": frozenset.union,
    "intersection": frozenset.intersection,
    "xor": frozenset.symmetric_difference,
    "difference": frozenset.difference,
}
# On points x + iy relative to the panel centre, with y downward.
TRANSFORMS: dict[str, Callable[[complex], complex]] = {
    "identity": lambda point: point,
    "rotate_90": lambda point: point * 1j,
    "rotate_180": lambda point: -point,
    "rotate_270": lambda point: point * -1j,
    "mirror_left_right": lambda point: -point.conjugate(),
    "mirror_top_bottom": lambda point: point.conjugate(),
}
_LATTICE = [complex(x, y) for x, y in product((-1, 0, 1), repeat=2)]
_QUADRANT_SEGMENTS = ((0, 1), (0, 1 + 1j), (1, 1 + 1j), (1j, 1 + 1j))
ELEMENTS = {
    "segments": [0.36 * 1j**turn * np.array(ends) for turn in range(4) for ends in _QUADRANT_SEGMENTS],
    "tiles": [0.28 * point + 0.17 * CONTOURS["square"] for point in _LATTICE],
    "dots": [0.3 * point + 0.07 * CONTOURS["circle"] for point in _LATTICE],
}
VARIED_ELEMENT_COUNT = 3
MIN_ELEMENT_COUNT = 2
MAX_CONTEXT_ATTEMPTS = 200


def generate_image_matrix(rng: Random, rule: ImageRule) -> ComposedMatrix:
    result_index = RESULT_POSITIONS.index(rule.result_position)
    line_indices = GRID_LINES[rule.direction]
    operand_order, transformed_operand = rng.choice((1, -1)), rng.randrange(2)
    sample_line = _make_line_sampler(rng, rule, operand_order, transformed_operand)
    while True:
        # Only XOR determines an operand from the result and the other operand.
        position = rng.randrange(3) if rule.operation == "xor" else result_index
        missing_line = rng.choice([line_indices[-1], rng.choice(line_indices)])
        missing = missing_line[position]
        choices = _sample_choices(rng, len(ELEMENTS[rule.element_type]))
        answer = rng.randrange(len(choices))
        for _ in range(MAX_CONTEXT_ATTEMPTS):
            cells: dict[int, Cell] = {}
            for line in line_indices:
                cells.update(
                    zip(line, sample_line(position, choices[answer] if line is missing_line else None))
                )
            context = [cells[index] for index in range(9) if index != missing]
            if len(set(cells.values())) < 9 or min(map(len, context)) < MIN_ELEMENT_COUNT:
                continue
            if is_unambiguous(rule, context, choices, missing, answer):
                context_panels, choice_panels = (
                    [_render_cell(cell, rule.element_type) for cell in group] for group in (context, choices)
                )
                return ComposedMatrix(rule, context_panels, choice_panels, (3, 3), missing, answer)


def is_unambiguous(
    rule: ImageRule, context: Sequence[Cell], choices: Sequence[Cell], missing: int, answer: int
) -> bool:
    """Return whether only `answer` satisfies any image rule, and `rule` needs its transform."""
    for index, choice in enumerate(choices):
        cells = [*context[:missing], choice, *context[missing:]]
        for candidate in find_satisfied_rules(cells, rule.element_type):
            if index != answer or candidate.transform == "identity" != rule.transform:
                return False
    return True


def find_satisfied_rules(cells: Sequence[Cell], element_type: str) -> Iterator[ImageRule]:
    """Yield the rules that nine `cells` satisfy, in either operand order with either one transformed."""
    for transform in TRANSFORMS:
        transformed = [_transform_cell(cell, element_type, transform) for cell in cells]
        for (direction, lines), (name, operation), result in product(
            GRID_LINES.items(), OPERATIONS.items(), range(3)
        ):
            operands = [position for position in range(3) if position != result]
            if any(
                all(
                    operation(left[line[first]], right[line[second]]) == cells[line[result]] for line in lines
                )
                for first, second in (operands, operands[::-1])
                for left, right in ((transformed, cells), (cells, transformed))
            ):
                yield ImageRule(name, transform, RESULT_POSITIONS[result], direction, element_type)


@cache
def _get_permutation(element_type: str, transform: str) -> list[int]:
    """Return the index of the element onto which `transform` maps each element."""
    centres = np.array([path.mean() for path in ELEMENTS[element_type]])
    return [int(np.abs(centres - TRANSFORMS[transform](centre)).argmin()) for centre in centres]


def _transform_cell(cell: Cell, element_type: str, transform: str) -> Cell:
    permutation = _get_permutation(element_type, transform)
    return frozenset(permutation[element] for element in cell)


def _sample_choices(rng: Random, element_count: int) -> list[Cell]:
    shared_count = rng.randint(MIN_ELEMENT_COUNT, element_count // 3)
    elements = rng.sample(range(element_count), VARIED_ELEMENT_COUNT + shared_count)
    varied, shared = elements[:VARIED_ELEMENT_COUNT], elements[VARIED_ELEMENT_COUNT:]
    choices = [
        frozenset([*shared, *(element for element, is_present in zip(varied, flags) if is_present)])
        for flags in product((False, True), repeat=VARIED_ELEMENT_COUNT)
    ]
    return rng.sample(choices, len(choices))


def _make_line_sampler(
    rng: Random, rule: ImageRule, operand_order: int, transformed_operand: int
) -> Callable[[int, Cell | None], list[Cell]]:
    """Return `sample_line(position, cell)`, which samples a line that has `cell` at `position`.

    If `cell` is None, the line is free and shows every row of the operation's truth table.
    """
    element_count = len(ELEMENTS[rule.element_type])
    result_index = RESULT_POSITIONS.index(rule.result_position)
    operand_positions = [position for position in range(3) if position != result_index][::operand_order]
    transformed_position = operand_positions[transformed_operand]
    permutation = _get_permutation(rule.element_type, rule.transform)
    truth_table = [
        {**dict(zip(operand_positions, operands)), result_index: OPERATIONS[rule.operation](*operands)}
        for operands in product((frozenset[int](), frozenset({0})), repeat=2)
    ]

    def sample_line(position: int, cell: Cell | None) -> list[Cell]:
        if cell is None:
            rows = truth_table + rng.choices(truth_table, k=element_count - len(truth_table))
            rng.shuffle(rows)
        else:
            if position == transformed_position:
                cell = _transform_cell(cell, rule.element_type, rule.transform)
            rows = [
                rng.choice([row for row in truth_table if bool(row[position]) == (element in cell)])
                for element in range(element_count)
            ]
        line = [frozenset(element for element, row in enumerate(rows) if row[index]) for index in range(3)]
        line[transformed_position] = frozenset(map(permutation.index, line[transformed_position]))
        return line

    return sample_line


def _render_cell(cell: Cell, element_type: str) -> np.ndarray:
    return render_paths(ELEMENTS[element_type][element] + (0.5 + 0.5j) for element in sorted(cell))
