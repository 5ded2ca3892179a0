"""An audit's findings as tables."""

from collections.abc import Iterator
from typing import Any

from ..tables import INTERVAL, SCORE_COLUMNS, Table, format_percentage, format_score_cells

FLAWS = {
    "duplicate_problems": "sets of duplicate problems",
    "duplicates_across_splits": "of those, across splits",
    "duplicate_choices": "problems with duplicate choices",
    "duplicate_panels": "Bongard problems with a panel twice",
    "two_answers": "problems with two defensible answers",
    "errors": "unreadable problems",
}
EXAMPLE_COUNT = 2


def build_audit_tables(findings: dict[str, Any]) -> Iterator[Table]:
    if scores := findings.get("scores"):
        rows = [[name, *format_score_cells(score)] for name, score in scores.items()]
        note = f"Chance is {format_percentage(findings['chance'])}%." if findings["chance"] else ""
        yield Table(f"Shortcuts on {findings['dataset']}", ["method", *SCORE_COLUMNS], rows, note)
    if "problems" in findings:
        rows = [
            [name, len(findings[field]), _format_examples(findings[field])] for field, name in FLAWS.items()
        ]
        yield Table(f"Flaws among {findings['problems']:,} problems", ["flaw", "count", "such as"], rows)
    if bins := findings.get("by_nearest_wrong"):
        yield _build_distance_table(bins)
    if "aflite" in findings:
        yield _build_aflite_table(findings["aflite"], findings.get("scores", {}))


def _format_examples(cases: list[Any]) -> str:
    return "; ".join(
        case if isinstance(case, str) else " = ".join(case[:2]) for case in cases[:EXAMPLE_COUNT]
    )


def _build_distance_table(bins: list[dict[str, Any]]) -> Table:
    methods = [
        name
        for name in ("most typical choice", "least typical panel", "imagery-solver")
        if all(name in part["scores"] for part in bins)
    ]
    rows = [
        [
            f"{format_percentage(part['from'])} to {format_percentage(part['to'])}",
            part["problems"],
            *(format_percentage(part["scores"][name]["accuracy"]) for name in methods),
        ]
        for part in bins
    ]
    return Table(
        "Accuracy by distance from the right choice to the nearest wrong one",
        ["ink that differs %", "problems", *(f"{name} %" for name in methods)],
        rows,
    )


def _build_aflite_table(outcome: dict[str, Any], unfiltered: dict[str, Any]) -> Table:
    kept = len(outcome["kept"])
    rows: list[list[object]] = [
        [
            "linear probes",
            format_percentage(outcome["probe_accuracy_before"]),
            format_percentage(outcome["probe_accuracy_after"]),
            "",
        ]
    ]
    for name, score in unfiltered.items():
        after = format_score_cells(outcome["scores"][name])[:2] if name in outcome["scores"] else ["", ""]
        rows.append([name, format_percentage(score["accuracy"]), *after])
    note = f"AFLite kept {kept:,} of {kept + outcome['dropped']:,}. Rounds: {outcome['rounds']}."
    if outcome["probe_accuracy_after"] is None:
        note += " It stopped for want of items to hold out, so those kept may still leak."
    return Table("Before and after AFLite", ["method", "unfiltered %", "filtered %", INTERVAL], rows, note)
