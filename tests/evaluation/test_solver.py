"""A user's rules and measurements reach the workers, or stop the run before it starts."""

import shutil
import threading

import pytest

from imagery_solver import InputError, load, measurement, solve
from imagery_solver.engine.rule_files import load_vocabulary
from imagery_solver.evaluation.running import evaluate
from imagery_solver.evaluation.solver import Solver, list_user_measurements
from imagery_solver.predicates.registry import MEASUREMENTS, USER_SUBJECTS, list_measurements
from imagery_solver.resources import shipped

RULES = """
format: 1
quantities:
  spikiness: {of: shape, says: spikiness, step: 0.03, high: spiky, low: blunt, prior: 1}
"""


@pytest.fixture
def rules(tmp_path):
    list_measurements()
    (tmp_path / "mine.yaml").write_text(RULES)
    yield tmp_path / "mine.yaml"
    MEASUREMENTS["shape"].pop("spikiness", None)
    USER_SUBJECTS.pop("spikiness", None)


def test_user_measurement_runs_in_workers_and_changes_fingerprint(rules, tmp_path, answers):
    (tmp_path / "set").mkdir()
    sheet = shutil.copy(shipped("data") / "samples/bongard.png", tmp_path / "set/hd_sample_0.png")
    witness = tmp_path / "called"

    @measurement(of="shape")
    def spikiness(shape):
        witness.touch()
        return 1 - shape.area / shape.hull_area

    summary = evaluate(tmp_path / "set", tmp_path / "run", rules=rules, jobs=1)
    assert witness.exists() and not summary["errors"]
    assert answers(tmp_path / "run")[0]["rule"] == str(solve(load(sheet), rules=rules).rule)

    @measurement(of="shape")
    def spikiness(shape):  # noqa: F811
        return shape.area

    with pytest.raises(InputError, match="other rules"):
        evaluate(tmp_path / "set", tmp_path / "run", rules=rules)


def test_unpicklable_measurement_aborts_run(rules, matrices, tmp_path):
    lock = threading.Lock()

    @measurement(of="shape")
    def spikiness(shape):
        with lock:
            return shape.area

    with pytest.raises(InputError, match=r"cannot start.*lock"):
        evaluate(matrices, tmp_path / "run", rules=[rules], jobs=1)
    assert not (tmp_path / "run/results.jsonl").exists()


def test_measurement_without_rule_file_belongs_to_its_run_only(rules):
    @measurement(of="shape")
    def spikiness(shape):
        return shape.area

    assert Solver.create_validated("auto", False, ()).compute_identity() != Solver().compute_identity()
    Solver().register_rules()  # as a cluster's worker does for a later run
    assert not list_user_measurements(load_vocabulary())


@pytest.mark.parametrize(
    "text",
    ["format: [", RULES, "format: 1\nline_relations: {p: {over: [numbr], c: a * b, prior: 0.1, says: x}}"],
)
def test_invalid_rule_file_aborts_run_before_output(text, matrices, tmp_path, command):
    (tmp_path / "bad.yaml").write_text(text)
    result = command("evaluate", matrices, "--out", tmp_path / "run", "--rules", tmp_path / "bad.yaml")
    assert result.exit_code == 2 and "bad.yaml" in result.stderr and not (tmp_path / "run").exists()
