"""The terms of the rule files, by section and name."""

import ast
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import inf, log
from typing import Any, TypeVar

from ..errors import InputError
from ..predicates.primitives import PRIMITIVES
from .parser import Rule
from .schema import SECTIONS

T = TypeVar("T")
DEFAULT_PRIOR = 0.2  # of a term that gives none: whoever adds a term expects it to be used


@dataclass(frozen=True, eq=False)
class Term:
    """One entry of a rule file. `term["says"]` is a field, of the type that the schema gives it."""

    name: str
    section: str
    source: str
    fields: Mapping[str, Any]
    is_builtin: bool = True

    def __getitem__(self, field: str) -> Any:
        return self.fields[field]

    def get(self, field: str, default: Any = None) -> Any:
        return self.fields.get(field, default)

    @cached_property
    def cost(self) -> float:
        """The description length in nats: the negative log of the prior."""
        return -log(self.get("prior", DEFAULT_PRIOR))

    @cached_property
    def names(self) -> frozenset[str]:
        """Every name that the term's expressions use."""
        return frozenset(
            name for value in self.fields.values() if isinstance(value, Rule) for name in value.names
        )

    def build_error(self, cause: object) -> InputError:
        return InputError(f"{self.source}: {self.section}: {self.name}: {cause}")


class Vocabulary:
    """Terms by section and name. A later term replaces an earlier one of the same name.

    The search does not use `excluded_names`, though definitions of other terms still may.
    """

    def __init__(self, terms: Iterable[Term], excluded_names: frozenset[str] = frozenset()) -> None:
        self.excluded_names = excluded_names
        self._sections: dict[str, dict[str, Term]] = {section: {} for section in SECTIONS}
        self._compiled: dict[Callable[[Vocabulary], Any], Any] = {}
        for term in terms:
            self._sections[term.section][term.name] = term

    def __getitem__(self, section: str) -> Mapping[str, Term]:
        return self._sections[section]

    @property
    def terms(self) -> list[Term]:
        return [term for section in self._sections.values() for term in section.values()]

    def get_terms(self, section: str) -> list[Term]:
        """Return the terms of `section` that the search may use."""
        return [term for name, term in self._sections[section].items() if name not in self.excluded_names]

    def get_prior(self, name: str) -> float:
        return self._sections["priors"][name]["value"]

    def get_stop_evidence(self, tier: Term) -> float:
        """Return the evidence, in nats, above which the search ends after `tier`, or infinity."""
        return self.get_prior(tier["stop"]) if "stop" in tier.fields else inf

    def get_form_cost(self, name: str) -> float:
        """Return the cost of a form or, if no rule file has that entry, of the primitive `name`."""
        form = self._sections["forms"].get(name)
        return form.cost if form else -log(PRIMITIVES[name].prior)

    def reweight_terms(self, tier: Term) -> "Vocabulary":
        """Return a copy with the priors of the families that `tier` favours raised, and of others lowered."""
        terms, factor = self.terms, self.get_prior("favoured_family")
        factors = {
            name: factor**sign
            for field, sign in (("favours", 1), ("disfavours", -1))
            for family in tier.get(field, ())
            for name in self["families"][family]["terms"]
        }
        terms += [
            Term(name, "forms", "", {"prior": PRIMITIVES[name].prior})
            for name in factors
            if name in PRIMITIVES and name not in self["forms"]
        ]
        return Vocabulary(
            (
                replace(term, fields={**term.fields, "prior": min(1, term["prior"] * factors[term.name])})
                if term.name in factors and "prior" in term.fields
                else term
                for term in terms
            ),
            self.excluded_names,
        )

    def compute_description_length(self, rule: Rule) -> float:
        """Return the summed costs, in nats, of the terms and primitives that `rule` names."""
        names = [node.id for node in ast.walk(rule.tree) if isinstance(node, ast.Name)]
        sections = [
            self._sections[name]
            for name in ("kinds", "wholes", "extremes", "relations", "quantities", "concepts")
        ]
        costs = [section[name].cost for name in names for section in sections if name in section]
        costs += [self.get_form_cost(name) for name in names if name in PRIMITIVES]
        return sum(costs) + sum(
            -log(self.get_prior(f"{name}_rule")) for name in names[-1:] if f"{name}_rule" in self["priors"]
        )

    def get_sentence(self, name: str) -> str:
        return self._sections["sentences"][name]["says"]

    def format_sentence(self, name: str, /, **values: object) -> str:
        return fill_template(self.get_sentence(name), **values)

    def get_compiled(self, build: Callable[["Vocabulary"], T]) -> T:
        """Return `build(self)`, which is computed once."""
        if build not in self._compiled:
            self._compiled[build] = build(self)
        return self._compiled[build]


@lru_cache(maxsize=16)
def get_tier_vocabulary(vocabulary: Vocabulary, tier: Term) -> Vocabulary:
    return vocabulary.reweight_terms(tier) if {"favours", "disfavours"} & tier.fields.keys() else vocabulary


def fill_template(template: str, /, **values: object) -> str:
    """Put `values` into the {slots} of `template`. Unlike `str.format`, this cannot reach attributes."""
    return _compile_template(template, *values) % values


@lru_cache(maxsize=1024)
def _compile_template(template: str, *slots: str) -> str:
    template = template.replace("%", "%%")
    for slot in slots:
        template = template.replace(f"{{{slot}}}", f"%({slot})s")
    return template
