"""Each way of installing the course, for real, in a path with spaces and accents."""

import shutil
import subprocess
import sys
import time

import pytest

from tests.environments import checkout, run, virtual
from tests.running import LESSONS

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="written for a POSIX environment's layout"),
]

# Without the last two, Python would quietly switch from the C locale to UTF-8.
NOT_UTF8 = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


@pytest.fixture
def home(tmp_path):
    yield tmp_path / "cours d'été"
    shutil.rmtree(tmp_path)  # an environment takes over a gigabyte


def test_start_py_recovers_from_being_killed_and_then_needs_no_index(home):
    clone = checkout(home)
    with subprocess.Popen(
        [sys.executable, clone / "start.py", "--no-launch"],
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    ) as first:
        while first.poll() is None and not list(clone.glob(".venv/lib/*/site-packages/numpy")):
            time.sleep(0.1)
        assert first.poll() is None
        run("bash", "-c", f"kill -KILL -- -{first.pid}")

    assert "Installing" in run(sys.executable, clone / "start.py", "--no-launch", **NOT_UTF8)
    lesson = f"notebooks/{LESSONS['01'].name}"
    command = [sys.executable, clone / "start.py", "test", "-q", lesson]
    report = run(*command, PIP_NO_INDEX="1", **NOT_UTF8)
    assert "Installing" not in report and " passed" in report


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_course_runs_away_from_its_checkout(source, home):
    clone = checkout(home.with_name("clone"))
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", clone / "dist", clone)
        (package,) = (clone / "dist").glob("*.whl")
    else:
        run("git", "init", "--quiet", cwd=clone)
        run("git", "add", ".", cwd=clone)
        run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-qm", "test", cwd=clone)
        package = f"git+{clone.as_uri()}"
    scripts = virtual(home / "environment", package)
    shutil.rmtree(clone)

    course = scripts / "regression-course"
    run(course, "start", "leçons", "--no-launch", cwd=home, **NOT_UTF8)
    assert len(list(home.glob("leçons/*.ipynb"))) == len(LESSONS)
    run(course, "solutions", "corrigés", cwd=home, **NOT_UTF8)
    solved = home / "corrigés" / LESSONS["01"].name
    run(course, "refresh", solved, home / "leçons" / LESSONS["19"].name, cwd=home, **NOT_UTF8)
    assert "Lesson 01: 6 of 6 right" in solved.read_text(encoding="utf-8")
