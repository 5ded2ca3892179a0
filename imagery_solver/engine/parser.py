"""Parsing and compilation of the rule language: a whitelisted subset of Python expressions, interpreted and
never executed.

Truth values are fuzzy, from 0 to 1: `and` is the minimum, `or` the maximum and `not` the complement, each
element by element over arrays. The caller's scope gives names their values.
"""

import ast
import operator
from collections.abc import Callable, Mapping
from functools import cached_property, reduce
from typing import Any

import numpy as np

from ..errors import MAX_QUOTED_LENGTH, InputError
from ..limits import MAX_RULE_DEPTH, MAX_RULE_LENGTH

MAX_CONSTANT = 1e18  # a larger number overflows the arrays of a rule
Scope = Mapping[str, Any]
CompiledRule = Callable[[Scope], Any]
Operators = Mapping[type[ast.AST], Callable[..., Any]]

OPERATORS: Operators = {
    ast.And: np.minimum,
    ast.Or: np.maximum,
    ast.Not: lambda truth: np.subtract(1.0, truth),
    ast.USub: operator.neg,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: np.divide,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_STRUCTURAL_NODES = (ast.BoolOp, ast.UnaryOp, ast.BinOp, ast.Compare, ast.Call, ast.Name, ast.Load)


class Rule:
    """An expression in the rule language. `str()` gives its text, which parses back to the same rule.

    >>> float(Rule("convex and not thin")({"convex": 1.0, "thin": 0.25}))
    0.75
    """

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def tree(self) -> ast.expr:
        """The validated syntax tree. Parsing is lazy, since most rules are only printed."""
        return parse_rule(self.text)

    @cached_property
    def names(self) -> frozenset[str]:
        """Every name that the scope must supply."""
        return frozenset(node.id for node in ast.walk(self.tree) if isinstance(node, ast.Name))

    @property
    def canonical(self) -> str:
        """The text with normalised spacing and parentheses."""
        return ast.unparse(self.tree)

    @cached_property
    def _compiled(self) -> CompiledRule:
        return compile_tree(self.tree)

    def __call__(self, scope: Scope) -> Any:
        return self._compiled(scope)

    def clauses(self) -> list["Rule"]:
        """Return the parts that `and` joins at the top, or the rule itself."""
        if isinstance(self.tree, ast.BoolOp) and isinstance(self.tree.op, ast.And):
            return [Rule(ast.unparse(part)) for part in self.tree.values]
        return [self]

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Rule({self.text!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rule) and ast.dump(self.tree) == ast.dump(other.tree)

    def __hash__(self) -> int:
        return hash(ast.dump(self.tree))

    def __reduce__(self) -> tuple[type["Rule"], tuple[str]]:
        return Rule, (self.text,)


NO_RULE = Rule("unknown")


def parse_rule(text: str) -> ast.expr:
    """Return the syntax tree of `text`, or raise InputError where it is outside the language."""
    if len(text) > MAX_RULE_LENGTH:
        raise InputError(f"a rule may have at most {MAX_RULE_LENGTH:,} characters, not {len(text):,}")
    try:
        tree = ast.parse(" ".join(text.split()), mode="eval").body
    except SyntaxError as error:
        raise InputError(f"cannot read the rule {text[:MAX_QUOTED_LENGTH]!r}: {error.msg}") from None
    except ValueError as error:
        raise InputError(f"cannot read the rule {text[:MAX_QUOTED_LENGTH]!r}: {error}") from None
    except (RecursionError, MemoryError):
        raise InputError(f"a rule may nest at most {MAX_RULE_DEPTH} deep") from None
    _validate_node(tree, 0)
    return tree


def _validate_node(node: ast.AST, depth: int) -> None:
    if depth > MAX_RULE_DEPTH:
        raise InputError(f"a rule may nest at most {MAX_RULE_DEPTH} deep")
    if isinstance(node, ast.Constant):
        allowed = isinstance(node.value, int | float) and abs(node.value) < MAX_CONSTANT
    elif isinstance(node, ast.Call):
        allowed = isinstance(node.func, ast.Name) and not node.keywords
    else:
        allowed = isinstance(node, _STRUCTURAL_NODES) or type(node) in OPERATORS
    if not allowed:
        raise InputError(
            f"{ast.unparse(node)[:MAX_QUOTED_LENGTH] or type(node).__name__!r} "
            "is not part of the rule language"
        )
    for child in ast.iter_child_nodes(node):
        _validate_node(child, depth + 1)


def compile_tree(node: ast.expr, operators: Operators = OPERATORS) -> CompiledRule:
    """Return a function of a scope that evaluates the validated tree `node` with `operators`."""

    def compile_nodes(nodes: list[ast.expr]) -> list[CompiledRule]:
        return [compile_tree(child, operators) for child in nodes]

    match node:
        case ast.Constant(value=value):
            return lambda scope: value
        case ast.Name(id=name):
            return lambda scope: scope[name]
        case ast.UnaryOp(op=sign, operand=operand):
            negate, inner = operators[type(sign)], compile_tree(operand, operators)
            return lambda scope: negate(inner(scope))
        case ast.BinOp(left=left, op=symbol, right=right):
            combine, (first, second) = operators[type(symbol)], compile_nodes([left, right])
            return lambda scope: combine(first(scope), second(scope))
        case ast.BoolOp(op=word, values=values):
            join, parts = operators[type(word)], compile_nodes(values)
            return lambda scope: reduce(join, [part(scope) for part in parts])
        case ast.Compare(left=left, ops=symbols, comparators=others):
            tests, terms = [operators[type(symbol)] for symbol in symbols], compile_nodes([left, *others])

            def evaluate_chain(scope: Scope) -> Any:
                values = [term(scope) for term in terms]
                return reduce(operators[ast.And], [t(a, b) for t, a, b in zip(tests, values, values[1:])])

            return evaluate_chain
        case ast.Call(func=function, args=args):
            callee, *arguments = compile_nodes([function, *args])
            return lambda scope: callee(scope)(*[argument(scope) for argument in arguments])
    raise AssertionError(f"unchecked syntax: {ast.dump(node)}")
