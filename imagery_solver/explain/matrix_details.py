"""A matrix's reasoning in parts, for reports: values by cell, overlays of images, and what was perceived."""

from collections.abc import Iterator
from string import ascii_uppercase

import numpy as np

from ..imagery.similarity import jaccard, modified_hausdorff
from ..predicates.values import UNDEFINED_TEXT, BitmapValues
from ..solutions import Details, Finding
from ..solvers.matrix.inference import MatrixInference
from ..solvers.matrix.posterior import Clause
from .clauses import ClauseWriter

MAX_ALTERNATIVE_COUNT = 3
FIRST_COLOUR, SECOND_COLOUR = (
    (0, 114, 178),
    (245, 180, 70),
)  # dark and light, so that they differ in print too


def build_matrix_details(inference: MatrixInference, writer: ClauseWriter, verdicts: list[str]) -> Details:
    clauses, problem = inference.result.clauses, inference.problem
    stated = {clause.feature for clause in clauses}
    # An unstated clause with more evidence than the rule only restates it, and is no alternative.
    limit = max((clause.evidence for clause in clauses), default=np.inf)
    others = [
        each
        for each in inference.result.posterior.list_clauses(None)
        if each.feature not in stated and each.evidence <= limit
    ]
    others.sort(key=lambda clause: -clause.evidence)
    features = [clause.feature for clause in clauses]
    return Details(
        findings=[_build_finding(clause, inference, writer) for clause in clauses],
        runners_up=[_build_finding(clause, inference, writer) for clause in others[:MAX_ALTERNATIVE_COUNT]],
        verdicts=verdicts,
        marks=[
            writer.mark_features(features, index)
            for index in range(len(problem.context) + len(problem.choices))
        ],
    )


def _build_finding(clause: Clause, inference: MatrixInference, writer: ClauseWriter) -> Finding:
    values, observed_count = clause.feature.values, inference.grid.observed_count
    cells = [*values.values[:observed_count], clause.predicted]
    texts, images = [writer.format_value(clause.feature, cell) for cell in cells], []
    if isinstance(values, BitmapValues):
        format_sentence = inference.vocabulary.format_sentence
        texts = [
            format_sentence("matrix_inked", share=f"{each.area / each.side**2:.1%}")
            if each
            else UNDEFINED_TEXT
            for each in cells
        ]
        images = list(_iterate_overlays(clause, values, inference, observed_count + writer.answer))
    return Finding(
        rule=clause.text,
        sentence=f"{writer.format_direction(clause)}, {writer.format_phrase(clause)}.",
        evidence=clause.evidence,
        holds=[index not in clause.violating_panels for index in range(observed_count)],
        values=texts if all(texts) else (),
        pictures=images,
    )


def _iterate_overlays(
    clause: Clause, values: BitmapValues, inference: MatrixInference, answer_index: int
) -> Iterator[tuple[str, np.ndarray]]:
    grid, format_sentence = inference.grid, inference.vocabulary.format_sentence
    operands = [index for index in clause.constraint.line if index != grid.observed_count]
    if len(operands) == 2 and not clause.transform_name:
        first, second = (ascii_uppercase[grid.get_cell_number(index) % 26] for index in operands)
        yield (
            format_sentence("matrix_superposed", first=first, second=second),
            _overlay_masks(*(each.ink for each in values.values[operands])),
        )
    if clause.predicted is not None:
        masks = clause.predicted.ink, values.values[answer_index].ink
        distance = modified_hausdorff(*masks) / clause.predicted.side
        yield (
            format_sentence("matrix_compared", jaccard=f"{jaccard(*masks):.2f}", hausdorff=f"{distance:.1%}"),
            _overlay_masks(*masks),
        )


def _overlay_masks(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.array([(255, 255, 255), FIRST_COLOUR, SECOND_COLOUR, (0, 0, 0)], np.uint8)[first + 2 * second]
