"""Resumable evaluation of a data set into a run directory."""

import time
from collections.abc import Iterable
from contextlib import closing
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from ..atomic_files import write_text_atomic
from ..engine.rule_files import RuleFiles
from ..formats.datasets.catalogue import Catalogue, Selection
from ..formats.datasets.index import report_database_errors
from .parallel import Progress, ignore_progress
from .records import (
    FORMAT_VERSION,
    REPORT_FILE,
    RUN_FILE,
    SUMMARY_FILE,
    read_json,
    read_problems,
    read_records,
)
from .run_directory import append_records, lock_run_directory, remove_completed_problems, write_json
from .solver import Solver
from .tables import create_dataframe
from .workers import ClusterWorkers, LocalWorkers, Workers, run_tasks, warm_up_workers


class RunSummary(dict[str, Any]):
    """The content of summary.json, with `notes` and the number of `resumed` problems."""

    def __init__(self, fields: dict[str, Any], directory: Path) -> None:
        super().__init__(fields)
        self.directory = directory.resolve()

    def to_dataframe(self) -> Any:
        """Return a pandas DataFrame with one row per record, including the extra columns of answers.csv."""
        return create_dataframe(
            record.get("metadata", {})
            | {name: value for name, value in record.items() if name not in ("metadata", "thumbnail")}
            for record in read_records(self.directory)
        )


@report_database_errors()
def evaluate(
    dataset: str | PathLike[str],
    out: str | PathLike[str],
    selection: Selection | None = None,
    *,
    method: str = "auto",
    rules: RuleFiles = (),
    similarity: str | None = None,
    exclude: Iterable[str] | str = (),
    all_turns: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = ignore_progress,
) -> RunSummary:
    """Solve `dataset` into the run directory `out`, resuming an unfinished run, and return the summary."""
    solver = Solver.create_validated(method, all_turns, rules, similarity, exclude)
    selection, out = selection or Selection(), Path(out)
    catalogue = Catalogue(dataset, selection)
    run: dict[str, Any] = {
        "format": FORMAT_VERSION,
        "dataset": catalogue.name,
        "problems": len(catalogue),
        "splits": list(selection.splits),
        "limit": selection.limit,
        "seed": selection.seed,
        "ids": selection.ids and Path(selection.ids).name,
        "method": method,
        **({"similarity": similarity} if similarity else {}),
        **({"exclude": list(solver.exclude)} if solver.exclude else {}),
        "all_turns": all_turns,
        "listing": catalogue.compute_listing_fingerprint(),
        **solver.compute_identity(),
    }
    with lock_run_directory(out, run):
        remove_completed_problems(out, catalogue)
        invocation = None
        if remaining_count := len(catalogue):
            with closing(_create_workers(jobs, scheduler, remaining_count)) as workers:
                invocation = _solve_catalogue(catalogue, solver, workers, out, progress)
        extras = {"notes": catalogue.notes, "resumed": run["problems"] - remaining_count}
        return RunSummary(_write_outputs(out, invocation) | extras, out)


def _create_workers(jobs: int | None, scheduler: str | None, problems: int) -> Workers:
    from joblib import cpu_count

    return ClusterWorkers(scheduler) if scheduler else LocalWorkers(min(jobs or cpu_count(), problems))


def _solve_catalogue(
    catalogue: Catalogue, solver: Solver, workers: Workers, out: Path, progress: Progress
) -> dict[str, Any]:
    start, count = time.perf_counter(), len(catalogue)
    with warm_up_workers(workers, solver):
        import_module("scipy.stats")  # the summary needs it, and it loads no faster than a worker starts
    append_records(out, progress(run_tasks(catalogue.iterate_tasks(), solver, workers), "Solving", count))
    return {
        "problems": count,
        "workers": workers.count_workers(),
        "wall_seconds": round(time.perf_counter() - start, 3),
    }


def _write_outputs(out: Path, invocation: dict[str, Any] | None) -> dict[str, Any]:
    from .report import render_report_parts

    if not invocation and (out / SUMMARY_FILE).exists():
        summary = read_json(out / SUMMARY_FILE)
    else:
        from .summary import summarize_run

        summary = summarize_run(read_json(out / RUN_FILE), (records for records, _ in read_problems(out)))
        summary["timing"]["last_sitting"] = invocation
        write_json(out / SUMMARY_FILE, summary)
    write_text_atomic(out / REPORT_FILE, render_report_parts(summary, out))
    return summary
