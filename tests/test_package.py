import subprocess
import sys

import pytest

import helpers
from helpers.paths import DATA
from tests.running import ROOT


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
