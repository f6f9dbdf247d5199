"""Who can install the course, and what the others are told."""

import ast
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from dataclasses import replace
from importlib.util import find_spec

import pytest
from packaging.requirements import Requirement

from bootstrap import machines, recipe
from bootstrap.machines import Machine, obstacle
from course_tools import publishing
from tests.environments import ROOT, run

LINUX = Machine("linux", "x86_64", (3, 12), (2, 36))
MAC = Machine("darwin", "arm64", (3, 12), (15, 1))
WINDOWS = Machine("win32", "amd64", (3, 12), long_paths=False)


def listed():
    """The oldest system of each kind in the README's table, with each Python that it names."""
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    table = readme.partition("| System | Processor | Python |\n")[2].partition("\n\n")[0]
    for row in table.splitlines()[1:]:
        system, processors, pythons = (cell.strip() for cell in row.strip("|").split("|"))
        kind = {"Linux": LINUX, "macOS": MAC, "Windows": WINDOWS}[system.split()[0]]
        version = tuple(map(int, re.search(r"[\d.]+", system)[0].split(".")))
        first, last = map(int, re.findall(r"3\.(\d+)", pythons))
        names = {"x86-64": kind.processor, "Arm64": "aarch64", "Apple silicon": "arm64"}
        for name in processors.split(" or "):
            for minor in range(first, last + 1):
                yield replace(kind, processor=names[name], version=version, python=(3, minor))


LISTED = list(listed())
# macOS 14 has a pin of its own.
TARGETS = LISTED + [replace(m, version=(14, 0)) for m in LISTED if m.system == "darwin"]


def pins_for(machine):
    """pip's reading of the markers there. uv knows no release for a machine that it is not on."""
    release = f"{machine.version[0] + 9}.6.0" if machine.system == "darwin" else "6.8.0-21.1-arch"
    markers = {"sys_platform": machine.system, "platform_release": release}
    pins = map(Requirement, recipe.pins())
    return [f"{p.name}{p.specifier}" for p in pins if not p.marker or p.marker.evaluate(markers)]


def test_the_readme_lists_exactly_what_is_accepted():
    assert {machine.system for machine in LISTED} == {"linux", "darwin", "win32"}
    assert [machine for machine in LISTED if obstacle(machine)] == []
    for machine in LISTED:
        for minor in range(9, 20):
            other = replace(machine, python=(3, minor))
            assert (other in LISTED) == (obstacle(other) is None)
        if machine.system != "win32":
            major, minor = machine.version
            assert obstacle(replace(machine, version=(major, minor - 1)))


@pytest.mark.parametrize(
    ("machine", "cause", "remedy"),
    [
        (replace(MAC, processor="x86_64", python=(3, 15)), "Intel Macs", "Binder"),
        (replace(MAC, processor="x86_64", rosetta=True, version=(10, 16)), "Rosetta", "silicon"),
        (replace(MAC, version=(11, 7)), "this is 11.7", "Update macOS"),
        (replace(WINDOWS, processor="arm64"), "built for arm64", "x86-64 build"),
        (replace(WINDOWS, processor="win32", bits=32), "32-bit", "64-bit build"),
        (replace(WINDOWS, folder="x" * 98), "98 characters", "Move it"),
        (replace(LINUX, processor="aarch64", bits=32), "32-bit", "64-bit system"),
        (replace(LINUX, processor="armv7l", bits=32), "armv7l", "Binder"),
        (replace(LINUX, version=()), "musl", "Debian"),
        (replace(LINUX, version=(2, 17)), "has 2.17", "conda"),
        (replace(LINUX, python=(3, 15)), "Python 3.15", "3.11 to 3.14"),
        (replace(LINUX, python=(3, 13), free_threaded=True), "free-threaded", "standard build"),
        (replace(LINUX, implementation="PyPy"), "PyPy", "standard build"),
        (replace(LINUX, system="freebsd14"), "freebsd14", "Binder"),
        (replace(LINUX, folder=f"a{os.pathsep}b"), f"'{os.pathsep}'", "Rename"),
    ],
)
def test_another_machine_is_told_the_cause_and_a_remedy(machine, cause, remedy):
    assert cause in obstacle(machine) and remedy in obstacle(machine)


def test_a_long_folder_is_refused_only_where_it_matters():
    assert not obstacle(replace(WINDOWS, folder="x" * 97))
    assert not obstacle(replace(WINDOWS, folder="x" * 200, long_paths=True))


def test_every_machine_gets_one_pin_of_torch_within_the_range():
    (allowed,) = [r.specifier for r in map(Requirement, recipe.requirements()) if r.name == "torch"]
    for machine in TARGETS:
        (pin,) = [pin for pin in pins_for(machine) if pin.startswith("torch==")]
        assert pin.removeprefix("torch==") in allowed


def test_an_old_python_can_read_start_py_and_is_told():
    source = (ROOT / "start.py").read_text(encoding="utf-8")
    tree = ast.parse(source, feature_version=(3, 4))
    assert not any(isinstance(node, ast.JoinedStr | ast.FunctionDef) for node in ast.walk(tree))
    old = f"import sys; sys.version_info = (3, 9); sys.version = '3.9.1 (main)'; exec({source!r})"
    said = subprocess.run([sys.executable, "-c", old], capture_output=True, text=True).stderr
    assert said == f"The course needs {machines.PYTHONS}, and this is 3.9.1.\n"


def test_the_advice_for_teachers_names_the_whole_extra():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extra = project["optional-dependencies"]["teach"]
    assert [Requirement(line).name for line in extra] == publishing.PACKAGES


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("uv")


@pytest.mark.slow
@pytest.mark.parametrize(
    "machine", TARGETS, ids=lambda m: f"{m.system}{m.version}-{m.processor}-3.{m.python[1]}"
)
def test_every_library_has_a_wheel(machine, require, cache, tmp_path):
    require(find_spec("uv"), "needs uv, from the dev extra")
    version = ".".join(map(str, machine.version))
    target = {
        "linux": f"{machine.processor}-manylinux_{version.replace('.', '_')}",
        "darwin": "aarch64-apple-darwin",
        "win32": "x86_64-pc-windows-msvc",
    }[machine.system]
    (tmp_path / "wanted.txt").write_text("\n".join([*recipe.requirements(), *pins_for(machine)]))
    found = run(
        *(sys.executable, "-m", "uv", "pip", "compile", "wanted.txt", "--only-binary=:all:"),
        *(f"--python-platform={target}", f"--python-version=3.{machine.python[1]}"),
        *(f"--python={sys.executable}", f"--cache-dir={cache}", "--no-config"),
        cwd=tmp_path,
        MACOSX_DEPLOYMENT_TARGET=version,
    )
    assert set(pins_for(machine)) <= set(found.split())
    assert ("pywinpty==" in found) == (machine.system == "win32")  # the target's markers were used


@pytest.mark.slow
def test_no_path_in_torch_for_windows_is_longer_than_we_allow_for(tmp_path):
    (torch,) = [pin for pin in pins_for(WINDOWS) if pin.startswith("torch==")]
    target = ["--platform=win_amd64", "--python-version=3.12", "--no-deps"]
    run(sys.executable, "-m", "pip", "download", *target, torch, cwd=tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert max(map(len, wheel.namelist())) <= machines.LONGEST_INSTALLED_PATH
