"""CPU time of the public functions and the commands, as ratios within one run.

Each job runs on a default input, and again with ten times the pixels, objects, panels or problems.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

from imagery_solver import BongardProblem, MatrixProblem, check, imagery, load, solve
from imagery_solver.generate.logo.problems import generate_problems
from imagery_solver.generate.matrix import generate_pgm, generate_raven
from imagery_solver.resources import shipped

from .common import COMMAND, print_table

GROWTH_FACTOR = 10
MIN_TOTAL_SECONDS = 0.2  # a faster call is repeated
SAMPLES = shipped("data") / "samples"
BASELINE_COMMAND = (sys.executable, "-c", "import numpy, cv2, scipy.ndimage, shapely")
HEADER = ("job", "CPU ms", "over baseline", "ten times the", "growth")

Problem = MatrixProblem | BongardProblem
Job = Callable[[], object]


def enlarge_image(image: np.ndarray, pixel_factor: int) -> np.ndarray:
    return cv2.resize(image, None, fx=pixel_factor**0.5, fy=pixel_factor**0.5, interpolation=cv2.INTER_CUBIC)


def draw_dots(rng: np.random.Generator, count: int, has_square: bool = False) -> np.ndarray:
    """Return a 320 px panel with `count` objects on a 6x6 lattice: dots, and a square if `has_square`."""
    panel = np.full((320, 320), 255, np.uint8)
    for index, slot in enumerate(rng.choice(36, count, replace=False)):
        x, y = (int(45 * coordinate + 47) for coordinate in divmod(slot, 6))
        if has_square and index == 0:
            cv2.rectangle(panel, (x - 13, y - 13), (x + 13, y + 13), 0, cv2.FILLED)
        else:
            cv2.circle(panel, (x, y), 14, 0, cv2.FILLED, cv2.LINE_AA)
    return panel


def make_raven(pixels: int = 1, panels: int = 1, mesh: bool = False) -> MatrixProblem:
    """In every `make_*` function, `pixels`, `objects` and `panels` are growth factors."""
    size = round(160 * pixels**0.5)
    matrices = [generate_raven(seed, "distribute_four", size, mesh).problem for seed in range(panels)]
    return MatrixProblem(matrices[0].context, [choice for matrix in matrices for choice in matrix.choices])


def make_pgm(pixels: int = 1) -> MatrixProblem:
    return generate_pgm(0, round(160 * pixels**0.5)).problem


def make_counting_matrix(objects: int = 1) -> MatrixProblem:
    rng = np.random.default_rng(0)
    panels = [draw_dots(rng, count * objects) for count in (1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 1, 2, 1)]
    return MatrixProblem(panels[:8], panels[8:])


def make_bongard(pixels: int = 1, objects: int = 1, panels: int = 1, has_rule: bool = True) -> BongardProblem:
    rng = np.random.default_rng(0)
    positives, negatives = (
        [enlarge_image(draw_dots(rng, 3 * objects, has_square), pixels) for _ in range(4 * panels + 1)]
        for has_square in (has_rule, False)
    )
    return BongardProblem(positives[1:], negatives[1:], [positives[0], negatives[0]])


def make_logo(pixels: int = 1) -> BongardProblem:
    (generated,) = generate_problems(1, kinds=["free-form"])
    positives, negatives = (
        [enlarge_image(drawing.draw(), pixels) for drawing in side]
        for side in (generated.positives, generated.negatives)
    )
    return BongardProblem(positives[1:], negatives[1:], [positives[0], negatives[0]])


PROBLEM_FACTORIES: dict[str, tuple[Callable[..., Problem], Sequence[str]]] = {
    "RAVEN": (make_raven, ("pixels", "panels")),
    "RAVEN with mesh": (partial(make_raven, mesh=True), ("pixels",)),
    "PGM": (make_pgm, ("pixels",)),
    "counting matrix": (make_counting_matrix, ("objects",)),
    "Bongard": (make_bongard, ("pixels", "objects", "panels")),
    "Bongard with no rule": (partial(make_bongard, has_rule=False), ("objects",)),
    "Bongard-LOGO": (make_logo, ("pixels",)),
}


def time_call(job: Job) -> float:
    """Return the minimum CPU seconds of `job`, after one warm-up call."""
    job()
    durations: list[float] = []
    while sum(durations) < MIN_TOTAL_SECONDS:
        start_time = time.process_time()
        job()
        durations.append(time.process_time() - start_time)
    return min(durations)


def time_process(arguments: Sequence[object]) -> float:
    """Return the CPU seconds of a process and its children."""
    start_times = os.times()
    subprocess.run([str(argument) for argument in arguments], capture_output=True, check=True)
    end_times = os.times()
    return sum(end_times[2:4]) - sum(start_times[2:4])


def time_png_decoding(images: Sequence[np.ndarray]) -> float:
    files = [cv2.imencode(".png", image)[1].tobytes() for image in images]
    return time_call(lambda: [np.asarray(Image.open(io.BytesIO(file))) for file in files])


def list_panels(problem: Problem) -> list[np.ndarray]:
    if isinstance(problem, MatrixProblem):
        return [*problem.context, *problem.choices]
    return [*problem.positives, *problem.negatives, *problem.queries]


def format_row(name: str, seconds: float, baseline_seconds: float, grown: dict[str, float]) -> list[object]:
    """`grown` maps each dimension to the CPU seconds at ten times its size."""
    ratios = ", ".join(f"{grown_seconds / seconds:.1f}" for grown_seconds in grown.values())
    return [name, 1000 * seconds, seconds / baseline_seconds, ", ".join(grown), ratios]


def time_problem_job(name: str, job: Callable[[Problem], object], problem_name: str) -> list[object]:
    make_problem, dimensions = PROBLEM_FACTORIES[problem_name]
    problem = make_problem()
    grown = {key: time_call(partial(job, make_problem(**{key: GROWTH_FACTOR}))) for key in dimensions}
    seconds = time_call(partial(job, problem))
    return format_row(f"{name}: {problem_name}", seconds, time_png_decoding(list_panels(problem)), grown)


def time_library(directory: Path) -> Iterator[list[object]]:
    for problem_name in PROBLEM_FACTORIES:
        yield time_problem_job("`solve`", lambda problem: solve(problem).explanation, problem_name)
    yield time_problem_job("`check`", partial(check, rule=solve(make_bongard()).rule), "Bongard")
    yield time_problem_job("`solve`, `draw`", lambda problem: solve(problem).draw(), "PGM")
    report_path = directory / "report.html"
    yield time_problem_job("`solve`, `report`", lambda problem: solve(problem).report(report_path), "RAVEN")
    yield time_problem_job(
        "`imagery.register`",
        lambda problem: imagery.register(*map(imagery.ink, problem.queries)),
        "Bongard-LOGO",
    )
    for file_name in ("matrix.png", "bongard.png"):
        sheet = np.asarray(Image.open(SAMPLES / file_name))
        grown = {"pixels": time_call(partial(load, enlarge_image(sheet, GROWTH_FACTOR)))}
        yield format_row(
            f"`load`: {file_name}", time_call(partial(load, sheet)), time_png_decoding([sheet]), grown
        )


def time_dataset_commands(directory: Path, problem_count: int) -> dict[str, float]:
    """Return the CPU seconds of each command. Later commands read the output of earlier ones."""
    dataset, run, predictions = (
        directory / f"{problem_count}-{name}" for name in ("set", "run", "model.csv")
    )
    seconds = {
        "generate matrix": time_process(
            [*COMMAND, "generate", "matrix", "--out", dataset, "--count", problem_count]
        ),
        "evaluate": time_process([*COMMAND, "evaluate", dataset, "--out", run, "--jobs", 1]),
    }
    ids = [json.loads(line)["id"] for line in (run / "results.jsonl").read_text().splitlines()]
    predictions.write_text("id,prediction\n" + "".join(f"{name},{n % 8}\n" for n, name in enumerate(ids)))
    seconds["compare"] = time_process([*COMMAND, "compare", run, predictions])
    seconds["audit --no-solve"] = time_process([*COMMAND, "audit", dataset, "--no-solve", "--jobs", 1])
    return seconds


def time_commands(directory: Path) -> Iterator[list[object]]:
    baseline_seconds = min(time_process(BASELINE_COMMAND) for _ in range(3))
    for arguments in ("--help", "solve raven.npz", "solve matrix.png", "solve logo", "describe logo/1/0.png"):
        command_name, *file_names = arguments.split()
        command = [*COMMAND, command_name, *(SAMPLES / file_name for file_name in file_names)]
        yield format_row(f"`{arguments}`", min(time_process(command) for _ in range(2)), baseline_seconds, {})
    default, grown = (time_dataset_commands(directory, 50 * factor) for factor in (1, GROWTH_FACTOR))
    for name, seconds in default.items():
        yield format_row(f"`{name}`: 50 problems", seconds, baseline_seconds, {"problems": grown[name]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("library", "commands"))
    only = parser.parse_args().only
    cv2.setNumThreads(1)
    with TemporaryDirectory() as directory:
        if only != "commands":
            print_table(
                "Library; baseline: decoding the input from PNG", HEADER, time_library(Path(directory))
            )
        if only != "library":
            print_table(
                "Commands; baseline: importing the dependencies", HEADER, time_commands(Path(directory))
            )


if __name__ == "__main__":
    main()
