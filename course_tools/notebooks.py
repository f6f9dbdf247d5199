"""Reading and writing the course's notebooks."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from helpers.paths import NOTEBOOKS

CHECK = re.compile(r"""helpers\.check\(\s*["']([^"']+)""")  # captures the exercise's id
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def lesson_paths() -> list[Path]:
    """The lessons, in order."""
    return sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))


def read(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def write(notebook: NotebookNode, path: Path) -> None:
    """Write a notebook whole or not at all, so that an interruption leaves no broken file."""
    draft = path.with_name(f".{path.name}.part")
    draft.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    draft.replace(path)


def code_cells(notebook: NotebookNode, tag: str | None = None) -> list[NotebookNode]:
    """A notebook's code cells, or those among them that carry a tag."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return [cell for cell in cells if tag is None or tag in cell.metadata.get("tags", [])]


def clear_outputs(notebook: NotebookNode) -> NotebookNode:
    for cell in code_cells(notebook):
        cell.outputs, cell.execution_count = [], None
    return notebook
