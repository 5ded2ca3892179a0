"""`compare`: a run beside published scores and other models' predictions."""

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..atomic_files import write_text_atomic
from ..errors import InputError
from .datasets import format_option, print_tables
from .outputs import DIRECTORY_PATH, FILE_PATH, validate_output_paths
from .terminal import print_notes

if TYPE_CHECKING:
    from ..evaluation.comparison import Comparison

EXAMPLE = """\b
Example:
  imagery-solver compare runs/raven my-model.csv --format latex --chart raven.svg"""
TABLE_FILES = {"comparison.md": "markdown", "comparison.csv": "csv", "comparison.tex": "latex"}
CHART_FILE, DISAGREEMENTS_FILE = "comparison.svg", "disagreements.csv"


@click.command("compare", epilog=EXAMPLE)
@click.argument("run", type=click.Path(path_type=Path))
@click.argument("predictions", nargs=-1, type=click.Path(path_type=Path))
@format_option
@click.option("--chart", type=FILE_PATH, help="Write a bar chart: .svg, .pdf or .png.")
@click.option("--out", type=DIRECTORY_PATH, help="Write every format, the chart and all disagreements here.")
@click.option(
    "--benchmark", help="Whose published scores to show, e.g. I-RAVEN.  [default: by the set's name]"
)
@click.option("--top", type=click.IntRange(1), help="Only the best published systems of each kind.")
@click.option("--no-published", is_flag=True, help="Leave the published scores out.")
@click.option(
    "--examples", type=click.IntRange(0), default=10, show_default=True, help="Disagreements to print."
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME",
    help="The column of predictions: once for all files, once for each, or once for each model in one file.",
)
@click.option(
    "--id-column",
    "id_columns",
    multiple=True,
    metavar="NAME",
    help="The column of ids, such as doc.id: once for all files, or once for each.",
)
@click.option(
    "--count-from",
    type=click.IntRange(0, 1),
    multiple=True,
    help="The first choice's number in the predictions: once for all files, or once for each.",
)
@click.option(
    "--missing",
    type=click.Choice(["refuse", "wrong", "skip"]),
    default="refuse",
    show_default=True,
    help="What to do about problems with no prediction.",
)
@click.option("--ignore-unknown", is_flag=True, help="Leave out predictions for ids that the run lacks.")
def command(
    run: Path,
    predictions: tuple[Path, ...],
    output_format: str,
    chart: Path | None,
    out: Path | None,
    benchmark: str | None,
    top: int | None,
    no_published: bool,
    examples: int,
    columns: tuple[str, ...],
    id_columns: tuple[str, ...],
    count_from: tuple[int, ...],
    missing: str,
    ignore_unknown: bool,
) -> None:
    """Compare a run of `evaluate` with published scores, and with other models on the same problems.

    Each of PREDICTIONS is a table (CSV, JSON, JSON Lines or .xlsx) with `id` and `prediction`, or another
    run, optionally as NAME=PATH. A run of another data set starts a new column of an overview table, and the
    tables after it belong to it.
    """
    from ..evaluation.comparison import compare, split_named_path
    from ..evaluation.predictions import Conventions

    if len(predictions) == 1 and columns:
        predictions *= len(columns)
    options = {"--count-from": count_from, "--column": columns, "--id-column": id_columns}
    conventions = [
        Conventions(base, missing, ignore_unknown, column, id_column)
        for base, column, id_column in zip(
            *(_broadcast_option(*pair, predictions) for pair in options.items())
        )
    ]
    comparison = compare(run, predictions, conventions, benchmark, not no_published)
    outputs = [out / name for name in (*TABLE_FILES, CHART_FILE, DISAGREEMENTS_FILE)] if out else []
    validate_output_paths([split_named_path(argument)[1] for argument in predictions], [chart, *outputs])
    if chart:
        comparison.save_chart(chart, top)
    if out:
        _save_outputs(comparison, out, top)
    print_notes(comparison.notes)
    is_overview = len(comparison.datasets) > 1
    print_tables(
        [comparison.build_overview(top)] if is_overview else comparison.tables(examples, top), output_format
    )


def _broadcast_option(option: str, values: tuple[Any, ...], paths: tuple[Path, ...]) -> list[Any]:
    """Return the value of `option` for each of `paths`. `values` has one for all, per path, or per file."""
    if len(values) <= 1 or len(values) == len(paths):
        return list(values if len(values) > 1 else (values or (None,)) * len(paths))
    if len(values) != sum(not path.is_dir() for path in paths):
        raise InputError(f"give {option} once for all the predictions, or once for each")
    remaining = iter(values)
    return [None if path.is_dir() else next(remaining) for path in paths]


def _save_outputs(comparison: "Comparison", directory: Path, top: int | None) -> None:
    from ..evaluation.pairing import DISAGREEMENT_COLUMNS
    from ..evaluation.tables import iterate_csv_lines, render

    tables = comparison.tables(0, top)
    for name, output_format in TABLE_FILES.items():
        write_text_atomic(directory / name, render(tables, output_format))
    write_text_atomic(directory / CHART_FILE, comparison.render_svg())
    rows = (
        [f"Where {m.name} disagrees", *row] for m in comparison.models for row in m.iterate_disagreements()
    )
    write_text_atomic(
        directory / DISAGREEMENTS_FILE, iterate_csv_lines(chain([["table", *DISAGREEMENT_COLUMNS]], rows))
    )
