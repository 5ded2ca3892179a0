import json
import shutil

import cv2
import numpy as np
import pytest

from imagery_solver import InputError
from imagery_solver.evaluation.audit.aflite import run_aflite
from imagery_solver.evaluation.audit.findings import AFLiteSettings, audit
from imagery_solver.evaluation.audit.typicality import measure_typicality
from imagery_solver.formats.datasets.catalogue import Catalogue, Selection
from imagery_solver.generate.matrix import LAYOUTS, generate_raven
from imagery_solver.generate.matrix.rendering import create_blank_panels, fill_polygon, make_contour

pytest.importorskip("sklearn")


def test_source_of_single_attribute_distractors_is_most_typical():
    figures = [
        ("square", 0.2, 90),
        ("circle", 0.3, 90),
        ("square", 0.3, 90),
        ("square", 0.3, 0),
        ("square", 0.4, 90),
    ]
    panels = create_blank_panels(100)[:5]
    for panel, (kind, radius, grey) in zip(panels, figures):
        fill_polygon(panel, make_contour(kind, (0.5, 0.5), radius), grey)
    assert measure_typicality(panels).sum(axis=1).argmax() == 2


def test_aflite_drops_planted_artifact_and_keeps_clean_problems(tmp_path):
    for seed in range(400):
        generated = generate_raven(seed, list(LAYOUTS)[seed % 2], size=48)
        if planted := seed < 140:
            generated.panels[8 + generated.answer, :4, :4] = 0
        np.savez(
            tmp_path / f"{'planted' if planted else 'clean'}_{seed}.npz",
            image=generated.panels,
            target=generated.answer,
        )
    findings = audit(tmp_path, solve=False, filtering=AFLiteSettings())
    kept = findings["aflite"]["kept"]
    assert sum("planted" in name for name in kept) <= 14
    assert sum("clean" in name for name in kept) >= 247
    assert findings["aflite"]["probe_accuracy_before"] > 0.35
    assert findings["scores"]["most typical choice"]["accuracy"] <= 0.18


def test_aflite_keeps_nearly_all_of_a_clean_set():
    rng = np.random.default_rng(0)
    outcome = run_aflite(rng.normal(size=(1000, 20)), rng.integers(4, size=1000))
    assert len(outcome.kept) >= 970
    assert outcome.before == pytest.approx(0.25, abs=0.03)


def test_aflite_takes_items_with_fewer_choices():
    rng = np.random.default_rng(0)
    features, labels = rng.normal(size=(200, 4, 3)), rng.integers(3, size=200)
    features[::2, 3] = np.nan
    features[np.arange(200), labels, 0] += 9
    assert run_aflite(features, labels, drop=100).before > 0.99


@pytest.mark.parametrize(
    ("features", "cause"),
    [(np.full((50, 2), np.nan), "missing or infinite"), (np.ones((49, 2)), "one label")],
)
def test_aflite_rejects_invalid_features(features, cause):
    with pytest.raises(InputError, match=cause):
        run_aflite(features, np.arange(50) % 2)


def test_audit_filters_user_features(tmp_path, command):
    rng = np.random.default_rng(0)
    labels, features = rng.integers(2, size=400), rng.normal(size=(400, 3))
    features[:120, 0] += 8 * labels[:120] - 4
    rows = (
        f"q{n};{'ab'[label]};{';'.join(map(str, row))}"
        for n, (label, row) in enumerate(zip(labels, features))
    )
    (tmp_path / "own.csv").write_text("\n".join(["id;label;x;y;z", *rows]))
    assert command("audit", "--features", tmp_path / "own.csv", "--out", tmp_path).exit_code == 0
    kept = [int(name[1:]) for name in (tmp_path / "kept_ids.txt").read_text().split()]
    assert sum(number < 120 for number in kept) <= 18
    assert sum(number >= 120 for number in kept) >= 240


def test_duplicates_are_found(tmp_path):
    generated = generate_raven(0, size=48)
    np.savez(tmp_path / "a_train.npz", image=generated.panels, target=generated.answer)
    generated.panels[8 + (generated.answer + 1) % 8] = generated.panels[8 + generated.answer]
    np.savez(tmp_path / "b_test.npz", image=generated.panels, target=generated.answer)
    np.savez(tmp_path / "c_test.npz", **generate_raven(1, size=48).to_arrays())
    findings = audit(tmp_path, solve=False)
    assert findings["duplicates_across_splits"] == [["a_train", "b_test"]]
    assert findings["duplicate_choices"] == findings["two_answers"] == ["b_test"]
    assert findings["by_nearest_wrong"][0]["to"] == 0


def test_audit_command_resumes_run_and_writes_selectable_ids(matrices, run, tmp_path, command):
    shutil.copytree(run, tmp_path / "run")
    result = command("audit", matrices, "--out", tmp_path)
    assert "Before and after AFLite" in result.stdout
    findings = json.loads((tmp_path / "audit.json").read_text())
    assert len(findings["errors"]) == 1
    assert findings["scores"]["imagery-solver"]["accuracy"] >= 0.9
    chosen = Catalogue(matrices, Selection(ids=tmp_path / "kept_ids.txt"))
    assert [item.id for item in chosen] == findings["aflite"]["kept"]


def test_duplicate_choices_survive_jpeg_compression(tmp_path):
    generated = generate_raven(0)
    shifted = np.pad(generated.panels[8], ((3, 0), (3, 0)), constant_values=255)  # other block boundaries
    compressed = cv2.imencode(".jpg", shifted, [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
    np.savez(tmp_path / "distinct.npz", image=generated.panels, target=0)
    generated.panels[9] = cv2.imdecode(compressed, cv2.IMREAD_GRAYSCALE)[3:, 3:]
    np.savez(tmp_path / "duplicate.npz", image=generated.panels, target=0)
    assert audit(tmp_path, solve=False)["duplicate_choices"] == ["duplicate"]


def test_audit_without_aflite_removes_stale_kept_ids(matrices, tmp_path, command):
    (tmp_path / "kept_ids.txt").write_text("stale\n")
    assert command("audit", matrices, "--limit", 3, "--no-solve", "--out", tmp_path).exit_code == 0
    assert not (tmp_path / "kept_ids.txt").exists()
