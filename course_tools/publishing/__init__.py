"""The site and the slides, made from the committed notebooks and the answer key.

`lessons` reads a notebook into blocks, and `markup` turns their text into HTML. From there,
`website` makes the site (with `frameworks` and `search`) and `decks` makes the slides (with
`storyboard` and `sentences`). Both return files in memory, which `destination` writes.
"""

import argparse
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from course_tools.errors import UserError
from course_tools.publishing import destination

LIBRARIES = {"bs4", "jinja2", "markupsafe", "math_core", "mdit_py_plugins", "pygments"}
# The `teach` extra. Asking pip for ".[teach]" would also replace the course that is installed.
PACKAGES = ["jinja2", "math-core", "mdit-py-plugins", "pygments"]


def site(options: argparse.Namespace) -> int:
    with teach_extra("site"):
        from course_tools.publishing import website

    destination.publish(website.build(), options.folder, "site")
    print(f"The site is ready. Open {options.folder / 'index.html'} in a browser.")
    return 0


def slides(options: argparse.Namespace) -> int:
    with teach_extra("slides"):
        from course_tools.publishing import decks

    destination.publish(decks.build(), options.folder, "slides")
    print(f"The slides are ready. Open {options.folder / 'index.html'} in a browser.")
    return 0


@contextmanager
def teach_extra(command: str) -> Iterator[None]:
    """Turn the import of a missing optional library into advice."""
    try:
        yield
    except ModuleNotFoundError as error:
        library = (error.name or "").partition(".")[0]
        if library not in LIBRARIES:
            raise
        join = subprocess.list2cmdline if os.name == "nt" else shlex.join
        advice = join([sys.executable, "-m", "pip", "install", *PACKAGES])
        raise UserError(
            f"The {command} command needs the teaching tools, and {library} is missing. "
            f"Run: {advice}"
        ) from error
