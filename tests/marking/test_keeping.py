"""No edit, and no finished marking, is lost to another run or to an interruption."""

import csv
import io
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from course_tools.cli import main
from course_tools.marking import runners
from course_tools.marking.marks import Mark
from tests.marking.common import BLANK, RIGHT, SOLVED, grade, lay_out, notebook, read, rmse, totals


@pytest.fixture
def ran(monkeypatch):
    """In place of a runner, which is not what is tested here: the jobs that it was given."""
    jobs = []

    def mark(self, job, limits):
        jobs.append(job)
        return Mark("right" if RIGHT.encode() in job else "todo")

    monkeypatch.setattr(runners.Unconfined, "mark", mark)
    return jobs


@pytest.fixture
def folder(tmp_path, ran):
    return lay_out(
        tmp_path / "class", {"007.ipynb": BLANK, "Łucja.ipynb": BLANK, "c.ipynb": SOLVED}
    )


def again(folder):
    return grade(folder, "--unconfined")


def save(table, rows, separator=",", encoding="utf-8"):
    text = io.StringIO()
    writer = csv.DictWriter(text, {c: None for row in rows for c in row}, delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    table.write_bytes(text.getvalue().encode(encoding, errors="replace"))


def kept(folder):
    return [path.read_bytes() for path in folder.parent.rglob("*") if path.is_file()]


@pytest.mark.parametrize("form", [(",", "utf-8"), (";", "cp1252"), ("\t", "utf-16")])
def test_edits_to_the_table_outlast_every_run(folder, form):
    rows, table = again(folder), folder.parent / "grades.csv"
    rows["007"] |= {"student": "7", "01/rmse": "0,5", "essay": "B; good"}
    rows["Łucja"] |= {"notes": "was ill", "01/mae": "1", "total": "1"}
    rows["c"]["total"] = "4"
    save(table, [*rows.values(), {"student": "on paper", "total": "3"}], *form)
    edited = table.read_bytes()
    lay_out(folder, {"Łucja.ipynb": SOLVED})
    for _ in range(3):
        rows = again(folder)
        found = {name: row["total"] for name, row in rows.items()}
        assert found == {"007": "0.5", "c": "4", "Łucja": "2", "on paper": "3"}
        assert (rows["007"]["01/rmse"], rows["007"]["essay"]) == ("0,5", "B; good")
        assert rows["Łucja"]["notes"] == "was ill; 01/mae: edited by hand, from 0"
        assert edited in kept(folder)


def test_a_table_with_no_record_is_kept_but_its_old_marks_are_not_taken_for_edits(folder, capsys):
    table = folder.parent / "grades.csv"
    save(table, [{"student": "c", "01/rmse": "0", "essay": "A", "total": "0"}])
    old = table.read_bytes()
    row = again(folder)["c"]
    assert (row["total"], row["essay"]) == ("1", "A")
    assert "grades.csv.bak" in capsys.readouterr().out
    again(folder)
    assert old in kept(folder)


def test_an_added_row_keeps_its_marks_when_the_work_turns_up(folder):
    save(folder.parent / "grades.csv", [*again(folder).values(), {"student": "d", "01/mae": "1"}])
    again(folder)
    assert totals(again(lay_out(folder, {"d.ipynb": SOLVED})))["d"] == 2


def test_edits_are_not_carried_to_another_lesson(folder):
    rows = again(folder)
    save(folder.parent / "grades.csv", [row | {"total": "9"} for row in rows.values()])
    assert set(totals(grade(folder, "--unconfined", "--lessons", "4")).values()) == {0}


def test_feedback_holds_this_class_and_nothing_is_destroyed(folder):
    again(folder)
    feedback = folder.parent / "grades_feedback"
    for page in feedback.iterdir():
        page.write_bytes(page.read_bytes() + b"See me. " + page.name.encode())
    lay_out(feedback, {"rubric.html": "mine"})
    edited = {page.name: page.read_bytes() for page in feedback.iterdir()}
    (folder / "007.ipynb").unlink()
    lay_out(folder, {"Łucja.ipynb": SOLVED})
    for _ in range(2):
        again(folder)
        now = {page.name: page.read_bytes() for page in feedback.iterdir()}
        assert set(now) == set(edited) - {"007.html"}
        assert {name for name in now if now[name] == edited[name]} == {"c.html", "rubric.html"}
        assert set(edited.values()) <= set(kept(folder))


def test_a_second_run_marks_only_what_is_new_and_never_its_own_output(folder, ran):
    command = ["grade", str(folder), "--out", str(folder / "grades.csv"), "--unconfined"]
    for name in "def":
        ran.clear()
        lay_out(folder, {f"{name}.ipynb": notebook(rmse(f"# {name}", RIGHT))})
        assert main(command) == 0
    assert len(ran) == 1 and set(read(folder / "grades.csv")) == {"007", "Łucja", *"cdef"}


def test_a_locked_table_does_not_lose_the_run(folder, monkeypatch, capsys):
    again(folder)
    table, replace = folder.parent / "grades.csv", Path.replace

    def as_on_windows(self, target):
        if target == table:
            raise PermissionError
        return replace(self, target)

    lay_out(folder, {"007.ipynb": SOLVED})
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        assert main(["grade", str(folder), "--out", str(table), "--unconfined"]) == 1
    assert "grades_new.csv" in capsys.readouterr().out
    assert read(table.with_name("grades_new.csv")) == again(folder)
    assert totals(read(table))["007"] == 1


def test_an_interrupted_run_leaves_an_earlier_table_alone(folder, monkeypatch):
    rows, table = again(folder), folder.parent / "grades.csv"
    shutil.rmtree(folder.parent / ".grades_record")

    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(runners.Unconfined, "mark", interrupted)
    assert main(["grade", str(folder), "--out", str(table), "--unconfined"]) == 130
    assert read(table) == rows
    assert {row["total"] for row in read(table.with_name("grades_partial.csv")).values()} == {""}


def test_ctrl_c_gives_a_message_and_the_marks_so_far(confined, tmp_path):
    files = {"a.ipynb": SOLVED, "b.ipynb": notebook(rmse("while True: pass"))}
    folder, table = lay_out(tmp_path / "class", files), tmp_path / "grades.csv"
    command = [sys.executable, "-m", "course_tools", "grade", folder, "--out", table]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    environment = os.environ | {"TQDM_MININTERVAL": "0", "TQDM_MINITERS": "1"}
    with subprocess.Popen(
        [*command, "--timeout", "100"], start_new_session=True, env=environment, **pipes
    ) as marking:
        progress = ""
        while "19/20" not in progress and marking.poll() is None:
            progress += marking.stderr.read(1)
        os.killpg(marking.pid, signal.SIGINT)  # as a terminal does
        said, errors = marking.communicate(timeout=60)
    assert marking.returncode == 130 and "Traceback" not in errors
    assert "1 of 2 students are fully marked" in said
    rows = read(table)
    assert (rows["a"]["total"], rows["b"]["01/rmse"], rows["b"]["total"]) == ("1", "", "")
    lay_out(folder, {"b.ipynb": SOLVED})
    assert totals(grade(folder)) == {"a": 1, "b": 1}
