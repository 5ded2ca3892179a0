import json
from dataclasses import replace
from math import dist, pi
from random import Random

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from imagery_solver.cli.main import main
from imagery_solver.errors import InputError
from imagery_solver.generate.logo.drawing import draw_strokes
from imagery_solver.generate.logo.free_form import has_retraced_stroke, perturb_concept
from imagery_solver.generate.logo.problems import generate_problems
from imagery_solver.generate.logo.programs import Action, Pose, run_program
from imagery_solver.generate.logo.release import SPLIT_FILE, Drawing, read_figures, write_problems
from imagery_solver.generate.logo.shapes import ATTRIBUTE_TABLE, PROGRAM_TABLE, read_shapes


def run_command(*options):
    return CliRunner().invoke(main, ["generate", "logo", *map(str, options)])


def get_programs(drawing):
    return [figure.program for figure in drawing.figures]


def write_tables(directory, *rows):
    header = "shape function name\tsuper class\tset of base actions\tturn angles"
    (directory / PROGRAM_TABLE).write_text("\n".join([header, *rows]))
    (directory / ATTRIBUTE_TABLE).write_text(
        "shape function name\tif stamp\tconvex\tthin\nvee\t0\t1\t-1\n\t\n"
    )


def test_run_program_turns_left_and_reverses_a_negative_sweep():
    line, arc, back = run_program(
        ["line_normal_1.000-0.500", Action(1, 90, 90), Action(1, 0, -90)], Pose(scale=100)
    )
    assert line.end == pytest.approx((257 + 65.22, 257.25))
    assert (*arc.end, arc.sweep) == pytest.approx((257, 257.25 - 65.22, -pi / 2))
    assert back.end == pytest.approx(line.end)


def test_action_text_round_trips():
    for text in ("line_triangle_0.424-0.625", "arc_zigzag_0.500_0.375-0.250"):
        assert str(Action.parse(text)) == text
    with pytest.raises(InputError, match="not an action"):
        Action.parse("arc_normal_0.5-0.5")


def test_draw_strokes_occludes_earlier_strokes_with_markers():
    line, markers = (run_program([Action(1, style=style)], Pose()) for style in ("plain", "circles"))
    assert draw_strokes(markers + line)[257, 257] == 0
    assert draw_strokes(line + markers)[257, 257] == 255


def test_built_in_shapes_match_their_closed_and_curve_attributes():
    for shape in read_shapes().values():
        strokes = run_program(shape.program, Pose())
        vertices = [stroke.start for stroke in strokes]
        if shape.attributes["closed_shape"]:
            assert min(dist(strokes[-1].end, corner) for corner in vertices) < 1, shape.name
        assert shape.attributes["has_curve"] == any(stroke.sweep for stroke in strokes)


def test_generate_problems_depends_on_seed_and_not_on_count():
    assert list(generate_problems(6, seed=3))[:3] == list(generate_problems(3, seed=3))
    assert list(generate_problems(3, seed=4)) != list(generate_problems(3, seed=3))


def test_free_form_negative_changes_one_stroke():
    for problem in generate_problems(8, kinds=["free-form"], strokes=9, retraced=True):
        (concept,) = get_programs(problem.positives[0])
        assert len(concept) == 9
        assert has_retraced_stroke(concept)
        assert all(get_programs(drawing) == [concept] for drawing in problem.positives)
        for drawing in problem.negatives:
            assert sum(a != b for a, b in zip(concept, get_programs(drawing)[0])) == 1


def test_perturb_concept_never_returns_a_congruent_figure():
    rng, concept = Random(0), ((Action(1), Action(1, 90)),)
    for _ in range(100):
        ((first, second),) = perturb_concept(rng, concept)
        assert first.turn == 0
        assert second.turn != -90


def test_basic_negative_replaces_one_shape():
    for problem in generate_problems(8, kinds=["basic"]):
        (concept,) = {frozenset(f.shape for f in drawing.figures) for drawing in problem.positives}
        assert all(len(concept - {f.shape for f in drawing.figures}) == 1 for drawing in problem.negatives)


def test_abstract_negative_lacks_exactly_one_attribute():
    shapes = read_shapes()
    for problem in generate_problems(12, kinds=["abstract"]):
        concept = problem.name[3:-5].split("-")
        for side, failures in ((problem.positives, 0), (problem.negatives, 1)):
            for drawing in side:
                assert sum(not shapes[drawing.figures[0].shape].attributes[a] for a in concept) == failures


def test_figures_stay_inside_the_panel():
    for problem in generate_problems(6):
        for panel in (drawing.draw() for drawing in problem.positives):
            assert np.count_nonzero(panel < 255) == np.count_nonzero(panel[3:-3, 3:-3] < 255) > 0


def test_command_writes_the_release_layout(tmp_path):
    assert run_command("--out", tmp_path, "--count", 3).exit_code == 0
    names = [name for names in json.loads((tmp_path / SPLIT_FILE).read_text()).values() for name in names]
    assert [name[:2] for name in names] == ["ff", "bd", "hd"]
    figures = read_figures(tmp_path)
    assert set(figures) == set(tmp_path.rglob("*.png"))
    assert len(figures) == 42
    path = tmp_path / "ff" / "images" / names[0] / "0" / "6.png"
    redrawn = Drawing(figures[path]).draw()
    assert cv2.absdiff(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), redrawn).mean() < 0.3


def test_read_shapes_parses_custom_tables(tmp_path):
    write_tables(tmp_path, "vee\topen\tline_1.0, arc_0.5_-60\tL0--R120.5")
    (shape,) = read_shapes(tmp_path / PROGRAM_TABLE).values()
    assert shape.program == (Action(1.0), Action(0.5, -120.5, -60.0))
    assert (shape.allows_styles, shape.attributes) == (False, {"convex": True})


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("vee\topen\tline_1.0, line_1.0\tL0", "one turn"),
        ("vee\topen\tline_nan\tL0", "one turn"),
        ("../vee\topen\tline_1.0\tL0", "directory name"),
    ],
)
def test_read_shapes_reports_an_invalid_row(tmp_path, row, message):
    write_tables(tmp_path, row)
    with pytest.raises(InputError, match=message):
        read_shapes(tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--strokes", 3, "--retraced"), "at least 5 strokes"),
        (("--kind", "basic", "--strokes", 9), "free-form"),
        (("--shapes", "missing"), "cannot read"),
    ],
)
def test_command_writes_nothing_for_invalid_options(tmp_path, options, message):
    result = run_command("--out", tmp_path / "new", *options)
    assert (result.exit_code, message in result.output) == (2, True)
    assert not (tmp_path / "new").exists()


def test_command_rejects_a_nonempty_directory(tmp_path):
    (tmp_path / SPLIT_FILE).write_text("mine")
    assert run_command("--out", tmp_path).exit_code == 2
    assert (tmp_path / SPLIT_FILE).read_text() == "mine"


def test_command_with_one_kind_writes_the_directories_of_all_kinds(tmp_path):
    assert run_command("--out", tmp_path, "--count", 1, "--kind", "free-form").exit_code == 0
    assert [len(list((tmp_path / kind / "images").iterdir())) for kind in ("ff", "bd", "hd")] == [1, 0, 0]
    assert json.loads((tmp_path / "bd" / "bd_action_programs.json").read_text()) == {}
    assert len(read_figures(tmp_path)) == 14


def test_write_problems_keeps_only_complete_problems_after_an_interrupt(tmp_path):
    class InterruptingDrawing(Drawing):
        def draw(self):
            raise KeyboardInterrupt

    first, second = generate_problems(2, kinds=["free-form"])
    with pytest.raises(KeyboardInterrupt):
        write_problems([first, replace(second, negatives=[InterruptingDrawing(())])], tmp_path)
    assert json.loads((tmp_path / SPLIT_FILE).read_text())["test_ff"] == [first.name]
    assert set(read_figures(tmp_path)) == set(tmp_path.rglob("*.png"))
