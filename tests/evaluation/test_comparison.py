import csv
import json
import shutil
import subprocess
from io import StringIO
from xml.etree import ElementTree

import pytest
from scipy import stats

from imagery_solver import InputError, compare
from imagery_solver.evaluation.published import (
    build_published_tables,
    identify_benchmark,
    identify_overall_split,
    load_published_scores,
)
from imagery_solver.evaluation.tables import Table, render
from tests.support.records import (
    BONGARD_RECORDS,
    COMMON_FIELDS,
    MATRIX_RECORDS,
    make_matrix_record,
    write_run,
)


@pytest.fixture
def small_run(tmp_path):
    return write_run(tmp_path / "small", MATRIX_RECORDS, "I-RAVEN")


def write_predictions(path, letters, records=MATRIX_RECORDS):
    path.write_text(
        "id,prediction\n" + "".join(f"{r['id']},{letter}\n" for r, letter in zip(records, letters))
    )
    return path


def find_table(comparison, title):
    return next(table for table in comparison.tables() if table.title.startswith(title))


def test_paired_counts_match_manual_calculation(small_run, tmp_path):
    [model] = compare(small_run, write_predictions(tmp_path / "model.csv", "AAD")).models
    paired = model.groups["concept", "size"]
    assert (paired.solver_only_count, paired.model_only_count, paired.p_value) == (2, 1, 1)
    assert paired.difference == pytest.approx(1 / 3)
    assert model.build_disagreement_table().rows[0] == ["b/p2", "4", "2", "4", "Why."]


def test_solver_refusal_is_wrong_in_paired_table(tmp_path):
    refusal = COMMON_FIELDS | {
        "id": "sheet",
        "kind": "unread",
        "truth": 2,
        "correct": False,
        "error": "blank",
    }
    records = [make_matrix_record("p", 1), refusal]
    comparison = compare(
        write_run(tmp_path / "run", records), write_predictions(tmp_path / "m.csv", "BC", records)
    )
    assert find_table(comparison, "Paired").rows[0][:4] == ["m", 2, "50.0", "100.0"]


def test_one_file_may_hold_several_models(small_run, tmp_path, command):
    (file := tmp_path / "models.csv").write_text("id,oracle,prediction\na/p1,B,A\na/p2,B,A\nb/p2,D,D")
    result = command(
        "compare", small_run, file, "--column", "oracle", "--column", "prediction", "--format", "csv"
    )
    scores = {line["model"]: line["theirs %"] for line in csv.DictReader(StringIO(result.stdout))}
    assert (scores["oracle"], scores["prediction"]) == ("100.0", "33.3")


def test_run_agrees_with_itself_on_all_problems(run):
    [model] = compare(run, [run]).models
    assert (model.overall.solver_score.total, model.disagreement_count) == (41, 0)


def test_run_with_same_name_and_other_ground_truth_is_rejected(small_run, tmp_path):
    other = write_run(tmp_path / "other", [record | {"truth": 0} for record in MATRIX_RECORDS], "I-RAVEN")
    with pytest.raises(InputError, match="a run of other problems"):
        compare(small_run, [other])


def test_truncated_results_are_rejected(small_run):
    (small_run / "results.jsonl").write_text(json.dumps(MATRIX_RECORDS[0]) + "\n")
    with pytest.raises(InputError, match="has 1 problems, but the summary has 3"):
        compare(small_run)


@pytest.mark.parametrize("seed_source", ["file name", "NAME=", "column"])
def test_seeds_give_mean_and_standard_deviation(small_run, tmp_path, seed_source):
    paths = [
        write_predictions(tmp_path / f"net_seed{n}.csv", letters) for n, letters in enumerate(["BBD", "BAA"])
    ]
    if seed_source == "column":
        rows = [f"{line},{n}" for n, path in enumerate(paths) for line in path.read_text().split()[1:]]
        (tmp_path / "net.csv").write_text("\n".join(["id,prediction,seed", *rows]))
    arguments = {
        "file name": paths,
        "NAME=": [f"net={path}" for path in paths],
        "column": tmp_path / "net.csv",
    }
    assert find_table(compare(small_run, arguments[seed_source]), "Over seeds").rows == [
        ["net", 2, "66.7", "47.1"]
    ]


@pytest.fixture
def multiple_datasets(small_run, tmp_path):
    bongard = write_run(tmp_path / "bongard", BONGARD_RECORDS, "svrt_$%")
    affine = write_run(
        tmp_path / "affine",
        [make_matrix_record(r["id"], r["truth"], 3) for r in MATRIX_RECORDS],
        "I-RAVEN",
        "affine",
    )
    (tmp_path / "sides.csv").write_text("id,prediction\np,left right")
    first = write_predictions(tmp_path / "letters.csv", "AAA")
    return compare(small_run, [f"net={first}", bongard, f"net={tmp_path / 'sides.csv'}", affine])


def test_several_datasets_give_one_table(multiple_datasets):
    table = multiple_datasets.tables()[0]
    assert table.header == ["system", "source", "I-RAVEN", "svrt_$%"]
    assert table.rows[:3] == [
        ["imagery-solver", "measured", "66.7", "50.0"],
        ["net", "measured", "0.0", "100.0"],
        ["imagery-solver (affine)", "measured", "33.3", ""],
    ]
    assert {row[1].partition(",")[0] for row in table.rows[3:]} == {"published"}


@pytest.mark.parametrize(("suffix", "signature"), [("pdf", b"%PDF"), ("png", b"\x89PNG"), ("svg", b"<?xml")])
def test_chart_is_written_in_format_of_suffix(multiple_datasets, tmp_path, suffix, signature):
    pytest.importorskip("matplotlib")
    multiple_datasets.save_chart(tmp_path / f"chart.{suffix}")
    assert (tmp_path / f"chart.{suffix}").read_bytes().startswith(signature)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no TeX")
def test_latex_compiles(multiple_datasets, tmp_path):
    body = render(multiple_datasets.tables(), "latex")
    (tmp_path / "paper.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_extra_columns_are_correlated_with_solver_measures(tmp_path):
    accuracies, lengths = [0.9, 0.8, 0.6, 0.5, 0.3, 0.2], [1, 3, 2, 5, 4, 9]
    records = [
        make_matrix_record(f"p{length}", 1, metadata={"human_accuracy": accuracy}, description_length=length)
        for accuracy, length in zip(accuracies, lengths)
    ]
    comparison = compare(write_run(tmp_path / "run", records))
    [row] = find_table(comparison, "Item analysis").rows
    assert row[:4] == [
        "human_accuracy",
        "description_length",
        6,
        f"{stats.spearmanr(accuracies, lengths)[0]:.2f}",
    ]
    assert row[4] == "-0.99 to -0.07"  # tanh(atanh(rho) -+ 1.96 sqrt((1 + rho^2 / 2) / 3))
    assert find_table(comparison, "Published item norms").rows == [["People", "55.0", 6]]


def test_command_writes_every_format(run, answers, tmp_path, command):
    rows = [{"id": record["id"], "prediction": "A"} for record in answers(run)]
    (tmp_path / "first.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = command("compare", run, tmp_path / "first.jsonl", "--out", tmp_path)
    assert result.exit_code == 0
    titles = [
        "Measured here on I-RAVEN",
        "Paired on the same",
        "Where first disagrees",
        "Published on I-RAVEN",
    ]
    assert sorted(titles, key=result.stdout.index) == titles
    lines = list(csv.DictReader(StringIO((tmp_path / "comparison.csv").read_text())))
    expected_count = sum(record["truth"] == 0 for record in answers(run))
    assert next(line for line in lines if line["system"] == "first")["right"] == str(expected_count)
    assert "Paired" in (tmp_path / "comparison.tex").read_text()
    assert (tmp_path / "disagreements.csv").read_text().startswith("table,id,key,ours,theirs")
    assert ElementTree.parse(tmp_path / "comparison.svg").getroot().tag.endswith("svg")


def test_ground_truth_input_has_separate_published_table():
    tables = {table.title: table for table in build_published_tables(load_published_scores("raven"))}
    systems = [row[0] for row in tables["Published on RAVEN, from pixels: accuracy %"].rows]
    assert "Human" in systems and not any("oracle" in system for system in systems)


@pytest.mark.parametrize(
    "benchmark", ["RAVEN", "I-RAVEN", "RAVEN-FAIR", "PGM", "Bongard-LOGO", "MARVEL", "SVRT", "CVR"]
)
def test_published_tables_contain_every_score(benchmark):
    scores = load_published_scores(benchmark)
    cells = [cell for table in build_published_tables(scores) for row in table.rows for cell in row[2:-1]]
    assert sum(map(bool, cells)) == len(scores)


def test_identify_benchmark_matches_whole_names_only():
    expected = {"RAVEN-10000-release": "RAVEN", "RAVEN-F.zip": "RAVEN-FAIR", "neutral": "PGM", "cvr": "CVR"}
    expected |= {"ShapeBongard_V2": "Bongard-LOGO", "i-raven-mesh": None, "I-RAVEN-attributeless-color": None}
    assert {name: identify_benchmark(name) for name in expected} == expected
    assert identify_overall_split("attr.rel.pairs") == "HO triple pairs"


def test_narrow_terminal_truncates_no_number():
    [table] = build_published_tables(load_published_scores("PGM"))
    text = render([table], "table", 60)
    assert max(map(len, text.splitlines())) <= 60
    assert {cell for row in table.rows for cell in row[2:-1] if cell} <= set(text.split())


def test_render_escapes_markup():
    table = Table("T", ["id", "gain"], [["=1+1|<b>\x1b[2J_%~$", "-1.5"]])
    assert r"'=1+1|<b>\x1b[2J_%~$,-1.5" in render([table], "csv")
    assert r"=1+1\|\<b\>\\x1b\[2J\_%\~\$" in render([table], "markdown")
    assert r"2J\_\%" in render([table], "latex")
