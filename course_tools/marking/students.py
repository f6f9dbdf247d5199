"""A student's files, and where each of them lay on the student's own computer."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from course_tools.marking.uploads import MAX_MEGABYTES, MEGABYTE, Upload, earlier_names

MAX_COPIES = 5  # of one lesson, from one student
DOCUMENTS = {".pdf", ".html", ".doc", ".docx", ".pptx", ".png", ".jpg", ".jpeg", ".zip"}


@dataclass(frozen=True)
class File:
    """``places`` are in the student's folder. A zip may have been unpacked in more than one way."""

    upload: Upload
    places: tuple[PurePosixPath, ...]
    attempt: str = ""

    @property
    def label(self) -> str:
        return str(self.places[0])


@dataclass(frozen=True)
class Surroundings:
    """The folder that a notebook ran in, and the files that it could see."""

    folder: str = "."
    files: tuple[tuple[str, Upload], ...] = ()


@dataclass
class Student:
    """``doubts`` are about who this is. They name others, so they are not for the student."""

    name: str
    files: list[File]
    longer_name: str = ""  # for telling namesakes apart
    assignment: str = ""  # in which an LMS told them apart from everyone else
    doubts: list[str] = field(default_factory=list)

    @property
    def notebooks(self) -> list[File]:
        return [file for file in self.files if file.upload.is_notebook]

    @property
    def lessons(self) -> set[str]:
        return {lesson for file in self.notebooks for lesson in file.upload.lessons}

    def copies(self, id: str) -> list[File]:
        """The notebooks that hold an answer to an exercise, the last first."""
        return [f for f in reversed(self.notebooks) if id in f.upload.notebook.ids][:MAX_COPIES]

    @cached_property
    def code(self) -> str:
        modules = [file.upload for file in self.files if file.upload.name.endswith(".py")]
        texts = [module.read()[:MEGABYTE].decode(errors="replace") for module in modules]
        return "\n".join([*(file.upload.notebook.text for file in self.notebooks), *texts])

    @cached_property
    def used(self) -> set[File]:
        """The files, other than notebooks, that their code names."""
        others = [file for file in self.files if not file.upload.is_notebook]
        return {file for file in others if names(self.code, file.places[0])}

    def surroundings(self, notebook: File) -> Surroundings:
        """Their files where they were handed in, then where the code expects to find them."""
        folder = notebook.places[0].parent
        # Of several attempts, the notebook's own comes first.
        files = sorted(
            (f for f in reversed(self.files) if _readable(f) and self._could_be_read(f)),
            key=lambda f: (f not in self.used, f.attempt != notebook.attempt, _size(f)),
        )
        choices = [(file.places[0], file) for file in files]
        choices += [(place, file) for file in files for place in file.places[1:]]
        for file in (file for file in files if file in self.used):
            choices += [(place, file) for place in self._expected(file, folder)]
        placed: dict[str, Upload] = {}
        room = MAX_MEGABYTES * MEGABYTE
        for place, file in choices:
            if str(place) not in placed and _size(file) <= room:
                placed[str(place)] = file.upload
                room -= _size(file)
        return Surroundings(str(folder), tuple(placed.items())) if placed else Surroundings()

    def _could_be_read(self, file: File) -> bool:
        return file in self.used or file.places[0].suffix.lower() not in DOCUMENTS

    def _expected(self, file: File, folder: PurePosixPath) -> Iterator[PurePosixPath]:
        """An upload form loses folders, and may add a number to a name."""
        for name in earlier_names(file.places[0].name):
            paths = re.findall(rf"""["']([\w ./-]+/{re.escape(name)})["']""", self.code)
            for path in [name, *paths]:
                place = PurePosixPath(posixpath.normpath(folder / path))
                if not place.is_absolute() and ".." not in place.parts:
                    yield place


def files_of(upload: Upload, *places: PurePosixPath, attempt: str = "") -> list[File]:
    """The files in an upload that lay at one of ``places``. The student's folder is ``.``."""
    files = []
    if upload.children is None or (upload.stored and places[0].name):
        files.append(File(upload, places, attempt))
    if upload.children and upload.stored and places[0].name:
        places = (places[0].with_suffix(""), places[0].parent)
    for child in upload.children or []:
        files += files_of(child, *(place / child.name for place in places), attempt=attempt)
    return files


def names(code: str, place: PurePosixPath) -> bool:
    """Whether code names a file, or imports it as a module or as part of a package."""
    if any(name in code for name in earlier_names(place.name)):
        return True
    modules = [*(name.removesuffix(".py") for name in earlier_names(place.name)), place.parent.name]
    pattern = "|".join(re.escape(module) for module in modules if module)
    return place.suffix == ".py" and bool(re.search(rf"\b(import|from) .*\b({pattern})\b", code))


def _readable(file: File) -> bool:
    return not (file.upload.problem or file.upload.is_notebook)


def _size(file: File) -> int:
    return file.upload.stored.stat().st_size if file.upload.stored else 0
