"""Where the course's content lives. `course_tools` runs this file alone, so it imports no more."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries the content inside the package; a checkout keeps it next door.
COURSE = _PACKAGE / "course" if (_PACKAGE / "course").is_dir() else _PACKAGE.parent
DATA = COURSE / "data"
DOCS = COURSE / "docs"
NOTEBOOKS = COURSE / "notebooks"
SOLUTIONS = COURSE / "solutions"


def lesson_paths() -> list[Path]:
    """The lessons, in order."""
    return sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))
