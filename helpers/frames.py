"""Turning a changing figure into pictures quickly, by redrawing only what moves."""

from base64 import b64encode
from io import BytesIO
from typing import Any
from weakref import WeakKeyDictionary

import matplotlib.pyplot as plt
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from matplotlib.spines import Spine
from PIL import Image, ImageDraw, ImageFont, ImageOps

DENSITY = 2  # pixels drawn for each of the page's, so that a dense screen shows them sharp
_page_dpi: WeakKeyDictionary[Figure, float] = WeakKeyDictionary()  # a figure may be explored twice


class Frames:
    """A figure whose still parts are drawn once and kept as a background.

    Matplotlib marks an artist as stale when it is changed, which is how we learn what moves.
    Moving parts are drawn over still ones, whatever their zorder.
    """

    def __init__(self, figure: Figure) -> None:
        plt.close(figure)  # callbacks run on another thread, where pyplot is not safe
        self.figure = figure
        self._canvas = FigureCanvasAgg(figure)
        figure.set_dpi(DENSITY * _page_dpi.setdefault(figure, figure.dpi))
        self.width = round(figure.bbox.width / DENSITY)
        self._background: Any = None
        self._scene: object = None
        self._settle()

    def draw(self) -> Image.Image:
        """A picture of the figure as it is now. The next one is drawn over it."""
        changed = [artist for artist in self._artists(moving=False) if artist.stale]
        for artist in changed:
            artist.set_animated(not isinstance(artist, Axis | Spine))
        if changed or self._scene != self._describe_scene():
            self._draw_background()
        self._canvas.restore_region(self._background)
        for artist in sorted(self._artists(moving=True), key=Artist.get_zorder):
            self.figure.draw_artist(artist)
        pixels: Any = self._canvas.buffer_rgba()
        return Image.frombuffer(
            "RGBX", self._canvas.get_width_height(), pixels, "raw", "RGBX", 0, 1
        )

    def _artists(self, moving: bool) -> list[Artist]:
        children = (child for axes in self.figure.axes for child in axes.get_children())
        return [
            child for child in [*children, *self.figure.texts] if child.get_animated() == moving
        ]

    def _describe_scene(self) -> object:
        return self._artists(moving=False), [axes.viewLim.bounds for axes in self.figure.axes]

    def _settle(self) -> None:
        for artist in self._artists(moving=False):
            artist.stale = False

    def _draw_background(self) -> None:
        self._canvas.draw()
        self.figure.set_layout_engine("none")  # or the axes would shift from frame to frame
        self._background = self._canvas.copy_from_bbox(self.figure.bbox)
        self._scene = self._describe_scene()
        self._settle()


def captioned(picture: Image.Image, caption: str) -> Image.Image:
    """A picture at the page's own density, under a caption, for storing in a notebook."""
    font = ImageFont.truetype(
        str(findfont("DejaVu Sans")), 15, layout_engine=ImageFont.Layout.BASIC
    )
    room = 20 * len(caption.splitlines())
    still = ImageOps.expand(picture.reduce(DENSITY).convert("RGB"), (0, room, 0, 0), "white")
    ImageDraw.Draw(still).text((6, 2), caption, font=font, fill="black")
    return still


def encode(picture: Image.Image, format: str) -> str:
    """A picture in base 64, as "png", or as "jpeg", which is far quicker to make."""
    buffer = BytesIO()
    picture.save(buffer, format, quality=85)
    return b64encode(buffer.getvalue()).decode()
