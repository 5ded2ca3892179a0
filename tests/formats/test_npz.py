from io import BytesIO

import numpy as np
import pytest

from imagery_solver import InputError, load
from imagery_solver.generate.matrix import generate_raven

PANELS = np.array(generate_raven(2, "center_single").panels)


def load_array(image):
    np.savez(file := BytesIO(), image=image)
    return load(file.getvalue())


@pytest.mark.parametrize(
    "image",
    [PANELS.reshape(160, 160, 16), np.stack(PANELS, axis=-1), np.insert(PANELS, 8, 255, axis=0)],
    ids=["PGM order", "panel axis last", "blank ninth cell"],
)
def test_each_layout_gives_original_panels(image):
    problem = load_array(image)
    assert np.array_equal([*problem.context, *problem.choices], PANELS)


def test_seventeen_panels_without_placeholder_raise():
    with pytest.raises(InputError, match="17 panels"):
        load_array(np.insert(PANELS, 8, PANELS[0], axis=0))
