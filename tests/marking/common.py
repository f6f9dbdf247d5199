"""Making up submissions, and marking them."""

import csv
import io
import json
import zipfile

from course_tools import notebooks
from course_tools.cli import main
from course_tools.solved import solve
from helpers import key
from tests.running import LESSONS

RIGHT = "return np.sqrt(np.mean((y - y_hat) ** 2))"
CHECK = 'helpers.check("01/rmse", rmse)'


def rmse(*lines):
    return "def rmse(y, y_hat):\n" + "".join(f"    {line}\n" for line in lines) + CHECK


def hand_in(path, answer=None, edit=lambda cells: cells):
    """Save lesson 01, solved, with another cell in place of the RMSE exercise."""
    notebook = solve(notebooks.read(LESSONS["01"]))
    for cell in notebook.cells:
        if answer is not None and CHECK in cell.source:
            cell.source = answer
    notebook.cells = edit(notebook.cells)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), encoding="utf-8")


def grade(folder, *options):
    out = folder.parent / "grades.csv"
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert main(["grade", str(folder), "--out", str(out), *options]) == 0
    assert before == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return read(out)


def read(table):
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert (list(rows[0])[0], list(rows[0])[-1]) == ("student", "total")
    return {row["student"]: row for row in rows}


def totals(rows):
    return {name: int(row["total"]) for name, row in rows.items()}


def notebook(*cells):
    """Each cell is its source, or that with its execution count and perhaps its stored output."""

    def cell(source, count=None, output=""):
        outputs = [{"output_type": "display_data", "data": {"text/plain": [output]}}] * bool(output)
        return {"cell_type": "code", "source": source, "execution_count": count, "outputs": outputs}

    return json.dumps({"cells": [cell(c) if isinstance(c, str) else cell(*c) for c in cells]})


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


SOLVED, BLANK = notebook(rmse(RIGHT)), notebook(rmse("..."))
LESSON_4 = notebook(f"helpers.check({key.entries('04', key.Exercise)[0].id!r}, ...)")
