"""The names that Canvas, Moodle, Blackboard and Brightspace give to what they download."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

from helpers.cli.marking.uploads import Upload, earlier_names

_FIELD = r"(?:(?! - ).)*"
_CANVAS_FILE = r"_(?:\d+_(?P<file>.+)|text\.html|link\.html)"
# Nobody would choose one of these names, so one file is enough to recognise them.
DISTINCTIVE = {
    "Moodle": r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)",
    "Blackboard": r"(?P<name>.+?)_attempt_(?P<when>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt|)",
    "Brightspace": rf"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- "
    rf"(?P<when>{_FIELD}\b20\d\d\b{_FIELD} \d\d?\D?\d\d{_FIELD})(?: - (?P<file>.+))?",
    "Canvas": r"(?:LATE_)?(?P<name>anon_[A-Za-z0-9]+)" + _CANVAS_FILE,
}
CANVAS = re.compile(r"(?P<name>.+?)_(?P<late>LATE_|late_)?(?P<id>\d+)" + _CANVAS_FILE)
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
    is_receipt: bool = False


def recognise(root: Upload) -> list[Download]:
    """Everything, at any depth, whose name says who handed it in."""
    found = [_distinctive(upload) or upload for upload in _outermost(root)]
    downloads = [item for item in found if isinstance(item, Download)]
    blackboard = [download for download in downloads if download.scheme == "Blackboard"]
    others = [download for download in downloads if download.scheme != "Blackboard"]
    canvas = _canvas([item for item in found if isinstance(item, Upload)])
    return [*others, *_usernames(blackboard), *canvas]


def _outermost(folder: Upload) -> Iterator[Upload]:
    """Files and folders, but not what is inside one that seems to be a student's."""
    for upload in folder.children or []:
        yield upload
        if not _distinctive(upload) and not (upload.stored and CANVAS.fullmatch(upload.name)):
            yield from _outermost(upload)


def _download(upload: Upload, scheme: str, match: re.Match[str]) -> Download:
    part = defaultdict(str, match.groupdict(default=""))
    attempt = f"{upload.path.parent}/{part['when']}"
    return Download(upload, scheme, part["name"], part["id"], part["file"], attempt)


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
        return replace(download, name=name, id=download.name)

    return [named(download) for download in downloads]


def _canvas(uploads: list[Upload]) -> list[Download]:
    """``hw_1_20261234_alice.ipynb`` fits Canvas's pattern too, so the other files must agree."""
    matches = {u: match for u in uploads if u.stored and (match := CANVAS.fullmatch(u.name))}
    lead: dict[object, int] = defaultdict(int)  # of fitting names over others, in each folder
    for upload in uploads:
        lead[upload.path.parent] += 1 if upload in matches else -upload.is_notebook
    people: dict[tuple[str, str], list[Download]] = defaultdict(list)
    for upload, match in matches.items():
        if lead[upload.path.parent] >= 0:
            people[match["name"], match["id"]].append(_download(upload, "Canvas", match))

    def is_a_person(name: str, id: str, theirs: list[Download]) -> bool:
        has_classmates = any(name != other and id != number for other, number in people)
        signs = [
            has_classmates,
            name == name.lower(),
            len(id) > 2,  # `hw_1` is a homework's number
            not any(_unrelated_copies(*pair) for pair in combinations(theirs, 2)),
        ]
        together = has_classmates or len({download.attempt for download in theirs}) == 1
        return any(matches[d.upload]["late"] == "LATE_" for d in theirs) or (
            together and sum(signs) >= 3
        )

    return [d for who, theirs in people.items() if is_a_person(*who, theirs) for d in theirs]


def _unrelated_copies(one: Download, other: Download) -> bool:
    """Canvas numbers a file that is sent again, so those two have names that differ only so."""
    lessons = [
        {lesson for upload in download.upload.notebooks() for lesson in upload.notebook.lessons}
        for download in (one, other)
    ]
    resent = one.file != other.file and earlier_names(one.file)[-1] == earlier_names(other.file)[-1]
    return bool(lessons[0] & lessons[1]) and not resent
