"""The bundled data sets."""

import re
from dataclasses import dataclass

import numpy as np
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


@dataclass(frozen=True, eq=False)
class CertifiedProblem:
    """A least-squares problem whose answer is known to 15 digits.

    Attributes
    ----------
    design
        One column for each coefficient. The first is all ones if the model has an intercept.
    y
        The response.
    certified
        The coefficients that NIST certifies, in the order of the columns.
    """

    design: np.ndarray
    y: np.ndarray
    certified: np.ndarray


def nist_problems() -> dict[str, CertifiedProblem]:
    """Return NIST's eleven reference problems for linear least squares, by name.

    Examples
    --------
    >>> filip = nist_problems()["Filip"]
    >>> filip.design.shape, filip.y.shape, filip.certified.shape
    ((82, 11), (82,), (11,))
    """
    paths = sorted((DATA / "nist").glob("*.dat"))
    return {path.stem: _read_nist(path.read_text(encoding="ascii")) for path in paths}


def _read_nist(text: str) -> CertifiedProblem:
    # Every file has a header of 60 lines. It certifies B0, the intercept, then B1, B2 and so on.
    estimates = re.findall(r"^ +B(\d+) +(\S+)", text, flags=re.MULTILINE)
    terms, certified = np.array(estimates, dtype=float).T
    table = np.loadtxt(text.splitlines()[60:])
    y, X = table[:, 0], table[:, 1:]
    # With one predictor, Bk multiplies its kth power. With several, it multiplies the kth of them.
    design = X**terms if X.shape[1] == 1 else np.column_stack([np.ones(len(y)), X])
    return CertifiedProblem(design, y, certified)
