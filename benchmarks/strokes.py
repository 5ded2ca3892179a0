"""Stroke recovery against the true programs and poses."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from imagery_solver.generate.logo.problems import generate_problems
from imagery_solver.generate.logo.release import Drawing, read_figures
from imagery_solver.perception.readings import Panel
from imagery_solver.perception.strokes import Stroke
from imagery_solver.perception.tracing import recover_strokes

from .common import create_argument_parser, print_table
from .stroke_runs import find_unmatched_runs, merge_into_runs

Case = tuple[np.ndarray, Sequence[Stroke]]  # a panel and its true strokes
KINDS = {"ff": "free-form", "bd": "basic", "hd": "abstract"}
COLUMNS = ("images", "images exact, %", "strokes found, %", "ms a panel")
GENERATOR_SEED = 1  # the tolerances were chosen on seed 0


def resize_panel(scale: float, panel: np.ndarray) -> np.ndarray:
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(panel, None, fx=scale, fy=scale, interpolation=method)


def simulate_screenshot(panel: np.ndarray) -> np.ndarray:
    saved = cv2.imencode(".jpg", resize_panel(1.3, panel), [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
    return cv2.imdecode(saved, cv2.IMREAD_GRAYSCALE)


DEGRADATIONS = {
    "as released": np.asarray,
    "130% and JPEG": simulate_screenshot,
    "300%": partial(resize_panel, 3.0),
    "70%": partial(resize_panel, 0.7),
    "45%, as on a sheet": partial(resize_panel, 0.45),
}


def measure_recovery(
    cases: Iterable[Case], degrade: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> np.ndarray:
    """Return the totals of images, exact images, true runs, missed runs and seconds."""
    totals = np.zeros(5)
    for original, expected in cases:
        panel = degrade(original)
        start = time.process_time()
        sketch = recover_strokes(Panel(panel))
        seconds = time.process_time() - start
        shrink = len(original) / len(panel)
        actual = [
            replace(s, start=_scale_point(s.start, shrink), end=_scale_point(s.end, shrink))
            for s in sketch.strokes
        ]
        missed, extra = find_unmatched_runs(expected, actual)
        totals += (1, not missed and not extra, len(merge_into_runs(expected)), len(missed), seconds)
    return totals


def _scale_point(point: tuple[float, float], factor: float) -> tuple[float, float]:
    return (point[0] + 0.5) * factor - 0.5, (point[1] + 0.5) * factor - 0.5


def summarize_totals(totals: np.ndarray) -> tuple[int, float, float, float]:
    images, exact, expected, missed, seconds = totals.tolist()
    return int(images), 100 * exact / images, 100 * (1 - missed / expected), 1000 * seconds / images


def generate_cases(count: int, retraced: bool) -> Iterator[Case]:
    for problem in generate_problems(count, GENERATOR_SEED, ["free-form"], strokes=9, retraced=retraced):
        yield from ((d.draw(), d.strokes) for d in (*problem.positives[:2], *problem.negatives[:2]))


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth image")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    truth = read_figures(args.datasets / "bongard-logo")
    tuned = set(sorted({path.parents[1].name for path in truth})[::2])
    groups = defaultdict(list)
    for path in sorted(truth):
        name = path.parents[1].name
        groups["tuned on" if name in tuned else "held out", KINDS[name[:2]]].append(path)

    def load_cases(paths: Sequence[Path], stride: int = 1) -> Iterator[Case]:
        for path in paths[:: stride * args.every]:
            yield cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), Drawing(truth[path]).strokes

    measure_recovery(generate_cases(1, retraced=True))  # compile before anything is timed
    rows = []
    for half in ("tuned on", "held out"):
        totals = {kind: measure_recovery(load_cases(groups[half, kind])) for kind in KINDS.values()}
        totals["all"] = sum(totals.values())
        rows += [(half, kind, *summarize_totals(total)) for kind, total in totals.items()]
    print_table("Strokes recovered", ("half", "problems", *COLUMNS), rows)

    held_out = [path for kind in KINDS.values() for path in groups["held out", kind]]
    rows = [
        (name, *summarize_totals(measure_recovery(load_cases(held_out, 5), degrade)))
        for name, degrade in DEGRADATIONS.items()
    ]
    print_table("Other sizes, on a fifth of the held-out half", ("panels", *COLUMNS), rows)

    count = max(100 // args.every, 1)
    labels = {"nine strokes": False, "nine strokes, one or more retraced": True}
    rows = [
        (label, *summarize_totals(measure_recovery(generate_cases(count, retraced))))
        for label, retraced in labels.items()
    ]
    print_table("Generated free-form problems", ("programs", *COLUMNS), rows)


if __name__ == "__main__":
    main()
