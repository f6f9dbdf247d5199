"""Going through a folder: adding what it lacks, updating the rest, and saying what changed."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from course_tools.content import lesson_paths
from course_tools.errors import UserError
from course_tools.updating import BACKUPS, REFERENCE, pages
from course_tools.updating.originals import KEY, Edition, Json, LeftAlone, Originals, digest, source
from course_tools.writing import write_whole

NOT_A_NOTEBOOK = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


def read(path: Path) -> Json:
    return json.loads(path.read_bytes())


@dataclass
class Folder:
    """Each file is replaced whole, after its backup is made, so it is safe to stop at any time."""

    path: Path
    edition: Edition = "lesson"
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    clashed: list[str] = field(default_factory=list)
    left: dict[str, list[str]] = field(default_factory=dict)  # by the reason

    def bring_up_to_date(self, prepare: Callable[[Path], Json] = read) -> None:
        if any(self.path.resolve() == path.parent for path in lesson_paths()):
            raise UserError(f"{self.path} holds the course's own lessons. Choose another folder.")
        (self.path / REFERENCE).mkdir(parents=True, exist_ok=True)
        text = ""
        for path in lesson_paths():
            try:
                lesson = _handed_out(prepare(path))
            except NOT_A_NOTEBOOK:
                self._leave(path.name, f"has a damaged original in {path.parent}")
            else:
                self._try(self._lesson, path.name, lesson)
                text += "".join(map(source, lesson["cells"]))
        for name, page in pages.linked_from(text):
            self._try(self._page, name, page)
        for path in pages.superseded(self.path):
            self._try(self._retire, f"{REFERENCE}/{path.name}")

    def _try(self, update: Callable[..., None], name: str, *ours: object) -> None:
        """Trouble with one file must not keep anyone from the others."""
        try:
            update(name, *ours)
        except LeftAlone as reason:
            self._leave(name, str(reason))
        except OSError as error:
            self._leave(name, f"could not be read or written ({error.strerror})")

    def _leave(self, name: str, reason: str) -> None:
        self.left.setdefault(reason, []).append(name)

    def _lesson(self, name: str, lesson: Json) -> None:
        path, now = self.path / name, Originals.of_lesson(name, self.edition, lesson["cells"])
        if not os.path.lexists(path):
            write_whole(path, _with_record(lesson, now))
            return self.added.append(name)
        content = path.read_bytes()
        try:
            theirs = json.loads(content)
            before = now.of_copy(theirs)
            if before.version == now.version:
                return
            from course_tools.updating import merge, widgets  # slow, so only on demand

            if not before.version:
                widgets.put_to_sleep(theirs)
            spare = f"{path.stem}_old_{digest(content)[:6]}.ipynb"
            merged = merge.Merge(before.cells, theirs["cells"], lesson["cells"], spare)
            new = _with_record(theirs | {"cells": merged.cells}, now)
        except NOT_A_NOTEBOOK as error:
            raise LeftAlone("cannot be read as a notebook") from error
        if merged.at_risk and not (self.path / spare).exists():
            write_whole(self.path / spare, content, like=path.stat())
        self._replace(path, content, new)
        if before.version or before.cells != now.cells:  # or else it only gained its record
            self.updated.append(name)
        if merged.clashed:
            self.clashed.append(name)

    def _page(self, name: str, ours: str) -> None:
        path = self.path / name
        if not os.path.lexists(path):
            return write_whole(path, pages.with_record(ours, ours))
        content = path.read_bytes()
        theirs, original = pages.without_record(path.read_text("utf-8", errors="replace"))
        if original == digest(ours):
            return
        if original != digest(theirs):
            raise LeftAlone("has your edits; for our new page, rename yours")
        self._replace(path, content, pages.with_record(ours, ours))
        self.updated.append(name)

    def _retire(self, name: str) -> None:
        self._back_up(self.path / name, (self.path / name).read_bytes())
        (self.path / name).unlink(missing_ok=True)

    def _replace(self, path: Path, old: bytes, new: bytes) -> None:
        if not os.access(path, os.W_OK):
            raise LeftAlone("is read-only")
        if path.resolve() in lesson_paths():
            raise LeftAlone("is a link to the course's own file")
        self._back_up(path, old)
        if path.read_bytes() not in (old, new):
            raise LeftAlone("was being saved; start again to update it")
        # Its date stays that of the learner's last work on it, which tells where they left off.
        write_whole(path.resolve(), new, like=path.stat())

    def _back_up(self, path: Path, content: bytes) -> None:
        (self.path / BACKUPS).mkdir(exist_ok=True)
        name = f"{path.stem}_{date.today()}_{digest(content)[:6]}{path.suffix}"
        write_whole(self.path / BACKUPS / name, content, like=path.stat())

    def news(self) -> list[str]:
        lines = [f"Added to {self.path}: {_listed(self.added)}."] if self.added else []
        if self.updated:
            backups = self.path / BACKUPS
            lines.append(f"Updated {_listed(self.updated)}. The old copies are in {backups}.")
        if self.clashed:
            notes = 'Yours were kept: look for the notes headed "Course update"'
            lines.append(f"Our changes met yours in {', '.join(self.clashed)}. {notes}.")
        for reason, names in self.left.items():
            lines.append(f"Left alone: {_listed(names)}. {'Each' if names[1:] else 'It'} {reason}.")
        return lines

    def summary(self, *more: str) -> str:
        """For a command that does nothing else, and so should not end in silence."""
        return "\n".join([*self.news(), *more]) or f"The lessons in {self.path} are up to date."


def _listed(names: list[str]) -> str:
    if len(names) < 4:
        return ", ".join(names)
    lessons = sum(name.endswith(".ipynb") for name in names)
    counts = {"lesson": lessons, "look-up page": len(names) - lessons}
    return " and ".join(f"{n} {noun}{'s' * (n > 1)}" for noun, n in counts.items() if n)


def _handed_out(lesson: Json) -> Json:
    """A lesson without its outputs, which would spoil the learner's predictions."""
    for index, cell in enumerate(lesson["cells"]):
        cell.setdefault("id", f"cell-{index}")
        cell["source"] = pages.relinked(source(cell))
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return lesson


def _with_record(notebook: Json, originals: Originals) -> bytes:
    """As Jupyter would save it. Cells have had ids since version 4.5 of its format."""
    whole = notebook | {
        "cells": [cell | {"source": source(cell).splitlines(True)} for cell in notebook["cells"]],
        "metadata": notebook["metadata"] | {KEY: originals.record()},
        "nbformat_minor": max(notebook.get("nbformat_minor", 0), 5),
    }
    text = json.dumps(whole, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode(errors="backslashreplace")
