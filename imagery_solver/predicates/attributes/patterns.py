"""How far each panel departs from a continuous pattern, or from the tracks of moving marks."""

from typing import ClassVar

from ...perception.patterns import PatternLayer
from ...perception.tracks import TrackLayer
from ..registry import measurement
from ..values import NumericValues

TOLERANCE = 0.15  # of the pattern's contrast


class PatternErrors(NumericValues):
    """Numbers that are 0 where a panel continues the pattern."""

    domain: ClassVar[str] = "pattern_error"


@measurement(of="tiles", name="repetition_error")
def measure_repetition_error(layer: PatternLayer) -> PatternErrors:
    """How much a tile differs from what a shift or a reflection of the pattern puts there."""
    return PatternErrors(layer.compute_errors(layer.predict_by_repetition()), TOLERANCE, "{:.0%}".format)


@measurement(of="tiles", name="line_error")
def measure_line_error(layer: PatternLayer) -> PatternErrors:
    """How much a tile differs from the horizontal and vertical lines that run into it."""
    return PatternErrors(layer.compute_errors(layer.predict_by_lines()), TOLERANCE, "{:.0%}".format)


@measurement(of="tracks", name="track_error")
def count_untracked_marks(layer: TrackLayer) -> PatternErrors:
    """The number of marks that lie on no steady track through a panel: round a ring, or along a line."""
    return PatternErrors(layer.count_untracked_marks())
