"""Marking one answer. `mark` runs submitted code, so it is called only in a disposable process."""

import builtins
import json
import linecache
import os
from dataclasses import asdict, dataclass
from typing import Any, NoReturn

from helpers import key
from helpers.cards import Verbatim
from helpers.judge import judge

MAX_REPLY_BYTES = 100_000
MEMORY_MEGABYTES = 1024
ORDER = ["missing", "todo", "wrong", "right"]


@dataclass(frozen=True)
class Mark:
    """``parts`` is the feedback, as for a card. ``problem`` is what stopped the code."""

    status: str
    parts: tuple[str, ...] = ()
    mistake: str | None = None
    problem: str = ""

    def to_json(self) -> bytes:
        parts = [(isinstance(part, Verbatim), part[:2000]) for part in self.parts]
        return json.dumps(asdict(self) | {"parts": parts}).encode()

    @classmethod
    def from_json(cls, reply: bytes) -> "Mark":
        """Read a reply from a process that ran someone else's code, and so may be anything."""
        try:
            fields = json.loads(reply)
            parts = tuple(Verbatim(text) if raw else str(text) for raw, text in fields["parts"])
            status = ORDER[ORDER.index(fields["status"])]
            return cls(status, parts, str(fields["mistake"] or "") or None, str(fields["problem"]))
        except (ValueError, LookupError, TypeError, RecursionError):
            return CRASHED


CRASHED = Mark("wrong", ("Python died while it was running your code.",), problem="crashed")
TIMED_OUT = Mark(
    "wrong", ("Your code did not finish in time. Does every loop end?",), problem="time limit"
)


def _no_input(prompt: object = "") -> NoReturn:
    raise EOFError("input() has nobody to answer it. Use the function's arguments.")


def mark(job: bytes) -> bytes:
    """Run an `Answer`, given as JSON, against the key, and return its `Mark` as JSON."""
    answer = json.loads(job)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    builtins.input = _no_input
    variables: dict[str, Any] = {"__name__": "__main__", "display": print}
    stopped: list[str] = []
    for number, (line, source) in enumerate(answer["statements"]):
        name, text = f"<statement {number}>", "\n" * (line - 1) + source
        linecache.cache[name] = (len(text), None, text.splitlines(keepends=True), name)
        try:
            exec(compile(text, name, "exec"), variables)
        except Exception as error:  # in a notebook, too, one failed line may not matter
            stopped.append(Verbatim(f"{type(error).__name__}: {error}"))
    try:
        function = eval(answer["expression"], variables)
    except Exception as error:
        failure = Verbatim(f"{type(error).__name__}: {error}")
        status, parts, mistake = "wrong", ["Your function could not be found:", failure], None
    else:
        verdict = judge(key.find(answer["id"], key.Exercise), function)
        status, parts, mistake = verdict.status, list(verdict.parts), verdict.mistake
    if status == "wrong" and stopped:
        parts += ["Code that it depends on also failed:", *stopped[:3]]
    causes = {
        "MemoryError": "memory limit",
        "allocate memory": "memory limit",
        "EOFError": "input()",
    }
    problem = next((cause for sign, cause in causes.items() if sign in "".join(parts)), "")
    return Mark(status, tuple(parts), mistake, problem).to_json()
