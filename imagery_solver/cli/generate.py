"""`generate`: new problems with known rules."""

from pathlib import Path

import click

from ..errors import InputError
from . import generate_logo
from .outputs import DIRECTORY_PATH
from .progress import track_progress

EXAMPLE = """\b
Example:
  imagery-solver generate matrix --out matrices --count 700 --seed 1"""


@click.group("generate", epilog=EXAMPLE)
def command() -> None:
    """Generate problems in the standard layouts."""


@command.command("matrix", epilog=EXAMPLE)
@click.option("--out", "output_directory", required=True, type=DIRECTORY_PATH, help="Output directory.")
@click.option("--count", type=click.IntRange(1), default=70, show_default=True, help="Total problem count.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--style", type=click.Choice(["raven", "pgm"]), default="raven", show_default=True)
@click.option("--size", type=int, default=160, show_default=True, help="Panel size in pixels.")
@click.option("--layout", "layouts", multiple=True, help="RAVEN: e.g. distribute_nine. Default: all seven.")
@click.option("--mesh", is_flag=True, help="RAVEN: add lines that follow a rule of their own.")
@click.option("--no-distractors", is_flag=True, help="PGM: keep attributes without a rule constant.")
def generate_matrices(
    output_directory: Path,
    count: int,
    seed: int,
    style: str,
    size: int,
    layouts: tuple[str, ...],
    mesh: bool,
    no_distractors: bool,
) -> None:
    """Write RAVEN-style or PGM-style matrices as .npz files, with their ground-truth rules."""
    from ..generate.matrix.raven import LAYOUTS, check_layout
    from ..generate.matrix.saving import plan_pgm, plan_raven, save_plan

    if style == "pgm":
        if layouts or mesh:
            raise InputError("--layout and --mesh require --style raven, got --style pgm")
        plan = plan_pgm(count, seed, size, not no_distractors)
    else:
        if no_distractors:
            raise InputError("--no-distractors requires --style pgm, got --style raven")
        plan = plan_raven(count, seed, [*map(check_layout, dict.fromkeys(layouts or LAYOUTS))], size, mesh)
    written_count = sum(1 for _ in track_progress(save_plan(plan, output_directory), "Generating", count))
    click.echo(f"Wrote {written_count} problems to {output_directory}")


command.add_command(generate_logo.command, "logo")
