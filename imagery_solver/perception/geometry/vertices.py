"""The vertices at which fitted segments and arcs meet. Points and directions are complex, x + iy."""

from cmath import phase
from dataclasses import dataclass, field
from itertools import combinations
from math import inf

import numpy as np
from scipy.spatial.distance import cdist

from ...imagery.points import to_xy
from ..objects import CONTOUR_TOLERANCE
from .primitives import Primitive
from .skeleton import BranchEnd

MIN_CONTACT_SINE = 0.2  # bounds the uncertainty in the position of a tangent contact
MAX_END_GAP = 3.0  # stroke widths: from a vertex, within which a fit that stops short is attached to it


@dataclass
class Vertex:
    """A `point` where the primitives with the indices `members` meet. Each passes through or ends there."""

    point: complex
    members: set[int]
    tangents: list[complex] = field(default_factory=list)  # of the members that pass through
    headings: dict[BranchEnd, complex] = field(default_factory=dict)  # in which the other members leave

    def measure_turns(self) -> dict[tuple[BranchEnd, BranchEnd], float]:
        """Return the turn, in radians, from each member that ends here into each other."""
        headings = self.headings
        return {(a, b): abs(phase(-headings[a] / headings[b])) for a, b in combinations(headings, 2)}


def find_vertices(
    primitives: list[Primitive], tips: list[complex], cusps: list[complex], width: float
) -> tuple[list[Primitive], list[Vertex]]:
    """Return `primitives` without the redundant ones, and their vertices. Strokes are `width` pixels wide."""
    primitives, distances = _remove_redundant(primitives, (width + 1) / 2)
    vertices = _cluster_contacts(_find_contacts(primitives, distances, width), primitives, width)
    for primitive, own_distances in zip(primitives, distances) if cusps else ():
        own_distances[np.abs(primitive.points[:, None] - cusps).min(axis=1) < width / 2] = 0
    for vertex in vertices:
        for index in sorted(vertex.members):
            _attach_primitive(vertex, index, primitives[index], distances[index], width)
    _attach_loose_ends(primitives, vertices, tips, width)
    return primitives, vertices


def _attach_loose_ends(
    primitives: list[Primitive], vertices: list[Vertex], tips: list[complex], width: float
) -> None:
    """Attach each end that meets nothing, and is at none of the skeleton's `tips`, to a near vertex."""
    attached = {end for vertex in vertices for end in vertex.headings}
    loose = {
        (index, end): complex(primitive.points[end])
        for index, primitive in enumerate(primitives)
        for end in (0, -1)
        if not primitive.closed and (index, end) not in attached
    }
    while loose:
        (index, end), point = loose.popitem()
        if any(abs(point - tip) < width + CONTOUR_TOLERANCE for tip in tips):
            continue
        tangent = primitives[index].measure_tangent(point)
        candidates = [
            vertex for vertex in vertices if index not in vertex.members or len(vertex.members) == 1
        ]
        nearest = min(candidates, key=lambda vertex: abs(vertex.point - point), default=None)
        if not nearest or abs(nearest.point - point) > MAX_END_GAP * width:
            vertices.append(nearest := Vertex(point, set()))
        nearest.members.add(index)
        nearest.headings[index, end] = -tangent if end else tangent


def _remove_redundant(primitives: list[Primitive], radius: float) -> tuple[list[Primitive], list[np.ndarray]]:
    """Remove each of `primitives`, last first, that lies within `radius` pixels of the remaining ones.

    Also return, for each that remains, the (point, primitive) distances to all of them; inf to itself.
    """
    points = to_xy(np.concatenate([primitive.points for primitive in primitives]))
    columns = [cdist(to_xy(each.points[::2]), points, "sqeuclidean").min(axis=0) for each in primitives]
    starts = np.cumsum([len(primitive.points) for primitive in primitives[:-1]], dtype=int)
    distances = np.split(np.sqrt(np.transpose(columns)), starts)
    kept = np.ones(len(primitives), bool)
    for index in reversed(range(len(primitives))):
        distances[index][:, index] = inf
        kept[index] = (
            index == 0
            or (distances[index][primitives[index].observed, kept].min(axis=1) > radius).sum() > radius / 2
        )
    indices = np.flatnonzero(kept)
    return [primitives[index] for index in indices], [distances[index][:, kept] for index in indices]


def _find_contacts(
    primitives: list[Primitive], distances: list[np.ndarray], width: float
) -> list[tuple[float, Vertex]]:
    """Return the sine of the angle, and a vertex, for each overlap of the strokes of two `primitives`."""
    contacts = []
    for first, primitive in enumerate(primitives):
        overlaps = np.maximum(width - distances[first][:, :first], 0)
        for second in np.flatnonzero(overlaps.any(axis=0)).tolist():
            indices = np.flatnonzero(overlaps[:, second])
            for run in np.split(indices, np.flatnonzero(indices[1:] - indices[:-1] > 1) + 1):
                weights = overlaps[run, second] ** 4
                point = complex(primitive.points[round(run @ weights / weights.sum())])
                turn = primitive.measure_tangent(point) / primitives[second].measure_tangent(point)
                contacts.append((abs(turn.imag), Vertex(point, {first, second})))
    return contacts


def _cluster_contacts(
    contacts: list[tuple[float, Vertex]], primitives: list[Primitive], width: float
) -> list[Vertex]:
    """Merge the `contacts` that coincide. The steepest comes first, since its position is most certain."""
    tolerance = width + CONTOUR_TOLERANCE
    vertices: list[Vertex] = []
    for sine, contact in sorted(contacts, key=lambda item: -item[0]):
        nearest = min(vertices, key=lambda vertex: abs(vertex.point - contact.point), default=None)
        if (
            nearest
            and abs(nearest.point - contact.point) * max(sine, MIN_CONTACT_SINE) < tolerance
            and all(
                np.abs(primitives[index].points - nearest.point).min() < tolerance
                for index in contact.members - nearest.members
            )
        ):
            nearest.members |= contact.members
        else:
            vertices.append(contact)
    return vertices


def _attach_primitive(
    vertex: Vertex, index: int, primitive: Primitive, distances: np.ndarray, width: float
) -> None:
    """Record whether `primitive` passes through `vertex`: whether it leaves the others' strokes both ways."""
    nearest, tangent = primitive.locate_point(vertex.point), primitive.measure_tangent(vertex.point)
    is_clear = distances[:, list(vertex.members)].min(axis=1) > width / 2 + 1.5 * CONTOUR_TOLERANCE
    has_before, has_after = is_clear[:nearest].any(), is_clear[nearest:].any()
    if primitive.closed or (has_before and has_after):
        vertex.tangents.append(tangent)
    elif has_after or (not has_before and 2 * nearest < len(is_clear)):
        vertex.headings[index, 0] = tangent
    else:
        vertex.headings[index, -1] = -tangent
