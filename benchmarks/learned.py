"""A learned comparator on Bongard-LOGO, from images to `compare`. It needs the extra `learned`.

As in ProtoNet and Meta-Baseline, each side's prototype is the mean of its examples' features, and a
query goes to the prototype with the higher cosine. The backbone is pretrained and frozen.
"""

import csv
import json
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from imagery_solver.formats.datasets.catalogue import Catalogue
from imagery_solver.formats.datasets.labeled_problems import build_problems, read_files

from .common import create_argument_parser, print_table

BACKBONE = "facebook/dinov2-small"
INPUT_SIDE = 224
IMAGENET_MEAN, IMAGENET_DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


def extract_features(catalogue: Catalogue, cache: Path) -> None:
    """Save each problem's features (positives, negatives, queries), and the CPU time they took."""
    import torch
    from transformers import AutoModel

    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    backbone = AutoModel.from_pretrained(BACKBONE).eval()
    features, queries, seconds = [], [], []
    for task in catalogue.iterate_tasks():
        [labeled] = build_problems(task.item, read_files(task)[0])
        start = time.process_time()
        panels = [*labeled.problem.positives, *labeled.problem.negatives, *labeled.problem.queries]
        resized = np.stack([cv2.resize(p, (INPUT_SIDE,) * 2, interpolation=cv2.INTER_AREA) for p in panels])
        pixels = (resized[..., None].astype(np.float32) / 255 - IMAGENET_MEAN) / IMAGENET_DEVIATION
        with torch.inference_mode():
            features.append(backbone(torch.from_numpy(pixels).permute(0, 3, 1, 2)).pooler_output.numpy())
        seconds.append(time.process_time() - start)
        queries.append(labeled.queries)
    cache.parent.mkdir(parents=True, exist_ok=True)
    np.savez(cache, features=features, queries=queries, seconds=seconds)


def classify_queries(features: np.ndarray) -> np.ndarray:
    """Return whether each query is positive. `features` is (problems, 6 + 6 + queries, width)."""
    prototypes = features[:, :12].reshape(len(features), 2, 6, -1).mean(axis=2)
    prototypes /= np.linalg.norm(prototypes, axis=-1, keepdims=True)
    return (features[:, 12:] @ prototypes.transpose(0, 2, 1)).argmax(axis=-1) == 0


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument(
        "--cache", type=Path, default=Path("build/features"), help="directory for the features"
    )
    parser.add_argument("--run", type=Path, help="a run of `evaluate` on the set, to reuse or to keep")
    arguments = parser.parse_args()
    dataset = arguments.datasets / "bongard-logo"
    catalogue = Catalogue(dataset)
    cache = arguments.cache / f"dinov2-small-{catalogue.compute_listing_fingerprint()}.npz"
    if not cache.exists():
        if not (find_spec("torch") and find_spec("transformers")):
            print('The learned comparator is skipped: it needs `pip install ".[learned]"`.\n')
            return
        extract_features(catalogue, cache)
    with np.load(cache) as saved:
        labels, queries, seconds = classify_queries(saved["features"]), saved["queries"], saved["seconds"]

    with TemporaryDirectory() as temporary_directory:
        predictions, run = (
            Path(temporary_directory, "DINOv2 prototypes.csv"),
            arguments.run or Path(temporary_directory, "run"),
        )
        with predictions.open("w", newline="") as file:
            csv.writer(file).writerows(
                [("id", "prediction"), *zip(queries.ravel(), labels.ravel().astype(int))]
            )
        command = [sys.executable, "-m", "imagery_solver"]
        subprocess.run([*command, "evaluate", dataset, "--out", run], check=True, stdout=subprocess.DEVNULL)
        compare = ["compare", run, predictions, "--format", "markdown", "--no-published", "--examples", "0"]
        subprocess.run([*command, *compare], check=True)
        timing = json.loads((run / "summary.json").read_text())["timing"]
    print()
    print_table(
        "CPU time for a Bongard-LOGO problem, on one thread",
        ["system", "mean ms", "median ms"],
        [
            ["imagery-solver", 1000 * timing["mean_solve_seconds"], 1000 * timing["median_solve_seconds"]],
            ["DINOv2 prototypes", 1000 * np.mean(seconds), 1000 * np.median(seconds)],
        ],
    )


if __name__ == "__main__":
    main()
