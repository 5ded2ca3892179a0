import json

import pytest
from click.testing import CliRunner

from imagery_solver.cli.main import main
from imagery_solver.evaluation.running import evaluate
from imagery_solver.generate.matrix import LAYOUTS
from imagery_solver.generate.matrix.saving import plan_raven, save_plan


@pytest.fixture(scope="session")
def matrices(tmp_path_factory):
    """Forty generated matrices, and one file that is truncated."""
    directory = tmp_path_factory.mktemp("data") / "I-RAVEN"
    *_, last = save_plan(plan_raven(40, 0, list(LAYOUTS)[:2]), directory)
    (directory / "center_single/RAVEN_99_test.npz").write_bytes(last.read_bytes()[:500])
    return directory


@pytest.fixture(scope="session")
def run(matrices, tmp_path_factory):
    directory = tmp_path_factory.mktemp("runs") / "first"
    evaluate(matrices, directory, jobs=1)
    return directory


@pytest.fixture(scope="session")
def answers():
    """A function that reads a run's records, sorted by id and without timing or worker fields."""

    def read(directory):
        records = map(json.loads, (directory / "results.jsonl").read_text().splitlines())
        stable = [{k: v for k, v in r.items() if k != "worker" and "seconds" not in k} for r in records]
        return sorted(stable, key=lambda record: record["id"])

    return read


@pytest.fixture(scope="session")
def command():
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
