"""Discovery of problems from the file naming conventions of known data sets."""

import json
import re
from collections.abc import Iterator
from posixpath import basename, dirname, splitext

from ...errors import InputError
from ..directories import SIDE_NAMES, find_side_names
from ..numbering import get_stem
from .index import KEY_FILE, SPLIT_FILE_ENDING, FileIndex
from .items import Item
from .tables import parse_integer, read_text

_LEFT_NAMES = {left for left, _ in SIDE_NAMES}
_SPLIT_IN_NAME = re.compile(r"_(train|val|test)(?:_|$)")
_LOGO_NAME = re.compile(r"(ff|bd|hd)_(.+)_\d+")


def find_items(index: FileIndex) -> Iterator[Item]:
    """Yield the .npz files, the directories of lettered panels, and the Bongard problems in `index`."""
    for name in index.list_names("npz"):
        if basename(name).startswith("analogy_"):
            raise InputError(
                f"{index.path}: {name} is of DeepMind's visual analogy set, which is not supported"
            )
        problem_id = splitext(name)[0]
        match = _SPLIT_IN_NAME.search(basename(problem_id))
        yield Item(
            problem_id, "npz", (name,), split=match[1] if match else "", layout=basename(dirname(name))
        )
    splits = _read_splits(index)
    flat_count = 0
    for directory, names in index.iterate_directories():
        stems = set(map(get_stem, names))
        key_file = next((name for name in names if basename(name).casefold() == KEY_FILE), None)
        if key_file or {"a", "b"} <= stems:
            yield _build_lettered_item(index, directory, key_file)
        elif not all(map(str.isdigit, stems)) and find_side_names(map(basename, names)):
            # This layout designates no query, so consecutive problems hold out consecutive pairs.
            yield from (
                item._replace(turn=flat_count) for item in _find_bongard_item(index, directory, splits)
            )
            flat_count += 1
        elif basename(directory).strip().casefold() in _LEFT_NAMES:
            yield from _find_bongard_item(index, dirname(directory), splits)
    for name, split in splits.items():
        error_message = "it is in the split file, but has no directory with two sides"
        yield _apply_logo_name(Item(name, "folder", (), split=split, error_message=error_message))


def find_sheets(index: FileIndex) -> Iterator[Item]:
    """Yield each image in `index` as a separate problem."""
    for number, name in enumerate(index.list_names("picture")):
        yield _apply_logo_name(
            Item(splitext(name)[0], "sheet", (name,), layout=basename(dirname(name)), turn=number)
        )


def has_logo_name(item: Item) -> bool:
    return bool(_LOGO_NAME.fullmatch(basename(item.id)))


def _build_lettered_item(index: FileIndex, directory: str, key_file: str | None) -> Item:
    item = Item(directory or index.name, "folder", tuple(index.list_images_under(directory)), directory)
    item = item._replace(layout=basename(dirname(directory)))
    if key_file is None:
        return item
    number = parse_integer(index.read_metadata(key_file).decode("utf-8-sig", "replace").strip())
    if not number:
        return item._replace(
            error_message=f"{basename(key_file)} should hold a choice's number, counted from 1"
        )
    return item._replace(key=number - 1)


def _find_bongard_item(index: FileIndex, directory: str, splits: dict[str, str]) -> Iterator[Item]:
    """Yield the Bongard problem in `directory`, if it has two sides of at least two panels each."""
    files = tuple(index.list_images_under(directory))
    sides = find_side_names(name[len(directory) :].lstrip("/") for name in files)
    if sides and (side_panel_count := min(map(len, sides))) > 1:
        name = basename(directory)
        problem_id = name if name in splits else directory or index.name
        split, layout = splits.pop(name, ""), basename(dirname(directory))
        yield _apply_logo_name(
            Item(problem_id, "folder", files, directory, split, layout, side_panel_count=side_panel_count)
        )


def _apply_logo_name(item: Item) -> Item:
    """Return `item` with the problem type and concepts that a Bongard-LOGO name encodes."""
    if not (match := _LOGO_NAME.fullmatch(basename(item.id))):
        return item
    family, parts = match[1], match[2].split("-")
    if family == "ff":
        parts = [" + ".join(re.findall(r"\d+", match[2])) + " strokes"]
    elif family == "bd":
        parts = ["one shape" if len(parts) == 1 else "two shapes"]
    return item._replace(layout=family, concepts=tuple(parts))


def _read_splits(index: FileIndex) -> dict[str, str]:
    """Return the split of each problem, keyed by its directory name."""
    splits: dict[str, str] = {}
    for name in index.list_names("key"):
        if name.casefold().endswith(SPLIT_FILE_ENDING):
            try:
                lists = json.loads(read_text(name, index.read_metadata(name)))
                splits |= {
                    str(problem_id): split for split in lists for problem_id in list.copy(lists[split])
                }
            except (ValueError, TypeError, LookupError, RecursionError):
                raise InputError(f"{name}: expected JSON that lists the problems of each split") from None
    return splits
