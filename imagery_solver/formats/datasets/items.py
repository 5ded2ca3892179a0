"""The locations and metadata of a data set's files and problems."""

from typing import NamedTuple


class Entry(NamedTuple):
    """A file in a container. `position` is its byte offset in a .zip, or its ordinal in a .tar."""

    name: str
    size: int
    position: int = 0
    checksum: int | None = None
    compressed_size: int = 0
    compression: int = 0


class Item(NamedTuple):
    """The metadata of one problem. None of it is passed to the solver."""

    id: str
    form: str  # "npz", "folder" (of panels), "sheet" (an image, then any choices) or "panels" (referenced)
    files: tuple[str, ...]
    directory: str = ""  # the prefix of `files`
    split: str = ""
    layout: str = ""
    concepts: tuple[str, ...] = ()
    # The correct choice's index, or whether each query is positive; None if the problem's files hold it.
    key: int | tuple[bool, ...] | None = None
    side_panel_count: int = 0  # Bongard: panels on the smaller side, where the names tell
    turn: int = -1  # Bongard: the index of the default held-out pair
    error_message: str = ""  # an error that is known before the files are read
    # The optional columns of the answers table.
    kind: str = ""
    grid: tuple[int, int] | None = None
    missing: int | None = None  # the index of the missing cell
    panel_references: str = ""
    metadata: dict[str, str | float] | None = None


def list_fingerprint_fields(item: Item) -> list[object]:
    """Return the fields of `item` without unset optional columns, so that stored fingerprints still match."""
    first_optional = Item._fields.index("kind")
    return list(
        item if any(value not in ("", None) for value in item[first_optional:]) else item[:first_optional]
    )
