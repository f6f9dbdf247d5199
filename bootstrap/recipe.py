"""What should be installed, where, and whether it already is."""

import hashlib
import os
import tomllib
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "course-installed"  # the fingerprint of the last installation that finished
BACKUP = VENV / "course-backup"
CONSTRAINTS = ROOT / "constraints.txt"
EXTRAS = ["test", "teach"]


def newest() -> bool:
    """Whether the newest libraries are wanted, instead of the tested ones."""
    return bool(os.environ.get("COURSE_NEWEST"))


def requirements() -> list[str]:
    """The libraries. The build tools are among them, so that relinking needs no network."""
    settings = _pyproject()
    project = settings["project"]
    extras = [line for extra in EXTRAS for line in project["optional-dependencies"][extra]]
    return [*settings["build-system"]["requires"], *project["dependencies"], *extras]


def pins() -> list[str]:
    lines = CONSTRAINTS.read_text(encoding="utf-8").splitlines()
    return [pin for line in lines if (pin := line.partition("#")[0].strip())]


def fingerprint() -> str:
    """Changes with whatever pip would install, the course's folder, and the Python behind .venv."""
    settings = _pyproject()
    files = filter(Path.is_file, sorted((ROOT / "jupyter").rglob("*")))
    shared = [(bytes(path), path.read_bytes()) for path in files]
    course = [bytes(ROOT), settings["project"], settings["tool"]["hatch"], shared]
    state = [course, requirements(), pins(), newest(), _base_python()]
    return hashlib.sha256(ascii(state).encode()).hexdigest()


def stamp() -> str:
    return STAMP.read_text(encoding="utf-8") if STAMP.exists() else ""


def up_to_date() -> bool:
    return PYTHON.exists() and not BACKUP.exists() and stamp() == fingerprint()


def shorten_link() -> None:
    """pip links to the course by its full path, which Python 3.11 reads in the locale's encoding.

    An accent in it would break the link, and a relative path has none.
    """
    site = "Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"
    for link in VENV.glob(f"{site}/*regression_course*.pth"):
        relative = os.path.relpath(ROOT, link.parent).encode()
        if link.read_bytes() != relative:
            link.write_bytes(relative)


def _pyproject() -> dict[str, Any]:
    return tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def _base_python() -> list[object]:
    """A system's upgrade moves the link's target. On Windows, which has no link, `home` goes."""
    file = VENV / "pyvenv.cfg"
    lines = file.read_text(encoding="utf-8").splitlines() if file.exists() else []
    homes = [line.partition("=")[2].strip() for line in lines if line.startswith("home")]
    found = [os.path.exists(Path(home, PYTHON.name)) for home in homes]
    return [os.path.realpath(bytes(PYTHON)), found]
