"""Whether the course's libraries exist for this machine and, if not, what to do instead.

README.md lists what passes, and tests/test_machines.py holds that list against the index.
"""

import os
import platform
import re
import subprocess
import sys
import sysconfig
from dataclasses import dataclass

from bootstrap.recipe import ROOT

OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
OLDEST_MACOS, OLDEST_GLIBC = (12, 3), (2, 28)
LONGEST_INSTALLED_PATH = 137  # under site-packages; the file is JupyterLab's
LONGEST_WINDOWS_FOLDER = 259 - len("/.venv/Lib/site-packages/") - LONGEST_INSTALLED_PATH

PYTHONS = "Python {}.{} to {}.{}".format(*OLDEST_PYTHON, *NEWEST_PYTHON)
BROWSER = "Binder runs the course in a browser, with nothing to install: see README.md."
CONDA = "conda has builds of its own: try 'With conda' in docs/set-up.md."


@dataclass(frozen=True)
class Machine:
    system: str  # as sys.platform
    processor: str  # the one that this Python was built for, which may be emulated
    python: tuple[int, ...]
    version: tuple[int, ...] = ()  # of macOS or of glibc; empty on a Linux with another C library
    implementation: str = "CPython"
    bits: int = 64
    free_threaded: bool = False
    rosetta: bool = False
    long_paths: bool = True
    folder: str = ""


if sys.platform == "win32":
    import winreg

    def _long_paths_enabled() -> bool:
        name = r"SYSTEM\CurrentControlSet\Control\FileSystem"
        try:
            with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, name) as key:
                return winreg.QueryValueEx(key, "LongPathsEnabled")[0] == 1
        except FileNotFoundError:
            return False


def this_machine() -> Machine:
    processor, version, rosetta, long_paths = platform.machine(), "", False, True
    if sys.platform == "win32":
        processor = sysconfig.get_platform().removeprefix("win-")
        long_paths = _long_paths_enabled()
    elif sys.platform == "darwin":
        version = platform.mac_ver()[0]
        rosetta = subprocess.getoutput("/usr/sbin/sysctl -n sysctl.proc_translated") == "1"
    elif platform.libc_ver()[0] == "glibc":
        version = platform.libc_ver()[1]
    return Machine(
        system=sys.platform,
        processor=processor,
        python=sys.version_info[:2],
        version=tuple(map(int, re.findall(r"\d+", version))),
        implementation=platform.python_implementation(),
        bits=sys.maxsize.bit_length() + 1,
        free_threaded=bool(sysconfig.get_config_var("Py_GIL_DISABLED")),
        rosetta=rosetta,
        long_paths=long_paths,
        folder=str(ROOT),
    )


def obstacle(machine: Machine) -> str | None:
    """The cause and the remedy. The system comes first, since no other Python would mend it."""
    return _of_system(machine) or _of_python(machine) or _of_folder(machine)


def require_suitable() -> None:
    if found := obstacle(this_machine()):
        sys.exit(f"The course cannot be installed here, and nothing was downloaded.\n{found}")


def _of_system(machine: Machine) -> str | None:
    if machine.system == "darwin":
        if machine.processor != "arm64" and not machine.rosetta:
            return f"PyTorch no longer makes packages for Intel Macs. {CONDA} {BROWSER}"
        if machine.version < OLDEST_MACOS and not machine.rosetta:  # Rosetta may report 10.16
            return (
                f"SciPy and scikit-learn need macOS {_dotted(OLDEST_MACOS)} or newer, and this is "
                f"{_dotted(machine.version)}. Update macOS: every Apple silicon Mac can. {BROWSER}"
            )
    elif machine.system == "linux":
        if machine.processor not in ("x86_64", "aarch64"):
            return f"PyTorch has no packages for this processor, {machine.processor}. {BROWSER}"
        if not machine.version:
            return (
                "PyTorch needs a Linux with glibc, and this one has another C library, such as "
                f"Alpine's musl. Debian or Ubuntu will work, in a container too. {BROWSER}"
            )
        if machine.version < OLDEST_GLIBC:
            return (
                f"PyTorch needs glibc {_dotted(OLDEST_GLIBC)} or newer, and this Linux has "
                f"{_dotted(machine.version)}. {CONDA} {BROWSER}"
            )
    elif machine.system != "win32":
        return f"PyTorch has packages for Linux, macOS and Windows, not {machine.system}. {BROWSER}"
    return None


def _of_python(machine: Machine) -> str | None:
    build = "the standard build"
    if machine.rosetta:
        kind = "an Intel Python, running under Rosetta"
        build = "the Apple silicon build (in a terminal that does not use Rosetta)"
    elif machine.bits != 64:
        kind, build = "a 32-bit Python", "the 64-bit build (on a 64-bit system)"
    elif machine.system == "win32" and machine.processor != "amd64":
        kind = f"a Windows Python built for {machine.processor}"
        build = "the x86-64 build (Windows 11 on Arm runs it too)"
    elif machine.implementation != "CPython":
        kind = machine.implementation
    elif machine.free_threaded and machine.python < (3, 14):
        kind = f"a free-threaded Python {_dotted(machine.python)}"
    elif not OLDEST_PYTHON <= machine.python <= NEWEST_PYTHON:
        kind = f"Python {_dotted(machine.python)}"
    else:
        return None
    return (
        f"This is {kind}, for which some of the course's libraries have no packages. Install "
        f"{build} of {PYTHONS}, from python.org or your system's packages, and run start.py "
        "with that. It can sit beside this one."
    )


def _of_folder(machine: Machine) -> str | None:
    if not machine.long_paths and len(machine.folder) > LONGEST_WINDOWS_FOLDER:
        return (
            f"This folder's path has {len(machine.folder)} characters, and Windows' limit on paths "
            f"leaves room for {LONGEST_WINDOWS_FOLDER}. Move it to a short one, like C:\\course."
        )
    if os.pathsep in machine.folder:
        return (
            f"Python makes no environment in a path with '{os.pathsep}'. Rename {machine.folder}."
        )
    return None


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


if __name__ == "__main__":
    require_suitable()
