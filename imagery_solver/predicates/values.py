"""The values of one feature in every panel, by domain, with the format in which explanations show them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite
from typing import Any, ClassVar, TypeAlias

import numpy as np

from ..imagery.bitmaps import Bitmap

MAX_MEMBER_COUNT = 62  # a set is the bits of one integer
WHOLE_TOLERANCE = 0.2  # of a whole number
UNDEFINED_TEXT = "mixed or none"


def format_integer(value: float) -> str:
    return f"{round(value) + 0:d}"


def pack_bits(members: np.ndarray) -> np.ndarray:
    """Return each row of the bool array `members` as the bits of an integer."""
    return members @ (1 << np.arange(members.shape[-1]))


def unpack_bits(bits: int, count: int) -> np.ndarray:
    """Return the lowest `count` bits of `bits` as bools.

    >>> unpack_bits(0b101, 4).tolist()
    [True, False, True, False]
    """
    return bits >> np.arange(count) & 1 > 0


class _BaseValues:
    def count_levels(self, default: float, observed_count: int) -> float:
        """Return about how many values were possible, given the `default` of its attribute."""
        return default

    def format_value(self, value: Any) -> str:
        """Return one value as text, or "" if the domain has no words for its values."""
        return ""


@dataclass
class NumericValues(_BaseValues):
    """Numbers, NaN where undefined. Two measurements of one value differ by about `tolerance`."""

    values: np.ndarray
    tolerance: float = WHOLE_TOLERANCE
    formatter: Callable[[Any], str] = format_integer
    period: float = 0.0  # of an angle
    upper_bounds: np.ndarray | None = None  # where part of a panel is occluded, `values` are lower bounds
    level_count: float = 0  # how many values are possible, if that is known

    @property
    def domain(self) -> str:
        return "angle" if self.period else "number"

    def count_levels(self, default: float, observed_count: int) -> float:
        return self.level_count or default

    def format_value(self, value: Any) -> str:
        return self.formatter(float(value)) if isfinite(value) else UNDEFINED_TEXT


class TruthValues(NumericValues):
    """Truth values from 0 to 1. They take the relations of categories."""

    @property
    def domain(self) -> str:
        return "truth"

    def format_value(self, value: Any) -> str:
        return ("yes" if value > 0.5 else "no") if isfinite(value) else UNDEFINED_TEXT


@dataclass
class CategoricalValues(_BaseValues):
    """Values that are only similar or not. A value is a panel's index; `residuals[i, j]` is in tolerances."""

    residuals: np.ndarray
    formatter: Callable[[Any], str] = lambda panel_index: ""
    domain: ClassVar[str] = "name"

    @property
    def values(self) -> np.ndarray:
        return np.arange(len(self.residuals))

    def format_value(self, value: Any) -> str:
        return self.formatter(value) if value >= 0 else UNDEFINED_TEXT


@dataclass
class SetValues(_BaseValues):
    """Sets of `member_names`, as bits. A transform lists the bits that each member is mapped to."""

    values: np.ndarray
    member_names: Sequence[str]
    transforms: Mapping[str, Sequence[int]] = field(default_factory=dict)
    upper_bounds: np.ndarray | None = None  # with the members that may be occluded
    member_values: np.ndarray | None = None  # in a set of numbers, the number that each member is
    domain: ClassVar[str] = "set"

    def count_levels(self, default: float, observed_count: int) -> float:
        return min(
            default, 2.0 ** max(2, int(np.bitwise_or.reduce(self.values[:observed_count])).bit_count())
        )

    def format_value(self, value: Any) -> str:
        if not all(self.member_names):
            return ""
        if value < 0:
            return UNDEFINED_TEXT
        return "{" + ", ".join(name for bit, name in enumerate(self.member_names) if value >> bit & 1) + "}"


class CollectionValues(SetValues):
    """Sets whose members are only roughly distinguished. They take set operations, but not constancy."""

    domain: ClassVar[str] = "collection"


class PoseValues(SetValues):
    """Sets of indistinguishable rotations and reflections. They take transforms, but no set operations."""

    domain: ClassVar[str] = "pose"


@dataclass
class BitmapValues(_BaseValues):
    """Images, as an object array of bitmaps."""

    values: np.ndarray
    transforms: Mapping[str, Callable[[Bitmap], Bitmap]] = field(default_factory=dict)
    domain: ClassVar[str] = "picture"


class RegisteredImageValues(BitmapValues):
    """Images that are registered to each other before they are compared."""

    domain: ClassVar[str] = "registered"


Values: TypeAlias = NumericValues | CategoricalValues | SetValues | BitmapValues
