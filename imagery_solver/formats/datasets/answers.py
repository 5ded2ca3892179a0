"""The answers table: one row per problem, with its ground truth and optional files, layout and groups."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from posixpath import basename, dirname, splitext

from ...errors import InputError
from ...problems import parse_grid
from ..numbering import get_stem, make_sort_key
from .index import FileIndex
from .items import Item
from .panel_references import list_referenced_files
from .tables import ID_COLUMNS, SIDE_WORDS, Row, normalize_id, normalize_path, parse_integer, read_table

# `odd_one` implies the kind "odd". A `solution_code` stands for an image in the problem's directory.
TRUTH_COLUMNS = ("answer", "correct_answer", "key", "odd_one")
COLUMNS = {"item": ("item", *ID_COLUMNS), "answer": (*TRUTH_COLUMNS, "solution_code")}
CONCEPT_COLUMNS = ("concept", "concepts", "rule", "rules", "subtype")
LAYOUT_COLUMNS = ("layout", "type", "group")
CHOICE_COLUMN = re.compile(r"choice_?\d+|choices")
NUMBER = re.compile(r"[-+]?(\d{1,15}([.,]\d+)?|\.\d+)([eE][-+]?\d\d?)?")
AMBIGUOUS_NUMBER = re.compile(r"0\d+|[-+]?[1-9]\d{0,2},\d{3}")  # a zero-padded code, or 1,234
RESERVED_COLUMNS = {
    *("item", "split", "sheet", "matrix", "panels", "kind", "grid", "missing"),
    *(*TRUTH_COLUMNS, *CONCEPT_COLUMNS, *LAYOUT_COLUMNS),
}
KIND_NAMES = {"matrix": "matrix", "bongard": "bongard", "odd": "odd", "oddoneout": "odd", "oddone": "odd"}
CHOICES_IMAGE_ENDINGS = ("_answers", "_choices")
DRAWING_STEM = "solution"
SUMMARY_ROWS = ("total", "totals", "sum", "mean", "average")


def read_answer_items(
    index: FileIndex,
    source: str,
    content: bytes | None,
    count_from: int,
    find_item: Callable[[str], Item | None],
) -> Iterator[tuple[Row, Item]]:
    """Yield each row of the table `source` with its item. `find_item` looks up a discovered problem by id."""
    row = None
    spellings: dict[str, str] = {}

    def unify_case(group_name: str) -> str:
        return spellings.setdefault(group_name.casefold(), group_name)

    for row in read_table(source, COLUMNS, content):
        if not row["item"]:
            raise row.build_error("the row names no item")
        item = _find_listed_files(index, row) or find_item(row["item"]) or _find_by_path(index, row)
        if not item.files and normalize_id(row["item"]).rstrip(":") in SUMMARY_ROWS:
            raise row.build_error(f"{row['item']!r} is no problem; delete that row")
        concepts = (name.strip() for name in _get_first_cell(row, CONCEPT_COLUMNS).split(";"))
        has_drawing = any(get_stem(name) == DRAWING_STEM for name in item.files)
        is_drawn = re.fullmatch("[01]{4,}", row["answer"]) or (has_drawing and not row["answer"])
        yield (
            row,
            _apply_layout_columns(item, row)._replace(
                key=None if is_drawn else _parse_ground_truth(row, count_from),
                split=unify_case(row["split"]) or item.split,
                layout=unify_case(_get_first_cell(row, LAYOUT_COLUMNS)) or item.layout,
                concepts=tuple(dict.fromkeys(map(unify_case, filter(None, concepts)))) or item.concepts,
                error_message=""
                if item.files
                else f"{source} names it, but the data set has no such problem",
                metadata=_collect_metadata(row) or None,
            ),
        )
    if row is None:
        raise InputError(f"{source}: there are no rows under the header")


def _get_first_cell(row: Row, columns: Sequence[str]) -> str:
    return next((row[column] for column in columns if row[column]), "")


def _apply_layout_columns(item: Item, row: Row) -> Item:
    is_odd = "odd" in row.titles["answer"].casefold() or row["odd_one"]
    kind = KIND_NAMES.get(re.sub(r"[\W_]", "", row["kind"].casefold()), "")
    if row["kind"] and not kind:
        raise row.build_error(f"kind={row['kind']!r} is invalid: expected matrix, bongard or odd")
    missing = parse_integer(row["missing"])
    if row["missing"] and not missing:
        raise row.build_error(f"missing={row['missing']!r} is invalid: expected a cell number from 1")
    try:
        grid = parse_grid(row["grid"] or None)
    except InputError as error:
        raise row.build_error(str(error)) from None
    return item._replace(kind=kind or ("odd" if is_odd else ""), grid=grid, missing=missing and missing - 1)


def _collect_metadata(row: Row) -> dict[str, str | float]:
    """Return the non-empty cells of the columns that have no other meaning, with numbers parsed."""

    def parse_value(text: str) -> str | float:
        number = unicodedata.normalize("NFKC", text)
        is_number = NUMBER.fullmatch(number) and not AMBIGUOUS_NUMBER.fullmatch(number)
        return float(number.replace(",", ".")) if is_number else text

    return {
        name: parse_value(text)
        for name, text in row.cells.items()
        if text and name not in RESERVED_COLUMNS and not CHOICE_COLUMN.fullmatch(name)
    }


def _parse_ground_truth(row: Row, count_from: int) -> int | tuple[bool, ...]:
    truth = _parse_answer(row, "answer", count_from)
    for column in TRUTH_COLUMNS[1:]:
        if row[column] and _parse_answer(row, column, count_from) != truth:
            raise row.build_error(
                f"`{row.titles['answer']}` and `{column}` differ; keep only the column with the ground truth"
            )
    return truth


def _parse_answer(row: Row, column: str, count_from: int) -> int | tuple[bool, ...]:
    text = row[column].casefold()
    if (number := parse_integer(text)) is not None:
        if number < count_from:
            raise row.build_error(
                "the answer is 0, but answers count from 1; if these count from 0, give --count-from 0"
            )
        return number - count_from
    if re.fullmatch("[a-z]", text):
        return ord(text) - ord("a")
    if (words := re.findall(r"[^\s,;]+", text)) and all(word in SIDE_WORDS for word in words):
        return tuple(SIDE_WORDS[word] for word in words)
    raise row.build_error(
        f"{row.titles[column]}={row[column]!r} is not a choice's number or letter, nor sides like 'left'"
    )


def _find_listed_files(index: FileIndex, row: Row) -> Item | None:
    """Return the item of a row that names its images in `panels`, or in `sheet` or `matrix` and `choices`."""
    if row["panels"] and parse_integer(row["panels"]) is None:
        names = list_referenced_files(row["panels"])
        is_complete = all(name in index.find_by_stem(normalize_id(name)) for name in names)
        return Item(
            row["item"], "panels", tuple(names) if is_complete else (), panel_references=row["panels"]
        )
    if not (sheet := row["sheet"] or row["matrix"]):
        return None
    columns = sorted(filter(CHOICE_COLUMN.fullmatch, row.cells), key=make_sort_key)
    paths = [sheet, *(row[column] for column in columns if row[column])]
    groups = [
        _find_image(index, row, path) or sorted(_list_directory(index, path)[1], key=make_sort_key)
        for path in paths
    ]
    return Item(
        row["item"], "sheet", tuple(name for group in groups for name in group) if all(groups) else ()
    )


def _find_image(index: FileIndex, row: Row, path: str) -> list[str]:
    """Return the one image that `path` names, with or without its suffix, or an empty list."""
    names = index.find_by_stem(normalize_id(path))
    names = [name for name in names if basename(name).casefold() == basename(path).casefold()] or names
    names = [name for name in names if normalize_path(name) == normalize_path(path)] or names
    if len(names) > 1:
        raise row.build_error(f"{path!r} may be {names[0]} or {names[1]}; give its exact name and suffix")
    return names


def _list_directory(index: FileIndex, path: str) -> tuple[str, list[str]]:
    """Return the directory `path` in the Unicode form in which it is stored, and its images."""
    directory = path.replace("\\", "/").removeprefix("./").strip("/")
    for spelling in (
        directory,
        unicodedata.normalize("NFC", directory),
        unicodedata.normalize("NFD", directory),
    ):
        if names := index.list_images_under(spelling):
            return spelling, names
    return directory, []


def _find_by_path(index: FileIndex, row: Row) -> Item:
    if sheets := _find_image(index, row, row["item"]):
        prefix = splitext(sheets[0])[0]
        choices = [name for ending in CHOICES_IMAGE_ENDINGS for name in index.find_by_stem(prefix + ending)]
        return Item(prefix, "sheet", (sheets[0], *choices[:1]), layout=basename(dirname(prefix)))
    directory, names = _list_directory(index, row["item"])
    form = "sheet" if len(names) == 1 else "folder"
    return Item(directory, form, tuple(names), directory, layout=basename(dirname(directory)))
