"""A generated matrix and its ground-truth rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from ...problems import MatrixProblem

Seed: TypeAlias = int | Sequence[int]


class TrueRule(NamedTuple):
    """`step` is a progression's step, or the sign of arithmetic (on positions: union or difference)."""

    component: str
    attribute: str
    relation: str
    step: int = 0
    direction: str = "rows"

    def __str__(self) -> str:
        step = f" {self.step:+d}" if self.step else ""
        return f"{self.component} {self.attribute}: {self.relation}{step} along {self.direction}"


@dataclass(frozen=True)
class GeneratedMatrix:
    """`panels` is uint8 (16, size, size): eight of context, then eight choices. `answer` counts from 0."""

    panels: np.ndarray
    answer: int
    rules: tuple[TrueRule, ...]
    annotations: Mapping[str, np.ndarray] = field(repr=False)
    # PGM's files hold the same bytes under the shape (size, size, 16).
    stored_shape: tuple[int, ...] = field(repr=False)

    @property
    def problem(self) -> MatrixProblem:
        return MatrixProblem(self.panels[:8], self.panels[8:])

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return the contents of its .npz file: the standard arrays, and the rules as text."""
        return {
            "image": self.panels.reshape(self.stored_shape),
            "target": np.array(self.answer),
            **self.annotations,
            "rules": np.array([str(rule) for rule in self.rules]),
        }
