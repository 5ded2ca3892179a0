"""Run every benchmark, each in a separate process."""

import subprocess
import sys
import time
from pathlib import Path

from .common import create_argument_parser

SELF_CONTAINED_BENCHMARKS = ("composed", "speed")


def list_benchmarks() -> list[str]:
    modules = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    return [path.stem for path in modules if "\ndef main(" in path.read_text(encoding="utf-8")]


def main() -> None:
    names = list_benchmarks()
    parser = create_argument_parser(__doc__)
    parser.add_argument("--only", action="append", choices=names, help="run only this benchmark; repeatable")
    parser.add_argument(
        "--skip", action="append", choices=names, default=[], help="skip this benchmark; repeatable"
    )
    arguments = parser.parse_args()
    failed = []
    for name in (name for name in arguments.only or names if name not in arguments.skip):
        print(f"## python -m benchmarks.{name}\n", flush=True)
        start_time = time.perf_counter()
        dataset_arguments = [] if name in SELF_CONTAINED_BENCHMARKS else [arguments.datasets]
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *dataset_arguments]).returncode:
            failed.append(name)
        print(f"{name} took {time.perf_counter() - start_time:.0f} s", file=sys.stderr)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
