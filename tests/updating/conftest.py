import json
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest

from course_tools.updating import copies

NAME = "01_lesson.ipynb"
PRINTED = [{"output_type": "stream", "name": "stdout", "text": ["mine\n"]}]


def code(id, source, ran=False, **metadata):
    run = {"outputs": PRINTED * ran, "execution_count": 1 if ran else None}
    return {"cell_type": "code", "id": id, "source": source, "metadata": metadata, **run}


def prose(id, source):
    return {"cell_type": "markdown", "id": id, "source": source, "metadata": {}}


@dataclass
class Course:
    """A course of one lesson, and a learner's folder."""

    lesson: Path
    folder: Path

    @property
    def copy(self):
        return self.folder / NAME

    def release(self, *cells):
        """Publish the lesson with these cells, start, and return what was said."""
        notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
        self.lesson.write_text(json.dumps(notebook))
        return self.start()

    def start(self):
        folder = copies.Folder(self.folder)
        folder.bring_up_to_date()
        return "\n".join(folder.news())

    def work(self, *cells):
        """Save the copy with these cells in it, as Jupyter would."""
        notebook = nbformat.read(self.copy, 4)
        notebook.cells = nbformat.from_dict(cells)
        self.copy.write_text(json.dumps(notebook, sort_keys=True))

    def cells(self):
        nbformat.validate(json.loads(self.copy.read_bytes()))
        return nbformat.read(self.copy, 4).cells

    def sources(self):
        """With each of the update's remarks as "!"."""
        return ["!" if "Course update" in cell.source else cell.source for cell in self.cells()]


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.setattr(copies, "lesson_paths", lambda: [tmp_path / NAME])
    return Course(tmp_path / NAME, tmp_path / "work")
