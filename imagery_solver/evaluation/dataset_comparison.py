"""The comparison on one data set: a run, other systems' predictions, and published scores."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, stdev
from typing import Any, NamedTuple

from .answer_key import AnswerKey
from .charts import Bar
from .item_analysis import ItemAnalysis
from .pairing import OVERALL, PAIRED_COLUMNS, ModelComparison
from .predictions import Conventions, read_predictions
from .published import (
    PUBLISHED_GROUP_NAMES,
    Score,
    build_published_bars,
    build_published_tables,
    identify_benchmark,
    identify_overall_split,
    load_published_scores,
)
from .records import GROUPINGS, read_problems, read_records, read_summary
from .tables import SCORE_COLUMNS, Table, format_percentage, format_score_cells

SOLVER_NAME = "imagery-solver"
SEED_IN_NAME = re.compile(r"(.+?)[-_. ]seed[-_=]?(\d+)", re.IGNORECASE)


class PredictionSource(NamedTuple):
    path: Path
    conventions: Conventions
    name: str = ""  # sources with the same name are seeds of one system


def format_system_name(summary: dict[str, Any]) -> str:
    """Return the solver's name, followed by the settings of `summary` that differ from the defaults."""
    settings = summary["settings"]
    parts = [settings["method"] != "auto" and settings["method"], settings.get("similarity")]
    parts += [f"without {name}" for name in settings.get("exclude", ())]
    return SOLVER_NAME + (f" ({', '.join(filter(None, parts))})" if any(parts) else "")


class DatasetComparison:
    """The run in `directory` against `sources`, and against the published scores of `benchmark`."""

    def __init__(
        self, directory: Path, sources: Sequence[PredictionSource], benchmark: str | None, published: bool
    ) -> None:
        self.summary, self.notes = read_summary(directory), list[str]()
        self.name, self.system = self.summary["dataset"], format_system_name(self.summary)
        self.published = self._load_published(benchmark) if published else []
        self._pairing_note = ""
        self.models = self._read_models(directory, sources) if sources else []
        self.items = ItemAnalysis()
        for records, _ in read_problems(directory):
            self.items.add_problem(records)
            for model in self.models:
                model.add_problem(records)
        # The run's groups that papers report, under the papers' names.
        self.published_groups = {
            title: (grouping, name)
            for name, title in PUBLISHED_GROUP_NAMES.items()
            for grouping in GROUPINGS
            if name in self.summary[f"by_{grouping}"]
        }

    def build_tables(self, example_count: int, top: int | None) -> Iterator[Table]:
        yield self._build_measured_table()
        seed_rows = [
            [system, len(values), format_percentage(mean(values)), format_percentage(stdev(values))]
            for system, values in self.group_accuracies(OVERALL).items()
            if len(values) > 1
        ]
        if seed_rows:
            yield Table("Over seeds", ["system", "seeds", "mean %", "standard deviation"], seed_rows)
        if self.models:
            rows = [[model.name, *model.overall.format_cells()] for model in self.models]
            note = (
                "The difference is ours less theirs, in points, with a bootstrap interval. The test is exact."
            )
            yield Table(
                "Paired on the same problems", ["model", *PAIRED_COLUMNS], rows, note + self._pairing_note
            )
        for model in self.models:
            yield from model.build_group_tables()
            if example_count and model.disagreement_count:
                yield model.build_disagreement_table(example_count)
        if correlations := self.items.build_table():
            yield correlations
        if human := self.items.compute_human_accuracy():
            row = ["People", format_percentage(human[0]), human[1]]
            note = "The mean of the data set's column human_accuracy, over the problems that have it."
            yield Table(
                f"Published item norms of {self.name}", ["system", "accuracy %", "problems"], [row], note
            )
        yield from build_published_tables(self.published, top)

    def list_columns(self) -> dict[str, tuple[str, str]]:
        """Return the groups to chart, keyed by published split: the test splits, or else all problems."""
        splits = {title: group for title, group in self.published_groups.items() if group[0] == "split"}
        return splits or {identify_overall_split(self.name): OVERALL}

    def group_accuracies(self, group: tuple[str, str]) -> dict[str, list[float]]:
        """Return each system's accuracies on `group`, one per seed."""
        accuracies = defaultdict(list, {self.system: [self._get_solver_score(group)["accuracy"]]})
        for model in (model for model in self.models if group in model.groups):
            accuracies[model.system].append(model.groups[group].model_score.accuracy)
        return accuracies

    def build_bars(self) -> Iterator[Bar]:
        for split, group in self.list_columns().items():
            yield Bar(f"{self.name}, {split}: measured here")
            for index, (name, score) in enumerate(self._iterate_scores(group)):
                yield Bar(name, score["accuracy"], score["interval"], "model" if index else "measured")
            yield from build_published_bars(self.published, split)

    def _load_published(self, benchmark: str | None) -> list[Score]:
        if not benchmark and (benchmark := identify_benchmark(self.name)):
            self.notes.append(f"Took {self.name} for {benchmark} by its name; --benchmark says otherwise.")
        if not benchmark:
            self.notes.append(f"No published scores go by the name {self.name}; --benchmark picks some.")
        return load_published_scores(benchmark) if benchmark else []

    def _read_models(self, directory: Path, sources: Sequence[PredictionSource]) -> list[ModelComparison]:
        key = AnswerKey(read_records(directory), self.name)
        if unknown_count := sum(question.truth is None for question in key.questions.values()):
            self._pairing_note += (
                f" Problems with no readable ground truth count as wrong for all: {unknown_count:,}."
            )
        if key.drawing_count:
            self._pairing_note += f" Problems with a drawn answer are left out: {key.drawing_count:,}."
        self.notes += [self._pairing_note.strip()] if self._pairing_note else []
        results = [
            (source, p) for source in sources for p in read_predictions(source.path, key, source.conventions)
        ]
        name_counts, seen_counts = Counter(source.name for source, _ in results), Counter[str]()
        for source, predictions in results:
            if source.name:
                seen_counts[source.name] += 1
                ordinal = str(seen_counts[source.name]) if name_counts[source.name] > 1 else ""
                predictions.name, predictions.seed = source.name, predictions.seed or ordinal
            elif source.path.is_dir():
                system = format_system_name(read_summary(source.path))
                predictions.name = predictions.name if system == self.system else system
            elif match := SEED_IN_NAME.fullmatch(predictions.name):
                predictions.name, predictions.seed = match[1], predictions.seed or match[2]
        counts = Counter([(self.system, ""), *((p.name, p.seed) for _, p in results)])
        for source, predictions in results:
            if counts[predictions.name, predictions.seed] > 1:
                predictions.name = str(source.path)
            self.notes += [note for note in predictions.notes if note not in self.notes]
        return [ModelComparison(predictions, directory) for _, predictions in results]

    def _get_solver_score(self, group: tuple[str, str]) -> dict[str, Any]:
        return self.summary if group == OVERALL else self.summary[f"by_{group[0]}"][group[1]]

    def _iterate_scores(self, group: tuple[str, str]) -> Iterator[tuple[str, dict[str, Any]]]:
        yield self.system, self._get_solver_score(group)
        yield from ((m.name, m.groups[group].model_score.as_dict()) for m in self.models if group in m.groups)

    def _build_measured_table(self) -> Table:
        columns = [
            {name: format_percentage(score["accuracy"]) for name, score in self._iterate_scores(group)}
            for group in self.published_groups.values()
        ]
        rows = [
            [name, *format_score_cells(score), *(column.get(name, "") for column in columns)]
            for name, score in self._iterate_scores(OVERALL)
        ]
        splits = f", in the splits {', '.join(self.summary['by_split'])}" if self.summary["by_split"] else ""
        note = (
            f"{self.summary['problems']:,} problems{splits}. {SOLVER_NAME} reads pixels, and is not trained."
        )
        return Table(
            f"Measured here on {self.name}", ["system", *SCORE_COLUMNS, *self.published_groups], rows, note
        )
