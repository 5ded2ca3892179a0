"""One table and one figure over several data sets, with systems as rows and benchmarks as columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, stdev
from typing import NamedTuple

from ..atomic_files import open_atomic
from ..extras import import_extra
from ..text import escape_control_characters
from .dataset_comparison import DatasetComparison
from .pairing import OVERALL
from .published import rank_scores
from .tables import Table, format_percentage

MEASURED, PUBLISHED, SECOND_HAND = "measured", "published", "published, second hand"
FIGURE_SUFFIXES = (".svg", ".pdf", ".png")


class Result(NamedTuple):
    """One cell of the overview. `accuracy` and its standard deviation over seeds are fractions."""

    system: str
    source: str
    benchmark: str
    accuracy: float
    standard_deviation: float | None = None
    seed_count: int | None = None


def collect_results(datasets: Sequence[DatasetComparison], top: int | None) -> list[Result]:
    """Return the measured results, then those of the `top` published systems of each kind in any column."""
    measured, published, selected = [], [], set()
    for dataset in datasets:
        for split, group in dataset.list_columns().items():
            column = dataset.name if group == OVERALL else f"{dataset.name} {split}"
            for system, values in dataset.group_accuracies(group).items():
                deviation = stdev(values) if len(values) > 1 else None
                measured.append(Result(system, MEASURED, column, mean(values), deviation, len(values)))
            kind_counts: Counter[str] = Counter()
            scores = [s for s in rank_scores(dataset.published, split) if "unverified" not in s["system"]]
            for score in {score["system"]: score for score in reversed(scores)}.values():  # the best of each
                source = SECOND_HAND if score["second_hand"] == "yes" else PUBLISHED
                published.append(Result(score["system"], source, column, float(score["accuracy"]) / 100))
            for system, kind in {score["system"]: score["kind"] for score in scores}.items():
                kind_counts[kind] += 1
                if kind_counts[kind] <= (top or 1):
                    selected.add(system)
            if group == OVERALL and (human := dataset.items.compute_human_accuracy()):
                published.append(Result("People (item norms)", PUBLISHED, column, human[0]))
                selected.add(published[-1].system)
    return measured + [result for result in published if result.system in selected]


def build_overview_table(results: Sequence[Result]) -> Table:
    columns = list(dict.fromkeys(result.benchmark for result in results))
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for result in results:
        deviation = (
            ""
            if result.standard_deviation is None
            else f" \u00b1 {format_percentage(result.standard_deviation)}"
        )
        rows.setdefault((result.system, result.source), {})[result.benchmark] = (
            format_percentage(result.accuracy) + deviation
        )
    return Table(
        "Accuracy % by benchmark",
        ["system", "source", *columns],
        [[*labels, *(cells.get(column, "") for column in columns)] for labels, cells in rows.items()],
        "Published figures are for their papers' own test problems, from pixels. "
        "\u00b1 is the standard deviation over seeds.",
    )


def save_overview_figure(results: Sequence[Result], path: Path) -> None:
    """Write a Matplotlib bar chart of `results`, grouped by benchmark, in the format of `path`'s suffix."""
    figure_module = import_extra("matplotlib.figure", "research", f"writing {path}")
    rows = list(_arrange_bars(results))
    figure = figure_module.Figure(figsize=(6.5, 0.7 + 0.21 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for position, (_, result) in enumerate(rows):
        if result:
            is_measured = result.source == MEASURED
            colour = (
                "#b8b8b8"
                if not is_measured
                else "#2166ac"
                if "imagery-solver" in result.system
                else "#e08214"
            )
            error = result.standard_deviation and 100 * result.standard_deviation
            bars = axes.barh(position, 100 * result.accuracy, color=colour, xerr=error or None, capsize=2)
            axes.bar_label(bars, [format_percentage(result.accuracy)], padding=3, fontsize=8)
    axes.set_yticks(range(len(rows)), [label for label, _ in rows], fontsize=8, parse_math=False)
    for tick_label, (_, result) in zip(axes.get_yticklabels(), rows):
        tick_label.set_fontweight("normal" if result else "bold")
    axes.set(xlim=(0, 110), xticks=range(0, 101, 25), ylim=(len(rows) - 0.4, -0.6), xlabel="accuracy (%)")
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right"]].set_visible(False)
    with open_atomic(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=300)


def _arrange_bars(results: Sequence[Result]) -> Iterator[tuple[str, Result | None]]:
    """Yield (label, result) from top to bottom. A benchmark's heading has no result."""
    for benchmark in dict.fromkeys(result.benchmark for result in results):
        yield escape_control_characters(benchmark)[:50], None
        for result in (result for result in results if result.benchmark == benchmark):
            label = escape_control_characters(result.system)
            label = label if len(label) <= 40 else label[:39] + "\u2026"
            yield label + " [published]" * (result.source != MEASURED), result
