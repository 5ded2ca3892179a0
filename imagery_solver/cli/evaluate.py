"""`evaluate`: solve a data set into a run directory."""

import logging
from pathlib import Path
from typing import Any

import click

from ..errors import InputError
from ..text import escape_control_characters
from .datasets import add_selection_options, print_tables
from .options import measurements_option, method_option, rules_option
from .outputs import DIRECTORY_PATH
from .progress import track_progress
from .terminal import print_notes

EXAMPLE = """\b
Example:
  imagery-solver evaluate RAVEN-10000.zip --split test --out runs/raven"""


@click.command("evaluate", epilog=EXAMPLE)
@click.argument("dataset", type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, type=DIRECTORY_PATH, help="The run directory. An unfinished run in it resumes."
)
@add_selection_options
@method_option
@click.option(
    "--similarity",
    type=click.Choice(["jaccard", "tversky", "hausdorff"], case_sensitive=False),
    help="The measure of --method affine.",
)
@click.option(
    "--exclude", multiple=True, metavar="NAME", help="A term or family to leave out. May be repeated."
)
@rules_option
@measurements_option
@click.option("--all-turns", is_flag=True, help="Bongard: every panel takes a turn as the query.")
@click.option("--jobs", type=click.IntRange(1), help="Worker processes.  [default: all cores]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead.")
def command(
    dataset: Path,
    out: Path,
    method: str,
    rules: tuple[str, ...],
    similarity: str | None,
    exclude: tuple[str, ...],
    all_turns: bool,
    jobs: int | None,
    scheduler: str | None,
    **selection: Any,
) -> None:
    """Solve a whole data set, given as a directory, a .zip, a .tar.gz or Parquet.

    The run directory gets results.jsonl, summary.json and report.html.
    """
    from ..evaluation.running import evaluate
    from ..formats.datasets.catalogue import Selection

    if jobs and scheduler:
        raise InputError("--jobs counts local processes; leave it out with --scheduler")
    if scheduler:  # Dask logs a traceback for every lost connection
        logging.disable(logging.ERROR)
        click.get_current_context().call_on_close(lambda: logging.disable(logging.NOTSET))
    try:
        summary = evaluate(
            dataset,
            out,
            Selection(**selection),
            method=method,
            rules=rules,
            similarity=similarity,
            exclude=exclude,
            all_turns=all_turns,
            jobs=jobs,
            scheduler=scheduler,
            progress=track_progress,
        )
    except KeyboardInterrupt:
        print_notes(["Stopped. The same command resumes the run."])
        raise click.exceptions.Exit(130) from None
    _print_summary(summary, out)


def _print_summary(summary: dict[str, Any], out: Path) -> None:
    from ..evaluation.records import REPORT_FILE, read_records
    from ..evaluation.report import build_group_table, format_summary_line

    print_notes(summary["notes"])
    if summary["resumed"]:
        print_notes([f"Resumed, with {summary['resumed']:,} of {summary['problems']:,} done already."])
    if summary["errors"]:
        failed = next(record for record in read_records(out) if record["error"])
        first = f"{failed['id']}: {failed['error']}"
        print_notes([f"Problems with errors count as wrong. The first of {summary['errors']:,} is {first}"])
    print_tables(
        [
            build_group_table(summary, name)
            for name in ("split", "layout", "status")
            if len(summary.get(f"by_{name}", ())) > 1
        ]
    )
    click.echo(escape_control_characters(format_summary_line(summary)))
    click.echo(escape_control_characters(f"Report: {out / REPORT_FILE}"))
