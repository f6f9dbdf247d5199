"""The names that Canvas, Moodle, Blackboard and Brightspace give to what they download."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import PurePosixPath

from course_tools.marking.uploads import Upload, earlier_names, lesson_names

_FIELD = r"(?:(?! - ).)*"
_CANVAS_FILE = r"_(?:[1-9]\d*_(?P<file>.+)|text\.html|link\.html)"
# Nobody would choose one of these names, so one file is enough to recognise them.
DISTINCTIVE = {
    "Moodle": r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)",
    "Blackboard": r"(?P<name>.+?)_attempt_(?P<when>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt|)",
    "Brightspace": rf"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- "
    rf"(?P<when>{_FIELD}\b20\d\d\b{_FIELD} \d\d?\D?\d\d{_FIELD})(?: - (?P<file>.+))?",
    "Canvas": r"(?:LATE_)?(?P<name>anon_[A-Za-z0-9]+)" + _CANVAS_FILE,
}
CANVAS = re.compile(r"(?P<name>.+?)_(?P<late>LATE_|late_)?(?P<id>[1-9]\d*)" + _CANVAS_FILE)
RECEIPT = re.compile(r"Name: .*\((.+)\)")


@dataclass(frozen=True)
class Download:
    """One file or folder of a download. ``file`` is what the student called it."""

    upload: Upload
    scheme: str
    name: str
    id: str
    file: str
    attempt: str
    assignment: str  # within one, the LMS tells everyone apart
    is_receipt: bool = False


def recognise(root: Upload) -> list[Download]:
    """Everything, at any depth, whose name says who handed it in."""
    found = [_distinctive(upload) or upload for upload in _outermost(root)]
    downloads = [item for item in found if isinstance(item, Download)]
    blackboard = [download for download in downloads if download.scheme == "Blackboard"]
    others = [download for download in downloads if download.scheme != "Blackboard"]
    rest = [item for item in found if isinstance(item, Upload)]
    canvas = _canvas(rest, root)
    believed = {download.upload for download in canvas}
    lookalikes = [u for u in rest if CANVAS.fullmatch(u.name) and u not in believed]
    deeper = [download for upload in lookalikes for download in recognise(upload)]
    return [*others, *_usernames(blackboard), *canvas, *deeper]


def _outermost(folder: Upload) -> Iterator[Upload]:
    """Files and folders, but not what is inside one that seems to be a student's."""
    for upload in folder.children or []:
        yield upload
        if not _distinctive(upload) and not CANVAS.fullmatch(upload.name):
            yield from _outermost(upload)


def _download(upload: Upload, scheme: str, match: re.Match[str]) -> Download:
    part = defaultdict(str, match.groupdict(default=""))
    folder = str(upload.path.parent)
    attempt = f"{folder}/{part['when']}"
    return Download(upload, scheme, part["name"], part["id"], part["file"], attempt, folder)


def _distinctive(upload: Upload) -> Download | None:
    for scheme, pattern in DISTINCTIVE.items():
        if match := re.fullmatch(pattern, upload.name):
            return _download(upload, scheme, match)
    return None


def _usernames(downloads: list[Download]) -> list[Download]:
    """Blackboard's ``assignment_username`` has no safe place to cut, but a receipt has the name."""
    usernames, receipts = {}, set()
    for download in downloads:
        if not download.file and download.upload.name.endswith(".txt"):
            text = download.upload.read().decode("utf-8-sig", errors="replace")
            if (found := RECEIPT.match(text)) and download.name.endswith(f"_{found[1]}"):
                usernames[download.name] = found[1]
                receipts.add(download)
    starts = {download.name for download in downloads}

    def named(download: Download) -> Download:
        if name := usernames.get(download.name):
            return replace(download, name=name, is_receipt=download in receipts)
        alike = [s for s in starts if s.partition("_")[0] == download.name.partition("_")[0]]
        assignment = os.path.commonprefix(alike).rpartition("_")[0]
        name = download.name.removeprefix(f"{assignment}_") or download.name
        return replace(download, name=name, id=download.name, assignment=assignment)

    return [named(download) for download in downloads]


def _canvas(uploads: list[Upload], root: Upload) -> list[Download]:
    """``hw_1_20261234_alice.ipynb`` fits Canvas's pattern too, so the other files must agree."""
    matches = {upload: match for upload in uploads if (match := CANVAS.fullmatch(upload.name))}
    lead: dict[PurePosixPath, int] = defaultdict(int)  # of fitting names over other notebooks
    for upload in uploads:
        lead[upload.path.parent] += 1 if upload in matches else -upload.is_notebook
    people: dict[tuple[str, str], list[Download]] = defaultdict(list)
    for upload, match in matches.items():
        if lead[upload.path.parent] >= 0:
            people[match["name"], match["id"]].append(_download(upload, "Canvas", match))
    everyone = [download for theirs in people.values() for download in theirs]
    is_a_class = any(
        a.assignment == b.assignment and a.name != b.name and a.id != b.id
        for a, b in combinations(everyone, 2)
    )

    copies = {who: _unrelated_copies(theirs) for who, theirs in people.items()}
    ordinary = sum(not count for count in copies.values())

    def is_a_person(name: str, id: str, theirs: list[Download]) -> bool:
        if any(matches[download.upload]["late"] == "LATE_" for download in theirs):
            return True
        signs = [
            name == name.lower(),
            not re.fullmatch(r"\d\d?|20[2-9]\d", id),  # as in `hw_1` and `lab_2026`
            not copies[name, id],
        ]
        if is_a_class:  # where a draft beside the final copy is the rare exception
            return sum(signs) >= 2 and 3 * copies[name, id] <= ordinary
        return all(signs) and _only_one(theirs, root)

    believed = [d for who, theirs in people.items() if is_a_person(*who, theirs) for d in theirs]
    return believed if 2 * len(believed) >= len(everyone) else []


def _unrelated_copies(theirs: list[Download]) -> int:
    """How many files repeat a lesson, other than those that Canvas numbered when sent again."""
    return len(
        {
            b
            for a, b in combinations(theirs, 2)
            if a.upload.lessons & b.upload.lessons
            and (a.file == b.file or earlier_names(a.file)[-1] != earlier_names(b.file)[-1])
        }
    )


def _only_one(theirs: list[Download], root: Upload) -> bool:
    """Whether files are plainly a download of one student, with no classmate to confirm it."""
    folder = theirs[0].upload.path.parent
    notebooks = [d for d in theirs if d.upload.notebooks()]
    names = {earlier_names(download.file)[-1] for download in notebooks}
    return (
        all(folder in upload.path.parents for upload in root.notebooks())
        and all(len(download.upload.notebooks()) == 1 for download in notebooks)
        and (
            len(names) <= 1 or all(name.removesuffix(".ipynb") in lesson_names() for name in names)
        )
    )
