"""Panels in any common encoding must normalise to the original panels."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import cv2
import numpy as np
import pytest
from PIL import Image

from imagery_solver import BongardProblem, InputError, MatrixProblem, solve
from imagery_solver.generate.matrix import generate_raven
from imagery_solver.images.normalization import normalize_panel, normalize_panels
from imagery_solver.limits import MAX_PANELS, WORKING_PANEL_SIDE

GENERATED = generate_raven(5, "distribute_four")
CLEAN = list(GENERATED.panels)


def make_encoder(kind, mode=None, **options):
    def encode_panel(panel):
        image, file = Image.fromarray(panel), BytesIO()
        (image.convert(mode) if mode else image).save(file, kind, **options)
        return file.getvalue()

    return encode_panel


def encode_with_exif_rotation(panel):
    exif = Image.Exif()
    exif[0x0112] = 6
    return make_encoder("PNG", exif=exif)(np.rot90(panel).copy())


def make_transparent(level, panel):
    return np.dstack([np.full_like(panel, level)] * 3 + [255 - panel])


def add_frame(panel, depth=2):
    return np.pad(panel[depth:-depth, depth:-depth], depth)


def tint_background(panel, colour=(0.96, 0.9, 0.74)):
    return np.rint(panel[..., None] * colour).astype(np.uint8)


ENCODINGS = {
    "PNG": make_encoder("PNG"),
    "JPEG": make_encoder("JPEG", "RGB", quality=90),
    "GIF": make_encoder("GIF"),
    "BMP": make_encoder("BMP"),
    "TIFF": make_encoder("TIFF", compression="tiff_lzw"),
    "WebP": make_encoder("WEBP", quality=90),
    "palette": make_encoder("PNG", "P"),
    "CMYK JPEG": make_encoder("JPEG", "CMYK", quality=90),
    "CMYK TIFF": make_encoder("TIFF", "CMYK"),
    "16-bit PNG": lambda p: make_encoder("PNG")(p.astype(np.uint16) * 257),
    "float TIFF": lambda p: make_encoder("TIFF")(p.astype(np.float32) / 255),
    "EXIF rotation": encode_with_exif_rotation,
    "a transparent colour": make_encoder("PNG", "P", transparency=255),
    "transparent over black": lambda p: make_encoder("PNG")(
        np.dstack([p * (p < 255), (p < 255) * np.uint8(255)])
    ),
    "black on transparent": lambda p: make_encoder("PNG")(make_transparent(0, p)),
    "white on transparent": lambda p: make_transparent(255, p),
    "light on dark": lambda p: 255 - p,
    "pale on navy": lambda p: np.rint((20, 24, 60) + (1 - p[..., None] / 255) * (215, 211, 175)).astype(
        np.uint8
    ),
    "tinted background": tint_background,
    "a dull scan": lambda p: (40 + p * 0.7).astype(np.uint8),
    "a frame": add_frame,
    "a light frame on dark": lambda p: 255 - add_frame(p),
    "floats to 1": lambda p: p / 255,
    "floats to 255": lambda p: p.astype(np.float32),
    "int64": lambda p: p.astype(np.int64),
    "12 bits": lambda p: p.astype(np.uint16) * 16,
    "10 bits": lambda p: p.astype(np.uint16) * 4 + 3,
    "16-bit min-is-white TIFF": lambda p: make_encoder("TIFF", tiffinfo={262: 0})(~(p * np.uint16(257))),
    "16-bit PNG with tRNS": lambda p: make_encoder("PNG", transparency=1)(
        np.where(p == 255, np.uint16(1), p * np.uint16(257))
    ),
    "AVIF": make_encoder("AVIF", quality=90, speed=10),
    "viridis": lambda p: cv2.applyColorMap(p, cv2.COLORMAP_VIRIDIS)[..., ::-1],
    "inferno": lambda p: cv2.applyColorMap(p, cv2.COLORMAP_INFERNO)[..., ::-1],
    "grey as RGB": lambda p: np.dstack([p] * 3),
    "one channel": lambda p: p[..., None],
    "channels first": lambda p: np.stack([p] * 3) / 255,
    "Fortran order": np.asfortranarray,
    "lists": np.ndarray.tolist,
    "Pillow": Image.fromarray,
}


@pytest.mark.parametrize("encode", ENCODINGS)
def test_each_encoding_normalizes_to_original_panels(encode):
    panels = normalize_panels(ENCODINGS[encode](panel) for panel in CLEAN)
    assert all(p.shape == (160, 160) and p.dtype == np.uint8 and p.flags.c_contiguous for p in panels)
    assert np.abs(np.array(panels, int) - CLEAN).mean() < 1
    assert solve(MatrixProblem(panels[:8], panels[8:])).answer == GENERATED.answer


@pytest.mark.parametrize(
    "encode",
    [lambda mask: mask, np.logical_not, np.uint8, lambda mask: make_encoder("PNG")(~mask), np.float32],
)
def test_binary_panels_normalize_in_either_polarity(encode):
    masks = [panel < 128 for panel in CLEAN]
    assert np.array_equal(np.array(normalize_panels(map(encode, masks))) == 0, masks)


def test_normalized_panels_are_not_copied():
    assert all(normalized is given for normalized, given in zip(normalize_panels(CLEAN), CLEAN))


@pytest.mark.parametrize("encode", [np.copy, lambda p: p / 255])
def test_large_black_figure_is_not_background(encode):
    square = np.pad(np.zeros((146, 146), np.uint8), 7, constant_values=255)
    for panels in ([square] * 4, [np.zeros_like(square), *CLEAN[:3]]):
        assert np.array_equal(normalize_panels(map(encode, panels)), panels)


def test_thick_frame_is_not_background():
    assert normalize_panel(add_frame(np.full((160, 160), 255, np.uint8), 9)).min() == 255


def test_colour_in_one_panel_makes_all_rgb():
    red = np.dstack([np.full_like(CLEAN[0], 255), CLEAN[0], CLEAN[0]])
    panels = normalize_panels([red, *CLEAN[1:4]])
    assert {panel.shape for panel in panels} == {(160, 160, 3)}
    assert np.array_equal(panels[0], red)


def test_white_figure_on_grey_background_stays_foreground():
    panel = np.full((100, 100), 170, np.uint8)
    panel[20:40, 20:40], panel[60:80, 60:80] = 255, 0
    normalized = normalize_panel(panel)
    assert normalized[5, 5] == 255 and 50 < normalized[30, 30] < 200 and normalized[70, 70] == 0


def test_unevenly_cropped_panels_are_padded():
    cropped = [p[n % 3 : 160 - n % 2, n % 2 : 160 - n % 4] for n, p in enumerate(CLEAN)]
    panels = normalize_panels(cropped)
    assert {panel.shape for panel in panels} == {(160, 160)}
    assert [(p < 128).sum() for p in panels] == [(p < 128).sum() for p in cropped]
    assert solve(MatrixProblem(panels[:8], panels[8:])).answer == GENERATED.answer


def test_a_panel_at_another_scale_is_rescaled():
    doubled = CLEAN[0].repeat(2, 0).repeat(2, 1)
    assert np.array_equal(normalize_panels([doubled, *CLEAN[1:3]]), CLEAN[:3])


def test_oversized_panel_is_downsampled():
    assert normalize_panel(CLEAN[0].repeat(10, 0).repeat(10, 1)).shape == (WORKING_PANEL_SIDE,) * 2


@pytest.mark.parametrize("encode", [np.copy, tint_background, lambda p: 255 - p])
def test_query_does_not_affect_other_panels(encode):
    left, right, query = [encode(p) for p in CLEAN[:3]], [encode(p) for p in CLEAN[3:6]], encode(CLEAN[6])
    other_queries = [255 - tint_background(CLEAN[7], (1, 0.2, 0.2)).repeat(2, 0).repeat(2, 1)] * 9
    alone, among = BongardProblem(left, right, [query]), BongardProblem(left, right, [query, *other_queries])
    assert np.array_equal([*alone.positives, *alone.queries], [*among.positives, among.queries[0]])


def test_query_background_may_differ_from_examples():
    dark = [255 - panel for panel in CLEAN]
    assert np.array_equal(BongardProblem(dark[:2], dark[2:4], [CLEAN[4]]).queries[0], CLEAN[4])
    assert np.array_equal(BongardProblem(CLEAN[:2], CLEAN[2:4], [dark[4]]).queries[0], CLEAN[4])


@pytest.mark.parametrize(
    ("panels", "message"),
    [
        ([np.full((20, 20), np.nan)], "pixel values"),
        ([np.linspace(-1, 1, 400).reshape(20, 20)], "pixel values"),
        ([np.zeros((2, 20, 20, 3))], "shape"),
        ([np.zeros((0, 0))], "too small"),
        ([None], "array of numbers"),
        ([[[1, 2], [3]]], "differ in length"),
        (["absent.png"], "absent.png: No such file"),
        ("puzzle.png", "list of panels"),
        ([CLEAN[0]] * (MAX_PANELS + 1), "over the limit"),
        ([np.random.default_rng(0).random((200, 200))], "photograph or noise"),
        ([np.random.default_rng(0).random((400, 400)) > 0.03], "figures and holes, over the limit"),
    ],
)
def test_invalid_panel_raises_specific_error(panels, message):
    with pytest.raises(InputError, match=message):
        normalize_panels(panels)


def draw_square(fill_level, background_level=255, stroke_level=None):
    panel = np.full((100, 100), background_level, np.uint8)
    if stroke_level is not None:
        panel[28:72, 28:72] = stroke_level
    panel[30:70, 30:70] = fill_level
    return panel


def test_light_fill_on_transparency_keeps_its_level_beside_dark_fills():
    dark, light = (np.dstack([draw_square(level), draw_square(255, 0)]) for level in (40, 220))
    problem = BongardProblem([dark, dark], [light, light], [light])
    assert [panel[50, 50] for panel in (*problem.positives, *problem.negatives)] == [40, 40, 220, 220]
    assert problem.queries[0][50, 50] == 220 and not problem.is_inverted


def test_value_range_is_inferred_for_all_panels_together():
    panels = [*CLEAN[:3], np.full_like(CLEAN[0], 10)]
    assert np.array_equal(normalize_panels(panel * np.uint16(257) for panel in panels), panels)


@pytest.mark.parametrize("background_level", [90, 128, 170])
@pytest.mark.parametrize("encode", [np.copy, lambda p: np.dstack([p] * 3)])
def test_outlined_fills_on_mid_grey_keep_their_levels(background_level, encode):
    given, expected = ([draw_square(f, level, 0) for f in (255, 220, 0)] for level in (background_level, 255))
    assert np.array_equal(normalize_panels(map(encode, given)), expected)


def test_white_and_black_figures_on_mid_grey_stay_distinct():
    white, black = normalize_panels([draw_square(255, 128), draw_square(0, 128)])
    assert black[50, 50] == 0 and 64 < white[50, 50] < 128


@pytest.mark.parametrize(
    ("panel", "expected"),
    [
        (draw_square(0), False),
        (draw_square(0, 100), False),
        (draw_square(255, 0), True),
        (draw_square(255, 170), True),
        (make_transparent(255, draw_square(0)), True),
    ],
)
def test_problem_records_inverted_polarity(panel, expected):
    problem = MatrixProblem([panel] * 3)
    assert problem.is_inverted is expected
    assert np.array_equal(problem.context[0], draw_square(0))


def test_colour_drawing_on_colormap_background_stays_rgb():
    panel = cv2.applyColorMap(draw_square(0), cv2.COLORMAP_VIRIDIS)[..., ::-1].copy()
    panel[30:70, 30:70] = (220, 0, 0)
    assert normalize_panel(panel).ndim == 3


def test_small_tightly_cropped_drawing_is_not_a_photograph():
    radii = np.hypot(*np.mgrid[-12:12, -12:12])
    assert normalize_panel(np.where(radii < 12, 20 * radii, 255).astype(np.uint8)).shape == (24, 24)


def test_concurrent_decoding_leaves_warning_filters_unchanged():
    expected, file = list(warnings.filters), make_encoder("PNG")(CLEAN[0].repeat(4, 0).repeat(4, 1))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(normalize_panels, [[file] * 8] * 8))
    assert warnings.filters == expected
