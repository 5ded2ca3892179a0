"""Whether sheets are cut into their true panels: published sheets, and panels rendered in random layouts."""

import csv
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, islice
from pathlib import Path

import numpy as np
from PIL import Image

from imagery_solver import BongardProblem, InputError, MatrixProblem, OddOneOutProblem, load
from imagery_solver.generate.matrix import LAYOUTS, generate_raven
from imagery_solver.images.decoding import load_image
from imagery_solver.problems import Problem
from tests.support import sheet_layouts as layouts

from .common import create_argument_parser, print_table

Degradation = Callable[[Image.Image], Image.Image | bytes]
DEGRADATIONS: dict[str, Degradation] = {
    "as published": lambda image: image,
    "JPEG, 75%": partial(layouts.encode_jpeg, scale=0.75),
    "JPEG, 150%": partial(layouts.encode_jpeg, scale=1.5),
    "JPEG, rotated 2°": partial(layouts.encode_jpeg, degrees=2),
    "photograph": layouts.simulate_photograph,
}
SHAPES = [(3, 3)] * 6 + [(2, 2), (2, 2), (2, 3), (1, 5), (1, 6), (1, 3), (4, 4), (1, 8)]


@dataclass(frozen=True)
class Case:
    name: str
    images: Sequence[Image.Image]  # the sheet, then any images of choices
    expected: Problem

    def load_problem(self, degrade: Degradation) -> Problem | None:
        sheet, *choices = self.images
        try:
            return load(degrade(sheet), [degrade(choices[0])] if len(choices) == 1 else choices)
        except InputError:
            return None


def _open_image(path: Path) -> Image.Image:
    return Image.fromarray(load_image(path))


def _slice_cells(path: Path, row_count: int, column_count: int, pitch: int, margin: int) -> list[np.ndarray]:
    sheet = load_image(path)
    spans = [slice(index * pitch + margin, (index + 1) * pitch) for index in range(4)]
    return [sheet[rows, columns] for rows in spans[:row_count] for columns in spans[:column_count]]


def read_kbai_cases(root: Path) -> Iterator[Case]:
    for sheet in sorted(root.glob("*/*/*.PNG")):
        yield Case(sheet.stem, [_open_image(sheet)], load(sheet.parent))


def read_sandia_cases(root: Path) -> Iterator[Case]:
    for answers in sorted(root.rglob("*_Answers.png")):
        matrix = answers.with_name(answers.name.replace("_Answers", ""))
        expected = MatrixProblem(_slice_cells(matrix, 3, 3, 102, 2)[:8], _slice_cells(answers, 2, 4, 102, 2))
        yield Case(matrix.stem, [_open_image(matrix), _open_image(answers)], expected)


def read_mars_cases(root: Path) -> Iterator[Case]:
    for row in csv.DictReader((root / "answers.csv").read_text().splitlines()):
        matrix, *choices = (root / row[key] for key in ("matrix", "choice1", "choice2", "choice3", "choice4"))
        expected = MatrixProblem(_slice_cells(matrix, 3, 3, 128, 0)[:8], choices)
        yield Case(matrix.stem, [_open_image(path) for path in (matrix, *choices)], expected)


def read_bongard_cases(root: Path) -> Iterator[Case]:
    for sheet in sorted(root.glob("sheets/*")):
        yield Case(sheet.stem, [_open_image(sheet)], load(root / "panels" / sheet.stem))


def read_logo_cases(root: Path) -> Iterator[Case]:
    """These sheets come without panels, so the coordinates of their table's lines are given here."""
    columns, rows = (15, 246, 515, 747), (86, 317, 548)
    origins = [(x, y) for side in (columns[:2], columns[2:]) for y in rows for x in side]
    origins += [(1016, y) for y in rows[:2]]
    for sheet in sorted(root.glob("*.png")):
        pixels = load_image(sheet)
        cells = [pixels[y + 1 : y + 231, x + 1 : x + 231] for x, y in origins]
        yield Case(sheet.stem, [_open_image(sheet)], BongardProblem(cells[:6], cells[6:12], cells[12:]))


def render_random_case(root: Path, seed: int) -> Case:
    """Return a matrix (70%), Bongard problem (20%) or odd one out, of RAVEN, KBAI or Bongard panels."""
    rng, style = random.Random(f"case {seed}"), layouts.sample_style(seed)
    if seed % 10 in (3, 8):
        panels = layouts.list_panels(load(rng.choice(sorted(root.glob("bongard-classic/panels/*"))[1:])))
        size = rng.choice([6, 6, 6, 4])
        queries = [panels[1], panels[8]][: rng.randrange(3) * (style.frame in layouts.FRAMES[:9])]
        expected: Problem = BongardProblem(panels[:size], panels[6 : 6 + size], queries)
        return Case(
            str(seed),
            [layouts.render_bongard_sheet(panels[:size], panels[6 : 6 + size], queries, style)],
            expected,
        )
    if seed % 2:
        panels = layouts.list_panels(load(rng.choice(sorted(root.glob("kbai/*[CDE]/*/A.png"))).parent))
    else:
        panels = list(generate_raven(seed, rng.choice(list(LAYOUTS))).panels)
    if seed % 10 == 6:
        row_count, column_count = rng.choice([(1, 4), (1, 5), (2, 3)])
        style = replace(style, order="rows")
        labels = style.alphabet[: row_count * column_count] if style.label_position != "none" else None
        expected = OddOneOutProblem(panels[: row_count * column_count], labels)
        return Case(str(seed), [layouts.render_grid_sheet(expected.panels, column_count, style)], expected)
    shape, choices = rng.choice(SHAPES), panels[8 : 8 + rng.choice([4, 5, 6, 8, 8])]
    context = (panels * 2)[: shape[0] * shape[1] - 1]
    is_marked = style.placeholder in ("question", "shaded", "dashed")
    missing = rng.randrange(len(context)) if is_marked and rng.random() < 0.2 else None
    if style.is_beside:
        is_tall = style.label_position != "none" and shape[0] > 1
        style = replace(style, choice_row_count=-(-len(choices) // 2) if is_tall else min(shape[0], 2))
    labels = style.alphabet[: len(choices)] if style.label_position != "none" else None
    sheet = layouts.render_matrix_sheet(context, choices, shape[1], style, missing)
    return Case(str(seed), [sheet], MatrixProblem(context, choices, shape, missing, labels))


def list_case_sets(root: Path, first_seed: int) -> dict[str, Iterator[Case]]:
    readers = {"kbai": read_kbai_cases, "kbai-2014": read_kbai_cases, "mars-ib": read_mars_cases}
    readers |= {
        "sandia": read_sandia_cases,
        "sandia-generated": read_sandia_cases,
        "logo-sheets": read_logo_cases,
    }
    readers |= {"bongard-classic": read_bongard_cases, "bongard-later": read_bongard_cases}
    random_cases = map(partial(render_random_case, root), count(first_seed))
    return {name: read(root / name) for name, read in readers.items()} | {"random layouts": random_cases}


def grade_problem(actual: Problem | None, expected: Problem) -> str:
    """Return "correct", "refused", "misread", or "shifted" for the correct figures at other positions."""
    if actual is None:
        return "refused"
    if repr(actual) != repr(expected) or getattr(actual, "missing", 0) != getattr(expected, "missing", 0):
        return "misread"
    panels = layouts.list_panels(actual), layouts.list_panels(expected)
    if layouts.are_panels_equal(*panels):
        return (
            "correct" if getattr(actual, "labels", 0) == getattr(expected, "labels", 0) else "labels unread"
        )
    return "shifted" if layouts.are_figures_equal(*panels) else "misread"


def measure_cases(cases: Iterator[Case], degradations: Sequence[Degradation]) -> list[object]:
    """Return the number of `cases`, their grades under each of `degradations`, and the median CPU ms."""
    grades: list[Counter[str]] = [Counter() for _ in degradations]
    durations = []
    for case in cases:
        for counts, degrade in zip(grades, degradations):
            start = time.process_time()
            problem = case.load_problem(degrade)
            durations.append(time.process_time() - start)
            counts[grade_problem(problem, case.expected)] += 1
    texts = [", ".join(f"{number} {grade}" for grade, number in counts.most_common()) for counts in grades]
    return [grades[0].total(), *texts, round(1000 * np.median(durations[:: len(degradations)]))]


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--only", default="", help="keep the sets whose name contains this text")
    parser.add_argument("--limit", type=int, default=200, help="sheets from each set")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first random layout")
    parser.add_argument("--forms", type=int, help="use only the first so many degradations")
    args = parser.parse_args()
    names = list(DEGRADATIONS)[: args.forms]
    rows = (
        [name, *measure_cases(islice(cases, args.limit), [DEGRADATIONS[name] for name in names])]
        for name, cases in list_case_sets(args.datasets, args.seed).items()
        if args.only in name
    )
    print_table("Sheets cut into their true panels", ["set", "sheets", *names, "median CPU ms"], rows)


if __name__ == "__main__":
    main()
