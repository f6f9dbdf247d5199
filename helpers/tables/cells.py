"""Cells, and their shapes.

A cell's shape is its text with every digit but a leading zero turned into 9: ``$1,250.00`` has the
shape ``$9,999.99``. A long column has few shapes, so the slow work is done once for each of them.
"""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd

# Text without surrounding spaces, or a number that a workbook stores as a number.
Cell = str | float
Row = list[Cell]

_LEADING_ZERO = re.compile(rb"0(?<![0-9.,]0)")
_NINES = bytes.maketrans(b"012345678\xff", b"9999999990")  # UTF-8 never uses the byte 0xff


@dataclass(frozen=True)
class Shapes:
    """Cell ``i`` has the shape ``distinct[codes[i]]``."""

    distinct: list[str]
    codes: np.ndarray


def shapes_of(texts: np.ndarray) -> Shapes:
    if not len(texts):
        return Shapes([], np.empty(0, dtype=int))
    joined = _LEADING_ZERO.sub(b"\xff", "\0".join(texts.tolist()).encode())
    every = joined.translate(_NINES).decode().split("\0")
    codes, distinct = pd.factorize(np.array(every, dtype=object))
    return Shapes(distinct.tolist(), codes)


def tidy(text: str) -> str:
    """Make text that looks the same be the same: one kind of space, one way to write an accent."""
    text = unicodedata.normalize("NFC", text)
    for space in "\u00a0\u2007\u2009\u202f":
        text = text.replace(space, " ")
    return text.replace("\u200b", "").replace("\ufeff", "")


def as_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


def quote(cell: Cell) -> str:
    """A cell as an error message shows it."""
    text = as_text(cell)
    return repr(text if len(text) <= 60 else f"{text[:60]}...")
