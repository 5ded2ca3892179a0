"""Accuracy of `solve` on generated problems with composed rules.

The withheld split measures generalisation to unseen combinations, so it reports totals only.
"""

import argparse
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import imagery_solver
from imagery_solver.generate.composed import (
    PUZZLE_TYPES,
    SPLITS,
    ComposedBongard,
    ComposedMatrix,
    ComposedProblem,
    ComposedRule,
    generate_composed,
)

from .common import print_table


@dataclass(frozen=True)
class Result:
    index: int
    rule: ComposedRule
    is_correct: bool
    is_confident: bool
    cpu_seconds: float
    solver_output: str


def build_problem(generated: ComposedProblem):
    """Return the pixels of `generated` as a problem for `solve`."""
    if isinstance(generated, ComposedMatrix):
        return imagery_solver.MatrixProblem(
            generated.context, generated.choices, generated.shape, missing=generated.missing
        )
    if isinstance(generated, ComposedBongard):
        return imagery_solver.BongardProblem(generated.positives, generated.negatives, generated.queries)
    return imagery_solver.OddOneOutProblem(generated.panels)


def score_problem(index: int, generated: ComposedProblem) -> Result:
    """Solve `generated`. A Bongard problem needs both labels correct, and an `InputError` is incorrect."""
    start_time = time.process_time()
    try:
        solution = imagery_solver.solve(build_problem(generated))
    except imagery_solver.InputError as error:
        return Result(index, generated.rule, False, False, time.process_time() - start_time, str(error))
    cpu_seconds = time.process_time() - start_time
    field_name = "labels" if isinstance(generated, ComposedBongard) else "answer"
    expected, actual = getattr(generated, field_name), getattr(solution, field_name)
    output = f"expected {expected}, got {actual}: {' '.join(str(solution.rule).split())}"
    return Result(index, generated.rule, actual == expected, solution.confident, cpu_seconds, output)


def compute_accuracy(results: Sequence[Result]) -> float:
    return 100 * sum(result.is_correct for result in results) / len(results)


def summarize_results(puzzle_type: str, results: Sequence[Result]) -> list[object]:
    confident = [result for result in results if result.is_confident]
    confident_text = f"{sum(result.is_correct for result in confident)} of {len(confident)}"
    milliseconds = 1000 * sum(result.cpu_seconds for result in results) / len(results)
    return [puzzle_type, len(results), compute_accuracy(results), confident_text, milliseconds]


def print_misses(puzzle_type: str, results: Sequence[Result]) -> None:
    groups = defaultdict(lambda: defaultdict(list))
    for result in results:
        for component, value in result.rule._asdict().items():
            if value:
                groups[component][value].append(result.is_correct)
    component_rows = (
        [component, ", ".join(f"{value} {sum(flags)}/{len(flags)}" for value, flags in sorted(group.items()))]
        for component, group in groups.items()
    )
    print_table(f"{puzzle_type}: correct by component", ["component", "correct"], component_rows)
    miss_rows = ([r.index, r.rule, r.solver_output] for r in results if not r.is_correct)
    print_table(f"{puzzle_type}: misses", ["index", "true rule", "solver"], miss_rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=SPLITS, default="development")
    parser.add_argument("--type", choices=PUZZLE_TYPES, action="append", help="default: all three")
    parser.add_argument("--count", type=int, default=100, help="problems of each type")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="list the misses (development split only)")
    parser.add_argument("--at-least", type=float, default=0, metavar="P", help="fail if a type is below P%%")
    arguments = parser.parse_args()
    if arguments.count < 1:
        parser.error(f"--count={arguments.count} is out of range: expected 1 or more")
    if arguments.misses and arguments.split == "withheld":
        parser.error("--misses requires --split development: the withheld split reports totals only")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    results = {}
    for puzzle_type in arguments.type or PUZZLE_TYPES:
        results[puzzle_type] = [
            score_problem(index, generate_composed(puzzle_type, index, arguments.split, arguments.seed))
            for index in range(arguments.count)
        ]
        if arguments.misses:
            print_misses(puzzle_type, results[puzzle_type])
    header = ["type", "problems", "accuracy %", "correct when confident", "CPU ms"]
    rows = (summarize_results(*item) for item in results.items())
    print_table(f"Composed rules, {arguments.split} split", header, rows)
    if failed := [name for name in results if compute_accuracy(results[name]) < arguments.at_least]:
        sys.exit(f"accuracy is below --at-least={arguments.at_least:g} for: {', '.join(failed)}")


if __name__ == "__main__":
    main()
