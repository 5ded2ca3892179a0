"""The tracer's entry point: fit curves, propose strokes on them, and select the shortest description."""

from itertools import chain

from ..readings import Panel
from ..strokes import MIN_EXPLAINED_FRACTION, STYLES, Sketch
from .evidence import collect_evidence
from .foreground import Foreground, iterate_foregrounds
from .gap_proposals import (
    propose_continuations,
    propose_extensions,
    propose_gap_strokes,
    propose_retraced_strokes,
)
from .junctions import find_junctions
from .postprocessing import build_strokes, refine_junctions
from .proposals import propose_along_curve
from .search import StrokeSearch
from .style_changes import propose_style_changes

MIN_INITIAL_COVERAGE = 0.5  # below this fraction the panel is not a line drawing, and the search stops


def recover_strokes(panel: Panel) -> Sketch:
    """Return the lines and arcs of the line drawing in `panel`, with their styles.

    Strokes have no particular order or direction. Strokes of one style that continue each other are merged.
    Any other image gives few or no strokes, and a low `explained`.
    """
    best = Sketch((), 0.0, 0.0)
    for foreground in iterate_foregrounds(panel.grey):
        best = max(_trace_foreground(foreground), best, key=lambda sketch: sketch.explained)
        if best.explained > MIN_EXPLAINED_FRACTION:
            break
    return best


def _trace_foreground(foreground: Foreground) -> Sketch:
    evidence, pen_width = collect_evidence(foreground), foreground.stroke_width / foreground.scale
    if not evidence.is_plausible_drawing:
        return Sketch((), pen_width, 0.0)
    initial_junctions, tangencies = find_junctions(evidence.fits, evidence.keypoints)
    search, junctions = StrokeSearch(evidence.target), initial_junctions.tolist()
    search.add_proposals(
        [p for fit in evidence.fits for p in propose_along_curve(fit, initial_junctions, tangencies[fit])],
        junctions,
    )
    junctions = refine_junctions(search.strokes, junctions)
    if search.explained > MIN_INITIAL_COVERAGE:
        styles = range(len(STYLES) if evidence.has_pattern else 1)
        unobserved = chain(
            propose_gap_strokes(search, junctions, styles),
            propose_retraced_strokes(search, junctions, styles),
            propose_extensions(search, junctions),
        )
        search.add_proposals(list(unobserved), junctions)
        search.add_proposals(
            [
                *propose_continuations(search, junctions, evidence.fits),
                *propose_style_changes(search, junctions),
            ],
            junctions,
        )
    return Sketch(build_strokes(search.strokes, junctions, foreground), pen_width, search.explained)
