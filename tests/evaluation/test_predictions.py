import csv
import json

import pytest

from imagery_solver import InputError
from imagery_solver.evaluation.answer_key import AnswerKey
from imagery_solver.evaluation.predictions import Conventions, read_predictions
from tests.support.records import BONGARD_RECORDS, MATRIX_RECORDS, make_matrix_record

EXPECTED = {"a/p1": 0, "a/p2": 1, "b/p2": 3}
LETTERS = {name: "ABCD"[index] for name, index in EXPECTED.items()}


@pytest.fixture
def read(tmp_path):
    def read(content, records=MATRIX_RECORDS, **conventions):
        (path := tmp_path / "model").write_bytes(content.encode() if isinstance(content, str) else content)
        [predictions] = read_predictions(path, AnswerKey(records, "set.zip"), Conventions(**conventions))
        return predictions

    return read


def format_json_lines(rows):
    return "\n".join(map(json.dumps, rows))


@pytest.mark.parametrize(
    "content",
    [
        "id,prediction\na/p1,0\na/p2,1\nb/p2,3\n",
        "ID;Answer;Pred\np1;9;1\n/data/set/a/p2.npz;9;2.0\nb\\p2;9;4\n",
        "file,choice\na/p1,A\na/p2,b\nb/p2,D\n",
        "# id,prediction\na/p1,0\na/p2,1\nb/p2,3\n",
        'id,prediction,reasoning\na/p1,A,"Rows:\n```\n# 3\n```"\na/p2,B,x\nb/p2,D,' + "x" * 140_000,
        *("id,pred,note\na/p1,A,caf\xe9\na/p2,B,\nb/p2,D,\n".encode(name) for name in ("utf-16", "cp1252")),
        "id,label,logit_0,logit_1,logit_2,logit_3\na/p1,1,5,0,0,2\na/p2,1,-2,-1,-3,-3\nb/p2,3,0,0,0,.1\n",
        format_json_lines({"id": name, "prediction": index} for name, index in EXPECTED.items()),
        json.dumps(
            [{"id": name, "response": f"Answer: {index + 1}"} for name, index in EXPECTED.items()], indent=1
        ),
        json.dumps(LETTERS),
        json.dumps({name: {"answer": letter} for name, letter in LETTERS.items()}),
        json.dumps({"id": dict(enumerate(LETTERS)), "pred": dict(enumerate(LETTERS.values()))}),
        json.dumps(
            {"args": {}, "logs": [{"doc": {"id": n}, "filtered_resps": [a]} for n, a in LETTERS.items()]}
        ),
        format_json_lines(
            {
                "doc_id": 0,
                "doc": {"id": name},
                "filtered_resps": [[str(-abs(n - index) - 0.5), "False"] for n in range(4)],
            }
            for name, index in EXPECTED.items()
        ),
    ],
    ids=range(15),
)
def test_read_predictions_accepts_format(read, content):
    previous_limit = csv.field_size_limit()
    predictions = read(content)
    assert predictions.answers == EXPECTED
    assert "read the column" in predictions.notes[0]
    assert csv.field_size_limit() == previous_limit


def test_read_predictions_accepts_xlsx_with_id_column(read, tmp_path):
    workbook = pytest.importorskip("openpyxl").Workbook()
    for row in [
        ("index", "answer", "prediction"),
        *((name, "C", letter) for name, letter in LETTERS.items()),
    ]:
        workbook.active.append(row)
    workbook.save(tmp_path / "model.xlsx")
    assert read((tmp_path / "model.xlsx").read_bytes(), id_column="index").answers == EXPECTED


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a/p1,1\na/p2,2\nb/p2,3", "may count from 0 or from 1"),
        ("a/p1,0\na/p2,2\nb/p2,4", "line 2 counts choices from 0, but line 4"),
        ("a/p1,0\na/p2,\nb/p2,3", "no prediction for 1 of 3 ids, such as a/p2"),
        ("a/p1,0\na/p1.npz,0", "line 3: a/p1 has a prediction already, on line 2"),
        ("a/p1,0\nc/p3,0", "line 3: the run has no 'c/p3'"),
        ('a/p1,"0\na/p2,1', "line 2: invalid CSV quoting"),
        (",0", "line 2: the row has no id"),
        ("p2,0", "may be a/p2 or b/p2"),
        ("a/p1,cat\na/p2,dog\nb/p2,cat", "no single valid answer: all"),
    ],
)
def test_read_predictions_rejects_ambiguous_rows(read, rows, message):
    with pytest.raises(InputError, match=message):
        read("id,prediction\n" + rows)


def test_invalid_replies_count_as_wrong_with_examples(read):
    predictions = read("id,prediction\na/p1,I cannot tell\na/p2,Z\nb/p2,D")
    assert predictions.answers == {"a/p1": None, "a/p2": None, "b/p2": 3}
    assert "wrong: 2, such as 'I cannot tell' (line 2), 'Z' (line 3)" in predictions.notes[1]


def test_sentinel_zero_does_not_decide_base(read):
    records = [make_matrix_record(f"p{n}", n % 3) for n in range(9)]
    text = "id,prediction\np0,0\n" + "".join(f"p{n},{n % 3 + 1}\n" for n in range(1, 9))
    with pytest.raises(InputError, match="may mark a missing answer"):
        read(text, records)
    assert list(read(text, records, count_from=1).answers.values())[:3] == [None, 1, 2]


def test_file_name_in_another_directory_is_unknown(read):
    records = [make_matrix_record("p1", 0)]
    assert read("id,prediction\n/data/set/p1.npz,A", records).answers == {"p1": 0}
    with pytest.raises(InputError, match="the run has no 'other/p1'"):
        read("id,prediction\nother/p1,A", records)


def test_ids_that_differ_in_case_stay_distinct(read):
    records = [make_matrix_record("A", 0), make_matrix_record("a", 1)]
    assert read("id,prediction\nA,C\na,D", records).answers == {"A": 2, "a": 3}


@pytest.mark.parametrize("title", ["label", "Answer", "choice", "output"])
def test_possible_ground_truth_column_is_read_only_alone_or_by_name(read, title):
    text = f"id,{title},ResNet 50\na/p1,1,0\na/p2,1,0\nb/p2,3,0\n"
    with pytest.raises(InputError, match=f"--column with one of '{title}', 'ResNet 50'"):
        read(text, count_from=0)
    assert set(read(text, column="resnet 50").answers.values()) == {0}
    assert read(f",id,{title}\n0,a/p1,0\n1,a/p2,1\n2,b/p2,3\n").answers["b/p2"] == 3


def test_read_predictions_applies_count_from_and_missing_options(read):
    text = '{"id": "a/p1", "pred": 2}\n{"id": "a/p2", "pred": NaN}\n{"id": "c/p3", "pred": 1}'
    assert read(text, count_from=1, missing="skip", ignore_unknown=True).answers == {"a/p1": 1}
    filled = read(text, count_from=0, missing="wrong", ignore_unknown=True)
    assert filled.answers == {"a/p1": 2, "a/p2": None, "b/p2": None}
    assert len(filled.notes) == 3


@pytest.mark.parametrize(
    "text", ["id,label\nff/images/p/1/6.png,left\np/0/6,0", '{"id": "p", "labels": [true, false]}']
)
def test_bongard_predictions_by_query_or_by_problem(read, text):
    assert read(text, BONGARD_RECORDS).answers == {"p/1/6": 1, "p/0/6": 0}
