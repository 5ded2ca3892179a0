"""Streaming listing and in-place reading of the files in a directory, a .zip or a .tar.gz."""

import lzma
import os
import posixpath
import re
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...limits import MAX_FILE_BYTES
from .items import Entry
from .zip_archives import read_zip_member

ARCHIVE_ERRORS = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    struct.error,
    EOFError,
    OSError,
)


class StoredFile(NamedTuple):
    """A reference to a file in a directory or a .zip, or its `content`, readable by any local process."""

    container: str
    entry: Entry
    content: bytes | None = None

    def read(self) -> bytes:
        if self.content is not None:
            return self.content
        if self.entry.size > MAX_FILE_BYTES:
            raise InputError(f"{self.entry.name}: over the limit of {MAX_FILE_BYTES:,} bytes in a file")
        try:
            if self.entry.checksum is not None:
                return read_zip_member(self.container, self.entry)
            # The index stores each byte of a name that is not UTF-8 as an escaped surrogate.
            name = re.sub(r"\\u(dc[0-9a-f]{2})", lambda match: chr(int(match[1], 16)), self.entry.name)
            with open(os.path.join(self.container, name), "rb") as file:
                return file.read()
        except (*ARCHIVE_ERRORS, NotImplementedError) as error:
            raise InputError(f"{self.entry.name}: {getattr(error, 'strerror', None) or error}") from None

    def compute_checksum(self) -> int:
        return zlib.crc32(self.read()) if self.entry.checksum is None else self.entry.checksum


def detect_container_kind(path: Path) -> str:
    """Return "directory", "zip" or "tar"."""
    if path.is_dir():
        return "directory"
    if path.suffix.lower() == ".npz":
        raise InputError(f"{path}: this is one problem; give its directory, or use `solve`")
    with path.open("rb") as file:
        if file.read(2) == b"PK":
            return "zip"
    if tarfile.is_tarfile(path):
        return "tar"
    raise InputError(f"{path}: a data set is a directory, a .zip, a .tar.gz or a Parquet file")


def iterate_directory_entries(
    directory: str, prefix: str = "", ancestors: tuple[str, ...] = ()
) -> Iterator[Entry]:
    """Yield the files under `directory`, following links. Unlike `os.walk`, memory use is constant."""
    real_path = os.path.realpath(directory)
    if real_path in ancestors:
        return
    with os.scandir(directory) as children:
        for child in children:
            if child.name.startswith("."):
                continue
            if child.is_dir():
                yield from iterate_directory_entries(
                    child.path, f"{prefix}{child.name}/", (*ancestors, real_path)
                )
            elif child.is_file():
                yield Entry(prefix + child.name, child.stat().st_size)
            elif child.is_symlink():  # a broken link is a bad problem, not a missing one
                yield Entry(prefix + child.name, 0)


def iterate_tar_entries(
    path: Path, on_link: Callable[[str, str], None] | None = None
) -> Iterator[tuple[Entry, Callable[[], bytes]]]:
    """Yield each file with a function that reads it, in one pass. Call `on_link(name, target)` for links."""
    with tarfile.open(path) as archive:
        position = 0
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # else it keeps every header
            if member.isfile():
                position += 1
                yield Entry(member.name, member.size, position), archive.extractfile(member).read  # type: ignore[union-attr]
            elif on_link and (member.islnk() or member.issym()):
                base = posixpath.dirname(member.name) if member.issym() else ""
                on_link(member.name, posixpath.normpath(posixpath.join(base, member.linkname)))
        # tarfile takes a damaged header for the end. Reading on checks the compression's checksum.
        while trailer := archive.fileobj.read(1 << 20):
            if trailer.strip(b"\0"):
                raise tarfile.ReadError("a file's header is unreadable")
