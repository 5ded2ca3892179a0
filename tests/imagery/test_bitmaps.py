import numpy as np
import pytest

from imagery_solver import imagery
from imagery_solver.imagery.bitmaps import Bitmap


def draw_box(top, left, side=96):
    mask = np.zeros((side, side), bool)
    mask[top : top + 30, left : left + 30] = True
    return mask


@pytest.mark.parametrize("side", [7, 96, 201])
def test_mask_round_trips_through_bitmap(side):
    mask = np.random.default_rng(side).random((side, side)) < 0.5
    assert np.array_equal(Bitmap.of(mask).ink, mask)


@pytest.mark.parametrize(
    ("tolerant", "exact"),
    [
        (Bitmap.__or__, imagery.union),
        (Bitmap.__and__, imagery.intersection),
        (Bitmap.__sub__, imagery.difference),
        (Bitmap.__xor__, imagery.xor),
    ],
)
def test_set_operations_agree_with_the_exact_ones(tolerant, exact):
    first, second = draw_box(10, 10), draw_box(25, 20)
    assert tolerant(Bitmap.of(first), Bitmap.of(second)).misfit(Bitmap.of(exact(first, second))) < 1


def test_residual_tolerates_small_shift_but_not_missing_part():
    assert Bitmap.of(draw_box(10, 10)).misfit(Bitmap.of(draw_box(11, 11))) < 1
    assert Bitmap.of(draw_box(10, 10)).misfit(Bitmap.of(draw_box(10, 10) | draw_box(90, 90))) > 3


def test_neighbourhood_does_not_wrap_across_rows():
    left, right = np.zeros((2, 96, 96), bool)
    left[:, 0] = right[:, -1] = True
    assert (Bitmap.of(left) & Bitmap.of(right)).area == 0
