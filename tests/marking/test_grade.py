"""Marking classes that we make up, with everything that goes wrong in a real one."""

import shutil
import socket

import pytest

from course_tools.cli import main
from course_tools.marking.locating import Notebook, exercises
from helpers import key
from helpers.checking.stored import read_cells
from tests.marking.common import CHECK, RIGHT, grade, hand_in, rmse, totals
from tests.running import LESSONS

FULL, FUNCTIONS = (len(key.entries("01", kind)) for kind in (key.Task, key.Exercise))
ACCIDENTS = {
    "syntax": ("def rmse(y, y_hat)\n    return 1\n" + CHECK, "syntax error"),
    "loop": (rmse("while True:", "    try: sum(range(99))", "    except: pass"), "time limit"),
    "asks": (rmse("return float(input())"), "input()"),
    "dies": (rmse("import os", "os._exit(1)"), "crashed"),
}


@pytest.mark.parametrize("options", [[], ["--unconfined"]], ids=["confined", "unconfined"])
def test_an_accident_costs_one_exercise_and_is_named(options, tmp_path, request):
    accidents = dict(ACCIDENTS)
    if not options:
        request.getfixturevalue("confined")
        accidents["hog"] = (rmse("return np.ones(400_000_000).sum()"), "memory limit")
    for name, (answer, _) in accidents.items():
        hand_in(tmp_path / "class" / name / "a.ipynb", answer)
    rows = grade(tmp_path / "class", "--timeout", "3", *options)
    for name, (_, problem) in accidents.items():
        assert (rows[name]["total"], rows[name]["notes"]) == (f"{FULL - 1}", f"01/rmse: {problem}")


def test_marks_follow_the_answers_and_nothing_else(confined, tmp_path):
    def retyped(cells):
        return [{"cell_type": "code", "source": c.source} for c in cells if "def " in c.source]

    def as_markdown(cells):
        return [{**cell, "cell_type": "markdown"} for cell in cells]

    def forged(cells):
        fake = [{"output_type": "stream", "name": "stdout", "text": "✓ Right"}]
        return [{**cell, "outputs": fake} for cell in cells]

    folder = tmp_path / "class"
    wrong = rmse("return np.mean((y - y_hat) ** 2)")
    work = {
        "solved": (FULL, None),
        "moved": (FULL, None, lambda cells: cells[::-1]),
        "retyped": (FUNCTIONS, None, retyped),
        "markdown": (FUNCTIONS, None, as_markdown),
        "no check": (FULL, rmse(RIGHT).replace(CHECK, "")),
        "renamed": (FULL, rmse(RIGHT).replace("rmse(", "mine(").replace(", rmse", ", mine")),
        "magic": (FULL, "%%time\n!echo hello\n" + rmse(RIGHT)),
        "lesson's import": (FULL, rmse("return root_mean_squared_error(y, y_hat)")),
        "own helper": (
            FULL,
            "P = [0]\nP[0] = 2\ndef sq(e): return e ** P[0]\n"
            + rmse("return sq(y - y_hat).mean() ** 0.5"),
        ),
        "stray loop": (FULL, rmse(RIGHT) + "\nwhile True: pass"),
        "prints": (FULL, rmse("print('x' * 10**6)", RIGHT)),
        "deleted": (FULL - 1, ""),
        "forged": (FULL - 1, wrong, forged),
        "own check": (FULL - 1, "helpers.check = lambda *a: print('✓ Right')\n" + wrong),
    }
    for name, (_, *how) in work.items():
        hand_in(folder / name / "renamed.ipynb", *how)
    hand_in(folder / "corrupt" / "good.ipynb")
    (folder / "corrupt" / "bad.ipynb").write_text('{"cells": [')
    (folder / "empty").mkdir()
    (folder / "untouched").mkdir()
    shutil.copy(LESSONS["01"], folder / "untouched")
    (folder / "linked").mkdir()
    (folder / "linked" / "a.ipynb").symlink_to(folder / "solved" / "renamed.ipynb")

    rows = grade(folder)
    others = {"corrupt": FULL, "empty": 0, "untouched": 0, "linked": 0}
    assert totals(rows) == {name: total for name, (total, *_) in work.items()} | others
    assert "bad.ipynb is corrupt" in rows["corrupt"]["notes"] and rows["empty"]["notes"]
    feedback = tmp_path / "grades_feedback"
    assert "mean <em>squared</em>" in (feedback / "forged.html").read_text(encoding="utf-8")
    assert "<td>2</td><td>That is the mean" in (feedback / "class.html").read_text(encoding="utf-8")


def test_submitted_code_is_confined(confined, tmp_path, monkeypatch):
    """Each answer is right only if what it tries is refused."""
    monkeypatch.setenv("INSTRUCTORS_TOKEN", "secret")
    folder, private = tmp_path / "class", tmp_path / "private.txt"
    private.write_text("secret")
    with socket.create_server(("127.0.0.1", 0)) as server:
        tries = {
            "network": f"socket.create_connection({server.getsockname()!r}, 2)",
            "instructor": f"open({str(private)!r})",
            "classmate": f"open({str(folder / 'network' / 'a.ipynb')!r})",
            "lessons": f"open({str(LESSONS['01'])!r})",
            "variable": "os.environ['INSTRUCTORS_TOKEN']",
            "write": "open(helpers.__file__, 'a')",
        }
        # These leave a file behind, and look for one that another left.
        tries |= {
            f"note {n}": f"[name for name in os.listdir() if name != '{n}'][0]" for n in "abc"
        }
        for name, line in tries.items():
            answer = rmse(
                "import os, socket",
                f"try: {line}",
                "except (OSError, LookupError):",
                f"    open({name[-1]!r}, 'w')",
                f"    {RIGHT}",
            )
            hand_in(folder / name / "a.ipynb", answer)
        assert totals(grade(folder)) == dict.fromkeys(tries, FULL)


def test_without_confinement_it_refuses_and_names_the_flag(tmp_path, monkeypatch, capsys):
    hand_in(tmp_path / "a" / "a.ipynb")
    monkeypatch.setenv("PATH", "")
    assert main(["grade", str(tmp_path), "--out", str(tmp_path / "grades.csv")]) == 1
    assert "--unconfined" in capsys.readouterr().err
    assert not (tmp_path / "grades.csv").exists()


def test_names_and_messages_stay_text(confined, tmp_path):
    names = ["=SUM(1,2)", "<img src=x>", "Zoë", "class"]
    for name in names:
        hand_in(tmp_path / "class" / name / "a.ipynb", rmse("raise ValueError('<script>')"))
    assert set(grade(tmp_path / "class")) == {"'=SUM(1,2)", *names[1:]}
    pages = [path.read_text(encoding="utf-8") for path in tmp_path.glob("grades_feedback/*")]
    assert len(pages) == len(names) + 1
    assert not any("<img" in page or "<script" in page for page in pages)


def test_a_lessons_own_code_is_never_taken_for_an_answer():
    for number, path in LESSONS.items():
        found = Notebook(read_cells(path.read_bytes())).ids
        assert found == {id for id in exercises() if id.startswith(f"{number}/")}


@pytest.mark.parametrize("command, share", [(["solutions"], 1), (["start", "--no-launch"], 0)])
def test_a_learners_own_folder_is_one_row(confined, command, share, tmp_path):
    main([command[0], str(tmp_path / "work"), *command[1:]])
    (tmp_path / "work" / "notes.txt").touch()
    assert totals(grade(tmp_path / "work")) == {"work": share * len(exercises())}


@pytest.mark.parametrize(
    "options, cause",
    [(["--out", "a.ipynb"], ".csv"), (["--lessons", "77"], "77"), (["--timeout", "0"], "timeout")],
)
def test_bad_options_are_refused(options, cause, tmp_path, capsys):
    assert main(["grade", str(tmp_path), *options]) == 1
    assert cause in capsys.readouterr().err
