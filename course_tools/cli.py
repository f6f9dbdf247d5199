"""The command line. A command's code is imported only when it runs, so that help is instant."""

import argparse
import os
import pkgutil
import sys
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path, PurePosixPath

from course_tools.errors import UserError

START_FLAGS = {"--no-launch", "--help", "-h"}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    ours, for_jupyter = split(list(sys.argv[1:] if arguments is None else arguments))
    options = parser().parse_args(ours, argparse.Namespace(for_jupyter=for_jupyter))
    # For the kernels that we start: without it, PyTorch cannot load from a path with an accent.
    os.environ["PYTHONUTF8"] = "1"
    try:
        return pkgutil.resolve_name(f"course_tools.{options.function}")(options)
    except (UserError, OSError) as error:
        print(f"regression-course: {error}", file=sys.stderr)
        return 1


def split(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Separate our arguments from JupyterLab's: argparse would read ``--port 80`` as a folder."""
    if arguments[:1] != ["start"]:
        return arguments, []
    ours = list(takewhile(lambda word: word in START_FLAGS or not word.startswith("-"), arguments))
    rest = arguments[len(ours) :]
    return ours + [w for w in rest if w in START_FLAGS], [w for w in rest if w not in START_FLAGS]


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="regression-course", allow_abbrev=False)
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, function: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(function=function)
        return added

    start = command("start", "launch:run", "Copy or update the lessons, and open JupyterLab.")
    start.add_argument("folder", nargs="?", type=Path, default=Path("work"), help="default: work")
    start.add_argument("--no-launch", action="store_true", help="only copy or update the lessons")
    start.epilog = "Any further options go to JupyterLab."

    solved = command("solutions", "solved:run", "Write every lesson with its exercises solved.")
    solved.add_argument("folder", type=Path, help="your edits to what is there are kept")

    _marking_options(
        command("grade", "marking.grade:run", "Mark a class, or your own folder, against the key.")
    )

    slides = command("slides", "publishing:slides", "Write a deck of slides for each lesson.")
    slides.add_argument("folder", metavar="DIR", type=Path, help="where to write the decks")

    site = command("site", "publishing:site", "Build the course as a site that needs no network.")
    site.add_argument("folder", metavar="DIR", type=Path, help="where to write the site")

    guide = command("guide", "guide:run", "Write the teaching notes for every lesson.")
    guide.add_argument("file", nargs="?", type=Path, help="default: docs/lesson-notes.md")

    links = command("links", "sharing:run", "Print launch links for a copy of the repository.")
    links.add_argument("url", help="the repository's public address")
    links.add_argument("--tag", help="the tag to pin to; default: the one in the address, or main")
    links.add_argument("--hub", default="https://YOUR-HUB", help="your JupyterHub's address")

    refresh = command("refresh", "refresh:run", "Rerun notebooks, and store their outputs.")
    refresh.add_argument("paths", nargs="*", type=Path, help="default: every lesson")
    return top


def _marking_options(grade: argparse.ArgumentParser) -> None:
    grade.add_argument("folder", type=Path, help="the submissions: a folder, or a zip")
    grade.add_argument("--out", type=Path, default=Path("grades.csv"), help="default: grades.csv")
    grade.add_argument("--lessons", nargs="+", metavar="N", help="default: what most handed in")
    grade.add_argument("--timeout", type=float, help="seconds an answer; default: its own limit")
    grade.add_argument("--unconfined", action="store_true", help="run the code with no sandbox")
    for option in ["--one-student", "--several-students"]:
        grade.add_argument(
            option,
            nargs="+",
            action="extend",
            default=[],
            type=lambda name: PurePosixPath(Path(name).as_posix()),
            metavar="FOLDER",
            help=f"folders or zips in there that each hold {option[2:].replace('-', ' ')}",
        )
    grade.epilog = (
        "The solutions are public and marks are not tamper-proof: use them for practice and for "
        "low stakes."
    )
