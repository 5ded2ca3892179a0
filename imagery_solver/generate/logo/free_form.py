"""Free-form concepts: one random program, and minimal perturbations of it."""

from dataclasses import replace
from itertools import combinations
from random import Random

import numpy as np

from ...errors import InputError
from ...perception.strokes import STYLES
from .programs import Action, Pose, Program, run_program

MAX_STROKE_COUNT = 9
LINE, ARC = Action(1.0), Action(0.5, sweep=90.0)
# A program is a sequence of motifs, each truncated at random: a line, a square, a triangle, a circle.
MOTIFS = (
    (LINE,),
    (LINE, *[replace(LINE, turn=90.0)] * 3),
    (LINE, *[replace(LINE, turn=120.0)] * 2),
    (ARC,) * 4,
)
TURNS = tuple(float(turn) for turn in range(-150, 151, 30))
WHOLE_MOTIF_PROBABILITY = 0.5
TWO_FIGURE_PROBABILITY = 0.5  # for concepts of six to eight strokes
MIN_RETRACED_STROKE_COUNT = 5
POINT_TOLERANCE = 0.5  # pixels


def sample_concept(rng: Random, stroke_count: int, retraced: bool) -> tuple[Program, ...]:
    """Return one program per figure, `stroke_count` strokes in all. With `retraced`, two coincide."""
    if not 2 <= stroke_count <= MAX_STROKE_COUNT:
        raise InputError(f"strokes={stroke_count} is out of range: expected 2 to {MAX_STROKE_COUNT}")
    if retraced and stroke_count < MIN_RETRACED_STROKE_COUNT:
        raise InputError(
            f"retraced requires at least {MIN_RETRACED_STROKE_COUNT} strokes, got strokes={stroke_count}"
        )
    while True:
        first_count = (
            rng.randint(2, stroke_count // 2)
            if 6 <= stroke_count <= 8 and rng.random() < TWO_FIGURE_PROBABILITY
            else 0
        )
        programs = tuple(
            _sample_program(rng, count) for count in (first_count, stroke_count - first_count) if count
        )
        if not retraced or any(map(has_retraced_stroke, programs)):
            return programs


def perturb_concept(rng: Random, concept: tuple[Program, ...]) -> tuple[Program, ...]:
    """Return `concept` with one stroke's style, kind or turn changed, and not congruent to it."""
    while True:
        figure, index = rng.choice([(f, i) for f, program in enumerate(concept) for i in range(len(program))])
        program = concept[figure]
        action = program[index]
        changed = rng.choice(
            [
                replace(action, style=rng.choice(STYLES)),
                replace(LINE if action.sweep else ARC, style=action.style, turn=action.turn),
                replace(action, turn=rng.choice(TURNS)),
            ]
        )
        other = (*program[:index], changed, *program[index + 1 :])
        if not _are_congruent(program, other):
            return (*concept[:figure], other, *concept[figure + 1 :])


def has_retraced_stroke(program: Program) -> bool:
    """Return whether `program` draws some stroke over another."""
    pairs = combinations((stroke.edge for stroke in run_program(program, Pose())), 2)
    return any(
        max(abs(a.evaluate(0.5) - b.evaluate(0.5)), min(abs(a.start - b.start), abs(a.start - b.end)))
        < POINT_TOLERANCE
        for a, b in pairs
    )


def _sample_program(rng: Random, count: int) -> Program:
    actions: list[Action] = []
    while len(actions) < count:
        motif = rng.choice(MOTIFS)
        actions += motif if rng.random() < WHOLE_MOTIF_PROBABILITY else motif[: rng.randint(1, len(motif))]
    return tuple(replace(action, style=rng.choice(STYLES)) for action in actions[:count])


def _are_congruent(a: Program, b: Program) -> bool:
    """Compare the distances between the strokes' endpoints and midpoints, each tagged with its two styles."""
    spectra = []
    for program in (a, b):
        strokes = run_program(program, Pose())
        points = np.concatenate([stroke.edge.sample_points(3) for stroke in strokes])[:, None]
        tags = np.repeat([1e4 * 2 ** STYLES.index(stroke.style) for stroke in strokes], 3)
        spectra.append(np.sort(np.abs(points - points.T) + tags + tags[:, None], axis=None))
    return bool(np.abs(spectra[0] - spectra[1]).max() < POINT_TOLERANCE)
