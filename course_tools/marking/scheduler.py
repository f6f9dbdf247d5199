"""Marking a class: the versions of each answer in turn, on a few runners at once."""

import base64
import hashlib
import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, replace
from queue import SimpleQueue
from threading import Lock

from tqdm import tqdm

from course_tools.marking.locating import Answer, exercises
from course_tools.marking.marks import MISSING, ORDER, SLOW_SET_UP, Limits, Mark
from course_tools.marking.record import Record
from course_tools.marking.results import Result
from course_tools.marking.runners import Runner
from course_tools.marking.students import File, Student, Surroundings
from helpers.cards import Verbatim

MAX_VERSIONS = 12  # of one answer in one notebook


class Marker:
    def __init__(self, runners: Sequence[Runner], record: Record, timeout: float | None) -> None:
        self._runners, self._record, self._timeout = runners, record, timeout
        self._idle: SimpleQueue[Runner] = SimpleQueue()
        for runner in runners:
            self._idle.put(runner)
        self._running: dict[str, Lock] = {}

    def fill_in(self, results: Sequence[Result]) -> None:
        """Add marks to the results as they come, so that an interruption leaves those so far."""
        pool = ThreadPoolExecutor(len(self._runners))
        try:
            tasks = {
                pool.submit(self._best, result.student, id): (result, id)
                for result in results
                for id in result.ids
            }
            for task in tqdm(as_completed(tasks), "Marking", len(tasks), unit="answer"):
                result, id = tasks[task]
                result.marks[id] = task.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for runner in self._runners:
                runner.stop()
            pool.shutdown()
            for runner in self._runners:
                runner.close()

    def _best(self, student: Student, id: str) -> Mark:
        marks = []
        for mark in (m for copy in student.copies(id) for m in self._tries(student, copy, id)):
            if mark.status == "right":
                return mark
            marks.append(mark)
        best = max(marks, key=lambda mark: ORDER.index(mark.status), default=MISSING)
        return replace(best, problem=best.problem or SLOW_SET_UP.problem * (SLOW_SET_UP in marks))

    def _tries(self, student: Student, copy: File, id: str) -> Iterator[Mark]:
        surroundings = student.surroundings(copy)
        tried: dict[Answer, Mark] = {}
        for answer in copy.upload.notebook.versions(id):
            not_started = all(mark.status == "todo" for mark in tried.values())
            if answer in tried or len(tried) == MAX_VERSIONS or (answer.thorough and not_started):
                continue
            tried[answer] = self._mark(answer, surroundings)
            yield tried[answer]

    def _mark(self, answer: Answer, surroundings: Surroundings) -> Mark:
        """The same code among the same files, untouched code above all, is run once."""
        if answer.syntax_error:
            parts = ("Python could not read this cell:", Verbatim(answer.syntax_error))
            return Mark("wrong", parts, problem="syntax error")
        limits = Limits.of(self._timeout or exercises()[answer.id].seconds, answer.thorough)
        files = [(place, upload.digest) for place, upload in surroundings.files]
        whole = [answer, surroundings.folder, files, limits, type(self._runners[0]).__name__]
        name = hashlib.sha256(ascii(whole).encode()).hexdigest()
        with self._running.setdefault(name, Lock()):
            if name not in self._record.marks:
                runner = self._idle.get()
                try:
                    self._record.add(name, runner.mark(_job(answer, surroundings), limits))
                finally:
                    self._idle.put(runner)
        return self._record.marks[name]


def _job(answer: Answer, surroundings: Surroundings) -> bytes:
    files = {place: base64.b64encode(file.read()).decode() for place, file in surroundings.files}
    return json.dumps(asdict(answer) | {"folder": surroundings.folder, "files": files}).encode()
