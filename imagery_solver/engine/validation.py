"""Validation of a vocabulary's terms against each other. Every user's rule file is validated when loaded."""

import ast
from collections.abc import Collection, Iterator
from graphlib import CycleError, TopologicalSorter

import numpy as np

from ..errors import InputError
from ..perception.segmentation.components import build_loop_figure
from ..predicates.primitives import PRIMITIVES
from ..predicates.registry import find_measurement, list_measurements
from .attribute_features import LAYER_SUBJECTS, is_figure_measurement
from .constraints import ROLE_ORDERS
from .domains import RELATION_FUNCTIONS
from .enumeration import SEGMENTATIONS
from .evaluator import NAMED_SECTIONS
from .features import DOMAIN_BUILDERS
from .layers import build_figure_table, select_layer_members
from .parser import Rule
from .schema import SECTIONS
from .tables import DEFAULT_KIND, PAIR_SUBJECT, list_subjects
from .vocabulary import Term, Vocabulary, fill_template

# Python gives these their meaning, so a rule file can reword or reweigh an entry, but not add one.
CLOSED_SECTIONS = ("directions", "moves", "forms", "sentences")
DIVISOR_PRIORS = ("restated_costs", "untested_relation")
TEST_CONTOUR = np.array([[20, 20], [20, 60], [60, 60], [60, 20]], np.float32)


def validate_vocabulary(vocabulary: Vocabulary, builtin: Vocabulary) -> None:
    """Raise InputError for the first term that would stop a solver, or mislead it."""
    _validate_names(vocabulary)
    for terms in (vocabulary["concepts"], vocabulary["relations"]):
        try:
            TopologicalSorter({name: term.names for name, term in terms.items()}).prepare()
        except CycleError as error:
            cycle = error.args[1]
            raise terms[cycle[0]].build_error(f"defined by itself ({' <- '.join(cycle)})") from None
    _validate_priors(vocabulary, builtin)
    _validate_object_terms(vocabulary)
    for relation in vocabulary["line_relations"].values():
        _validate_line_relation(relation)
    for layer in vocabulary["layers"].values():
        _validate_layer(layer, vocabulary)
    for tier in vocabulary["tiers"].values():
        _validate_tier(tier, vocabulary)


def find_unused_terms(vocabulary: Vocabulary, builtin: Vocabulary) -> Iterator[InputError]:
    """Yield an error for each term that does no harm, but that no solver will ever use."""
    for section in CLOSED_SECTIONS:
        for name, term in vocabulary[section].items():
            if name not in builtin[section] and not (section == "forms" and name in PRIMITIVES):
                yield term.build_error(f"only the built-in {section} are used, and none has this name")
    for name, attribute in vocabulary["attributes"].items():
        if not (find_measurement(name, LAYER_SUBJECTS) or is_figure_measurement(name, vocabulary)):
            yield attribute.build_error("no measurement has this name, so delete the entry")
        for other in {*attribute.get("implied_by", ()), *attribute.get("covered_by", ())} - vocabulary[
            "attributes"
        ].keys():
            yield attribute.build_error(f"there is no attribute {other!r}")
    for name, layer in vocabulary["layers"].items():
        if "where" not in layer.fields and name not in builtin["layers"]:
            yield layer.build_error("say `where` its figures are")
        if "where" in layer.fields and "{" in fill_template(layer["says"], figures=""):
            yield layer.build_error("the only slot in what it `says` is {figures}")


def _validate_names(vocabulary: Vocabulary) -> None:
    known = {entry.name for entry in list_measurements()} | {term.name for term in vocabulary.terms}
    for term in vocabulary.terms:
        try:
            unknown = term.names - known - SECTIONS[term.section].variables
        except InputError as error:
            raise term.build_error(error) from None
        if unknown:
            raise term.build_error(f"unknown name {min(unknown)!r}")


def _validate_priors(vocabulary: Vocabulary, builtin: Vocabulary) -> None:
    for name, term in vocabulary["priors"].items():
        if not (default := builtin["priors"].get(name)):
            raise term.build_error("no solver or rule uses a prior of this name")
        if "unit" not in default.fields and 0 < default["value"] < 1 and not 0 < term["value"] < 1:
            raise term.build_error(f"value should be between 0 and 1, not {term['value']:g}")
        if name in DIVISOR_PRIORS and term["value"] <= 0:
            raise term.build_error(f"value should be above 0, not {term['value']:g}")


def _validate_object_terms(vocabulary: Vocabulary) -> None:
    subjects = list_subjects(vocabulary)
    terms_by_name: dict[str, Term] = {}
    for term in (term for section in NAMED_SECTIONS for term in vocabulary[section].values()):
        if (other := terms_by_name.setdefault(term.name, term)) is not term:
            own, builtin = (other, term) if term.is_builtin else (term, other)
            raise own.build_error(f"the name is taken by one of the {builtin.section}")
        if term.section in ("kinds", "wholes"):
            _validate_kind(term, vocabulary)
        elif term.section == "quantities" and term["of"] == PAIR_SUBJECT:
            if not find_measurement(term.name, [PAIR_SUBJECT]) or term.get("to") not in subjects:
                raise term.build_error(
                    'expected a measurement(of="pair"), and the subject of its objects under `to`'
                )
        else:
            _validate_subjects(term, vocabulary, subjects)


def _validate_kind(term: Term, vocabulary: Vocabulary) -> None:
    subjects = ["scene", "panel"] if term.section == "kinds" else ["set"]
    if not find_measurement(term.name, subjects):
        raise term.build_error(f'no measurement(of="{subjects[0]}") has this name')
    for name in [*term.get("meets", ()), *term.get("from", ())]:
        if name not in vocabulary["kinds"] and name not in vocabulary["wholes"]:
            raise term.build_error(f"unknown kind {name!r}")


def _validate_subjects(term: Term, vocabulary: Vocabulary, subjects: Collection[str]) -> None:
    """Require that every kind to which `term` applies has every name that it uses."""
    own_subjects = {term["of"], term.get("to", term["of"])}
    if unknown := own_subjects - set(subjects):
        raise term.build_error(f"unknown subject {min(unknown)!r}; there are {', '.join(sorted(subjects))}")
    names = (
        {term.name} if term.section == "quantities" else set(term.names - SECTIONS[term.section].variables)
    )
    if term.section == "relations":
        names = {
            name
            for name in names - vocabulary["relations"].keys()
            if not find_measurement(name, [PAIR_SUBJECT])
        }
    for kind in (*vocabulary["kinds"].values(), *vocabulary["wholes"].values()):
        if own_subjects.intersection(kind["are"]) and (
            unknown := {n for n in names if not _has_column(kind, n, vocabulary)}
        ):
            raise term.build_error(f"it would apply to {kind.name}, which have no {min(unknown)!r}")


def _has_column(kind: Term, name: str, vocabulary: Vocabulary) -> bool:
    concept = vocabulary["concepts"].get(name)
    return bool((concept and concept["of"] in kind["are"]) or find_measurement(name, kind["are"]))


def _validate_line_relation(relation: Term) -> None:
    if unknown := set(relation["over"]) - DOMAIN_BUILDERS.keys():
        raise relation.build_error(
            f"over: unknown domain {min(unknown)!r}; there are {', '.join(DOMAIN_BUILDERS)}"
        )
    for field in ("ways", "first_ways"):
        if field in relation.fields and (
            len(relation[field]) != 3 or not all(map(str.isdecimal, relation[field]))
        ):
            raise relation.build_error(f"{field} should be three whole numbers")
    if unknown := set(relation.get("orders", ())) - ROLE_ORDERS.keys():
        raise relation.build_error(f"orders: expected first or second, not {min(unknown)!r}")
    if not {"c", "each"} & relation.fields.keys():
        raise relation.build_error("the field 'c' is missing")
    if foreign := relation.names - SECTIONS["line_relations"].variables:
        raise relation.build_error(f"a relation speaks of cells, and {min(foreign)!r} is none")
    nodes = [
        node for rule in relation.fields.values() if isinstance(rule, Rule) for node in ast.walk(rule.tree)
    ]
    called = {ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)}
    if unknown := called - RELATION_FUNCTIONS.keys():
        raise relation.build_error(
            f"{min(unknown)!r} is not a function; there are {', '.join(RELATION_FUNCTIONS)}"
        )
    if "name" in relation["over"] and not all(
        isinstance(node, ast.Call | ast.Name | ast.Load) for node in nodes
    ):
        raise relation.build_error(
            "categories are only similar or not, so there is no arithmetic over `name`"
        )


def _validate_layer(layer: Term, vocabulary: Vocabulary) -> None:
    for name in sorted(layer.names - SECTIONS["layers"].variables):
        if not _has_column(vocabulary["kinds"][DEFAULT_KIND], name, vocabulary):
            raise layer.build_error(f"a figure has no {name!r}")
    if "where" in layer.fields and not layer.is_builtin:
        select_layer_members(layer, build_figure_table([[build_loop_figure(TEST_CONTOUR, 1)]], vocabulary))


def _validate_tier(tier: Term, vocabulary: Vocabulary) -> None:
    allowed = {
        "segmentations": SEGMENTATIONS,
        "puzzles": {"matrix", "bongard", "odd"},
        "constraints": {"common", "rare"},
        "stop": vocabulary["priors"].keys(),
        "kinds": vocabulary["kinds"].keys(),
        "favours": vocabulary["families"].keys(),
        "disfavours": vocabulary["families"].keys(),
    }
    for field, options in allowed.items():
        values = tier.get(field, [])
        if unknown := set([values] if isinstance(values, str) else values) - options:
            raise tier.build_error(f"{field}: unknown value {min(unknown)!r}")
