"""Build the course as a static website that needs no network."""

import argparse
from pathlib import Path

from course_tools.publishing import destination, teach_extra


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="where to write the site")


def run(options: argparse.Namespace) -> int:
    with teach_extra("site"):
        from course_tools.publishing import website

    destination.publish(website.build(), options.folder, "site")
    print(f"The site is ready. Open {options.folder / 'index.html'} in a browser.")
    return 0
