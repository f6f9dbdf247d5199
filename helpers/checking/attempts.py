"""Running a learner's function, and finding the line of it that went wrong."""

import ast
import dis
import inspect
import linecache
import sys
import textwrap
import time
import traceback
import warnings
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from types import FrameType
from typing import Any

from helpers.cards import Verbatim
from helpers.key import Case, Function
from helpers.settings import usual_settings
from helpers.values import not_finite, unchanged


@dataclass
class Attempt:
    """What happened when a function was called on a copy of one case."""

    arguments: Case
    value: Any = None
    error: BaseException | None = None
    warning: str = ""
    seconds: float = 0


def attempt(function: Function, arguments: Case) -> Attempt:
    """Call a function, keeping its exception or first warning to be reported later."""
    result, started = Attempt(deepcopy(arguments)), time.perf_counter()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", DeprecationWarning)  # as Python does inside libraries
        try:
            result.value = function(*result.arguments)
        except (Exception, SystemExit) as error:
            result.error = error
    result.warning = str(caught[0].message) if caught else ""
    result.seconds = time.perf_counter() - started
    return result


def attempt_key(function: Function, arguments: Case) -> Attempt:
    """Call one of the key's functions, out of reach of the learner's global settings."""
    with usual_settings():
        return attempt(function, arguments)


def is_blank(function: Function) -> bool:
    """Whether a function's body is only a docstring, ``...`` or ``pass``."""
    if not inspect.isfunction(function):
        return False
    steps = [step for step in dis.get_instructions(function) if step.opname != "RESUME"]
    return all(step.argval is None or step.argval is ... for step in steps)


def same_body(function: Function, starter: Function) -> bool:
    """Whether two functions differ only in names, comments, layout and docstrings."""

    def statements(function: Function) -> list[str]:
        definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
        if not isinstance(definition, ast.FunctionDef):
            return []
        body = definition.body[1:] if ast.get_docstring(definition) else definition.body
        return [ast.dump(s) for s in body if not isinstance(s, ast.Import | ast.ImportFrom)]

    try:
        return statements(function) == statements(starter)
    except (OSError, TypeError, SyntaxError):  # no source to read, so it is not our cell
        return False


def _quote(filename: str, number: int) -> list[str]:
    return [Verbatim(f"line {number}:  {linecache.getline(filename, number).strip()}")]


def line_of_error(function: Function, error: BaseException) -> list[str]:
    """The learner's last line in a traceback, leaving out the libraries' lines."""
    own = [
        (frame.f_code.co_filename, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is getattr(function, "__globals__", None)
    ]
    return _quote(*own[-1]) if own else []


def line_of_return(function: Function, case: Case) -> list[str]:
    """The last line that the function runs."""
    return _first_line(function, case, lambda frame, arguments: False)


def line_of_nan(function: Function, case: Case) -> list[str]:
    """The line that first puts NaN or infinity in a variable or in the result."""

    def made_nan(frame: FrameType, arguments: Case) -> bool:
        made = (v for v in frame.f_locals.values() if not any(v is given for given in arguments))
        return any(map(not_finite, made))

    return _first_line(function, case, made_nan)


def line_of_change(function: Function, case: Case) -> list[str]:
    """The line that first changes one of the arguments."""
    return _first_line(function, case, lambda frame, arguments: not unchanged(arguments, case))


def _first_line(
    function: Function, case: Case, happened: Callable[[FrameType, Case], bool]
) -> list[str]:
    """Rerun a function a line at a time, up to the line after which ``happened`` holds."""
    if not inspect.isfunction(function):
        return []
    line, arguments, found = function.__code__.co_firstlineno, case, False

    def watch(frame: FrameType, event: str, _: object) -> Any:
        nonlocal line, found
        if found or frame.f_code is not function.__code__:
            return None
        found = happened(frame, arguments)
        if event == "line" and not found:
            line = frame.f_lineno
        return watch

    def watched(*copies: Any) -> None:
        nonlocal arguments
        arguments, previous = copies, sys.gettrace()
        sys.settrace(watch)
        try:
            function(*copies)
        finally:
            sys.settrace(previous)

    attempt(watched, case)
    return _quote(function.__code__.co_filename, line)
