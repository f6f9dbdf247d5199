"""Set up the course, then open it or test it. Needs only Python 3.11 or newer.

python start.py [JupyterLab options]
python start.py test [pytest options]
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "course-installed"
UNFINISHED = "unfinished"


def requirements() -> "list[str]":
    """What to ask pip for: the tested versions, unless the newest are wanted."""
    if os.environ.get("COURSE_NEWEST"):
        return ["--upgrade", "--upgrade-strategy", "eager", "--editable", ".[test]"]
    return ["--constraint", "constraints.txt", "--editable", ".[test]"]


def fingerprint() -> str:
    """Changes when the requirements do, or when the course's folder is moved."""
    files = [(ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    return hashlib.sha256(repr([os.fsencode(ROOT), requirements(), files]).encode()).hexdigest()


def install() -> None:
    """Bring .venv up to date. The stamp says "unfinished" for as long as it cannot be trusted."""
    stamp = STAMP.read_text() if STAMP.exists() else None
    if stamp == fingerprint() and PYTHON.exists():
        return
    print("Installing the course in .venv. This takes a few minutes, once.", flush=True)
    if stamp == UNFINISHED or not PYTHON.exists():
        # pip takes a half-written package for a whole one, so begin again.
        subprocess.run([sys.executable, "-m", "venv", "--clear", "--without-pip", VENV], check=True)
    STAMP.write_text(UNFINISHED)
    if subprocess.call([PYTHON, "-m", "ensurepip"], stdout=subprocess.DEVNULL):
        sys.exit("This Python comes without pip. On Debian or Ubuntu, install python3-venv.")
    if subprocess.call([PYTHON, "-m", "pip", "install", *requirements()], cwd=ROOT):
        sys.exit(
            "The installation stopped; pip's message above says why. Check your connection and "
            "free disk space, then run the same command again."
        )
    # pip links to the course by its full path, which Python 3.11 reads in the locale's encoding.
    # An accent in it would break the link, and a relative path has none.
    for link in VENV.rglob("site-packages/*regression_course*.pth"):
        link.write_text(os.path.relpath(ROOT, link.parent))
    STAMP.write_text(fingerprint())


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is run by whatever Python is at hand
        sys.exit(f"The course needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    os.environ["PYTHONUTF8"] = "1"  # or PyTorch cannot be imported from a path with an accent
    try:
        install()
    except KeyboardInterrupt:
        sys.exit("\nThe installation was interrupted. Run the same command again to redo it.")
    if arguments[:1] == ["test"]:
        command = ["pytest", "--numprocesses=auto", "--maxprocesses=4", *arguments[1:]]
    else:
        command = ["course_tools", "start", "work", *arguments]
    path = os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", "")])
    environment = {**os.environ, "PATH": path}
    with subprocess.Popen([PYTHON, "-m", *command], cwd=ROOT, env=environment) as child:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the child, which handles it
        signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        return child.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
