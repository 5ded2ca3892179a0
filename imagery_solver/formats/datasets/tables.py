"""Tables of answers, predictions and features: CSV, JSON, JSON Lines and .xlsx."""

import csv
import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from itertools import islice
from pathlib import Path
from posixpath import splitext
from typing import Any, TypeAlias
from zipfile import BadZipFile

from ...errors import InputError
from ...extras import import_extra
from ...limits import MAX_HEADER_LINE, MAX_TABLE_BYTES
from ..directories import IMAGE_SUFFIXES

RequiredColumns: TypeAlias = Mapping[str, Sequence[str]]  # canonical name -> accepted names, best first
NumberedCells: TypeAlias = Iterator[tuple[int, list[str]]]  # (line number, cells)

DELIMITERS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
ID_COLUMNS = (
    *("id", "item", "problem", "problem_id", "item_id", "question_id", "sample_id", "data_id"),
    *("name", "file", "filename", "file_name", "path", "doc.id", "doc.item", "doc.file_name"),
)
SIDE_WORDS = {
    **dict.fromkeys(("left", "positive", "pos", "true", "yes"), True),
    **dict.fromkeys(("right", "negative", "neg", "false", "no"), False),
}
COMMENT_PREFIXES = ("# ", "// ", "```")  # of a parsed row's first cell


@dataclass(frozen=True)
class Row:
    """A table row. `cells` is keyed by normalized column name, and `titles` maps that to the file's own."""

    source: str
    line: int
    cells: Mapping[str, str]
    titles: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def build_error(self, message: str) -> InputError:
        return InputError(f"{self.source}: line {self.line}: {message}")


def read_text(source: Path | str, content: bytes | None = None) -> str:
    """Return the text of the file `source`, or of its `content` if that is already read."""
    return _open_text(source, _read_bytes(source) if content is None else content).read()


def read_table(
    source: Path | str, required: RequiredColumns, content: bytes | None = None, advice: str = ""
) -> Iterator[Row]:
    """Yield the non-empty rows of `source`, with the `required` columns under their canonical names.

    Nested JSON fields are named "outer.inner". `advice` is appended to the error for a missing column.
    """
    content = _read_bytes(source) if content is None else content
    expected = " and ".join(repr(names[0]) for names in required.values())
    if content.startswith(b"PK\3\4"):
        rows = _find_header(str(source), [_read_worksheet(source, content)], required)
    elif re.match(r"\s*[{\[]", (text := _open_text(source, content)).read(1_000)):
        rows = _read_json_rows(str(source), text, required, f"{expected}{advice and f'; {advice}'}")
    else:
        parses = (_read_csv_cells(source, text, delimiter) for delimiter in DELIMITERS)
        rows = _find_header(str(source), parses, required)
    if rows is None:
        raise InputError(
            f"{source}: not JSON, and no header line with the columns {expected} within the limit of "
            f"{MAX_HEADER_LINE} lines{advice and f'; {advice}'}"
        )
    return (row for row in rows if any(row.cells.values()))


def parse_integer(text: str) -> int | None:
    """Parse a non-negative integer written as 3, 3.0, 3,00 or 3.000e+00. Return None for other text."""
    match = re.fullmatch(r"\+?(\d{1,9})(?:,00?|\.0*)?(?:[eE]\+?0+)?", text)
    return int(match[1]) if match else None


def normalize_path(text: str) -> str:
    """Return the problem id `text` in NFC, with forward slashes and no .npz or image suffix."""
    name = unicodedata.normalize("NFC", text).strip().replace("\\", "/").removeprefix("./").strip("/")
    stem, suffix = splitext(name)
    return stem if suffix.lower() == ".npz" or suffix.lower() in IMAGE_SUFFIXES else name


def normalize_id(text: str) -> str:
    return normalize_path(text).casefold()


def normalize_column_name(text: str) -> str:
    return re.sub(r"[\s-]+", "_", text.strip().removeprefix("# ").casefold())  # numpy.savetxt adds "# "


def _read_bytes(path: Path | str) -> bytes:
    try:
        with open(path, "rb") as file:
            is_oversized = os.fstat(file.fileno()).st_size > MAX_TABLE_BYTES
            if is_oversized or len(content := file.read(MAX_TABLE_BYTES + 1)) > MAX_TABLE_BYTES:
                raise InputError(f"{path}: over the limit of {MAX_TABLE_BYTES:,} bytes in a table")
            return content
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _open_text(source: Path | str, content: bytes) -> TextIOWrapper:
    from charset_normalizer import from_bytes

    if (match := from_bytes(content, cp_isolation=ENCODINGS, threshold=1).best()) is None:
        raise InputError(f"{source}: not UTF-8, UTF-16 or Windows-1252 text; save it as UTF-8")
    return TextIOWrapper(BytesIO(content), "utf-8-sig" if match.encoding == "utf_8" else match.encoding)


def _map_column_names(titles: Sequence[str], required: RequiredColumns) -> list[str] | None:
    """Return the name of each of `titles`, "" for those to ignore, or None if a `required` one is absent."""
    titles = [normalize_column_name(title) for title in titles]
    canonical = {next((n for n in names if n in titles), None): name for name, names in required.items()}
    if None in canonical:
        return None
    ignored = {*required, "unnamed:_0"}  # a canonical name that was not selected, and a DataFrame's index
    return [canonical.get(title) or ("" if title in ignored else title) for title in titles]


def _read_csv_cells(source: Path | str, text: TextIOWrapper, delimiter: str) -> NumberedCells:
    text.seek(0)
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line_number = reader.line_num + 1
        previous_limit = csv.field_size_limit(MAX_TABLE_BYTES)  # process-wide, so restored before yielding
        try:
            cells = next(reader, None)
        except csv.Error as error:
            raise _CsvSyntaxError(f"{source}: line {line_number}: invalid CSV quoting ({error})") from None
        finally:
            csv.field_size_limit(previous_limit)
        if cells is None:
            return
        yield line_number, cells


class _CsvSyntaxError(InputError):
    pass


def _read_worksheet(source: Path | str, content: bytes) -> NumberedCells:
    openpyxl = import_extra("openpyxl", "research", f"reading {source}")
    try:
        worksheet = openpyxl.load_workbook(BytesIO(content), read_only=True, data_only=True).worksheets[0]
        for line_number, values in enumerate(worksheet.iter_rows(values_only=True), 1):
            yield line_number, list(map(_format_cell, values))
    except (BadZipFile, LookupError, OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{source}: not a readable .xlsx workbook ({error})") from None


def _find_header(
    source: str, parses: Iterable[NumberedCells], required: RequiredColumns
) -> Iterator[Row] | None:
    """Return the rows of the first of `parses` that has a header with the `required` columns."""
    for lines in parses:
        try:
            for line_number, header in islice(lines, MAX_HEADER_LINE):
                if names := _map_column_names(header, required):
                    _validate_unique(source, line_number, names)
                    return _build_rows(source, names, header, lines)
        except _CsvSyntaxError:
            continue  # quoted cells are invalid under any delimiter but the file's own
    return None


def _build_rows(source: str, names: list[str], header: list[str], lines: NumberedCells) -> Iterator[Row]:
    titles = {name: title for name, title in zip(names, header) if name}
    for line_number, cells in lines:
        if cells == header or (cells and cells[0].startswith(COMMENT_PREFIXES)):
            continue
        row = Row(source, line_number, {n: cell.strip() for n, cell in zip(names, cells) if n}, titles)
        if any(cell.strip() for cell in cells[len(names) :]):
            raise row.build_error(f"{len(cells)} cells under {len(names)} columns")
        yield row


def _read_json_rows(
    source: str, text: TextIOWrapper, required: RequiredColumns, expected: str
) -> Iterator[Row]:
    """Yield the rows of JSON Lines or of one JSON document. A document's rows are numbered as its lines."""
    text.seek(0)
    first_lines = list(islice(filter(str.strip, text), 2))
    text.seek(0)
    records: Iterable[tuple[int, Any]]
    if len(first_lines) == 2 and re.fullmatch(r"\{.*\}", first_lines[0].strip()):
        records = ((n, _parse_json(source, n, line)) for n, line in enumerate(text, 1) if line.strip())
    else:
        records = enumerate(_list_records(_parse_json(source, 1, text.read()), required), 1)
    for line_number, record in records:
        fields = dict(_flatten_fields(record)) if isinstance(record, dict) else {}
        if not (names := _map_column_names(list(fields), required)):
            raise InputError(f"{source}: line {line_number}: expected an object with {expected}")
        _validate_unique(source, line_number, names)
        titles = {name: title for name, title in zip(names, fields) if name}
        yield Row(source, line_number, {name: _format_cell(fields[t]) for name, t in titles.items()}, titles)


def _parse_json(source: str, line_number: int, text: str) -> Any:
    def build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(fields := dict(pairs)) < len(pairs):
            _validate_unique(source, line_number, [name for name, _ in pairs])
        return fields

    try:
        return json.loads(text, object_pairs_hook=build_object, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{source}: line {line_number + error.lineno - 1}: invalid JSON ({error.msg})"
        ) from None
    except RecursionError:
        raise InputError(f"{source}: line {line_number}: the JSON is nested too deeply") from None


def _list_records(document: Any, required: RequiredColumns) -> Iterable[Any]:
    """Return the rows of an array, a harness log, an object of columns, one row or an object keyed by id."""
    if isinstance(document, list):
        return document
    arrays = [v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if names := _map_column_names(list(document), required):
        ids = list(document.values())[names.index(next(iter(required)))]
        if isinstance(ids, dict):  # DataFrame.to_json
            columns = {name: column for name, column in document.items() if isinstance(column, dict)}
            return ({name: column.get(index) for name, column in columns.items()} for index in ids)
        return [document]
    if len(arrays) == 1:
        return arrays[0]
    if any(normalize_column_name(name) in ID_COLUMNS for name, _ in _flatten_fields(document)):
        return [document]
    id_name, value_name, *_ = (names[0] for names in required.values())
    return (
        (value if isinstance(value, dict) else {value_name: value}) | {id_name: problem_id}
        for problem_id, value in document.items()
    )


def _flatten_fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flatten_fields(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _validate_unique(source: str, line_number: int, names: Sequence[str]) -> None:
    if duplicate := next((name for name, count in Counter(names).items() if name and count > 1), None):
        raise InputError(f"{source}: line {line_number}: {duplicate!r} is given twice")


def _format_cell(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_format_cell, value))
    return "" if value is None else str(value).strip()
