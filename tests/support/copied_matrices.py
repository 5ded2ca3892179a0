"""Matrices whose panels are inexact copies: each has its own offset, per-axis scale and stroke width.

A panel is a set of elements, which are complex polylines within the unit square about the origin.
"""

import operator
from itertools import combinations

import cv2
import numpy as np

from imagery_solver import MatrixProblem

SIDE = 170
NODES = [complex(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
SEGMENTS = [np.array(pair) for pair in combinations(NODES, 2) if abs(pair[0] - pair[1]) < 1.5]
ARCS = [0.7 * np.exp(1j * np.linspace(n, n + 1, 12) * np.pi / 2) for n in range(4)]
STROKES = [each for each in SEGMENTS if (each[0] - each[1]).real * (each[0] - each[1]).imag == 0 or 0 in each]
STROKES += ARCS
CELLS = [(node + np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2) * 2 / 3 for node in NODES]
SECTORS = [np.append(np.exp(1j * np.linspace(n, n + 1, 8) * np.pi / 4), 0) for n in range(8)]
STYLES = ("clean", "ragged", "scanned")
STROKE_OPERATIONS = {
    "union": operator.or_,
    "xor": operator.xor,
    "subtraction": lambda first, second: first & ~second,
}
FILL_OPERATIONS = {
    "xor": operator.xor,
    "intersection": operator.and_,
    "equivalence": lambda first, second: ~(first ^ second),
    "joint_denial": lambda first, second: ~(first | second),
}


def render_copy(strokes, fills, rng, style, scale=1.0):
    """Draw the polylines `strokes` and the polygons `fills` under a random stretch and offset."""
    stretch, offset = rng.uniform(0.92, 1.08, 2) * scale * 0.31 * SIDE, rng.uniform(-0.05, 0.05, 2) * SIDE
    panel, width = np.full((SIDE, SIDE), 255, np.uint8), int(rng.integers(2, 5))

    def convert_to_pixels(points):
        return np.rint(np.column_stack([points.real, points.imag]) * stretch + offset + SIDE / 2).astype(
            np.int32
        )

    cv2.polylines(panel, list(map(convert_to_pixels, strokes)), False, 0, width, cv2.LINE_AA)
    for polygon in fills:
        cv2.fillPoly(panel, [convert_to_pixels(polygon)], 0, cv2.LINE_AA)
    if style == "ragged":
        noise = cv2.GaussianBlur(rng.normal(0, 90, panel.shape), (0, 0), 1)
        return np.where(cv2.GaussianBlur(panel, (0, 0), 1) + noise > 140, 255, 0).astype(np.uint8)
    if style == "scanned":
        small = cv2.GaussianBlur(cv2.resize(panel, (76, 76), interpolation=cv2.INTER_AREA), (0, 0), 0.5)
        return cv2.imdecode(
            cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 60])[1], cv2.IMREAD_GRAYSCALE
        )
    return panel


def _assemble_problem(cells, distractors, shape, rng, style):
    """`cells` and `distractors` are (strokes, fills). The choices are drawn larger than the context."""
    context = [render_copy(*cell, rng, style) for cell in cells[:-1]]
    choices = [render_copy(*cell, rng, style, scale=1.2) for cell in distractors]
    answer = int(rng.integers(len(choices) + 1))
    choices.insert(answer, render_copy(*cells[-1], rng, style, scale=1.2))
    return MatrixProblem(context, choices, shape), answer


def _sample_rows(operation, element_count, density, row_count, rng):
    """Return the members of each cell, and of three distractors, such that every result is informative."""
    cells = []
    while len(cells) < 3 * row_count:
        first, second = rng.random((2, element_count)) < density
        regions = (first & second, first & ~second, second & ~first, ~first & ~second)
        if min(map(np.count_nonzero, regions)) >= 1 + element_count // 12:
            cells += [first, second, operation(first, second)]
    flips = rng.permutation(element_count)[:6].reshape(3, 2)
    return cells, [cells[-1] ^ np.isin(np.arange(element_count), each) for each in flips]


def _select_elements(elements, members):
    return [element for element, is_member in zip(elements, members) if is_member]


def build_stroke_problem(name, seed, style, row_count=3, first_factor=1):
    """A set operation on strokes, whose first operand is to be rotated by the phasor `first_factor`."""
    rng = np.random.default_rng(seed)
    cells, distractors = _sample_rows(STROKE_OPERATIONS[name], len(STROKES), 0.4, row_count, rng)
    figures = [(_select_elements(STROKES, members), []) for members in (*cells, *distractors)]
    for index in range(0, len(cells), 3):
        figures[index] = [stroke / first_factor for stroke in figures[index][0]], []
    return _assemble_problem(figures[:-3], figures[-3:], (row_count, 3), rng, style)


def build_fill_problem(name, seed, style, row_count=3):
    """A truth table on the fills of the cells of a lattice, or of the sectors of a disc."""
    rng, faces = np.random.default_rng(seed), (CELLS, SECTORS)[seed % 2]
    cells, distractors = _sample_rows(FILL_OPERATIONS[name], len(faces), 0.5, row_count, rng)
    outlines = [np.append(face, face[0]) for face in faces]
    figures = [(outlines, _select_elements(faces, members)) for members in (*cells, *distractors)]
    return _assemble_problem(figures[:-3], figures[-3:], (row_count, 3), rng, style)


def build_transform_problem(steps, seed, style, row_count=3):
    """Each row takes a new figure through `steps` of (is_mirrored, degrees)."""
    rng, cells = np.random.default_rng(seed), []

    def transform_figure(figure, is_mirrored, degrees):
        phasor = np.exp(1j * np.radians(degrees))
        return tuple([(-each.conj() if is_mirrored else each) * phasor for each in part] for part in figure)

    for _ in range(row_count):
        strokes = [STROKES[index] * 0.8 for index in rng.permutation(len(STROKES))[:8]]
        cells.append((strokes, [CELLS[rng.choice([0, 2, 6, 8])] * 0.4 + 0.2]))
        for step in steps:
            cells.append(transform_figure(cells[-1], *step))
    distractors = [transform_figure(cells[-1], *step) for step in ((True, 0), (False, 90), (False, -45))]
    return _assemble_problem(cells, distractors, (row_count, len(steps) + 1), rng, style)


def build_track_problem(faces, tracks, seed, style):
    """A series in which each of `tracks` lists the indices of the `faces` that one mark visits."""
    rng, outlines = np.random.default_rng(seed), [np.append(face, face[0]) for face in faces]
    cells = [set(step) for step in zip(*tracks)]
    distractors = [{(index + shift) % len(faces) for index in cells[-1]} for shift in (1, 2, -1)]
    figures = [(outlines, [faces[index] for index in members]) for members in (*cells, *distractors)]
    return _assemble_problem(figures[:-3], figures[-3:], (1, len(cells)), rng, style)
