"""Make .venv, or bring it up to date without ever losing one that works."""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from bootstrap import backup, machines, recipe
from bootstrap.packages import Pip
from bootstrap.recipe import PYTHON, ROOT, STAMP, VENV

LOCK = VENV / "course-lock"
COURSE = "regression_course-*.dist-info"


def install() -> None:
    if not VENV.exists():
        machines.require_suitable()  # before we leave anything behind
    with _alone(), tempfile.TemporaryDirectory() as downloads:
        backup.restore()
        if recipe.up_to_date():
            return
        site = _site_packages()
        if site and recipe.stamp() in ("", "unfinished"):  # the latter is what 0.1.0 left
            _forget_half_written(site)
        if site and any(site.glob(COURSE)):
            _update(site, Path(downloads))
        else:
            _first_install(site, Path(downloads))


def _first_install(site: Path | None, downloads: Path) -> None:
    machines.require_suitable()
    print("Installing the course in .venv. This takes a few minutes, once.", flush=True)
    if not site or _ask("-m", machines.__name__) is None:
        site = _create()
    STAMP.unlink(missing_ok=True)
    try:
        _fill(_prepare(site, downloads))
    except subprocess.CalledProcessError:
        sys.exit(
            "The installation stopped, and the message above says why. If it is the connection or "
            "the disk space, mend that and run the same command again: it goes on from here."
        )
    STAMP.write_text(recipe.fingerprint(), encoding="utf-8")


def _update(site: Path, downloads: Path) -> None:
    print("Updating the course's libraries in .venv.", flush=True)
    try:
        pip = _prepare(site, downloads)
        pip.install_libraries("--dry-run", "--quiet", "--retries=1")  # fails fast when offline
        with backup.undone_on_failure():
            _fill(pip)
    except (subprocess.CalledProcessError, OSError) as error:
        backup.restore()  # if that is what failed, we must not go on
        reason = error if isinstance(error, OSError) else "see above"
        print(
            f"The update failed ({reason}). Going on with the libraries that you had; "
            "the next start tries again.",
            flush=True,
        )
    else:
        STAMP.write_text(recipe.fingerprint(), encoding="utf-8")


def _prepare(site: Path, downloads: Path) -> Pip:
    if not any(site.glob("pip-*.dist-info")):
        if not find_spec("ensurepip"):
            sys.exit("This Python comes without pip. On Debian or Ubuntu, install python3-venv.")
        subprocess.run([PYTHON, "-m", "ensurepip"], stdout=subprocess.DEVNULL, check=True)
    # ensurepip names the command pip3 only.
    for pip3 in PYTHON.parent.glob(f"pip3{PYTHON.suffix}"):
        shutil.copy(pip3, pip3.with_stem("pip"))
    pip = Pip()
    pip.fetch_cpu_torch(downloads)
    return pip


def _fill(pip: Pip) -> None:
    pip.install_libraries()
    pip.link_course()
    recipe.shorten_link()


def _create() -> Path:
    """Begin again. Whatever is there was made for a Python that is gone, or that will not do."""
    remains = set(VENV.iterdir()) - {LOCK}
    if remains:
        print("The Python that made .venv is gone or unsuitable, so it is made anew.", flush=True)
    for path in remains:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    venv.create(VENV, symlinks=os.name != "nt")
    return _site_packages() or sys.exit(f"{PYTHON} does not run. Does this disk forbid programs?")


def _site_packages() -> Path | None:
    """Where .venv keeps its packages, if its Python runs and is still the one that made it."""
    code = "import sysconfig; print(sysconfig.get_path('purelib', 'venv', {'base': '.venv'}))"
    site = _ask("-c", code)
    return ROOT / site if site and (ROOT / site).is_dir() else None


def _ask(*arguments: str) -> str | None:
    """What .venv's Python prints, or None if it fails. With -S, no package can interfere."""
    command = [str(PYTHON), "-S", *arguments]
    try:
        done = subprocess.run(command, cwd=ROOT, capture_output=True, check=True)
    except (subprocess.CalledProcessError, OSError):
        return None
    return os.fsdecode(done.stdout).strip()


def _forget_half_written(site: Path) -> None:
    """pip takes a half-written package for a whole one. Without its record, pip writes it again."""
    if broken := [info for info in site.glob("*.dist-info") if not _whole(info)]:
        for info in dict.fromkeys([*site.glob(COURSE), *broken]):  # the course is not whole either
            shutil.rmtree(info)


def _whole(info: Path) -> bool:
    if not ((info / "INSTALLER").exists() and (info / "RECORD").exists()):  # pip writes these last
        return False
    rows = csv.reader((info / "RECORD").read_text(encoding="utf-8").splitlines())
    return all((info.parent / row[0]).exists() for row in rows if row and row[0][-4:] != ".pyc")


@contextmanager
def _alone() -> Iterator[None]:
    """Wait for any other start.py that is installing. The system frees the lock of a killed one."""
    VENV.mkdir(exist_ok=True)
    with LOCK.open("ab") as file:
        os.set_inheritable(file.fileno(), True)
        if not _lock(file.fileno()):
            print("Waiting for another installation in this folder to finish.", flush=True)
            while not _lock(file.fileno()):
                time.sleep(0.5)
        yield


def _lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
