"""Names and values, made short and fit to show."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.font_manager import FontProperties, findfont, get_font


def listed(names: Iterable[object], most: int = 40) -> str:
    shown = [repr(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if shown[most:] else "")


def label(value: Any, width: int = 24) -> str:
    """A name, date or number as short text that a figure can draw.

    Examples
    --------
    >>> label(13495.2), label(0.123456), label(1990), label("a very long name indeed", 12)
    ('13495', '0.1235', '1990', 'a very…ndeed')
    """
    if pd.isna(value):
        return "(missing)"
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, float | np.floating):
        return f"{value:z.0f}" if 1000 <= abs(float(value)) < 1e13 else f"{value:z.4g}"
    font = get_font(findfont(FontProperties()))
    letters = " ".join(str(value).split())
    text = "".join(c if font.get_char_index(ord(c)) else f"\\u{ord(c):04x}" for c in letters)
    return text if len(text) <= width else f"{text[: width // 2]}…{text[-((width - 1) // 2) :]}"
