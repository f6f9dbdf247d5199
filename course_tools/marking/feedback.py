"""Each student's feedback, and the page about the whole class."""

import hashlib
import re
from collections import Counter
from html import escape
from pathlib import Path

from course_tools.marking.locating import exercises
from course_tools.marking.outputs import Outputs
from course_tools.marking.results import Result
from course_tools.writing import write_whole
from helpers import key
from helpers.cards import Card, markdown

POLICY = "default-src 'none'; style-src 'unsafe-inline'"  # by which we also know our own pages
PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="version" content="{version}">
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


def write_feedback(outputs: Outputs, results: list[Result], notes: list[str]) -> Path:
    """Write a page for each student and one for the class, whose path is returned."""
    pages, taken = {}, {"class"}
    for result in results:
        stem = re.sub(r"\W+", "_", result.student.name)[:60].strip("_") or "student"
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        pages[f"{stem}.html"] = (f"Feedback for {result.student.name}", _feedback(result))
    overview = "".join(f"<p>{escape(note)}</p>" for note in notes) + _overview(results, [*pages])
    pages["class.html"] = ("How the class did", overview)
    outputs.feedback.mkdir(exist_ok=True)
    for path in sorted(outputs.feedback.glob("*.html")):
        if path.name not in pages and path.is_file() and POLICY.encode() in path.read_bytes():
            outputs.set_aside(path)
    for name, (title, body) in pages.items():
        _write_page(outputs, outputs.feedback / name, title, body)
    return outputs.feedback / "class.html"


def _write_page(outputs: Outputs, path: Path, title: str, body: str) -> None:
    """A page that has nothing new to say is left as it is, with any edits."""
    version = hashlib.sha256(ascii([title, body]).encode()).hexdigest()[:16]
    if path.is_file() and version.encode() in path.read_bytes():
        return
    if path.exists():
        outputs.set_aside(path)
    page = PAGE.format(title=escape(title), body=body, policy=POLICY, version=version)
    write_whole(path, page.encode(errors="replace"))


def _feedback(result: Result) -> str:
    html = f"<p><b>{result.total} of {len(result.marks)}</b> answers are right.</p>"
    html += "".join(f"<p>{escape(note)}</p>" for note in result.remarks)
    for id in result.ids:
        mark = result.marks[id]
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
    counts = {id: Counter(r.marks[id].status for r in results) for id in results[0].ids}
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
    made = Counter((id, r.marks[id].mistake or "") for r in results for id in r.ids)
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
