"""What ``regression-course start`` hands out, and what it says."""

import os
import re
import subprocess
import sys

import pytest

from course_tools import notebooks
from course_tools.cli import main, split
from tests.running import LESSONS


def test_learners_get_every_lesson_without_outputs(tmp_path):
    folder = tmp_path / "mon cours d'été"
    assert main(["start", str(folder), "--no-launch"]) == 0
    for lesson in LESSONS.values():
        cells = notebooks.code_cells(notebooks.read(folder / lesson.name))
        assert cells and not any(cell.outputs for cell in cells)


def test_links_in_the_copy_stay_inside_it(tmp_path):
    main(["start", str(tmp_path), "--no-launch"])
    texts = {path: path.read_text(encoding="utf-8") for path in tmp_path.rglob("*.md")}
    for path in tmp_path.glob("*.ipynb"):
        cells = notebooks.read(path).cells
        texts[path] = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    for path, text in texts.items():
        for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
            target = (path.parent / link).resolve()
            assert target.is_file() and target.is_relative_to(tmp_path), (path.name, link)


def test_starting_again_adds_what_is_missing_and_says_only_that(tmp_path, capsys):
    main(["start", str(tmp_path), "--no-launch"])
    lost = tmp_path / LESSONS["02"].name
    lost.unlink()
    capsys.readouterr()
    main(["start", str(tmp_path), "--no-launch"])
    assert lost.exists() and capsys.readouterr().out == f"Added to {tmp_path}: {lost.name}.\n"


@pytest.mark.parametrize("name", ["helpers.py", "helpers/__init__.py", "sklearn.py"])
def test_a_file_that_shadows_a_library_is_named(name, tmp_path, capsys):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).touch()
    main(["start", str(tmp_path), "--no-launch"])
    assert f"Rename {tmp_path / name.partition('/')[0]}:" in capsys.readouterr().out


@pytest.mark.parametrize("arguments", ["--help", "grade", "start . --no-launch"])
def test_help_and_a_second_start_load_no_large_library(arguments, tmp_path):
    main(["start", str(tmp_path), "--no-launch"])
    command = [sys.executable, "-X", "importtime", "-m", "course_tools", *arguments.split()]
    loaded = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "course_tools.cli" in loaded and not re.search("numpy|nbformat|IPython", loaded)


def test_a_broken_personal_setting_is_named(tmp_path):
    settings = tmp_path / "jupyter_server_config.json"
    settings.write_text('{"ServerApp": {"contents_manager_class": "not_installed.Manager"}}')
    command = [sys.executable, "-m", "course_tools", "start", tmp_path / "work", "--no-browser"]
    environment = os.environ | {"JUPYTER_CONFIG_DIR": str(tmp_path)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode and str(settings) in done.stdout


def test_a_file_in_place_of_the_folder_is_a_plain_error(tmp_path, capsys):
    (tmp_path / "work").touch()
    assert main(["start", str(tmp_path / "work"), "--no-launch"]) == 1
    assert "work" in capsys.readouterr().err


def test_jupyters_options_are_not_taken_for_a_folder():
    ours, theirs = split(["start", "--port", "8899", "--no-launch"])
    assert (ours, theirs) == (["start", "--no-launch"], ["--port", "8899"])
