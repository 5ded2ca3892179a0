import numpy as np

from imagery_solver.perception.geometry.contours import Shape


def test_triangularity_is_defined_where_opencv_finds_no_triangle():
    diamond = np.array([[269, 96], [270, 95], [271, 96], [270, 97]]) / 3
    assert np.isfinite(Shape(diamond).triangularity)
