"""The release's directory layout, with the program and pose of every figure in it."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

import cv2
import numpy as np

from ...atomic_files import open_atomic, write_text_atomic
from ...errors import InputError, report_write_errors
from ...perception.strokes import Stroke
from .drawing import draw_strokes
from .programs import Action, Pose, Program, run_program

POSES_FILE = "poses.json"
SPLIT_FILE = "ShapeBongard_V2_split.json"
SPLITS = ("train", "val", "test_ff", "test_bd", "test_hd_comb", "test_hd_novel")
KIND_PREFIXES = ("ff", "bd", "hd")
SIDE_DIRECTORIES = ("1", "0")  # positives, then negatives


@dataclass(frozen=True)
class Figure:
    program: Program
    pose: Pose
    shape: str | None = None  # its name in the shape table

    @property
    def strokes(self) -> tuple[Stroke, ...]:
        return run_program(self.program, self.pose)


@dataclass(frozen=True)
class Drawing:
    """The figures of one panel."""

    figures: tuple[Figure, ...]
    pattern_size: float = 1.0

    @property
    def strokes(self) -> tuple[Stroke, ...]:
        return tuple(stroke for figure in self.figures for stroke in figure.strokes)

    def draw(self) -> np.ndarray:
        return draw_strokes(self.strokes, self.pattern_size)


@dataclass(frozen=True)
class LogoProblem:
    name: str  # starts with ff, bd or hd, and reveals the concept
    split: str
    positives: list[Drawing]
    negatives: list[Drawing]


def write_problems(problems: Iterable[LogoProblem], root: Path) -> int:
    """Write `problems` to the new or empty directory `root`, and return their count.

    After an interruption, `root` is a valid data set of the problems that were completed.
    """
    with report_write_errors(root):
        if root.exists() and any(root.iterdir()):
            raise InputError(f"{root} is not empty: expected a new or empty output directory")
        completed: list[LogoProblem] = []
        try:
            for problem in problems:
                _write_images(problem, root)
                completed.append(problem)
        finally:
            if completed:
                _write_metadata(completed, root)
    return len(completed)


def _write_images(problem: LogoProblem, root: Path) -> None:
    """Write all the panels of `problem`, or none."""
    problem_directory = root / problem.name[:2] / "images" / problem.name
    problem_directory.mkdir(parents=True)
    try:
        for side_name, drawings in zip(SIDE_DIRECTORIES, (problem.positives, problem.negatives)):
            (side_directory := problem_directory / side_name).mkdir()
            for index, drawing in enumerate(drawings):
                with open_atomic(side_directory / f"{index}.png") as file:
                    file.write(cv2.imencode(".png", drawing.draw())[1])
    except BaseException:
        shutil.rmtree(problem_directory)
        raise


def _write_metadata(problems: Iterable[LogoProblem], root: Path) -> None:
    splits: dict[str, list[str]] = {split: [] for split in SPLITS}
    # The release's loader lists the directories of all three kinds, so an absent kind gets empty ones.
    programs: dict[str, dict[str, list]] = defaultdict(dict, {prefix: {} for prefix in KIND_PREFIXES})
    poses = {}
    for problem in problems:
        name, sides = problem.name, (problem.positives, problem.negatives)
        splits[problem.split].append(name)
        programs[name[:2]][name] = [
            [[list(map(str, figure.program)) for figure in drawing.figures] for drawing in side]
            for side in sides
        ]
        poses[name] = [[list(map(_serialize_pose, drawing.figures)) for drawing in side] for side in sides]
    for prefix, table in programs.items():
        (root / prefix / "images").mkdir(parents=True, exist_ok=True)
        write_text_atomic(root / prefix / f"{prefix}_action_programs.json", json.dumps(table))
    write_text_atomic(root / POSES_FILE, json.dumps(poses))
    write_text_atomic(root / SPLIT_FILE, json.dumps(splits))


def _serialize_pose(figure: Figure) -> dict:
    return asdict(figure.pose) | ({"shape": figure.shape} if figure.shape else {})


def read_figures(root: Path) -> dict[Path, tuple[Figure, ...]]:
    """Return the ground-truth figures of each image under `root`, by the image's path."""
    poses = json.loads((root / POSES_FILE).read_text())
    return {
        file.parent / "images" / name / directory / f"{index}.png": tuple(
            map(_parse_figure, programs, pose_records)
        )
        for file in sorted(root.glob("*/*_action_programs.json"))
        for name, sides in json.loads(file.read_text()).items()
        for directory, side, side_poses in zip(SIDE_DIRECTORIES, sides, poses[name])
        for index, (programs, pose_records) in enumerate(zip(side, side_poses))
    }


def _parse_figure(program: list[str], pose_record: dict) -> Figure:
    pose = Pose(pose_record["x"], pose_record["y"], pose_record["orientation"], pose_record["scale"])
    return Figure(tuple(map(Action.parse, program)), pose, pose_record.get("shape"))
