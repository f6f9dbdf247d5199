"""The decimal mark and the order of day and month, for a column that allows two readings.

Another column settles the matter only with a value that can be nothing else. ``2,4`` may be two
ticked boxes and ``2.4`` a version, so such a value can raise a question, but never answer one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from helpers.tables import dates
from helpers.tables.candidates import Column, Readings
from helpers.tables.numbers import MARKS


@dataclass(frozen=True)
class Evidence:
    """``hinted`` holds each choice that some column needs, and ``proofs`` a cell that proves it."""

    hinted: set[Any]
    proofs: dict[Any, str]
    separator: str | None


def gather(
    columns: Sequence[Column], readings: Mapping[str, Readings], separator: str | None
) -> Evidence:
    evidence = Evidence(set(), {}, separator)
    for column in columns:
        if len(options := readings[column.name]) != 1 or None in options:
            continue
        (choice,) = options
        evidence.hinted.add(choice)
        if choice in MARKS:
            proving = column.where_number(lambda s: s.proves_its_mark)
        else:
            proving = column.where(dates.has_full_year)
        if proving.any():
            evidence.proofs.setdefault(choice, f"{column.cite(proving)} of {column.name!r}")
    return evidence


def may_hold_lists(options: Readings, column: Column) -> bool:
    """Whether a column's decimal commas could as well stand between the items of a list."""
    return set(options) == {","} and not any(s.proves_its_mark for s in column.spellings.values())


def require_decimal_commas(column: Column, evidence: Evidence) -> None:
    """Ask about a column that `may_hold_lists`, if the rest of the file looks like points."""
    if "," not in evidence.proofs and (evidence.separator == "," or "." in evidence.hinted):
        cell = column.cite(column.where_number(lambda s: s.marks == (",",)))
        raise ValueError(
            f"Column {column.name!r} has {cell}, which could be a number or a list. Pass "
            f'decimal="," if it is a number, or text={[column.name]} to keep the column as text.'
        )


def decimal(column: Column, evidence: Evidence, notes: list[str]) -> str:
    spellings, marks = column.spellings.values(), evidence.hinted & set(MARKS)
    cell = column.cite(column.where_number(lambda s: s.is_ambiguous))
    # Commas between cells, dollars and pounds all go with a decimal point. But 1.200 beside 950
    # looks too much like thousands to rely on that.
    usual = evidence.separator == "," or any(s.unit in ("$", "£") for s in spellings)
    beside_whole = any(s.is_whole for s in spellings) and any("." in s.digits for s in spellings)
    if usual and not beside_whole and "," not in marks:
        return "."
    mark = next(iter(marks)) if len(marks) == 1 else None
    if mark in evidence.proofs and not (usual and mark == ","):
        notes.append(_borrowed(column, cell, f'decimal="{mark}"', evidence.proofs[mark]))
        return str(mark)
    raise ValueError(
        f"Column {column.name!r} has {cell}, where the mark could separate thousands or decimals. "
        'Pass decimal="." if this file writes one and a half as 1.5, or decimal="," if it '
        "writes 1,5."
    )


def dayfirst(column: Column, options: Readings, evidence: Evidence, notes: list[str]) -> bool:
    cell = column.cite(column.filled & (options[True] != options[False]))
    orders = evidence.hinted & {True, False}
    order = next(iter(orders)) if len(orders) == 1 else None
    if order in evidence.proofs:
        notes.append(_borrowed(column, cell, f"dayfirst={order}", evidence.proofs[order]))
        return bool(order)
    raise ValueError(
        f"Column {column.name!r} has {cell}, where the day could come first or second. "
        "Pass dayfirst=True for day, month, year, or dayfirst=False for month, day, year."
    )


def _borrowed(column: Column, cell: str, argument: str, proof: str) -> str:
    return f"Read {cell} of {column.name!r} with {argument}, going by {proof}."
