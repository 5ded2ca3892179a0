"""A solution as one figure for a paper: the puzzle, the answer, the rule's values and the explanation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..images.arrays import resize_image, to_rgb
from ..solutions import AnySolution, BongardSolution, Finding, MatrixSolution, OddOneOutSolution
from .summary import (
    format_headline,
    format_percent,
    format_reasons,
    format_side,
    format_status,
    list_cell_indices,
    list_named_panels,
)

WIDTH, MARGIN, GAP = 2100, 40, 16  # pixels: 7 inches at 300 dpi
CONTENT_WIDTH = WIDTH - 2 * MARGIN
TITLE_SIZE, BODY_SIZE, CAPTION_SIZE = 52, 34, 28
TEXT_COLOUR, BORDER_COLOUR, ACCENT_COLOUR = "#1b1f24", "#9aa2ab", "#005a96"
LINE_SPACING = 1.3
MAX_IMAGE_COUNT, IMAGES_PER_ROW, IMAGE_SIDE = 4, 2, 300  # of the rule's own images, which have long captions
MAX_CAPTION_LENGTH = 36  # characters: a longer value is listed below the panels, and not under its own


@dataclass(frozen=True)
class _Tile:
    pixels: np.ndarray
    caption: str
    is_emphasized: bool = False


def draw_figure(solution: AnySolution) -> Image.Image:
    """Return the figure. Emphasis is a thick border and a word, so that it survives printing in grey."""
    blocks = [
        _draw_text(f"{format_headline(solution)} ({format_status(solution)})", CONTENT_WIDTH, TITLE_SIZE)
    ]
    if isinstance(solution, MatrixSolution):
        blocks += _draw_matrix(solution)
    else:
        blocks += (
            _draw_bongard(solution) if isinstance(solution, BongardSolution) else _draw_odd_one_out(solution)
        )
    images = [
        _draw_captioned(pixels, caption)
        for finding in solution.details.findings
        for caption, pixels in finding.pictures
    ]
    blocks += _arrange_rows(images[:MAX_IMAGE_COUNT], IMAGES_PER_ROW, GAP)
    blocks += [
        _draw_text(format_reasons(solution), CONTENT_WIDTH, BODY_SIZE),
        _draw_text(f"Rule: {solution.rule}", CONTENT_WIDTH, CAPTION_SIZE),
    ]
    content = _concatenate_images(blocks, 2 * GAP, is_vertical=True)
    figure = Image.new("RGB", (WIDTH, content.height + 2 * MARGIN), "white")
    figure.paste(content, (MARGIN, MARGIN))
    return figure


def _draw_matrix(solution: MatrixSolution) -> list[Image.Image]:
    problem, column_count, order = (
        solution.problem,
        solution.problem.shape[1],
        list_cell_indices(solution.problem),
    )
    cells = [_Tile(pixels, name) for name, pixels in list_named_panels(problem)[: len(problem.context)]]
    cells.append(_Tile(solution.draw(), "drawn answer", True))
    choices = [
        _Tile(
            pixels,
            f"{label}: {format_percent(probability)}{', chosen' * (n == solution.answer)}",
            n == solution.answer,
        )
        for n, (label, pixels, probability) in enumerate(
            zip(problem.labels, problem.choices, solution.probabilities)
        )
    ]
    choice_columns = min(4, -(-len(choices) // 2))
    side = (CONTENT_WIDTH - 6 * GAP) // max(column_count + choice_columns, 7)
    grids = [
        _draw_grid(tiles, n, n * side)
        for tiles, n in (([cells[n] for n in order], column_count), (choices, choice_columns))
        if tiles
    ]
    table_count = 2 if column_count <= 3 else 1
    width = (CONTENT_WIDTH + 3 * GAP) // table_count - 3 * GAP
    tables = [
        _draw_values(finding, order, column_count, width)
        for finding in solution.details.findings
        if len(finding.values)
    ]
    return [_concatenate_images(grids, 6 * GAP), *_arrange_rows(tables, table_count, 3 * GAP)]


def _caption_panels(solution: AnySolution) -> list[_Tile]:
    """Return every panel under its name, with the rule's value there if all values are short."""
    values = solution.details.findings[0].values if solution.details.findings else ()
    values = values if all(len(value) <= MAX_CAPTION_LENGTH for value in values) else ()
    named = enumerate(list_named_panels(solution.problem))
    return [_Tile(pixels, f"{name}: {values[n]}" if n < len(values) else name) for n, (name, pixels) in named]


def _draw_bongard(solution: BongardSolution) -> list[Image.Image]:
    problem, tiles = solution.problem, _caption_panels(solution)
    left_count, example_count = len(problem.positives), len(problem.positives) + len(problem.negatives)
    queries = [
        _Tile(
            tile.pixels,
            f"{tile.caption}: {format_side(label)},"
            f" {format_percent(probability if label else 1 - probability)}",
            True,
        )
        for tile, label, probability in zip(tiles[example_count:], solution.labels, solution.probabilities)
    ]
    side = (CONTENT_WIDTH - 8 * GAP) // (7 if queries else 6)
    grids = [
        _draw_grid(tiles[:left_count], 3, 3 * side),
        _draw_grid(tiles[left_count:example_count], 3, 3 * side),
    ]
    return [_concatenate_images([*grids, _draw_grid(queries, 1, side)] if queries else grids, 4 * GAP)]


def _draw_odd_one_out(solution: OddOneOutSolution) -> list[Image.Image]:
    tiles = _caption_panels(solution)
    tiles[solution.answer] = _Tile(
        tiles[solution.answer].pixels, f"{tiles[solution.answer].caption}, odd", True
    )
    return [_draw_grid(tiles, 6, CONTENT_WIDTH)]


def _draw_values(finding: Finding, order: Sequence[int], column_count: int, width: int) -> Image.Image:
    """Return a clause's sentence above its values, which are arranged as the cells in `order`."""
    missing, cell_width = len(order) - 1, width // column_count - GAP
    texts = [
        _draw_text("so: " * (n == missing) + finding.values[n], cell_width, CAPTION_SIZE, n == missing)
        for n in order
    ]
    heading = _draw_text(finding.sentence[:1].upper() + finding.sentence[1:], width, CAPTION_SIZE)
    return _concatenate_images(
        [heading, Image.new("RGB", (width, 2), BORDER_COLOUR), *_arrange_rows(texts, column_count, GAP)],
        GAP // 2,
        True,
    )


def _draw_grid(tiles: Sequence[_Tile], column_count: int, width: int) -> Image.Image:
    side = (width + GAP) // column_count - GAP
    images = [
        _concatenate_images(
            [_draw_framed(tile, side), _draw_text(tile.caption, side, CAPTION_SIZE, tile.is_emphasized)],
            4,
            True,
        )
        for tile in tiles
    ]
    return _concatenate_images(_arrange_rows(images, column_count, GAP), GAP, True)


def _draw_captioned(pixels: np.ndarray, caption: str) -> Image.Image:
    """Return an image with its caption beside it."""
    caption_width = CONTENT_WIDTH // IMAGES_PER_ROW - IMAGE_SIDE - 2 * GAP
    return _concatenate_images(
        [_draw_framed(_Tile(pixels, caption), IMAGE_SIDE), _draw_text(caption, caption_width, CAPTION_SIZE)],
        GAP,
    )


def _draw_framed(tile: _Tile, width: int) -> Image.Image:
    image = Image.fromarray(
        to_rgb(resize_image(np.ascontiguousarray(tile.pixels), width / tile.pixels.shape[1]))
    )
    border = (ACCENT_COLOUR, 8) if tile.is_emphasized else (BORDER_COLOUR, 2)
    ImageDraw.Draw(image).rectangle((0, 0, image.width - 1, image.height - 1), None, *border)
    return image


@cache
def _load_font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _draw_text(text: str, width: int, size: int, is_emphasized: bool = False) -> Image.Image:
    """Return `text` in type of `size` pixels, wrapped to `width` pixels."""
    lines, font = [""], _load_font(size)
    for word in text.split():
        extended = f"{lines[-1]} {word}".strip()
        if lines[-1] and font.getlength(extended) > width:
            lines.append(word)
        else:
            lines[-1] = extended
    line_height = round(size * LINE_SPACING)
    image = Image.new("RGB", (width, line_height * len(lines)), "white")
    for index, line in enumerate(lines):
        ImageDraw.Draw(image).text(
            (0, index * line_height), line, ACCENT_COLOUR if is_emphasized else TEXT_COLOUR, font
        )
    return image


def _arrange_rows(images: Sequence[Image.Image], column_count: int, gap: int) -> list[Image.Image]:
    return [
        _concatenate_images(images[n : n + column_count], gap) for n in range(0, len(images), column_count)
    ]


def _concatenate_images(images: Sequence[Image.Image], gap: int, is_vertical: bool = False) -> Image.Image:
    starts = np.cumsum([0, *(image.size[is_vertical] + gap for image in images)]).tolist()
    length, breadth = starts[-1] - gap, max(image.size[not is_vertical] for image in images)
    result = Image.new("RGB", (breadth, length) if is_vertical else (length, breadth), "white")
    for image, start in zip(images, starts):
        result.paste(image, (0, start) if is_vertical else (start, 0))
    return result
