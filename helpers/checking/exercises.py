"""What a learner calls while working on an exercise or a lab."""

from collections import Counter
from typing import Any

from helpers import key
from helpers.cards import Card, Verbatim
from helpers.checking.judge import Status, Verdict, judge

statuses: dict[str, Status] = {}  # the latest verdicts in this kernel
_hints_taken: Counter[str] = Counter()


def check(id: str, answer: Any) -> Verdict:
    """Try your function on several inputs, or judge what you found in a lab.

    Parameters
    ----------
    id
        The exercise's id, such as ``"01/rmse"``.
    answer
        In an exercise, your function itself, not a result of calling it. In a lab, the value
        that was asked for: a number, an interval, a choice or predictions.

    Returns
    -------
    Verdict
        With ``status`` (``"todo"``, ``"wrong"`` or ``"right"``) and ``message``.

    Examples
    --------
    >>> check("01/rmse", lambda y, y_hat: ((y - y_hat) ** 2).mean() ** 0.5).status
    ✓ **Right** on all ...
    'right'
    >>> check("01/lab-residuals", "bend").status
    ✗ **Not yet.** You reported...
    'wrong'
    """
    try:
        task = key.find(id, key.Task)
    except key.UnknownId as error:
        error.card.show()
        return Verdict("wrong", error.card.parts, failure="call")
    verdict = judge(task, answer)
    statuses[id] = verdict.status
    if verdict.status != "right":
        footer = [f'For a nudge, run `helpers.hint("{id}")` in a new cell.']
    elif key.lab_of(task):  # its model answer would give away the rest
        footer = []
    else:
        footer = [f'To compare with ours, run `helpers.solution("{id}")`.']
    Card("info" if verdict.status == "todo" else verdict.status, [*verdict.parts, *footer]).show()
    return verdict


def hint(id: str) -> None:
    """Show a hint for an exercise or a lab. Each further call adds a stronger one.

    Examples
    --------
    >>> hint("01/rmse")
    **Hint 1 of ...
    """
    try:
        hints = key.find(id, key.Problem).hints
    except key.UnknownId as error:
        return error.card.show()
    _hints_taken[id] += 1
    shown = hints[: _hints_taken[id]]
    parts = [f"**Hint {n} of {len(hints)}.** {text}" for n, text in enumerate(shown, start=1)]
    if len(shown) < len(hints):
        parts.append("Run this cell again for the next hint.")
    else:
        parts.append(f'That was the last hint. `helpers.solution("{id}")` shows a worked answer.')
    Card("info", parts).show()


def solution(id: str) -> None:
    """Show a worked answer to an exercise with its reasoning, or a lab's whole model answer.

    Examples
    --------
    >>> solution("01/rmse")
    **One way to do it**
    def rmse(...
    """
    try:
        problem = key.find(id, key.Problem)
    except key.UnknownId as error:
        return error.card.show()
    if lab := key.lab_of(problem):
        Card("info", ["**One way to do it**", Verbatim(lab.working()[0])]).show()
        lab.solution()
        return Card("info", ["**What we would say**", *lab.written_answer()]).show()
    function = key.find(id, key.Exercise).solution
    Card("info", ["**One way to do it**", Verbatim(key.code(function)), key.prose(function)]).show()
