"""Object tables under the vocabulary, in which a name of the rule language is a lazy, cached column."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from operator import itemgetter
from typing import Any

import numpy as np

from ..errors import MAX_QUOTED_LENGTH, InputError
from ..perception.batch import PanelBatch
from ..predicates.comparisons import DEFINITION_FUNCTIONS
from ..predicates.registry import find_measurement, list_measurements
from ..predicates.table import Table
from .vocabulary import Term, Vocabulary

DEFAULT_KIND = "figures"
PAIR_SUBJECT = "pair"

list_measurements()  # registers the built-in measurements and primitives


def list_subjects(vocabulary: Vocabulary) -> set[str]:
    """Return every subject type that an object may have."""
    return {
        name
        for section in ("kinds", "wholes")
        for term in vocabulary[section].values()
        for name in term["are"]
    }


def evaluate_definition(term: Term, scope: Any, field: str = "means") -> np.ndarray:
    """Return the value of `term[field]` in `scope`. An error names the term's rule file."""
    try:
        with np.errstate(all="ignore"):
            return np.asarray(term[field](scope), np.float32)
    except InputError as error:
        raise term.build_error(error) from None
    except (TypeError, ValueError, ArithmeticError):
        raise term.build_error(f"cannot evaluate {field}={str(term[field])[:MAX_QUOTED_LENGTH]!r}") from None


def clip_truth_values(values: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Return `values` within [0, 1], and 0 where they are NaN or the object is not `present`."""
    return np.minimum(np.fmax(values, 0), present)


class ObjectTable(Table):
    """The objects of one `kind`.

    `table[name]` is a concept's truth values or a measurement: (panel, object).
    """

    def __init__(self, kind: Term, rows: Sequence[Sequence[Any]], vocabulary: Vocabulary) -> None:
        super().__init__(rows)
        self.kind, self.vocabulary, self.shape = kind, vocabulary, self.present.shape
        self._columns: dict[str, Any] = {}

    def get_terms(self, section: str) -> list[Term]:
        """Return the terms of `section` that apply to this kind."""
        return [term for term in self.vocabulary.get_terms(section) if term["of"] in self.kind["are"]]

    def __getitem__(self, name: str) -> Any:
        if name not in self._columns:
            self._columns[name] = self._compute_column(name)
        return self._columns[name]

    def find_concept_of_sort(self, sort: str, panel_index: int, object_index: int) -> Term | None:
        """Return the most specific concept of `sort` that holds of one object: one that no other refines."""
        terms = [
            term
            for term in self.get_terms("concepts")
            if term.get("sort") == sort and self[term.name][panel_index, object_index] > 0.5
        ]
        refined = {name for term in terms for name in term.names}
        return next((term for term in terms if term.name not in refined), None)

    def with_bindings(self, **columns: Any) -> "ObjectTable":
        """Return a table of the same objects, in which some names have the values `columns`."""
        table = ObjectTable(self.kind, self.rows, self.vocabulary)
        table._columns |= columns
        return table

    def _compute_column(self, name: str) -> Any:
        concept = self.vocabulary["concepts"].get(name)
        if concept and concept["of"] in self.kind["are"]:
            return clip_truth_values(evaluate_definition(concept, self), self.present)
        if measurement := find_measurement(name, self.kind["are"]):
            return self.measure_objects(measurement)
        if name in DEFINITION_FUNCTIONS:
            return DEFINITION_FUNCTIONS[name]
        raise InputError(f"{name!r} does not apply to {self.kind.name}")


class PairTable:
    """Each object of `first` with each of `second`. A column has the shape (panel, first, second)."""

    def __init__(self, first: ObjectTable, second: ObjectTable) -> None:
        self.first, self.second = first, second
        self.present = first.present[:, :, None] & second.present[:, None, :]
        self.present &= first.identities[:, :, None] != second.identities[:, None, :]
        self.shape = self.present.shape
        self._columns: dict[str, Any] = DEFINITION_FUNCTIONS | {
            "first": lambda get_column: get_column(first)[:, :, None],
            "second": lambda get_column: get_column(second)[:, None, :],
        }

    def get_terms(self, section: str) -> list[Term]:
        """Return the relations, or the quantities of pairs, that apply to these two kinds."""
        if section == "relations":
            return [term for term in self.vocabulary.get_terms(section) if self._is_applicable(term)]
        terms = (term for term in self.vocabulary.get_terms(section) if term["of"] == PAIR_SUBJECT)
        return [
            term
            for term in terms
            if term["to"] in self.first.kind["are"] and term["to"] in self.second.kind["are"]
        ]

    @property
    def vocabulary(self) -> Vocabulary:
        return self.first.vocabulary

    @cached_property
    def relation_terms(self) -> list[Term]:
        return self.get_terms("relations")

    def _is_applicable(self, relation: Term) -> bool:
        return (
            relation["of"] in self.first.kind["are"]
            and relation.get("to", relation["of"]) in self.second.kind["are"]
        )

    def __getitem__(self, name: str) -> Any:
        if name not in self._columns:
            self._columns[name] = self._compute_column(name)
        return self._columns[name]

    def _compute_column(self, name: str) -> np.ndarray | Callable[[ObjectTable], np.ndarray]:
        if relation := self.vocabulary["relations"].get(name):
            if not self._is_applicable(relation):
                raise InputError(
                    f"{name!r} does not relate {self.first.kind.name} to {self.second.kind.name}"
                )
            return clip_truth_values(evaluate_definition(relation, self), self.present)
        if measurement := find_measurement(name, [PAIR_SUBJECT]):
            return measurement.function(self.first, self.second)
        return itemgetter(name)  # the argument of `first` or `second`


class SceneTables:
    """The tables of a batch of panels: of each kind of object, of pairs, and of wholes. All are lazy."""

    def __init__(self, panels: PanelBatch, vocabulary: Vocabulary) -> None:
        self.panels, self.vocabulary, self.observed_count = panels, vocabulary, panels.observed_count
        self._objects: dict[str, ObjectTable] = {}
        self._pairs: dict[tuple[ObjectTable, ObjectTable], PairTable] = {}
        self._wholes: dict[tuple[str, tuple[Any, ...]], Any] = {}

    def get_objects(self, kind_name: str) -> ObjectTable:
        """Return the table of a kind, whose segmentation is a measurement of a scene or of a panel."""
        if kind_name not in self._objects:
            kind = self.vocabulary["kinds"][kind_name]
            if measurement := find_measurement(kind_name, ["panel"]):
                rows: list = [
                    measurement.function(panel) if self.panels.are_pen_drawings else []
                    for panel in self.panels.originals
                ]
            else:
                rows = list(map(_get_segmenter(kind, "scene"), self.panels.scenes))
            self._objects[kind_name] = ObjectTable(kind, rows, self.vocabulary)
        return self._objects[kind_name]

    def get_pairs(self, first: ObjectTable, second: ObjectTable) -> PairTable:
        if (first, second) not in self._pairs:
            self._pairs[first, second] = PairTable(first, second)
        return self._pairs[first, second]

    def build_wholes(self, term: Term, sets: Sequence[tuple[ObjectTable, np.ndarray]]) -> ObjectTable:
        """Return a table with one column for each of `sets`, given as a table and a (panel, object) mask."""
        columns = [map(partial(self._get_whole, term), table.rows, masks) for table, masks in sets]
        return ObjectTable(term, list(zip(*columns)), self.vocabulary)

    def _get_whole(self, term: Term, row: Sequence[Any], mask: np.ndarray) -> Any:
        members = tuple(row[index] for index in np.flatnonzero(mask).tolist())
        if (term.name, members) not in self._wholes:
            self._wholes[term.name, members] = _get_segmenter(term, "set")(members) if members else None
        return self._wholes[term.name, members]


def _get_segmenter(term: Term, subject: str) -> Callable[..., Any]:
    if measurement := find_measurement(term.name, [subject]):
        return measurement.function
    raise term.build_error(f"no measurement(of={subject!r}) has this name")
