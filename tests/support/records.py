"""Run records and run directories, built without the solver."""

import json

from imagery_solver.evaluation.summary import summarize_run

COMMON_FIELDS = {"turn": 0, "turns": 1, "split": "", "layout": "", "concepts": ["size"], "digest": "1"} | {
    "error": None,
    "explanation": "Why.",
    "solve_seconds": 1.0,
}


def make_matrix_record(problem_id, truth, answer=1, **fields):
    scored = {"truth": truth, "answer": answer, "correct": truth == answer}
    return COMMON_FIELDS | {"id": problem_id, "kind": "matrix", "choices": 4} | scored | fields


def write_run(directory, records, dataset="set", method="auto"):
    """Write a finished run of `records` to the new `directory`, and return it."""
    run = dict.fromkeys(("all_turns", "splits", "limit", "seed", "ids", "listing", "rules"))
    run |= {"format": 1, "dataset": dataset, "method": method}
    directory.mkdir()
    (directory / "run.json").write_text(json.dumps(run))
    (directory / "results.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    (directory / "summary.json").write_text(json.dumps(summarize_run(run, ([record] for record in records))))
    return directory


MATRIX_RECORDS = [
    make_matrix_record(name, truth) for name, truth in {"a/p1": 1, "a/p2": 1, "b/p2": 3}.items()
]
BONGARD_RECORDS = [
    COMMON_FIELDS
    | {"id": "p", "kind": "bongard", "correct": False, "queries": ["p/1/6", "p/0/6"]}
    | {"truth": [True, False], "labels": [True, True], "probabilities": [1, 1]}
]
