"""Marks kept on disk as they come, so that a later run need not work them out again."""

import hashlib
import os
import sysconfig
from pathlib import Path

import course_tools
import helpers
from course_tools.marking.marks import Mark
from helpers.paths import DATA, SOLUTIONS


class Record:
    """One file for one state of the course and its environment. Any change starts a new one."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / f"{_fingerprint()}.marks"
        folder.mkdir(parents=True, exist_ok=True)
        for stale in set(folder.glob("*.marks")) - {self._path}:
            stale.unlink()
        self._path.touch()
        lines = (line.partition(b" ") for line in self._path.read_bytes().split(b"\n"))
        marks = {job.decode(errors="replace"): Mark.from_json(mark) for job, _, mark in lines}
        self.marks = {job: mark for job, mark in marks.items() if not mark.problem}

    def add(self, job: str, mark: Mark) -> None:
        self.marks[job] = mark
        if not mark.problem:  # a busy machine or a missing package deserves another try
            with self._path.open("ab") as file:
                file.write(b"\n" + job.encode() + b" " + mark.to_json())


def _fingerprint() -> str:
    folders = [*helpers.__path__, *course_tools.__path__, str(SOLUTIONS)]
    code = [path for folder in folders for path in Path(folder).rglob("*.py")]
    files = sorted([*code, *(path for path in DATA.rglob("*") if path.is_file())])
    state = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    packages = sorted(os.listdir(sysconfig.get_path("purelib")))
    return hashlib.sha256(repr([state, packages]).encode()).hexdigest()[:16]
