"""Read a problem from a directory of images, whose names give each panel's role and position."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from posixpath import splitext
from typing import NamedTuple

from ..errors import InputError
from ..images.decoding import FileSource
from ..limits import MAX_DIRECTORY_FILES
from ..problems import DEFAULT_SHAPES, BongardProblem, MatrixProblem, OddOneOutProblem
from .layout import LayoutOptions, LoadedProblem
from .numbering import (
    extract_sequence,
    filter_by_pattern,
    get_stem,
    is_successor,
    make_sort_key,
    parse_ordinal,
    split_label,
    validate_unique,
)

IMAGE_SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".avif"}
    | {".pbm", ".pgm", ".ppm"}
)
SIDE_NAMES = (
    ("left", "right"),
    ("positive", "negative"),
    ("positives", "negatives"),
    ("pos", "neg"),
    ("a", "b"),
    ("1", "0"),
)
THIRD_NAMES = {"a": "c", "1": "2"}  # if this group exists too, the first two start a list and are not sides
QUERY_NAMES = ("query", "queries", "test", "tests")
CONTEXT_NAMES = ("context", "matrix")
SHEET_NAMES = (*CONTEXT_NAMES, "question", "problem", "puzzle", "stimulus")
CHOICE_NAMES = ("", "choice", "choices", "answer", "answers", "option", "options")
LETTER_GROUP = "A, B, C"  # the key of the names that are one letter
MAX_LETTER_ORDINAL = 15  # O ends a 4x4 matrix. A later letter, such as Q or X, is not a panel.
DEFAULT_SIDE_SIZE = 6  # panels on a side of a Bongard problem
# By the number of images: the assumed kind, and the option that overrides it.
KINDS_BY_COUNT = {
    12: ("bongard", "a matrix, give --grid 3x3"),
    16: ("matrix", "two sides, give --kind bongard"),
}
MAX_LISTED_NAMES = 5  # of the unused images

NameGroups = Mapping[str, list[str]]


class _Roles(NamedTuple):
    """The file `names` by role, such as "Context" and "Choices", and a note if the kind was assumed."""

    names: NameGroups
    note: str = ""


def list_directory_files(directory: Path) -> dict[str, Path]:
    """Return the files in `directory` and in its immediate subdirectories, by relative name."""
    files = {}
    for path in (inner for entry in directory.iterdir() for inner in _expand_entry(entry)):
        files[path.relative_to(directory).as_posix()] = path
        if len(files) > MAX_DIRECTORY_FILES:
            raise InputError(
                f"more than {MAX_DIRECTORY_FILES:,} files, the limit for one problem; "
                "`evaluate` runs a data set"
            )
    return files


def filter_image_names(names: Iterable[str]) -> list[str]:
    """Return the `names` of images that are not hidden, in natural order."""
    visible = (name for name in names if not any(part.startswith((".", "__")) for part in name.split("/")))
    return sorted(
        (name for name in visible if splitext(name)[1].lower() in IMAGE_SUFFIXES), key=make_sort_key
    )


def list_choice_files(directory: Path) -> list[Path]:
    """Return the images of a `directory` that holds only choices, in order."""
    files = list_directory_files(directory)
    if not (names := filter_image_names(files)):
        raise InputError(f"{directory}: no images of choices in this directory")
    try:
        sequence = extract_sequence(names)
    except InputError as error:
        raise InputError(f"{directory}: {error}") from None
    if unused := _list_unused(names, sequence):
        raise InputError(f"{directory}: {unused[0]} is not named as the other choices are; rename or move it")
    return [files[name] for name in sequence]


def find_sheet_files(names: Iterable[str]) -> list[str]:
    """Return the name of a sheet, then those of its choices; or an empty list if `names` are all panels."""
    names = filter_image_names(names)
    sheets = [name for name in names if get_stem(name) in SHEET_NAMES and "/" not in name]
    groups = _group_names(names)
    if len(sheets) != 1 or find_side_names(names) or len(_get_largest_group(groups, CONTEXT_NAMES)) > 1:
        return names if len(names) == 1 else []
    choices = _get_largest_group(groups, CHOICE_NAMES)
    if choices and len(groups[LETTER_GROUP]) > 1:  # lettered context panels, beside an image of the whole
        return []
    if len(choices := choices or groups[LETTER_GROUP]) > 1:
        choices = extract_sequence(choices)
        return (
            []
            if len(choices) in KINDS_BY_COUNT
            else [*sheets, *_assign_matrix(sheets, choices, names)["Choices"]]
        )
    choices = [name for name in names if get_stem(name) in CHOICE_NAMES and get_stem(name).endswith("s")]
    return [*sheets, *choices] if len(choices) == 1 or len(names) == 1 else []


def read_panel_files(files: Mapping[str, FileSource], options: LayoutOptions | None = None) -> LoadedProblem:
    """Return the problem in `files`, whose keys are relative names such as "1/0.png" or "A.png".

    Only the files that are panels are looked up, so the mapping may be lazy.
    """
    options, names = options or LayoutOptions(), filter_image_names(files)
    roles = _assign_roles(names, options)
    panels = [[files[name] for name in group] for group in roles.names.values()]
    notes = [" ".join(f"{role}: {_format_range(group) or 'none'}." for role, group in roles.names.items())]
    if unused := _list_unused(names, *roles.names.values()):
        suffix = " and more" * (len(unused) > MAX_LISTED_NAMES)
        notes.append(f"Not used: {', '.join(unused[:MAX_LISTED_NAMES])}{suffix}.")
    notes += [roles.note] if roles.note else []
    if "Panels" in roles.names:
        return LoadedProblem(OddOneOutProblem(panels[0]), notes)
    if not (context := roles.names.get("Context")):
        return LoadedProblem(BongardProblem(*panels), notes)
    if (shape := options.grid or DEFAULT_SHAPES.get(len(context))) is None:
        raise InputError(
            f"found {len(context)} context panels ({_format_range(context)}), but a matrix has 3 or 8; "
            f"for a series give --grid 1x{len(context) + 1}, and for an odd one out --kind odd"
        )
    return LoadedProblem(MatrixProblem(panels[0], panels[1], shape), notes)


def is_directory_input(directory: Path, image_path: Path, options: LayoutOptions) -> bool:
    """Return whether the problem in `directory` differs with and without an image at `image_path`."""
    files = list_directory_files(directory)
    own_names = {name for name, path in files.items() if path.resolve() == image_path.resolve()}
    if directory.resolve() in image_path.resolve().parents[:2]:
        own_names.add(image_path.resolve().relative_to(directory.resolve()).as_posix())

    def select_inputs(names: Iterable[str]) -> object:
        try:
            return find_sheet_files(names) or _assign_roles(filter_image_names(names), options).names
        except InputError:
            return None

    return select_inputs(files.keys() - own_names) != select_inputs(files.keys() | own_names)


def find_side_names(names: Iterable[str], is_bongard: bool = False) -> tuple[list[str], list[str]] | None:
    """Return the `names` of the left and of the right panels, in order, or None if there are no two sides."""
    groups = _group_names(filter_image_names(names))
    for left, right in SIDE_NAMES:
        if groups[left] and groups[right] and (is_bongard or THIRD_NAMES.get(left) not in groups):
            return filter_by_pattern(groups[left], DEFAULT_SIDE_SIZE), filter_by_pattern(
                groups[right], DEFAULT_SIDE_SIZE
            )
    return None


def _assign_roles(names: list[str], options: LayoutOptions) -> _Roles:
    groups = _group_names(names)
    if options.kind == "odd":
        largest = max(groups.values(), key=len, default=[])
        return _Roles({"Panels": extract_sequence(largest if len(largest) > 2 else names)})
    queries = _get_largest_group(groups, QUERY_NAMES)
    if options.kind != "matrix" and (sides := find_side_names(names, options.kind == "bongard")):
        return _Roles(_assign_bongard(*sides, queries))
    context = _get_largest_group(groups, (LETTER_GROUP, *CONTEXT_NAMES))
    if options.kind == "bongard" or len(context) < 2:
        return _assign_by_count(names, groups, queries, options)
    context = extract_sequence(context)
    choices = extract_sequence(_get_largest_group(groups, CHOICE_NAMES), parse_ordinal(context[-1]))
    if not choices and len(other := max((_list_unused(g, context) for g in groups.values()), key=len)) > 1:
        raise InputError(
            f"{_format_range(other)} may be the choices: name them 1, 2, 3 or choice_1, or move them"
        )
    return _Roles(_assign_matrix(context, choices, names))


def _assign_by_count(
    names: list[str], groups: NameGroups, queries: list[str], options: LayoutOptions
) -> _Roles:
    """Return the roles of images that are numbered in one sequence."""
    top_level = (group for group in groups.values() if "/" not in "".join(group))
    sequence = extract_sequence(max(top_level, key=len, default=[]))
    if (count := len(sequence)) < 3:
        raise InputError(
            f"found {len(names)} images, but neither panels A, B, C... with choices 1, 2, 3... nor sides "
            "named left/right, positive/negative, A/B or 1/0; for a whole data set, use `evaluate`"
        )
    kind, note = options.kind or ("matrix" if options.grid else None), ""
    if not kind and count in KINDS_BY_COUNT:
        kind, alternative = KINDS_BY_COUNT[count]
        note = f"Only the number of images shows the kind of puzzle: for {alternative}."
    if kind == "matrix":
        rows, columns = options.grid or (3, 3)
        return _Roles(
            _assign_matrix(sequence[: rows * columns - 1], sequence[rows * columns - 1 :], names), note
        )
    if kind == "bongard" and count % 2 == 0:
        return _Roles(_assign_bongard(sequence[: count // 2], sequence[count // 2 :], queries), note)
    raise InputError(
        f"found {count} numbered images; give --grid 3x3 (context first, then choices), --kind bongard "
        "(two equal sides, the left first) or --kind odd, or give them as --choices for a matrix's image"
    )


def _assign_matrix(context: list[str], choices: list[str], names: list[str]) -> NameGroups:
    for name in _list_unused(names, context, choices) if choices else ():
        if is_successor(name, choices[-1]):
            raise InputError(f"{name} may be the choice after {choices[-1]}; rename or move it")
    return {"Context": context, "Choices": choices}


def _assign_bongard(left: list[str], right: list[str], queries: list[str]) -> NameGroups:
    # Bongard-LOGO has one more panel on each side, which is a query.
    if not queries and len(left) == len(right) == DEFAULT_SIDE_SIZE + 1:
        left, right, queries = left[:-1], right[:-1], [left[-1], right[-1]]
    return {
        "Left": validate_unique(left),
        "Right": validate_unique(right),
        "Queries": validate_unique(queries),
    }


def _expand_entry(entry: Path) -> Iterable[Path]:
    return entry.iterdir() if entry.is_dir() and not entry.name.startswith(".") else [entry]


def _group_names(names: Sequence[str]) -> defaultdict[str, list[str]]:
    """Group `names` by subdirectory, or else by the prefix before their label: "" for a bare number."""
    groups = defaultdict(list)
    for name in names:
        prefix, label = split_label(name) or (get_stem(name), "")
        if "/" in name:
            groups[name.partition("/")[0].strip().casefold()].append(name)
        elif label.isdecimal() or (prefix and label) or prefix in QUERY_NAMES:
            groups[prefix].append(name)
        elif label and parse_ordinal(name) <= MAX_LETTER_ORDINAL:
            groups[LETTER_GROUP].append(name)
    return groups


def _get_largest_group(groups: NameGroups, keys: Sequence[str]) -> list[str]:
    return max((groups.get(key, []) for key in keys), key=len)


def _list_unused(names: Iterable[str], *groups: Iterable[str]) -> list[str]:
    used = {name for group in groups for name in group}
    return [name for name in names if name not in used]


def _format_range(names: Sequence[str]) -> str:
    return f"{names[0]} to {names[-1]}" if len(names) > 2 else " and ".join(names)
