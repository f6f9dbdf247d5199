"""Bring the lessons in a folder of your own up to date, and open JupyterLab there."""

import argparse
import os
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

from course_tools import bookmark
from course_tools.updating.copies import Folder

# In a notebook, Python looks for these in the notebook's own folder first.
LIBRARIES = [
    "helpers",
    "keras",
    "matplotlib",
    "numpy",
    "pandas",
    "scipy",
    "sklearn",
    "statsmodels",
    "torch",
    "tqdm",
]
ELSEWHERE = {"notebook-dir", "preferred-dir", "ServerApp.root_dir"}  # options that name a folder


def run(options: argparse.Namespace) -> int:
    folder = Folder(options.folder)
    folder.bring_up_to_date()
    shadows = _shadows(options.folder)
    if options.no_launch:
        print(folder.summary(*shadows))
        return 0
    for line in [*folder.news(), *shadows]:
        print(line, flush=True)
    return launch(options.folder.resolve(), options.for_jupyter)


def _shadows(folder: Path) -> list[str]:
    return [
        f"Rename {path}: the lessons would import it in place of the real {name}, and fail."
        for name in LIBRARIES
        for path, file in [(folder / f"{name}.py", ""), (folder / name, "__init__.py")]
        if (path / file).is_file()
    ]


def launch(folder: Path, arguments: list[str]) -> int:
    # With -P, a learner's random.py or the like cannot get into the server.
    command = [sys.executable, "-P", "-m", "jupyterlab", *_settings(folder, arguments), *arguments]
    # A personal kernel that is also called python3 would otherwise take the place of ours.
    paths = [str(Path(sys.prefix, "share", "jupyter")), os.environ.get("JUPYTER_PATH")]
    environment = os.environ | {"JUPYTER_PATH": os.pathsep.join(filter(None, paths))}
    with subprocess.Popen(command, cwd=folder, env=environment) as server:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for JupyterLab, which asks first
        signal.signal(signal.SIGTERM, lambda *_: server.terminate())
        status = server.wait()
    if status == 1 and (files := _personal_settings()):
        print(f"JupyterLab failed. It also reads your own settings, in {', '.join(files)}.")
    return status


def _settings(folder: Path, arguments: list[str]) -> list[str]:
    """These outrank personal settings files, and give way to the command line."""
    given = {argument.lstrip("-").partition("=")[0] for argument in arguments}
    place = {
        "LabApp.default_url": f"/lab/tree/{quote(bookmark.last_worked_in(folder))}",
        "ServerApp.root_dir": folder,
        "ServerApp.preferred_dir": folder,
        "FileContentsManager.root_dir": folder,
        "FileContentsManager.preferred_dir": "",
    }
    settings = ({} if given & ELSEWHERE else place) | {
        # These two would otherwise reach for the network.
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "LabApp.extension_manager": "readonly",
        "MappingKernelManager.transport_encryption": "auto",  # others on this machine cannot listen
    }
    return [f"--{name}={value}" for name, value in settings.items() if name not in given]


def _personal_settings() -> list[str]:
    from jupyter_core.paths import jupyter_config_dir

    return [str(path) for path in sorted(Path(jupyter_config_dir()).glob("jupyter*_config.*"))]
