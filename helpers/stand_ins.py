"""What JupyterLab shows in place of a widget whose kernel has gone.

A saved widget can only say "model not found". So another output goes before it, holding what to
show instead and the means to swap the two.
"""

import atexit
from html import escape
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
from ipywidgets import DOMWidget

from helpers.alt_text import in_jupyterlab
from helpers.cards import Card

WIDGET = "application/vnd.jupyter.widget-view+json"
# With no kernel, "Run All Above" runs the first cell and only clears the others.
HOW_TO_WAKE = (
    "**This explorer is asleep.** To wake it, click on its picture, open the **Kernel** menu and "
    "choose **Restart Kernel and Run up to Selected Cell**."
)
SCRIPT = Path(__file__).with_name("in_browser.js").read_text(encoding="utf-8")

# An output has the class jupyter-widgets only if it failed to show its widget.
# Keep :has() out of this: it doubles the time that the page spends on styles at every move.
GONE = """<style>
.jp-OutputArea-output.jupyter-widgets { visibility: hidden }
.jp-OutputArea-output.jupyter-widgets::before {
  visibility: visible; font-style: italic;
  content: "A progress bar or control was here when this cell ran.";
}
</style>"""


def show_explorer(widget: DOMWidget, caption: str, image: str, still: dict[str, str]) -> None:
    """Display an explorer's widget, and ``still`` for readers who have no kernel.

    In JupyterLab they see ``caption`` and the HTML ``image``, under a note on how to wake it.
    """
    view = {WIDGET: {"model_id": widget.model_id, "version_major": 2, "version_minor": 0}}
    if not in_jupyterlab():
        display(view | still, raw=True)
        return
    html = (
        f"{Card('info', [HOW_TO_WAKE])._repr_html_()}"
        f'<div class="course-still">{caption_html(caption)}{image}</div>'
        f"<script>{SCRIPT}</script>"
    )
    display(still | {"text/html": html}, raw=True)
    display(view, raw=True)
    # JupyterLab adds this class when it restarts a kernel, but not when it shuts one down.
    atexit.register(widget.add_class, "jupyter-widgets-disconnected")


def caption_html(caption: str) -> str:
    style = "white-space: pre-wrap; font-size: 15px; line-height: 28px"
    return f'<div class="mathjax_ignore" style="{style}">{escape(caption)}</div>'


def cover_other_widgets(shell: InteractiveShell) -> None:
    """From now on, put a stand-in before each widget that is not ours, such as tqdm's bars."""

    def covered(widget: DOMWidget) -> Any:
        if in_jupyterlab():
            display({"text/html": GONE}, raw=True)
        return widget._repr_mimebundle_(include=None, exclude=None)

    formatter: Any = shell.display_formatter
    formatter.mimebundle_formatter.for_type(DOMWidget, covered)
