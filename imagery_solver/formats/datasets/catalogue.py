"""The selected problems of a data set, in a deterministic order, with access to their files."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ...errors import InputError, report_write_errors
from .answers import read_answer_items
from .containers import StoredFile
from .discovery import find_items, find_sheets
from .index import ANSWERS_FILE, FileIndex, report_database_errors
from .items import Item, list_fingerprint_fields
from .parquet import extract_parquet, list_parquet_files
from .tables import normalize_id, normalize_path, read_text

_SCHEMA = """
CREATE TABLE items (id TEXT PRIMARY KEY, plain TEXT, split TEXT, position, item TEXT, listed) WITHOUT ROWID;
CREATE INDEX plain_ids ON items (plain);
"""


@dataclass(frozen=True)
class Selection:
    """The problems to evaluate. The split "test" also selects "test_ff" and other "test_" splits."""

    splits: Sequence[str] = ()
    limit: int | None = None
    seed: int = 0
    ids: Path | None = None  # a file with one id a line
    answers: Path | None = None  # an answers table, in place of the set's own answers.csv
    count_from: int = 1  # of that table


class Task(NamedTuple):
    """A picklable problem description with its files, for a worker process."""

    item: Item
    files: tuple[StoredFile, ...]


class Catalogue:
    """The problems of the data set at `path`. `notes` holds messages for the user."""

    @report_database_errors()
    def __init__(self, path: str | PathLike[str], selection: Selection | None = None) -> None:
        self.notes: list[str] = []
        self._extracted: TemporaryDirectory | None = None
        self._index = self._build_index(Path(path))
        self._execute = self._index.database.execute
        self._index.database.executescript(_SCHEMA)
        self.name = Path(path).resolve().name if self._extracted else self._index.name
        selection = selection or Selection()
        for item in find_items(self._index):
            self._add_item(item)
        self._apply_answers(selection)
        if not len(self):
            for item in find_sheets(self._index):
                self._add_item(item)
        if not len(self):
            raise InputError(f"{path}: found no problems: no .npz files, panel directories or images")
        count, example = self._index.count_unassigned_images()
        if count:
            self.notes.append(
                f"Images that belong to no problem are ignored: {count:,}, such as {example}. "
                f"An image of a whole puzzle needs a row in {ANSWERS_FILE}, or a data set of images only."
            )
        self._apply_selection(selection)

    def __len__(self) -> int:
        return self._execute("SELECT count(*) FROM items").fetchone()[0]

    def __iter__(self) -> Iterator[Item]:
        """Yield the items by id, or from a .tar in the order that reads it in one pass."""
        return self._query_items("ORDER BY position, id")

    def iterate_tasks(self) -> Iterator[Task]:
        self._index.schedule_reads(name for item in self for name in item.files)
        return (Task(item, tuple(map(self._index.read_member, item.files))) for item in self)

    def compute_listing_fingerprint(self) -> str:
        """Return a hash of the ids, ground truth, groups and file sizes. No file is read."""
        hasher = hashlib.sha256()
        for item in self._query_items("ORDER BY id"):
            hasher.update(
                json.dumps(
                    [list_fingerprint_fields(item), [self._index.get_entry(name).size for name in item.files]]
                ).encode()
            )
        return hasher.hexdigest()[:16]

    def remove_problem(self, problem_id: str) -> str | None:
        """Remove `problem_id` and return the digest of its files, or None if it is not in the catalogue."""
        if not (item := next(self._query_items("WHERE id = ?", problem_id), None)):
            return None
        self._execute("DELETE FROM items WHERE id = ?", [problem_id])
        try:
            return compute_digest(map(self._index.compute_checksum, item.files))
        except InputError:
            return ""

    def _build_index(self, path: Path) -> FileIndex:
        """Index `path`, or its extracted content if it has Parquet files and no other problem files."""
        index = None if path.suffix.lower() == ".parquet" else FileIndex(path)
        if index and (any(index.list_names("npz")) or any(index.list_names("picture"))):
            return index
        if not (parquet_paths := list_parquet_files(path)):
            return index or FileIndex(path)
        self._extracted = TemporaryDirectory()
        with report_write_errors(directory := Path(self._extracted.name)):
            extract_parquet(path, parquet_paths, directory)
        return FileIndex(directory)

    def _find_item(self, name: str) -> Item | None:
        """Return the item with the id `name`. Letter case only separates otherwise equal ids."""
        items = list(self._query_items("WHERE plain = ?", normalize_id(name)))
        items = [item for item in items if normalize_path(item.id) == normalize_path(name)] or items
        if len(items) > 1:
            raise InputError(f"{name!r} may be {items[0].id} or {items[1].id}; give the exact id")
        return items[0] if items else None

    def _query_items(self, clause: str, *values: str) -> Iterator[Item]:
        for (text,) in self._execute(f"SELECT item FROM items {clause}", values):
            yield Item._make(tuple(field) if isinstance(field, list) else field for field in json.loads(text))

    def _add_item(self, item: Item, is_listed: bool = False) -> None:
        if item.form != "npz":
            self._index.assign_images(item.files)
        is_sequential = self._index.kind == "tar"
        position = (
            max((self._index.get_entry(name).position for name in item.files), default=0)
            if is_sequential
            else 0
        )
        row = [item.id, normalize_id(item.id), item.split, position, json.dumps(item), is_listed]
        try:
            self._execute("INSERT INTO items VALUES (?,?,?,?,?,?)", row)
        except sqlite3.IntegrityError:
            if item not in self._query_items("WHERE id = ?", item.id):
                raise InputError(f"{self._index.path}: two problems are named {item.id!r}") from None

    def _apply_answers(self, selection: Selection) -> None:
        table_name = next(
            (name for name in self._index.find_by_stem(ANSWERS_FILE.removesuffix(".csv"), "key")), None
        )
        if selection.answers:
            source, content = str(selection.answers), None
        elif table_name:
            source, content = table_name, self._index.read_metadata(table_name)
        else:
            return
        rows = read_answer_items(
            self._index,
            source,
            content,
            selection.count_from,
            self._find_item,
        )
        any_found = False
        for row, item in rows:
            if self._execute("SELECT 1 FROM items WHERE id = ? AND listed", [item.id]).fetchone():
                raise row.build_error(f"{row['item']!r} is given twice")
            self._execute("DELETE FROM items WHERE id = ?", [item.id])
            self._add_item(item, is_listed=True)
            any_found |= bool(item.files)
        if not any_found:
            raise row.build_error(
                f"no item is in {self._index.path}; {row['item']!r} should be a path inside it"
            )
        if unlisted := self._execute("DELETE FROM items WHERE NOT listed").rowcount:
            self.notes.append(f"Problems left out for having no row in {source}: {unlisted:,}.")

    def _apply_selection(self, selection: Selection) -> None:
        if selection.ids:
            self._keep_ids(selection.ids)
        if selection.splits:
            present = [split for (split,) in self._execute("SELECT DISTINCT split FROM items ORDER BY 1")]
            selected_splits = set()
            for expected in selection.splits:
                if not (
                    matching := [s for s in present if f"{s}_".lower().startswith(f"{expected}_".lower())]
                ):
                    known = ", ".join(filter(None, present)) or "no splits"
                    raise InputError(f"no problem is in the split {expected!r}; the data set has {known}")
                selected_splits.update(matching)
            for split in set(present) - selected_splits:
                self._execute("DELETE FROM items WHERE split = ?", [split])
        if selection.limit is not None:
            # A hash of the id selects the same sample from a directory and from its archive.
            self._index.database.create_function(
                "sample_key", 1, lambda name: hashlib.sha256(f"{selection.seed} {name}".encode()).digest()[:8]
            )
            self._execute(
                "DELETE FROM items WHERE id NOT IN (SELECT id FROM items ORDER BY sample_key(id) LIMIT ?)",
                [selection.limit],
            )

    def _keep_ids(self, path: Path) -> None:
        self._execute("UPDATE items SET listed = 0")
        for number, line in enumerate(read_text(path).splitlines(), 1):
            if item := self._find_item(line):
                self._execute("UPDATE items SET listed = 1 WHERE id = ?", [item.id])
            elif line.strip():
                raise InputError(f"{path}: line {number}: the data set has no problem {line.strip()!r}")
        self._execute("DELETE FROM items WHERE NOT listed")
        if not len(self):
            raise InputError(f"{path}: the file lists no ids")


def compute_digest(checksums: Iterable[int]) -> str:
    """Return a problem's fingerprint, from the CRC-32 of each of its files."""
    return hashlib.sha256(repr(list(checksums)).encode()).hexdigest()[:16]
