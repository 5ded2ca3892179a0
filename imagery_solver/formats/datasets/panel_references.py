"""The `panels` column of an answers table, which locates every panel so that no layout is detected.

Groups are separated by "|" and panels by spaces. A panel is an image's name, optionally followed by the media
fragment "#xywh=LEFT,TOP,WIDTH,HEIGHT". One group is an odd-one-out problem, two are a matrix's context and
choices, and three are a Bongard problem's positives, negatives and queries.
"""

import re
from collections.abc import Iterable, Mapping
from io import BytesIO

import numpy as np

from ...errors import InputError
from ...images.decoding import load_image
from ...problems import BongardProblem, MatrixProblem, OddOneOutProblem, Problem
from .items import Item

FRAGMENT_PREFIX = "#xywh="


def list_panel_groups(problem: Problem) -> list[list[np.ndarray]]:
    if isinstance(problem, MatrixProblem):
        return [list(problem.context), list(problem.choices)]
    if isinstance(problem, BongardProblem):
        return [list(problem.positives), list(problem.negatives), list(problem.queries)]
    return [list(problem.panels)]


def format_references(groups: Iterable[Iterable[str]]) -> str:
    return " | ".join(map(" ".join, groups))


def list_referenced_files(references: str) -> list[str]:
    return list(
        dict.fromkeys(word.partition(FRAGMENT_PREFIX)[0] for word in references.replace("|", " ").split())
    )


def build_referenced_problem(item: Item, files: Mapping[str, BytesIO]) -> Problem:
    """Return the problem that `item.panel_references` describes. `files` is keyed by image name."""
    images: dict[str, np.ndarray] = {}

    def load_panel(reference: str) -> np.ndarray | bytes:
        name, has_fragment, fragment = reference.partition(FRAGMENT_PREFIX)
        if not has_fragment:
            return files[name].getvalue()
        if name not in images:
            images[name] = load_image(files[name])
        if re.fullmatch(r"\d{1,6}(,\d{1,6}){3}", fragment):
            left, top, width, height = map(int, fragment.split(","))
            if (panel := images[name][top : top + height, left : left + width]).shape[:2] == (height, width):
                return panel
        raise InputError(f"{reference!r} is invalid: expected LEFT,TOP,WIDTH,HEIGHT inside the image")

    match [list(map(load_panel, group.split())) for group in item.panel_references.split("|")]:
        case [panels]:
            return OddOneOutProblem(panels)
        case [context, choices]:
            return MatrixProblem(context, choices, item.grid, item.missing)
        case [positives, negatives, queries]:
            return BongardProblem(positives, negatives, queries)
    raise InputError("`panels` has too many groups: expected 1 to 3")
