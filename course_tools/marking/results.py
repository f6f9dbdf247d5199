"""What a class is marked out of, and each student's marks with all that needs saying."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from course_tools.marking.marks import Mark
from course_tools.marking.students import MAX_COPIES, File, Student
from course_tools.updating import REFERENCE
from helpers.paths import lesson_of

MAX_NAMED = 30  # files in one note. Beyond that, their folders are named
PAGES = {".md", ".ipynb"}  # the look-up pages in a learner's folder, in formats 2 and 1


def lessons_set(students: Sequence[Student]) -> tuple[set[str], str]:
    """The lessons that the class was evidently set, and the evidence."""
    handed_in = [lessons for student in students if (lessons := student.lessons)]
    counts = Counter(lesson for lessons in handed_in for lesson in lessons)
    enough = min(max(2, len(handed_in) / 2), max(counts.values(), default=0))
    chosen = {lesson for lesson, count in counts.items() if count >= enough}

    def listed(lessons: set[str]) -> str:
        groups = [sorted(n for n in lessons if counts[n] == count) for count in {*counts.values()}]
        return "; ".join(
            f"{', '.join(group)} (handed in by {counts[group[0]]} of {len(handed_in)})"
            for group in sorted(filter(None, groups))
        )

    reason = f"lesson {listed(chosen)}" if chosen else "no answers were found"
    if others := set(counts) - chosen:
        reason += f". Not counted: lesson {listed(others)}. To choose, use --lessons"
    return chosen, reason


@dataclass
class Result:
    """A student's marks. It is finished when there is one for each of ``ids``."""

    student: Student
    ids: Sequence[str]
    marks: dict[str, Mark] = field(default_factory=dict)

    @property
    def finished(self) -> bool:
        return len(self.marks) == len(self.ids)

    @property
    def total(self) -> int:
        return sum(mark.status == "right" for mark in self.marks.values())

    @property
    def notes(self) -> list[str]:
        """For the instructor."""
        return [*self.student.doubts, *self.remarks]

    @property
    def remarks(self) -> list[str]:
        """The notes that the student may see too."""
        return [*self._on_files(), *self._on_lessons(), *self._on_answers()]

    def _on_files(self) -> Iterator[str]:
        student = self.student
        if not student.files:
            yield "nothing was handed in"
        readable = [file for file in student.files if not file.upload.problem]
        yield from (f"{f.label} {f.upload.problem}" for f in student.files if f.upload.problem)
        idle = [
            file
            for file in readable
            if not (file.upload.notebook.ids or file.upload.children or file in student.used)
            and not (file.places[0].match(f"{REFERENCE}/*") and file.places[0].suffix in PAGES)
        ]
        if idle:
            yield f"no answers found in {_named(idle)}"

    def _on_lessons(self) -> Iterator[str]:
        counted, handed_in = {lesson_of(id) for id in self.ids}, self.student.lessons
        if handed_in and counted - handed_in:
            yield f"nothing found for lesson {', '.join(sorted(counted - handed_in))}"
        notebooks = {file: file.upload.notebook.lessons for file in self.student.notebooks}
        if extra := [file for file, lessons in notebooks.items() if lessons - counted]:
            yield f"lesson {', '.join(sorted(handed_in - counted))} not counted: {_named(extra)}"
        for lesson in sorted(counted):
            copies = [file for file, lessons in notebooks.items() if lesson in lessons]
            if len(copies) > 1:
                which = f"the last {MAX_COPIES} of " * (len(copies) > MAX_COPIES)
                yield f"the best answers count from {which}{_named(copies)}"

    def _on_answers(self) -> Iterator[str]:
        notebooks = [file.upload.notebook for file in self.student.notebooks]
        for id in (id for id in self.ids if id in self.marks):
            mark = self.marks[id]
            told = {card for notebook in notebooks for card in notebook.told(id)}
            if mark.problem:
                yield f"{id}: {mark.problem}"
            if mark.status != "right" and "right" in told:
                yield f"{id}: the notebook shows Right, but the code handed in does not pass here"
            if mark.status == "right" and told == {"wrong"}:
                yield f"{id}: the notebook shows Not yet, but the code handed in passes"


def _named(files: Sequence[File]) -> str:
    if len(files) <= MAX_NAMED:
        return ", ".join(dict.fromkeys(file.label for file in files))
    tops = Counter(file.places[0].parts[0] for file in files)
    return ", ".join(top if n == 1 else f"{n:,} files in {top}" for top, n in tops.items())
