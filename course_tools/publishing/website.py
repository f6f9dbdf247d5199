"""The static site: a page for each lesson and each guide, a home page and a search page."""

import mimetypes
from base64 import b64decode
from collections import Counter
from dataclasses import dataclass
from hashlib import sha256
from io import BytesIO
from pathlib import Path

from bs4 import BeautifulSoup
from markupsafe import Markup
from PIL import Image

from course_tools.errors import UserError
from course_tools.publishing import frameworks, lessons, markup, relinking, search
from helpers.paths import DATA, DOCS

Files = dict[str, bytes]


@dataclass(frozen=True, eq=False)
class Page:
    source: str  # in the repository
    address: str  # on the site
    title: str
    content: BeautifulSoup
    lesson: lessons.Lesson | None = None


def build() -> Files:
    """Every file of the site, by its path."""
    course = [_lesson_page(lesson) for lesson in lessons.read_all()]
    guides = [_guide(path, f"docs/{path.name}") for path in sorted(DOCS.glob("*.md"))]
    guides.append(_guide(DATA / "README.md", "data/README.md"))  # credits and licences
    addresses = {page.source: page.address for page in course + guides}
    addresses |= dict.fromkeys(["README.md", "notebooks", "docs"], "index.html")

    files = {
        "assets/site.css": markup.asset("shared.css", "site.css").encode(),
        "assets/site.js": markup.asset("site.js").encode(),
        "assets/search.js": markup.asset("search.js").encode(),
    }
    index = []
    for page in course + guides:
        relinking.rewrite(page.content, page.source, addresses)
        _add_anchors(page.content)
        _let_wide_things_scroll(page.content)
        files |= _extract_images(page.content)
        index += search.entries(page.content, page.address, page.title)
    files["assets/sections.js"] = search.script(index)

    def render(template: str, **values: object) -> bytes:
        values |= {"course": course, "guides": guides, "frameworks": lessons.FRAMEWORKS}
        return markup.templates.get_template(template).render(values).encode()

    for page in course + guides:
        outline = [(heading["id"], heading.get_text()) for heading in page.content.select("h2")]
        files[page.address] = render(
            "page.html", root="../", page=page, outline=outline, body=Markup(page.content)
        )
    files["index.html"] = render("home.html", root="", page=None)
    files["search.html"] = render("search.html", root="", page=None)
    return files


def _lesson_page(lesson: lessons.Lesson) -> Page:
    html = markup.templates.get_template("lesson.html").render(
        lesson=lesson, blocks=frameworks.arrange(lesson.blocks), frameworks=lessons.FRAMEWORKS
    )
    title = f"{lesson.number} · {markup.plain(lesson.short_title)}"
    return Page(lesson.source, f"lessons/{lesson.name}.html", title, markup.parse(html), lesson)


def _guide(path: Path, source: str) -> Page:
    try:
        content = markup.parse(markup.text(path.read_text(encoding="utf-8")))
    except (UserError, UnicodeError) as error:
        raise UserError(f"{path} cannot be published. {error}") from error
    title = content.h1.get_text() if content.h1 else path.stem
    address = source.removesuffix(".md").replace("README", "index") + ".html"
    return Page(source, address, title, content)


def _add_anchors(content: BeautifulSoup) -> None:
    seen: Counter[str] = Counter()
    for heading in content.select("h1, h2, h3, h4, h5, h6"):
        slug = markup.slug(heading.get_text())
        heading["id"] = f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1


def _let_wide_things_scroll(content: BeautifulSoup) -> None:
    for wide in content.select("table, pre.printed, div.math"):
        wide.wrap(content.new_tag("div", attrs={"class": "scrolls", "tabindex": "0"}))


def _extract_images(content: BeautifulSoup) -> Files:
    """Move embedded pictures into files, which a browser loads only as they come into view."""
    files = {}
    for image in content.select('img[src^="data:"][src*=";base64,"]'):
        kind, _, data = str(image["src"]).removeprefix("data:").partition(";base64,")
        picture = b64decode(data)
        name = f"figures/{sha256(picture).hexdigest()[:16]}{mimetypes.guess_extension(kind) or ''}"
        files[name] = picture
        image["src"] = f"../{name}"
        if kind in {"image/png", "image/jpeg"} and not image.has_attr("width"):
            image["width"], image["height"] = map(str, Image.open(BytesIO(picture)).size)
            image["loading"] = "lazy"
    return files
