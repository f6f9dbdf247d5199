"""Prediction intervals, made from the misses of held-out predictions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, stats

from helpers.own_data.cases import Case, Fold
from helpers.own_data.ties import Ties

ROWS_A_BAND = 50
MOST_STRETCHES = 8


@dataclass(frozen=True)
class Growth:
    """How a forecast's squared miss grows with the number of steps ahead, h.

    It is a sum of three parts: noise, which stays level; drift, which grows as h; and a wrong
    slope, which grows as h squared. ``stretches / h`` independent tests support the last two.
    """

    parts: np.ndarray
    stretches: float = np.inf

    def size(self, steps: np.ndarray, level: float | None = None) -> np.ndarray:
        """The typical miss. Given a ``level``, it allows for how few tests reach that far."""
        noise, drift, slope = self.parts
        growing = drift * steps + slope * steps**2
        if level:
            growing = growing * _allowance(self.stretches / np.maximum(steps, 1), level) ** 2
        return np.sqrt(noise + growing)


@dataclass(frozen=True)
class Intervals:
    """The margins for one case.

    Attributes
    ----------
    power
        Misses are measured on the target raised to this: 1 for its own units, 0 for its log.
    smallest
        What stands in for a prediction of zero or less, or None if the target can be negative.
    edges, margins
        Bands of predictions, and the margin in each as a multiple of the typical miss.
    reach
        The most steps ahead that were tested.
    """

    level: float
    power: float
    smallest: float | None
    edges: np.ndarray
    margins: np.ndarray
    growth: Growth
    reach: float

    def around(self, middle: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The low and high ends for predictions so many steps ahead, or gaps beyond ``reach``."""
        margin = self.margins[np.searchsorted(self.edges, middle)]
        margin = np.where(steps > self.reach, np.nan, margin * self.growth.size(steps, self.level))
        centre = _scaled(middle, self.power, self.smallest)
        if self.power == 0:
            return np.minimum(np.exp(centre - margin), middle), np.exp(centre + margin)
        floor = -np.inf if self.smallest is None else 0  # no negative prices or counts
        low = np.maximum(centre - margin, floor) ** (1 / self.power)
        return np.minimum(low, middle), (centre + margin) ** (1 / self.power)


def misses_of(
    y: pd.Series, y_hat: pd.Series, folds: list[Fold], case: Case, data: pd.DataFrame, ties: Ties
) -> pd.DataFrame:
    """Held-out predictions, fold after fold, with what ties each to the others."""
    tested = np.concatenate([test for _, test in folds])
    fold = np.repeat(np.arange(len(folds)), [len(test) for _, test in folds])
    misses = pd.DataFrame(
        {"y": y.to_numpy()[tested], "y_hat": y_hat.to_numpy(), "fold": fold, "row": tested},
        index=y.index[tested],
    )
    if ties.subject and case.is_new:
        misses["subject"] = pd.factorize(ties.subject.keys(data))[0][tested]
    if ties.clock and case.is_future:
        when = ties.clock.moments(data) / ties.clock.step(data)
        start = np.array([when[train].max() for train, _ in folds])[fold]
        return misses.assign(moment=when[tested], steps=when[tested] - start)
    return misses.assign(steps=0.0)


def calibrate(misses: pd.DataFrame, level: float, memory: float = 0) -> Intervals | str:
    """The intervals that these misses support, or else the reason why there are none.

    ``memory`` is the share of its newest miss that the forecaster carries forward.
    """
    needed = int(np.ceil(round(level / (1 - level), 6)))
    if misses["row"].nunique() < needed:
        return f"fewer than {needed} rows could be tested"
    if "subject" in misses and misses["subject"].nunique() < needed:
        return f"fewer than {needed} subjects could be tested"
    y, y_hat, steps = (misses[name].to_numpy() for name in ("y", "y_hat", "steps"))
    smallest = None if y.min() < 0 or y.max() == 0 else y[y > 0].min() / 2
    power, errors, parts = _best_scale(y, y_hat, steps, smallest)
    errors = errors / Growth(parts).size(steps)

    count = float(misses["row"].nunique())
    growth, shared = Growth(parts), {}
    for tie in {"subject", "moment"} & set(misses):
        shared[tie] = _shared(errors, misses[[tie, "fold"]])
        sizes = misses[tie].value_counts(normalize=True)
        count = min(count, 1 / np.sum(sizes**2) / shared[tie])
    if "moment" in shared:  # a test needs a stretch to learn from as well as one to predict
        growth = Growth(_with_drift(parts, memory), steps.max() / 2 / shared["moment"])

    edges, margins = _bands(y_hat, np.abs(errors), int(np.clip(count // ROWS_A_BAND, 1, 8)), level)
    if "subject" in misses:  # the same few subjects both chose the winner and scored it
        count /= 2
    if "moment" in misses:  # one history is a short record, and the winner had some luck in it
        count = min(count, MOST_STRETCHES / (1 + memory))
    widened = margins * _allowance(count - 1, level)
    return Intervals(level, power, smallest, edges, widened, growth, 1.05 * steps.max())


def check(misses: pd.DataFrame, level: float, memory: float = 0) -> pd.Series:
    """For each row that can be checked, whether intervals made without its fold covered it.

    A forecast is checked only against misses that were known when it was made.
    """
    answers = [pd.Series(dtype=bool)]
    for fold, own in misses.groupby("fold"):
        if "moment" in misses:
            others = misses[misses["moment"] < own["moment"].min()]
        else:
            others = misses[misses["fold"] != fold]
        if isinstance(intervals := calibrate(others, level, memory), Intervals):
            low, high = intervals.around(own["y_hat"].to_numpy(), own["steps"].to_numpy())
            slack = 1e-9 * own["y"].abs()
            answers.append(own["y"].between(low - slack, high + slack)[~np.isnan(high)])
    covered = pd.concat(answers)
    return covered.groupby(level=0).mean()


def _scaled(values: np.ndarray, power: float, smallest: float | None) -> np.ndarray:
    if power == 1 or smallest is None:
        return values
    return (
        np.maximum(values, 0) ** power if power else np.log(np.where(values > 0, values, smallest))
    )


def _best_scale(
    y: np.ndarray, y_hat: np.ndarray, steps: np.ndarray, smallest: float | None
) -> tuple[float, np.ndarray, np.ndarray]:
    """The power on which misses are most alike in size, with those misses and their growth."""
    powers = [1.0] if smallest is None else [1.0, 0.5] if y.min() == 0 else [1.0, 0.5, 0.0]
    between = np.maximum((y + y_hat) / 2, smallest or 1)
    tries = []
    for power in powers:
        errors = _scaled(y, power, smallest) - _scaled(y_hat, power, smallest)
        parts = _growth(errors, steps)
        sizes = Growth(parts).size(steps)
        # The typical width of an interval on this scale, once it is back in the target's units.
        widths = (
            (np.abs(errors / sizes).mean() + 1e-9) * sizes * between ** (1 - power) / (power or 1)
        )
        tries.append((np.log(widths).mean(), power, errors, parts))
    return min(tries, key=lambda attempt: attempt[0])[1:]


def _bands(
    y_hat: np.ndarray, sizes: np.ndarray, n_bands: int, level: float
) -> tuple[np.ndarray, np.ndarray]:
    """Edges between bands of predictions, and each band's margin: one for all, if they agree."""
    edges = np.quantile(y_hat, np.arange(1, n_bands) / n_bands)
    bands = [sizes[np.searchsorted(edges, y_hat) == k] for k in range(n_bands)]
    full = [band for band in bands if len(band) >= 30]
    if len(full) < 2 or np.ptp(sizes) == 0 or stats.kruskal(*full).pvalue > 0.01:
        return edges[:0], np.array([_conformal(sizes, level)])
    return edges, np.array(
        [_conformal(band if len(band) >= 30 else sizes, level) for band in bands]
    )


def _conformal(sizes: np.ndarray, level: float) -> float:
    rank = min(int(np.ceil(level * (len(sizes) + 1))), len(sizes))
    return float(np.sort(sizes)[rank - 1])


def _growth(errors: np.ndarray, steps: np.ndarray) -> np.ndarray:
    mean_square = np.mean(errors**2)
    if not steps.any() or mean_square == 0:
        return np.array([1.0, 0, 0])
    terms = np.column_stack([np.ones(len(steps)), steps, steps**2])
    expected = np.ones(len(steps))
    for _ in range(4):
        # Far forecasts overlap, so each counts for less. So do those whose misses vary most.
        weights = 1 / expected / np.sqrt(np.maximum(steps, 1))
        parts = optimize.nnls(terms * weights[:, None], errors**2 / mean_square * weights)[0]
        expected = terms @ parts + 1e-6
    return parts * mean_square


def _with_drift(parts: np.ndarray, memory: float) -> np.ndarray:
    """The parts, with at least half the drift that exponential smoothing implies.

    A short history can look steady by luck, although every shock to it lasts.
    """
    moved = np.clip(memory**2 * parts.sum() / 2 - parts[1], 0, parts[0])
    return parts + np.array([-moved, moved, 0])


def _shared(errors: np.ndarray, groups: pd.DataFrame) -> float:
    """The share of the squared misses that whole groups of rows have in common."""
    means = (
        pd.Series(errors).groupby([groups[name].to_numpy() for name in groups]).transform("mean")
    )
    return float((np.mean(means**2) + 1e-12) / (np.mean(errors**2) + 1e-12))


def _allowance(count: np.ndarray | float, level: float) -> np.ndarray:
    """How much wider Student's t makes a margin that rests on ``count`` independent misses."""
    return stats.t.ppf((1 + level) / 2, np.maximum(count, 1)) / stats.norm.ppf((1 + level) / 2)
