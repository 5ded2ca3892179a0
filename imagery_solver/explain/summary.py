"""Headlines, status text and panel names, for the terminal and the reports."""

from string import ascii_uppercase

import numpy as np

from ..problems import BongardProblem, MatrixProblem, Problem
from ..solutions import AnySolution, BongardSolution, OddOneOutSolution

STATUS_WORDS = {
    "solved": "confident",
    "ambiguous": "not confident: ambiguous",
    "no_choice_fits": "not confident: no choice fits",
    "no_rule": "not confident",
}


def format_headline(solution: AnySolution) -> str:
    """Return the answer. Choices have their printed labels, and queries count from 1."""
    if isinstance(solution, BongardSolution):
        sides = ", ".join(
            f"query {n} goes {format_side(label)}" for n, label in enumerate(solution.labels, 1)
        )
        return sides.capitalize() or (
            "A rule separates the sides" if solution.confident else "No rule stands out"
        )
    if isinstance(solution, OddOneOutSolution):
        return f"Panel {solution.label} of {len(solution.problem.panels)} is the odd one out"
    if solution.answer is None:
        return "No choices given, so the answer is a drawing"
    return (
        f"Choice {solution.label}"
        + f" of {len(solution.problem.choices)}" * solution.problem.has_default_labels
    )


def format_reasons(solution: AnySolution) -> str:
    """Return the explanation, without an opening that only repeats the headline."""
    headline = format_headline(solution)
    return solution.explanation.removeprefix(f"{headline}, counting from 1. ").removeprefix(f"{headline}. ")


def format_status(solution: AnySolution) -> str:
    return STATUS_WORDS[solution.status]


def format_side(is_left: bool) -> str:
    return "left" if is_left else "right"


def format_percent(probability: float) -> str:
    """Return `probability` as a percentage, without rounding it to certainty.

    >>> [format_percent(p) for p in (0.0001, 0.5, 0.9999)]
    ['<1%', '50%', '>99%']
    """
    return "<1%" if probability < 0.01 else ">99%" if probability > 0.99 else f"{probability:.0%}"


def describe_layout(problem: Problem) -> str:
    if isinstance(problem, MatrixProblem):
        row_count, column_count = problem.shape
        grid = f"a series of {column_count}" if row_count == 1 else f"a {row_count}x{column_count} matrix"
        return f"{grid} with {len(problem.choices) or 'no'} choices"
    if not isinstance(problem, BongardProblem):
        return f"an odd-one-out problem of {len(problem.panels)} panels"
    count = len(problem.queries)
    queries = f", and {count} {'query' if count == 1 else 'queries'}" if count else ""
    sides = f"{len(problem.positives)} panels on the left, {len(problem.negatives)} on the right"
    return f"a Bongard problem with {sides}{queries}"


def list_cell_indices(problem: MatrixProblem) -> list[int]:
    """Return each cell's index in the context, in reading order. The missing cell has the next index."""
    indices = list(range(len(problem.context)))
    return [*indices[: problem.missing], len(indices), *indices[problem.missing :]]


def list_named_panels(problem: Problem) -> list[tuple[str, np.ndarray]]:
    """Return every panel with its name, in the order of `Details.marks`."""
    if isinstance(problem, MatrixProblem):
        letters = [
            ascii_uppercase[n % 26] * (n // 26 + 1)
            for n in range(len(problem.context) + 1)
            if n != problem.missing
        ]
        return list(
            zip(
                [*letters, *(f"Choice {label}" for label in problem.labels)],
                [*problem.context, *problem.choices],
            )
        )
    if not isinstance(problem, BongardProblem):
        return [(f"Panel {label}", panel) for label, panel in zip(problem.labels, problem.panels)]
    groups = {"Left": problem.positives, "Right": problem.negatives, "Query": problem.queries}
    return [(f"{word} {n}", panel) for word, panels in groups.items() for n, panel in enumerate(panels, 1)]
