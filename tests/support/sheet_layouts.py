"""Render panels as sheets in many publishers' styles, and compare what is read from them with the panels."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from io import BytesIO

import cv2
import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont

from imagery_solver.images.arrays import crop_or_pad, resize_image, to_rgb

FRAMES = ("line", "thick", "pale", "shadow", "rounded", "double", "dashed", "table", "card", "none")
SHAPED_FRAMES = ("round", "pointed")
LABEL_POSITIONS = ("none", "above", "below", "left", "inside")
DIGITS = tuple(map(str, range(1, 15)))
ROMAN_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X")


@dataclass(frozen=True)
class Style:
    """Lengths are fractions of a panel's side."""

    frame: str = "line"
    choice_frame: str | None = None  # None: as the context
    gap: float = 0.12
    choice_gap: float | None = None  # None: as the context
    block_gap: float = 0.4
    margin: float = 0.2
    placeholder: str = "question"  # or "blank", "shaded", "dashed", or "absent" for no frame either
    is_beside: bool = False  # the choices or queries, rather than below
    choice_row_count: int = 2
    choice_scale: float = 1.0
    is_centred: bool = False  # a short last row of choices
    order: str = "rows"
    label_position: str = "none"
    alphabet: Sequence[str] = DIGITS
    label_format: str = "{}"
    title: str = ""
    heading: str = ""  # over the choices; for a Bongard problem, a letter over each side
    footer: str = ""
    has_button: bool = False  # around the footer
    has_border: bool = False  # around a matrix; between the sides of a Bongard problem
    has_rule: bool = False  # between a matrix and the choices below it
    background: str = "white"
    font_path: str | None = None  # None: Pillow's own font, which is not among the glyph templates


def sample_style(seed: int) -> Style:
    """Return a random style, with what else a test's page or a quiz's screen holds."""
    choose = random.Random(seed).choice
    frame, is_beside = choose([*FRAMES, *SHAPED_FRAMES, "inner"]), choose([False, False, True])
    choice_frame = frame if frame == "card" else choose([frame] * 5 + ["line", "none"])
    choice_frame = "line" if choice_frame == "inner" else choice_frame
    position = "none" if choice_frame == "table" else choose(LABEL_POSITIONS)
    position = "below" if position == "inside" and choice_frame in ("none", *SHAPED_FRAMES) else position
    has_frames = frame not in ("none", "inner")
    return Style(
        frame=frame,
        choice_frame=choice_frame,
        gap=choose([0.05, 0.1, 0.18, 0.3]),
        choice_gap=choose([None, None, 0.08, 0.2, 0.35]),
        block_gap=choose([0.45, 0.6, 0.9]),
        margin=choose([0.06, 0.2, 0.6]),
        placeholder=choose(
            ["question"] * 3 + ["blank", "absent"] + ["shaded", "dashed"] * (frame in FRAMES[:7])
        ),
        is_beside=is_beside,
        choice_row_count=choose([1, 2, 2]),
        choice_scale=choose([1.0, 1.0, 0.75]) if has_frames and choice_frame != "none" else 1.0,
        is_centred=choose([False, True]) and choice_frame != "table",
        order="rows" if position == "none" else choose(["rows", "rows", "columns"]),
        label_position=position,
        alphabet=choose([DIGITS, "ABCDEFGHI", "abcdefghi", *[ROMAN_NUMERALS] * (position != "inside")]),
        label_format=choose(
            ["{}", "{}", "({})", "{}.", "{})"] + ["Option {}"] * (position in ("above", "below"))
        ),
        title=choose(["", "Question 12", "Which figure completes the pattern?"]),
        heading=choose(["", "", "Answers", "Choose one:"]),
        footer=choose(["", "", "Next", "Page 7", "Go on to the next page"]),
        has_button=choose([False, True]),
        has_border=choose([False, False, True]) and frame not in SHAPED_FRAMES,
        has_rule=choose([False, False, True]),
        background="#dde3ec" if frame == "card" else choose(["white", "white", "#f6efdc"]),
    )


@cache
def _load_font(path: str | None, size: int):
    return ImageFont.truetype(path, size) if path else ImageFont.load_default(size)


class Canvas:
    """An oversized page. `boxes` collects the (left, top, right, bottom) of each panel that is drawn."""

    def __init__(self, side: int, style: Style, size: tuple[int, int] = (16, 14)) -> None:
        self.side, self.style, self.boxes = side, style, []
        self.image = Image.new("RGB", (size[0] * side, size[1] * side), style.background)
        self.draw = ImageDraw.Draw(self.image)
        if style.title:
            self.draw_text((side, round(1.45 * side)), style.title, 0.14, "lm")

    def draw_text(self, position, text, size, anchor="mm", colour="black"):
        self.draw.text(
            position, text, colour, _load_font(self.style.font_path, round(size * self.side)), anchor
        )

    def draw_block(self, cells, column_count, origin, frame, labels=(), scale=1.0):
        """Draw `cells` (panels, placeholder names or text) in reading order, and return the far corner."""
        side, position = round(self.side * scale), self.style.label_position if labels else "none"
        spacing = (labels and self.style.choice_gap) or self.style.gap
        gap = 2 if frame == "table" else round(spacing * self.side) + 12 * (frame != "none")
        overhang = {"round": (0.22, 0.22, 0.22), "pointed": (0, 0.25, 0)}.get(frame, (0, 0, 0))
        left, right, vertical = (round(side * fraction) for fraction in overhang)
        label_size = round(0.24 * self.side)
        label_width = label_size + self.side // 14 * (
            max(len(self.style.label_format.format(x)) for x in labels or "1") - 1
        )
        pitch = (
            side + left + right + gap + label_width * (position == "left"),
            side + 2 * vertical + gap + label_size * (position in ("above", "below")),
        )
        row_count = -(-len(cells) // column_count)
        origin = origin[0] + left + (label_width - label_size) * (position == "left"), origin[1] + vertical
        corner = (
            origin[0] + (column_count - 1) * pitch[0] + side,
            origin[1] + (row_count - 1) * pitch[1] + side,
        )
        for index, cell in enumerate(cells):
            x, y = origin[0] + index % column_count * pitch[0], origin[1] + index // column_count * pitch[1]
            if labels and self.style.is_centred and index >= len(cells) - len(cells) % column_count:
                x += -len(cells) % column_count * pitch[0] // 2
            if frame == "inner":
                start, end = (
                    np.subtract(origin, min(gap // 2, side // 8)),
                    np.add(corner, min(gap // 2, side // 8)),
                )
                self.draw.line(
                    (x - gap // 2, start[1], x - gap // 2, end[1]), "black", 2 * (index % column_count > 0)
                )
                self.draw.line(
                    (start[0], y - gap // 2, end[0], y - gap // 2), "black", 2 * (index >= column_count)
                )
            self._draw_cell(cell, x, y, side, frame)
            if position != "none":
                label = self.style.label_format.format(labels[index])
                dx, dy = {
                    "above": (side / 2, -vertical - label_size * 0.6),
                    "below": (side / 2, side + vertical + label_size * 0.65),
                    "left": (-left - label_width * 0.55 - 2, side / 2),
                    "inside": (side / 16 + side / 30 * (len(label) > 1), side / 14),
                }[position]
                self.draw_text((x + dx, y + dy), label, 0.09 if position == "inside" else 0.16)
        return corner[0] + right, corner[1] + vertical

    def _draw_cell(self, cell, x, y, side, frame):
        name, centre = cell if isinstance(cell, str) else "panel", (x + side / 2, y + side / 2)
        if name != "absent":
            self._draw_frame(x, y, side, "dashed" if name == "dashed" else frame)
        if name == "panel":
            panel = Image.fromarray(resize_image(cell, side / len(cell))).convert("RGB")
            self.boxes.append(box := (x, y, x + side, y + side))
            self.image.paste(ImageChops.multiply(self.image.crop(box), panel), (x, y))
        elif name == "shaded":
            self.draw.rectangle((x, y, x + side - 1, y + side - 1), "#567")
            self.draw_text(centre, "?", 0.5, colour="white")
        elif name in ("question", "dashed"):
            self.draw_text(centre, "?", 0.5)
        elif name not in ("blank", "absent"):
            self.draw_text(centre, name, 0.16)

    def _draw_frame(self, x, y, side, kind):
        def expand_cell(width):
            return x - width, y - width, x + side + width - 1, y + side + width - 1

        if kind == "shadow":
            self.draw.rectangle([value + 5 for value in expand_cell(1)], "#333")
            self.draw.rectangle(expand_cell(1), self.style.background, "black")
        elif kind == "rounded":
            self.draw.rounded_rectangle(expand_cell(2), side // 9, None, "#555", 2)
        elif kind == "round":
            self.draw.ellipse(expand_cell(round(0.22 * side)), None, "black", 2)
        elif kind == "pointed":
            left, top, right, bottom = expand_cell(4)
            points = [
                (left, top),
                (right, top),
                (right + side // 5, y + side // 2),
                (right, bottom),
                (left, bottom),
            ]
            self.draw.polygon(points, None, "black", 2)
        elif kind == "card":
            self.draw.rectangle(expand_cell(0), "white")
        elif kind == "dashed":
            left, top, right, bottom = expand_cell(1)
            for start in range(0, side - 3, 9):
                for row, column in ((top, left), (bottom, right)):
                    self.draw.line((left + start, row, left + start + 5, row), "black")
                    self.draw.line((column, top + start, column, top + start + 5), "black")
        elif kind not in ("none", "inner"):
            width = {"thick": 6, "table": 2, "pale": 2}.get(kind, 1)
            self.draw.rectangle(expand_cell(width), None, "#ccd6e0" if kind == "pale" else "black", width)
            if kind == "double":
                self.draw.rectangle(expand_cell(6), None, "black")

    def _get_content_box(self):
        return ImageChops.difference(
            self.image, Image.new("RGB", self.image.size, self.style.background)
        ).getbbox()

    def finish_page(self) -> Image.Image:
        """Add the footer and return the cropped page, with the panels' boxes in `info["boxes"]`."""
        left, top, right, bottom = self._get_content_box()
        if self.style.footer:
            x, y = (left + right) // 2, bottom + self.side // 2
            dx, dy = self.side * (len(self.style.footer) + 4) // 28, self.side // 6
            if self.style.has_button:
                self.draw.rounded_rectangle((x - dx, y - dy, x + dx, y + dy), 6, "#26c")
            self.draw_text(
                (x, y), self.style.footer, 0.13, colour="white" if self.style.has_button else "black"
            )
            left, right, bottom = min(left, x - dx), max(right, x + dx), y + dy + 1
        margin = min(round(self.style.margin * self.side), left)
        page = self.image.crop((left - margin, top - margin, right + margin, bottom + margin))
        page.info["boxes"] = np.reshape(self.boxes, (-1, 4)) - (left - margin, top - margin) * 2
        return page


def render_matrix_sheet(context, choices, column_count, style, missing=None) -> Image.Image:
    """Return a sheet with the placeholder at the index `missing`, by default the last."""
    side, cells = len(context[0]), list(context)
    cells.insert(len(cells) if missing is None else missing, style.placeholder)
    width = 2 * (max(column_count, len(choices)) + 2 + 4 * style.is_beside)
    canvas = Canvas(side, style, (width, 2 * (len(cells) // column_count + 6)))
    right, bottom = canvas.draw_block(cells, column_count, (side, 2 * side), style.frame)
    if style.has_border:
        margin = side // 8
        canvas.draw.rectangle(
            (side - margin, 2 * side - margin, right + margin, bottom + margin), None, "black", 2
        )
    if choices:
        choice_columns = -(-len(choices) // style.choice_row_count)
        indices = np.arange(len(choices))
        if style.order == "columns":
            indices = np.argsort(np.argsort(indices % choice_columns, kind="stable"))
        distance = round((style.block_gap + style.gap) * side)
        origin = (right + distance, 2 * side) if style.is_beside else (side, bottom + distance)
        if style.has_rule and not style.is_beside:
            canvas.draw.line(
                (side, bottom + side // 4, (choice_columns + 2) * side, bottom + side // 4), "#888", 2
            )
        if style.heading:
            origin = origin[0], origin[1] + side // 3
            canvas.draw_text((origin[0], origin[1] - 0.38 * side), style.heading, 0.14, "lm")
        frame, labels = style.choice_frame or style.frame, [style.alphabet[index] for index in indices]
        canvas.draw_block(
            [choices[index] for index in indices], choice_columns, origin, frame, labels, style.choice_scale
        )
    return canvas.finish_page()


def render_bongard_sheet(left, right, queries, style, labels=()) -> Image.Image:
    """Return a sheet of two sides. `labels` are the left side's, then the right side's, then the queries'."""
    side = len(left[0])
    canvas = Canvas(side, style, (18, 12))
    column_count = len(left) // 2 if style.choice_row_count == 1 else 2
    distance = round((style.block_gap + style.gap) * side)
    middle, bottom = canvas.draw_block(left, column_count, (side, 2 * side), style.frame, labels)
    end, _ = canvas.draw_block(
        right, column_count, (middle + distance, 2 * side), style.frame, labels[len(left) :]
    )
    if style.has_border:
        canvas.draw.line((middle + distance // 2, 2 * side, middle + distance // 2, bottom), "black", 3)
    for letter, x in zip("AB", (middle, end)) if style.heading else ():
        canvas.draw_text((x - side, 1.8 * side), f"Set {letter}", 0.16)
    if queries:
        origin = (end + distance, 2 * side) if style.is_beside else (middle - side // 2, bottom + distance)
        canvas.draw_block(
            queries, 1 if style.is_beside else len(queries), origin, style.frame, labels[2 * len(left) :]
        )
    return canvas.finish_page()


def render_grid_sheet(cells, column_count, style) -> Image.Image:
    """Return a sheet with one labelled block, as for an odd one out."""
    side = len(cells[0])
    canvas = Canvas(side, replace(style, is_centred=False), (2 * column_count + 3, 10))
    canvas.draw_block(
        cells, column_count, (side, 2 * side), style.choice_frame or style.frame, style.alphabet[: len(cells)]
    )
    return canvas.finish_page()


def encode_jpeg(image: Image.Image, scale: float = 1.0, degrees: float = 0.0) -> bytes:
    """Return `image` as a screenshot or a scan of it would be saved."""
    image = image.convert("RGB")
    image = image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=image.getpixel((0, 0)))
    file = BytesIO()
    image.resize([round(side * scale) for side in image.size], Image.Resampling.LANCZOS).save(file, "JPEG")
    return file.getvalue()


def simulate_photograph(image: Image.Image, seed: int = 0) -> bytes:
    """Return `image` with perspective, a shadow, blur and noise, as a JPEG file."""
    rng, pixels = np.random.default_rng(seed), np.asarray(image.convert("RGB"))
    size = np.array(image.size)
    corners = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)]) * size
    targets = corners + 0.1 * size + size.min() * rng.uniform(-0.05, 0.05, (4, 2))
    transform = cv2.getPerspectiveTransform(np.float32(corners), np.float32(targets))
    warped = cv2.warpPerspective(
        pixels, transform, (size * 1.2).astype(int), borderValue=pixels[0, 0].tolist()
    )
    y, x = np.indices(warped.shape[:2]) / size.max()
    angle = rng.uniform(0, 2 * np.pi)
    shade = 0.72 + 0.2 * np.tanh(6 * ((x - x.mean()) * np.cos(angle) + (y - y.mean()) * np.sin(angle)))
    noisy = cv2.GaussianBlur(warped, (0, 0), 0.6) * shade[..., None] + rng.normal(0, 2, (*shade.shape, 1))
    return encode_jpeg(Image.fromarray(noisy.clip(0, 255).astype(np.uint8)))


def list_panels(problem) -> list[np.ndarray]:
    names = ("context", "choices", "positives", "negatives", "queries", "panels")
    return [panel for name in names for panel in getattr(problem, name, ())]


def are_panels_equal(actual, expected, tolerance: float = 0.03) -> bool:
    """Return whether each of `actual` shows what `expected` does and no more, within `tolerance` of its side.

    All may share one shift and one scale, since a sheet without frames does not show where its cells end.
    """
    if len(actual) != len(expected):
        return False
    groups = [[to_rgb(panel).min(axis=2) for panel in panels] for panels in (actual, expected)]
    side = len(expected[0])
    return _are_matching(groups, side, tolerance) or _are_matching(
        map(_crop_to_content, groups), side, tolerance
    )


def are_figures_equal(actual, expected) -> bool:
    """Return whether each of `actual` shows what `expected` does, at any position in the panel."""
    return are_panels_equal(*([_centre_content(panel) for panel in group] for group in (actual, expected)))


def _centre_content(panel):
    x, y, width, height = cv2.boundingRect((to_rgb(panel).min(axis=2) < 170).astype(np.uint8))
    return crop_or_pad(panel[y : y + height, x : x + width], panel.shape[:2]) if width else panel


def _crop_to_content(panels):
    x, y, width, height = cv2.boundingRect((np.min(panels, axis=0) < 170).astype(np.uint8))
    size = [max(width, height) * 11 // 10] * 2
    return [crop_or_pad(panel[y : y + height, x : x + width], size) if width else panel for panel in panels]


def _are_matching(groups, side, tolerance):
    def resize_panel(panel):
        interpolation = cv2.INTER_AREA if min(panel.shape) > side else cv2.INTER_LINEAR
        return cv2.resize(panel, (side, side), interpolation=interpolation)

    def count_unmatched(panel, other):
        """Count the dark pixels of `panel` that are far from even the faint pixels of `other`."""
        distances = cv2.distanceTransform((other > 215).astype(np.uint8), cv2.DIST_L2, 3)
        return np.count_nonzero((panel < 150) & (distances > tolerance * side))

    actual, expected = ([resize_panel(panel) for panel in group] for group in groups)
    return all(
        count_unmatched(a, b) + count_unmatched(b, a) <= 8 + 0.01 * np.count_nonzero(b < 150)
        for a, b in zip(actual, expected)
    )
