"""Giving each new row the model and the interval that fit its case."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers.own_data.cases import Case, case_of
from helpers.own_data.columns import as_numbers, as_text, unfamiliar
from helpers.own_data.intervals import Intervals
from helpers.own_data.screening import Screened
from helpers.own_data.settings import SettingError
from helpers.own_data.text import listed
from helpers.own_data.ties import Ties


@dataclass(frozen=True)
class Winner:
    """The model chosen for one case, fitted to all the rows, and what its tests showed.

    Attributes
    ----------
    choice, scores, withdrawn
        The winner's name, every model's score, and the reason for each model that has none.
    held_out, intervals, covered
        Its held-out predictions, the margins made from them, and whether those covered each row.
    """

    case: Case
    choice: str
    model: Any
    scores: pd.DataFrame
    withdrawn: dict[str, str]
    held_out: pd.Series
    intervals: Intervals | str
    covered: pd.Series

    def around(self, middle: np.ndarray, steps: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The ends of the intervals for predictions so many steps ahead, or gaps for none."""
        if isinstance(self.intervals, str):
            return middle * np.nan, middle * np.nan
        return self.intervals.around(middle, np.asarray(steps))


def answer(
    rows: pd.DataFrame, winners: Mapping[str, Winner], found: Screened, ties: Ties
) -> pd.DataFrame:
    """Each row's prediction, interval and case, and why it has no interval if it has none."""
    data, predictors = found.rows, found.numbers + found.categories
    tidy = _checked(rows, found, ties).reset_index(drop=True)
    steps = earlier = np.zeros(len(tidy))
    if ties.clock:
        when, known = ties.clock.moments(tidy), ties.clock.moments(data)
        steps = np.fmax(when - np.nanmax(known), 0) / ties.clock.step(data)
        earlier = np.fmax(np.nanmin(known) - when, 0) / ties.clock.step(data)

    result = pd.DataFrame(np.nan, index=tidy.index, columns=["predicted", "low", "high"])
    usual = [name for name in predictors if name not in ties.labels + ties.times]
    result["unfamiliar"] = unfamiliar(tidy, data[usual], found.numbers)
    result["case"], result["withheld"] = case_of(tidy, data, ties), ""
    for name, part in tidy.groupby(result["case"]):
        winner = winners.get(name) or next(iter(winners.values()))
        middle = result.loc[part.index, "predicted"] = winner.model.predict(part)
        low, high = winner.around(middle, steps[part.index])
        result.loc[part.index, "low"], result.loc[part.index, "high"] = low, high
        if name not in winners:
            result.loc[part.index, "withheld"] = "the table cannot test this case"
        elif isinstance(winner.intervals, str):
            result.loc[part.index, "withheld"] = winner.intervals
        else:
            result.loc[part.index[np.isnan(high)], "withheld"] = "it is further ahead than any test"

    result.loc[earlier > 1.5, "withheld"] = "it is earlier than any row that was tested"
    for name in ties.weighty:
        levels = pd.Index(as_text(tidy[[name]])[:, 0])
        is_unseen = tidy[name].notna() & ~levels.isin(as_text(data[[name]])[:, 0])
        result.loc[is_unseen, "withheld"] = f"its {name!r} is new; to test that, name it in GROUP"
    result.loc[result["withheld"] != "", ["low", "high"]] = np.nan
    return result.set_axis(rows.index)


def _checked(rows: pd.DataFrame, found: Screened, ties: Ties) -> pd.DataFrame:
    """Tidy rows that have every predictor. Only the subject's name may be left out."""
    try:
        tidy = ties.tidy(rows)
        tidy = tidy.assign(**{name: np.nan for name in ties.labels if name not in tidy})
        if absent := [name for name in found.numbers + found.categories if name not in tidy]:
            raise ValueError(f"These rows lack {listed(absent)}, which the models predict from.")
        as_numbers(tidy[found.numbers])
    except ValueError as error:
        raise SettingError(str(error)) from None
    return tidy
