"""Working out whose files are whose. Two people are never merged on a guess."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from course_tools.errors import UserError
from course_tools.marking import schemes
from course_tools.marking.clues import (
    fork,
    is_a_work_folder,
    is_nested,
    only_lessons,
    plain,
    rivals,
    was_unpacked,
    with_work,
)
from course_tools.marking.students import Student, files_of, names
from course_tools.marking.uploads import Upload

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
    _sections: list[Upload] = field(default_factory=list)  # each might be one student after all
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
        if lookalikes := [s.name for s in self.students if schemes.CANVAS.fullmatch(s.name)]:
            self.notes.append(
                f"Names such as {lookalikes[0]} were not taken for Canvas's, so each has a row. To "
                "join some, put them in one folder."
            )
        _tell_apart(self.students)
        self.students.sort(key=lambda student: (student.name.casefold(), student.name))

    def _drop_unpacked_zips(self, root: Upload) -> None:
        for folder in (upload for upload in root.walk() if upload.children):
            assert folder.children
            for archive in [child for child in folder.children if was_unpacked(child, folder)]:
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
            new = Student(found.name, [], longer_name, found.assignment)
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
        entries, work = folder.children or [], with_work(folder)
        is_download = folder.path in self._downloads
        is_open = is_download or folder.path in self.several
        if folder.path in self.one or (not is_open and only_lessons(folder)):
            self._add(folder)
            return
        if not is_open and is_a_work_folder(folder):
            self._unclear.append(folder)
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
        work = [entry for entry in with_work(parent) if entry not in groups]
        folders = [entry for entry in work if entry.children and entry.path not in self.one]
        crowded = [folder for folder in folders if rivals(folder)]
        mixed = [folder for folder in folders if folder not in crowded and fork(folder)]
        nested = [folder for folder in folders if is_nested(folder)]
        if len(work) == 1 and not groups and mixed:  # its students may have chosen other lessons
            if is_nested(fork(mixed[0]) or parent):
                crowded = mixed
            else:
                self._say(mixed[0], "one student", "--several-students")
        if crowded and 2 * len(crowded) >= len(work) and set(folders) <= {*crowded, *nested}:
            for folder in folders:
                self._say(folder, "several students", "--one-student")
            self._sections += folders if len(work) > 1 else []
            return groups + folders
        # Among sections, a folder of different lessons may be one more section.
        among_sections = 3 * len([*groups, *crowded]) >= len([*groups, *work])
        self._unclear += crowded + mixed * among_sections
        return groups

    def _say(self, folder: Upload, guess: str, option: str) -> None:
        self.notes.append(
            f'{folder.path} was taken to hold {guess}. If not, add {option} "{folder.path}".'
        )

    def _add(self, entry: Upload) -> Student:
        place = HOME / entry.name if entry.children is None else HOME
        student = Student(entry.stem or self.title, files_of(entry, place), str(entry.path))
        if any(section.path in entry.path.parents for section in self._sections):
            student.doubts.append(f"one of those in {entry.path.parent}")
        self.students.append(student)
        return student


def _owner(entry: Upload, students: list[Student]) -> Student | None:
    """Whose a loose file is, if just one loose notebook shares its name or else uses it."""
    places = [file.places[0] for file in files_of(entry, HOME / entry.name)]
    owners = [student for student in students if entry.stored and student.name == entry.stem] or [
        student
        for student in students
        if any(names(student.notebooks[0].upload.notebook.text, place) for place in places)
    ]
    return owners[0] if len(owners) == 1 else None


def _tell_apart(students: list[Student]) -> None:
    """Give namesakes longer names, and say where one person may have two rows."""
    alike = defaultdict(list)
    for student in students:
        alike[plain(student.name)].append(student)
    counts = Counter(student.name.casefold() for student in students)
    taken: set[str] = set()
    for student in students:
        if counts[student.name.casefold()] > 1:
            student.name = student.longer_name
        while student.name in taken:
            student.name += "+"
        taken.add(student.name)
    for group in alike.values():
        assignments = {student.assignment for student in group}
        if len(group) > 1 and (len(assignments) > 1 or "" in assignments):
            for student in group:
                others = ", ".join([other.name for other in group if other is not student][:5])
                student.doubts.append(f"kept apart from {others}, who may be the same person")


def _question(folders: list[Upload]) -> str:
    lines = ["Is each of these one student, or several? Nothing was marked."]
    for folder in folders:
        if pair := rivals(folder):
            holds, examples = "copies of one lesson", [*pair]
        else:
            holds, examples = "different lessons", folder.notebooks()[:2]
        listed = " and ".join(str(example.path.relative_to(folder.path)) for example in examples)
        lines.append(f"  {folder.path} holds {holds}: {listed}")
    paths = " ".join(f'"{folder.path}"' for folder in folders)
    lines += [
        "Run the command again, naming each after one of these options:",
        f"  --one-student {paths}    (the best of the copies counts)",
        f"  --several-students {paths}    (a row for each file or folder in it)",
    ]
    return "\n".join(lines)
