"""Removing scan noise: isolated pixels, fragments of ragged lines, and gaps in small contours."""

import cv2
import numpy as np

from ..geometry.contours import SMALL_DIAMETER
from ..objects import CONTOUR_TOLERANCE
from .components import Figure, find_figures

NOISE_DIAMETER = 2.6 * CONTOUR_TOLERANCE  # a smaller component may be noise
NOISE_DISTANCE = 1.5 * NOISE_DIAMETER  # such a component this close to a contour is a fragment of it
MIN_DOT_DIAMETER = 0.7 * NOISE_DIAMETER  # a smaller component is noise ...
MIN_DOT_COUNT = 3  # ... unless there are this many dots

MAX_GAP_LENGTH = 2.5 * CONTOUR_TOLERANCE  # in a small contour
MAX_OPEN_SOLIDITY = 0.85  # a contour with a gap fills less of its hull than this


def remove_noise_components(figures: list[Figure]) -> list[Figure]:
    """Return `figures` without the fragments of ragged lines and isolated noise pixels."""
    small_components = [figure for figure in figures if figure.diameter < NOISE_DIAMETER]
    others = [figure for figure in figures if figure.diameter >= NOISE_DIAMETER]
    dots = [
        small_component
        for small_component in small_components
        if all(
            abs(cv2.pointPolygonTest(hole_contour, small_component.centre.tolist(), True)) > NOISE_DISTANCE
            for other in others
            for hole_contour in (other.points, *other.hole_contours)
        )
    ]
    if others and len(dots) < MIN_DOT_COUNT:
        dots = [dot for dot in dots if dot.diameter > MIN_DOT_DIAMETER]
    for container in others:
        if container.contained_count:
            container.contained_count -= sum(
                small_component not in dots
                and cv2.pointPolygonTest(container.points, small_component.centre.tolist(), False) > 0
                for small_component in small_components
            )
    return others + dots


def close_contour_gap(figure: Figure) -> Figure:
    """Return `figure` with its gap closed if it is a small broken contour, else unchanged."""
    if (
        figure.hole_contours
        or figure.diameter > SMALL_DIAMETER
        or figure.area > MAX_OPEN_SOLIDITY * figure.hull_area
    ):
        return figure
    hull = (figure.hull - figure.origin).astype(np.int32)
    hole_contour = cv2.polylines(np.zeros_like(figure.mask), [hull], True, 1)
    if cv2.countNonZero(hole_contour & (1 - cv2.dilate(figure.mask, None))) > MAX_GAP_LENGTH:
        return figure
    whole = find_figures(hole_contour | figure.mask, figure.origin)[0]
    whole.depth, whole.region = figure.depth, figure.region
    return whole if len(whole.hole_contours) == 1 else figure
