"""Backups, interruptions, look-up pages, and the files that must be left alone."""

import json
import os
import shutil
from itertools import count
from pathlib import Path

import pytest

from course_tools.cli import main
from course_tools.updating import pages
from tests.running import LESSONS
from tests.updating.conftest import NAME, code, prose


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_ordinary_work_is_neither_touched_nor_mentioned(course):
    course.release(code("a", "..."))
    course.work(code("a", "answer", ran=True), prose("x", "note"))
    before = files(course.folder)
    assert course.start() == "" and files(course.folder) == before


def test_every_update_keeps_the_file_as_it_was_and_its_date(course):
    course.release(code("a", "1"))
    os.utime(course.copy, (1e9, 1e9))
    earlier = set()
    for source in "234":
        earlier.add(course.copy.read_bytes())
        assert course.release(code("a", source)).startswith(f"Updated {NAME}.")
    assert set(files(course.folder / ".backups").values()) == earlier
    assert course.copy.stat().st_mtime == 1e9


def test_stopping_at_any_write_loses_nothing_and_the_next_start_finishes(course, monkeypatch):
    replace = Path.replace
    for stop in count():
        shutil.rmtree(course.folder, ignore_errors=True)
        course.release(code("a", "old = 1"))
        course.work(code("a", "old = 1"), code("x", "old", ran=True))
        before, writes = course.copy.read_bytes(), count()

        def killed(draft, path, writes=writes, stop=stop):
            if next(writes) == stop:
                raise KeyboardInterrupt
            return replace(draft, path)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", killed)
            patch.setattr(Path, "unlink", lambda *_, **__: None)  # nothing tidies up after a kill
            try:
                course.release(code("a", "new = 1"))
                break
            except KeyboardInterrupt:
                assert course.copy.read_bytes() == before
        course.start()
        assert course.sources() == ["new = 1", "old", "!"]
    assert stop == 3  # the spare, the backup and the notebook


def test_a_save_during_the_update_is_not_overwritten(course, monkeypatch):
    course.release(code("a", "1"))
    monkeypatch.setattr(
        "course_tools.updating.copies.Folder._back_up", lambda *_: course.work(code("a", "typed"))
    )
    assert "was being saved" in course.release(code("a", "2"))
    assert course.sources() == ["typed"]


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda text: "", "cannot be read"),
        (lambda text: text[:-40], "cannot be read"),
        (lambda text: "[]", "cannot be read"),
        (lambda text: text.replace('"cell_type"', '"kind"'), "cannot be read"),
        (lambda text: '{"cells": [], "metadata": {}}', "is not a copy"),
        (lambda text: text.replace('"format": 2', '"format": 3'), "later release"),
        (lambda text: text.replace(NAME, "02_other.ipynb"), "is a copy of 02_other.ipynb"),
    ],
)
def test_a_file_that_is_no_copy_of_ours_is_named_and_left(course, spoil, reason):
    course.release(code("a", "1"))
    course.copy.write_text(spoil(course.copy.read_text()))
    before = files(course.folder)
    said = course.release(code("a", "2"))
    assert NAME in said and reason in said and files(course.folder) == before


def test_a_copy_saved_by_another_editor_is_updated_whole(course):
    course.release(code("a", "1"), prose("b", "text"))
    notebook = json.loads(course.copy.read_bytes()) | {"nbformat_minor": 0}
    notebook["cells"].append(prose("x", "é \ud83d"))
    notebook["metadata"]["colab"] = {"name": "mine"}
    for cell in notebook["cells"]:
        del cell["id"]
    course.copy.write_text(json.dumps(notebook, indent=2), encoding="utf-8-sig", newline="\r\n")
    course.release(code("a", "2"), prose("b", "text"))
    assert course.sources() == ["2", "text", "é \ud83d"]
    assert json.loads(course.copy.read_bytes())["metadata"]["colab"] == {"name": "mine"}


def test_look_up_pages_follow_the_course_unless_edited(course, tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "DOCS", tmp_path)
    (tmp_path / "one.md").write_text("[on](two.md)")
    (tmp_path / "two.md").write_text("old")
    course.release(prose("a", "[see](../docs/one.md#part)"))
    assert course.sources() == ["[see](reference/one.md#part)"]
    one, two = (course.folder / "reference" / name for name in ["one.md", "two.md"])
    one.write_text(one.read_text() + "my note")
    assert course.start() == ""

    (tmp_path / "one.md").write_text("[onward](two.md)")
    (tmp_path / "two.md").write_text("new")
    said = course.start()
    assert "my note" in one.read_text() and two.read_text().startswith("new")
    assert "Updated reference/two.md" in said and "Left alone: reference/one.md" in said


@pytest.mark.parametrize("first", [0, 1])
def test_solutions_and_a_learners_copies_never_replace_each_other(first, tmp_path, capsys):
    commands = [["start", str(tmp_path), "--no-launch"], ["solutions", str(tmp_path)]]
    main(commands[first])
    before = files(tmp_path)
    main(commands[1 - first])
    assert files(tmp_path) == before
    assert f"Left alone: {len(LESSONS)} lessons" in capsys.readouterr().out


def test_a_damaged_original_does_not_stop_the_start(course):
    course.release(code("a", "1"))
    course.lesson.write_text("<<<<<<< HEAD")
    assert "damaged original" in course.start() and course.sources() == ["1"]


def test_an_instructors_lesson_needs_no_cell_ids(course):
    for text in ["old", "new"]:
        course.release({"cell_type": "markdown", "source": text, "metadata": {}})
    assert course.sources() == ["new"]


def test_the_originals_are_never_taken_for_copies(course, capsys):
    course.release(code("a", "1"))
    assert main(["start", str(course.lesson.parent), "--no-launch"]) == 1
    assert "own lessons" in capsys.readouterr().err


def test_a_link_to_a_page_that_is_gone_does_not_stop_the_start(course):
    assert course.release(prose("a", "[see](../docs/no-such-page.md)")).startswith("Added")
