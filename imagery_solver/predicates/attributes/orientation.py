"""Attributes of the orientation of a layer's figures."""

import numpy as np

from ...perception.correspondence import POSITION_TOLERANCE, FigureLayer
from ...perception.foreground import WORKING_SIDE
from ...perception.shape_matching import POSE_COUNT
from ..aggregates import MIN_RESULTANT_LENGTH
from ..registry import measurement
from ..values import NumericValues, PoseValues, pack_bits
from .calibration import label_panel_shapes, select_calibration
from .transforms import RIGID_TRANSFORMS, RigidTransform

ANGLE_TOLERANCE = 6.0  # degrees
MAX_SYMMETRY_ORDER = 4  # a figure of higher order has no useful heading
MAX_UNIQUE_FRACTION = 0.6  # of a layer's figures may have shapes of their own, for poses to be compared
MAX_BACKWARD_TILT = 15  # degrees from a figure's upright


def _map_poses(transform: RigidTransform) -> list[int]:
    """Return the bit that `transform` maps each pose to. A reflection reverses a pose's rotation."""
    rotations = (
        np.arange(POSE_COUNT) * (-1 if transform.is_mirrored else 1) + transform.degrees * POSE_COUNT // 360
    ) % POSE_COUNT
    return (1 << np.roll([rotations, rotations + POSE_COUNT], transform.is_mirrored, axis=0).ravel()).tolist()


POSE_TRANSFORMS = {name: _map_poses(transform) for name, transform in RIGID_TRANSFORMS.items()}


def format_degrees(angle: float) -> str:
    return f"{round(angle / 5) * 5 % 360} degrees"


def _pool_angles(layer: FigureLayer, degrees: np.ndarray, period: float) -> NumericValues:
    """Return the angle, modulo `period`, that a panel's figures have in common."""
    resultants = np.where(layer.occupied, np.exp(2j * np.pi * degrees / period)[layer.indices], 0).sum(axis=1)
    is_common = np.abs(resultants) > MIN_RESULTANT_LENGTH * np.maximum(layer.member_counts, 1)
    angles = np.where(is_common, np.angle(resultants) / (2 * np.pi) * period % period, np.nan)
    return NumericValues(angles, ANGLE_TOLERANCE, format_degrees, period)


def _select_observed(layer: FigureLayer) -> np.ndarray:
    return layer.mask & (layer.figures.panel_indices < layer.observed_count)


@measurement(of="figures", name="bearing")
def measure_polar_angle(layer: FigureLayer) -> NumericValues:
    """The figures' direction from the centre of the panel, clockwise from the top."""
    offsets = layer.figures.centres - WORKING_SIDE / 2 * (1 + 1j)
    return _pool_angles(
        layer, np.where(np.abs(offsets) > POSITION_TOLERANCE, np.angle(offsets * 1j, deg=True), np.nan), 360
    )


@measurement(of="figures", name="pose")
def collect_poses(layer: FigureLayer) -> PoseValues | None:
    """The figures' rotation and reflection, relative to others of the same shape."""
    exemplars = layer.figures.shapes.exemplars[_select_observed(layer)]
    if len(set(exemplars.tolist())) > max(2, MAX_UNIQUE_FRACTION * len(exemplars)):
        return None
    bits = np.where(layer.occupied, pack_bits(layer.figures.shapes.poses)[layer.indices], 0)
    return PoseValues(np.bitwise_or.reduce(bits, axis=1), [""] * 2 * POSE_COUNT, POSE_TRANSFORMS)


@measurement(of="figures", name="heading")
def measure_heading(layer: FigureLayer) -> NumericValues | None:
    """The direction of the figures' mirror axis, clockwise from up, modulo their rotational symmetry."""
    shapes = layer.figures.shapes
    orders = shapes.symmetry_orders[_select_observed(layer)]
    if not 0 < orders.max() <= MAX_SYMMETRY_ORDER:
        return None
    return _pool_angles(layer, shapes.headings, 360 / np.lcm.reduce(orders[orders > 0]))


@measurement(of="figures", name="slant")
def measure_slant(layer: FigureLayer) -> NumericValues:
    """The direction of the figures' mirror axes, modulo 90 degrees."""
    return _pool_angles(layer, layer.figures.shapes.headings, 90)


@measurement(of="figures", name="tilt")
def measure_calibrated_heading(layer: FigureLayer) -> NumericValues | None:
    """The figures' rotation, calibrated for shapes that each have their own upright."""
    shapes, observed_shapes = label_panel_shapes(layer)
    members, observed_count = layer.indices[:, 0], layer.observed_count
    headings, orders = layer.figures.shapes.headings[members], layer.figures.shapes.symmetry_orders[members]
    if min(observed_shapes, default=-1) < 0 or np.isnan(headings[:observed_count]).any():
        return None
    options = {}
    for shape in observed_shapes:
        period = 360 / min(MAX_SYMMETRY_ORDER, max(1, orders[shapes == shape][0]))
        tilts = np.array(
            [
                (headings - upright + MAX_BACKWARD_TILT) % period - MAX_BACKWARD_TILT
                for upright in range(0, int(period), 90)
            ]
        )
        maxima = tilts[:, :observed_count][:, shapes[:observed_count] == shape].max(axis=1)
        options[shape] = list(tilts[np.argsort(maxima, kind="stable")[:2]])
    return NumericValues(
        select_calibration(layer, shapes, options, 2 * ANGLE_TOLERANCE), ANGLE_TOLERANCE, format_degrees, 360
    )
