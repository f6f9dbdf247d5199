"""The ``regression-course`` command. Each subcommand is a module with `configure` and `run`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

from helpers.cli import start
from helpers.cli.errors import UserError

NAMES = ["start", "solutions", "grade", "slides", "site", "guide", "links", "refresh"]
COMMANDS = {n: import_module(f"helpers.cli.{n}") for n in NAMES if find_spec(f"helpers.cli.{n}")}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    parser = argparse.ArgumentParser(prog="regression-course", allow_abbrev=False)
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        summary = module.__doc__
        module.configure(subparsers.add_parser(name, help=summary, description=summary))
    ours, for_jupyter = start.split(list(sys.argv[1:] if arguments is None else arguments))
    options = parser.parse_args(ours, argparse.Namespace(for_jupyter=for_jupyter))
    try:
        return COMMANDS[options.command].run(options)
    except (UserError, OSError) as error:
        print(f"regression-course: {error}", file=sys.stderr)
        return 1
