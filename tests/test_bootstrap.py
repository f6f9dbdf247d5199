"""The real start.py and the real pip, on a course whose libraries are a line each.

test_install.py installs the real libraries.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from tests import indexes
from tests.environments import NOT_UTF8, ROOT, inherited, run

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's layout and signals"),
]

FILES = {
    "pyproject.toml": """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
[project]
name = "regression-course"
version = "1"
dependencies = ["torch>=2", "library"]
optional-dependencies = { test = [], teach = [] }
[tool.hatch]
""",
    "constraints.txt": "torch==2.13.0\nlibrary==1\n",
    "jupyter/settings.json": "{}",
    # This runs after the libraries have been replaced, which is the worst moment to stop.
    "backend.py": """
import os, pathlib, indexes
def build_editable(folder, *_, **__):
    exec(os.environ.get("MISHAP", ""))
    files = {
        "_regression_course.pth": os.getcwd(),
        "regression_course-1.data/data/share/settings.json": open("jupyter/settings.json").read(),
    }
    return indexes.wheel(folder, "regression_course", "1", files).name
""",
    "course_tools.py": """
import library.part, torch
print(f"Opened with library {library.VERSION} and torch {torch.VERSION}.")
""",
}
OPENED = "Opened with library 1 and torch 2.13.0+cpu."
UPDATED = OPENED.replace("library 1", "library 2")
OFFLINE = {"PIP_NO_INDEX": "1"}


def publish(index, name, version, requires=(), label=None):
    files = {f"{name}/__init__.py": f"VERSION = {label or version!r}", f"{name}/part.py": ""}
    return indexes.wheel(index / name, name, version, files, requires)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("indexes")
    publish(folder / "usual", "torch", "2.13.0", ["helper"])
    publish(folder / "usual", "helper", "1")
    publish(folder / "usual", "library", "1")
    publish(folder / "usual", "library", "2", ["newcomer"])
    publish(folder / "usual", "newcomer", "1")
    for version in ["2.13.0+cpu", "2.14.0+cpu"]:
        publish(folder / "cpu", "torch", version, ["helper"])
    publish(folder / "cpu", "helper", "99")
    publish(folder / "cpu", "library", "1", label="impostor")
    with indexes.serve(folder) as (address, asked):
        yield folder, address, asked


class Course:
    def __init__(self, folder, address):
        self.folder, self.address = folder, address
        self.site = folder / f".venv/lib/python3.{sys.version_info.minor}/site-packages"

    def begin(self, **variables):
        clean = {k: v for k, v in inherited().items() if not k.startswith("PIP_")}
        clean |= {
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": f"{self.address}/usual",
            "COURSE_TORCH_INDEX": f"{self.address}/cpu",
            "COURSE_NEWEST": "",
        }
        return subprocess.Popen(
            [sys.executable, self.folder / "start.py"],
            env=clean | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def start(self, status=0, **variables):
        with self.begin(**variables) as process:
            said = process.communicate()[0]
        assert process.returncode == status, said
        return said

    def edit(self, name, old, new):
        file = self.folder / name
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    def ask_for_library_2(self):
        self.edit("constraints.txt", "library==1", "library==2")

    def contents(self):
        return {path: path.is_file() and path.read_bytes() for path in self.site.rglob("*")}


@pytest.fixture(scope="module")
def installed(tmp_path_factory, served):
    """A first installation, whose files the other tests copy."""
    folder = tmp_path_factory.mktemp("first") / "cours d'été"
    shutil.copytree(ROOT / "bootstrap", folder / "bootstrap")
    (folder / "jupyter").mkdir()
    for source in [ROOT / "start.py", indexes.__file__]:
        shutil.copy(source, folder)
    for name, text in FILES.items():
        (folder / name).write_text(text)
    course = Course(folder, served[1])
    course.said, course.asked = course.start(), list(served[2])
    return course


@pytest.fixture
def course(installed, tmp_path):
    """A working course that has been moved, with the learner's own package, which must stay."""
    course = Course(tmp_path / "moved", installed.address)
    shutil.copytree(installed.folder, course.folder, symlinks=True)
    (course.site / "mine.py").touch()
    yield course
    assert (course.site / "mine.py").exists()


@pytest.fixture
def empty(course):
    """The same before a first installation, except for pip, which takes seconds to make."""
    (course.folder / ".venv/course-installed").unlink()
    for path in course.site.iterdir():
        if path.is_dir() and not path.name.startswith("pip"):
            shutil.rmtree(path)
    return course


def test_torch_and_nothing_else_comes_from_its_own_index(installed):
    assert OPENED in installed.said and "GB" not in installed.said
    assert all(path.startswith("/cpu/torch/") for path in installed.asked if "/cpu/" in path)
    assert not any(path.startswith("/usual/torch/torch") for path in installed.asked)


def test_a_second_start_and_a_changed_comment_install_nothing(installed):
    installed.edit("pyproject.toml", "[project]", "# A comment.\n[project]")
    installed.edit("constraints.txt", "library==1", "# A comment.\nlibrary==1  # and another")
    assert installed.start(**OFFLINE).strip() == OPENED


def test_pip_has_its_usual_name_and_may_link_the_course_again(installed):
    pip = installed.folder / ".venv/bin/pip"
    run(pip, "install", "--no-index", "--no-build-isolation", "--editable", installed.folder)
    assert installed.start(**NOT_UTF8).strip() == OPENED


def test_an_index_that_hangs_is_given_up_and_the_size_is_named(empty):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        index = f"http://127.0.0.1:{silent.getsockname()[1]}"
        said = empty.start(COURSE_TORCH_INDEX=index, PIP_TIMEOUT="9999", PIP_RETRIES="99")
    assert "about 3 GB" in said and "and torch 2.13.0." in said


def test_an_empty_address_turns_the_index_off(empty):
    said = empty.start(COURSE_TORCH_INDEX="")
    assert "GB" not in said and "and torch 2.13.0." in said


def test_a_moved_folder_and_new_jupyter_settings_need_no_network(course, served):
    served[2].clear()
    course.start()
    course.edit("jupyter/settings.json", "{}", '{"new": 1}')
    assert "failed" not in course.start() and served[2] == []
    assert "new" in (course.folder / ".venv/share/settings.json").read_text()


def test_a_new_pin_of_torch_is_a_cpu_build_too(course):
    course.edit("constraints.txt", "2.13.0", "2.14.0")
    assert "torch 2.14.0+cpu" in course.start()


@pytest.mark.parametrize("stamp", ["0123abcd" * 8, "unfinished"], ids=["finished", "unfinished"])
def test_offline_an_environment_of_the_first_release_opens_and_is_updated_later(course, stamp):
    (course.folder / ".venv/course-installed").write_text(stamp)
    course.ask_for_library_2()
    said = course.start(**OFFLINE)
    assert "The update failed" in said and OPENED in said
    assert UPDATED in course.start()


@pytest.mark.parametrize(
    ("mishap", "status", "message"),
    [
        ("raise OSError('No space left on device')", 0, OPENED),
        (f"os.killpg(0, {signal.SIGINT})", 1, "interrupted"),
    ],
    ids=["failure", "ctrl-c"],
)
def test_an_update_that_stops_midway_is_undone(course, mishap, status, message):
    before = course.contents()
    course.ask_for_library_2()
    said = course.start(status, MISHAP=mishap, PYTHONDONTWRITEBYTECODE="1")
    assert "Successfully installed library-2" in said and message in said
    assert course.contents() == before


def test_a_killed_update_is_undone_by_the_next_start(course):
    course.ask_for_library_2()
    course.start(-signal.SIGKILL, MISHAP=f"os.killpg(0, {signal.SIGKILL})")
    (course.site / "library/part.py").unlink()  # as if pip had not got so far
    assert OPENED in course.start(**OFFLINE)
    assert not list(course.site.glob("newcomer*"))


def test_a_half_written_package_is_written_again(course):
    (course.folder / ".venv/course-installed").write_text("unfinished")
    (course.site / "library/part.py").unlink()
    for _ in range(2):
        assert "installation stopped" in course.start(1, **OFFLINE)
    assert OPENED in course.start()


def test_two_starts_at_once_take_turns(course):
    course.ask_for_library_2()
    with course.begin() as first:
        assert "Updating" in first.stdout.readline()
        said = course.start()
        assert UPDATED in first.communicate()[0]
    assert "Waiting" in said and "Updating" not in said and UPDATED in said


def test_an_environment_whose_python_has_gone_is_made_anew(installed, tmp_path):
    course = Course(tmp_path / "course", installed.address)
    shutil.copytree(installed.folder, course.folder, symlinks=True)
    course.site.parent.rename(course.site.parent.with_name("python3.9"))
    said = course.start()
    assert "made anew" in said and OPENED in said


def test_personal_settings_are_harmless_and_sources_are_followed(empty, served, tmp_path):
    old = tmp_path / "old packages"
    old.mkdir()
    for name in ["pathlib", "typing", "dataclasses", "torch"]:
        (old / f"{name}.py").write_text("raise ImportError('an old package')")
    (tmp_path / "constraints.txt").write_text("library==0")
    shutil.copytree(served[0] / "usual/library", tmp_path / "links")
    (tmp_path / "pip.conf").write_text(f"""
[global]
user = true
quiet = 3
index-url = {empty.address}/overridden
find-links = {tmp_path / "links"}
constraint = {tmp_path / "constraints.txt"}
[install]
index-url = {empty.address}/usual
target = {tmp_path / "target"}
require-hashes = true
no-binary = :all:
""")
    said = empty.start(
        PIP_CONFIG_FILE=str(tmp_path / "pip.conf"),
        PIP_INDEX_URL="",
        PIP_NO_DEPS="1",
        PIP_PREFIX=str(tmp_path / "prefix"),
        PYTHONPATH=str(old),
        PYTHONHOME=sys.base_prefix,
        PYTHONSAFEPATH="1",
        VIRTUAL_ENV=sys.prefix,
        CONDA_PREFIX=str(old),
    )
    assert OPENED in said and str(tmp_path / "links") in said
    assert (empty.site / "helper").exists()


def test_the_proxy_is_used_for_both_indexes(empty, tmp_path):
    with indexes.serve(tmp_path) as (proxy, asked):
        empty.start(1, PIP_PROXY=proxy)
    assert {f"{empty.address}/cpu/torch/", f"{empty.address}/usual/torch/"} <= set(asked)


def test_an_unsuitable_machine_is_told_before_anything_is_made(installed, served, tmp_path):
    course = Course(tmp_path / "course", installed.address)
    shutil.copytree(installed.folder, course.folder, ignore=shutil.ignore_patterns(".venv"))
    course.edit("bootstrap/machines.py", "(2, 28)", "(9, 0)")
    served[2].clear()
    assert "needs glibc 9.0" in course.start(1)
    assert served[2] == [] and not (course.folder / ".venv").exists()
