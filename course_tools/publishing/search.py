"""The site's search index: the words under each heading of each page."""

import json
from collections.abc import Iterable

from bs4 import BeautifulSoup

from course_tools.publishing import markup

Entry = dict[str, str]

# Search results must not give answers away.
UNSEARCHED = ".folds, .reply, .label, .minutes, figcaption"


def entries(content: BeautifulSoup, address: str, title: str) -> list[Entry]:
    soup = markup.parse(str(content))
    for tag in soup.select(UNSEARCHED):
        tag.extract()
    found = [{"url": address, "page": title, "heading": title, "text": "", "code": ""}]
    for part in soup.find_all(recursive=False):
        if part.name in {"h2", "h3"}:
            url = f"{address}#{part['id']}"
            found.append(
                found[0] | {"url": url, "heading": part.get_text(), "text": "", "code": ""}
            )
        elif part.name != "h1":
            for listing in part.select("pre"):
                found[-1]["code"] += " ".join(listing.extract().get_text().split()) + " "
            found[-1]["text"] += " ".join(part.get_text().split()) + " "
    return found


def script(index: Iterable[Entry]) -> bytes:
    """The index as a script, since a page opened from a file may not fetch JSON."""
    return f"const SECTIONS = {json.dumps(list(index), ensure_ascii=False)};\n".encode()
