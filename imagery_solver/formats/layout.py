"""The options that override a problem's detected layout, and the result of loading a problem."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from ..errors import InputError
from ..problems import Problem

KINDS = ("matrix", "bongard", "odd")
ORDERS = ("rows", "columns")


@dataclass(frozen=True)
class LayoutOptions:
    """The parameters of `load` that override detection. None means detect. `page` counts from 1."""

    kind: str | None = None
    grid: tuple[int, int] | None = None
    order: str | None = None
    page: int | None = None

    def __post_init__(self) -> None:
        for name, value, allowed in (("kind", self.kind, KINDS), ("order", self.order, ORDERS)):
            if value is not None and value not in allowed:
                raise InputError(f"{name}={value!r} is invalid: expected one of {', '.join(allowed)}")
        if self.page is not None and not (isinstance(self.page, Integral) and self.page >= 1):
            raise InputError(f"page={self.page!r} is invalid: expected a page number from 1")


@dataclass(frozen=True)
class PanelBoxes:
    """An image, and the (left, top, right, bottom) of each panel cropped from it, by panel index."""

    pixels: np.ndarray
    boxes: Mapping[int, tuple[int, int, int, int]]


@dataclass(frozen=True)
class LoadedProblem:
    """A problem, with the `notes` and `panel_boxes` from which a user can verify how it was read."""

    problem: Problem
    notes: Sequence[str] = ()
    panel_boxes: Sequence[PanelBoxes] = ()
