"""Markdown, LaTeX and code as HTML. The site and the slides share this renderer."""

import re
from html import escape
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, get_lexer_by_name
from pygments.util import ClassNotFound

from course_tools.errors import UserError
from helpers import cards, key

HERE = Path(__file__).resolve().parent
_latex = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


def maths(latex: str, options: dict[str, Any]) -> str:
    """MathML, which browsers draw without any script."""
    try:
        return _latex.convert_with_local_state(latex, displaystyle=options["display_mode"])
    except LatexError as error:
        raise UserError(f"This formula cannot be typeset: {latex}\n{error}") from error


def code(source: str, language: str = "python") -> Markup:
    """Highlighted code. Each line knows its indent, so that a wrapped line can hang below it."""
    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        lexer = TextLexer()
    source = source.strip("\n")
    coloured = highlight(source, lexer, HtmlFormatter(nowrap=True))
    coloured = re.sub(r'<span class="(?:n|p|w)">([^<]*)</span>', r"\1", coloured)
    coloured = re.sub(r"\((?!\))", "(<wbr>", coloured)
    coloured = re.sub(r'(<span class="o">\.</span>\w{12})', r"<wbr>\1", coloured)
    lines = [
        f'<span class="line" style="--indent:{len(plain) - len(plain.lstrip())}">{html}\n</span>'
        for plain, html in zip(source.split("\n"), coloured.split("\n"), strict=False)
    ]
    return Markup(f'<pre class="code"><code>{"".join(lines)}</code></pre>')


parser = MarkdownIt(
    "commonmark", {"highlight": lambda source, language, _: str(code(source, language))}
).enable(["table", "strikethrough"])
dollarmath_plugin(parser, allow_space=False, allow_digits=False, double_inline=True, renderer=maths)


def text(source: str) -> Markup:
    return Markup(parser.render(source))


def inline(source: str) -> Markup:
    return Markup(parser.renderInline(source))


def key_text(source: str) -> Markup:
    """Text from the answer key, as a notebook shows it: with no LaTeX and no HTML."""
    return Markup(cards.markdown.renderInline(source))


def parse(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "html.parser")


def plain(source: str) -> str:
    """A line of Markdown with its markup removed."""
    return parse(inline(source)).get_text()


def stored_html(html: str) -> Markup:
    """A cell's HTML output, without the styling that was meant for JupyterLab."""
    soup = parse(html)
    for tag in soup.select("style, script"):
        tag.decompose()
    for tag in soup.select(".course-card, .dataframe, .dataframe tr, p"):
        del tag["style"], tag["border"]
    for heading in soup.select("th"):
        if not heading.get_text(strip=True):
            heading.name = "td"
    return Markup(soup)


def preformatted(output: str) -> Markup:
    """Printed output, without a terminal's colour codes."""
    output = re.sub(r"\x1b\[[\d;]*m", "", output).strip("\n")
    return Markup(f'<pre class="printed">{escape(output)}</pre>')


def slug(heading: str) -> str:
    """A heading's anchor, as GitHub spells it. JupyterLab's spelling comes to the same."""
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")


def asset(*names: str) -> Markup:
    """Style sheets or scripts from ``static/``, joined."""
    return Markup("\n".join((HERE / "static" / name).read_text("utf-8") for name in names))


templates = Environment(
    loader=FileSystemLoader(HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters.update(text=text, inline=inline, plain=plain, code=code, key_text=key_text)
templates.filters.update(stored_html=stored_html, preformatted=preformatted)
templates.filters.update(source=key.code, reasoning=key.prose)
templates.globals.update(asset=asset, letters="ABCDEFGHIJKLMNOPQRSTUVWXYZ")
