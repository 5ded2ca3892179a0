"""`compare`: runs beside other systems' predictions on the same problems, and beside published scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..atomic_files import write_text_atomic
from ..errors import InputError
from ..formats.datasets.index import report_database_errors
from .charts import render_bar_chart
from .dataset_comparison import DatasetComparison, PredictionSource
from .overview import FIGURE_SUFFIXES, Result, build_overview_table, collect_results, save_overview_figure
from .pairing import ModelComparison
from .predictions import Conventions
from .records import list_questions, read_records, read_summary
from .tables import Table, create_dataframe


@dataclass(frozen=True)
class Comparison:
    datasets: Sequence[DatasetComparison]

    @property
    def models(self) -> list[ModelComparison]:
        return [model for dataset in self.datasets for model in dataset.models]

    @property
    def notes(self) -> list[str]:
        return [note for dataset in self.datasets for note in dataset.notes]

    def tables(self, examples: int = 10, top: int | None = None) -> list[Table]:
        """Return the measured tables, with `examples` disagreements per model, then the published ones.

        `top` limits the published systems of each kind. Several data sets get an overview table first.
        """
        if len(self.datasets) == 1:
            return list(self.datasets[0].build_tables(examples, top))
        return [self.build_overview(top)] + [
            table if dataset.name in table.title else replace(table, title=f"{dataset.name}: {table.title}")
            for dataset in self.datasets
            for table in dataset.build_tables(examples, top)
        ]

    def build_overview(self, top: int | None = None) -> Table:
        """Return one table with systems as rows and benchmarks as columns."""
        return build_overview_table(collect_results(self.datasets, top))

    def to_dataframe(self, top: int | None = None) -> Any:
        """Return a pandas DataFrame of the overview, with one row per system and benchmark."""
        return create_dataframe(map(Result._asdict, collect_results(self.datasets, top)))

    def render_svg(self) -> str:
        """Return an SVG chart: measured bars in colour with their intervals, published ones in grey."""
        title = f"Accuracy on {', '.join(dataset.name for dataset in self.datasets)}"
        return render_bar_chart(title, [bar for dataset in self.datasets for bar in dataset.build_bars()])

    def save_chart(self, path: str | PathLike[str], top: int | None = None) -> None:
        """Write a bar chart to `path`: .pdf, .png or .svg. All but one data set's SVG need Matplotlib."""
        if (suffix := Path(path).suffix.lower()) not in FIGURE_SUFFIXES:
            raise InputError(f"{path}: a chart's name should end in {', '.join(FIGURE_SUFFIXES)}")
        if suffix == ".svg" and len(self.datasets) == 1:
            write_text_atomic(Path(path), self.render_svg())
        else:
            save_overview_figure(collect_results(self.datasets, top), Path(path))


@report_database_errors()
def compare(
    run: str | PathLike[str],
    predictions: Sequence[str | PathLike[str]] | str | PathLike[str] = (),
    conventions: Conventions | Sequence[Conventions] | None = None,
    benchmark: str | None = None,
    published: bool = True,
) -> Comparison:
    """Compare the finished `run` with `predictions` and, if `published`, with the scores of `benchmark`.

    Each of `predictions` is a table or a run directory, optionally as "NAME=PATH". A run of another data set
    starts a new benchmark, to which the tables after it belong. `conventions` is one for all, or one each.
    """
    arguments = [predictions] if isinstance(predictions, str | PathLike) else predictions
    if not isinstance(conventions, Sequence):
        conventions = [conventions or Conventions()] * len(arguments)
    if len(conventions) != len(arguments):
        raise InputError(f"conventions has {len(conventions)} entries: expected {len(arguments)}")
    sources: dict[Path, list[PredictionSource]] = {(current := Path(run)): []}
    for argument, convention in zip(arguments, conventions):
        name, path = split_named_path(argument)
        if path.is_dir():
            reference = next((other for other in sources if _is_same_dataset(other, path)), None)
            current = reference or path
            if reference is None:
                sources[current] = []
                continue
        sources[current].append(PredictionSource(path, convention, name))
    if benchmark and len(sources) > 1:
        raise InputError(
            f"benchmark={benchmark!r} applies to one data set, but the runs are of {len(sources)}"
        )
    return Comparison([DatasetComparison(path, own, benchmark, published) for path, own in sources.items()])


def split_named_path(argument: str | PathLike[str]) -> tuple[str, Path]:
    """Return the name and path in "NAME=PATH". An existing path is never split, and has an empty name."""
    name, separator, path = str(argument).partition("=")
    return (name, Path(path)) if separator and not Path(argument).exists() else ("", Path(argument))


def _is_same_dataset(first: Path, second: Path) -> bool:
    """Return whether two runs have one data set name, or one's ids and answers are all in the other."""
    if read_summary(first)["dataset"] == read_summary(second)["dataset"]:
        return True
    smaller, larger = sorted(
        (
            {hash((q.id, q.truth)) for r in read_records(run) for q in list_questions(r)}
            for run in (first, second)
        ),
        key=len,
    )
    return smaller <= larger
