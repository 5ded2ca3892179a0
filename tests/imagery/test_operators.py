"""The image operators, compared with their SciPy and scikit-image equivalents."""

import subprocess
import sys

import cv2
import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import distance
from skimage import metrics, registration, transform

from imagery_solver import InputError, imagery
from imagery_solver.imagery import Affine

BLANK = np.zeros((40, 50), bool)


def make_random_masks(seed):
    return np.random.default_rng(seed).random((2, 40, 50)) < 0.05


def draw_flag(filled=True):
    image = np.zeros((200, 200), np.uint8)
    corners = np.array([[70, 60], [135, 75], [95, 100], [100, 140], [72, 135]])
    cv2.drawContours(image, [corners], 0, 1, cv2.FILLED if filled else 2)
    return image > 0


def test_set_operations_equal_logical_operators():
    a, b = make_random_masks(0)
    expected = {
        imagery.union: a | b,
        imagery.intersection: a & b,
        imagery.difference: a & ~b,
        imagery.xor: a ^ b,
    }
    for operation, result in expected.items():
        assert operation(a, b).dtype == bool
        assert np.array_equal(operation(a, b), result)
        assert np.array_equal(operation(a.astype(float), b), result)


@pytest.mark.parametrize("seed", range(3))
def test_similarities_agree_with_scipy_and_skimage(seed):
    a, b = make_random_masks(seed)
    assert imagery.jaccard(a, b) == pytest.approx(1 - distance.jaccard(a.ravel(), b.ravel()))
    assert imagery.tversky(a, b, 0.5, 0.5) == pytest.approx(1 - distance.dice(a.ravel(), b.ravel()))
    assert imagery.tversky(a, b, 1, 0) == pytest.approx((a & b).sum() / a.sum())
    assert imagery.hausdorff(a, b) == pytest.approx(metrics.hausdorff_distance(a, b))
    assert imagery.modified_hausdorff(a, b) == pytest.approx(metrics.hausdorff_distance(a, b, "modified"))
    assert np.allclose(imagery.distance_to_ink(a), ndimage.distance_transform_edt(~a), atol=1e-4)


def test_empty_masks_give_documented_values():
    a, _ = make_random_masks(0)
    assert (imagery.jaccard(BLANK, BLANK), imagery.jaccard(a, BLANK)) == (1, 0)
    assert (imagery.hausdorff(BLANK, BLANK), imagery.hausdorff(a, BLANK)) == (0, np.inf)
    assert imagery.best_shift(BLANK, a) == (0, 0)
    with pytest.raises(InputError, match="blank"):
        imagery.register(BLANK, a)


def test_integer_images_and_unequal_shapes_raise():
    with pytest.raises(InputError, match=r"ink\(\)"):
        imagery.jaccard(BLANK.astype(np.uint8), BLANK)
    with pytest.raises(InputError, match="differ in size"):
        imagery.union(BLANK, BLANK.T)


def test_transforms_agree_with_skimage():
    affine = Affine.similarity(0.3, 1.2, (5, -40))
    reference = transform.SimilarityTransform(rotation=0.3, scale=1.2, translation=(5, -40))
    assert np.allclose(affine.matrix, reference.params)
    assert np.allclose((affine.inverse() @ affine).matrix, np.eye(3))
    assert (affine.angle, affine.scale, *affine.shift) == pytest.approx((0.3, 1.2, 5, -40))
    image = draw_flag().astype(float)
    assert np.allclose(affine.warp(image), transform.warp(image, reference.inverse), atol=0.04)


def test_symmetries_equal_named_affine_transforms():
    image, centre = draw_flag(), (99.5, 99.5)
    rotations = [Affine.similarity(quarter * np.pi / 2, centre=centre) for quarter in range(4)]
    reflections = [Affine.reflection(eighth * np.pi / 4, centre) for eighth in (2, 0, 1, 3)]
    for symmetry, affine in zip(imagery.SYMMETRIES.values(), rotations + reflections, strict=True):
        assert np.array_equal(symmetry(image), affine.warp(image))


@pytest.mark.parametrize("filled", [True, False])
@pytest.mark.parametrize(("angle", "scale"), [(0, 1), (0.7, 1.5), (2.9, 0.7), (-1.9, 1.2)])
def test_registration_recovers_a_similarity(filled, angle, scale):
    expected = Affine.similarity(angle, scale, (9, -6), centre=(100, 100))
    actual = imagery.register(draw_flag(filled), expected.warp(draw_flag(filled)))
    corners = np.array([[70, 60], [135, 75], [100, 140]])
    assert np.abs(actual.transform(corners) - expected(corners)).max() < 1.5
    assert actual.distance < 0.5


def test_register_fits_only_shift_without_rotation_and_scale():
    moved = Affine.similarity(0.2, 1.2, (9, -6), centre=(100, 100)).warp(draw_flag())
    actual = imagery.register(draw_flag(), moved, rotation=False, scale=False).transform
    assert (actual.angle, actual.scale) == pytest.approx((0, 1), abs=1e-5)


def test_best_shift_agrees_with_skimage():
    moved = np.roll(draw_flag(), (13, -21), axis=(0, 1))
    (rows, columns), *_ = registration.phase_cross_correlation(moved, draw_flag(), normalization=None)
    assert imagery.best_shift(draw_flag(), moved) == (columns, rows) == (-21, 13)


def test_register_points_breaks_ties_by_traits():
    ring = np.exp(2j * np.pi * np.arange(96) / 96)[None]
    marked = (np.arange(96) < 24)[None, :, None].astype(np.float32)
    [factor], *_ = imagery.register_points(ring, 3j * ring, traits=(marked, marked))
    assert factor == pytest.approx(3j, abs=0.1)


def test_importing_loads_no_heavy_library():
    code = "import sys, imagery_solver.imagery; print({'scipy', 'skimage', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
