"""Deciding whether an answer is right, and what to say if it is not."""

import inspect
import textwrap
import warnings
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Literal

import numpy as np

from helpers.cards import AlreadyShown, Verbatim
from helpers.checking import attempts
from helpers.checking.attempts import Attempt, attempt
from helpers.checking.diagnosis import Trial, diagnose
from helpers.checking.error_advice import advice_on
from helpers.findings import Finding, Misshapen
from helpers.key import Case, Exercise, Function, Task, prose
from helpers.settings import usual_settings
from helpers.values import describe, fault, not_finite, unchanged

Status = Literal["todo", "wrong", "right"]
Failure = Literal["call", "error", "no return", "changed input", "result"]

NOT_YET = "✗ **Not yet.**"


@dataclass(frozen=True, repr=False)
class Verdict(AlreadyShown):
    """The outcome of a check.

    A wrong answer has its kind of ``failure``, the name of its ``mistake`` if that is a known
    one, and the ``error`` that stopped it, if any did.
    """

    status: Status
    parts: Sequence[str]
    mistake: str | None = None
    failure: Failure | None = None
    error: BaseException | None = None

    @property
    def message(self) -> str:
        return "\n".join(self.parts)

    def __repr__(self) -> str:
        return f"Verdict(status={self.status!r}, message={self.message!r})"


@cache
def _worked(exercise: Exercise) -> tuple[Sequence[Case], list[Any]]:
    """The cases, and what the solution makes of each."""
    with usual_settings(), warnings.catch_warnings(action="default"):
        warnings.simplefilter("ignore", DeprecationWarning)  # as Python does inside libraries
        cases = exercise.cases()
        if exercise.assess:  # there is no one expected result
            return cases, [None] * len(cases)
        return cases, [exercise.solution(*deepcopy(case)) for case in cases]


@np.errstate(all="warn", under="ignore")  # NumPy's defaults, whatever `np.seterr` was told
def judge(task: Task, answer: Any) -> Verdict:
    if isinstance(task, Finding):
        return _judge_value(task, answer)
    assert isinstance(task, Exercise)
    return _judge_function(task, answer)


def _judge_value(finding: Finding, answer: Any) -> Verdict:
    """Hold a value against the sound analyses and, if it fails, against the tempting ones."""
    if answer is ...:
        return _todo("Put what you found in place of the `...`, then run this cell again.")
    given = [f"{NOT_YET} You reported", Verbatim(describe(answer))]
    try:
        value = finding.read(answer)
    except Misshapen as error:
        return Verdict("wrong", [*given, f"➜ {error}"], failure="call")
    if (found := finding.fault(value)) is None:
        praise = f"✓ **Right:** a sound analysis can give that. {finding.remark(value)}"
        return Verdict("right", [praise.strip(), prose(finding.sound)])
    if mistake := finding.mistake_behind(value):
        return Verdict("wrong", [*given, f"➜ {prose(mistake)}"], mistake.__name__, "result")
    return Verdict("wrong", [*given, f"➜ {found}"], failure="result")


def _judge_function(exercise: Exercise, answer: Any) -> Verdict:
    """Try an answer on each of the exercise's cases, and explain the first that fails."""
    if early := _before_running(exercise, answer):
        return early
    cases, expected = _worked(exercise)
    tried = cache(lambda index: attempt(answer, cases[index]))
    remarks: list[str] = []
    seconds = 0.0
    for index, case in enumerate(cases):
        result = tried(index)
        seconds += result.seconds
        if isinstance(result.error, NotImplementedError) and not str(result.error):
            return _todo("Write the body of the function, then run this cell again.")
        failure: Failure = "result"
        error = result.error
        if problem := _misbehaviour(exercise, answer, case, result):
            passed, (failure, said) = False, problem
        elif exercise.assess:
            assessed = attempt(partial(exercise.assess, result.value), case)
            seconds, error = seconds + assessed.seconds, assessed.error
            passed, said = _assessment(assessed, result)
        else:
            said = _difference(exercise, answer, case, expected[index], result)
            passed = not said
        if not passed:
            advice, mistake = diagnose(Trial(exercise, answer, cases, expected, tried, index))
            parts = [f"{NOT_YET} Given", _inputs(exercise, case), *said, *_warning([result])]
            parts += [f"➜ {text}" for text in advice]
            return Verdict("wrong", parts, mistake, failure, error)
        remarks += said
    praise = f"✓ **Right** on all {len(cases)} inputs that we tried."
    remarks += _warning([tried(index) for index in range(len(cases))])
    return Verdict("right", [praise, *remarks, *_slowness(exercise, seconds)])


def _slowness(exercise: Exercise, seconds: float) -> list[str]:
    # Marking has one thread, perhaps on a slower machine, so speak up well before its limit.
    if seconds < exercise.seconds / 4:
        return []
    return [
        f"**That was slow:** {seconds:.0f} s. If you hand this in, marking gives it "
        f"{exercise.seconds:g} s on one core, imports aside, and no mark if it has not finished."
    ]


def _todo(advice: str) -> Verdict:
    return Verdict("todo", [f"○ **Not started.** {advice}"])


def _miscalled(advice: str) -> Verdict:
    return Verdict("wrong", [f"{NOT_YET} {advice}"], failure="call")


def _before_running(exercise: Exercise, answer: Any) -> Verdict | None:
    name, parameters = exercise.solution.__name__, exercise.parameters
    if answer is ... or attempts.is_blank(answer):
        return _todo("Replace the `...` with your code, then run this cell again.")
    if not callable(answer):
        advice = "Hand over the function itself, with no brackets after its name:"
        return _miscalled(f'{advice} `helpers.check("{exercise.id}", {name})`.')
    if exercise.starter and attempts.same_body(answer, exercise.starter):
        return _todo("This is still the faulty version. Repair it, then run this cell again.")
    if inspect.isfunction(answer):
        try:
            inspect.signature(answer).bind(*parameters)
        except TypeError:
            first_line = f"def {name}({', '.join(parameters)}):"
            return _miscalled(f"The first line should be `{first_line}`")
    return None


def _labelled(label: str, value: Any) -> str:
    return label + textwrap.indent(describe(value), " " * len(label)).lstrip("\n")[len(label) :]


def _inputs(exercise: Exercise, case: Case) -> Verbatim:
    pairs = zip(exercise.parameters, case, strict=False)
    return Verbatim("\n".join(_labelled(f"{name} = ", value) for name, value in pairs))


def _warning(results: Sequence[Attempt]) -> list[str]:
    text = next((result.warning for result in results if result.warning), "")
    return ["Your code also raised a warning:", Verbatim(text[:400])] if text else []


def _misbehaviour(
    exercise: Exercise, answer: Function, case: Case, result: Attempt
) -> tuple[Failure, list[str]] | None:
    """What to say about an error, a missing return or a changed input: nothing, if all is well."""
    if error := result.error:
        complaint = f"{type(error).__name__}: {str(error)[:400]}"
        return "error", [
            "your function stopped with an error:",
            *attempts.line_of_error(answer, error),
            Verbatim(complaint),
            advice_on(complaint),
        ]
    if result.value is None:
        return "no return", [
            "your function returned nothing. It ended here:",
            *attempts.line_of_return(answer, case),
            "Hand the answer back with `return`; `print` only shows it.",
        ]
    for name, now, before in zip(exercise.parameters, result.arguments, case, strict=False):
        if not unchanged(now, before):
            return "changed input", [
                f"your function changed the `{name}` that it was given, so its caller loses data:",
                *attempts.line_of_change(answer, case),
                f"Build a new value instead (`a = a - b`, not `a -= b`), or copy `{name}` first.",
            ]
    return None


def _assessment(assessed: Attempt, result: Attempt) -> tuple[bool, list[str]]:
    """Whether a result passes an exercise's own test, and what that test says."""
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
