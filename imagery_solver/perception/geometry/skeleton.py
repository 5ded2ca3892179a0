"""The skeleton of a line drawing as a graph: end points, junctions, and the lines through the junctions."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from math import pi, radians

import cv2
import numpy as np

from ...imagery.points import to_complex, to_xy
from ..objects import CONTOUR_TOLERANCE, Junction, Line, SceneObject
from .polylines import resample_path, smooth_path

MAX_EDGE_COUNT = 60  # a component with more is a texture, and has an empty skeleton
SPUR_LENGTH = 4.5 * CONTOUR_TOLERANCE  # a shorter terminal branch is the tip of a corner
SPUR_FRACTION = 1 / 5  # of the diameter: the same limit in a small drawing
MAX_SPUR_LENGTH = 3 * SPUR_LENGTH  # at an acute corner, where the two strokes overlap ...
MERGE_WIDTHS = 1.3  # ... until they are this many stroke widths apart
MIN_TIP_ANGLE = 0.1  # radians
OVERSHOOT_FRACTION = 1 / 3.5  # of the shorter line: how far a hand-drawn line may pass a corner
JUNCTION_MERGE_DISTANCE = 5 * CONTOUR_TOLERANCE  # closer junctions are merged
JUNCTION_MERGE_FRACTION = 1 / 3  # of the diameter: junctions further apart are never merged
HEADING_LENGTH = int(8 * CONTOUR_TOLERANCE)
MAX_DEFLECTION = radians(55)  # a line that turns more at a junction ends there

BranchEnd = tuple[int, int]  # a branch index, and 0 for its start or -1 for its end


@dataclass
class Branch:
    """A complex `path` between two `nodes`. Node 0 denotes any end point; a closed loop has no nodes."""

    path: np.ndarray
    nodes: list[int]
    through: set[int] = field(default_factory=set)  # the nodes between its ends
    members: list[int] = field(default_factory=list)  # the indices of the branches joined to form it

    def get_path_from(self, end: int) -> np.ndarray:
        return self.path if end == 0 else self.path[::-1]

    def measure_heading(self, end: int) -> complex:
        """Return the direction in which the branch leaves `end`, excluding the pixels nearest to the node."""
        path = self.get_path_from(end)[:HEADING_LENGTH]
        return complex(path[-1] - path[len(path) // 4])

    def is_terminal(self) -> bool:
        return self.nodes.count(0) == 1


@dataclass(frozen=True)
class Skeleton:
    """A line graph. `edges` end at every junction; `lines` continue through junctions where smooth."""

    ends: list[SceneObject] = field(default_factory=list)
    junctions: list[Junction] = field(default_factory=list)
    edges: list[Line] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)


def trace_skeleton(ink: np.ndarray, origin: np.ndarray, diameter: float, stroke_width: float) -> Skeleton:
    """Return the graph of the connected uint8 mask `ink`, whose top left pixel is at `origin`.

    `diameter` and `stroke_width` are those of the component, in pixels.
    """
    edges, positions = extract_branches(ink)
    if len(edges) > MAX_EDGE_COUNT:
        return Skeleton()
    edges = _simplify_branches(edges, positions, diameter, stroke_width)
    shift = complex(*origin)
    ends_by_node = _group_ends_by_node(edges)
    lines = join_branches(edges, [pair for arms in ends_by_node.values() for pair in _pair_arms(edges, arms)])
    free = [(edge, end) for edge in edges for end in (0, -1) if edge.nodes and edge.nodes[end] == 0]
    return Skeleton(
        ends=[
            SceneObject(to_xy(edge.path[[end]] + shift), axis=float(np.angle(-edge.measure_heading(end))))
            for edge, end in free
        ],
        junctions=[
            Junction(
                to_xy(np.array([positions[node] + shift])),
                [float(np.angle(_measure_arm(edges[index].get_path_from(end)))) for index, end in arms],
            )
            for node, arms in ends_by_node.items()
        ],
        edges=[_build_line(edge, shift) for edge in edges],
        lines=_build_ordered_lines(lines, shift),
    )


def _measure_arm(path: np.ndarray) -> complex:
    """Return the direction of the start of `path`, over twice `HEADING_LENGTH`."""
    radius = min(len(path) - 1, 2 * HEADING_LENGTH)
    return path[radius] - path[radius // 3]


def extract_branches(ink: np.ndarray) -> tuple[list[Branch], dict[int, complex]]:
    """Return the branches of the thinned `ink`, and the position of each node by its label."""
    from skimage.morphology import skeletonize  # slow to import, and not needed for closed contours

    thin = skeletonize(ink.view(bool)).view(np.uint8)
    neighbours = cv2.boxFilter(thin, -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT) * thin
    junction_mask = cv2.dilate((neighbours > 3).view(np.uint8), None)
    _, labels, _, centres = cv2.connectedComponentsWithStats(junction_mask)
    positions = dict(enumerate(to_complex(centres).tolist()))
    contours, hierarchy = cv2.findContours(thin & ~junction_mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    edges = []
    for contour, (_, _, hole, parent) in zip(contours, hierarchy[0] if contours else ()):
        if parent >= 0:
            continue
        path = to_complex(contour[:, 0])
        if hole >= 0:
            edges.append(Branch(path, []))
            continue
        # The contour of a thin path traverses it twice: keep the part between the two reversals.
        ring = np.concatenate([path[-1:], path, path[:1]])
        turning = np.flatnonzero(ring[:-2] == ring[2:])
        path = path[turning[0] : turning[-1] + 1] if len(turning) > 1 else path[: len(path) // 2 + 1]
        around = [
            labels[int(p.imag) - 1 : int(p.imag) + 2, int(p.real) - 1 : int(p.real) + 2]
            for p in path[[0, -1]]
        ]
        nodes = [int(window.max(initial=0)) for window in around]
        if len(path) == 1:
            nodes[1] = int(around[0].min(where=around[0] > 0, initial=nodes[0]))
        before, after = ([positions[node]] if node else [] for node in nodes)
        edges.append(Branch(np.concatenate([before, path, after]), nodes))
    return edges, positions


def _group_ends_by_node(edges: list[Branch]) -> dict[int, list[BranchEnd]]:
    ends_by_node = defaultdict(list)
    for index, edge in enumerate(edges):
        for end, node in zip((0, -1), edge.nodes):
            if node:
                ends_by_node[node].append((index, end))
    return ends_by_node


def _measure_length(edge: Branch) -> float:
    return float(np.abs(edge.path[1:] - edge.path[:-1]).sum())


def _simplify_branches(
    edges: list[Branch], positions: dict[int, complex], diameter: float, stroke_width: float
) -> list[Branch]:
    """Remove spurs, merge adjacent junctions, and join the branches at nodes of degree 2."""
    edges = _dissolve_nodes(edges)
    spurs = {
        index
        for arms in _group_ends_by_node(edges).values()
        for index in _find_spurs(edges, arms, diameter, stroke_width)
    }
    edges = _dissolve_nodes([edge for index, edge in enumerate(edges) if index not in spurs] or edges)
    ends_by_node = _group_ends_by_node(edges)
    bridges = [
        edge for index, edge in enumerate(edges) if _is_within_junction(edges, index, ends_by_node, diameter)
    ]
    for edge in bridges:
        kept, merged = edge.nodes
        positions[kept] = (positions[kept] + positions[merged]) / 2
        edges = [other for other in edges if other is not edge]
        for other in edges:
            other.nodes = [kept if node == merged else node for node in other.nodes]
    return _dissolve_nodes(edges)


def _measure_fork_angle(edges: list[Branch], arms: list[BranchEnd], stem: BranchEnd) -> float:
    """Return the angle between the two `arms` other than `stem`; pi unless there are exactly two."""
    others = [edges[index].get_path_from(end) for index, end in arms if (index, end) != stem]
    if len(others) != 2:
        return pi
    # Arms may curve apart, so the angle is taken both near the junction and further out.
    first, second = (np.array([_measure_arm(path[:HEADING_LENGTH]), _measure_arm(path)]) for path in others)
    return float(np.abs(np.angle(first * second.conj())).min())


def _is_within_junction(
    edges: list[Branch], index: int, ends_by_node: dict[int, list[BranchEnd]], diameter: float
) -> bool:
    """Return whether `edges[index]` lies inside one junction, as where lines cross at an acute angle."""
    edge = edges[index]
    if (
        not edge.nodes
        or not all(edge.nodes)
        or (span := _measure_length(edge))
        > min(2 * JUNCTION_MERGE_DISTANCE, JUNCTION_MERGE_FRACTION * diameter)
    ):
        return False
    forks = (
        _measure_fork_angle(edges, ends_by_node[node], (index, end)) for end, node in zip((0, -1), edge.nodes)
    )
    # Terminal branches may start close together, but closed contours seldom intersect twice so close.
    has_terminal_branch = any(
        edges[other].is_terminal() for node in edge.nodes for other, _ in ends_by_node[node]
    )
    return span < JUNCTION_MERGE_DISTANCE or not has_terminal_branch or max(forks) < pi / 2


def _find_spurs(
    edges: list[Branch], arms: list[BranchEnd], diameter: float, stroke_width: float
) -> Iterator[int]:
    """Yield the indices of terminal `arms` that are thinning artefacts, and extend corners to their tips."""
    for index, end in arms:
        spur = edges[index]
        if not spur.is_terminal():
            continue
        others = [tip for tip in arms if tip != (index, end)]
        max_length = min(SPUR_LENGTH, SPUR_FRACTION * diameter)
        if (
            is_tip := max_length == SPUR_LENGTH
            and (angle := _measure_fork_angle(edges, arms, (index, end))) < pi / 2
        ):
            merging = MERGE_WIDTHS * stroke_width / max(angle, MIN_TIP_ANGLE) + 2 * CONTOUR_TOLERANCE
            overshoot = OVERSHOOT_FRACTION * min(_measure_length(edges[other]) for other, _ in others)
            max_length = max(SPUR_LENGTH, min(max(merging, overshoot), MAX_SPUR_LENGTH))
        if _measure_length(spur) < max_length:
            yield index
            for other, tip in others if is_tip else ():  # extend both lines to the tip
                extended = np.concatenate([spur.path[[-1 - end]], edges[other].get_path_from(tip)[1:]])
                edges[other].path = extended if tip == 0 else extended[::-1]


def _dissolve_nodes(edges: list[Branch]) -> list[Branch]:
    """Return `edges` with nodes of degree 1 turned into end points, and those of degree 2 removed."""
    ends_by_node = _group_ends_by_node(edges)
    for (index, end), *others in ends_by_node.values():
        if not others:
            edges[index].nodes[end] = 0
    joined = join_branches(edges, [(arms[0], arms[1]) for arms in ends_by_node.values() if len(arms) == 2])
    return [Branch(edge.path, edge.nodes) for edge in joined]


def _pair_arms(edges: list[Branch], arms: list[BranchEnd]) -> list[tuple[BranchEnd, BranchEnd]]:
    """Return the pairs of `arms` that continue each other, straightest first. Four arms form a crossing."""
    headings = {tip: edges[tip[0]].measure_heading(tip[1]) for tip in arms}
    deflections = {
        (a, b): abs(np.angle(-headings[a] * headings[b].conjugate())) for a, b in combinations(arms, 2)
    }
    if len(arms) == 4:
        couples = list(deflections)
        both = min(
            zip(couples[:3], couples[:2:-1]),
            key=lambda two: deflections[two[0]] ** 2 + deflections[two[1]] ** 2,
        )
        if all(deflections[pair] < pi / 2 for pair in both):
            return list(both)
    pairs, free = [], set(arms)
    for pair in sorted(deflections, key=deflections.__getitem__):
        if free.issuperset(pair) and deflections[pair] < MAX_DEFLECTION:
            pairs.append(pair)
            free -= set(pair)
    return pairs


def join_branches(edges: list[Branch], pairs: list[tuple[BranchEnd, BranchEnd]]) -> list[Branch]:
    """Return the branches that result from joining `edges` at each of `pairs`."""
    partner = dict(pairs) | {b: a for a, b in pairs}
    ends_by_node = [(index, end) for index in range(len(edges)) for end in (0, -1)]
    joined, used = [], set()
    for start in sorted(ends_by_node, key=partner.__contains__):  # open paths first; the rest are loops
        tip: BranchEnd | None = start
        paths, through, members = [], set(), []
        while tip and tip[0] not in used:
            used.add(tip[0])
            members.append(tip[0])
            paths.append(edges[tip[0]].get_path_from(tip[1]))
            last = (tip[0], -1 - tip[1])
            if tip := partner.get(last):
                through.add(edges[tip[0]].nodes[tip[1]])
        if paths:
            is_open = start not in partner and edges[start[0]].nodes
            nodes = [edges[index].nodes[end] for index, end in (start, last)] if is_open else []
            joined.append(Branch(np.concatenate(paths), nodes, through, members))
    return joined


def _build_line(edge: Branch, shift: complex) -> Line:
    closed = not edge.nodes
    path = edge.get_path_from(-1 if edge.is_terminal() and edge.nodes[0] == 0 else 0)
    path = smooth_path(
        resample_path(path, max(int(_measure_length(edge)), 3), closed), CONTOUR_TOLERANCE / 2, closed
    )
    return Line(to_xy(path + shift), closed)


def _build_ordered_lines(edges: list[Branch], shift: complex) -> list[Line]:
    """Return `edges` as lines translated by `shift`, with `stem` and `order` set."""
    lines = [_build_line(edge, shift) for edge in edges]
    line_by_node = {node: index for index, edge in enumerate(edges) for node in edge.through}
    parent = {
        index: line_by_node[node]
        for index, edge in enumerate(edges)
        for node in edge.nodes
        if edge.is_terminal() and line_by_node.get(node, index) != index
    }
    for index, line in enumerate(lines):
        line.stem = lines[parent[index]] if index in parent else None
        while index in parent and line.order < len(lines):
            index, line.order = parent[index], line.order + 1
    return lines
