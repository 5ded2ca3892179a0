"""Writes to a run directory, safe against a kill, a concurrent writer and a different run."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..atomic_files import open_atomic, write_text_atomic
from ..errors import InputError, report_write_errors
from ..formats.datasets.catalogue import Catalogue
from .records import (
    MAX_LISTED_RECORDS,
    REPORT_FILE,
    RESULTS_FILE,
    RUN_FILE,
    SUMMARY_FILE,
    Record,
    format_thumbnail_path,
    read_json,
    read_problems,
)

LOCK_FILE = ".lock"
# The fields of run.json that must match for a run to resume, with the description of a mismatch.
IDENTITY_FIELDS = {
    "method": "another --method",
    "similarity": "another --similarity",
    "exclude": "another --exclude",
    "all_turns": "another choice of --all-turns",
    "version": "another version of imagery-solver",
    "rules": "other rules (your rule files or measurements, or the built-in ones)",
    "listing": "other problems (another data set, answers table, --split, --limit, --seed or --ids)",
}


@contextmanager
def lock_run_directory(directory: Path, run: dict[str, Any]) -> Iterator[None]:
    """Lock `directory` for `run`. Raise InputError if it is in use or holds the results of another run."""
    with report_write_errors(directory / LOCK_FILE):
        lock = FileLock(directory / LOCK_FILE, timeout=0)
        try:
            acquired = lock.acquire()
        except Timeout:
            raise InputError(f"{directory}: another run is writing to this directory") from None
    with acquired:
        existing = [name for name in (RESULTS_FILE, SUMMARY_FILE, REPORT_FILE) if (directory / name).exists()]
        previous = read_json(directory / RUN_FILE) if (directory / RUN_FILE).exists() else None
        if not existing:
            write_json(directory / RUN_FILE, run)
        elif previous is None:
            raise InputError(f"{directory} has a {existing[0]} that is not a run's; choose another --out")
        elif field := next((name for name in IDENTITY_FIELDS if previous.get(name) != run.get(name)), None):
            raise InputError(f"{directory} holds a run with {IDENTITY_FIELDS[field]}; choose another --out")
        yield


def remove_completed_problems(directory: Path, catalogue: Catalogue) -> None:
    """Remove recorded problems from `catalogue`. Delete a partial record, and errors to retry them."""
    path, valid_length, has_errors = directory / RESULTS_FILE, 0, False
    for records, length in read_problems(directory):
        valid_length, problem_id = length, records[0]["id"]
        if _has_error(records):
            has_errors = True
        elif (digest := catalogue.remove_problem(problem_id)) is None:
            raise InputError(f"{path}: {problem_id} is there twice, or is not of this run")
        elif records[0]["digest"] not in (digest, ""):
            raise InputError(
                f"{directory} holds a run of other data ({problem_id} differs); choose another --out"
            )
    with report_write_errors(path):
        if len(catalogue):
            (directory / SUMMARY_FILE).unlink(missing_ok=True)  # its presence marks the run as finished
        if has_errors:
            completed = (records for records, _ in read_problems(directory) if not _has_error(records))
            write_text_atomic(path, map(_serialize_records, completed))
        elif path.exists() and path.stat().st_size > valid_length:
            os.truncate(path, valid_length)


def append_records(directory: Path, problems: Iterable[list[Record]]) -> None:
    """Append the records of each of `problems` as it arrives, after writing their thumbnails."""
    path = directory / RESULTS_FILE
    for problem_index, records in enumerate(problems):
        for record in (record for record in records if "thumbnail" in record):
            if record["correct"] and problem_index * len(records) >= MAX_LISTED_RECORDS:
                del record["thumbnail"]  # the report does not list it
                continue
            with open_atomic(directory / format_thumbnail_path(record)) as file:
                file.write(record["thumbnail"].pop("content"))
        with report_write_errors(path), path.open("ab") as file:
            file.write(_serialize_records(records).encode())


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_text_atomic(path, json.dumps(content, indent=2) + "\n")


def _has_error(records: list[Record]) -> bool:
    return any(record["error"] for record in records)


def _serialize_records(records: list[Record]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)
