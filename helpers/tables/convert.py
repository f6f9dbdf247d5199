"""Choosing how to read each column, or saying what would settle it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from helpers.tables import dates, markers
from helpers.tables.cells import as_text
from helpers.tables.column import Column

# A column's possible values, by the `decimal` or `dayfirst` that gives them. Empty means text.
Readings = dict[Any, np.ndarray]

_FEW_KINDS, _SMALL_SHARE = 3, 0.1  # more strays than both of these are not slips of the hand


@dataclass(frozen=True)
class Settings:
    """The caller's arguments, and the separator that the file turned out to have."""

    decimal: str | None
    dayfirst: bool | None
    missing: Collection[str] | None
    text: Collection[str]
    separator: str | None


def convert(columns: Sequence[Column], settings: Settings) -> pd.DataFrame:
    readings = {c.name: {} if c.name in settings.text else _readings(c) for c in columns}
    # A file comes from one place, so a column that can be read only one way speaks for the rest.
    proven = {choice for options in readings.values() if len(options) == 1 for choice in options}
    typed = [column for column in columns if readings[column.name]]
    gaps = {text for column in typed for text in column.texts[~column.filled]}
    table = {}
    for column in columns:
        options = readings[column.name]
        if not options:
            table[column.name] = _text(column, gaps, settings)
        elif len(options) == 1:
            table[column.name] = _narrow(*options.values())
        elif "." in options:
            table[column.name] = _narrow(options[_decimal(column, proven, settings)])
        else:
            table[column.name] = options[_dayfirst(column, options, proven, settings)]
    return pd.DataFrame(table)


def _readings(column: Column) -> Readings:
    if not column.filled.any():
        words = column.where(lambda shape: shape and shape not in markers.CERTAIN | {"NA"})
        return {} if words.any() else {None: np.full(len(column.cells), np.nan)}
    if column.holds_codes():
        return {}
    if options := _complete(column, column.number_readings(), "number"):
        _check_units(column, next(iter(options.values())))
        return options
    if options := _complete(column, column.date_readings(), "date"):
        _check_zones(column)
    return options


def _complete(column: Column, options: Readings, kind: str) -> Readings:
    """The readings that account for every cell. One that nearly does has met a typing slip."""
    if not options:
        return {}
    failed = {choice: pd.isna(values) & column.filled for choice, values in options.items()}
    if complete := {choice: options[choice] for choice in options if not failed[choice].any()}:
        return complete
    hopeless = np.logical_and.reduce(list(failed.values()))
    if not hopeless.any():
        one, other = map(column.cite, failed.values())
        raise _refusal(column, f"writes {kind}s in two ways: {one} and {other}")
    share, kinds = hopeless.sum() / column.filled.sum(), set(column.cells[hopeless])
    if share > 0.5 or (share > _SMALL_SHARE and len(kinds) > _FEW_KINDS):
        return {}
    first = hopeless.argmax()
    row = column.rows[first]
    remedies = [
        f"missing={[as_text(column.cells[first])[:200]]} if it marks a gap",
        f"skip_rows=[{row}] to leave the row out",
    ]
    if not (column.filled & ~hopeless)[:first].any():
        remedies.append(f"header_row={row} if that row names the columns")
    problem = f"holds {kind}s, but {column.cite(hopeless)} is not one"
    raise _refusal(column, problem, remedies)


def _refusal(column: Column, problem: str, remedies: Sequence[str] = ()) -> ValueError:
    ways = ", or ".join([*remedies, f"text={[column.name]} to keep the column as text"])
    return ValueError(f"Column {column.name!r} {problem}. Correct the file, or pass {ways}.")


def _check_units(column: Column, values: np.ndarray) -> None:
    units = sorted({spelling.unit for spelling in column.spellings.values()} - {""})
    if not units:
        return
    usual = column.where_number(lambda s: s.unit == units[0])
    # 5 among dollars is 5 dollars, but 5 among percentages may be 5% or 500%.
    odd = column.where_number(lambda s: s.unit != units[0] and (s.unit or "%" in units))
    if (odd := odd & (values != 0)).any():
        raise _refusal(column, f"mixes units: {column.cite(usual)} and {column.cite(odd)}")


def _check_zones(column: Column) -> None:
    zoned = column.where(lambda shape: (m := dates.spelling(shape)) and m.groupdict().get("zone"))
    if zoned.any() and (local := column.filled & ~zoned).any():
        problem = f"has a time zone for {column.cite(zoned)} but none for {column.cite(local)}"
        raise _refusal(column, problem)


def _decimal(column: Column, proven: set[Any], settings: Settings) -> str:
    if settings.decimal:
        return settings.decimal
    if len(marks := proven & {".", ","}) == 1:
        return str(marks.pop())
    spellings = column.spellings.values()
    # Commas between cells, dollars and pounds all go with a decimal point. But 1.200 beside 950
    # looks too much like thousands to rely on that.
    usual = settings.separator == "," or any(s.unit in ("$", "£") for s in spellings)
    beside_whole = any(s.is_whole for s in spellings) and any("." in s.digits for s in spellings)
    if usual and not marks and not beside_whole:
        return "."
    raise ValueError(
        f"Column {column.name!r} has {column.cite(column.where_number(lambda s: s.is_ambiguous))}, "
        'where the mark could separate thousands or decimals. Pass decimal="." if this file '
        'writes one and a half as 1.5, or decimal="," if it writes 1,5.'
    )


def _dayfirst(column: Column, options: Readings, proven: set[Any], settings: Settings) -> bool:
    if settings.dayfirst is not None:
        return settings.dayfirst
    if len(orders := proven & {True, False}) == 1:
        return bool(orders.pop())
    unclear = column.filled & (options[True] != options[False])
    raise ValueError(
        f"Column {column.name!r} has {column.cite(unclear)}, where the day could come first or "
        "second. Pass dayfirst=True for day, month, year, or dayfirst=False for month, day, year."
    )


def _narrow(values: np.ndarray) -> np.ndarray:
    """Whole numbers without gaps as integers."""
    if values.dtype == float and (np.abs(values) < 2**53).all() and (values % 1 == 0).all():
        return values.astype(np.int64)
    return values


def _text(column: Column, gaps: set[str], settings: Settings) -> pd.Series:
    """``gaps`` are the markers that this file uses among its numbers and dates."""
    cells = [as_text(cell) for cell in column.cells] if column.stored.any() else column.cells
    texts = pd.Series(cells, dtype="str")
    if settings.missing is not None:
        return texts.mask(texts.isin({"", *settings.missing}))
    for marker in gaps & set(column.texts[~column.filled]):
        if markers.could_be_a_code(marker, set(cells)):
            raise ValueError(
                f"Column {column.name!r} has {column.cite(column.cells == marker)}, which could be "
                f"a category, though it marks gaps in other columns. Pass missing={[marker]} if it "
                "is a gap here too, or missing=[] if it is a category."
            )
    return texts.mask(texts.isin({"", *markers.CERTAIN, *gaps}))
