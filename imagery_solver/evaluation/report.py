"""A run's summary as tables, and its HTML report."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from .charts import Bar, load_templates, render_bar_chart
from .records import GROUPINGS, MAX_LISTED_RECORDS, Record, format_thumbnail_path, list_groups, read_records
from .tables import SCORE_COLUMNS, Table, format_percentage, format_score_cells

MAX_BAR_COUNT = 40


def build_group_table(summary: dict[str, Any], grouping: str) -> Table:
    rows = [[name, *format_score_cells(score)] for name, score in summary[f"by_{grouping}"].items()]
    return Table(f"By {grouping}", [grouping, *SCORE_COLUMNS], rows)


def format_summary_line(summary: dict[str, Any]) -> str:
    accuracy, interval, correct_count, total = format_score_cells(summary)
    chance = f"; chance is {format_percentage(summary['chance'])}%" if summary["chance"] else ""
    return (
        f"{summary['dataset']}: {accuracy}% right "
        f"({correct_count} of {total}; 95% interval {interval}{chance}). "
        f"Confident on {format_percentage(summary['calibration']['confident_share'])}%. "
        f"Ties: {summary['ties']['count']}. Problems with errors: {summary['errors']}."
    )


def render_report_parts(summary: dict[str, Any], directory: Path) -> Iterator[str]:
    """Yield the report of the run in `directory` in parts, without holding its records in memory."""
    sections = [
        (build_group_table(summary, grouping), _render_group_chart(summary, grouping))
        for grouping in ("status", *GROUPINGS)
        if summary.get(f"by_{grouping}")
    ]
    if bins := summary["calibration"]["bins"]:
        sections.append(_build_calibration_section(bins))
    misses = (record for record in read_records(directory) if not record["correct"])
    hits = (record for record in read_records(directory) if record["correct"])
    template = load_templates().get_template("report.html.j2")
    return template.generate(
        summary=summary,
        summary_line=format_summary_line(summary),
        sections=sections,
        problems=map(_build_list_entry, islice(chain(misses, hits), MAX_LISTED_RECORDS)),
        max_listed=MAX_LISTED_RECORDS,
    )


def _build_list_entry(record: Record) -> dict[str, Any]:
    return {
        "id": record["id"] + (f" (turn {record['turn']})" if record["turns"] > 1 else ""),
        "kind": record["kind"],
        "outcome": "error" if record["error"] else "right" if record["correct"] else "wrong",
        "groups": [name for _, name in list_groups(record)],
        "answer": record.get("labels", record.get("answer")),
        "truth": record["truth"],
        "status": record.get("status", "solved" if record.get("confident") else "not confident"),
        "rule": record.get("rule", ""),
        "text": record["error"] or record["explanation"],
        "image": "thumbnail" in record and record["thumbnail"] | {"url": format_thumbnail_path(record)},
    }


def _render_group_chart(summary: dict[str, Any], grouping: str) -> str:
    scores = sorted(summary[f"by_{grouping}"].items(), key=lambda pair: pair[1]["accuracy"])
    bars = [Bar(name, s["accuracy"], s["interval"], marker=summary["chance"]) for name, s in scores]
    return render_bar_chart("Accuracy, lowest first. The dashes mark chance.", bars[:MAX_BAR_COUNT])


def _build_calibration_section(bins: list[dict[str, Any]]) -> tuple[Table, str]:
    labels = [f"{100 * part['from']:.0f} to {100 * part['to']:.0f}" for part in bins]
    rows = [
        [label, format_percentage(part["probability"]), format_percentage(part["accuracy"]), part["total"]]
        for label, part in zip(labels, bins)
    ]
    bars = [Bar(label, part["accuracy"], marker=part["probability"]) for label, part in zip(labels, bins)]
    return (
        Table("Calibration", ["answer's probability %", "mean %", "accuracy %", "of"], rows),
        render_bar_chart("Accuracy by stated probability. The dashes mark what was stated.", bars),
    )
