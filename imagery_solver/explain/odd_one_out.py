"""An odd-one-out inference in words: what the other panels have in common, and the outlier lacks."""

from collections.abc import Iterator

import numpy as np

from ..engine.parser import NO_RULE
from ..solutions import Details, Finding, OddOneOutSolution, compute_margin
from ..solvers.odd_one_out import OddOneOutInference, OutlierHypothesis
from .features import FeatureWriter


class OddOneOutExplainer:
    def __init__(self, inference: OddOneOutInference) -> None:
        self.inference, self.problem, self.vocabulary = inference, inference.problem, inference.vocabulary
        self.writer = FeatureWriter(inference.enumerator, self.problem.is_inverted)

    def build_solution(self) -> OddOneOutSolution:
        inference, probabilities = self.inference, tuple(self.inference.posterior.probabilities.tolist())
        rule = inference.hypotheses[0].rule if inference.hypotheses else NO_RULE
        return OddOneOutSolution(
            problem=self.problem,
            answer=inference.posterior.best,
            probabilities=probabilities,
            status=inference.status,
            rule=rule,
            explanation=" ".join(self._iterate_sentences()),
            evidence=inference.evidence if inference.hypotheses else 0.0,
            margin=compute_margin(probabilities),
            description_length=self.vocabulary.compute_description_length(rule),
            _build_details=self._build_details,
        )

    def _iterate_sentences(self) -> Iterator[str]:
        inference, format_sentence = self.inference, self.vocabulary.format_sentence
        yield format_sentence(
            "odd_choice", label=self.problem.labels[inference.posterior.best], count=len(self.problem.panels)
        )
        yield (
            self._describe_hypothesis(inference.hypotheses[0])
            if inference.hypotheses
            else format_sentence("matrix_no_rule")
        )
        if inference.status == "ambiguous":
            second = int(np.argsort(-inference.posterior.probabilities, kind="stable")[1])
            for hypothesis in inference.posterior.list_hypotheses(second)[:1]:
                yield format_sentence(
                    "odd_alternative",
                    label=self.problem.labels[second],
                    rule=self._describe_hypothesis(hypothesis),
                )
        elif inference.status == "no_rule" and inference.hypotheses:
            yield format_sentence("odd_guess")

    def _describe_hypothesis(self, hypothesis: OutlierHypothesis) -> str:
        feature, outlier, format_sentence = (
            hypothesis.feature,
            hypothesis.outlier,
            self.vocabulary.format_sentence,
        )
        values, label = feature.values, self.problem.labels[outlier]
        inliers, own = (
            np.delete(values.values, outlier),
            self.writer.format_value(feature, values.values[outlier]),
        )
        texts = list(dict.fromkeys(self.writer.format_value(feature, value) for value in np.sort(inliers)))
        if not all([own, *texts]) or own in texts or (values.domain in ("name", "truth") and len(texts) > 1):
            return format_sentence("odd_differs", feature=self.writer.format_name(feature), label=label)
        if values.domain == "truth":
            common, own = (
                self.writer.format_fact(feature, value) for value in (inliers[0], values.values[outlier])
            )
            return format_sentence("odd_statement", common=common, own=own, label=label)
        common = texts[0] if len(texts) == 1 else f"{texts[0]} to {texts[-1]}"
        return format_sentence(
            "odd_value", feature=self.writer.format_name(feature), common=common, own=own, label=label
        )

    def _build_finding(self, hypothesis: OutlierHypothesis) -> Finding:
        feature = hypothesis.feature
        texts = [self.writer.format_value(feature, value) for value in feature.values.values]
        holds = [index != hypothesis.outlier for index in range(len(texts))]
        return Finding(
            str(hypothesis.rule),
            self._describe_hypothesis(hypothesis),
            hypothesis.evidence,
            texts if all(texts) else (),
            (),
            holds,
        )

    def _build_details(self) -> Details:
        hypotheses, indices = self.inference.hypotheses, range(len(self.problem.panels))
        findings, best = list(map(self._build_finding, hypotheses)), self.inference.posterior.best
        verdicts = [
            self.vocabulary.get_sentence("odd_verdict" if index == best else "odd_inlier")
            for index in indices
        ]
        marks = [
            self.writer.mark_features([each.feature for each in hypotheses[:1]], index) for index in indices
        ]
        return Details(findings[:1], findings[1:], verdicts, marks)
