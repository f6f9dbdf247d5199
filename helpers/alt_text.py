"""Figures in JupyterLab, described for screen readers and sharp on a dense screen.

JupyterLab gives alt text to no picture but one written in HTML, so there we add that form.
"""

from html import escape
from typing import Any

from IPython import get_ipython
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.pylabtools import retina_figure
from matplotlib.figure import Figure


def _request_metadata() -> dict[str, Any]:
    """What came with the request to run this cell. JupyterLab sends the cell's own metadata."""
    return getattr(get_ipython(), "parent_header", {}).get("metadata", {})


def in_jupyterlab() -> bool:
    """Was this cell run from JupyterLab? Other editors, nbval and nbclient do not send this key."""
    return "deletedCells" in _request_metadata()


def describe(figure: Figure) -> str:
    """The running cell's ``alt`` metadata, or else the figure's own titles and labels."""
    words = [figure.get_suptitle()]
    for axes in figure.axes:
        words += [axes.get_title(side) for side in ("left", "center", "right")]
        words.append(" against ".join(filter(None, [axes.get_ylabel(), axes.get_xlabel()])))
    return str(_request_metadata().get("alt") or ". ".join(["A figure", *filter(None, words)]))


def image_tag(address: str, alt: str, width: int | None = None) -> str:
    size = f' width="{width}"' if width else ""
    return f'<img src="{address}" alt="{escape(alt)}"{size}>'


def describe_figures(shell: InteractiveShell) -> None:
    """From now on, give each figure that is shown as a PNG an HTML form as well."""
    formatter: Any = shell.display_formatter

    def as_html(figure: Figure) -> dict[str, str]:
        wanted = in_jupyterlab() and Figure in formatter.formatters["image/png"]
        if not wanted or not (drawn := retina_figure(figure, base64=True)):
            return {}
        png, size = drawn
        address = f"data:image/png;base64,{png}"
        return {"text/html": image_tag(address, describe(figure), size["width"])}

    # Not the HTML formatter, which matplotlib empties when it draws its first figure.
    formatter.mimebundle_formatter.for_type(Figure, as_html)
