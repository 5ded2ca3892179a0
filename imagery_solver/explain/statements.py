"""Statements and numbers of the rule language in English, from the templates of primitives and rule files."""

import ast
from collections.abc import Sequence
from typing import Any

from ..engine.evaluator import DRAWING_SUBJECT, Evaluator
from ..engine.vocabulary import Term, fill_template
from ..predicates.primitives import PRIMITIVES, SET_TYPES, Primitive, ValueType
from .nouns import NounWriter, list_factors

NEGATIONS: dict[type, type] = {ast.Gt: ast.LtE, ast.Lt: ast.GtE, ast.Eq: ast.NotEq}
NEGATIONS |= {negation: operator for operator, negation in NEGATIONS.items()}
# The word for each operator in the names of sentence templates.
OPERATOR_WORDS: dict[type, str] = {
    ast.Gt: "more",
    ast.Lt: "less",
    ast.GtE: "at_least",
    ast.LtE: "at_most",
    ast.Eq: "equal",
    ast.NotEq: "unequal",
    ast.Add: "plus",
    ast.Sub: "minus",
    ast.Mult: "times",
    ast.Div: "over",
}


class StatementWriter:
    """Writes clauses that say that a statement holds, or that it fails.

    See `NounWriter` for `is_specific`.
    """

    def __init__(self, evaluator: Evaluator, is_specific: bool = False) -> None:
        self.vocabulary, self.nouns = evaluator.vocabulary, NounWriter(evaluator, is_specific)

    def format_clause(self, node: ast.expr, holds: bool = True) -> str:
        text = None
        match node:
            case _ if predicates := self.list_drawing_predicates(node, holds):
                subject = self.vocabulary.get_sentence("drawing_subject")
                text = f"{subject} {(' and ' if holds else ' or ').join(predicates)}"
            case ast.UnaryOp(op=ast.Not() | ast.Invert(), operand=operand):
                text = self.format_clause(operand, not holds)
            case ast.BoolOp(op=operator, values=values):
                conjunction = ", and " if isinstance(operator, ast.And) == holds else ", or "
                text = conjunction.join(self.format_clause(value, holds) for value in values)
            case ast.Compare(left=left, ops=[operator], comparators=[right]):
                text = self._format_comparison(
                    left, OPERATOR_WORDS[type(operator) if holds else NEGATIONS[type(operator)]], right
                )
            case ast.Call(func=ast.Name(id=name), args=arguments) if name in PRIMITIVES:
                text = self._format_primitive(PRIMITIVES[name], arguments, holds)
        return text or self._format_sentence("holds" if holds else "fails", rule=ast.unparse(node))

    def list_drawing_predicates(self, node: ast.expr, holds: bool = True) -> list[str]:
        """Return the verb phrases of a conjunction of a drawing's concepts; none for any other statement."""
        predicates = []
        for factor in list_factors(node):
            is_negated = isinstance(factor, ast.UnaryOp)
            name = ast.unparse(factor.operand if isinstance(factor, ast.UnaryOp) else factor)
            if not (term := self.vocabulary["concepts"].get(name)) or term["of"] != DRAWING_SUBJECT:
                return []
            negation = term.get("denies") or self.vocabulary.format_sentence("drawing_fails", rule=name)
            predicates.append(term["says"] if holds != is_negated else negation)
        return predicates

    def format_number(self, node: ast.expr) -> str:
        """Return the name of a number: "the number of circles"."""
        match node:
            case ast.Constant(value=float() | int() as value):
                return f"{value:g}"
            case ast.BinOp(left=left, op=operator, right=right) if type(operator) in OPERATOR_WORDS:
                return self._format_sentence(
                    OPERATOR_WORDS[type(operator)], a=self.format_number(left), b=self.format_number(right)
                )
            case ast.Call(func=ast.Name(id=name), args=arguments) if (
                name in PRIMITIVES and name not in self.vocabulary["quantities"]
            ):
                return self._format_primitive(PRIMITIVES[name], arguments, True)
            case ast.Call(func=function, args=[objects]):
                return self._format_primitive(PRIMITIVES["mean"], [function, objects], True)
        return f"`{ast.unparse(node)}`"

    def _format_sentence(self, name: str, **slots: Any) -> str:
        return self.vocabulary.format_sentence(f"scene_{name}", **slots)

    def _format_quantity(self, name: str) -> str:
        if not (term := self.vocabulary["quantities"].get(name)):
            return name.replace("_", " ")
        return self._format_sentence("number_of", many=term["says"]) if "one" in term.fields else term["says"]

    def _build_subject_slots(self, node: ast.expr) -> dict[str, str]:
        nouns = self.nouns
        verbs = {"is": "is", "has": "has"} if nouns.is_single(node) else {"is": "are", "has": "have"}
        articles = {"the": nouns.format_definite(node), "a": nouns.format_indefinite(node)}
        return {**articles, "one": nouns.format_singular(node), "many": nouns.format_plural(node), **verbs}

    def _format_primitive(self, primitive: Primitive, arguments: Sequence[ast.expr], holds: bool) -> str:
        """Fill the template. {0}, {1}... are the arguments; the other slots describe the first set."""
        if primitive.name == "some" and (pair := self._describe_related_pair(arguments[0])):
            return self._format_sentence("two" if holds else "no_two", **pair)
        slots: dict[str, str] = {}
        for index, (value_type, node) in enumerate(zip(primitive.argument_types, arguments)):
            if value_type in SET_TYPES:
                slots = self._build_subject_slots(node) | slots
                slots[str(index)] = self.nouns.format_definite(node)
            elif value_type is ValueType.TEST:
                slots |= {"test": self.nouns.format_test(node), "failed": self.nouns.format_test(node, False)}
            elif value_type is ValueType.NUMBER:
                slots[str(index)] = slots["amount"] = self.format_number(node)
            elif relation := self.vocabulary["relations"].get(ast.unparse(node)):
                slots[str(index)] = slots["test"] = relation.get(
                    "mutually", f"one {relation['says']} the other"
                )
            else:
                slots[str(index)] = self._format_quantity(ast.unparse(node))
        is_of_one = primitive.name == "every" and slots["the"] == f"the {slots['one']}"
        form, field = (
            self.vocabulary["forms"].get("the" if is_of_one else primitive.name),
            "says" if holds else "denies",
        )
        return fill_template((form and form.get(field)) or getattr(primitive, field), **slots)

    def _describe_related_pair(self, node: ast.expr) -> dict[str, str] | None:
        """Return the slots for `A & relation(A)`, if the relation is symmetric."""
        *rest, last = list_factors(node)
        match last:
            case ast.Call(func=ast.Name(id=name), args=[others]) if relation := self.vocabulary[
                "relations"
            ].get(name):
                if "mutually" in relation.fields and [*map(ast.dump, rest)] == [
                    *map(ast.dump, list_factors(others))
                ]:
                    return {"many": self.nouns.format_plural(others), "test": relation["mutually"]}
        return None

    def _format_comparison(self, left: ast.expr, word: str, right: ast.expr) -> str:
        text = None
        match left, right:
            case _, ast.Constant(value=float() | int() as number):
                text = self._format_threshold(left, word, number)
            case _, ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=float() | int() as number)):
                text, right = self._format_threshold(left, word, -number), ast.Constant(-number)
            case ast.Call(func=ast.Name(id=name), args=[first]), ast.Call(
                func=ast.Name(id=other), args=[second]
            ) if name == other:
                text = self._format_set_comparison(name, first, word, second)
            case (
                ast.Call(func=ast.Name(id="distance"), args=first_pair),
                ast.Call(func=ast.Name(id="distance"), args=second_pair),
            ) if "equal" not in word:
                text = self._format_nearer(
                    *((first_pair, second_pair) if word in ("less", "at_most") else (second_pair, first_pair))
                )
        return text or self._format_sentence(
            f"is_{word}", a=self.format_number(left), b=self.format_number(right)
        )

    def _format_nearer(self, near_pair: Sequence[ast.expr], far_pair: Sequence[ast.expr]) -> str | None:
        """Return "A is nearer to B than to C", if the two pairs have a set in common."""
        near, far = ([self.nouns.format_definite(node) for node in pair] for pair in (near_pair, far_pair))
        if len(common := set(near) & set(far)) != 1:
            return None
        return self._format_sentence(
            "nearer", the=min(common), near=min({*near} - common), far=min({*far} - common)
        )

    def _format_set_comparison(self, name: str, first: ast.expr, word: str, second: ast.expr) -> str | None:
        nouns, term = self.nouns, self.vocabulary["quantities"].get(name)
        if name == "count":
            return self._format_sentence(
                f"counts_{word}", a=nouns.format_plural(first), b=nouns.format_plural(second)
            )
        if not term:
            return None
        slots, other = self._build_subject_slots(first), nouns.format_definite(second)
        if "one" in term.fields:
            return self._format_sentence(f"has_{word}", **slots | {"many": term["says"], "other": other})
        if (field := {"at_most": "more", "at_least": "less"}.get(word, word)) not in term.fields:
            return None
        test = f"{'' if field == word else 'not '}{term[field]} {other}"
        return fill_template(self.vocabulary["forms"]["the"]["says"], **slots, test=test)

    def _format_threshold(self, node: ast.expr, word: str, number: float) -> str | None:
        nouns, is_high = self.nouns, word in ("more", "at_least")
        bound = self._format_sentence(f"bound_{word}", number=f"{number:g}")
        match node:
            case ast.Call(func=ast.Name(id="count"), args=[objects]):
                noun = nouns.format_singular(objects) if number == 1 else nouns.format_plural(objects)
                return self._format_sentence(
                    "there_is" if number == 1 else "there_are", bound=bound, noun=noun
                )
            case ast.Call(func=ast.Name(id="distance"), args=[first, second]) if "equal" not in word:
                slots = {
                    "a": nouns.format_definite(first),
                    "b": nouns.format_definite(second),
                    "bound": bound,
                }
                return self._format_sentence("far" if is_high else "near", **slots)
            case ast.Call(
                func=ast.Name(id="least" | "most" | "spread" as statistic), args=[ast.Name(id=name), objects]
            ):
                return self._format_statistic(statistic, name, objects, word, number)
            case ast.Call(func=ast.Name(id=name), args=[objects]):
                return self._format_statistic("mean", name, objects, word, number)
        return None

    def _format_statistic(
        self, statistic: str, name: str, objects: ast.expr, word: str, number: float
    ) -> str | None:
        if not (term := self.vocabulary["quantities"].get(name)):
            return None
        bound = self._format_sentence(f"bound_{word}", number=f"{number:g}")
        slots = self._build_subject_slots(objects) | {"bound": bound, "quantity": self._format_quantity(name)}
        if statistic == "spread":
            is_uniform = word in ("less", "at_most") or (word == "equal" and number == 0)
            is_vague = "one" in term.fields and number > (word in ("less", "at_least"))
            return None if is_vague else self._format_sentence("alike" if is_uniform else "unlike", **slots)
        if not (predicate := self._format_predicate(term, word, number, slots)):
            return None
        if statistic == "mean":
            is_mean = slots["the"] != f"the {slots['one']}" and "one" not in term.fields
            return self._format_sentence(
                "on_average" if is_mean else "plainly", predicate=fill_template(predicate, **slots), **slots
            )
        predicate = fill_template(predicate, **{"is": "is", "has": "has"})
        quantifier = "all" if (word in ("more", "at_least")) == (statistic == "least") else "any"
        return self._format_sentence(
            f"{statistic}_has" if "equal" in word else quantifier, predicate=predicate, **slots
        )

    def _format_predicate(self, term: Term, word: str, number: float, slots: dict[str, str]) -> str | None:
        """Return "{is} large (size over 0.3)" or "{has} 3 sides"."""
        if "one" in term.fields:
            return self._format_sentence(
                "has_number", bound=slots["bound"], noun=term["one"] if number == 1 else term["says"]
            )
        if "equal" in word or not (adjective := term.get("high" if word in ("more", "at_least") else "low")):
            return None
        return self._format_sentence(
            "has_degree", adjective=adjective, quantity=slots["quantity"], bound=slots["bound"]
        )
