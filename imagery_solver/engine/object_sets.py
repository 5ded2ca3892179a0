"""Enumeration of object sets, bottom-up in order of cost. Sets with the same members are merged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..predicates.aggregates import select_maximal
from ..predicates.pair_aggregates import select_related
from .candidates import (
    Candidates,
    build_candidates,
    combine_candidates,
    concatenate_candidates,
    find_distinct_sets,
    forbid_unless,
)
from .scoring import count_allowed_outliers
from .tables import DEFAULT_KIND, ObjectTable, SceneTables, evaluate_definition
from .vocabulary import Term

MAX_SET_COST = 8.0  # nats
MAX_SUBJECT_COUNT, MAX_DEFAULT_SUBJECT_COUNT = 10, 16  # of any kind, and of the default kind
MAX_LANDMARK_COUNT = 4  # single objects by which others are selected
MAX_RANKED_SET_COUNT = 3  # sets whose extremes are taken
MAX_TIED_FRACTION = 0.6  # of the panels: an extreme that is tied in more selects nothing
MAX_WHOLE_COUNTS = {"group": 8, "hull": 3, "chain": 3}  # sets from which each kind of whole is built


@dataclass(frozen=True)
class SetPool:
    """The enumerated sets of one table. All values have shape (candidate, panel, object).

    `sets` are fuzzy and may be empty. `subjects` have members in all observed panels but at
    most one. `tests` are concepts, and relations to subjects.
    """

    table: ObjectTable
    sets: Candidates
    subjects: Candidates
    is_single: np.ndarray  # (subject,): it denotes one object
    sources: list[frozenset[int]]  # per subject: the identities of its members, or of a whole's members
    tests: Candidates
    test_costs: np.ndarray  # (subject, test): the extra cost of applying the test to the subject

    @cached_property
    def overlaps(self) -> np.ndarray:
        return self.find_overlaps(self)

    def find_overlaps(self, other: "SetPool") -> np.ndarray:
        """Return whether each two subjects share members, beyond one that may be misperceived."""
        overlaps = [[len(first & second) > 1 for second in other.sources] for first in self.sources]
        return np.array(overlaps, bool).reshape(len(self.sources), len(other.sources))


class SetEnumerator:
    """Builds the pools of `tables`. Only observed panels decide which sets exist and what they cost.

    Sets are merged if they agree in the first `merge_count` panels.
    """

    def __init__(self, tables: SceneTables, merge_count: int) -> None:
        self.tables, self.vocabulary = tables, tables.vocabulary
        self.observed_count, self.merge_count = tables.observed_count, merge_count

    def build_pools(self, kind_names: Sequence[str]) -> list[SetPool]:
        """Return a pool for each of `kind_names` that has objects, and for each kind of whole."""
        pools = [self._build_pool(table) for table in self._iterate_tables(kind_names)]
        wholes = (self._build_whole_pool(term, pools) for term in self.vocabulary["wholes"].values())
        pools = [*pools, *filter(None, wholes)]
        return [self._add_relations(pool, pools) for pool in pools]

    def _iterate_tables(self, kind_names: Sequence[str]) -> Iterator[ObjectTable]:
        """Skip a kind whose objects only repeat the figures, as the holes of plain outlines do."""
        figures: set[object] = set()
        for name in kind_names:
            table = self.tables.get_objects(name)
            objects = [item for row in table.rows[: self.observed_count] for item in row if item]
            if any(not (item in figures or getattr(item, "is_figure_contour", False)) for item in objects):
                yield table
            if name == DEFAULT_KIND:
                figures = set(objects)

    def _select_distinct(self, candidates: Candidates, *known: Candidates) -> Candidates:
        return candidates.select(find_distinct_sets(candidates, self.merge_count, known))

    def _count_members(self, candidates: Candidates) -> np.ndarray:
        """Return the member counts, (candidate, observed panel)."""
        return (candidates.values[:, : self.observed_count] > 0.5).sum(axis=-1)

    def _list_concepts(self, table: ObjectTable) -> Candidates:
        """Return the concepts that hold of some observed object."""
        terms = [
            term
            for term in table.get_terms("concepts")
            if table[term.name][: self.observed_count].max() > 0.5
        ]
        return build_candidates([(term.name, term.cost, table[term.name]) for term in terms], table.shape)

    def _build_pool(self, table: ObjectTable) -> SetPool:
        kind, concepts = table.kind, self._list_concepts(table)
        prefix = "" if kind.name == DEFAULT_KIND else f"{kind.name} & "
        universe = build_candidates([(kind.name, kind.cost, table.present)], table.shape)
        filters = self._build_filters(table, concepts, universe)
        parts = [universe, combine_candidates(prefix + "{}", [filters], filters.values, kind.cost)]
        if kind.get("composes"):
            costs = (
                np.add.outer(filters.costs, filters.costs) + kind.cost + self.vocabulary.get_form_cost("both")
            )
            first, second = np.nonzero(np.triu(costs < MAX_SET_COST, 1))
            parts.append(
                Candidates(
                    np.minimum(filters.values[first], filters.values[second]),
                    costs[first, second],
                    lambda n: f"{prefix}{filters.get_text(first[n])} & {filters.get_text(second[n])}",
                )
            )
        sets = self._discount_recurring(self._select_distinct(concatenate_candidates(parts)), kind)
        if kind.get("composes"):
            related = self._select_by_landmarks(table, self._select_subjects(sets), prefix)
            sets = concatenate_candidates(
                [sets, self._discount_recurring(self._select_distinct(related, sets), kind)]
            )
        subjects = self._select_subjects(sets)
        extremes = self._select_extremes(table, subjects)
        everything = concatenate_candidates([subjects, extremes])
        kept = find_distinct_sets(everything, self.merge_count)
        kept = kept[: MAX_SUBJECT_COUNT if prefix else MAX_DEFAULT_SUBJECT_COUNT]
        chosen = everything.select(kept)
        is_single = ((self._count_members(chosen) > 1).sum(axis=-1) <= 1) | (kept >= len(subjects))
        identities = table.identities[: self.observed_count]
        sources = [
            frozenset(identities[mask[: self.observed_count] > 0.5].tolist()) for mask in chosen.values
        ]
        return SetPool(
            table, sets, chosen, is_single, sources, concepts, np.zeros((len(chosen), len(concepts)))
        )

    def _build_filters(self, table: ObjectTable, concepts: Candidates, universe: Candidates) -> Candidates:
        """Return the concepts, and their complements, that select different proper subsets."""
        terms = [self.vocabulary["concepts"][concepts.get_text(index)] for index in range(len(concepts))]
        # Of two names for one set, a person uses the basic-level one: "crosses", not "branched figures".
        bonuses = self.vocabulary.get_prior("scene_basic_name") * np.array(
            [term.get("basic", 0) for term in terms]
        )
        filters = concepts.select(
            find_distinct_sets(concepts, self.merge_count, [universe], concepts.costs - bonuses)
        )
        if not table.kind.get("composes"):
            return filters
        cost = self.vocabulary.get_form_cost("complement")
        complements = combine_candidates("~{}", [filters], table.present - filters.values, cost)
        return concatenate_candidates([filters, self._select_distinct(complements, filters, universe)])

    def _discount_recurring(self, sets: Candidates, kind: Term) -> Candidates:
        """Lower the cost of sets that every panel has, since the designer chose to put them there."""
        counts, costs = self._count_members(sets), sets.costs.copy()
        empty_counts = (counts == 0).sum(axis=-1)
        discount = self.vocabulary.get_prior("scene_recurring_set_discount")
        floor = self.vocabulary.get_prior("scene_recurring_set_floor")
        for index in np.flatnonzero(empty_counts <= count_allowed_outliers(self.observed_count)).tolist():
            is_constant = np.bincount(counts[index]).max() >= self.observed_count - 1
            term_count = sets.get_text(index).count("&") + (kind.name == DEFAULT_KIND)
            own_cost = costs[index] - kind.cost
            saving = discount * (1 + is_constant - empty_counts[index]) * term_count**0.5
            costs[index] = kind.cost + max(own_cost - saving, own_cost * floor)
        return replace(sets, costs=costs)

    def _select_subjects(self, sets: Candidates) -> Candidates:
        empty_counts = (self._count_members(sets) == 0).sum(axis=-1)
        subjects = sets.select(np.flatnonzero(empty_counts <= count_allowed_outliers(self.observed_count)))
        return subjects.select_cheapest(MAX_DEFAULT_SUBJECT_COUNT)

    def _select_by_landmarks(self, table: ObjectTable, subjects: Candidates, prefix: str) -> Candidates:
        """Return the sets that a relation to one object selects, such as `inside(square)`."""
        is_landmark = self._count_members(subjects).max(axis=-1, initial=0) == 1
        landmarks = subjects.select(np.flatnonzero(is_landmark)[:MAX_LANDMARK_COUNT])
        pairs = self.tables.get_pairs(table, table)
        terms = [term for term in pairs.relation_terms if term.get("selects") and len(landmarks)]
        relations = build_candidates(
            [(term.name, term.cost, pairs[term.name]) for term in terms], pairs.shape
        )
        values = select_related(relations.values[:, None], landmarks.values > 0.5)
        cost = self.vocabulary.get_form_cost("selected")
        return combine_candidates(prefix + "{}({})", [relations, landmarks], values, cost)

    def _select_extremes(self, table: ObjectTable, subjects: Candidates) -> Candidates:
        ranked = np.flatnonzero(np.median(self._count_members(subjects), axis=-1) > 1)[:MAX_RANKED_SET_COUNT]
        terms = table.get_terms("extremes") if len(ranked) else []
        keys = build_candidates(
            [(t.name, t.cost, evaluate_definition(t, table, "by")) for t in terms], table.shape
        )
        sets = subjects.select(ranked)
        values = select_maximal(keys.values[:, None], sets.values > 0.5)
        tied_fractions = (values[:, :, : self.observed_count].sum(axis=-1) > 1).mean(axis=-1)
        costs = forbid_unless(tied_fractions <= MAX_TIED_FRACTION)
        costs += self.vocabulary.get_prior("scene_narrowed_extreme") * (ranked > 0)
        return combine_candidates("{}({})", [keys, sets], values, costs)

    def _build_whole_pool(self, term: Term, pools: Sequence[SetPool]) -> SetPool | None:
        """Return the wholes of one kind that the cheapest subjects form, each as a column of one table."""
        origins = [
            (pool, index)
            for pool in pools
            if pool.table.kind.name in term["from"]
            for index in np.flatnonzero(
                (self._count_members(pool.subjects) < term["fewest"]).sum(axis=-1) <= 1
            ).tolist()
        ]
        origins.sort(key=lambda origin: origin[0].subjects.costs[origin[1]])
        if not (origins := origins[: MAX_WHOLE_COUNTS.get(term.name, min(MAX_WHOLE_COUNTS.values()))]):
            return None
        table = self.tables.build_wholes(
            term, [(pool.table, pool.subjects.values[n] > 0.5) for pool, n in origins]
        )
        columns = np.eye(len(origins), dtype=bool)[:, None, :] & table.present
        entries = [
            (f"{term.name}({pool.subjects.get_text(n)})", term.cost + pool.subjects.costs[n], column)
            for (pool, n), column in zip(origins, columns)
        ]
        subjects, concepts = build_candidates(entries, table.shape), self._list_concepts(table)
        return SetPool(
            table,
            sets=build_candidates([], table.shape),
            subjects=subjects,
            is_single=np.ones(len(origins), bool),
            sources=[pool.sources[n] for pool, n in origins],
            tests=concepts,
            test_costs=np.zeros((len(subjects), len(concepts))),
        )

    def _add_relations(self, pool: SetPool, pools: Sequence[SetPool]) -> SetPool:
        """Add the tests `relation(B)`, and the sets `A & relation(B)`, for the kinds that `pool` meets."""
        met = [other for other in pools if other.table.kind.name in pool.table.kind.get("meets", ())]
        parts = [
            self._build_relation_tests(pool, other)
            for other in met
            if len(other.subjects) * len(pool.subjects)
        ]
        if not parts:
            return pool
        tests = concatenate_candidates([part[0] for part in parts])
        costs = np.concatenate([part[1] for part in parts], axis=1)
        get_cost = self.vocabulary.get_form_cost
        several = np.flatnonzero(~pool.is_single[:MAX_SUBJECT_COUNT])
        subjects = pool.subjects.select(several)
        values = np.minimum(subjects.values[:, None], tests.values)
        extra_costs = costs[several] + get_cost("some_related") - get_cost("some")
        related = combine_candidates("{} & {}", [subjects, tests], values, extra_costs)
        costs = costs + ~pool.is_single[:, None] * (get_cost("every_related") - get_cost("every"))
        return replace(
            pool,
            sets=concatenate_candidates([pool.sets, self._select_distinct(related, pool.sets)]),
            tests=concatenate_candidates([pool.tests, tests]),
            test_costs=np.concatenate([pool.test_costs, costs], axis=1),
        )

    def _build_relation_tests(self, pool: SetPool, other: SetPool) -> tuple[Candidates, np.ndarray]:
        """Return the tests of a relation to a subject of `other`, and their (subject, test) extra costs."""
        pairs = self.tables.get_pairs(pool.table, other.table)
        targets = other.subjects.select(np.arange(min(len(other.subjects), MAX_SUBJECT_COUNT)))
        terms = [term for term in pairs.relation_terms if pairs[term.name][: self.observed_count].any()]
        names = build_candidates([(term.name, term.cost, np.zeros(1)) for term in terms], (1,))
        values = np.array(
            [select_related(pairs[term.name], targets.values > 0.5) for term in terms], np.float32
        )
        values = values.reshape(len(terms), len(targets), *pool.table.shape)
        overlap_cost = self.vocabulary.get_form_cost("overlap")
        overlaps = pool.find_overlaps(other)[:, : len(targets)]
        costs = np.repeat(
            (overlaps * overlap_cost)[:, None], len(terms), axis=1
        )  # (subject, relation, target)
        singles = [source for source, is_single in zip(other.sources, other.is_single) if is_single]
        is_vague = (
            np.array([any(single < source for single in singles) for source in other.sources])
            & ~other.is_single
        )
        costs += is_vague[: len(targets)] * overlap_cost * self.vocabulary.get_prior("scene_vague_target")
        if pool is other:
            costs -= pool.table.kind.cost
            # "Two circles touch" names its set once. "One is inside another" does not say which is which.
            is_asymmetric = np.array(["mutually" not in term.fields for term in terms], bool)
            vagueness = is_asymmetric * overlap_cost * self.vocabulary.get_prior("scene_vague_pair")
            for index, cost in enumerate(targets.costs):
                costs[index, :, index] = np.inf if pool.is_single[index] else vagueness - cost
        tests = combine_candidates("{}({})", [names, targets], values, 0.0)
        used = np.flatnonzero(self._count_members(tests).any(axis=-1))
        return tests.select(used), costs.reshape(len(pool.subjects), -1)[:, used]
