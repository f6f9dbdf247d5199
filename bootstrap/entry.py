"""Bring .venv up to date, then open the course or run its tests there."""

import os
import signal
import subprocess
import sys

from bootstrap import recipe

# Python's other variables could put foreign packages in front of ours, or change how they run.
HARMLESS = {"PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"}


def main(arguments: list[str]) -> int:
    isolate()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        recipe.shorten_link()  # someone may have run pip by hand
        if not recipe.up_to_date():
            from bootstrap import upkeep  # its imports would slow every start

            upkeep.install()
    except KeyboardInterrupt:
        sys.exit("\nThe installation was interrupted. Run the same command again to go on.")
    except OSError as error:
        sys.exit(f"The course could not be installed in {recipe.VENV}: {error}")
    if arguments[:1] == ["test"]:
        command = ["pytest", "--numprocesses=auto", "--maxprocesses=4", *arguments[1:]]
    else:
        command = ["course_tools", "start", "work", *arguments]
    with subprocess.Popen([recipe.PYTHON, "-m", *command], cwd=recipe.ROOT) as child:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the child, which handles it
        signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        return child.wait()


def isolate() -> None:
    """Give everything that we start the variables of .venv, whatever the shell has activated."""
    for name in set(os.environ) - HARMLESS:
        if name.startswith("PYTHON") or name == "MPLBACKEND":  # that one takes plots out of cells
            del os.environ[name]
    os.environ["PYTHONUTF8"] = "1"  # or PyTorch cannot be imported from a path with an accent
    os.environ["VIRTUAL_ENV"] = str(recipe.VENV)
    os.environ["PATH"] = os.pathsep.join([str(recipe.PYTHON.parent), *os.get_exec_path()])
