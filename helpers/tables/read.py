"""The steps from a file to a DataFrame."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from helpers.tables import limits
from helpers.tables.candidates import Column
from helpers.tables.cells import Row
from helpers.tables.convert import Settings, convert
from helpers.tables.gap_codes import GapCodes
from helpers.tables.layout import find_table
from helpers.tables.totals import without_totals

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_table(
    path: str | PathLike[str],
    *,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    sheet: str | int | None = None,
    header_row: int | None = None,
    skip_rows: Iterable[int] | int | None = None,
    missing: Iterable[str | float] | str | float | None = None,
    text: Iterable[str] | str = (),
    separator: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV or xlsx file of up to 200 MB and 10 million cells.

    Most files need only ``path``. Where a file could mean two things, the error names the
    argument that settles it.

    Parameters
    ----------
    path
        The file.
    decimal
        ``"."`` or ``","``: the decimal mark, for a column such as ``1.200`` that allows both.
    dayfirst
        Whether ``01/02/2024`` is in February, for a column that allows both orders.
    sheet
        A workbook's sheet, by name or by position from 1.
    header_row
        The row that names the columns, counted from 1, or 0 if none does.
    skip_rows
        Rows to leave out, counted from 1. It replaces the search for totals and footnotes.
    missing
        Values that mark a gap, however they are written: -999 is also ``-999.0``. In text
        columns, only these and empty cells then do.
    text
        Columns to keep as text.
    separator
        The character between cells.
    encoding
        Such as ``"cp1250"``, for text that is not UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    DataFrame
        Numbers as ``int64`` or ``float64``, dates as ``datetime64`` and the rest as text. Its
        ``attrs["notes"]`` lists, in sentences, what was left out, filled in or assumed, and
        ``attrs["conventions"]`` holds the ``decimal`` and ``dayfirst`` that the file was read with.

    Raises
    ------
    ValueError
        If the file is ambiguous, damaged or too large.

    Examples
    --------
    >>> from helpers.paths import DATA
    >>> read_table(DATA / "penguins.csv").shape
    (344, 8)
    """
    _check_arguments(decimal, dayfirst, header_row, separator)
    skipped = None if skip_rows is None else [int(number) for number in _listed(skip_rows)]
    codes = None if missing is None else GapCodes(_listed(missing))
    notes: list[str] = []

    rows, separator = _rows(Path(path).expanduser(), sheet, separator, encoding, notes)
    grid = find_table(rows, header_row, skipped, notes)
    del rows
    if skipped is None:
        grid = without_totals(grid, notes)
    if unknown := [name for name in _listed(text) if name not in grid.names]:
        raise ValueError(f"text= names {unknown[0]!r}, but the columns are {grid.names}.")
    columns = [
        Column(name, cells, grid.rows) for name, cells in zip(grid.names, grid.cells.T, strict=True)
    ]
    table = convert(columns, Settings(decimal, dayfirst, codes, _listed(text), separator), notes)
    if len(columns) > 1 and (blank := table.isna().all(axis=1).to_numpy()).any():
        notes.append(f"Left out {blank.sum()} row(s) of gaps, from row {grid.rows[blank][0]}.")
        table = table[~blank].reset_index(drop=True)
    table.attrs["notes"] = notes
    return table


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _check_arguments(
    decimal: object, dayfirst: object, header_row: int | None, separator: str | None
) -> None:
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal= must be "." or ",", not {decimal!r}.')
    if dayfirst not in (None, True, False):
        raise ValueError(f"dayfirst= must be True or False, not {dayfirst!r}.")
    if header_row is not None and not isinstance(header_row, int):
        raise ValueError(f"header_row= must be a row's number, not {header_row!r}.")
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise ValueError(f'separator= must be one character, such as ";", not {separator!r}.')


def _rows(
    path: Path,
    sheet: str | int | None,
    separator: str | None,
    encoding: str | None,
    notes: list[str],
) -> tuple[list[Row], str | None]:
    if not path.is_file():
        nearby = [p.name for p in path.parent.glob("*") if p.is_file()]
        guess = "".join(
            f" Did you mean {name!r}?" for name in get_close_matches(path.name, nearby, 1)
        )
        raise FileNotFoundError(f"There is no file at {path.absolute()}.{guess}")
    limits.check_bytes(path.stat().st_size, "The file is")
    with path.open("rb") as file:
        signature = file.read(4)
    if not signature:
        raise ValueError("The file is empty.")
    if signature == _OLD_EXCEL:
        raise ValueError(
            "This is an old xls workbook, or has a password. Save it as plain xlsx or as CSV."
        )
    # The readers are imported here, so that a lesson that reads no file does not wait for them.
    if signature == _ZIP:
        from helpers.tables import workbook

        return workbook.rows_of(path, sheet, notes), None
    from helpers.tables import delimited

    return delimited.split(delimited.decode(path.read_bytes(), encoding, notes), separator)
