"""Every printed command is run. commands.py says where, and how to add one."""

import ast
import re
import shutil
import sys
from pathlib import Path

import pytest

from benchmarks.worlds import WORLDS
from course_tools.cli import main
from tests import commands
from tests.environments import ROOT, checkout, run
from tests.running import LESSONS

# The start of a command in a message or a lesson, which is enough to tell which it is.
ADVICE = re.compile(
    r"python3? (?:start\.py(?: test)?|-m [\w.]+)|regression-course [a-z]+"
    r"|(?:%?pip3?|apt|conda) install(?: [^\s`]+?(?=[\s`]|git\+|$))?|git (?:push|pull|clone)"
)


def messages():
    """The strings of the programs, their templates, and the lessons."""
    for package in ["bootstrap", "course_tools", "helpers", "solutions"]:
        for file in (ROOT / package).rglob("*.py"):
            nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            strings = {node for node in nodes if isinstance(node, ast.Constant)} - docstrings
            yield from (str(node.value) for node in strings)
    for file in [*ROOT.glob("course_tools/**/*.html"), *LESSONS.values()]:
        yield file.read_text(encoding="utf-8")


def test_every_printed_command_has_a_test():
    assert [command for command in commands.PRINTED if not command.tested_in] == []
    assert set(commands.SMALLEST) <= {command.text for command in commands.PRINTED}


def test_the_programs_and_lessons_advise_only_commands_that_the_docs_print():
    advised = {start for message in messages() for start in ADVICE.findall(message)}
    printed = [command.text for command in commands.PRINTED]
    assert {"python start.py", "%pip install --no-deps"} <= advised
    assert [start for start in advised if not any(start in text for text in printed)] == []


def test_a_new_command_is_noticed(tmp_path):
    page = tmp_path / "new.md"
    page.write_text("Use `x = 1` or `git push`.\n```\nmake all  # why\n```\n```python\nf(x)\n```")
    found = [(command.text, command.tested_in) for command in commands.read(page)]
    assert found == [("git push", None), ("make all", None)]


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A copy of the course, with the files that the docs' examples name."""
    folder = tmp_path_factory.mktemp("clone")
    run("git", "init", cwd=folder)
    run("git", "pull", "--update-shallow", ROOT, "HEAD", cwd=folder)
    run("git", "branch", "upstream", cwd=folder)
    run("git", "branch", "--set-upstream-to=upstream", cwd=folder)
    checkout(folder)
    assert main(["start", str(folder / "work"), "--no-launch"]) == 0
    for student in ["alice", "Section A/bob", "late/carol"]:
        (folder / "submissions" / student).mkdir(parents=True)
        shutil.copy(folder / "work" / LESSONS["01"].name, folder / "submissions" / student)
    rows = [f"{x},{x * 7 % 11},{2 * x + x * 5 % 13}" for x in range(200)]
    (folder / "table.csv").write_text("\n".join(["a,b,y", *rows]))
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("command", commands.single("test_commands.py"))
def test_a_command_runs(command, clone, tmp_path, require, browser):
    tools = ["apt", "bwrap", "micromamba", "npm"]
    require(all(map(shutil.which, tools)), f"needs {', '.join(tools)}")
    writes_there = re.search(r" (solutions|slides|site) ", command)
    folder = tmp_path / "new" if writes_there else "submissions" if "grade" in command else "work"
    fill = {"[DIR]": folder, "DIR": folder, "URL": "https://github.com/owner/name", "TAG": "v1"}
    fill["WORLD"] = f"'{next(iter(WORLDS))}'"
    scripts = Path(sys.executable).parent
    commands.shell(command, cwd=clone, scripts=scripts, fill=fill, PYTHONPATH=str(clone))
