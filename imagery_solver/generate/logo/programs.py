"""Action programs, and the turtle interpreter that converts one to strokes.

A program is a sequence of actions. Each first turns left, then draws a line or an arc. The release
writes one as `line_<style>_<length>-<turn>` or `arc_<style>_<radius>_<sweep>-<turn>`, with both
angles mapped to 0..1. The turtle's plane has y upward and its origin at the centre of the panel.
"""

import cmath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, radians

from ...errors import InputError
from ...perception.geometry.edges import MAX_ARC_SWEEP
from ...perception.strokes import STYLES, Stroke

PANEL_SIZE = 512
PIXELS_PER_STEP = 0.6522
ORIGIN = complex(257.0, 257.25)
STYLE_TOKENS = dict(zip(STYLES, ("normal", "zigzag", "circle", "square", "triangle")))

_STYLE_BY_TOKEN = {token: style for style, token in STYLE_TOKENS.items()}
_NUMBER = r"(\d+(?:\.\d+)?)"
_ACTION = re.compile(rf"(line|arc)_({'|'.join(_STYLE_BY_TOKEN)})_{_NUMBER}(?:_{_NUMBER})?-{_NUMBER}")


@dataclass(frozen=True)
class Action:
    """Turn left by `turn` degrees, then draw.

    Without a sweep this is a line of length `size`. With one it is an arc of radius `size` about a
    centre on the left, and a negative sweep runs backwards.
    """

    size: float
    turn: float = 0.0
    sweep: float = 0.0
    style: str = "plain"

    @classmethod
    def parse(cls, text: str) -> "Action":
        """Parse `text` in the release's notation.

        >>> Action.parse("arc_circle_0.500_0.625-0.750")
        Action(size=0.5, turn=90.0, sweep=90.0, style='circles')
        """
        match = _ACTION.fullmatch(text)
        if not match or (match[1] == "arc") != (match[4] is not None):
            raise InputError(f"{text!r} is not an action such as line_normal_0.500-0.750")
        _, token, size, sweep, turn = match.groups()
        degrees = 720 * float(sweep) - 360 if sweep else 0.0
        return cls(float(size), 360 * float(turn) - 180, degrees, _STYLE_BY_TOKEN[token])

    def __str__(self) -> str:
        kind, sweep = ("arc", f"_{(self.sweep + 360) / 720:.3f}") if self.sweep else ("line", "")
        return f"{kind}_{STYLE_TOKENS[self.style]}_{self.size:.3f}{sweep}-{(self.turn + 180) / 360:.3f}"


Program = tuple[Action, ...]


@dataclass(frozen=True)
class Pose:
    """The turtle's start position, its heading in degrees, and its steps per unit of size."""

    x: float = 0.0
    y: float = 0.0
    orientation: float = 0.0
    scale: float = 200.0


def run_program(program: Iterable[Action | str], pose: Pose) -> tuple[Stroke, ...]:
    """Return the strokes that a program draws, in a panel's pixels and in drawing order.

    There is one stroke per action, except that a (nearly) whole circle gives two.
    """
    position, heading = complex(pose.x, pose.y), radians(pose.orientation)
    strokes = []
    for step in program:
        action = Action.parse(step) if isinstance(step, str) else step
        heading += radians(action.turn)
        part_count = ceil(radians(abs(action.sweep)) / MAX_ARC_SWEEP) or 1
        sweep = radians(action.sweep) / part_count
        for _ in range(part_count):
            displacement = 1j * (1 - cmath.exp(1j * sweep)) if sweep else 1
            start, position = (
                position,
                position + cmath.rect(action.size * pose.scale, heading) * displacement,
            )
            heading += sweep
            strokes.append(
                Stroke.from_complex(_to_pixel(start), _to_pixel(position), -sweep or 0.0, action.style)
            )
    return tuple(strokes)


def _to_pixel(position: complex) -> complex:
    return ORIGIN + PIXELS_PER_STEP * position.conjugate()
