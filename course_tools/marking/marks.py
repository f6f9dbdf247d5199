"""What passes between the marker and a process that runs an answer: limits, and a mark."""

import json
import struct
from dataclasses import asdict, dataclass
from typing import NamedTuple

from helpers.cards import Verbatim

LIMITS = struct.Struct("dd")
MAX_REPLY_BYTES = 100_000
MEMORY_MEGABYTES = 1024
ORDER = ["missing", "todo", "wrong", "right"]


class Limits(NamedTuple):
    """Seconds for imports and the code that an answer depends on, then for judging it."""

    set_up: float
    judging: float

    @classmethod
    def of(cls, seconds: float, thorough: bool) -> "Limits":
        """`check` never times the set-up, so it gets long, unless most of it may be idle code."""
        return cls(min(max(seconds * (3 if thorough else 30), 60), 3600), seconds)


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
SLOW_SET_UP = Mark(
    "wrong",
    ("The code that your answer depends on did not finish in time.",),
    problem="time limit for the code that it depends on (a larger --timeout raises it)",
)
MISSING = Mark("missing", ("No answer to this exercise was found.",))
