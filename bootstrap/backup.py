"""Undo an update that failed or was killed.

pip replaces a file and never edits it, so a hard link preserves the old one at no cost in space.
The links have short names, for Windows. They count as a backup only while their list exists.
"""

import filecmp
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bootstrap.recipe import BACKUP, VENV

LIST = BACKUP / "list.json"


@contextmanager
def undone_on_failure() -> Iterator[None]:
    try:
        _save()
        yield
        LIST.unlink()
    finally:
        restore()


def restore() -> None:
    """Put back what the list names, if there is one. If this is killed too, it can be repeated."""
    if LIST.exists():
        saved = json.loads(LIST.read_text(encoding="utf-8"))
        for name in set(_files()) - set(saved):
            (VENV / name).unlink()
        for folder, _, _ in os.walk(VENV, topdown=False):
            if not os.listdir(folder):  # Python would take it for a package
                os.rmdir(folder)
        for name, link in saved.items():
            file = VENV / name
            if not (file.exists() and filecmp.cmp(BACKUP / link, file)):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.unlink(missing_ok=True)
                _link(BACKUP / link, file)
        LIST.unlink()
    shutil.rmtree(BACKUP, ignore_errors=True)  # Windows keeps hold of a file that is in use


def _save() -> None:
    BACKUP.mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=BACKUP))
    saved = {name: f"{folder.name}/{number}" for number, name in enumerate(_files())}
    for name, link in saved.items():
        _link(VENV / name, BACKUP / link)
    (folder / LIST.name).write_text(json.dumps(saved), encoding="utf-8")
    (folder / LIST.name).replace(LIST)


def _files() -> Iterator[str]:
    """All that pip may change. It leaves the top level alone, and the links to Python."""
    for top in VENV.iterdir():
        if top != BACKUP and not top.is_symlink():
            for folder, _, names in os.walk(top):
                paths = (Path(folder, name) for name in names)
                yield from (str(path.relative_to(VENV)) for path in paths if not path.is_symlink())


def _link(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # a memory stick or a shared folder may have no hard links
        shutil.copy2(source, target)
