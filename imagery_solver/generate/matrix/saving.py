"""Writing generated matrices in the directory layouts of the official sets."""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeAlias
from zipfile import BadZipFile

import numpy as np
from numpy.lib.npyio import NpzFile

from ...atomic_files import open_atomic
from ...errors import InputError
from .pgm import generate_pgm
from .raven import generate_raven
from .types import GeneratedMatrix

GenerationJobs: TypeAlias = Mapping[str, Callable[[], GeneratedMatrix]]  # file name -> generator
SPLITS = ("train",) * 6 + ("val",) * 2 + ("test",) * 2  # RAVEN's own cycle


def plan_raven(
    count: int, seed: int, layouts: Sequence[str], size: int = 160, mesh: bool = False
) -> GenerationJobs:
    """Return the jobs for `count` problems in total, cycling through `layouts`."""
    layout_indices = ((layouts[n % len(layouts)], n // len(layouts)) for n in range(count))
    return {
        f"{layout}/RAVEN_{n}_{SPLITS[n % 10]}.npz": partial(generate_raven, (seed, n), layout, size, mesh)
        for layout, n in layout_indices
    }


def plan_pgm(count: int, seed: int, size: int = 160, distractors: bool = True) -> GenerationJobs:
    return {
        f"PGM_generated_{SPLITS[n % 10]}_{n}.npz": partial(generate_pgm, (seed, n), size, distractors)
        for n in range(count)
    }


def save_plan(plan: GenerationJobs, folder: Path) -> Iterator[Path]:
    """Write each problem of `plan` under the directory `folder`, and yield its path.

    A file that already holds its problem is kept, so an interrupted run can be repeated. If any other
    file has the name of a problem, nothing is written.
    """
    existing_names = {name for name in plan if (folder / name).exists()}
    for name in sorted(existing_names):
        if not _has_arrays(folder / name, plan[name]().to_arrays()):
            raise InputError(f"{folder / name} exists already with other content: choose another directory")
    for name, generate_matrix in plan.items():
        if name not in existing_names:
            _write_arrays(folder / name, generate_matrix().to_arrays())
        yield folder / name


def _has_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> bool:
    try:
        with path.open("rb") as stream, NpzFile(stream) as file:
            return all(np.array_equal(file[name], array) for name, array in arrays.items())
    except (OSError, ValueError, KeyError, BadZipFile, zlib.error):
        return False


def _write_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    with open_atomic(path) as file:
        np.savez_compressed(file, **arrays)  # type: ignore[arg-type]
