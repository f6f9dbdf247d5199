"""Where each series stands at the end of its history."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from helpers.own_data.clock import Clock
from helpers.own_data.columns import keys
from helpers.own_data.ties import Ties

_WEIGHTS = (0.01, 0.1, 0.3, 0.6, 1.0)
_MOST_CELLS = 1_000_000


@dataclass(frozen=True)
class Latest:
    """The ``levels`` of some series at the moment ``end``, by their values in ``columns``.

    ``weight`` is how much the newest value counts in each level.
    """

    levels: pd.Series
    weight: float
    columns: list[str]
    clock: Clock
    end: float

    def carried_to(self, rows: pd.DataFrame) -> np.ndarray:
        """The level of each later row's series, or the average for a new one. Others get 0."""
        own = self.levels.reindex(keys(rows, self.columns), fill_value=self.levels.mean())
        return np.where(self.clock.moments(rows) > self.end, own, 0)


def latest(values: np.ndarray, rows: pd.DataFrame, ties: Ties) -> Latest:
    """For each series, an average of its values that favours the recent ones.

    The newest value gets whichever weight would have predicted each next value best.
    """
    assert ties.clock, "only a table with a time has a latest row"
    when = ties.clock.moments(rows)
    series, names = pd.factorize(keys(rows, ties.series))
    history = pd.Series(values).groupby([series, when]).mean()
    # A row for each series, holding its values in order after as many zeros as it takes.
    own = history.index.get_level_values(0).to_numpy()
    back = np.searchsorted(own, own, side="right") - 1 - np.arange(len(own))
    recent = back < _MOST_CELLS / len(names)
    wide = np.zeros((len(names), back[recent].max() + 1))
    wide[own[recent], -1 - back[recent]] = history.to_numpy()[recent]
    smooth = {weight: lfilter([weight], [1, weight - 1], wide) for weight in _WEIGHTS}
    best = min(smooth, key=lambda weight: np.sum((wide[:, 1:] - smooth[weight][:, :-1]) ** 2))
    return Latest(
        pd.Series(smooth[best][:, -1], names), best, ties.series, ties.clock, np.nanmax(when)
    )
