"""Explorers: a figure that follows its sliders."""

import inspect
from collections.abc import Callable
from itertools import count
from types import FunctionType
from typing import Any

import ipywidgets as widgets
import numpy as np
from IPython import get_ipython
from matplotlib.figure import Figure

from helpers.alt_text import describe, image_tag
from helpers.cards import AlreadyShown, Card, Verbatim
from helpers.checking.attempts import line_of_error
from helpers.frames import Frames, captioned, encode
from helpers.stand_ins import caption_html, show_explorer

Update = Callable[..., str | None]

FITS_THE_WINDOW = {
    "max_width": "100%",
    "max_height": "max(200px, 100vh - 280px)",  # leaves room for JupyterLab's bars and the controls
    "object_fit": "contain",
    "object_position": "left",
    "align_self": "flex-start",
}


class Explorer(AlreadyShown):
    """The parts of a running explorer: ``controls`` by name, ``readout``, ``image``, ``error``."""

    def __init__(self, figure: Figure, update: Update, ranges: dict[str, Any]) -> None:
        self.frames = Frames(figure)
        parameters = inspect.signature(update).parameters
        if unknown := [name for name in ranges if name not in parameters]:
            raise TypeError(f"There is a control {unknown[0]!r}, but update has no such argument.")
        self.update = _with_todays_variables(update)
        self.controls = {
            name: _control(name, choices, parameters[name].default)
            for name, choices in ranges.items()
        }
        self.caption = ""
        self._answers = count()
        # One Image whose bytes are replaced is never cleared, so it cannot flicker.
        self.image = widgets.Image(format="url", width=self.frames.width, layout=FITS_THE_WINDOW)
        self.readout = widgets.HTML().add_class("course-readout")
        self.error = widgets.HTML(layout={"display": "none"}).add_class("course-error")
        self._draw()
        self._answer()
        for control in self.controls.values():
            # Echoing each move back to the browser would hold up the picture behind it.
            control._value_metadata = control._index_metadata = {"echo_update": False}
            control.observe(self._redraw, names="value")
        panel = widgets.Box(list(self.controls.values()), layout={"flex_flow": "row wrap"})
        self.widget = widgets.VBox([panel, self.error, self.readout, self.image])
        self.widget.add_class("course-explorer")

    def _draw(self) -> None:
        caption = self.update(**{name: control.value for name, control in self.controls.items()})
        self.caption = caption if isinstance(caption, str) else ""
        self.picture = self.frames.draw()
        # Browsers show a data URL sooner than bytes, which they pass through another process.
        self.image.value = f"data:image/jpeg;base64,{encode(self.picture, 'jpeg')}".encode()

    def _answer(self) -> None:
        # Numbered, so that the browser hears back even from a move that changes nothing.
        self.readout.value = f"{caption_html(self.caption)}<!-- {next(self._answers)} -->"

    def _redraw(self, _change: object) -> None:
        try:
            self._draw()
        except Exception as error:  # Jupyter would hide it in a log that nobody has open
            parts = ["**The explorer could not draw this setting.**"]
            parts += line_of_error(self.update, error)
            parts.append(Verbatim(f"{type(error).__name__}: {error}"))
            self.error.value = Card("wrong", parts)._repr_html_()
        else:
            self.error.value = ""
        self.error.layout.display = None if self.error.value else "none"
        self._answer()

    def show(self) -> None:
        """Display the widget, with a still picture for readers who have no kernel."""
        if get_ipython():
            still = {
                "image/png": encode(captioned(self.picture, self.caption), "png"),
                "text/plain": f"Explorer of {', '.join(self.controls)}. {self.caption}",
            }
            address, alt = bytes(self.image.value).decode(), describe(self.frames.figure)
            image = image_tag(address, alt, self.frames.width)
            show_explorer(self.widget, self.caption, image, still)


def explore(figure: Figure, update: Update, /, **ranges: Any) -> Explorer:
    """Show a figure under controls that change it.

    Parameters
    ----------
    figure
        A figure with everything drawn on it already.
    update
        Takes one argument per control, and changes the figure: ``line.set_ydata(...)``. Its
        default values are where the controls start. Text that it returns becomes the caption.
        It is fastest when it leaves the axes' limits alone, and it must not call ``plt``.
    **ranges
        One per control: ``(low, high, step)`` or a list of numbers for a slider, a list of
        strings for buttons, ``True`` or ``False`` for a tick box.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> fig, ax = plt.subplots()
    >>> (line,) = ax.plot([0, 1], [0, 1])
    >>> def update(slope=1.0):
    ...     line.set_ydata([0, slope])
    ...     return f"slope {slope}"
    >>> explore(fig, update, slope=(0.0, 2.0, 0.1)).caption
    'slope 1.0'
    """
    explorer = Explorer(figure, update, ranges)
    explorer.show()
    return explorer


def _control(name: str, choices: Any, start: Any) -> widgets.ValueWidget:
    options: dict[str, Any] = {"description": name.replace("_", " ")}
    if start is not inspect.Parameter.empty:
        options["value"] = start
    if isinstance(choices, bool):
        layout = {"width": "auto", "margin": "2px 24px 2px 2px"}
        return widgets.Checkbox(**{"value": choices, **options}, indent=False, layout=layout)
    options["style"] = {"description_width": "initial"}
    if isinstance(choices, tuple) and len(choices) == 3:
        low, high, step = choices
        options |= {"min": low, "max": high, "step": step, "layout": {"width": "350px"}}
        if all(isinstance(number, int) for number in choices):
            return widgets.IntSlider(**options)
        decimals = len(np.format_float_positional(step).partition(".")[2])
        return widgets.FloatSlider(**options, readout_format=f".{decimals}f")
    if not isinstance(choices, list | range) or not choices:
        raise TypeError(f"Give {name} as (low, high, step), a list of choices, True or False.")
    if isinstance(choices[0], str):
        options["style"]["button_width"] = "auto"
        return widgets.ToggleButtons(options=choices, layout={"width": "100%"}, **options)
    return widgets.SelectionSlider(options=list(choices), layout={"width": "350px"}, **options)


def _with_todays_variables(update: Update) -> Update:
    """Bind ``update``, and the notebook functions that it calls, to the variables as they are now.

    Later cells reuse names such as ``x`` and ``line``, which would break every earlier explorer.
    """
    if not inspect.isfunction(update):
        return update
    notebook, snapshot = update.__globals__, dict(update.__globals__)

    def rebound(old: FunctionType) -> FunctionType:
        new = FunctionType(old.__code__, snapshot, old.__name__, old.__defaults__, old.__closure__)
        new.__kwdefaults__ = old.__kwdefaults__
        return new

    for name, value in snapshot.items():
        if inspect.isfunction(value) and value.__globals__ is notebook:
            snapshot[name] = rebound(value)
    return rebound(update)
