"""Where the course's content lives."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries the content inside the package; a checkout keeps it next door.
COURSE = _PACKAGE / "course" if (_PACKAGE / "course").is_dir() else _PACKAGE.parent
DATA = COURSE / "data"
DOCS = COURSE / "docs"
NOTEBOOKS = COURSE / "notebooks"
SOLUTIONS = COURSE / "solutions"
