"""Parquet data sets in the Hugging Face layout, extracted to a directory with an answers table."""

import csv
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...errors import InputError
from ...extras import import_extra
from ..npz import CONTEXT_PANELS, PANEL_COUNT
from .index import ANSWERS_FILE
from .panel_references import format_references

EXPORT_SPLIT = "test"  # the directory in which `export` stores images
BATCH_SIZE = 64  # rows
IMAGE_COLUMNS = ("image", "images", "panels", "choices")
COPIED_COLUMNS = ("kind", "grid", "concept")
ANSWER_COLUMNS = ("item", "answer", "split", "layout", "sheet", "panels", *COPIED_COLUMNS)


def list_parquet_files(path: Path) -> list[Path]:
    """Return `path` if it is a Parquet file, or those at most two levels below a directory."""
    if not path.is_dir():
        return [path] if path.suffix.lower() == ".parquet" else []
    return sorted([*path.glob("*.parquet"), *path.glob("*/*.parquet")])


def extract_parquet(root: Path, paths: list[Path], output_directory: Path) -> None:
    """Write the images in the files `paths` under `root`, and an answers table, to `output_directory`.

    An answers table in `root`, as `export` writes it, takes the place of the columns `target` and `answer`.
    """
    has_answers = (root / ANSWERS_FILE).is_file()
    (output_directory / EXPORT_SPLIT).mkdir()
    with (output_directory / ANSWERS_FILE).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ANSWER_COLUMNS)
        writer.writeheader()
        for path in paths:
            layout = path.parent.name if root in path.parents[1:] and path.parent.name != "data" else ""
            split, is_shard, _ = path.stem.partition("-")
            split = {"validation": "val"}.get(split, split) if is_shard else ""
            for row_index, row in enumerate(_read_rows(path)):
                name = str(row.get("id", f"{path.stem}_{row_index}"))
                item = name if has_answers else "/".join(filter(None, (layout, split, name)))
                images = _write_images(path, row, quote(item, safe=""), output_directory)
                if not has_answers:
                    writer.writerow(
                        {"item": item, "split": split, "layout": layout} | _describe_row(path, row, images)
                    )
    if has_answers:
        shutil.copyfile(root / ANSWERS_FILE, output_directory / ANSWERS_FILE)


def _read_rows(path: Path) -> Iterator[dict[str, Any]]:
    parquet = import_extra("pyarrow.parquet", "research", "reading Parquet")
    try:
        for batch in parquet.ParquetFile(path).iter_batches(BATCH_SIZE):
            yield from batch.to_pylist()
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: not a readable Parquet file ({error})") from None


def _write_images(path: Path, row: dict[str, Any], file_stem: str, directory: Path) -> dict[str, list[str]]:
    """Write the images of `row` under `directory`, and return their relative names by column."""
    names: dict[str, list[str]] = {}
    for column in (column for column in IMAGE_COLUMNS if row.get(column)):
        for image in row[column] if isinstance(row[column], list) else [row[column]]:
            if not isinstance(content := image.get("bytes") if isinstance(image, dict) else image, bytes):
                if column == "choices":  # text labels, beside a sheet
                    break
                raise InputError(f"{path}: the Parquet column {column!r} has no embedded image bytes")
            ending = "" if column == "image" else f"_{sum(map(len, names.values()))}"
            names.setdefault(column, []).append(f"{EXPORT_SPLIT}/{file_stem}{ending}.png")
            (directory / names[column][-1]).write_bytes(content)
    if not names:
        raise InputError(f"{path}: expected the Parquet column `image`, or `panels` and `choices`")
    return names


def _describe_row(path: Path, row: dict[str, Any], images: dict[str, list[str]]) -> dict[str, Any]:
    """Return the answers table's cells for `row`. `target` counts from 0; `answer` is copied as it is."""
    if isinstance(row.get("target"), int):
        cells: dict[str, Any] = {"answer": chr(ord("A") + row["target"]) if 0 <= row["target"] < 26 else "?"}
    elif "answer" in row:
        cells = {"answer": row["answer"]}
    else:
        raise InputError(
            f"{path}: expected the Parquet column `target` (from 0) or `answer`, or {ANSWERS_FILE}"
        )
    cells |= {name: row.get(name) for name in COPIED_COLUMNS}
    if not (panels := images.get("panels") or images.get("images")):
        return cells | {"sheet": images.get("image", [""])[0]}
    if "choices" in images:
        return cells | {"panels": format_references([panels, images["choices"]])}
    if row.get("kind") == "odd":
        return cells | {"panels": format_references([panels])}
    if len(panels) != PANEL_COUNT:
        raise InputError(
            f"{path}: a row has {len(panels)} panels: expected {PANEL_COUNT}, `choices` or kind=odd"
        )
    return cells | {"panels": format_references([panels[:CONTEXT_PANELS], panels[CONTEXT_PANELS:]])}
