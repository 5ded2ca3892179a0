"""The scoring formulas against cases worked out by hand."""

from math import exp, log

import numpy as np
from pytest import approx

from imagery_solver.engine import scoring


def test_log_odds_of_alternatives_add_as_odds():
    assert scoring.sum_log_odds(np.log([2, 3, 5])) == approx(log(10))
    assert scoring.sum_log_odds([]) == scoring.sum_log_odds([-np.inf]) == -np.inf


def test_similarity_is_gaussian_in_the_residual():
    assert scoring.convert_to_similarity(np.array([0.0, 1, 2])) == approx([1, exp(-0.5), exp(-2)])


def test_null_probability_rises_with_the_number_of_equal_cells():
    # Of five cells, each equals none, two or all four of the others.
    repeat_counts = np.tile([0, 2, 4], (5, 1))
    actual = scoring.estimate_null_probabilities(repeat_counts, np.full(3, 0.1), 0.8)
    assert actual[0] == approx([0.1, 1.5 * (0.05 + 0.2), 0.8])


def test_each_correct_prediction_gains_its_surprisal():
    actual = scoring.score_predictions(np.ones((2, 1)), np.array([[0.25], [0.5]]), np.ones((1, 2)), 0.01, 0.5)
    assert actual.item() == approx(log(4.01) + log(2.01))


def test_a_counterexample_costs_the_noise_rate_and_part_of_the_gains():
    similarities = np.array([[1.0], [0.0]])
    actual = scoring.score_predictions(similarities, np.full((2, 1), 0.25), np.ones((1, 2)), 0.01, 0.5)
    assert actual.item() == approx(0.5 * log(4.01) + log(0.01))


def test_features_that_favour_the_same_candidates_count_once():
    assert scoring.score_candidates(np.array([[4.0, 0], [5, 0]]), 2) == approx([0, -log(10)])


def test_distinct_rules_combine_by_a_soft_maximum():
    actual = scoring.score_candidates(np.array([[8.0, 8, 0, 0], [15, 0, 15, 0]]), 2)
    assert actual == approx([0, -log(16), -log(9), -2 * log(1 + 2 + 3)])


def test_partition_likelihood_is_normalised_over_sides_of_the_same_size():
    given, total = scoring.score_partitions(np.array([[1.0, 0, 0]]), np.array([True, False, False]), 0.1)
    assert given.item() == approx(log(0.9**3))
    assert total.item() == approx(log(0.9**3 + 2 * 0.1 * 0.1 * 0.9))


def test_margin_grows_with_the_gaps_fraction_of_the_range():
    assert scoring.score_margins(np.array([2.0]), np.array([8.0]), 1.5).item() == approx(log(0.25**1.5 * 0.8))


def test_outlier_gains_from_the_tightness_of_the_other_values():
    values = np.array([0.0, 0, 0, 3])
    actual = scoring.score_outliers(np.abs(values[:, None] - values)[..., None], np.zeros(1), 1, 2)[:, 0]
    assert actual[3] == approx(2 * log(1 + log(4**2) / 2) + log(9 / 10))
    assert (actual[:3] < -20).all()


def test_near_miss_conjunction_gains_the_rarity_of_its_clauses():
    # Two properties of base rate 1/4, without errors to speak of. Each negative fails one of them.
    truth_values = np.array([[1.0, 0, 1], [1, 1, 0]])
    given, _ = scoring.score_near_miss_conjunctions(
        np.array([[0, 1]]), truth_values, np.full((2, 1), 0.25), np.full((2, 2, 1), 1e-9), np.arange(3) == 0
    )
    assert given.item() == approx(log(16) + 2 * log(4 * 4 / 3 / 2))
