"""Where the course's content lives. `course_tools` runs this file alone, so it imports no more."""

import re
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries the content inside the package; a checkout keeps it next door.
COURSE = _PACKAGE / "course" if (_PACKAGE / "course").is_dir() else _PACKAGE.parent
DATA = COURSE / "data"
DOCS = COURSE / "docs"
NOTEBOOKS = COURSE / "notebooks"
SOLUTIONS = COURSE / "solutions"

NUMBER = r"\d\d[a-z]?"  # of a lesson. Numbers never change, so one that comes between has a letter


def lesson_paths() -> list[Path]:
    """The lessons, in order."""
    return sorted(path for path in NOTEBOOKS.glob("*.ipynb") if re.match(f"{NUMBER}_", path.name))


def lesson_of(name: str) -> str:
    """The lesson's number in an id such as ``"01/rmse"``, or in a file's name."""
    return re.split("[/_]", name)[0]
