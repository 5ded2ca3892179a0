import json
from dataclasses import FrozenInstanceError

import pytest

from imagery_solver import perceive
from tests.support.designed_matrices import BLUE, PANEL_SIZE, RED, make_figure, render_panel


@pytest.fixture(scope="module")
def scene():
    figures = [make_figure("triangle", 0.25, -0.2, fill=RED), make_figure("circle", 0.1, 0.3, fill=BLUE)]
    return perceive(render_panel(figures, is_colour=True))


def test_figures_have_a_kind_a_colour_and_measurements(scene):
    assert [(each.kind, each.colour) for each in scene.figures] == [("triangle", "red"), ("circle", "blue")]
    assert scene.figures[0].sides == 3 and not scene.strokes
    assert scene.figures[1].outline.centroid.x == pytest.approx(0.8 * PANEL_SIZE, abs=1.5)


def test_scene_is_immutable(scene):
    with pytest.raises(FrozenInstanceError):
        scene.figures[0].kind = "square"
    with pytest.raises(TypeError):
        scene.figures[0].measurements["sides"] = 4


def test_scene_converts_to_strict_json(scene):
    assert json.loads(json.dumps(scene.as_dict(), allow_nan=False))["figures"][1]["colour"] == "blue"
