"""Perceptual grouping: clusters, chains, convex hulls and silhouettes."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from ...imagery.points import to_complex
from ..geometry.contours import Shape
from ..objects import CONTOUR_TOLERANCE, WORKING_SIDE, Group, SceneObject
from .components import Figure, find_figures

MAX_LINK_RATIO = 1.45  # of a link's length to the median distance between neighbours
MIN_CHAIN_LENGTH = 5  # objects
MAX_MEMBER_RATIO = 3  # of a chain member's diameter to the median diameter
MIN_CLUSTER_GAP_RATIO = 1.6  # of the distance between clusters to the distance within them
SILHOUETTE_RADIUS = 0.09 * WORKING_SIDE  # of the morphological closing
SILHOUETTE_TOLERANCE = 2.5 * CONTOUR_TOLERANCE
MIN_SILHOUETTE_PERIMETER = 8 * CONTOUR_TOLERANCE  # pixels


class Cluster(Figure):
    """Several `members` of the mask `ink` as one figure. With two or more, its contour is their hull."""

    def __init__(self, members: Sequence[Figure], ink: np.ndarray) -> None:
        self.members, self._panel_ink = members, ink
        points = np.concatenate(self.contours)
        super().__init__(cv2.convexHull(points) if len(members) > 1 else points)
        moments = cv2.moments(self.mask, binaryImage=True)
        self.area = moments["m00"]
        self.centre = self.origin + np.array([moments["m10"], moments["m01"]]) / self.area

    @property
    def contours(self) -> list[np.ndarray]:
        return [member.points for member in self.members]

    @cached_property
    def ink(self) -> np.ndarray:
        size, middle = self.mask.shape[::-1], self.origin + (np.array(self.mask.shape[::-1]) - 1) / 2
        return self.mask & cv2.getRectSubPix(self._panel_ink.view(np.uint8), size, middle.tolist())


def find_chain_links(objects: Sequence[SceneObject]) -> np.ndarray:
    """Return the (N, N) bool adjacency of `objects`: the short edges of the relative neighbourhood graph."""
    if len(objects) < 3:
        return np.zeros((len(objects), len(objects)), bool)
    distances = Group(objects).distances
    median_distance = np.median(np.sort(distances, axis=1)[:, :2])
    first, second = np.nonzero(distances < MAX_LINK_RATIO * median_distance)
    direct = np.maximum(distances[first], distances[second]).min(axis=1) >= distances[first, second]
    links = np.zeros(distances.shape, bool)
    links[first[direct], second[direct]] = True
    return links


def build_chain_figure(objects: Sequence[SceneObject]) -> Figure | None:
    """Return the largest figure formed by linking neighbouring `objects`, or None if their sizes differ."""
    sizes = [scene_object.diameter for scene_object in objects]
    if max(sizes) > MAX_MEMBER_RATIO * np.median(sizes):
        return None
    centres = np.array([scene_object.centre for scene_object in objects]).round().astype(np.int32)
    links = [centres[pair] for pair in np.argwhere(np.triu(find_chain_links(objects)))]
    drawing = cv2.polylines(
        np.zeros((WORKING_SIDE, WORKING_SIDE), np.uint8), links, False, 1, round(CONTOUR_TOLERANCE)
    )
    return max(find_figures(drawing), key=lambda figure: figure.diameter, default=None)


def build_hull_shape(objects: Sequence[SceneObject]) -> Shape | None:
    """Return the convex hull of one object's points, or of the centres of several `objects`."""
    whole = objects[0] if len(objects) == 1 else Group(objects)
    return Shape(whole.hull) if len(whole.hull) > 2 else None


def count_components(adjacency: np.ndarray) -> int:
    """Return the number of connected components of the (N, N) bool matrix `adjacency`."""
    from scipy.sparse.csgraph import connected_components

    return connected_components(adjacency, directed=False)[0]


def find_clusters(objects: Sequence[SceneObject]) -> list[Group]:
    """Return the single-linkage clusters of `objects`, cut at the largest ratio of merge distances."""
    if len(objects) < 4:  # too few for two clusters
        return []
    from scipy.cluster.hierarchy import linkage

    centres = to_complex(np.array([scene_object.centre for scene_object in objects]))
    merges = linkage(np.abs(centres[:, None] - centres)[np.triu_indices(len(objects), 1)], "single")
    jumps = merges[1:, 2] / np.maximum(merges[:-1, 2], CONTOUR_TOLERANCE)
    groups = {index: [scene_object] for index, scene_object in enumerate(objects)}
    done = int(jumps.argmax()) + 1 if jumps.max() > MIN_CLUSTER_GAP_RATIO else len(merges)
    for step, (first, second) in enumerate(merges[:done, :2].astype(int).tolist()):
        groups[len(objects) + step] = groups.pop(first) + groups.pop(second)
    return [Group(members) for members in groups.values()]


def find_silhouettes(ink: np.ndarray) -> list[Shape]:
    """Return the outer contours of the uint8 mask `ink` after a closing by `SILHOUETTE_RADIUS`."""
    pad = int(SILHOUETTE_RADIUS) + 2
    background = cv2.copyMakeBorder(1 - ink, pad, pad, pad, pad, cv2.BORDER_CONSTANT, value=1)
    dilated = (cv2.distanceTransform(background, cv2.DIST_L2, 5) <= SILHOUETTE_RADIUS).view(np.uint8)
    cv2.fillPoly(dilated, cv2.findContours(dilated, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], 1)
    closed = (cv2.distanceTransform(dilated, cv2.DIST_L2, 5) > SILHOUETTE_RADIUS - 1).view(np.uint8)
    contours, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE, offset=(-pad, -pad))
    return [
        Shape(contour, SILHOUETTE_TOLERANCE)
        for contour in contours
        if len(contour) > MIN_SILHOUETTE_PERIMETER
    ]
