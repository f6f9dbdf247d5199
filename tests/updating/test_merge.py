"""What becomes of each cell when a learner's work meets a new release."""

import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.updating.conftest import code, prose

CHECK = 'helpers.check("01/f", f)'


def cells(text):
    """``a b2`` is cell a as first released, then cell b in another version."""
    return [prose(word[0], word) for word in text.split()]


@pytest.mark.parametrize(
    ("theirs", "release", "expected"),
    [
        ("a b c", "a b2 c", "a b2 c"),
        ("a b c", "n a m c", "n a m c"),
        ("a b1 c", "a2 b c2", "a2 b1 c2"),
        ("a b1 c", "a b2 c", "a b1 ! c"),
        ("a b2 c", "a b2 c", "a b2 c"),
        ("a b1 c", "a c", "a b1 ! c"),
        ("x a y b c z", "a2 n b c2 m", "x a2 y n b c2 z m"),
        ("a b x c", "c a b", "c a b x"),
        ("a b x c", "a c", "a x c"),
        ("a c", "a2 b c", "a2 c"),
        ("a c", "a b2 c", "a ! c"),
        ("c a b", "a b n c2", "c2 a b n"),
        ("a b b c", "a b2 c", "a b2 b c"),
    ],
)
def test_each_sides_changes_are_kept(course, theirs, release, expected):
    course.release(*cells("a b c"))
    course.work(*cells(theirs))
    said = course.release(*cells(release))
    assert course.sources() == expected.split()
    assert ("met yours" in said) == ("!" in expected)
    assert course.start() == ""


def test_a_clash_shows_our_version_once(course):
    course.release(code("a", "x = 1"), prose("b", "old"))
    course.work(code("a", "x = 2", ran=True), prose("b", "old"))
    course.release(code("a", "x = 3"), prose("b", "old"))
    mine, remark, _ = course.cells()
    assert (mine.source, mine.outputs[0].text) == ("x = 2", "mine\n") and "> x = 3" in remark.source
    assert "met yours" not in course.release(code("a", "x = 3"), prose("b", "new"))
    assert course.sources() == ["x = 2", "!", "new"]


def test_only_a_cell_that_we_changed_loses_its_output(course):
    course.release(code("a", "1"), code("b", "2"))
    course.work(code("a", "1\r\n", ran=True), code("b", "2", ran=True))
    course.release(code("a", "one"), code("b", "2"))
    assert [(c.source, len(c.outputs)) for c in course.cells()] == [("one", 0), ("2", 1)]


def test_alt_text_and_folding_arrive_beside_the_learners_own_labels(course):
    course.release(code("a", "1", alt="old"))
    course.work(code("a", "1", alt="old", scrolled=True, tags=["mine"]))
    labels = {"alt": "new", "jupyter": {"source_hidden": True}}
    course.release(code("a", "1", **labels, tags=["lab"]))
    assert course.cells()[0].metadata == labels | {"scrolled": True, "tags": ["lab", "mine"]}


def test_alt_text_goes_with_its_figure(course):
    course.release(code("a", "draw()", alt="old"))
    course.release(code("a", "fit()"))
    assert course.cells()[0].metadata == {}


def test_a_learners_lab_is_kept_and_puts_nothing_else_at_risk(course):
    course.release(code("a", "x = 1"), code("b", "# Work here.", tags=["lab"]))
    course.work(code("a", "x = 1"), code("b", "mine = 2", tags=["lab"]))
    course.release(code("a", "x = 2"), code("b", "# Your analysis.", tags=["lab"]))
    assert course.sources() == ["x = 2", "mine = 2", "!"]
    assert "_old_" not in course.cells()[-1].source


def test_cells_are_known_without_their_ids(course):
    course.release(prose("a", "old"), code("b", f"def f(): ...\n{CHECK}"), prose("c", "end"))
    answer = f"def f(): return 1\n{CHECK}"
    course.work(prose("p", "old"), code("q", answer), prose("r", "end"))
    course.release(prose("a", "new"), code("b", f"def f(x): ...\n{CHECK}"), prose("c", "end"))
    assert course.sources() == ["new", answer, "!", "end"]


def test_a_new_setting_arrives_and_the_learners_settings_hold(course, cell):
    course.release(code("a", "FILE = None"), code("b", "result = FILE"))
    course.work(code("a", "FILE = 'mine'"), code("b", "result = FILE"))
    course.release(code("a", "FILE = None\nLEVEL = 0.9"), code("b", "result = FILE, LEVEL"))
    source = "\n".join(c.source for c in course.cells() if c.cell_type == "code")
    assert cell(source)["result"] == ("mine", 0.9)


def test_what_we_add_to_their_cell_uses_their_values_and_follows_later_fixes(course, cell):
    course.release(code("a", "y = 1000"), code("b", "result = y"))
    course.work(code("a", "y = 1"), code("b", "result = y"))
    for factor in [2, 3]:
        ours = f"y = 1000\nfactor = {factor}\nmore = y * factor"
        course.release(code("a", ours), code("b", "result = y, more"))
        source = "\n".join(c.source for c in course.cells() if c.cell_type == "code")
        assert cell(source)["result"] == (1, factor)
        assert course.sources() == ["y = 1", "!", "!", "result = y, more"]


def test_an_answer_keeps_an_import_that_the_lesson_drops(course, cell):
    course.release(code("a", "from math import sqrt\nx = sqrt(4)"))
    course.work(code("a", "from math import sqrt\nx = sqrt(4)"), code("x", "result = sqrt(9)"))
    course.release(code("a", "x = 2"))
    assert cell("\n".join(c.source for c in course.cells()))["result"] == 3


@pytest.mark.parametrize(("later", "spares"), [("f(1)", 0), ("f(1, 2)", 1)])
def test_the_old_notebook_stays_in_view_if_other_code_changed_too(course, later, spares):
    course.release(code("a", "def f(x): return 1"), code("b", "f(1)"))
    course.work(code("a", "def f(x): return 2"), code("b", "f(1)"))
    course.release(code("a", "def f(x, y=0): return 1"), code("b", later))
    kept = list(course.folder.glob("*_old_*.ipynb"))
    assert len(kept) == spares and all(path.name in course.cells()[1].source for path in kept)


def test_a_note_is_replaced_by_the_next_unless_written_in(course):
    course.release(prose("a", "one"))
    course.work(prose("a", "mine"))
    for text in ["two", "three"]:
        course.release(prose("a", text))
    mine, note = course.cells()
    assert "three" in note.source
    course.work(mine, {**note, "source": note.source + " I prefer mine."})
    course.release(prose("a", "four"))
    assert course.sources() == ["mine", "!", "!"]


def test_our_cells_may_get_new_ids(course):
    course.release(code("a", "x = 1"), code("b", f"def f(): ...\n{CHECK}"))
    answer = f"def f(): return 1\n{CHECK}"
    course.work(code("a", "x = 2"), code("b", answer))
    course.release(code("c", "x = 1"), code("d", f"def f(x): ...\n{CHECK}"))
    assert course.sources() == ["x = 2", answer, "!"]


def test_an_edited_cell_that_lost_its_id_is_not_called_deleted(course):
    course.release(code("a", "FILE = None  # the table to read"))
    course.work(code("x", "FILE = 'a'  # the table to read"))
    course.release(code("a", "FILE = None  # the table to read, as CSV"))
    assert "You changed the cell above" in course.cells()[1].source


def test_code_that_loses_a_variable_is_told_and_the_old_notebook_stays_in_view(course):
    course.release(code("a", "errors = 1"))
    course.work(code("a", "errors = 1"), code("x", "print(errors, typo)"))
    before = course.copy.read_bytes()
    assert "met yours" in course.release(code("a", "misses = abs(1)"))
    (spare,) = course.folder.glob("*_old_*.ipynb")
    remark = course.cells()[-1].source
    assert "uses `errors`, which" in remark and f"]({spare.name})" in remark
    assert spare.read_bytes() == before


def versions(mark, new):
    """Any selection of the cells in any order, some of them changed, with some new ones."""
    words = st.sampled_from([*"abcdef", *(f"{id}{mark}" for id in "abcdef"), *new])
    return st.lists(words, unique_by=lambda word: word[0], min_size=1)


@settings(max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(theirs=versions(1, "xyz"), release=versions(2, "mn"))
def test_no_work_is_ever_lost_and_no_fix_is_missed(course, theirs, release):
    shutil.rmtree(course.folder, ignore_errors=True)
    course.release(*(code(id, repr(id)) for id in "abcdef"))
    course.work(*(code(word[0], repr(word), ran=True) for word in theirs))
    course.release(*(code(word[0], repr(word)) for word in release))

    own = {word for word in theirs if word not in "abcdef"}
    followed = {word for word in release if word in "mn" or word[0] in theirs}
    result = [cell for cell in course.cells() if cell.cell_type == "code"]
    assert sorted(cell.source.strip("'") for cell in result) == sorted(own | followed)
    assert all(cell.outputs for cell in result if cell.source.strip("'") in theirs)
