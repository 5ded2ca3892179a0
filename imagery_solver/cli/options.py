"""The shared options for reading and solving a problem."""

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from ..formats.layout import LayoutOptions, LoadedProblem

F = TypeVar("F", bound=Callable[..., Any])


class ProblemCommand(click.Command):
    """A command whose --choices takes every path up to the next option, as a shell's wildcard gives them."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        expanded: list[str] = []
        is_collecting = False
        for previous, argument in zip(["", *args], args):
            if argument.startswith("-"):
                is_collecting = argument.partition("=")[0] == "--choices"
            elif is_collecting and previous != "--choices":
                expanded.append("--choices")
            expanded.append(argument)
        return super().parse_args(ctx, expanded)


def add_problem_options(function: F) -> F:
    """Add PATH, --choices, --kind, --grid, --order and --page, whose values `read_problem_argument` takes."""
    for decorate in (
        click.option(
            "--page", type=click.IntRange(1), metavar="N", help="The page of a PDF or TIFF, from 1."
        ),
        click.option(
            "--order",
            type=click.Choice(["rows", "columns"], case_sensitive=False),
            help="How the choices in an image are numbered.",
        ),
        click.option("--grid", metavar="RxC", help="The matrix's rows and columns: 3x3, 2x2, 1x5."),
        click.option(
            "--kind",
            type=click.Choice(["matrix", "bongard", "odd"], case_sensitive=False),
            help="The kind of puzzle, if the layout is ambiguous.",
        ),
        click.option(
            "--choices", multiple=True, metavar="PATH...", help="One image of all choices, or one each."
        ),
        click.argument("path"),
    ):
        function = decorate(function)
    return function


def read_problem_argument(path: str, choices: Sequence[str], **layout: Any) -> "LoadedProblem":
    from ..formats.loading import read_problem

    return read_problem(
        sys.stdin.buffer.read() if path == "-" else path, choices, parse_layout_options(**layout)
    )


def parse_layout_options(
    kind: str | None, grid: str | None, order: str | None, page: int | None
) -> "LayoutOptions":
    from ..formats.layout import LayoutOptions
    from ..problems import parse_grid

    return LayoutOptions(kind, parse_grid(grid), order, page)


method_option = click.option(
    "--method",
    type=click.Choice(
        ["auto", "imagery", "symbolic", "affine", "affine-tversky", "affine-hausdorff", "fractal"],
        case_sensitive=False,
    ),
    default="auto",
    help="Pixel operators alone, rules over measurements alone, both (auto), or a classical baseline.",
)
rules_option = click.option(
    "--rules", multiple=True, metavar="FILE", help="A rule file that adds to the vocabulary. May be repeated."
)
exclude_option = click.option(
    "--exclude",
    multiple=True,
    metavar="NAME",
    help="A term or family that the search must not use. May be repeated.",
)


def _import_measurements(context: click.Context, option: click.Parameter, paths: Sequence[str]) -> None:
    for path in paths:
        from ..predicates.registry import import_measurements

        import_measurements(path)


measurements_option = click.option(
    "--measurements",
    multiple=True,
    metavar="FILE.py",
    expose_value=False,
    callback=_import_measurements,
    help="A Python file to execute, for its @measurement functions. May be repeated.",
)
