"""The bundled data sets."""

import pandas as pd

from helpers.paths import DATA


def load(name: str) -> pd.DataFrame:
    """Return a fresh copy of a bundled data set.

    Parameters
    ----------
    name
        A file in the course's ``data`` folder, without ``.csv``.

    Examples
    --------
    >>> load("penguins").shape
    (344, 8)
    """
    names = sorted(path.stem for path in DATA.glob("*.csv"))
    if name not in names:
        raise ValueError(f"There is no data set called {name!r}. Choose from: {', '.join(names)}.")
    return pd.read_csv(DATA / f"{name}.csv")
