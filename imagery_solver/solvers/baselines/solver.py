"""Run a baseline on a problem, and express its result as a solution."""

import cv2
import numpy as np

from ...engine.parser import Rule
from ...errors import InputError
from ...problems import MatrixProblem, Problem
from ...solutions import Details, Finding, MatrixSolution, compute_margin
from .affine import solve_affine
from .fractal import solve_fractal

SOFTMAX_GAINS = {"affine": 20.0, "fractal": 1.0}  # per unit of score; the probabilities are not calibrated


def solve_baseline(problem: Problem, method: str, similarity: str = "jaccard") -> MatrixSolution:
    """Solve the matrix `problem` by `method`, "affine" or "fractal". Only "affine" uses `similarity`."""
    if not isinstance(problem, MatrixProblem):
        raise InputError(f"method={method!r} expected a MatrixProblem, got {type(problem).__name__}")
    context = {i + (i >= problem.missing): panel for i, panel in enumerate(problem.context)}
    arguments = context, problem.choices, problem.shape
    result = solve_affine(*arguments, similarity) if method == "affine" else solve_fractal(*arguments)
    answer = int(result.scores.argmax()) if problem.choices else None
    weights = np.exp(SOFTMAX_GAINS[method] * (result.scores - result.scores.max(initial=0)))
    probabilities = tuple((weights / weights.sum()).tolist())
    explanation = f"{method.capitalize()} baseline. {result.description}"
    if answer is not None:
        explanation += f" Choice {problem.labels[answer]} scores highest: {result.scores[answer]:.2f}."
    if result.prediction is None:
        drawing = problem.choices[answer or 0]
    else:
        drawing = cv2.resize(~result.prediction * np.uint8(255), problem.context[0].shape[1::-1])
    verdicts = [f"its score is {score:.2f}" for score in result.scores]
    details = Details([Finding("unknown", result.description, 0.0)], [], verdicts, [])
    return MatrixSolution(
        problem=problem,
        answer=answer,
        rule=Rule("unknown"),
        explanation=explanation,
        status="solved" if result.is_confident else "ambiguous",
        probabilities=probabilities,
        margin=compute_margin(probabilities),
        _build_details=lambda: details,
        _draw_cell=drawing.copy,
    )
