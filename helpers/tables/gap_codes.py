"""The caller's own marks for a gap, which match by value: -999 is also ``-999.0``."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from helpers.tables import missing
from helpers.tables.candidates import Column
from helpers.tables.cells import as_text


class GapCodes:
    """Finds the codes in a table, and remembers which of them it has met."""

    def __init__(self, given: Iterable[object]) -> None:
        cells = [str(code).strip() if isinstance(code, str) else _cell(code) for code in given]
        codes = Column("", np.array(cells, dtype=object), np.arange(len(cells)))
        self._texts = [as_text(cell) for cell in cells]
        self._numbers = codes.plain_numbers()
        first, second = (codes.as_dates(order) for order in (True, False))
        self._dates = np.where(first == second, first, np.datetime64("NaT"))
        self._met: set[str] = set()

    def before_reading(self, column: Column) -> Column:
        """Mark the cells that are a code however the column is read, so that they do not vote."""
        texts = np.array([as_text(cell) for cell in column.cells], dtype=object)
        found = self._among(texts, self._texts)
        if not np.isnan(self._numbers).all():
            found |= self._among(column.plain_numbers(), self._numbers)
        return replace(column, declared_missing=found)

    def after_reading(self, values: np.ndarray) -> np.ndarray:
        """Only now is it known whether ``9.999`` is 9999, and which day a date stands for."""
        codes, gap = (self._numbers, np.nan) if values.dtype == float else (self._dates, "NaT")
        return np.where(self._among(values, codes), np.array(gap, dtype=values.dtype), values)

    def notes(self) -> list[str]:
        unmet = [t for t in self._texts if t not in self._met and not missing.is_marker(t)]
        return [f"missing= names {text!r}, but no cell holds it." for text in unmet]

    def _among(self, values: np.ndarray, codes: Iterable[object]) -> np.ndarray:
        found = np.zeros(len(values), dtype=bool)
        for text, code in zip(self._texts, codes, strict=True):
            if (same := values == code).any():
                self._met.add(text)
                found |= same
        return found


def _cell(code: object) -> str | float:
    return float(code) if pd.api.types.is_number(code) else str(code)  # type: ignore[arg-type]
