"""The hypothesis that the left's panels all show the same figures, up to rotation and scale.

Its feature is a panel's distance to the nearest other example on the left.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from ...engine.parser import Rule
from ...engine.scoring import apply_label_noise, score_classification
from ...engine.vocabulary import Vocabulary
from ...perception.line_drawings import trace_sketch
from ...perception.point_clouds import get_contour_clouds, get_stroke_clouds
from ...perception.prototypes import CloudGetter, Match, Prototype
from ...perception.readings import Panel

MAX_ELEMENTARY_STROKE_COUNT = 6  # one plain figure of so few strokes may well have a name


@dataclass(frozen=True)
class Criterion:
    """One sense of "the same": its `rule`, the point clouds that it compares, and whether styles count."""

    name: str
    rule: Rule
    get_clouds: CloudGetter
    uses_styles: bool = False


# By segmentation, the strictest first.
CRITERIA = {
    "stroke_clouds": (
        Criterion("same_styles", Rule("same_figures and same_styles"), get_stroke_clouds, uses_styles=True),
        Criterion("same_figures", Rule("same_figures"), get_stroke_clouds),
    ),
    "contour_clouds": (Criterion("same_ink", Rule("same_ink"), get_contour_clouds),),
}


def _count_styles(panels: Sequence[Panel]) -> int:
    return len({stroke.style for panel in panels for stroke in panel.get_cached(trace_sketch).strokes})


class SameFigures:
    """`panels` are the examples, which `is_positive` labels, followed by the queries."""

    def __init__(
        self, criterion: Criterion, panels: Sequence[Panel], is_positive: np.ndarray, vocabulary: Vocabulary
    ) -> None:
        self.criterion, self.rule, self.panels, self.is_positive = (
            criterion,
            criterion.rule,
            panels,
            is_positive,
        )
        self.examples, self._get_prior = panels[: len(is_positive)], vocabulary.get_prior
        self.prototype = Prototype(panels[: is_positive.sum()], criterion.get_clouds, criterion.uses_styles)

    @cached_property
    def _example_matches(self) -> list[Match]:
        return self.prototype.match_panels(self.examples)

    def _compute_log_distances(self, matches: Sequence[Match]) -> np.ndarray:
        return np.log(np.add([match.distance for match in matches], self._get_prior("finest_mismatch")))

    @cached_property
    def _threshold(self) -> float:
        """The log distance between the left's mean and the right's nearest two, within fixed bounds."""
        distances = self._compute_log_distances(self._example_matches)
        left, right = distances[self.is_positive].mean(), np.sort(distances[~self.is_positive])[:2].mean()
        styled = (
            "styled_" if self.criterion.uses_styles and _count_styles(self.prototype.positives) > 1 else ""
        )
        threshold = left + self._get_prior(f"{styled}border_toward_right") * (right - left)
        return float(
            np.clip(
                threshold,
                log(self._get_prior("lowest_border")),
                log(self._get_prior(f"highest_{styled}border")),
            )
        )

    def _classify_matches(self, matches: Sequence[Match]) -> np.ndarray:
        logits = self._get_prior("border_sharpness") * (
            self._threshold - self._compute_log_distances(matches)
        )
        return apply_label_noise((1 + np.tanh(logits / 2)) / 2, self._get_prior("misread_figure"))

    @cached_property
    def _example_probabilities(self) -> np.ndarray:
        return self._classify_matches(self._example_matches)

    @cached_property
    def probabilities(self) -> np.ndarray:
        examples = self._example_probabilities
        return np.append(
            examples, self._classify_matches(self.prototype.match_panels(self.panels[len(examples) :]))
        )

    @property
    def is_consistent(self) -> bool:
        return bool(np.array_equal(self._example_probabilities > 0.5, self.is_positive))

    @cached_property
    def evidence(self) -> float:
        """The sides are separated, and without the rule each repetition of the figures is a coincidence."""
        separation = score_classification(self._example_probabilities, self.is_positive)
        return separation + self._score_repetitions() + log(self._get_prior(f"{self.criterion.name}_rule"))

    def _score_repetitions(self) -> float:
        get_prior, is_positive, name = self._get_prior, self.is_positive, "alike_outlines"
        if self.criterion.get_clouds is get_stroke_clouds:
            name = "alike_patterned" if _count_styles(self.examples) > 1 else "alike_plain"
            stroke_count = np.median(
                [len(panel.get_cached(trace_sketch).strokes) for panel in self.prototype.positives]
            )
            if name == "alike_plain" and stroke_count <= MAX_ELEMENTARY_STROKE_COUNT:
                return 0.0  # a rule that names the shape explains its repetition as well
        distances = np.array([match.median_distance for match in self._example_matches]) + get_prior(
            "finest_mismatch"
        )
        ratios = (get_prior(name) / distances) ** get_prior("figure_freedoms")
        # Figures that the right repeats too are no sign of a rule, unless their styles differ.
        is_repeated = self._example_probabilities > 0.5 if self.criterion.uses_styles else ratios > 1
        null_probability = max(
            get_prior(f"{self.criterion.name}_by_chance"), is_repeated[~is_positive].mean()
        )
        log_ratios = np.log(ratios[is_positive].clip(get_prior("misread_figure"), 1 / null_probability))
        return float(log_ratios.sum() - log_ratios.mean())  # the first panel repeats nothing


def propose_same_figures(
    segmentation_name: str, panels: Sequence[Panel], is_positive: np.ndarray, vocabulary: Vocabulary
) -> Iterator[SameFigures]:
    """Yield the plausible hypotheses of a segmentation.

    A looser criterion is tried only if the stricter errs.
    """
    for criterion in CRITERIA.get(segmentation_name, ()):
        if criterion.name in vocabulary.excluded_names or (
            criterion.uses_styles and _count_styles(panels[: len(is_positive)]) == 1
        ):
            continue
        hypothesis = SameFigures(criterion, panels, is_positive, vocabulary)
        if hypothesis.prototype.is_plausible:
            yield hypothesis
            if hypothesis.is_consistent:
                return


def find_criterion(rule: Rule) -> Criterion | None:
    """Return the criterion that `rule` states, if it states one."""
    criteria = (criterion for group in CRITERIA.values() for criterion in group)
    return next(
        (each for each in criteria if set(rule.clauses()) in ({Rule(each.name)}, set(each.rule.clauses()))),
        None,
    )
