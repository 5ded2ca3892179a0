import json
import re

import cv2
import pytest

from imagery_solver.evaluation.records import format_thumbnail_path
from imagery_solver.evaluation.report import render_report_parts
from tests.support.browser import CHROMIUM, run_browser

MARKUP = "</script><img src=x onerror=alert(1)>"


@pytest.fixture
def page(run, answers, tmp_path):
    """A report of 14,000 problems, of which the last is a miss with markup for a name."""
    hit = next(record for record in answers(run) if record["correct"])
    records = [hit | {"id": f"p{n}"} for n in range(13_999)] + [hit | {"id": MARKUP, "correct": False}]
    (tmp_path / "results.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    summary = json.loads((run / "summary.json").read_text()) | {"dataset": MARKUP}
    (tmp_path / "report.html").write_text("".join(render_report_parts(summary, tmp_path)), encoding="utf-8")
    return tmp_path / "report.html"


def test_a_browser_lists_misses_first_and_filters(page, tmp_path):
    assert MARKUP not in page.read_text(encoding="utf-8")
    if not CHROMIUM:
        pytest.skip("no chromium")
    with page.open("a") as file:
        file.write(
            """<script>
            const state = () => `${byId("count").textContent}, ${byId("list").children.length}`;
            const seen = [state(), document.querySelector("summary").textContent.slice(0, 12)];
            seen.push(document.querySelectorAll("details[open] .tile").length);
            seen.push(document.querySelector("figure.right").textContent.slice(2));
            byId("search").value = "P1399";
            byId("search").dispatchEvent(new Event("input"));
            document.body.textContent = `seen: ${[...seen, state()].join("|")}`;
            </script>"""
        )
    shown = run_browser(page.as_uri(), "--dump-dom").stdout
    assert re.search("seen: ([^<]*)", shown)[1].strip().split("|") == [
        "1 to 25 of 14000, 25",
        "wrong&lt;/scrip",
        "17",
        "given correct",
        "1 to 10 of 10, 10",
    ]


def test_thumbnail_has_one_tile_per_panel(run, answers):
    record = next(record for record in answers(run) if record["correct"])
    width, height = record["thumbnail"]["size"]
    assert record["thumbnail"]["groups"] == [8, 8]
    assert cv2.imread(str(run / format_thumbnail_path(record))).shape[:2] == (height, 16 * width)
