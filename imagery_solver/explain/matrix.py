"""A matrix inference in words: the answer, its rule, and what is wrong with each other choice."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ..solutions import Details, MatrixSolution, compute_margin
from ..solvers.matrix.inference import MatrixInference
from ..solvers.matrix.posterior import MIN_FIT, Clause
from .clauses import ClauseWriter
from .features import join_words

MIN_TIED_ODDS = 0.2  # to the best choice


def _is_subtle(clause: Clause) -> bool:
    return bool(clause.feature.attribute and clause.feature.attribute.get("subtle"))


class MatrixExplainer:
    def __init__(self, inference: MatrixInference) -> None:
        self.inference, self.problem, self.vocabulary = inference, inference.problem, inference.vocabulary
        self.posterior, self.clauses = inference.result.posterior, inference.result.clauses
        self.answer = self.posterior.best or 0
        self.writer = ClauseWriter(inference.result.enumerator, self.problem.is_inverted, self.answer)

    def build_solution(self) -> MatrixSolution:
        inference, has_choices = self.inference, bool(self.problem.choices)
        probabilities = tuple(self.posterior.probabilities) if has_choices else ()
        return MatrixSolution(
            problem=self.problem,
            answer=self.answer if has_choices else None,
            probabilities=probabilities,
            status=inference.status,
            rule=inference.result.rule,
            explanation=" ".join(self._iterate_sentences()),
            evidence=inference.evidence,
            margin=compute_margin(probabilities),
            description_length=sum(clause.cost for clause in self.clauses),
            _build_details=self._build_details,
            _draw_cell=lambda: inference.drawing.copy(),
        )

    def _build_details(self) -> Details:
        from .matrix_details import build_matrix_details  # slow to import, and seldom needed

        return build_matrix_details(
            self.inference, self.writer, list(map(self._describe_choice, range(len(self.problem.choices))))
        )

    def _iterate_sentences(self) -> Iterator[str]:
        inference, format_sentence = self.inference, self.vocabulary.format_sentence
        yield self._format_headline()
        if not self.clauses:
            yield format_sentence("matrix_no_rule")
            return
        refuted = [
            clause for clause in self.clauses if inference.given is not None and clause.violating_panels
        ]
        yield from map(self._format_refutation, refuted)
        yield from self.writer.format_sentences([clause for clause in self.clauses if clause not in refuted])
        if self.problem.choices and (faults := self._format_faults()):
            yield faults[0].upper() + faults[1:] + "."
        if inference.status != "solved":
            yield self._format_caveat()

    def _format_headline(self) -> str:
        problem, format_sentence = self.problem, self.vocabulary.format_sentence
        if not problem.choices:
            return format_sentence("matrix_drawn")
        if self.inference.status == "no_choice_fits" and problem.none_label:
            return format_sentence("matrix_none_choice", label=problem.none_label)
        label = problem.labels[self.answer]
        name = "matrix_choice" if problem.has_default_labels else "matrix_labelled_choice"
        return format_sentence(name, number=label, count=len(problem.choices))

    def _format_caveat(self) -> str:
        inference, format_sentence, labels = (
            self.inference,
            self.vocabulary.format_sentence,
            self.problem.labels,
        )
        if self.problem.choices and inference.given is None and (clause := inference.unsatisfied_clause):
            slots = {
                "direction": self.writer.format_direction(clause),
                "what": self.writer.format_phrase(clause),
            }
            if not (fitting := [label for label, fit in zip(labels, clause.fits) if fit > MIN_FIT]):
                return format_sentence("matrix_unkept", **slots)
            return format_sentence(
                "matrix_conflict" if inference.status == "ambiguous" else "matrix_unkept_together",
                choices=join_words(fitting),
                **slots,
            )
        if self.problem.choices and len(self._tied_choices) > 1:
            tie = format_sentence(
                "matrix_tie", choices=join_words([labels[index] for index in self._tied_choices])
            )
            return " ".join([*self._iterate_alternative_rule(), tie])
        return format_sentence("matrix_unsure")

    def _iterate_alternative_rule(self) -> Iterator[str]:
        """Yield the strongest rule that the second choice satisfies and the answer violates, if any."""
        second = max(set(self._tied_choices) - {self.answer}, key=self.posterior.probabilities.__getitem__)
        clauses = [
            clause
            for clause in self.posterior.list_clauses(second)
            if clause.fits.item(self.answer) <= MIN_FIT
        ]
        if clauses and self.inference.status == "ambiguous":
            clause = max(clauses, key=lambda each: each.evidence + each.log_gain)
            writer = ClauseWriter(self.inference.result.enumerator, self.problem.is_inverted, second)
            yield self.vocabulary.format_sentence(
                "matrix_conflict",
                choices=self.problem.labels[second],
                direction=writer.format_direction(clause),
                what=writer.format_phrase(clause),
            )

    @cached_property
    def _tied_choices(self) -> list[int]:
        probabilities = self.posterior.probabilities
        return [
            index
            for index, each in enumerate(probabilities)
            if each >= MIN_TIED_ODDS * probabilities[self.answer]
        ]

    def _format_refutation(self, clause: Clause) -> str:
        numbers = [self.inference.grid.get_cell_number(index) + 1 for index in clause.violating_panels]
        return self.vocabulary.format_sentence(
            "matrix_broken" if len(numbers) == 1 else "matrix_broken_often",
            direction=clause.constraint.direction["says"],
            what=self.writer.format_phrase(clause),
            cells=join_words(numbers),
        )

    @cached_property
    def _violations(self) -> list[list[Clause]]:
        """Per choice: the clauses that it violates or, if there are none, those that it fits poorly."""
        return [
            sorted((clause for clause, fit in zip(self.clauses, fits) if fit <= MIN_FIT), key=_is_subtle)
            or [
                clause
                for clause in self.clauses
                if choice != self.answer and clause.find_eliminated(self.answer)[choice]
            ]
            for choice, fits in enumerate(zip(*(clause.fits.tolist() for clause in self.clauses)))
        ]

    def _format_fault(self, clause: Clause) -> str:
        """Return "the wrong size", which names the layer too if the rule has several."""
        feature, format_sentence = clause.feature, self.vocabulary.format_sentence
        if feature.values.domain == "truth":
            holds = self.writer.get_missing_value(clause) > 0.5
            return format_sentence("matrix_fault_truth", clause=self.writer.format_clause(feature, not holds))
        if not (feature.layer and feature.attribute):
            return format_sentence("matrix_fault_composed", feature=self.writer.format_name(feature))
        is_only_layer = all(other.feature.layer is feature.layer for other in self.clauses)
        return format_sentence(
            "matrix_fault" if is_only_layer else "matrix_fault_of",
            attribute=feature.attribute["noun"],
            layer=self.writer.format_layer(feature.layer),
        )

    def _format_faults(self) -> str:
        labels_by_clause: dict[Clause, list[str]] = defaultdict(list)
        for index, (label, violations) in enumerate(zip(self.problem.labels, self._violations)):
            if violations and (self.inference.status == "solved" or index not in self._tied_choices):
                labels_by_clause[violations[0]].append(label)
        return "; ".join(
            self.vocabulary.format_sentence(
                "matrix_choices_have" if len(labels) > 1 else "matrix_choice_has",
                choices=join_words(labels),
                fault=self._format_fault(clause),
            )
            for clause, labels in labels_by_clause.items()
        )

    def _describe_choice(self, index: int) -> str:
        if self.clauses and (faults := list(map(self._format_fault, self._violations[index]))):
            return self.vocabulary.format_sentence("matrix_verdict", faults=join_words(faults))
        return self.vocabulary.get_sentence("matrix_fits" if self.clauses else "matrix_no_rule")
