"""The report contains all of a solution's details, and renders in a browser without errors."""

import json
import re
from dataclasses import replace
from functools import cache, partial
from html import unescape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
from PIL import Image

from imagery_solver import BongardProblem, InputError, MatrixProblem, load, solve
from imagery_solver.explain.overlay import draw_marks
from imagery_solver.explain.report import render_report
from imagery_solver.resources import shipped
from imagery_solver.solutions import Details, Finding, Mark
from tests.support.browser import CHROMIUM, run_browser

SAMPLES = ("raven.npz", "matrix.png", "bongard.png", "logo")
MARKUP = "<img src=x onerror=alert(1)></title><script>x</script>&\"'.png"
PHONE_WIDTH = 360
# The report's content security policy forbids scripts, so a wrapper page measures it.
WRAPPER_PAGE = """<link rel="icon" href="data:,"><body>%s<pre></pre><script>
onload = () => document.querySelector("pre").textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(({contentDocument: page, contentWindow: view}) => ({
    name: page.querySelector(".name").textContent,
    width: page.documentElement.scrollWidth,
    broken: [...page.images].filter(image => !image.naturalWidth || !image.alt).length,
    scripts: page.scripts.length,
    fetched: view.performance.getEntriesByType("resource").length})))
</script>"""


@cache
def solve_sample(name):
    return solve(load(shipped("data") / "samples" / name))


@pytest.mark.parametrize("name", SAMPLES)
def test_page_contains_all_details(name):
    page, details = unescape(render_report(solve_sample(name))).lower(), solve_sample(name).details
    assert details.findings and details.verdicts
    for finding in (*details.findings, *details.runners_up):
        assert finding.sentence.lower() in page and finding.rule.lower() in page
    values = [value for finding in details.findings for value in finding.values]
    captions = [caption for finding in details.findings for caption, _ in finding.pictures]
    assert all(text.lower() in page for text in (*values, *captions, *details.verdicts))
    assert all(address.startswith("data:") for address in re.findall(r'(?:src|href)="([^"]*)', page))


def test_page_escapes_user_text():
    panel = np.full((20, 20), 255, np.uint8)
    finding = Finding(MARKUP, MARKUP, 1.0, [MARKUP] * 9, [(MARKUP, panel)])
    details = Details([finding], [finding], [MARKUP] * 8, [[Mark(np.eye(2), True, MARKUP)]] * 16)
    solution = replace(solve_sample("raven.npz"), explanation=MARKUP, _build_details=lambda: details)
    page = render_report(solution, MARKUP, [MARKUP])
    assert "<script" not in page and "<img src=x" not in page and MARKUP in unescape(page)


def test_notebook_fragment_has_scoped_css():
    fragment = solve_sample("raven.npz")._repr_html_()
    assert "<html" not in fragment and "<body" not in fragment and "Choice " in fragment
    style = re.sub(r"(?s)/\*.*?\*/", "", re.search("<style>(.*)</style>", fragment, re.S)[1])
    while re.search(r"{[^{}]*}", style):
        style = re.sub(r"{[^{}]*}", "", style)
    assert style.strip() == ":is(.imagery-report, #imagery-report)"


@pytest.mark.skipif(not CHROMIUM, reason="no Chromium is installed")
def test_notebook_css_does_not_affect_the_fragment(tmp_path):
    theme = """<style>html { font-size: 10px } summary { display: block } .badge { background: grey }
        .cell.output :not(pre) > code { background: black }
        .cell.output h1:first-child { margin: 5em }</style>"""
    measure = """<script>document.body.textContent = [...document.querySelectorAll("article *")].map(part => {
        const {display, backgroundColor, fontSize, marginTop} = getComputedStyle(part);
        return [display, backgroundColor, fontSize, marginTop]})</script>"""
    cells = "".join(
        f'<div class="cell output">{solve_sample(name)._repr_html_()}</div>' for name in SAMPLES[:2]
    )
    computed_styles = []
    for style in ("", theme):
        (tmp_path / "page.html").write_text(f"<!doctype html>{style}<body>{cells}{measure}", "utf-8")
        computed_styles.append(
            run_browser((tmp_path / "page.html").as_uri(), "--dump-dom").stdout.partition("<body>")[2]
        )
    assert computed_styles[0] == computed_styles[1] and "list-item" in computed_styles[0]


@pytest.mark.parametrize("name", SAMPLES)
def test_the_figure_is_seven_inches_wide_and_not_blank(name, tmp_path):
    solve_sample(name).report(tmp_path / "figure.PNG")
    with Image.open(tmp_path / "figure.PNG") as figure:
        assert round(figure.width / figure.info["dpi"][0]) == 7 and np.asarray(figure).min() < 50


def test_report_is_written_without_choices_or_a_rule(tmp_path):
    context, blank = solve_sample("raven.npz").problem.context, [np.full((40, 40), 255, np.uint8)] * 3
    problems = (
        MatrixProblem(context),
        MatrixProblem(context[:4], context, (1, 5)),
        BongardProblem(blank, blank, blank),
    )
    for n, solution in enumerate(map(solve, problems)):
        for path in (tmp_path / f"{n}.html", tmp_path / f"{n}.png"):
            solution.report(path)
            assert path.stat().st_size > 1000
    with pytest.raises(InputError, match=r"\.html"):
        solution.report(tmp_path / "report.docx")


def test_draw_marks_scales_coordinates():
    square = Mark(np.array([(10, 20), (40, 20), (40, 45), (10, 45)]), closed=True)
    overlay = draw_marks(np.full((50, 50), 255, np.uint8), [square], side=200)
    rows, columns = np.nonzero(overlay.min(axis=2) < 128)
    assert np.allclose([columns.min(), rows.min(), columns.max(), rows.max()], [42, 82, 162, 182], atol=3)


@pytest.mark.skipif(not CHROMIUM, reason="no Chromium is installed")
def test_page_renders_at_phone_width_without_errors_or_requests(tmp_path):
    pages = [f"{n}.html" for n in range(len(SAMPLES))]
    for page, name in zip(pages, SAMPLES):
        solve_sample(name).report(tmp_path / page, MARKUP)
    frames = "".join(f'<iframe width="{PHONE_WIDTH}" src="{page}"></iframe>' for page in pages)
    (tmp_path / "index.html").write_text(WRAPPER_PAGE % frames)
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever).start()
        try:
            result = run_browser(
                f"http://127.0.0.1:{server.server_port}/", "--dump-dom", "--enable-logging=stderr"
            )
        finally:
            server.shutdown()
    measured = json.loads(unescape(re.search("<pre>(.*?)</pre>", result.stdout)[1]))
    assert measured == [
        {"name": MARKUP, "width": PHONE_WIDTH, "broken": 0, "scripts": 0, "fetched": 0}
    ] * len(pages)
    assert sorted(requests) == ["/", *(f"/{page}" for page in pages)]
    assert "CONSOLE" not in result.stderr
