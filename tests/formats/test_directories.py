"""File names determine the roles of panels; ambiguous names raise InputError."""

import numpy as np
import pytest
from PIL import Image

from imagery_solver import InputError, load
from imagery_solver.formats.directories import is_directory_input, list_choice_files
from imagery_solver.formats.layout import LayoutOptions
from imagery_solver.formats.loading import read_problem


def format_names(pattern, labels):
    return [pattern.format(label) + ".png" for label in labels]


LETTERED, CONTEXT = format_names("{}", "ABCDEFGH"), format_names("context_{}", range(1, 9))


def write_indexed_panels(directory, names):
    """Write one panel for each of `names`, with its index in pixel (16, 16)."""
    for n, name in enumerate(names):
        panel = np.full((32, 32), 255, np.uint8)
        panel[16, 16] = n
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(panel).save(directory / name)
    return directory


@pytest.mark.parametrize(
    "names",
    [
        LETTERED + format_names("choice_{}", "abcdefgh"),
        LETTERED + format_names("Options/{}", "ABCDEFGH"),
        LETTERED + format_names("choices/{}", ("ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen")),
        [*LETTERED, "choices/correct.png", *format_names("choices/wrong{}", range(7))],
        [*LETTERED, *format_names("choices/c{}", range(8)), "choices/c1 (1).png"],
        [*LETTERED, *format_names("option{}", range(8)), "answer_3.png"],
        CONTEXT + format_names("{}", range(1, 9)),
        CONTEXT + format_names("choice_{}", range(9, 17)),
        [*format_names("context/{}", range(8)), *format_names("choices/{}", range(8)), "choices/0 copy.png"],
        [*format_names("{:02}", range(16)), "20240101.png"],
        format_names("IMG_{}", range(2041, 2057)),
        format_names("shot {}", range(1000, 2600, 100)),
    ],
)
def test_read_problem_lists_unused_files(names, tmp_path):
    loaded = read_problem(write_indexed_panels(tmp_path, names))
    assert [panel[16, 16] for panel in (*loaded.problem.context, *loaded.problem.choices)] == [*range(16)]
    assert [note for note in loaded.notes if "Not used" in note] == [f"Not used: {n}." for n in names[16:]]


@pytest.mark.parametrize(
    ("names", "grid", "cause"),
    [
        (CONTEXT + format_names("choice_{}", "1345678"), None, "panel 2 is missing before choice_3.png"),
        (CONTEXT + format_names("choice_{}", "2345678"), None, "panel 1 is missing"),
        (LETTERED + format_names("choices/{}", "abd"), None, "panel C is missing"),
        (format_names("context/{}", "124") + format_names("choices/{}", "123"), None, "panel 3 is missing"),
        (format_names("{}", [1, 2, *range(4, 17)]), "3x3", "panel 3 is missing"),
        (format_names("{}", range(2, 17)), "3x3", "panel 1 is missing"),
        (format_names("IMG_{}", [2040, *range(2042, 2053)]), None, "panel 2041 is missing"),
        ([*format_names("{}", range(15)), "3.jpg"], None, "the same panel"),
        (
            [*format_names("left/{}", range(6)), *format_names("right/{}", range(6)), "left/2.jpg"],
            None,
            "the same panel",
        ),
        ([*LETTERED, *format_names("{}", "1234567"), "8 (1).png"], None, "may be the choice after 7.png"),
        ([*CONTEXT, *format_names("choice_{}", "abc"), "choice_d copy.png"], None, "may be the choice after"),
        (LETTERED + format_names("candidate{}", "1234"), None, "candidate1.png to candidate4.png may be the"),
        (format_names("{}", ["a1", "a2", "a3", "b1", "b2", "b3", "c1", "c2"]), None, "--grid"),
    ],
)
def test_load_rejects_gaps_and_duplicates(names, grid, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        load(write_indexed_panels(tmp_path, names), grid=grid)


def test_read_problem_notes_kind_assumed_from_count(tmp_path):
    write_indexed_panels(tmp_path, format_names("{}", range(12)))
    assert "give --grid 3x3" in read_problem(tmp_path).notes[-1]
    assert len(read_problem(tmp_path, options=LayoutOptions("bongard")).notes) == 1


@pytest.mark.parametrize(("labels", "cause"), [("124", "3 is missing"), ([1, 2, 3, "all"], "all.png is not")])
def test_list_choice_files_validates_names(labels, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        list_choice_files(write_indexed_panels(tmp_path, format_names("{}", labels)))


def test_is_directory_input_detects_affected_names(tmp_path):
    write_indexed_panels(tmp_path, [*format_names("{}", "ABC123"), "answer.png"])
    names = ["A.png", "3.png", "4.png", "D.png", "answer.png", "why.png", "out/why.png", "../4.png"]
    assert [
        name for name in names if is_directory_input(tmp_path, tmp_path / name, LayoutOptions())
    ] == names[:4]


def test_load_reads_directory_as_odd_one_out(tmp_path):
    problem = load(write_indexed_panels(tmp_path, format_names("{}", "ABCDE")), kind="odd")
    assert [panel[16, 16] for panel in problem.panels] == [*range(5)]
