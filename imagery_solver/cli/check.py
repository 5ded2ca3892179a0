"""`imagery-solver check`: evaluate a given rule on each panel."""

import json
from collections.abc import Iterator
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import click

from ..text import escape_control_characters
from .options import (
    ProblemCommand,
    add_problem_options,
    measurements_option,
    read_problem_argument,
    rules_option,
)

if TYPE_CHECKING:
    from ..problems import Problem
    from ..solutions import Finding

EXAMPLE = """\b
Example:
  imagery-solver check sheet.png --rule "some(triangle & inside(circle))"
"""


@click.command(cls=ProblemCommand, epilog=EXAMPLE)
@add_problem_options
@click.option("--rule", required=True, metavar="TEXT", help="The rule, in the rule language.")
@rules_option
@measurements_option
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(rule: str, rules: tuple[str, ...], as_json: bool, **source: Any) -> None:
    """Evaluate a given rule on each panel."""
    from ..api import check

    problem = read_problem_argument(**source).problem
    solution = check(problem, rule, rules)
    clauses = [
        {"rule": finding.rule, "panels": _list_panel_results(problem, finding)}
        for finding in solution.details.findings
    ]
    if as_json:
        click.echo(json.dumps(solution.as_dict() | {"clauses": clauses}))
    else:
        lines = [solution.explanation, *(line for clause in clauses for line in _format_clause(clause))]
        click.echo("\n".join(map(escape_control_characters, lines)))


def _list_panel_results(problem: "Problem", finding: "Finding") -> list[dict[str, Any]]:
    from ..problems import MatrixProblem, OddOneOutProblem

    if isinstance(problem, MatrixProblem):
        numbers = [
            *(n + 1 for n in range(len(problem.context) + 1) if n != problem.missing),
            problem.missing + 1,
        ]
        cells = sorted(zip(numbers, zip_longest(finding.holds, finding.values or [""] * len(finding.holds))))
        return [
            {
                "panel": f"cell {n}",
                **({} if holds is None else {"holds": holds, "fits": holds}),
                "seen": value,
            }
            for n, (holds, value) in cells
        ]
    if isinstance(problem, OddOneOutProblem):
        panels = zip_longest(problem.labels, finding.holds, finding.values, fillvalue="")
        return [
            {"panel": f"panel {label}", "holds": holds, "fits": True, "seen": value}
            for label, holds, value in panels
        ]
    sides = {"left": problem.positives, "right": problem.negatives}
    positions = [(side, n + 1) for side, panels in sides.items() for n in range(len(panels))]
    return [
        {"panel": f"{side} {n}", "holds": holds, "fits": holds == (side == "left"), "seen": value}
        for (side, n), holds, value in zip(positions, finding.holds, finding.values)
    ]


def _format_clause(clause: dict[str, Any]) -> Iterator[str]:
    yield from ("", clause["rule"])
    for panel in clause["panels"]:
        verdict = " " * len("holds  WRONG  ")
        if "holds" in panel:
            verdict = f"{'holds' if panel['holds'] else 'fails'}  {'ok   ' if panel['fits'] else 'WRONG'}  "
        yield f"  {panel['panel']:9} {verdict}{panel['seen']}".rstrip()
