"""Write every lesson with its exercises and its lab solved."""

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
    _solve_exercises(notebook)
    _solve_lab(notebook)
    return notebook


def _solve_exercises(notebook: NotebookNode) -> None:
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


def _solve_lab(notebook: NotebookNode) -> None:
    """Put the model analysis in the last cell before the checks, and answer in each blank."""
    cells = notebooks.code_cells(notebook, "lab")
    checks = {id: cell for cell in cells for id in structure.ids(cell.source)}
    if not checks:
        return
    lab = key.lab_of(key.find(next(iter(checks)), key.Task))
    assert lab
    working, reported = lab.working()
    cells[cells.index(checks[lab.findings[0].id]) - 1].source = working
    for finding, expression in zip(lab.findings, reported, strict=True):
        cell = checks[finding.id]
        cell.source = cell.source.replace(", ...)", f", {expression})")
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and "lab" in cell.metadata.get("tags", []):
            cell.source = "\n\n".join(lab.written_answer())
