"""Whose files are whose, and what the class is marked out of. No answer is run."""

from pathlib import PurePosixPath

import pytest

from course_tools.cli import main
from course_tools.errors import UserError
from course_tools.marking import uploads
from course_tools.marking.results import Result, lessons_set
from course_tools.marking.submissions import Sorting
from tests.marking.common import BLANK, LESSON_4, SOLVED, lay_out, zipped

ONE = "01_simple_regression"
TIME = "attempt_2026-03-01-09-30-00"


@pytest.fixture
def sort(tmp_path):
    def sort(files, one=(), several=()):
        folder = lay_out(tmp_path / "class", files)
        sorting = Sorting("class", [*map(PurePosixPath, one)], [*map(PurePosixPath, several)])
        sorting.sort(uploads.Reader(tmp_path).read(folder, PurePosixPath()))
        return sorting

    return sort


def copies(sorting):
    return {student.name: len(student.notebooks) for student in sorting.students}


def notes(sorting):
    return {s.name: "; ".join(Result(s, ["01/rmse"]).notes) for s in sorting.students}


def one_solved(*names):
    return dict.fromkeys(names, BLANK) | {names[0]: SOLVED}


@pytest.mark.parametrize(
    "names",
    [
        ["HW_1_20261234_Alice", "HW_1_20265678_Bob"],
        ["hw_1_20261234_alice", "hw_1_20265678_bob"],
        ["stat_101_20261234_alice", "stat_101_20265678_bob"],
        [f"stat_101_20261234_{ONE}", f"stat_101_20265678_{ONE}"],
        ["HW_1_20261234_Alice", "Lab_2_20265678_Bob"],
        ["stat_101_1_a", "stat_101_2_b", "c_202_3_hw", "d", "e", "f", "g"],
        ["2026-01 - Lab - 20261234 - alice", "2026-01 - Lab - 20265678 - bob"],
        [ONE, f"{ONE} (1)", f"{ONE} (2)"],
        [ONE, "alice"],
        ["stat_101_1_a", "stat_101_2_b", "math_202_3_c"],
        ["stat_101_20261234_a", "stat_101_20265678_b", "stat_102_20265679_c"],
        ["stat_101_1_a", "stat_101_2_b", "math_202_3_c", "math_202_4_d"],
    ],
)
def test_loose_notebooks_with_no_scheme_are_a_student_each(sort, names):
    assert copies(sort(one_solved(*(f"{n}.ipynb" for n in names)))) == dict.fromkeys(names, 1)


DOWNLOADS = {
    "Canvas": {
        "doej_101_9001_hw.ipynb": "doej",
        "doej_LATE_101_9002_hw-1.ipynb": "doej",
        "roek_102_9003_draft.ipynb": "roek (102)",
        "roek_102_9004_final.ipynb": "roek (102)",
        "roek_103_9005_hw.ipynb": "roek (103)",
        "group1_104_9006_01_2_3_hw.ipynb": "group1",
        "poem_105_text.html": "poem",
    },
    "Canvas, anonymous": {
        "anon_aB3dE_9001_hw.ipynb": "anon_aB3dE",
        "LATE_anon_aB3dE_9002_hw.ipynb": "anon_aB3dE",
        "anon_12345_9003_hw.ipynb": "anon_12345",
        "LATE_anon_12345_9004_hw.ipynb": "anon_12345",
        "LATE_anon_54321_9005_hw.ipynb": "anon_54321",
    },
    "Moodle": {
        "J Doe_7_assignsubmission_file_hw.ipynb": "J Doe",
        "J Doe_7_assignsubmission_onlinetext_onlinetext.html": "J Doe",
        "Participant_8_assignsubmission_file/a.ipynb": "Participant (8)",
        "Participant_8_assignsubmission_file/b.ipynb": "Participant (8)",
        "Participant_9_assignsubmission_file_/a.ipynb": "Participant (9)",
        "Participant_9_assignsubmission_onlinetext_/onlinetext.html": "Participant (9)",
        "Default group_assignsubmission_file/a.ipynb": "Default group",
    },
    "Blackboard": {
        f"Lab_1_j_doe_{TIME}_hw.ipynb": "j_doe",
        "Lab_1_j_doe_attempt_2026-03-02-10-00-00_hw.ipynb": "j_doe",
        f"Lab_1_k_doe_{TIME}_hw.ipynb": "k_doe",
    },
    "Brightspace": {
        "131-805 - J Doe - Mar 1, 2026 930 AM - hw - mine.ipynb": "J Doe (131)",
        "131-805 - J Doe - Mar 2, 2026 1205 PM - hw.ipynb": "J Doe (131)",
        "132-805 - J Doe - 1 March 2026 09_30/hw.ipynb": "J Doe (132)",
        "133-805 - K Roe-Poe- Mar 1, 2026 930 AM - hw.ipynb": "K Roe-Poe",
    },
}


@pytest.mark.parametrize("scheme", DOWNLOADS)
@pytest.mark.parametrize("zip_it", [False, True])
def test_a_download_is_recognised_among_strays(sort, scheme, zip_it):
    files = dict.fromkeys(DOWNLOADS[scheme], SOLVED) | {"index.html": "", "stray.ipynb": BLANK}
    sorting = sort({"down/load.zip": zipped(files)} if zip_it else files)
    owners = list(DOWNLOADS[scheme].values())
    expected = {name: owners.count(name) for name in owners} | {"stray": 1}
    assert {student.name: len(student.files) for student in sorting.students} == expected
    assert not any(student.doubts for student in sorting.students)
    assert "index.html belongs to no student" in sorting.notes[0]


def test_blackboards_receipts_join_a_students_assignments(sort):
    files = {f"Lab {n}_j_doe_{TIME}.txt": "Name: J Doe (j_doe)\n" for n in (1, 2)}
    files |= {f"Lab 1_j_doe_{TIME}_a.ipynb": SOLVED, f"Lab 2_j_doe_{TIME}_b.ipynb": LESSON_4}
    assert [(s.name, len(s.files)) for s in sort(files).students] == [("j_doe", 2)]


@pytest.mark.parametrize(
    "files",
    [
        one_solved("Lab 1/alice/a.ipynb", "Lab 1/bob/a.ipynb"),
        one_solved("x/y/Lab 1/alice.ipynb", "x/y/Lab 1/bob.ipynb") | {"readme.txt": ""},
        one_solved("A/alice/a.ipynb", "B/bob/a.ipynb", "B/carol/work/a.ipynb"),
        one_solved("A/alice.ipynb", "A/bob.ipynb", "B/carol.ipynb", "B/dan.ipynb"),
        one_solved("A/alice_101_1_a.ipynb", "A/bob_102_2_a.ipynb", "B/carol_103_3_a.ipynb"),
        {"Lab 1/alice/a.ipynb": SOLVED, "Lab 1/bob/a.ipynb": SOLVED},
        {"stat_101_1_all.zip": zipped(one_solved("alice_101_1_a.ipynb", "bob_102_2_a.ipynb"))},
        {"alice_101_1_hw/a.ipynb": SOLVED, "bob_102_2_a.ipynb": BLANK},
        {"alice/hw_101_1_a.ipynb": SOLVED, "bob/a.ipynb": BLANK},
        {"alice.zip": zipped({"bob/a.ipynb": BLANK}), "bob/a.ipynb": BLANK},
        {"Lab 1/alice/a.ipynb": SOLVED, "Lab 1/bob/a.ipynb": LESSON_4},
        {"alice/hw_101_1_a.ipynb": SOLVED, "bob/hw_101_2_a.ipynb": LESSON_4},
        {"all.zip": zipped({f"x/{n}.zip": zipped({"a.ipynb": BLANK}) for n in ["alice", "bob"]})},
        {
            "alice.zip": zipped({"a.ipynb": BLANK}),
            **one_solved("bob/a.ipynb"),
            "alice/a.ipynb": BLANK,
        },
    ],
)
def test_wrappers_and_sections_are_looked_through(sort, files):
    found = copies(sort(files))
    assert len(found) >= 2
    assert found == dict.fromkeys(["alice", "bob", "carol", "dan"][: len(found)], 1)


@pytest.mark.parametrize(
    "files",
    [
        one_solved("alice.ipynb", "Alice .ipynb"),
        one_solved("alice.ipynb", "alice.ipynb.json"),
        one_solved("alice.ipynb", "alice (1).ipynb"),
        one_solved("alice.ipynb", "alice/a.ipynb"),
        {"alice.ipynb": SOLVED, "ALICE.zip": zipped({"a.ipynb": BLANK})},
        {"alice/a.ipynb": SOLVED, "alice.zip": zipped({"a.ipynb": BLANK})},
        one_solved("A/Al_1_assignsubmission_file/a.ipynb", "B/Al_2_assignsubmission_file/a.ipynb"),
    ],
)
def test_near_namesakes_are_kept_apart_with_a_note(sort, files):
    said = notes(sort(files))
    assert len(said) == 2 and all("may be the same person" in note for note in said.values())


@pytest.mark.parametrize("pair", [("a.ipynb", "a (1).ipynb"), ("c/a.ipynb", "d/a.ipynb")])
def test_copies_in_one_folder_of_many_raise_a_question_that_can_be_answered(sort, pair):
    files = one_solved(*(f"x/late/{name}" for name in pair), "x/al/a.ipynb", "x/bo/a.ipynb")
    with pytest.raises(UserError, match='(?s)--one-student "x/late".*--several-students "x/late"'):
        sort(files)
    assert copies(sort(files, one=["x/late"])) == {"al": 1, "bo": 1, "late": 2}
    assert list(copies(sort(files, several=["x/late"])).values()) == [1] * 4
    with pytest.raises(UserError, match="no folder or zip called late"):
        sort(files, one=["late"])


@pytest.mark.parametrize(
    "files",
    [
        one_solved(f"{ONE}.ipynb", f"{ONE}-Copy1.ipynb"),
        one_solved(f"{ONE}.ipynb", "old.ipynb", "backup/a.ipynb") | {"reference/a.ipynb": "{}"},
    ],
)
@pytest.mark.parametrize("inside", ["", "class/"])
def test_a_learners_own_folder_is_one_student(sort, files, inside):
    assert copies(sort({inside + name: file for name, file in files.items()})) == {
        "class": len(files)
    }


@pytest.mark.parametrize(
    "files, folder",
    [
        ({"A/a.ipynb": SOLVED, "A/b.ipynb": BLANK, "B/c.ipynb": BLANK, "B/d.ipynb": LESSON_4}, "B"),
        (one_solved(f"{ONE}.ipynb", "a/a.ipynb", "b/a.ipynb") | {"reference/a.ipynb": "{}"}, "."),
    ],
)
def test_other_folders_that_could_be_several_people_are_asked_about(sort, files, folder):
    with pytest.raises(UserError, match=f'--several-students.* "{folder}"'):
        sort(files)


def test_rows_from_what_may_be_one_students_folder_say_where_they_were(sort):
    files = one_solved("al/draft/a.ipynb", "al/final/a.ipynb", "bo/work/a.ipynb")
    assert notes(sort(files))["final"] == "one of those in al"
    assert copies(sort(files, one=["al"])) == {"al": 2, "bo": 1}


def test_every_file_is_used_or_named(sort, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_INNER_ZIP_MEGABYTES", 1)
    locked = bytearray(zipped({"locked.ipynb": SOLVED}))
    locked[locked.index(b"PK\1\2") + 8] |= 1
    nested = SOLVED
    for name in ["deep.ipynb", *["z.zip"] * 4]:
        nested = zipped({name: nested})
    files = {
        "a.ipynb": SOLVED,
        "essay.pdf": "",
        "work.7z": "",
        "scratch.ipynb": '{"cells": []}',
        "torn.zip": zipped({"b.ipynb": SOLVED})[:-30],
        "locked.zip": bytes(locked),
        "unsafe.zip": zipped({"../../out.ipynb": SOLVED, "/abs.py": ""}),
        "outer.zip": zipped({"big.zip": zipped({"zeros": bytes(2**21)})}),
        "nested.zip": nested,
        ".ipynb_checkpoints/a-checkpoint.ipynb": BLANK,
    }
    said = notes(sort({f"alice/{name}": file for name, file in files.items()}))["alice"]
    for words in [
        "no answers found in essay.pdf, scratch.ipynb, work.7z",
        "torn.zip is a corrupt zip",
        "locked.ipynb is encrypted",
        "out.ipynb has an unsafe name",
        "abs.py has an unsafe name",
        "big.zip unpacks to more than 1 MB",
        "z.zip is a zip inside 4 others",
    ]:
        assert words in said
    assert "checkpoint" not in said


@pytest.mark.parametrize("size", [2, 3, 30])
def test_one_stray_lesson_does_not_count_and_is_named(sort, size):
    sorting = sort({f"s{n}/a.ipynb": SOLVED for n in range(size)} | {"s0/b.ipynb": LESSON_4})
    lessons, reason = lessons_set(sorting.students)
    assert lessons == {"01"} and f"Not counted: lesson 04 (handed in by 1 of {size})" in reason
    assert notes(sorting)["s0"] == "lesson 04 not counted: b.ipynb"


def test_a_lesson_that_one_student_forgot_still_counts(sort):
    files = {f"{name}/a.ipynb": SOLVED for name in "xyz"}
    sorting = sort(files | {"x/b.ipynb": LESSON_4, "y/b.ipynb": LESSON_4})
    assert lessons_set(sorting.students)[0] == {"01", "04"}


def test_a_corrupt_download_is_refused(tmp_path, capsys):
    lay_out(tmp_path, {"all.zip": "<html>"})
    assert main(["grade", str(tmp_path / "all.zip"), "--unconfined"]) == 1
    assert "all.zip is a corrupt zip" in capsys.readouterr().err
