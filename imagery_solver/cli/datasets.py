"""Options and table output shared by the data set commands."""

import shutil
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from .outputs import FILE_PATH

if TYPE_CHECKING:
    from ..evaluation.tables import Table

F = TypeVar("F", bound=Callable[..., Any])

UNWRAPPED_WIDTH = 1_000  # for output that goes to a file or a pipe

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "markdown", "csv", "latex"], case_sensitive=False),
    default="table",
    show_default=True,
    help="How to print the tables.",
)


def add_selection_options(function: F) -> F:
    """Add the options that make a `Selection`, under the names of its fields."""
    for decorate in (
        click.option(
            "--count-from",
            type=click.IntRange(0, 1),
            default=1,
            show_default=True,
            help="The first choice's number in the answers CSV.",
        ),
        click.option(
            "--answers", type=FILE_PATH, help="An answers CSV, in place of the set's own answers.csv."
        ),
        click.option("--ids", type=FILE_PATH, help="Only the problems in this file, one id a line."),
        click.option(
            "--seed", type=click.IntRange(0), default=0, show_default=True, help="Fixes what is random."
        ),
        click.option("--limit", type=click.IntRange(1), help="A random sample of this many problems."),
        click.option(
            "--split", "splits", multiple=True, help="Only this split; `test` also takes test_ff etc."
        ),
    ):
        function = decorate(function)
    return function


def print_tables(tables: Sequence["Table"], output_format: str = "table") -> None:
    from ..evaluation.tables import render

    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else UNWRAPPED_WIDTH
    click.echo(render(tables, output_format, width), nl=False)
