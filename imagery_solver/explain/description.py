"""A perceived scene for people and for JSON: a pen drawing's strokes, or else the figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import degrees
from typing import Any

import shapely

from ..engine.vocabulary import Vocabulary
from ..imagery.points import compute_angle_difference, to_xy
from ..perceiving import PerceivedScene, convert_stroke_to_dict
from ..perception.strokes import Stroke
from ..solutions import Mark


@dataclass(frozen=True)
class Description:
    """The same content as `text`, as the `fields` of JSON, and as `marks` to draw over the image."""

    text: str
    fields: dict[str, Any]
    marks: Sequence[Mark]


def describe_scene(scene: PerceivedScene, vocabulary: Vocabulary) -> Description:
    return _describe_strokes(scene, vocabulary) if scene.strokes else _describe_figures(scene, vocabulary)


def _describe_strokes(scene: PerceivedScene, vocabulary: Vocabulary) -> Description:
    lines = [
        f"A pen drawing of {_format_count(len(scene.drawings), 'figure')}"
        f" in {_format_count(len(scene.strokes), 'stroke')},"
        f" which account for {scene.explained:.0%} of the ink. The pen is {scene.pen_width:.1f} px wide."
    ]
    figures = []
    for number, drawing in enumerate(scene.drawings, 1):
        strokes = [scene.strokes[index] for index in drawing.stroke_indices]
        concepts = {name: round(value, 2) for name, value in drawing.concepts.items()}
        program = list(_iterate_turtle_steps(strokes, drawing.stroke_indices))
        lines += ["", f"Figure {number}", *(f"  {step}" for step in program)]
        lines += [
            f"  It {vocabulary['concepts'][name]['says']} ({name}{'' if value == 1 else f', {value:.0%}'})."
            for name, value in concepts.items()
            if value > 0.5
        ]
        figures.append(
            {"strokes": list(map(convert_stroke_to_dict, strokes)), "program": program, "concepts": concepts}
        )
    fields = {
        "reading": "strokes",
        "pen_width": round(scene.pen_width, 1),
        "explained": round(scene.explained, 3),
        "figures": figures,
    }
    marks = [
        Mark(to_xy(stroke.edge.to_polyline()), False, f"{n} {stroke.style}")
        for n, stroke in enumerate(scene.strokes, 1)
    ]
    return Description("\n".join(lines), fields, marks)


def _iterate_turtle_steps(strokes: Sequence[Stroke], indices: Sequence[int]) -> Iterator[str]:
    """Yield a turtle program for `strokes`. Headings are degrees anticlockwise from the right."""
    for previous, stroke, index in zip([None, *strokes], strokes, indices):
        if previous is None or previous.end != stroke.start:
            x, y = stroke.start
            yield f"    move to {x:.0f} {y:.0f}, heading {round(-degrees(stroke.edge.start_heading)) % 360}"
            turn = 0
        else:
            turn = round(
                degrees(compute_angle_difference(previous.edge.end_heading, stroke.edge.start_heading))
            )
        step = f"line {stroke.edge.length:.0f}"
        if stroke.sweep:
            step = f"arc {_format_turn(round(degrees(stroke.sweep)))} radius {stroke.edge.radius:.0f}"
        yield f"{index + 1:2}. {f'{_format_turn(turn)}, ' if turn else ''}{step}, {stroke.style}"


def _format_turn(angle: int) -> str:
    return f"{'right' if angle > 0 else 'left'} {abs(angle)}"


def _describe_figures(scene: PerceivedScene, vocabulary: Vocabulary) -> Description:
    figures = [figure.as_dict() for figure in scene.figures]
    lines = [
        f"A scene of {_format_count(len(figures), 'figure')}{', largest first' if len(figures) > 1 else ''}."
    ]
    for number, figure in enumerate(figures, 1):
        concepts = (
            "; ".join(vocabulary["concepts"][name]["says"] for name in figure["concepts"])
            or "of no known kind"
        )
        lines.append("  {}. From {} {} to {} {}: {}.".format(number, *figure["box"], concepts))
    marks = [
        Mark(shapely.get_coordinates(figure.outline), True, str(n))
        for n, figure in enumerate(scene.figures, 1)
    ]
    return Description("\n".join(lines), {"reading": "scene", "figures": figures}, marks)


def _format_count(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
