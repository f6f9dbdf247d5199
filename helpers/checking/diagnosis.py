"""Finding the reason for a wrong answer. A reason is given only if it fits every case."""

import dis
import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from types import CodeType
from typing import Any

import numpy as np

from helpers.checking.attempts import Attempt, attempt, attempt_key
from helpers.checking.slips import slip
from helpers.key import Case, Exercise, Function, prose
from helpers.values import fault


@dataclass(frozen=True)
class Trial:
    """An answer at work. ``tried(i)`` is its attempt at case ``i``, and ``failed`` went wrong."""

    exercise: Exercise
    answer: Function
    cases: Sequence[Case]
    expected: Sequence[Any]
    tried: Callable[[int], Attempt]
    failed: int

    def behaves_like(self, function: Function) -> bool:
        order = sorted(range(len(self.cases)), key=lambda index: index != self.failed)
        return all(
            alike(self.tried(i), attempt_key(function, self.cases[i]), self.exercise.tolerance)
            for i in order
        )


def diagnose(trial: Trial) -> tuple[list[str], str | None]:
    """Advice in Markdown, and the name of the known mistake if it is one."""
    # An open task may well use what the learner has prepared in other cells.
    outside = None if trial.exercise.assess else _notebook_variables(trial.answer)
    # An array from the notebook gives the same errors as many a known mistake does.
    if not (outside and trial.tried(trial.failed).error):
        for mistake in trial.exercise.mistakes:
            if trial.behaves_like(mistake):
                return [prose(mistake)], mistake.__name__
    found = [outside, _unused_arguments(trial), _wrong_values(trial)]
    return [advice for advice in found if advice], None


def alike(theirs: Attempt, known: Attempt, tolerance: float) -> bool:
    """Whether two attempts gave the same result, or the same error."""
    if theirs.error or known.error:
        return _gist(theirs.error) == _gist(known.error)
    if known.value is None:
        return theirs.value is None
    return fault(theirs.value, known.value, tolerance) is None


def _gist(error: BaseException | None) -> tuple[type, str]:
    """An error's type and first line, without the numbers that differ from one run to the next."""
    return type(error), re.sub(r"\d+", "", str(error).partition("\n")[0])


def _names(code: CodeType, kind: str) -> Iterator[str]:
    """The names that some code, or a function within it, loads with one kind of instruction."""
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            yield from _names(step.argval, kind)
        elif re.search(kind, step.opname):  # newer Pythons load two names in one step
            yield from step.argval if isinstance(step.argval, tuple) else [step.argval]


def _listed(names: Sequence[str]) -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def _notebook_variables(answer: Function) -> str | None:
    if not inspect.isfunction(answer):
        return None
    variables = answer.__globals__

    def is_data(name: str) -> bool:
        value = variables[name]
        is_constant = name.isupper() and len(name) > 1 and isinstance(value, int | float | str)
        is_code = inspect.ismodule(value) or inspect.isclass(value) or inspect.isroutine(value)
        is_tool = isinstance(value, np.ufunc) or type(value).__module__.startswith("scipy.stats")
        return not (is_constant or is_code or is_tool)

    read = dict.fromkeys(_names(answer.__code__, "LOAD_GLOBAL"))
    if not (strangers := [name for name in read if name in variables and is_data(name)]):
        return None
    verb = "That is not one of" if len(strangers) == 1 else "Those are not among"
    return (
        f"Your function reads {_listed(strangers)}. {verb} your arguments, so Python takes "
        "whatever the notebook last stored under that name. Anything that should change with the "
        "input must be worked out from the arguments."
    )


def _unused_arguments(trial: Trial) -> str | None:
    def unused(function: Function) -> list[bool]:
        code = function.__code__
        used = set(_names(code, "LOAD_(FAST|DEREF|CLOSURE)"))
        return [name not in used for name in code.co_varnames[: code.co_argcount]]

    if not inspect.isfunction(trial.answer):
        return None
    names = trial.answer.__code__.co_varnames
    pairs = zip(names, unused(trial.answer), unused(trial.exercise.solution), strict=False)
    ignored = [name for name, theirs, ours in pairs if theirs and not ours]
    if not ignored:
        return None
    return f"Your function never uses {_listed(ignored)}, which the answer depends on."


def _wrong_values(trial: Trial) -> str | None:
    if trial.exercise.assess:
        return None
    results = [trial.tried(index) for index in range(len(trial.cases))]
    if any(result.error or result.value is None for result in results):
        return None
    exercise, got = trial.exercise, [result.value for result in results]
    first, again = results[trial.failed], attempt(trial.answer, trial.cases[trial.failed])
    comparable = alike(first, first, exercise.tolerance)  # a Series of words, for one, is not
    if comparable and not alike(again, first, exercise.tolerance):
        return (
            "Your function gives another result each time on the same input. Is something "
            "shuffled with no `random_state`, or does training stop before it has left its "
            "random start behind?"
        )
    found = slip(trial.cases, got, list(trial.expected), exercise.tolerance)
    swaps = [
        f"That is the right result with `{a}` and `{b}` changing places. Check each use of them, "
        "and the order in which you pass them on."
        for (i, a), (j, b) in combinations(enumerate(exercise.parameters), 2)
        if all(type(case[i]) is type(case[j]) for case in trial.cases)
        and trial.behaves_like(_swapped(exercise.solution, i, j))
    ]
    return " ".join(filter(None, [found, *swaps[:1]])) or None


def _swapped(function: Function, i: int, j: int) -> Function:
    def swapped(*case: Any) -> Any:
        arguments = list(case)
        arguments[i], arguments[j] = case[j], case[i]
        return function(*arguments)

    return swapped
