"""Looking over a table's columns: which to use, which to set aside, and how to show them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.font_manager import FontProperties, findfont, get_font
from scipy import stats

Names = str | Sequence[str] | None
Reasons = dict[str, str]

FEWEST_ROWS = 10
SEARCHED_ROWS = 5000  # an identity that holds in this many rows is no accident

CODE_WORDS = {"id", "code", "zip", "zipcode", "postcode", "sku"}
SERIAL_WORDS = CODE_WORDS | {"key", "no", "nr", "num", "number", "ref", "serial"}
ROW_NAMES = {"", "index", "idx", "row", "rowid", "rownames", "unnamed", "record", "obs", "case"}
TIME_WORDS = {"t", "time", "timestamp", "date", "year", "quarter", "month", "week", "day", "hour"}


@dataclass(frozen=True)
class Screened:
    """What ``screen`` found.

    Attributes
    ----------
    rows
        The rows that have a target, with all their columns.
    numbers, categories
        The names of the predictors. Dates count as numbers.
    set_aside, doubts
        The reason for each column left out, and for each that deserves a second look.
    rows_without_target
        How many rows were left out.
    """

    rows: pd.DataFrame
    numbers: list[str]
    categories: list[str]
    set_aside: Reasons
    doubts: Reasons
    rows_without_target: int

    def __repr__(self) -> str:
        lines = [f"Using {len(self.rows):,} rows."]
        for kind, names in [("Numbers", self.numbers), ("Categories", self.categories)]:
            lines += [f"{kind} ({len(names)}): {_listed(names)}"] if names else []
        aside = _by_reason(self.set_aside)
        if self.rows_without_target:
            aside.insert(0, f"  {self.rows_without_target:,} of the rows: the target is missing")
        lines += ["", "Set aside:", *(aside or ["  nothing"])]
        if self.doubts:
            lines += ["", "Kept, but check:", *_by_reason(self.doubts)]
        return "\n".join(lines)


def _by_reason(reasons: Reasons) -> list[str]:
    names: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        names.setdefault(reason, []).append(name)
    return [f"  {_listed(alike)}: {reason}" for reason, alike in names.items()]


def screen(
    table: pd.DataFrame,
    target: str,
    *,
    drop: Names = None,
    keep: Names = None,
    categories: Names = None,
    group: Names = None,
    time: str | None = None,
) -> Screened:
    """Sort a table's columns into predictors and columns to set aside, with reasons.

    The keywords are lesson 19's settings. A name that is not in the table, or a target that cannot
    be modelled, raises a ValueError that gives the choices.

    Examples
    --------
    >>> from helpers import load
    >>> list(screen(load("wage"), "wage").set_aside)
    ['region', 'logwage']
    """
    _existing(table, "TARGET", [target])
    drop, keep = _existing(table, "DROP", drop), _existing(table, "KEEP", keep)
    codes, groups = _existing(table, "CATEGORIES", categories), _existing(table, "GROUP", group)
    times = _existing(table, "TIME", time)
    rows = _rows_with_target(table, target)
    _check_folds(rows, groups, times)

    aside: Reasons = dict.fromkeys(drop, "listed in DROP")
    if len(groups) == 1 and not times and groups[0] not in keep:
        aside.setdefault(groups[0], "it is the GROUP, and a new group will have a new value")
    trusted = {*keep, *times}
    used = [name for name in rows if name != target and name not in aside]
    for name in used:
        reason = _emptiness(rows[name])
        if not reason and name not in {*trusted, *codes}:
            reason = _labelling(rows[name])
        if reason:
            aside[name] = reason
    used = [name for name in used if name not in aside]
    numbers = [name for name in used if name not in codes and _is_quantity(rows[name])]

    doubts: Reasons = {}
    suspects = [name for name in used if name not in trusted]
    for search in (_counters, _leaks):
        left = rows[[name for name in used if name not in aside]]
        out, doubtful = search(left, rows[target].astype(float), numbers, suspects)
        aside |= out
        doubts |= doubtful
    used = [name for name in used if name not in aside]
    if not used:
        why = "".join(f"\n{line}" for line in _by_reason(aside))
        raise ValueError(f"No column is left to predict from. Add one, or name one in KEEP.{why}")

    doubts = {name: why for name, why in doubts.items() if name in used}
    for name in used:
        if name not in trusted and (reason := _stray_text(rows[name])):
            doubts[name] = reason
    if rows[target].nunique() == 2:
        doubts[target] = "it has only two values, so a classifier would suit it better"
    if not groups and (repeats := rows.duplicated().sum()) > len(rows) / 10:
        doubts["(whole rows)"] = f"{repeats:,} repeat another; true copies flatter every score"
    numbers = [name for name in used if name in numbers]
    words = [name for name in used if name not in numbers]
    return Screened(rows, numbers, words, aside, doubts, len(table) - len(rows))


# The settings


def _listed(names: Iterable[object], most: int = 40) -> str:
    shown = [repr(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if shown[most:] else "")


def _existing(table: pd.DataFrame, setting: str, given: Names) -> list[str]:
    names = [given] if isinstance(given, str | int) else list(given or [])
    for name in names:
        if name not in list(table.columns):
            known = {str(column).casefold(): column for column in table}
            close = get_close_matches(str(name).casefold(), known, n=1)
            guess = f" Did you mean {known[close[0]]!r}?" if close else ""
            raise ValueError(
                f"{setting} names {name!r}, but the table has no such column.{guess} "
                f"Choose from: {_listed(table)}."
            )
    return names


def _rows_with_target(table: pd.DataFrame, target: str) -> pd.DataFrame:
    column = table[target]
    if column.dtype.kind not in "biuf" and column.notna().any():
        examples = _listed(column.dropna().astype(str).unique()[:3])
        kind = "dates" if column.dtype.kind == "M" else "text"
        problem = _stray_text(column) or f"it holds {kind}, such as {examples}"
        choices = _listed(name for name in table if table[name].dtype.kind in "biuf")
        advice = f"Columns of numbers: {choices}." if choices else "No column holds only numbers."
        raise ValueError(f"TARGET {target!r} must be a column of numbers, but {problem}. {advice}")
    rows = table[np.isfinite(column.astype(float))]
    if len(rows) < FEWEST_ROWS:
        raise ValueError(
            f"TARGET {target!r} has a value in only {len(rows)} of the rows. "
            f"Testing a model takes at least {FEWEST_ROWS}."
        )
    if _emptiness(rows[target]):
        raise ValueError(f"TARGET {target!r} is constant, so there is nothing to predict.")
    return rows


def _check_folds(rows: pd.DataFrame, groups: list[str], times: list[str]) -> None:
    for name in times:
        choices = [n for n in rows if rows[n].dtype.kind in "iufM" and rows[n].nunique() > 2]
        if name not in choices:
            raise ValueError(
                f"TIME {name!r} must hold dates or numbers, with at least 3 different values. "
                f"Choose from: {_listed(choices)}."
            )
    if groups and not times and len(rows[groups].drop_duplicates()) < 3:
        raise ValueError(
            f"GROUP {_listed(groups)} makes fewer than 3 groups, too few to test on. "
            "Choose another column, or set GROUP = None."
        )


# One column at a time


def _words(name: object) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower())


def _is_whole(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" and bool((column.dropna() % 1 == 0).all())


def _is_time(column: pd.Series) -> bool:
    words = {word.removesuffix("s") for word in _words(column.name)}
    return column.dtype.kind == "M" or bool(words & TIME_WORDS)


def _is_quantity(column: pd.Series) -> bool:
    """False for text, and for whole numbers with a name such as ``store_id``."""
    is_code = CODE_WORDS & set(_words(column.name)[-1:]) and not _is_time(column)
    if is_code and _is_whole(column) and column.nunique() < 0.9 * column.count():
        return False
    return column.dtype.kind in "biufM"


def _is_counter(column: pd.Series) -> bool:
    return _is_whole(column) and bool((np.diff(np.sort(column.to_numpy(float))) == 1).all())


def _emptiness(column: pd.Series) -> str | None:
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


def _stray_text(column: pd.Series) -> str | None:
    if column.dtype.kind != "O":
        return None
    values = column.dropna().head(SEARCHED_ROWS)
    stray = values[pd.to_numeric(values, errors="coerce").isna()]
    if 0 < len(stray) <= len(values) / 5 and values.nunique() > 5:
        return f"it is read as text because of {_listed(stray.unique(), 3)}; mend that in the file"
    return None


def _labelling(column: pd.Series) -> str | None:
    """The reason, if a column labels or describes its rows instead of measuring them."""
    values = column.dropna()
    if column.dtype.kind == "O":
        counts = values.value_counts()
        mostly_unique = (counts == 1).sum() > len(values) / 2
        length = values.head(SEARCHED_ROWS).astype(str).str.count(r"\S+").mean()
        if length >= 4 and (mostly_unique or (length >= 6 and len(counts) > 30)):
            return "free text"
        if mostly_unique:
            return _stray_text(column) or "an identifier: most of its values occur only once"
    elif _is_whole(column) and values.nunique() >= 0.9 * len(values) and not _is_time(column):
        words = _words(column.name)
        named = "id" in words or SERIAL_WORDS & set(words[-1:])
        if named or (" ".join(words) in ROW_NAMES and (words or _is_counter(column))):
            return "an identifier, going by its name and its lack of repeats"
    return None


# Columns and the target together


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


def _counters(
    X: pd.DataFrame, y: pd.Series, numbers: list[str], suspects: list[str]
) -> tuple[Reasons, Reasons]:
    """Judge columns that run 1, 2, 3: such a column may be a row number, or a dose."""
    aside, doubts = {}, {}
    for name in suspects:
        if name not in numbers or _is_time(X[name]) or not _is_counter(X[name]):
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


def _leaks(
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
    found |= dict.fromkeys(parts, f"the target is a sum or difference of {_listed(parts)}")
    if (y > 0).all():
        factors = _terms(np.log(values.loc[:, values.min() > 0]), np.log(y))
        reason = f"the target is a product or ratio of {_listed(factors)}"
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
    stem = "".join(_words(target))
    return stem in _words(name) or (len(stem) >= 3 and stem in "".join(_words(name)))


def _is_given(column: pd.Series) -> bool:
    """Whether a column holds years, timestamps or evenly spaced doses, which nobody copied."""
    gaps = np.diff(np.sort(as_numbers(column.to_frame())[:, 0]))
    is_calendar = _is_time(column) and _is_whole(column) and column.min() >= 1800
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


# Columns in the form that scikit-learn wants


def as_numbers(columns: pd.DataFrame) -> np.ndarray:
    """Columns as floats: dates become days since 1970, and an infinity counts as missing."""
    dates = [name for name, dtype in columns.dtypes.items() if dtype.kind in "MO"]
    if dates:
        columns = columns.copy()
        for name in dates:
            columns[name] = _days_or_numbers(columns[name])
    values = columns.to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def _days_or_numbers(column: pd.Series) -> pd.Series:
    if column.isna().all():
        return pd.Series(np.nan, index=column.index)
    if column.dtype.kind == "O":  # typed by hand, or read from a file with a stray word in it
        try:
            return pd.to_numeric(column)
        except (ValueError, TypeError):
            dates = pd.to_datetime(column, format="ISO8601", errors="coerce")
            if stray := list(column[dates.isna() & column.notna()].unique()):
                message = f"{column.name!r} should hold numbers or dates, not {_listed(stray, 3)}."
                raise ValueError(message) from None
            column = dates
    return (column.dt.tz_localize(None) - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(days=1)


def as_text(columns: pd.DataFrame) -> np.ndarray:
    """Columns as text, in which 3 and 3.0 are one category and a gap is another."""
    result = np.empty(columns.shape, dtype=object)
    for position, (_, column) in enumerate(columns.items()):
        codes, levels = pd.factorize(column)
        names = [str(level).removesuffix(".0") for level in levels]
        result[:, position] = np.array([*names, "(missing)"], dtype=object)[codes]
    return result


def cycles(columns: pd.DataFrame) -> list[tuple[str, str]]:
    """Pairs of a date column and a part of it, such as "month", that repeats enough to learn."""
    found = []
    for name in columns:
        if columns[name].dtype.kind == "M":
            dates = columns[name].dropna()
            span = (dates.max() - dates.min()).days
            for part, days in [("month", 700), ("day_of_week", 27), ("hour", 3)]:
                levels = getattr(dates.dt, part).nunique()
                # The weekday of the first of each month is an accident of the calendar.
                sparse = part == "day_of_week" and span > 14 * dates.nunique()
                if span >= days and 1 < levels <= len(dates) / 4 and not sparse:
                    found.append((name, part))
    return found


def as_calendar(columns: pd.DataFrame, cycles: Sequence[tuple[str, str]]) -> np.ndarray:
    """The parts of dates that ``cycles`` found, as text."""
    parts = [getattr(pd.to_datetime(columns[name]).dt, part) for name, part in cycles]
    return as_text(pd.concat(parts, axis=1))


def unfamiliar(new: pd.DataFrame, seen: pd.DataFrame, numbers: list[str]) -> pd.Series:
    """For each new row, the columns whose value is of a kind that ``seen`` never had."""
    notes = pd.Series("", index=new.index)
    for name in seen:
        if name in numbers:
            values, known = as_numbers(new[[name]])[:, 0], pd.Series(as_numbers(seen[[name]])[:, 0])
            odd = (values < known.min()) | (values > known.max())
            odd |= np.isnan(values) & (not known.hasnans)
        else:
            odd = ~pd.Index(as_text(new[[name]])[:, 0]).isin(as_text(seen[[name]])[:, 0])
        if odd.any():
            notes[odd] += f"{name}; "
    return notes.str.removesuffix("; ")


# Columns on show


def usual_values(column: pd.Series, is_number: bool, most: int = 21) -> pd.Series:
    """Values worth trying in a column, as the index, with the share of rows that each stands for.

    Categories give their eight commonest levels. Numbers span all but the outer 1% at each end.
    """
    if not is_number:
        return column.value_counts(normalize=True, dropna=False).head(8)
    values = column[~np.isnan(as_numbers(column.to_frame())[:, 0])].sort_values()
    if values.nunique() > most:
        picks = values.iloc[np.round(np.linspace(0.01, 0.99, most) * (len(values) - 1)).astype(int)]
        values = picks if picks.nunique() > 1 else values.iloc[[0, len(values) // 2, -1]]
    return values.value_counts(normalize=True).sort_index()


def variations(row: pd.DataFrame, values: Mapping[str, pd.Index]) -> pd.DataFrame:
    """Copies of one row, in each of which a single column takes another of its ``values``."""
    trials = row.iloc[np.zeros(sum(map(len, values.values())), dtype=int)].reset_index(drop=True)
    start = 0
    for name, tried in values.items():
        column = trials[name].copy()
        column.iloc[start : start + len(tried)] = tried
        trials[name] = column
        start += len(tried)
    return trials


def label(value: Any, width: int = 24) -> str:
    """A name, date or number as short text that a figure can draw.

    Examples
    --------
    >>> label(13495.2), label(0.123456), label(1990), label("a very long name indeed", 12)
    ('13495', '0.1235', '1990', 'a very…ndeed')
    """
    if pd.isna(value):
        return "(missing)"
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, float | np.floating):
        return f"{value:z.0f}" if 1000 <= abs(float(value)) < 1e13 else f"{value:z.4g}"
    font = get_font(findfont(FontProperties()))
    letters = " ".join(str(value).split())
    text = "".join(c if font.get_char_index(ord(c)) else f"\\u{ord(c):04x}" for c in letters)
    return text if len(text) <= width else f"{text[: width // 2]}…{text[-((width - 1) // 2) :]}"
