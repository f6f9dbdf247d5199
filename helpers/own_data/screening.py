"""Sorting a table's columns into predictors and columns to set aside."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from helpers.own_data.kinds import emptiness, is_quantity, labelling, stray_text
from helpers.own_data.leaks import FEWEST_ROWS, Reasons, find_counters, find_leaks
from helpers.own_data.settings import Names, SettingError, columns_named
from helpers.own_data.text import listed


@dataclass(frozen=True)
class Screened:
    """What ``screen`` found.

    Attributes
    ----------
    rows
        The rows that have a target, with all their columns.
    numbers, categories
        The names of the predictors. Dates count as numbers.
    set_aside, doubts
        The reason for each column left out, and for each that deserves a second look.
    rows_without_target
        How many rows were left out.
    """

    rows: pd.DataFrame
    numbers: list[str]
    categories: list[str]
    set_aside: Reasons
    doubts: Reasons
    rows_without_target: int

    def __repr__(self) -> str:
        lines = [f"Using {len(self.rows):,} rows."]
        for kind, names in [("Numbers", self.numbers), ("Categories", self.categories)]:
            lines += [f"{kind} ({len(names)}): {listed(names)}"] if names else []
        aside = by_reason(self.set_aside)
        if self.rows_without_target:
            aside.insert(0, f"  {self.rows_without_target:,} of the rows: the target is missing")
        lines += ["", "Set aside:", *(aside or ["  nothing"])]
        if self.doubts:
            lines += ["", "Kept, but check:", *by_reason(self.doubts)]
        return "\n".join(lines)


def joined(first: Reasons, second: Reasons) -> Reasons:
    """Two sets of reasons as one, in which a column that is in both keeps both."""
    both = {name: f"{first[name]}. Also, {second[name]}" for name in first if name in second}
    return first | second | both


def by_reason(reasons: Reasons) -> list[str]:
    names: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        names.setdefault(reason, []).append(name)
    return [f"  {listed(alike)}: {reason}" for reason, alike in names.items()]


def screen(
    table: pd.DataFrame,
    target: str,
    *,
    drop: Names = None,
    keep: Names = None,
    categories: Names = None,
    group: Names = None,
    time: str | None = None,
) -> Screened:
    """Sort a table's columns into predictors and columns to set aside, with reasons.

    The keywords are lesson 19's settings. A name that is not in the table, or a target that cannot
    be modelled, raises a ValueError that gives the choices.

    Examples
    --------
    >>> from helpers import load
    >>> list(screen(load("wage"), "wage").set_aside)
    ['region', 'logwage']
    """
    check_target(table, target)
    drop, keep = columns_named(table, "DROP", drop), columns_named(table, "KEEP", keep)
    codes, groups = (
        columns_named(table, "CATEGORIES", categories),
        columns_named(table, "GROUP", group),
    )
    times = columns_named(table, "TIME", time)
    rows = _rows_with_target(table, target)
    _check_folds(rows, groups, times)

    aside: Reasons = dict.fromkeys(drop, "listed in DROP")
    if len(groups) == 1 and not times and groups[0] not in keep:
        aside.setdefault(groups[0], "it is the GROUP, and a new group will have a new value")
    trusted = {*keep, *times}
    used = [name for name in rows if name != target and name not in aside]
    for name in used:
        reason = emptiness(rows[name])
        if not reason and name not in {*trusted, *codes}:
            reason = labelling(rows[name])
        if reason:
            aside[name] = reason
    used = [name for name in used if name not in aside]
    numbers = [name for name in used if name not in codes and is_quantity(rows[name])]

    doubts: Reasons = {}
    suspects = [name for name in used if name not in trusted]
    for search in (find_counters, find_leaks):
        left = rows[[name for name in used if name not in aside]]
        out, doubtful = search(left, rows[target].astype(float), numbers, suspects)
        aside |= out
        doubts = joined(doubts, doubtful)
    used = [name for name in used if name not in aside]
    if not used:
        why = "".join(f"\n{line}" for line in by_reason(aside))
        raise SettingError(f"No column is left to predict from. Add one, or name one in KEEP.{why}")

    doubts = {name: why for name, why in doubts.items() if name in used}
    for name in used:
        if name not in trusted and (reason := stray_text(rows[name])):
            doubts[name] = reason
    if rows[target].nunique() == 2:
        doubts[target] = "it has only two values, so a classifier would suit it better"
    if not groups and (repeats := rows.duplicated().sum()) > len(rows) / 20:
        doubts["(whole rows)"] = f"{repeats:,} repeat another; if by mistake, remove the copies"
    numbers = [name for name in used if name in numbers]
    words = [name for name in used if name not in numbers]
    return Screened(rows, numbers, words, aside, doubts, len(table) - len(rows))


def check_target(table: pd.DataFrame, target: str) -> None:
    """Stop unless the target is one column of numbers."""
    if not isinstance(target, str):
        raise SettingError(f"TARGET must be one column's name, in quotation marks, not {target!r}.")
    columns_named(table, "TARGET", target)
    column = table[target]
    if column.dtype.kind not in "biuf" and column.notna().any():
        examples = listed(column.dropna().astype(str).unique()[:3])
        kind = "dates" if column.dtype.kind == "M" else "text"
        problem = stray_text(column) or f"it holds {kind}, such as {examples}"
        choices = listed(name for name in table if table[name].dtype.kind in "biuf")
        advice = f"Columns of numbers: {choices}." if choices else "No column holds only numbers."
        raise SettingError(
            f"TARGET {target!r} must be a column of numbers, but {problem}. {advice}"
        )


def _rows_with_target(table: pd.DataFrame, target: str) -> pd.DataFrame:
    rows = table[np.isfinite(table[target].astype(float))]
    if len(rows) < FEWEST_ROWS:
        raise SettingError(
            f"TARGET {target!r} has a value in only {len(rows)} of the rows. "
            f"Testing a model takes at least {FEWEST_ROWS}."
        )
    if emptiness(rows[target]):
        raise SettingError(f"TARGET {target!r} is constant, so there is nothing to predict.")
    return rows


def _check_folds(rows: pd.DataFrame, groups: list[str], times: list[str]) -> None:
    for name in times:
        choices = [n for n in rows if rows[n].dtype.kind in "iufM" and rows[n].nunique() > 2]
        if name not in choices:
            raise SettingError(
                f"TIME {name!r} must hold dates or numbers, with at least 3 different values. "
                f"Choose from: {listed(choices)}."
            )
    if groups and not times:
        check_groups(rows, groups)


def check_groups(rows: pd.DataFrame, groups: list[str]) -> None:
    """Stop if some columns make too few groups to hold any out."""
    if len(rows[groups].drop_duplicates()) < 3:
        raise SettingError(
            f"GROUP {listed(groups)} makes fewer than 3 groups, too few to test on. "
            "Choose another column, or set GROUP = None."
        )
