"""A Bongard inference as a solution in words. The deciding hypothesis supplies every clause."""

from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np

from ..engine.parser import NO_RULE
from ..solutions import BongardSolution, Details, Finding
from ..solvers.bongard.inference import BongardInference
from .hypotheses import build_describer

MAX_ALTERNATIVE_COUNT = 4  # in the details; the explanation names only the first
MIN_ALTERNATIVE_ODDS = 0.2  # to the best hypothesis, for an alternative to be worth a sentence


class BongardExplainer:
    def __init__(self, inference: BongardInference) -> None:
        self.inference, self.hypotheses, self.example_count = (
            inference,
            inference.hypotheses,
            len(inference.is_positive),
        )
        self._get_describer = cache(
            lambda rank: build_describer(self.hypotheses[rank], inference.vocabulary, not inference.is_given)
        )

    def build_solution(self) -> BongardSolution:
        inference = self.inference
        probabilities = inference.probabilities.clip(1e-9, 1 - 1e-9)
        return BongardSolution(
            problem=inference.problem,
            labels=tuple((probabilities > 0.5).tolist()),
            probabilities=tuple(probabilities.tolist()),
            rule=self.hypotheses[0].rule if inference.has_rule else NO_RULE,
            status=inference.status,
            explanation=" ".join([*self._iterate_rule_sentences(), *self._verdicts]),
            evidence=inference.posterior.evidence if self.hypotheses else 0.0,
            margin=float(np.abs(np.log(probabilities / (1 - probabilities))).min())
            if len(probabilities)
            else 0.0,
            description_length=inference.vocabulary.compute_description_length(self.hypotheses[0].rule)
            if inference.has_rule
            else 0.0,
            _build_details=self._build_details,
        )

    def _format_sentence(self, name: str, **values: object) -> str:
        return self.inference.vocabulary.format_sentence(f"bongard_{name}", **values)

    def _describe_sides(self, rank: int) -> str:
        left, right = self._get_describer(rank).describe_sides()
        return self._format_sentence("sides", left=left, right=right)

    def _iterate_rule_sentences(self) -> Iterator[str]:
        inference, format_sentence = self.inference, self._format_sentence
        if not inference.has_rule:
            yield format_sentence("no_rule")
        if not self.hypotheses:
            return
        describer, is_found = self._get_describer(0), inference.has_rule and not inference.is_given
        if inference.has_rule:
            yield self._describe_sides(0)
        else:
            yield format_sentence(
                "nearest_miss", left=describer.describe_sides()[0], rule=self.hypotheses[0].rule
            )
        positive_count = len(inference.problem.positives)
        for index in inference.find_errors(self.hypotheses[0]):
            side, number = (
                ("Left", index + 1) if index < positive_count else ("Right", index - positive_count + 1)
            )
            yield format_sentence(
                "misperceived" if is_found else "misfit",
                side=side,
                number=number,
                reason=describer.describe_panel(index),
            )
        if is_found and inference.status == "no_rule":
            yield format_sentence("unsure")
        weights = inference.posterior.weights
        if is_found and inference.conflicting_rank is not None:
            yield format_sentence(
                "rival", left=self._get_describer(inference.conflicting_rank).describe_sides()[0]
            )
        elif is_found and len(weights) > 1 and weights[1] > MIN_ALTERNATIVE_ODDS * weights[0]:
            yield format_sentence("runner_up", left=self._get_describer(1).describe_sides()[0])

    @cached_property
    def _verdicts(self) -> list[str]:
        return list(map(self._describe_query, range(len(self.inference.problem.queries))))

    def _describe_query(self, query: int) -> str:
        """Say where a query goes, by the most probable hypothesis that sends it there."""
        inference = self.inference
        if not self.hypotheses:
            return self._format_sentence("unplaced", number=query + 1)
        is_left = inference.probabilities[query] > 0.5
        rank = int(np.argmax((inference.query_probabilities[:, query] > 0.5) == is_left))
        name = "outvoted" if rank else "query" if inference.has_rule else "guess"
        return self._format_sentence(
            "unfit" if query in inference.unfit_queries else name,
            number=query + 1,
            side="left" if is_left else "right",
            reason=self._get_describer(rank).describe_panel(self.example_count + query),
            rule=self.hypotheses[rank].rule,
        )

    def _build_finding(self, rank: int) -> Finding:
        hypothesis, describer = self.hypotheses[rank], self._get_describer(rank)
        values = list(map(describer.describe_panel, range(self.example_count)))
        holds = (hypothesis.probabilities[: self.example_count] > 0.5).tolist()
        return Finding(
            str(hypothesis.rule),
            self._describe_sides(rank),
            float(hypothesis.evidence),
            values,
            describer.draw_images(),
            holds,
        )

    def _build_details(self) -> Details:
        stated_count = int(self.inference.has_rule)
        findings = list(
            map(self._build_finding, range(min(len(self.hypotheses), stated_count + MAX_ALTERNATIVE_COUNT)))
        )
        marks = [
            self._get_describer(0).mark_panel(n) if self.hypotheses else ()
            for n in range(len(self.inference.panels))
        ]
        return Details(findings[:stated_count], findings[stated_count:], self._verdicts, marks)
