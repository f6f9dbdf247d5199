"""Copy the lessons to a folder of your own, and open JupyterLab there."""

import argparse
import os
import signal
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

from helpers.cli import notebooks

OWN_FLAGS = {"--no-launch", "--help", "-h"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path("work"), help="default: work")
    parser.add_argument("--no-launch", action="store_true", help="only copy the lessons")
    parser.epilog = "Any further options go to JupyterLab."


def split(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Separate our arguments from JupyterLab's: argparse would read ``--port 80`` as a folder."""
    if arguments[:1] != ["start"]:
        return arguments, []
    ours = list(takewhile(lambda word: word in OWN_FLAGS or not word.startswith("-"), arguments))
    rest = arguments[len(ours) :]
    return ours + [w for w in rest if w in OWN_FLAGS], [w for w in rest if w not in OWN_FLAGS]


def run(options: argparse.Namespace) -> int:
    copy_lessons(options.folder)
    return 0 if options.no_launch else launch(options.folder, options.for_jupyter)


def copy_lessons(folder: Path) -> None:
    """Add the lessons that the folder lacks, without outputs that would spoil the predictions."""
    folder.mkdir(parents=True, exist_ok=True)
    lessons = notebooks.lesson_paths()
    new = [path for path in lessons if not os.path.lexists(folder / path.name)]
    for path in new:
        notebooks.write(notebooks.clear_outputs(notebooks.read(path)), folder / path.name)
    print(f"Lessons added to {folder}: {len(new)}.", flush=True)
    if kept := len(lessons) - len(new):
        print(f"Lessons already there and left alone: {kept}.")
        print("For a fresh copy of one, rename yours and start again.", flush=True)


def launch(folder: Path, arguments: list[str]) -> int:
    command = [
        *(sys.executable, "-m", "jupyterlab"),
        f"--LabApp.default_url=/lab/tree/{notebooks.lesson_paths()[0].name}",
        # These two would otherwise reach for the network.
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--MappingKernelManager.transport_encryption=auto",  # others on this machine cannot listen
        *arguments,
    ]
    with subprocess.Popen(command, cwd=folder) as server:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for JupyterLab, which asks first
        signal.signal(signal.SIGTERM, lambda *_: server.terminate())
        return server.wait()
