"""A parallel map over a data set's problems, and the progress callback of long operations."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeAlias, TypeVar

from ..formats.datasets.catalogue import Catalogue, Task

T = TypeVar("T")
Progress: TypeAlias = Callable[[Iterable[Any], str, int], Iterable[Any]]  # (steps, label, total) -> steps

CHUNK_SIZE = 512  # problems in flight; a smaller data set is processed without workers


def ignore_progress(steps: Iterable[Any], label: str, total: int) -> Iterable[Any]:
    return steps


def map_tasks(function: Callable[[Task], T], catalogue: Catalogue, jobs: int | None) -> Iterator[T]:
    """Yield `function(task)` for each task of `catalogue`, in order, using `jobs` processes or all cores."""
    from joblib import Parallel, delayed

    tasks = catalogue.iterate_tasks()
    with Parallel(1 if len(catalogue) < CHUNK_SIZE else jobs or -1, return_as="generator") as parallel:
        while chunk := list(islice(tasks, CHUNK_SIZE)):
            yield from parallel(map(delayed(function), chunk))
