"""Symbolic objects, and the filters and measurements that composed rules apply to them.

Positions and lengths are fractions of the panel size, with y downward.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

Colour: TypeAlias = tuple[int, int, int]

COLOURS = {"black": (0, 0, 0), "red": (220, 40, 40), "green": (30, 160, 60), "blue": (40, 80, 220)}
SHADES = tuple((grey, grey, grey) for grey in range(220, 44, -35))
POLYGONS = dict(enumerate(("triangle", "square", "pentagon", "hexagon", "heptagon", "octagon", "nonagon"), 3))
SIDE_COUNTS = {shape: side_count for side_count, shape in POLYGONS.items()}
SHAPES = ("triangle", "square", "circle", "arrow")
DIRECTED_SHAPES = ("arrow", "tee")
MIN_RADIUS, RADIUS_STEP = 0.05, 0.025
MIN_COORDINATE, COORDINATE_STEP = 0.125, 0.15
ORIENTATION_STEP = 45  # degrees


@dataclass(frozen=True)
class SceneObject:
    """One figure. `radius` is its circumradius, and `orientation` is in degrees clockwise from upright."""

    shape: str
    radius: float
    colour: Colour
    is_solid: bool
    x: float
    y: float
    orientation: int = 0
    hole_count: int = 0
    is_inside: bool = False
    is_container: bool = False


Scene: TypeAlias = Sequence[SceneObject]


@dataclass(frozen=True)
class ObjectFilter:
    """Selects objects whose `attribute` equals `value`, or is the `extreme` (min or max) of the scene."""

    attribute: str | None = None
    value: Any = None
    extreme: Callable[..., float] | None = None

    def get_target_value(self, values: Sequence[Any]) -> Any:
        return self.extreme(values) if self.extreme else self.value

    def select_objects(self, scene: Scene) -> Scene:
        if self.attribute is None:
            return scene
        values = [getattr(item, self.attribute) for item in scene]
        target_value = self.get_target_value(values)
        return [item for item, value in zip(scene, values) if value == target_value]


@dataclass(frozen=True)
class Measurement:
    """An integer level of an object, or the object count if `attribute` is None."""

    attribute: str | None
    levels: range
    get_level: Callable[[SceneObject], int | None] = lambda _: None
    attribute_values: Mapping[int, Any] = field(default_factory=dict)  # by level
    arithmetic_levels: range | None = None  # only counts can be added or have a parity
    radii: tuple[float, float, float] = (0.075, 0.12, 0.17)  # small, default, large
    shapes: tuple[str, ...] = SHAPES
    min_visible_difference: int = 1  # in levels, between panels that are not adjacent
    is_cyclic: bool = False
    requires_solid: bool = False
    requires_one_shape: bool = False  # levels are not comparable across shapes

    def measure_objects(self, objects: Scene) -> int | None:
        """Return the count of `objects` or their common level; None if they have no common level."""
        if self.attribute is None:
            return len(objects)
        levels = {self.get_level(item) for item in objects}
        return levels.pop() if len(levels) == 1 else None


def _make_coordinate_measurement(axis: str) -> Measurement:
    return Measurement(
        axis,
        range(6),
        lambda item: round((getattr(item, axis) - MIN_COORDINATE) / COORDINATE_STEP),
        {level: MIN_COORDINATE + level * COORDINATE_STEP for level in range(6)},
        radii=(0.05, 0.065, 0.105),
    )


def _make_category_measurement(attribute: str, categories: Sequence[Any]) -> Measurement:
    levels = {category: level for level, category in enumerate(categories)}
    return Measurement(attribute, range(len(levels)), lambda item: levels.get(getattr(item, attribute)))


FILTERS = {
    "all": ObjectFilter(),
    "solid": ObjectFilter("is_solid", True),
    "outlined": ObjectFilter("is_solid", False),
    **{shape: ObjectFilter("shape", shape) for shape in SHAPES},
    **{name: ObjectFilter("colour", COLOURS[name]) for name in ("red", "blue")},
    "large": ObjectFilter("radius", extreme=max),
    "small": ObjectFilter("radius", extreme=min),
    "inside": ObjectFilter("is_inside", True),
}
MEASUREMENTS = {
    "count": Measurement(None, range(1, 7), arithmetic_levels=range(1, 10), radii=(0.045, 0.06, 0.095)),
    "size": Measurement(
        "radius",
        range(6),
        lambda item: round((item.radius - MIN_RADIUS) / RADIUS_STEP),
        {level: MIN_RADIUS + level * RADIUS_STEP for level in range(6)},
        min_visible_difference=2,
        requires_one_shape=True,
    ),
    "side_count": Measurement(
        "shape",
        range(3, 9),
        lambda item: SIDE_COUNTS.get(item.shape),
        POLYGONS,
        arithmetic_levels=range(3, 10),
        radii=(0.115, 0.15, 0.21),
    ),
    "shade": Measurement(
        "colour",
        range(len(SHADES)),
        lambda item: SHADES.index(item.colour) if item.colour in SHADES else None,
        dict(enumerate(SHADES)),
        min_visible_difference=2,
        requires_solid=True,
    ),
    "x": _make_coordinate_measurement("x"),
    "y": _make_coordinate_measurement("y"),
    "orientation": Measurement(
        "orientation",
        range(8),
        lambda item: item.orientation // ORIENTATION_STEP,
        {level: level * ORIENTATION_STEP for level in range(8)},
        shapes=DIRECTED_SHAPES,
        is_cyclic=True,
        requires_one_shape=True,
    ),
    "hole_count": Measurement(
        "hole_count",
        range(6),
        lambda item: item.hole_count,
        {level: level for level in range(8)},
        arithmetic_levels=range(1, 8),
        radii=(0.125, 0.18, 0.22),
        shapes=("triangle", "square", "circle"),
        requires_solid=True,
    ),
}

# The ambiguity checks also try filters and measurements that no generated rule uses.
CHECKED_FILTERS = FILTERS | {
    **{name: ObjectFilter("colour", colour) for name, colour in COLOURS.items()},
    "tee": ObjectFilter("shape", "tee"),
    "outside": ObjectFilter("is_inside", False),
}
CATEGORY_MEASUREMENTS = {
    "shape": _make_category_measurement("shape", [*POLYGONS.values(), "circle", *DIRECTED_SHAPES]),
    "colour": _make_category_measurement("colour", list(COLOURS.values())),
    "fill": _make_category_measurement("is_solid", [False, True]),
}
CHECKED_MEASUREMENTS = MEASUREMENTS | CATEGORY_MEASUREMENTS
