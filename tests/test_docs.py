import re
import subprocess
import sys
from pathlib import Path

import pytest

from imagery_solver import check, load

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def extract_examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if extract_examples(page)], ids=lambda page: page.name
)
def test_python_examples_run(page, tmp_path):
    # Use a subprocess, since an example may register a measurement.
    script = tmp_path / "examples.py"
    script.write_text("\n".join(extract_examples(page)), encoding="utf-8")
    run = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_link_targets_exist(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_vocabulary_page_matches_generated_markdown():
    # Use a subprocess, since other tests register measurements.
    command = [sys.executable, "-m", "imagery_solver", "rules", "--markdown"]
    expected = subprocess.run(command, capture_output=True, text=True, check=True, cwd=ROOT).stdout
    assert expected == (ROOT / "docs" / "vocabulary.md").read_text()


def test_every_statement_in_the_manual_can_be_checked():
    page = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
    statements = re.findall(r"^\| `(.*?)`", page.split("## Statements")[1].split("\n## ")[0], re.MULTILINE)
    problem = load(ROOT / "data" / "samples" / "bongard.png")
    assert len(statements) > 10
    for statement in statements:
        assert len(check(problem, statement).details.findings[0].holds) == 12
