"""Columns in the form that scikit-learn wants."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from helpers.own_data.text import listed


def as_numbers(columns: pd.DataFrame) -> np.ndarray:
    """Columns as floats: dates become days since 1970, and an infinity counts as missing."""
    if any(dtype.kind in "MO" for dtype in columns.dtypes):
        values = np.column_stack([_days_or_numbers(column) for _, column in columns.items()])
    else:
        values = columns.to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def _days_or_numbers(column: pd.Series) -> np.ndarray:
    if column.dtype.kind == "O":  # typed by hand, or read from a file with a stray word in it
        try:
            column = pd.to_numeric(column)
        except (ValueError, TypeError):
            dates = pd.to_datetime(column, format="ISO8601", errors="coerce")
            if stray := list(column[dates.isna() & column.notna()].unique()):
                message = f"{column.name!r} should hold numbers or dates, not {listed(stray, 3)}."
                raise ValueError(message) from None
            column = dates
    if column.dtype.kind != "M":
        return column.to_numpy(float, na_value=np.nan)
    local = column.array.tz_localize(None).to_numpy()
    return (local - np.datetime64(0, "s")) / np.timedelta64(1, "D")


def as_dates(column: pd.Series) -> pd.Series:
    """A column of dates, some perhaps typed by hand, as real dates."""
    if column.dtype.kind == "M":
        return column
    return pd.to_datetime(as_numbers(column.to_frame())[:, 0], unit="D").to_series(column.index)


def numbered(columns: pd.DataFrame) -> np.ndarray:
    """A number for each row, from 0, which rows share if they agree in every column."""
    return columns.groupby(list(columns), dropna=False, sort=False).ngroup().to_numpy()


def as_text(columns: pd.DataFrame) -> np.ndarray:
    """Columns as text, in which 3 and 3.0 are one category and a gap is another."""
    result = np.empty(columns.shape, dtype=object)
    for position, (_, column) in enumerate(columns.items()):
        codes, levels = pd.factorize(column)
        names = [str(level).removesuffix(".0") for level in levels]
        result[:, position] = np.array([*names, "(missing)"], dtype=object)[codes]
    return result


def keys(rows: pd.DataFrame, names: list[str]) -> pd.Index:
    """Each row's values in some columns, as one text that can be compared between tables."""
    return pd.Index(["\t".join(values) for values in as_text(rows.reindex(columns=names))])


def cycles(columns: pd.DataFrame) -> list[tuple[str, str]]:
    """Pairs of a date column and a part of it, such as "month", that repeats enough to learn."""
    found = []
    for name in columns:
        if columns[name].dtype.kind == "M":
            dates = columns[name].dropna()
            span = (dates.max() - dates.min()).days
            for part, days in [("month", 700), ("day_of_week", 27), ("hour", 3)]:
                levels = getattr(dates.dt, part).nunique()
                # The weekday of the first of each month is an accident of the calendar.
                sparse = part == "day_of_week" and span > 14 * dates.nunique()
                if span >= days and 1 < levels <= len(dates) / 4 and not sparse:
                    found.append((name, part))
    return found


def as_calendar(columns: pd.DataFrame, cycles: Sequence[tuple[str, str]]) -> np.ndarray:
    """The parts of dates that ``cycles`` found, as text."""
    parts = [getattr(pd.DatetimeIndex(columns[name]), part) for name, part in cycles]
    return as_text(pd.DataFrame(np.column_stack(parts)))


def unfamiliar(new: pd.DataFrame, seen: pd.DataFrame, numbers: list[str]) -> pd.Series:
    """For each new row, the columns whose value is of a kind that ``seen`` never had."""
    notes = pd.Series("", index=new.index)
    for name in seen:
        if name in numbers:
            values, known = as_numbers(new[[name]])[:, 0], pd.Series(as_numbers(seen[[name]])[:, 0])
            odd = (values < known.min()) | (values > known.max())
            odd |= np.isnan(values) & (not known.hasnans)
        else:
            odd = ~pd.Index(as_text(new[[name]])[:, 0]).isin(as_text(seen[[name]])[:, 0])
        if odd.any():
            notes[odd] += f"{name}; "
    return notes.str.removesuffix("; ")
