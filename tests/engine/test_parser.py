import pickle

import numpy as np
import pytest

from imagery_solver import InputError
from imagery_solver.engine.parser import MAX_RULE_LENGTH, Rule


def test_fuzzy_logic_is_elementwise():
    scope = {"a": np.array([0.2, 0.9]), "b": np.array([0.7, 0.4])}
    assert Rule("a and not b")(scope) == pytest.approx([0.2, 0.6])
    assert Rule("a or b")(scope) == pytest.approx([0.7, 0.9])


def test_arithmetic_calls_and_chained_comparisons():
    scope = {"x": 3, "twice": lambda value, plus=0: 2 * value + plus}
    assert Rule("twice(x, 1) - 2 * x")(scope) == 1
    assert Rule("1 < x <= 3")(scope)
    assert not Rule("1 < x < 3")(scope)


def test_rule_equality_ignores_whitespace_and_parentheses():
    assert Rule("(a)  and\nf( b )") == Rule("a and f(b)")
    assert [str(clause) for clause in Rule("a and (b or c)").clauses()] == ["a", "b or c"]


def test_evaluated_rule_can_be_pickled():
    rule = Rule("not a")
    rule({"a": 1})
    assert pickle.loads(pickle.dumps(rule)) == rule


@pytest.mark.parametrize(
    "text",
    [
        "a.__class__",
        "a[0]",
        "lambda: 1",
        "'text'",
        "[a for a in b]",
        "f(*a)",
        "f(**a)",
        "9 ** 9",
        "(a := 1)",
        "f()()",
    ],
)
def test_unsupported_syntax_raises_input_error(text):
    with pytest.raises(InputError, match="not part of the rule language"):
        Rule(text)({})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a and", "cannot read"),
        ("", "cannot read"),
        ("not " * 100 + "a", "nest"),
        ("a" * (MAX_RULE_LENGTH + 1), "at most"),
    ],
)
def test_malformed_or_oversized_rule_raises_input_error(text, message):
    with pytest.raises(InputError, match=message):
        Rule(text)({})
