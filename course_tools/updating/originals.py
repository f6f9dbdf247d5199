"""What a copy of a lesson held when it was handed out. The record is kept in its metadata."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

Json = dict[str, Any]
Edition = Literal["lesson", "solved"]

KEY = "regression_course"
FORMAT = 2
FEWEST_SHARED = 5  # any two lessons have a few cells in common


class LeftAlone(Exception):
    """A file that must not be updated. The message completes a sentence about it."""


def digest(content: str | bytes) -> str:
    raw = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    return hashlib.sha256(raw).hexdigest()[:10]


def source(cell: Json) -> str:
    return "".join(cell["source"])


def fingerprint(cell: Json) -> str:
    """The same for cells that differ only in line endings, or in blank space at the end."""
    return digest("\n".join([cell["cell_type"], *source(cell).rstrip().splitlines()]))


@dataclass(frozen=True)
class Originals:
    """``cells`` holds the fingerprint of each by its id, in order."""

    name: str
    edition: Edition
    cells: dict[str, str]
    version: str = ""  # of the whole lesson, with its cells' tags and alt text

    @classmethod
    def of_lesson(cls, name: str, edition: Edition, cells: list[Json]) -> "Originals":
        fingerprints = {cell["id"]: fingerprint(cell) for cell in cells}
        extras = [(cell["metadata"], cell.get("attachments")) for cell in cells]
        return cls(name, edition, fingerprints, digest(json.dumps([fingerprints, extras])))

    def record(self) -> Json:
        """Cells go in one string, since Jupyter sorts the keys of anything that it saves."""
        cells = " ".join(f"{id}={mark}" for id, mark in self.cells.items())
        return vars(self) | {"format": FORMAT, "cells": cells}

    def of_copy(self, notebook: Json) -> "Originals":
        """The originals of a notebook that should be a copy of this lesson."""
        found = recorded(notebook) or self._inferred(notebook["cells"])
        if found.name != self.name:
            raise LeftAlone(f"is a copy of {found.name}")
        if found.edition != self.edition:
            raise LeftAlone(
                "holds the solutions" if found.edition == "solved" else "is a learner's"
            )
        return found

    def _inferred(self, cells: list[Json]) -> "Originals":
        """Format 1 kept no record, so take the release that the notebook is most like."""
        ids, marks = {cell.get("id", "") for cell in cells}, set(map(fingerprint, cells))
        edition: Edition = "solved" if any(id.endswith("-why") for id in ids) else "lesson"
        if unrecorded()["lesson"].get(self.name, []) == unrecorded()["solved"].get(self.name):
            edition = self.edition  # it has no exercises
        releases = map(_unpacked, unrecorded()[edition].get(self.name, [""]))
        best = max(releases, key=lambda r: (len(marks.intersection(r.values())), -len(r)))
        shared = [id for id, mark in (best or self.cells).items() if id in ids or mark in marks]
        if len(shared) < min(FEWEST_SHARED, len(self.cells)):
            raise LeftAlone("is not a copy of that lesson")
        return Originals(self.name, edition, best)


def recorded(notebook: Json) -> Originals | None:
    if not (record := notebook["metadata"].get(KEY)):
        return None
    if record["format"] > FORMAT:
        raise LeftAlone("comes from a later release of the course")
    cells = _unpacked(record["cells"])
    return Originals(record["name"], record["edition"], cells, record["version"])


def _unpacked(cells: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in cells.split())


@cache
def unrecorded() -> dict[str, dict[str, list[str]]]:
    """The records that the releases of format 1 would have written. No more will be added."""
    return json.loads(Path(__file__).with_name("format_1.json").read_bytes())
