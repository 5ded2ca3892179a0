"""A data set's file names, kept in a temporary database so that memory does not grow with the set."""

import sqlite3
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from posixpath import normpath, splitext

from ...errors import InputError
from ...limits import MAX_FILE_BYTES
from ..directories import IMAGE_SUFFIXES
from .containers import (
    ARCHIVE_ERRORS,
    StoredFile,
    detect_container_kind,
    iterate_directory_entries,
    iterate_tar_entries,
)
from .items import Entry
from .zip_archives import iterate_zip_entries

ANSWERS_FILE, KEY_FILE, SPLIT_FILE_ENDING = "answers.csv", "problemanswer.txt", "_split.json"

_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE files (
    name TEXT PRIMARY KEY, size, position, checksum, compressed_size, compression,
    directory TEXT, stem TEXT, kind TEXT
) WITHOUT ROWID;
CREATE TABLE assigned (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE links (target, name, directory, stem, kind);
CREATE TABLE scheduled (position INTEGER PRIMARY KEY, uses);
CREATE TABLE cached (position INTEGER PRIMARY KEY, content);
"""
_ENTRY = "name, size, position, checksum, compressed_size, compression"


@contextmanager
def report_database_errors() -> Iterator[None]:
    """Convert a storage failure of a temporary database to InputError."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF not in (
            sqlite3.SQLITE_FULL,
            sqlite3.SQLITE_IOERR,
            sqlite3.SQLITE_CANTOPEN,
        ):
            raise
        raise InputError(f"cannot write a temporary file ({error}): free disk space, or set TMPDIR") from None


class FileIndex:
    """A data set's files of kind "npz", "picture" or "key" (metadata), by relative name.

    An archive's single top-level directory is stripped, so the names equal those of the extracted set.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = path.resolve().name
        self.database = sqlite3.connect("")
        self.database.executescript(_SCHEMA)
        self._container = str(path.resolve())
        self._stream: Iterator[tuple[Entry, Callable[[], bytes]]] | None = None
        try:
            self.kind = detect_container_kind(path)
            self.database.executemany(
                "INSERT OR REPLACE INTO files VALUES (?,?,?,?,?,?,?,?,?)", self._iterate_rows()
            )
        except ARCHIVE_ERRORS as error:
            raise self._build_archive_error(error) from None
        if self.kind != "directory":
            self._follow_links()
            self._strip_top_directory()
        self.database.execute("CREATE INDEX stems ON files (stem, kind) WHERE kind != 'npz'")

    def list_names(self, kind: str) -> Iterator[str]:
        return self._query_names("kind = ?", kind)

    def list_images_under(self, directory: str) -> list[str]:
        """Return the image names in `directory` and its subdirectories."""
        bounds = (f"{directory}/", f"{directory}0") if directory else ("", "\U0010ffff")  # "0" follows "/"
        return list(self._query_names("name > ? AND name < ? AND kind = 'picture'", *bounds))

    def find_by_stem(self, stem: str, kind: str = "picture") -> list[str]:
        """Return the files of `kind` whose name without suffix equals `stem`, ignoring letter case."""
        return list(self._query_names("stem = ? AND kind = ? AND kind != 'npz'", _normalize_stem(stem), kind))

    def iterate_directories(self) -> Iterator[tuple[str, list[str]]]:
        """Yield each directory with the names of its image and metadata files."""
        rows = self.database.execute(
            "SELECT directory, name FROM files WHERE kind != 'npz' ORDER BY directory, name"
        )
        for directory, members in groupby(rows, key=lambda row: row[0]):
            yield directory, [name for _, name in members]

    def assign_images(self, names: Iterable[str]) -> None:
        """Record that the images `names` belong to a problem."""
        self.database.executemany("INSERT OR IGNORE INTO assigned VALUES (?)", ([name] for name in names))

    def count_unassigned_images(self) -> tuple[int, str | None]:
        """Return the number of images that belong to no problem, and the first name."""
        return self.database.execute(
            "SELECT count(*), min(name) FROM files WHERE kind = 'picture' AND name NOT IN assigned"
        ).fetchone()

    def get_entry(self, name: str) -> Entry:
        return Entry(*self.database.execute(f"SELECT {_ENTRY} FROM files WHERE name = ?", [name]).fetchone())

    def compute_checksum(self, name: str) -> int:
        return StoredFile(self._container, self.get_entry(name)).compute_checksum()

    def read_metadata(self, name: str) -> bytes:
        entry = self.get_entry(name)
        return (
            self._get_cached_member(entry.position)
            if self.kind == "tar"
            else StoredFile(self._container, entry).read()
        )

    def schedule_reads(self, names: Iterable[str]) -> None:
        """Record the `names` that `read_member` will request. A tar archive is read sequentially."""
        if self.kind == "tar":
            self._stream = None
            self.database.execute("DELETE FROM scheduled")
            self.database.executemany(
                "INSERT INTO scheduled SELECT position, 1 FROM files WHERE name = ? "
                "ON CONFLICT DO UPDATE SET uses = uses + 1",
                ([name] for name in names),
            )

    def read_member(self, name: str) -> StoredFile:
        entry = self.get_entry(name)
        if self.kind != "tar" or entry.size > MAX_FILE_BYTES:
            return StoredFile(self._container, entry)
        self._stream = self._stream or iterate_tar_entries(self.path)
        execute = self.database.execute
        try:
            while not execute("SELECT 1 FROM cached WHERE position = ?", [entry.position]).fetchone():
                next_entry, read = next(self._stream)
                if execute(
                    "SELECT 1 FROM scheduled WHERE position = ? AND uses > 0", [next_entry.position]
                ).fetchone():
                    self._cache_member(next_entry, read)
        except (*ARCHIVE_ERRORS, StopIteration) as error:
            raise self._build_archive_error(error) from None
        content = self._get_cached_member(entry.position)
        execute("UPDATE scheduled SET uses = uses - 1 WHERE position = ?", [entry.position])
        execute(
            "DELETE FROM cached WHERE position = ?1 AND (SELECT uses FROM scheduled WHERE position = ?1) = 0",
            [entry.position],
        )
        return StoredFile(self._container, entry, content)

    def _query_names(self, condition: str, *values: str) -> Iterator[str]:
        rows = self.database.execute(f"SELECT name FROM files WHERE {condition} ORDER BY name", values)
        return (name for (name,) in rows)

    def _cache_member(self, entry: Entry, read: Callable[[], bytes]) -> None:
        content = read() if entry.size <= MAX_FILE_BYTES else b""
        self.database.execute("INSERT OR REPLACE INTO cached VALUES (?, ?)", [entry.position, content])

    def _get_cached_member(self, position: int) -> bytes:
        return self.database.execute("SELECT content FROM cached WHERE position = ?", [position]).fetchone()[
            0
        ]

    def _iterate_entries(self) -> Iterator[Entry]:
        if self.kind != "tar":
            yield from (
                iterate_zip_entries(self.path)
                if self.kind == "zip"
                else iterate_directory_entries(self._container)
            )
            return
        for entry, read in iterate_tar_entries(self.path, self._record_link):
            if (kind := _classify_file(entry.name)) == "key":
                self._cache_member(entry, read)
            elif kind:
                entry = entry._replace(checksum=zlib.crc32(read()) if entry.size <= MAX_FILE_BYTES else 0)
            yield entry

    def _iterate_rows(self) -> Iterator[tuple[object, ...]]:
        for entry in self._iterate_entries():
            name, directory, stem, kind = _parse_member_name(entry.name)
            if kind:
                yield name, *entry[1:], directory, stem, kind

    def _record_link(self, name: str, target: str) -> None:
        if _classify_file(name):
            self.database.execute(
                "INSERT INTO links VALUES (?,?,?,?,?)",
                [_parse_member_name(target)[0], *_parse_member_name(name)],
            )

    def _follow_links(self) -> None:
        dangling_query = "SELECT name FROM links WHERE target NOT IN (SELECT name FROM files)"
        if link := self.database.execute(dangling_query).fetchone():
            raise InputError(f"{self.path}: {link[0]} is a link to no file of the archive")
        self.database.execute(
            "INSERT OR REPLACE INTO files SELECT l.name, size, position, checksum, compressed_size, "
            "compression, l.directory, l.stem, l.kind FROM links l JOIN files ON files.name = target"
        )

    def _strip_top_directory(self) -> None:
        first, last = self.database.execute("SELECT min(name), max(name) FROM files").fetchone()
        top, slash, _ = (first or "").partition("/")
        if slash and last.startswith(top + slash):
            self.name = top
            self.database.execute(
                "UPDATE OR REPLACE files SET name = substr(name, ?1), directory = substr(directory, ?1), "
                "stem = substr(stem, ?2)",
                [len(top) + 2, len(_normalize_stem(top)) + 2],
            )

    def _build_archive_error(self, error: BaseException) -> InputError:
        if isinstance(error, OSError) and error.strerror:
            return InputError(f"{error.filename or self.path}: {error.strerror}")
        return InputError(f"{self.path}: the archive is corrupt or truncated ({error})")


def _parse_member_name(stored_name: str) -> tuple[str, str, str, str | None]:
    """Return the normalized name, directory, stem and kind of `stored_name`."""
    name = normpath(stored_name).lstrip("/").encode(errors="backslashreplace").decode()
    return name, name.rpartition("/")[0], _normalize_stem(splitext(name)[0]), _classify_file(name)


def _normalize_stem(stem: str) -> str:
    return unicodedata.normalize("NFC", stem).casefold()


def _classify_file(name: str) -> str | None:
    name = "/" + normpath(name).casefold()
    if "/." in name.replace("/..", "") or "/__macosx/" in name:
        return None
    if name.endswith((f"/{ANSWERS_FILE}", f"/{KEY_FILE}", SPLIT_FILE_ENDING)):
        return "key"
    suffix = splitext(name)[1]
    return "npz" if suffix == ".npz" else "picture" if suffix in IMAGE_SUFFIXES else None
