"""The closing report: each figure with what it is for, and every doubt."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from helpers.own_data.answers import Winner
from helpers.own_data.screening import Screened, by_reason
from helpers.own_data.text import label, listed
from helpers.own_data.ties import Ties

FEWEST_TO_CHECK = 30


def about_coverage(winner: Winner) -> str:
    """What a case's intervals covered, in a sentence."""
    if isinstance(winner.intervals, str):
        return f"No intervals are given: {winner.intervals}."
    if len(winner.covered) < FEWEST_TO_CHECK:
        return "There are too few rows to check the intervals. Take them as rough."
    level, covered = winner.intervals.level, winner.covered
    return f"{level:.0%} intervals covered {covered.mean():.0%} of {len(covered):,} held-out rows."


def about_rows(predictions: pd.DataFrame) -> list[str]:
    """How many predicted rows fell in each case, and how many call for care."""
    lines = [f"{n:,} as {case}" for case, n in predictions["case"].value_counts().items()]
    reasons = predictions["withheld"].value_counts()
    lines += [f"{n:,} with no interval: {why}" for why, n in reasons.items() if why]
    if n_odd := (predictions["unfamiliar"] != "").sum():
        lines.append(f"{n_odd:,} with an unfamiliar value, which no test vouches for")
    return [f"  {line}" for line in lines]


def closing(
    target: str,
    found: Screened,
    ties: Ties,
    winners: Mapping[str, Winner],
    notes: list[str],
    waiting: pd.DataFrame,
) -> str:
    """The report. ``notes`` come from reading, and ``waiting`` predicts the rows with no target."""
    n_columns = len(found.numbers + found.categories)
    lines = [f"Predicting {target!r} from {len(found.rows):,} rows and {n_columns} of the columns."]
    lines += [repr(ties)]
    doubts = [f"  Reading the file: {note}" for note in notes] + by_reason(found.doubts)
    doubts += [f"  {doubt}" for doubt in _about_the_table(target, found, ties, winners)]
    for name, winner in winners.items():
        rmse = winner.scores["rmse"]
        lines += [
            "",
            f"For {name} ({len(winner.case.folds)} folds {winner.case.test}):",
            f"  The {winner.choice} model has an RMSE of {label(rmse[winner.choice])}. "
            f"Always guessing the mean gives {label(rmse['mean'])}.",
        ]
        if winner.case.is_future:
            when = found.rows[ties.times]
            steps = max(len(when.iloc[test].drop_duplicates()) for _, test in winner.case.folds)
            lines.append(f"  That is for up to {steps:,} step(s) ahead. Further on, expect worse.")
        if "factor" in winner.scores:
            factor = winner.scores.loc[winner.choice, "factor"]
            lines.append(f"  It is typically out by a factor of {factor:.3g}.")
        lines.append(f"  {about_coverage(winner)}")
        doubts += [f"  For {name}: {doubt}" for doubt in _about_the_model(winner)]
    if len(waiting):
        lines += ["", "Rows without a target were predicted:", *about_rows(waiting)]
    lines += ["", "Columns set aside:", *(by_reason(found.set_aside) or ["  nothing"])]
    return "\n".join([*lines, "", "Doubts:", *(doubts or ["  none found"])])


def _about_the_table(
    target: str, found: Screened, ties: Ties, winners: Mapping[str, Winner]
) -> list[str]:
    doubts = []
    n_rows, n_columns = len(found.rows), len(found.numbers + found.categories)
    if n_rows < max(30, 5 * n_columns):
        doubts.append(
            f"{n_rows} rows are too few for {n_columns} column(s). The choice of model is largely "
            "luck, and the real error can be twice the RMSE above."
        )
    if ties.subject and (n_subjects := ties.subject.keys(found.rows).nunique()) < 20:
        doubts.append(f"With only {n_subjects} subjects, the figures for a new one are rough.")
    if ties.clock and not any(winner.case.is_future for winner in winners.values()):
        doubts.append("There are too few early rows to test a forecast.")
    if not ties.clock and not ties.subject:
        (winner,) = winners.values()
        misses = (found.rows[target] - winner.held_out).rank()
        if misses[1:-1].nunique() > 1 and misses.autocorr() > max(0.3, 3 / np.sqrt(n_rows)):
            doubts.append(
                "Neighbouring rows miss alike. If the file is sorted by the target, that is "
                "harmless. If it is in order of time or subject, the figures are too hopeful: "
                "name that column in TIME or GROUP."
            )
    return doubts


def _about_the_model(winner: Winner) -> list[str]:
    doubts = [f"{listed([name])} is withdrawn: {why}" for name, why in winner.withdrawn.items()]
    r2 = winner.scores.loc[winner.choice, "r2"]
    if "factor" in winner.scores:  # the largest rows would decide r2 alone
        logs = np.log(winner.scores["factor"])
        r2 = 1 - (logs[winner.choice] / logs["mean"]) ** 2
    if r2 < 0.05:
        doubts.append("it is hardly better than the mean, if at all. These columns say little.")
    elif r2 > 0.99:
        doubts.append(
            "it is nearly perfect. Unless it is a law or a steady trend, look for a leak."
        )
    if isinstance(winner.intervals, str):
        doubts.append(f"there are no intervals, as {winner.intervals}.")
    elif len(winner.covered) < FEWEST_TO_CHECK:
        doubts.append("the intervals are unchecked, for lack of rows.")
    elif winner.covered.mean() < winner.intervals.level - 0.05:
        doubts.append(
            f"the intervals covered only {winner.covered.mean():.0%}, so may be too narrow."
        )
    return doubts
