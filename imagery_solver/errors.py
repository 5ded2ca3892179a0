"""The exception for invalid input."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MAX_QUOTED_LENGTH = 80  # characters of a rule quoted in a message


class InputError(ValueError):
    """A file, panel, rule or option cannot be used. The message is one line that names the cause."""


@contextmanager
def report_write_errors(path: Path) -> Iterator[None]:
    """Create the parent directory of `path`, and convert an OSError in the block to InputError."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
