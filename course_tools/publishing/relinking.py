"""Turn links between the repository's files into links between published pages."""

import mimetypes
import posixpath
from base64 import b64encode
from collections.abc import Mapping
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup, Tag

from course_tools.publishing import markup
from helpers.paths import COURSE


def rewrite(
    content: BeautifulSoup, source: str, pages: Mapping[str, str], *, anchors: bool = True
) -> None:
    """Mend the links and images in what was rendered from the repository's file ``source``.

    ``pages`` maps the files that are published to their addresses. A link to any other file
    becomes text that names the file.
    """
    for link in content.select("a[href]"):
        url = urlsplit(str(link["href"]))
        if url.scheme or url.netloc:
            continue
        target = _resolve(url.path, source)
        if target not in pages:
            _unlink(link, target)
            continue
        address = posixpath.relpath(pages[target], posixpath.dirname(pages[source]) or ".")
        link["href"] = quote(address)
        if anchors and url.fragment and pages[target] != "index.html":
            link["href"] = f"{quote(address)}#{markup.slug(unquote(url.fragment))}"
    for image in content.select('img[src]:not([src^="data:"])'):
        _embed(image, source)


def _resolve(path: str, source: str) -> str:
    joined = posixpath.join(posixpath.dirname(source), unquote(path)) if path else source
    return posixpath.normpath(joined).lstrip("/")


def _unlink(link: Tag, target: str) -> None:
    if target not in link.get_text():
        link.append(markup.parse(markup.key_text(f" (`{target}` in the course's folder)")))
    link.unwrap()


def _embed(image: Tag, source: str) -> None:
    """Take in one of the course's pictures. Any other, such as a badge, leaves its alt text."""
    url = urlsplit(str(image["src"]))
    path = (COURSE / _resolve(url.path, source)).resolve()
    kind = mimetypes.guess_type(path)[0] or ""
    ours = not url.netloc and path.is_relative_to(COURSE) and path.is_file()
    if ours and kind.startswith("image/"):
        image["src"] = f"data:{kind};base64,{b64encode(path.read_bytes()).decode()}"
    else:
        image.replace_with(str(image.get("alt", "")))
