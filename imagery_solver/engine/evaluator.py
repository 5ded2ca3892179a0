"""Evaluation of a rule or a feature in every panel, with the same primitives that the enumerator composes."""

import ast
import operator
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from typing import Any, cast

import numpy as np

from ..errors import MAX_QUOTED_LENGTH, InputError
from ..predicates.aggregates import select_maximal
from ..predicates.comparisons import VISIBLE_DIFFERENCE, is_equal, is_greater
from ..predicates.pair_aggregates import select_related
from ..predicates.primitives import (
    COUNT_SCALE,
    PRIMITIVES,
    SET_TYPES,
    Numbers,
    ObjectSets,
    Primitive,
    Scale,
    ValueType,
)
from ..predicates.registry import find_measurement
from .parser import Operators, Scope, compile_tree
from .tables import DEFAULT_KIND, PAIR_SUBJECT, ObjectTable, SceneTables, evaluate_definition, list_subjects
from .vocabulary import Term

EXACT_SCALE = COUNT_SCALE  # for a number whose noticeable step no quantity states
DRAWING_KIND, DRAWING_SUBJECT = "drawings", "drawing"
NAMED_SECTIONS = ("kinds", "wholes", "extremes", "relations", "quantities", "concepts")


def build_scale(quantity: Term) -> Scale:
    return Scale(
        quantity.get("step", 1.0),
        quantity.get("relative", False),
        "one" in quantity.fields,
        quantity.get("period", 0.0),
    )


@dataclass(frozen=True)
class Selection:
    """A set of objects. Until a kind fixes its `table`, it is a test that applies to any table."""

    test: Callable[[ObjectTable], np.ndarray]
    table: ObjectTable | None = None


@dataclass(frozen=True)
class Column:
    """A quantity or a relation, by name. As a function of a set, it is `apply`."""

    name: str
    apply: Callable[["Column", Selection], Any]
    scale: Scale | None = None  # None for a relation

    def __call__(self, selection: Selection) -> Any:
        return self.apply(self, selection)


class Evaluator:
    """The scope in which a rule's names have their values.

    A value is a `Selection`, `Numbers` with one value per panel, or an array of one truth value per panel.
    """

    def __init__(self, tables: SceneTables) -> None:
        self.tables, self.vocabulary = tables, tables.vocabulary

    def evaluate_node(self, node: ast.expr) -> Any:
        try:
            with np.errstate(all="ignore"):
                return compile_tree(node, OPERATORS)(cast(Scope, self))
        except InputError:
            raise
        except (TypeError, AttributeError, ValueError, ArithmeticError, IndexError):
            raise InputError(
                f"the argument types in {ast.unparse(node)[:MAX_QUOTED_LENGTH]!r} do not fit together;"
                " `imagery-solver rules --section forms` shows how statements are written"
            ) from None

    def evaluate_statement(self, node: ast.expr) -> np.ndarray:
        """Return a statement's truth value in each panel: NaN where it does not apply."""
        value = self.evaluate_node(node)
        if isinstance(value, np.ndarray) and value.shape == (len(self.tables.panels),):
            return value
        text = ast.unparse(node)[:MAX_QUOTED_LENGTH]
        example = {Numbers: f"{text} > 1", Selection: f"some({text})"}.get(type(value), "some(triangle)")
        raise InputError(
            f"{text!r} is neither true nor false of a panel; expected a statement such as {example}"
        )

    def resolve_selection(self, selection: Selection) -> ObjectSets:
        """Return the members of `selection`, which is of figures unless it names another kind."""
        table = selection.table or self.tables.get_objects(DEFAULT_KIND)
        return ObjectSets(table, selection.test(table) * table.present)

    def __getitem__(self, name: str) -> Any:
        vocabulary = self.vocabulary
        if name in vocabulary["kinds"]:
            return Selection(operator.attrgetter("present"), self.tables.get_objects(name))
        if concept := vocabulary["concepts"].get(name):
            is_of_panel = concept["of"] == DRAWING_SUBJECT
            return self._get_drawing_column(name) if is_of_panel else Selection(operator.itemgetter(name))
        if name in vocabulary["relations"]:
            return Column(name, self._select_related)
        if name in vocabulary["extremes"]:
            return partial(self._select_extreme, vocabulary["extremes"][name])
        if name in vocabulary["wholes"]:
            return partial(self._build_whole, vocabulary["wholes"][name])
        compute_mean = partial(self._call_primitive, PRIMITIVES["mean"])
        if name in vocabulary["quantities"]:
            return Column(name, compute_mean, build_scale(vocabulary["quantities"][name]))
        subjects = vocabulary.get_compiled(list_subjects) - {DRAWING_SUBJECT}
        if find_measurement(name, [*subjects, PAIR_SUBJECT]):
            return Column(name, compute_mean, EXACT_SCALE)
        if name in PRIMITIVES:
            return partial(self._call_primitive, PRIMITIVES[name])
        if find_measurement(name, [DRAWING_SUBJECT]):
            return Numbers(self._get_drawing_column(name), EXACT_SCALE)
        names = [*PRIMITIVES, *(known for section in NAMED_SECTIONS for known in vocabulary[section])]
        matches = get_close_matches(name, names, 1)
        hint = f"did you mean {matches[0]!r}?" if matches else "`imagery-solver rules` lists them"
        raise InputError(f"{name[:MAX_QUOTED_LENGTH]!r} is not a term of the vocabulary; {hint}")

    def _get_drawing_column(self, name: str) -> np.ndarray:
        table = self.tables.get_objects(DRAWING_KIND)
        if not table.present[: self.tables.observed_count].any():
            raise InputError(
                f"{name!r} is about pen drawings, and no strokes account for these panels;"
                " use the terms for scenes, as in some(triangle)"
            )
        return table[name][:, 0]

    def _call_primitive(self, primitive: Primitive, *arguments: Any) -> Any:
        """Convert `arguments` to the primitive's argument types. Its sets must all be of one kind."""
        typed = list(zip(primitive.argument_types, arguments, strict=True))
        sets = [self.resolve_selection(argument) for value_type, argument in typed if value_type in SET_TYPES]
        values: list[Any] = []
        for value_type, argument in typed:
            if value_type in SET_TYPES:
                values.append(self.resolve_selection(argument))
            elif value_type is ValueType.NUMBER:
                values.append(
                    argument
                    if isinstance(argument, Numbers)
                    else Numbers(np.array(argument, np.float32), EXACT_SCALE)
                )
            else:
                values.append(self._get_column(value_type, argument, cast(ObjectTable, sets[0].table)))
        return primitive.evaluate(*values)

    def _get_column(self, value_type: ValueType, argument: Any, table: ObjectTable) -> Any:
        if value_type is ValueType.TEST:
            _get_common_table(table, argument.table)
            return argument.test(table)
        if (argument.scale is None) != (value_type in (ValueType.RELATION, ValueType.SYMMETRIC_RELATION)):
            raise TypeError
        column = (table if value_type is ValueType.QUANTITY else self.tables.get_pairs(table, table))[
            argument.name
        ]
        return column if argument.scale is None else Numbers(column, argument.scale)

    def _select_related(self, relation: Column, targets: Selection) -> Selection:
        sets = self.resolve_selection(targets)
        get_pairs = partial(self.tables.get_pairs, second=cast(ObjectTable, sets.table))
        return Selection(lambda table: select_related(get_pairs(table)[relation.name], sets.members))

    def _select_extreme(self, term: Term, selection: Selection) -> Selection:
        sets = self.resolve_selection(selection)
        mask = select_maximal(evaluate_definition(term, sets.table, "by"), sets.members)
        return Selection(lambda _: mask, cast(ObjectTable, sets.table))

    def _build_whole(self, term: Term, selection: Selection) -> Selection:
        sets = self.resolve_selection(selection)
        table = self.tables.build_wholes(term, [(cast(ObjectTable, sets.table), sets.members)])
        return Selection(operator.attrgetter("present"), table)


def _get_common_table(first: ObjectTable | None, second: ObjectTable | None) -> ObjectTable | None:
    if first and second and first is not second:
        raise InputError(f"one set cannot hold both {first.kind.name} and {second.kind.name}")
    return first or second


def _require_truth_values(value: Any) -> np.ndarray:
    if not isinstance(value, np.ndarray):
        raise TypeError
    return value


def _apply_connective(
    combine: Callable[[Any, Any], np.ndarray], decisive: float, first: Any, second: Any
) -> Any:
    """Combine two sets or two statements. A `decisive` truth value wins even over an undefined one."""
    if isinstance(first, Selection):
        table = _get_common_table(first.table, second.table)
        return Selection(lambda table: combine(first.test(table), second.test(table)), table)
    first, second = _require_truth_values(first), _require_truth_values(second)
    return np.where((first == decisive) | (second == decisive), decisive, combine(first, second))


def _apply_negation(value: Any) -> Any:
    if isinstance(value, Selection):
        return Selection(lambda table: 1.0 - value.test(table), value.table)
    return 1 - _require_truth_values(value)


def _unpack_numbers(first: Any, second: Any) -> tuple[Any, Any, Scale]:
    """Return the values of two operands, of which one may be a constant, and the scale of the other."""
    values = [each.values if isinstance(each, Numbers) else np.float32(each) for each in (first, second)]
    return values[0], values[1], (first if isinstance(first, Numbers) else second).scale


def _compare_greater(first: Any, second: Any) -> np.ndarray:
    """Of two measured values, one must be visibly greater. A constant threshold is exact."""
    are_measured = isinstance(first, Numbers) and isinstance(second, Numbers)
    return is_greater(*_unpack_numbers(first, second), VISIBLE_DIFFERENCE * are_measured)


def _apply_arithmetic(combine: Callable[[Any, Any], Any], first: Any, second: Any) -> Any:
    """Sums and differences keep a linear scale, and products and ratios a relative one."""
    if not isinstance(first, Numbers) and not isinstance(second, Numbers):
        return combine(float(first), float(second))
    *values, scale = _unpack_numbers(first, second)
    keeps_scale = scale.is_relative != (combine in (operator.add, operator.sub))
    return Numbers(combine(*values), scale if keeps_scale else EXACT_SCALE)


OPERATORS: Operators = {
    **dict.fromkeys((ast.And, ast.BitAnd), partial(_apply_connective, np.minimum, 0)),
    **dict.fromkeys((ast.Or, ast.BitOr), partial(_apply_connective, np.maximum, 1)),
    **dict.fromkeys((ast.Not, ast.Invert), _apply_negation),
    ast.BitXor: partial(_apply_connective, lambda first, second: np.abs(first - 1.0 * second), np.nan),
    ast.Gt: _compare_greater,
    ast.Lt: lambda first, second: _compare_greater(second, first),
    ast.GtE: lambda first, second: 1 - _compare_greater(second, first),
    ast.LtE: lambda first, second: 1 - _compare_greater(first, second),
    ast.Eq: lambda first, second: is_equal(*_unpack_numbers(first, second)),
    ast.NotEq: lambda first, second: 1 - is_equal(*_unpack_numbers(first, second)),
    ast.USub: partial(_apply_arithmetic, operator.sub, 0),
    ast.Add: partial(_apply_arithmetic, operator.add),
    ast.Sub: partial(_apply_arithmetic, operator.sub),
    ast.Mult: partial(_apply_arithmetic, operator.mul),
    ast.Div: partial(_apply_arithmetic, np.divide),
}
