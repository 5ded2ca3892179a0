import json

import pytest
from click.testing import CliRunner

from imagery_solver.cli.main import main
from imagery_solver.engine.rule_files import load_vocabulary


def run_rules(*arguments):
    return CliRunner().invoke(main, ["rules", *map(str, arguments)])


def test_builtin_vocabulary_is_valid():
    result = run_rules()
    assert result.exit_code == 0
    assert "triangle (shape)" in result.stdout and "The vocabulary is valid" in result.stdout


def test_markdown_lists_priors_and_sentences_only_on_request():
    page = run_rules("--markdown").stdout
    on_request = {name: run_rules("--markdown", "--section", name).stdout for name in ("priors", "sentences")}
    assert "## priors" not in page and "## sentences" not in page
    assert all(f"| `{term.name}` |" in on_request.get(term.section, page) for term in load_vocabulary().terms)


def test_section_option_selects_one_section():
    assert list(json.loads(run_rules("--section", "Forms", "--json").stdout)) == ["forms"]
    assert run_rules("--section", "nouns").exit_code == 2


def test_rule_file_is_validated_and_its_terms_are_listed(tmp_path):
    path = tmp_path / "my.yaml"
    path.write_text("format: 1\nconcepts: {blob: {of: drawn, means: solid and curved, says: blobby}}")
    listed = json.loads(run_rules(path, "--json").stdout)
    assert [entry["name"] for entry in listed["concepts"]] == ["blob"]
    path.write_text("format: 1\nconcepts: {blob: {of: drawn, means: solid and curvy, says: blobby}}")
    result = run_rules(path)
    assert result.exit_code == 2 and "blob: unknown name 'curvy'" in result.stderr


@pytest.mark.parametrize(
    ("section", "fields", "message"),
    [
        ("concepts", "of: drawing, means: triangle, says: x", "drawings, which have no 'triangle'"),
        ("line_relations", "over: [words], c: a, prior: 0.1, says: x", "over: unknown domain 'words'"),
        ("attributes", "noun: x, levels: 3, free: 0.1", "no measurement has this name"),
        ("attributes", "noun: x, levels: 3, free: 0", "free should be above 0"),
        (
            "line_relations",
            "over: [name], c: a * b, prior: 0.1, says: x",
            "categories are only similar or not",
        ),
        ("line_relations", "over: [number], c: a * size, prior: 0.1, says: x", "a relation speaks of cells"),
        ("layers", "where: is_convex, says: x", "a figure has no 'is_convex'"),
        ("layers", "says: x", "say `where` its figures are"),
        ("moves", "prior: 0.1, says: x", "only the built-in moves are used"),
        ("concepts", "of: shap, means: convex, says: x", "unknown subject 'shap'"),
    ],
)
def test_invalid_term_exits_with_status_2(tmp_path, section, fields, message):
    (tmp_path / "my.yaml").write_text(f"format: 1\n{section}: {{mine: {{{fields}}}}}")
    result = run_rules(tmp_path / "my.yaml")
    assert result.exit_code == 2 and "mine: " in result.stderr and message in result.stderr
