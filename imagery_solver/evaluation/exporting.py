"""`export`: a data set as images and prompts for other models, with the ground truth in a separate file."""

import csv
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from io import TextIOWrapper
from itertools import islice
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..atomic_files import open_atomic, write_text_atomic
from ..errors import InputError
from ..extras import import_extra
from ..formats.datasets.catalogue import Catalogue, Selection, Task
from ..formats.datasets.index import ANSWERS_FILE, report_database_errors
from ..formats.datasets.items import Item
from ..formats.datasets.labeled_problems import LabeledProblem, build_problems, read_files
from ..formats.datasets.panel_references import FRAGMENT_PREFIX, format_references, list_panel_groups
from ..formats.datasets.parquet import BATCH_SIZE, EXPORT_SPLIT
from ..images.decoding import load_image
from ..problems import BongardProblem, MatrixProblem, Problem
from .export_images import SHEET_PROMPT, format_prompt, list_option_labels, render_sheet
from .parallel import Progress, ignore_progress, map_tasks
from .records import compute_export_id
from .tables import escape_formula

FORMATS = ("imagefolder", "parquet")
METADATA_FILE, PARQUET_FILE = f"{EXPORT_SPLIT}/metadata.jsonl", f"data/{EXPORT_SPLIT}-00000-of-00001.parquet"


class _Example(NamedTuple):
    """One question: the `inputs` that a model may see, the row of the answers table, and PNGs by name."""

    inputs: dict[str, Any]
    answer: dict[str, Any]
    images: dict[str, bytes]


@dataclass(frozen=True)
class Export:
    directory: Path
    question_count: int
    notes: list[str]

    def to_dataframe(self) -> Any:
        """Return a pandas DataFrame with each question's id, prompt, file names and ground truth."""
        pandas = import_extra("pandas", "research", "to_dataframe")
        if (self.directory / METADATA_FILE).exists():
            inputs = pandas.read_json(self.directory / METADATA_FILE, lines=True, dtype=False)
        else:
            inputs = pandas.read_parquet(self.directory / PARQUET_FILE, columns=["id", "prompt", "options"])
        answers = pandas.read_csv(self.directory / ANSWERS_FILE).rename(columns={"item": "id"})
        return inputs.merge(answers, on="id", suffixes=("", "_column"))


@report_database_errors()
def export(
    dataset: str | PathLike[str],
    out: str | PathLike[str],
    selection: Selection | None = None,
    *,
    format: str = "imagefolder",
    panels: bool = False,
    all_turns: bool = False,
    jobs: int | None = None,
    progress: Progress = ignore_progress,
) -> Export:
    """Write the questions of `dataset` to the empty directory `out`, as "imagefolder" or "parquet".

    A question is one labelled image or, with `panels`, one image per panel. Ids are opaque and set the order.
    """
    if format not in FORMATS:
        raise InputError(f"format={format!r} is invalid: expected {' or '.join(FORMATS)}")
    if format == "parquet":
        import_extra("pyarrow", "research", "writing Parquet")
    if (out := Path(out)).exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is not an empty directory; choose another --out")
    catalogue = Catalogue(dataset, selection)
    results = map_tasks(partial(_build_examples, is_split=panels, all_turns=all_turns), catalogue, jobs)
    with closing(sqlite3.connect("")) as database, TemporaryDirectory() as staging_directory:
        image_root = out if format == "imagefolder" else Path(staging_directory)
        columns, notes = _store_examples(progress(results, "Exporting", len(catalogue)), database, image_root)

        def read_sorted(column: str) -> Iterator[dict[str, Any]]:
            return (
                json.loads(text) for (text,) in database.execute(f"SELECT {column} FROM examples ORDER BY id")
            )

        if format == "parquet":
            _write_parquet(out / PARQUET_FILE, read_sorted("inputs"), image_root / EXPORT_SPLIT, panels)
        else:
            write_text_atomic(out / METADATA_FILE, (json.dumps(row) + "\n" for row in read_sorted("inputs")))
        _write_answers(out / ANSWERS_FILE, columns, read_sorted("answer"))
        return Export(
            out, database.execute("SELECT count(*) FROM examples").fetchone()[0], catalogue.notes + notes
        )


def _store_examples(
    results: Iterable[list[_Example] | str], database: sqlite3.Connection, image_root: Path
) -> tuple[list[str], list[str]]:
    """Write the images and store the rows of `results`. Return the answers table's columns, and notes."""
    database.execute("CREATE TABLE examples (id TEXT PRIMARY KEY, inputs, answer)")
    columns: dict[str, None] = {}
    error_count, first_error = 0, ""
    for result in results:
        if isinstance(result, str):
            error_count, first_error = error_count + 1, first_error or result
            continue
        for inputs, answer, images in result:
            for name, content in images.items():
                with open_atomic(image_root / EXPORT_SPLIT / name) as file:
                    file.write(content)
            columns |= dict.fromkeys(answer)
            database.execute(
                "INSERT INTO examples VALUES (?,?,?)", [inputs["id"], *map(json.dumps, (inputs, answer))]
            )
    if not columns:
        raise InputError(f"no problem could be exported; the first is {first_error}")
    return list(columns), [
        f"Problems not exported: {error_count:,}. The first is {first_error}"
    ] if error_count else []


def _build_examples(task: Task, is_split: bool, all_turns: bool) -> list[_Example] | str:
    """Return the questions of `task`, or an error message."""
    item = task.item
    try:
        contents, digest = read_files(task)
        if item.form == "sheet" and len(contents) == 1 and isinstance(item.key, int) and not is_split:
            return [_copy_sheet(item, item.key, contents[0], compute_export_id(item.id, digest))]
        return [
            _render_example(item, labeled, question, compute_export_id(question[0], digest), is_split)
            for labeled in build_problems(item, contents, all_turns)
            for question in _split_questions(item, labeled)
        ]
    except InputError as error:
        return f"{item.id}: {error}"


def _split_questions(item: Item, labeled: LabeledProblem) -> list[tuple[str, Problem, str]]:
    """Return (question id, problem, correct label) for each question. Each Bongard query is posed alone."""
    problem, truth = labeled.problem, labeled.truth
    if isinstance(truth, int):
        return [(item.id, problem, list_option_labels(problem)[truth])]
    if isinstance(truth, np.ndarray) or not isinstance(problem, BongardProblem):
        raise InputError("its answer is a drawing, not a choice")
    return [
        (
            query_id,
            BongardProblem(problem.positives, problem.negatives, [query]),
            "left" if label else "right",
        )
        for query_id, query, label in zip(labeled.queries, problem.queries, truth)
    ]


def _copy_sheet(item: Item, truth: int, content: bytes, export_id: str) -> _Example:
    """Return a sheet's own pixels, so that other models do not depend on this package's layout detection."""
    name = f"{export_id}.png"
    layout = {
        "sheet": f"{EXPORT_SPLIT}/{name}",
        "kind": item.kind,
        "grid": "x".join(map(str, item.grid or ())),
    }
    return _Example(
        {"file_name": name, "id": export_id, "prompt": SHEET_PROMPT, "options": []},
        _build_answer_row(item, item.concepts, item.id, export_id, str(truth + 1)) | layout,
        {name: _encode_png(load_image(content))},
    )


def _render_example(
    item: Item, labeled: LabeledProblem, question: tuple[str, Problem, str], export_id: str, is_split: bool
) -> _Example:
    question_id, problem, label = question
    if is_split:
        groups = list_panel_groups(problem)
        panels = [panel for group in groups for panel in group]
        images = {f"{export_id}_{index}.png": _encode_png(panel) for index, panel in enumerate(panels)}
        names = iter(images)
        references = [[f"{EXPORT_SPLIT}/{next(names)}" for _ in group] for group in groups]
        inputs: dict[str, Any] = {"file_names": list(images)}
    else:
        sheet, boxes = render_sheet(problem)
        images, inputs = {f"{export_id}.png": _encode_png(sheet)}, {"file_name": f"{export_id}.png"}
        prefix = f"{EXPORT_SPLIT}/{export_id}.png{FRAGMENT_PREFIX}"
        references = [[prefix + ",".join(map(str, box)) for box in group] for group in boxes]
    inputs |= {
        "id": export_id,
        "prompt": format_prompt(problem, is_split),
        "options": list_option_labels(problem),
    }
    answer = _build_answer_row(item, labeled.concepts, question_id, export_id, label)
    if isinstance(problem, MatrixProblem):
        answer |= {"grid": "x".join(map(str, problem.shape)), "missing": problem.missing + 1}
    return _Example(inputs, answer | {"panels": format_references(references)}, images)


def _build_answer_row(
    item: Item, concepts: Iterable[str], question_id: str, export_id: str, label: str
) -> dict[str, Any]:
    row = {"item": export_id, "answer": label, "source_id": question_id, "split": item.split}
    row |= {"layout": item.layout, "concept": "; ".join(concepts)}
    return row | {name: value for name, value in (item.metadata or {}).items() if name not in row}


def _encode_png(pixels: np.ndarray) -> bytes:
    return cv2.imencode(".png", pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[
        1
    ].tobytes()


def _write_answers(path: Path, columns: list[str], rows: Iterable[dict[str, Any]]) -> None:
    with open_atomic(path) as file, TextIOWrapper(file, "utf-8", newline="") as text:
        writer = csv.writer(text)
        writer.writerow(map(escape_formula, columns))
        writer.writerows([escape_formula(str(row.get(column, ""))) for column in columns] for row in rows)


def _write_parquet(path: Path, rows: Iterator[dict[str, Any]], image_directory: Path, is_split: bool) -> None:
    import pyarrow as arrow
    from pyarrow.parquet import ParquetWriter

    def embed_images(row: dict[str, Any]) -> dict[str, Any]:
        names = row.pop("file_names", None) or [row.pop("file_name")]
        images = [{"bytes": (image_directory / name).read_bytes(), "path": name} for name in names]
        return row | ({"images": images} if is_split else {"image": images[0]})

    image_type, image_feature = (
        arrow.struct({"bytes": arrow.binary(), "path": arrow.string()}),
        {"_type": "Image"},
    )
    columns = {"id": arrow.string(), "prompt": arrow.string(), "options": arrow.list_(arrow.string())}
    columns |= {"images": arrow.list_(image_type)} if is_split else {"image": image_type}
    features = {"images": [image_feature]} if is_split else {"image": image_feature}
    schema = arrow.schema(columns, {"huggingface": json.dumps({"info": {"features": features}})})
    with open_atomic(path) as file, ParquetWriter(file, schema) as writer:
        while batch := list(map(embed_images, islice(rows, BATCH_SIZE))):
            writer.write_table(arrow.Table.from_pylist(batch, schema))
