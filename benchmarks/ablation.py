"""For each family of terms and each primitive, the problems lost without it, by data set.

Only problems whose stated rule uses a term are solved again without it.
"""

import argparse
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from imagery_solver.engine.parser import Rule
from imagery_solver.engine.rule_files import load_vocabulary
from imagery_solver.predicates.primitives import PRIMITIVES
from imagery_solver.predicates.registry import list_measurements

from .common import COMMAND, create_argument_parser, print_table

DATASET_NAMES = ("marvel", "other-authors", "kbai", "sandia-generated", "svrt", "cvr", "oddity")


def list_correct_rules(dataset: Path, *options: str) -> dict[str, str]:
    """Evaluate `dataset`, and return the rule of each problem that is answered correctly, by its id."""
    with TemporaryDirectory() as directory:
        subprocess.run(
            [*COMMAND, "evaluate", dataset, "--out", directory, *options], check=True, capture_output=True
        )
        lines = Path(directory, "results.jsonl").read_text(encoding="utf-8").splitlines()
    return {record["id"]: record["rule"] for record in map(json.loads, lines) if record["correct"] == 1}


def count_lost(dataset: Path, rules: dict[str, str], name: str, terms: set[str]) -> int:
    ids = [problem_id for problem_id, rule in rules.items() if Rule(rule).names & terms]
    if not ids:
        return 0
    with TemporaryDirectory() as directory:
        Path(directory, "ids.txt").write_text("\n".join(ids), encoding="utf-8")
        return len(ids) - len(list_correct_rules(dataset, "--exclude", name, "--ids", f"{directory}/ids.txt"))


def iterate_rows(arguments: argparse.Namespace, datasets: list[Path]) -> Iterator[list[object]]:
    list_measurements()  # registers the primitives
    terms_by_name = {name: set(family["terms"]) for name, family in load_vocabulary()["families"].items()}
    terms_by_name |= {name: {name} for name in PRIMITIVES}
    baselines = [list_correct_rules(dataset) for dataset in datasets]
    yield ["(correct with all terms)", *map(len, baselines)]
    for name in arguments.term or terms_by_name:
        terms = terms_by_name.get(name, {name})
        yield [name, *(count_lost(*pair, name, terms) for pair in zip(datasets, baselines))]


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--set", action="append", help="only this data set; repeatable")
    parser.add_argument("--term", action="append", help="only this term or family; repeatable")
    arguments = parser.parse_args()
    names = arguments.set or DATASET_NAMES
    print_table(
        "Problems lost",
        ["excluded", *names],
        iterate_rows(arguments, [arguments.datasets / name for name in names]),
    )


if __name__ == "__main__":
    main()
