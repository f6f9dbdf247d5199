import re
import subprocess
import sys
from collections import Counter

import pytest

import helpers
from helpers.paths import DATA
from tests.running import LESSONS, ROOT


def test_importing_helpers_loads_no_framework():
    code = "import helpers, sys; print(*{'torch', 'keras', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_data_load_from_any_folder_as_fresh_copies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    helpers.load("penguins").pop("species")
    assert helpers.load("penguins").shape == (344, 8)


def test_an_unknown_data_set_lists_the_choices():
    with pytest.raises(ValueError, match=r"'pengiuns'.*penguins"):
        helpers.load("pengiuns")


def test_every_data_set_is_credited():
    credits = (DATA / "README.md").read_text(encoding="utf-8")
    assert [path.name for path in DATA.glob("*.csv") if f"`{path.name}`" not in credits] == []


def test_binder_has_the_same_environment():
    assert (ROOT / "binder/environment.yml").read_bytes() == (ROOT / "environment.yml").read_bytes()


def test_no_two_modules_share_a_name():
    paths = [path for top in ["helpers", "course_tools"] for path in (ROOT / top).rglob("[!_]*.py")]
    names = Counter(path.stem.removesuffix("s") for path in paths)
    # Instructors' keys import one `settings`, and learners' copies of lesson 19 the other.
    assert [name for name, count in names.items() if count > 1] == ["setting"]


def test_lessons_need_none_of_the_instructors_tools():
    files = [*(ROOT / "helpers").rglob("*.py"), *ROOT.glob("solutions/*.py"), *LESSONS.values()]
    importing = re.compile(r"(from|import) course_tools")
    assert [path for path in files if importing.search(path.read_text(encoding="utf-8"))] == []
