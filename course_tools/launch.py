"""Copy the lessons to a folder of your own, and open JupyterLab there."""

import argparse
import signal
import subprocess
import sys
from pathlib import Path

from course_tools import notebooks
from course_tools.copying import copy_lessons


def run(options: argparse.Namespace) -> int:
    copy_lessons(options.folder, prepare=lambda notebook: notebook)
    sys.stdout.flush()
    return 0 if options.no_launch else launch(options.folder, options.for_jupyter)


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
