import csv
import json

import cv2
import numpy as np
import pytest

from imagery_solver import InputError, Selection, audit, compare, evaluate, export
from imagery_solver.formats.datasets.catalogue import Catalogue
from imagery_solver.formats.datasets.labeled_problems import build_problems, read_files
from imagery_solver.formats.datasets.panel_references import list_panel_groups
from imagery_solver.generate.matrix import generate_raven

pytest.importorskip("pyarrow")
pytest.importorskip("pandas")


def save_circle(path, radius, is_filled, colour=(0, 0, 0)):
    path.parent.mkdir(parents=True, exist_ok=True)
    canvas = np.full((80, 80, 3), 255, np.uint8)
    cv2.imwrite(str(path), cv2.circle(canvas, (40, 40), radius, colour, -1 if is_filled else 2))


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """A matrix, a colour odd-one-out problem and a Bongard problem, with names that reveal their concepts."""
    root = tmp_path_factory.mktemp("export") / "set"
    for index in range(4):
        save_circle(root / f"secret_odd/{index + 1}.png", 20, index != 2, (200, 0, 0))
    for index in range(10):
        name = "query" if index == 8 else f"{('left', 'right')[index % 2]}_{index // 2 - index // 9}"
        save_circle(root / f"secret_sides/{name}.png", 12 + 2 * index, index % 2 == 0)
    matrix = generate_raven(0)
    np.savez(root / "secret_matrix.npz", **matrix.to_arrays())
    rows = [f"secret_matrix,{matrix.answer + 1},,0.5", "secret_odd,3,odd,0.25", "secret_sides,left,,"]
    (root / "answers.csv").write_text("\n".join(["item,answer,kind,human_accuracy", *rows]))
    return root


def load_questions(directory):
    """Return each question's ground truth and panel bytes, in a canonical order."""
    labeled = [
        build_problems(task.item, read_files(task)[0])[0] for task in Catalogue(directory).iterate_tasks()
    ]
    return sorted(
        (str(item.truth), [[panel.tobytes() for panel in group] for group in list_panel_groups(item.problem)])
        for item in labeled
    )


@pytest.mark.parametrize("panels", [False, True])
@pytest.mark.parametrize("output_format", ["imagefolder", "parquet"])
def test_exported_set_has_same_pixels_and_ground_truth(dataset, tmp_path, output_format, panels):
    result = export(dataset, tmp_path, format=output_format, panels=panels)
    assert load_questions(tmp_path) == load_questions(dataset)
    assert result.question_count == len(result.to_dataframe()) == 3


def test_export_reveals_no_source_name_or_answer(dataset, tmp_path, command):
    assert command("export", dataset, "--out", tmp_path).exit_code == 0
    metadata = (tmp_path / "test/metadata.jsonl").read_text()
    rows = list(map(json.loads, metadata.splitlines()))
    assert "secret" not in metadata + str(list(tmp_path.rglob("*")))
    assert all(row.keys() == {"file_name", "id", "prompt", "options"} for row in rows)
    assert [row["id"] for row in rows] == sorted(row["id"] for row in rows)
    with pytest.raises(InputError, match="not an empty directory"):
        export(dataset, tmp_path)


def test_replies_under_exported_ids_are_scored_against_original_run(dataset, tmp_path):
    summary = evaluate(dataset, tmp_path / "run", jobs=1)
    export(dataset, tmp_path / "export")
    with (tmp_path / "export/answers.csv").open() as file:
        replies = {row["item"]: f"The answer is ({row['answer']})." for row in csv.DictReader(file)}
    (tmp_path / "oracle.json").write_text(json.dumps(replies))
    frame = compare(tmp_path / "run", tmp_path / "oracle.json").to_dataframe().set_index("system")
    assert frame.accuracy["oracle"] == 1
    records = summary.to_dataframe().set_index("kind")
    assert records.loc["odd", ["answer", "correct", "human_accuracy"]].tolist() == [2, True, 0.25]
    assert records[["description_length", "evidence", "margin"]].notna().all(axis=None)
    assert sum(score["total"] for score in summary["by_status"].values()) == 3


def test_audit_scores_odd_one_out_baseline(dataset):
    assert "least typical panel" in audit(dataset, solve=False).to_dataframe().method.tolist()


def test_hugging_face_raven_parquet_is_read(tmp_path):
    import pyarrow
    from pyarrow.parquet import write_table

    matrix = generate_raven(1)
    images = [{"bytes": cv2.imencode(".png", panel)[1].tobytes(), "path": None} for panel in matrix.panels]
    row = {"panels": images[:8], "choices": images[8:], "target": matrix.answer, "id": 7}
    (tmp_path / "center_single").mkdir()
    write_table(pyarrow.Table.from_pylist([row]), tmp_path / "center_single/test-00000-of-00001.parquet")
    [task] = (catalogue := Catalogue(tmp_path, Selection(["test"]))).iterate_tasks()
    [labeled] = build_problems(task.item, read_files(task)[0])
    assert (catalogue.name, task.item.id, labeled.truth) == (
        tmp_path.name,
        "center_single/test/7",
        matrix.answer,
    )
    assert np.array_equal(labeled.problem.choices, matrix.panels[8:])
