"""`regression-course slides`. Its care for other people's files is tested in test_site.py."""

import os

import pytest

from course_tools import notebooks
from course_tools.cli import main
from helpers import key
from tests.running import LESSONS

if not os.environ.get("CI"):  # there, .ci/run installs it, and the import below must not skip
    pytest.importorskip("math_core", reason="needs the teach extra: pip install -e '.[teach]'")

from course_tools.publishing import lessons, markup, sentences, storyboard


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slides")
    assert main(["slides", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module", params=LESSONS)
def number(request):
    return request.param


@pytest.fixture(scope="module")
def deck(folder, number):
    return markup.parse((folder / f"{LESSONS[number].stem}.html").read_text("utf-8"))


def test_a_deck_is_listed_and_needs_no_other_file(folder, number, deck):
    assert f'href="{LESSONS[number].stem}.html"' in (folder / "index.html").read_text("utf-8")
    for tag in deck.select("[src], link"):
        assert (tag.get("src") or tag["href"]).startswith("data:")
    for link in deck.select("a:not([href^=http])"):
        assert (folder / link["href"]).is_file()


def test_every_figure_formula_exercise_and_quiz_has_a_slide(number, deck):
    cells = notebooks.code_cells(notebooks.read(LESSONS[number]))
    drawn = [c for c in cells for output in c.outputs if "image/png" in output.get("data", {})]
    assert [image["alt"] for image in deck.select(".figure img")] == [c.metadata.alt for c in drawn]
    formulas = [block for block in lessons.read(LESSONS[number]).blocks if block.kind == "formula"]
    assert len(deck.select(".body div.math")) >= len(formulas)
    assert len(deck.select(".solution .step")) >= len(key.entries(number, key.Exercise))
    models = [h for h in deck.select(".answer h2") if h.text == "What we would say"]
    assert len(models) == len(key.entries(number, key.Lab))
    rights = [quiz.right for quiz in key.entries(number, key.Quiz)]
    assert [letter.text for letter in deck.select(".quiz .right b")] == rights


def test_the_notes_hold_all_the_prose_and_the_teaching_notes(number, deck):
    lesson = lessons.read(LESSONS[number])
    notes = [note for slide in storyboard.plan(lesson) for note in slide.notes]
    assert not [b.source for b in lesson.blocks if b.kind == "paragraph" and b.source not in notes]
    spoken = " ".join(notes.get_text() for notes in deck.select(".notes"))
    for teaching in key.entries(number, key.Notes):
        for advice in [teaching.cut, *teaching.explorers, *teaching.discussion]:
            assert markup.parse(markup.key_text(advice)).get_text() in spoken


def test_a_slide_is_neither_empty_nor_a_wall_of_text(deck):
    for body in deck.select(".body"):
        assert body.img or body.get_text(strip=True)
        assert len(body.select("img, div.math, table")) <= 1
        prose = [text for text in body.strings if not text.find_parent(["pre", "table", "math"])]
        assert len("".join(prose).split()) <= 135, body.get_text()
        assert "$" not in "".join(prose) and "Not started." not in body.get_text()


@pytest.mark.parametrize(
    "parts",
    [
        ["It is 0.5 g.", "scikit-learn agrees."],
        ["Call `f(...)` on $1. 2$ now.", "Why?", 'Read "y hat".', "Done"],
        ["**First the height.**", "(One. Two.)", "See [no. 5](05_a.ipynb), e.g. this."],
    ],
)
def test_sentences_end_only_where_they_should(parts):
    assert sentences.split(" ".join(parts)) == parts


def test_a_long_table_is_split_under_its_heading():
    table = lessons.Text("table", "| a |\n|-|\n" + "\n".join(f"| {n} |" for n in range(12)))
    _, *slides = storyboard.plan(lessons.Lesson("42_mine", "Mine", "", [table], None))
    assert [slide.content["source"].split("\n")[:3:2] for slide in slides] == [
        ["| a |", "| 0 |"],
        ["| a |", "| 6 |"],
    ]


FAULTS = """() => slides.flatMap((slide, index) => {
    slides[index - 1]?.classList.remove('current');
    slide.classList.add('current');
    fit(slide);
    const body = slide.querySelector('.body'), frame = body.getBoundingClientRect();
    const outside = part => { const box = part.getBoundingClientRect();
        return box.width && (box.left < frame.left - 2 || box.right > frame.right + 2
            || box.top < frame.top - 2 || box.bottom > frame.bottom + 2) };
    const any = (selector, test) => [...body.querySelectorAll(selector)].some(test);
    const faults = {
        overflow: any('*', outside) || any('pre', pre => pre.scrollWidth > pre.clientWidth + 1),
        small: any('p, li, td, pre', part => parseFloat(getComputedStyle(part).fontSize) < 16),
        figure: any('img', image => !image.naturalWidth || image.clientHeight < 350),
        maths: any('math', math => !(math instanceof MathMLElement && math.clientWidth)),
    };
    return Object.keys(faults).filter(name => faults[name]).map(name => `${index + 1}: ${name}`);
})"""


@pytest.mark.slow
def test_every_slide_fits_and_its_maths_is_drawn(browser, folder):
    faults, requests = [], []
    with browser.new_page(1280, 720) as page:
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        for path in LESSONS.values():
            page.goto((folder / f"{path.stem}.html").as_uri())
            faults += [f"{path.stem}, slide {fault}" for fault in page.evaluate(FAULTS)]
    assert not faults, "\n".join(map(str, faults))
    assert all(url.startswith((folder.as_uri(), "data:")) for url in requests)


@pytest.mark.slow
def test_a_teacher_can_present_from_the_keyboard(browser, folder):
    address = (folder / f"{LESSONS['01'].stem}.html").as_uri()
    with browser.new_page(1024, 768) as page:
        page.goto(address)
        page.keyboard.press("n")
        assert "If you are late" in page.inner_text(".speaker")
        for pressed, place in [("ArrowLeft", 1), ("Space", 2), ("ArrowLeft", 1)]:
            page.keyboard.press(pressed)
            page.wait_for_url(f"{address}#{place}")
        page.keyboard.press("End")
        assert page.is_visible(".slide:last-child .sheet")

        quiz = page.evaluate("slides.findIndex(slide => slide.matches('.quiz')) + 1")
        page.goto(f"{address}#{quiz}")
        page.reload()
        assert page.is_visible(".current .options") and not page.is_visible(".current .takeaway")
        page.keyboard.press("ArrowRight")
        assert page.is_visible(".current .takeaway")

        with page.expect_popup() as popup:
            page.keyboard.press("s")
        assert "The answer is B" in popup.value.inner_text("body")
        popup.value.keyboard.press("ArrowRight")
        page.wait_for_url(f"{address}#{quiz + 1}")
        assert f"slide {quiz + 1} of" in popup.value.inner_text("body").lower()
