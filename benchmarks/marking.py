"""Time ``regression-course grade`` against ``jupyter execute`` on one submission after another.

python -m benchmarks.marking [STUDENTS [LESSON NUMBER]] [--alone]

Every student's every answer is different, so that none is skipped as a repeat.
"""

import argparse
import csv
import re
import sys
import tempfile
import time
from pathlib import Path

from course_tools import notebooks
from course_tools.solved import solve
from helpers import key
from helpers.paths import lesson_of
from tests.environments import run


def hand_in(lesson: Path, folder: Path, students: int) -> list[Path]:
    paths = [folder / f"student {number}" / lesson.name for number in range(students)]
    for number, path in enumerate(paths):
        notebook = solve(notebooks.read(lesson))
        for cell in notebooks.code_cells(notebook, "exercise"):
            cell.source = re.sub(r"^(    return)", rf"    # {number}\n\1", cell.source, flags=re.M)
        for cell in notebooks.code_cells(notebook, "lab"):
            cell.source = re.sub(r"(check\(.+?, )(.+)\)", rf"\1[\2, {number}][0])", cell.source)
        path.parent.mkdir(parents=True)
        notebooks.write(notebook, path)
    return paths


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("students", nargs="?", type=int, default=30)
    parser.add_argument("lesson", nargs="?", default="01")
    parser.add_argument("--alone", action="store_true", help="leave out jupyter execute")
    options = parser.parse_args()
    (lesson,) = [p for p in notebooks.lesson_paths() if lesson_of(p.name) == options.lesson]
    scripts = Path(sys.executable).parent
    with tempfile.TemporaryDirectory() as name:
        folder, out = Path(name, "class"), Path(name, "grades.csv")
        paths = hand_in(lesson, folder, options.students)
        started = time.perf_counter()
        run(scripts / "regression-course", "grade", folder, "--out", out)
        ours = time.perf_counter() - started
        totals = [int(row["total"]) for row in csv.DictReader(out.read_text().splitlines())]
        assert totals == [len(key.entries(options.lesson, key.Task))] * len(paths)
        print(f"{len(paths)} submissions of lesson {options.lesson}: grade {ours:.1f} s")
        if not options.alone:
            started = time.perf_counter()
            run(scripts / "jupyter-execute", *paths)
            theirs = time.perf_counter() - started
            print(f"jupyter execute {theirs:.1f} s, which is {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    main()
