"""Composition of primitives into scalar features: a number or a truth value in every panel.

Each primitive is applied to every combination of arguments that its signature allows. Numbers of one unit
are then combined in pairs, by comparison and by arithmetic.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from ..predicates import aggregates
from ..predicates.comparisons import VISIBLE_DIFFERENCE, is_equal, is_greater
from ..predicates.primitives import COUNT_SCALE, SET_TYPES, Numbers, ObjectSets, Primitive, Scale, ValueType
from .candidates import (
    Candidates,
    build_candidates,
    combine_candidates,
    concatenate_candidates,
    forbid_unless,
)
from .evaluator import PRIMITIVES, build_scale
from .object_sets import SetPool
from .tables import SceneTables

MAX_ARRANGED_SET_COUNT = 8  # subjects given to a primitive that takes several sets
MAX_PAIR_SET_COUNT = 4  # subjects given to a primitive of pairs
MAX_ARRAY_SIZE = 2_000_000  # elements of the broadcast arguments of one call
MAX_COMPARED_COUNT = 24  # numbers of one unit that are combined in pairs
MIN_NONEMPTY_FRACTION = 0.6  # of the panels, for a set to be counted; otherwise `some` says it better
QUANTITY_TYPES = (ValueType.QUANTITY, ValueType.PAIR_QUANTITY)
RELATION_TYPES = (ValueType.RELATION, ValueType.SYMMETRIC_RELATION)


@dataclass(frozen=True)
class ScalarCandidates:
    """Features with values of shape (candidate, panel): numbers on `scale`, or truth values without one."""

    candidates: Candidates
    scale: Scale | None = None
    is_negatable: bool = True  # "not above" would only add ties to "below"


class Composer:
    """Enumerates the scalar features of `tables`."""

    def __init__(self, tables: SceneTables) -> None:
        self.tables, self.vocabulary, self.observed_count = tables, tables.vocabulary, tables.observed_count
        self.get_cost = self.vocabulary.get_form_cost
        self._whole_numbers: list[Candidates] = []  # one part per unit

    def compose_features(self, pools: Sequence[SetPool]) -> Iterator[ScalarCandidates]:
        for pool, primitive in product(pools, PRIMITIVES.values()):
            is_allowed = primitive.name not in self.vocabulary.excluded_names
            is_allowed &= not primitive.needs_layout or pool.table.kind.get("composes", False)
            if is_allowed and ValueType.NUMBER not in primitive.argument_types:
                yield from self._apply_primitive(primitive, pool)
        yield from self._combine_whole_numbers()

    def _apply_primitive(self, primitive: Primitive, pool: SetPool) -> Iterator[ScalarCandidates]:
        """Loop over the quantities, each of which has its own scale, and broadcast all other arguments."""
        types = [value_type for value_type in primitive.argument_types if value_type not in QUANTITY_TYPES]
        selections = [self._select_arguments(value_type, primitive, pool) for value_type in types]
        arguments = [selection[0] for selection in selections]
        if not all(map(len, arguments)):
            return
        costs = self._compute_extra_costs(primitive, pool, types, [selection[1] for selection in selections])
        values = []
        for axis, (value_type, argument) in enumerate(zip(types, arguments)):
            array = np.expand_dims(argument.values, tuple(n for n in range(len(types)) if n != axis))
            values.append(ObjectSets(pool.table, array) if value_type in SET_TYPES else array)
        slots = ", ".join(["{}"] * len(types))
        for name, cost, quantity in self._list_quantities(primitive, pool):
            result = primitive.evaluate(*quantity, *values)
            template = f"{name}({slots})" if primitive.name == "mean" else f"{primitive.name}({name}{slots})"
            if not isinstance(result, Numbers):
                yield ScalarCandidates(combine_candidates(template, arguments, result, costs + cost))
                continue
            numbers = combine_candidates(template, arguments, result.values, costs + cost)
            usable = np.flatnonzero(self._is_usable(primitive, numbers.values, result.scale))
            yield ScalarCandidates(numbers.select(usable), result.scale)
            if primitive.is_comparable and len(usable):
                shared_cost = cost + np.min(costs) + pool.table.kind.cost
                yield from self._compare_results(primitive, pool, numbers, usable, result.scale, shared_cost)

    def _list_quantities(self, primitive: Primitive, pool: SetPool) -> list[tuple[str, float, list[Numbers]]]:
        """Return (text, cost, leading arguments) for each quantity that `primitive` takes."""
        if (value_type := primitive.argument_types[0]) not in QUANTITY_TYPES:
            return [("", 0.0, [])]
        columns = (
            pool.table if value_type is ValueType.QUANTITY else self.tables.get_pairs(pool.table, pool.table)
        )
        separator = "" if primitive.name == "mean" else ", "
        return [
            (term.name + separator, term.cost, [Numbers(columns[term.name], scale)])
            for term in columns.get_terms("quantities")
            for scale in [build_scale(term)]
            if primitive.accepts_scale is None or primitive.accepts_scale(scale)
        ]

    def _select_arguments(
        self, value_type: ValueType, primitive: Primitive, pool: SetPool
    ) -> tuple[Candidates, np.ndarray]:
        """Return the candidates for one argument, and their indices in the pool's list of that type."""
        types = primitive.argument_types
        if value_type in (ValueType.SET, ValueType.TEST, *RELATION_TYPES):
            candidates = {ValueType.SET: pool.sets, ValueType.TEST: pool.tests}.get(value_type)
            candidates = self._list_relations(pool, value_type) if candidates is None else candidates
            if (
                value_type is ValueType.SET and "picture" in pool.table.kind["are"]
            ):  # there is always just one
                candidates = candidates.select(np.arange(0))
            return candidates, np.arange(len(candidates))
        is_suitable = {ValueType.SINGLE: pool.is_single, ValueType.SEVERAL: ~pool.is_single}.get(value_type)
        indices = np.arange(len(pool.subjects)) if is_suitable is None else np.flatnonzero(is_suitable)
        if sum(other in SET_TYPES for other in types) > 1:
            indices = indices[indices < MAX_ARRANGED_SET_COUNT]
        if {ValueType.PAIR_QUANTITY, *RELATION_TYPES}.intersection(types):
            object_count = max(map(len, pool.table.rows[: self.observed_count]))
            sizes = [len(self._list_relations(pool, other)) for other in types if other in RELATION_TYPES]
            size = max(1, int(np.prod(sizes)) * self.observed_count * object_count**2)
            indices = indices[: min(MAX_PAIR_SET_COUNT // max(1, len(sizes)), MAX_ARRAY_SIZE // size)]
        return pool.subjects.select(indices), indices

    def _list_relations(self, pool: SetPool, value_type: ValueType) -> Candidates:
        """Return the relations within the pool's table that hold of some observed pair."""
        pairs = self.tables.get_pairs(pool.table, pool.table)
        is_related = pool.table.kind.name in pool.table.kind.get("meets", ()) and not pool.is_single.all()
        entries = [
            (term.name, term.cost, pairs[term.name])
            for term in (pairs.relation_terms if is_related else ())
            if value_type is ValueType.RELATION or "mutually" in term.fields
            if pairs[term.name][: self.observed_count].max() > 0.5
        ]
        return build_candidates(entries, pairs.shape)

    def _compute_extra_costs(
        self, primitive: Primitive, pool: SetPool, types: Sequence[ValueType], indices: Sequence[np.ndarray]
    ) -> np.ndarray:
        """Return the primitive's own cost for each combination of arguments; infinite if it is degenerate."""
        grids = np.ix_(*indices)
        costs = np.full([len(axis) for axis in indices], self.get_cost(primitive.name))
        for axis, value_type in enumerate(types):
            if value_type is ValueType.SUBJECT:  # one object needs no quantifier and no mean
                single_cost = self.get_cost(
                    "the" if primitive.result_type is ValueType.TRUTH else "threshold"
                )
                costs = np.where(pool.is_single[grids[axis]], single_cost, costs)
            elif value_type is ValueType.TEST:
                costs = costs + pool.test_costs[grids[axis - 1], grids[axis]]
        for first, second in combinations([n for n, each in enumerate(types) if each in SET_TYPES], 2):
            costs = costs + forbid_unless(~pool.overlaps[grids[first], grids[second]])
        for first, second in primitive.symmetric_arguments:
            costs = costs + forbid_unless(grids[first] < grids[second])
        return costs

    def _is_usable(self, primitive: Primitive, values: np.ndarray, scale: Scale) -> np.ndarray:
        """Reject counts of mostly empty sets, and means of whole numbers that are not whole."""
        observed = values[:, : self.observed_count]
        if ValueType.SET in primitive.argument_types:
            return (observed > 0).mean(axis=-1) > MIN_NONEMPTY_FRACTION
        return ~(scale.is_whole & (observed % 1 > 0).any(axis=-1)) & ~np.isnan(observed).all(axis=-1)

    def _compare_results(
        self,
        primitive: Primitive,
        pool: SetPool,
        numbers: Candidates,
        usable: np.ndarray,
        scale: Scale,
        shared_cost: float,
    ) -> Iterator[ScalarCandidates]:
        """Combine the cheapest results of one call in pairs. They must be of disjoint sets."""
        indices = usable[np.argsort(numbers.costs[usable], kind="stable")[:MAX_COMPARED_COUNT]]
        operands = numbers.select(indices)
        if scale.is_whole:
            self._whole_numbers.append(operands.select_cheapest(MAX_PAIR_SET_COUNT))
        if primitive.argument_types[-1] is ValueType.SET:
            members = (pool.sets.values[indices, : self.observed_count] > 0.5).reshape(len(indices), -1)
            is_disjoint = members.astype(np.float32) @ members.T.astype(np.float32) <= 1
        elif primitive.argument_types[-1] is ValueType.SUBJECT:
            is_disjoint = ~pool.overlaps[np.ix_(indices, indices)]
        else:
            is_disjoint = ~np.eye(len(indices), dtype=bool)
        if is_disjoint.any():
            is_count = primitive.name == "count"
            costs = forbid_unless(is_disjoint) - shared_cost - is_count * self.get_cost("count")
            yield from self._combine_in_pairs(operands, scale, costs, is_count)

    def _combine_whole_numbers(self) -> Iterator[ScalarCandidates]:
        """Yield the parities of whole numbers, and combine those of different units: dots and sides, say."""
        if not self._whole_numbers:
            return
        numbers = concatenate_candidates(self._whole_numbers)
        units = np.repeat(np.arange(len(self._whole_numbers)), list(map(len, self._whole_numbers)))
        observed = numbers.values[:, : self.observed_count]
        ranges = np.fmax.reduce(observed, axis=-1) - np.fmin.reduce(observed, axis=-1)
        parities = aggregates.is_even(Numbers(numbers.values, COUNT_SCALE))
        costs = self.get_cost("even") - self.get_cost("count") + forbid_unless(ranges > 2)
        yield ScalarCandidates(combine_candidates("even({})", [numbers], parities, costs))
        indices = np.flatnonzero(ranges > 0)
        indices = indices[np.argsort(numbers.costs[indices], kind="stable")[:MAX_COMPARED_COUNT]]
        costs = forbid_unless(units[indices, None] != units[indices]) + self.get_cost("across")
        yield from self._combine_in_pairs(
            numbers.select(indices), COUNT_SCALE, costs - self.get_cost("count"), True
        )

    def _combine_in_pairs(
        self, numbers: Candidates, scale: Scale, costs: np.ndarray, is_count: bool
    ) -> Iterator[ScalarCandidates]:
        """Yield the comparisons of each two `numbers`, and their differences, sums or ratios."""
        first, second = numbers.values[:, None], numbers.values
        unordered_costs = costs + forbid_unless(np.tri(len(numbers)) == 0)

        def combine_pair(
            template: str, values: np.ndarray, form: str, is_ordered: bool = False
        ) -> Candidates:
            extra_costs = (costs if is_ordered else unordered_costs) + self.get_cost(form)
            return combine_candidates(template, [numbers, numbers], values, extra_costs)

        equal = is_equal(first, second, scale)
        yield ScalarCandidates(combine_pair("{} == {}", equal, "as_many" if is_count else "equal"))
        if not scale.period:
            greater = is_greater(first, second, scale, VISIBLE_DIFFERENCE)
            comparisons = combine_pair("{} > {}", greater, "more" if is_count else "compare", is_ordered=True)
            yield ScalarCandidates(comparisons, is_negatable=is_count)
        if scale.is_relative:
            yield ScalarCandidates(combine_pair("{} / {}", first / second, "arithmetic"), scale)
        else:
            yield ScalarCandidates(combine_pair("{} - {}", first - second, "arithmetic"), scale)
        if is_count:
            yield ScalarCandidates(combine_pair("{} + {}", first + second, "one_more"), replace(scale))
