import numpy as np
import pytest

from imagery_solver.perception.polygons.sampling import sample_bilinear


@pytest.mark.parametrize("height", [100, 40_000])
@pytest.mark.parametrize("shape", [(3, 5), (9, 4_000, 2), (40_000, 1), (1, 40_000), (0, 8)])
def test_sample_bilinear_interpolates_beyond_remap_size_limit(height, shape):
    ramp = np.tile(np.arange(0, 200, 20, np.uint8), (height, 1))
    x = np.random.default_rng(0).integers(0, 18, shape) / 2
    assert np.array_equal(sample_bilinear(ramp, x + 1j * (height - 2)), 20 * x)
    assert (sample_bilinear(ramp, x - 5j, border_value=7) == 7).all()
