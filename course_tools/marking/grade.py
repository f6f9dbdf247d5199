"""Mark a class, or your own folder, by running each answer against the key."""

import argparse
import os
import re
import signal
import tempfile
from pathlib import Path, PurePosixPath

from course_tools.errors import UserError
from course_tools.marking import feedback, gradebook, runners
from course_tools.marking.locating import exercises
from course_tools.marking.outputs import Outputs
from course_tools.marking.record import Record
from course_tools.marking.results import Result, lessons_set
from course_tools.marking.scheduler import Marker
from course_tools.marking.submissions import Sorting
from course_tools.marking.uploads import Reader, printable
from course_tools.writing import write_whole
from helpers import key
from helpers.paths import lesson_of

MAX_WORKERS = 4
INTERRUPTED = 130  # as a shell reports Ctrl+C


def run(options: argparse.Namespace) -> int:
    _validate(options)
    try:
        if not options.unconfined:
            runners.require_confinement([options.folder.resolve()])
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            return _grade(options, Outputs(options.out.resolve()), Path(scratch))
    except KeyboardInterrupt:
        print("Stopped. Run the same command to carry on.")
        return INTERRUPTED


def _validate(options: argparse.Namespace) -> None:
    """Refuse bad options before any work is done."""
    is_zip = options.folder.is_file() and options.folder.suffix.lower() == ".zip"
    if not (options.folder.is_dir() or is_zip):
        raise UserError(f"{options.folder} is not a folder or a zip file.")
    if options.out.suffix.lower() != ".csv" or options.out.is_dir():
        raise UserError(f"--out must name a .csv file, and {options.out} is not one.")
    if options.timeout is not None and not 0 < options.timeout <= 3600:
        raise UserError("--timeout must be between 0 and 3600 seconds.")
    if unknown := _chosen(options) - set(key.lessons()):
        raise UserError(
            f"There is no lesson {min(unknown)}. Choose from {' '.join(key.lessons())}."
        )
    if both := set(options.one_student) & set(options.several_students):
        raise UserError(f"{min(both)} cannot hold both one student and several.")


def _chosen(options: argparse.Namespace) -> set[str]:
    return {re.sub(r"^\d(?!\d)", r"0\g<0>", number) for number in options.lessons or []}


def _grade(options: argparse.Namespace, outputs: Outputs, scratch: Path) -> int:
    sorting = _find_students(options, Reader(scratch, outputs.include))
    lessons, reason = lessons_set(sorting.students)
    if options.lessons:
        lessons = _chosen(options)
        reason = f"lesson {', '.join(sorted(lessons))}, as --lessons says"
    ids = [id for id in exercises() if lesson_of(id) in lessons]
    notes = [*sorting.notes, f"Marked out of {len(ids)}: {reason}."]
    results = [Result(student, ids) for student in sorting.students]
    answered = [id for id in ids if any(student.copies(id) for student in sorting.students)]
    workers: list[runners.Runner] = [
        runners.Unconfined()
        if options.unconfined
        else runners.Sandbox(answered, [options.folder.resolve()])
        for _ in range(min(os.cpu_count() or 1, MAX_WORKERS))
    ]
    marker = Marker(workers, Record(outputs.record), options.timeout)
    try:
        marker.fill_in(results)
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt) or any(result.marks for result in results):
            _save_so_far(results, outputs)
        raise
    return _save(results, notes, outputs)


def _find_students(options: argparse.Namespace, reader: Reader) -> Sorting:
    folder = options.folder.resolve()
    root = reader.read(folder, PurePosixPath())
    if root.problem:
        raise UserError(f"{options.folder} {root.problem}.")
    title = printable(folder.stem if folder.is_file() else folder.name)
    sorting = Sorting(title, options.one_student, options.several_students)
    sorting.sort(root)
    if not sorting.students:
        raise UserError(f"{options.folder} holds no submissions.")
    return sorting


def _save_so_far(results: list[Result], outputs: Outputs) -> None:
    """An unfinished table never takes the place of another."""
    if outputs.table.exists():
        path = outputs.beside("partial")
        write_whole(path, gradebook.tabulate(results).to_csv())
    else:
        path = gradebook.save(gradebook.tabulate(results), outputs)
    finished = sum(result.finished for result in results)
    print(f"{finished} of {len(results)} students are fully marked. The marks so far: {path}")


def _save(results: list[Result], notes: list[str], outputs: Outputs) -> int:
    marks = gradebook.tabulate(results)
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # the table and its record must agree
    try:
        path = gradebook.save(marks, outputs)
    finally:
        signal.signal(signal.SIGINT, handler)
    lines = [
        f"{result.student.name}: {row['total']} of {len(result.ids)}; {row['notes']}".rstrip("; ")
        for result, row in zip(results, marks.rows, strict=False)
    ]
    for line in [*lines, *notes, *marks.messages]:
        print("".join(c if c.isprintable() else "?" for c in line))
    print(f"Marks: {path}")
    print(f"Feedback, and how the class did: {feedback.write_feedback(outputs, results, notes)}")
    if outputs.earlier.exists():
        print(f"What this run replaced: {outputs.earlier}")
    return 0 if path == outputs.table else 1
