"""Running one answer. `mark` runs submitted code, so it is called only in a disposable process."""

import base64
import builtins
import codeop
import importlib
import json
import linecache
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import joblib  # type: ignore[import-untyped]
import matplotlib

from course_tools.marking.marks import Mark
from helpers import key
from helpers.cards import Verbatim
from helpers.checking.judge import judge

# What stopped an answer, where the cause may be marking and not the student. The first that fits.
PROBLEMS = {
    r"MemoryError|allocate memory": "memory limit",
    r"EOFError: input": "input()",
    r"URLError|gaierror|Connection\w*Error|Network is unreachable": "needs the network",
    r"(?:ModuleNotFound|Import)Error: (.*)": r"needs a module that is not here (\1)",
    r"FileNotFoundError: (?:\[.*?\] )?(.*)": r"needs a file that is not here (\1)",
    r"NameError: (name '\w+')": r"uses a \1 that the notebook does not define",
    r"(?:Permission|OS)Error: (?:\[.*?\] )?(.*)": r"could not use a file (\1)",
    r"depends on also failed:\n(.*)": r"code that it depends on failed (\1)",
}


@cache
def warm_up(id: str) -> None:
    """Judging the key imports most of what an answer will, and works out what to expect."""
    matplotlib.use("agg")  # a window would wait for someone to close it
    exercise = key.find(id, key.Exercise)
    judge(exercise, exercise.solution)


def mark(job: bytes, ready: Callable[[], object]) -> bytes:
    """Mark a job, and reply in JSON. ``ready`` is called when only the judging is left to do."""
    answer = json.loads(job)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    warm_up(answer["id"])
    _move_in(answer["folder"], answer["files"])
    variables = _new_kernel()
    stopped = _run(answer["statements"], variables)
    for module in answer["modules"]:  # those that the function imports are not timed either
        with suppress(Exception):
            importlib.import_module(module)
    ready()
    try:
        function = eval(answer["expression"], variables)
    except Exception as error:
        status, mistake = "wrong", None
        parts = ["Your function could not be found:", _complaint(error)]
    else:
        verdict = judge(key.find(answer["id"], key.Exercise), function)
        status, parts, mistake = verdict.status, list(verdict.parts), verdict.mistake
    if status == "wrong" and stopped:
        parts += ["Code that it depends on also failed:", *stopped[:3]]
    problem = _problem("\n".join(parts)) if status == "wrong" else ""
    return Mark(status, tuple(parts), mistake, problem).to_json()


def _move_in(folder: str, files: dict[str, str]) -> None:
    """Lay out the student's files, and go to where their notebook was."""
    home = Path("home").resolve()
    (home / folder).mkdir(parents=True)
    for place, content in files.items():
        with suppress(OSError):  # a name that this system cannot hold is a missing file
            (home / place).parent.mkdir(parents=True, exist_ok=True)
            (home / place).write_bytes(base64.b64decode(content))
    os.chdir(home / folder)
    sys.path.insert(0, "")


def _new_kernel() -> dict[str, Any]:
    """A notebook's empty variables, in a process where nobody types."""
    builtins.input = _no_input
    joblib.parallel_config("sequential")  # for `n_jobs`: the other cores are marking too
    notebook = sys.modules["__main__"] = ModuleType("__main__")  # where pickle looks for classes
    vars(notebook)["display"] = print
    return vars(notebook)


def _no_input(prompt: object = "") -> NoReturn:
    raise EOFError("input() has nobody to answer it. Use the function's arguments.")


def _run(statements: list[tuple[int, str]], variables: dict[str, Any]) -> list[str]:
    """Run statements, and return their errors. In a notebook, too, one may not matter."""
    compiler, errors = codeop.Compile(), []  # it remembers `from __future__`, as a kernel does
    for number, (line, source) in enumerate(statements):
        name, text = f"<statement {number}>", "\n" * (line - 1) + source + "\n"
        linecache.cache[name] = (len(text), None, text.splitlines(keepends=True), name)
        try:
            exec(compiler(text, name, "exec"), variables)
        except (Exception, SystemExit) as error:
            errors.append(_complaint(error))
    return errors


def _complaint(error: BaseException) -> str:
    return Verbatim(f"{type(error).__name__}: {error}")


def _problem(feedback: str) -> str:
    for sign, problem in PROBLEMS.items():
        if found := re.search(sign, feedback):
            return found.expand(problem)[:200]
    return ""
