"""Result tables, rendered for a terminal, Markdown, CSV or LaTeX with all cell text escaped."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import StringIO
from itertools import zip_longest
from textwrap import wrap
from typing import Any

from ..extras import import_extra
from ..text import escape_control_characters

_NUMERIC = re.compile(r"[-+<]?\d[\d.,]*(e-\d+)?%?( (to|\u00b1) [-+]?[\d.]+)?|")
_GAP = "  "
_LATEX = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"},
    "\u00b1": r"$\pm$",
}
INTERVAL = "95% interval"
SCORE_COLUMNS = ("accuracy %", INTERVAL, "right", "of")


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""

    def format_cells(self, escape_text: Callable[[str], str] = str) -> list[list[str]]:
        """Return the header and the rows as text."""
        return [
            [escape_text(escape_control_characters(str(cell))) for cell in row]
            for row in (self.header, *self.rows)
        ]

    def find_numeric_columns(self) -> list[bool]:
        """Return for each column whether it holds numbers alone."""
        return [all(_NUMERIC.fullmatch(str(row[n])) for row in self.rows) for n in range(len(self.header))]


def format_percentage(fraction: float | None, sign: str = "") -> str:
    """Return `fraction` as a percentage with one decimal, or two where it would round up to 100.0."""
    return "" if fraction is None else f"{100 * fraction:{sign}.{2 if 0.9995 <= fraction < 1 else 1}f}"


def format_score_cells(score: Mapping[str, Any]) -> list[object]:
    """Return the cells under SCORE_COLUMNS for `score`, a result of `AccuracyAccumulator.as_dict`."""
    low, high = map(format_percentage, score["interval"])
    return [
        format_percentage(score["accuracy"]),
        f"{low} to {high}",
        f"{round(score['right'], 1):.12g}",
        score["total"],
    ]


def render(tables: Sequence[Table], form: str, width: int = 100) -> str:
    """Return the tables as "markdown", "csv", "latex", or a "table" for a terminal of that width."""
    if form == "table":
        return "".join(_render_plain(table, width) for table in tables)
    return (
        _render_csv(tables)
        if form == "csv"
        else "\n".join(map(_render_latex if form == "latex" else _render_markdown, tables))
    )


def escape_formula(text: str) -> str:
    """Return `text`, with a leading apostrophe if a spreadsheet would evaluate it."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(
        r"[-+][\d.]+(e-?\d+)?", text
    )
    return "'" + text if is_formula else text


def iterate_csv_lines(rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """Yield each of `rows` as a line of CSV, with its text escaped."""
    for row in rows:
        csv.writer(line := StringIO(), lineterminator="\n").writerow(
            escape_formula(escape_control_characters(cell)) for cell in row
        )
        yield line.getvalue()


def create_dataframe(rows: Iterable[Mapping[str, Any]]) -> Any:
    return import_extra("pandas", "research", "to_dataframe").DataFrame(list(rows))


def _render_plain(table: Table, width: int) -> str:
    """Render `table` within `width` characters. Overflowing columns wrap, with the first column repeated."""
    rows, numeric = table.format_cells(), table.find_numeric_columns()
    widths = [max(map(len, column)) for column in zip(*rows)]
    widths[0] = min(widths[0], width // 2)
    blocks = [[0]]
    for column in range(1, len(widths)):
        if not numeric[column]:
            widths[column] = min(widths[column], max(20, width - widths[0] - len(_GAP)))
        if blocks[-1][1:] and sum(widths[n] + len(_GAP) for n in blocks[-1]) + widths[column] > width:
            blocks.append([0])
        blocks[-1].append(column)
    lines = [escape_control_characters(table.title)]
    for block in blocks:
        for row in (rows[0], ["-" * size for size in widths], *rows[1:]):
            for parts in zip_longest(*(wrap(row[n], max(1, widths[n])) for n in block), fillvalue=""):
                cells = (
                    f"{part:{'>' if numeric[n] else '<'}{widths[n] or 1}}" for n, part in zip(block, parts)
                )
                lines.append(_GAP.join(cells).rstrip())
        lines.append("")
    return "\n".join([*lines[:-1], *wrap(escape_control_characters(table.note), width), "", ""])


def _render_markdown(table: Table) -> str:
    def escape_text(text: str) -> str:
        return re.sub(
            r"[\\|<>`*\[\]&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", escape_control_characters(text)
        )

    header, *rows = table.format_cells(escape_text)
    rule = ["---:" if numeric else "---" for numeric in table.find_numeric_columns()]
    lines = [
        f"### {escape_text(table.title)}",
        "",
        *(f"| {' | '.join(row)} |" for row in (header, rule, *rows)),
    ]
    return "\n".join([*lines, *(["", escape_text(table.note)] if table.note else []), ""])


def _render_csv(tables: Sequence[Table]) -> str:
    """Return one CSV of all `tables`. The first column is the table title; an interval has two columns."""

    lines = []
    for table in tables:
        header, *rows = table.format_cells()
        for row in rows:
            line = {"table": escape_control_characters(table.title)}
            for title, text in zip(header, row):
                is_interval = title == INTERVAL and text
                line |= (
                    dict(zip(("95% low", "95% high"), text.split(" to "))) if is_interval else {title: text}
                )
            lines.append(
                {
                    escape_formula(title): escape_formula(text)
                    for title, text in line.items()
                    if title != INTERVAL
                }
            )
    file = StringIO()
    writer = csv.DictWriter(
        file, dict.fromkeys(title for line in lines for title in line), lineterminator="\n"
    )
    writer.writeheader()
    writer.writerows(lines)
    return file.getvalue()


def _render_latex(table: Table) -> str:
    def escape_text(text: str) -> str:
        return escape_control_characters(text).translate(str.maketrans(_LATEX))

    header, *rows = (" & ".join(row) + r" \\" for row in table.format_cells(escape_text))
    columns = "".join("r" if numeric else "l" for numeric in table.find_numeric_columns())
    caption = escape_text(f"{table.title}. {table.note}".strip())
    return "\n".join(
        [
            *(r"\begin{table}", r"\centering", rf"\caption{{{caption}}}", rf"\begin{{tabular}}{{{columns}}}"),
            *(r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", r"\end{table}", ""),
        ]
    )
