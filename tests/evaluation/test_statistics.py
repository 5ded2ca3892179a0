import pytest
from scipy import stats

from imagery_solver.evaluation.statistics import (
    AccuracyAccumulator,
    bootstrap_difference,
    compute_mcnemar_p_value,
)
from imagery_solver.evaluation.summary import summarize_run


def accumulate_outcomes(outcomes):
    accumulator = AccuracyAccumulator()
    for right, total in outcomes:
        accumulator.add_problem(right, total)
    return accumulator


def test_wilson_interval_of_eight_in_ten():
    # (0.8 + 1.96²/20 ± 1.96 √(0.016 + 1.96²/400)) / (1 + 1.96²/10)
    assert accumulate_outcomes([(1, 1)] * 8 + [(0, 1)] * 2).compute_interval() == pytest.approx(
        (0.4902, 0.9433), abs=1e-4
    )


def test_correlated_questions_reduce_effective_total():
    assert (
        accumulate_outcomes([(14, 14)] * 8 + [(0, 14)] * 2).compute_interval()
        == accumulate_outcomes([(1, 1)] * 8 + [(0, 1)] * 2).compute_interval()
    )
    assert accumulate_outcomes([(2, 2), (1, 2), (1, 2), (0, 2)]).estimate_effective_total() == 8


def test_mcnemar():
    assert compute_mcnemar_p_value(1, 9) == pytest.approx(2 * (1 + 10) / 1024)
    assert compute_mcnemar_p_value(0, 0) == compute_mcnemar_p_value(4, 4) == 1


def test_bootstrap_of_one_gain_in_four():
    # A resample gains k of 4 with k binomial(4, 1/4): P(0) = 0.32, P(k ≤ 2) = 0.949, P(k ≤ 3) = 0.996.
    assert bootstrap_difference([1, 0, 0, 0], [1] * 4) == (0, 0.75)


def test_bootstrap_agrees_with_resampling_one_by_one():
    gains = [1] * 60 + [-1] * 25 + [0] * 115
    expected = stats.bootstrap([gains], lambda x, axis: x.mean(axis), method="percentile", random_state=1)
    assert bootstrap_difference(gains, [1] * 200) == pytest.approx(expected.confidence_interval, abs=0.006)


def test_ties_and_calibration():
    def make_record(truth, probabilities):
        common = {"id": "", "kind": "matrix", "split": "", "layout": "", "concepts": [], "error": None}
        scored = {"truth": truth, "answer": 0, "correct": truth == 0, "probabilities": probabilities}
        return [
            common | scored | {"choices": 2, "digest": "1", "solve_seconds": 1.0, "confident": truth == 0}
        ]

    run = dict.fromkeys(
        ("dataset", "method", "all_turns", "splits", "limit", "seed", "ids", "listing", "rules")
    )
    cases = [
        make_record(0, [0.5, 0.5]),
        make_record(0, [0.5, 0.5]),
        make_record(0, [0.9, 0.1]),
        make_record(1, [0.9, 0.1]),
    ]
    summary = summarize_run(run, cases)
    ties, calibration = summary["ties"], summary["calibration"]
    assert (summary["accuracy"], ties["accuracy_if_wrong"], ties["accuracy_if_shared"]) == (0.75, 0.25, 0.5)
    assert calibration["expected_error"] == pytest.approx((0.5 + 0.4) / 2)
    assert calibration["brier"] == pytest.approx((0.25 + 0.25 + 0.01 + 0.81) / 4)
    assert (calibration["confident_share"], calibration["confident_accuracy"]) == (0.75, 1)
