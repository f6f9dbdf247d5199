"""Where a learner left off, going by what is saved in their notebooks."""

from contextlib import suppress
from pathlib import Path

from course_tools.content import lesson_paths
from course_tools.updating.copies import NOT_A_NOTEBOOK, read
from course_tools.updating.originals import Json, LeftAlone, fingerprint, recorded


def last_worked_in(folder: Path) -> str:
    """The name of the latest notebook with any work in it, or else of the first lesson."""
    files = [path for path in folder.glob("*.ipynb") if path.is_file()]
    for path in sorted(files, key=lambda path: (-path.stat().st_mtime_ns, path.stem)):
        with suppress(OSError, LeftAlone, *NOT_A_NOTEBOOK):
            if _has_work(read(path)):
                return path.name
    return lesson_paths()[0].name


def _has_work(notebook: Json) -> bool:
    """JupyterLab saves a notebook that was only opened, so its date alone shows nothing."""
    cells, originals = notebook["cells"], recorded(notebook)
    edited = originals and set(map(fingerprint, cells)) != set(originals.cells.values())
    return bool(edited) or any(cell.get("execution_count") for cell in cells)
