"""A solution as one self-contained web page, or as a figure."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from io import BytesIO
from math import log
from os import PathLike
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from jinja2 import Template
from PIL import Image

from ..atomic_files import open_atomic
from ..errors import InputError
from ..images.arrays import crop_or_pad, limit_image_size, to_greyscale
from ..solutions import AnySolution, Mark, MatrixSolution, OddOneOutSolution
from . import summary
from .figure import draw_figure
from .overlay import draw_marks
from .pages import create_template_environment

PAGE_SUFFIXES, FIGURE_SUFFIXES = (".html", ".htm"), (".png",)
PANEL_SIDE, THUMBNAIL_SIDE, OVERLAY_SIDE, SHEET_SIDE = 320, 160, 320, 1000  # pixels
MAX_ZOOMED_FRACTION = 0.8  # of the panel's side
MAX_LEGEND_LENGTH = 12  # entries under one panel

# An image, and the (left, top, right, bottom) of each panel cut from it, by the panel's index.
Sheet = tuple[np.ndarray, Mapping[int, tuple[int, int, int, int]]]


@dataclass(frozen=True)
class _PanelView:
    name: str
    image: str
    thumbnail: str
    overlay: str
    legend: Sequence[tuple[str, str]]  # the numbers on the overlay, and their labels


def check_report_path(path: str | PathLike[str]) -> None:
    if Path(path).suffix.lower() not in PAGE_SUFFIXES + FIGURE_SUFFIXES:
        raise InputError(f"{path}: a report's name ends in .html for a page, or .png for a figure")


def write_report(
    solution: AnySolution,
    path: str | PathLike[str],
    title: str = "",
    notes: Sequence[str] = (),
    sheets: Sequence[Sheet] = (),
) -> None:
    """Write a page or a figure, by the suffix of `path`. `notes` and `sheets` describe the input layout."""
    check_report_path(path)
    with open_atomic(path := Path(path)) as file:
        if path.suffix.lower() in FIGURE_SUFFIXES:
            draw_figure(solution).save(file, "PNG", dpi=(300, 300))
        else:
            file.write(render_report(solution, title, notes, sheets).encode(errors="replace"))


def render_report(
    solution: AnySolution,
    title: str = "",
    notes: Sequence[str] = (),
    sheets: Sequence[Sheet] = (),
    is_embedded: bool = False,
) -> str:
    """Return the page. If `is_embedded`, it is a fragment for a notebook, with its sections collapsed."""
    details, named_panels = solution.details, summary.list_named_panels(solution.problem)
    marks = [*details.marks, *[()] * (len(named_panels) - len(details.marks))]
    is_matrix = isinstance(solution, MatrixSolution)
    zoom = not is_matrix and all(
        max(_find_foreground_box(p)[2:]) < MAX_ZOOMED_FRACTION * max(p.shape) for _, p in named_panels[:4]
    )
    return _load_template().render(
        zoom=zoom,
        solution=solution,
        problem=solution.problem,
        details=details,
        is_matrix=is_matrix,
        is_odd=isinstance(solution, OddOneOutSolution),
        cells=summary.list_cell_indices(solution.problem) if isinstance(solution, MatrixSolution) else (),
        panels=[
            _build_panel_view(name, pixels, panel_marks, zoom)
            for (name, pixels), panel_marks in zip(named_panels, marks)
        ],
        drawn=_encode_data_url(solution.draw(), PANEL_SIDE) if isinstance(solution, MatrixSolution) else "",
        perceived=any(len(panel_marks) for panel_marks in marks),
        sheets=[
            _encode_data_url(_outline_panels(sheet, [name for name, _ in named_panels]), SHEET_SIDE)
            for sheet in sheets
        ],
        title=title,
        notes=notes,
        embedded=is_embedded,
    )


@cache
def _load_template() -> Template:
    environment = create_template_environment(__package__)
    filters: dict[str, Any] = {
        "odds": _format_odds,
        "image": lambda pixels: _encode_data_url(pixels, 2 * PANEL_SIDE),
    }
    filters |= {
        name: getattr(summary, f"format_{name}") for name in ("headline", "reasons", "status", "percent")
    }
    filters |= {"layout": summary.describe_layout, "side": summary.format_side}
    environment.filters.update(filters)
    return environment.get_template("report.html.j2")


def _format_odds(evidence: float) -> str:
    """Return `evidence`, in nats, as odds in words."""
    if not evidence > log(2):
        return "no better than chance"
    if evidence > log(1e6):
        return "over a million times likelier than chance"
    return f"about {float(f'{np.exp(evidence):.1g}'):,.0f} times likelier than chance"


def _build_panel_view(name: str, pixels: np.ndarray, marks: Sequence[Mark], zoom: bool) -> _PanelView:
    labels = list(dict.fromkeys(mark.label for mark in marks if mark.label))
    legend = [(str(n), label.removeprefix(f"{n} ")) for n, label in enumerate(labels, 1)]
    if len(legend) > MAX_LEGEND_LENGTH:
        legend[MAX_LEGEND_LENGTH:] = [("", f"and {len(legend) - MAX_LEGEND_LENGTH} more")]
    overlay = draw_marks(
        *(_zoom_to_foreground(pixels, marks) if zoom else (pixels, marks)), OVERLAY_SIDE, is_numbered=True
    )
    images = (pixels, PANEL_SIDE), (pixels, THUMBNAIL_SIDE), (overlay, OVERLAY_SIDE)
    image, thumbnail, traced = (_encode_data_url(*pair) for pair in images)
    return _PanelView(name, image, thumbnail, traced, legend)


def _find_foreground_box(pixels: np.ndarray) -> Sequence[int]:
    return cv2.boundingRect(cv2.compare(to_greyscale(pixels), 128, cv2.CMP_LT))


def _zoom_to_foreground(pixels: np.ndarray, marks: Sequence[Mark]) -> tuple[np.ndarray, Sequence[Mark]]:
    """Return the square around the foreground, so that numbers need not cover a small drawing."""
    x, y, width, height = _find_foreground_box(pixels)
    if not width:
        return pixels, marks
    side = round(max(1.25 * max(width, height), len(pixels) / 4))
    corner = np.array([x - (side - width) // 2, y - (side - height) // 2])
    square = crop_or_pad(pixels[y : y + height, x : x + width], (side, side))
    return square, [replace(mark, points=np.reshape(mark.points, (-1, 2)) - corner) for mark in marks]


def _outline_panels(sheet: Sheet, names: Sequence[str]) -> np.ndarray:
    pixels, boxes = sheet
    marks = [
        Mark(
            np.array([((left + right) / 2, top), (right, top), (right, bottom), (left, bottom), (left, top)]),
            True,
            names[n],
        )
        for n, (left, top, right, bottom) in boxes.items()
    ]
    return draw_marks(pixels, marks, SHEET_SIDE, colour_count=1)


def _encode_data_url(pixels: np.ndarray, side: int) -> str:
    file = BytesIO()
    image = Image.fromarray(limit_image_size(np.ascontiguousarray(pixels), side))
    # A drawing has few colours, and a palette makes its file a third of the size.
    (image.quantize(method=Image.Quantize.FASTOCTREE) if image.mode == "RGB" else image).save(file, "PNG")
    return "data:image/png;base64," + b64encode(file.getvalue()).decode()
