"""Strokes: lines and circular arcs with a drawing style."""

from dataclasses import dataclass
from functools import cached_property

from .geometry.edges import Edge

STYLES = ("plain", "zigzag", "circles", "squares", "triangles")
MIN_EXPLAINED_FRACTION = 0.85  # with less, the stroke width is wrong or the panel is no line drawing


@dataclass(frozen=True)
class Stroke:
    """From `start` to `end`, in (x, y) pixels, turning by `sweep` radians on the way.

    A line has no sweep. A positive sweep turns from +x toward +y, which is clockwise on the screen.
    A whole circle is two strokes, since one chord cannot fix it.
    """

    start: tuple[float, float]
    end: tuple[float, float]
    sweep: float = 0.0
    style: str = "plain"

    @classmethod
    def from_complex(cls, start: complex, end: complex, sweep: float, style: str) -> "Stroke":
        return cls((start.real, start.imag), (end.real, end.imag), sweep, style)

    @cached_property
    def edge(self) -> Edge:
        """The stroke's geometry, in complex coordinates."""
        return Edge(complex(*self.start), complex(*self.end), self.sweep)

    def reversed(self) -> "Stroke":
        return Stroke(self.end, self.start, -self.sweep, self.style)


@dataclass(frozen=True)
class Sketch:
    """The strokes recovered from one panel. Strokes that meet share an end point exactly."""

    strokes: tuple[Stroke, ...]
    pen_width: float
    explained: float  # the fraction of the foreground that the strokes cover
