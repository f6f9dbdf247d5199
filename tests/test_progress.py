"""Progress, as read from saved notebooks by a kernel that has checked nothing."""

import os
import shutil

import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_output

import helpers
from course_tools import bookmark, notebooks, structure
from course_tools.cli import main
from helpers import key
from helpers.checking import exercises, progress
from helpers.paths import lesson_of
from tests.running import LESSONS

FIRST = LESSONS["01"].name


@pytest.fixture
def folder(tmp_path, monkeypatch):
    main(["start", str(tmp_path), "--no-launch"])
    monkeypatch.setattr(progress, "STARTED_IN", tmp_path)
    monkeypatch.setattr(exercises, "statuses", {})
    monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / FIRST))
    return tmp_path


@pytest.fixture
def save(folder, capsys):
    """Check an answer, save its card in its notebook, and restart the kernel."""
    clock = iter(range(10**9, 2 * 10**9, 60))

    def save(id, answer=None, run=True):
        path = folder / LESSONS[lesson_of(id)].name
        notebook = notebooks.read(path)
        (cell,) = [c for c in notebooks.code_cells(notebook) if structure.ids(c.source) == [id]]
        cell.source += "\n# mine"
        if run:
            capsys.readouterr()
            helpers.check(id, answer or key.find(id, key.Exercise).solution)
            cell.outputs = [new_output("display_data", {"text/plain": capsys.readouterr().out})]
            cell.execution_count = 1
        notebooks.write(notebook, path)
        os.utime(path, (now := next(clock), now))
        exercises.statuses.clear()

    return save


@pytest.fixture
def shown(capsys):
    def shown(*scope):
        capsys.readouterr()
        helpers.progress(*scope)
        return " ".join(capsys.readouterr().out.split())

    return shown


def test_it_survives_a_restart(save, shown):
    save("01/mae")
    save("01/rmse", lambda y, y_hat: np.mean(y))
    save("01/r-squared", run=False)
    text = shown()
    for expected in ["1 of 10 right", "mae ✓", "rmse ✗", "r-squared ◐", "leave-one-out ○"]:
        assert expected in text


def test_a_new_check_outranks_the_saved_one(save, shown):
    save("01/mae")
    save("01/rmse")
    helpers.check("01/rmse", lambda y, y_hat: np.mean(y))
    assert "mae ✓" in shown() and "rmse ✗" in shown()


@pytest.mark.parametrize("in_jupyterlab", [True, False])
def test_it_travels_with_a_download(folder, save, shown, monkeypatch, in_jupyterlab):
    save("01/mae")
    (elsewhere := folder / "elsewhere").mkdir()
    shutil.move(folder / FIRST, elsewhere / "mine (1).ipynb")
    (elsewhere / "broken.ipynb").write_text("{")
    monkeypatch.setattr(progress, "STARTED_IN", elsewhere)
    monkeypatch.setenv("JPY_SESSION_NAME", "mine (1).ipynb" * in_jupyterlab)
    assert "1 of 10" in shown()


def test_a_fresh_copy_starts_afresh_but_the_course_remembers(folder, save, shown):
    save("01/mae")
    (folder / FIRST).rename(folder / "first try.ipynb")
    main(["start", str(folder), "--no-launch"])
    assert "0 of 10 right" in shown() and f"({FIRST}) | 1 of 10 | ◐ begun" in shown("course")


def test_the_course_shows_what_is_done_begun_and_next(folder, save, shown):
    assert "**Next:** [0 · Start here]" in shown("course")
    assert bookmark.last_worked_in(folder) == LESSONS["00"].name
    save("09/piece-slopes")
    save("00/centre")
    text = shown("course")
    assert "**Next:** [0b · " in text and "| 1 of 1 | ✓ done" in text
    assert text.count("◐ begun") == 1 and text.count("○ not started") == len(LESSONS) - 2
    save("09/own-knots")
    assert f"({LESSONS['09'].name}), exercise `09/truncated-powers`" in shown("course")
    assert bookmark.last_worked_in(folder) == LESSONS["09"].name


def test_a_labs_findings_count(save, shown):
    save("01/lab-temperature", 25.3)
    save("01/lab-miss", 4.8)
    text = shown()
    for expected in ["1 of 10 right", "lab-temperature ✓", "lab-miss ✗", "lab-niveus ○"]:
        assert expected in text


def test_a_lesson_is_done_without_going_further(save, shown):
    for exercise in key.entries("17", key.Exercise):
        assert "✓ done" not in shown("course")
        save(exercise.id)
        if exercise.id == "17/boost":
            break
    assert "| 4 of 5 | ✓ done" in shown("course")
    helpers.check("17/duality-gap", ...)
    assert "17/duality-gap ○ not started (going further)" in shown()


def test_a_lesson_is_not_done_without_its_lab(save, shown):
    for exercise in key.entries("02", key.Exercise):
        save(exercise.id)
    assert "exercise `02/lab-element`" in shown("course")


def test_an_unknown_scope_names_the_choices():
    with pytest.raises(ValueError, match='"course"'):
        helpers.progress("everything")


def test_an_old_scratch_check_does_not_undo_a_right_answer_and_an_error_is_not_yet(
    folder, save, shown
):
    save("01/rmse")
    notebook = notebooks.read(folder / FIRST)
    wrong = new_output("display_data", {"text/plain": '✗ Not yet. helpers.hint("01/rmse")'})
    error = new_output("error", ename="SyntaxError", evalue="", traceback=[])
    notebook.cells += [
        new_code_cell('helpers.check("01/rmse", abs)', outputs=[wrong], execution_count=7),
        new_code_cell('helpers.check("01/mae", ', outputs=[error], execution_count=8),
    ]
    notebooks.write(notebook, folder / FIRST)
    assert "rmse ✓" in shown() and "mae ✗" in shown()
