"""The notebook tests can fail, and `refresh` stores what they compare."""

import subprocess
import sys

from nbformat.v4 import new_code_cell, new_notebook

from course_tools import notebooks
from course_tools.cli import main
from course_tools.refresh import normalise
from tests.running import ROOT


def test_a_changed_number_or_a_new_warning_fails_and_a_timing_does_not(tmp_path):
    path = tmp_path / "lesson.ipynb"
    sources = ["print('slope 49.69')", "print('fine')", "print('took 1.5 ms')"]
    notebooks.write(new_notebook(cells=[new_code_cell(source) for source in sources]), path)
    assert main(["refresh", str(path)]) == 0

    notebook = notebooks.read(path)
    notebook.cells[0].source = "print('slope 49.68')"
    notebook.cells[1].source += "\nimport warnings; warnings.warn('new')"
    notebook.cells[2].source = "print('took 2,000.1 ms')"
    notebooks.write(notebook, path)
    command = [sys.executable, "-m", "pytest", "-c", "pyproject.toml", "-q", str(path)]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert "2 failed, 1 passed" in report
    assert "49.68" in report and "stderr" in report


def test_refresh_keeps_a_cell_folded():
    folded = {"jupyter": {"source_hidden": True}}
    notebook = new_notebook(cells=[new_code_cell("1", metadata={**folded, "scrolled": True})])
    assert normalise(notebook).cells[0].metadata == folded


def test_refresh_leaves_a_failing_notebook_as_it_was(tmp_path, capsys):
    path = tmp_path / "lesson.ipynb"
    notebooks.write(new_notebook(cells=[new_code_cell("1 / 0")]), path)
    before = path.read_bytes()
    assert main(["refresh", str(path)]) == 1
    assert path.read_bytes() == before
    assert "ZeroDivisionError" in capsys.readouterr().err
