"""Finding columns that give the target away, or that only number the rows."""

import numpy as np
import pandas as pd
from scipy import stats

from helpers.own_data.columns import as_numbers
from helpers.own_data.kinds import ROW_NAMES, SEARCHED_ROWS, is_counter, is_time, words_in
from helpers.own_data.text import listed

Reasons = dict[str, str]
FEWEST_ROWS = 10
# The share of a column's variance that the target may leave unexplained in a near copy.
COPY, NAMED_COPY = 0.025, 0.06


def _related(columns: pd.DataFrame, y: pd.Series, luck: float = 0.01) -> bool:
    """Whether any column says more about ``y`` than luck would: as a trend, a bend or a level."""
    columns, y = columns.iloc[_spread_out(len(y))], y.iloc[_spread_out(len(y))]
    for name in columns:
        known = columns[name].notna()
        column, ranks = columns[name][known], y[known].rank()
        if column.nunique() < 2 or ranks.nunique() < 2 or len(column) < 5:
            continue
        groupings = [column]
        chances = []
        if column.dtype.kind != "O":
            chances.append(stats.pearsonr(column.rank(), ranks).pvalue)
            groupings = [np.ceil(column.rank(pct=True) * bins) for bins in (4, 12)]
        for levels in groupings:
            if (k := levels.nunique()) > 1 and k < len(levels):
                share = ranks.groupby(levels).transform("mean").var() / ranks.var()
                chances.append(stats.beta.sf(share, (k - 1) / 2, (len(levels) - k) / 2))
        if min(chances, default=1) < luck / columns.shape[1]:
            return True
    return False


def _spread_out(n: int) -> np.ndarray:
    return np.linspace(0, n - 1, min(n, SEARCHED_ROWS)).astype(int)


def regress(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Least-squares weights and residuals, on columns of any size."""
    centred = X - X.mean(axis=0)
    scale = np.where(np.ptp(X, axis=0) > 0, centred.std(axis=0), np.inf)
    weights = np.linalg.lstsq(centred / scale, y - y.mean(), rcond=1e-10)[0] / scale
    return weights, y - y.mean() - centred @ weights


def find_counters(
    X: pd.DataFrame, y: pd.Series, numbers: list[str], suspects: list[str]
) -> tuple[Reasons, Reasons]:
    """Judge columns that run 1, 2, 3. One stays only if it acts as a dose or a clock would."""
    aside, doubts = {}, {}
    for name in suspects:
        if name not in numbers or is_time(X[name]) or not is_counter(X[name]):
            continue
        doubts[name] = "it counts up by one; if it only numbers the rows, add it to DROP"
        others = X.drop(columns=name)
        if others.empty:
            continue
        if set(words_in(name)) <= ROW_NAMES:
            aside[name] = "an identifier: it counts the rows"
        elif _is_sorted(y.iloc[np.argsort(X[name].to_numpy())]):
            aside[name] = "an identifier: it numbers the rows in order of the target"
        elif not _adds_to(X[name], others, y, numbers):
            aside[name] = "an identifier: it counts up by one, and adds nothing to the others"
    return aside, doubts


def _adds_to(counter: pd.Series, others: pd.DataFrame, y: pd.Series, numbers: list[str]) -> bool:
    """Whether a counter says something about ``y`` that the other columns do not."""
    values = pd.DataFrame(as_numbers(others[[name for name in others if name in numbers]]))
    values = values.fillna(values.mean()).fillna(0)
    values = values.loc[:, values.nunique() > 1]
    if any(abs(stats.spearmanr(counter, values[k]).statistic) > 0.95 for k in values):
        return False  # the rows are sorted by that column
    left = pd.Series(regress(values.to_numpy(), y.to_numpy())[1], index=y.index)
    for name in others:
        if others[name].nunique() <= len(y) / (6 if name in numbers else 3):
            left -= left.groupby(others[name], dropna=False).transform("mean")
    return _related(counter.to_frame(), left)


def _is_sorted(y: pd.Series) -> bool:
    """Whether values climb or fall in long runs, by the uneven steps that sorting leaves."""
    steps = np.diff(y)
    steps = steps[steps != 0]
    along = max(steps[steps > 0], -steps[steps < 0], key=len)
    if len(along) < 0.7 * len(steps) or stats.binomtest(len(along), len(steps)).pvalue > 0.01:
        return False
    against = np.abs(steps).sum() - along.sum()
    # A trend with noise steps back by less than it steps forward. Sorted groups start afresh.
    afresh = against * len(along) >= 2 * along.sum() * (len(steps) - len(along))
    return bool(afresh and np.abs(np.diff(along)).mean() > 0.5 * along.mean())


def find_leaks(
    X: pd.DataFrame, y: pd.Series, numbers: list[str], suspects: list[str]
) -> tuple[Reasons, Reasons]:
    """Find columns from which the target can be worked out, exactly or nearly.

    Such a column is set aside, unless it looks like a law: it is not named after the target, and
    no other column says anything about the target. Then it is kept, with a doubt.
    """
    sample, y = X.iloc[_spread_out(len(y))], y.iloc[_spread_out(len(y))]
    measured = [name for name in numbers if name in X and X[name].dtype.kind != "M"]
    values = pd.DataFrame(as_numbers(sample[measured]), index=y.index, columns=measured)
    likeness = {name: _likeness(values[name].dropna(), y) for name in measured}
    close = [name for name, (share, _) in likeness.items() if share < NAMED_COPY]
    question = "it follows the target very closely; is it known beforehand?"
    doubts = dict.fromkeys(close if X.shape[1] > 1 else [], question)
    found = {}
    for name in close:
        share, misses = likeness[name]
        is_near = name in suspects and (share < COPY or _named_after(name, y.name))
        # If other columns explain the misses, they and this one make the target between them.
        others = sample.loc[misses.index].drop(columns=close)
        few = slice(None, None, 1 + len(misses) // 500)  # many rows show up patterns in rounding
        if is_near and (share < 1e-12 or not _related(others[few], misses[few], luck=1e-5)):
            found[name] = "it is the target, or nearly, perhaps in other units"

    values = values.drop(columns=list(found))
    parts = _terms(values, y)
    found |= dict.fromkeys(parts, f"the target is a sum or difference of {listed(parts)}")
    if (y > 0).all():
        factors = _terms(np.log(values.loc[:, values.min() > 0]), np.log(y))
        reason = f"the target is a product or ratio of {listed(factors)}"
        doubts |= dict.fromkeys(factors, f"{reason}; are they known beforehand?")
        found |= {name: reason for name in factors if _named_after(name, y.name)}
    for name in X:
        if name not in found and _named_after(name, y.name) and _is_banding(sample[name], y):
            found[name] = "it is the target sorted into bands"

    rest = sample.drop(columns=list(found))
    has_causes = bool(found) and _related(rest, y)
    aside = {}
    for name, reason in found.items():
        if name in suspects and not rest.empty and (has_causes or _named_after(name, y.name)):
            aside[name] = f"a suspected leak: {reason}"
        else:
            doubts[name] = f"either a law or a leak: {reason}; if a leak, add it to DROP"
    return aside, {name: why for name, why in doubts.items() if name in suspects}


def _named_after(name: str, target: object) -> bool:
    """Whether a name holds the target's first word, as weight_lb and logweight do weight_kg's."""
    stem, words = [*words_in(target), ""][0], words_in(name)
    if len(stem) < 3:
        return stem in words and words != words_in(target)  # y_hat, but not y2 beside y1
    return stem in "".join(words)


def _likeness(column: pd.Series, y: pd.Series) -> tuple[float, pd.Series]:
    """The share of a column that no rescaling of ``y`` explains, and what is left of each value.

    The worst twentieth of the rows is ignored, so a few slips do not hide a copy, and one giant
    does not make one.
    """
    x, target = column.to_numpy(), y[column.index].to_numpy()
    if len(x) < FEWEST_ROWS or column.nunique() < min(y.nunique(), 5) or np.ptp(target) == 0:
        return 1.0, column
    forms = [target]
    if np.ptp(target) < 30:  # the target may itself be a log
        forms += [np.exp(target - target.max()), 10 ** (target - target.max())]
    if target.min() >= 0:
        forms += [np.log1p(target), np.sqrt(target), target**2]
    if target.min() > 0:
        forms += [np.log(target), 1 / target]
    tries = []
    for form in forms:
        rough = np.abs(regress(form[:, None], x)[1])
        usual = rough <= np.quantile(rough, 0.95)
        misses = x - regress(form[usual, None], x[usual])[0] * form
        tries.append(misses - np.median(misses))
    misses = min(tries, key=_width)
    by_rank = _width(stats.rankdata(x) - stats.rankdata(x - misses)) / len(x)
    share = (_width(misses) / _width(x)) ** 2 if _width(x) else 1.0
    return (share if by_rank < 0.2 or share < 1e-3 else 1.0), pd.Series(misses, column.index)


def _width(values: np.ndarray) -> float:
    """The root mean square of the distances from the median, without the largest twentieth."""
    sizes = np.sort(np.abs(values - np.median(values)))
    return float(np.sqrt(np.mean(sizes[: int(np.ceil(0.95 * len(sizes)))] ** 2)))


def _terms(values: pd.DataFrame, y: pd.Series) -> list[str]:
    """The columns, if any, that give ``y`` when they are added or subtracted."""
    for table in (values.dropna(), values.dropna(axis=1)):
        if table.shape[1] >= 2 and len(table) >= table.shape[1] + 5:
            X, total = table.to_numpy(), y[table.index].to_numpy()
            weights = regress(X, total)[0]
            matters = np.abs(weights) * X.std(axis=0) > 1e-3 * total.std()
            signs = np.where(matters, np.sign(weights), 0)
            if matters.sum() >= 2 and np.std(total - X @ signs) < 2e-3 * total.std():
                return list(table.columns[matters])
    return []


def _is_banding(column: pd.Series, y: pd.Series) -> bool:
    if not 2 <= column.nunique() <= min(20, len(y) / 4):
        return False
    bands = y.groupby(column).agg(["min", "max"]).sort_values("min").to_numpy()
    return bool((bands[1:, 0] >= bands[:-1, 1]).all())
