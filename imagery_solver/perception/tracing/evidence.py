"""The evidence that is extracted from the foreground before any stroke is proposed."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from .coverage import CoverageTarget, build_coverage_target
from .fitted_curves import FittedCurve
from .fitting import estimate_centre_line, fit_patterned_curves, fit_plain_curves
from .foreground import Foreground
from .markers import detect_markers
from .styles import STROKE_WIDTH
from .zigzags import detect_apexes, detect_zigzags

MAX_CURVE_COUNT = 120
HIGH_CURVE_COUNT = 28  # more than nine strokes produce
SHORT_CURVE_LENGTH = 3 * STROKE_WIDTH
MIN_ZIGZAG_TURNS = 3  # in a panel without markers, a shorter zigzag may be several plain strokes
LEG_MARGIN = 1.5  # px beyond its apexes within which points belong to a zigzag's leg


@dataclass(frozen=True)
class StrokeEvidence:
    target: CoverageTarget
    fits: list[FittedCurve]
    keypoints: list[complex]  # apexes of plain strokes, and markers with fewer than two links
    has_pattern: bool  # whether any marker or zigzag was detected

    @property
    def is_plausible_drawing(self) -> bool:
        """False without curves, or with the many short ones that blobs and noise produce."""
        lengths = [fit.last - fit.first for fit in self.fits]
        has_many = len(lengths) > HIGH_CURVE_COUNT
        return 0 < len(lengths) <= MAX_CURVE_COUNT and not (
            has_many and np.median(lengths) < SHORT_CURVE_LENGTH
        )


def collect_evidence(foreground: Foreground) -> StrokeEvidence:
    centres, plain = estimate_centre_line(foreground)
    apexes, directions = detect_apexes(foreground, plain)
    markers, zigzags = detect_markers(foreground), detect_zigzags(foreground, apexes, directions)
    scale = markers.scale if markers.links else zigzags.scale or markers.scale
    target = build_coverage_target(foreground, markers, scale or 1.0)
    if len(zigzags.links) >= (1 if markers.links else MIN_ZIGZAG_TURNS):
        legs = np.unique(zigzags.links)
        midpoints, leg_radii = zigzags.points[legs], np.abs(zigzags.axes[legs]) / 2 + LEG_MARGIN
        plain_indices = np.flatnonzero(plain)
        plain[plain_indices] = (np.abs(centres[plain_indices, None] - midpoints) > leg_radii).all(axis=1)
        apexes = apexes[(np.abs(apexes[:, None] - midpoints) > leg_radii).all(axis=1)]
    fits = (
        fit_patterned_curves(markers, target)
        + fit_patterned_curves(zigzags, target)
        + fit_plain_curves(foreground, centres, plain, target)
    )
    degrees = Counter(marker for link in markers.links for marker in link)
    terminal_markers = [point for marker, point in enumerate(markers.points.tolist()) if degrees[marker] < 2]
    return StrokeEvidence(target, fits, apexes.tolist() + terminal_markers, scale is not None)
