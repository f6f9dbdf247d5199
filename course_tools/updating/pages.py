"""The look-up pages that lessons link to, as Markdown files beside a learner's copies."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from course_tools.content import DOCS
from course_tools.updating import REFERENCE
from course_tools.updating.originals import digest, fingerprint, unrecorded

FROM_LESSON = re.compile(r"(?<=\]\()\.\./docs/([\w-]+\.md)")
FROM_PAGE = re.compile(r"\]\(([\w-]+\.md)")
RECORD = re.compile(r"\n<!-- handed out as (\w+) -->\n")


def relinked(text: str) -> str:
    return FROM_LESSON.sub(rf"{REFERENCE}/\1", text)


def linked_from(lessons: str) -> Iterator[tuple[str, str]]:
    """The name and text of each page that the lessons' text leads to, at any remove."""
    names = list(dict.fromkeys(re.findall(rf"\]\({REFERENCE}/([\w-]+\.md)", lessons)))
    for name in names:  # grows as pages link to one another
        if not (DOCS / name).is_file():
            continue
        text = (DOCS / name).read_text(encoding="utf-8")
        names += [link for link in dict.fromkeys(FROM_PAGE.findall(text)) if link not in names]
        yield f"{REFERENCE}/{name}", text.replace("](../notebooks/", "](../")


def with_record(text: str, ours: str) -> bytes:
    """A page that ends in the fingerprint of our text, by which a later edit can be seen."""
    return f"{text}\n<!-- handed out as {digest(ours)} -->\n".encode()


def without_record(page: str) -> tuple[str, str]:
    found = RECORD.search(page)
    return RECORD.sub("", page), found[1] if found else ""


def superseded(folder: Path) -> list[Path]:
    """Format 1 had the pages as notebooks. These are unedited, and no notebook links to them."""
    unedited = []
    for path in (folder / REFERENCE).glob("*.ipynb"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            (cell,) = json.loads(path.read_bytes())["cells"]
            if fingerprint(cell) in unrecorded()["pages"].get(path.name, []):
                unedited.append(path)
    link = re.compile(rf"\]\({REFERENCE}/[\w-]+\.ipynb".encode())
    if unedited and any(link.search(p.read_bytes()) for p in folder.glob("*.ipynb") if p.is_file()):
        return []
    return unedited
