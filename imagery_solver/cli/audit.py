"""`audit`: how far a data set can be solved without reasoning."""

import json
from pathlib import Path
from typing import Any

import click

from ..atomic_files import write_text_atomic
from ..errors import InputError
from .datasets import add_selection_options, format_option, print_tables
from .outputs import DIRECTORY_PATH, FILE_PATH, validate_output_paths
from .progress import track_progress
from .terminal import print_notes

EXAMPLE = """\b
Example:
  imagery-solver audit RAVEN-10000.zip --split test --out audits/raven"""
FINDINGS_FILE, KEPT_FILE = "audit.json", "kept_ids.txt"


@click.command("audit", epilog=EXAMPLE)
@click.argument("dataset", required=False, type=click.Path(path_type=Path))
@click.option("--out", type=DIRECTORY_PATH, help="Write audit.json, kept_ids.txt and the solver's run here.")
@add_selection_options
@format_option
@click.option("--no-solve", is_flag=True, help="Leave out whatever needs the solver's answers.")
@click.option("--aflite/--no-aflite", default=None, help="Filter by AFLite.  [default: where it can run]")
@click.option(
    "--features", type=FILE_PATH, help="Your own features and labels for AFLite: .npz, CSV or JSON Lines."
)
@click.option("--train", type=click.IntRange(2), help="AFLite: items each probe sees.  [default: 20%]")
@click.option("--drop", type=click.IntRange(1), help="AFLite: items dropped a round, k.  [default: 2%]")
@click.option("--jobs", type=click.IntRange(1), help="Worker processes.  [default: all cores]")
def command(
    dataset: Path | None,
    out: Path | None,
    output_format: str,
    no_solve: bool,
    aflite: bool | None,
    features: Path | None,
    train: int | None,
    drop: int | None,
    jobs: int | None,
    **selection: Any,
) -> None:
    """Look for shortcuts and flaws in a data set, and filter it by AFLite.

    With --features and no DATASET, it filters any multiple-choice set.
    """
    from ..evaluation.audit.features import read_features
    from ..evaluation.audit.findings import AFLiteSettings, audit, audit_features
    from ..evaluation.audit.report import build_audit_tables
    from ..formats.datasets.catalogue import Selection

    if features and aflite is False:
        raise InputError("--features are for AFLite; leave out --no-aflite")
    if out:
        validate_output_paths(
            [features, selection["ids"], selection["answers"]], [out / FINDINGS_FILE, out / KEPT_FILE]
        )
    filtering = AFLiteSettings(train, drop, selection["seed"], required=bool(aflite or features))
    labeled_features = read_features(features) if features else None
    findings: dict[str, Any]
    if dataset:
        findings = audit(
            dataset,
            Selection(**selection),
            solve=not no_solve,
            run=out / "run" if out else None,
            filtering=None if aflite is False else filtering,
            features=labeled_features,
            jobs=jobs,
            progress=track_progress,
        )
    elif labeled_features:
        findings = audit_features(labeled_features, filtering)
    else:
        raise InputError("give a data set, or --features")
    print_notes(findings["notes"])
    if out:
        _save_findings(findings, out)
    elif "aflite" in findings:
        print_notes(["Give --out to save the ids that AFLite kept."])
    print_tables(list(build_audit_tables(findings)), output_format)


def _save_findings(findings: dict[str, Any], out: Path) -> None:
    (out / KEPT_FILE).unlink(missing_ok=True)  # it may be that of an earlier audit
    write_text_atomic(out / FINDINGS_FILE, json.dumps(findings, indent=2) + "\n")
    if "aflite" in findings:
        write_text_atomic(out / KEPT_FILE, (f"{name}\n" for name in findings["aflite"]["kept"]))
