"""An answer's scratch space is limited, whichever bubblewrap is installed."""

import os
import shutil

import pytest

from tests.marking.common import RIGHT, grade, lay_out, notebook, rmse, totals

# The installed bubblewrap, without the two options that came in 0.5 and 0.7.
OLD_BUBBLEWRAP = """#!/bin/sh
for word; do
    case $word in
        --help) {real} --help | grep -v -e --size -e --clearenv; exit;;
        --size | --clearenv) echo "bwrap: Unknown option $word" >&2; exit 1;;
    esac
done
exec {real} "$@"
"""


def filling(folder):
    """An answer that is right if the folder takes 80 MB, and is full before 120 MB."""
    return rmse(
        "import errno, pathlib",
        "try:",
        "    for number in range(3):",
        f"        pathlib.Path({folder!r}, str(number)).write_bytes(bytes(40 * 2**20))",
        "except OSError as error:",
        "    if (number, error.errno) == (2, errno.ENOSPC):",
        f"        {RIGHT}",
    )


@pytest.mark.parametrize("age", ["installed", "old"])
def test_scratch_space_is_limited(age, confined, tmp_path, monkeypatch):
    if age == "old":
        lay_out(tmp_path, {"bin/bwrap": OLD_BUBBLEWRAP.format(real=shutil.which("bwrap"))})
        (tmp_path / "bin/bwrap").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    folders = {"files": ".", "memory": "/dev/shm"}
    files = {f"{name}/a.ipynb": notebook(filling(path)) for name, path in folders.items()}
    assert totals(grade(lay_out(tmp_path / "class", files))) == dict.fromkeys(folders, 1)
