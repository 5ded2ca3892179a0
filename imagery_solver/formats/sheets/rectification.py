"""Undo what a camera or scanner adds to a page: uneven illumination, rotation, shear and perspective."""

from collections.abc import Sequence
from functools import partial
from statistics import median

import cv2
import numpy as np

from ...images.arrays import limit_image_size, to_greyscale

Pencil = tuple[float, float]  # the slope and convergence of a family of lines

THUMBNAIL_SIDE = 200  # px, at which illumination is estimated
ILLUMINATION_KERNEL = 0.2  # of the longer side: wider than any figure
MIN_ILLUMINATION, MIN_ILLUMINATION_RANGE = 60, 20  # levels
MAX_ILLUMINATION_STEP = 24  # levels between thumbnail pixels; a larger step is a printed edge
MIN_SHADED_LEVEL_COUNT = 14  # distinct levels in a gradient; flat areas of colour have a few

MAX_SLOPE, MAX_CONVERGENCE = 0.36, 0.24  # tan(20 degrees); relative change of scale from centre to border
SLOPE_STEP = 0.02
SAMPLE_COUNT = 3_000  # edge points
MIN_SHARPNESS_GAIN, MIN_LOCAL_GAIN = 1.07, 0.975  # over no correction: overall, and within strips
MIN_PEAK_RATIO = 1.35  # of the best sharpness to the median over all slopes, for lines to be present
STRIP_COUNT = 7
MAX_SHEAR = 0.15  # difference between the slopes of rows and of columns
MIN_DISPLACEMENT = 1.5  # px; a smaller correction is not worth resampling

MAX_FIGURE_SLOPE = 0.06  # for pages without lines
MAX_FIGURE_COUNT = 100
ALIGNMENT_SIGMA = 0.7  # px, of figure centres about their row
MIN_ALIGNED_PAIRS, MIN_ALIGNMENT_GAIN = 3, 3.0


def flatten_illumination(pixels: np.ndarray) -> np.ndarray:
    """Return `pixels` divided by their background if that has smooth shading, else `pixels` itself."""
    step = max(1, max(pixels.shape[:2]) // (3 * THUMBNAIL_SIDE))
    thumbnail = cv2.medianBlur(limit_image_size(pixels[::step, ::step], THUMBNAIL_SIDE), 3)
    kernel = np.ones((int(ILLUMINATION_KERNEL * max(thumbnail.shape[:2])) | 1,) * 2, np.uint8)
    background = cv2.morphologyEx(thumbnail, cv2.MORPH_CLOSE, kernel, borderType=cv2.BORDER_REPLICATE)
    grey = to_greyscale(background)
    steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    is_visible = cv2.absdiff(grey, to_greyscale(thumbnail)) < MIN_ILLUMINATION_RANGE / 2
    levels = grey[is_visible & (grey > MIN_ILLUMINATION) & (steps < MAX_ILLUMINATION_STEP)]
    common_levels = np.flatnonzero(np.bincount(levels, minlength=1) > grey.size / 500)
    if len(common_levels) < MIN_SHADED_LEVEL_COUNT or np.ptp(common_levels) < MIN_ILLUMINATION_RANGE:
        return pixels
    background = cv2.resize(np.maximum(background, MIN_ILLUMINATION), pixels.shape[1::-1])
    return cv2.divide(pixels, background, scale=255)


def estimate_homography(edges: np.ndarray) -> np.ndarray | None:
    """Return the 3x3 pixel transform that makes the rows and columns of `edges` axis-aligned, if needed."""
    found = cv2.findNonZero(edges)
    if found is None:
        return None
    rng, radius = np.random.default_rng(0), max(edges.shape) / 2
    centre = np.divide(edges.shape[::-1], 2)
    # Without jitter the pixel grid itself would be a set of axis-aligned lines.
    points = found.reshape(-1, 2)[rng.integers(len(found), size=SAMPLE_COUNT)] + rng.random((SAMPLE_COUNT, 2))
    x, y = ((points - centre) / radius).astype(np.float32).T
    rows, columns = _fit_line_pencil(x, y, radius), _fit_line_pencil(y, x, radius)
    if rows and columns and abs(rows[0] + columns[0]) > MAX_SHEAR:  # oblique figures, not a page
        rows = columns = None
    if rows and columns and not any(columns) and abs(rows[0]) <= MAX_FIGURE_SLOPE:
        columns = -rows[0], 0.0  # short columns show little, and a rotation is likelier than a shear
    min_total_gain = MIN_SHARPNESS_GAIN if rows or columns else 1.0
    if not (rows and columns):
        # Lines in one direction may be hatching, so they can only show a small rotation.
        slope = rows[0] if rows else -columns[0] if columns else np.inf
        slope = slope if abs(slope) <= MAX_FIGURE_SLOPE else _estimate_figure_slope(edges)
        rows, columns = (slope, 0.0), (-slope, 0.0)
    if np.abs([rows, columns]).max() * radius < MIN_DISPLACEMENT:
        return None
    # Figures that grow along a row suggest converging lines, but their own edges are level as they are.
    for strip_count, min_gain in ((STRIP_COUNT, MIN_LOCAL_GAIN), (0, min_total_gain)):
        before, after = (
            _measure_sharpness(x, y, first, 1 / radius, strip_count)
            + _measure_sharpness(y, x, second, 1 / radius, strip_count)
            for first, second in (((0, 0), (0, 0)), (rows, columns))
        )
        if after < min_gain * before:
            return None
    to_unit = np.array([[1, 0, -centre[0]], [0, 1, -centre[1]], [0, 0, radius]])
    correction = np.array([[1, -columns[0], 0], [-rows[0], 1, 0], [rows[1], columns[1], 1]])
    return np.linalg.inv(to_unit) @ correction @ to_unit


def warp_page(pixels: np.ndarray, homography: np.ndarray, background: tuple[int, ...]) -> np.ndarray:
    """Return all of `pixels` transformed by `homography`, padded with the colour `background`."""
    height, width = pixels.shape[:2]
    corners = np.array([[[0, 0], [width, 0], [width, height], [0, height]]], float)
    corners = cv2.perspectiveTransform(corners, homography)[0]
    left, top = np.floor(corners.min(axis=0))
    size = np.ceil(corners.max(axis=0) - (left, top)).astype(int).tolist()
    shift = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]])
    return cv2.warpPerspective(
        pixels, shift @ homography, size, flags=cv2.INTER_CUBIC, borderValue=background
    )


def _measure_sharpness(
    along: np.ndarray,
    across: np.ndarray,
    pencil: Sequence[float],
    bin_width: float,
    strip_count: int = 0,
) -> float:
    """Return how many pairs of points share a line of the pencil, and any one of `strip_count` strips."""
    values = across - pencil[0] * along
    if pencil[1]:  # at unchanged mean scale, since shrinking alone would sharpen the histogram
        weights = 1 + pencil[1] * along
        values *= weights.mean() / weights
    values += 3
    if strip_count:
        values += 6 * np.floor((along + 1) / 2 * strip_count).clip(0)
    counts = np.bincount((values / bin_width).astype(np.int32))
    smoothed = counts[1:] + counts[:-1]
    return float(smoothed @ smoothed)


def _fit_line_pencil(along: np.ndarray, across: np.ndarray, radius: float) -> Pencil | None:
    """Return the (slope, convergence) of the lines in the points (`along`, `across`), or None for no lines.

    On each such line, `(across - slope * along) / (1 + convergence * along)` is constant. Coordinates are in
    units of `radius` px, and the search maximises the sharpness of that value's histogram, coarse to fine.
    """
    measure, pixel = partial(_measure_sharpness, along, across), max(1 / radius, 0.002)

    def refine_pencil(candidates: Sequence[Pencil], step: float, directions: Sequence[int]) -> Pencil:
        while True:
            best = max(candidates, key=lambda pencil: measure(pencil, max(step / 2, pixel)))
            if (step := step / 2) < pixel / 4:
                return best
            candidates = [
                (best[0] + i * step, best[1] + 2 * j * step) for i in (0, -1, 1) for j in directions
            ]

    identity = measure((0, 0), pixel)
    threshold = MIN_PEAK_RATIO * median(
        measure((slope, 0), pixel) for slope in (-0.3, -0.2, -0.1, 0.1, 0.2, 0.3)
    )
    if identity > 2 * threshold and all(
        identity > measure((slope, 0), pixel) for slope in (2 * pixel, -2 * pixel)
    ):
        return 0.0, 0.0
    slopes = np.arange(-MAX_SLOPE, MAX_SLOPE + SLOPE_STEP / 2, SLOPE_STEP).tolist()
    parallel = refine_pencil([(slope, 0.0) for slope in slopes], SLOPE_STEP, [0])
    convergences = np.arange(-MAX_CONVERGENCE, MAX_CONVERGENCE + SLOPE_STEP, 2 * SLOPE_STEP).tolist()
    starts = [(parallel[0] + i * SLOPE_STEP, value) for i in range(-2, 3) for value in convergences]
    # Each further parameter must raise the sharpness.
    pencils = [(0.0, 0.0), parallel, refine_pencil(starts, SLOPE_STEP, [0, -1, 1])]
    scores = [measure(pencil, pixel) / MIN_SHARPNESS_GAIN**count for count, pencil in enumerate(pencils)]
    best = pencils[int(np.argmax(scores))]
    return best if measure(best, pixel) > threshold else None


def _estimate_figure_slope(edges: np.ndarray) -> float:
    """Return the slope that puts the most pairs of figure centres in one row or column, or 0."""
    contours = cv2.findContours(edges, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    circles = np.array([(*centre, radius) for centre, radius in map(cv2.minEnclosingCircle, contours)])
    x, y, radii = circles[np.argsort(-circles[:, 2])[:MAX_FIGURE_COUNT]].T
    dx, dy = (values[radii > radii[0] / 5, None] - values[radii > radii[0] / 5] for values in (x, y))
    slopes = np.linspace(-MAX_FIGURE_SLOPE, MAX_FIGURE_SLOPE, 121)
    votes = np.zeros((2, len(slopes)))
    for axis, (along, across) in enumerate(((dx, dy), (dy, -dx))):
        is_pair = (along > max(edges.shape) / 6) & (abs(across) < MAX_FIGURE_SLOPE * along)
        errors = across[is_pair] - np.outer(slopes, along[is_pair])
        votes[axis] = np.exp(-0.5 * np.square(errors / ALIGNMENT_SIGMA)).sum(axis=1)
    total = votes.sum(axis=0)
    best, level = total.argmax(), len(slopes) // 2
    # Figures that grow along a row are also aligned on a slope, but only a rotation gains on both axes.
    threshold = max(MIN_ALIGNED_PAIRS, MIN_ALIGNMENT_GAIN * max(total[level], np.median(total)))
    return float(slopes[best]) if total[best] > threshold and all(votes[:, best] >= votes[:, level]) else 0.0
