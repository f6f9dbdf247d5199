"""The Keras cells, unchanged, on real TensorFlow."""

import shutil
import sys
from pathlib import Path

import pytest

from course_tools import notebooks
from tests import commands
from tests.environments import checkout, run
from tests.running import LESSONS

pytestmark = pytest.mark.slow


def uses_keras(path):
    return any("import keras" in cell.source for cell in notebooks.code_cells(notebooks.read(path)))


def test_the_lessons_run_and_agree_on_tensorflow(require, tmp_path):
    require(sys.platform == "linux", "needs Linux")
    clone = checkout(tmp_path / "clone")
    steps = commands.section("set-up.md", "Keras on TensorFlow")
    commands.shell(*steps, cwd=clone, scripts=Path(sys.executable).parent)
    scripts = tmp_path / "tensorflow-venv/bin"
    run(scripts / "pip", "install", "-c", "constraints.txt", "-e", ".[test]", cwd=clone)

    def python(*arguments):
        return run(scripts / "python", *arguments, cwd=clone, KERAS_BACKEND="tensorflow")

    assert "<tensorflow>" in python(
        "-c", "import helpers, keras; print(f'<{keras.backend.backend()}>')"
    )
    lessons = [number for number, path in LESSONS.items() if uses_keras(path)]
    # TensorFlow logs to stderr and draws other random numbers, so outputs are not compared.
    lax = ["-o", "addopts=", "--nbval-lax", "--nbval-current-env"]
    assert " passed" in python(
        "-m", "pytest", *lax, *(f"notebooks/{LESSONS[n].name}" for n in lessons)
    )
    tests = [f"tests/lessons/test_{number}.py" for number in lessons]
    assert f"{len(lessons)} passed" in python(
        "-m", "pytest", "-k", "test_the_frameworks_agree", *tests
    )
    shutil.rmtree(tmp_path)
