"""RAVEN's relations: sampling three rows that satisfy one, and finding those that given rows satisfy.

A value is a level (an integer), or for positions a frozenset of slots.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from random import Random
from typing import Any

RELATIONS = {
    "constant": (0,),
    "progression": (-2, -1, 1, 2),
    "arithmetic": (-1, 1),
    "distribute_three": (0,),
}
MAX_ATTEMPTS = 200
ROW_CACHE_SIZE = 100  # enough for every pair of levels


@dataclass(frozen=True)
class Domain:
    """The values of one attribute. Sizes are numbered from 1, so that they add as counts do."""

    levels: range
    is_additive: bool = True

    def sample_value(self, rng: Random) -> Any:
        return rng.choice(self.levels)

    def sample_three_values(self, rng: Random) -> list[Any]:
        return [self.sample_value(rng) for _ in range(3)]

    def is_valid(self, value: Any) -> bool:
        return value in self.levels

    def apply_step(self, value: Any, step: int) -> Any:
        return value + step

    def combine_values(self, first: Any, second: Any, sign: int) -> Any:
        return first + sign * second if self.is_additive else None


@dataclass(frozen=True)
class SlotDomain(Domain):
    """Sets of occupied slots. A progression moves each by `stride` slots per step, and wraps around."""

    stride: int = 1

    def sample_value(self, rng: Random, count: int = 0) -> frozenset[int]:
        return frozenset(rng.sample(self.levels, count or rng.randint(1, len(self.levels))))

    def sample_three_values(self, rng: Random) -> list[frozenset[int]]:
        count = rng.randint(1, len(self.levels) - 1)
        return [self.sample_value(rng, count) for _ in range(3)]

    def is_valid(self, value: frozenset[int]) -> bool:
        return bool(value)

    def apply_step(self, value: frozenset[int], step: int) -> frozenset[int]:
        return frozenset((slot + step * self.stride) % len(self.levels) for slot in value)

    def combine_values(self, first: frozenset[int], second: frozenset[int], sign: int) -> frozenset[int]:
        return first | second if sign > 0 else first - second


def sample_cells(rng: Random, domain: Domain, relation: str, step: int) -> list[Any] | None:
    """Return nine values that satisfy `relation` with `step`, or None if `domain` is too small."""
    if relation == "distribute_three":
        for _ in range(MAX_ATTEMPTS):
            if len(set(values := domain.sample_three_values(rng))) == 3:
                shift = rng.choice((1, 2))
                return [values[(column + row * shift) % 3] for row in range(3) for column in range(3)]
        return None
    cells: list[Any] = []
    sample_value, build_row, is_arithmetic = (
        domain.sample_value,
        _make_row_builder(domain, relation, step),
        relation == "arithmetic",
    )
    for _ in range(MAX_ATTEMPTS):
        cells += build_row(sample_value(rng), sample_value(rng) if is_arithmetic else None)
        if len(cells) == 9:
            return cells
    return None


def find_satisfied_relations(domain: Domain, cells: Sequence[Any]) -> set[tuple[str, int]]:
    """Return every (relation, step) that all three rows of `cells` satisfy."""
    rows = [cells[0:3], cells[3:6], cells[6:9]]
    satisfied = {
        (relation, step)
        for relation in ("constant", "progression", "arithmetic")
        for step in RELATIONS[relation]
        if all(
            c == _predict_third_value(domain, relation, step, a, b)
            and (relation == "arithmetic" or b == domain.apply_step(a, step))
            for a, b, c in rows
        )
    }
    if len(set(cells)) == 3 and all(len(set(row)) == 3 for row in rows):
        satisfied.add(("distribute_three", 0))
    return satisfied


@cache
def _make_row_builder(domain: Domain, relation: str, step: int) -> Callable[[Any, Any], tuple[Any, ...]]:
    """Return a function from a row's free values to the row, which is empty if it leaves `domain`."""

    @lru_cache(ROW_CACHE_SIZE)
    def build_row(first: Any, second: Any) -> tuple[Any, ...]:
        second = domain.apply_step(first, step) if second is None else second
        values = first, second, _predict_third_value(domain, relation, step, first, second)
        return (
            values
            if all(map(domain.is_valid, values)) and (relation == "constant" or values[2] != second)
            else ()
        )

    return build_row


def _predict_third_value(domain: Domain, relation: str, step: int, first: Any, second: Any) -> Any:
    return (
        domain.combine_values(first, second, step)
        if relation == "arithmetic"
        else domain.apply_step(second, step)
    )
