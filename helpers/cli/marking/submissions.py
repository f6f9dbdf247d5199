"""Working out whose files are whose."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from helpers.cli import notebooks
from helpers.cli.copying import REFERENCE

MAX_MEGABYTES = 50

CANVAS = re.compile(r"(?P<name>.+?)_(?:late_)?(?P<id>\d+)_\d+_.+", re.IGNORECASE)
MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_.*")


@dataclass
class Student:
    name: str
    files: list[Path]
    notes: list[str] = field(default_factory=list)


class Unreadable(Exception):
    """A submitted file that cannot be marked. The message says why."""


def find_students(folder: Path, ignore: set[Path]) -> list[Student]:
    """One student for each subfolder or download name. A learner's own folder is one student."""
    entries = [p for p in sorted(folder.iterdir()) if _visible(p) and p.resolve() not in ignore]
    stems = "|".join(re.escape(path.stem) for path in notebooks.lesson_paths())
    as_handed_out = re.compile(rf"({stems})(-Copy\d+| \(\d+\))?\.ipynb")
    own_folder = (folder / REFERENCE).is_dir() and any(as_handed_out.match(p.name) for p in entries)

    files: dict[tuple[str, str], list[Path]] = defaultdict(list)
    for entry in entries:
        download = MOODLE.fullmatch(entry.name) or (
            entry.is_file() and CANVAS.fullmatch(entry.name)
        )
        if own_folder or as_handed_out.fullmatch(entry.name):
            who = (folder.resolve().name, "")
        elif download:
            who = (download["name"], download["id"])
        else:
            who = (entry.name if entry.is_dir() else entry.stem, "")
        files[who] += _files(entry)
    namesakes = Counter(name for name, _ in files)
    return [
        Student(_printable(f"{name} ({id})" if id and namesakes[name] > 1 else name), paths)
        for (name, id), paths in files.items()
    ]


def label(path: Path) -> str:
    """A file's name, fit to print."""
    return _printable(path.name)


def _printable(name: str) -> str:
    return name.encode(errors="surrogateescape").decode(errors="replace")


def _visible(path: Path) -> bool:
    return not path.name.startswith(".") and path.name not in {"__MACOSX", "__pycache__"}


def _files(path: Path) -> list[Path]:
    if path.is_symlink() or not path.is_dir():
        return [path]
    try:
        return [
            file for child in sorted(path.iterdir()) if _visible(child) for file in _files(child)
        ]
    except OSError:
        return [path]  # reported when it is read


def is_notebook(path: Path) -> bool:
    """Browsers like to save ``a.ipynb`` as ``a.ipynb.json`` or ``a.ipynb.txt``."""
    return ".ipynb" in path.name.lower()


def read_cells(path: Path) -> list[tuple[bool, str]]:
    """Whether each cell is code, and its source. Stored outputs are never looked at."""
    if path.is_symlink() or not path.is_file():
        raise Unreadable("is a link, not a file")  # it could lead to someone else's work
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise Unreadable(f"is larger than {MAX_MEGABYTES} MB; clear its outputs and send it again")
    try:
        cells = json.loads(path.read_bytes())["cells"]
        return [(cell["cell_type"] == "code", "".join(cell.get("source", ""))) for cell in cells]
    except OSError as error:
        raise Unreadable(f"could not be opened: {error.strerror}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Unreadable("is corrupt, or is not a notebook") from error
