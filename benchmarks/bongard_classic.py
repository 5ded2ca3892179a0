"""The rule found for each of Bongard's hundred problems, with its verdict.

The verdicts are in bongard_classic_verdicts.csv. The run fails where a sentence differs from the one that
was reviewed. `--update` writes the new sentences there as "unreviewed", and the run fails until each has
been compared with the published solution and marked "right" or "wrong".
"""

import csv
import re
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from imagery_solver import BongardProblem, solve

from .common import create_argument_parser, print_table

VERDICTS_PATH = Path(__file__).with_name("bongard_classic_verdicts.csv")
FIELDS = ("problem", "verdict", "sentence")
NO_RULE = "No rule found."


@dataclass(frozen=True)
class Result:
    rule: str
    sentence: str
    confident: bool
    seconds: float


def solve_problem(positives: list[Path], negatives: list[Path]) -> Result:
    problem = BongardProblem(positives, negatives)
    start_time = time.process_time()
    solution = solve(problem)
    seconds = time.process_time() - start_time
    findings = solution.details.findings
    # A threshold's digits may differ between machines, so the verdict ignores them.
    sentence = (
        re.sub(r" \([^()]*(?:than|least|most) -?[\d.e-]+\)", "", findings[0].sentence)
        if findings
        else NO_RULE
    )
    return Result(str(solution.rule), sentence, solution.confident, seconds)


def solve_all_problems(directory: Path) -> dict[int, Result]:
    sides = {
        int(path.name[1:]): (sorted(path.glob("left_*")), sorted(path.glob("right_*")))
        for path in sorted((directory / "panels").iterdir())
    }
    solve_problem(*sides[max(sides)])  # imports are not timed
    return {number: solve_problem(*panels) for number, panels in sides.items()}


def look_up_verdicts(results: dict[int, Result]) -> dict[int, str]:
    """Return the recorded verdict for each problem's sentence, by problem number."""
    with VERDICTS_PATH.open(encoding="utf-8") as file:
        recorded = {(int(row["problem"]), row["sentence"]): row["verdict"] for row in csv.DictReader(file)}
    return {
        number: "none"
        if result.sentence == NO_RULE
        else recorded.get((number, result.sentence), "unreviewed")
        for number, result in results.items()
    }


def print_high_resolution_results(directory: Path, results: dict[int, Result]) -> None:
    rows = []
    for path in sorted((directory / "hires_sample").iterdir()):
        panels = [path / f"{index}.png" for index in range(12)]
        number, result = int(path.name[1:]), solve_problem(panels[:6], panels[6:])
        rows.append((number, f"`{result.rule}`", "yes" if result.rule == results[number].rule else "no"))
    print_table("High-resolution panels", ("problem", "rule", "same as at 98 px"), rows)


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--update", action="store_true", help="record the sentences that have changed")
    arguments = parser.parse_args()
    directory = arguments.datasets / "bongard-classic"
    results = solve_all_problems(directory)
    verdicts = look_up_verdicts(results)
    if arguments.update:
        with VERDICTS_PATH.open("w", encoding="utf-8", newline="") as file:
            rows = [(number, verdicts[number], result.sentence) for number, result in results.items()]
            csv.writer(file, lineterminator="\n").writerows([FIELDS, *rows])

    print_table(
        "Rules stated (verdicts are model-labelled)",
        ("problem", "sentence", "confident", "verdict"),
        (
            (n, result.sentence, "yes" if result.confident else "no", verdicts[n])
            for n, result in results.items()
        ),
    )
    verdict_counts = [
        (verdict, len(numbers), sum(results[number].confident for number in numbers))
        for verdict in ("right", "wrong", "none", "unreviewed")
        for numbers in [[number for number in results if verdicts[number] == verdict]]
    ]
    print_table("Verdicts", ("verdict", "problems", "of which confident"), verdict_counts)
    seconds = [result.seconds for result in results.values()]
    print_table(
        "CPU time per problem",
        ("mean ms", "slowest ms"),
        [(1000 * sum(seconds) / len(seconds), 1000 * max(seconds))],
    )
    print_high_resolution_results(directory, results)
    if unreviewed := [str(number) for number, verdict in verdicts.items() if verdict == "unreviewed"]:
        sys.exit(f"sentences changed and are not reviewed: {', '.join(unreviewed)}")


if __name__ == "__main__":
    main()
