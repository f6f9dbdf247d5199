"""Deciding whether an answer is right, and what to say if it is not."""

import inspect
import re
import textwrap
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from helpers import attempts
from helpers.attempts import Attempt, attempt
from helpers.cards import AlreadyShown, Verbatim
from helpers.key import Case, Exercise, Function, prose
from helpers.values import describe, fault, not_finite, unchanged

Status = Literal["todo", "wrong", "right"]

NOT_YET = "✗ **Not yet.**"
# The first pattern that matches "ErrorName: its message" chooses the advice.
ADVICE = {
    r"^NameError": "Python does not know that name. Check its spelling, import it in this cell, "
    "or use one of the function's own arguments.",
    r"bitwise_xor|for \^": "In Python a power is written `**`, not `^`.",
    r"^TypeError.*method'": "A method is missing its brackets: write `x.mean()`, not `x.mean`.",
    r"Expected 2D|2-dimensional container": "Make it a column, with `.reshape(-1, 1)`.",
    r"^IndexError": "A position lies outside the array. Positions start at 0; print its `.shape`.",
    r"^KeyError": "There is no column or key of that name. Check its spelling.",
    r"^AttributeError": "It has no such attribute. Check the spelling, and print its `type(...)`.",
    r"^ZeroDivisionError": "Work out which value in that line is zero for this input.",
    r"": "Call your function on this input in a new cell, and print what that line uses.",
}


@dataclass(frozen=True, repr=False)
class Verdict(AlreadyShown):
    """The outcome of a check. ``mistake`` names the known mistake, if one was recognised."""

    status: Status
    parts: Sequence[str]
    mistake: str | None = None

    @property
    def message(self) -> str:
        return "\n".join(self.parts)

    def __repr__(self) -> str:
        return f"Verdict(status={self.status!r}, message={self.message!r})"


@cache
def _worked(exercise: Exercise) -> list[tuple[Case, Any]]:
    if exercise.assess:  # there is no one expected result
        return [(case, None) for case in exercise.cases()]
    return [(case, exercise.solution(*deepcopy(case))) for case in exercise.cases()]


def judge(exercise: Exercise, answer: Any) -> Verdict:
    """Try an answer on each of the exercise's cases, and explain the first that fails."""
    if early := _before_running(exercise, answer):
        return early
    worked = _worked(exercise)
    tried = cache(lambda index: attempt(answer, worked[index][0]))
    remarks: list[str] = []
    for index, (case, expected) in enumerate(worked):
        result = tried(index)
        if isinstance(result.error, NotImplementedError) and not str(result.error):
            return _todo("Write the body of the function, then run this cell again.")
        if problem := _misbehaviour(exercise, answer, case, result):
            passed, said = False, problem
        elif exercise.assess:
            passed, said = _assessment(exercise.assess, case, result)
        else:
            said = _difference(exercise, answer, case, expected, result)
            passed = not said
        if not passed:
            mistake = _recognise(exercise, tried, index)
            parts = [f"{NOT_YET} Given", _inputs(exercise, case), *said, *_warning([result])]
            if mistake:
                return Verdict("wrong", [*parts, f"➜ {prose(mistake)}"], mistake.__name__)
            return Verdict("wrong", parts)
        remarks += said
    praise = f"✓ **Right** on all {len(worked)} inputs that we tried."
    return Verdict("right", [praise, *remarks, *_warning([tried(i) for i in range(len(worked))])])


def _todo(advice: str) -> Verdict:
    return Verdict("todo", [f"○ **Not started.** {advice}"])


def _before_running(exercise: Exercise, answer: Any) -> Verdict | None:
    name, parameters = exercise.solution.__name__, _parameters(exercise)
    if answer is ... or attempts.is_blank(answer):
        return _todo("Replace the `...` with your code, then run this cell again.")
    if not callable(answer):
        advice = "Hand over the function itself, with no brackets after its name:"
        return Verdict("wrong", [f'{NOT_YET} {advice} `helpers.check("{exercise.id}", {name})`.'])
    if exercise.starter and attempts.same_body(answer, exercise.starter):
        return _todo("This is still the faulty version. Repair it, then run this cell again.")
    if inspect.isfunction(answer):
        try:
            inspect.signature(answer).bind(*parameters)
        except TypeError:
            first_line = f"def {name}({', '.join(parameters)}):"
            return Verdict("wrong", [f"{NOT_YET} The first line should be `{first_line}`"])
    return None


def _parameters(exercise: Exercise) -> list[str]:
    return list(inspect.signature(exercise.solution).parameters)


def _labelled(label: str, value: Any) -> str:
    return label + textwrap.indent(describe(value), " " * len(label)).lstrip("\n")[len(label) :]


def _inputs(exercise: Exercise, case: Case) -> Verbatim:
    pairs = zip(_parameters(exercise), case, strict=False)
    return Verbatim("\n".join(_labelled(f"{name} = ", value) for name, value in pairs))


def _warning(results: Sequence[Attempt]) -> list[str]:
    text = next((result.warning for result in results if result.warning), "")
    return ["Your code also raised a warning:", Verbatim(text[:400])] if text else []


def _misbehaviour(exercise: Exercise, answer: Function, case: Case, result: Attempt) -> list[str]:
    """What to say about an error, a missing return or a changed input: nothing, if all is well."""
    if error := result.error:
        complaint = f"{type(error).__name__}: {str(error)[:400]}"
        return [
            "your function stopped with an error:",
            *attempts.line_of_error(answer, error),
            Verbatim(complaint),
            next(advice for sign, advice in ADVICE.items() if re.search(sign, complaint)),
        ]
    if result.value is None:
        return [
            "your function returned nothing. It ended here:",
            *attempts.line_of_return(answer, case),
            "Hand the answer back with `return`; `print` only shows it.",
        ]
    for name, now, before in zip(_parameters(exercise), result.arguments, case, strict=False):
        if not unchanged(now, before):
            return [
                f"your function changed the `{name}` that it was given, so its caller loses data:",
                *attempts.line_of_change(answer, case),
                f"Build a new value instead (`a = a - b`, not `a -= b`), or copy `{name}` first.",
            ]
    return []


def _assessment(assess: Function, case: Case, result: Attempt) -> tuple[bool, list[str]]:
    """Whether a result passes an exercise's own test, and what that test says."""
    assessed = attempt(lambda *copies: assess(result.value, *copies), case)
    if assessed.error:
        advice = "Compare it with what the exercise asks you to return."
        return False, ["we could not use this result:", Verbatim(describe(result.value)), advice]
    passed, sentence = assessed.value
    return passed, [sentence] if sentence else []


def _difference(
    exercise: Exercise, answer: Function, case: Case, expected: Any, result: Attempt
) -> list[str]:
    """How a result differs from the solution's: nothing, if it is right."""
    found = fault(result.value, expected, exercise.tolerance)
    if found is None:
        return []
    both = [_labelled("yours:    ", result.value), _labelled("expected: ", expected)]
    parts: list[str] = ["the results differ:", Verbatim("\n".join(both))]
    if found:
        locate = attempts.line_of_nan if not_finite(result.value) else attempts.line_of_return
        parts += [found, *locate(answer, case)]
    return parts


def _recognise(exercise: Exercise, tried: Callable[[int], Attempt], failed: int) -> Function | None:
    """The known mistake that behaves like the answer on every case, not just by luck on one."""
    cases = [case for case, _ in _worked(exercise)]
    order = sorted(range(len(cases)), key=lambda index: index != failed)
    for mistake in exercise.mistakes:
        if all(_alike(tried(i), attempt(mistake, cases[i]), exercise.tolerance) for i in order):
            return mistake
    return None


def _alike(theirs: Attempt, known: Attempt, tolerance: float) -> bool:
    if theirs.error or known.error:
        return _gist(theirs.error) == _gist(known.error)
    if known.value is None:
        return theirs.value is None
    return fault(theirs.value, known.value, tolerance) is None


def _gist(error: BaseException | None) -> tuple[type, str]:
    """An error's type and first line, without the numbers that differ from one run to the next."""
    return type(error), re.sub(r"\d+", "", str(error).partition("\n")[0])
