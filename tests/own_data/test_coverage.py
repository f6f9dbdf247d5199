"""A small run of benchmarks/coverage.py, and the rules of the intervals by themselves."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from benchmarks.coverage import LEAST_COVERED, trials
from benchmarks.worlds import WORLDS
from helpers.own_data.intervals import calibrate, check

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("kind", "tables"),
    [
        ("New subjects", 4),
        ("Straight trend times season", 2),
        ("Heavy tails, t(2)", 2),
        ("Small, 7 columns", 5),
        ("Seven orders of magnitude", 2),
        pytest.param("Random walk", 12, marks=pytest.mark.slow),
        pytest.param("Panel, known shops in the future", 6, marks=pytest.mark.slow),
    ],
)
def test_really_new_rows_are_covered_by_intervals_of_a_useful_width(kind, tables):
    results = trials(WORLDS[kind], range(1000, 1000 + tables))
    assert results["covered"].mean() >= LEAST_COVERED
    assert results["withheld"].max() == 0 and results["width"].median() < 2


def test_forecasts_of_many_random_walks_are_covered_near_and_far(rng):
    start, row = np.array([(s, r) for s in range(39, 99, 3) for r in range(s + 1, 100)]).T
    covered = []
    for _ in range(100):
        y = rng.normal(size=120).cumsum()
        misses = pd.DataFrame({"y": y[row], "y_hat": y[start], "fold": start, "row": row})
        intervals = calibrate(misses.assign(moment=row, steps=row - start), 0.9)
        low, high = intervals.around(y[[99, 99]], np.array([1, 20]))
        covered.append((low <= y[[100, 119]]) & (y[[100, 119]] <= high))
    assert np.mean(covered, axis=0) == approx([0.91, 0.91], abs=0.06)


def misses_like(y, **columns):
    rows = np.arange(len(y))
    return pd.DataFrame(
        {"y": y, "y_hat": 0.0, "fold": rows % 5, "row": rows, "steps": 0.0, **columns}
    )


def test_the_same_misses_give_a_wider_margin_if_they_come_from_few_subjects(rng):
    who = np.arange(600) % 12
    y = rng.normal(size=12)[who]
    alone, tied = (
        calibrate(m, 0.9).margins[0] for m in [misses_like(y), misses_like(y, subject=who)]
    )
    assert tied / alone == approx(2.015 / 1.645, abs=0.01)  # Student's t with 5 degrees of freedom
    assert "fewer than 9 subjects" in calibrate(misses_like(y, subject=who % 8), 0.9)


def test_the_check_notices_forecasts_that_keep_getting_worse(rng):
    moment = np.arange(200)
    y = rng.normal(size=200) * 1.05**moment
    assert check(misses_like(y, fold=moment // 20, moment=moment, steps=1.0), 0.9).mean() < 0.75
