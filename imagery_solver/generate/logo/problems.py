"""Seeded Bongard-LOGO problems of the three kinds: free-form, basic and abstract."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from random import Random

from ...errors import InputError
from ...perception.strokes import STYLES
from .free_form import MAX_STROKE_COUNT, MIN_RETRACED_STROKE_COUNT, perturb_concept, sample_concept
from .poses import sample_poses
from .release import Drawing, Figure, LogoProblem
from .shapes import Shape, read_shapes

KINDS = ("free-form", "basic", "abstract")
SIDE_PANEL_COUNT = 7  # six examples and a query
FREE_FORM_SCALES, BASIC_SCALES, ABSTRACT_SCALES = (80.0, 140.0), (150.0, 260.0), (150.0, 320.0)
REFERENCE_SCALE = 180.0  # in abstract problems, patterns have size 1 at this scale and grow with the figure
TWO_SHAPE_PROBABILITY = 0.8  # for basic concepts
NOVEL_ATTRIBUTE = "has_eight_straight_lines"  # the one that the release holds out


def generate_problems(
    count: int,
    seed: int = 0,
    kinds: Sequence[str] = KINDS,
    *,
    strokes: int | None = None,
    retraced: bool = False,
    shapes: Mapping[str, Shape] | None = None,
) -> Iterator[LogoProblem]:
    """Yield `count` problems, cycling through `kinds`. A problem does not depend on `count`.

    `strokes` fixes the length of free-form programs, and `retraced` makes each draw over a stroke.
    `shapes` replaces the built-in shapes in basic and abstract problems.
    """
    if not kinds or not set(kinds) <= set(KINDS):
        raise InputError(f"kinds={list(kinds)} is invalid: expected one or more of {', '.join(KINDS)}")
    table = list((read_shapes() if shapes is None else shapes).values())
    if "basic" in kinds and len(table) < 3:
        raise InputError(f"shapes has {len(table)} entries: basic problems require at least 3")
    concepts = list_abstract_concepts(table) if "abstract" in kinds else []
    for index in range(count):
        kind, kind_index = kinds[index % len(kinds)], index // len(kinds)
        rng = Random(f"{seed}/{kind}/{kind_index}")
        if kind == "free-form":
            stroke_count = strokes or rng.randint(
                MIN_RETRACED_STROKE_COUNT if retraced else 4, MAX_STROKE_COUNT
            )
            yield _generate_free_form(rng, kind_index, stroke_count, retraced)
        elif kind == "basic":
            yield _generate_basic(rng, kind_index, table)
        else:
            yield _generate_abstract(rng, kind_index, table, rng.choice(concepts))


def list_abstract_concepts(shapes: Sequence[Shape]) -> list[tuple[str, ...]]:
    """Return the attributes and pairs of them that have enough shapes on each side."""
    names = sorted({name for shape in shapes for name in shape.attributes})
    concepts = [
        concept
        for concept in (*combinations(names, 1), *combinations(names, 2))
        if len(_select_shapes(shapes, concept, None)) >= SIDE_PANEL_COUNT
        and all(
            len(_select_shapes(shapes, concept, name)) * len(concept) >= SIDE_PANEL_COUNT for name in concept
        )
    ]
    if not concepts:
        raise InputError(
            f"abstract problems require an attribute that {SIDE_PANEL_COUNT} shapes have "
            f"and {SIDE_PANEL_COUNT} lack; shapes has none"
        )
    return concepts


def _select_shapes(
    shapes: Sequence[Shape], concept: tuple[str, ...], absent_attribute: str | None
) -> list[Shape]:
    """Return the shapes that lack `absent_attribute` and have the other attributes of `concept`."""
    return [
        shape for shape in shapes if all(shape.attributes.get(a) == (a != absent_attribute) for a in concept)
    ]


def _generate_free_form(rng: Random, kind_index: int, stroke_count: int, retraced: bool) -> LogoProblem:
    concept = sample_concept(rng, stroke_count, retraced)
    panels = [concept] * SIDE_PANEL_COUNT + [perturb_concept(rng, concept) for _ in range(SIDE_PANEL_COUNT)]
    drawings = [Drawing(tuple(map(Figure, p, sample_poses(rng, p, FREE_FORM_SCALES)))) for p in panels]
    name = f"ff_nact{'_'.join(str(len(program)) for program in concept)}_{kind_index:04}"
    return LogoProblem(name, "test_ff", drawings[:SIDE_PANEL_COUNT], drawings[SIDE_PANEL_COUNT:])


def _generate_basic(rng: Random, kind_index: int, shapes: Sequence[Shape]) -> LogoProblem:
    concept = rng.sample(shapes, 2 if rng.random() < TWO_SHAPE_PROBABILITY else 1)
    names = {shape.name for shape in concept}
    others = [shape for shape in shapes if shape.name not in names]
    panels = [concept] * SIDE_PANEL_COUNT
    for _ in range(SIDE_PANEL_COUNT):
        swapped = rng.choice(concept)
        similar = rng.choice([shape for shape in others if shape.family == swapped.family] or others)
        panels.append([similar if shape is swapped else shape for shape in concept])
    drawings = [Drawing(_sample_figures(rng, panel, BASIC_SCALES)) for panel in panels]
    name = f"bd_{'-'.join(shape.name for shape in concept)}_{kind_index:04}"
    return LogoProblem(name, "test_bd", drawings[:SIDE_PANEL_COUNT], drawings[SIDE_PANEL_COUNT:])


def _generate_abstract(
    rng: Random, kind_index: int, shapes: Sequence[Shape], concept: tuple[str, ...]
) -> LogoProblem:
    positives = rng.sample(_select_shapes(shapes, concept, None), SIDE_PANEL_COUNT)
    count_per_attribute = -(-SIDE_PANEL_COUNT // len(concept))
    negatives = [
        shape
        for name in concept
        for shape in rng.sample(_select_shapes(shapes, concept, name), count_per_attribute)
    ]
    panels = [
        _sample_figures(rng, [shape], ABSTRACT_SCALES)
        for shape in positives + rng.sample(negatives, SIDE_PANEL_COUNT)
    ]
    drawings = [Drawing(figures, figures[0].pose.scale / REFERENCE_SCALE) for figures in panels]
    split = "test_hd_novel" if NOVEL_ATTRIBUTE in concept else "test_hd_comb"
    return LogoProblem(
        f"hd_{'-'.join(concept)}_{kind_index:04}",
        split,
        drawings[:SIDE_PANEL_COUNT],
        drawings[SIDE_PANEL_COUNT:],
    )


def _sample_figures(
    rng: Random, shapes: Sequence[Shape], scale_range: tuple[float, float]
) -> tuple[Figure, ...]:
    programs = [
        tuple(replace(a, style=rng.choice(STYLES)) if shape.allows_styles else a for a in shape.program)
        for shape in shapes
    ]
    return tuple(
        map(Figure, programs, sample_poses(rng, programs, scale_range), (shape.name for shape in shapes))
    )
