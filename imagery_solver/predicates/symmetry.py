"""Mirror and rotational symmetry of a contour or of all the foreground of a figure or a panel."""

from math import nan, pi, sqrt

import numpy as np

from ..perception.geometry.contours import HARMONICS, SHIFTS, Shape
from ..perception.geometry.symmetry import REFLECTIONS, Symmetry
from ..perception.objects import WORKING_SIDE
from ..perception.scene import Scene
from ..perception.segmentation.components import Figure
from .registry import measurement

_NEAR_HORIZONTAL = REFLECTIONS[[-2, 0, 2]]


@measurement(of="shape", name="asymmetry")
def measure_contour_asymmetry(shape: Shape) -> float:
    """The distance of the contour from its best mirror image, as a fraction of its radius."""
    return sqrt(max(1 - np.abs(shape.signature**2 @ SHIFTS).max() ** 2, 0))


@measurement(of="shape", name="half_turn_asymmetry")
def measure_half_turn_asymmetry(shape: Shape) -> float:
    """The distance of the contour from its rotation by 180 degrees, as a fraction of its radius."""
    even = shape.signature[HARMONICS % 2 == 0]
    return 2 * sqrt(np.vdot(even, even).real)


def _analyse_symmetry(pattern: Scene | Figure) -> Symmetry | None:
    return Symmetry(pattern.ink) if pattern.ink.any() else None


def _measure_symmetry_error(scene: Scene, factors: np.ndarray, is_reflection: bool) -> float:
    """Return the least residual of `scene` under any of `factors`, as a fraction of the panel's side."""
    symmetry = scene.get_cached(_analyse_symmetry)
    return symmetry.measure_residual(factors, is_reflection) / WORKING_SIDE if symmetry else nan


@measurement(of="picture", name="mirror_error")
def measure_mirror_error(scene: Scene) -> float:
    """The distance of the foreground from its mirror image about the best axis."""
    return _measure_symmetry_error(scene, REFLECTIONS, True)


@measurement(of="picture", name="left_right_error")
def measure_left_right_error(scene: Scene) -> float:
    """The distance of the foreground from its mirror image about a vertical axis."""
    return _measure_symmetry_error(scene, -_NEAR_HORIZONTAL, True)


@measurement(of="picture", name="top_bottom_error")
def measure_top_bottom_error(scene: Scene) -> float:
    """The distance of the foreground from its mirror image about a horizontal axis."""
    return _measure_symmetry_error(scene, _NEAR_HORIZONTAL, True)


@measurement(of="picture", name="turn_error")
def measure_rotation_error(scene: Scene) -> float:
    """The least distance of the foreground from its rotation by 180, 120 or 72 degrees."""
    return _measure_symmetry_error(scene, np.exp(2j * pi / np.array([2, 3, 5])), False)


@measurement(of="pattern", name="mirror_axis_count")
def count_mirror_axes(pattern: Scene | Figure) -> float:
    """The number of mirror axes; 12 for a circle."""
    symmetry = pattern.get_cached(_analyse_symmetry)
    return len(symmetry.axes) if symmetry else nan


@measurement(of="pattern", name="mirror_axis_slope")
def measure_mirror_axis_slope(pattern: Scene | Figure) -> float:
    """The direction of the only mirror axis, from 0 to 180 degrees anticlockwise from the horizontal."""
    symmetry = pattern.get_cached(_analyse_symmetry)
    return symmetry.axes[0] if symmetry and len(symmetry.axes) == 1 else nan


@measurement(of="pattern", name="rotational_order")
def measure_rotational_order(pattern: Scene | Figure) -> float:
    """The number of rotations, the identity included, that leave it unchanged; 12 for a circle."""
    symmetry = pattern.get_cached(_analyse_symmetry)
    return symmetry.order if symmetry else nan


@measurement(of="pattern", name="point_symmetry")
def has_point_symmetry(pattern: Scene | Figure) -> float:
    """1 if a rotation by 180 degrees leaves it unchanged."""
    return 1 - measure_rotational_order(pattern) % 2


@measurement(of="pattern", name="chirality")
def measure_chirality(pattern: Scene | Figure) -> float:
    """1 for a clockwise twist, -1 for its mirror image, and 0 with a mirror axis."""
    symmetry = pattern.get_cached(_analyse_symmetry)
    return (0 if symmetry.axes else np.sign(symmetry.twist)) if symmetry else nan
