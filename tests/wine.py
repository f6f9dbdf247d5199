"""Windows' own Python under Wine, where pip takes Windows' own wheels."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.environments import run

LINKER = "x86_64-w64-mingw32-ld"
TOOLS = ["wine", LINKER, "micromamba"]
# Wheels written in Rust ask for ProcessPrng. Wine 8 has it only under its older name.
FORWARDER = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
# Under Wine, most of pip's time goes on compiling files that nobody will import.
NO_BYTECODE = "import os; os.environ['PIP_COMPILE'] = 'no'"


@contextmanager
def windows(folder: Path) -> Iterator[tuple[list[str], dict[str, str]]]:
    """The command that starts Python, and the variables that it needs. Drive C is in the folder."""
    python = folder / "drive_c/python"
    variables = {
        "WINEPREFIX": str(folder),
        "WINEDEBUG": "-all",
        "WINEPATH": r"C:\python;C:\python\Library\bin",
        # NumPy needs Microsoft's C runtime, which comes with Python. A crash must open no window.
        "WINEDLLOVERRIDES": "ucrtbase,msvcp140,vcruntime140,vcruntime140_1,vcomp140=n,b;"
        "winedbg.exe,mscoree,mshtml,winemenubuilder.exe=d",
        "KMP_AFFINITY": "disabled",  # Wine cannot tell PyTorch about processor groups
    }
    try:
        run("wine", "winecfg", "-v", "win10", **variables)
        (folder / "forwarder.def").write_text(FORWARDER)
        library = folder / "drive_c/windows/system32/bcryptprimitives.dll"
        run(LINKER, "--shared", "--entry=0", "-o", library, folder / "forwarder.def")
        # Later versions of Python need more of WMI than Wine 8 has.
        create = ["micromamba", "create", "-y", "-q", "-c", "conda-forge", "--platform=win-64"]
        run(*create, "--prefix", python, "python=3.11")
        shutil.rmtree(python / "lib")  # micromamba's, which Wine would take for Python's Lib
        (python / "Lib/sitecustomize.py").write_text(NO_BYTECODE)
        yield ["wine", r"C:\python\python.exe"], variables
    finally:
        subprocess.run(["env", f"WINEPREFIX={folder}", "wineserver", "--kill"])
