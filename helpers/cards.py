"""The boxes in which the course talks to a learner, as HTML and as plain text."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal

from IPython.display import display
from markdown_it import MarkdownIt

Tone = Literal["info", "wrong", "right"]

COLOURS = {"info": "#56B4E9", "wrong": "#D55E00", "right": "#009E73"}
markdown = MarkdownIt("commonmark", {"html": False}).enable("table")


class Verbatim(str):
    """Text shown exactly as it is. Whatever comes from a learner goes in one of these."""


def box(tone: Tone, html: str) -> str:
    """Wrap HTML in a tinted box. The tint is translucent, so it suits light and dark themes."""
    red, green, blue = bytes.fromhex(COLOURS[tone][1:])
    # The classes stop MathJax from reading two prices in dollars as a formula.
    return (
        '<div class="course-card tex2jax_ignore mathjax_ignore" '
        f'style="border-left: 4px solid {COLOURS[tone]}; padding: 0.6em 1em; margin: 0.3em 0; '
        f'max-width: 52em; background-color: rgba({red}, {green}, {blue}, 0.1)">{html}</div>'
    )


def _render(part: str) -> str:
    if isinstance(part, Verbatim):
        style = "margin: 0.5em 0 0.5em 1em; white-space: pre-wrap; background-color: transparent"
        return f'<pre style="{style}">{escape(part)}</pre>'
    return markdown.render(part).replace("<p>", '<p style="margin: 0.3em 0">')


@dataclass(frozen=True, repr=False)
class Card:
    """A message whose parts are Markdown, or `Verbatim` text."""

    tone: Tone
    parts: Sequence[str]

    def __repr__(self) -> str:
        return "\n".join(self.parts)

    def _repr_html_(self) -> str:
        return box(self.tone, "".join(map(_render, self.parts)))

    def show(self) -> None:
        display(self)


class AlreadyShown:
    """A return value that has shown itself, so Jupyter must not show it a second time."""

    def _ipython_display_(self) -> None:
        return None
