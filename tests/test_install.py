"""Each way of installing the course, for real, in a path with spaces and accents."""

import csv
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from bootstrap.machines import LONGEST_INSTALLED_PATH
from bootstrap.packages import TORCH_INDEX
from tests import commands, indexes
from tests.environments import NOT_UTF8, ROOT, checkout, inherited, run
from tests.running import LESSONS

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="written for a POSIX environment's layout"),
]


@pytest.fixture
def home(tmp_path):
    yield tmp_path / "cours d'été"
    shutil.rmtree(tmp_path)  # an environment takes over a gigabyte


@pytest.fixture(scope="module")
def torch_index(tmp_path_factory):
    """The caller's index, or else a stand-in that holds whichever build pip finds here."""
    if index := inherited()["COURSE_TORCH_INDEX"]:
        yield index
        return
    folder = tmp_path_factory.mktemp("index")
    download = ["download", "--no-deps", "-c", ROOT / "constraints.txt", "-d", folder / "torch"]
    run(sys.executable, "-m", "pip", *download, "torch")
    with indexes.serve(folder) as (address, _):
        yield address
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def started(tmp_path_factory, torch_index):
    """A copy whose first start was killed while pip was writing, and whose second finished."""
    clone = checkout(tmp_path_factory.mktemp("started") / "cours d'été")
    command = [sys.executable, clone / "start.py", "--no-launch"]
    index = {"COURSE_TORCH_INDEX": torch_index}
    with subprocess.Popen(
        command, env=inherited() | index, stdout=subprocess.DEVNULL, start_new_session=True
    ) as first:
        while first.poll() is None and not list(clone.glob(".venv/lib/*/site-packages/numpy")):
            time.sleep(0.1)
        assert first.poll() is None
        os.killpg(first.pid, signal.SIGKILL)
    said = run(*command, **index, **NOT_UTF8)
    assert "Installing the course" in said and "3 GB" not in said
    yield clone
    shutil.rmtree(clone)


def test_after_a_killed_first_start_the_lessons_run_with_no_index(started):
    command = [sys.executable, started / "start.py", "test", "-q", "-n0"]
    report = run(*command, f"notebooks/{LESSONS['01'].name}", PIP_NO_INDEX="1", **NOT_UTF8)
    assert "in .venv" not in report and " passed" in report


def test_no_installed_path_is_longer_than_we_allow_for_on_windows(started):
    records = started.glob(".venv/lib/*/site-packages/*.dist-info/RECORD")
    lines = [r.read_text("utf-8") for r in records if not r.parent.name.startswith("torch-")]
    longest = max(len(row[0]) for row in csv.reader("".join(lines).splitlines()))
    assert longest <= LONGEST_INSTALLED_PATH  # test_machines.py reads Windows' own torch


@pytest.mark.parametrize("command", commands.single("test_install.py"))
def test_a_command_runs_after_start_py(command, started):
    # CONTRIBUTING.md says that its commands are in .venv/bin.
    scripts = Path(sys.executable).parent if "start.py" in command else started / ".venv/bin"
    fill = {"PACKAGE": "cycler", "largest-miss": "01/rmse"}
    commands.shell(command, cwd=started, scripts=scripts, fill=fill)
    where = "import helpers; print(helpers.__file__)"
    assert str(started / "helpers") in run(started / ".venv/bin/python", "-X", "utf8", "-Ic", where)


def test_an_installed_course_runs_away_from_its_checkout(home, torch_index):
    clone = checkout(home.with_name("clone"))
    run("git", "init", "--quiet", cwd=clone)
    run("git", "add", ".", cwd=clone)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-qm", "test", cwd=clone)
    run(sys.executable, "-m", "venv", home / "environment")
    scripts = home / "environment/bin"

    def shell(*lines):
        fill = {TORCH_INDEX: torch_index, "ADDRESS": clone.as_uri()}
        commands.shell(*lines, cwd=clone, scripts=scripts, fill=fill)

    *block, from_git = commands.section("set-up.md", "As a package")
    (on_colab,) = commands.section("set-up.md", "On Colab")
    shell(*block)
    for line in [f"ipython -c '{on_colab}'", from_git]:
        run(scripts / "python", "-m", "pip", "uninstall", "--yes", "regression-course")
        shell(line, "regression-course --help")
    shutil.rmtree(clone)

    course = scripts / "regression-course"
    run(course, "start", "leçons", "--no-launch", cwd=home, **NOT_UTF8)
    assert all((home / "leçons" / lesson.name).exists() for lesson in LESSONS.values())
    run(course, "solutions", "corrigés", cwd=home, **NOT_UTF8)
    solved = home / "corrigés" / LESSONS["01"].name
    run(course, "refresh", solved, home / "leçons" / LESSONS["19"].name, cwd=home, **NOT_UTF8)
    assert "Lesson 01: 10 of 10 right" in solved.read_text(encoding="utf-8")


def test_with_conda_and_then_the_advice_for_teachers(require, tmp_path):
    require(shutil.which("micromamba"), "needs micromamba")
    clone = checkout(tmp_path / "clone")
    micromamba = ['eval "$(micromamba shell hook --shell bash)"', 'conda() { micromamba "$@"; }']
    settings = {"CONDA_ENVS_DIRS": str(tmp_path), "MAMBA_ALWAYS_YES": "true"}
    commands.shell(*micromamba, *commands.section("set-up.md", "With conda"), cwd=clone, **settings)

    slides = [tmp_path / "regression-course/bin/regression-course", "slides", tmp_path / "slides"]
    refusal = subprocess.run(slides, capture_output=True, text=True).stderr
    commands.shell(refusal.partition("Run: ")[2], cwd=clone)
    lesson = clone / "notebooks" / LESSONS["01"].name
    lesson.write_text(lesson.read_text("utf-8").replace("penguin", "quokka"), "utf-8")
    run(*slides)
    assert any("quokka" in deck.read_text("utf-8") for deck in tmp_path.glob("slides/*.html"))
    shutil.rmtree(tmp_path)
