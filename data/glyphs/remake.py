"""Render the glyph templates that the sheet reader matches labels and text against.

Needs the Debian packages fonts-liberation, fonts-dejavu and fonts-open-sans. The output holds 16x16 px
renderings, not font files.
"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from imagery_solver.formats.sheets.glyphs import (
    ALPHABETS,
    QUESTION_HOOK,
    QUESTION_MARK,
    TEXT_CHARACTERS,
    normalize_glyph,
    split_glyphs,
)

FONTS = (
    "LiberationSans-Regular",
    "LiberationSans-Bold",
    "LiberationSerif-Regular",
    "LiberationSerif-Bold",
    "LiberationSerif-Italic",
    "DejaVuSans",
    "DejaVuSans-Bold",
    "DejaVuSerif",
    "OpenSans-Regular",
    "OpenSans-Semibold",
)
# Small figures match these better than they match any character.
SHAPES = ((3, True), (4, True), (5, True), (6, True), (24, True), (3, False), (4, False), (5, False))


def render_token(token: str, font_name: str) -> np.ndarray:
    """Return the foreground intensity of `token`, cropped to its glyphs; only QUESTION_MARK keeps its dot."""
    image = Image.new("L", (240, 100), 255)
    ImageDraw.Draw(image).text((20, 10), token.rstrip("."), 0, ImageFont.truetype(f"{font_name}.ttf", 56))
    patch = split_glyphs(np.asarray(image))
    return patch.crop_glyphs(patch.glyphs + patch.dots * (token == QUESTION_MARK))


def render_shape(side_count: int, is_solid: bool, index: int) -> np.ndarray:
    """Return the intensity of a regular polygon in the `index`th of several rotations."""
    image = Image.new("L", (100, 100), 255)
    rotation = 360 / side_count * (index % 8) / 8
    ImageDraw.Draw(image).regular_polygon((50, 50, 30), side_count, rotation, 0 if is_solid else None, 0, 5)
    patch = split_glyphs(np.asarray(image))
    return patch.crop_glyphs(patch.glyphs)


def main() -> None:
    tokens = sorted(
        {
            QUESTION_HOOK,
            QUESTION_MARK,
            *TEXT_CHARACTERS,
            *(token for alphabet in ALPHABETS for token in alphabet),
        }
    )
    images = [[render_token(token, font) for font in FONTS] for token in tokens]
    for side_count, is_solid in SHAPES:
        tokens.append(f"{'solid' if is_solid else 'outlined'} {side_count}-gon")
        images.append([render_shape(side_count, is_solid, index) for index in range(len(FONTS))])
    np.savez_compressed(
        Path(__file__).with_name("templates.npz"),
        tokens=tokens,
        images=np.array([[normalize_glyph(image) for image in row] for row in images], np.uint8),
        aspects=np.array([[image.shape[1] / len(image) for image in row] for row in images], np.float32),
    )


if __name__ == "__main__":
    main()
