"""The ``regression-course`` command. Each subcommand is a module with `configure` and `run`."""

import argparse
import os
import sys
from collections.abc import Sequence

from course_tools import guide, launch, refresh, sharing, site, slides, solved
from course_tools.errors import UserError
from course_tools.marking import grade

COMMANDS = {
    "start": launch,
    "solutions": solved,
    "grade": grade,
    "slides": slides,
    "site": site,
    "guide": guide,
    "links": sharing,
    "refresh": refresh,
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    parser = argparse.ArgumentParser(prog="regression-course", allow_abbrev=False)
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        summary = module.__doc__
        module.configure(subparsers.add_parser(name, help=summary, description=summary))
    ours, for_jupyter = launch.split(list(sys.argv[1:] if arguments is None else arguments))
    options = parser.parse_args(ours, argparse.Namespace(for_jupyter=for_jupyter))
    # For the kernels that we start: without it, PyTorch cannot load from a path with an accent.
    os.environ["PYTHONUTF8"] = "1"
    try:
        return COMMANDS[options.command].run(options)
    except (UserError, OSError) as error:
        print(f"regression-course: {error}", file=sys.stderr)
        return 1
