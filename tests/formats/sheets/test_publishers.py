"""Puzzle types, labels, page styles and file formats that sheets from other publishers have."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from imagery_solver import InputError, OddOneOutProblem, load
from imagery_solver.formats.loading import read_problem
from imagery_solver.generate.matrix import generate_raven
from tests.support.sheet_layouts import (
    ROMAN_NUMERALS,
    Canvas,
    Style,
    are_panels_equal,
    list_panels,
    render_bongard_sheet,
    render_grid_sheet,
    render_matrix_sheet,
    simulate_photograph,
)

PANELS = list(generate_raven(4, "center_single", size=100).panels)
CONTEXT, CHOICES = PANELS[:8], PANELS[8:13]
LETTERED = Style(label_position="below", alphabet="ABCDEF", choice_row_count=1, title="Question 3")


def assert_panels(problem, expected):
    assert are_panels_equal(list_panels(problem), expected)


@pytest.mark.parametrize("shape", [(1, 3), (1, 12), (2, 3), (3, 2), (4, 4), (5, 5)])
def test_load_reads_grid_shape(shape):
    context = (PANELS * 2)[: shape[0] * shape[1] - 1]
    problem = load(
        render_matrix_sheet(context, CHOICES, shape[1], Style(placeholder="blank", choice_row_count=1))
    )
    assert problem.shape == shape
    assert_panels(problem, [*context, *CHOICES])


def test_load_finds_blank_inner_cell():
    problem = load(render_matrix_sheet(CONTEXT, CHOICES, 3, Style(placeholder="blank"), 4))
    assert problem.missing == 4
    assert_panels(problem, [*CONTEXT, *CHOICES])


def test_load_appends_undrawn_cell_to_series():
    canvas = Canvas(100, LETTERED)
    canvas.draw_block(CONTEXT[:5], 5, (100, 200), "line")
    canvas.draw_block(CHOICES, 5, (100, 380), "line", "ABCDE")
    problem = load(canvas.finish_page())
    assert (problem.shape, problem.labels) == ((1, 6), tuple("ABCDE"))


@pytest.mark.parametrize(("count", "column_count"), [(5, 5), (6, 3)])
def test_load_reads_odd_one_out(count, column_count):
    problem = load(render_grid_sheet(PANELS[:count], column_count, LETTERED))
    assert isinstance(problem, OddOneOutProblem) and problem.labels == tuple("ABCDEF"[:count])
    assert_panels(problem, PANELS[:count])


def test_load_reads_bongard_sheet_with_four_panels_a_side():
    problem = load(render_bongard_sheet(PANELS[:4], PANELS[4:8], [], Style()))
    assert np.array_equal([*problem.positives, *problem.negatives], PANELS[:8])


@pytest.mark.parametrize("alphabet", [ROMAN_NUMERALS, "abcde", "56789"])
def test_load_reads_shuffled_labels(alphabet):
    order = [2, 0, 4, 3, 1]
    style = Style(label_position="above", alphabet=[alphabet[index] for index in order], label_format="({})")
    problem = load(render_matrix_sheet(CONTEXT, [CHOICES[index] for index in order], 3, style))
    assert problem.labels == tuple(alphabet[:5])
    assert_panels(problem, [*CONTEXT, *CHOICES])


def test_load_excludes_text_option():
    problem = load(render_matrix_sheet(CONTEXT, [*CHOICES, "None of\nthese"], 3, LETTERED))
    assert (problem.labels, problem.none_label) == (tuple("ABCDE"), "F")


@pytest.mark.parametrize(
    ("frame", "choice_frame"), [("round", "round"), ("pointed", "pointed"), ("line", "pointed")]
)
def test_load_removes_shaped_frames(frame, choice_frame):
    sheet = render_matrix_sheet(CONTEXT, CHOICES, 3, Style(frame=frame, choice_frame=choice_frame))
    assert_panels(load(sheet), [*CONTEXT, *CHOICES])


def test_read_problem_returns_true_crop_boxes():
    sheet = render_matrix_sheet(CONTEXT, CHOICES, 3, LETTERED)
    boxes = list(read_problem(sheet).panel_boxes[0].boxes.values())
    assert abs(boxes - sheet.info["boxes"]).max() <= 2


def test_load_removes_buttons_and_keeps_colours():
    colours = [(255, 80, 80), (0, 200, 220), (255, 220, 50), (0, 180, 90)]
    canvas = Canvas(100, Style(background="#c0c0c0"))
    origins = [(200 + index % 2 * 130, 100 + index // 2 * 130) for index in range(3)]
    for index, label in enumerate("ABCD"):
        x, y = 100 + index * 170, 420
        canvas.draw.rounded_rectangle((x - 40, y - 10, x + 110, y + 110), 8, "#888")
        canvas.draw_text((x - 22, y + 50), label, 0.24, colour="white")
        origins.append((x, y))
    for index, (x, y) in enumerate(origins):
        canvas.draw.rectangle((x, y, x + 100, y + 100), "white", "black", 2)
        canvas.draw.ellipse((x + 25, y + 25, x + 75, y + 75), colours[index % 4])
    canvas.draw_text((380, 280), "?", 0.5)
    problem = load(canvas.finish_page())
    assert problem.labels == tuple("ABCD")
    for index, panel in enumerate(list_panels(problem)):
        assert tuple(panel[len(panel) // 2, len(panel) // 2]) == colours[index % 4]
        assert panel[:, :15].min() == 255


def test_load_erases_badges_on_frame_corners():
    sheet = render_matrix_sheet(CONTEXT, CHOICES, 3, Style(choice_gap=0.3))
    for left, top, _, _ in sheet.info["boxes"][8:].tolist():
        ImageDraw.Draw(sheet).ellipse((left - 12, top - 12, left + 12, top + 12), "#63e")
    assert_panels(load(sheet), [*CONTEXT, *CHOICES])


def test_load_reads_card_on_patterned_page():
    sheet = render_matrix_sheet(CONTEXT, CHOICES, 3, Style(frame="none", choice_frame="line"))
    page = Image.new("RGB", (sheet.width + 300, sheet.height + 200), "#889")
    for x, y in np.random.default_rng(0).integers(0, 900, (60, 2)).tolist():
        ImageDraw.Draw(page).ellipse((x, y, x + 90, y + 90), None, "#99a", 2)
    page.paste(sheet, (150, 100))
    assert_panels(load(page), [*CONTEXT, *CHOICES])


def test_load_reads_table_with_uneven_cells():
    image, columns, rows = Image.new("L", (400, 380), 255), (10, 140, 255, 390), (10, 125, 255, 370)
    for index in range(9):
        left, right, top, bottom = *columns[index % 3 :][:2], *rows[index // 3 :][:2]
        if index < 8:
            image.paste(Image.fromarray(CONTEXT[index]), ((left + right) // 2 - 50, (top + bottom) // 2 - 50))
        ImageDraw.Draw(image).rectangle((left, top, right, bottom), None, 0)
    assert_panels(load(image, CHOICES), [*CONTEXT, *CHOICES])


def test_load_reads_noisy_scan():
    rng = np.random.default_rng(0)
    sheet = render_matrix_sheet(CONTEXT, CHOICES, 3, LETTERED).convert("L").rotate(1.5, fillcolor=255)
    grey = np.pad(np.asarray(sheet.filter(ImageFilter.GaussianBlur(0.8))), 150, constant_values=255) * 0.9
    for y, x in rng.integers(5, 140, (30, 2)) * (1, 6):
        grey[y : y + 2, x : x + 2] = 60
    problem = load((grey + rng.normal(0, 4, grey.shape)).clip(0, 255).astype(np.uint8))
    assert (problem.shape, problem.labels) == ((3, 3), tuple("ABCDE"))


def test_load_trims_shadow_where_texture_meets_frame():
    hatched = [
        np.where(np.indices((100, 100)).sum(axis=0) % (5 + n) < 2, 0, 255).astype(np.uint8) for n in range(6)
    ]
    problem = load(render_bongard_sheet(hatched, PANELS[:6], [], Style(frame="shadow")))
    assert_panels(problem, [*hatched, *PANELS[:6]])


@pytest.mark.parametrize("seed", range(2))
def test_load_rectifies_photograph(seed):
    problem = load(simulate_photograph(render_matrix_sheet(CONTEXT, CHOICES, 3, LETTERED), seed))
    assert are_panels_equal(list_panels(problem), [*CONTEXT, *CHOICES], 0.05)


@pytest.mark.parametrize("degrees", [90, 180, 270, 12])
def test_load_undoes_page_rotation(degrees):
    sheet = render_matrix_sheet(CONTEXT, CHOICES, 3, LETTERED)
    problem = load(sheet.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white"))
    assert problem.labels == tuple("ABCDE")
    assert_panels(problem, [*CONTEXT, *CHOICES])


def test_load_accepts_colour_choices_for_grey_matrix():
    coloured = [np.dstack([np.full_like(choice, 255), choice, choice]) for choice in CHOICES]
    canvas = Canvas(100, Style())
    canvas.draw_block(coloured, 5, (100, 100), "none")
    problem = load(render_matrix_sheet(CONTEXT, [], 3, Style()), canvas.finish_page())
    assert_panels(problem, [*CONTEXT, *CHOICES])
    assert problem.choices[0][..., 0].min() == 255


def test_load_reads_question_file_with_labelled_answer_files(tmp_path):
    render_matrix_sheet(CONTEXT, [], 3, Style()).save(tmp_path / "question.png")
    for number, choice in enumerate(CHOICES, 1):
        canvas = Canvas(100, Style(label_position="above", margin=0.05))
        canvas.draw_block([choice], 1, (100, 100), "pointed", [str(number)])
        canvas.finish_page().save(tmp_path / f"answer{number}.png")
    assert_panels(load(tmp_path), [*CONTEXT, *CHOICES])


@pytest.mark.parametrize("file_format", ["PDF", "TIFF"])
def test_load_selects_page(file_format):
    first, second = (
        render_matrix_sheet(CONTEXT[:count], CHOICES, 2 + count // 8, Style()) for count in (3, 8)
    )
    first.save(file := BytesIO(), file_format, save_all=True, append_images=[second])
    assert [load(file.getvalue(), page=page).shape for page in (None, 2)] == [(2, 2), (3, 3)]
    with pytest.raises(InputError, match="page=3 is out of range: expected 1 to 2"):
        load(file.getvalue(), page=3)


def test_load_renders_svg():
    cells = "".join(
        f'<rect x="{x}" y="10" width="40" height="40" fill="none" stroke="black"/>'
        f'<circle cx="{x + 20}" cy="30" r="{radius}"/>'
        for x, radius in ((10, 5), (60, 5), (110, 12), (160, 5))
    )
    problem = load(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 210 60">{cells}</svg>'.encode())
    assert np.argmin([panel.mean() for panel in problem.panels]) == 2


@pytest.mark.parametrize(("data", "cause"), [(b"%PDF-1.4 truncated", "corrupt"), (b"<svg><unclosed", "SVG")])
def test_load_rejects_corrupt_document(data, cause):
    with pytest.raises(InputError, match=cause):
        load(data)


def test_load_rejects_densely_nested_frames():
    distances = np.abs(np.indices((1500, 1500)) - 750).max(axis=0)
    with pytest.raises(InputError, match="not a puzzle"):
        load((distances % 4 < 2).astype(np.uint8) * 255)
