"""Typed primitives of the rule language: their value types and their registry.

A primitive maps object sets to one number or truth value per panel. It is declared once, and the evaluator,
the enumerator and the explanations all read that declaration. Primitives are batched: any leading axes of
their arguments broadcast, so the enumerator evaluates every combination of arguments in one call.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .table import Table

Function = TypeVar("Function", bound=Callable[..., Any])
NAN = np.float32("nan")


@dataclass(frozen=True)
class Scale:
    """How the values of a quantity compare.

    `step` is the just noticeable difference: the log of a ratio if `is_relative`. Angles have a `period`.
    """

    step: float = 1.0
    is_relative: bool = False
    is_whole: bool = False
    period: float = 0.0

    def convert_to_steps(self, values: np.ndarray) -> np.ndarray:
        """Return `values` in just noticeable differences."""
        return (np.log(np.maximum(values, 1e-6)) if self.is_relative else values) / self.step

    def convert_from_steps(self, steps: float) -> float:
        return float(np.exp(steps * self.step) if self.is_relative else steps * self.step)

    def subtract_in_steps(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return `first - second` in steps; for angles, the difference of least magnitude."""
        difference = self.convert_to_steps(first) - self.convert_to_steps(second)
        if self.period:
            period = self.period / self.step
            return difference - np.rint(difference / period) * period
        return difference


COUNT_SCALE = Scale(is_whole=True)


class Numbers(NamedTuple):
    """Values on a scale, NaN where undefined: (..., panel), or a column of objects or of pairs."""

    values: np.ndarray
    scale: Scale


@dataclass(frozen=True)
class ObjectSets:
    """Fuzzy subsets of the objects of `table`. `membership` has shape (..., panel, object)."""

    table: Table
    membership: np.ndarray

    @cached_property
    def members(self) -> np.ndarray:
        """Crisp membership, as bools."""
        return self.membership > 0.5

    @cached_property
    def pairs(self) -> np.ndarray:
        """Whether each ordered pair is of two different members: (..., panel, object, object)."""
        members = self.members
        return members[..., :, None] & members[..., None, :] & ~np.eye(members.shape[-1], dtype=bool)


class ValueType(Enum):
    """The type of an argument or result. The four set types tell the enumerator which sets to supply."""

    SET = auto()  # ObjectSets: any set
    SUBJECT = auto()  # ObjectSets: has members in nearly every panel
    SINGLE = auto()  # ObjectSets: a subject with one member
    SEVERAL = auto()  # ObjectSets: a subject with more
    TEST = auto()  # (..., panel, object): a truth value for each object of the set's table
    QUANTITY = auto()  # Numbers, (panel, object)
    PAIR_QUANTITY = auto()  # Numbers, (panel, object, object)
    RELATION = auto()  # (..., panel, object, object): truth values
    SYMMETRIC_RELATION = auto()
    NUMBER = auto()  # Numbers, (..., panel)
    TRUTH = auto()  # (..., panel), from 0 to 1; NaN where a set that it refers to is empty


SET_TYPES = (ValueType.SET, ValueType.SUBJECT, ValueType.SINGLE, ValueType.SEVERAL)


@dataclass(frozen=True)
class Primitive:
    """One function of the rule language.

    `says` and `denies` are sentence templates, in which {0}, {1}... are the arguments; that of a number is a
    noun phrase. A rule file's `forms` entry of the same name overrides them and `prior`. The other fields
    restrict the enumeration only: `accepts_scale` filters quantities, `symmetric_arguments` may be exchanged
    without changing the result, `needs_layout` keeps to kinds that have `composes`, and the results of an
    `is_comparable` primitive are also compared with each other.
    """

    name: str
    argument_types: tuple[ValueType, ...]
    result_type: ValueType
    evaluate: Callable[..., Any]
    prior: float
    says: str
    denies: str = ""
    accepts_scale: Callable[[Scale], bool] | None = None
    symmetric_arguments: tuple[tuple[int, int], ...] = ()
    needs_layout: bool = False
    is_comparable: bool = False


PRIMITIVES: dict[str, Primitive] = {}


def register_primitive(
    name: str, *argument_types: ValueType, returns: ValueType, **fields: Any
) -> Callable[[Function], Function]:
    """Register the decorated function as the primitive `name`. `fields` are those of `Primitive`."""

    def register_function(function: Function) -> Function:
        PRIMITIVES[name] = Primitive(name, argument_types, returns, function, **fields)
        return function

    return register_function
