"""Writing a set of lessons into someone's folder, without overwriting anything."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from course_tools import notebooks
from helpers.paths import DOCS

REFERENCE = "reference"  # the subfolder for the look-up pages that lessons link to


def copy_lessons(folder: Path, prepare: Callable[[NotebookNode], NotebookNode]) -> None:
    """Add what the folder lacks, and say what was added and what differs."""
    (folder / REFERENCE).mkdir(parents=True, exist_ok=True)
    added, different = [], []
    for name, notebook in _contents(prepare):
        if not os.path.lexists(folder / name):
            notebooks.write(notebook, folder / name)
            added.append(name)
        elif not _same_text(folder / name, notebook):
            different.append(name)
    if added:
        names = ", ".join(added) if len(added) < 6 else f"{len(added)} notebooks"
        print(f"Added to {folder}: {names}.")
    if different:
        print(f"Left alone, because they differ from the course's: {', '.join(different)}.")
        print("For a fresh copy of one, rename yours and run this command again.")
    if not added and not different:
        print(f"The lessons in {folder} are up to date.")


def _contents(
    prepare: Callable[[NotebookNode], NotebookNode],
) -> Iterator[tuple[str, NotebookNode]]:
    """The lessons, then their look-up pages as notebooks, which JupyterLab opens rendered."""
    pages: list[str] = []

    def relink(text: str, pattern: str, folder: str) -> str:
        pages.extend(page for page in dict.fromkeys(re.findall(pattern, text)) if page not in pages)
        return re.sub(pattern, rf"]({folder}\1.ipynb", text)

    for path in notebooks.lesson_paths():
        notebook = prepare(notebooks.clear_outputs(notebooks.read(path)))
        for cell in notebook.cells:
            cell.source = relink(cell.source, r"\]\(\.\./docs/([\w-]+)\.md", f"{REFERENCE}/")
        yield path.name, notebook
    for page in pages:  # grows as pages link to one another
        text = relink((DOCS / f"{page}.md").read_text(encoding="utf-8"), r"\]\(([\w-]+)\.md", "")
        cell = new_markdown_cell(text.replace("](../notebooks/", "](../"), id=page)
        yield f"{REFERENCE}/{page}.ipynb", new_notebook(cells=[cell], metadata=notebooks.METADATA)


def _same_text(path: Path, notebook: NotebookNode) -> bool:
    try:
        theirs = notebooks.read(path)
    except Exception:  # whatever it is, it is theirs
        return False
    return [cell.get("source") for cell in theirs.cells] == [cell.source for cell in notebook.cells]
