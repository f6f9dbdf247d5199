"""Working out whose files are whose. Two people are never merged on a guess."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import combinations, product
from pathlib import PurePosixPath

from helpers.cli import notebooks
from helpers.cli.copying import REFERENCE
from helpers.cli.errors import UserError
from helpers.cli.marking import schemes
from helpers.cli.marking.students import Student, files_of, names
from helpers.cli.marking.uploads import Upload, earlier_names

HOME = PurePosixPath()


@dataclass
class Sorting:
    """``one`` and ``several`` are the folders that the instructor has said hold so many people."""

    title: str
    one: Collection[PurePosixPath] = ()
    several: Collection[PurePosixPath] = ()
    students: list[Student] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # about the class as a whole
    _downloads: set[PurePosixPath] = field(default_factory=set)  # the folders that hold one
    _unclear: list[Upload] = field(default_factory=list)

    def sort(self, root: Upload) -> None:
        folders = {upload.path for upload in root.walk() if upload.children is not None}
        if unknown := {*self.one, *self.several} - folders:
            raise UserError(f"{self.title} holds no folder or zip called {min(unknown)}.")
        self._drop_unpacked_zips(root)
        self._take_downloads(root)
        self._open(root)
        if self._unclear:
            raise UserError(_question(self._unclear))
        _tell_apart(self.students)
        self.students.sort(key=lambda student: (student.name.casefold(), student.name))

    def _drop_unpacked_zips(self, root: Upload) -> None:
        for folder in (upload for upload in root.walk() if upload.children):
            assert folder.children
            for archive in [child for child in folder.children if _was_unpacked(child, folder)]:
                folder.children.remove(archive)
                self.notes.append(f"{archive.path} was not read: its files are unpacked beside it.")

    def _take_downloads(self, root: Upload) -> None:
        """Make students of all that an LMS has named, and take it out of the tree."""
        people: dict[tuple[str, str, str], Student] = {}
        taken = set()
        for found in schemes.recognise(root):
            if any(parent in self.one for parent in found.upload.path.parents):
                continue
            taken.add(found.upload)
            self._downloads.update(found.upload.path.parents)
            longer_name = f"{found.name} ({found.id or found.scheme})"
            new = Student(found.name, [], longer_name, str(found.upload.path.parent))
            student = people.setdefault((found.scheme, found.name, found.id), new)
            is_folder = found.upload.children is not None and not found.file
            name = found.file if found.file.strip(".") else found.upload.name
            if not found.is_receipt:
                place = HOME if is_folder else HOME / name
                student.files += files_of(found.upload, place, attempt=found.attempt)
        for folder in (upload for upload in root.walk() if upload.children):
            folder.children = [child for child in folder.children or [] if child not in taken]
        self.students += people.values()

    def _open(self, folder: Upload) -> None:
        """Find the students in a folder that may hold several."""
        entries, work = folder.children or [], _with_work(folder)
        is_download = folder.path in self._downloads
        if folder.path in self.one or (
            not is_download and folder.path not in self.several and _only_lessons(folder)
        ):
            self._add(folder)
            return
        groups = self._groups(folder)
        for group in groups:
            self._open(group)
        students = {entry: self._add(entry) for entry in work if entry not in groups}
        loose = [student for entry, student in students.items() if entry.is_notebook]
        for entry in (entry for entry in entries if entry not in work and entry not in groups):
            if owner := _owner(entry, loose):
                owner.files += files_of(entry, HOME / entry.name)
            elif is_download or (groups and not students and entry.children is None):
                files = [upload for upload in entry.walk() if not upload.children]
                self.notes += [f"{f.path} {f.problem or 'belongs to no student'}." for f in files]
            else:
                self._add(entry)

    def _groups(self, parent: Upload) -> list[Upload]:
        """Which of the folders in this one are wrappers or sections, and not students."""
        above = {folder for path in [*self.one, *self.several] for folder in path.parents}
        known = {*self._downloads, *self.several, *above}
        groups = [entry for entry in parent.children or [] if entry.path in known]
        work = [entry for entry in _with_work(parent) if entry not in groups]
        folders = [entry for entry in work if entry.children and entry.path not in self.one]
        crowded = [folder for folder in folders if _rivals(folder)]
        nested = [f for f in folders if not any(entry.is_notebook for entry in _with_work(f))]
        if len(work) == 1 and not groups:  # a wrapper, even if its students chose different lessons
            crowded = [f for f in folders if f in crowded or _branches(f)]
        if crowded and 2 * len(crowded) >= len(work) and set(folders) <= {*crowded, *nested}:
            self.notes += [
                f"{folder.path} was taken to hold several students. If it is one student's, add "
                f'--one-student "{folder.path}".'
                for folder in folders
                if not any(entry.children and _rivals(entry) for entry in _with_work(folder))
            ]
            return groups + folders
        self._unclear += crowded
        return groups

    def _add(self, entry: Upload) -> Student:
        place = HOME / entry.name if entry.children is None else HOME
        name = entry.stem or self.title
        student = Student(name, files_of(entry, place), str(entry.path) if entry.name else name)
        self.students.append(student)
        return student


def _with_work(folder: Upload) -> list[Upload]:
    return [entry for entry in folder.children or [] if entry.notebooks()]


def _branches(folder: Upload) -> bool:
    """Whether its notebooks are all in folders, and in more than one."""
    work = _with_work(folder)
    if any(entry.is_notebook for entry in work):
        return False
    return len(work) > 1 or any(map(_branches, work))


def _is_a_lesson(upload: Upload) -> bool:
    stems = {path.stem for path in notebooks.lesson_paths()}
    return upload.is_notebook and _original(upload) in stems


def _original(upload: Upload) -> str:
    """The name of a notebook, or of the one that Jupyter duplicated to make it."""
    return re.sub(r"(-Copy\d+)+$", "", upload.stem)


def _is_a_work_folder(folder: Upload) -> bool:
    """As ``regression-course start`` makes one."""
    entries = folder.children or []
    return any(entry.name == REFERENCE for entry in entries) and any(map(_is_a_lesson, entries))


def _only_lessons(folder: Upload) -> bool:
    work = _with_work(folder)
    return _is_a_work_folder(folder) or (
        bool(work) and all(map(_is_a_lesson, work)) and not _rivals(folder)
    )


def _rivals(folder: Upload) -> tuple[Upload, Upload] | None:
    """Two copies of one lesson, at any depth, that could be two people's."""
    if _is_a_work_folder(folder):
        return None
    work = _with_work(folder)
    for one, other in combinations(work, 2):
        for a, b in product(one.notebooks(), other.notebooks()):
            duplicated = (
                (a, b) == (one, other) and a.stem != b.stem and _original(a) == _original(b)
            )
            spare = (a is one or b is other) and _plain(a.stem) == _plain(b.stem)
            same = spare and a.notebook.text == b.notebook.text
            if a.notebook.lessons & b.notebook.lessons and not duplicated and not same:
                return a, b
    return next(filter(None, map(_rivals, work)), None)


def _was_unpacked(archive: Upload, parent: Upload) -> bool:
    """Whether a zip's files are all beside it, or in a folder of the same name."""
    if not (archive.stored and archive.notebooks()):
        return False
    files = [upload for upload in archive.walk() if upload.children is None]
    beside = {upload.path: upload for upload in parent.walk() if upload.children is None}
    folders = [parent.path / archive.stem]
    # Two students' zips can each hold an untouched lesson, and so match a third that is loose.
    if any(entry.children for entry in _with_work(archive)) or len(archive.notebooks()) > 1:
        folders.append(parent.path)
    for folder in folders:
        twins = [beside.get(folder / file.path.relative_to(archive.path)) for file in files]
        if all(twin and twin.digest == f.digest for twin, f in zip(twins, files, strict=True)):
            return True
    return False


def _owner(entry: Upload, students: list[Student]) -> Student | None:
    """Whose a loose file is, if just one loose notebook shares its name or else uses it."""
    places = [file.places[0] for file in files_of(entry, HOME / entry.name)]
    owners = [student for student in students if entry.stored and student.name == entry.stem] or [
        student
        for student in students
        if any(names(student.notebooks[0].upload.notebook.text, place) for place in places)
    ]
    return owners[0] if len(owners) == 1 else None


def _plain(name: str) -> str:
    """A name without what a second upload of it might differ in."""
    name = name if re.search(r"-\d+$", name) else earlier_names(name)[-1]  # as in `student-2`
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name


def _tell_apart(students: list[Student]) -> None:
    """Give namesakes longer names, and say where one person may have two rows."""
    alike = defaultdict(list)
    for student in students:
        alike[_plain(student.name)].append(student)
    counts = Counter(student.name.casefold() for student in students)
    taken: set[str] = set()
    for student in students:
        if counts[student.name.casefold()] > 1:
            student.name = student.longer_name
        while student.name in taken:
            student.name += "+"
        taken.add(student.name)
    for group in alike.values():
        downloads = {student.download for student in group}
        if len(group) > 1 and (len(downloads) > 1 or "" in downloads):
            for student in group:
                others = ", ".join([other.name for other in group if other is not student][:5])
                student.doubts.append(f"kept apart from {others}, who may be the same person")


def _question(folders: list[Upload]) -> str:
    lines = ["Is each of these one student, or several? Nothing was marked."]
    for folder in folders:
        copies = [str(copy.path.relative_to(folder.path)) for copy in _rivals(folder) or ()]
        lines.append(f"  {folder.path} holds copies of one lesson: {' and '.join(copies)}")
    paths = " ".join(f'"{folder.path}"' for folder in folders)
    lines += [
        "Run the command again, naming each after one of these options:",
        f"  --one-student {paths}    (the best of the copies counts)",
        f"  --several-students {paths}    (a row for each file or folder in it)",
    ]
    return "\n".join(lines)
