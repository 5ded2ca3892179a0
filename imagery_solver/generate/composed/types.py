"""Composed rules, and the problems generated from them. Panels are uint8 arrays of shape (H, W, 3)."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np


class ObjectRule(NamedTuple):
    """`relation` holds for `measurement` of the objects that pass `object_filter`.

    Only the rule of a matrix has a `direction`.
    """

    object_filter: str
    measurement: str
    relation: str
    direction: str = ""

    def __str__(self) -> str:
        return f"{self.relation}({self.measurement}({self.object_filter})) {self.direction}".strip()


class ImageRule(NamedTuple):
    """In each line, the cell at `result_position` is `operation` of the others, one after `transform`."""

    operation: str
    transform: str
    result_position: str
    direction: str
    element_type: str

    def __str__(self) -> str:
        expression = f"{self.result_position} = {self.operation} with {self.transform}"
        return f"{expression} ({self.element_type}) {self.direction}"


ComposedRule: TypeAlias = ObjectRule | ImageRule


@dataclass(frozen=True)
class ComposedMatrix:
    """`missing` is the index of the empty cell in reading order; `answer` is an index into `choices`."""

    rule: ComposedRule
    context: list[np.ndarray]
    choices: list[np.ndarray]
    shape: tuple[int, int]
    missing: int
    answer: int


@dataclass(frozen=True)
class ComposedBongard:
    """`labels` is True for each query that belongs with the positives."""

    rule: ObjectRule
    positives: list[np.ndarray]
    negatives: list[np.ndarray]
    queries: list[np.ndarray]
    labels: tuple[bool, ...]


@dataclass(frozen=True)
class ComposedOddOneOut:
    """`answer` is the index of the one panel that violates the rule."""

    rule: ObjectRule
    panels: list[np.ndarray]
    answer: int


ComposedProblem: TypeAlias = ComposedMatrix | ComposedBongard | ComposedOddOneOut
