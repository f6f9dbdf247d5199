"""Where the course's content lives, found without importing `helpers`, which takes a second."""

import runpy
from collections.abc import Callable
from pathlib import Path

_paths = runpy.run_path(str(Path(__file__).resolve().parents[1] / "helpers" / "paths.py"))

DOCS: Path = _paths["DOCS"]
NUMBER: str = _paths["NUMBER"]
lesson_of: Callable[[str], str] = _paths["lesson_of"]
lesson_paths: Callable[[], list[Path]] = _paths["lesson_paths"]
