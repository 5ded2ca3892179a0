"""Validation and writing of the output files of commands."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..atomic_files import open_atomic
from ..errors import InputError
from .terminal import print_notes

if TYPE_CHECKING:
    import numpy as np

    from ..formats.layout import LoadedProblem
    from ..solutions import AnySolution

FILE_PATH = click.Path(dir_okay=False, path_type=Path)
DIRECTORY_PATH = click.Path(file_okay=False, path_type=Path)


def check_suffix(option: str, path: Path | None, suffix: str) -> None:
    if path and path.suffix.lower() != suffix:
        raise InputError(f"{path}: {option} writes {suffix[1:].upper()}, so the name should end in {suffix}")


def validate_output_paths(
    inputs: Iterable[str | PathLike[str] | None], outputs: Iterable[Path | None]
) -> None:
    """Raise InputError if one of `outputs` is the same file as one of `inputs`."""
    existing_inputs = [Path(name) for name in inputs if name and Path(name).exists()]
    for output in outputs:
        if output and output.exists() and any(map(output.samefile, existing_inputs)):
            raise InputError(f"{output}: this is part of the input, which writing would overwrite")


def write_image(pixels: "np.ndarray", path: Path) -> None:
    from PIL import Image

    with open_atomic(path) as file:
        Image.fromarray(pixels).save(file, "PNG")
    print_notes([f"Wrote {path}"])


def write_loaded_report(solution: "AnySolution", loaded: "LoadedProblem", path: Path, title: str) -> None:
    from ..explain.report import write_report

    write_report(
        solution, path, title, loaded.notes, [(page.pixels, page.boxes) for page in loaded.panel_boxes]
    )
    print_notes([f"Wrote {path}"])
