"""Finding columns that give the target away, or that only number the rows."""

import numpy as np
import pandas as pd
from scipy import stats

from helpers.own_data.columns import as_numbers
from helpers.own_data.kinds import SEARCHED_ROWS, is_counter, is_time, is_whole, words_in
from helpers.own_data.text import listed

Reasons = dict[str, str]
FEWEST_ROWS = 10


def _related(columns: pd.DataFrame, y: pd.Series, luck: float = 0.002) -> bool:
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


def _regress(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Least-squares weights and residuals, on columns of any size."""
    centred = X - X.mean(axis=0)
    scale = np.where(np.ptp(X, axis=0) > 0, centred.std(axis=0), np.inf)
    weights = np.linalg.lstsq(centred / scale, y - y.mean(), rcond=1e-10)[0] / scale
    return weights, y - y.mean() - centred @ weights


def find_counters(
    X: pd.DataFrame, y: pd.Series, numbers: list[str], suspects: list[str]
) -> tuple[Reasons, Reasons]:
    """Judge columns that run 1, 2, 3: such a column may be a row number, or a dose."""
    aside, doubts = {}, {}
    for name in suspects:
        if name not in numbers or is_time(X[name]) or not is_counter(X[name]):
            continue
        others = X.drop(columns=name)
        if others.empty:
            continue
        rest = pd.DataFrame(as_numbers(others[[n for n in numbers if n != name and n in X]]))
        filled = rest.fillna(rest.mean()).fillna(0).to_numpy()
        unexplained = pd.Series(_regress(filled, y.to_numpy())[1], index=y.index)
        steps = np.diff(y.iloc[np.argsort(X[name].to_numpy())])
        ranked = (steps >= 0).all() or (steps <= 0).all()
        jagged = np.abs(np.diff(steps)).mean() > 0.5 * np.abs(steps).mean()
        doubts[name] = "it counts up by one; if it only numbers the rows, add it to DROP"
        if len(y) < 30 or not _related(others, y):
            continue
        if ranked and jagged:
            aside[name] = "an identifier: it numbers the rows in order of the target"
        elif not _related(X[[name]], y) and not _related(X[[name]], unexplained):
            aside[name] = "an identifier: it counts up by one, and says nothing about the target"
    return aside, doubts


def find_leaks(
    X: pd.DataFrame, y: pd.Series, numbers: list[str], suspects: list[str]
) -> tuple[Reasons, Reasons]:
    """Find columns from which the target can be worked out.

    Numbers alone cannot tell a copy of the target from an exact law. So such a column is set aside
    only on further evidence: it is named after the target, or the other columns predict the target
    too, as they would if the target had causes of its own. Otherwise it is kept, with a doubt.
    """
    sample, y = X.iloc[_spread_out(len(y))], y.iloc[_spread_out(len(y))]
    measured = [name for name in numbers if name in X and X[name].dtype.kind != "M"]
    values = pd.DataFrame(as_numbers(sample[measured]), index=y.index, columns=measured)
    found, doubts = {}, {}
    for name in measured:
        unexplained, copied = _likeness(values[name], y, sample)
        if unexplained < 0.01:
            doubts[name] = "it predicts the target almost perfectly; is it known beforehand?"
        is_namesake = unexplained < 0.001 and _named_after(name, y.name)
        if is_namesake or (copied and not _is_given(X[name])):
            found[name] = "it is the target in other units, or on another scale"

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
    stem = "".join(words_in(target))
    return stem in words_in(name) or (len(stem) >= 3 and stem in "".join(words_in(name)))


def _is_given(column: pd.Series) -> bool:
    """Whether a column holds years, timestamps or evenly spaced doses, which nobody copied."""
    gaps = np.diff(np.sort(as_numbers(column.to_frame())[:, 0]))
    is_calendar = is_time(column) and is_whole(column) and column.min() >= 1800
    return bool(is_calendar or np.allclose(gaps, gaps[0], atol=0))


def _likeness(column: pd.Series, y: pd.Series, others: pd.DataFrame) -> tuple[float, bool]:
    """The share of a column that no rescaling of ``y`` explains, and whether that is rounding."""
    known = column.notna()
    x, target = column[known].to_numpy(), y[known].to_numpy()
    if len(x) < FEWEST_ROWS or np.ptp(x) == 0 or np.ptp(target) == 0:
        return 1.0, False
    forms = [target]
    if np.ptp(target) < 30:  # the target may itself be a log
        forms += [np.exp(target - target.max()), 10 ** (target - target.max())]
    if target.min() >= 0:
        forms += [np.log1p(target), np.sqrt(target), target**2]
    if target.min() > 0:
        forms += [np.log(target), 1 / target]
    form = min(forms, key=lambda form: _regress(form[:, None], x)[1].var())[:, None]
    misses = _regress(form, x)[1]
    unexplained = float(misses.var() / x.var())
    if not 1e-12 < unexplained < 0.002:
        return unexplained, unexplained < 0.002
    steps = np.array([_last_digit(x), _last_digit(target) * x.std() / target.std()])
    rounded = _is_rounding(misses, steps[:1]) or _is_rounding(misses, steps)
    telling = len(x) >= 80 or unexplained < 1e-4  # in a few rows, noise can pass for rounding
    if unexplained >= 1e-5 and not (rounded and telling):
        return unexplained, False
    # If another column explains the misses, the two are making the target between them.
    beyond = {}
    for name, other in others[known].items():
        if other.dtype.kind in "iuf" and np.isfinite(as_numbers(other.to_frame())).all():
            rest = _regress(form, other.to_numpy(float))[1]
            if rest.var() > 0.002 * other.var():  # or it is one more copy
                beyond[name] = rest
        elif other.dtype.kind == "O":
            beyond[name] = other.to_numpy()
    few = slice(None, None, 1 + len(x) // 200)  # many rows would show up patterns in the rounding
    shared = _related(pd.DataFrame(beyond).iloc[few], pd.Series(misses).iloc[few], luck=1e-6)
    return unexplained, not shared


def _is_rounding(misses: np.ndarray, steps: np.ndarray) -> bool:
    """Whether misses fill half of each rounding step each way, and go no further."""
    slack = 2 / np.sqrt(len(misses))
    fills = misses.std() > (1 - slack) * np.sqrt(np.sum(steps**2) / 12)
    return bool(fills and np.abs(misses).max() < (1 + 1.5 * slack) * steps.sum() / 2)


def _last_digit(values: np.ndarray) -> float:
    """What some values were rounded to, such as 0.01, or 0 if they were not."""
    steps = (10.0**power for power in range(6, -7, -1))
    return next((s for s in steps if np.allclose(np.round(values / s) * s, values, 1e-12, 0)), 0.0)


def _terms(values: pd.DataFrame, y: pd.Series) -> list[str]:
    """The columns, if any, that give ``y`` when they are added or subtracted."""
    for table in (values.dropna(), values.dropna(axis=1)):
        if table.shape[1] >= 2 and len(table) >= table.shape[1] + 5:
            X, total = table.to_numpy(), y[table.index].to_numpy()
            weights = _regress(X, total)[0]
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
