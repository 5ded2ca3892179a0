"""The hypotheses of a Bongard problem, and the posterior over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ...engine.parser import Rule
from ...engine.scoring import apply_label_noise, normalize_log_odds, sum_log_odds

if TYPE_CHECKING:
    from ...engine.evaluator import Evaluator
    from .contrast import Contrast

MIN_RELATIVE_ODDS = 1e-3  # to the best hypothesis: a less probable one is not applied to the queries


class Hypothesis(Protocol):
    """A rule that should hold on the left and fail on the right."""

    @property
    def rule(self) -> Rule: ...

    @property
    def evidence(self) -> float:
        """The log odds against there being no rule, from the examples alone."""

    @property
    def probabilities(self) -> np.ndarray:
        """The probability that each panel, example or query, belongs on the left."""


@dataclass(eq=False)
class Statement:
    """A hypothesis that is a statement about one panel. `contrast` is what the right side has instead."""

    rule: Rule
    evidence: float
    evaluator: "Evaluator"
    noise_rate: float
    contrast: "Contrast | None" = None

    @cached_property
    def truth_values(self) -> np.ndarray:
        """Per panel; NaN where the statement does not apply."""
        return self.evaluator.evaluate_statement(self.rule.tree)

    @cached_property
    def probabilities(self) -> np.ndarray:
        return np.nan_to_num(apply_label_noise(self.truth_values, self.noise_rate), nan=0.5)


class BongardPosterior:
    """The `hypotheses` that the examples leave plausible, the most probable first."""

    def __init__(self, hypotheses: Sequence[Hypothesis]) -> None:
        ranked = sorted(hypotheses, key=lambda hypothesis: -hypothesis.evidence)
        self.hypotheses = [
            each for each in ranked if each.evidence >= ranked[0].evidence + np.log(MIN_RELATIVE_ODDS)
        ]
        log_odds = [hypothesis.evidence for hypothesis in self.hypotheses]
        self.evidence = sum_log_odds(log_odds)  # that there is some rule
        self.weights = normalize_log_odds(log_odds)  # given that one of them is true
