"""The commands `solve` and `demo`, and what all commands share."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from imagery_solver import load
from imagery_solver.cli.main import COMMANDS, main
from imagery_solver.resources import shipped
from tests.support.sheet_layouts import Style, render_matrix_sheet

SAMPLES = shipped("data") / "samples"
RAVEN = SAMPLES / "raven.npz"
ANSWER = int(np.load(RAVEN)["target"])


def run_command(*arguments, **options):
    return CliRunner().invoke(main, [str(word) for word in arguments], **options)


def list_imports(*arguments):
    """Return the modules that a new process loads for a command."""
    program = (
        "import sys; from imagery_solver.cli.main import main;"
        "main(sys.argv[1:], standalone_mode=False); print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True, check=True
    )
    return set(done.stderr.split())


def test_solve_counts_from_one_in_text_and_zero_in_json():
    assert f"Choice {ANSWER + 1} of 8, counting from 1 (confident" in run_command("solve", RAVEN).stdout
    result = json.loads(run_command("solve", "-", "--json", input=RAVEN.read_bytes()).stdout)
    assert result["answer"] == ANSWER and result["confident"] and len(result["probabilities"]) == 8
    assert result["rule"] and result["explanation"]


def test_solve_json_includes_labels_and_notes():
    result = json.loads(run_command("solve", SAMPLES / "bongard.png", "--json").stdout)
    assert result["labels"] == [True, False] and "queries" in result["notes"][0]


def test_choices_option_consumes_following_paths(tmp_path):
    problem = load(RAVEN)
    render_matrix_sheet(problem.context, [], 3, Style()).save(tmp_path / "matrix.png")
    files = [tmp_path / f"{8 - n}.png" for n in range(8)]
    for file, choice in zip(files, problem.choices):
        Image.fromarray(choice).save(file)
    result = run_command("solve", tmp_path / "matrix.png", "--choices", *files, "--json")
    assert json.loads(result.stdout)["answer"] == ANSWER


def test_solve_writes_drawing_and_report(tmp_path):
    drawing, report = tmp_path / "new" / "answer.png", tmp_path / "why.html"
    result = run_command("solve", SAMPLES / "matrix.png", "--json", "--draw", drawing, "--report", report)
    assert json.loads(result.stdout)["answer"] == 4
    assert np.asarray(Image.open(drawing)).min() < 50
    assert "Choices are numbered along the rows" in report.read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent\x1b[2J\n.png"], r"absent\x1b[2J\n.png: No such file"),
        ([RAVEN, "--grid", "big"], "rows x columns"),
        ([RAVEN, "--choices", RAVEN], "whole problem"),
        ([RAVEN, "--report", "why.docx"], ".html"),
        ([RAVEN, "--rules", "absent.yaml"], "absent.yaml"),
        ([RAVEN, "--draw", RAVEN / "answer.png"], "cannot write"),
        ([SAMPLES / "bongard.png", "--draw", "answer.png"], "goes with a matrix"),
    ],
)
def test_solve_exits_2_with_one_line_on_bad_input(arguments, cause):
    result = run_command("solve", *arguments)
    assert result.exit_code == 2 and cause in result.stderr and result.stderr.count("\n") == 1


def test_solve_rejects_output_that_replaces_input(tmp_path):
    sheet = shutil.copy(SAMPLES / "matrix.png", tmp_path)
    directory = shutil.copytree(SAMPLES / "logo", tmp_path / "logo")
    assert run_command("solve", sheet, "--report", sheet).exit_code == 2
    assert run_command("solve", directory, "--report", directory / "1" / "0.png").exit_code == 2
    assert (tmp_path / "matrix.png").read_bytes() == (SAMPLES / "matrix.png").read_bytes()


def test_solve_rejects_output_that_becomes_input(tmp_path):
    problem, panels, sheet = load(RAVEN), tmp_path / "panels", tmp_path / "sheet"
    panels.mkdir()
    for name, panel in zip("ABCDEFGH12345678", (*problem.context, *problem.choices)):
        Image.fromarray(panel).save(panels / f"{name}.png")
    first, again = (run_command("solve", panels, "--json", "--draw", panels / "answer.png") for _ in range(2))
    assert json.loads(first.stdout)["answer"] == json.loads(again.stdout)["answer"] == ANSWER
    assert run_command("solve", panels, "--draw", panels / "9.png").exit_code == 2
    sheet.mkdir()
    shutil.copy(SAMPLES / "matrix.png", sheet)
    assert "write it elsewhere" in run_command("solve", sheet, "--report", sheet / "why.png").stderr
    assert [path.name for path in sheet.iterdir()] == ["matrix.png"]


def test_solve_escapes_unencodable_names(tmp_path):
    for n, panel in enumerate(load(RAVEN).context):
        Image.fromarray(panel).save(tmp_path / f"図{n}.png")
    result = CliRunner("cp1252").invoke(main, ["solve", str(tmp_path), "--grid", "3x3"])
    assert result.exit_code == 0 and r"\u56f30.png" in result.stdout


def test_demo_solves_and_copies_samples(tmp_path):
    result = run_command("demo", "--out", tmp_path)
    answers = [line for line in result.stdout.splitlines() if line.startswith("Answer")]
    expected = [f"Choice {ANSWER + 1} of 8", "Choice 5 of 6", *["Query 1 goes left, query 2 goes right"] * 2]
    assert len(answers) == 4 and all(e in a and "(confident" in a for e, a in zip(expected, answers))
    assert len(list(tmp_path.glob("*-report.html"))) == 4 and len(load(tmp_path / "logo").queries) == 2
    (tmp_path / "matrix.png").write_text("somebody's own")
    assert run_command("demo", "--out", tmp_path).exit_code == 2


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example(name):
    assert f"imagery-solver {name}" in run_command(name, "--help").stdout


def test_help_and_npz_skip_slow_imports():
    assert not list_imports("--help") & {"numpy", "cv2", "PIL", "yaml", "rich", "jinja2"}
    slow = {"numba", "skimage", "scipy.stats", "scipy.optimize", "jinja2", "rich", "PIL"}
    assert not list_imports("solve", str(RAVEN)) & slow
