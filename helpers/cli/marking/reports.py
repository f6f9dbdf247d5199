"""The table of marks, each student's feedback, and the page about the whole class."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from html import escape
from pathlib import Path

from helpers import key
from helpers.cards import Card, markdown
from helpers.cli.marking.answers import exercises
from helpers.cli.marking.marks import Mark
from helpers.cli.marking.submissions import Student
from helpers.own_data.saving import not_a_formula

MISSING = Mark("missing", ("No answer to this exercise was found.",))
PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 58em; margin: 2em auto; padding: 0 1em }}
table {{ border-collapse: collapse }} h3 {{ margin-bottom: 0 }} meter {{ width: 7em }}
th, td {{ text-align: left; vertical-align: top; padding: .3em .7em }}
tr {{ border-bottom: 1px solid #ddd }}
td:first-child {{ white-space: nowrap }}
</style>
<h1>{title}</h1>
{body}
</html>"""


@dataclass
class Result:
    """A student's marks, with one for every exercise that counts."""

    student: Student
    marks: dict[str, Mark]

    @property
    def total(self) -> int:
        return sum(mark.status == "right" for mark in self.marks.values())

    @property
    def notes(self) -> list[str]:
        stopped = [f"{id}: {mark.problem}" for id, mark in self.marks.items() if mark.problem]
        return self.student.notes + stopped


def write_table(path: Path, results: list[Result]) -> None:
    rows: list[list[object]] = [["student", *results[0].marks, "notes", "total"]]
    for result in results:
        points = [int(mark.status == "right") for mark in result.marks.values()]
        name, notes = not_a_formula(result.student.name), not_a_formula("; ".join(result.notes))
        rows.append([name, *points, notes, result.total])
    # Excel needs a byte-order mark to read accents. Other programs are happier without one.
    encoding = "utf-8" if repr(rows).isascii() else "utf-8-sig"
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        csv.writer(file).writerows(rows)


def write_feedback(folder: Path, results: list[Result]) -> Path:
    """Write a page for each student and one for the class, whose path is returned."""
    folder.mkdir(exist_ok=True)
    files, taken = [], {"class"}
    for result in results:
        stem = re.sub(r"\W+", "_", result.student.name)[:60].strip("_") or "student"
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        files.append(f"{stem}.html")
        _write_page(folder / files[-1], f"Feedback for {result.student.name}", _feedback(result))
    _write_page(folder / "class.html", "How the class did", _overview(results, files))
    return folder / "class.html"


def _write_page(path: Path, title: str, body: str) -> None:
    path.write_text(PAGE.format(title=escape(title), body=body), encoding="utf-8", errors="replace")


def _feedback(result: Result) -> str:
    html = f"<p><b>{result.total} of {len(result.marks)}</b> exercises are right.</p>"
    html += "".join(f"<p>{escape(note)}</p>" for note in result.student.notes)
    for id, mark in result.marks.items():
        card = Card(
            "right" if mark.status == "right" else "wrong" if mark.status == "wrong" else "info",
            mark.parts,
        )
        html += f"<h3>{escape(id)}</h3>{card._repr_html_()}"
    return html


def _table(heading: str, columns: list[str], rows: list[list[object]]) -> str:
    head = "".join(f"<th>{column}</th>" for column in columns)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<h2>{heading}</h2>" + (
        f"<table><tr>{head}</tr>{body}</table>" if rows else "<p>None.</p>"
    )


def _overview(results: list[Result], files: list[str]) -> str:
    counts = {id: Counter(r.marks[id].status for r in results) for id in results[0].marks}
    hardest = sorted(counts.items(), key=lambda item: (-item[1]["wrong"], item[1]["right"]))
    by_exercise: list[list[object]] = [
        [
            escape(id),
            f'<meter max="{len(results)}" value="{count["right"]}"></meter> {count["right"]}',
            count["wrong"],
            count["todo"] + count["missing"],
        ]
        for id, count in hardest
    ]
    known = {(id, m.__name__): key.prose(m) for id in counts for m in exercises()[id].mistakes}
    made = Counter((id, mark.mistake or "") for r in results for id, mark in r.marks.items())
    by_mistake: list[list[object]] = [
        [escape(mistake[0]), students, markdown.renderInline(known[mistake])]
        for mistake, students in made.most_common()
        if mistake in known
    ]
    by_student: list[list[object]] = [
        [f'<a href="{file}">{escape(r.student.name)}</a>', r.total, escape("; ".join(r.notes))]
        for r, file in zip(results, files, strict=True)
    ]
    return (
        _table("Misconceptions", ["Exercise", "Students", "What they were told"], by_mistake)
        + _table(
            "Exercises, most often wrong first",
            ["Exercise", "Right", "Wrong", "Not tried"],
            by_exercise,
        )
        + _table("Students", ["Student", f"Right, of {len(counts)}", "Notes"], by_student)
    )
