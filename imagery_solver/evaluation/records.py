"""The records of results.jsonl, and the questions in them.

A record is one solver call. A question is the unit of scoring: a multiple-choice problem or a Bongard query.
"""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ..errors import InputError

Record: TypeAlias = dict[str, Any]

FORMAT_VERSION = 1
RUN_FILE, RESULTS_FILE, SUMMARY_FILE, REPORT_FILE = "run.json", "results.jsonl", "summary.json", "report.html"
GROUPINGS = ("split", "layout", "concept")
SOLUTION_MEASURES = ("description_length", "evidence", "margin")  # in nats
MAX_LISTED_RECORDS = 20_000  # in the report; results.jsonl has them all
TIE_RATIO = 0.95  # an option with this fraction of the highest probability ties with it
_FIELDS = {
    "id",
    "kind",
    "turn",
    "turns",
    "split",
    "layout",
    "concepts",
    "truth",
    "correct",
    "error",
    "digest",
}


class Question(NamedTuple):
    """`truth` and `predicted` are option indices. A query's are 0 for negative and 1 for positive."""

    id: str
    correct: bool
    truth: int | None = None  # None for a drawing, and where the problem could not be read
    predicted: int | None = None
    probabilities: tuple[float, ...] = ()
    options: int = 0

    @property
    def top_options(self) -> list[int]:
        """The options that tie for the highest probability."""
        return [n for n, p in enumerate(self.probabilities) if p >= TIE_RATIO * max(self.probabilities)]


def list_questions(record: Record) -> list[Question]:
    if record["kind"] != "bongard":
        probabilities = tuple(record.get("probabilities", ()))
        predicted, options = record.get("answer"), record.get("choices", 0)
        return [Question(record["id"], record["correct"], record["truth"], predicted, probabilities, options)]
    queries = zip(record["queries"], record["truth"])
    if record["error"]:
        return [Question(name, False, int(truth), options=2) for name, truth in queries]
    return [
        Question(name, label == truth, int(truth), int(label), (1 - probability, probability), 2)
        for (name, truth), label, probability in zip(queries, record["labels"], record["probabilities"])
    ]


def list_groups(record: Record) -> list[tuple[str, str]]:
    """Return the (grouping, group) pairs that a problem belongs to."""
    groups = [("split", record["split"]), ("layout", record["layout"])]
    return [pair for pair in (*groups, *(("concept", name) for name in record["concepts"])) if pair[1]]


def read_problems(directory: Path) -> Iterator[tuple[list[Record], int]]:
    """Yield each problem's records and the byte offset of their end. Skip an incomplete last one."""
    path = directory / RESULTS_FILE
    if not path.exists():
        return
    with path.open("rb") as file:
        records: list[Record] = []
        length = 0
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n"):
                return
            try:
                record = json.loads(line)
            except ValueError:
                record = None
            if not isinstance(record, dict) or not record.keys() >= _FIELDS:
                raise InputError(f"{path}: line {number} is not a record; delete that line to go on")
            records.append(record)
            length += len(line)
            if len(records) == record["turns"]:
                yield records, length
                records = []


def read_records(directory: Path) -> Iterator[Record]:
    return (record for records, _ in read_problems(directory) for record in records)


def compute_export_id(question_id: str, digest: str) -> str:
    """Return a question's opaque id. The `digest` of its files prevents a dictionary lookup of its name."""
    return "q" + hashlib.sha256(f"{question_id} {digest}".encode()).hexdigest()[:15]


def format_thumbnail_path(record: Record) -> str:
    """Return the path of the thumbnail of `record`, relative to the run directory."""
    return f"thumbnails/{compute_export_id(record['id'], str(record['turn']))}.jpg"


def read_json(path: Path) -> dict[str, Any]:
    """Return run.json or summary.json, if this release knows its format."""
    try:
        content = json.loads(path.read_bytes())
        version = content["format"]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, TypeError, KeyError):
        raise InputError(f"{path}: not a file that `evaluate` wrote") from None
    if version != FORMAT_VERSION:
        raise InputError(f"{path}: format {version!r} is unknown; this release reads format {FORMAT_VERSION}")
    return content


def read_summary(directory: Path) -> dict[str, Any]:
    """Return the summary of the run in `directory`, which must be finished and have all its records."""
    if not (directory / RUN_FILE).exists():
        raise InputError(f"{directory}: not a directory that `evaluate` wrote")
    if not (directory / SUMMARY_FILE).exists():
        raise InputError(f"{directory}: the run is unfinished; repeat its `evaluate` command to resume it")
    summary = read_json(directory / SUMMARY_FILE)
    if (problem_count := sum(1 for _ in read_problems(directory))) != summary["problems"]:
        raise InputError(
            f"{directory}: {RESULTS_FILE} has {problem_count:,} problems, but the summary has "
            f"{summary['problems']:,}; repeat its `evaluate` command to complete it"
        )
    return summary
