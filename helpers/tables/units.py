"""Measurements that carry their unit in every cell, such as ``97 m2``."""

import re
from dataclasses import replace

import pandas as pd

from helpers.tables.candidates import Column

# It fits both a cell and its shape, in which the 2 of m2 is a 9.
_MEASUREMENT = re.compile(
    r"^(?P<number>[-−+]?[.,]?\d(?:[\d.,'’ ]{0,30}\d)?) ?"
    r"(?P<unit>(?:[^\W\d_]|°)(?:[^\W\d_]|[°/. ^]|(?<=[mt^])[239]){0,15})?$"
)
_FEW_UNITS = 3  # more endings than this are streets or seats, and not units


def without_unit(column: Column) -> tuple[Column, str] | None:
    """The column's bare numbers and their one unit, or None if it does not hold measurements."""
    with_unit = column.where(lambda shape: (m := _MEASUREMENT.match(shape)) and m["unit"])
    if with_unit.sum() <= column.filled.sum() / 2:
        return None
    parts = pd.Series(column.texts, dtype=object).str.extract(_MEASUREMENT)
    matched = parts["number"].notna().to_numpy()
    units = parts["unit"].fillna("").str.replace(r"(?<=\w{3})s$", "", regex=True)  # rooms, room
    kinds = units[matched].unique()
    if len(kinds) == 1:
        bare = replace(column, cells=parts["number"].where(matched, column.cells).to_numpy())
        return bare, parts["unit"][matched].iloc[0]
    if 1 < len(kinds) <= _FEW_UNITS and parts["number"].nunique() > 2 * len(kinds):
        one, other = (column.cite(matched & (units == kind).to_numpy()) for kind in kinds[:2])
        raise column.refusal(f"mixes units: {one} and {other}")
    return None
