"""The transforms that an image may undergo from one cell to the next. Each maps a square bool mask to one."""

from collections.abc import Callable

import cv2
import numpy as np

from ...imagery.morphology import erode_mask, fill_holes, make_square_kernel
from ...imagery.similarity import jaccard
from ...imagery.transforms import SYMMETRIES, Affine
from .transforms import RIGID_TRANSFORMS

MaskTransform = Callable[[np.ndarray], np.ndarray]
MIN_CHANGE = 0.04  # of the side: a smaller translation or growth is noise
MIN_ANGLE_OFFSET = 5  # degrees from a rotation that has a name
ROTATION_COST = 1 / 3600  # of the overlap, per degree: of two rotations that fit, the smaller is chosen
STROKE_WIDTH = 0.02  # of the side
ORBIT_ANGLES = (90, -90, 180, 60, -60, 120, -120, 45, -45, 72, -72)  # degrees
MAX_COMPONENT_COUNT = 10
ANGLE_COUNT = 120


def _build_rotation(degrees: float) -> MaskTransform:
    return lambda mask: Affine.similarity(np.radians(degrees), centre=((len(mask) - 1) / 2,) * 2).warp(mask)


def _extract_outline(mask: np.ndarray) -> np.ndarray:
    return mask & ~erode_mask(mask, make_square_kernel(2 * max(1, round(STROKE_WIDTH * len(mask))) + 1))


def _move_components(mask: np.ndarray, map_position: Callable[[complex], complex]) -> np.ndarray:
    """Translate each component to `map_position` of its position about the centre, without rotating it."""
    side, result = len(mask), np.zeros_like(mask)
    contours = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    for contour in contours[-MAX_COMPONENT_COUNT:]:
        x, y, width, height = cv2.boundingRect(contour)
        position = complex(x + width / 2, y + height / 2) - side / 2 * (1 + 1j)
        shift = map_position(position) - position
        component = cv2.fillPoly(np.zeros(mask.shape, np.uint8), [contour], 1) & mask
        result |= np.roll(component.view(bool), round(shift.imag) * side + round(shift.real))
    return result


def _build_orbit(degrees: float) -> MaskTransform:
    return lambda mask: _move_components(mask, lambda position: position * np.exp(1j * np.radians(degrees)))


RIGID_MASK_TRANSFORMS: dict[str, MaskTransform] = {
    name: SYMMETRIES.get(name) or _build_rotation(transform.degrees)
    for name, transform in RIGID_TRANSFORMS.items()
}
WHOLE_PANEL_TRANSFORMS: dict[str, MaskTransform] = {
    "fill": fill_holes,
    "unfill": _extract_outline,
    "invert": lambda mask: _extract_outline(mask) | (fill_holes(mask) & ~mask),
    "swap_sides": lambda mask: np.roll(mask, len(mask) // 2, axis=1),
    "swap_top_and_bottom": lambda mask: np.roll(mask, len(mask) // 2, axis=0),
    "change_sides": lambda mask: _move_components(mask, lambda position: -position.conjugate()),
    "change_top_and_bottom": lambda mask: _move_components(mask, lambda position: position.conjugate()),
    "complete_left_right": lambda mask: mask | mask[:, ::-1],
    "complete_top_bottom": lambda mask: mask | mask[::-1],
}


def fit_transforms(source: np.ndarray, target: np.ndarray) -> dict[str, MaskTransform]:
    """Return the translation, scaling, repetition, rotation and orbit that best map `source` to `target`."""
    if not (source.any() and target.any()):
        return {}
    transforms: dict[str, MaskTransform] = {}
    boxes = (np.reshape(cv2.boundingRect(mask.view(np.uint8)), (2, 2)) for mask in (source, target))
    (start, size), (new_start, new_size) = boxes
    shift, growth = new_start + new_size / 2 - start - size / 2, new_size - size
    if np.abs(growth).max() > MIN_CHANGE * len(source):
        matrix = np.diag([*new_size / size, 1.0])
        matrix[:2, 2] = new_start - 0.5 - (start - 0.5) * new_size / size
        ahead, behind = (Affine.similarity(shift=tuple(shift + sign * growth / 2)) for sign in (1, -1))
        transforms |= {
            "scale": Affine(matrix).warp,
            "repeat": lambda mask: ahead.warp(mask) | behind.warp(mask),
        }
    elif np.abs(shift).max() > MIN_CHANGE * len(source):
        transforms["shift"] = lambda mask: np.roll(mask, np.rint(shift).astype(int), axis=(1, 0))
    degrees = _estimate_rotation(source, target)
    if abs((degrees + 22.5) % 45 - 22.5) > MIN_ANGLE_OFFSET:
        transforms["turn"] = _build_rotation(degrees)
    if 2 < cv2.connectedComponents(source.view(np.uint8))[0] <= MAX_COMPONENT_COUNT:
        transforms["orbit"] = max(
            map(_build_orbit, ORBIT_ANGLES), key=lambda orbit: jaccard(orbit(source), target)
        )
    return transforms


def _estimate_rotation(source: np.ndarray, target: np.ndarray) -> float:
    """Return the rotation about the centre, in degrees, that maximises the overlap, by polar correlation."""
    side = len(source)
    size, centre, flags = (
        (side // 4, ANGLE_COUNT),
        ((side - 1) / 2,) * 2,
        cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS,
    )
    first, second = (
        np.fft.rfft(cv2.warpPolar(mask.astype(np.float32), size, centre, side / 2, flags), axis=0)
        for mask in (source, target)
    )
    overlaps = np.fft.irfft((second * first.conj()) @ np.arange(side // 4), axis=0)
    degrees = (np.arange(ANGLE_COUNT) * 360 / ANGLE_COUNT + 180) % 360 - 180
    return degrees[(overlaps * (1 - ROTATION_COST * np.abs(degrees))).argmax()]
