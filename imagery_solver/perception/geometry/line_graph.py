"""A stroke drawing as a planar graph, independent of its stroke order and stroke styles."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations, pairwise
from operator import itemgetter

import numpy as np
import shapely

from ...imagery.points import to_xy
from ..readings import Cacheable
from ..strokes import Stroke
from .edge_joining import group_edges_by_node, join_smooth_edges
from .edges import Edge, sample_edges
from .graph_faces import Face, find_faces

SNAP_FRACTION = 0.015  # of the diameter: closer points are one node
MIN_FACE_FRACTION = 0.002  # of the squared diameter: a smaller face is a sliver between strokes
MIN_LOOP_LENGTH = 4  # snap distances: a shorter closed edge is a dot
SAMPLE_COUNT = 128
MIN_ARC_SWEEP = 0.1  # radians: an arc that turns less is a line


class Drawing(Cacheable):
    """`strokes`, split where they cross or touch, with duplicate parts removed and smooth joints joined.

    `blur` is the minimum snap distance, in pixels.

    >>> cross = Drawing([Stroke((0, 5), (10, 5)), Stroke((5, 0), (5, 10))])
    >>> len(cross.edges), len(cross.whole_edges), len(cross.junctions)
    (4, 2, 1)
    """

    def __init__(self, strokes: Iterable[Stroke], blur: float = 0.0) -> None:
        stroke_edges = [stroke.edge for stroke in strokes if stroke.start != stroke.end]
        points = np.array([point for edge in stroke_edges for point in edge.to_polyline()], complex)
        self.diameter = float(np.abs(points[:, None] - points).max(initial=0))
        self.snap_distance = max(SNAP_FRACTION * self.diameter, blur)
        pieces = _split_edges(stroke_edges, self.snap_distance)
        self.edges = join_smooth_edges(
            pieces, {node for node, out in group_edges_by_node(pieces).items() if len(out) > 2}
        )

    @cached_property
    def nodes(self) -> dict[complex, list[Edge]]:
        """The edges at each node, each directed away from that node."""
        return group_edges_by_node(self.edges)

    @cached_property
    def junctions(self) -> list[list[Edge]]:
        """The edges at each node of degree 3 or more."""
        return [edges for edges in self.nodes.values() if len(edges) > 2]

    @cached_property
    def whole_edges(self) -> list[Edge]:
        """`edges`, with every line and arc continued through junctions."""
        return join_smooth_edges(self.edges) if self.junctions else self.edges

    @cached_property
    def faces(self) -> list[Face]:
        """The bounded faces, largest first."""
        return find_faces(self.nodes, MIN_FACE_FRACTION * self.diameter**2)

    @cached_property
    def lines(self) -> shapely.MultiLineString:
        polylines = [edge.to_polyline() for edge in self.edges]
        owners = [index for index, polyline in enumerate(polylines) for _ in polyline]
        corners = to_xy([point for polyline in polylines for point in polyline])
        return shapely.multilinestrings(shapely.linestrings(corners, indices=owners))

    @cached_property
    def points(self) -> np.ndarray:
        """`SAMPLE_COUNT` complex points, evenly spaced along all the edges."""
        return sample_edges(self.edges, SAMPLE_COUNT)[0]


def _split_edges(stroke_edges: Sequence[Edge], snap_distance: float) -> list[Edge]:
    """Split `stroke_edges` at every node within `snap_distance`, and remove duplicate pieces."""
    nodes = _cluster_points([end for edge in stroke_edges for end in (edge.start, edge.end)], snap_distance)
    for first, second in combinations(stroke_edges, 2):
        for point in first.find_intersections(second, snap_distance):
            if not any(_is_same_intersection(node, point, first, second, snap_distance) for node in nodes):
                nodes.append(point)
    pieces: list[Edge] = []
    for edge in stroke_edges:
        for piece in _split_edge(edge, nodes, snap_distance):
            if not any(_is_duplicate_edge(piece, earlier, snap_distance) for earlier in pieces):
                pieces.append(piece)
    return pieces


def _cluster_points(points: Sequence[complex], snap_distance: float) -> list[complex]:
    """Return the centroid of each single-linkage cluster of `points` at `snap_distance`."""
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and no matrix needs it

    clusters = DisjointSet(dict.fromkeys(points))
    for a, b in combinations(clusters, 2):
        if abs(a - b) < snap_distance:
            clusters.merge(a, b)
    members = [[point for point in points if point in cluster] for cluster in clusters.subsets()]
    return [sum(cluster) / len(cluster) for cluster in members]


def _is_same_intersection(
    node: complex, point: complex, first: Edge, second: Edge, snap_distance: float
) -> bool:
    """Return whether `first` and `second` stay within `snap_distance` from `node` to `point`."""
    if abs(node - point) < snap_distance:
        return True
    (start, off_first), (_, off_second) = first.project_point(node), second.project_point(node)
    if max(off_first, off_second) >= snap_distance:
        return False
    return (
        second.project_point(first.evaluate((start + first.project_point(point)[0]) / 2))[1] < snap_distance
    )


def _split_edge(edge: Edge, nodes: Sequence[complex], snap_distance: float) -> list[Edge]:
    start, end = (min(nodes, key=lambda node: abs(node - tip)) for tip in (edge.start, edge.end))
    passed = [(*edge.project_point(node), node) for node in nodes if node not in (start, end)]
    cuts = sorted(
        ((along, node) for along, off, node in passed if off < snap_distance and 0 < along < 1),
        key=itemgetter(0),
    )
    if start == end and not cuts and edge.length > MIN_LOOP_LENGTH * snap_distance:
        cuts = [(0.5, edge.evaluate(0.5))]
    sweep = edge.sweep if abs(edge.sweep) > MIN_ARC_SWEEP else 0.0
    stops = pairwise([(0.0, start), *cuts, (1.0, end)])
    return [Edge(a, b, sweep * (later - earlier)) for (earlier, a), (later, b) in stops if a != b]


def _is_duplicate_edge(first: Edge, second: Edge, snap_distance: float) -> bool:
    same_ends = {first.start, first.end} == {second.start, second.end}
    return same_ends and abs(first.evaluate(0.5) - second.evaluate(0.5)) < snap_distance
