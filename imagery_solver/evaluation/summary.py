"""Single-pass reduction of a run's records to summary.json."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from .fingerprints import collect_versions
from .records import FORMAT_VERSION, GROUPINGS, Question, Record, list_groups, list_questions
from .statistics import AccuracyAccumulator

CALIBRATION_BINS = 10
TIE_POLICY = "Where options tie for the highest probability, the solver's one answer is scored as it stands."


class _QuestionStatistics:
    """Accumulators for chance level, ties and calibration."""

    def __init__(self) -> None:
        self.sums: defaultdict[str, float] = defaultdict(float)
        self.counts: Counter[str] = Counter()
        self.bins = [[0, 0, 0.0] for _ in range(CALIBRATION_BINS)]  # questions, right, summed probability

    def add_question(self, question: Question, confident: bool) -> None:
        self.counts["confident"] += confident
        self.counts["confident_right"] += confident and question.correct
        if question.options:
            self.counts["with_options"] += 1
            self.sums["chance"] += 1 / question.options
        if question.predicted is None or not question.probabilities:
            return
        if len(top_options := question.top_options) > 1:
            self.counts["ties"] += 1
            self.counts["ties_right"] += question.correct
            self.sums["tie_credit"] += (question.truth in top_options) / len(top_options)
        probability = question.probabilities[question.predicted]
        accumulator = self.bins[min(int(probability * CALIBRATION_BINS), CALIBRATION_BINS - 1)]
        accumulator[:] = accumulator[0] + 1, accumulator[1] + question.correct, accumulator[2] + probability
        self.sums["brier"] += (probability - question.correct) ** 2

    def summarize_ties(self, overall: AccuracyAccumulator) -> dict[str, Any]:
        untied = overall.right - self.counts["ties_right"]
        return {
            "policy": TIE_POLICY,
            "count": self.counts["ties"],
            "accuracy_if_wrong": untied / overall.total,
            "accuracy_if_shared": (untied + self.sums["tie_credit"]) / overall.total,
        }

    def summarize_calibration(self, overall: AccuracyAccumulator) -> dict[str, Any]:
        scored = sum(count for count, _, _ in self.bins)
        return {
            "confident_share": self.counts["confident"] / overall.total,
            "confident_accuracy": _divide_or_none(self.counts["confident_right"], self.counts["confident"]),
            "expected_error": _divide_or_none(
                sum(abs(right - probability) for _, right, probability in self.bins), scored
            ),
            "brier": _divide_or_none(self.sums["brier"], scored),
            "bins": [
                {
                    "from": n / CALIBRATION_BINS,
                    "to": (n + 1) / CALIBRATION_BINS,
                    "total": count,
                    "probability": probability / count,
                    "accuracy": right / count,
                }
                for n, (count, right, probability) in enumerate(self.bins)
                if count
            ],
        }


def summarize_run(run: dict[str, Any], problems: Iterable[list[Record]]) -> dict[str, Any]:
    """Return the summary of a run, given its run.json and each problem's records."""
    overall, statistics = AccuracyAccumulator(), _QuestionStatistics()
    groups: dict[str, defaultdict[str, AccuracyAccumulator]] = {
        grouping: defaultdict(AccuracyAccumulator) for grouping in (*GROUPINGS, "status")
    }
    seconds, read_seconds, errors, fingerprint = array("f"), 0.0, 0, 0
    for records in problems:
        questions = [(question, record) for record in records for question in list_questions(record)]
        right = sum(question.correct for question, _ in questions)
        for accumulator in (overall, *(groups[grouping][name] for grouping, name in list_groups(records[0]))):
            accumulator.add_problem(right, len(questions))
        for question, record in questions:
            statistics.add_question(question, record.get("confident", False))
        outcomes_by_status = defaultdict(list)
        for question, record in questions:
            outcomes_by_status["error" if record["error"] else record.get("status")].append(question.correct)
        for status, outcomes in outcomes_by_status.items():
            if status:  # records of 0.2.0 have none
                groups["status"][status].add_problem(sum(outcomes), len(outcomes))
        seconds.extend(record["solve_seconds"] for record in records if not record["error"])
        read_seconds += sum(record.get("read_seconds", 0) for record in records)
        errors += any(record["error"] for record in records)
        fingerprint += int(records[0]["digest"] or "0", 16)  # a sum, so that order does not matter
    return {
        "format": FORMAT_VERSION,
        "dataset": run["dataset"],
        **overall.as_dict(),
        "errors": errors,
        "chance": _divide_or_none(statistics.sums["chance"], statistics.counts["with_options"]),
        **{
            f"by_{grouping}": {name: accumulators[name].as_dict() for name in sorted(accumulators)}
            for grouping, accumulators in groups.items()
        },
        "ties": statistics.summarize_ties(overall),
        "calibration": statistics.summarize_calibration(overall),
        "timing": _summarize_timing(np.asarray(seconds), read_seconds),
        "settings": {name: run[name] for name in ("method", "all_turns", "splits", "limit", "seed", "ids")}
        | {name: run[name] for name in ("similarity", "exclude") if name in run},
        "fingerprints": {
            "data": f"{fingerprint % 2**64:016x}",
            "listing": run["listing"],
            "rules": run["rules"],
        },
        "versions": collect_versions(),
    }


def _summarize_timing(seconds: np.ndarray, read_seconds: float) -> dict[str, Any]:
    measures: dict[str, Any] = {"total": np.sum, "mean": np.mean, "median": np.median, "longest": np.max}
    return {
        "total_read_seconds": round(read_seconds, 3),
        **{
            f"{name}_solve_seconds": round(float(measure(seconds)), 6) if len(seconds) else None
            for name, measure in measures.items()
        },
    }


def _divide_or_none(numerator: float, denominator: float) -> float | None:
    return numerator / denominator if denominator else None
