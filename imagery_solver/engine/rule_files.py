"""Reading rule files: the built-in ones, and those that a user adds."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import cycle
from keyword import iskeyword
from math import isfinite
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from ..errors import InputError
from ..limits import MAX_RULE_FILE_BYTES, MAX_RULE_FILE_DEPTH
from ..predicates.registry import USER_SUBJECTS
from ..resources import shipped
from .schema import FORMAT_VERSION, POSITIVE_FIELDS, SECTIONS
from .vocabulary import Term, Vocabulary

# The base loader keeps every scalar as text, so `no`, `on` and `1e-3` are whatever the schema says.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
RuleFiles = Iterable[str | PathLike[str]] | str | PathLike[str] | None
DEFAULT_STEP, DEFAULT_ATTRIBUTE_FIELDS = 0.05, {"levels": 4, "free": 0.3}  # of a measurement without terms
RETIRED_PRIORS = ("odds_to_call_free",)
SHADOWING_SECTIONS = ("quantities", "relations", "concepts", "extremes")


def list_rule_paths(rules: RuleFiles) -> list[str | PathLike[str]]:
    return [rules] if isinstance(rules, str | PathLike) else list(rules or ())


def load_vocabulary(paths: Iterable[str | PathLike[str]] = ()) -> Vocabulary:
    """Return the built-in vocabulary, extended by the rule files at `paths`."""
    files = tuple((str(path), _read_rule_file(Path(path))) for path in paths)
    vocabulary = _extend_builtin(files) if files else _load_builtin()
    return _add_user_measurements(vocabulary, tuple(USER_SUBJECTS.items())) if USER_SUBJECTS else vocabulary


@lru_cache(maxsize=8)
def _add_user_measurements(vocabulary: Vocabulary, subjects: tuple[tuple[str, str], ...]) -> Vocabulary:
    """Add a quantity and an attribute for each (name, subject type) of `subjects` that no term uses."""
    used = {name for term in vocabulary.terms for name in (term.name, *term.names)}
    object_subjects = {subject for kind in vocabulary["kinds"].values() for subject in kind["are"]}
    terms = [
        Term(name, section, "Python", fields, is_builtin=False)
        for name, subject in subjects
        if name not in used and subject in object_subjects
        for words in [name.replace("_", " ")]
        for section, fields in (
            ("quantities", {"of": subject, "says": words, "step": DEFAULT_STEP}),
            ("attributes", {"noun": words, **DEFAULT_ATTRIBUTE_FIELDS}),
        )
    ]
    return Vocabulary([*vocabulary.terms, *terms])


@cache
def _load_builtin() -> Vocabulary:
    paths = sorted(shipped("rules").glob("*.yaml"))
    return Vocabulary(
        term for path in paths for term in _parse_terms(f"rules/{path.name}", path.read_bytes())
    )


@lru_cache(maxsize=8)
def _extend_builtin(files: tuple[tuple[str, bytes], ...]) -> Vocabulary:
    for source, content in files:
        _validate_structure(source, content)
    added = [
        replace(term, is_builtin=False) for source, content in files for term in _parse_terms(source, content)
    ]
    vocabulary = Vocabulary([*_drop_shadowed(_load_builtin().terms, added), *_drop_retired(added)])
    from .validation import validate_vocabulary  # it loads every measurement

    validate_vocabulary(vocabulary, _load_builtin())
    return vocabulary


def _drop_retired(terms: list[Term]) -> list[Term]:
    """Return `terms` without the priors that no longer have an effect, and warn of those by name."""
    retired = [term for term in terms if term.section == "priors" and term.name in RETIRED_PRIORS]
    for term in retired:
        warnings.warn(f"{term.source}: the prior {term.name} no longer has an effect", stacklevel=1)
    return [term for term in terms if term not in retired]


def _drop_shadowed(builtin: list[Term], added: list[Term]) -> list[Term]:
    """Omit a built-in quantity, relation or concept whose name a user's term has in another of these
    sections.

    So a rule file keeps its meaning when a later release adds a term of the same name.
    """
    used = {name for term in builtin for name in term.names}
    names = {term.name for term in added if term.section in SHADOWING_SECTIONS} - used
    return [term for term in builtin if not (term.section in SHADOWING_SECTIONS and term.name in names)]


def _read_rule_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_RULE_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > MAX_RULE_FILE_BYTES:
        raise InputError(f"{path}: a rule file may have at most {MAX_RULE_FILE_BYTES:,} bytes")
    return content


def _validate_structure(source: str, content: bytes) -> None:
    """Refuse aliases and deep nesting before anything is built, and a key that would hide another."""
    # Each open collection's keys so far, and whether each of its nodes is a key.
    open_collections: list[tuple[set[str], Iterator[bool]]] = []
    try:
        for event in yaml.parse(content, _LOADER):
            where = f"{source}: line {event.start_mark.line + 1 if event.start_mark else 1}"
            if isinstance(event, yaml.AliasEvent):
                raise InputError(f"{where}: a rule file may not use aliases (*name)")
            if isinstance(event, yaml.NodeEvent) and open_collections and next(open_collections[-1][1]):
                keys, text = open_collections[-1][0], getattr(event, "value", "")
                if text in keys:
                    raise InputError(f"{where}: {text!r} is given twice")
                keys.add(text)
            if isinstance(event, yaml.CollectionStartEvent):
                open_collections.append((set(), cycle((isinstance(event, yaml.MappingStartEvent), False))))
            elif isinstance(event, yaml.CollectionEndEvent):
                open_collections.pop()
            if len(open_collections) > MAX_RULE_FILE_DEPTH:
                raise InputError(f"{where}: a rule file may nest at most {MAX_RULE_FILE_DEPTH} deep")
        yaml.load(content, _LOADER)
    except yaml.YAMLError as error:
        cause = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
        raise InputError(f"{source}: not valid YAML: {cause}") from None


def _parse_terms(source: str, content: bytes) -> list[Term]:
    document = yaml.load(content, _LOADER)
    if not isinstance(document, dict) or "format" not in document:
        raise InputError(f"{source}: a rule file starts with 'format: {FORMAT_VERSION}'")
    if (version := document.pop("format")) != str(FORMAT_VERSION):
        raise InputError(
            f"{source}: format {version!r} is unknown; this release reads format {FORMAT_VERSION}"
        )
    terms = []
    for section, entries in document.items():
        if section not in SECTIONS:
            raise InputError(f"{source}: unknown section {section!r}; there are {', '.join(SECTIONS)}")
        if entries and not isinstance(entries, dict):
            raise InputError(f"{source}: {section}: expected names, each with its fields")
        terms += [
            _convert_fields(Term(name, section, source, fields)) for name, fields in (entries or {}).items()
        ]
    return terms


def _convert_fields(term: Term) -> Term:
    schema = SECTIONS[term.section]
    field_types = schema.required | schema.optional
    if not term.name.isidentifier() or iskeyword(term.name):
        raise term.build_error("a name is letters, digits and underscores, and no word of the language")
    if not isinstance(term.fields, dict):
        raise term.build_error(f"expected the fields {', '.join(schema.required)}")
    if unknown := term.fields.keys() - field_types.keys():
        raise term.build_error(f"unknown field {min(unknown)!r}; there are {', '.join(field_types)}")
    if missing := schema.required.keys() - term.fields.keys():
        raise term.build_error(f"the field {min(missing)!r} is missing")
    fields = {}
    for field, text in term.fields.items():
        try:
            fields[field] = _convert_value(text, field_types[field])
        except ValueError:
            type_names = {
                float: "a number",
                int: "a whole number",
                bool: "true or false",
                list: "a list of words",
            }
            raise term.build_error(
                f"{field} should be {type_names.get(field_types[field], 'text')}"
            ) from None
    if not 0 < fields.get("prior", 1) <= 1:
        raise term.build_error("prior should be above 0 and at most 1")
    for field in (field for field in POSITIVE_FIELDS if fields.get(field, 1) <= 0):
        raise term.build_error(f"{field} should be above 0")
    return replace(term, fields=fields)


def _convert_value(text: object, field_type: type) -> Any:
    if field_type is list:
        if not isinstance(text, list) or not all(isinstance(word, str) for word in text):
            raise ValueError
        return text
    if not isinstance(text, str) or (field_type is float and not isfinite(float(text))):
        raise ValueError
    return bool(["false", "true"].index(text.lower())) if field_type is bool else field_type(text)
