"""Sequences of file names that count 1, 2, 3 or A, B, C, alone or after a prefix."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from posixpath import basename, splitext

from ..errors import InputError

_NUMBER, _LETTER = "#", "@"  # placeholders in the pattern of a name
_LABELLED_NAME = re.compile(r"(.*?)[\s_.(-]*(\d+)\)?|(?:(.*?)[\s_.(-]+)?([a-z])\)?")


def get_stem(name: str) -> str:
    """Return the base name without its suffix, stripped and case-folded."""
    return splitext(basename(name))[0].strip().casefold()


def make_sort_key(name: str) -> list[str | int]:
    """Return a natural sort key, which puts 10.png after 9.png."""
    parts = re.split(r"(\d+)", splitext(name.casefold())[0])
    return [int(part) if index % 2 else part.strip() for index, part in enumerate(parts)]


def split_label(name: str) -> tuple[str, str] | None:
    """Return the prefix of `name` and the number or letter after it, or None if it has neither.

    >>> [split_label(name) for name in ("Left (03).png", "choices/B.png", "choice_a.png", "cat.png")]
    [('left', '03'), ('', 'b'), ('choice', 'a'), None]
    """
    match = _LABELLED_NAME.fullmatch(get_stem(name))
    return match and (match[1] or match[3] or "", match[2] or match[4])


def parse_ordinal(name: str) -> int:
    """Return the number in `name`, or its letter's position in the alphabet from 1, or 0 without a label."""
    _, label = split_label(name) or ("", "0")
    return int(label) if label.isdecimal() else ord(label) - ord("a") + 1


def filter_by_pattern(names: Sequence[str], min_count: int) -> list[str]:
    """Return the `names` with the most common pattern if at least `min_count` have it, else all of them."""
    patterns = [_get_pattern(name) for name in names]
    common_pattern, count = Counter(patterns).most_common(1)[0]
    return [name for name, pattern in zip(names, patterns) if pattern == common_pattern or count < min_count]


def validate_unique(names: Sequence[str]) -> list[str]:
    """Return the sorted `names` as a list. Raise InputError if two of them denote the same panel."""
    for first, second in pairwise(names):
        if make_sort_key(first) == make_sort_key(second):
            raise InputError(f"{first} and {second} name the same panel; remove one")
    return list(names)


def extract_sequence(names: Sequence[str], previous: int = 0) -> list[str]:
    """Return the consecutive panels among the sorted `names`. Raise InputError for a gap or a duplicate.

    The sequence starts at 0, at 1, after the ordinal `previous`, or at a large number, as from a camera.
    Copies, outliers such as a date, and a word among bare labels are omitted. Names without labels keep
    their order.
    """
    sequence = [name for name in names if not _is_copy(name, names)]
    majority = filter_by_pattern(sequence, len(sequence) // 2 + 1) if sequence else []
    if majority and _get_pattern(majority[0]) in (_NUMBER, _LETTER):
        sequence = majority
    if not all(map(split_label, sequence)) or len(set(map(_get_pattern, sequence))) != 1:
        return validate_unique(sequence)
    first = parse_ordinal(sequence[0])
    inliers = validate_unique([name for name in sequence if parse_ordinal(name) <= first + 2 * len(sequence)])
    if first > previous + 1 and 2 * len(inliers) <= len(sequence):  # such as timestamps, which only sort
        return validate_unique(sequence)
    if first in (0, previous + 1) or first > len(sequence) + previous:
        start = first
    else:
        start = previous + 1 if first > previous else 1
    for expected, name in enumerate(inliers, start):
        if parse_ordinal(name) != expected:
            label = expected if _get_pattern(name).endswith(_NUMBER) else chr(ord("A") + expected - 1)
            raise InputError(f"panel {label} is missing before {name}")
    return inliers if len(inliers) > 1 or first <= previous + 1 else []


def is_successor(name: str, last: str) -> bool:
    """Return whether `name` starts like the name that follows `last`, as "8 (1).png" does after 7.png."""
    for separator in re.finditer(r"[\s_.(-]|$", get_stem(name)):
        head = f"{get_stem(name)[: separator.start()]}.png"
        is_same_pattern = split_label(head) and _get_pattern(head) == _get_pattern(last)
        if is_same_pattern and parse_ordinal(head) == parse_ordinal(last) + 1:
            return name.rpartition("/")[0] == last.rpartition("/")[0]
    return False


def _is_copy(name: str, names: Sequence[str]) -> bool:
    original = re.fullmatch(r"(.+?)(?:[\s_-]+copy.*|\s*\(\d+\))", get_stem(name))
    return bool(original and split_label(f"{original[1]}.png") and original[1] in map(get_stem, names))


def _get_pattern(name: str) -> str:
    prefix, label = split_label(name) or (get_stem(name), "")
    return re.sub(r"\d+", _NUMBER, prefix) + (_NUMBER if label.isdecimal() else _LETTER * len(label))
