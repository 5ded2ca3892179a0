"""`load` on files and directories, valid and invalid."""

import zipfile
from io import BytesIO

import cv2
import numpy as np
import pytest
from PIL import Image

from imagery_solver import BongardProblem, InputError, load, solve
from imagery_solver.formats.loading import read_problem
from imagery_solver.generate.matrix import generate_pgm, generate_raven
from imagery_solver.limits import MAX_DIRECTORY_FILES
from imagery_solver.resources import shipped

SAMPLES = shipped("data") / "samples"


def write_indexed_panels(directory, names):
    """Write one panel for each of `names`, with its index in pixel (16, 16)."""
    for n, name in enumerate(names):
        panel = np.full((32, 32), 255, np.uint8)
        panel[16, 16] = n
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(panel).save(directory / name, "PNG")
    return directory


def read_indices(*groups):
    return [[int(panel[16, 16]) for panel in group] for group in groups]


@pytest.mark.parametrize("generate", [generate_raven, generate_pgm])
def test_load_reads_npz_from_path_bytes_or_stream(generate, tmp_path):
    generated = generate(1)
    with (path := tmp_path / "wrongly named.png").open("wb") as file:
        np.savez(file, **generated.to_arrays())
    for source in (path, str(path), path.read_bytes(), BytesIO(path.read_bytes())):
        problem = load(source)
        assert np.array_equal([*problem.context, *problem.choices], generated.panels)


def test_load_ignores_case_suffixes_and_unrelated_files(tmp_path):
    names = ["a.PNG", "B.jpeg", "c .gif", *(f"{n}.png" for n in range(1, 12))]
    directory = write_indexed_panels(
        tmp_path / "Übung 日本 1", [*names, "whole sheet.png", "._A.png", "20240101.png"]
    )
    (directory / "Thumbs.db").write_text("x")
    problem = load(directory)
    assert read_indices(problem.context, problem.choices) == [[0, 1, 2], list(range(3, 14))]


@pytest.mark.parametrize(
    "pattern",
    [
        ("left_{}.png", "right_{}.png"),
        ("Left ({}).PNG", "RIGHT ({}).PNG"),
        ("Positive/é {}.png", "Negative/é {}.png"),
        ("A/{}.png", "B/{}.png"),
        ("a{}.png", "b{}.png"),
        ("1/{}.png", "0/{}.png"),
    ],
)
def test_load_finds_sides_by_name_in_natural_order(pattern, tmp_path):
    problem = load(write_indexed_panels(tmp_path, [side.format(n) for side in pattern for n in range(6, 12)]))
    assert read_indices(problem.positives, problem.negatives) == [list(range(6)), list(range(6, 12))]
    assert not problem.queries


def test_read_problem_uses_seventh_panels_as_queries(tmp_path):
    names = [f"{side}/{n}.png" for side in "10" for n in range(7)]
    loaded = read_problem(write_indexed_panels(tmp_path, [*names, "1/0 copy.png"]))
    assert read_indices(loaded.problem.positives, loaded.problem.queries) == [list(range(6)), [6, 13]]
    assert "Not used: 1/0 copy.png." in loaded.notes


def test_load_keeps_seven_examples_given_query_directory(tmp_path):
    problem = load(
        write_indexed_panels(
            tmp_path, [f"{side}/{n}.png" for side in ("left", "right", "test") for n in range(7)]
        )
    )
    assert [len(problem.positives), len(problem.queries)] == [7, 7]


def test_load_applies_grid_to_directories(tmp_path):
    numbered = write_indexed_panels(tmp_path / "numbered", [f"{n}.png" for n in range(12)])
    assert isinstance(load(numbered), BongardProblem)
    assert read_indices(load(numbered, grid="3x3").choices) == [[8, 9, 10, 11]]
    series = write_indexed_panels(tmp_path / "series", ["A.png", "B.png", "C.png", "D.png", "1.png", "2.png"])
    with pytest.raises(InputError, match="--grid 1x5"):
        load(series)
    assert load(series, grid=(1, 5)).shape == (1, 5)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("A.png B.png D.png", "panel C is missing"),
        ("A.png B.png C.png 1.png 2.png 4.png", "panel 3 is missing"),
        ("A.png a.jpg B.png C.png", "the same panel"),
        ("cat.png dog.png", "found 2 images"),
        ("1.png 2.png 3.png 4.png 5.png", "--grid"),
    ],
)
def test_load_rejects_ambiguous_directory(names, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        load(write_indexed_panels(tmp_path, names.split()))


def test_load_rejects_too_many_files(tmp_path):
    for n in range(MAX_DIRECTORY_FILES + 1):
        (tmp_path / str(n)).touch()
    with pytest.raises(InputError, match="evaluate"):
        load(tmp_path)


def encode_npz(**arrays):
    file = BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def encode_npz_header(shape):
    file = BytesIO()
    with zipfile.ZipFile(file, "w") as archive, archive.open("image.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": "|u1", "fortran_order": False, "shape": shape})
    return file.getvalue()


def encode_png(image):
    file = BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, "PNG", compress_level=1)
    return file.getvalue()


def generate_noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"plain text", "not a PNG"),
        (lambda: (SAMPLES / "matrix.png").read_bytes()[:5000], "truncated"),
        (lambda: (SAMPLES / "raven.npz").read_bytes()[:5000], "truncated"),
        (lambda: encode_npz(image=np.array([{}], object)), "pickled"),
        (lambda: encode_npz(other=np.zeros(3)), "no `image`"),
        (lambda: encode_npz(image=np.zeros((160, 160))), "has shape"),
        (lambda: encode_npz_header((16, 20_000, 20_000)), "over the limit"),
        (lambda: encode_npz_header((16, 160, 160)), "truncated"),
        (lambda: encode_png(Image.new("1", (8_000, 8_000))), "over the limit"),
        (lambda: encode_png(Image.new("L", (600, 400), 255)), "blank"),
        (lambda: encode_png(generate_noise(500, 500)), "noise"),
        (lambda: encode_png(generate_noise(500, 500) > 127), "noise"),
        (lambda: encode_png(cv2.resize(generate_noise(9, 12, 3), (800, 600))), "photograph"),
    ],
)
def test_load_error_names_file_and_cause(make, cause, tmp_path):
    (path := tmp_path / "input").write_bytes(make())
    with pytest.raises(InputError, match=cause) as raised:
        load(path)
    assert str(raised.value).startswith(str(path)) and "\n" not in str(raised.value)


def test_solve_is_not_confident_on_blank_panels():
    assert not solve(load(encode_npz(image=np.full((16, 160, 160), 255, np.uint8)))).confident


def test_load_error_starts_with_directory_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    with pytest.raises(InputError, match=r"^data: found 0 images"):
        load("data")


def test_multi_page_file_gets_a_note(tmp_path):
    with Image.open(SAMPLES / "matrix.png") as page:
        page.save(tmp_path / "pages.tif", save_all=True, append_images=[page])
    assert "2 pages" in read_problem(tmp_path / "pages.tif").notes[-1]
