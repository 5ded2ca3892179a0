"""Enumerated features print, parse back and evaluate to the same values."""

from random import Random

import numpy as np
import pytest

from imagery_solver.engine.enumeration import FeatureEnumerator
from imagery_solver.engine.features import ScalarBatch
from imagery_solver.engine.parser import Rule
from imagery_solver.engine.rule_files import load_vocabulary
from imagery_solver.engine.scalar_features import evaluate_batch
from imagery_solver.generate.composed import generate_composed
from imagery_solver.perception.batch import PanelBatch

SAMPLE_COUNT = 60  # per batch


@pytest.mark.parametrize("seed", range(3))
def test_sampled_features_round_trip(seed):
    panels, vocabulary = generate_composed("bongard", seed, "development", 0).positives, load_vocabulary()
    enumerator = FeatureEnumerator(PanelBatch(panels, len(panels)), vocabulary)
    batches = enumerator.enumerate_features(vocabulary["tiers"]["bongard_compositions"]).batches
    assert len(batches) > 2 and all(isinstance(batch, ScalarBatch) for batch in batches)
    for batch in batches:
        for column in Random(seed).sample(range(len(batch)), min(len(batch), SAMPLE_COUNT)):
            feature = batch.get_feature(column)
            rule = Rule(feature.text)
            assert Rule(str(rule)) == rule
            (evaluated,) = evaluate_batch(rule, enumerator.evaluator, ())
            actual, expected = evaluated.get_feature(0).values.values, feature.values.values
            np.testing.assert_allclose(actual, expected, atol=0.02, rtol=0.01, err_msg=feature.text)
