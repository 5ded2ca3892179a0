"""What `audit` finds without the context, and what AFLite does to a planted artefact."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from imagery_solver.evaluation.audit.aflite import run_aflite
from imagery_solver.evaluation.audit.findings import AFLiteSettings, audit
from imagery_solver.generate.matrix import LAYOUTS
from imagery_solver.generate.matrix.saving import plan_pgm, plan_raven, save_plan

from .common import parse_datasets_directory, print_table

PROBLEM_COUNT, PLANTED_FRACTION = 700, 0.3
BASELINES = ("most typical choice", "commonest position", "ink alone")


def measure_context_blind_accuracy(name: str, dataset: Path) -> list[object]:
    findings = audit(dataset, solve=False, filtering=AFLiteSettings(required=True))
    scores, filtered = findings["scores"], findings["aflite"]
    baselines = [100 * scores[method]["accuracy"] if method in scores else "" for method in BASELINES]
    return [
        name,
        findings["problems"],
        *baselines,
        100 * filtered["probe_accuracy_before"],
        len(filtered["kept"]),
    ]


def compute_kept_percentages(planted: np.ndarray, kept: np.ndarray) -> list[float]:
    return [100 * float(kept[part].mean()) for part in (planted, ~planted)]


def measure_planted_artifacts(directory: Path) -> Iterator[list[object]]:
    rng = np.random.default_rng(0)
    plan = plan_raven(PROBLEM_COUNT, 2, list(LAYOUTS))
    planted = rng.random(PROBLEM_COUNT) < PLANTED_FRACTION
    directory.mkdir()
    for number, generate in enumerate(plan.values()):
        generated = generate()
        if planted[number]:
            generated.panels[8 + generated.answer, 2:8, 2:8] = 0
        np.savez_compressed(directory / f"{number}.npz", **generated.to_arrays())
    kept = audit(directory, solve=False, filtering=AFLiteSettings(required=True))["aflite"]["kept"]
    yield [
        "a 6 px mark on the right choice",
        *compute_kept_percentages(planted, np.isin(range(PROBLEM_COUNT), np.int64(kept))),
    ]

    features, labels = rng.normal(size=(PROBLEM_COUNT, 16)), rng.integers(4, size=PROBLEM_COUNT)
    features[planted, labels[planted]] += 5
    kept = np.isin(range(PROBLEM_COUNT), run_aflite(features, labels).kept)
    yield ["one of 16 noise features raised by 5 deviations", *compute_kept_percentages(planted, kept)]


def main() -> None:
    datasets = parse_datasets_directory(__doc__)
    with TemporaryDirectory() as temporary_directory:
        sets = {name: datasets / name for name in ("raven", "i-raven", "raven-fair", "bongard-logo")}
        for name, plan in {
            "generate matrix": plan_raven(PROBLEM_COUNT, 1, list(LAYOUTS)),
            "generate matrix --style pgm": plan_pgm(PROBLEM_COUNT, 1),
        }.items():
            sets[name] = Path(temporary_directory, name)
            list(save_plan(plan, sets[name]))
        header = [
            "set",
            "problems",
            *(f"{method} %" for method in (*BASELINES, "linear probes")),
            "kept by AFLite",
        ]
        print_table(
            "Context-blind accuracy", header, (measure_context_blind_accuracy(*pair) for pair in sets.items())
        )
        print_table(
            f"AFLite with an artefact planted in {PLANTED_FRACTION:.0%} of {PROBLEM_COUNT} items",
            ["artefact", "planted items kept %", "clean items kept %"],
            measure_planted_artifacts(Path(temporary_directory, "planted")),
        )


if __name__ == "__main__":
    main()
