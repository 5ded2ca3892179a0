"""Load one problem from an .npz file, a directory of panels, or an image of the puzzle."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike, sep
from pathlib import Path
from typing import TypeGuard

from ..errors import InputError
from ..images.decoding import FileSource, ImageSource, get_file_name
from ..problems import BongardProblem, MatrixProblem, Problem, parse_grid
from .directories import find_sheet_files, list_choice_files, list_directory_files, read_panel_files
from .documents import read_signature, select_page
from .layout import LayoutOptions, LoadedProblem
from .npz import read_npz

ZIP_SIGNATURE = b"PK"


def load(
    source: ImageSource,
    choices: ImageSource | Iterable[ImageSource] = (),
    *,
    kind: str | None = None,
    grid: str | tuple[int, int] | None = None,
    order: str | None = None,
    page: int | None = None,
) -> Problem:
    """Read one problem from a RAVEN or PGM file, a directory of panels, or an image of the whole puzzle.

    `source` is a path, a file's bytes, an open file, an array or a Pillow image. `choices` is one image of
    all choices, or one image each. `kind` ("matrix", "bongard" or "odd"), `grid` (rows, columns) and `order`
    ("rows" or "columns") override the detected layout. `page` selects a page of a PDF or TIFF, from 1.
    """
    return read_problem(source, choices, LayoutOptions(kind, parse_grid(grid), order, page)).problem


def read_problem(
    source: ImageSource,
    choices: ImageSource | Iterable[ImageSource] = (),
    options: LayoutOptions | None = None,
) -> LoadedProblem:
    """Return the problem that `load` would, with notes on how it was read."""
    options, source = options or LayoutOptions(), _make_seekable(source)
    try:
        choice_sources = [_make_seekable(choice) for choice in _list_choice_sources(choices)]
        if isinstance(source, str | PathLike) and Path(source).is_dir():
            return _read_directory(Path(source), choice_sources, options)
        if _is_file(source) and read_signature(source).startswith(ZIP_SIGNATURE):
            _validate_no_choices(choice_sources, source)
            if options.kind not in (None, "matrix") or options.grid not in (None, (3, 3)):
                raise InputError(f"{get_file_name(source)}: an .npz file holds a 3x3 matrix")
            return LoadedProblem(read_npz(source))
        return _read_sheet(source, choice_sources, options)
    except OSError as error:
        raise InputError(f"{error.filename or get_file_name(source)}: {error.strerror or error}") from None


def _is_file(source: object) -> TypeGuard[FileSource]:
    return isinstance(source, str | PathLike | bytes) or hasattr(source, "read")


def _make_seekable(source: ImageSource) -> ImageSource:
    is_stream = hasattr(source, "read") and not (hasattr(source, "seekable") and source.seekable())
    return source.read() if is_stream else source  # type: ignore[union-attr]


def _list_choice_sources(choices: ImageSource | Iterable[ImageSource]) -> list[ImageSource]:
    """Return the images that `choices` denotes: itself, its members, or the images in a directory."""
    shape: Sequence[int] = getattr(choices, "shape", [])
    is_image_array = len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4)
    is_single = is_image_array or _is_file(choices) or not isinstance(choices, Iterable)
    sources: list = [choices] if is_single else list(choices)  # type: ignore[arg-type]
    if len(sources) == 1 and isinstance(sources[0], str | PathLike) and Path(sources[0]).is_dir():
        return list(list_choice_files(Path(sources[0])))
    return sources


def _validate_no_choices(choices: Sequence[ImageSource], source: object) -> None:
    if choices:
        raise InputError(
            f"{get_file_name(source)}: holds a whole problem; --choices goes with a matrix's image"
        )


def _read_directory(directory: Path, choices: Sequence[ImageSource], options: LayoutOptions) -> LoadedProblem:
    try:
        files = list_directory_files(directory)
        if not (names := find_sheet_files(files)):
            loaded = read_panel_files(files, options)
    except InputError as error:
        has_prefix = str(error).startswith((f"{directory}:", f"{directory}{sep}"))
        raise (error if has_prefix else InputError(f"{directory}: {error}")) from None
    if len(names) != 1:
        _validate_no_choices(choices, directory)
    if names:
        return _read_sheet(files[names[0]], choices or [files[name] for name in names[1:]], options)
    return loaded


def _read_sheet(sheet: ImageSource, choices: Sequence[ImageSource], options: LayoutOptions) -> LoadedProblem:
    from .sheets.reading import read_sheet  # slow to import, and an .npz file does not need it

    sheet, page_count = select_page(sheet, options.page) if _is_file(sheet) else (sheet, 1)
    choices = [select_page(choice, None)[0] if _is_file(choice) else choice for choice in choices]
    loaded = read_sheet(sheet, choices, options, _has_rule)
    if page_count > 1 and options.page is None:
        note = f"The file has {page_count} pages; only the first was read. --page selects another."
        return replace(loaded, notes=[*loaded.notes, note])
    return loaded


def _has_rule(problem: Problem) -> bool:
    """Return whether the built-in vocabulary solves `problem`."""
    from ..engine.rule_files import load_vocabulary
    from ..solvers.bongard.inference import BongardInference
    from ..solvers.matrix.inference import MatrixInference
    from ..solvers.odd_one_out import OddOneOutInference

    vocabulary = load_vocabulary([])
    if isinstance(problem, MatrixProblem):
        return MatrixInference(problem, vocabulary).status == "solved"
    if isinstance(problem, BongardProblem):
        return BongardInference(problem, vocabulary).status == "solved"
    return OddOneOutInference(problem, vocabulary).status == "solved"
