"""One column of cells, and the ways in which it could be read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from helpers.tables import dates, missing, numbers
from helpers.tables.cells import Shapes, quote, shapes_of

# A column's possible values, by the `decimal` or `dayfirst` that gives them. Empty means text.
Readings = dict[Any, np.ndarray]

_EXACT_DIGITS = 15  # a float holds every whole number of this length


@dataclass
class Column:
    """``rows`` holds each cell's row number in the file."""

    name: str
    cells: np.ndarray
    rows: np.ndarray
    declared_missing: np.ndarray | np.bool_ = np.False_  # which cells the caller says are gaps

    @cached_property
    def stored(self) -> np.ndarray:
        """Which cells a workbook holds as numbers. These need no parsing."""
        if pd.api.types.infer_dtype(self.cells) == "string":
            return np.zeros(len(self.cells), dtype=bool)
        return np.array([not isinstance(cell, str) for cell in self.cells.tolist()], dtype=bool)

    @cached_property
    def texts(self) -> np.ndarray:
        """The cells that are left to parse, with the others blank."""
        return np.where(self.stored | self.declared_missing, "", self.cells)

    @cached_property
    def shapes(self) -> Shapes:
        return shapes_of(self.texts)

    @cached_property
    def filled(self) -> np.ndarray:
        """Which cells hold more than a mark for a missing value."""
        return ~self.where(missing.is_marker) | (self.stored & ~self.declared_missing)

    @cached_property
    def spellings(self) -> dict[str, numbers.Spelling]:
        """The shapes that are numbers."""
        return {shape: s for shape in self.shapes.distinct if (s := numbers.spelling(shape))}

    def where(self, test: Callable[[str], object]) -> np.ndarray:
        """Which cells have a shape that passes a test."""
        passed = [bool(test(shape)) for shape in self.shapes.distinct]
        return np.array(passed, dtype=bool)[self.shapes.codes]

    def where_number(self, test: Callable[[numbers.Spelling], object]) -> np.ndarray:
        return self.where(lambda shape: shape in self.spellings and test(self.spellings[shape]))

    def cite(self, chosen: np.ndarray) -> str:
        """The first of the chosen cells, and its place, for an error message."""
        return f"{quote(self.cells[chosen.argmax()])} in row {self.rows[chosen.argmax()]}"

    def refusal(self, problem: str, remedies: Sequence[str] = ()) -> ValueError:
        ways = ", or ".join([*remedies, f"text={[self.name]} to keep the column as text"])
        return ValueError(f"Column {self.name!r} {problem}. Correct the file, or pass {ways}.")

    def as_numbers(self, mark: str) -> np.ndarray:
        spellings = [self.spellings.get(shape) for shape in self.shapes.distinct]
        result = numbers.values(self.texts, self.shapes.codes, spellings, mark)
        kept = self.stored & self.filled
        result[kept] = self.cells[kept]
        return result

    def as_dates(self, dayfirst: bool) -> np.ndarray:
        return dates.values(self.texts, self.shapes, dayfirst)

    def plain_numbers(self) -> np.ndarray:
        """The cells that can be only one number, with NaN for the rest."""
        unclear = self.where_number(lambda s: s.is_ambiguous or s.is_code)
        return np.where(unclear, np.nan, np.fmax(*map(self.as_numbers, numbers.MARKS)))

    def number_readings(self) -> Readings:
        """The values under each decimal mark that might fit, or under None if it is no matter."""
        spellings = self.spellings.values()
        if not spellings and not self.stored.any():
            return {}
        required = {s.marks[0] for s in spellings if len(s.marks) == 1}
        if not required and not any(s.is_ambiguous for s in spellings):
            return {None: self.as_numbers(".")}
        return {mark: self.as_numbers(mark) for mark in sorted(required) or numbers.MARKS}

    def date_readings(self) -> Readings:
        """The values with the day first and second, or under None if it is no matter."""
        if not self.where(dates.spelling).any():
            return {}
        first, second = self.as_dates(True), self.as_dates(False)
        same = np.array_equal(first, second, equal_nan=True)
        return {None: first} if same else {True: first, False: second}

    def holds_codes(self) -> bool:
        """Whether reading it as numbers would lose leading zeros, or the end of an identifier."""
        spellings = self.spellings.values()
        whole = all(s.is_whole for s in spellings)
        too_long = whole and any(len(s.digits) > _EXACT_DIGITS for s in spellings)
        return too_long or any(s.is_code for s in spellings)
