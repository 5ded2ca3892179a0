"""`imagery-solver demo`: the built-in samples, solved and explained."""

import shutil
from pathlib import Path

import click

from ..errors import InputError, report_write_errors
from ..resources import shipped
from .outputs import DIRECTORY_PATH, write_loaded_report
from .terminal import show_solution

# The slowest to start comes last, so that output appears early.
SAMPLES = {
    "raven.npz": "a generated matrix in RAVEN's file format",
    "matrix.png": "one image of a designed matrix",
    "bongard.png": "one image of a classic Bongard problem",
    "logo": "a directory in Bongard-LOGO's layout",
}
EXAMPLES = """\b
Examples:
  imagery-solver demo
  imagery-solver demo --out samples
"""


@click.command(epilog=EXAMPLES)
@click.option(
    "--out", "output_directory", type=DIRECTORY_PATH, help="Copy the samples and their reports here."
)
def command(output_directory: Path | None) -> None:
    """Solve and explain the built-in samples."""
    from ..api import solve
    from ..formats.loading import read_problem

    sample_directory = shipped("data") / "samples"
    if output_directory:
        _copy_samples(sample_directory, output_directory)
    for name, description in SAMPLES.items():
        click.secho(f"{name}: {description}", bold=True, underline=True)
        loaded = read_problem(sample_directory / name)
        solution = solve(loaded.problem)
        show_solution(solution, loaded.notes)
        if output_directory:
            write_loaded_report(solution, loaded, output_directory / f"{Path(name).stem}-report.html", name)
        click.echo()
    if not output_directory:
        click.echo("To see these puzzles and the reasoning: imagery-solver demo --out samples")
    click.echo("To solve your own: imagery-solver solve puzzle.png --report why.html")


def _copy_samples(sample_directory: Path, output_directory: Path) -> None:
    files = [
        path
        for name in SAMPLES
        for path in (sample_directory / name, *(sample_directory / name).rglob("*.png"))
    ]
    destinations = {
        path: output_directory / path.relative_to(sample_directory) for path in files if path.is_file()
    }
    for path, destination in destinations.items():
        if destination.is_file() and destination.read_bytes() != path.read_bytes():
            raise InputError(
                f"{destination} exists and differs from the sample: choose another --out directory"
            )
    for path, destination in destinations.items():
        with report_write_errors(destination):
            if not destination.exists():
                shutil.copyfile(path, destination)
