"""Turning a changing figure into pictures quickly, by redrawing only what moves."""

from io import BytesIO
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from matplotlib.spines import Spine
from PIL import Image, ImageDraw, ImageFont


class Frames:
    """A figure whose still parts are drawn once and kept as a background.

    Matplotlib marks an artist as stale when it is changed, which is how we learn what moves.
    Moving parts are drawn over still ones, whatever their zorder.
    """

    def __init__(self, figure: Figure) -> None:
        plt.close(figure)  # callbacks run on another thread, where pyplot is not safe
        self.figure = figure
        self._canvas = FigureCanvasAgg(figure)
        size = 11 * figure.dpi / 72
        self._font = ImageFont.truetype(
            str(findfont("DejaVu Sans")), size, layout_engine=ImageFont.Layout.BASIC
        )
        self._background: Any = None
        self._scene: object = None
        self._settle()

    def draw(self, caption: str) -> Image.Image:
        """A picture of the figure as it is now, under a caption."""
        changed = [artist for artist in self._artists(moving=False) if artist.stale]
        for artist in changed:
            artist.set_animated(not isinstance(artist, Axis | Spine))
        if changed or self._scene != self._describe_scene():
            self._draw_background(caption)
        self._canvas.restore_region(self._background)
        for artist in sorted(self._artists(moving=True), key=Artist.get_zorder):
            self.figure.draw_artist(artist)
        picture = Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")
        # Pillow writes a line of text in a fifteenth of the time that matplotlib takes.
        ImageDraw.Draw(picture).text((6, 3), caption, font=self._font, fill="black")
        return picture

    def _artists(self, moving: bool) -> list[Artist]:
        children = (child for axes in self.figure.axes for child in axes.get_children())
        return [child for child in children if child.get_animated() == moving]

    def _describe_scene(self) -> object:
        return self._artists(moving=False), [axes.viewLim.bounds for axes in self.figure.axes]

    def _settle(self) -> None:
        for artist in self._artists(moving=False):
            artist.stale = False

    def _draw_background(self, caption: str) -> None:
        self.figure.suptitle(caption, alpha=0, parse_math=False)  # unseen, to reserve the room
        self._canvas.draw()
        self.figure.set_layout_engine("none")  # or the axes would shift from frame to frame
        self._background = self._canvas.copy_from_bbox(self.figure.bbox)
        self._scene = self._describe_scene()
        self._settle()


def encode(picture: Image.Image, format: str) -> bytes:
    """A picture as "png", or as "jpeg", which is five times quicker to make."""
    buffer = BytesIO()
    picture.save(buffer, format, quality=92, subsampling=0)  # thin coloured lines stay sharp
    return buffer.getvalue()
