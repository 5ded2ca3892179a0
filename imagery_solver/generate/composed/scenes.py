"""Sampling of scenes: target objects with given levels, among distractors that fail the filter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import dist
from random import Random
from typing import Any

from .objects import COLOURS, Measurement, ObjectFilter, Scene, SceneObject

OBJECT_GAP = 0.025  # between circumcircles
PANEL_MARGIN = 0.01
CONTAINER_PADDING = 0.05
SHARED_CONTAINER_RADIUS = 0.36
MAX_POSITION_ATTEMPTS = 40
MAX_DISTRACTOR_COUNT = 2
MAX_COUNTED_DISTRACTOR_COUNT = 4  # more where objects are counted, so that the total count is no cue


@dataclass(frozen=True)
class SceneSampler:
    """Samples the scenes of one problem.

    `domains` maps each attribute to its values. Only positions, the filtered attribute, the measured
    attribute and `secondary_attribute` vary within a problem, which keeps the rule discoverable.
    """

    rng: Random
    object_filter: ObjectFilter
    measurement: Measurement
    domains: Mapping[str, Sequence[Any]]
    secondary_attribute: str | None

    def sample_scene(self, level: int, secondary_value: Any = None) -> Scene:
        """Return a scene whose targets measure `level`, with random distractors."""
        if self.measurement.attribute is None:
            distractor_count = self.rng.randint(1, MAX_COUNTED_DISTRACTOR_COUNT)
            return self.build_scene([None] * level, [None] * distractor_count, secondary_value)
        distractor_levels = self.rng.choices(
            self.measurement.levels, k=self.rng.randint(1, MAX_DISTRACTOR_COUNT)
        )
        return self.build_scene([level], distractor_levels, secondary_value)

    def build_scene(
        self,
        target_levels: Sequence[int | None],
        distractor_levels: Sequence[int | None],
        secondary_value: Any = None,
    ) -> Scene:
        """Return a scene with one object per level; None stands for an object that is only counted.

        Targets have `secondary_value` unless it is None. The filter `all` admits no distractors.
        """
        targets = [self._sample_attributes(level, True) for level in target_levels]
        if self.secondary_attribute and secondary_value is not None:
            targets = [target | {self.secondary_attribute: secondary_value} for target in targets]
        if self.object_filter.attribute is None:
            distractor_levels = []
        distractors = [self._sample_attributes(level, False) for level in distractor_levels]
        while (scene := self._arrange_objects(targets, distractors)) is None:
            pass
        return scene

    def _sample_attributes(self, level: int | None, is_target: bool) -> dict[str, Any]:
        attributes = {name: self.rng.choice(values) for name, values in self.domains.items()}
        if name := self.object_filter.attribute:
            target_value = self.object_filter.get_target_value(self.domains[name])
            values = [value for value in self.domains[name] if (value == target_value) == is_target]
            attributes[name] = self.rng.choice(values)
        if self.measurement.attribute and level is not None:
            attributes[self.measurement.attribute] = self.measurement.attribute_values[level]
        return attributes

    def _arrange_objects(
        self, targets: list[dict[str, Any]], distractors: list[dict[str, Any]]
    ) -> Scene | None:
        """Return the objects at random disjoint positions, or None if this attempt leaves no space."""
        if self.object_filter.attribute != "is_inside":
            return _position_objects(self.rng, [*targets, *distractors])
        container = {"shape": "circle", "colour": COLOURS["black"], "is_solid": False, "is_container": True}
        if self.measurement.attribute is None:
            containers = [container | {"radius": SHARED_CONTAINER_RADIUS}]
        else:
            radius = max(self.domains["radius"]) + CONTAINER_PADDING
            containers = [
                container | {"radius": radius} | {axis: target[axis] for axis in "xy" if axis in target}
                for target in targets
            ]
        outer_objects = _position_objects(self.rng, [*containers, *distractors])
        if outer_objects is None:
            return None
        if self.measurement.attribute is None:
            inner_objects = _position_objects(self.rng, targets, outer_objects[0])
        else:
            inner_objects = [
                _create_object(target, outer.x, outer.y) for target, outer in zip(targets, outer_objects)
            ]
        return inner_objects and [*outer_objects, *inner_objects]


def create_scene_sampler(
    rng: Random, object_filter: ObjectFilter, measurement: Measurement, has_secondary_attribute: bool
) -> SceneSampler:
    """Return a sampler with a random appearance for the attributes that do not vary."""
    small_radius, default_radius, large_radius = measurement.radii
    full_domains: dict[str, Sequence[Any]] = {
        "shape": measurement.shapes,
        "colour": list(COLOURS.values()),
        "is_solid": (True, False),
        "radius": (small_radius, large_radius),
        "is_inside": (True, False),
    }
    domains: dict[str, Sequence[Any]] = {
        "shape": [rng.choice(measurement.shapes)],
        "colour": [rng.choice([COLOURS["black"], rng.choice(full_domains["colour"])])],
        "is_solid": [measurement.requires_solid or rng.random() < 0.5],
        "radius": [default_radius],
    }
    secondary_attribute = None
    if has_secondary_attribute:
        secondary_attribute = _choose_secondary_attribute(rng, object_filter, measurement)
    for name in filter(None, (object_filter.attribute, secondary_attribute)):
        domains[name] = full_domains[name]
    if measurement.attribute:
        domains[measurement.attribute] = list(measurement.attribute_values.values())
    return SceneSampler(rng, object_filter, measurement, domains, secondary_attribute)


def _choose_secondary_attribute(rng: Random, object_filter: ObjectFilter, measurement: Measurement) -> str:
    """Return an attribute that can vary without affecting the filter or the measurement."""
    is_free = {
        "shape": not measurement.requires_one_shape,
        "colour": True,
        "is_solid": not measurement.requires_solid,
    }
    used_attributes = (object_filter.attribute, measurement.attribute)
    return rng.choice(
        [name for name in is_free if is_free[name] and name not in used_attributes] or ["radius"]
    )


def _create_object(attributes: Mapping[str, Any], x: float, y: float) -> SceneObject:
    fields: dict[str, Any] = {**attributes, "x": x, "y": y}
    return SceneObject(**fields)


def _position_objects(
    rng: Random, objects: Sequence[Mapping[str, Any]], container: SceneObject | None = None
) -> list[SceneObject] | None:
    """Give each object the coordinates that it lacks, by rejection sampling; None if that fails."""
    positioned: list[SceneObject] = []
    for attributes in objects:
        radius = attributes["radius"]
        margin = radius + PANEL_MARGIN
        for _ in range(MAX_POSITION_ATTEMPTS):
            x, y = (attributes.get(axis) or rng.uniform(margin, 1 - margin) for axis in "xy")
            if (
                container
                and dist((x, y), (container.x, container.y)) > container.radius - radius - OBJECT_GAP
            ):
                continue
            if all(dist((x, y), (item.x, item.y)) > radius + item.radius + OBJECT_GAP for item in positioned):
                positioned.append(_create_object(attributes, x, y))
                break
        else:
            return None
    return positioned
