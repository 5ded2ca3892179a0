"""Terminal output of notes and solutions."""

import shutil
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

from ..text import escape_control_characters

if TYPE_CHECKING:
    from ..solutions import AnySolution

MAX_WIDTH = 100  # columns
LABEL_WIDTH = 9


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(escape_control_characters(note), err=True)


def print_field(label: str, text: str, bold: bool = False, wrap: bool = True) -> None:
    width = min(shutil.get_terminal_size((MAX_WIDTH, 0)).columns, MAX_WIDTH) - LABEL_WIDTH
    lines = [escape_control_characters(text)]
    if wrap:
        lines = textwrap.wrap(lines[0], max(width, 20), break_long_words=False, break_on_hyphens=False)
    for n, line in enumerate(lines):
        prefix = click.style(f"{'' if n else label + ':':{LABEL_WIDTH}}", dim=True)
        click.echo(prefix + click.style(line, bold=bold))


def show_solution(solution: "AnySolution", notes: Sequence[str] = ()) -> None:
    from ..explain.summary import (
        describe_layout,
        format_headline,
        format_percent,
        format_reasons,
        format_status,
    )
    from ..solutions import BongardSolution, MatrixSolution

    if not isinstance(solution, BongardSolution):
        probabilities = [] if solution.answer is None else [solution.probabilities[solution.answer]]
        numbering = (
            ", counting from 1"
            * len(probabilities)
            * (isinstance(solution, MatrixSolution) and solution.problem.has_default_labels)
        )
    else:
        probabilities, numbering = [max(p, 1 - p) for p in solution.probabilities], ""
    probability_text = (
        f"; probability {', '.join(map(format_percent, probabilities))}" if probabilities else ""
    )
    layout = describe_layout(solution.problem)
    print_field("Puzzle", " ".join([f"{layout[0].upper()}{layout[1:]}.", *notes]))
    print_field(
        "Answer",
        f"{format_headline(solution)}{numbering} ({format_status(solution)}{probability_text})",
        bold=True,
    )
    print_field("Why", format_reasons(solution))
    print_field("Rule", str(solution.rule), wrap=False)  # on one line, to be copied into `check`
