"""Running one answer. `mark` runs submitted code, so it is called only in a disposable process."""

import base64
import builtins
import codeop
import errno
import importlib
import json
import linecache
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from socket import gaierror
from types import ModuleType
from typing import Any, NoReturn
from urllib.error import URLError

import joblib  # type: ignore[import-untyped]
import matplotlib

from course_tools.marking.marks import Mark
from helpers import key
from helpers.cards import Verbatim
from helpers.checking.judge import Verdict, judge
from helpers.findings import Finding

NO_INPUT = "input() has nobody to answer it. Use the function's arguments."


@cache
def warm_up(id: str) -> None:
    """Judging the key imports most of what an answer will, and works out what to expect."""
    matplotlib.use("agg")  # a window would wait for someone to close it
    task = key.find(id, key.Task)
    if isinstance(task, Finding):
        task.mistake_behind(task.accepted[0])
    elif isinstance(task, key.Exercise):
        judge(task, task.solution)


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
        given = eval(answer["expression"], variables)
    except Exception as error:
        lost = ["Your answer could not be found:", _complaint(error)]
        verdict = Verdict("wrong", lost, failure="call", error=error)
    else:
        verdict = judge(key.find(answer["id"], key.Task), given)
    parts = list(verdict.parts)
    if verdict.failure and stopped:
        parts += ["Code that it depends on also failed:", *map(_complaint, stopped[:3])]
    problem = _problem(verdict, stopped) if verdict.failure else ""
    return Mark(verdict.status, tuple(parts), verdict.mistake, problem).to_json()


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
    raise EOFError(NO_INPUT)


def _run(statements: list[tuple[int, str]], variables: dict[str, Any]) -> list[BaseException]:
    """Run statements, and return their errors. In a notebook, too, one may not matter."""
    errors: list[BaseException] = []
    compiler = codeop.Compile()  # it remembers `from __future__`, as a kernel does
    for number, (line, source) in enumerate(statements):
        name, text = f"<statement {number}>", "\n" * (line - 1) + source + "\n"
        linecache.cache[name] = (len(text), None, text.splitlines(keepends=True), name)
        try:
            exec(compiler(text, name, "exec"), variables)
        except (Exception, SystemExit) as error:
            errors.append(error)
    return errors


def _complaint(error: BaseException) -> str:
    return Verbatim(f"{type(error).__name__}: {error}")


def _obstacle(error: BaseException | None) -> str:
    """What stopped an answer, where the cause may be marking and not the student."""
    match error:
        case MemoryError() | OSError(errno=errno.ENOMEM):
            return "memory limit"
        case RuntimeError() if "allocate memory" in str(error):  # PyTorch has no type for it
            return "memory limit"
        case EOFError() if error.args == (NO_INPUT,):
            return "input()"
        case URLError() | gaierror() | ConnectionError() | OSError(errno=errno.ENETUNREACH):
            return "needs the network"
        case ImportError():
            return f"needs a module that is not here ({error})"
        case FileNotFoundError():
            return f"needs a file that is not here ({error.filename or error})"
        case OSError():
            return f"could not use a file ({error})"
        case NameError(name=str(name)) if not isinstance(error, UnboundLocalError):
            return f"uses a name {name!r} that the notebook does not define"
    return ""


def _problem(verdict: Verdict, stopped: list[BaseException]) -> str:
    """An error in the code before an answer is the likelier cause of the answer's own."""
    obstacles = filter(None, map(_obstacle, [*stopped, verdict.error]))
    failed = f"code that it depends on failed ({_complaint(stopped[0])})" if stopped else ""
    return next(obstacles, failed).partition("\n")[0][:200]
