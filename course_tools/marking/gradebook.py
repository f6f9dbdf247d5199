"""The table of marks, and keeping the instructor's edits to it from one run to the next.

Beside the table we record what we wrote in each cell. A cell that differs from that was edited.
"""

import codecs
import csv
import io
import json
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from course_tools.marking.locating import exercises
from course_tools.marking.outputs import Outputs
from course_tools.marking.results import Result
from course_tools.writing import write_whole
from helpers.own_data.saving import not_a_formula

Row = dict[str, str]


@dataclass
class Table:
    """``written`` holds each student's row as it would be without edits."""

    columns: list[str]
    rows: list[Row]
    written: dict[str, Row] = field(default_factory=dict)
    messages: list[str] = field(default_factory=list)

    def to_csv(self) -> bytes:
        text = io.StringIO()
        cells = ([row.get(column, "") for column in self.columns] for row in self.rows)
        csv.writer(text).writerows([self.columns, *cells])
        # Excel needs a byte-order mark to read accents. Other programs are happier without one.
        encoding = "utf-8" if text.getvalue().isascii() else "utf-8-sig"
        return text.getvalue().encode(encoding, errors="replace")


def tabulate(results: Sequence[Result]) -> Table:
    """The marks, with nothing in the cells that have not been marked yet."""
    rows = []
    for result in results:
        points = {id: str(int(mark.status == "right")) for id, mark in result.marks.items()}
        notes = ["not fully marked yet"] * (not result.finished) + result.notes
        rows.append(
            {"student": _text(result.student.name), **dict.fromkeys(result.ids, ""), **points}
            | {"notes": _text("; ".join(notes)), "total": str(result.total) * result.finished}
        )
    return Table(list(rows[0]), rows, {row["student"]: dict(row) for row in rows})


def save(table: Table, outputs: Outputs) -> Path:
    """Save a table with the edits made to the last one, and return where it went."""
    record = outputs.record / "written.json"
    try:
        if outputs.table.exists():
            before = outputs.table.read_bytes()
            written = json.loads(record.read_bytes()) if record.exists() else {}
            _carry_over(_read(before), written, table, outputs.backup.name)
            if outputs.backup.exists() and outputs.backup.read_bytes() != before:
                outputs.set_aside(outputs.backup)
            write_whole(outputs.backup, before)
        write_whole(outputs.table, table.to_csv())
    except PermissionError:
        elsewhere = outputs.beside("new")
        write_whole(elsewhere, table.to_csv())
        table.messages.append(
            f"{outputs.table.name} could not be replaced. If it is open in Excel, close it and run "
            "the command again, which will be quick."
        )
        return elsewhere
    write_whole(record, json.dumps(table.written).encode())
    return outputs.table


def _text(text: str) -> str:
    return str(not_a_formula(text))


def _read(content: bytes) -> Table:
    """A table as a spreadsheet may have saved it. It has no rows if it is not one of ours."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeError:
        text = content.decode("cp1252", errors="replace")
    for separator in ",;\t":
        with suppress(csv.Error):
            lines = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
            for at, heading in enumerate(lines):
                if "student" in heading:
                    columns = _distinct(heading, max(map(len, lines[at:])))
                    rows = [dict(zip(columns, line, strict=False)) for line in lines[at + 1 :]]
                    return Table(columns, [row for row in rows if any(row.values())])
    return Table([], [])


def _distinct(heading: list[str], width: int) -> list[str]:
    names = heading + [""] * (width - len(heading))
    return [
        name if name and name not in names[:at] else f"{name or 'column'} {at + 1}"
        for at, name in enumerate(names)
    ]


def _carry_over(old: Table, written: dict[str, Row], new: Table, backup: str) -> None:
    ids = [column for column in new.columns if column in exercises()]
    old_names = _names(old.rows, [*written, *new.written])
    if not (set(ids) & set(old.columns) and set(old_names) & set(new.written)):
        new.messages.append(f"The last table was of other students or exercises: see {backup}.")
        return
    added = [c for c in old.columns if c not in new.columns and c not in exercises()]
    new.columns[-1:-1] = added
    waiting = {row["student"]: row for row in new.rows}
    edits = 0
    for name, theirs in zip(old_names, old.rows, strict=True):
        # With no record, an edit cannot be told from a mark that has since changed.
        base = written.get(name, dict.fromkeys(new.columns, "")) if written else theirs
        edited = {
            c for c in theirs if c in base and c != "student" and not _same(theirs[c], base[c])
        }
        if row := waiting.pop(name, None):
            row |= {column: theirs.get(column, "") for column in added}
            edits += len(edited)
            new.written[name] = _keep_edits(row, theirs, edited, base, ids)
        elif (
            name in new.written
            or edited
            or any(map(theirs.get, added))
            or base.get("student") == ""
        ):
            new.rows.append(theirs)
            new.written.setdefault(name, base)
            new.messages.append(f"Kept your row {name!r}, which matches no work in the folder.")
    if edits or added:
        new.messages.append(f"Kept your edits. Cells: {edits}. Added columns: {len(added)}.")
    if not written or set(old.columns) - set(new.columns):
        new.messages.append(
            f"The last table may have marks or edits that are now only in {backup}."
        )


def _keep_edits(row: Row, theirs: Row, edited: set[str], base: Row, ids: list[str]) -> Row:
    """Put a student's edited cells in their new row. Returns what to record as written."""
    changed = [id for id in ids if id in edited and not _same(theirs[id], row[id])]
    notes = [row["notes"], *(f"{id}: edited by hand, from {row[id]}" for id in changed)]
    row |= {id: theirs[id] for id in ids if id in edited}
    row["total"] = _total(row, ids)
    recorded = row | {id: base[id] for id in ids if id in edited}
    old_ids = [column for column in theirs if column in exercises()]
    if "total" in edited and not _same(theirs["total"], _total(theirs, old_ids)):
        notes.append(f"total: edited by hand, from {row['total']}")
        row["total"], recorded["total"] = theirs["total"], base["total"]
    row["notes"] = recorded["notes"] = "; ".join(filter(None, notes))
    if "notes" in edited:
        known = f"{theirs['notes']}; {base['notes']}".split("; ")
        fresh = [note for note in row["notes"].split("; ") if note not in known]
        row["notes"] = "; ".join(filter(None, [theirs["notes"], _text("; ".join(fresh))]))
    return recorded


def _names(rows: list[Row], known: list[str]) -> list[str]:
    """Whose each row is. A spreadsheet drops leading zeros, and letters outside its code page."""

    def resaved(name: str) -> str:
        return re.sub(r"^['0]+", "", name).encode("cp1252", errors="replace").decode("cp1252")

    originals = defaultdict(set)
    for name in known:
        originals[resaved(name)].add(name)
    names = [row.get("student", "") for row in rows]
    return [min(found) if len(found := originals[resaved(n)]) == 1 else n for n in names]


def _number(cell: str) -> float | None:
    with suppress(ValueError):
        if math.isfinite(number := float(cell.replace(",", "."))):
            return number
    return None


def _same(one: str, other: str) -> bool:
    if _number(one) is not None:
        return _number(one) == _number(other)
    return len({cell.lstrip("'").encode("cp1252", errors="replace") for cell in (one, other)}) == 1


def _total(row: Row, ids: list[str]) -> str:
    return f"{sum(_number(row[id]) or 0 for id in ids):g}"
