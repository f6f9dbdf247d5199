"""Seeded tables whose truth is known, each with really new rows to predict."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import stats

Z = stats.norm.ppf(0.95)


@dataclass(frozen=True)
class World:
    """A table with the target ``y``, and new rows.

    ``new["oracle"]`` is the width of the 90% interval of someone who knows how the rows are made,
    and everything that has happened in the table.
    """

    table: pd.DataFrame
    new: pd.DataFrame


def _split(rows: pd.DataFrame, is_new: np.ndarray) -> World:
    return World(rows[~is_new].drop(columns="oracle"), rows[is_new])


def _log_width(median: np.ndarray, sd: np.ndarray | float) -> np.ndarray:
    return median * 2 * np.sinh(Z * sd)


def grouped(rng: Generator, strangers: bool, ids: str = "text", subjects: int = 0) -> World:
    """8 to 60 subjects with 3 to 12 rows each, and levels of their own."""
    k, each, between = subjects or rng.integers(8, 61), rng.integers(3, 13), rng.uniform(1.5, 8)
    who = np.r_[np.repeat(np.arange(k), each), np.arange(200) % k + k * strangers]
    who[k * each :] = np.arange(k, k + 200) if strangers else who[k * each :]
    size, x = rng.normal(170, 9, k + 200).round(1)[who], rng.uniform(0, 10, len(who)).round(2)
    y = 0.3 * size + x + rng.normal(0, between, k + 200)[who] + rng.normal(size=len(who))
    names = {"text": {"who": [f"P{w:03}" for w in who]}, "numbers": {"v1": who + 101}, "none": {}}
    oracle = 2 * Z * np.hypot(1, between * strangers)
    rows = pd.DataFrame({**names[ids], "size": size, "x": x, "y": y.round(2), "oracle": oracle})
    return _split(rows, np.arange(len(who)) >= k * each)


def repeated(rng: Generator) -> World:
    """40 to 80 rows of 8 columns, each entered two to four times."""
    n = rng.integers(40, 81)
    rows = pd.DataFrame(rng.normal(size=(n + 200, 8)).round(2)).add_prefix("x")
    rows = rows.assign(y=rows["x0"] + rows["x1"] + rng.normal(size=n + 200), oracle=2 * Z)
    copies = rng.permutation(np.repeat(np.arange(n), rng.integers(2, 5, n)))
    return World(rows.iloc[copies].drop(columns="oracle"), rows[n:])


def seasonal(rng: Generator, growth: str, parts: bool = False) -> World:
    """Four to ten years of monthly trend times season, and the next year."""
    n = 12 * rng.integers(4, 11)
    t, rate, sd = np.arange(n + 12), rng.uniform(0.005, 0.025), rng.uniform(0.02, 0.08)
    trends = {
        "straight": 1 + rate * t,
        "compound": np.exp(rate * t),
        "slowing": np.sqrt(1 + 6 * rate * t),
    }
    season = (
        1
        + rng.uniform(0.1, 0.3) * np.sin(2 * np.pi * t / 12 + rng.uniform(0, 6))
        + 0.2 * (t % 12 == 11)
    )
    median = 1000 * trends[growth] * season
    dates = pd.date_range("2012-01-01", periods=len(t), freq="MS")
    when = {"year": dates.year, "month": dates.month} if parts else {"date": dates}
    y = median * np.exp(rng.normal(0, sd, len(t)))
    return _split(pd.DataFrame({**when, "y": y.round(1), "oracle": _log_width(median, sd)}), t >= n)


def wandering(
    rng: Generator, memory: float = 1, slope: float = 0, noise: float = 0, cause: float = 0
) -> World:
    """60 to 300 days of a random walk, or of a series that forgets, and a sixth as many again."""
    n = rng.integers(60, 301)
    t = np.arange(n + n // 6)
    level = np.zeros(len(t))
    for k in t[1:]:
        level[k] = memory * level[k - 1] + rng.normal()
    x = rng.normal(size=len(t)).round(2)
    y = 100 + level + slope * t + cause * x + rng.normal(0, noise, len(t))
    variance = np.r_[np.zeros(n), np.cumsum(memory ** (2 * np.arange(n // 6)))] + noise**2
    dates = pd.date_range("2021-03-01", periods=len(t))
    rows = pd.DataFrame({"date": dates, "x": x, "y": y.round(2), "oracle": 2 * Z * variance**0.5})
    return _split(rows if cause else rows.drop(columns="x"), t >= n)


def panel(rng: Generator, strangers: bool) -> World:
    """10 to 25 shops for 20 to 40 weeks, each drifting by itself and with the market."""
    k, n, ahead = int(rng.integers(10, 26)), int(rng.integers(20, 41)), 6
    shop, week = (a.ravel() for a in np.indices((k + 40, n + ahead)))
    own = rng.normal(0, 0.5, (k + 40, n + ahead)).cumsum(axis=1).ravel()
    market, x = rng.normal(0, 0.5, n + ahead).cumsum(), rng.uniform(0, 5, len(shop)).round(1)
    y = (
        80
        + rng.normal(0, 6, k + 40)[shop]
        + own
        + market[week]
        + 2 * x
        + rng.normal(size=len(shop))
    )
    steps = np.maximum(week - n + 1, 0)
    variance = 1 + 0.25 * steps + (36 + 0.25 * week if strangers else 0.25 * steps)
    rows = pd.DataFrame(
        {"shop": shop, "week": week + 1, "x": x, "y": y.round(2), "oracle": 2 * Z * variance**0.5}
    )
    table = rows[(shop < k) & (week < n)].drop(columns="oracle")
    return World(table, rows[((shop >= k) == strangers) & (week >= n)])


def heavy_tailed(rng: Generator, df: float) -> World:
    """50 to 300 rows, with Student's t for noise."""
    n = rng.integers(50, 301)
    rows = pd.DataFrame(rng.uniform(0, 10, (n + 300, 3)).round(2)).add_prefix("x")
    y = 20 + 2 * rows["x0"] - rows["x1"] + rng.standard_t(df, n + 300)
    return _split(rows.assign(y=y, oracle=2 * stats.t.ppf(0.95, df)), rows.index >= n)


def small(rng: Generator, columns: int) -> World:
    """12 to 30 rows, in which two columns matter."""
    n = rng.integers(12, 31)
    rows = pd.DataFrame(rng.uniform(1, 10, (n + 300, columns)).round(2)).add_prefix("x")
    y = 20 + rows["x0"] + 0.5 * rows["x1"] + rng.normal(0, 1.5, n + 300)
    return _split(rows.assign(y=y, oracle=3 * Z), rows.index >= n)


def power_law(rng: Generator) -> World:
    """30 to 120 rows that span seven orders of magnitude."""
    n, sd = rng.integers(30, 121), rng.uniform(0.2, 0.7)
    x = 10 ** rng.uniform(-2, 5, n + 300)
    median = 10 * x ** rng.uniform(0.6, 1.3)
    y = median * np.exp(rng.normal(0, sd, len(x)))
    return _split(
        pd.DataFrame({"x": x, "y": y, "oracle": _log_width(median, sd)}), np.arange(len(x)) >= n
    )


def uneven_groups(rng: Generator) -> World:
    """15 to 40 named farms of very unequal size, which differ by a percentage; then new farms."""
    k = rng.integers(15, 41)
    farm = np.r_[np.repeat(np.arange(k), 1 + rng.geometric(1 / 8, k)), np.arange(k, k + 200)]
    rain = rng.gamma(6, 100, len(farm)).round()
    median = 3 * rain**0.6
    y = median * np.exp(rng.normal(0, 0.4, k + 200)[farm] + rng.normal(0, 0.15, len(farm)))
    names = np.array(["".join(rng.choice(list("abdeiklmnorst"), 7)) for _ in range(k + 200)])
    oracle = _log_width(median, np.hypot(0.4, 0.15))
    return _split(
        pd.DataFrame({"farm": names[farm], "rain": rain, "y": y, "oracle": oracle}), farm >= k
    )


def share_price(rng: Generator) -> World:
    """30 to 80 quarters, written 2001Q1, of growth by a random percentage; then two years."""
    n = rng.integers(30, 81)
    t = np.arange(n + 8)
    y = 50 * np.exp(rng.normal(0.02, 0.06, len(t)).cumsum())
    steps = np.maximum(t - n + 1, 0)
    oracle = _log_width(y[n - 1] * np.exp(0.02 * steps), 0.06 * steps**0.5)
    quarters = pd.period_range("2001Q1", periods=len(t), freq="Q").astype(str)
    return _split(pd.DataFrame({"quarter": quarters, "y": y.round(2), "oracle": oracle}), t >= n)


def daily_counts(rng: Generator) -> World:
    """Three to eight months of counts in three regions, with a trend and a week; then 28 days."""
    n = int(rng.integers(90, 241))
    day, region = (a.ravel() for a in np.indices((n + 28, 3)))
    mean = np.array([3, 12, 40])[region] * (1 + 0.004 * day) * np.where(day % 7 > 4, 1.5, 1)
    dates = pd.Timestamp("2023-01-02") + pd.to_timedelta(day, unit="D")
    rows = pd.DataFrame({"date": dates, "region": np.array(["north", "west", "east"])[region]})
    return _split(rows.assign(y=rng.poisson(mean), oracle=2 * Z * mean**0.5), day >= n)


def turning(rng: Generator) -> World:
    """40 to 100 years in which the slope itself wanders, and the next eight."""
    n = rng.integers(40, 101)
    t = np.arange(n + 8)
    y = 300 + rng.normal(0, 0.3, len(t)).cumsum().cumsum() + rng.normal(size=len(t))
    variance = 1 + 0.09 * np.cumsum(np.maximum(t - n + 1, 0) ** 2)
    return _split(pd.DataFrame({"year": 1920 + t, "y": y, "oracle": 2 * Z * variance**0.5}), t >= n)


def claims(rng: Generator) -> World:
    """25 to 150 amounts with a Pareto tail."""
    n = rng.integers(25, 151)
    x = rng.uniform(1, 5, n + 300).round(2)
    y = 100 * x * (1 + rng.pareto(1.5, len(x)))
    oracle = 100 * x * (0.05 ** (-1 / 1.5) - 0.95 ** (-1 / 1.5))
    return _split(pd.DataFrame({"x": x, "y": y, "oracle": oracle}), np.arange(len(x)) >= n)


WORLDS: dict[str, Callable[[Generator], World]] = {
    "Known subjects": partial(grouped, strangers=False),
    "New subjects": partial(grouped, strangers=True),
    "New subjects, numbered in an unnamed column": partial(grouped, strangers=True, ids="numbers"),
    "New subjects, with no id": partial(grouped, strangers=True, ids="none"),
    "New subjects, after only 10": partial(grouped, strangers=True, subjects=10),
    "Repeated rows": repeated,
    "Straight trend times season": partial(seasonal, growth="straight"),
    "Compound trend times season, by year and month": partial(
        seasonal, growth="compound", parts=True
    ),
    "Slowing trend times season": partial(seasonal, growth="slowing"),
    "Random walk": wandering,
    "Random walk with slope, noise and a cause": partial(wandering, slope=0.2, noise=1, cause=3),
    "Share price by quarter": share_price,
    "Wandering slope": turning,
    "Series that forgets, AR(0.8)": partial(wandering, memory=0.8),
    "Panel, known shops in the future": partial(panel, strangers=False),
    "Panel, new shops in the future": partial(panel, strangers=True),
    "Heavy tails, t(2)": partial(heavy_tailed, df=2),
    "Small, 2 columns": partial(small, columns=2),
    "Small, 7 columns": partial(small, columns=7),
    "Seven orders of magnitude": power_law,
    # No rule is tuned on these three, so that they are a fair check.
    "Check: new farms of uneven size": uneven_groups,
    "Check: daily counts in three regions": daily_counts,
    "Check: Pareto amounts": claims,
}
