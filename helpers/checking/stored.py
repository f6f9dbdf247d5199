"""Reading a saved notebook's cells, with the verdicts that they hold."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from helpers.paths import NUMBER

CARDS = {"✓": "right", "✗": "wrong"}
EXERCISE_ID = re.compile(rf"""["']({NUMBER}/[a-z][\w-]*)""")


class Unreadable(Exception):
    """A file that holds no notebook. The message says why."""


@dataclass(frozen=True)
class Cell:
    """``count`` is its execution count. ``cards`` are stored verdicts, by id if they give one."""

    source: str
    is_code: bool = True
    count: int | None = None
    cards: tuple[tuple[str, str], ...] = ()
    failed: bool = False

    @cached_property
    def checks(self) -> list[str]:
        """The ids that it names, if it calls `check`."""
        return EXERCISE_ID.findall(self.source) if self.is_code and "check(" in self.source else []

    def told(self, id: str) -> str:
        """What the cell's stored output says of an exercise, if anything. Anyone can edit it."""
        cards = dict(self.cards)
        return cards.get(id) or (cards.get("", "") if id in self.source else "")


def read_cells(content: bytes) -> list[Cell]:
    try:
        return [_cell(cell) for cell in json.loads(content)["cells"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Unreadable("is corrupt, or is not a notebook") from error


def _cell(cell: dict[str, Any]) -> Cell:
    outputs = cell.get("outputs") or []
    texts = (
        "".join(output.get("data", {}).get("text/plain") or output.get("text", ""))
        for output in outputs
    )
    cards = tuple(
        ("".join(EXERCISE_ID.findall(text)[-1:]), CARDS[text[0]])
        for text in texts
        if text[:1] in CARDS
    )
    count = cell.get("execution_count")
    return Cell(
        "".join(cell.get("source", "")),
        cell["cell_type"] == "code",
        count if isinstance(count, int) else None,
        cards,
        any(output.get("output_type") == "error" for output in outputs),
    )
