"""The published scores in data/published.csv, with one table per input type and measure."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from ..errors import InputError
from ..resources import shipped
from .charts import Bar
from .tables import Table

Score: TypeAlias = dict[str, str]  # a row of the file

# The papers' names for a run's layouts and splits.
PUBLISHED_GROUP_NAMES = {
    "center_single": "Center",
    "distribute_four": "2x2Grid",
    "distribute_nine": "3x3Grid",
    "left_center_single_right_center_single": "L-R",
    "up_center_single_down_center_single": "U-D",
    "in_center_single_out_center_single": "O-IC",
    "in_distribute_four_out_center_single": "O-IG",
    "test_ff": "FF",
    "test_bd": "BA",
    "test_hd_comb": "CM",
    "test_hd_novel": "NV",
}
# The letters of a PGM archive's name, and the papers' name for that regime.
PGM_REGIMES = {
    **{name: name for name in ("neutral", "interpolation", "extrapolation")},
    "attrrelpairs": "HO triple pairs",
    "attrrels": "HO triples",
    "attrspairs": "HO pairs",
    "attrsshapecolor": "HO shape-colour",
    "attrslinetype": "HO line-type",
}
# Each must match the whole normalized name, so that a derived data set gets no scores of its source.
NAME_PATTERNS = {
    "(i|balanced)raven": "I-RAVEN",
    "ravenf(air)?": "RAVEN-FAIR",
    "raven": "RAVEN",
    "bongardlogo|shapebongard": "Bongard-LOGO",
    "bongardclassic": "Bongard-classic",
    "bongardrwr": "Bongard-RWR",
    f"pgm|(pgm)?({'|'.join(PGM_REGIMES)})": "PGM",
    "marvel": "MARVEL",
    "svrt": "SVRT",
    "cvr": "CVR",
    **{
        f"(ravens?)?{name.lower().replace(' ', '')}": f"Raven {name}"
        for name in ("SPM", "SPM Plus", "APM", "CPM")
    },
}
IGNORED_NAME_WORDS = {
    "zip",
    "tar",
    "tgz",
    "gz",
    "parquet",
    "release",
    "test",
    "dataset",
    "data",
    "v",
    "main",
    "master",
}
BAR_STYLES = {"pixels": "published", "ground-truth symbols": "symbols"}  # by input
CHARTED_SYSTEM_COUNT = 6  # in addition to people


def load_published_scores(benchmark: str) -> list[Score]:
    with (shipped("data") / "published.csv").open(encoding="utf-8", newline="") as file:
        scores = list(csv.DictReader(file))
    if selected := [score for score in scores if score["benchmark"].casefold() == benchmark.casefold()]:
        return selected
    known = ", ".join(sorted({score["benchmark"] for score in scores}))
    raise InputError(f"benchmark={benchmark!r} has no published scores: expected one of {known}")


def identify_benchmark(dataset_name: str) -> str | None:
    name = _normalize_name(dataset_name)
    return next(
        (benchmark for pattern, benchmark in NAME_PATTERNS.items() if re.fullmatch(pattern, name)), None
    )


def identify_overall_split(dataset_name: str) -> str:
    """Return the published split that covers a whole data set: a PGM archive's regime, or "all"."""
    return PGM_REGIMES.get(_normalize_name(dataset_name).removeprefix("pgm"), "all")


def build_published_tables(scores: Sequence[Score], top: int | None = None) -> Iterator[Table]:
    """Yield a table of `scores` per input type and measure, with the `top` systems of each kind."""
    for input_type, measure, columns, systems in _group_scores(scores):
        kind_counts: Counter[str] = Counter()
        rows = []
        for by_split in systems:
            first = next(iter(by_split.values()))
            kind_counts[first["kind"]] += 1
            if top is None or kind_counts[first["kind"]] <= top:
                second_hand = " (second hand)" * any(s["second_hand"] == "yes" for s in by_split.values())
                cells = [by_split[column]["accuracy"] if column in by_split else "" for column in columns]
                rows.append(
                    [
                        first["system"],
                        first["kind"],
                        *cells,
                        f"{first['paper']}, {first['year']}{second_hand}",
                    ]
                )
        benchmark = scores[0]["benchmark"] + (measure and f" ({measure})")
        yield Table(
            f"Published on {benchmark}, from {input_type}: accuracy %",
            ["system", "kind", *(c.removeprefix(measure).strip(": ") or "score" for c in columns), "paper"],
            rows,
            "Not measured here: each figure is for its paper's own test problems.",
        )


def rank_scores(scores: Sequence[Score], split: str, input_type: str = "pixels") -> list[Score]:
    """Return the `scores` on `split` from `input_type`, highest first."""
    selected = (score for score in scores if score["input"] == input_type and score["split"] == split)
    return sorted(selected, key=lambda score: -float(score["accuracy"]))


def build_published_bars(scores: Sequence[Score], split: str) -> Iterator[Bar]:
    for input_type, style in BAR_STYLES.items():
        ranked = enumerate(rank_scores(scores, split, input_type))
        if charted := [s for rank, s in ranked if rank < CHARTED_SYSTEM_COUNT or s["kind"] == "human"]:
            yield Bar(f"{split}: published, from {input_type}")
            yield from (Bar(s["system"], float(s["accuracy"]) / 100, style=style) for s in charted)


def _normalize_name(dataset_name: str) -> str:
    return "".join(
        word for word in re.findall("[a-z]+", dataset_name.lower()) if word not in IGNORED_NAME_WORDS
    )


def _group_scores(scores: Sequence[Score]) -> Iterator[tuple[str, str, list[str], list[dict[str, Score]]]]:
    """Yield (input type, measure, splits, each system's scores by split), with the best system first."""
    standard_splits = ["all", *PUBLISHED_GROUP_NAMES.values()]
    groups: defaultdict[tuple[str, str], dict[tuple[str, str], dict[str, Score]]] = defaultdict(dict)
    for score in scores:
        is_standard = score["split"] in standard_splits or score["benchmark"] == "PGM"
        systems = groups[score["input"], "" if is_standard else score["split"].partition(":")[0]]
        systems.setdefault((score["system"], score["paper"]), {})[score["split"]] = score
    for input_type, measure in sorted(groups, key=lambda pair: (pair[0] != "pixels", pair[1])):
        ranked = sorted(groups[input_type, measure].values(), key=_compute_mean_accuracy, reverse=True)
        present = dict.fromkeys(
            split for by_split in groups[input_type, measure].values() for split in by_split
        )
        yield (
            input_type,
            measure,
            [split for split in standard_splits if split in present] or list(present),
            ranked,
        )


def _compute_mean_accuracy(by_split: dict[str, Score]) -> float:
    overall = [by_split[split] for split in ("all", "neutral") if split in by_split] or list(
        by_split.values()
    )
    return sum(float(score["accuracy"]) for score in overall) / len(overall)
