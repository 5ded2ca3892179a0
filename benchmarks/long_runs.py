"""`evaluate` on long runs: its memory at ten times the problems, and its speed with two jobs.

The problems are generated, and repeated under new names. It needs psutil, which the extra `cluster` brings.
"""

import shutil
import subprocess
import sys
import tarfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from imagery_solver.generate.matrix import LAYOUTS
from imagery_solver.generate.matrix.saving import plan_raven, save_plan

from .common import COMMAND, create_argument_parser, print_table

CONTAINERS = ("folder", "zip", "tar.gz")
DISTINCT_COUNT = 140


class Cost(NamedTuple):
    seconds: float
    main_megabytes: float
    all_megabytes: float


def replicate_dataset(originals: Sequence[Path], count: int, container: str, work_directory: Path) -> Path:
    """Return a data set of `count` problems in the given container."""
    directory = work_directory / "set"
    for number in range(count):
        original = originals[number % len(originals)]
        link = directory / original.parent.name / f"RAVEN_{number}_test.npz"
        link.parent.mkdir(parents=True, exist_ok=True)
        link.hardlink_to(original)
    if container == "zip":
        return Path(shutil.make_archive(str(directory), "zip", directory))
    if container == "tar.gz":
        with tarfile.open(
            work_directory / "set.tar.gz", "w:gz", compresslevel=1, dereference=True
        ) as archive:
            archive.add(directory, "set")
        return work_directory / "set.tar.gz"
    return directory


def measure_run(dataset: Path, jobs: int, poll_seconds: float) -> Cost:
    """Run the whole command, and sample the resident memory of its processes."""
    main_peak = total_peak = 0
    with TemporaryDirectory() as output_directory:
        arguments = [*COMMAND, "evaluate", dataset, "--out", output_directory, "--jobs", str(jobs)]
        start, process = time.perf_counter(), psutil.Popen(arguments, stdout=subprocess.DEVNULL)
        while True:
            with suppress(psutil.TimeoutExpired):
                if process.wait(poll_seconds):
                    sys.exit(f"evaluate failed on {dataset}")
                return Cost(time.perf_counter() - start, main_peak / 1e6, total_peak / 1e6)
            with suppress(psutil.NoSuchProcess):
                sizes = [member.memory_info().rss for member in (process, *process.children())]
                main_peak, total_peak = max(main_peak, sizes[0]), max(total_peak, sum(sizes))


def measure_memory(
    originals: Sequence[Path], count: int, containers: Sequence[str]
) -> Iterator[list[object]]:
    for container in containers:
        costs = []
        for problems in (count // 10, count):
            with TemporaryDirectory() as work_directory:
                costs.append(
                    measure_run(
                        replicate_dataset(originals, problems, container, Path(work_directory)), 2, 0.1
                    )
                )
        for part, small_peak, large_peak in zip(("main", "all"), costs[0][1:], costs[1][1:]):
            yield [container, part, round(small_peak), round(large_peak), f"{large_peak / small_peak:.2f}"]


def measure_speedup(originals: Sequence[Path], count: int) -> Iterator[list[object]]:
    with TemporaryDirectory() as work_directory:
        dataset = replicate_dataset(originals, count, "folder", Path(work_directory))
        one, two = (measure_run(dataset, jobs, 10).seconds for jobs in (1, 2))
    yield [f"{count:,}", one, two, f"{one / two:.2f}"]


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--part", choices=("memory", "jobs"), help="only this table")
    parser.add_argument("--problems", type=int, help="default: 70,000 for memory, 28,000 for jobs")
    parser.add_argument("--containers", nargs="+", choices=CONTAINERS, default=CONTAINERS)
    arguments = parser.parse_args()
    with TemporaryDirectory() as work_directory:
        originals = list(save_plan(plan_raven(DISTINCT_COUNT, 0, list(LAYOUTS)), Path(work_directory)))
        if arguments.part != "jobs":
            quick = [path for path in originals if path.parent.name == "center_single"]
            count = arguments.problems or 70_000
            header = ["data set", "processes", f"MB at {count // 10:,}", f"MB at {count:,}", "ratio"]
            print_table("Peak memory of evaluate", header, measure_memory(quick, count, arguments.containers))
        if arguments.part != "memory":
            header = ["problems", "one job, s", "two jobs, s", "speed-up"]
            print_table(
                "Wall time of evaluate", header, measure_speedup(originals, arguments.problems or 28_000)
            )


if __name__ == "__main__":
    main()
