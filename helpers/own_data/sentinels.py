"""Finding numbers such as -9999, which stand for "no reading" and not for themselves."""

import re

import numpy as np
import pandas as pd

_NINES = re.compile(r"-?9+[6-9](\.9+)?")


def gap_codes(column: pd.Series) -> list[float]:
    """Runs of nines that lie far from the rest of a column.

    Examples
    --------
    >>> gap_codes(pd.Series([21.5, 30.1, -9999, 25.0])), gap_codes(pd.Series([5, 99, 70, 40]))
    ([-9999.0], [])
    """
    values = _distinct(column)
    nines = [value for value in {*values[:3], *values[-3:]} if _NINES.fullmatch(f"{value:.12g}")]
    rest = values[~np.isin(values, nines)]
    if len(rest) < 2:
        return []
    codes = []
    for value in sorted(nines):
        far = 1 if (column == value).sum() > 1 else 3  # a lone 999 may well be a price
        if value < 0 <= rest[0] or _distance(value, rest) > far:
            codes.append(float(value))
    return codes


def possible_code(column: pd.Series) -> float | None:
    """A value that recurs far from all the others, or is their only negative one."""
    values = _distinct(column)
    if len(values) < 10:
        return None
    for value, rest in [(values[0], values[1:]), (values[-1], values[:-1])]:
        is_apart = (value != 1 and _distance(value, rest) > 1) or (value == -1 and rest[0] > 0)
        if is_apart and 2 <= (column == value).sum() < len(column) / 2:
            return float(value)
    return None


def _distinct(column: pd.Series) -> np.ndarray:
    if column.dtype.kind not in "iuf":
        return np.array([])
    return np.unique(column[np.isfinite(column)].to_numpy(float))


def _distance(value: float, rest: np.ndarray) -> float:
    """How far a value lies outside some sorted others, in multiples of their range."""
    return float(max(rest[0] - value, value - rest[-1]) / (rest[-1] - rest[0]))
