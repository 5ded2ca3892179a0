"""What solving returns: the answer, its status, the rule, and the reasons in words and in parts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib import import_module
from math import log
from os import PathLike
from typing import Any, Literal

import numpy as np

from .engine.parser import Rule
from .problems import BongardProblem, MatrixProblem, OddOneOutProblem

Status = Literal["solved", "ambiguous", "no_choice_fits", "no_rule"]


@dataclass(frozen=True)
class Mark:
    """Something perceived in a panel: `points` of shape (N, 2) as (x, y) pixels, and its label."""

    points: np.ndarray
    closed: bool
    label: str = ""


@dataclass(frozen=True)
class Finding:
    """One clause of a rule, with its support."""

    rule: str
    sentence: str
    evidence: float  # log odds against there being no rule, in nats
    # One per example panel: a matrix's context and then the prediction, a Bongard problem's positives and
    # then its negatives, or the panels of an odd-one-out problem.
    values: Sequence[str] = ()
    # Captioned uint8 images, such as the overlay behind a rule on images.
    pictures: Sequence[tuple[str, np.ndarray]] = ()
    # Whether the rule holds in each example panel. It holds in a cell that it does not predict.
    holds: Sequence[bool] = ()


@dataclass(frozen=True)
class Details:
    """The reasoning in parts, for reports."""

    findings: Sequence[Finding]
    runners_up: Sequence[Finding]
    verdicts: Sequence[str]  # one per choice, query or panel: why it fits or fails
    marks: Sequence[Sequence[Mark]]  # one per panel: context then choices, or positives, negatives, queries


def compute_margin(probabilities: Sequence[float]) -> float:
    """Return the log odds of the greatest of `probabilities` over the second, if there is one, or 0."""
    first, second, *_ = sorted(probabilities, reverse=True) if len(probabilities) > 1 else (1, 1)
    return log(first / max(second, 1e-30))


@dataclass(frozen=True, kw_only=True)
class Solution:
    """What every solution has. `evidence`, `margin` and `description_length` are in nats."""

    rule: Rule
    explanation: str
    status: Status
    probabilities: tuple[float, ...]
    evidence: float = 0.0  # the log odds of the rule against there being none
    margin: float = 0.0  # the log odds of the answer over the next one
    description_length: float = 0.0  # the rule's negative log prior
    _build_details: Callable[[], Details] = field(repr=False, compare=False)
    _solve_again: Callable[[], Any] | None = field(default=None, repr=False, compare=False)

    def __getstate__(self) -> dict[str, Any]:
        """Omit the solver's state. A copy solves again if its details are requested."""
        return vars(self) | {"_build_details": partial(_recompute_details, self._solve_again)}

    @property
    def confident(self) -> bool:
        return self.status == "solved"

    @cached_property
    def details(self) -> Details:
        """The reasoning in parts, computed on first use."""
        return self._build_details()

    def report(self, path: str | PathLike[str], title: str = "") -> None:
        """Write the reasoning to `path`, as a self-contained page (.html) or as a figure (.png)."""
        _load_report_module().write_report(self, path, title)

    def _repr_html_(self) -> str:
        return _load_report_module().render_report(self, is_embedded=True)

    def as_dict(self) -> dict[str, Any]:
        """Return the fields of `solve --json`."""
        return {
            "probabilities": list(self.probabilities),
            "status": self.status,
            "confident": self.confident,
            "rule": str(self.rule),
            "explanation": self.explanation,
        }


@dataclass(frozen=True, kw_only=True)
class MatrixSolution(Solution):
    """`answer` is an index from 0, is the best guess whatever the status, and is None without choices."""

    problem: MatrixProblem
    answer: int | None
    _draw_cell: Callable[[], np.ndarray] = field(repr=False, compare=False)

    @property
    def label(self) -> str | None:
        """The answer as the sheet prints it.

        If no choice fits, that of "none of these" where there is one.
        """
        if self.status == "no_choice_fits" and self.problem.none_label:
            return self.problem.none_label
        return None if self.answer is None else self.problem.labels[self.answer]

    def draw(self) -> np.ndarray:
        """Return the missing panel as a uint8 array, rendered from the context alone."""
        return self._draw_cell()

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_draw_cell": partial(_recompute_drawing, self._solve_again)}

    def as_dict(self) -> dict[str, Any]:
        return {"answer": self.answer, "label": self.label, **super().as_dict()}


@dataclass(frozen=True, kw_only=True)
class BongardSolution(Solution):
    """`labels` is True for each query that goes with the positives; `probabilities` are those of True."""

    problem: BongardProblem
    labels: tuple[bool, ...]

    def as_dict(self) -> dict[str, Any]:
        return {"labels": list(self.labels), **super().as_dict()}


@dataclass(frozen=True, kw_only=True)
class OddOneOutSolution(Solution):
    """`answer` is the index, from 0, of the odd panel. It is the best guess whatever the status."""

    problem: OddOneOutProblem
    answer: int

    @property
    def label(self) -> str:
        """The answer as the sheet prints it."""
        return self.problem.labels[self.answer]

    def as_dict(self) -> dict[str, Any]:
        return {"answer": self.answer, "label": self.label, **super().as_dict()}


AnySolution = MatrixSolution | BongardSolution | OddOneOutSolution


def _load_report_module() -> Any:
    """The report renderer depends on this module, so it is loaded by name, as a plug-in."""
    return import_module(".explain.report", __package__)


def _recompute_details(solve: Any) -> Details:
    return solve().details


def _recompute_drawing(solve: Any) -> np.ndarray:
    return solve().draw()
