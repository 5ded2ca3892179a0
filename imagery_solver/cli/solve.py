"""`imagery-solver solve`: solve one problem and print its answer and explanation."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ..errors import InputError
from .options import (
    ProblemCommand,
    add_problem_options,
    exclude_option,
    measurements_option,
    method_option,
    parse_layout_options,
    read_problem_argument,
    rules_option,
)
from .outputs import FILE_PATH, check_suffix, validate_output_paths, write_image, write_loaded_report
from .terminal import print_notes, show_solution

EXAMPLES = """\b
Examples:
  imagery-solver solve puzzle.png --report why.html
  imagery-solver solve matrix.png --choices choices.png
  imagery-solver solve RAVEN_8_test.npz --json --draw answer.png
"""


@click.command(cls=ProblemCommand, epilog=EXAMPLES)
@add_problem_options
@method_option
@rules_option
@measurements_option
@exclude_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON, in which choices count from 0.")
@click.option("--report", type=FILE_PATH, help="Show the reasoning as a page (.html) or a figure (.png).")
@click.option("--draw", type=FILE_PATH, help="Draw a matrix's missing panel (.png).")
def command(
    method: str,
    rules: Sequence[str],
    exclude: Sequence[str],
    as_json: bool,
    report: Path | None,
    draw: Path | None,
    **source: Any,
) -> None:
    """Solve one problem and say why.

    PATH is an image, PDF or SVG of the puzzle, a RAVEN or PGM .npz file, a directory of panels, or - for
    standard input.
    """
    from ..api import solve
    from ..problems import MatrixProblem
    from ..solutions import MatrixSolution

    _validate_output_paths(report, draw)
    loaded = read_problem_argument(**source)
    _validate_outputs_are_not_inputs([output for output in (report, draw) if output], **source)
    if draw and not isinstance(loaded.problem, MatrixProblem):
        raise InputError("--draw goes with a matrix: this problem has no missing panel")
    solution = solve(loaded.problem, method, rules, exclude=exclude)
    if as_json:
        click.echo(json.dumps({**solution.as_dict(), "notes": list(loaded.notes)}))
    else:
        show_solution(solution, loaded.notes)
    if isinstance(solution, MatrixSolution):
        if draw:
            write_image(solution.draw(), draw)
        elif solution.answer is None and not as_json and not report:
            print_notes(["To see the drawing, add --draw answer.png"])
    if report:
        write_loaded_report(solution, loaded, report, Path(source["path"]).resolve().name)


def _validate_output_paths(report: Path | None, draw: Path | None) -> None:
    if report:
        from ..explain.report import check_report_path

        check_report_path(report)
    check_suffix("--draw", draw, ".png")
    if report and draw and report.resolve() == draw.resolve():
        raise InputError(f"{report}: --report and --draw name the same file")


def _validate_outputs_are_not_inputs(
    outputs: Sequence[Path], path: str, choices: Sequence[str], **layout: Any
) -> None:
    """Raise InputError if one of `outputs` would replace an input, or be read as one by the next run."""
    from ..formats.directories import is_directory_input

    validate_output_paths([path, *choices], outputs)
    for image_path in (output for output in outputs if output.suffix.lower() == ".png"):
        is_among_choices = any(Path(name).resolve() in image_path.resolve().parents[:2] for name in choices)
        if is_among_choices or (
            Path(path).is_dir() and is_directory_input(Path(path), image_path, parse_layout_options(**layout))
        ):
            raise InputError(f"{image_path}: an image here is read as part of the input; write it elsewhere")
