"""Registration: the similarity transform that maps one figure onto another.

Centroids give the shift, and RMS radii the scale. Circular harmonics propose a few angles, which symmetric
iterative closest point (ICP) refines. Points are complex, so a similarity is `factor * z + shift`.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ..errors import InputError
from .neighbours import PointSets
from .points import to_complex
from .sets import validate_mask
from .similarity import modified_hausdorff
from .transforms import Affine

HARMONICS = np.arange(1, 9)  # resolves angles about 20 degrees apart
RINGS = np.array([0.3, 0.7, 1.1, 1.5], np.float32)  # in RMS radii from the centroid
RING_WIDTH = 0.3
ANGLES = np.linspace(0, 2 * np.pi, 360, endpoint=False)
START_ANGLE_COUNT = 4  # a rectangle or a square has this many local optima
COARSE_QUERY_COUNT = 32  # points per figure while several start angles remain
CONTOUR_POINT_COUNT = 400
ALIGNMENT_SAMPLE_COUNT = 150  # foreground points sampled per image
MIN_ALIGNMENT_GAIN = 1.02  # overlap ratio below which an image is not shifted
_PHASES = np.exp(1j * np.outer(HARMONICS, ANGLES)).astype(np.complex64)


@dataclass(frozen=True)
class Registration:
    """`transform` maps the moving image onto the fixed one; `distance` is modified Hausdorff, in px."""

    transform: Affine
    distance: float


def register(
    moving: np.ndarray, fixed: np.ndarray, rotation: bool = True, scale: bool = True
) -> Registration:
    """Register mask `moving` onto mask `fixed` by their contours. Each must hold exactly one whole figure.

    `rotation` and `scale` say which parameters are fitted besides the shift.
    """
    [factor], [shift], _ = register_points(
        sample_contour_points(moving)[None],
        sample_contour_points(fixed)[None],
        rotation=rotation,
        scale=scale,
        rounds=20,
    )
    transform = Affine.similarity(float(np.angle(factor)), float(abs(factor)), (shift.real, shift.imag))
    return Registration(transform, modified_hausdorff(transform.warp(moving, fixed.shape), fixed))


def best_shift(moving: np.ndarray, fixed: np.ndarray) -> tuple[int, int]:
    """Return the integer (x, y) shift of mask `moving` that maximises its overlap with mask `fixed`."""
    if not (validate_mask(moving).any() and validate_mask(fixed).any()):
        return 0, 0
    (moving, from_x, from_y), (fixed, to_x, to_y) = _crop_to_foreground(moving), _crop_to_foreground(fixed)
    rows, columns = moving.shape[0] - 1, moving.shape[1] - 1
    padded = cv2.copyMakeBorder(fixed, rows, rows, columns, columns, cv2.BORDER_CONSTANT, value=0)
    overlaps = cv2.matchTemplate(padded, moving, cv2.TM_CCORR)
    y, x = np.unravel_index(overlaps.argmax(), overlaps.shape)
    return int(x) - columns + to_x - from_x, int(y) - rows + to_y - from_y


def estimate_alignment_shifts(darkness: np.ndarray, max_shift: int) -> list[int]:
    """Return the flat `np.roll` offset that best aligns each image with the sum of the others.

    `darkness` has shape (N, H, W). Shifts are at most `max_shift` px along each axis.
    """
    steps = np.arange(-max_shift, max_shift + 1)
    offsets = (steps[:, None] * darkness.shape[2] + steps).ravel()
    flat = darkness.reshape(len(darkness), -1)
    shifted, total, chosen = flat.copy(), flat.sum(axis=0, dtype=np.int32), [len(offsets) // 2] * len(flat)
    foreground_indices = [np.flatnonzero(image > image.max() // 2) for image in flat]
    for _ in range(2):  # the first round aligns to a blurred sum
        for n, points in enumerate(foreground_indices):
            probes = points[:: 1 + len(points) // ALIGNMENT_SAMPLE_COUNT] + offsets[:, None]
            overlaps = (total.take(probes, mode="clip") - shifted[n].take(probes, mode="clip")).sum(axis=1)
            if overlaps.max() > MIN_ALIGNMENT_GAIN * overlaps[chosen[n]]:
                total -= shifted[n]
                chosen[n] = int(overlaps.argmax())
                shifted[n] = np.roll(flat[n], offsets[chosen[n]])
                total += shifted[n]
    return offsets[chosen].tolist()


def _crop_to_foreground(image: np.ndarray) -> tuple[np.ndarray, int, int]:
    """Return the foreground's bounding box as float32, and the x and y of its top left corner."""
    x, y, width, height = cv2.boundingRect((image > 0).view(np.uint8))
    return image[y : y + height, x : x + width].astype(np.float32), x, y


def register_points(
    moving: np.ndarray,
    fixed: np.ndarray,
    traits: tuple[np.ndarray, np.ndarray] | None = None,
    rotation: bool = True,
    scale: bool = True,
    rounds: int = 4,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return `factor`, `shift` and `cost`, each shape (P,), so that `factor * moving + shift` fits `fixed`.

    `moving` and `fixed` are complex, shape (P, N), evenly spaced along each figure. `traits` holds a feature
    array of shape (P, N, K) for each side, which enters the distance but is not transformed. `cost` is the
    mean squared distance. Traits and distances are in RMS radii.
    """
    no_traits = np.empty((*moving.shape, 0), np.float32), np.empty((*fixed.shape, 0), np.float32)
    source_traits, target_traits = traits or no_traits
    (start, radius), (end, fixed_radius) = (
        compute_centroid_and_rms_radius(moving),
        compute_centroid_and_rms_radius(fixed),
    )
    radius = radius if scale else fixed_radius
    source = ((moving - start) / radius).astype(np.complex64)
    target = ((fixed - end) / fixed_radius).astype(np.complex64)
    factor = (
        _propose_rotations(source, source_traits, target, target_traits)
        if rotation
        else np.ones((len(source), 1), np.complex64)
    )
    shift = np.zeros_like(factor)
    fit = _ClosestPointFit(
        PointSets(source, source_traits), PointSets(target, target_traits), rotation, scale
    )
    factor, shift, _ = fit.run_iteration(factor, shift, COARSE_QUERY_COUNT)
    factor, shift, cost = fit.run_iteration(factor, shift, COARSE_QUERY_COUNT)
    best = np.arange(len(cost))[:, None], cost.argmin(axis=1)[:, None]
    factor, shift, cost = factor[best], shift[best], cost[best]
    for _round in range(rounds):
        factor, shift, cost = fit.run_iteration(factor, shift, max(COARSE_QUERY_COUNT, source.shape[1] // 2))
    factor = factor * fixed_radius / radius
    return factor[:, 0], (end + fixed_radius * shift - factor * start)[:, 0], cost[:, 0]


def reflect_in_best_axis(points: np.ndarray) -> np.ndarray:
    """Return complex `points`, shape (N,), reflected in their best symmetry axis through the centroid."""
    centre, radius = compute_centroid_and_rms_radius(points)
    harmonics = _compute_harmonics((points - centre)[None] / radius, np.empty((1, len(points), 0)))[0]
    rotation = _PHASES[0, ((harmonics.conj() ** 2).sum(axis=0) @ _PHASES).real.argmax()]
    return centre + rotation * (points - centre).conj()


def compute_centroid_and_rms_radius(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the centroid of complex points along the last axis, and their RMS distance from it."""
    centre = points.mean(axis=-1, keepdims=True)
    offsets = points - centre
    return centre, np.sqrt(np.vecdot(offsets, offsets).real / points.shape[-1])[..., None] + 1e-9


def sample_contour_points(image: np.ndarray, count: int = CONTOUR_POINT_COUNT) -> np.ndarray:
    """Return `count` complex points evenly spaced along the contours of the mask `image`."""
    contours, _ = cv2.findContours(
        (validate_mask(image) > 0.5).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE
    )
    if not contours:
        raise InputError("a blank image cannot be registered")
    points = to_complex(np.concatenate(contours)[:, 0])
    # Weight each pixel by its step length, since diagonal steps are longer.
    steps = np.cumsum(np.clip(np.abs(points - np.roll(points, 1)), 1, np.sqrt(2)))
    return points[np.searchsorted(steps, np.linspace(0, steps[-1], count, endpoint=False))]


def _compute_harmonics(points: np.ndarray, traits: np.ndarray) -> np.ndarray:
    radius = np.abs(points)[..., None]
    rings = np.exp(-0.5 * ((radius - RINGS) / RING_WIDTH) ** 2)
    trait_weights = traits / (np.linalg.norm(traits, axis=-1, keepdims=True) + 1e-9) * radius
    waves = np.repeat(points[..., None] / (radius + 1e-9), len(HARMONICS), axis=-1)
    return np.concatenate([rings, trait_weights], axis=-1).swapaxes(1, 2) @ np.cumprod(waves, axis=-1)


def _propose_rotations(
    source: np.ndarray, source_traits: np.ndarray, target: np.ndarray, target_traits: np.ndarray
) -> np.ndarray:
    """Return the highest peaks of the angular correlation as unit factors, shape (P, START_ANGLE_COUNT)."""
    spectrum = (
        _compute_harmonics(source, source_traits) * _compute_harmonics(target, target_traits).conj()
    ).sum(axis=1)
    correlation = (spectrum @ _PHASES).real
    peaks = (correlation >= np.roll(correlation, 1, axis=1)) & (
        correlation >= np.roll(correlation, -1, axis=1)
    )
    return _PHASES[0, np.argsort(np.where(peaks, -correlation, np.inf), axis=1)[:, :START_ANGLE_COUNT]]


class _ClosestPointFit:
    """Symmetric ICP on P pairs of figures, from several starting transforms at once."""

    def __init__(self, source: PointSets, target: PointSets, rotation: bool, scale: bool) -> None:
        self.source, self.target = source, target
        self.rotation, self.scale = rotation, scale

    def run_iteration(
        self, factor: np.ndarray, shift: np.ndarray, query_count: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the updated `factor` and `shift`, shape (P, starts), and the cost before the update."""
        factor, shift = factor[..., None], shift[..., None]
        (source_points, source_traits), (target_points, target_traits) = (
            self.source.subsample_points(query_count),
            self.target.subsample_points(query_count),
        )
        target_indices, forward_errors = self.target.find_nearest(
            factor * source_points + shift, source_traits
        )
        source_indices, backward_errors = self.source.find_nearest(
            (target_points - shift) / factor, target_traits
        )
        before = np.concatenate(
            [source_points.repeat(target_indices.shape[1], 1), self.source.points.take(source_indices)],
            axis=-1,
        )
        after = np.concatenate(
            [self.target.points.take(target_indices), target_points.repeat(target_indices.shape[1], 1)],
            axis=-1,
        )
        start, end = before.mean(axis=-1, keepdims=True), after.mean(axis=-1)
        before -= start
        factor = np.vecdot(before, after) / (np.vecdot(before, before).real + 1e-9)
        factor = np.where(np.abs(factor) < 1e-6, 1, factor if self.rotation else np.abs(factor))
        factor = factor if self.scale else factor / np.abs(factor)
        return (
            factor,
            end - factor * start[..., 0],
            (forward_errors.mean(axis=-1) + backward_errors.mean(axis=-1)) / 2,
        )
