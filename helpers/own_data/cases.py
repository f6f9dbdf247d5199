"""The kinds of new row, and for each the folds that imitate it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, KFold

from helpers.own_data.columns import numbered
from helpers.own_data.settings import SettingError
from helpers.own_data.ties import Ties

Fold = tuple[np.ndarray, np.ndarray]
LARGE = 20_000  # rows, beyond which there are fewer folds
FEWEST_TO_FIT = 4
NEVER_TESTED = 0.4  # the share of the history from which the first forecast is made


@dataclass(frozen=True)
class Case:
    """One kind of new row.

    Attributes
    ----------
    name, test
        What the case is for, and how its folds are made, in words.
    is_new, is_future
        Whether the row's subject is unknown, and whether it lies after the table's last moment.
    folds
        Positions to fit on and to test, as scikit-learn's ``cv`` takes them.
    long_folds
        For the future, forecasts from more starting points, each to the end of the table.
    """

    name: str
    test: str
    is_new: bool
    is_future: bool
    folds: list[Fold]
    long_folds: list[Fold]

    def __repr__(self) -> str:
        tested = sum(len(test) for _, test in self.folds)
        return f"For {self.name}: {len(self.folds)} folds {self.test}, which test {tested:,} rows"


def make_cases(
    data: pd.DataFrame, ties: Ties, waiting: pd.DataFrame, group: object = None, time: object = None
) -> dict[str, Case]:
    """Every case that the table can test, by name, with the main one first.

    The main one is that of the setting ``time``, or else of ``group``, or else of most of the rows
    that are ``waiting`` for a prediction. Failing those, it is the future for a dated series.
    """
    n_folds = 3 if len(data) > LARGE else 5
    who = pd.factorize(ties.subject.keys(data))[0] if ties.subject else np.zeros(len(data), int)
    cases = []
    for is_future in [False, True] if ties.clock else [False]:
        for is_new in [False, True] if ties.subject else [False]:
            if ties.clock and is_future:
                when = ties.clock.moments(data)
                blocks, starts = (10, 24) if len(data) <= 5000 else (n_folds, n_folds + 1)
                folds, long = _forward(when, blocks, False), _forward(when, starts, True)
                if is_new:
                    folds, long = _of_strangers(folds, who), _of_strangers(long, who)
            elif is_new:
                splitter = GroupKFold(min(n_folds, who.max() + 1), shuffle=True, random_state=0)
                folds, long = list(splitter.split(data, groups=who)), []
            else:
                folds, long = _shuffled(data, ties, who, n_folds), []
            if ties.subject and not is_new:
                folds, long = _of_acquaintances(folds, who), _of_acquaintances(long, who)
            if folds := _usable(folds):
                words = _words(ties, is_new, is_future)
                cases.append(Case(*words, is_new, is_future, folds, _usable(long)))
    if not cases:
        raise SettingError("Too few rows are left to test a model on. Try GROUP = False.")

    if time or group:
        wanted = _words(ties, is_new=not time, is_future=bool(time))[0]
    elif len(waiting):
        wanted = case_of(ties.tidy(waiting), data, ties).mode()[0]
    else:
        is_repeat = bool(ties.subject) and not ties.labels
        wanted = _words(ties, is_repeat, _is_dated_series(data, ties))[0]
    return {case.name: case for case in sorted(cases, key=lambda case: case.name != wanted)}


def case_of(rows: pd.DataFrame, data: pd.DataFrame, ties: Ties) -> pd.Series:
    """The name of each tidy row's case, for models fitted to ``data``."""
    is_new = is_future = np.zeros(len(rows), dtype=bool)
    if ties.subject:
        is_new = ~ties.subject.keys(rows).isin(ties.subject.keys(data))
        is_new |= rows.reindex(columns=ties.labels).isna().any(axis=1).to_numpy()
    if ties.clock:
        is_future = ties.clock.moments(rows) > np.nanmax(ties.clock.moments(data))
    names = np.array([[_words(ties, n, f)[0] for f in (False, True)] for n in (False, True)])
    return pd.Series(names[is_new.astype(int), is_future.astype(int)], index=rows.index)


def _words(ties: Ties, is_new: bool, is_future: bool) -> tuple[str, str]:
    if is_future and is_new:
        return "a new subject in the future", "of whole subjects, in time order"
    if is_future:
        return "the future", "in time order"
    if is_new:
        return "a new subject", "of whole subjects"
    if ties.subject:
        return "another row of a known subject", "of shuffled rows"
    return "another row from the same period" if ties.clock else "a new row", "of shuffled rows"


def _is_dated_series(data: pd.DataFrame, ties: Ties) -> bool:
    if not ties.clock:
        return False
    when = data[ties.clock.name]
    if when.dtype.kind == "M":
        return True
    return bool(
        when.between(1800, 2100).all() and not data.duplicated([when.name, *ties.series]).any()
    )


def _shuffled(data: pd.DataFrame, ties: Ties, who: np.ndarray, n_folds: int) -> list[Fold]:
    if not ties.subject:
        return list(KFold(n_folds, shuffle=True, random_state=0).split(data))
    # Each subject's rows are dealt round the folds like cards. Exact copies count as one card.
    cards = numbered(data) if ties.has_copies and ties.labels else np.arange(len(data))
    firsts = np.unique(cards, return_index=True)[1]
    order = np.lexsort((np.random.default_rng(0).random(len(firsts)), who[firsts]))
    fold = (np.argsort(order) % n_folds)[cards]
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(n_folds)]


def _forward(when: np.ndarray, n_folds: int, to_the_end: bool) -> list[Fold]:
    moments = np.unique(when[~np.isnan(when)])  # rows of one moment stay together
    later = moments[max(int(NEVER_TESTED * len(moments)), 1) :]
    folds = []
    for block in np.array_split(later, min(n_folds, len(later))):
        tested = (when >= block[0]) & (to_the_end | (when <= block[-1]))
        folds.append((np.flatnonzero(when < block[0]), np.flatnonzero(tested)))
    return folds


def _of_strangers(folds: list[Fold], who: np.ndarray) -> list[Fold]:
    """The same folds, each testing only some of the subjects and fitted without them."""
    n_teams = min(len(folds), 5, who.max() + 1)
    team = np.random.default_rng(0).permutation(who.max() + 1)[who] % max(n_teams, 2)
    return [
        (train[team[train] != k % n_teams], test[team[test] == k % n_teams])
        for k, (train, test) in enumerate(folds)
    ]


def _of_acquaintances(folds: list[Fold], who: np.ndarray) -> list[Fold]:
    return [(train, test[np.isin(who[test], who[train])]) for train, test in folds]


def _usable(folds: list[Fold]) -> list[Fold]:
    return [(train, test) for train, test in folds if len(train) >= FEWEST_TO_FIT and len(test)]
