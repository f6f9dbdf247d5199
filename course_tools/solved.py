"""Write every lesson with its exercises solved."""

import argparse
import ast

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from course_tools import notebooks, structure
from course_tools.updating.copies import Folder
from helpers import key


def run(options: argparse.Namespace) -> int:
    folder = Folder(options.folder, "solved")
    folder.bring_up_to_date(lambda path: solve(notebooks.read(path)))
    print(folder.summary())
    return 0


def solve(notebook: NotebookNode) -> NotebookNode:
    """Replace each stub with its solution, and put the reasoning after it."""
    for cell in notebooks.code_cells(notebook, "exercise"):
        (id,) = structure.ids(cell.source)
        solution = key.find(id, key.Exercise).solution
        (stub,) = [
            node
            for node in ast.parse(cell.source).body
            if isinstance(node, ast.FunctionDef) and node.name == solution.__name__
        ]
        lines = cell.source.splitlines()
        lines[stub.lineno - 1 : stub.end_lineno] = [key.code(solution)]
        cell.source = "\n".join(lines)
        why = new_markdown_cell(f"**Why.** {key.prose(solution)}", id=f"{cell.id}-why")
        notebook.cells.insert(notebook.cells.index(cell) + 1, why)
    return notebook
