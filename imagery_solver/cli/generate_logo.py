"""`generate logo`: new Bongard-LOGO problems."""

from pathlib import Path

import click

from ..errors import InputError
from .outputs import DIRECTORY_PATH
from .progress import track_progress


@click.command()
@click.option(
    "--out", "output_directory", required=True, type=DIRECTORY_PATH, help="A new or empty directory."
)
@click.option("--count", type=click.IntRange(1), default=30, show_default=True, help="Total problem count.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option(
    "--kind",
    "kinds",
    type=click.Choice(["free-form", "basic", "abstract"]),
    multiple=True,
    help="Default: all three, alternating.",
)
@click.option("--strokes", type=click.IntRange(2, 9), help="Free-form: strokes in a panel. Default: 4 to 9.")
@click.option("--retraced", is_flag=True, help="Free-form: every concept draws one stroke over another.")
@click.option("--shapes", type=click.Path(path_type=Path), help="Directory of the official shape tables.")
def command(
    output_directory: Path,
    count: int,
    seed: int,
    kinds: tuple[str, ...],
    strokes: int | None,
    retraced: bool,
    shapes: Path | None,
) -> None:
    """Write Bongard-LOGO problems in the release's layout, with their programs and a split file."""
    from ..generate.logo.problems import KINDS, generate_problems
    from ..generate.logo.release import write_problems
    from ..generate.logo.shapes import read_shapes

    kinds = tuple(dict.fromkeys(kinds or KINDS))
    if (strokes or retraced) and "free-form" not in kinds:
        raise InputError(f"--strokes and --retraced require --kind free-form, got {', '.join(kinds)}")
    problems = generate_problems(
        count, seed, kinds, strokes=strokes, retraced=retraced, shapes=read_shapes(shapes)
    )
    written_count = write_problems(track_progress(problems, "Generating", count), output_directory)
    click.echo(f"Wrote {written_count} problems to {output_directory}")
