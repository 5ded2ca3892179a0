"""Regenerate the samples and the report screenshot: `python -m data.samples.remake`."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageDraw

from imagery_solver import load, solve
from imagery_solver.generate.logo.problems import generate_problems
from imagery_solver.generate.matrix import generate_raven
from tests.support.browser import CHROMIUM, run_browser
from tests.support.sheet_layouts import Style, render_bongard_sheet, render_matrix_sheet

SAMPLE_DIRECTORY = Path(__file__).parent
PANEL_SIZE, SUPERSAMPLING = 160, 4
STROKE_WIDTH = 3 * SUPERSAMPLING


def _create_canvas() -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("L", (PANEL_SIZE * SUPERSAMPLING, PANEL_SIZE * SUPERSAMPLING), 255)
    return image, ImageDraw.Draw(image)


def _to_pixels(*values: float) -> list[float]:
    return [value * PANEL_SIZE * SUPERSAMPLING for value in values]


def draw_parts(parts: str) -> np.ndarray:
    """Draw `parts`: a ring (o), a diamond (d), a cross (x), corner dots (:) or a bar (-)."""
    image, draw = _create_canvas()
    if "o" in parts:
        draw.ellipse(_to_pixels(0.3, 0.3, 0.7, 0.7), None, 0, STROKE_WIDTH)
    if "d" in parts:
        draw.line(
            _to_pixels(0.5, 0.1, 0.9, 0.5, 0.5, 0.9, 0.1, 0.5, 0.5, 0.1, 0.9, 0.5), 0, STROKE_WIDTH, "curve"
        )
    if "x" in parts:
        draw.line(_to_pixels(0.25, 0.25, 0.75, 0.75), 0, STROKE_WIDTH)
        draw.line(_to_pixels(0.25, 0.75, 0.75, 0.25), 0, STROKE_WIDTH)
    if "-" in parts:
        draw.line(_to_pixels(0.2, 0.5, 0.8, 0.5), 0, STROKE_WIDTH)
    for x, y in [(0.15, 0.15), (0.85, 0.15), (0.15, 0.85), (0.85, 0.85)] * (":" in parts):
        draw.ellipse(_to_pixels(x - 0.05, y - 0.05, x + 0.05, y + 0.05), 0)
    return np.asarray(image.reduce(SUPERSAMPLING))


def draw_scene(figures: Iterable[tuple[int, float, float, float, bool]]) -> np.ndarray:
    """Draw figures given as (side count or 0 for a circle, x, y, radius, is solid)."""
    image, draw = _create_canvas()
    for side_count, x, y, radius, is_solid in figures:
        fill = 0 if is_solid else None
        if side_count:
            draw.regular_polygon(_to_pixels(x, y, radius), side_count, 170 * x, fill, 0, STROKE_WIDTH)
        else:
            draw.ellipse(_to_pixels(x - radius, y - radius, x + radius, y + radius), fill, 0, STROKE_WIDTH)
    return np.asarray(image.reduce(SUPERSAMPLING))


def make_matrix_sheet() -> Image.Image:
    """In each row, the third panel is the XOR of the first two. The answer is choice 5."""
    context = ["od", "dx", "ox", ":x-", "xd", ":-d", "o:-", "-dx"]
    choices = ["o:-dx", "o:d", "-", ":dx", "o:dx", "odx-"]
    style = Style(
        frame="rounded", label_position="above", is_beside=True, choice_row_count=3, gap=0.05, block_gap=0.5
    )
    return render_matrix_sheet([draw_parts(p) for p in context], [draw_parts(p) for p in choices], 3, style)


def make_bongard_sheet() -> Image.Image:
    """The triangle is black on the left, and the circle on the right. The upper query is positive."""
    rng = np.random.default_rng(4)
    positions = np.array([(0.27, 0.27), (0.73, 0.27), (0.27, 0.73), (0.73, 0.73)])

    def draw_panel(solid_side_count: int) -> np.ndarray:
        side_counts = [3, 0, 4][: rng.integers(2, 4)]
        centres = rng.permutation(positions) + rng.uniform(-0.04, 0.04, (4, 2))
        return draw_scene(
            (n, x, y, rng.uniform(0.11, 0.19), n == solid_side_count)
            for n, (x, y) in zip(side_counts, centres)
        )

    positives, negatives = ([draw_panel(solid_side_count) for _ in range(7)] for solid_side_count in (3, 0))
    style = Style(gap=0.02, has_border=True, is_beside=True)
    return render_bongard_sheet(positives[:6], negatives[:6], [positives[6], negatives[6]], style)


def main() -> None:
    make_matrix_sheet().convert("L").save(SAMPLE_DIRECTORY / "matrix.png", optimize=True)
    make_bongard_sheet().convert("L").save(SAMPLE_DIRECTORY / "bongard.png", optimize=True)
    np.savez_compressed(SAMPLE_DIRECTORY / "raven.npz", **generate_raven(61, "distribute_four").to_arrays())
    logo = next(iter(generate_problems(1, 2, kinds=("free-form",), strokes=5)))
    for name, drawings in (("1", logo.positives), ("0", logo.negatives)):
        (SAMPLE_DIRECTORY / "logo" / name).mkdir(parents=True, exist_ok=True)
        for n, drawing in enumerate(drawings):
            Image.fromarray(drawing.draw()).save(SAMPLE_DIRECTORY / "logo" / name / f"{n}.png", optimize=True)
    if CHROMIUM:
        screenshot = SAMPLE_DIRECTORY.parents[1] / "docs" / "report.png"
        with TemporaryDirectory() as directory:
            solve(load(SAMPLE_DIRECTORY / "raven.npz")).report(
                page := Path(directory, "report.html"), "raven.npz"
            )
            run_browser(page.as_uri(), "--window-size=1024,1315", f"--screenshot={screenshot}")


if __name__ == "__main__":
    main()
