"""What kind of thing one column holds, going by its name and its values."""

import re

import numpy as np
import pandas as pd

from helpers.own_data.text import listed

SEARCHED_ROWS = 5000  # an identity that holds in this many rows is no accident
CODE_WORDS = {"id", "code", "zip", "zipcode", "postcode", "sku"}
SERIAL_WORDS = CODE_WORDS | {"key", "no", "nr", "num", "number", "ref", "serial"}
ROW_NAMES = {"index", "idx", "row", "rowid", "rownames", "unnamed", "record", "obs", "case"}
ROW_NAMES |= {"column", "n", "i", "line", "rank", "order", "seq"}  # "column_1" had no name
TIME_WORDS = {"t", "time", "timestamp", "date", "year", "quarter", "month", "week", "day", "hour"}


def words_in(name: object) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower())


def is_whole(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" and bool((column.dropna() % 1 == 0).all())


def is_time(column: pd.Series) -> bool:
    words = {word.removesuffix("s") for word in words_in(column.name)}
    return column.dtype.kind == "M" or bool(words & TIME_WORDS)


def is_quantity(column: pd.Series) -> bool:
    """False for text, and for whole numbers with a name such as ``store_id``."""
    is_code = CODE_WORDS & set(words_in(column.name)[-1:]) and not is_time(column)
    if is_code and is_whole(column) and column.nunique() < 0.9 * column.count():
        return False
    return column.dtype.kind in "biufM"


def is_counter(column: pd.Series) -> bool:
    """Whether whole numbers go up by one, but for the gaps that deleted rows leave."""
    if not is_whole(column) or column.hasnans:
        return False
    steps = np.diff(np.sort(column.to_numpy(float)))
    least = 0.5 if column.is_monotonic_increasing else 0.9
    return bool((steps > 0).all() and (steps == 1).mean() >= least)


def emptiness(column: pd.Series) -> str | None:
    if column.isna().all():
        return "empty"
    if column.hasnans and column.isna().mean() > 0.05:  # "yes" or a blank is two values
        return None
    if column.dtype.kind == "f":
        low, high = float(column.min()), float(column.max())
        constant = low == high or high - low < 1e-14 * abs(high)
    else:
        constant = column.nunique() == 1
    return "constant, the same in every row" if constant else None


def stray_text(column: pd.Series) -> str | None:
    if column.dtype.kind != "O":
        return None
    values = column.dropna().head(SEARCHED_ROWS)
    stray = values[pd.to_numeric(values, errors="coerce").isna()]
    if 0 < len(stray) <= len(values) / 5 and values.nunique() > 5:
        return f"it is read as text because of {listed(stray.unique(), 3)}; mend that in the file"
    return None


def labelling(column: pd.Series) -> str | None:
    """The reason, if a column labels or describes its rows instead of measuring them."""
    values = column.dropna()
    if column.dtype.kind == "O":
        counts = values.value_counts()
        mostly_unique = (counts == 1).sum() > len(values) / 2
        length = values.head(SEARCHED_ROWS).astype(str).str.count(r"\S+").mean()
        if length >= 4 and (mostly_unique or (length >= 6 and len(counts) > 30)):
            return "free text"
        if mostly_unique:
            return stray_text(column) or "an identifier: most of its values occur only once"
    elif is_whole(column) and values.nunique() >= 0.9 * len(values) and not is_time(column):
        words = words_in(column.name)
        if "id" in words or SERIAL_WORDS & set(words[-1:]):
            return "an identifier, going by its name and its lack of repeats"
    return None
