"""What statements about scenes mean, how they read, and how mistakes in them are reported."""

from random import Random

import numpy as np
import pytest

from benchmarks.sketching import RENDERERS, make_circle, make_dot, make_polygon, make_polyline
from imagery_solver import InputError
from imagery_solver.engine.parser import Rule
from imagery_solver.engine.rule_files import load_vocabulary
from imagery_solver.explain.statements import StatementWriter
from tests.support.scenes import build_evaluator

FIGURES = [
    make_circle(0.3 + 0.3j, 0.22),
    make_polygon(0.3 + 0.3j, 0.12, 3, solid=True),
    make_polygon(0.78 + 0.25j, 0.14, 4, 45),
    make_polyline(0.5 + 0.62j, 0.5 + 0.95j),
    *(make_dot(x + 0.8j) for x in (0.1, 0.3, 0.7, 0.9)),
]


@pytest.fixture(scope="module")
def evaluator():
    return build_evaluator(RENDERERS["large and clean"].draw(FIGURES, Random(0)))


@pytest.mark.parametrize(
    ("rule", "sentence"),
    [
        ("some(solid & triangle & inside(circle))", "there is a solid triangle inside a circle"),
        ("some(solid and triangle)", "there is a solid triangle"),
        ("not some(ellipse | hexagon)", "there is no figure (either an ellipse or a hexagon)"),
        ("every(square, ~solid)", "the square is not solid"),
        ("every(largest(figures), circle)", "the largest figure is a circle"),
        ("every(dot, small)", "every dot is small"),
        ("count(dot) == 4", "there are 4 dots"),
        ("even(count(dot))", "the number of dots is even"),
        ("count(dot) > count(outline)", "there are more dots than outlined figures"),
        (
            "count(dot) == sides(triangle) + 1",
            "the number of dots equals the number of sides of the triangle plus 1",
        ),
        ("sides(square) > sides(triangle)", "the square has more sides than the triangle"),
        ("x(square) > x(triangle)", "the square is to the right of the triangle"),
        ("size(outer) > 0.3", "the figure around another is large (size more than 0.3)"),
        ("least(size, figures) < 0.1", "some figure is small (size less than 0.1)"),
        ("spread(size, dot) < 0.3", "the dots are alike in size"),
        ("mutual(identical, dot)", "the dots are identical"),
        ("some(dot & level_with(dot))", "two dots are level with each other"),
        ("every(group(dot), collinear)", "the dots are on one straight line"),
        (
            "every(hull(outline | dot), convex)",
            "the convex hull of the figures (either outlined or a dot) is convex",
        ),
        ("every(triangle, concentric(outer))", "the triangle is centred on the figure around another"),
        ("count(corners & right_angled) == 4", "there are 4 right angles"),
        (
            "count(ends) == 2 and every(stroke, vertical)",
            "there are 2 line ends, and the straight line is vertical",
        ),
        ("halved(dot, stroke)", "the straight line divides the dots into equal numbers"),
        (
            "clockwise(triangle, square, stroke)",
            "the triangle, the square and the straight line run clockwise",
        ),
        ("separable(dot, outline)", "a straight line can separate the dots from the outlined figures"),
        ("not equidistant(dot, stroke)", "the dots are at different distances from the straight line"),
        (
            "not between(triangle, square, stroke)",
            "the square is not between the triangle and the straight line",
        ),
        (
            "distance(triangle, square) < distance(triangle, rightmost(dot))",
            "the triangle is nearer to the square than to the rightmost dot",
        ),
    ],
)
def test_true_statement_evaluates_to_true_and_formats_as_expected(evaluator, rule, sentence):
    assert evaluator.evaluate_statement(Rule(rule).tree)[0] > 0.5
    assert evaluator.evaluate_statement(Rule(f"not ({rule})").tree)[0] < 0.5
    assert StatementWriter(evaluator).format_clause(Rule(rule).tree) == sentence


def test_statement_about_empty_set_is_undefined(evaluator):
    assert np.isnan(evaluator.evaluate_statement(Rule("every(hexagon, solid)").tree)[0])
    assert evaluator.evaluate_statement(Rule("every(hexagon, solid) or some(dot)").tree)[0] == 1


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("some(triangel)", "did you mean 'triangle'"),
        ("triangle", r"a statement such as some\(triangle\)"),
        ("count(dot)", "neither true nor false"),
        ("some(corners & solid)", "'solid' does not apply to corners"),
        ("some(corners & holes)", "cannot hold both"),
        ("some(ends & inside(circle))", "does not relate ends to figures"),
        ("some()", "do not fit together"),
        ("count(dot) and some(dot)", "do not fit together"),
        ("size > 3", "do not fit together"),
        ("1 < 2", "do not fit together"),
    ],
)
def test_ill_typed_rule_raises_input_error(evaluator, rule, message):
    with pytest.raises(InputError, match=message):
        evaluator.evaluate_statement(Rule(rule).tree)


def test_every_term_evaluates_on_every_kind_that_it_applies_to(evaluator):
    tables = evaluator.tables
    for table in map(tables.get_objects, tables.vocabulary["kinds"]):
        for term in table.get_terms("concepts"):
            assert ((table[term.name] >= 0) & (table[term.name] <= 1)).all()
        for term in table.get_terms("quantities"):
            assert table[term.name].shape == table.present.shape
        pairs = tables.get_pairs(table, tables.get_objects("figures"))
        for term in pairs.relation_terms:
            assert ((pairs[term.name] >= 0) & (pairs[term.name] <= 1)).all()


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("concepts: {a: {of: figure, means: convex, says: a}}", "unknown subject 'figure'"),
        ("concepts: {a: {of: corner, means: sides > 2, says: a}}", "corners, which have no 'sides'"),
        ("concepts: {size: {of: shape, means: convex, says: a}}", "the name is taken"),
        ("quantities: {heft: {of: shape, says: heft}}", "which have no 'heft'"),
        ("quantities: {size: {of: body, says: size, step: 0}}", "above 0"),
        ("kinds: {ghosts: {are: [thing], says: a ghost, plural: ghosts}}", "no measurement"),
        ("relations: {a: {of: thing, means: a, says: a}}", "defined by itself"),
    ],
)
def test_inapplicable_term_raises_input_error(tmp_path, terms, message):
    (tmp_path / "my.yaml").write_text(f"format: 1\n{terms}\n")
    with pytest.raises(InputError, match=message):
        load_vocabulary([tmp_path / "my.yaml"])
