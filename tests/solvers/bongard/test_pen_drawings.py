"""Bongard problems of synthetic stroke drawings, solved from pixels."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from imagery_solver import BongardProblem, InputError, check, solve
from imagery_solver.generate.logo.drawing import draw_strokes
from imagery_solver.generate.logo.problems import generate_problems
from imagery_solver.generate.logo.programs import Action, Pose, run_program
from imagery_solver.perception.strokes import STYLES

HOOK = [
    Action(1, style="circles"),
    Action(1, 90),
    Action(1, -60, style="zigzag"),
    Action(0.5, 60, 90, "triangles"),
]
WEDGE = [Action(1), Action(0.7, 130)]


def replace_hook_action(index, **fields):
    return [replace(action, **fields) if n == index else action for n, action in enumerate(HOOK)]


def draw_programs(rng, *programs, restyle=False):
    strokes = []
    for program, centre in zip(programs, [0] if len(programs) == 1 else [-170, 170]):
        program = [replace(a, style=rng.choice(STYLES)) if restyle else a for a in program]
        pose = Pose(centre, centre, rng.uniform(0, 360), rng.uniform(100, 130))
        strokes += run_program(program, pose)
    return draw_strokes(strokes)


def draw_path(rng, *turns):
    """Draw an open path, or a regular polygon if the turns allow, in random styles."""
    return draw_programs(rng, [Action(1.1, turn) for turn in turns], restyle=True)


def build_hook_problem(queries, restyle=False):
    rng = Random(0)
    others = [
        replace_hook_action(1, turn=30),
        replace_hook_action(2, turn=10),
        replace_hook_action(3, sweep=0, size=1),
        replace_hook_action(3, turn=-30),
    ]
    if not restyle:
        others += [replace_hook_action(0, style="squares"), replace_hook_action(1, style="zigzag")]
    sides = [HOOK] * 6, others, queries
    return BongardProblem(
        *([draw_programs(rng, program, restyle=restyle) for program in side] for side in sides)
    )


@pytest.fixture(scope="module")
def generated():
    problems = []
    for drawn in generate_problems(9, seed=5):
        left, right = ([drawing.draw() for drawing in side] for side in (drawn.positives, drawn.negatives))
        problem = BongardProblem(left[:6], right[:6], [left[6], right[6]])
        problems.append((problem, solve(problem)))
    return problems


def test_generated_problems_of_all_kinds_are_solved(generated):
    assert sum(solution.labels == (True, False) for _, solution in generated) >= 8


def test_a_printed_rule_parses_back_and_gives_the_same_labels(generated):
    for problem, solution in generated:
        checked = check(problem, str(solution.rule))
        assert (checked.labels, checked.rule) == (solution.labels, solution.rule)


def test_solution_is_invariant_to_example_order_and_other_queries(generated):
    for problem, solution in generated[:3]:
        other = solve(BongardProblem(problem.positives[::-1], problem.negatives[::-1], problem.queries[1:]))
        assert (other.rule, other.labels) == (solution.rule, solution.labels[1:])
        assert other.probabilities[0] == pytest.approx(solution.probabilities[1], abs=0.02)


def test_labels_are_invariant_to_90_degree_rotation(generated):
    for problem, solution in generated[:3]:
        sides = (problem.positives, problem.negatives, problem.queries)
        assert solve(BongardProblem(*(map(np.rot90, side) for side in sides))).labels == solution.labels


def test_verdict_names_the_differing_stroke():
    queries = [
        HOOK,
        replace_hook_action(0, style="triangles"),
        replace_hook_action(2, sweep=90, size=0.5),
        replace_hook_action(3, turn=120),
        HOOK[:3],
    ]
    solution = solve(build_hook_problem(queries))
    assert (str(solution.rule), solution.confident) == ("same_figures and same_styles", True)
    assert solution.labels == (True, False, False, False, False)
    expected_texts = [
        "same figure",
        "triangles, not a chain of circles",
        "an arc, not a line",
        "60 degrees",
        "lacks an arc",
    ]
    for expected_text, verdict in zip(expected_texts, solution.details.verdicts, strict=True):
        assert expected_text in verdict
    assert len(solution.details.findings[0].pictures) == 1
    assert [len(marks) for marks in solution.details.marks[:6]] == [4] * 6


def test_small_shape_change_is_detected_among_style_changes():
    rng, turns = Random(0), (0, 0, 0, 90, 90, -90, 90, 0, 90)
    steps = [Action(0.55, turn, style=STYLES[n % 5]) for n, turn in enumerate(turns)]
    restyled = [[*steps[:n], replace(steps[n], style=STYLES[(n + 2) % 5]), *steps[n + 1 :]] for n in range(6)]
    bent = [*steps[:-1], replace(steps[-1], turn=68)]
    sides = [steps] * 6, restyled, [steps, bent]
    solution = solve(BongardProblem(*([draw_programs(rng, program) for program in side] for side in sides)))
    assert (str(solution.rule), solution.labels) == ("same_figures and same_styles", (True, False))


def test_style_is_ignored_where_the_left_varies_it():
    solution = solve(build_hook_problem([HOOK, replace_hook_action(2, turn=-110)], restyle=True))
    assert (str(solution.rule), solution.labels) == ("same_figures", (True, False))


def test_mirror_image_is_negative():
    mirrored = build_hook_problem([HOOK])
    problem = BongardProblem(mirrored.positives, mirrored.negatives, [np.fliplr(mirrored.queries[0])])
    assert solve(problem).labels == (False,)


def test_query_must_match_both_figures():
    rng = Random(1)
    left = [draw_programs(rng, HOOK, WEDGE) for _ in range(4)]
    right = [
        draw_programs(rng, HOOK, HOOK),
        draw_programs(rng, WEDGE, WEDGE),
        draw_programs(rng, replace_hook_action(1, turn=20), WEDGE),
    ]
    solution = solve(BongardProblem(left, right, [draw_programs(rng, WEDGE, HOOK), draw_programs(rng, HOOK)]))
    assert solution.labels == (True, False)
    assert "number of figures is 1, not 2" in solution.explanation


def test_explanation_names_the_outlier_example():
    whole = build_hook_problem([HOOK])
    left = [*whole.positives[:2], draw_programs(Random(0), WEDGE), *whole.positives[3:]]
    solution = solve(BongardProblem(left, whole.negatives, whole.queries))
    assert solution.labels == (True,)
    assert "Left panel 3 (counting from 1) does not fit" in solution.explanation


def test_method_restricts_the_hypothesis_families():
    problem = build_hook_problem([HOOK, replace_hook_action(1, turn=-90)], restyle=True)
    imagery, symbolic = solve(problem, "imagery"), solve(problem, "symbolic")
    assert (str(imagery.rule), str(symbolic.rule)) == ("same_ink", "same_figures")
    assert imagery.labels == symbolic.labels == check(problem, "same_ink").labels == (True, False)


@pytest.fixture(scope="module")
def closed_or_open():
    rng = Random(2)
    left = [draw_path(rng, *[360 / sides] * sides) for sides in (3, 4, 5, 6, 3, 4)]
    right = [draw_path(rng, *[360 / sides] * (sides - 1)) for sides in (3, 4, 5, 6, 4, 5)]
    cross = [Action(2), Action(1.41, 135), Action(2, 135)]
    return BongardProblem(left, right, [draw_path(rng, *[72] * 5), draw_programs(rng, cross)])


def test_a_concept_is_found_with_its_runners_up(closed_or_open):
    solution = solve(closed_or_open)
    assert solution.confident and solution.labels == (True, False)
    assert solution.rule.names <= {"is_closed", "is_convex", "has_regular_part"}
    assert solution.details.runners_up


@pytest.mark.parametrize(
    ("rule", "expected_text"),
    [
        ("has_three_lines", "three straight lines (if lines run on through junctions)"),
        ("has_four_lines", "(if some junctions cut their lines: 3 if none does, 5 if all do)"),
        ("has_five_lines", "five straight lines (if every junction cuts its lines)"),
        ("has_crossing and has_six_lines", "cross but does not have six straight lines (it has 3 to 5"),
        ("free_ends == 2", "`free_ends` is 2"),
    ],
)
def test_verdict_states_how_junctions_split_lines(closed_or_open, rule, expected_text):
    assert expected_text in check(closed_or_open, rule).details.verdicts[1]


def test_wrong_rule_is_not_confident_and_unknown_term_raises(closed_or_open):
    assert not check(closed_or_open, "has_triangle").confident
    assert check(closed_or_open, "unknown").probabilities == (0.5, 0.5)
    with pytest.raises(InputError):
        check(closed_or_open, "is_closed and has_wings")


def test_a_rule_about_drawings_may_call_abs(closed_or_open):
    assert check(closed_or_open, "abs(free_ends - 2) > 1").confident


def test_user_concept_is_searched(closed_or_open, tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text(
        "format: 1\nconcepts:\n  is_loose:\n    of: drawing\n    means: free_ends == 2\n    says: dangles\n"
    )
    swapped = BongardProblem(closed_or_open.negatives, closed_or_open.positives)
    assert "is_loose" in solve(swapped, rules=file).rule.names


def test_sides_that_do_not_differ_have_no_rule(closed_or_open):
    panels = [*closed_or_open.positives[:3], *closed_or_open.negatives[:3]]
    solution = solve(BongardProblem(panels, panels))
    assert (str(solution.rule), solution.confident) == ("unknown", False)
    assert solution.explanation.startswith("No rule found. The nearest miss")


def test_a_blank_query_goes_right(closed_or_open):
    blank = np.full((512, 512), 255, np.uint8)
    for problem in (closed_or_open, build_hook_problem([])):
        assert solve(BongardProblem(problem.positives, problem.negatives, [blank])).labels == (False,)


def test_drawing_rule_raises_on_untraceable_panels(closed_or_open):
    left, right = (
        [p[::5, ::5] for p in side] for side in (closed_or_open.positives, closed_or_open.negatives)
    )
    with pytest.raises(InputError, match="no strokes account for these panels"):
        check(BongardProblem(left, right), "is_closed")


def test_bright_colour_is_foreground(closed_or_open):
    def tint_yellow(panels):
        return [np.dstack([np.full_like(panel, 255), np.full_like(panel, 235), panel]) for panel in panels]

    problem = BongardProblem(tint_yellow(closed_or_open.positives), tint_yellow(closed_or_open.negatives))
    assert solve(problem).rule == solve(closed_or_open).rule
