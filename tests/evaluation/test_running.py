import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import Future
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from filelock import FileLock

import imagery_solver
from imagery_solver import InputError
from imagery_solver.evaluation import solver
from imagery_solver.evaluation import workers as workers_module
from imagery_solver.evaluation.running import evaluate
from imagery_solver.evaluation.scoring import is_same_drawing, score_tasks
from imagery_solver.evaluation.solver import Solver
from imagery_solver.evaluation.workers import CRASH_MESSAGE, LocalWorkers, run_tasks
from imagery_solver.formats.datasets.catalogue import Catalogue, Selection

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(imagery_solver.__file__).parents[1])}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def test_corrupt_problem_is_recorded_and_counted_as_wrong(run, answers):
    summary = json.loads((run / "summary.json").read_text())
    [bad] = [record for record in answers(run) if record["error"]]
    assert "RAVEN_99_test.npz: the .npz file is corrupt" in bad["error"]
    assert (summary["total"], summary["errors"], summary["chance"]) == (41, 1, 0.125)
    assert 36 <= summary["right"] <= 40
    assert summary["by_split"]["test"]["total"] == 9
    assert "size: progression" in summary["by_concept"]


def test_killed_run_resumes_to_identical_records(matrices, run, tmp_path, answers, command):
    arguments = ["evaluate", matrices, "--out", tmp_path]
    results = tmp_path / "results.jsonl"
    with subprocess.Popen(
        [sys.executable, "-m", "imagery_solver", *arguments, "--jobs", "1"], env=ENVIRONMENT
    ) as first:
        wait_until(lambda: results.exists() and results.stat().st_size)
        first.kill()
    with results.open("a") as file:
        file.write('{"id": "half a li')
    resumed = command(*arguments, "--jobs", 2)
    assert resumed.exit_code == 0
    assert "Resumed" in resumed.stderr
    assert answers(tmp_path) == answers(run)
    resumed_summary, expected_summary = (
        json.loads((directory / "summary.json").read_text()) for directory in (tmp_path, run)
    )
    assert resumed_summary | {"timing": None} == expected_summary | {"timing": None}


def test_resume_retries_errors_and_then_changes_nothing(matrices, tmp_path):
    content = (matrices / "center_single/RAVEN_0_train.npz").read_bytes()
    (dataset := tmp_path / "set").mkdir()
    (dataset / "intact.npz").write_bytes(content)
    (dataset / "repaired.npz").write_bytes(bytes(len(content)))
    run = tmp_path / "run"
    assert evaluate(dataset, run, jobs=1)["errors"] == 1
    (dataset / "repaired.npz").write_bytes(content)
    summary = evaluate(dataset, run, jobs=1)
    assert (summary["resumed"], summary["errors"], summary["total"]) == (1, 0, 2)
    before = {path: path.read_bytes() for path in run.rglob("*.*")}
    assert evaluate(dataset, run)["resumed"] == 2
    assert {path: path.read_bytes() for path in run.rglob("*.*")} == before


def test_solver_options_are_validated_applied_and_recorded(matrices, tmp_path, answers):
    selection = Selection(["val"], limit=1)
    for options in ({"exclude": "no_such_term"}, {"similarity": "tversky"}):
        with pytest.raises(InputError, match=next(iter(options))):
            evaluate(matrices, tmp_path, selection, **options)
    summary = evaluate(
        matrices, tmp_path, selection, method="affine", similarity="tversky", exclude="arithmetic"
    )
    assert (summary["settings"]["similarity"], summary["settings"]["exclude"]) == ("tversky", ["arithmetic"])
    assert "tversky" in answers(tmp_path)[0]["explanation"].lower()
    with pytest.raises(InputError, match="another --exclude"):
        evaluate(matrices, tmp_path, selection, method="affine", similarity="tversky")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")
def test_full_stdout_gives_one_line_error():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "imagery_solver", "rules"]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, env=ENVIRONMENT)
    assert (result.returncode, result.stderr) == (
        2,
        "Error: cannot write the output: No space left on device\n",
    )


def test_cluster_without_workers_times_out(monkeypatch):
    monkeypatch.setattr(workers_module, "REPLACEMENT_TIMEOUT", 0.02)
    monkeypatch.setattr(workers_module, "POLL_SECONDS", 0.01)
    cluster = object.__new__(workers_module.ClusterWorkers)
    cluster._client = SimpleNamespace(status="running", nthreads=dict)
    with pytest.raises(InputError, match="has had no worker"):
        cluster.get_result(Future())


@pytest.mark.parametrize(
    ("options", "cause"), [(("--method", "imagery"), "another --method"), (("--limit", 3), "other problems")]
)
def test_resume_rejects_different_settings(matrices, run, command, options, cause):
    result = command("evaluate", matrices, "--out", run, *options)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_resume_rejects_changed_file_content(matrices, run, tmp_path):
    changed = shutil.copytree(matrices, tmp_path / "I-RAVEN") / "center_single/RAVEN_0_train.npz"
    changed.write_bytes(changed.read_bytes()[::-1])
    with pytest.raises(InputError, match="center_single/RAVEN_0_train differs"):
        evaluate(tmp_path / "I-RAVEN", run)


def test_evaluate_rejects_locked_or_foreign_directory(matrices, tmp_path):
    with FileLock(tmp_path / ".lock"), pytest.raises(InputError, match="another run is writing"):
        evaluate(matrices, tmp_path)
    (tmp_path / "summary.json").write_text("mine")
    with pytest.raises(InputError, match="not a run's"):
        evaluate(matrices, tmp_path)
    assert (tmp_path / "summary.json").read_text() == "mine"


def test_worker_crash_fails_only_one_problem(matrices):
    class Fatal:
        def read(self):
            os._exit(1)

    tasks = list(Catalogue(matrices, Selection(["val"], limit=3)).iterate_tasks())
    tasks[1] = tasks[1]._replace(files=(Fatal(),))
    with closing(LocalWorkers(1)) as workers:
        records = [record for [record] in run_tasks(iter(tasks), Solver(), workers)]
    assert [(r["id"], r["error"]) for r in records] == list(
        zip((t.item.id for t in tasks), (None, CRASH_MESSAGE, None))
    )


def test_solver_error_record_keeps_ground_truth(matrices, monkeypatch):
    monkeypatch.setattr(solver, "solve", lambda *_, **__: 1 / 0)
    [[record]] = score_tasks(list(Catalogue(matrices, Selection(["val"], limit=1)).iterate_tasks()), Solver())
    assert (record["correct"], record["error"]) == (False, "ZeroDivisionError: division by zero")
    assert record["truth"] in range(8)


def test_is_same_drawing_tolerates_two_pixel_shift():
    expected = np.full((100, 100), 255, np.uint8)
    expected[20:80, 50] = 0
    assert is_same_drawing(np.roll(expected, 2, axis=1), expected)
    assert not is_same_drawing(np.roll(expected, 3, axis=1), expected)


@pytest.mark.parametrize(("level", "offset"), [(120, 0), (170, 30), (255, 0)])
def test_drawing_is_scored_on_grey_levels(level, offset):
    expected, actual = np.full((2, 100, 100), 255, np.uint8)
    expected[20:60, 20:60], actual[20:60, 20 + offset : 60 + offset] = 170, level
    assert is_same_drawing(expected + (expected < 255) * np.uint8(5), expected)
    assert not is_same_drawing(actual, expected)


def test_dask_cluster_produces_same_records(matrices, run, tmp_path, answers, command):
    distributed = pytest.importorskip("distributed")
    file = tmp_path / "scheduler.json"
    local = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        file,
    ]
    worker = ["worker", "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path]
    with ExitStack() as stack:
        processes = []
        for arguments in (["scheduler", "--port", "0"], worker, worker):
            started = subprocess.Popen([sys.executable, "-m", "dask", *arguments, *local], env=ENVIRONMENT)
            processes.append(stack.enter_context(started))
            stack.callback(started.kill)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, 120)
        result = command("evaluate", matrices, "--out", tmp_path / "run", "--scheduler", address)
    assert result.exit_code == 0
    assert answers(tmp_path / "run") == answers(run)
    records = map(json.loads, (tmp_path / "run/results.jsonl").read_text().splitlines())
    assert {r["worker"] for r in records if not r["error"]} == {process.pid for process in processes[1:]}
