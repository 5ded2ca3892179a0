"""The paired comparison of one model's predictions with a run."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from .predictions import Predictions
from .records import GROUPINGS, Record, list_groups, list_questions, read_records
from .statistics import AccuracyAccumulator, bootstrap_difference, compute_mcnemar_p_value
from .tables import INTERVAL, Table, format_percentage

OVERALL = ("", "all")  # the (grouping, group) of all problems
DISAGREEMENT_COLUMNS = ("id", "key", "ours", "theirs", "our explanation")
PAIRED_COLUMNS = ("of", "ours %", "theirs %", "difference", INTERVAL, "only ours", "only theirs", "McNemar p")


class PairedAccuracy:
    """The outcomes of the solver and of a model on the same questions."""

    def __init__(self) -> None:
        self.solver_score, self.model_score = AccuracyAccumulator(), AccuracyAccumulator()
        self.solver_only_count = self.model_only_count = 0
        self._gains, self._totals = array("h"), array("h")

    def add_problem(self, outcomes: Sequence[tuple[bool, bool]]) -> None:
        """Add one problem. `outcomes` has (solver is correct, model is correct) for each question."""
        solver_count, model_count = map(sum, zip(*outcomes))
        self.solver_score.add_problem(solver_count, len(outcomes))
        self.model_score.add_problem(model_count, len(outcomes))
        self.solver_only_count += outcomes.count((True, False))
        self.model_only_count += outcomes.count((False, True))
        self._gains.append(solver_count - model_count)
        self._totals.append(len(outcomes))

    @property
    def difference(self) -> float:
        return self.solver_score.accuracy - self.model_score.accuracy

    @property
    def p_value(self) -> float:
        return compute_mcnemar_p_value(self.solver_only_count, self.model_only_count)

    def format_cells(self) -> list[object]:
        """Return the cells under PAIRED_COLUMNS."""
        return [
            self.solver_score.total,
            format_percentage(self.solver_score.accuracy),
            format_percentage(self.model_score.accuracy),
            format_percentage(self.difference, "+"),
            " to ".join(
                format_percentage(bound, "+") for bound in bootstrap_difference(self._gains, self._totals)
            ),
            self.solver_only_count,
            self.model_only_count,
            f"{self.p_value:.3g}" if self.p_value > 1e-300 else "<1e-300",
        ]


class ModelComparison:
    """One seed of a model against the run in `directory`, overall and per (grouping, group)."""

    def __init__(self, predictions: Predictions, directory: Path) -> None:
        self.system = predictions.name
        self.name = predictions.name + (predictions.seed and f" (seed {predictions.seed})")
        self.groups: defaultdict[tuple[str, str], PairedAccuracy] = defaultdict(PairedAccuracy)
        self.disagreement_count = 0
        self._answers, self._directory = predictions.answers, directory

    @property
    def overall(self) -> PairedAccuracy:
        return self.groups[OVERALL]

    def add_problem(self, records: list[Record]) -> None:
        pairs = [
            (q, self._answers[q.id]) for r in records for q in list_questions(r) if q.id in self._answers
        ]
        if outcomes := [(q.correct, answer is not None and answer == q.truth) for q, answer in pairs]:
            for group in (OVERALL, *list_groups(records[0])):
                self.groups[group].add_problem(outcomes)
        self.disagreement_count += sum(answer != question.predicted for question, answer in pairs)

    def build_group_tables(self) -> Iterator[Table]:
        for grouping in GROUPINGS:
            names = sorted(name for kind, name in self.groups if kind == grouping)
            if len(names) > (grouping != "concept"):
                rows = [[name, *self.groups[grouping, name].format_cells()] for name in names]
                yield Table(f"Against {self.name}, by {grouping}", [grouping, *PAIRED_COLUMNS], rows)

    def iterate_disagreements(self) -> Iterator[list[str]]:
        """Yield a row for each question with different answers, the solver's misses first."""
        return chain(self._iterate_rows(is_correct=False), self._iterate_rows(is_correct=True))

    def build_disagreement_table(self, max_rows: int | None = None) -> Table:
        rows = list(islice(self.iterate_disagreements(), max_rows))
        note = f"{len(rows):,} of {self.disagreement_count:,}, our misses first. Choices count from 1."
        return Table(f"Where {self.name} disagrees", DISAGREEMENT_COLUMNS, rows, note)

    def _iterate_rows(self, is_correct: bool) -> Iterator[list[str]]:
        for record in read_records(self._directory):
            for question in list_questions(record):
                answer = self._answers.get(question.id, question.predicted)
                if question.correct == is_correct and answer != question.predicted:
                    options = (
                        _format_option(record, o) for o in (question.truth, question.predicted, answer)
                    )
                    yield [question.id, *options, record["error"] or record["explanation"]]


def _format_option(record: Record, option: int | None) -> str:
    if option is None:
        return "none"
    return ("right", "left")[option] if record["kind"] == "bongard" else str(option + 1)
