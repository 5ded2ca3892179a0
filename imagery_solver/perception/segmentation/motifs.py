"""Copies of a motif: the faces or filled shapes of one form, even where they touch."""

import cv2
import numpy as np

from ..geometry.contours import SHIFTS, Shape
from ..objects import CONTOUR_TOLERANCE
from .components import MAX_PART_COUNT, Figure, find_figures

CORE_FRACTION = 0.75  # of the largest inscribed radius: touching copies are separate above this depth
MAX_SHAPE_DIFFERENCE = 0.07  # of the radius, between the contours of two copies, in addition to their noise


def find_motif_copies(components: list[Figure]) -> list[Shape]:
    """Return the largest class of faces and filled shapes in `components` that are similar to one another.

    Copies may differ in position, size, rotation and handedness. Of equal classes, the largest shape's wins.
    """
    shapes = [shape for each in components for shape in (_split_solid(each) if each.is_solid else each.holes)]
    shapes = sorted(shapes, key=lambda shape: -shape.area)[:MAX_PART_COUNT]
    if not shapes:
        return []
    spectra = np.array([shape.signature for shape in shapes], np.complex64)
    matches = np.abs(spectra[:, None] * np.array([spectra, spectra.conj()])[:, None] @ SHIFTS).max(
        axis=(0, 3)
    )
    noise = np.array([CONTOUR_TOLERANCE / 4 / max(shape.diameter, 1) for shape in shapes])
    is_similar = 1 - matches**2 < (MAX_SHAPE_DIFFERENCE + np.maximum.outer(noise, noise)) ** 2
    return [shapes[index] for index in np.flatnonzero(is_similar[is_similar.sum(axis=1).argmax()])]


def _split_solid(figure: Figure) -> list[Shape]:
    """Return the lobes of the filled `figure`, by assigning each pixel to the nearest deep core."""
    if not figure.dents:
        return [figure]
    depths = cv2.distanceTransform(figure.ink, cv2.DIST_L2, 5)
    _, labels = cv2.distanceTransformWithLabels(
        (depths < CORE_FRACTION * depths.max()).view(np.uint8), cv2.DIST_L2, 5
    )
    labels = labels.astype(np.uint16)
    return [*find_figures(figure.ink & (labels == cv2.erode(labels, None)), figure.origin)]
