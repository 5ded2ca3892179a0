"""Edges: line segments and circular arcs between two points x + iy."""

from cmath import phase
from collections.abc import Sequence
from math import ceil, radians, remainder, sin, tau

import numpy as np

from .curves import evaluate_curve, get_circle_centre, intersect_curves, make_curve, project_onto_curve

POLYLINE_ANGLE_STEP = radians(10)  # between the vertices of the polyline that approximates an arc
MAX_ARC_SWEEP = radians(330)  # beyond it the chord determines the arc poorly, so a circle is two edges


class Edge:
    """The arc from `start` to `end` that turns by `sweep` radians. A fraction along it is in [0, 1]."""

    __slots__ = ("curve", "end", "length", "start", "sweep")

    def __init__(self, start: complex, end: complex, sweep: float = 0.0) -> None:
        self.start, self.end, self.sweep = start, end, sweep
        self.curve, self.length = make_curve(start, end, sweep)

    def __repr__(self) -> str:
        return f"Edge({self.start:.1f}, {self.end:.1f}, {self.sweep:.2f})"

    def reversed(self) -> "Edge":
        return Edge(self.end, self.start, -self.sweep)

    def orient_from(self, node: complex) -> "Edge":
        """Return the edge directed away from `node`, which is one of its ends."""
        return self if self.start == node else self.reversed()

    @property
    def centre(self) -> complex:
        """The centre of an arc's circle, or a line's midpoint."""
        return get_circle_centre(self.curve) if self.sweep else (self.start + self.end) / 2

    @property
    def radius(self) -> float:
        """The radius of an arc's circle, or half a line's length."""
        return self.length / (abs(self.sweep) or 2)

    @property
    def start_heading(self) -> float:
        """The tangent's angle at the start, in radians."""
        return phase(self.end - self.start) - self.sweep / 2

    @property
    def end_heading(self) -> float:
        """The tangent's angle at the end, in radians."""
        return self.start_heading + self.sweep

    @property
    def swept_area(self) -> float:
        """The signed area between the edge and the origin. Its sum over a loop is the loop's area."""
        bulge = self.radius**2 * (self.sweep - sin(self.sweep))
        return ((self.start.conjugate() * self.end).imag + bulge) / 2

    def evaluate(self, fraction: float) -> complex:
        return evaluate_curve(self.curve, fraction * self.length)

    def sample_points(self, count: int) -> np.ndarray:
        """Return `count` evenly spaced points, both ends included."""
        return evaluate_edges([self], np.zeros(1, int), np.linspace(0, 1, count))[0]

    def to_polyline(self) -> list[complex]:
        segment_count = ceil(abs(self.sweep) / POLYLINE_ANGLE_STEP)
        return [
            self.start,
            *(self.evaluate(step / segment_count) for step in range(1, segment_count)),
            self.end,
        ]

    def measure_curve_distance(self, point: complex) -> float:
        """Return the distance from `point` to the unbounded line or circle."""
        return abs(project_onto_curve(self.curve, point)[1])

    def project_onto_curve(self, point: complex) -> float:
        """Return the fraction nearest to `point` on the unbounded curve; it may lie outside [0, 1]."""
        fraction = project_onto_curve(self.curve, point)[0] / self.length
        return 0.5 + remainder(fraction - 0.5, tau / self.sweep) if self.sweep else fraction

    def project_point(self, point: complex) -> tuple[float, float]:
        """Return the fraction in [0, 1] nearest to `point`, and the distance to it."""
        fraction = min(max(self.project_onto_curve(point), 0.0), 1.0)
        return fraction, abs(point - self.evaluate(fraction))

    def find_intersections(self, other: "Edge", tolerance: float) -> list[complex]:
        """Return the intersections with `other` within `tolerance` px. A shallow crossing is one point."""
        if abs(self.centre - other.centre) > self.radius + other.radius + tolerance:
            return []
        touches, crossings = intersect_curves(self.curve, other.curve, tolerance)
        return [
            p
            for p in touches or crossings
            if self.project_point(p)[1] < tolerance and other.project_point(p)[1] < tolerance
        ]


def evaluate_edges(
    edges: Sequence[Edge], edge_indices: np.ndarray, fractions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the points and unit tangents at `fractions` along the edges `edge_indices`."""
    table = np.array([(e.start.real, e.start.imag, e.length, e.sweep, e.start_heading) for e in edges])
    x, y, length, sweep, heading = table.T[:, edge_indices]
    rotation = sweep * fractions
    chords = length * fractions * np.sinc(rotation / tau) * np.exp(1j * (heading + rotation / 2))
    return x + 1j * y + chords, np.exp(1j * (heading + rotation))


def sample_edges(edges: Sequence[Edge], count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return `count` points evenly spaced over all `edges`, their unit tangents and their edge indices."""
    lengths = np.array([edge.length for edge in edges])
    ends = np.cumsum(lengths)
    arc_lengths = (np.arange(count) + 0.5) * (ends[-1] / count)
    edge_indices = np.searchsorted(ends, arc_lengths)
    return *evaluate_edges(
        edges, edge_indices, 1 + (arc_lengths - ends[edge_indices]) / lengths[edge_indices]
    ), edge_indices
