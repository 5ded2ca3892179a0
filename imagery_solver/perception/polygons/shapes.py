"""Fit regular polygons, circles and stars to contours, vectorised over all panels of a problem."""

from cmath import rect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

import numpy as np

from ...imagery.points import to_xy
from .sampling import REFERENCE_PIXEL

CIRCLE, STAR, OCTAGON = 0, 1, 8  # kinds; a polygon's kind is its number of sides
KINDS = np.array([3, 4, 5, 6, 7, 8, STAR, CIRCLE])
SYMMETRY_ORDERS = np.array([1, 5, 1, 3, 4, 5, 6, 7, 8])
MIN_RADIUS = 3.5 * REFERENCE_PIXEL  # of the panel side; a smaller component is noise
MIN_CONTAINER_RADIUS = 0.17  # of the panel side; a shape this large may contain others
POSITION_TOLERANCE = 0.045  # of the panel side, between a shape and its slot
STAR_INNER_RADIUS = 0.41  # inner over outer radius
HARMONIC_NOISE = 0.12  # px of rasterisation error in one harmonic of a small contour
TOTAL_HARMONIC_NOISE = 5 * HARMONIC_NOISE  # px, over all harmonics
NEARLY_ROUND_PENALTY = 3 * HARMONIC_NOISE  # px; a small rasterised circle resembles the NEARLY_ROUND kinds
NEARLY_ROUND = slice(4, 6)  # of KINDS: the heptagon and the octagon
ELONGATION_GAIN = 1.3  # relative excess of the longest axis per unit of the second harmonic
# A thinner stroke must have been rendered with antialiasing.
ANTIALIASED_HALF_WIDTH = 1.1 * REFERENCE_PIXEL
HARMONIC_TOLERANCE = 0.035  # of the radius, between measured and ideal harmonics


def compute_radial_profile(kind: int, angles: np.ndarray) -> np.ndarray:
    """Return the contour's distance from the centre at `angles`, for radius 1 and a vertex at angle 0."""
    if kind == CIRCLE:
        return np.ones_like(angles)
    half = np.pi / (5 if kind == STAR else kind)
    from_vertex = np.abs((angles + half) % (2 * half) - half)
    inner_radius = STAR_INNER_RADIUS if kind == STAR else np.cos(half)
    return inner_radius * np.sin(half) / (np.sin(from_vertex) + inner_radius * np.sin(half - from_vertex))


def compute_vertices(kind: int, centre: complex, radius: float, angle: float) -> np.ndarray:
    """Return a regular shape's vertices as (x, y) rows. `angle` is that of a vertex, in radians."""
    return to_xy(centre + rect(radius, angle) * _get_unit_vertices(kind))


@cache
def _get_unit_vertices(kind: int) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, {CIRCLE: 72, STAR: 10}.get(kind, kind), endpoint=False)
    return compute_radial_profile(kind, angles) * np.exp(1j * angles)


def _tabulate_ideal_shapes() -> tuple[np.ndarray, ...]:
    """Return the area, perimeter, harmonics 2 to 8 and inner radius of each of KINDS at radius 1."""
    angles = np.linspace(0, 2 * np.pi, 1680, endpoint=False)
    radii = np.array([compute_radial_profile(kind, angles) for kind in KINDS])
    areas = np.pi * (radii**2).mean(axis=1)
    profiles = radii**2 / (radii**2).mean(axis=1, keepdims=True)
    harmonics = np.abs(np.fft.rfft(profiles)[:, 2:9]) / len(angles)
    points = radii * np.exp(1j * angles)
    return areas, np.abs(np.diff(points, append=points[:, :1])).sum(axis=1), harmonics, radii.min(axis=1)


AREAS, PERIMETERS, HARMONICS, _inner_radii = _tabulate_ideal_shapes()
INNER_RADII = _inner_radii[np.argsort(KINDS)][[0, 1, 1, 2, 3, 4, 5, 6, 7]]  # by kind: inner over outer radius
APOTHEMS = np.where(
    np.arange(9) == STAR,
    STAR_INNER_RADIUS * np.sin(np.pi / 5) / abs(1 - STAR_INNER_RADIUS * np.exp(0.2j * np.pi)),
    INNER_RADII,
)


@dataclass
class RegularShapes:
    """Arrays with one entry per shape. Centres are x + iy within the panel, and lengths are in px."""

    panel: np.ndarray
    centre: np.ndarray
    kind: np.ndarray
    radius: np.ndarray  # to a vertex of the stroke's centre line
    angle: np.ndarray  # of a vertex, in radians
    regular: np.ndarray  # False where no regular shape fits the contour

    @classmethod
    def make_empty(cls) -> "RegularShapes":
        return cls(*(np.empty(0, kind) for kind in (int, complex, int, float, float, bool)))

    def get_stack_centres(self, side: int) -> np.ndarray:
        """Return the centres in a vertical stack of panels that are `side` px tall."""
        return self.centre + 1j * side * self.panel

    def sort_by_panel(self) -> "RegularShapes":
        return self[np.argsort(self.panel, kind="stable")]

    def compute_contour(self, index: int) -> np.ndarray:
        return compute_vertices(
            int(self.kind[index]), self.centre[index], self.radius[index], self.angle[index]
        )

    def __len__(self) -> int:
        return len(self.panel)

    def __getitem__(self, selection: np.ndarray) -> "RegularShapes":
        return RegularShapes(*(values[selection] for values in vars(self).values()))

    def __add__(self, other: "RegularShapes") -> "RegularShapes":
        return RegularShapes(
            *(np.concatenate(pair) for pair in zip(vars(self).values(), vars(other).values()))
        )


def fit_contours(contours: Sequence[np.ndarray], height: int, contour_offset: float) -> RegularShapes:
    """Fit a shape to each of `contours`, shape (N, 1, 2), in a stack of panels that are `height` px tall.

    The kind comes from the harmonics of the squared radial profile, which are invariant to rotation and
    scale. `contour_offset` is the distance in px from the stroke's centre line to the contour.
    """
    if not len(contours):
        return RegularShapes.make_empty()
    origins, offset, area, harmonics = _compute_moments(contours)
    best, regular = _classify_harmonics(harmonics, area, contour_offset)
    # The area is the shape's plus a band of width `contour_offset`: a quadratic in the radius.
    perimeter, unit_area = PERIMETERS.take(best) * contour_offset, AREAS.take(best)
    radius = (
        np.sqrt(np.abs(perimeter**2 + 4 * unit_area * (area - np.pi * contour_offset**2))) - perimeter
    ) / (2 * unit_area)
    panel = (origins.imag // height).astype(int)
    kind = KINDS.take(best)
    symmetry_order = SYMMETRY_ORDERS.take(kind)
    return RegularShapes(
        panel=panel,
        centre=origins + offset - 1j * height * panel,
        kind=kind,
        # Rasterised corners shorten some axes, so the longest axis is the most accurate.
        radius=radius * (1 + ELONGATION_GAIN * np.abs(harmonics[:, 0])),
        angle=np.angle(harmonics[np.arange(len(best)), symmetry_order - 2]) / symmetry_order,
        regular=regular,
    )


def _compute_moments(contours: Sequence[np.ndarray]) -> tuple[np.ndarray, ...]:
    """Return each contour's first point, its centroid's offset from that, its area and harmonics 2 to 8."""
    counts = list(map(len, contours))
    bounds = list(accumulate(counts, initial=0))
    lengths, starts, ends = np.array([counts, bounds[:-1], bounds[1:]])
    points = np.concatenate(contours).astype(np.float32).view(np.complex64).ravel()
    origins = points[starts]
    points -= origins.repeat(lengths)
    following = np.empty_like(points)
    following[:-1] = points[1:]
    following[ends - 1] = 0
    wedges = (points.conj() * following).imag  # twice the area that each edge sweeps
    area = np.add.reduceat(wedges, starts)
    points += following
    offset = np.add.reduceat(points * wedges, starts) / (3 * area)
    following -= (shift := offset.repeat(lengths))
    points -= 2 * shift
    wedges = (points.conj() * following).imag
    points *= 1 / np.sqrt((points * points.conj()).real + 1e-9)
    terms, term = np.empty((HARMONICS.shape[1], len(points)), np.complex64), wedges * points
    for row in terms:
        term = np.multiply(term, points, out=row)
    harmonics = (np.add.reduceat(terms, starts, axis=1) / area).T
    return origins, offset, np.abs(area) / 2, harmonics


def _classify_harmonics(
    harmonics: np.ndarray, area: np.ndarray, contour_offset: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the index in KINDS that fits each contour best, and whether the residual is within tolerance."""
    scale = np.sqrt(area / np.pi)
    # The stroke rounds a small shape's corners, which attenuates its harmonics.
    ideals = HARMONICS * (scale / (scale + contour_offset))[:, None, None]
    pixel_size = max(1.0, contour_offset)  # an upsampled image keeps the noise of its original pixels
    residuals = ((np.abs(harmonics)[:, None] - ideals) ** 2).sum(axis=2)
    residuals[:, NEARLY_ROUND] += (NEARLY_ROUND_PENALTY * pixel_size / scale[:, None]) ** 2
    return residuals.argmin(axis=1), np.sqrt(
        residuals.min(axis=1)
    ) < HARMONIC_TOLERANCE + TOTAL_HARMONIC_NOISE * pixel_size / scale
