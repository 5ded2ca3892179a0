"""Template matching of printed characters."""

from collections.abc import Sequence
from functools import cache
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

import cv2
import numpy as np

from ...resources import shipped
from .geometry import Box, merge_boxes, slice_border

_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
ALPHABETS = (
    tuple(map(str, range(1, 25))),
    tuple(ascii_uppercase),
    tuple(ascii_lowercase),
    _ROMAN,
    tuple(numeral.lower() for numeral in _ROMAN),
    tuple(map(str, range(24))),
)
QUESTION_HOOK, QUESTION_MARK = "?", "?."  # the tokens without and with the dot
TEXT_CHARACTERS = ascii_letters + digits
SHAPE_LIKE_CHARACTERS = frozenset("OoD0QIlij1xX")  # discs, boxes, bars and crosses match these
TEMPLATE_SIDE = 16  # px
TEMPLATE_BLUR = 1.0  # px, the standard deviation
MIN_ASPECT = 0.45  # a narrower glyph is padded, not stretched
ASPECT_TOLERANCE, ASPECT_WEIGHT = 0.2, 0.3  # in log aspect ratio; correlation lost per unit beyond it
MIN_GLYPH_CONTRAST = 30  # levels
MIN_GLYPH_HEIGHT = 0.5  # of the tallest glyph in a patch; shorter components are dots


class GlyphPatch(NamedTuple):
    """A binarised image patch. `glyphs` run left to right."""

    intensity: np.ndarray  # uint8 (H, W): 0 for background, 255 for the strongest foreground
    glyphs: list[Box]
    dots: list[Box]

    def crop_glyphs(self, glyphs: Sequence[Box]) -> np.ndarray:
        return merge_boxes(glyphs).slice_image(self.intensity)


class Templates(NamedTuple):
    tokens: list[str]
    vectors: np.ndarray  # (token, font, TEMPLATE_SIDE ** 2), zero mean and unit norm
    log_aspects: np.ndarray  # (token, font)


def split_glyphs(grey: np.ndarray) -> GlyphPatch:
    """Binarise the uint8 patch `grey`, whose border shows the background, of either polarity."""
    border = np.sort(slice_border(grey))
    background = int(border[len(border) // 2])
    darkest, lightest = cv2.minMaxLoc(grey)[:2]
    contrast = (darkest if background - darkest >= lightest - background else lightest) - background or 1
    intensity = cv2.addWeighted(grey, 255 / contrast, grey, 0, -255 * background / contrast)
    mask = cv2.threshold(intensity, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]
    mask *= abs(contrast) >= MIN_GLYPH_CONTRAST
    contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = sorted(Box.from_rect(*cv2.boundingRect(contour)) for contour in contours)
    min_height = MIN_GLYPH_HEIGHT * max((box.height for box in boxes), default=0)
    glyphs = [box for box in boxes if box.height >= min_height]
    return GlyphPatch(intensity, glyphs, [box for box in boxes if box.height < min_height])


def normalize_glyph(intensity: np.ndarray) -> np.ndarray:
    """Return the tightly cropped glyph `intensity` as a blurred square of TEMPLATE_SIDE px."""
    height, width = intensity.shape
    margin = max(0, round((MIN_ASPECT * height - width) / 2))
    padded = cv2.copyMakeBorder(intensity, 0, 0, margin, margin, cv2.BORDER_CONSTANT)
    interpolation = cv2.INTER_AREA if height > TEMPLATE_SIDE else cv2.INTER_LINEAR
    square = cv2.resize(padded, (TEMPLATE_SIDE, TEMPLATE_SIDE), interpolation=interpolation)
    return cv2.GaussianBlur(square, (5, 5), TEMPLATE_BLUR, borderType=cv2.BORDER_CONSTANT)


def match_glyphs(images: Sequence[np.ndarray]) -> np.ndarray:
    """Return the similarity, at most 1, of each cropped glyph to each token: shape (glyph, token)."""
    templates = load_templates()
    vectors = _to_unit_vectors(np.array([normalize_glyph(image) for image in images]))
    correlations = vectors @ templates.vectors.reshape(-1, TEMPLATE_SIDE**2).T
    log_aspects = np.log([image.shape[1] / len(image) for image in images], dtype=np.float32)
    excess = np.maximum(abs(log_aspects[:, None] - templates.log_aspects.ravel()) - ASPECT_TOLERANCE, 0)
    return (correlations - ASPECT_WEIGHT * excess).reshape(-1, *templates.log_aspects.shape).max(axis=2)


@cache
def load_templates() -> Templates:
    with np.load(shipped("data") / "glyphs" / "templates.npz") as file:
        return Templates(file["tokens"].tolist(), _to_unit_vectors(file["images"]), np.log(file["aspects"]))


def _to_unit_vectors(images: np.ndarray) -> np.ndarray:
    vectors = images.reshape(*images.shape[:-2], -1).astype(np.float32)
    vectors -= vectors.mean(axis=-1, keepdims=True)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
