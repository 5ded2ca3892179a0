import json

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from imagery_solver.cli.main import main
from imagery_solver.generate.logo.drawing import draw_strokes
from imagery_solver.generate.logo.programs import Action, Pose, run_program


def run_describe(*arguments):
    return CliRunner().invoke(main, ["describe", *map(str, arguments)])


@pytest.fixture
def sector(tmp_path):
    program = [Action(1, style="squares"), Action(1, 90, 90), Action(1, 90, style="zigzag")]
    cv2.imwrite(str(tmp_path / "sector.png"), draw_strokes(run_program(program, Pose(orientation=20))))
    return tmp_path / "sector.png"


def test_pen_drawing_is_printed_as_a_program_with_concepts(sector, tmp_path):
    result = run_describe(sector, "--overlay", tmp_path / "overlay.png")
    assert "1 figure in 3 strokes" in result.stdout and "(has_sector)" in result.stdout
    assert "radius 13" in result.stdout
    assert np.ptp(cv2.imread(str(tmp_path / "overlay.png")), axis=2).max() > 100  # there is colour


def test_json_lists_strokes_and_concepts(sector):
    [figure] = json.loads(run_describe(sector, "--json").stdout)["figures"]
    kinds = {(stroke["kind"], stroke["style"]) for stroke in figure["strokes"]}
    assert kinds == {("line", "squares"), ("arc", "plain"), ("line", "zigzag")}
    assert (figure["concepts"]["has_sector"], figure["concepts"]["has_triangle"]) == (1, 0)


@pytest.mark.parametrize("disc_count", [0, 2])
def test_other_images_are_described_as_scenes(tmp_path, disc_count):
    image = np.full((200, 200), 255, np.uint8)
    for disc in range(disc_count):
        cv2.circle(image, (50 + 90 * disc, 100), 30, 0, cv2.FILLED)
    cv2.imwrite(str(tmp_path / "discs.png"), image)
    description = json.loads(run_describe(tmp_path / "discs.png", "--json").stdout)
    assert description["reading"] == "scene"
    assert ["circle" in figure["concepts"] for figure in description["figures"]] == [True] * disc_count


def test_invalid_arguments_exit_2_and_preserve_the_image(sector, tmp_path):
    before = sector.read_bytes()
    for arguments in (
        [tmp_path / "absent.png"],
        [sector, "--overlay", sector],
        [sector, "--overlay", "x.txt"],
    ):
        result = run_describe(*arguments)
        assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert sector.read_bytes() == before
