"""What a learner calls while working on an exercise."""

from collections import Counter
from typing import Any

from helpers import key
from helpers.cards import Card, Verbatim
from helpers.checking.judge import Status, Verdict, judge

statuses: dict[str, Status] = {}  # the latest verdicts in this kernel
_hints_taken: Counter[str] = Counter()


def check(id: str, answer: Any) -> Verdict:
    """Try your function on several inputs, and show what happened.

    Parameters
    ----------
    id
        The exercise's id, such as ``"01/rmse"``.
    answer
        Your function itself, not a result of calling it.

    Returns
    -------
    Verdict
        With ``status`` (``"todo"``, ``"wrong"`` or ``"right"``) and ``message``.

    Examples
    --------
    >>> check("01/rmse", lambda y, y_hat: ((y - y_hat) ** 2).mean() ** 0.5).status
    ✓ **Right** on all ...
    'right'
    """
    try:
        verdict = judge(key.find(id, key.Exercise), answer)
    except key.UnknownId as error:
        error.card.show()
        return Verdict("wrong", error.card.parts, failure="call")
    statuses[id] = verdict.status
    if verdict.status == "right":
        footer = f'To compare with ours, run `helpers.solution("{id}")`.'
    else:
        footer = f'For a nudge, run `helpers.hint("{id}")` in a new cell.'
    Card("info" if verdict.status == "todo" else verdict.status, [*verdict.parts, footer]).show()
    return verdict


def hint(id: str) -> None:
    """Show a hint for an exercise. Each further call adds a stronger one.

    Examples
    --------
    >>> hint("01/rmse")
    **Hint 1 of ...
    """
    try:
        hints = key.find(id, key.Exercise).hints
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
    """Show a worked answer to an exercise, with its reasoning.

    Examples
    --------
    >>> solution("01/rmse")
    **One way to do it**
    def rmse(...
    """
    try:
        function = key.find(id, key.Exercise).solution
    except key.UnknownId as error:
        return error.card.show()
    Card("info", ["**One way to do it**", Verbatim(key.code(function)), key.prose(function)]).show()
