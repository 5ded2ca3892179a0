"""Shared by the benchmarks: the data set argument, the command line, and Markdown tables."""

import argparse
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

COMMAND = (sys.executable, "-m", "imagery_solver")
DEFAULT_DATASETS_DIRECTORY = Path("../shared/datasets")


def create_argument_parser(description: str | None) -> argparse.ArgumentParser:
    """Return a parser with the optional positional argument `datasets`, a directory of data sets."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "datasets", nargs="?", type=Path, default=DEFAULT_DATASETS_DIRECTORY, help="directory of data sets"
    )
    return parser


def parse_datasets_directory(description: str | None) -> Path:
    directory: Path = create_argument_parser(description).parse_args().datasets
    if not directory.is_dir():
        sys.exit(f"datasets={directory} is not a directory")
    return directory


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, flushing after each of `rows`. Floats get one decimal place."""
    print(f"### {title}\n")
    _print_row(header)
    _print_row(["---"] * len(header))
    for row in rows:
        _print_row(row)
    print()


def _print_row(cells: Sequence[object]) -> None:
    texts = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(text.replace("|", r"\|") for text in texts) + " |", flush=True)
