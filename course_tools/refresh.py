"""Rerun notebooks, and store their outputs in the form that is committed."""

import argparse
from pathlib import Path

from nbformat import NotebookNode
from tqdm import tqdm
from traitlets.config import Config

from course_tools import notebooks
from course_tools.errors import UserError

KEPT_CELL_METADATA = {"tags", "alt", "slideshow", "jupyter"}  # the last says which cells are folded


def run(options: argparse.Namespace) -> int:
    for path in tqdm(options.paths or notebooks.lesson_paths(), unit="notebook", disable=None):
        notebooks.write(normalise(execute(path)), path)
    return 0


def execute(path: Path) -> NotebookNode:
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError

    try:
        notebook = notebooks.read(path)
    except ValueError as error:
        raise UserError(f"{path} is not a notebook: {error}") from error
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        config=Config({"KernelManager": {"transport_encryption": "auto"}}),
        coalesce_streams=True,
        store_widget_state=False,
        resources={"metadata": {"path": path.parent}},
    )
    try:
        return client.execute()
    except CellExecutionError as error:
        raise UserError(f"{path} was left as it was, because a cell failed.\n{error}") from error


def normalise(notebook: NotebookNode) -> NotebookNode:
    """Drop what differs from run to run, and widgets, which are dead without their kernel."""
    notebook.metadata = notebooks.METADATA
    for cell in notebook.cells:
        cell.metadata = {k: v for k, v in cell.metadata.items() if k in KEPT_CELL_METADATA}
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    return notebook
