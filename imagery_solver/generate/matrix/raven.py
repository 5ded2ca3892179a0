"""RAVEN-style problems: seven layouts, four relations along rows, and optional Mesh lines.

The choices are unbiased. Three attributes each take two values, which gives eight choices, and the
two values complete two matrices sampled from one distribution. So every choice is the answer
to an equally likely context.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from random import Random
from typing import Any

import numpy as np

from ...errors import InputError
from .raven_rules import MAX_ATTEMPTS, RELATIONS, Domain, SlotDomain, find_satisfied_relations, sample_cells
from .rendering import are_distinct, create_blank_panels, draw_polyline, fill_polygon, make_contour
from .types import GeneratedMatrix, Seed, TrueRule

SHAPES = ("triangle", "square", "pentagon", "hexagon", "circle")
GREYS = (255, 224, 196, 168, 140, 112, 84, 56, 28, 0)
STROKE_WIDTH = 2 / 160
NOISY_GRID_FRACTION = 0.25  # in these, a constant attribute varies from figure to figure instead
ATTRIBUTES = ("number", "position", "type", "size", "color")
STRUCTURE_NAMES = (
    *("Singleton", "Left_Right", "Up_Down", "Out_In", "Left", "Right", "Up", "Down", "Out", "In", "Grid"),
    *("Center_Single", "Distribute_Four", "Distribute_Nine", "Left_Center_Single", "Right_Center_Single"),
    *("Up_Center_Single", "Down_Center_Single", "Out_Center_Single", "In_Center_Single"),
    "In_Distribute_Four",
)


@dataclass(frozen=True, eq=False)
class Component:
    """Slots at the given columns and rows, each `width` wide."""

    name: str
    arrangement: str
    xs: tuple[float, ...] = (0.5,)
    ys: tuple[float, ...] = (0.5,)
    width: float = 1.0
    sizes: range = range(1, 7)
    colors: range = range(10)

    @cached_property
    def centres(self) -> list[tuple[float, float]]:
        return [(x, y) for y in self.ys for x in self.xs]

    @cached_property
    def slots(self) -> SlotDomain:
        return SlotDomain(range(12), stride=3) if self is MESH else SlotDomain(range(len(self.centres)))

    @cached_property
    def domains(self) -> dict[str, Domain]:
        if self is MESH:
            return {}
        return {
            "type": Domain(range(5), is_additive=False),
            "size": Domain(self.sizes),
            "color": Domain(self.colors),
        }


_HALVES, _THIRDS, _INNER = (0.25, 0.75), (0.16, 0.5, 0.83), (0.42, 0.58)
_OUTER = Component("Out", "Out_Center_Single", sizes=range(4, 7), colors=range(1))
MESH = Component("Mesh", "Mesh_Layout")
LAYOUTS: dict[str, tuple[str, *tuple[Component, ...]]] = {
    "center_single": ("Singleton", Component("Grid", "Center_Single")),
    "distribute_four": ("Singleton", Component("Grid", "Distribute_Four", _HALVES, _HALVES, 0.5)),
    "distribute_nine": ("Singleton", Component("Grid", "Distribute_Nine", _THIRDS, _THIRDS, 0.33)),
    "left_center_single_right_center_single": (
        "Left_Right",
        Component("Left", "Left_Center_Single", xs=(0.25,), width=0.5),
        Component("Right", "Right_Center_Single", xs=(0.75,), width=0.5),
    ),
    "up_center_single_down_center_single": (
        "Up_Down",
        Component("Up", "Up_Center_Single", ys=(0.25,), width=0.5),
        Component("Down", "Down_Center_Single", ys=(0.75,), width=0.5),
    ),
    "in_center_single_out_center_single": ("Out_In", _OUTER, Component("In", "In_Center_Single", width=0.33)),
    "in_distribute_four_out_center_single": (
        "Out_In",
        _OUTER,
        Component("In", "In_Distribute_Four", _INNER, _INNER, 0.15, sizes=range(3, 7)),
    ),
}
DIVIDERS = {"Left_Right": [(0.5, 0), (0.5, 1)], "Up_Down": [(0, 0.5), (1, 0.5)]}
# One quadrant's three segments, then their rotations: a shift by three slots is a rotation by 90 degrees.
_QUADRANT = np.array([[(-1, -1), (0, -1)], [(0, -1), (1, -1)], [(0, -1), (0, 0)]]) @ np.array([1, 1j])
_ROTATED_QUADRANTS = np.concatenate([_QUADRANT * 1j**quadrant for quadrant in range(4)]) * 67.5 / 160
MESH_SEGMENTS = np.stack([_ROTATED_QUADRANTS.real, _ROTATED_QUADRANTS.imag], axis=-1) + 0.5


@dataclass(eq=False)
class AttributeSequence:
    """One attribute of one component: its rule, its nine values, and a distractor value for the last cell."""

    component: Component
    rule: TrueRule
    cells: list[Any] = field(default_factory=list)
    distractor: Any = None

    @property
    def is_positional(self) -> bool:
        return self.rule.attribute in ("number", "position")


def check_layout(layout: str) -> str:
    if layout not in LAYOUTS:
        raise InputError(f"layout={layout!r} is unknown: expected one of {', '.join(LAYOUTS)}")
    return layout


def generate_raven(
    seed: Seed = 0, layout: str = "center_single", size: int = 160, mesh: bool = False
) -> GeneratedMatrix:
    """Return a RAVEN-style problem. The same `seed` gives the same problem at every `size` (pixels).

    >>> generate_raven(1, "distribute_four").panels.shape
    (16, 160, 160)
    """
    structure, *parts = LAYOUTS[check_layout(layout)]
    components = [*parts, *[MESH] * mesh]
    rng = Random(f"{layout} {mesh} {seed}")
    while True:
        sequences = [sequence for component in components for sequence in _sample_sequences(rng, component)]
        variable_sequences = [sequence for sequence in sequences if sequence.distractor is not None]
        if len(variable_sequences) < 3:
            continue
        varied = rng.sample(variable_sequences, 3)
        error_flags = rng.sample(list(product((False, True), repeat=3)), 8)
        panels = create_blank_panels(size)
        for index, panel in enumerate(panels):
            incorrect_sequences = [
                sequence
                for sequence, is_incorrect in zip(varied, error_flags[index - 8])
                if is_incorrect and index >= 8
            ]
            if index <= 8:  # the choices share one noise seed, so only their errors differ
                noise_seed = rng.random()
            _draw_panel(panel, structure, sequences, min(index, 8), incorrect_sequences, noise_seed)
        if are_distinct(panels[8:]):  # a black figure can occlude a line
            answer = error_flags.index((False, False, False))
            rules = tuple(sequence.rule for sequence in sequences)
            return GeneratedMatrix(
                panels, answer, rules, _build_annotations(structure, components, rules, answer), panels.shape
            )


def _sample_sequences(rng: Random, component: Component) -> list[AttributeSequence]:
    is_noisy = len(component.centres) > 1 and rng.random() < NOISY_GRID_FRACTION
    sequences = []
    for attribute in (rng.choice(("number", "position")), *component.domains):
        while not (sequence := _sample_sequence(rng, component, attribute)).cells:
            pass
        if is_noisy and sequence.rule.relation == "constant" and not sequence.is_positional:
            sequence = AttributeSequence(component, sequence.rule._replace(relation="noise"))
        sequences.append(sequence)
    return sequences


def _sample_sequence(rng: Random, component: Component, attribute: str) -> AttributeSequence:
    """Return a sequence with a random rule. Its `cells` are empty if the domain is too small for it."""
    domain = component.domains.get(attribute, component.slots)
    relation = rng.choice(list(RELATIONS)) if len(domain.levels) > 1 else "constant"
    step = rng.choice(RELATIONS[relation])
    if attribute == "number" and relation == "constant":
        attribute = "position"
    if component is MESH and attribute == "position" and relation == "progression":
        step = rng.choice((-1, 1))
    sequence = AttributeSequence(component, TrueRule(component.name.lower(), attribute, relation, step))
    for _ in range(MAX_ATTEMPTS if len(domain.levels) > 1 else 0):
        cells, other_cells = (_sample_values(rng, domain, sequence.rule) for _ in range(2))
        if cells is None or other_cells is None:
            return sequence
        if (
            cells[8] != other_cells[8]
            and _is_excluded(domain, cells, other_cells[8])
            and _is_excluded(domain, other_cells, cells[8])
        ):
            return AttributeSequence(component, sequence.rule, cells, other_cells[8])
    if len(domain.levels) == 1:
        sequence.cells = [domain.sample_value(rng)] * 9
    return sequence


def _sample_values(rng: Random, domain: Domain, rule: TrueRule) -> list[Any] | None:
    if rule.attribute == "number" and isinstance(domain, SlotDomain):
        counts = sample_cells(rng, _get_count_domain(domain), rule.relation, rule.step)
        return counts and [domain.sample_value(rng, count) for count in counts]
    return sample_cells(rng, domain, rule.relation, rule.step)


def _get_count_domain(slots: SlotDomain) -> Domain:
    return Domain(range(1, len(slots.levels) + 1))


def _is_excluded(domain: Domain, cells: list[Any], distractor: Any) -> bool:
    """Return whether `distractor` as the last cell violates a relation and satisfies no new one."""

    def find_relations(values: list[Any]) -> set[tuple[str, int, bool]]:
        relations = {(*relation, False) for relation in find_satisfied_relations(domain, values)}
        if isinstance(domain, SlotDomain):
            relations |= {
                (*r, True)
                for r in find_satisfied_relations(_get_count_domain(domain), [len(v) for v in values])
            }
        return relations

    return find_relations([*cells[:8], distractor]) < find_relations(cells)


def _draw_panel(
    panel: np.ndarray,
    structure: str,
    sequences: list[AttributeSequence],
    cell_index: int,
    incorrect_sequences: list[AttributeSequence],
    noise_seed: float,
) -> None:
    values = {
        (sequence.component, "slots" if sequence.is_positional else sequence.rule.attribute): (
            sequence.distractor if sequence in incorrect_sequences else sequence.cells[cell_index]
        )
        for sequence in sequences
        if sequence.cells
    }
    if structure in DIVIDERS:
        draw_polyline(panel, np.array(DIVIDERS[structure]), STROKE_WIDTH / 2, antialias=False)
    for component in dict.fromkeys(sequence.component for sequence in sequences):
        for slot in sorted(values[component, "slots"]):
            if component is MESH:
                draw_polyline(panel, MESH_SEGMENTS[slot], STROKE_WIDTH, antialias=False)
                continue
            rng = Random(f"{noise_seed} {component.name} {slot}")
            shape, size, color = (
                values.get((component, name), domain.sample_value(rng))
                for name, domain in component.domains.items()
            )
            radius = component.width / 2 * (0.3 + 0.1 * size)
            points = make_contour(SHAPES[shape], component.centres[slot], radius, 45 * rng.randrange(8))
            if color:  # white figures are transparent
                fill_polygon(panel, points, GREYS[color])
            draw_polyline(panel, points, STROKE_WIDTH, antialias=False)


def _build_annotations(
    structure: str, components: list[Component], rules: tuple[TrueRule, ...], answer: int
) -> dict[str, np.ndarray]:
    """Return the arrays that RAVEN's own files have. There, noise is recorded as constant."""
    columns = [*RELATIONS, *ATTRIBUTES]
    meta_matrix = np.zeros((12 if MESH in components else 8, len(columns)), np.uint8)
    first_rows = {part.name.lower(): 8 if part is MESH else 4 * n for n, part in enumerate(components)}
    for rule in rules:
        relation = "constant" if rule.relation == "noise" else rule.relation
        names = [relation, rule.attribute]
        if names == ["constant", "position"]:
            names.append("number")
        row = first_rows[rule.component] + max(0, ATTRIBUTES.index(rule.attribute) - 1)
        meta_matrix[row, [columns.index(name) for name in names]] = 1
    tree = ["Scene", structure, *(n for c in components for n in (c.name, c.arrangement, "/", "/")), "/", "/"]
    return {
        "predict": np.array(answer),
        "meta_matrix": meta_matrix,
        "meta_target": meta_matrix.max(axis=0),
        "structure": np.array(tree, "S"),
        "meta_structure": np.isin(STRUCTURE_NAMES, tree).astype(np.uint8),
    }
