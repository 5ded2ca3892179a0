from collections import Counter
from random import Random

import numpy as np
import pytest
from click.testing import CliRunner

from imagery_solver.cli.main import main
from imagery_solver.generate.matrix import LAYOUTS, generate_pgm, generate_raven
from imagery_solver.generate.matrix.pgm import satisfies_relation
from imagery_solver.generate.matrix.raven_rules import (
    RELATIONS,
    Domain,
    SlotDomain,
    find_satisfied_relations,
    sample_cells,
)


def test_seeded_answers_match_the_first_release():
    ravens = (generate_raven(n, layout, 32, mesh=n == 2) for layout in LAYOUTS for n in range(3))
    assert "".join(str(generated.answer) for generated in ravens) == "371721564230101630653"
    assert "".join(str(generate_pgm(n).answer) for n in range(8)) == "03154076"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_generate_raven_is_deterministic_at_every_size(layout):
    first, repeated, large = (generate_raven(5, layout, size) for size in (160, 160, 240))
    assert np.array_equal(first.panels, repeated.panels)
    assert (large.panels.shape, large.answer, large.rules) == ((16, 240, 240), first.answer, first.rules)
    assert not np.array_equal(first.panels, generate_raven(6, layout).panels)


@pytest.mark.parametrize("domain", [Domain(range(10)), SlotDomain(range(9))])
def test_sample_cells_satisfies_the_relation(domain):
    for relation, steps in RELATIONS.items():
        for step in steps:
            assert (relation, step) in find_satisfied_relations(
                domain, sample_cells(Random(0), domain, relation, step)
            )


def test_relation_checks_match_known_cases():
    assert find_satisfied_relations(Domain(range(10)), [1, 2, 3, 2, 5, 7, 4, 4, 8]) == {("arithmetic", 1)}
    assert find_satisfied_relations(Domain(range(10)), [1, 2, 3, 2, 5, 7, 4, 4, 9]) == set()
    sets = [frozenset(s) for s in ({1, 2}, {2}, {1}, {3}, {4}, {3, 4}, {5}, {5, 6}, {6})]
    assert satisfies_relation("XOR", sets)
    assert not satisfies_relation("OR", sets)


def test_raven_answer_shade_satisfies_the_rule():
    checked_count = 0
    for seed in range(30):
        generated = generate_raven(seed)
        levels = np.round((255 - generated.panels[:, 80, 80]) / 28.3).astype(int).tolist()
        rule = next(rule for rule in generated.rules if rule.attribute == "color")
        is_satisfied = [
            (rule.relation, rule.step) in find_satisfied_relations(Domain(range(10)), [*levels[:8], level])
            for level in levels[8:]
        ]
        assert is_satisfied[generated.answer]
        assert sum(is_satisfied) == 4
        checked_count += rule.relation != "constant"
    assert checked_count > 15


def test_generate_raven_with_mesh_adds_a_component():
    generated = generate_raven(0, mesh=True)
    assert generated.rules[-1].component == "mesh"
    assert generated.to_arrays()["meta_matrix"][8].sum() >= 2


def test_only_the_pgm_answer_satisfies_the_position_rule():
    checked_count = 0
    for seed in range(120):
        generated = generate_pgm(seed, 80, distractors=False)
        if [rule[:2] for rule in generated.rules] == [("shape", "position")]:
            slots = [
                frozenset(np.flatnonzero(p[20:61:20, 20:61:20] < 250).tolist()) for p in generated.panels
            ]
            grids = [np.array([*slots[:8], last], object).reshape(3, 3) for last in slots[8:]]
            grids = [grid if generated.rules[0].direction == "rows" else grid.T for grid in grids]
            satisfying = [
                n
                for n, grid in enumerate(grids)
                if satisfies_relation(generated.rules[0].relation, grid.ravel())
            ]
            assert satisfying == [generated.answer]
            checked_count += 1
    assert checked_count >= 2


def test_raven_answer_index_is_uniform():
    answer_counts = Counter(generate_raven(seed, size=48).answer for seed in range(160))
    assert len(answer_counts) == 8
    assert max(answer_counts.values()) < 36


def run_command(*options):
    return CliRunner().invoke(main, ["generate", "matrix", *map(str, options)])


def test_command_writes_standard_files_and_never_overwrites(tmp_path):
    assert run_command("--out", tmp_path, "--count", 8).exit_code == 0
    assert {path.name for path in tmp_path.iterdir()} == set(LAYOUTS)
    with np.load(tmp_path / "center_single/RAVEN_1_train.npz") as file:
        assert file["image"].shape == (16, 160, 160)
        assert file["target"] == generate_raven((0, 1)).answer
    repeated = run_command("--out", tmp_path, "--seed", 1)
    assert repeated.exit_code == 2
    assert "exists already" in repeated.output


def test_pgm_files_store_the_official_array_shape(tmp_path):
    assert run_command("--out", tmp_path, "--count", 1, "--style", "pgm").exit_code == 0
    with np.load(tmp_path / "PGM_generated_train_0.npz") as file:
        assert file["image"].shape == (160, 160, 16)
        assert np.array_equal(file["image"].reshape(16, 160, 160), generate_pgm((0, 0)).panels)


@pytest.mark.parametrize("options", [("--layout", "nine"), ("--size", 5), ("--style", "pgm", "--mesh")])
def test_command_rejects_invalid_options(tmp_path, options):
    assert run_command("--out", tmp_path, *options).exit_code == 2
    assert not list(tmp_path.iterdir())


def test_command_leaves_only_complete_files_after_an_interrupt_and_resumes(tmp_path, monkeypatch):
    def write_partially(file, **arrays):
        file.write(b"PK")
        raise KeyboardInterrupt

    assert run_command("--out", tmp_path, "--count", 2).exit_code == 0
    complete_paths = set(tmp_path.rglob("*.*"))
    with monkeypatch.context() as patch:
        patch.setattr(np, "savez_compressed", write_partially)
        assert run_command("--out", tmp_path, "--count", 4).exit_code != 0
    assert set(tmp_path.rglob("*.*")) == complete_paths
    assert run_command("--out", tmp_path, "--count", 4).exit_code == 0
    assert len(list(tmp_path.rglob("*.npz"))) == 4


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 truncated"])
def test_command_never_overwrites_an_unreadable_file(tmp_path, content):
    (path := tmp_path / "PGM_generated_train_1.npz").write_bytes(content)
    assert run_command("--out", tmp_path, "--count", 2, "--style", "pgm").exit_code == 2
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == content
