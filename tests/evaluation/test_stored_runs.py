"""format_1/ holds generated problems and their run, as release 0.1.0 wrote it. Never write it again."""

import json
import shutil
from pathlib import Path

import pytest

from imagery_solver import InputError
from imagery_solver.evaluation.comparison import compare
from imagery_solver.evaluation.running import evaluate
from imagery_solver.evaluation.solver import Solver

STORED = Path(__file__).parent / "format_1"
SUMMARY = json.loads((STORED / "run/summary.json").read_text())


@pytest.fixture
def unfinished(tmp_path):
    run = shutil.copytree(STORED / "run", tmp_path / "run")
    (run / "summary.json").unlink()
    (run / "results.jsonl").write_bytes((run / "results.jsonl").read_bytes()[:-50])
    return run


def test_format_1_run_compares_with_predictions_and_runs(tmp_path, answers):
    rows = [f"{r['id']},{'1 1' if r['kind'] == 'bongard' else 0}\n" for r in answers(STORED / "run")]
    (tmp_path / "model.csv").write_text("id,prediction\n" + "".join(rows))
    comparison = compare(STORED / "run", [tmp_path / "model.csv", STORED / "run"], benchmark="RAVEN")
    model, itself = (model.overall for model in comparison.models)
    assert model.solver_score.right == itself.model_score.right == SUMMARY["right"]
    assert model.solver_score.total == itself.model_score.total == SUMMARY["total"]
    assert model.model_score.right == 1 + sum(record["truth"] == 0 for record in answers(STORED / "run"))
    assert comparison.tables() and comparison.render_svg()


def test_format_1_run_resumes_with_same_rules(unfinished, monkeypatch):
    same = {"version": "0.1.0", "rules": SUMMARY["fingerprints"]["rules"]}
    monkeypatch.setattr(Solver, "compute_identity", lambda _: same)
    summary = evaluate(STORED / "problems", unfinished, jobs=1)
    # Of the five problems, one record is truncated and one is an error, which is retried.
    assert summary["resumed"] == 3 and summary.keys() >= SUMMARY.keys()
    assert all(summary[field] == SUMMARY[field] for field in ("fingerprints", "total", "errors", "settings"))
    assert "RAVEN_00_cut" in (unfinished / "report.html").read_text()


def test_format_1_run_is_unmodified_with_other_rules(unfinished, monkeypatch):
    monkeypatch.setattr(Solver, "compute_identity", lambda _: {"version": "0.1.0", "rules": "later"})
    before = (unfinished / "results.jsonl").read_bytes()
    with pytest.raises(InputError, match="other rules"):
        evaluate(STORED / "problems", unfinished)
    assert (unfinished / "results.jsonl").read_bytes() == before
