"""A drawing as an arrangement of straight segments and smooth curves, and the vertices where they meet."""

from cmath import phase
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import combinations
from math import inf

import cv2
import numpy as np

from ...imagery.points import to_complex, to_xy
from ..objects import CONTOUR_TOLERANCE, Junction, Line, SceneObject
from .polylines import smooth_path
from .primitives import MIN_FRAGMENT_LENGTH, Primitive, fit_primitives
from .skeleton import MAX_EDGE_COUNT, MAX_SPUR_LENGTH, Branch, BranchEnd, extract_branches, join_branches
from .vertices import Vertex, find_vertices

MAX_SMOOTH_TURNS = np.radians([12, 22, 42])  # at a joint of 0, 1 and 2 arcs: a larger turn is a corner
MAX_TANGENT_SINE = 0.2  # of the angle between two tangent lines
MIN_SEGMENT_FRACTION = 1 / 3  # of the diameter: a shorter straight part of a smooth curve belongs to it
JUNCTION_WIDTH_RATIO = 1.2  # a skeleton is distorted where its stroke is this much wider than elsewhere
PATH_SIGMA = 1.2  # pixels: the smoothing of a centre line or a contour
CONTOUR_WIDTH = 3  # pixels: the stroke width that stands for the contour of a filled region
_PROFILE_OFFSETS = np.linspace(-1, 1, 15)

Joint = tuple[BranchEnd, BranchEnd]


@dataclass(frozen=True)
class Arrangement:
    """`segments` and `arcs` continue through `vertices`, which are the junctions and the corners."""

    segments: list[Line] = field(default_factory=list)
    arcs: list[Line] = field(default_factory=list)
    vertices: list[Junction] = field(default_factory=list)
    ends: list[SceneObject] = field(default_factory=list)

    def split_segments(self) -> list[Line]:
        """Return `segments`, split at each vertex that they pass through."""
        vertices = np.array([complex(*vertex.centre) for vertex in self.vertices])
        pieces: list[Line] = []
        margin = round(2 * CONTOUR_TOLERANCE)
        for segment in self.segments:
            distances = np.abs(vertices[:, None] - to_complex(segment.points))
            cuts = np.unique(distances.argmin(axis=1)[distances.min(axis=1) < margin])
            pieces += map(
                Line, np.split(segment.points, cuts[(cuts > margin) & (cuts < len(segment.points) - margin)])
            )
        return pieces


def arrange_strokes(ink: np.ndarray, origin: np.ndarray, ends: list[SceneObject]) -> Arrangement:
    """Return the arrangement of the strokes in the uint8 mask `ink`, whose top left pixel is at `origin`.

    `ends` are the end points of the strokes. Any other terminal branch is where two strokes merge in a cusp.
    """
    branches, _ = extract_branches(ink)
    if not 0 < len(branches) <= 2 * MAX_EDGE_COUNT:
        return Arrangement()
    depths = cv2.distanceTransform(ink, cv2.DIST_L2, 5)
    radii = [depths[branch.path.imag.astype(int), branch.path.real.astype(int)] for branch in branches]
    radius, image = float(np.median(np.concatenate(radii))), ink.astype(np.float32)
    tips = [complex(*(end.centre - origin)) for end in ends]
    paths, cusps = [], []
    for branch, branch_radii in zip(branches, radii):
        tip = branch.path[-1 if branch.is_terminal() and branch.nodes[0] else 0]
        if (
            branch.is_terminal()
            and len(branch.path) < MAX_SPUR_LENGTH
            and all(abs(tip - other) > CONTOUR_TOLERANCE for other in tips)
        ):
            cusps += branch.path.tolist()
        else:
            paths.append(_refine_branch(branch, branch_radii, radius, image))
    return _arrange_paths([path for path in paths if len(path)], tips, cusps, ink, 2 * radius, origin)


def _refine_branch(branch: Branch, radii: np.ndarray, radius: float, image: np.ndarray) -> np.ndarray:
    """Return the subpixel centre line of `branch` in `image`, without the ends that junctions distort.

    `radii` are the half widths of the stroke along `branch`, and `radius` is the median of the drawing.
    """
    max_radius = JUNCTION_WIDTH_RATIO * min(np.sort(radii)[len(radii) // 3], 2 * radius) + 0.5
    is_reliable = radii <= max_radius
    is_reliable[round(6 * radius) : -round(6 * radius)] = True  # too far from either end
    start, end = (round(max_radius + 1) if node else 0 for node in branch.nodes or (0, 0))
    indices = start + np.flatnonzero(is_reliable[start : max(len(radii) - end, 0)])
    if len(indices) <= MIN_FRAGMENT_LENGTH:
        return branch.path[:0]
    path = smooth_path(branch.path[indices[0] : indices[-1] + 1], PATH_SIGMA, False)
    normals = 1j * np.exp(1j * np.angle(np.gradient(path)))
    offsets = (max_radius + 0.5) * _PROFILE_OFFSETS
    samples = to_xy(path[:, None] + normals[:, None] * offsets).astype(np.float32)
    profiles = cv2.remap(image, samples[..., 0], samples[..., 1], cv2.INTER_LINEAR)
    return smooth_path(
        path + normals * (profiles @ offsets) / (profiles.sum(axis=1) + 1e-6), PATH_SIGMA, False
    )


def arrange_contours(contours: list[np.ndarray], shape: tuple[int, ...], origin: np.ndarray) -> Arrangement:
    """Return the arrangement of the closed (N, 2) `contours`, which lie in a mask of `shape` at `origin`."""
    contours = [(contour - origin).round().astype(np.int32) for contour in contours]
    ink = cv2.polylines(np.zeros(shape, np.uint8), contours, True, 1, CONTOUR_WIDTH - 1)
    paths = [smooth_path(to_complex(contour), PATH_SIGMA, True) for contour in contours]
    return _arrange_paths(paths, [], [], ink, CONTOUR_WIDTH, origin)


def _arrange_paths(
    paths: list[np.ndarray],
    tips: list[complex],
    cusps: list[complex],
    ink: np.ndarray,
    width: float,
    origin: np.ndarray,
) -> Arrangement:
    """Return the arrangement of the centre lines `paths` of `ink`, whose strokes are `width` pixels wide.

    `tips` are the complex end points of the strokes, and `cusps` the points where two have merged.
    """
    primitives = fit_primitives(paths, ink, width)
    if not primitives:
        return Arrangement()
    primitives, vertices = find_vertices(primitives, tips, cusps, max(width, CONTOUR_WIDTH))
    shift = complex(*origin)
    branches, ends = _clip_primitives(primitives, vertices, shift)
    is_arc = [primitive.radius < inf for primitive in primitives]
    is_long = [len(branch.path) > MIN_SEGMENT_FRACTION * max(ink.shape) for branch in branches]
    joints = [_find_smooth_joints(vertex, is_arc, is_long) for vertex in vertices]
    arrangement = Arrangement(ends=ends)
    for branch in join_branches(
        branches, _select_joints([j for each in joints for j in each], is_arc, is_long)
    ):
        is_curved = any(is_arc[index] for index in branch.members)
        for index in branch.members:
            is_arc[index] = is_curved
        line = Line(to_xy(branch.path), closed=not branch.nodes)
        (arrangement.arcs if is_curved else arrangement.segments).append(line)
    for vertex, pairs in zip(vertices, joints):
        if vertex.tangents or len(vertex.headings) > (2 if pairs else 1):
            arrangement.vertices.append(_build_junction(vertex, pairs, is_arc, shift))
    return arrangement


def _clip_primitives(
    primitives: list[Primitive], vertices: list[Vertex], shift: complex
) -> tuple[list[Branch], list[SceneObject]]:
    """Return `primitives`, clipped where they end at `vertices`, and their free ends, moved by `shift`."""
    end_points = {end: vertex.point for vertex in vertices for end in vertex.headings}
    branches, free_ends = [], []
    for index, primitive in enumerate(primitives):
        limits = [0, 0]
        for end in () if primitive.closed else (0, -1):
            if (index, end) in end_points:
                offsets = np.abs(primitive.points - end_points[index, end])[:: -1 if end else 1]
                limits[end] = int(offsets[: len(offsets) // 2 + 1].argmin())
            else:
                tangent = primitive.measure_tangent(primitive.points[end]) * (1 if end else -1)
                free_ends.append(SceneObject(to_xy(primitive.points[end] + shift), axis=phase(tangent)))
        path = primitive.points[limits[0] : max(len(primitive.points) - limits[1], limits[0] + 1)] + shift
        branches.append(Branch(path, [] if primitive.closed else [0, 0]))
    return branches, free_ends


def _find_smooth_joints(vertex: Vertex, is_arc: list[bool], is_long: list[bool]) -> list[Joint]:
    """Return the pairs of primitive ends that continue each other at `vertex`, straightest first."""
    joints: list[Joint] = []
    turns = vertex.measure_turns()
    for joint in sorted(turns, key=turns.__getitem__):
        # A short segment beside an arc is usually the flat end of the same curve.
        arc_count = sum(is_arc[index] or not is_long[index] for index, _ in joint)
        arc_count *= any(is_arc[index] for index, _ in joint)
        if turns[joint] < MAX_SMOOTH_TURNS[arc_count] and all(
            set(joint).isdisjoint(other) for other in joints
        ):
            joints.append(joint)
    return joints


def _select_joints(joints: list[Joint], is_arc: list[bool], is_long: list[bool]) -> list[Joint]:
    """Return `joints` without those between an arc and a long segment, unless it is an inflection.

    Every arc runs clockwise, so a segment is an inflection if it joins the same end of two arcs.
    """
    arc_ends = defaultdict(list)
    for joint in joints:
        for (first, _), (second, end) in (joint, joint[::-1]):
            if is_long[first] and not is_arc[first] and is_arc[second]:
                arc_ends[first].append(end)
    separate = {index for index, ends in arc_ends.items() if ends not in ([0, 0], [-1, -1])}
    return [(a, b) for a, b in joints if is_arc[a[0]] == is_arc[b[0]] or separate.isdisjoint([a[0], b[0]])]


def _build_junction(vertex: Vertex, joints: list[Joint], is_arc: list[bool], shift: complex) -> Junction:
    headings = [*vertex.headings.values(), *vertex.tangents, *(-tangent for tangent in vertex.tangents)]
    junction = Junction(to_xy(vertex.point + shift), list(map(phase, headings)))
    junction.curved_fraction = sum(is_arc[index] for index in vertex.members) / len(vertex.members)
    tangents = [*vertex.tangents, *(vertex.headings[end] for end, _ in joints)]
    sines = [abs((first / second).imag) for first, second in combinations(tangents, 2)]
    junction.is_tangency = junction.curved_fraction > 0 and min(sines, default=1) < MAX_TANGENT_SINE
    junction.is_crossing = max(sines, default=0) > MAX_TANGENT_SINE
    return junction
