"""Joining edges that continue one line or one circle."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import combinations
from math import inf, pi, radians

from ...imagery.points import compute_angle_difference
from .edges import MAX_ARC_SWEEP, Edge

MAX_SMOOTH_TURN = radians(6)  # a joint that turns less is not a corner
MIN_RADIUS_RATIO = 0.8  # between two arcs of one circle


def group_edges_by_node(edges: Iterable[Edge]) -> dict[complex, list[Edge]]:
    """Return the `edges` at each node, each directed away from that node."""
    edges_by_node = defaultdict(list)
    for edge in edges:
        edges_by_node[edge.start].append(edge)
        edges_by_node[edge.end].append(edge.reversed())
    return dict(edges_by_node)


def measure_discontinuity(first: Edge, second: Edge) -> float:
    """Return the tangent discontinuity in radians of two edges from one node; inf if their radii differ."""
    if first.sweep or second.sweep:
        small, large = sorted([first.radius, second.radius])
        if first.sweep * second.sweep >= 0 or small < MIN_RADIUS_RATIO * large:
            return inf
    return pi - abs(compute_angle_difference(first.start_heading, second.start_heading))


def join_smooth_edges(edges: Iterable[Edge], keep: Collection[complex] = ()) -> list[Edge]:
    """Return `edges`, joined wherever one continues another, except at the nodes in `keep`."""
    edges = list(edges)
    for node in dict.fromkeys(end for edge in edges for end in (edge.start, edge.end) if end not in keep):
        incident = [(e, e.orient_from(node)) for e in edges if node in (e.start, e.end)]
        for (one, out), (other, on) in sorted(
            combinations(incident, 2), key=lambda p: measure_discontinuity(p[0][1], p[1][1])
        ):
            if measure_discontinuity(out, on) > MAX_SMOOTH_TURN:
                break
            if (
                one in edges
                and other in edges
                and abs(on.sweep - out.sweep) < MAX_ARC_SWEEP
                and out.end != on.end
            ):
                edges.remove(one)
                edges[edges.index(other)] = Edge(out.end, on.end, on.sweep - out.sweep)
    return edges
