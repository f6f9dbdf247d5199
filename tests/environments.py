"""New copies of the repository and new environments, for the slow tests and the benchmarks."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Without the last two, Python would quietly switch from the C locale to UTF-8.
NOT_UTF8 = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


def inherited() -> dict[str, str]:
    """Our variables, less the test run's own. PyTorch's index is off unless it is named."""
    ours = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "KERAS_"))}
    return {"COURSE_TORCH_INDEX": ""} | ours


def run(*command: object, cwd: Path | None = None, **variables: str) -> str:
    """Run a command outside any test run that we are part of, and return what it printed."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=inherited() | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    assert done.returncode == 0, f"{command} failed:\n{done.stdout[-6000:]}"
    return done.stdout


def checkout(folder: Path) -> Path:
    """What a fresh clone would hold if the working tree were committed."""
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(None, names.split("\0")):
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder
