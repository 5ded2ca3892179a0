import numpy as np
import pytest

from imagery_solver.imagery.morphology import (
    close_mask,
    dilate_mask,
    erode_mask,
    make_disc_kernel,
    make_square_kernel,
    open_mask,
)


@pytest.mark.parametrize("operation", [dilate_mask, erode_mask, open_mask, close_mask])
@pytest.mark.parametrize("kernel", [make_square_kernel(3), make_disc_kernel(9)], ids=["square", "disc"])
def test_stack_result_equals_per_mask_results(operation, kernel):
    rng, masks = np.random.default_rng(0), np.zeros((30, 48, 48), bool)
    for mask in masks[1:]:
        for x, y, width, height in rng.integers(0, 30, (2, 4)):
            mask[y : y + height, x : x + width] = True
    assert np.array_equal(operation(masks, kernel), [operation(mask, kernel) for mask in masks])
