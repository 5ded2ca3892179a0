"""Segment paths of pattern samples or centre-line points into lines and arcs, and merge the segments."""

from math import isnan
from typing import NamedTuple

import numpy as np

from ..geometry.curves import Curve, dot_product, evaluate_tangent, project_onto_curve
from .contours import FOREGROUND_THRESHOLD, interpolate_pixel
from .coverage import CoverageTarget, measure_false_area
from .curve_samples import CurveSamples, link_samples
from .fitted_curves import MAX_GAP_FALSE_AREA, MAX_GAP_LENGTH, FittedCurve, get_mean_step, slice_path
from .foreground import Foreground
from .jit import jit_compile
from .least_squares import accumulate_moments, find_next_mergeable, fit_curve, segment_path
from .styles import DEFAULT_STEPS, PLAIN, STROKE_WIDTH, TRIANGLES, ZIGZAG, StyledPath

# (cut cost, arc cost) in squared px of error, for centre-line points and for pattern samples.
PLAIN_COSTS = (4.0, 4.0)
PATTERN_COSTS = (1.6, 1.0)
MAX_SEGMENT_COUNT = 250  # per style; more indicate a texture, and merging takes quadratic time
STRIDE = 2  # points between candidate cuts of a plain path
MIN_PLAIN_POINTS = 6
# Around a convex corner the centre-line point stays within CORNER_SPAN px for up to CORNER_POINTS points.
CORNER_POINTS, CORNER_SPAN = 3 * STROKE_WIDTH, 0.7 * STROKE_WIDTH
CONCAVE_CORNER_SINE = 0.4  # of the contour's turn over two points, at the inside of a corner
DISC_TOLERANCE = 1.0  # px by which the stroke's disc may extend past the foreground
MIN_OCCLUDED_STEPS = 1.5  # a longer gap between two samples is treated as occluded
EIGHTH_TURN = (1 + 1j) * 0.5**0.5


class _Segment(NamedTuple):
    points: np.ndarray
    axes: np.ndarray
    moments: np.ndarray

    def merge_with(self, other: "_Segment") -> "_Segment":
        points, axes = np.concatenate([self.points, other.points]), np.concatenate([self.axes, other.axes])
        return _Segment(points, axes, self.moments + other.moments)


def estimate_centre_line(foreground: Foreground) -> tuple[np.ndarray, np.ndarray]:
    """Return the point half a stroke width inside each contour point, and whether a stroke's disc fits."""
    centres, fits = (
        foreground.contours.points - foreground.contours.normals * (foreground.stroke_width / 2),
        np.empty(len(foreground.contours.points), bool),
    )
    _test_disc_fit(
        foreground.darkness,
        centres,
        foreground.contours.normals * (foreground.stroke_width / 2 - DISC_TOLERANCE),
        fits,
    )
    return centres, fits


@jit_compile
def _test_disc_fit(darkness: np.ndarray, centres: np.ndarray, offsets: np.ndarray, fits: np.ndarray) -> None:
    """Set `fits` where the centre, and the offset rotated by 45 to 315 degrees, are all foreground."""
    for i in range(len(centres)):
        offset, probe, fits[i] = offsets[i], centres[i], True
        for _ in range(8):
            if interpolate_pixel(darkness, probe) <= FOREGROUND_THRESHOLD:
                fits[i] = False
                break
            offset *= EIGHTH_TURN
            probe = centres[i] + offset


def fit_patterned_curves(samples: CurveSamples, target: CoverageTarget) -> list[FittedCurve]:
    index_paths = link_samples(samples)
    if not index_paths:
        return []
    order = np.concatenate(index_paths)
    points, axes = samples.points[order], samples.axes[order]
    moments = accumulate_moments(points)
    segments: dict[int, list[_Segment]] = {}
    start = 0
    for indices in index_paths:
        spans = segment_path(moments[start : start + len(indices) + 1], True, *PATTERN_COSTS)
        segments.setdefault(int(samples.styles[indices[0]]), []).extend(
            _Segment(points[a:b], axes[a:b], moments[b] - moments[a])
            for a, b in ((start + first, start + last + 1) for first, last in spans)
        )
        start += len(indices)
    return [fit for style, group in segments.items() for fit in _merge_segments(group, style, target)]


def fit_plain_curves(
    foreground: Foreground, centres: np.ndarray, usable: np.ndarray, target: CoverageTarget
) -> list[FittedCurve]:
    """Fit curves to the smooth runs of `centres` where the bool array `usable` is set."""
    _, normals, bounds, _, following, preceding = foreground.contours
    usable = usable & ((normals[preceding] * normals[following].conj()).imag > -CONCAVE_CORNER_SINE)
    usable[bounds[1:] - 1] = False
    changes = usable.copy()
    changes[1:] ^= usable[:-1]
    runs = changes.nonzero()[0].reshape(-1, 2)
    runs = runs[runs[:, 1] - runs[:, 0] >= MIN_PLAIN_POINTS].tolist()
    if not runs:
        return []
    segments, moments = [], accumulate_moments(centres * usable)
    for start, end in runs:
        for first, last in segment_path(moments[start : end + 1 : STRIDE], False, *PLAIN_COSTS):
            a, b = start + STRIDE * first, start + STRIDE * last
            has_extent = b - a > CORNER_POINTS or abs(centres.item(b - 1) - centres.item(a)) > CORNER_SPAN
            if b - a >= MIN_PLAIN_POINTS and has_extent:
                segments.append(_Segment(centres[a:b], normals[a:b], moments[b] - moments[a]))
    return _merge_segments(segments, PLAIN, target)


def _merge_segments(segments: list[_Segment], style: int, target: CoverageTarget) -> list[FittedCurve]:
    """Merge segments that lie on one curve, greedily from the longest, into fitted curves."""
    if len(segments) > MAX_SEGMENT_COUNT:
        return []
    cut_cost, arc_cost = PLAIN_COSTS if style == PLAIN else PATTERN_COSTS
    segments = sorted(segments, key=lambda segment: -len(segment.points))
    moments = np.array([segment.moments for segment in segments])
    errors = np.array([fit_curve(segment.moments, arc_cost)[0] for segment in segments])  # NaN once merged
    fits = []
    for index, segment in enumerate(segments):
        if isnan(errors.item(index)):
            continue
        errors[index], observed, other = np.nan, None, -1
        while (
            other := find_next_mergeable(segment.moments, moments, errors, other + 1, cut_cost, arc_cost)
        ) >= 0:
            merged = segment.merge_with(segments[other])
            if longer := _fit_styled_path(merged, style, target, arc_cost):
                observed, segment, errors[other], other = longer, merged, np.nan, -1
        if observed := observed or _fit_styled_path(segment, style, target, arc_cost):
            fits.append(FittedCurve(observed, target))
    return fits


def _fit_styled_path(
    segment: _Segment, style: int, target: CoverageTarget, arc_cost: float
) -> StyledPath | None:
    """Return the path through `segment.points`, or None if they cannot lie on one stroke."""
    curve = fit_curve(segment.moments, arc_cost)[1]
    positions = _project_points(curve, segment.points)
    axis = segment.axes.item(positions.argmin())
    positions.sort()
    first, last, gaps = positions.item(0), positions.item(-1), positions[1:] - positions[:-1]
    if style == PLAIN:
        observed, max_step = (style, curve, np.array([first, last]), 1), DEFAULT_STEPS[PLAIN]
    else:
        step = abs(segment.points.item(1) - segment.points.item(0))
        knots = np.concatenate([positions[:1], positions[1:][gaps > step / 2]])
        if len(knots) < 2:
            return None
        polarity = _estimate_polarity(style, axis, evaluate_tangent(curve, first))
        observed, max_step = (
            slice_path((style, curve, knots, polarity), step, first, knots[-1]),
            MIN_OCCLUDED_STEPS * step,
        )
    for i in (gaps > max_step).nonzero()[0].tolist():
        if gaps[i] > MAX_GAP_LENGTH:
            return None
        occluded = slice_path(observed, get_mean_step(observed), positions[i], positions[i + 1])
        if (
            measure_false_area(target.support, occluded, target.scale, MAX_GAP_FALSE_AREA)
            >= MAX_GAP_FALSE_AREA
        ):
            return None
    return observed


@jit_compile
def _project_points(curve: Curve, points: np.ndarray) -> np.ndarray:
    positions = np.empty(len(points))
    for i in range(len(points)):
        positions[i] = project_onto_curve(curve, points[i])[0]
    return positions


def _estimate_polarity(style: int, axis: complex, tangent: complex) -> int:
    """Return the `StyledPath` polarity from the first sample's `axis` and the curve's `tangent` there."""
    if style == TRIANGLES:
        return 1 if dot_product(axis, tangent**3) > 0 else -1
    if style == ZIGZAG:
        return 1 if dot_product(axis, tangent) * dot_product(axis, 1j * tangent) > 0 else -1
    return 1
