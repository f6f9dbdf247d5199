"""The solved notebooks run in a real kernel, and pass every check."""

import pytest

from course_tools import notebooks
from course_tools.cli import main
from helpers import key
from tests.running import LESSONS

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("solved")
    assert main(["solutions", str(folder)]) == 0
    return folder


@pytest.mark.parametrize("number", LESSONS)
def test_a_solved_lesson_runs_clean_and_earns_full_marks(number, solved):
    path = solved / LESSONS[number].name
    assert main(["refresh", str(path)]) == 0
    notebook = notebooks.read(path)
    outputs = [output for cell in notebooks.code_cells(notebook) for output in cell.outputs]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    shown = [output.get("data", {}).get("text/plain", "") for output in outputs]
    assert sum(text.startswith("✓ **Right") for text in shown) == len(key.entries(number, key.Task))
    assert not any(text.startswith(("✗", "○")) for text in shown)
