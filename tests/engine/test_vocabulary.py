from pathlib import Path

import pytest

from imagery_solver import InputError, load, solve
from imagery_solver.engine.rule_files import MAX_RULE_FILE_BYTES, load_vocabulary
from imagery_solver.engine.validation import find_unused_terms, validate_vocabulary
from imagery_solver.engine.vocabulary import fill_template
from imagery_solver.resources import shipped


def load_rule_text(tmp_path, text):
    path = tmp_path / "mine.yaml"
    path.write_text(text)
    return load_vocabulary([path])


def format_concept(name, means):
    return f"  {name}: {{of: drawing, means: {means}, says: is odd}}\n"


def test_builtin_rules_are_valid():
    validate_vocabulary(load_vocabulary(), load_vocabulary())
    assert not list(find_unused_terms(load_vocabulary(), load_vocabulary()))
    assert "constant" in load_vocabulary()["line_relations"]


def test_scalars_are_converted_by_schema(tmp_path):
    vocabulary = load_rule_text(tmp_path, "format: 1\npriors:\n  cell_slip: {value: 1e-3, why: no}\n")
    assert vocabulary.get_prior("cell_slip") == 0.001
    assert vocabulary["priors"]["cell_slip"]["why"] == "no"
    assert load_vocabulary().get_prior("cell_slip") != 0.001


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("concepts: {}", "starts with 'format: 1'"),
        ("format: 2", "format '2' is unknown"),
        ("format: 1\nconcept: {}", "unknown section 'concept'"),
        ("format: 1\nconcepts: [", "not valid YAML"),
        ("format: 1\nconcepts:\n  odd: {of: drawing, says: x}", "odd: the field 'means' is missing"),
        ("format: 1\npriors:\n  odd: {value: much, why: x}", "odd: value should be a number"),
        ("format: 1\nconcepts:\n" + format_concept("odd", "is_convx"), "odd: unknown name 'is_convx'"),
        (
            "format: 1\nconcepts:\n" + format_concept("odd", "is_convex.real"),
            "odd: 'is_convex.real' is not part",
        ),
        (
            "format: 1\nconcepts:\n"
            + format_concept("even_more", "queer")
            + format_concept("queer", "even_more"),
            "defined by itself",
        ),
        ("format: 1\nconcepts:\n" + format_concept("odd", "is_convex") * 2, "line 4: 'odd' is given twice"),
        ("format: 1\npriors:\n  cel_slip: {value: 0.1, why: x}", "cel_slip: no solver or rule uses"),
        ("format: 1\npriors:\n  cell_slip: {value: 0, why: x}", "cell_slip: value should be between 0 and 1"),
        ("format: &one 1\npriors: *one", "may not use aliases"),
        ("format: 1\npriors: " + "[" * 50 + "]" * 50, "may nest at most"),
        ("#" * (MAX_RULE_FILE_BYTES + 1), "at most 1,000,000 bytes"),
    ],
    ids=lambda text: text[-30:],
)
def test_invalid_file_error_names_file_term_and_cause(tmp_path, text, cause):
    with pytest.raises(InputError) as raised:
        load_rule_text(tmp_path, text)
    assert "mine.yaml" in str(raised.value)
    assert cause in str(raised.value)
    assert "\n" not in str(raised.value)


def test_template_cannot_access_attributes():
    assert fill_template("{it} {it.__class__}", it="x") == "x {it.__class__}"


def test_format_1_file_loads_every_term():
    stored = Path(__file__).with_name("format_1.yaml")
    vocabulary = load_vocabulary([stored])
    assert sum(not term.is_builtin for term in vocabulary.terms) == 16
    assert ["newcomers" in str(error) for error in find_unused_terms(vocabulary, load_vocabulary())] == [True]
    solution = solve(load(shipped("data") / "samples" / "raven.npz"), rules=stored)
    assert solution.explanation.startswith("Take 5 of 8. Across: the figures' number in the third is the sum")


def test_copies_of_builtin_files_are_valid_user_files():
    vocabulary = load_vocabulary(sorted(shipped("rules").glob("*.yaml")))
    assert not any(term.is_builtin for term in vocabulary.terms)
