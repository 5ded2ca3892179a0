"""Atomic file output: a reader sees the previous content or the complete new content, never a part."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .errors import report_write_errors


@contextmanager
def open_atomic(path: Path) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` if the block succeeds. An OSError becomes an InputError.

    A symbolic link is followed, and an existing file keeps its permissions. A device or pipe, such as
    /dev/stdout, cannot be replaced and is written directly.
    """
    with report_write_errors(path):
        if path.exists() and not path.is_file():
            with path.open("wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        temporary_path = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.tmp")
        try:
            with temporary_path.open("xb") as file:
                yield file
            if target.exists():
                temporary_path.chmod(target.stat().st_mode)
            temporary_path.replace(target)
        finally:
            temporary_path.unlink(missing_ok=True)


def write_text_atomic(path: Path, text: str | Iterable[str]) -> None:
    """Write `text`, a string or its consecutive parts, to `path` as UTF-8."""
    with open_atomic(path) as file:
        file.writelines(part.encode(errors="replace") for part in ([text] if isinstance(text, str) else text))
