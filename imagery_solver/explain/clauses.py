"""One clause of a matrix's rule in English, with the values that show it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from math import isfinite
from typing import Any

from ..engine.constraints import ROLE_ORDERS
from ..engine.enumeration import FeatureEnumerator
from ..engine.vocabulary import fill_template
from ..imagery.points import compute_angle_difference
from ..predicates.values import NumericValues
from ..solvers.matrix.posterior import MIN_FIT, Clause
from .appearance import is_shade
from .features import FeatureWriter, join_words

MAX_STEP_VARIATION = 0.4  # of the mean step: more uneven steps are stated without an amount
MIN_VISIBLE_STEP = 1.5  # tolerances
ORDINALS = ("first", "second", "third")


class ClauseWriter(FeatureWriter):
    """Writes clauses, in which the missing cell has the values of candidate number `answer` if that fits."""

    def __init__(self, enumerator: FeatureEnumerator, is_inverted: bool, answer: int) -> None:
        super().__init__(enumerator, is_inverted)
        self.answer, self.observed_count = answer, enumerator.panels.observed_count

    def get_missing_value(self, clause: Clause) -> Any:
        is_satisfied = len(clause.fits) and clause.fits.item(self.answer) > MIN_FIT
        return (
            clause.feature.values.values.item(self.observed_count + self.answer)
            if is_satisfied
            else clause.predicted
        )

    def list_line_values(self, clause: Clause) -> list[Any]:
        """Return the values along the incomplete line, in the order of the relation's roles."""
        get_value = clause.feature.values.values.item
        return [
            self.get_missing_value(clause) if n == self.observed_count else get_value(n)
            for n in clause.constraint.line
        ]

    def format_sentences(self, clauses: Sequence[Clause]) -> list[str]:
        """Return one sentence for each direction."""
        clauses_by_direction: dict[str, list[Clause]] = defaultdict(list)
        for clause in clauses:
            clauses_by_direction[self.format_direction(clause)].append(clause)
        return [
            f"{direction}: {'; '.join(self._format_phrases(members))}."
            for direction, members in clauses_by_direction.items()
        ]

    def format_direction(self, clause: Clause) -> str:
        return (
            self.vocabulary.get_sentence("matrix_everywhere")
            if self._is_uniform(clause)
            else clause.constraint.direction["says"]
        )

    def _is_uniform(self, clause: Clause) -> bool:
        """Return whether a composed feature reads the same in every cell."""
        values = clause.feature.values
        if clause.feature.layer or clause.constraint.relation.name != "constant":
            return False
        cells = [*values.values[: self.observed_count], self.get_missing_value(clause)]
        return len(set(map(values.format_value, cells))) == 1

    def _format_phrases(self, clauses: Sequence[Clause]) -> list[str]:
        """Merge the attributes of one layer that follow a relation with a plural template."""
        groups: dict[object, list[Clause]] = defaultdict(list)
        for clause in clauses:
            template = clause.feature.layer and clause.constraint.relation.get("says_of_several")
            groups[(clause.feature.layer, template) if template else clause].append(clause)
        phrases = []
        for members in groups.values():
            if len(members) > 1 and (layer := members[0].feature.layer):
                nouns = join_words(
                    [clause.feature.attribute["noun"] for clause in members if clause.feature.attribute]
                )
                phrases.append(
                    fill_template(
                        members[0].constraint.relation["says_of_several"],
                        it=self.format_possessive(layer, nouns),
                    )
                )
            else:
                phrases.append(self.format_phrase(members[0]))
        return phrases

    def format_phrase(self, clause: Clause) -> str:
        feature, constraint, values = clause.feature, clause.constraint, self.list_line_values(clause)
        if self._is_uniform(clause):
            return self.format_fact(feature, values[0])
        texts, name = [self.format_value(feature, value) for value in values], self.format_name(feature)
        template = constraint.relation["says"]
        if is_shade(feature) and feature.layer and constraint.relation.get("arithmetic"):
            noun = self.vocabulary.get_sentence("matrix_lightness" if self.is_inverted else "matrix_darkness")
            texts, name = (
                [f"{value / 255:.0%}" for value in values],
                self.format_possessive(feature.layer, noun),
            )
        if not feature.layer and "({" not in template:
            template += " ({values})"
        is_flat = len(set(texts)) == 1 and not constraint.relation.get("arithmetic")
        if not all(texts) or is_flat:
            template = template.replace(" ({values})", "")
        if "{step}" in template:
            template = fill_template(template, step=self._format_step(clause, values))
        if clause.transform_name:
            template = fill_template(template, move=self.vocabulary["moves"][clause.transform_name]["says"])
        roles = [ORDINALS[index] for index in ROLE_ORDERS[constraint.order]]
        if constraint.order and "{third}" not in template:
            template += self.vocabulary.format_sentence("matrix_order", order=join_words(roles))
        operands = "the first two" if not constraint.order else "the other two"
        in_reading_order = (
            [texts[index] for index in ROLE_ORDERS[constraint.order]] if constraint.order else texts
        )
        slots = dict(zip(ORDINALS, roles)) | dict(zip("abc", texts))
        return fill_template(
            template,
            it=name,
            values=", ".join(in_reading_order),
            operands=operands,
            **slots,
        )

    def _format_step(self, clause: Clause, values: Sequence[float]) -> str:
        measured, attribute = clause.feature.values, clause.feature.attribute
        assert isinstance(measured, NumericValues)
        steps = [
            compute_angle_difference(a, b, measured.period) if measured.period else b - a
            for a, b in pairwise(values)
        ]
        step = sum(steps) / len(steps) if isfinite(sum(steps)) else 0
        if abs(step) < MIN_VISIBLE_STEP * measured.tolerance:
            return self.vocabulary.get_sentence("matrix_flat")
        is_rising = (step >= 0) != (self.is_inverted and is_shade(clause.feature))
        field, count = "rises" if is_rising else "falls", round(abs(step))
        sides = self.vocabulary.format_sentence(
            {1: "matrix_one_side", 2: "matrix_two_sides"}.get(count, "matrix_sides"), count=count
        )
        template = (attribute and attribute.get(field)) or self.vocabulary.get_sentence(f"matrix_{field}")
        if "{sides}" in template and "circle" in map(measured.format_value, values):
            return self.vocabulary.format_sentence(f"matrix_rounder_{field}")
        if max(steps) - min(steps) > MAX_STEP_VARIATION * abs(step):
            template = template.replace(" by {amount}", "").replace(" {amount}", "").replace(" evenly", "")
        is_exact = len({measured.format_value(abs(each)) for each in steps}) == 1
        return fill_template(
            template, amount=f"{'' if is_exact else 'about '}{measured.format_value(abs(step))}", sides=sides
        )
