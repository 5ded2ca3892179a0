"""`export`: write a data set as images and prompts for other models."""

from pathlib import Path
from typing import Any

import click

from .datasets import add_selection_options
from .outputs import DIRECTORY_PATH
from .progress import track_progress
from .terminal import print_notes

EXAMPLE = """\b
Example:
  imagery-solver export I-RAVEN.zip --split test --out exports/i-raven"""


@click.command("export", epilog=EXAMPLE)
@click.argument("dataset", type=click.Path(path_type=Path))
@click.option("--out", required=True, type=DIRECTORY_PATH, help="An empty or new directory.")
@add_selection_options
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["imagefolder", "parquet"], case_sensitive=False),
    default="imagefolder",
    show_default=True,
    help="The Hugging Face layout to write.",
)
@click.option("--panels", is_flag=True, help="One image per panel, instead of one labelled image.")
@click.option("--all-turns", is_flag=True, help="Bongard: every panel takes a turn as the query.")
@click.option("--jobs", type=click.IntRange(1), help="Worker processes.  [default: all cores]")
def command(
    dataset: Path,
    out: Path,
    output_format: str,
    panels: bool,
    all_turns: bool,
    jobs: int | None,
    **selection: Any,
) -> None:
    """Write a data set as images and prompts for other models.

    The ground truth goes to answers.csv alone. `compare` accepts replies under the exported ids.
    """
    from ..evaluation.exporting import export
    from ..formats.datasets.catalogue import Selection

    result = export(
        dataset,
        out,
        Selection(**selection),
        format=output_format,
        panels=panels,
        all_turns=all_turns,
        jobs=jobs,
        progress=track_progress,
    )
    print_notes([*result.notes, f"Wrote {result.question_count:,} questions to {out}"])
