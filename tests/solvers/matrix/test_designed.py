import re

import cv2
import numpy as np
import pytest

from imagery_solver import InputError, MatrixProblem, check, load, solve
from imagery_solver.engine.parser import Rule
from imagery_solver.resources import shipped
from tests.support.designed_matrices import DESIGNS, GREEN, RED, SPOKES, make_figure, render_panel

# Drawn from the context, these come out as the design's own last cell. In the rest, a count says
# nothing of where the figures stand, or overlaid outlines leave gaps where they crossed.
DRAWN_EXACTLY = [
    "shapes in a Latin square",
    "shape by row, size by column",
    "shape, shade and size on their own lines",
    "quarter turns",
    "turns of 30 degrees",
    "union",
    "xor around a steady centre",
    "inner and outer on crossing diagonals",
    "a dot walks round the corners",
    "colours and shapes in two places",
    "analogy: mirrored",
    "analogy: filled",
    "analogy: shifted",
    "series: turning",
]


@pytest.mark.parametrize("name", DESIGNS)
def test_each_kind_of_rule_is_found_stated_and_enough_alone(name):
    problem, answer = DESIGNS[name].build_problem()
    solution = solve(problem)
    assert solution.answer == answer
    assert DESIGNS[name].expected_text in solution.explanation
    assert Rule(str(solution.rule)) == solution.rule
    assert check(problem, str(solution.rule)).answer == answer
    assert len(solution.details.verdicts) == len(problem.choices)


@pytest.mark.parametrize("name", DRAWN_EXACTLY)
def test_the_missing_panel_is_drawn_from_the_context(name):
    design = DESIGNS[name]
    problem = design.build_problem()[0]
    solution = solve(MatrixProblem(problem.context, shape=problem.shape))
    drawn, expected = solution.draw(), render_panel(design.get_answer_figures(), design.is_colour)
    assert solution.answer is None
    assert (drawn.dtype, drawn.shape) == (np.uint8, expected.shape)
    differs = cv2.absdiff(cv2.blur(drawn, (9, 9)), cv2.blur(expected, (9, 9))) > 60
    assert np.count_nonzero(differs) < 150 * (3 if design.is_colour else 1)


def test_the_choices_have_no_part_in_the_drawing():
    problem = DESIGNS["union"].build_problem()[0]
    assert np.array_equal(solve(problem).draw(), solve(MatrixProblem(problem.context)).draw())


@pytest.mark.parametrize("name", ["quarter turns", "counts add up", "halves joined"])
def test_enlarging_and_jpeg_change_nothing(name):
    problem, answer = DESIGNS[name].build_problem(seed=1)

    def enlarge_and_compress(panels):
        large = (cv2.resize(panel, None, fx=1.7, fy=1.7, interpolation=cv2.INTER_CUBIC) for panel in panels)
        return [cv2.imdecode(cv2.imencode(".jpg", panel)[1], cv2.IMREAD_GRAYSCALE) for panel in large]

    assert (
        solve(
            MatrixProblem(enlarge_and_compress(problem.context), enlarge_and_compress(problem.choices))
        ).answer
        == answer
    )


def test_each_method_keeps_to_its_own_kind_of_rule():
    problem, answer = DESIGNS["union"].build_problem()
    by_pixels, by_symbols = solve(problem, method="imagery"), solve(problem, method="symbolic")
    assert by_pixels.answer == by_symbols.answer == answer
    assert all(clause.names & {"ink", "members", "area"} for clause in by_pixels.rule.clauses())
    assert not by_symbols.rule.names & {"ink", "members", "area"}


def test_two_equal_choices_are_called_a_tie():
    problem, answer = DESIGNS["quarter turns"].build_problem()
    solution = solve(MatrixProblem(problem.context, [*problem.choices, problem.choices[answer]]))
    assert not solution.confident
    assert f"Choices {answer + 1} and {len(problem.choices) + 1} fit about equally" in solution.explanation


def test_unrelated_panels_are_not_answered_with_confidence():
    rng = np.random.default_rng(0)
    names = ["heart", "arrow", "flag", "ell", "cross", "oval", "star"]

    def draw_random_panel():
        looks = rng.uniform((0.08, -0.3, -0.3, 0), (0.2, 0.3, 0.3, 360), (rng.integers(1, 4), 4))
        return render_panel(
            [
                make_figure(rng.choice(names), size, complex(x, y), turn, rng.choice([0, 150, 255]).item())
                for size, x, y, turn in looks
            ]
        )

    problems = [
        MatrixProblem([draw_random_panel() for _ in range(8)], [draw_random_panel() for _ in range(6)])
        for _ in range(4)
    ]
    assert not any(solve(problem).confident for problem in problems)


@pytest.mark.parametrize("fill", [0, 255])
def test_blank_panels_get_an_unconfident_answer(fill):
    blank = np.full((60, 90), fill, np.uint8)
    solution = solve(MatrixProblem([blank] * 8, [blank] * 4))
    assert not solution.confident
    assert solution.draw().shape == blank.shape
    assert len(solution.details.marks) == 12


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("rows(union, ink(elephant))", "'elephant' is not a term"),
        ("rows(union, trunk(panel))", r"Attributes of these panels: ink\(panel\)"),
        ("rows(progression, ink(panel))", "no such direction and relation"),
        ("some(circle)", "is written direction"),
    ],
)
def test_a_rule_that_names_nothing_is_refused_with_the_cause(rule, cause):
    with pytest.raises(InputError, match=cause):
        check(DESIGNS["union"].build_problem()[0], rule)


def test_a_given_rule_may_name_a_layer_that_holds_all_the_figures():
    problem, answer = DESIGNS["shapes in a Latin square"].build_problem()
    assert check(problem, "rows(distribution, shape(largest_figures))").probabilities[answer] > 0.2


def test_a_layer_that_cannot_be_worked_out_is_refused_whatever_the_problem(tmp_path):
    rules = tmp_path / "layers.yaml"
    rules.write_text('format: 1\nlayers: {big: {where: "least(area, 2) > 1", says: the big}}')
    with pytest.raises(InputError, match="big: cannot evaluate"):
        solve(load(shipped("data") / "samples" / "raven.npz"), rules=rules)


def test_a_users_relation_joins_the_search(tmp_path):
    rules = tmp_path / "product.yaml"
    rules.write_text(
        "format: 1\nline_relations:\n"
        "  product: {over: [number], c: a * b, prior: 0.1, says: '{it} is the product ({a} x {b} = {c})'}\n"
    )

    def draw_bars(count):
        return render_panel(
            [
                {**SPOKES[0], "size": 0.08, "position": complex(n % 4 - 1.5, n // 4 - 1) * 0.22}
                for n in range(count)
            ]
        )

    problem = MatrixProblem(map(draw_bars, (2, 3, 6, 3, 3, 9, 4, 2)), map(draw_bars, (6, 8, 7, 2, 10)))
    solution = solve(problem, rules=[rules])
    assert solution.answer == 1
    assert "is the product (4 x 2 = 8)" in solution.explanation


def draw_dots(count):
    return render_panel(
        [make_figure("heart", 0.07, complex(n % 4 - 1.5, n // 4 - 1) * 0.22, fill=0) for n in range(count)]
    )


def test_a_rule_that_no_choice_keeps_is_still_told():
    solution = solve(MatrixProblem(map(draw_dots, (1, 2, 3, 2, 3, 4, 3, 4)), map(draw_dots, (1, 2, 3))))
    assert not solution.confident
    assert "rises by 1 at each step (3, 4, 5), but no choice does that" in solution.explanation


def test_the_rule_of_a_drawn_answer_can_be_checked():
    problem = MatrixProblem(map(draw_dots, (1, 2, 3, 2, 3, 4, 3, 4)))
    rule = solve(problem).rule
    assert check(problem, rule).rule == rule


def test_a_users_relation_that_cannot_be_worked_out_is_named(tmp_path):
    rules = tmp_path / "odd.yaml"
    rules.write_text("format: 1\nline_relations:\n  odd: {over: [number], c: a(b), prior: 0.1, says: x}\n")
    with pytest.raises(InputError, match=r"odd\.yaml: line_relations: odd: 'a' is not a function"):
        solve(MatrixProblem(map(draw_dots, range(1, 9)), map(draw_dots, (1, 9))), rules=rules)


def test_a_scenes_concept_serves_as_an_attribute_and_as_a_layer(tmp_path):
    rules = tmp_path / "mine.yaml"
    rules.write_text(
        "format: 1\nattributes:\n  concave: {noun: number of dented figures, levels: 4, free: 0.1}\n"
        "layers:\n  convex_figures: {where: convex, says: 'the convex {figures}'}\n"
    )

    def draw_cell(dented, plain):
        shapes = ["star", "cross", "heart", "ell"][:dented] + ["circle", "square", "triangle", "oval"][:plain]
        positions = [complex(n % 3 - 1, n // 3 - 1) * 0.32 for n in range(9)]
        return render_panel([make_figure(shape, 0.13, at, fill=0) for shape, at in zip(shapes, positions)])

    context = [draw_cell(1 + c, 1 + r) for r in range(3) for c in range(3)]
    problem = MatrixProblem(context[:8], [draw_cell(2, 4), context[8], draw_cell(3, 2)])
    rule = "rows(progression, concave(figures)) and rows(constant, count(convex_figures))"
    solution = check(problem, rule, rules=rules)
    assert (solution.answer, solution.confident) == (1, True)
    assert "the count of the convex figures stays the same" in solution.explanation


def test_a_false_rule_is_called_false_with_the_cells_that_break_it():
    problem = DESIGNS["shape by row, size by column"].build_problem()[0]
    false, true = (check(problem, f"rows(constant, {name}(figures))") for name in ("size", "shape"))
    assert "it is not so that the figure's size stays the same: cells 2, 3, 5, 6 and 8" in false.explanation
    assert not false.confident and "No rule governs" not in false.explanation + true.explanation
    assert list(false.details.findings[0].holds) == [True, False, False] * 2 + [True, False]
    assert all(true.details.findings[0].holds)


def test_image_rule_is_stated_once():
    solution = solve(load(shipped("data") / "samples" / "matrix.png"))
    assert solution.explanation.count("XOR") == 1


def test_a_pale_figure_counts_beside_regular_ones():
    def draw_cell(r, c, pale):
        regular = make_figure(("triangle", "square", "pentagon")[(r + c) % 3], 0.12 + 0.04 * c, -0.22, fill=0)
        return render_panel(
            [regular, make_figure(("heart", "cross", "arrow")[pale], 0.17, 0.25, fill=(175,) * 3)]
        )

    context = [draw_cell(r, c, r) for r in range(3) for c in range(3)][:8]
    solution = solve(
        MatrixProblem(
            context, [draw_cell(2, 2, 0), draw_cell(2, 2, 1), draw_cell(2, 2, 2), draw_cell(1, 2, 2)]
        )
    )
    assert (solution.answer, solution.confident) == (2, True)


def test_regular_figures_may_be_filled_with_colours():
    def draw_cell(count, shape, colour):
        at = [complex(n % 3 - 1, n // 3 - 1) * 0.32 for n in range(count)]
        return render_panel(
            [make_figure(shape, 0.13, z, fill=fill) for z in at for fill in (colour, None)], is_colour=True
        )

    colours, shapes = (RED, GREEN, (250, 220, 90)), ("triangle", "square", "pentagon")
    context = [draw_cell(1 + r + c, shapes[(r + c) % 3], colours[r]) for r in range(3) for c in range(3)]
    wrong = [
        draw_cell(5, "square", GREEN),
        draw_cell(4, "square", colours[2]),
        draw_cell(5, "pentagon", colours[2]),
    ]
    solution = solve(MatrixProblem(context[:8], [*wrong, context[8]]))
    assert solution.answer == 3 and "polygons" in solution.rule.names
    assert solution.draw().shape == context[0].shape


@pytest.mark.parametrize("seed", range(3))
def test_overlaid_outlines_are_told_apart_in_cells_cut_out_of_register(seed):
    problem, answer = DESIGNS["xor of overlaid outlines"].build_problem(seed=seed)
    rng = np.random.default_rng(seed)

    def downscale_and_shift(panel):
        small = cv2.resize(panel, (76, 76), interpolation=cv2.INTER_AREA)
        return np.roll(small, rng.integers(0, 2, 2), (0, 1))

    moved = MatrixProblem(
        [*map(downscale_and_shift, problem.context)], [*map(downscale_and_shift, problem.choices)]
    )
    result = check(moved, "rows(exclusion, members(parts))")
    assert result.answer == answer
    assert all(result.details.findings[0].holds)
    assert solve(moved).answer == answer


def test_an_answer_that_breaks_a_stated_rule_is_not_confident():
    for name in ("shape by row, size by column", "shape, shade and size on their own lines"):
        problem, answer = DESIGNS[name].build_problem()
        unanswerable = MatrixProblem(problem.context, np.delete(problem.choices, answer, axis=0))
        assert not check(unanswerable, str(solve(problem).rule)).confident


def test_no_choice_is_called_both_wrong_and_as_good_as_the_answer():
    problem, answer = DESIGNS["counts add up"].build_problem()
    solution = solve(MatrixProblem(problem.context, np.delete(problem.choices, answer, axis=0)))
    tied = re.search(r"Choices ([^.]*) fit about equally well", solution.explanation)
    wrong = " ".join(re.findall(r"hoices? ([^.;]*?) ha(?:s|ve) the wrong", solution.explanation))
    assert tied
    assert not set(re.findall(r"\d", tied[1])) & set(re.findall(r"\d", wrong))


@pytest.mark.parametrize(
    "colours", [(RED, GREEN, (40, 60, 220)), ((220, 40, 40), (160, 30, 190), (30, 160, 30))]
)
@pytest.mark.parametrize("shapes", [("triangle", "square", "pentagon"), ("arrow", "ell", "heart")])
def test_a_rule_on_coloured_fills_is_worded_and_drawn_in_colours(colours, shapes):
    def draw_cell(shape, colour):
        return render_panel([make_figure(shape, 0.3, fill=fill) for fill in (colour, None)], is_colour=True)

    context = [draw_cell(shapes[r], colours[(r + c) % 3]) for r in range(3) for c in range(3)]
    solution = solve(
        MatrixProblem(context[:8], [draw_cell(shape, each) for shape in shapes[1:] for each in colours])
    )
    assert (solution.answer, solution.confident) == (4, True)
    assert "colour" in solution.rule.names and not re.search("grey|black", solution.explanation)
    middle = (len(context[0]) // 2,) * 2
    assert tuple(solution.draw()[middle]) == tuple(context[8][middle])


@pytest.mark.parametrize("name", ["analogy: mirrored", "analogy: filled", "analogy: shifted"])
def test_a_given_rule_that_leaves_one_choice_is_trusted_however_few_the_cells(name):
    problem = DESIGNS[name].build_problem()[0]
    assert check(problem, str(solve(problem).rule)).confident
