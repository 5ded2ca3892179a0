"""Sets and tests as English noun phrases: "a solid triangle inside a circle"."""

import ast
from dataclasses import dataclass, field
from typing import cast

import numpy as np

from ..engine.evaluator import Evaluator
from ..engine.scoring import count_allowed_outliers
from ..engine.tables import DEFAULT_KIND, ObjectTable
from ..engine.vocabulary import Term, fill_template


def list_factors(node: ast.expr) -> list[ast.expr]:
    """Return the operands that `&` or `and` joins."""
    match node:
        case ast.BinOp(left=left, op=ast.BitAnd(), right=right):
            return list_factors(left) + list_factors(right)
        case ast.BoolOp(op=ast.And(), values=values):
            return [factor for value in values for factor in list_factors(value)]
    return [node]


def remove_article(noun: str) -> str:
    article, _, rest = noun.partition(" ")
    return rest if article in ("a", "an") else noun


@dataclass
class NounPhrase:
    """A noun with its modifiers, before its article and number are chosen."""

    singular: str
    plural: str
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    is_named: bool = False  # by a concept, and not by its kind alone

    def set_head(self, term: Term) -> None:
        self.singular, self.plural, self.is_named = remove_article(term["says"]), term["plural"], True

    def format_words(self, is_plural: bool) -> str:
        return " ".join([*self.before, self.plural if is_plural else self.singular, *self.after])


class NounWriter:
    """Writes noun phrases for sets. The observed panels decide whether a set is one object or several.

    If `is_specific`, they also decide its name: figures that are all circles are called circles.
    """

    def __init__(self, evaluator: Evaluator, is_specific: bool) -> None:
        self.evaluator, self.vocabulary, self.is_specific = evaluator, evaluator.vocabulary, is_specific

    def _get_members(self, node: ast.expr) -> tuple[ObjectTable, np.ndarray]:
        sets = self.evaluator.resolve_selection(self.evaluator.evaluate_node(node))
        return cast(ObjectTable, sets.table), sets.members[: self.evaluator.tables.observed_count]

    def is_single(self, node: ast.expr) -> bool:
        name = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
        if name == "group" or name in self.vocabulary["extremes"]:
            return name != "group"
        counts = self._get_members(node)[1].sum(axis=-1)
        return bool(np.count_nonzero(counts > 1) <= count_allowed_outliers(len(counts)))

    def format_singular(self, node: ast.expr) -> str:
        return self._build_phrase(node).format_words(False)

    def format_plural(self, node: ast.expr) -> str:
        return self._build_phrase(node).format_words(True)

    def format_indefinite(self, node: ast.expr) -> str:
        singular = self.format_singular(node)
        return f"{'an' if singular[0] in 'aeiou' else 'a'} {singular}"

    def format_definite(self, node: ast.expr) -> str:
        return f"the {self._build_phrase(node).format_words(not self.is_single(node))}"

    def format_test(self, node: ast.expr, holds: bool = True, is_plural: bool = False) -> str:
        """Return what follows "is": "convex", "not a triangle", "inside the circle"."""
        vocabulary = self.vocabulary
        match node:
            case ast.UnaryOp(operand=operand):
                return self.format_test(operand, not holds, is_plural)
            case ast.Name(id=name) if term := vocabulary["concepts"].get(name) or vocabulary["kinds"].get(
                name
            ):
                if not holds and "denies" in term.fields:
                    return term["denies"]
                text = term.get("plural", term["says"]) if is_plural else term["says"]
            case ast.Call(func=ast.Name(id=name), args=[other]) if name in vocabulary["relations"]:
                target = (
                    self.format_definite(other) if self.is_single(other) else self.format_indefinite(other)
                )
                text = f"{vocabulary['relations'][name]['says']} {target}"
            case ast.BinOp(left=left, op=ast.BitOr(), right=right):
                text = "either " + " or ".join(
                    self.format_test(each, True, is_plural) for each in (left, right)
                )
            case _ if len(factors := list_factors(node)) > 1:
                text = ("" if holds else "both ") + " and ".join(
                    self.format_test(each, True, is_plural) for each in factors
                )
            case ast.Call():
                text = self.format_definite(node)
            case _:
                text = f"`{ast.unparse(node)}`"
        return text if holds else f"not {text}"

    def _build_phrase(self, node: ast.expr) -> NounPhrase:
        phrase, tests = self._build_head(ast.Name(DEFAULT_KIND)), []
        assert phrase is not None
        for factor in list_factors(node):
            if head := self._build_head(factor):
                phrase = head
            else:
                tests.append(factor)
        for test in tests:
            term = self.vocabulary["concepts"].get(test.id) if isinstance(test, ast.Name) else None
            if term and "plural" in term.fields and not phrase.is_named:
                phrase.set_head(term)
            elif " " not in (text := self.format_test(test)):
                phrase.before.append(text)
            else:
                needs_brackets = text.startswith(("a ", "an ", "not ", "either ", "the ", "`"))
                phrase.after.append(f"({text})" if needs_brackets else text)
        if self.is_specific and not phrase.is_named:
            self._apply_basic_name(phrase, node, all(isinstance(test, ast.Name) for test in tests))
        return phrase

    def _build_head(self, node: ast.expr) -> NounPhrase | None:
        """Return the phrase of a kind, an extreme or a whole; None for a test."""
        match node:
            case ast.Name(id=name) if kind := self.vocabulary["kinds"].get(name):
                return NounPhrase(remove_article(kind["says"]), kind["plural"])
            case ast.Call(func=ast.Name(id=name), args=[inner]) if extreme := self.vocabulary["extremes"].get(
                name
            ):
                phrase = self._build_phrase(inner)
                phrase.before.insert(0, extreme["says"])
                return phrase
            case ast.Call(func=ast.Name(id=name), args=[inner]) if whole := self.vocabulary["wholes"].get(
                name
            ):
                words = fill_template(whole["says"], set=self.format_definite(inner)).removeprefix("the ")
                return NounPhrase(words, words, is_named=True)
        return None

    def _apply_basic_name(self, phrase: NounPhrase, node: ast.expr, may_drop_modifiers: bool) -> None:
        """Name the set by the first basic-level concept that all its members satisfy."""
        table, members = self._get_members(node)
        for term in table.get_terms("concepts") if members.any() else ():
            if (
                term.get("basic")
                and "plural" in term.fields
                and (holds := table[term.name][: len(members)] > 0.5)[members].all()
            ):
                phrase.set_head(term)
                if may_drop_modifiers and (holds == members).all():  # "the dots" needs no "solid"
                    phrase.before, phrase.after = [], []
                return
