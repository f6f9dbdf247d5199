"""Write a deck of slides for each lesson, with speaker notes."""

import argparse
from pathlib import Path

from course_tools.publishing import destination, teach_extra


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="where to write the decks")


def run(options: argparse.Namespace) -> int:
    with teach_extra("slides"):
        from course_tools.publishing import decks

    destination.publish(decks.build(), options.folder, "slides")
    print(f"The slides are ready. Open {options.folder / 'index.html'} in a browser.")
    return 0
