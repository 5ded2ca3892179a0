"""One Bongard hypothesis in words and marks: what each side has, and why a panel belongs where it does."""

import ast
from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from ..engine.vocabulary import Vocabulary
from ..imagery.points import to_xy
from ..perception.line_drawings import get_stroke_number
from ..perception.point_clouds import get_stroke_clouds
from ..perception.prototypes import MAX_FIGURE_COUNT
from ..predicates.primitives import Numbers
from ..solutions import Mark
from ..solvers.bongard.hypotheses import Hypothesis, Statement
from ..solvers.bongard.same_figures import SameFigures
from .marks import mark_sets, mark_strokes
from .stroke_differences import find_difference

OVERLAY_SIDE, OVERLAY_SPREAD_COUNT = 256, 5  # the image of registered figures: pixels, and spreads across
ANGLE_STEP = 5  # degrees to which explanations round


class StatementDescriber:
    """Describes a `statement`. If `is_specific`, its sets get the most specific name that fits."""

    def __init__(self, statement: Statement, is_specific: bool) -> None:
        from .statements import StatementWriter  # it loads every measurement

        self.statement, self.evaluator, self.vocabulary = (
            statement,
            statement.evaluator,
            statement.evaluator.vocabulary,
        )
        self.writer, self.side_writer = (
            StatementWriter(self.evaluator),
            StatementWriter(self.evaluator, is_specific),
        )

    @cached_property
    def _is_of_drawing(self) -> bool:
        return bool(self.writer.list_drawing_predicates(self.statement.rule.tree))

    def describe_sides(self) -> tuple[str, str]:
        tree, contrast, format_clause = (
            self.statement.rule.tree,
            self.statement.contrast,
            self.side_writer.format_clause,
        )
        right = format_clause(tree, False)
        if contrast:
            opposite = format_clause(contrast.statement)
            right = (
                opposite
                if contrast.is_exact
                else self.vocabulary.format_sentence("scene_nearly", denial=right, contrast=opposite)
            )
        return format_clause(tree), right

    def describe_panel(self, index: int) -> str:
        tree, truth_value = self.statement.rule.tree, self.statement.truth_values[index]
        if np.isnan(truth_value):
            return self.vocabulary.get_sentence("scene_undefined")
        if self._is_of_drawing:
            return self._describe_drawing(index)
        values = [
            self.vocabulary.format_sentence(
                "scene_value", amount=self.writer.format_number(node), value=f"{numbers.values[index]:.3g}"
            )
            for node in ((tree.left, *tree.comparators) if isinstance(tree, ast.Compare) else ())
            if isinstance(numbers := self.evaluator.evaluate_node(node), Numbers)
        ]
        return " and ".join(values) or self.writer.format_clause(tree, truth_value > 0.5)

    def _describe_drawing(self, index: int) -> str:
        predicates: dict[bool, list[str]] = {True: [], False: []}
        for clause in self.statement.rule.clauses():
            holds = bool(self.evaluator.evaluate_statement(clause.tree)[index] > 0.5)
            [predicate] = self.writer.list_drawing_predicates(clause.tree, holds)
            predicates[holds].append(predicate + self._describe_line_count(min(clause.names), index))
        return "it " + " but ".join(" and ".join(part) for part in predicates.values() if part)

    def _describe_line_count(self, name: str, index: int) -> str:
        """For a concept that counts lines, say how junctions must be treated for it to hold, or give the
        count.
        """
        if not {"fewest_lines", "most_lines"} <= self.vocabulary["concepts"][name].names:
            return ""
        table = self.evaluator.tables.get_objects("drawings")
        joined, split = table["fewest_lines"], table["most_lines"]
        minimum, maximum = (int(np.nan_to_num(counts[index, 0])) for counts in (joined, split))
        if table[name][index, 0] <= 0.5:
            sentence = "lines_counted" if minimum == maximum else "lines_range"
        elif minimum == maximum:
            return ""
        elif table.with_bindings(most_lines=joined)[name][index, 0] > 0.5:
            sentence = "lines_whole"
        else:
            sentence = (
                "lines_cut"
                if table.with_bindings(fewest_lines=split)[name][index, 0] > 0.5
                else "lines_partly_cut"
            )
        return f" ({self.vocabulary.format_sentence(sentence, fewest=minimum, most=maximum)})"

    def mark_panel(self, index: int) -> Sequence[Mark]:
        if self._is_of_drawing:
            return mark_strokes(self.evaluator.tables.panels.originals[index])
        return mark_sets([self.statement.rule.tree], self.evaluator, index)

    def draw_images(self) -> list[tuple[str, np.ndarray]]:
        return []


class SameFiguresDescriber:
    def __init__(self, hypothesis: SameFigures, vocabulary: Vocabulary) -> None:
        self.hypothesis, self.vocabulary = hypothesis, vocabulary
        self.criterion, self.prototype = hypothesis.criterion, hypothesis.prototype

    def _format_sentence(self, name: str, **values: object) -> str:
        count = self.prototype.figure_count
        figures = self.vocabulary.format_sentence(
            "figure_noun" if count == 1 else "figures_noun", count=count
        )
        return self.vocabulary.format_sentence(name, figures=figures, **values)

    def describe_sides(self) -> tuple[str, str]:
        return self._format_sentence(self.criterion.name), self._format_sentence(f"not_{self.criterion.name}")

    def describe_panel(self, index: int) -> str:
        panel, format_sentence = self.hypothesis.panels[index], self._format_sentence
        is_positive = self.hypothesis.probabilities[index] > 0.5
        [match] = self.prototype.match_panels([panel])
        if is_positive:
            return format_sentence(f"matches_{self.criterion.name}", example=match.example_index + 1)
        if (count := len(self.criterion.get_clouds(panel, None))) != self.prototype.figure_count:
            return format_sentence("differs_in_count", found=count, wanted=self.prototype.figure_count)
        if not match.pairs:
            return format_sentence("not_comparable", most=MAX_FIGURE_COUNT)
        slots: dict[str, object] = {"figure": format_sentence("its_figure" if count == 1 else "one_figure")}
        if not match.pairs[0][0].strokes:
            return format_sentence("differs_in_outline", **slots)
        difference = find_difference(*match.pairs[0], self.criterion.uses_styles)
        if actual := difference.actual:
            slots |= {
                "number": get_stroke_number(panel, actual),
                "found": format_sentence(f"style_{actual.style}"),
            }
        if expected := difference.expected:
            slots |= {
                "wanted": format_sentence(f"style_{expected.style}"),
                "stroke": format_sentence("an_arc" if expected.sweep else "a_line"),
            }
        return format_sentence(
            f"differs_in_{difference.kind}",
            degrees=ANGLE_STEP * round(difference.degrees / ANGLE_STEP),
            **slots,
        )

    def mark_panel(self, index: int) -> Sequence[Mark]:
        panel = self.hypothesis.panels[index]
        if self.criterion.get_clouds is get_stroke_clouds:
            return mark_strokes(panel)
        return [Mark(to_xy(cloud.points), closed=False) for cloud in self.prototype.get_clouds(panel)]

    def draw_images(self) -> list[tuple[str, np.ndarray]]:
        """Return each figure of the left side with all its copies registered on one another."""
        canvases = np.full((self.prototype.figure_count, OVERLAY_SIDE, OVERLAY_SIDE), 255, np.uint8)
        for panel in self.prototype.positives:
            for canvas, points in zip(canvases, self.prototype.get_registered_points(panel)):
                for centre in (
                    np.rint(to_xy(points) * OVERLAY_SIDE / OVERLAY_SPREAD_COUNT + OVERLAY_SIDE / 2)
                    .astype(int)
                    .tolist()
                ):
                    cv2.circle(canvas, centre, 1, 0, cv2.FILLED, cv2.LINE_AA)
        return [
            (self._format_sentence("figures_laid", number=n), canvas) for n, canvas in enumerate(canvases, 1)
        ]


def build_describer(
    hypothesis: Hypothesis, vocabulary: Vocabulary, is_specific: bool
) -> StatementDescriber | SameFiguresDescriber:
    if isinstance(hypothesis, Statement):
        return StatementDescriber(hypothesis, is_specific)
    assert isinstance(hypothesis, SameFigures)
    return SameFiguresDescriber(hypothesis, vocabulary)
