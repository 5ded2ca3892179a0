"""Progress bars, on standard error."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def track_progress(steps: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield `steps`, with a progress bar if standard error is a terminal."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield from steps
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True) as progress:
        yield from progress.track(steps, total, description=label)
