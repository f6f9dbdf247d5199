"""Choosing how to read each column, or saying what would settle it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from helpers.tables import conventions, dates, missing, units
from helpers.tables.candidates import Column, Readings
from helpers.tables.cells import as_text
from helpers.tables.gap_codes import GapCodes
from helpers.tables.numbers import MARKS

_FEW_KINDS, _SMALL_SHARE = 3, 0.1  # more strays than both of these are not slips of the hand


@dataclass(frozen=True)
class Settings:
    """The caller's arguments, and the separator that the file turned out to have."""

    decimal: str | None
    dayfirst: bool | None
    missing: GapCodes | None
    text: Collection[str]
    separator: str | None


def convert(given: Sequence[Column], settings: Settings, notes: list[str]) -> pd.DataFrame:
    """The table, whose ``attrs["conventions"]`` are the arguments for another file like it."""
    columns, readings = [], {}
    for column in given:
        column = settings.missing.before_reading(column) if settings.missing else column
        column, readings[column.name] = _options(column, settings, notes)
        columns.append(column)
    evidence = conventions.gather(columns, readings, settings.separator)
    typed = [column for column in columns if readings[column.name]]
    gaps = {text for column in typed for text in column.texts[~column.filled]}
    values, chosen = {}, set()
    for column in columns:
        if options := readings[column.name]:
            chosen.add(choice := _choose(column, options, evidence, settings, notes))
            read = options[choice]
            read = settings.missing.after_reading(read) if settings.missing else read
            values[column.name] = _narrow(read)
        else:
            values[column.name] = _text(column, gaps, settings)
    notes += settings.missing.notes() if settings.missing else []
    table = pd.DataFrame(values)
    used = {"decimal": chosen & set(MARKS), "dayfirst": chosen & {True, False}}
    table.attrs["conventions"] = {name: one.pop() for name, one in used.items() if len(one) == 1}
    return table


def _options(column: Column, settings: Settings, notes: list[str]) -> tuple[Column, Readings]:
    """The ways to read a column, and the column itself without any unit that its cells carry."""
    if column.name in settings.text:
        return column, {}
    options = _readings(column)
    if settings.decimal == "." and conventions.may_hold_lists(options, column):
        notes.append(f'Kept {column.name!r} as text, because of its commas and decimal=".".')
        return column, {}
    if not options and (measured := units.without_unit(column)):
        bare, unit = measured
        if options := _readings(bare):
            notes.append(f"Read {column.name!r} as numbers, in the unit {unit!r}.")
            return bare, options
    return column, options


def _choose(
    column: Column,
    options: Readings,
    evidence: conventions.Evidence,
    settings: Settings,
    notes: list[str],
) -> Any:
    if settings.decimal is None and conventions.may_hold_lists(options, column):
        conventions.require_decimal_commas(column, evidence)
    if len(options) == 1:
        return next(iter(options))
    if "." in options:
        return settings.decimal or conventions.decimal(column, evidence, notes)
    if settings.dayfirst is not None:
        return settings.dayfirst
    return conventions.dayfirst(column, options, evidence, notes)


def _readings(column: Column) -> Readings:
    if not column.filled.any():
        words = column.where(lambda shape: shape and shape not in missing.CERTAIN | {"NA"})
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
        raise column.refusal(f"writes {kind}s in two ways: {one} and {other}")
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
    raise column.refusal(problem, remedies)


def _check_units(column: Column, values: np.ndarray) -> None:
    found = sorted({spelling.unit for spelling in column.spellings.values()} - {""})
    if not found:
        return
    usual = column.where_number(lambda s: s.unit == found[0])
    # 5 among dollars is 5 dollars, but 5 among percentages may be 5% or 500%.
    odd = column.where_number(lambda s: s.unit != found[0] and (s.unit or "%" in found))
    if (odd := odd & (values != 0)).any():
        raise column.refusal(f"mixes units: {column.cite(usual)} and {column.cite(odd)}")


def _check_zones(column: Column) -> None:
    zoned = column.where(lambda shape: (m := dates.spelling(shape)) and m.groupdict().get("zone"))
    if zoned.any() and (local := column.filled & ~zoned).any():
        problem = f"has a time zone for {column.cite(zoned)} but none for {column.cite(local)}"
        raise column.refusal(problem)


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
        return texts.mask((texts == "") | column.declared_missing)
    for marker in gaps & set(column.texts[~column.filled]):
        if missing.could_be_a_code(marker, set(cells)):
            raise ValueError(
                f"Column {column.name!r} has {column.cite(column.cells == marker)}, which could be "
                f"a category, though it marks gaps in other columns. Pass missing={[marker]} if it "
                "is a gap here too, or missing=[] if it is a category."
            )
    return texts.mask(texts.isin({"", *missing.CERTAIN, *gaps}))
