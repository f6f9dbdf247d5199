"""How the capstone's checks tell a model from a memory of the concrete table.

A learner holds every row, so a low RMSE proves nothing either way. There are two experiments
instead, in each of which a model that learns only from its arguments has nothing to go on.

- `handicapped` gives it a third of the table. Our own forecasts had nearly all of it, so where
  they are surprised by a test, it should be too. `foresees` finds predictions that are not.
- `with_copies` asks about each test again, in disguises that change no prediction and that no
  look-up can match. `recognises` finds special treatment of the original. Only copies are scored.

Neither can be sure to find a feature from a very smooth model that was fitted beforehand. It holds
almost nothing of any one row, and so behaves like a formula from a textbook.
"""

from functools import cache

import numpy as np
import pandas as pd

from helpers.data import load

RESPONSE = "compressive_strength"
COPY = 10_000  # added to a row's index to label its copy
SHRINK = 4  # divides the handicapped strengths, which anything fitted elsewhere fails to follow
BEYOND_LUCK = 3.6  # standard errors, which chance exceeds about once in 6,000 tries

Split = tuple[pd.DataFrame, pd.Series, pd.DataFrame]


def concrete() -> tuple[pd.DataFrame, pd.Series]:
    """The predictors and the strengths."""
    table = load("concrete")
    return table.drop(columns=RESPONSE), table[RESPONSE]


@cache
def families() -> np.ndarray:
    """A label for each row, shared by mixes that are within 1 kg in every ingredient."""
    from scipy.cluster.hierarchy import fclusterdata

    labels = fclusterdata(concrete()[0].drop(columns="age"), 1.01, "distance", "chebyshev")
    # Numbered by first appearance, so that no split depends on SciPy's labels.
    return pd.factorize(labels)[0]


def unseen_mixes(seed: int, share: float) -> Split:
    """``X_train, y_train, X_new``, with about ``share`` of the families in ``X_new``."""
    X, y = concrete()
    new = (np.random.RandomState(seed).random_sample(families().max() + 1) < share)[families()]
    return X[~new], y[~new], X[new]


def handicapped() -> Split:
    """A split that trains on a third of the rows, with every age among them."""
    X_train, y_train, X_new = unseen_mixes(0, 0.67)
    return X_train, y_train / SHRINK, X_new


def foresees(y_hat: pd.Series) -> bool:
    """Whether predictions for the `handicapped` split know where our forecasts go wrong.

    The test is a partial correlation with the strengths, given the forecasts. It takes ranks, and
    one mean for each family, so that no odd or much-tested recipe can decide it.
    """
    table = load("concrete_forecasts").assign(intercept=1, y=concrete()[1], y_hat=y_hat)
    means = table.loc[y_hat.index].groupby(families()[y_hat.index]).mean()
    pair, forecasts = means[["y", "y_hat"]], means.drop(columns=["y", "y_hat"]).to_numpy()
    surprises = pair - forecasts @ np.linalg.lstsq(forecasts, pair)[0]
    # Constant predictions leave only rounding error. Rounded away, it gives a correlation of NaN.
    correlation = surprises.round(6).corr("spearman").loc["y", "y_hat"]
    return bool(correlation * np.sqrt(len(means)) > BEYOND_LUCK)


def with_copies(X: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    """The rows, then copies with new labels and a microgram less of things, then a microgram more.

    Zeros, and amounts that the ``known`` rows hold too, stay as they are: a model may fairly treat
    those as categories.
    """
    nudge = 1e-9 * (~X.isin(known.to_dict("list")) & (X != 0)).assign(age=False)
    less, more = (X - nudge).set_axis(X.index + COPY), (X + nudge).set_axis(X.index + 2 * COPY)
    return pd.concat([X, less, more]).astype(X.dtypes)


def has_copies(X: pd.DataFrame) -> bool:
    """Whether a table came from `with_copies`."""
    return bool(X.index[-1] >= COPY)


def recognises(y_hat: pd.Series) -> bool:
    """Whether, in predictions for a table `with_copies`, the originals are the odd ones out.

    At a step in an honest model, the original sides with one of its copies. With random
    predictions, as under dropout, each of the three is as likely to stand apart.
    """
    original, less, more = y_hat.to_numpy().reshape(3, -1)
    apart = np.minimum(np.abs(original - less), np.abs(original - more)) - np.abs(more - less)
    family = families()[y_hat.index[: len(original)]]
    votes = np.sign(pd.Series(apart).groupby(family).mean().round(2))
    return bool(votes.sum() > BEYOND_LUCK * np.sqrt(votes.abs().sum()))
