"""Relations between the levels along the lines of a matrix or a series: a test and a sampler for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, permutations, product
from operator import add, mul
from random import Random
from typing import TypeAlias

from .objects import Measurement

Lines: TypeAlias = Sequence[Sequence[int]]

ROWS = ((0, 1, 2), (3, 4, 5), (6, 7, 8))
GRID_LINES = {"rows": ROWS, "columns": tuple(zip(*ROWS))}
RESULT_POSITIONS = ("first", "middle", "last")
PERIODS = (2, 3)


@dataclass(frozen=True)
class Relation:
    """`sample_lines(rng, measurement, line_count, line_length)` returns levels that pass `is_satisfied`."""

    is_satisfied: Callable[[Lines, Measurement], bool]
    sample_lines: Callable[[Random, Measurement, int, int], Lines]
    directions: tuple[str, ...] = ("rows", "columns")
    is_arithmetic: bool = False
    series_length: int = 5


def get_line_indices(direction: str, cell_count: int) -> Lines:
    """Return the cell indices of each line. The direction `grid` has both the rows and the columns."""
    if direction == "series":
        return [range(cell_count)]
    return [*ROWS, *GRID_LINES["columns"]] if direction == "grid" else GRID_LINES[direction]


def _is_constant(lines: Lines, _: Measurement) -> bool:
    return all(len(set(line)) == 1 for line in lines)


def _sample_constant(rng: Random, measurement: Measurement, line_count: int, line_length: int) -> Lines:
    return [[level] * line_length for level in rng.sample(measurement.levels, line_count)]


def _is_progression(lines: Lines, measurement: Measurement) -> bool:
    steps = {second - first for line in lines for first, second in pairwise(line)}
    if measurement.is_cyclic:
        steps = {step % len(measurement.levels) for step in steps}
    return len(steps) == 1 and steps != {0}


def _sample_progression(rng: Random, measurement: Measurement, line_count: int, line_length: int) -> Lines:
    levels = measurement.levels
    while True:
        step = rng.choice((-2, -1, 1, 2))
        lines = [[start + step * index for index in range(line_length)] for start in levels]
        if measurement.is_cyclic:
            lines = [[level % len(levels) for level in line] for line in lines]
        lines = [line for line in lines if line[-1] in levels]
        if len(lines) >= line_count:
            return rng.sample(lines, line_count)


def _is_permutation(lines: Lines, _: Measurement) -> bool:
    return len({frozenset(line) for line in lines}) == 1 and len(set(lines[0])) == len(lines[0])


def _sample_permutation(rng: Random, measurement: Measurement, line_count: int, line_length: int) -> Lines:
    return rng.sample(list(permutations(rng.sample(measurement.levels, line_length))), line_count)


def _is_periodic(lines: Lines, _: Measurement) -> bool:
    return any(all(line[period:] == line[:-period] for line in lines) for period in PERIODS)


def _sample_periodic(rng: Random, measurement: Measurement, _: int, line_length: int) -> Lines:
    return [(rng.sample(measurement.levels, rng.choice(PERIODS)) * line_length)[:line_length]]


def _has_equal_totals(lines: Lines, _: Measurement) -> bool:
    return len({sum(line) for line in lines}) == 1


def _sample_equal_totals(rng: Random, measurement: Measurement, *_: int) -> Lines:
    """Return rows whose columns have the same total too: two complete rows alone are weak evidence."""
    levels = measurement.levels
    while True:
        first_row = rng.choices(levels, k=3)
        total = sum(first_row)
        second_row = rng.choices(levels, k=2)
        second_row.append(total - sum(second_row))
        rows = [first_row, second_row, [total - a - b for a, b in zip(first_row, second_row)]]
        if all(level in levels for row in rows for level in row) and len({*map(frozenset, rows)}) == 3:
            return rows


def _satisfies_operation(
    operation: Callable[[int, int], int], result_index: int, lines: Lines, _: Measurement
) -> bool:
    return all(
        operation(*line[:result_index], *line[result_index + 1 :]) == line[result_index] for line in lines
    )


def _sample_operation(
    operation: Callable[[int, int], int],
    result_index: int,
    rng: Random,
    measurement: Measurement,
    line_count: int,
    _: int,
) -> Lines:
    """Return distinct lines, of which at most one has the identity element as an operand."""
    levels = measurement.arithmetic_levels or measurement.levels
    operand_pairs = [pair for pair in product(levels, repeat=2) if operation(*pair) in levels]
    while True:
        pairs = rng.sample(operand_pairs, line_count)
        if sum(operation(*pair) in pair for pair in pairs) <= 1:
            return [[*pair[:result_index], operation(*pair), *pair[result_index:]] for pair in pairs]


RELATIONS = {
    "constant": Relation(_is_constant, _sample_constant),
    "progression": Relation(_is_progression, _sample_progression, ("rows", "columns", "series")),
    "permutation": Relation(_is_permutation, _sample_permutation),
    "periodic": Relation(_is_periodic, _sample_periodic, ("series",), series_length=7),
    "line_total": Relation(_has_equal_totals, _sample_equal_totals, ("grid",), is_arithmetic=True),
    **{
        f"{name}_{position}": Relation(
            partial(_satisfies_operation, operation, result_index),
            partial(_sample_operation, operation, result_index),
            is_arithmetic=True,
        )
        for name, operation in (("sum", add), ("product", mul))
        for result_index, position in enumerate(RESULT_POSITIONS)
    },
}
