"""Reading and writing the course's notebooks."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course_tools.content import lesson_paths as lesson_paths
from course_tools.writing import write_whole

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def read(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def write(notebook: NotebookNode, path: Path) -> None:
    write_whole(path, f"{nbformat.writes(notebook)}\n".encode())


def code_cells(notebook: NotebookNode, tag: str | None = None) -> list[NotebookNode]:
    """A notebook's code cells, or those among them that carry a tag."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return [cell for cell in cells if tag is None or tag in cell.metadata.get("tags", [])]


def is_folded(cell: NotebookNode) -> bool:
    return bool(cell.metadata.get("jupyter", {}).get("source_hidden"))
