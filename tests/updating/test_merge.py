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
