"""Copying the lessons, and the launcher's decisions about when to install."""

import re

import pytest

import start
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
    for path in tmp_path.rglob("*.ipynb"):
        text = "\n".join(c.source for c in notebooks.read(path).cells if c.cell_type == "markdown")
        for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
            target = (path.parent / link).resolve()
            assert target.is_file() and target.is_relative_to(tmp_path), (path.name, link)


def test_starting_again_adds_what_is_missing_and_overwrites_nothing(tmp_path, capsys):
    main(["start", str(tmp_path), "--no-launch"])
    mine, lost = tmp_path / LESSONS["01"].name, tmp_path / LESSONS["02"].name
    mine.write_text("my work")
    lost.unlink()
    capsys.readouterr()
    main(["start", str(tmp_path), "--no-launch"])
    assert mine.read_text() == "my work" and lost.exists()
    said = capsys.readouterr().out
    assert re.search(f"Added.*{lost.name}", said) and re.search(f"alone.*{mine.name}", said)


def test_a_file_in_place_of_the_folder_is_a_plain_error(tmp_path, capsys):
    (tmp_path / "work").touch()
    assert main(["start", str(tmp_path / "work"), "--no-launch"]) == 1
    assert "work" in capsys.readouterr().err


def test_jupyters_options_are_not_taken_for_a_folder():
    ours, theirs = split(["start", "--port", "8899", "--no-launch"])
    assert (ours, theirs) == (["start", "--no-launch"], ["--port", "8899"])


class TestInstall:
    """pip is replaced here by a stand-in; test_install.py runs the real thing."""

    @pytest.fixture(autouse=True)
    def launcher(self, tmp_path, monkeypatch):
        environment = tmp_path / ".venv"
        monkeypatch.setattr(start, "PYTHON", environment / start.PYTHON.relative_to(start.VENV))
        monkeypatch.setattr(start, "STAMP", environment / start.STAMP.name)
        monkeypatch.setattr(start, "VENV", environment)
        self.installs, self.outcome = 0, lambda: 0

        def call(command, **_):
            if "install" not in command:
                return 0
            self.installs += 1
            return self.outcome()

        monkeypatch.setattr(start.subprocess, "call", call)

    def test_a_second_start_installs_nothing(self):
        start.install()
        start.install()
        assert self.installs == 1

    def test_an_interrupted_install_is_redone_from_scratch(self):
        def interrupted():
            (start.VENV / "half a package").touch()
            raise KeyboardInterrupt

        self.outcome = interrupted
        with pytest.raises(SystemExit, match="interrupted"):
            start.main([])
        self.outcome = lambda: 0
        start.install()
        assert self.installs == 2 and not (start.VENV / "half a package").exists()

    def test_a_failed_install_is_not_taken_for_a_finished_one(self):
        self.outcome = lambda: 1
        for _ in range(2):
            with pytest.raises(SystemExit, match="installation stopped"):
                start.install()

    def test_new_requirements_keep_the_learners_own_packages(self, monkeypatch):
        start.install()
        (start.VENV / "my package").touch()
        monkeypatch.setattr(start, "requirements", lambda: ["something new"])
        start.install()
        assert self.installs == 2 and (start.VENV / "my package").exists()
