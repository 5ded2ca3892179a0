"""Layers of images that are compared after registration: the whole panel, its interior, and its fills."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from ...imagery.morphology import erode_mask, make_disc_kernel
from ..alignment import PanelAligner
from ..foreground import Foreground
from ..layers import Layer
from ..registered_images import ImageComparer, RegisteredImage
from ..tracks import find_track_layers
from ..venn_diagrams import ImageContent
from .regions import OUTLINE_MARGIN

MIN_FRAME_SOLIDITY = 0.85
MIN_SHARED_FRACTION = 0.3  # of a silhouette must be common to all panels, for fills to be compared
MIN_CONTENT_LENGTH = 0.1  # in sides of stroke: a layer with less is blank


@dataclass(eq=False)
class RegisteredLayer(Layer):
    images: list[RegisteredImage]
    subject: ClassVar[str] = "registered"


def find_registered_layers(foreground: Foreground) -> list[Layer]:
    """Return the layers that have content in most observed panels, and in a series any moving marks.

    The interior is one only where every panel has a frame, which set operations leave in place. The fills are
    one only beside strokes, or where their complement differs from the background.
    """
    aligner, observed_count = PanelAligner(foreground), foreground.observed_count
    panels = list(zip(aligner.edge_maps, foreground.silhouettes))
    everywhere = np.ones_like(foreground.masks[0])
    contents = {"panel": [ImageContent(edges, everywhere, edges.solid, outer) for edges, outer in panels]}
    is_framed = all(map(_is_convex, foreground.silhouettes[:observed_count]))
    if is_framed:
        interiors = erode_mask(foreground.silhouettes, make_disc_kernel(OUTLINE_MARGIN))
        contents["interior"] = [
            ImageContent(edges, inner, edges.solid & inner, outer)
            for (edges, outer), inner in zip(panels, interiors)
        ]
    silhouettes = foreground.silhouettes[:observed_count]
    is_shared = (
        np.count_nonzero(silhouettes.all(axis=0)) > MIN_SHARED_FRACTION * silhouettes.sum() / observed_count
    )
    if is_framed or (
        is_shared
        and any(each.stroke_length > MIN_CONTENT_LENGTH for each in contents["panel"][:observed_count])
    ):
        contents["fills"] = [ImageContent(edges, None, edges.solid, outer) for edges, outer in panels]
    layers: list[Layer] = [
        RegisteredLayer(kind, list(map(ImageComparer(aligner).build_image, members)))
        for kind, members in contents.items()
        if 2 * sum(each.length > MIN_CONTENT_LENGTH for each in members[:observed_count]) >= observed_count
    ]
    cells = foreground.cell_panels
    if cells is not None and 1 in cells.shape:
        solids = [edges.solid for edges in aligner.edge_maps]
        layers += find_track_layers(foreground.masks, solids, cells.ravel())
    return layers


def _is_convex(mask: np.ndarray) -> bool:
    points = cv2.findNonZero(mask.view(np.uint8))
    return points is not None and len(points) > MIN_FRAME_SOLIDITY * cv2.contourArea(cv2.convexHull(points))
