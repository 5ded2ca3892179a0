"""Segment a matrix's panels into regular shapes and lattice lines. This is the cheapest segmentation."""

from cmath import rect
from dataclasses import dataclass, replace
from itertools import compress, repeat
from operator import not_

import cv2
import numpy as np

from ...limits import MAX_CONTOURS
from .lattice_lines import (
    BACKGROUND_LEVEL,
    SEARCH_PANEL_COUNT,
    LatticeLines,
    detect_lattice_lines,
    has_faint_lines,
    inpaint_lines,
)
from .rays import sample_unit_sides
from .sampling import REFERENCE_PIXEL, draw_paths, sample_bilinear
from .shapes import (
    ANTIALIASED_HALF_WIDTH,
    INNER_RADII,
    MIN_CONTAINER_RADIUS,
    MIN_RADIUS,
    SYMMETRY_ORDERS,
    RegularShapes,
    fit_contours,
)
from .touching import detect_touching_shapes

DEFAULT_HALF_WIDTH = 1.4 * REFERENCE_PIXEL  # of a shape's stroke, as a fraction of the panel side
THIN_STROKE_RATIO = 0.75  # of the default width; a wider measurement is replaced by the default
DEFAULT_STROKE_RATIO = 0.8  # of the default width; a first measurement this wide ends the estimation
WIDTH_SAMPLE_COUNT = 5  # shapes whose strokes are measured
MIN_FILL_LEVEL = 30  # of a fill against which a stroke can be measured
PROFILE_STEP = 0.5 * REFERENCE_PIXEL
PROFILE_OFFSETS = np.arange(-7, 8, dtype=np.float32) * PROFILE_STEP

STROKE_THRESHOLD, FILL_THRESHOLD = 127, BACKGROUND_LEVEL - 12  # highest grey levels inside a contour
CONTOUR_SAMPLE_COUNT = 80  # longer contours are subsampled to about this many points
MIN_LINE_PERIMETER = 1 / 6  # of the panel side
MIN_DEFECT_DEPTH = 1 / 64  # of a hole's convexity defect, as a fraction of the panel side
MIN_HOLE_LEVEL = 90  # a lighter fill may be thresholded as a hole

EDGE_BLUR = 0.7  # px over which a stroke darkens the adjacent fill
# Where a fill is sampled, as fractions of the interior radius. A container may hold other shapes.
RING_RADIUS, CORNER_RADIUS = 0.4, 0.85
SMALL_SHAPE_RADII, CONTAINER_RADII = (0.5, 0.75, 0.95), (0.9, 0.93, 0.96)  # between lines
FILL_POINTS = 8
RING = np.exp(2j * np.pi * (np.arange(FILL_POINTS) + 0.5) / FILL_POINTS).astype(np.complex64)
VERTEX_ANGLES = (
    2 * np.pi * np.arange(FILL_POINTS) / np.where(SYMMETRY_ORDERS > 1, SYMMETRY_ORDERS, FILL_POINTS)[:, None]
)
MEDIAN, UPPER_QUARTILE = FILL_POINTS // 2, FILL_POINTS * 3 // 4

LINE_MARGIN = 2  # px added to a line's width for inpainting, and doubled for the coverage check
STROKE_MARGIN = 4 * REFERENCE_PIXEL  # added to a shape's stroke width for the coverage check
RESIDUAL_THRESHOLD = 160  # darker pixels must be covered
MIN_RESIDUAL_AREA, LARGE_RESIDUAL_AREA = 3 * MIN_RADIUS**2, 0.01  # fractions of the panel's area


@dataclass
class PolygonScene:
    """The shapes of all panels, sorted by panel. `shade` is each one's fill as a grey level."""

    figures: RegularShapes
    shade: np.ndarray
    lattice_lines: LatticeLines | None
    side: int
    stroke_half_width: float  # px
    is_complete: bool  # whether the shapes and lines cover all the foreground
    fill_colours: np.ndarray | None = None  # RGB, shape (shapes, 3), for coloured panels

    def with_fill_colours(self, panels: np.ndarray) -> "PolygonScene":
        """Return a copy with `fill_colours` measured from RGB `panels`, shape (N, side, side, 3)."""
        channels = cv2.split(panels.reshape(-1, self.side, 3))
        return replace(
            self,
            fill_colours=np.transpose(
                [_measure_fills(channel, self.figures, self.stroke_half_width) for channel in channels]
            ),
        )


def detect_polygons(panels: np.ndarray) -> PolygonScene | None:
    """Segment uint8 `panels`, shape (N, side, side). Return None if they do not consist of regular shapes."""
    count, side = panels.shape[:2]
    stack, half_width = panels.reshape(-1, side), DEFAULT_HALF_WIDTH * side
    contours, holes, has_line = _find_contours(stack, STROKE_THRESHOLD)
    if len(contours) > MAX_CONTOURS:
        return None
    figures = fit_contours(contours, side, half_width - 0.5)
    shade = _measure_fills(stack, figures, half_width)
    ambiguous_indices = _find_ambiguous_panels(figures, shade, holes, side).union(has_line)
    has_container = max(figures.radius.tolist(), default=0) >= MIN_CONTAINER_RADIUS * side
    faint = has_faint_lines(panels[:SEARCH_PANEL_COUNT])
    # Lines over or under figures would touch them in most panels.
    if (faint or 3 * len(ambiguous_indices) > count) and (lattice := detect_lattice_lines(panels)):
        return _detect_among_lines(panels, lattice)
    if not has_container and 2 * np.count_nonzero(figures.regular) < len(figures):
        return None
    if (measured := _estimate_half_width(stack, figures, shade, half_width, half_width)) != half_width:
        half_width, figures = measured, fit_contours(contours, side, measured - 0.5)
    if (
        half_width < ANTIALIASED_HALF_WIDTH * side
        and 0 < figures.radius.max(initial=0) < MIN_CONTAINER_RADIUS * side
    ):
        # Small antialiased shapes differ by less than a pixel, which contours cannot resolve.
        return _refit_with_rays(panels, figures, half_width, None)
    if not ambiguous_indices:
        return PolygonScene(figures, shade, None, side, half_width, not faint)
    occlusion, ambiguous = np.zeros_like(stack), np.bincount(list(ambiguous_indices), minlength=count) > 0
    touching = detect_touching_shapes(
        stack, occlusion, np.flatnonzero(ambiguous), figures, half_width, None, refit_all=False
    )
    figures = (figures[~ambiguous[figures.panel]] + touching).sort_by_panel()
    return _verify_coverage(
        PolygonScene(figures, _measure_fills(stack, figures, half_width), None, side, half_width, True),
        panels,
        occlusion,
        ambiguous,
    )


def _detect_among_lines(panels: np.ndarray, lattice: LatticeLines) -> PolygonScene | None:
    side = panels.shape[1]
    stack, half_width = panels.reshape(-1, side), DEFAULT_HALF_WIDTH * side
    inpainted = inpaint_lines(stack, lattice.draw_mask(panels.shape, LINE_MARGIN), lattice.width)
    hints = fit_contours(_find_contours(inpainted, FILL_THRESHOLD)[0][:MAX_CONTOURS], side, half_width)
    if not lattice.on_top:
        half_width = _estimate_half_width(
            stack, hints, _measure_fills(stack, hints, half_width), half_width, lattice.width / 4
        )
    return _refit_with_rays(panels, hints, half_width, lattice)


def _refit_with_rays(
    panels: np.ndarray, hints: RegularShapes, half_width: float, lattice: LatticeLines | None
) -> PolygonScene | None:
    count, side = panels.shape[:2]
    stack = panels.reshape(-1, side)
    occlusion, lines = (
        lattice.draw_mask(panels.shape, extra_width) if lattice else np.zeros_like(stack)
        for extra_width in (int(bool(lattice and lattice.on_top)), 2 * LINE_MARGIN)
    )
    figures = detect_touching_shapes(
        stack, occlusion, np.arange(count), hints, half_width, lattice, refit_all=True
    ).sort_by_panel()
    if lattice and lattice.on_top:
        shade = _measure_fills_between_lines(stack, occlusion, figures, half_width)
    else:
        shade = _measure_fills(stack, figures, half_width)
    return _verify_coverage(
        PolygonScene(figures, shade, lattice, side, half_width, True), panels, lines, np.ones(count, bool)
    )


def _find_contours(stack: np.ndarray, threshold: int) -> tuple[list[np.ndarray], list[np.ndarray], list[int]]:
    """Return the outer contours from top to bottom, the holes, and the panels with a line of zero area."""
    side = stack.shape[1]
    mask = cv2.threshold(stack, threshold, 1, cv2.THRESH_BINARY_INV)[1]
    mask[::side] = 0  # so that no outline runs from one panel into the next
    min_area = (MIN_RADIUS * side) ** 2
    contours, holes, has_line = [], [], []
    for contour in reversed(cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]):
        area, step = cv2.contourArea(contour, True), len(contour) // CONTOUR_SAMPLE_COUNT
        if area < -min_area:
            contours.append(contour[::step] if step > 1 else contour)
        elif area > 2 * min_area:
            holes.append(contour)
        elif area <= 0 and len(contour) > MIN_LINE_PERIMETER * side:
            has_line.append(contour.item(1) // side)
    return contours, holes, has_line


def _measure_fills(stack: np.ndarray, figures: RegularShapes, half_width: float) -> np.ndarray:
    """Return each shape's grey level, sampled away from its stroke and from the shapes that it contains."""
    if not len(figures):
        return np.empty(0)
    side, inner_radius = stack.shape[1], INNER_RADII.take(figures.kind)
    interior_radius = np.maximum(figures.radius * inner_radius - half_width - EDGE_BLUR, 0)
    offsets = (RING_RADIUS * interior_radius)[:, None] * RING
    is_container = figures.radius > MIN_CONTAINER_RADIUS * side
    if np.count_nonzero(is_container):  # a container's corners are least likely to be occupied
        corners = np.exp(1j * (figures.angle[:, None] + VERTEX_ANGLES.take(figures.kind, 0)))
        offsets = np.where(
            is_container[:, None],
            (CORNER_RADIUS * interior_radius / inner_radius)[:, None] * corners,
            offsets,
        )
    points = figures.get_stack_centres(side)[:, None] + offsets
    greys = sample_bilinear(stack, points)
    greys.sort(axis=1)
    return np.where(is_container, greys[:, UPPER_QUARTILE], greys[:, MEDIAN]).astype(np.float32)


def _measure_fills_between_lines(
    stack: np.ndarray, occlusion: np.ndarray, figures: RegularShapes, half_width: float
) -> np.ndarray:
    """Return each shape's grey level where dark lines cross it and may leave only a corner visible."""
    if not len(figures):
        return np.empty(0)
    vertex_offset = np.maximum(
        figures.radius - (half_width + EDGE_BLUR) / INNER_RADII[figures.kind], 0
    ) * np.exp(1j * figures.angle)
    radii = np.where(
        figures.radius[:, None] > MIN_CONTAINER_RADIUS * stack.shape[1], CONTAINER_RADII, SMALL_SHAPE_RADII
    )
    offsets = (vertex_offset[:, None] * radii)[..., None] * sample_unit_sides()[0][figures.kind][:, None]
    points = figures.get_stack_centres(stack.shape[1])[:, None] + offsets.reshape(len(figures), -1)
    greys, visible = sample_bilinear(stack, points), sample_bilinear(occlusion, points, 0) == 0
    # The upper quartile of the visible samples or, with too few, the second lightest of all.
    ranks = np.where(visible.sum(axis=1) > FILL_POINTS, visible.sum(axis=1) // 4, 1)
    greys = np.sort(np.where(visible | (ranks == 1)[:, None], greys, 0), axis=1)
    return greys[np.arange(len(figures)), -1 - ranks].astype(np.float32)


def _estimate_half_width(
    stack: np.ndarray, figures: RegularShapes, shade: np.ndarray, default: float, fallback: float
) -> float:
    """Return half the stroke width in px: `default` unless clearly thinner, `fallback` if unmeasurable."""
    lightness = shade * figures.regular
    widths = []
    for index in lightness.argsort()[: -WIDTH_SAMPLE_COUNT - 1 : -1].tolist():
        if lightness[index] > MIN_FILL_LEVEL:
            widths.append(_measure_stroke_width(stack, figures, index, shade.item(index)))
            if widths[0] / 2 > DEFAULT_STROKE_RATIO * default:
                return default
    if not widths:
        return fallback
    measured = max(0.5, sorted(widths)[len(widths) // 2] / 2)
    return measured if measured < THIN_STROKE_RATIO * default else default


def _measure_stroke_width(stack: np.ndarray, figures: RegularShapes, index: int, fill: float) -> float:
    """Return the integrated darkness in px across the midpoint of one side of shape `index`."""
    side, kind = stack.shape[1], figures.kind.item(index)
    outward = rect(1, figures.angle.item(index) + np.pi / SYMMETRY_ORDERS.item(kind))
    centre = figures.centre.item(index) + 1j * side * figures.panel.item(index)
    on_side = centre + outward * figures.radius.item(index) * INNER_RADII.item(kind)
    greys = sample_bilinear(stack, on_side + PROFILE_OFFSETS[None] * (outward * side))[0].tolist()
    darkest = greys.index(min(greys))
    # Darkness is relative to the fill inside the stroke, and to the background outside it.
    inside, outside = map(min, greys[:darkest], repeat(fill)), greys[darkest:]
    darkness = len(greys) - sum(inside) / fill - sum(outside) / 255
    return darkness * side * PROFILE_STEP


def _find_ambiguous_panels(
    figures: RegularShapes, shade: np.ndarray, holes: list[np.ndarray], side: int
) -> set[int]:
    """Return the panels with an irregular contour, or a hole that is concave or no shape's interior."""
    panels = figures.panel.tolist()
    ambiguous = set(compress(panels, map(not_, figures.regular.tolist())))
    light = [panel for panel, grey in zip(panels, shade.tolist()) if grey > MIN_HOLE_LEVEL]
    container_perimeter = 4 * MIN_CONTAINER_RADIUS * side
    for hole in holes:
        if (panel := hole.item(1) // side) not in light:
            ambiguous.add(panel)
            continue
        light.remove(panel)
        if len(hole) > container_perimeter and not cv2.isContourConvex(
            cv2.approxPolyDP(hole[::4].copy(), MIN_DEFECT_DEPTH * side, True)
        ):
            ambiguous.add(panel)
    return ambiguous


def _verify_coverage(
    polygons: PolygonScene, panels: np.ndarray, occlusion: np.ndarray, ambiguous: np.ndarray
) -> PolygonScene | None:
    """Set `is_complete` from the uncovered foreground of the `ambiguous` panels. Return None if large."""
    figures, side = polygons.figures, polygons.side
    covered = occlusion.reshape(panels.shape)
    width = round(2 * polygons.stroke_half_width + STROKE_MARGIN * side)
    for index in np.flatnonzero(ambiguous[figures.panel]).tolist():
        draw_paths(
            covered[figures.panel[index]],
            [figures.compute_contour(index)],
            width,
            filled=polygons.shade[index] < BACKGROUND_LEVEL,
        )
    residual_areas = np.count_nonzero(
        (panels[ambiguous] | covered[ambiguous]) < RESIDUAL_THRESHOLD, axis=(1, 2)
    )
    unexplained = np.count_nonzero(residual_areas > MIN_RESIDUAL_AREA * side**2)
    if np.count_nonzero(residual_areas > LARGE_RESIDUAL_AREA * side**2) > len(panels) / 4:
        return None
    return PolygonScene(
        figures, polygons.shade, polygons.lattice_lines, side, polygons.stroke_half_width, not unexplained
    )
