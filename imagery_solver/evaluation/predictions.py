"""Another system's predictions, matched to a run's questions. Ambiguous input raises InputError."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from scipy import stats

from ..errors import InputError
from ..formats.datasets.tables import ID_COLUMNS, Row, normalize_column_name, read_table
from ..formats.numbering import make_sort_key
from .answer_key import AnswerKey
from .records import list_questions, read_records
from .replies import Reply, parse_choice, parse_side

PREDICTION_COLUMNS = (
    *("prediction", "predictions", "predicted", "pred", "y_pred", "predicted_answer", "predicted_label"),
    *("model_answer", "guess", "parsed_pred", "filtered_resps", "resps", "response", "reply", "completion"),
    *("model_output", "logits", "probabilities", "probs"),
)
SCORE_COLUMN = re.compile(r"(logit|logits|logprob|prob|probability|score|p)(?:_?\d+|_[a-z])")
FIRST_SCORE_COLUMNS = tuple(
    prefix + ending
    for prefix in ("logit", "logits", "logprob", "prob", "probability", "score", "p")
    for ending in ("_0", "0", "_1", "1", "_a")
)
# These name the ground truth as often as a prediction, so they are read only as the sole column.
AMBIGUOUS_COLUMNS = ("output", "choice", "answer", "label", "labels")
MAX_OPTION_COUNT = 26  # assumed for a problem that the run could not read
BASE_SIGNIFICANCE = 0.01  # an inferred base is rejected if the other one beats chance at this level
EXAMPLE_COUNT, EXAMPLE_LENGTH = 3, 40


@dataclass(frozen=True)
class Conventions:
    """How to interpret a predictions file. `missing` is "refuse", "wrong" or "skip"."""

    count_from: int | None = None
    missing: str = "refuse"
    ignore_unknown: bool = False
    column: str | None = None
    id_column: str | None = None


@dataclass
class Predictions:
    """`answers` has an option index for each compared question. None counts as wrong."""

    name: str
    seed: str = ""
    answers: dict[str, int | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class _ReplyCollector:
    """The parsed replies of one seed of the file `path`."""

    def __init__(self, path: Path, key: AnswerKey) -> None:
        self.path, self.key = path, key
        self.replies: dict[str, tuple[int, Reply | None]] = {}  # question id -> (line, reply if not empty)
        self.unparsed_examples: dict[str, str] = {}
        self.first_unknown: Row | None = None
        self.unknown_count = 0
        self.column = ""
        self._distinct_replies: dict[Reply, Reply] = {}

    def add_row(self, row: Row) -> None:
        self.column = row.titles["prediction"].strip()
        if not (question_ids := self.key.find_questions(row)):
            self.first_unknown = self.first_unknown or row
            self.unknown_count += 1
        for question_id, text in zip(question_ids, _split_labels(row, len(question_ids))):
            if question_id in self.replies:
                line = self.replies[question_id][0]
                raise row.build_error(f"{question_id} has a prediction already, on line {line}")
            if question := self.key.questions.get(question_id):
                reply = (
                    Reply(parse_side(text))
                    if question.is_query
                    else parse_choice(text, question.option_count)
                )
                shared_reply = self._distinct_replies.setdefault(reply, reply)
                self.replies[sys.intern(question_id)] = row.line, shared_reply if text else None
                if text and reply == Reply() and len(self.unparsed_examples) < EXAMPLE_COUNT:
                    self.unparsed_examples[question_id] = text[:EXAMPLE_LENGTH]

    def resolve_answers(self, predictions: Predictions, conventions: Conventions) -> None:
        """Fill in the answers and notes of `predictions`."""
        self._validate_ids(predictions, conventions.ignore_unknown)
        base, reason = self._infer_base(conventions.count_from)
        predictions.notes.append(f"{self.path}: read the column {self.column!r}{reason}.")
        invalid_count, examples = 0, list[str]()
        for question_id, (line, reply) in self.replies.items():
            if reply is None:
                continue
            index = reply.option if reply.number is None else reply.number - base
            if index is None or not 0 <= index < (
                self.key.questions[question_id].option_count or MAX_OPTION_COUNT
            ):
                invalid_count, index = invalid_count + 1, None
                if len(examples) < EXAMPLE_COUNT:
                    token = reply.number if reply.option is None else chr(ord("A") + reply.option)
                    examples.append(f"{self.unparsed_examples.get(question_id, str(token))!r} (line {line})")
            predictions.answers[question_id] = index
        if not predictions.answers:
            raise InputError(f"{self.path}: there are no predictions in it")
        if invalid_count:
            message = f"{self.path}: replies with no single valid answer"
            if invalid_count == len(predictions.answers) and not conventions.column:
                raise InputError(
                    f"{message}: all, such as {examples[0]}; give --column to read that column or another"
                )
            predictions.notes.append(
                f"{message} count as wrong: {invalid_count:,}, such as {', '.join(examples)}."
            )

    def _validate_ids(self, predictions: Predictions, ignore_unknown: bool) -> None:
        if not (row := self.first_unknown):
            return
        if not (ignore_unknown and self.replies):
            advice = (
                "give --ignore-unknown to leave them out"
                if self.replies
                else f"its ids look like {min(self.key.questions)!r}"
            )
            raise row.build_error(f"the run has no {row['id']!r} ({self.unknown_count:,} such ids); {advice}")
        predictions.notes.append(
            f"{self.path}: left out {self.unknown_count:,} ids that the run does not have."
        )

    def _infer_base(self, count_from: int | None) -> tuple[int, str]:
        """Return the number of the first choice, and a clause that gives the reason."""
        numbered = [
            (reply, self.key.questions[question_id], line)
            for question_id, (line, reply) in self.replies.items()
            if reply and reply.number is not None
        ]
        if not numbered or count_from is not None:
            return count_from or 0, f", counting choices from {count_from}" if numbered else ""
        zero_line = next((line for reply, _, line in numbered if reply.number == 0), None)
        last_line = next((line for r, q, line in numbered if r.number and r.number == q.option_count), None)
        advice = "give --count-from 0 or --count-from 1"
        if zero_line and last_line:
            raise InputError(
                f"{self.path}: line {zero_line} counts choices from 0, "
                f"but line {last_line} counts them from 1; {advice}"
            )
        line = zero_line or last_line or next((line for reply, _, line in numbered if reply.is_prose), None)
        if not line:
            raise InputError(f"{self.path}: its choices may count from 0 or from 1; {advice}")
        base = 0 if zero_line else 1
        hits = [sum(r.number == q.truth + b for r, q, _ in numbered if q.truth is not None) for b in (0, 1)]
        chance = sum(1 / (question.option_count or 2) for _, question, _ in numbered) / len(numbered)
        if (
            hits[1 - base] > hits[base]
            and stats.binom.sf(hits[1 - base] - 1, len(numbered), chance) < BASE_SIGNIFICANCE
        ):
            raise InputError(
                f"{self.path}: line {line} suggests choices from {base}, but it may mark a missing answer: "
                f"{hits[0]} are correct from 0 and {hits[1]} from 1; {advice}"
            )
        return base, f", counting choices from {base}, as line {line} shows"


def read_predictions(path: Path, key: AnswerKey, conventions: Conventions) -> list[Predictions]:
    """Read a table of predictions or another run directory. A `seed` column gives one result per seed."""
    if not key.questions:
        raise InputError("the run has no choices or queries by which to score predictions")
    if conventions.missing not in ("refuse", "wrong", "skip"):
        raise InputError(f"missing={conventions.missing!r} is invalid: expected refuse, wrong or skip")
    results = [_read_run(path, key, conventions)] if path.is_dir() else _read_file(path, key, conventions)
    for predictions in results:
        _apply_missing_policy(path, predictions, key, conventions.missing)
    return results


def _read_file(path: Path, key: AnswerKey, conventions: Conventions) -> list[Predictions]:
    collectors: defaultdict[str, _ReplyCollector] = defaultdict(lambda: _ReplyCollector(path, key))
    for row in _read_rows(path, conventions):
        collectors[row["seed"]].add_row(row)
    if len(collectors) > 1 and sum(len(c.replies) for c in collectors.values()) <= len(key.questions):
        seen_ids = {question_id for collector in collectors.values() for question_id in collector.replies}
        if len(seen_ids) == sum(len(c.replies) for c in collectors.values()):  # `seed` is per problem
            collectors.clear()
            for row in _read_rows(path, conventions):
                collectors[""].add_row(row)
    results = []
    for seed, collector in (collectors or {"": _ReplyCollector(path, key)}).items():
        results.append(Predictions(conventions.column or path.stem, seed if len(collectors) > 1 else ""))
        collector.resolve_answers(results[-1], conventions)
    return results


def _read_rows(path: Path, conventions: Conventions) -> Iterator[Row]:
    column, id_column = conventions.column, conventions.id_column
    required = {
        "id": [normalize_column_name(id_column)] if id_column else ID_COLUMNS,
        "prediction": [normalize_column_name(column)]
        if column
        else [*PREDICTION_COLUMNS, *FIRST_SCORE_COLUMNS, *AMBIGUOUS_COLUMNS],
    }
    for row in read_table(path, required, advice="--id-column and --column name others"):
        title = row.titles["prediction"].strip()
        name = normalize_column_name(title)
        others = [other for other in row.titles if other not in ("id", "prediction", "seed")]
        if others and not column and name in AMBIGUOUS_COLUMNS:
            titles = ", ".join(map(repr, [title, *(row.titles[other].strip() for other in others)]))
            raise InputError(
                f"{path}: {title!r} may be the truth or the prediction; give --column with one of {titles}"
            )
        if not column and (first := SCORE_COLUMN.fullmatch(name)):
            siblings = [n for n in others if (match := SCORE_COLUMN.fullmatch(n)) and match[1] == first[1]]
            scores = (row[n].replace(",", ".") for n in ["prediction", *sorted(siblings, key=make_sort_key)])
            text = " ".join(f"{score}.0" if score.isdigit() else score for score in scores).strip()
            yield Row(row.source, row.line, {**row.cells, "prediction": text}, {"prediction": f"{first[1]}*"})
        else:
            yield row


def _read_run(directory: Path, key: AnswerKey, conventions: Conventions) -> Predictions:
    predictions, unknown_count = Predictions(directory.resolve().name), 0
    for line, record in enumerate(read_records(directory), 1):
        for question in list_questions(record):
            row = Row(str(directory), line, {"id": question.id}, {})
            if not (question_ids := key.find_questions(row)):
                unknown_count += 1
                if not conventions.ignore_unknown:
                    raise row.build_error(
                        f"the run has no {question.id!r}; give --ignore-unknown to leave it out"
                    )
            elif entry := key.questions.get(question_ids[0]):
                # The three RAVENs use the same ids. A noisy copy has other files but the same answers.
                if None not in (question.truth, entry.truth) and question.truth != entry.truth:
                    raise InputError(
                        f"{directory} is a run of other problems: {question.id} has another answer"
                    )
                predictions.answers[question_ids[0]] = question.predicted
    if not predictions.answers:
        raise InputError(f"{directory} is a run of other problems: it shares no id")
    if unknown_count:
        predictions.notes.append(f"{directory}: left out {unknown_count:,} ids that the run does not have.")
    return predictions


def _split_labels(row: Row, question_count: int) -> list[str]:
    """Return a prediction per question that `row` names. A Bongard problem's id names all its queries."""
    text = "" if row["prediction"].casefold() == "nan" else row["prediction"]
    if question_count < 2 or not text:
        return [text] * question_count
    if len(words := re.findall(r"[^\s,;\[\]()]+", text.removeprefix("tensor"))) != question_count:
        raise row.build_error(
            f"{row['id']} has {question_count} queries; give a label for each, or a row for each query"
        )
    return words


def _apply_missing_policy(path: Path, predictions: Predictions, key: AnswerKey, policy: str) -> None:
    absent = [question_id for question_id in key.questions if question_id not in predictions.answers]
    if missing := [question_id for question_id in absent if key.questions[question_id].truth is not None]:
        message = f"{path}: no prediction for {len(missing):,} of {len(key.questions):,} ids"
        if policy == "refuse":
            raise InputError(f"{message}, such as {missing[0]}; give --missing wrong or --missing skip")
        predictions.notes.append(
            f"{message}; they {'count as wrong' if policy == 'wrong' else 'are left out'}."
        )
    if policy != "skip":
        predictions.answers |= dict.fromkeys(absent)
