"""`regression-course site`, and the care that it shares with `slides` for other people's files."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from course_tools import notebooks
from course_tools.cli import main
from course_tools.errors import UserError
from course_tools.publishing.destination import publish
from helpers import key
from helpers.paths import DOCS
from tests.running import LESSONS, ROOT

if not os.environ.get("CI"):  # there, .ci/run installs it, and the import below must not skip
    pytest.importorskip("math_core", reason="needs the teach extra: pip install -e '.[teach]'")

from course_tools.publishing import frameworks, lessons, markup, relinking, website


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / "a course"
    assert main(["site", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def pages(site):
    return {path: markup.parse(path.read_text("utf-8")) for path in sorted(site.rglob("*.html"))}


@pytest.fixture(params=LESSONS)
def lesson(request, site, pages):
    path = LESSONS[request.param]
    return request.param, notebooks.read(path), pages[site / f"lessons/{path.stem}.html"].main


def test_every_lesson_and_guide_is_in_the_navigation(pages, site):
    listed = {link["href"] for link in pages[site / "index.html"].select("nav a")}
    assert listed >= {f"lessons/{path.stem}.html" for path in LESSONS.values()}
    assert listed >= {f"docs/{path.stem}.html" for path in DOCS.glob("*.md")}


def test_every_link_and_anchor_leads_somewhere(pages):
    anchors = {path: {tag["id"] for tag in page.select("[id]")} for path, page in pages.items()}
    broken = []
    for path, page in pages.items():
        for tag in page.select("[href], [src], [action]"):
            address = tag.get("href") or tag.get("src") or tag["action"]
            url = urlsplit(address)
            if url.scheme:
                assert tag.name == "a" or url.scheme == "data"
                continue
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            if not target.is_file() or url.fragment and url.fragment not in anchors[target]:
                broken.append((path.name, address))
    assert not broken


def test_every_figure_has_its_alt_text_and_every_explorer_a_still(lesson):
    _, notebook, page = lesson
    cells = notebooks.code_cells(notebook)
    drawn = [c for c in cells for output in c.outputs if "image/png" in output.get("data", {})]
    assert [image["alt"] for image in page.select("figure img")] == [c.metadata.alt for c in drawn]
    assert len(page.select(".explorer img")) == sum("helpers.explore(" in c.source for c in cells)


def test_hints_answers_and_quizzes_are_there_and_folded(lesson):
    number, _, page = lesson
    exercises, quizzes = key.entries(number, key.Exercise), key.entries(number, key.Quiz)
    assert len(page.select(".hint")) == sum(len(p.hints) for p in key.entries(number, key.Problem))
    models = [answer.get_text().strip() for answer in page.select(".model pre")]
    assert models == [lab.working()[0] for lab in key.entries(number, key.Lab)]
    answers = [answer.get_text().strip() for answer in page.select(".solution pre")]
    assert answers == [key.code(exercise.solution).strip() for exercise in exercises]
    assert [b.text for b in page.select(".quiz .right b")] == [quiz.right for quiz in quizzes]
    assert not page.select("details[open]")


def test_what_is_folded_in_the_notebook_is_folded_on_the_page(lesson):
    _, notebook, page = lesson
    folded = {c.source for c in notebooks.code_cells(notebook) if notebooks.is_folded(c)}
    assert {listing.get_text().strip() for listing in page.select(".folded pre")} == folded
    assert all(fold.summary.text in fold.pre.text for fold in page.select(".folded"))
    assert "Double-click" not in page.get_text()


def test_no_card_speaks_to_a_running_kernel(lesson):
    assert not re.search(r"Not started\.|Not yet\.|\d+ of \d+ right|○ not", lesson[2].get_text())


def test_no_code_is_lost_and_no_latex_is_left(lesson):
    _, notebook, page = lesson
    shown = {listing.get_text().strip() for listing in page.select("pre.code")}
    for cell in notebooks.code_cells(notebook):
        assert cell.source.strip() in shown or re.search(r"helpers\.(quiz|progress)", cell.source)
    assert not [text for text in page.strings if "$" in text and not text.find_parent("pre")]


def test_the_frameworks_share_a_row(lesson):
    _, notebook, page = lesson
    tagged = [name for name in lessons.FRAMEWORKS if notebooks.code_cells(notebook, name)]
    for name in tagged if len(tagged) > 1 else []:
        assert page.select(f".frameworks > .{name} pre")


@pytest.mark.parametrize(
    ("between", "kinds", "in_keras_column"),
    [
        (lessons.Code("Z = X / 2"), ["code", "row"], 1),
        (lessons.Code("delta = sk_model.scale_"), ["row"], 2),
        (lessons.Text("heading", "Keras", 2), ["code", "heading", "code", "row"], 1),
    ],
)
def test_a_cell_moves_above_the_row_only_if_it_could_run_there(between, kinds, in_keras_column):
    first = lessons.Code("sk_model = fit()", framework="sklearn")
    arranged = frameworks.arrange([first, between, lessons.Code("fit()", framework="keras")])
    assert [block.kind for block in arranged] == kinds
    assert len(arranged[-1].columns["keras"]) == in_keras_column


@pytest.mark.parametrize(
    ("source", "html"),
    [
        ("[a](../notebooks/01_a.ipynb#Why-not?)", '<a href="../lessons/01_a.html#why-not">a</a>'),
        ("[a](https://example.org/b.md)", '<a href="https://example.org/b.md">a</a>'),
        ("[a](../start.py)", "a (<code>start.py</code> in the course's folder)"),
        ("[start.py](../start.py)", "start.py"),
        ("![a badge](https://example.org/badge.svg)", "a badge"),
        ("from $5 to $10", "from $5 to $10"),
    ],
)
def test_links_in_a_guide(source, html):
    content = markup.parse(markup.inline(source))
    published = {"docs/a.md": "docs/a.html", "notebooks/01_a.ipynb": "lessons/01_a.html"}
    relinking.rewrite(content, "docs/a.md", published)
    assert str(content) == html


def test_a_new_guide_is_published_and_searchable(tmp_path, monkeypatch):
    (tmp_path / "new.md").write_text("# New\n\n## Quokkas\n\n[Go](../README.md#install)")
    monkeypatch.setattr(website, "DOCS", tmp_path)
    monkeypatch.setattr(notebooks, "lesson_paths", lambda: [LESSONS["00"]])
    files = website.build()
    assert b'<a href="../index.html">Go</a>' in files["docs/new.html"]
    assert b"docs/new.html#quokkas" in files["assets/sections.js"]


def test_a_faulty_formula_names_its_notebook(tmp_path):
    path = tmp_path / "42_mine.ipynb"
    notebooks.write(new_notebook(cells=[new_markdown_cell(r"$\frak{1$")]), path)
    with pytest.raises(UserError, match=r"42_mine.*cannot be typeset"):
        lessons.read(path)


def test_without_the_extra_both_commands_say_what_to_install(tmp_path):
    script = f"""import sys
sys.modules["math_core"] = None
from course_tools.cli import main
print([main([command, {str(tmp_path / "out")!r}]) for command in ["site", "slides"]])"""
    run = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert run.stdout.strip() == "[1, 1]"
    assert run.stderr.count("-m pip install jinja2 math-core") == 2
    assert not (tmp_path / "out").exists()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_a_rebuild_replaces_and_removes_only_its_own_files(tmp_path):
    publish({"a": b"1", "old/b": b"1", "edited": b"1"}, tmp_path, "site")
    (tmp_path / "old/mine").write_bytes(b"mine")
    (tmp_path / "edited").write_bytes(b"mine")
    publish({"a": b"2"}, tmp_path, "site")
    assert contents(tmp_path) == {"a": b"2", "mine": b"mine", "edited": b"mine"}


@pytest.mark.parametrize("name", ["mine", "mine/below", "edited", "slides", "link", "linked/new"])
def test_nothing_is_written_when_another_file_is_in_the_way(tmp_path, name):
    folder = tmp_path / "out"
    publish({"edited": b"1", "kept": b"1"}, folder, "site")
    publish({"slides": b"1"}, folder, "slides")
    (folder / "mine").write_bytes(b"mine")
    (folder / "edited").write_bytes(b"mine")
    if name.startswith("link"):
        (folder / "link").symlink_to(tmp_path / "absent")
        (folder / "linked").symlink_to(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(UserError, match="Nothing was written"):
        publish({"kept": b"2", name: b"2"}, folder, "site")
    assert contents(tmp_path) == before


def test_a_file_is_not_a_folder_and_a_damaged_record_is_reported(tmp_path):
    record = tmp_path / ".regression-course-site.json"
    record.write_text("[]")
    with pytest.raises(UserError, match="is a file"):
        publish({}, record, "site")
    with pytest.raises(UserError, match="cannot be read"):
        publish({}, tmp_path, "site")


@pytest.mark.slow
def test_every_page_stays_offline_and_fits_a_phone_and_a_desktop(browser, site, pages):
    requests, errors = [], []
    with browser.new_page() as page:
        page.on("request", lambda request: requests.append(request.url))
        page.on("requestfailed", lambda request: errors.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        for path in pages:
            page.goto(path.as_uri())
            page.evaluate(
                """async () => {
                    for (const fold of document.querySelectorAll('main details')) fold.open = true;
                    for (const image of document.images) image.loading = 'eager';
                    await Promise.all([...document.images].map(image => image.decode())) }"""
            )
            for width, shared in [(340, "x"), (1280, "y")]:
                page.set_viewport_size({"width": width, "height": 800})
                assert page.evaluate("document.documentElement.scrollWidth") <= width, path.name
                assert page.evaluate(
                    """shared => [...document.querySelectorAll('.framework + *')].every(column =>
                        column.getBoundingClientRect()[shared]
                        === column.previousElementSibling.getBoundingClientRect()[shared])""",
                    shared,
                ), path.name
            assert page.evaluate(
                """[...document.querySelectorAll('main math')].every(formula =>
                    formula instanceof MathMLElement && formula.getBoundingClientRect().width)"""
            ), path.name
    assert not errors
    assert all(url.startswith((site.as_uri(), "data:")) for url in requests)


@pytest.fixture
def served(site):
    """The site's address under a sub-path, on loopback."""
    handler = partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}"
        server.shutdown()


@pytest.mark.slow
def test_search_and_quizzes_work_from_files_and_under_a_sub_path(browser, site, served):
    with browser.new_page() as page:
        for root in [site.as_uri(), served]:
            page.goto(f"{root}/lessons/00_start_here.html")
            page.fill("[name=q]", "FRANCIS anscombe")
            page.press("[name=q]", "Enter")
            page.click("#results a[href*='01_simple']")
            assert page.inner_text(":target") == "When the scores hide something"
            reply = page.locator(".quiz .right .reply").first
            assert not reply.is_visible()
            page.locator(".quiz .right summary").first.click()
            assert reply.is_visible()
        page.goto(f"{served}/search.html")
        page.fill("[name=q]", "<b>(nowhere[")
        assert page.inner_text("#count").startswith("Nothing mentions “<b>(nowhere[”")


@pytest.mark.slow
def test_axe_finds_nothing_serious(browser, require, site, pages, tmp_path):
    npm = shutil.which("npm")
    require(npm, "needs npm, to install axe-core")
    install = ["install", "--prefix", tmp_path, "--no-audit", "--ignore-scripts", "axe-core@4"]
    subprocess.run([npm, *install], check=True, capture_output=True)
    axe = (tmp_path / "node_modules/axe-core/axe.min.js").read_text("utf-8")
    findings = []
    with browser.new_page() as page:
        page.add_init_script(axe)
        for path in pages:
            page.goto(f"{path.as_uri()}?q=residual")
            # Contrast takes most of axe's time, and every lesson has the same colours.
            contrast = path.parent.name != "lessons" or path.name.startswith("01")
            found = page.evaluate(
                """async enabled => {
                    for (const fold of document.querySelectorAll('details')) fold.open = true;
                    const rules = { 'color-contrast': { enabled } };
                    const found = await axe.run({ rules, resultTypes: ['violations'] });
                    return found.violations
                        .filter(({ impact }) => ['serious', 'critical'].includes(impact))
                        .map(({ id, nodes }) => [id, nodes[0].html]) }""",
                contrast,
            )
            findings += [(path.name, *finding) for finding in found]
    assert not findings, json.dumps(findings, indent=1)
