import json
import os
import random
import shutil
import tarfile
import unicodedata
import zipfile

import cv2
import numpy as np
import pytest

from imagery_solver import BongardProblem, InputError
from imagery_solver.formats.datasets import labeled_problems
from imagery_solver.formats.datasets.catalogue import Catalogue, Selection
from imagery_solver.formats.datasets.labeled_problems import build_problems, read_files
from imagery_solver.formats.datasets.zip_archives import iterate_zip_entries, read_zip_member
from imagery_solver.generate.matrix import LAYOUTS, generate_pgm, generate_raven
from imagery_solver.generate.matrix.saving import plan_raven, save_plan


def save_disc(path, radius):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), cv2.circle(np.full((64, 64), 255, np.uint8), (32, 32), radius, 0, -1))


def save_lettered_panels(directory, names="ABC123"):
    for number, name in enumerate(names):
        save_disc(directory / f"{name}.png", 5 + number)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """RAVEN files, a lettered folder, and two Bongard-LOGO folders with their split file."""
    root = tmp_path_factory.mktemp("sets") / "Mixed"
    list(save_plan(plan_raven(20, 0, list(LAYOUTS)[:2], size=48), root))
    save_lettered_panels(root / "Basic/B-01")
    (root / "Basic/B-01/ProblemAnswer.txt").write_text("2\r\n")
    splits = {"test_ff": ["ff_nact6_0001"], "test_hd_comb": ["hd_convex-thin_shape_0002"]}
    (root / "ShapeBongard_V2_split.json").write_text(json.dumps(splits))
    for [name] in splits.values():
        for number in range(14):
            save_disc(root / name[:2] / "images" / name / f"{number // 7}/{number % 7}.png", 5 + number)
    (root / "center_single/._RAVEN_0_train.npz").write_text("a Mac's shadow file")
    return root


def read_contents(catalogue):
    return {task.item.id: (task.item, *read_files(task)) for task in catalogue.iterate_tasks()}


def build_all_problems(catalogue, all_turns=False):
    return {
        name: build_problems(item, files, all_turns)
        for name, (item, files, _) in read_contents(catalogue).items()
    }


def pack_archive(directory, target):
    files = [path for path in directory.rglob("*") if path.is_file()]
    random.Random(0).shuffle(files)
    if target.suffix == ".zip":
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in files:
                archive.write(path, path.relative_to(directory.parent))
    else:
        with tarfile.open(target, "w:gz") as archive:
            for path in files:
                archive.add(path, f"./{path.relative_to(directory.parent)}")
    return target


@pytest.mark.parametrize("name", ["set.zip", "wide.zip", "set.tar.gz"])
def test_archive_matches_directory_in_any_member_order(mixed, tmp_path, name, monkeypatch):
    if name == "wide.zip":
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 100)
    archive = pack_archive(mixed, tmp_path / name)
    for selection in (Selection(), Selection(limit=5, seed=3)):
        from_archive, from_directory = Catalogue(archive, selection), Catalogue(mixed, selection)
        assert read_contents(from_archive) == read_contents(from_directory)
        assert (from_archive.name, from_archive.compute_listing_fingerprint()) == (
            "Mixed",
            from_directory.compute_listing_fingerprint(),
        )
    first, (_, _, digest) = next(iter(read_contents(from_directory).items()))
    assert from_archive.remove_problem(first) == from_directory.remove_problem(first) == digest


@pytest.mark.parametrize("name", ["set.zip", "set.tar.gz"])
def test_truncated_archive_is_rejected(mixed, tmp_path, name):
    archive = pack_archive(mixed, tmp_path / name)
    archive.write_bytes(archive.read_bytes()[:-2000])
    with pytest.raises(InputError, match="corrupt or truncated"):
        Catalogue(archive)


def test_tar_links_are_resolved(mixed, tmp_path):
    root = shutil.copytree(mixed / "center_single", tmp_path / "linked")
    (root / "hard.npz").hardlink_to(root / "RAVEN_0_train.npz")
    (root / "soft.npz").symlink_to("RAVEN_1_train.npz")
    actual = read_contents(Catalogue(pack_archive(root, tmp_path / "set.tar.gz")))
    assert len(actual) == 12
    assert actual == read_contents(Catalogue(root))


def test_file_names_give_ground_truth_splits_and_concepts(mixed):
    items = {item.id: item for item in Catalogue(mixed)}
    assert len(items) == 23
    assert items["Basic/B-01"].key == 1
    logo = items["hd_convex-thin_shape_0002"]
    assert (logo.split, logo.layout, logo.concepts) == ("test_hd_comb", "hd", ("convex", "thin_shape"))
    assert len(Catalogue(mixed, Selection(["test"]))) == 6
    with pytest.raises(InputError, match="has test, test_ff, test_hd_comb, train, val"):
        Catalogue(mixed, Selection(["tes"]))


def test_a_seed_fixes_the_sample(mixed):
    one, same, other = ([i.id for i in Catalogue(mixed, Selection(limit=6, seed=s))] for s in (1, 1, 2))
    assert len(one) == 6
    assert one == same != other


def test_ids_choose_problems(mixed, tmp_path):
    ids = tmp_path / "ids.txt"
    ids.write_text("ff_nact6_0001\n\ncenter_single\\RAVEN_0_train.npz\n")
    assert len(Catalogue(mixed, Selection(ids=ids))) == 2
    ids.write_text("nothing\n")
    with pytest.raises(InputError, match="line 1: the data set has no problem 'nothing'"):
        Catalogue(mixed, Selection(ids=ids))


def test_all_turns_holds_out_every_panel(mixed):
    catalogue = Catalogue(mixed, Selection(["test_ff"]))
    [default_fold], turns = (
        build_all_problems(catalogue)["ff_nact6_0001"],
        build_all_problems(catalogue, True)["ff_nact6_0001"],
    )
    assert default_fold.queries == ("ff_nact6_0001/1/6", "ff_nact6_0001/0/6")
    assert len({query.tobytes() for turn in turns for query in turn.problem.queries}) == 14
    for turn in turns:
        positive, negative = turn.problem.queries
        assert positive.sum() < negative.sum()
        assert not any(np.array_equal(positive, example) for example in turn.problem.positives)


def test_true_rules_are_read_from_the_files(tmp_path):
    raven, pgm = generate_raven(0), generate_pgm(0)
    np.savez(tmp_path / "raven.npz", **raven.to_arrays())
    np.savez(tmp_path / "pgm.npz", **pgm.to_arrays())
    actual = {name: turns[0] for name, turns in build_all_problems(Catalogue(tmp_path)).items()}
    assert actual["raven"].truth == raven.answer
    assert set(actual["raven"].concepts) == {
        f"{rule.attribute}: {rule.relation}".replace("_", " ") for rule in raven.rules[1:]
    }
    assert set(actual["pgm"].concepts) == {"{} {}: {}".format(*rule).replace("_", " ") for rule in pgm.rules}


def test_absent_listed_problem_has_error_message(mixed, tmp_path):
    root = shutil.copytree(mixed, tmp_path / "copy")
    shutil.rmtree(root / "ff")
    shutil.rmtree(root / "hd/images/hd_convex-thin_shape_0002/0")
    faults = {item.id: item.error_message for item in Catalogue(root) if item.error_message}
    assert "has no directory" in faults["ff_nact6_0001"]
    assert "two sides" in faults["hd_convex-thin_shape_0002"]


@pytest.fixture
def lettered_dataset(tmp_path):
    for name in ("one", "two"):
        save_lettered_panels(tmp_path / name)
    return tmp_path


@pytest.mark.parametrize(
    "text",
    [
        "item,answer\none,2\ntwo,3\n",
        "```csv\nitem,answer\n# checked, twice\none,2.000e+00\ntwo,3\n```\n",
        "\ufeffItem; Answer ;Note\r\n;;\r\nONE;2,0;x\r\n./two/;3;\r\n",
        "My test, spring\n\nanswer\tid\n2.0\tone\nC\ttwo",
        '{"item": "one", "answer": 2}\n\n{"answer": "3", "item": "two"}\n',
    ],
)
def test_answers_table_variants_give_same_ground_truth(lettered_dataset, text):
    (lettered_dataset / "Answers.CSV").write_bytes(text.encode())
    assert {item.id: item.key for item in Catalogue(lettered_dataset)} == {"one": 1, "two": 2}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("item,answer\none,0\n", "line 2: .*--count-from 0"),
        ("item,answer\none,1\nOne,2\n", "line 3: 'One' is given twice"),
        ("item,answer\none,2.5\n", "not a choice"),
        ("item,answer\none,\n", "not a choice"),
        ("item,answer\nthree,1\n", "no item is in"),
        ("item,answer\none,1\nTotal,1\n", "line 3: 'Total' is no problem"),
        ("item,answer,correct answer\none,1,2\n", "`answer` and `correct_answer` differ"),
        ("item,answer,key\none,1,2\n", "`answer` and `key` differ"),
        ("item,answer,kind\none,1,sudoku\n", "kind='sudoku' is invalid"),
        ("title\n" * 20 + "item,answer\none,1\n", "limit of 20 lines"),
        ("one,1\n", "no header line"),
        ("item,answer\n", "no rows"),
    ],
)
def test_ambiguous_answers_table_is_rejected(lettered_dataset, text, cause):
    (lettered_dataset / "answers.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        Catalogue(lettered_dataset)


def test_letter_case_does_not_split_a_group(lettered_dataset):
    (lettered_dataset / "answers.csv").write_text(
        "item,answer,split,concept\none,1,Test,Size\ntwo,1,TEST,size; SIZE\n"
    )
    assert {(item.split, item.concepts) for item in Catalogue(lettered_dataset)} == {("Test", ("Size",))}


def test_problems_without_a_row_are_noted(lettered_dataset):
    (lettered_dataset / "answers.csv").write_text("item,answer,concept\none,0,size; shade\n")
    catalogue = Catalogue(lettered_dataset, Selection(count_from=0))
    assert [(item.key, item.concepts) for item in catalogue] == [(0, ("size", "shade"))]
    assert catalogue.notes == ["Problems left out for having no row in answers.csv: 1."]


def test_problem_without_choices_has_image_ground_truth(tmp_path):
    save_lettered_panels(tmp_path / "open", ["A", "B", "C", "solution"])
    [turn] = build_all_problems(Catalogue(tmp_path))["open"]
    assert turn.truth.shape == (64, 64)
    assert not turn.problem.choices


def test_unassigned_images_are_noted(mixed, tmp_path):
    assert not Catalogue(mixed).notes
    root = shutil.copytree(mixed, tmp_path / "copy")
    save_disc(root / "sheet.png", 5)
    assert "no problem are ignored: 1, such as sheet.png" in Catalogue(root).notes[0]


@pytest.mark.parametrize(
    "names", ["1/p 2/q", "left/p left/q", "0/p 1/q", "0/p 0/q 1/r 1/s 2/t", "a/p a/q b/r b/s c/t"]
)
def test_sheet_directories_are_not_bongard_sides(names, tmp_path):
    for name in names.split():
        save_disc(tmp_path / f"{name}.png", 5)
    assert [(item.id, item.form) for item in Catalogue(tmp_path)] == [(n, "sheet") for n in names.split()]


@pytest.mark.parametrize(
    "compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
)
def test_zip_reader_matches_zipfile(compression, tmp_path):
    files = {"é 日本/a.png": b"first" * 99, "empty": b"", "b.npz": bytes(range(256))}
    with zipfile.ZipFile(tmp_path / "set.zip", "w", compression) as archive:
        archive.comment = b"a comment"
        archive.mkdir("folder")
        for name, content in files.items():
            archive.writestr(name, content)
    assert {
        e.name: read_zip_member(tmp_path / "set.zip", e) for e in iterate_zip_entries(tmp_path / "set.zip")
    } == files


def test_empty_directory_is_rejected(tmp_path):
    with pytest.raises(InputError, match="found no problems"):
        Catalogue(tmp_path)


def test_answer_that_contradicts_npz_target_is_an_error(tmp_path):
    np.savez(tmp_path / "p.npz", image=generate_raven(0, size=48).panels, target=3)
    (tmp_path / "answers.csv").write_text("item,answer\np,3\n")
    with pytest.raises(InputError, match="contradicts the file's target=3"):
        build_all_problems(Catalogue(tmp_path))
    assert build_all_problems(Catalogue(tmp_path, Selection(count_from=0)))["p"][0].truth == 3


def test_query_labels_are_assumed_only_for_logo_names(tmp_path, monkeypatch):
    panels = list(generate_raven(0, size=48).panels)
    monkeypatch.setattr(
        labeled_problems, "load", lambda *_, **__: BongardProblem(panels[:6], panels[6:12], panels[12:14])
    )
    save_disc(tmp_path / "hd_convex_0001.png", 5)
    assert build_all_problems(Catalogue(tmp_path))["hd_convex_0001"][0].truth == (True, False)
    save_disc(tmp_path / "sheet.png", 5)
    with pytest.raises(InputError, match="no ground truth"):
        build_all_problems(Catalogue(tmp_path))


def test_grid_and_odd_one_columns_set_problem_type(tmp_path):
    save_lettered_panels(tmp_path / "series", "ABC12")
    save_lettered_panels(tmp_path / "odd", "1234")
    (tmp_path / "answers.csv").write_text(
        "item;answer;odd_one;grid;p\nseries;1;;1x4;0,75\nodd;2;2;;2.5E-01\n"
    )
    problems = build_all_problems(catalogue := Catalogue(tmp_path))
    assert (problems["series"][0].problem.shape, len(problems["odd"][0].problem.panels)) == ((1, 4), 4)
    assert [item.metadata for item in catalogue] == [{"p": 0.25}, {"p": 0.75}]


def test_unusual_file_names_are_all_readable(tmp_path):
    decomposed = unicodedata.normalize("NFD", "\xe9")
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for name in ("d/./b", "../c", "A", "a", decomposed):
            archive.writestr(f"{name}.npz", name)
        archive.writestr("answers.csv", "item,answer\nd/b,1\n../c,2\nA,3\na,4\n\xe9,5\n")
    actual = {
        contents[0].decode(): item.key
        for item, contents, _ in read_contents(Catalogue(tmp_path / "set.zip")).values()
    }
    assert actual == {"d/./b": 0, "../c": 1, "A": 2, "a": 3, decomposed: 4}
    (tmp_path / os.fsdecode(b"caf\xe9.npz")).write_text("latin")
    assert [contents for _, contents, _ in read_contents(Catalogue(tmp_path)).values()] == [[b"latin"]]


def test_visual_analogy_set_is_rejected_by_name(tmp_path):
    (tmp_path / "analogy_interpolation_test_normal_0.npz").touch()
    with pytest.raises(InputError, match="visual analogy set"):
        Catalogue(tmp_path)


def test_mesh_placeholder_rules_are_not_concepts(tmp_path):
    rules = np.zeros((12, 9), int)
    rules[8, [1, 5]] = rules[9, [0, 6]] = 1
    np.savez(tmp_path / "p.npz", image=generate_raven(0, size=48).panels, target=0, meta_matrix=rules)
    assert build_all_problems(Catalogue(tmp_path))["p"][0].concepts == ("position: progression",)
