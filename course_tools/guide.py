"""Write the teaching notes for every lesson, from the notebooks and the key."""

import argparse
from pathlib import Path

from course_tools import notebooks, structure
from course_tools.errors import UserError
from helpers import key
from helpers.paths import DOCS, lesson_of

TITLE = "# Notes on each lesson\n"
PREFACE = """
For use with the [teaching guide](teaching.md). `regression-course guide` writes this page from the
notebooks and from `NOTES` in `solutions/`, so edit those. Minutes include the exercises, and are
estimates that have not been tried on a class.
"""


def run(options: argparse.Namespace) -> int:
    file = options.file or DOCS / "lesson-notes.md"
    if file.exists() and not file.read_bytes().startswith(TITLE.strip().encode()):
        raise UserError(f"{file} holds something else. Choose another name.")
    file.write_text(page(), encoding="utf-8", newline="\n")
    return 0


def page() -> str:
    return "\n".join([TITLE + PREFACE, *map(_lesson, notebooks.lesson_paths())])


def _lesson(path: Path) -> str:
    lesson, notes = structure.outline(notebooks.read(path)), key.notes(lesson_of(path.name))
    if not lesson.objectives or not notes:
        raise UserError(f'{path.name} needs a list after "you can", and NOTES in its solutions.')

    rows = ["| Section | Minutes | Exercises |", "|:-|-:|:-|"]
    for section in lesson.sections:
        exercises = ", ".join(section.exercises)
        rows.append(f"| {section.title} | {section.timing.minutes} | {exercises} |")
    parts = [
        f"## [{lesson.title}](../notebooks/{path.name})",
        f"Learners will be able to\n\n{lesson.objectives}",
        "\n".join(rows),
        f"**When late.** {notes.cut}",
    ]
    lists = {
        "Explorers, in order": notes.explorers,
        "Misconceptions to listen for": notes.misconceptions,
        "To discuss": notes.discussion,
    }
    for heading, items in lists.items():
        parts += [f"**{heading}**", "\n".join(f"- {item}" for item in items)] if items else []
    return "\n\n".join(parts) + "\n"
