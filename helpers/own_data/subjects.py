"""Finding the subject, such as a patient or a shop, that comes back in several rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from helpers.own_data.clock import is_calendar_part
from helpers.own_data.columns import as_numbers, keys, numbered
from helpers.own_data.kinds import is_whole, words_in
from helpers.own_data.leaks import regress
from helpers.own_data.text import listed

FEWEST_SUBJECTS = 5
MOST_LEVELS = 12  # of an ordinary category, such as a region, whose levels have all been seen
SUBJECT_NAMES = {"subject", "subj", "participant", "patient", "person", "individual", "respondent"}
SUBJECT_NAMES |= {"student", "pupil", "customer", "client", "user", "employee", "player", "animal"}
SUBJECT_NAMES |= {"school", "hospital", "clinic", "store", "shop", "firm", "site", "batch", "pid"}


@dataclass(frozen=True)
class Subject:
    """Rows that agree in ``columns`` belong together.

    If ``is_label``, those columns only name the subject. Otherwise they are measurements that
    repeat, such as the ingredients of a mix, and serve as predictors for a new subject too.
    """

    columns: list[str]
    is_label: bool

    def __str__(self) -> str:
        return listed(self.columns, 3)

    def keys(self, rows: pd.DataFrame) -> pd.Index:
        """Each row's subject, in a form that can be compared between tables."""
        return keys(rows, self.columns)


def unexplained(rows: pd.DataFrame, y: pd.Series, numbers: list[str]) -> np.ndarray:
    """What the numbers leave unexplained of the target's rank, which no wild value can sway."""
    scores = stats.norm.ppf(y.rank() / (len(y) + 1))
    values = pd.DataFrame(as_numbers(rows[numbers])).rank(pct=True).fillna(0.5).to_numpy() - 0.5
    strongest = np.argsort(-np.abs(scores @ values), kind="stable")[: min(len(y) // 8, 40)]
    values = values[:, strongest]
    return regress(np.hstack([values, values**2]), scores)[1]


def weighty(rows: pd.DataFrame, left: np.ndarray, names: list[str]) -> dict[str, float]:
    """The categories whose rows are alike in ``left``, each with how much so, from 0 to 1."""
    found = {}
    for name in sorted(names, key=lambda name: rows[name].nunique()):
        codes = numbered(rows[[name]])
        if share := _likeness(left, codes, luck=0.01):
            found[name] = share
            left = left - _means(left, codes)[codes] if codes.max() < len(codes) / 5 else left
    return found


def find_subject(
    rows: pd.DataFrame,
    y: pd.Series,
    numbers: list[str],
    labels: list[str],
    left: np.ndarray,
    shares: dict[str, float],
) -> Subject | None:
    """The likeliest subject: a label if there is one, or else measurements that repeat.

    A name such as "patient" counts most, then having many levels, then how alike the rows are.
    ``left`` comes from ``unexplained`` and ``shares`` from ``weighty``.
    """
    numbers = [name for name in numbers if rows[name].dtype.kind != "M"]
    labelled, measured = {}, {}
    for name in [*labels, *numbers]:
        column = rows[name]
        if is_calendar_part(column) or column.duplicated(keep=False)[
            column.notna()
        ].sum() < 0.3 * len(y):
            continue
        if is_named(column):
            labelled[name] = 2 + shares.get(name, 0)
        elif name in labels:
            if name in shares and _could_be_subjects(column, rows[numbers]):
                labelled[name] = (column.nunique() > MOST_LEVELS) + shares[name]
        elif share := _erratic(column, left):
            if _is_arbitrary(column, y):
                labelled[name] = share
            elif column.nunique() > MOST_LEVELS:
                measured[name] = share
    if labelled:
        return Subject([max(labelled, key=labelled.__getitem__)], is_label=True)
    if measured:
        first = max(measured, key=measured.__getitem__)
        most = 1.5 * rows[first].nunique()
        along = [n for n in numbers if n != first and numbered(rows[[first, n]]).max() < most]
        return Subject([first, *along], is_label=False)
    predictors = rows[[*numbers, *labels]]
    if is_copied(rows) or (is_copied(predictors) and _likeness(left, numbered(predictors), 1e-3)):
        return Subject(list(predictors), is_label=False) if predictors.shape[1] else None
    return None


def is_copied(rows: pd.DataFrame) -> bool:
    """Whether rows repeat often, and far more often than their columns' values make likely."""
    if rows.empty:
        return False
    sizes = np.bincount(numbered(rows))
    if len(sizes) <= MOST_LEVELS or len(sizes) > 0.95 * len(rows):
        return False
    by_chance = np.prod([_matching(np.bincount(numbered(rows[[name]]))) for name in rows])
    return bool(_matching(sizes) > 3 * by_chance)


def _matching(sizes: np.ndarray) -> float:
    """The chance that two rows drawn at random fall in the same group."""
    return float(np.sum(sizes * (sizes - 1.0)) / (sizes.sum() * (sizes.sum() - 1.0)))


def is_named(column: pd.Series) -> bool:
    words = [word for word in words_in(column.name) if word not in {"no", "nr", "number", "name"}]
    named = words[-1:] == ["id"] or "".join(words).removesuffix("id") in SUBJECT_NAMES
    return named and column.nunique() >= 3 and (column.dtype.kind == "O" or is_whole(column))


def _could_be_subjects(column: pd.Series, measurements: pd.DataFrame) -> bool:
    """Whether levels are many, or numbered as S01 is, or each have measurements of their own."""
    levels = pd.Series(column.dropna().unique()).astype(str)
    if not FEWEST_SUBJECTS <= len(levels) <= MOST_LEVELS:
        return len(levels) > MOST_LEVELS
    stems = levels.str.extract(r"^(\D+)\d+$", expand=False)
    fixed = measurements.groupby(column).nunique().max() == 1
    return bool(
        (stems.notna().all() and stems.nunique() == 1)
        or (fixed & (measurements.nunique() > len(levels) / 2)).any()
    )


def _means(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return np.bincount(codes, values) / np.bincount(codes)


def _likeness(values: np.ndarray, codes: np.ndarray, luck: float) -> float:
    """The share of variance that lies between groups, or 0 if that is slight or could be luck."""
    n, k = len(codes), codes.max() + 1
    if not 1 < k < n:
        return 0.0
    fitted = _means(values, codes)[codes]
    within = np.sum((values - fitted) ** 2) / (n - k) + 1e-12
    between = np.sum((fitted - values.mean()) ** 2) / (k - 1)
    share = (between - within) / (between + (n / k - 1) * within)
    return (
        float(share) if share > 0.1 and stats.f.sf(between / within, k - 1, n - k) < luck else 0.0
    )


def _erratic(column: pd.Series, left: np.ndarray) -> float:
    """The likeness of rows that share a number, if it does not extend to the next number up."""
    known = column.notna().to_numpy()
    codes, left = pd.factorize(column[known], sort=True)[0], left[known]
    if codes.max() < 7 or (share := _likeness(left, codes, luck=1e-5)) < 0.3:
        return 0.0
    return share if _jumps_about(_means(left, codes)) else 0.0


def _is_arbitrary(column: pd.Series, y: pd.Series) -> bool:
    """Whether whole numbers are only names, so that their size says nothing of the target."""
    means = y.rank().groupby(column).mean()
    if not is_whole(column):
        return False
    jumps = _jumps_about(means.to_numpy())
    if (np.diff(means.index) == 1).all():
        return jumps or len(means) > MOST_LEVELS
    return jumps and stats.spearmanr(means.index, means).pvalue > 0.01


def _jumps_about(values: np.ndarray) -> bool:
    """Whether neighbours have a correlation below about a half."""
    return bool(np.mean(np.diff(values) ** 2) > values.var())
