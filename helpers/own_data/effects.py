"""Values at which to question a model, column by column."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from helpers.own_data.columns import as_numbers


def usual_values(column: pd.Series, is_number: bool, most: int = 21, levels: int = 12) -> pd.Series:
    """Values worth trying in a column, as the index, with the share of rows that each stands for.

    Categories give their commonest ``levels``. Numbers span all but the outer 1% at each end.
    """
    if not is_number:
        return column.value_counts(normalize=True, dropna=False).head(levels)
    values = column[~np.isnan(as_numbers(column.to_frame())[:, 0])].sort_values()
    if values.nunique() > most:
        picks = values.iloc[np.round(np.linspace(0.01, 0.99, most) * (len(values) - 1)).astype(int)]
        values = picks if picks.nunique() > 1 else values.iloc[[0, len(values) // 2, -1]]
    return values.value_counts(normalize=True).sort_index()


def variations(row: pd.DataFrame, values: Mapping[str, pd.Index]) -> pd.DataFrame:
    """Copies of one row, in each of which a single column takes another of its ``values``."""
    trials = row.iloc[np.zeros(sum(map(len, values.values())), dtype=int)].reset_index(drop=True)
    start = 0
    for name, tried in values.items():
        column = trials[name].copy()
        column.iloc[start : start + len(tried)] = tried
        trials[name] = column
        start += len(tried)
    return trials


def extremes(curve: pd.Series, most: int = 12) -> pd.Series:
    """A category's predictions in rising order, without the middle ones if they are too many.

    Examples
    --------
    >>> list(extremes(pd.Series([3, 1, 2], index=["a", "b", "c"]), most=2).index)
    ['b', 'a']
    """
    ordered = curve.sort_values(kind="stable")
    return ordered if len(curve) <= most else ordered.iloc[np.r_[: most // 2, -(most // 2) : 0]]
