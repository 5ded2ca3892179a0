"""Sheets laid out in many styles must give back the panels that went into them."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from imagery_solver import BongardProblem, InputError, MatrixProblem, load, solve
from imagery_solver.formats.layout import LayoutOptions
from imagery_solver.formats.loading import read_problem
from imagery_solver.formats.sheets.reading import read_sheet
from imagery_solver.generate.matrix import generate_raven
from imagery_solver.images.arrays import resize_image
from tests.support.sheet_layouts import (
    FRAMES,
    Canvas,
    Style,
    are_figures_equal,
    are_panels_equal,
    encode_jpeg,
    render_bongard_sheet,
    render_matrix_sheet,
)

GENERATED = generate_raven(2, "in_center_single_out_center_single", size=120)
PANELS = list(GENERATED.panels)
CONTEXT, CHOICES = PANELS[:8], PANELS[8:]


def render_sheet(**style):
    return render_matrix_sheet(CONTEXT, CHOICES, 3, Style(**style))


def assert_matrix(problem, context=CONTEXT, choices=CHOICES, shape=(3, 3)):
    assert problem.shape == shape and len(problem.choices) == len(choices)
    assert are_panels_equal([*problem.context, *problem.choices], [*context, *choices])


@pytest.mark.parametrize("frame", FRAMES)
def test_load_removes_each_frame_style(frame):
    background = "#dde3ec" if frame == "card" else "white"
    assert_matrix(load(render_sheet(frame=frame, background=background, title="Question 7")))


@pytest.mark.parametrize(
    "style",
    [
        {"placeholder": "blank"},
        {"placeholder": "absent", "gap": 0.3},
        {"choice_row_count": 1, "choice_scale": 0.75, "label_position": "below"},
        {"frame": "none", "choice_frame": "line", "has_border": True, "label_position": "above"},
        {"choice_frame": "none", "label_position": "below", "alphabet": "ABCDEFGH"},
        {
            "frame": "none",
            "is_beside": True,
            "choice_row_count": 4,
            "order": "columns",
            "label_position": "left",
        },
        {"label_position": "inside", "alphabet": "ABCDEFGH"},
        {"background": "#f0e4c0", "margin": 0.02},
        {"label_position": "inside", "label_format": "({})", "order": "columns"},
        {"frame": "rounded", "placeholder": "dashed"},
        {"frame": "inner", "choice_frame": "line", "gap": 0.3},
        {"frame": "none", "choice_gap": 0.4, "choice_row_count": 1},
        {"frame": "table", "placeholder": "shaded", "has_rule": True, "footer": "Next", "has_button": True},
        {
            "frame": "none",
            "heading": "Choose one:",
            "is_beside": True,
            "choice_row_count": 4,
            "order": "columns",
        },
        {
            "frame": "none",
            "footer": "Next page",
            "has_button": True,
            "label_position": "below",
            "label_format": "Option {}",
        },
    ],
    ids=str,
)
def test_load_reads_mixed_styles(style):
    assert_matrix(load(render_sheet(**style)))


def draw_panel(*shapes, side=120):
    """Return a panel of (ImageDraw method, coordinates, fill) shapes."""
    image = Image.new("L", (side, side), 255)
    for method, origin, fill in shapes:
        getattr(ImageDraw.Draw(image), method)(origin, fill, 0, 2)
    return np.asarray(image)


def generate_panels(seed, layout):
    panels = list(generate_raven(seed, layout, size=120).panels)
    return panels[:8], panels[8:]


@pytest.mark.parametrize("labels", ["none", "left"])
def test_load_reads_unframed_choices_with_centred_last_row(labels):
    style = Style(choice_frame="none", is_centred=True, label_position=labels, label_format="{})")
    assert_matrix(load(render_matrix_sheet(CONTEXT, CHOICES[:5], 3, style)), choices=CHOICES[:5])


def test_load_locates_sparse_choices_by_labels():
    context, choices = generate_panels(3, "distribute_four")
    style = Style(frame="table", choice_frame="none", gap=0.05, choice_row_count=1, label_position="left")
    assert_matrix(load(render_matrix_sheet(context, choices, 3, style)), context, choices)


@pytest.mark.parametrize("scale", [1, 0.75])
def test_load_keeps_divider_inside_dashed_frame(scale):
    context, choices = generate_panels(1, "left_center_single_right_center_single")
    image = render_matrix_sheet(
        context, choices, 3, Style(frame="dashed", choice_row_count=1, choice_scale=0.75)
    )
    assert_matrix(load(encode_jpeg(image, scale) if scale < 1 else image), context, choices)


@pytest.mark.parametrize("frame", ["line", "none"])
def test_load_keeps_square_figures(frame):
    spots = [
        ("ellipse", (35 + n % 3 * 18, 35 + n // 3 * 8, 50 + n % 3 * 18, 50 + n // 3 * 8), 0)
        for n in range(16)
    ]
    around = ["ellipse" if n % 4 == 3 else "rectangle" for n in range(16)]
    panels = [draw_panel((shape, (15, 15, 105, 105), None), spot) for shape, spot in zip(around, spots)]
    image = render_matrix_sheet(panels[:8], panels[8:], 3, Style(frame=frame, choice_frame="none"))
    assert_matrix(load(image), panels[:8], panels[8:])


def test_load_keeps_outlines_of_filled_tiles():
    halves = (15, 15, 60, 105), (15, 15, 105, 60), (60, 15, 105, 105), (15, 60, 105, 105)
    tiles = [draw_panel(("rectangle", (15, 15, 105, 105), None), ("rectangle", half, 0)) for half in halves]
    image = render_matrix_sheet(tiles[:3], tiles, 2, Style(frame="none", choice_row_count=1))
    assert_matrix(load(image), tiles[:3], tiles, (2, 2))


def test_load_keeps_figure_that_touches_label():
    squares = [draw_panel(("rectangle", (11 + 4 * n, 11 + 4 * n, 100, 100), 0)) for n in range(8)]
    image = render_matrix_sheet(CONTEXT, squares, 3, Style(label_position="inside", order="columns"))
    assert_matrix(load(image), choices=squares)


def test_load_rejects_figures_outside_all_cells():
    canvas = Canvas(120, Style())
    canvas.draw_block([*CONTEXT, "question"], 3, (120, 120), "line")
    for choice, origin in zip(CHOICES, [(120, 620), (290, 700), (400, 590), (700, 810), (200, 900)]):
        canvas.draw_block([choice], 1, origin, "none")
    with pytest.raises(
        InputError, match=r"3x3 matrix .*, but also \d figures that fit in no cell.*--kind.*--grid"
    ):
        load(canvas.finish_page())


@pytest.mark.parametrize("frame", ["line", "none"])
def test_load_ignores_header_and_ringed_labels(frame):
    canvas = Canvas(120, Style(title="Look at each row. Which of the figures below belongs in the gap?"))
    canvas.draw.rectangle((20, 60, 900, 120), "#345")
    canvas.draw_text((60, 90), "Reasoning test", 0.2, "lm", "white")
    canvas.draw_block(CONTEXT, 3, (120, 240), frame)
    canvas.draw_block(
        ["question"], 1, np.add((120, 240), 2 * (134 + 12 * (frame == "line"))).tolist(), "line"
    )
    for n, choice in enumerate(CHOICES[:6]):
        x, y = 120 + n // 2 * 200, 760 + n % 2 * 170
        canvas.draw_block([choice], 1, (x, y), frame)
        canvas.draw.ellipse((x - 45, y + 45, x - 15, y + 75), None, "black", 2)
        canvas.draw_text((x - 30, y + 60), "ABCDEF"[n], 0.15)
    assert_matrix(load(canvas.finish_page()), choices=CHOICES[:6])


@pytest.mark.parametrize("frame", ["line", "none"])
def test_load_ignores_arrows_between_cells(frame):
    canvas = Canvas(120, Style(gap=0.4))
    right, _ = canvas.draw_block([*CONTEXT[:4], "question"], 5, (120, 120), frame)
    for x in np.linspace(120, right - 120, 5)[1:] - 27:
        canvas.draw.line(
            [(x - 12, 180), (x + 12, 180), (x + 4, 174), (x + 12, 180), (x + 4, 186)], "black", 2
        )
    canvas.draw_block(CHOICES[:5], 5, (120, 340), frame)
    assert_matrix(load(canvas.finish_page()), CONTEXT[:4], CHOICES[:5], (1, 5))


def test_load_removes_pointed_frames_of_choices():
    page = Image.new("L", (760, 860), 255)
    draw = ImageDraw.Draw(page)
    draw.rectangle((130, 20, 630, 460), None, 0, 3)
    cells = [(160 + n % 3 * 150, 40 + n // 3 * 140) for n in range(9)]
    options = [(30 + n % 4 * 180, 520 + n // 4 * 170) for n in range(8)]
    for origin, panel in zip(cells[:8] + options, PANELS):
        page.paste(Image.fromarray(panel), origin)
    for corner in (cells[8], *options):
        outline = np.add(corner, [(-6, -6), (126, -6), (142, 60), (126, 126), (-6, 126)])
        draw.polygon(outline.ravel().tolist(), None, 0, 2)
    problem = load(page)
    assert len(problem.choices) == 8 and solve(problem).answer == GENERATED.answer


def test_load_reads_sparse_matrix_without_choices():
    context = list(generate_raven(7, "distribute_four").panels[:8])
    assert_matrix(
        load(render_matrix_sheet(context, [], 3, Style(frame="none", placeholder="absent"))), context, []
    )


def test_load_matches_scale_of_padded_table():
    canvas = Canvas(150, Style())
    canvas.draw_block(
        [*(np.pad(p, 15, constant_values=255) for p in CONTEXT), "question"], 3, (150, 150), "table"
    )
    canvas.draw_block(CHOICES, 4, (150, 700), "line", scale=0.8)
    assert_matrix(load(canvas.finish_page()))


def test_load_crops_plain_frames_exactly():
    problem = load(render_sheet())
    assert np.array_equal([*problem.context, *problem.choices], PANELS)


def test_load_keeps_divider_inside_table_cell():
    halved = list(generate_raven(1, "left_center_single_right_center_single").panels)
    problem = load(render_matrix_sheet(halved[:8], halved[8:], 3, Style(frame="table", placeholder="absent")))
    assert_matrix(problem, halved[:8], halved[8:])


@pytest.mark.parametrize("frame", ["line", "none"])
@pytest.mark.parametrize(("scale", "degrees"), [(0.75, 0), (1.5, 0), (1, 2), (1, -0.7)])
def test_load_reads_resized_and_rotated_jpeg(frame, scale, degrees):
    problem = load(encode_jpeg(render_sheet(frame=frame), scale, degrees))
    assert_matrix(problem)
    assert solve(problem).answer == GENERATED.answer


def test_load_erases_rounded_corners_after_upscaling():
    assert_matrix(load(encode_jpeg(render_sheet(frame="rounded"), 2)))


def test_load_inverts_light_foreground():
    assert_matrix(load(ImageOps.invert(render_sheet(label_position="above"))))


@pytest.mark.parametrize("order", ["rows", "columns"])
@pytest.mark.parametrize("beside", [False, True])
def test_read_problem_orders_choices_by_labels(order, beside):
    loaded = read_problem(
        render_sheet(
            label_position="left", order=order, is_beside=beside, choice_row_count=4 if beside else 2
        )
    )
    assert_matrix(loaded.problem)
    assert f"the {order} (" in loaded.notes[0] and "labels" in loaded.notes[0]


def test_load_applies_order_option_without_labels():
    down = render_sheet(order="columns")
    assert "along the rows (1 2 3 4 / 5 6 7 8); --order columns" in read_problem(down).notes[0]
    assert_matrix(load(down, order="columns"))


@pytest.mark.parametrize("frame", ["line", "none"])
def test_load_accepts_one_or_many_choice_images(frame):
    matrix, canvas = render_matrix_sheet(CONTEXT, [], 3, Style(frame=frame)), Canvas(120, Style())
    canvas.draw_block(CHOICES, 4, (120, 120), frame)
    assert_matrix(load(matrix, canvas.finish_page()))
    assert_matrix(load(matrix, CHOICES))
    assert_matrix(load(matrix), choices=[])


def test_load_rescales_framed_choice_files():
    files = [np.pad(np.pad(resize_image(c, 1.5), 2), 6, constant_values=255) for c in CHOICES]
    assert_matrix(load(render_matrix_sheet(CONTEXT, [], 3, Style()), files))


def test_load_infers_scale_from_stroke_width():
    def draw_disc(radius, fill):
        return draw_panel(("ellipse", (60 - radius, 60 - radius, 60 + radius, 60 + radius), fill))

    context = [draw_disc((25, 38)[n % 2], 200) for n in range(8)]
    choices = [draw_disc((25, 31)[n % 2], 60) for n in range(8)]  # 31, reduced to 0.8, is 25
    style = Style(frame="none", choice_frame="line", choice_scale=0.8)
    assert_matrix(load(render_matrix_sheet(context, choices, 3, style)), context, choices)


def test_load_rescales_choice_files_to_unframed_matrix():
    loaded = read_problem(
        render_matrix_sheet(CONTEXT, [], 3, Style(frame="none")), [resize_image(c, 0.8) for c in CHOICES]
    )
    assert_matrix(loaded.problem)
    assert "scale is inferred" in loaded.notes[-1]


def test_load_crops_tiled_image_exactly():
    dots = [np.full((90, 90), 255, np.uint8) for _ in range(12)]
    for n, dot in enumerate(dots):
        dot[5 + n // 3 % 3 * 30 :, 65 - n % 3 * 30 :][:20, :20] = 0
    cells = [*dots[:8], np.full((90, 90), 255, np.uint8)]
    problem = load(np.block([cells[:3], cells[3:6], cells[6:]]), dots[8:])
    assert np.array_equal([*problem.context, *problem.choices], dots)


@pytest.mark.parametrize("frame", ["line", "none"])
def test_load_reads_series_and_2x2(frame):
    style = Style(frame=frame, choice_row_count=1)
    assert_matrix(
        load(render_matrix_sheet(CONTEXT[:4], CHOICES[:4], 5, style)), CONTEXT[:4], CHOICES[:4], (1, 5)
    )
    assert_matrix(
        load(render_matrix_sheet(CONTEXT[:3], CHOICES[:5], 2, style)), CONTEXT[:3], CHOICES[:5], (2, 2)
    )


def test_load_appends_missing_cell_given_grid():
    canvas = Canvas(120, Style(margin=0.02, gap=0.5))
    canvas.draw_block(CONTEXT[:3], 3, (120, 120), "none")
    assert_matrix(load(canvas.finish_page(), grid="1x4"), CONTEXT[:3], [], (1, 4))


def test_load_reads_two_pairs_as_analogy():
    canvas = Canvas(120, Style())
    canvas.draw_block(CONTEXT[:2], 2, (120, 120), "line")
    canvas.draw_block([CONTEXT[2], "question"], 2, (480, 120), "line")
    canvas.draw_block(CHOICES[:5], 5, (120, 320), "line")
    assert_matrix(load(canvas.finish_page()), CONTEXT[:3], CHOICES[:5], (2, 2))


@pytest.mark.parametrize(
    "style",
    [
        Style(frame="shadow", has_border=True),
        Style(frame="table", is_beside=True),
        Style(choice_row_count=1, title="No. 3"),
    ],
)
@pytest.mark.parametrize("queries", [0, 2])
def test_load_reads_bongard_sides_and_queries(style, queries):
    problem = load(render_bongard_sheet(PANELS[:6], PANELS[6:12], PANELS[12 : 12 + queries], style))
    assert isinstance(problem, BongardProblem) and len(problem.positives) == 6
    assert are_panels_equal(
        [*problem.positives, *problem.negatives, *problem.queries], PANELS[: 12 + queries]
    )


def test_load_reads_unframed_bongard_sheet():
    problem = load(render_bongard_sheet(PANELS[:6], PANELS[6:12], [], Style(frame="none", has_border=True)))
    assert are_panels_equal(problem.positives, PANELS[:6]) and are_panels_equal(
        problem.negatives, PANELS[6:12]
    )


@pytest.mark.parametrize("seed", range(4))
def test_read_problem_notes_inferred_positions(seed):
    corners = np.random.default_rng(seed).integers(15, 85, (12, 4, 2))
    panels = [draw_panel(*(("ellipse", (x, y, x + 16, y + 16), None) for x, y in cell)) for cell in corners]
    loaded = read_problem(
        render_bongard_sheet(panels[:6], panels[6:], [], Style(frame="none", heading="A and B"))
    )
    assert are_figures_equal([*loaded.problem.positives, *loaded.problem.negatives], panels)
    assert "inferred" in loaded.notes[-1]


@pytest.mark.parametrize("frame", ["line", "none"])
def test_load_reads_stacked_bongard_sides(frame):
    canvas = Canvas(120, Style())
    for top, side in ((120, PANELS[:6]), (520, PANELS[6:12])):
        right, bottom = canvas.draw_block(side, 3, (120, top), frame)
        canvas.draw.rectangle((100, top - 20, right + 20, bottom + 20), None, "black", 2)
    problem = load(canvas.finish_page())
    assert are_panels_equal([*problem.positives, *problem.negatives], PANELS[:12])


def render_grid(cells, columns) -> Image.Image:
    canvas = Canvas(120, Style())
    canvas.draw_block(cells, columns, (120, 120), "line")
    return canvas.finish_page()


@pytest.mark.parametrize("solvable_type", [MatrixProblem, BongardProblem])
def test_read_sheet_prefers_the_plausible_layout_that_has_a_rule(solvable_type):
    image = render_grid([*PANELS[:10], "blank", PANELS[10]], 4)
    loaded = read_sheet(image, [], LayoutOptions(), lambda problem: isinstance(problem, solvable_type))
    assert isinstance(loaded.problem, solvable_type)
    assert ("--kind bongard" if solvable_type is MatrixProblem else "--grid 3x3") in loaded.notes[-1]


def test_load_options_select_among_plausible_layouts():
    image = render_grid([*PANELS[:10], "blank", PANELS[10]], 4)
    assert isinstance(load(image, kind="bongard"), BongardProblem)
    assert len(load(image, grid="3x3").choices) == 3


def test_load_rejects_a_grid_that_the_sheet_does_not_have():
    with pytest.raises(InputError, match="no 4x4 matrix"):
        load(render_sheet(), grid="4x4")


@pytest.mark.parametrize(("frame", "choice_frame"), [("line", "line"), ("none", "line"), ("none", "none")])
@pytest.mark.parametrize("missing", [0, 4, 7])
def test_load_finds_question_mark_in_any_cell(frame, choice_frame, missing):
    problem = load(
        render_matrix_sheet(CONTEXT, CHOICES, 3, Style(frame=frame, choice_frame=choice_frame), missing)
    )
    assert_matrix(problem)
    assert problem.missing == missing


@pytest.mark.parametrize("title", ["Question  7:  which  comes  next?", "Why?", "Which  is  it  ?", "?"])
@pytest.mark.parametrize("choice_frame", ["line", "none"])
def test_load_ignores_question_mark_in_title(title, choice_frame):
    assert_matrix(
        load(render_sheet(frame="none", choice_frame=choice_frame, placeholder="absent", title=title))
    )


def test_load_ignores_question_mark_in_heading():
    style = {"frame": "none", "choice_frame": "line", "placeholder": "absent", "heading": "Which  one?"}
    assert_matrix(load(render_sheet(**style)))


def test_load_reads_choices_in_two_groups_as_one_block():
    canvas = Canvas(120, Style())
    canvas.draw_block(CONTEXT[:5], 3, (120, 120), "none")
    canvas.draw_block([CHOICES[n] for n in (0, 1, 4, 5)], 2, (120, 480), "line")
    canvas.draw_block([CHOICES[n] for n in (2, 3, 6, 7)], 2, (430, 480), "line")
    assert_matrix(load(canvas.finish_page()), CONTEXT[:5], CHOICES, (2, 3))


@pytest.mark.parametrize("layout", ["center_single", "distribute_four", "in_center_single_out_center_single"])
@pytest.mark.parametrize("scale", [1, 0.85, 0.7])
def test_load_rescales_framed_choices_to_unframed_matrix(layout, scale):
    context, choices = generate_panels(5, layout)
    style = Style(frame="none", choice_frame="line", choice_scale=scale, gap=0.3)
    loaded = read_problem(render_matrix_sheet(context, choices, 3, style))
    assert_matrix(loaded.problem, context, choices)
    assert ("scale is inferred" in loaded.notes[-1]) == (scale != 1)


@pytest.mark.parametrize(
    ("numbers", "rows", "shown"),
    [
        ([8, 7, 6, 5, 4, 3, 2, 1], 1, "(8 7 6 5 4 3 2 1)"),
        ([4, 3, 2, 1, 8, 7, 6, 5], 2, "(4 3 2 1 / 8 7 6 5)"),
        ([5, 6, 7, 8, 1, 2, 3, 4], 2, "(5 6 7 8 / 1 2 3 4)"),
        ([1, 4, 7, 10, 2, 5, 8, 11, 3, 6, 9, 12], 3, "(1 4 7 10 / 2 5 8 11 / 3 6 9 12)"),
    ],
)
@pytest.mark.parametrize("labels", ["below", "inside"])
def test_load_reads_reversed_and_two_digit_labels(numbers, rows, shown, labels):
    choices = PANELS[-len(numbers) :]
    style = Style(label_position=labels, choice_row_count=rows, alphabet=[str(n) for n in numbers])
    loaded = read_problem(render_matrix_sheet(CONTEXT, [choices[n - 1] for n in numbers], 3, style))
    assert_matrix(loaded.problem, choices=choices)
    assert f"{shown}, as their labels are" in loaded.notes[0]


NUMBERS = [str(n) for n in range(1, 15)]
DISCS = [draw_panel(("ellipse", (30 + n, 30, 80 + n, 80), None)) for n in range(14)]


@pytest.mark.parametrize(
    "labels",
    [
        NUMBERS,
        NUMBERS[:6] * 2,
        "ABCDEFGHIJKL",
        [side + n for side in "AB" for n in NUMBERS[:6]],
        [NUMBERS[n] for n in (0, 1, 4, 5, 8, 9, 2, 3, 6, 7, 10, 11)],
    ],
    ids=" ".join,
)
@pytest.mark.parametrize(("frame", "position"), [("line", "inside"), ("none", "below"), ("none", "inside")])
def test_load_erases_bongard_labels(labels, frame, position):
    style = Style(frame=frame, label_position=position, block_gap=0.6)
    problem = load(render_bongard_sheet(DISCS[:6], DISCS[6:12], [], style, labels))
    assert are_figures_equal([*problem.positives, *problem.negatives], DISCS[:12])


def test_load_erases_query_labels():
    loaded = read_problem(
        render_bongard_sheet(DISCS[:6], DISCS[6:12], DISCS[12:], Style(label_position="inside"), NUMBERS)
    )
    assert are_panels_equal(loaded.problem.queries, DISCS[12:]) and "labels were left out" in loaded.notes[0]


def test_load_keeps_small_corner_figures():
    marks = [("ellipse", (4, 4, 14, 14), None), ("polygon", (4, 14, 14, 14, 9, 4), None)]
    panels = [np.minimum(disc, draw_panel(marks[n // 6])) for n, disc in enumerate(DISCS[:12])]
    problem = load(render_bongard_sheet(panels[:6], panels[6:], [], Style()))
    assert np.array_equal([*problem.positives, *problem.negatives], panels)


def test_read_problem_notes_nonsequential_marks():
    loaded = read_problem(
        render_bongard_sheet(DISCS[:6], DISCS[6:12], [], Style(label_position="inside"), "RSZRKSZKRZSK")
    )
    assert all(panel[:16, :16].min() < 128 for panel in loaded.problem.positives)
    assert "were read as figures" in loaded.notes[0]
