"""What the right side has, where it does more than negate the left: circles for triangles, five for three."""

import ast
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...engine.evaluator import Evaluator
from ...engine.vocabulary import Vocabulary
from ...errors import InputError
from ...predicates.primitives import Numbers

MIN_SIDE_COUNT_FOR_EXCEPTION = 5  # panels on the right, for "all but one" to mean something


class Contrast(NamedTuple):
    statement: ast.expr
    is_exact: bool  # otherwise it fails in one panel on the right


def find_contrast(rule: ast.expr, evaluator: Evaluator, is_positive: np.ndarray) -> Contrast | None:
    """Return a small variation of `rule` that fits the right side about as well as `rule` the left."""
    truth_values = evaluator.evaluate_statement(rule)[: len(is_positive)]
    error_count = np.count_nonzero(~np.where(is_positive, truth_values > 0.5, truth_values < 0.5))
    inexact = None
    for variation in _iterate_variations(rule, evaluator, is_positive):
        try:
            truth_values = evaluator.evaluate_statement(variation)[: len(is_positive)]
        except InputError:  # a term of another subject type
            continue
        is_correct = np.where(is_positive, truth_values < 0.5, truth_values > 0.5)
        if np.count_nonzero(~is_correct) <= error_count:
            return Contrast(variation, True)
        has_one_exception = is_correct[is_positive].all() and np.count_nonzero(~is_correct) == 1
        if has_one_exception and np.count_nonzero(~is_positive) >= MIN_SIDE_COUNT_FOR_EXCEPTION:
            inexact = inexact or Contrast(variation, False)
    return inexact


def score_contrast(rule: ast.expr, contrast: Contrast, vocabulary: Vocabulary) -> float:
    """Return the log likelihood ratio of the right side sharing `contrast`, and not just failing `rule`.

    Each changed term counts. A term's only opposite counts less, since what is not solid is mostly outlined.
    """
    if not contrast.is_exact:
        return 0.0
    pairs = zip(ast.walk(rule), ast.walk(contrast.statement))
    changed = {a.id for a, b in pairs if isinstance(a, ast.Name) and isinstance(b, ast.Name) and a.id != b.id}
    concepts = vocabulary["concepts"]
    sort_sizes = Counter(term.get("sort") for term in concepts.values())
    opposite_weight = vocabulary.get_prior("scene_contrast_of_opposites")
    weights = [
        opposite_weight if name in concepts and sort_sizes[concepts[name]["sort"]] == 2 else 1
        for name in changed
    ]
    return vocabulary.get_prior("scene_contrast") * (sum(weights) or 1.0)


def _iterate_variations(rule: ast.expr, evaluator: Evaluator, is_positive: np.ndarray) -> Iterator[ast.expr]:
    """Yield `rule` with another number, the opposite comparison, or other terms of the same `sort`."""
    match rule:
        case ast.Compare(left=left, ops=[ast.Eq()], comparators=[ast.Constant()]):
            numbers = evaluator.evaluate_node(left)
            if (
                isinstance(numbers, Numbers)
                and np.isfinite(values := numbers.values[: len(is_positive)][~is_positive]).any()
            ):
                yield ast.Compare(left, [ast.Eq()], [ast.Constant(round(float(np.nanmedian(values))))])
        case ast.Compare(left=left, ops=[ast.Gt() | ast.Lt() as operator], comparators=[ast.Call() as right]):
            yield ast.Compare(left, [ast.Lt() if isinstance(operator, ast.Gt) else ast.Gt()], [right])
        case ast.Call(func=ast.Name(id=name)) if name != "clockwise":
            yield from _iterate_substitutions(rule, evaluator.vocabulary)
        case ast.BoolOp():
            yield from _iterate_substitutions(rule, evaluator.vocabulary)


def _iterate_substitutions(rule: ast.expr, vocabulary: Vocabulary) -> Iterator[ast.expr]:
    terms = {**vocabulary["concepts"], **vocabulary["relations"]}
    names = dict.fromkeys(node.id for node in ast.walk(rule) if isinstance(node, ast.Name))
    sorts = {name: terms[name]["sort"] for name in names if name in terms and "sort" in terms[name].fields}
    for first, second in combinations(sorts, 2):
        if sorts[first] == sorts[second]:
            yield _replace_names(rule, {first: second, second: first})
    for name, sort in reversed(sorts.items()):
        yield from (
            _replace_names(rule, {name: other})
            for other, term in terms.items()
            if term.get("sort") == sort and other != name
        )


def _replace_names(rule: ast.expr, replacements: dict[str, str]) -> ast.expr:
    copy = deepcopy(rule)
    for node in ast.walk(copy):
        if isinstance(node, ast.Name):
            node.id = replacements.get(node.id, node.id)
    return copy
