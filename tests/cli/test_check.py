import json
import shutil

import cv2
import pytest
from click.testing import CliRunner

from benchmarks.sketching import RENDERERS
from imagery_solver.cli.main import main
from imagery_solver.resources import shipped
from tests.support.bongard_problems import draw_problem


@pytest.fixture(scope="module")
def problem_directory(tmp_path_factory):
    problem_directory = tmp_path_factory.mktemp("problem")
    problem = draw_problem("even_number", RENDERERS["small and thin"])
    for side, panels in (("left", problem.positives), ("right", problem.negatives)):
        for number, panel in enumerate(panels):
            cv2.imwrite(str(problem_directory / f"{side}_{number}.png"), panel)
    return str(problem_directory)


def run_check(*arguments):
    return CliRunner().invoke(main, ["check", *map(str, arguments)])


def test_check_prints_a_result_for_each_panel(problem_directory):
    result = run_check(problem_directory, "--rule", "some(dot)")
    rows = [line.split()[:4] for line in result.stdout.splitlines() if line.startswith("  ")]
    assert result.exit_code == 0
    assert rows[0] == ["left", "1", "holds", "ok"] and rows[11] == ["right", "6", "holds", "WRONG"]


def test_check_json_evaluates_a_user_concept(problem_directory, tmp_path):
    (tmp_path / "my.yaml").write_text(
        "format: 1\nconcepts: {spot: {of: drawn, means: solid and small, says: spotty}}"
    )
    result = json.loads(
        run_check(
            problem_directory, "--rule", "even(count(spot))", "--rules", tmp_path / "my.yaml", "--json"
        ).stdout
    )
    assert result["confident"]
    assert [panel["holds"] for panel in result["clauses"][0]["panels"]] == [True] * 6 + [False] * 6


@pytest.mark.parametrize("rule", ["some(", "some(dots)", "__import__('os')", "", "some(dot).x"])
def test_invalid_rule_exits_2_with_one_line(problem_directory, rule):
    result = run_check(problem_directory, "--rule", rule)
    assert result.exit_code == 2
    assert len(result.stderr.splitlines()) == 1


def test_outlier_example_is_not_matched_with_itself(tmp_path):
    shutil.copytree(shipped("data") / "samples" / "logo", tmp_path, dirs_exist_ok=True)
    (tmp_path / "0" / "2.png").replace(tmp_path / "1" / "2.png")
    shutil.copyfile(tmp_path / "0" / "1.png", tmp_path / "0" / "2.png")
    [clause] = json.loads(run_check(tmp_path, "--rule", "same_figures and same_styles", "--json").stdout)[
        "clauses"
    ]
    assert [panel["panel"] for panel in clause["panels"] if not panel["fits"]] == ["left 3"]
