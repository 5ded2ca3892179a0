"""A panel's figures as point clouds along their lines, for registration."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import cv2
import numpy as np

from ..imagery.morphology import dilate_mask, make_disc_kernel
from ..imagery.registration import compute_centroid_and_rms_radius, sample_contour_points
from .geometry.edges import evaluate_edges, sample_edges
from .line_drawings import trace_sketch
from .readings import Panel
from .strokes import STYLES, Stroke

CLOUD_POINT_COUNT = 96
MIN_FIGURE_GAP = 4.0  # stroke widths between two figures
CONTACT_PENALTY = 1.0  # stroke widths added to a gap unless it is between two end points
GAP_SAMPLE_COUNT = 7  # points along each stroke between which gaps are measured
CLOSING_FRACTION = 0.015  # of the panel's side: closer foreground belongs to one figure
MIN_AREA_FRACTION = 0.02  # of the largest figure's area


@dataclass(frozen=True, eq=False)
class PointCloud:
    """Evenly spaced complex `points`, each with a unit tangent and an index into STYLES."""

    points: np.ndarray
    tangents: np.ndarray
    styles: np.ndarray
    length: float
    owners: np.ndarray  # the stroke index of each point
    strokes: Sequence[Stroke] = ()

    @cached_property
    def centre_and_spread(self) -> tuple[complex, float]:
        centre, spread = compute_centroid_and_rms_radius(self.points)
        return centre[0], spread[0]

    @cached_property
    def radial_profile(self) -> np.ndarray:
        """Eight quantiles of the distance from the centroid: invariant to rotation and scale."""
        centre, spread = self.centre_and_spread
        return (
            np.sort(np.abs(self.points - centre))[CLOUD_POINT_COUNT // 16 :: CLOUD_POINT_COUNT // 8] / spread
        )

    @cached_property
    def style_fractions(self) -> np.ndarray:
        return np.bincount(self.styles, minlength=len(STYLES)) / len(self.styles)


def get_stroke_clouds(panel: Panel, count: int | None = None) -> list[PointCloud]:
    """Return a cloud for each group of strokes in `panel`: those that gaps separate, or at most `count`."""
    natural = panel.get_cached(_group_strokes)
    return natural if count in (None, len(natural)) else _group_strokes(panel, count)


def get_contour_clouds(panel: Panel, count: int | None = None) -> list[PointCloud]:
    """Return a cloud for the contour of each connected component of `panel`. `count` is ignored."""
    return panel.get_cached(_build_contour_clouds)


def _group_strokes(panel: Panel, count: int | None = None) -> list[PointCloud]:
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and no scene needs it

    strokes = panel.get_cached(trace_sketch).strokes
    figures = DisjointSet(range(len(strokes)))
    for gap, a, b in panel.get_cached(_measure_stroke_gaps):
        if figures.n_subsets <= (count or 1) or (count is None and gap > MIN_FIGURE_GAP):
            break
        figures.merge(a, b)
    return [_build_stroke_cloud([strokes[index] for index in sorted(figure)]) for figure in figures.subsets()]


def _measure_stroke_gaps(panel: Panel) -> list[tuple[float, int, int]]:
    """Return (gap in stroke widths, index, index) for each pair of strokes in `panel`, smallest first."""
    recovered = panel.get_cached(trace_sketch)
    if not recovered.strokes:
        return []
    owners = np.arange(len(recovered.strokes))[:, None]
    points, _ = evaluate_edges(
        [stroke.edge for stroke in recovered.strokes], owners, np.linspace(0, 1, GAP_SAMPLE_COUNT)
    )
    distances = np.abs(points[:, None, :, None] - points[None, :, None, :]) / recovered.pen_width
    ends = distances[:, :, :: GAP_SAMPLE_COUNT - 1, :: GAP_SAMPLE_COUNT - 1].min(axis=(2, 3))
    gaps = np.minimum(ends, distances.min(axis=(2, 3)) + CONTACT_PENALTY).tolist()
    return sorted((gaps[a][b], a, b) for a, b in combinations(range(len(gaps)), 2))


def _build_stroke_cloud(strokes: Sequence[Stroke]) -> PointCloud:
    edges = [stroke.edge for stroke in strokes]
    points, tangents, owners = sample_edges(edges, CLOUD_POINT_COUNT)
    styles = np.array([STYLES.index(stroke.style) for stroke in strokes])[owners]
    return PointCloud(points, tangents, styles, sum(edge.length for edge in edges), owners, strokes)


def _build_contour_clouds(panel: Panel) -> list[PointCloud]:
    """Return the contours of `panel` after a dilation that closes small gaps and hides stroke styles."""
    thick = dilate_mask(panel.ink, make_disc_kernel(CLOSING_FRACTION * max(panel.ink.shape) + 1))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(thick.view(np.uint8))
    clouds, plain = [], np.zeros(CLOUD_POINT_COUNT, int)
    for label, (x, y, width, height, area) in enumerate(boxes[1:], 1):
        if area >= max(MIN_AREA_FRACTION * boxes[1:, -1].max(), 4):
            points = (
                sample_contour_points(labels[y : y + height, x : x + width] == label, CLOUD_POINT_COUNT)
                + x
                + 1j * y
            )
            steps = np.roll(points, -1) - np.roll(points, 1)
            length = max(float(np.median(np.abs(steps))), 1.0) * CLOUD_POINT_COUNT / 2
            clouds.append(PointCloud(points, np.exp(1j * np.angle(steps)), plain, length, plain))
    return clouds
