"""Saving a table without replacing a file or handing a spreadsheet a formula."""

import csv
from itertools import count
from pathlib import Path

import pandas as pd


def beside(table: pd.DataFrame, extra: pd.DataFrame) -> pd.DataFrame:
    """A table with extra columns on its right. If a name is taken, all get ``new_`` in front.

    Examples
    --------
    >>> list(beside(pd.DataFrame({"low": [1]}), pd.DataFrame({"low": [2], "high": [3]})))
    ['low', 'new_low', 'new_high']
    """
    while extra.columns.isin(table.columns).any():
        extra = extra.add_prefix("new_")
    return pd.concat([table, extra], axis=1)


def save_csv(table: pd.DataFrame, path: str | Path) -> Path:
    """Write a table to a new CSV file, and return where it went.

    If the name is taken, a number is added to it. Text that a spreadsheet would run as a formula
    gets an apostrophe in front. Numbers, negative ones included, are left alone.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     [save_csv(pd.DataFrame({"x": [1]}), Path(folder, "out.csv")).name for _ in range(2)]
    ['out.csv', 'out_2.csv']
    """
    safe = table.rename(columns=not_a_formula)
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, table.iloc[:, position].map(not_a_formula))
    first = path = Path(path).expanduser()
    first.parent.mkdir(parents=True, exist_ok=True)
    numbers = count(2)
    while True:
        try:
            path.touch(exist_ok=False)  # looks and claims in one step, so two runs cannot collide
            break
        except OSError:  # for a folder of that name, Windows does not raise FileExistsError
            if not (path.exists() or path.is_symlink()):
                raise
            path = first.with_stem(f"{first.stem}_{next(numbers)}")
    try:
        # Excel needs the byte-order mark to recognise UTF-8.
        safe.to_csv(
            path, index=False, encoding="utf-8-sig", quoting=csv.QUOTE_NONNUMERIC, compression=None
        )
    except BaseException:
        path.unlink()  # half a file would pass for a whole one
        raise
    return path


def not_a_formula(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
