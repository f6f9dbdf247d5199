"""Mark a class, or your own folder, by running each answer against the key."""

import argparse
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from queue import SimpleQueue

from tqdm import tqdm

from helpers import key
from helpers.cards import Verbatim
from helpers.cli.errors import UserError
from helpers.cli.marking import reports, runners, submissions
from helpers.cli.marking.answers import Answer, exercises, find_answers
from helpers.cli.marking.marks import ORDER, Mark
from helpers.cli.marking.submissions import Student

MAX_VERSIONS = 5  # of one student's answer to one exercise
MAX_WORKERS = 4


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="a folder per student, or loose notebooks")
    parser.add_argument("--out", type=Path, default=Path("grades.csv"), help="default: grades.csv")
    parser.add_argument("--lessons", nargs="+", metavar="N", help="default: those handed in")
    parser.add_argument("--timeout", type=float, default=20, help="seconds an answer; default: 20")
    parser.add_argument("--unconfined", action="store_true", help="run the code with no sandbox")
    parser.epilog = (
        "The solutions are public and marks are not tamper-proof: use them for practice and for "
        "low stakes."
    )


def run(options: argparse.Namespace) -> int:
    out = options.out.resolve()
    feedback, backup = out.with_name(f"{out.stem}_feedback"), out.with_name(f"{out.name}.bak")
    lessons = _validate(options)
    if not options.unconfined:
        runners.require_confinement([options.folder.resolve()])
    students = submissions.find_students(options.folder, ignore={out, feedback, backup})
    if not students:
        raise UserError(f"{options.folder} holds no submissions.")

    work = [
        _answers(student) for student in tqdm(students, "Reading", unit="student", disable=None)
    ]
    lessons = lessons or {id[:2] for answers in work for id in answers}
    ids = [id for id in exercises() if id[:2] in lessons]
    # Identical answers, untouched ones above all, are run once.
    distinct = {answer for answers in work for id in ids for answer in answers.get(id, [])}
    marks = _mark_all(sorted(distinct, key=lambda answer: answer.id), options)

    def best(versions: list[Answer]) -> Mark:
        tried = [marks[version] for version in versions] or [reports.MISSING]
        return max(tried, key=lambda mark: ORDER.index(mark.status))

    results = [
        reports.Result(student, {id: best(answers.get(id, [])) for id in ids})
        for student, answers in zip(students, work, strict=True)
    ]
    out.parent.mkdir(parents=True, exist_ok=True)
    if out.exists():
        shutil.copy(out, backup)  # it may have been edited by hand
    reports.write_table(out, results)
    overview = reports.write_feedback(feedback, results)
    for result in results:
        line = "; ".join([f"{result.student.name}: {result.total} of {len(ids)}", *result.notes])
        print("".join(c if c.isprintable() else "?" for c in line))
    print(f"Marks: {out}\nFeedback, and how the class did: {overview}")
    return 0


def _validate(options: argparse.Namespace) -> set[str]:
    """Refuse bad options before any work is done, and return the lessons asked for."""
    if not options.folder.is_dir():
        raise UserError(f"{options.folder} is not a folder. If it is a zip file, unpack it first.")
    if options.out.suffix.lower() != ".csv" or options.out.is_dir():
        raise UserError(f"--out must name a .csv file, and {options.out} is not one.")
    if not 0 < options.timeout <= 3600:
        raise UserError("--timeout must be between 0 and 3600 seconds.")
    lessons = {number.zfill(2) for number in options.lessons or []}
    if unknown := lessons - set(key.lessons()):
        raise UserError(
            f"There is no lesson {min(unknown)}. Choose from {' '.join(key.lessons())}."
        )
    return lessons


def _answers(student: Student) -> dict[str, list[Answer]]:
    """A student's versions of each answer. What could not be read goes in their notes."""
    found: dict[str, list[Answer]] = {}
    for path in filter(submissions.is_notebook, student.files):
        try:
            for answer in find_answers(submissions.read_cells(path)):
                found.setdefault(answer.id, []).append(answer)
        except submissions.Unreadable as error:
            student.notes.append(f"{submissions.label(path)} {error}")
    if not found and not student.notes:
        names = ", ".join(map(submissions.label, student.files[:5]))
        student.notes.append(f"no answers found in {names}" if names else "the folder is empty")
    for id, versions in found.items():
        found[id] = list(dict.fromkeys(versions))
        if len(found[id]) > MAX_VERSIONS:
            student.notes.append(f"{id}: only the last {MAX_VERSIONS} versions were marked")
            del found[id][:-MAX_VERSIONS]
    return found


def _mark_all(answers: list[Answer], options: argparse.Namespace) -> dict[Answer, Mark]:
    ids = sorted({answer.id for answer in answers})
    workers = [
        runners.Unconfined(options.timeout)
        if options.unconfined
        else runners.Sandbox(options.timeout, ids, [options.folder.resolve()])
        for _ in range(min(os.cpu_count() or 1, MAX_WORKERS))
    ]
    idle: SimpleQueue[runners.Sandbox | runners.Unconfined] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def mark(answer: Answer) -> Mark:
        if answer.syntax_error:
            parts = ("Python could not read this cell:", Verbatim(answer.syntax_error))
            return Mark("wrong", parts, problem="syntax error")
        worker = idle.get()
        try:
            return worker.mark(json.dumps(asdict(answer)).encode())
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(len(workers)) as pool:
        try:
            marks = tqdm(pool.map(mark, answers), "Marking", len(answers), unit="answer")
            return dict(zip(answers, marks, strict=True))
        finally:
            pool.shutdown(cancel_futures=True)
            for worker in workers:
                worker.close()
