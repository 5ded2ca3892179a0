"""The bounded faces of a planar graph of lines and arcs."""

from cmath import phase
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import shapely

from ...imagery.points import to_xy
from .edge_joining import join_smooth_edges
from .edges import Edge

# Edges are sorted round a node by a point ahead on each, since tangents may be equal.
LOOK_AHEAD_FRACTION = 0.5  # of the node's shortest edge


@dataclass(frozen=True)
class Face:
    """A bounded face. `boundary` is its cycle of edges, without dangling edges."""

    boundary: Sequence[Edge]
    area: float

    @cached_property
    def sides(self) -> list[Edge]:
        """`boundary`, with the edges of each line or arc joined."""
        return join_smooth_edges(self.boundary)

    @cached_property
    def polygon(self) -> shapely.Polygon:
        return shapely.polygons(to_xy([p for edge in self.boundary for p in edge.to_polyline()]))


def find_faces(edges_by_node: Mapping[complex, Sequence[Edge]], min_area: float) -> list[Face]:
    """Return the faces above `min_area`, largest first, by half-edge traversal of `edges_by_node`."""
    following: dict[tuple[complex, complex, float], Edge] = {}
    for edges in edges_by_node.values():
        ahead = LOOK_AHEAD_FRACTION * min(edge.length for edge in edges)
        around = sorted(edges, key=lambda edge: phase(edge.evaluate(ahead / edge.length) - edge.start))
        for index, edge in enumerate(around):
            following[_get_reversed_key(edge)] = around[index - 1]
    faces = []
    while following:
        walk = [following.pop(next(iter(following)))]
        while _get_edge_key(walk[-1]) in following:
            walk.append(following.pop(_get_edge_key(walk[-1])))
        reversed_keys = set(map(_get_reversed_key, walk))
        boundary = [edge for edge in walk if _get_edge_key(edge) not in reversed_keys]
        if (area := sum(edge.swept_area for edge in boundary)) > min_area:
            faces.append(Face(boundary, area))
    return sorted(faces, key=lambda face: -face.area)


def _get_edge_key(edge: Edge) -> tuple[complex, complex, float]:
    return edge.start, edge.end, edge.sweep


def _get_reversed_key(edge: Edge) -> tuple[complex, complex, float]:
    return edge.end, edge.start, -edge.sweep
