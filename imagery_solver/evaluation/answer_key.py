"""The questions of a run, indexed by the ids under which a predictions file may name them."""

import re
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..formats.datasets.tables import Row, normalize_id, normalize_path
from .records import Record, compute_export_id, list_questions


class GroundTruth(NamedTuple):
    """`truth` is None if the problem is unreadable, and `option_count` is 0 if it is unknown."""

    truth: int | None
    option_count: int
    is_query: bool


class AnswerKey:
    """The multiple-choice questions and queries in `records`, of the data set named `dataset_name`."""

    def __init__(self, records: Iterable[Record], dataset_name: str = "") -> None:
        self.questions: dict[str, GroundTruth] = {}
        self.drawing_count = 0
        self._dataset_name = re.sub(r"\.(zip|tar|tgz)\b.*", "", dataset_name.casefold())
        self._database = sqlite3.connect("")  # on disk, so that aliases take no memory
        self._database.execute("CREATE TABLE aliases (alias TEXT, kind TEXT, id TEXT, question_ids TEXT)")
        self._database.executemany("INSERT INTO aliases VALUES (?,?,?,?)", self._index_records(records))
        self._database.execute("CREATE INDEX lookup ON aliases (alias)")

    def find_questions(self, row: Row) -> list[str]:
        """Return the question ids that `row` names: by id, exported id, longer path or unique file name."""
        if not row["id"]:
            raise row.build_error("the row has no id")
        path = normalize_path(row["id"].encode(errors="backslashreplace").decode())
        parts = path.casefold().split("/")
        for start in range(len(parts)):
            alias = "/".join(parts[start:])
            # A bare file name recurs in every layout, so its directory must be the data set itself.
            is_foreign = start and "/" not in alias and parts[start - 1] != self._dataset_name
            kinds = ("export", "bongard") if is_foreign else ("export", "bongard", "id")
            query = "SELECT kind, id, question_ids FROM aliases WHERE alias = ?"
            found = self._database.execute(query, [alias]).fetchall()
            matches = [entry for entry in found if entry[0] in kinds] or (found if len(parts) == 1 else [])
            if len(matches) > 1:
                matches = [m for m in matches if f"/{path}".endswith(f"/{normalize_path(m[1])}")] or matches
            if len(matches) > 1:
                raise row.build_error(
                    f"{row['id']!r} may be {matches[0][1]} or {matches[1][1]}; give the exact id"
                )
            if matches:
                return matches[0][2].split("\0")
        return []

    def _index_records(self, records: Iterable[Record]) -> Iterator[tuple[str, str, str, str]]:
        """Fill `questions`, and yield (alias, kind of alias, id, NUL-separated question ids)."""
        shared: dict[GroundTruth, GroundTruth] = {}  # few distinct values, so one object each
        for record in records:
            problem_id, is_query = record["id"], record["kind"] == "bongard"
            for question in list_questions(record):
                yield normalize_id(question.id), "id", question.id, question.id
                if record["kind"] == "drawing":
                    self.drawing_count += 1
                    continue
                entry = GroundTruth(question.truth, question.options, is_query)
                self.questions[sys.intern(question.id)] = shared.setdefault(entry, entry)
                yield compute_export_id(question.id, record["digest"]), "export", question.id, question.id
            if is_query and record["turns"] == 1:  # a Bongard-LOGO id omits its directories
                yield normalize_id(problem_id), "bongard", problem_id, "\0".join(record["queries"])
            elif not is_query and "/" in problem_id:
                yield normalize_id(problem_id).rpartition("/")[2], "file name", problem_id, problem_id
