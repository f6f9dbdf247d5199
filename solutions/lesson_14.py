"""Uncertainty."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

import helpers
from helpers.findings import Choice, Interval
from helpers.key import Case, Exercise, Lab, Notes, Quiz


def points(n: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(n)
    x = rng.uniform(1, 9, n)
    return x, 6 + 1.5 * x + rng.normal(0, 2, n)


def five_points() -> tuple[np.ndarray, np.ndarray]:
    return np.array([1.0, 2, 3, 4, 5]), np.array([4.0, 7, 6, 9, 12])


# Exercise 1


def birds_needed(se: float, n: int, target: float) -> int:
    """To divide the standard error by some factor, multiply the sample by the square of that
    factor. Round up, because rounding down would just miss the target. Precision is dear: one
    more correct digit costs a hundred times the birds."""
    return int(np.ceil(n * (se / target) ** 2))


def forgets_the_square(se: float, n: int, target: float) -> int:
    """That would be right if twice the birds halved the standard error. It takes four times as
    many."""
    return int(np.ceil(n * se / target))


def takes_the_root(se: float, n: int, target: float) -> int:
    """The SE goes with the square root of the size, so the size goes with the *square* of the
    improvement. You took a root where you need to undo one."""
    return int(np.ceil(n * np.sqrt(se / target)))


def rounds_down(se: float, n: int, target: float) -> int:
    """You rounded down, which leaves the standard error just above the target. `np.ceil` rounds
    up."""
    return int(n * (se / target) ** 2)


def counts_only_the_extra(se: float, n: int, target: float) -> int:
    """That is how many *more* birds are needed. Return the size of the whole sample."""
    return birds_needed(se, n, target) - n


def rounds_to_the_nearest(se: float, n: int, target: float) -> int:
    """You rounded to the nearest whole number, which can fall just short of the target. `np.ceil`
    always rounds up."""
    return round(n * (se / target) ** 2)


def always_adds_one(se: float, n: int, target: float) -> int:
    """That is one too many when a whole number of birds meets the target exactly. `np.ceil` leaves
    a whole number as it is."""
    return rounds_down(se, n, target) + 1


def does_not_round(se: float, n: int, target: float) -> float:
    """The formula is right, but birds come whole. Round up."""
    return n * (se / target) ** 2


def turns_the_ratio_over(se: float, n: int, target: float) -> int:
    """Your ratio is upside down, so a smaller standard error takes *fewer* birds. The improvement
    is the old SE divided by the new."""
    return birds_needed(target, n, se)


def rounds_the_factor(se: float, n: int, target: float) -> int:
    """You rounded the factor up and then multiplied by `n`, which asks for more birds than you
    need. Round once, at the very end."""
    return n * birds_needed(se, 1, target)


def squares_only_the_target(se: float, n: int, target: float) -> int:
    """Only `target` is being squared, because `**` comes before `/`. Put brackets round the whole
    ratio."""
    return int(np.ceil(n * se / target**2))


def squares_the_sample_too(se: float, n: int, target: float) -> int:
    """You squared `n` as well. The SE goes with the *root* of `n`, so only the ratio of the two
    standard errors is squared."""
    return birds_needed(n * se, 1, target)


def stops_at_the_root(se: float, n: int, target: float) -> int:
    """That is the square root of the size that you need, rounded up. Square it before you round."""
    return int(np.ceil(np.sqrt(n) * se / target))


def doubles_the_ratio(se: float, n: int, target: float) -> int:
    """You doubled the ratio where it should be squared. A power is written `**`."""
    return int(np.ceil(n * se / target * 2))


def expeditions() -> list[Case]:
    return [
        # This answer is whole. Its n is a square, so that no route to it rounds 100 up to 101.
        (2.0, 25, 1.0),
        (1.52, 342, 1.0),
        (0.9, 25, 0.35),
        (3.1, 47, 0.7),
        (3.0, 9, 2.0),
        (0.044, 19, 0.007),  # rounding the ratio or a standard error would show here
        (50.0, 12, 49.9),  # barely more than a whole number
    ]


BIRDS_NEEDED = Exercise(
    "14/birds-needed",
    birds_needed,
    cases=expeditions,
    mistakes=[
        forgets_the_square,
        takes_the_root,
        rounds_down,
        counts_only_the_extra,
        rounds_to_the_nearest,
        always_adds_one,
        does_not_round,
        turns_the_ratio_over,
        rounds_the_factor,
        squares_only_the_target,
        squares_the_sample_too,
        stops_at_the_root,
        doubles_the_ratio,
    ],
    hints=[
        "Half the standard error takes four times the birds. What would a third of it take?",
        "The improvement is `se / target`. Square it, multiply by `n`, and round up.",
    ],
)

P_VALUE = Quiz(
    "14/p-value",
    "In a small study, a slope has a p-value of 0.30 and a 95% interval from -4 to 12. What can "
    "you conclude?",
    {
        "There is a 30% chance that the true slope is zero.": "The p-value is worked out by "
        "*assuming* that the slope is zero. It is the chance of data like these given that "
        "assumption, and not the chance of the assumption given the data.",
        "The slope is not significant, so the predictor makes no difference.": "A slope of 8 fits "
        "these data as well as a slope of 0 does. Failing to find an effect is not finding that "
        "there is none, least of all in a small study.",
        "The data are consistent with a slope of 10.": "Zero is inside the interval, and so is 10. "
        "The study is too small to tell them apart. The interval shows that at a glance, and the "
        "p-value hides it.",
    },
    right="C",
)


# Exercise 2


def slope_interval(x: np.ndarray, y: np.ndarray, level: float) -> np.ndarray:
    """Without `add_constant`, statsmodels forces the line through the origin. And `conf_int` takes
    `alpha`, the share of intervals that may *miss*, so a 90% interval has an alpha of 0.1. The
    slope is in the last row, after the intercept."""
    import statsmodels.api as sm

    model = sm.OLS(y, sm.add_constant(x)).fit()
    return model.conf_int(alpha=1 - level)[-1]


def has_both_faults(x: np.ndarray, y: np.ndarray, level: float) -> np.ndarray:
    """Both faults are still there. Print `model.params`: how many coefficients should a line have?
    Then read what the argument of `conf_int` means."""
    import statsmodels.api as sm

    model = sm.OLS(y, x).fit()
    return model.conf_int(level)[-1]


def has_no_intercept(x: np.ndarray, y: np.ndarray, level: float) -> np.ndarray:
    """The level is right, but this line is forced through the origin. statsmodels fits an intercept
    only if you add a column of ones."""
    import statsmodels.api as sm

    return sm.OLS(y, x).fit().conf_int(1 - level)[-1]


def passes_the_level_as_alpha(x: np.ndarray, y: np.ndarray, level: float) -> np.ndarray:
    """The centre is right, but the interval is far too narrow. `conf_int` wants the share that may
    miss, so `conf_int(0.9)` is a 10% interval."""
    return slope_interval(x, y, 1 - level)


def ignores_the_level(x: np.ndarray, y: np.ndarray, level: float) -> np.ndarray:
    """That is always the 95% interval, whatever `level` says. Work out `alpha` from `level`."""
    return slope_interval(x, y, 0.95)


def halves_alpha(x: np.ndarray, y: np.ndarray, level: float) -> np.ndarray:
    """Too wide. `conf_int` shares `alpha` between the two ends by itself, so do not halve it."""
    return slope_interval(x, y, (1 + level) / 2)


def both_intervals(x: np.ndarray, y: np.ndarray, level: float) -> np.ndarray:
    """These are the intervals for both coefficients. Return only the slope's row."""
    import statsmodels.api as sm

    return sm.OLS(y, sm.add_constant(x)).fit().conf_int(1 - level)


def reads_the_intercepts_row(x: np.ndarray, y: np.ndarray, level: float) -> np.ndarray:
    """That is the interval for the intercept. The rows follow the order of the columns, and
    `add_constant` puts the ones first unless told otherwise."""
    return both_intervals(x, y, level)[0]


def reads_a_column(x: np.ndarray, y: np.ndarray, level: float) -> np.ndarray:
    """These are the high ends for the intercept and for the slope. Each coefficient has a *row* of
    the table."""
    return both_intervals(x, y, level)[:, -1]


def doubles_alpha(x: np.ndarray, y: np.ndarray, level: float) -> np.ndarray:
    """Too narrow: twice as many intervals may miss as `level` allows. `alpha` is the share for both
    ends together."""
    return slope_interval(x, y, 2 * level - 1)


def passes_a_quantile(x: np.ndarray, y: np.ndarray, level: float) -> np.ndarray:
    """`(1 + level) / 2` is what `stats.t.ppf` would want. `conf_int` wants the share of intervals
    that may miss."""
    return slope_interval(x, y, (1 - level) / 2)


def fixes_alpha(x: np.ndarray, y: np.ndarray, level: float) -> np.ndarray:
    """That is always the 90% interval, which was only an example. Work out `alpha` from `level`."""
    return slope_interval(x, y, 0.9)


def only_drops_the_level(x: np.ndarray, y: np.ndarray, level: float) -> np.ndarray:
    """That is always a 95% interval, and its line is still forced through the origin. Work out
    `alpha` from `level`, and give the model a column of ones."""
    return has_no_intercept(x, y, 0.95)


def slope_cases() -> list[Case]:
    x, y = points(40)
    return [(*five_points(), 0.9), (*points(12), 0.95), (x - 3, -y, 0.8), (x, y % 3, 0.995)]


SLOPE_INTERVAL = Exercise(
    "14/slope-interval",
    slope_interval,
    starter=has_both_faults,
    cases=slope_cases,
    mistakes=[
        has_both_faults,
        has_no_intercept,
        passes_the_level_as_alpha,
        ignores_the_level,
        halves_alpha,
        both_intervals,
        reads_the_intercepts_row,
        reads_a_column,
        doubles_alpha,
        passes_a_quantile,
        fixes_alpha,
        only_drops_the_level,
    ],
    hints=[
        "Compare the call to `sm.OLS` with the lesson's. Then ask whether a higher `level` makes "
        "this interval wider, as it should.",
        "Wrap `x` in `sm.add_constant`, and give `conf_int` the share that may miss, `1 - level`.",
    ],
)

WHICH_INTERVAL = Quiz(
    "14/which-interval",
    "A model of house prices is fitted to a million sales. Its 95% confidence interval for a house "
    "like yours is 299,000 to 301,000 dollars. What will your house fetch?",
    {
        "That interval cannot tell you.": "It says that such houses *average* about 300,000, if "
        "the model has the right shape. Yours has noise of its own, which no amount of data "
        "removes. You need the prediction interval, and it may be a hundred times as wide.",
        "Between 299,000 and 301,000, with 95% confidence.": "That is the interval for the average "
        "of all such houses. It is narrow because there are a million rows, and not because the "
        "houses sell for similar prices.",
        "A little outside that range at worst, since there is so much data.": "More data pins down "
        "the line, but single houses scatter round it as widely as ever. The more rows there are, "
        "the fewer houses fall inside the confidence interval.",
    },
    right="A",
)


# Exercise 3


def boat_interval(x: np.ndarray, y: np.ndarray, x_0: float, k: int) -> tuple[float, float]:
    """Independent sources of doubt add as variances: `s² / k` for the birds and `s² h` for the
    line. One bird gives the prediction interval. As `k` grows, the birds' part fades and the
    confidence interval is left, so the two are the ends of one scale."""
    from scipy import stats

    n = len(x)
    w, b = np.polyfit(x, y, deg=1)
    s = np.sqrt(np.sum((y - (b + w * x)) ** 2) / (n - 2))
    h = 1 / n + (x_0 - x.mean()) ** 2 / np.sum((x - x.mean()) ** 2)
    margin = stats.t.ppf(0.975, df=n - 2) * s * np.sqrt(1 / k + h)
    return b + w * x_0 - margin, b + w * x_0 + margin


def boat(
    case: Case,
    se: Callable[..., float] = lambda s, h, k: s * np.sqrt(1 / k + h),
    lost_by_s: int = 2,
    lost_by_t: int = 2,
    point: float = 0.975,
    multiplier: float | None = None,
) -> tuple[float, float]:
    """The interval, with any of its parts replaced. `lost_by_...` is what is taken from `n`."""
    from scipy import stats

    x, y, x_0, k = case
    line, n = np.polyfit(x, y, deg=1), len(x)
    s = np.sqrt(np.sum((y - np.polyval(line, x)) ** 2) / (n - lost_by_s))
    h = (1 + (x_0 - x.mean()) ** 2 / x.var()) / n
    margin = (multiplier or stats.t.ppf(point, n - lost_by_t)) * se(s, h, k)
    middle = float(np.polyval(line, x_0))
    return middle - margin, middle + margin


def shrinks_the_line_too(*case: Any) -> Any:
    """You divided all of `1 + h` by `k`. If the line is too high, it is too high for every bird in
    the boat, so only the 1 shrinks."""
    return boat(case, lambda s, h, k: s * np.sqrt((1 + h) / k))


def shrinks_only_the_line(*case: Any) -> Any:
    """You divided the wrong part by `k`. The birds share the doubt about the line, `h`. It is their
    own noise, the 1, that averages away."""
    return boat(case, lambda s, h, k: s * np.sqrt(1 + h / k))


def trusts_the_line(*case: Any) -> Any:
    """That allows for the birds' noise and treats the line as exact. Add `h` under the root."""
    return boat(case, lambda s, h, k: s / np.sqrt(k))


def carries_one_bird(*case: Any) -> Any:
    """That is the prediction interval for one bird. The 1 in `1 + h` is that bird's own noise: what
    does it become for an average of `k`?"""
    return boat(case, lambda s, h, k: s * np.sqrt(1 + h))


def carries_every_bird(*case: Any) -> Any:
    """That is the confidence interval, for the average of *all* such birds. A boatload of `k` keeps
    some noise of its own, so add its variance."""
    return boat(case, lambda s, h, k: s * np.sqrt(h))


def adds_the_sds(*case: Any) -> Any:
    """You added the two SDs. Independent doubts partly cancel, so add their squares and then take
    the root."""
    return boat(case, lambda s, h, k: s / np.sqrt(k) + s * np.sqrt(h))


def divides_the_sd_by_k(*case: Any) -> Any:
    """You divided the birds' SD by `k`. It is their *variance* that falls to `s**2 / k`."""
    return boat(case, lambda s, h, k: s * np.sqrt(1 / k**2 + h))


def leaves_out_the_root(*case: Any) -> Any:
    """You multiplied `s` by `1 / k + h`, which is a factor for the variance. The SD needs its
    square root."""
    return boat(case, lambda s, h, k: s * (1 / k + h))


def multiplies_the_variance(*case: Any) -> Any:
    """You gave the multiplier a variance, which is in squared grams. Take the root to get a
    standard error."""
    return boat(case, lambda s, h, k: s**2 * (1 / k + h))


def squares_s(*case: Any) -> Any:
    """Your margin has `s**2` where `s` belongs. Did the noise lose its square root?"""
    return boat(case, lambda s, h, k: s**2 * np.sqrt(1 / k + h))


def adds_a_bare_leverage(*case: Any) -> Any:
    """You added `h` itself to the birds' variance. The line's variance is `s**2 * h`."""
    return boat(case, lambda s, h, k: np.sqrt(s**2 / k + h))


def understates_the_leverage(*case: Any) -> Any:
    """Your `h` lacks its `1 / n`. Even at the mean of `x`, the height of the line is in doubt."""
    return boat(case, lambda s, h, k: s * np.sqrt(1 / k + h - 1 / len(case[0])))


def divides_by_n(*case: Any) -> Any:
    """Your `s` is the plain RMSE, which is a little too small. Divide the sum of the squared
    residuals by `n - 2`."""
    return boat(case, lost_by_s=0)


def divides_by_n_minus_one(*case: Any) -> Any:
    """Your `s` divides by `n - 1`, as for a mean. A line uses up two numbers, so divide by
    `n - 2`."""
    return boat(case, lost_by_s=1)


def gives_t_one_too_many(*case: Any) -> Any:
    """Your t multiplier has `n - 1` degrees of freedom. A line uses up two, so it needs `n - 2`."""
    return boat(case, lost_by_t=1)


def gives_t_every_row(*case: Any) -> Any:
    """Your t multiplier has `n` degrees of freedom. The slope and the intercept use up one each."""
    return boat(case, lost_by_t=0)


def counts_one_coefficient(*case: Any) -> Any:
    """You used `n - 1` both for `s` and for the t multiplier. A line has two coefficients, so it
    leaves `n - 2`."""
    return boat(case, lost_by_s=1, lost_by_t=1)


def cuts_off_one_tail(*case: Any) -> Any:
    """The 0.95 point of t leaves 5% beyond *each* end, which makes a 90% interval. Share the 5%
    between the two ends."""
    return boat(case, point=0.95)


def multiplies_by_1_96(*case: Any) -> Any:
    """1.96 is the multiplier for a large sample. With few rows it is too small: use
    `stats.t.ppf(0.975, df=n - 2)`."""
    return boat(case, multiplier=1.96)


def has_no_multiplier(*case: Any) -> Any:
    """That is one standard error each way. A 95% interval needs the t multiplier too."""
    return boat(case, multiplier=1)


def boatloads() -> list[Case]:
    x, y = points(40)
    return [(*five_points(), 4.0, 4), (*points(12), 2.0, 1), (x - 7, -y, -2.5, 9), (x, y, 11.0, 25)]


BOAT = Exercise(
    "14/boat",
    boat_interval,
    cases=boatloads,
    mistakes=[
        shrinks_the_line_too,
        shrinks_only_the_line,
        trusts_the_line,
        carries_one_bird,
        carries_every_bird,
        adds_the_sds,
        divides_the_sd_by_k,
        leaves_out_the_root,
        multiplies_the_variance,
        squares_s,
        adds_a_bare_leverage,
        understates_the_leverage,
        divides_by_n,
        divides_by_n_minus_one,
        gives_t_one_too_many,
        gives_t_every_row,
        counts_one_coefficient,
        cuts_off_one_tail,
        multiplies_by_1_96,
        has_no_multiplier,
    ],
    hints=[
        "You need the prediction at `x_0`, the noise `s`, the leverage `h` and the multiplier.",
        "Add the two variances, `s**2 / k` and `s**2 * h`, then take the root.",
        "The margin is `stats.t.ppf(0.975, df=n - 2) * s * np.sqrt(1 / k + h)`.",
    ],
)


# Exercise 4


def crossing_interval(x: np.ndarray, y: np.ndarray, target: float, draws: np.ndarray) -> np.ndarray:
    """Work out the number that you care about inside every resample, and take the quantiles last.
    The same row numbers pick from `x` and from `y`, so each bird keeps its own mass. The recipe
    serves for a ratio, a turning point or a gap between two models' errors."""
    crossings = []
    for rows in draws:
        w, b = np.polyfit(x[rows], y[rows], deg=1)
        crossings.append((target - b) / w)
    return np.quantile(crossings, [0.025, 0.975])


def lines(xs: np.ndarray, ys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slope and the intercept for each row of points."""
    u = xs - xs.mean(axis=-1, keepdims=True)
    w = np.sum(u * ys, axis=-1) / np.sum(u**2, axis=-1)
    return w, ys.mean(axis=-1) - w * xs.mean(axis=-1)


def crossing(target: float, w: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (target - b) / w


def middle_95(values: np.ndarray) -> np.ndarray:
    return np.quantile(values, [0.025, 0.975])


def in_each_resample(case: Case, formula: Callable[..., np.ndarray]) -> np.ndarray:
    x, y, target, draws = case
    return formula(target, *lines(x[draws], y[draws]))


def never_resamples(x: np.ndarray, y: np.ndarray, target: float, draws: np.ndarray) -> np.ndarray:
    """Both ends are the same, because every fit used the original rows. Fit to `x[rows]` and
    `y[rows]`."""
    return middle_95(crossing(target, *lines(x, y)))


def keeps_the_first(x: np.ndarray, y: np.ndarray, target: float, draws: np.ndarray) -> np.ndarray:
    """Both ends come from the first resample alone. Is `return` inside the loop?"""
    return crossing_interval(x, y, target, draws[:1])


def keeps_the_last(x: np.ndarray, y: np.ndarray, target: float, draws: np.ndarray) -> np.ndarray:
    """Both ends come from the last resample alone. Make the list before the loop, and add to it
    inside."""
    return crossing_interval(x, y, target, draws[-1:])


def resamples_only_x(x: np.ndarray, y: np.ndarray, target: float, draws: np.ndarray) -> np.ndarray:
    """You resampled `x` and left `y` as it was, so each bird has another's mass. Pick the same rows
    from both."""
    return middle_95(crossing(target, *lines(x[draws], y)))


def resamples_only_y(x: np.ndarray, y: np.ndarray, target: float, draws: np.ndarray) -> np.ndarray:
    """You resampled `y` and left `x` as it was, so each bird has another's flipper. Pick the same
    rows from both."""
    return middle_95(crossing(target, *lines(x, y[draws])))


def fits_x_to_y(x: np.ndarray, y: np.ndarray, target: float, draws: np.ndarray) -> np.ndarray:
    """You fitted a line that predicts `x` from `y`, which is a different line. Fit `y` to `x` as
    usual, and solve for the `x` at which it reaches `target`."""
    return middle_95(in_each_resample((y, x, target, draws), lambda target, w, b: b + w * target))


def keeps_one_intercept(*case: Any) -> Any:
    """You resampled the slope and kept the original intercept. A steeper line has a lower
    intercept, so the two must come from the same resample."""
    _, b = lines(*case[:2])
    return middle_95(in_each_resample(case, lambda target, w, _: crossing(target, w, b)))


def swaps_slope_and_intercept(*case: Any) -> Any:
    """The coefficients have changed places. `np.polyfit` returns the slope first."""
    return middle_95(in_each_resample(case, lambda target, w, b: crossing(target, b, w)))


def loses_the_brackets(*case: Any) -> Any:
    """Only `b` is being divided by `w`, because `/` comes before `-`. Put brackets round
    `target - b`."""
    return middle_95(in_each_resample(case, lambda target, w, b: target - b / w))


def subtracts_backwards(*case: Any) -> Any:
    """Each crossing has the wrong sign. From `target = b + w * x`, it is `b` that is taken from
    `target`."""
    return middle_95(-in_each_resample(case, crossing))


def adds_the_intercept(*case: Any) -> Any:
    """You added `b` to `target`. It changes sign as it crosses the equals sign of
    `target = b + w * x`."""
    return middle_95(in_each_resample(case, lambda target, w, b: crossing(target, w, -b)))


def predicts_at_the_target(*case: Any) -> Any:
    """That is the height of the line at `x = target`. Here `target` is the height, and you want the
    `x`."""
    return middle_95(in_each_resample(case, lambda target, w, b: b + w * target))


def keeps_the_middle_90(*case: Any) -> Any:
    """Cutting 5% from each end leaves 90%. For a 95% interval, cut at 0.025 and 0.975."""
    return np.quantile(in_each_resample(case, crossing), [0.05, 0.95])


def gives_shares_to_percentile(*case: Any) -> Any:
    """Both ends lie among the very lowest crossings, because `np.percentile` counts from 0 to 100.
    `np.quantile` takes shares."""
    return np.percentile(in_each_resample(case, crossing), [0.025, 0.975])


def returns_every_crossing(*case: Any) -> Any:
    """These are the right crossings. Now return their quantiles at 0.025 and 0.975."""
    return in_each_resample(case, crossing)


def takes_the_quantiles_first(*case: Any) -> Any:
    """You took quantiles of the slopes and of the intercepts, and combined those. That pairs
    numbers from different resamples: find each resample's crossing first."""
    return in_each_resample(case, lambda target, w, b: crossing(target, middle_95(w), middle_95(b)))


def crossing_cases() -> list[Case]:
    rng, (x, y) = np.random.default_rng(0), points(20)
    return [
        (*five_points(), 10.0, np.array([[0, 1, 1, 3, 4], [0, 0, 2, 3, 3], [1, 2, 2, 4, 4]])),
        (*points(15), 12.0, rng.integers(15, size=(40, 15))),
        (*points(40), 18.0, rng.integers(40, size=(100, 40))),
        (x - 6, 4 - y, -15.0, rng.integers(20, size=(30, 20))),
    ]


CROSSING = Exercise(
    "14/crossing",
    crossing_interval,
    cases=crossing_cases,
    mistakes=[
        never_resamples,
        keeps_the_first,
        keeps_the_last,
        resamples_only_x,
        resamples_only_y,
        fits_x_to_y,
        keeps_one_intercept,
        swaps_slope_and_intercept,
        loses_the_brackets,
        subtracts_backwards,
        adds_the_intercept,
        predicts_at_the_target,
        keeps_the_middle_90,
        gives_shares_to_percentile,
        returns_every_crossing,
        takes_the_quantiles_first,
    ],
    hints=[
        "Loop with `for rows in draws`. One resample is `x[rows]` with `y[rows]`.",
        "`w, b = np.polyfit(x[rows], y[rows], deg=1)` fits it. Collect `(target - b) / w` in a "
        "list, and take the quantiles after the loop.",
    ],
)


# Lab

CHIRPS = 55
RULE = 1 / 4  # degrees for each chirp


def crickets(species: str = "niveus") -> tuple[np.ndarray, np.ndarray]:
    """The rates and temperatures of one species, or of both if none is named."""
    table = helpers.load("crickets")
    rows = table[table["species"].str.endswith(species)]
    return rows["rate"].to_numpy(), rows["temp"].to_numpy()


@dataclass(frozen=True)
class Fit:
    """Least squares on columns that are zero tonight, so that the intercept is the forecast."""

    weights: np.ndarray
    se: np.ndarray
    hc3: np.ndarray
    left_out: np.ndarray  # each row's residual from a fit to the others
    s: float
    t: float

    def forecast(self, margin: float) -> np.ndarray:
        return around(self.weights[0], margin)

    def one_night(self) -> float:
        return float(np.hypot(self.s, self.se[0]))


def around(middle: float, margin: float) -> np.ndarray:
    return np.array([middle - margin, middle + margin])


def least_squares(y: np.ndarray, *columns: np.ndarray) -> Fit:
    from scipy.special import stdtrit

    design = np.column_stack([np.ones(len(y)), *columns])
    solver, df = np.linalg.pinv(design), len(y) - design.shape[1]
    e = y - design @ solver @ y
    s, left_out = np.sqrt(e @ e / df), e / (1 - np.diag(design @ solver))
    se, hc3 = np.linalg.norm(solver * s, axis=1), np.linalg.norm(solver * left_out, axis=1)
    return Fit(solver @ y, se, hc3, left_out, s, stdtrit(df, 0.975))


def own_line(species: str = "niveus") -> Fit:
    rate, temp = crickets(species)
    return least_squares(temp, rate - CHIRPS)


def sound_lines() -> list[Fit]:
    """Her species alone, and both together with a level, or a level and a slope, for each."""
    table = helpers.load("crickets")
    temp, u = table["temp"].to_numpy(), table["rate"].to_numpy() - CHIRPS
    other = (table["species"] != "O. niveus").to_numpy()
    return [own_line(), least_squares(temp, u, other), least_squares(temp, u, other, u * other)]


def resampled_lines(seed: int, species: str = "niveus") -> tuple[np.ndarray, np.ndarray]:
    """The slope, and tonight's forecast, in each of 1,000 resamples."""
    rate, temp = crickets(species)
    rows = np.random.default_rng(seed).integers(len(rate), size=(1000, len(rate)))
    return lines(rate[rows] - CHIRPS, temp[rows])


def ranges_for_tonight() -> Iterator[np.ndarray]:
    """Tonight is one new case, so its range has to allow for one cricket's own scatter as well as
    for doubt about the line."""
    rate, temp = crickets()
    u, line = rate - CHIRPS, own_line()
    for fit in [*sound_lines(), least_squares(temp, u, u**2)]:
        yield fit.forecast(fit.t * fit.one_night())
        yield fit.forecast(2 * fit.s)
    yield line.forecast(2 * np.std(temp - line.weights[0] - line.weights[1] * u))
    yield line.forecast(2 * np.sqrt(np.mean(line.left_out**2)))
    yield line.forecast(np.abs(line.left_out).max())


def covers_the_average_night() -> Iterator[np.ndarray]:
    """That is a confidence interval, for the *average* temperature of all the nights with this
    count. Draw it over the crickets, and see how many fall outside. Tonight is a single night."""
    for fit in [*sound_lines(), own_line("")]:
        yield fit.forecast(fit.t * fit.se[0])


def mixes_the_species() -> Iterator[np.ndarray]:
    """That comes from one line through both species, which takes the gap between them for noise.
    She knows which kind she heard, so she can do much better."""
    both = own_line("")
    yield both.forecast(both.t * both.one_night())
    yield both.forecast(2 * both.s)


def allows_one_typical_miss() -> Iterator[np.ndarray]:
    """That reaches one typical miss to each side, which holds on only about two nights in three.
    What multiplier does 19 in 20 take?"""
    line = own_line()
    yield line.forecast(line.one_night())


def hears_the_other_species() -> Iterator[np.ndarray]:
    """That is the range for *O. exclamationis*. Hers is the other kind."""
    other = own_line("exclamationis")
    yield other.forecast(other.t * other.one_night())


TONIGHT = Interval(
    "14/lab-tonight",
    ranges_for_tonight,
    [covers_the_average_night, mixes_the_species, allows_one_typical_miss, hears_the_other_species],
    hints=[
        "Which rows are about her cricket? And is she the lesson's ecologist, or its vet?",
        "Fit `temp` to `rate` with `sm.OLS`, on her species. Then read the `obs_ci` columns of "
        "`get_prediction([[1, 55]]).summary_frame()`.",
    ],
    slack=0.15,
)


def slope_ranges() -> Iterator[np.ndarray]:
    """A slope is a fact about all such crickets, so here a confidence interval is the right kind.
    The formula, HC3 and the bootstrap give much the same one."""
    for fit in sound_lines():
        for margin in [fit.t * fit.se[1], 2 * fit.se[1], fit.t * fit.hc3[1], 1.96 * fit.hc3[1]]:
            yield around(fit.weights[1], margin)
    for seed in range(10):
        yield middle_95(resampled_lines(seed)[0])


def pools_the_slopes() -> Iterator[np.ndarray]:
    """That is the slope of one line through both species. Plot them in two colours: the line is
    flatter than either, because it has to cross from one to the other."""
    both = own_line("")
    for se in [both.se[1], both.hc3[1]]:
        yield around(both.weights[1], both.t * se)
    yield middle_95(resampled_lines(0, "")[0])


def counts_chirps_per_degree() -> Iterator[np.ndarray]:
    """That is in chirps for each degree, and she wants degrees for each chirp. Remember that
    `sm.OLS` takes the response first."""
    for species in ["niveus", ""]:
        fit = least_squares(*crickets(species))
        yield around(fit.weights[1], fit.t * fit.se[1])


def allows_one_standard_error() -> Iterator[np.ndarray]:
    """That is one standard error each way. A 95% interval needs the multiplier too."""
    line = own_line()
    yield around(line.weights[1], line.se[1])


def reads_the_intercept() -> Iterator[np.ndarray]:
    """That is the interval for the intercept, which is in the first row. The slope's is next."""
    rate, temp = crickets()
    fit = least_squares(temp, rate)
    yield around(fit.weights[0], fit.t * fit.se[0])


def reads_a_curve() -> Iterator[np.ndarray]:
    """That is one coefficient of a quadratic, which is the curve's slope at a single count. She
    wants one figure for all counts, and that is the slope of a straight line."""
    rate, temp = crickets()
    for u in [rate - CHIRPS, rate]:
        fit = least_squares(temp, u, u**2)
        yield around(fit.weights[1], fit.t * fit.se[1])


SLOPE = Interval(
    "14/lab-slope",
    slope_ranges,
    [
        pools_the_slopes,
        counts_chirps_per_degree,
        allows_one_standard_error,
        reads_the_intercept,
        reads_a_curve,
    ],
    hints=[
        "Degrees for each chirp is a coefficient of the line that you have already fitted.",
        "`conf_int()` has a row for each coefficient. If you fitted to pandas columns, `[1]` picks "
        "a column of it, so fit to arrays. Or bootstrap the slope.",
    ],
    slack=0.002,
)


def judge_the_rule(ends: np.ndarray) -> str:
    return "too small" if ends[0] > RULE else "too large" if ends[1] < RULE else "plausible"


def verdicts_on_the_rule() -> Iterator[str]:
    """His 0.25 is a null hypothesis, and it lies below the interval, so the data reject it. That
    does not make the error large: over ten chirps it comes to about a third of a degree."""
    line = own_line()
    yield judge_the_rule(around(line.weights[1], line.t * line.se[1]))
    yield judge_the_rule(middle_95(resampled_lines(0)[0]))


def judges_by_both_species() -> Iterator[str]:
    """One line through both species would say so, but only one lives here. Or did you compare his
    4 with a slope? Turn his rule into degrees for each chirp first."""
    yield judge_the_rule(next(pools_the_slopes()))


def finds_it_near_enough() -> Iterator[str]:
    """It looks near, but nearness is measured in standard errors. The summary's p-value is no help,
    since that tests a slope of zero. Is his slope inside your straight line's interval?"""
    yield "plausible"


RULE_OF_THUMB = Choice(
    "14/lab-rule",
    verdicts_on_the_rule,
    [judges_by_both_species, finds_it_near_enough],
    hints=[
        "What slope is he claiming, in degrees for each chirp?",
        "The data reject any slope that lies outside the 95% interval. On which side is his?",
    ],
    options=["too small", "too large", "plausible"],
)


def no_table_is_enough() -> Iterator[str]:
    """More rows only pin down the line. Most of her range is the scatter of single crickets round
    it, which would stay. To halve the range she needs a better measurement, and could try
    averaging the counts of several crickets on the night."""
    yield "no such number"


def halves_a_standard_error() -> Iterator[str]:
    """That would halve a *confidence* interval. Her range has two parts: work out how large each
    is, and which of them more rows would shrink."""
    yield "four times"


def doubles_the_rows() -> Iterator[str]:
    """Twice the rows would not halve even the doubt about the line. And is that doubt the only
    thing in her range?"""
    yield "twice"


def trusts_a_huge_table() -> Iterator[str]:
    """With so many rows, `h` would be almost zero. Put that in the formula for her range, and see
    how much of the width is left."""
    yield "a hundred times"


MORE_CRICKETS = Choice(
    "14/lab-more",
    no_table_is_enough,
    [halves_a_standard_error, doubles_the_rows, trusts_a_huge_table],
    hints=[
        "Her margin is the multiplier times `s * np.sqrt(1 + h)`. What do more rows do to each?",
        "Suppose that she knew the line exactly. About two times `s` would still be needed on each "
        "side. Compare that with her present margin.",
    ],
    options=["twice", "four times", "a hundred times", "no such number"],
)


def keep_the_diary() -> tuple[tuple[float, float], np.ndarray, str, str]:
    """Tonight it is between 19.1 and 21.0 °C. Ranges read from the pale band should hold the true
    temperature on about 19 nights in 20, and a larger table would narrow them only a little,
    because single crickets stray from the line by about 0.4 °C. Each extra chirp adds 0.26 to 0.30
    of a degree, which is slightly more than the other camper's quarter. All this rests on 17
    *O. niveus* that chirped 44 to 85 times a minute, so do not rely on it for another species or
    beyond those counts."""
    import statsmodels.api as sm

    crickets = helpers.load("crickets")
    niveus = crickets[crickets["species"] == "O. niveus"]
    rate, temp = niveus["rate"].to_numpy(), niveus["temp"].to_numpy()
    print(f"{len(rate)} crickets, at {rate.min():.0f} to {rate.max():.0f} chirps a minute")

    line = sm.OLS(temp, sm.add_constant(rate)).fit()
    tonight = line.get_prediction([[1, 55]]).summary_frame().iloc[0]
    low, high = tonight["obs_ci_lower"], tonight["obs_ci_upper"]
    slope = line.conf_int()[1]
    print(f"Tonight: {low:.1f} to {high:.1f} °C, a margin of {(high - low) / 2:.2f}")
    print(f"Each chirp: {slope[0]:.3f} to {slope[1]:.3f} °C")

    s = np.sqrt(np.sum((temp - line.fittedvalues) ** 2) / (len(temp) - 2))
    print(f"Noise {s:.2f} °C: with the line known exactly, the margin would be about {2 * s:.2f}")

    counts = np.linspace(rate.min(), rate.max(), 50)
    band = line.get_prediction(sm.add_constant(counts)).summary_frame()
    fig, ax = plt.subplots()
    ax.fill_between(counts, band["obs_ci_lower"], band["obs_ci_upper"], alpha=0.2, label="95%")
    ax.scatter(rate, temp, color="black", label="O. niveus")
    ax.plot([55, 55], [low, high], color="C1", label="tonight")
    ax.set(title="One cricket gives the temperature to within about a degree")
    ax.set(xlabel="Chirps a minute", ylabel="Temperature (°C)")
    ax.legend()
    plt.show()
    return (low, high), slope, "too small", "no such number"


LAB = Lab(
    "14/lab",
    keep_the_diary,
    [TONIGHT, SLOPE, RULE_OF_THUMB, MORE_CRICKETS],
    checklist=[
        "A range in °C, with its promise in plain words: it is about single nights.",
        "A chart with the count along the bottom, and a band that holds nearly all the crickets.",
        "The limits of the promise: one species, and only the counts that the table covers.",
    ],
    hints=[
        "Plot temperature against chirps, with a colour for each species, before you fit anything.",
        "One statsmodels fit can answer all four questions. For each, ask whether it is about the "
        "line or about one night.",
    ],
)


# Going further

CONFORMAL = Quiz(
    "14/conformal",
    "You put 90% split conformal intervals round a poor model, which ignores its best predictor. "
    "New rows come from the same source as the old. What happens?",
    {
        "Fewer than 90% of the new rows are covered.": "The margin is measured from this model's "
        "own misses, on rows that it has not seen. Bigger misses give a bigger margin.",
        "About 90% are covered, by wide intervals.": "The promise holds for any model. A better "
        "one buys narrower intervals, so compare methods by their width as well as their coverage.",
        "About 90% are covered, within every group of rows.": "Only on average over all of them. "
        "A group that the model serves badly can fall far short, as the richest households did.",
    },
    right="B",
)


# Exercise 5


def conformal_interval(
    y_cal: np.ndarray, pred_cal: np.ndarray, pred_new: np.ndarray, level: float
) -> tuple[np.ndarray, np.ndarray]:
    """The new row makes `m + 1` scores in all, and is equally likely to hold any rank among them.
    So it is at or below the k-th of the others with a chance of `k / (m + 1)`, and rounding up
    makes that at least `level`. The score is a share, so the margin is that share of each new
    prediction."""
    scores = np.sort(np.abs(y_cal - pred_cal) / pred_cal)
    k = int(np.ceil((len(scores) + 1) * level))
    margin = scores[k - 1] * pred_new
    return pred_new - margin, pred_new + margin


def rank(m: int, level: float) -> int:
    return int(np.ceil((m + 1) * level))


def conformal(
    case: Case,
    score: Callable[..., np.ndarray] = lambda y, pred: abs(y - pred) / pred,
    k: Callable[[int, float], int] = rank,
    pick: Callable[..., float] = lambda scores, k: np.sort(scores)[k - 1],
    margin: Callable[..., Any] = np.multiply,
) -> tuple[np.ndarray, np.ndarray]:
    """The intervals, with any of the four steps replaced."""
    y_cal, pred_cal, pred_new, level = case
    reach = margin(pick(score(y_cal, pred_cal), k(len(y_cal), level)), pred_new)
    return pred_new - reach, pred_new + reach


def takes_a_plain_quantile(*case: Any) -> Any:
    """`np.quantile` at `level` falls a little short, because it does not count the new row. Sort
    the scores and take the k-th."""
    return conformal(case, pick=lambda scores, _: np.quantile(scores, case[-1]))


def interpolates(*case: Any) -> Any:
    """`np.quantile` lands between two scores, and the promise is about one of them. Sort the scores
    and take the k-th."""
    return conformal(case, pick=lambda scores, k: np.quantile(scores, k / len(scores)))


def counts_from_zero(*case: Any) -> Any:
    """You went one score too far. The k-th smallest is at position `k - 1`."""
    return conformal(case, pick=lambda scores, k: np.sort(scores)[k])


def never_sorts(*case: Any) -> Any:
    """That is the k-th score in the order of the rows. Sort them first, and keep the result:
    `np.sort` returns a new array."""
    return conformal(case, pick=lambda scores, k: scores[k - 1])


def counts_from_the_top(*case: Any) -> Any:
    """That is the k-th *largest* score, so a higher level gives a narrower interval. Count from the
    smallest."""
    return conformal(case, pick=lambda scores, k: np.sort(scores)[-k])


def forgets_the_new_row(*case: Any) -> Any:
    """You worked out `k` from `m` scores. The new row makes `m + 1`, and without it the intervals
    can fall short of the level."""
    return conformal(case, k=lambda m, level: rank(m - 1, level))


def rounds_k_down(*case: Any) -> Any:
    """You rounded `k` down, as `int` does, so the intervals fall short of the level. `np.ceil`
    rounds up."""
    return conformal(case, k=lambda m, level: int((m + 1) * level))


def rounds_k_to_the_nearest(*case: Any) -> Any:
    """You rounded `k` to the nearest whole number, which can fall short of the level. `np.ceil`
    always rounds up."""
    return conformal(case, k=lambda m, level: round((m + 1) * level))


def passes_a_whole_k(*case: Any) -> Any:
    """That is one score too far when `(m + 1) * level` is already whole. Round up with `np.ceil`,
    and take position `k - 1`."""
    return conformal(case, k=lambda m, level: int((m + 1) * level) + 1)


def uses_one_margin(*case: Any) -> Any:
    """Your intervals all have one width, as in the lesson's first try. Divide each miss by its
    prediction, then multiply the chosen score by `pred_new`."""
    return conformal(case, score=lambda y, pred: abs(y - pred), margin=lambda score, _: score)


def leaves_the_margin_as_a_share(*case: Any) -> Any:
    """You chose the right score, but it is a share. Multiply it by `pred_new` to get a margin in
    the response's units."""
    return conformal(case, margin=lambda score, _: score)


def halves_the_margin(*case: Any) -> Any:
    """Your intervals are half as wide as they should be. The score is a miss in either direction,
    so the whole margin goes on each side."""
    return conformal(case, margin=lambda score, pred: score * pred / 2)


def never_takes_the_share(*case: Any) -> Any:
    """You multiplied `pred_new` by a miss that is still in the response's units. Divide each miss
    by its own prediction first."""
    return conformal(case, score=lambda y, pred: abs(y - pred))


def divides_by_the_response(*case: Any) -> Any:
    """You divided each miss by the response. A new row's response is unknown, so the share must be
    of the *prediction*."""
    return conformal(case, score=lambda y, pred: abs(y - pred) / y)


def scores_with_signs(*case: Any) -> Any:
    """Your scores keep their signs, so a response far *below* its prediction counts as a small
    miss. Score the size of each miss."""
    return conformal(case, score=lambda y, pred: (y - pred) / pred)


def scores_with_reversed_signs(*case: Any) -> Any:
    """Your scores keep their signs, so a response far *above* its prediction counts as a small
    miss. Score the size of each miss."""
    return conformal(case, score=lambda y, pred: (pred - y) / pred)


def conformal_cases() -> list[Case]:
    rng = np.random.default_rng(0)
    cases: list[Case] = [
        (np.array([11.0, 16, 39, 30]), np.array([10.0, 20, 30, 50]), np.array([10.0, 100]), 0.5)
    ]
    # Where (m + 1) * level is whole, the level is exact in binary, so rounding cannot move k.
    sizes = [(7, 0.75), (9, 0.5), (7, 0.6), (11, 0.3), (12, 0.85), (30, 0.8), (75, 0.9), (60, 0.95)]
    for (m, level), size in zip(sizes, [10, 0.1] * 4, strict=True):
        predictions = size * rng.uniform(2, 20, m)
        observed = predictions * rng.lognormal(0, 0.7, m)  # some miss by more than 100%
        cases.append((observed, predictions, size * rng.uniform(2, 20, 3), level))
    return cases


CONFORMAL_INTERVAL = Exercise(
    "14/conformal-interval",
    conformal_interval,
    cases=conformal_cases,
    mistakes=[
        takes_a_plain_quantile,
        interpolates,
        counts_from_zero,
        never_sorts,
        counts_from_the_top,
        forgets_the_new_row,
        rounds_k_down,
        rounds_k_to_the_nearest,
        passes_a_whole_k,
        uses_one_margin,
        leaves_the_margin_as_a_share,
        halves_the_margin,
        never_takes_the_share,
        divides_by_the_response,
        scores_with_signs,
        scores_with_reversed_signs,
    ],
    hints=[
        "The scores are `np.abs(y_cal - pred_cal) / pred_cal`. Sort them.",
        "`k = int(np.ceil((m + 1) * level))`, and Python counts from 0.",
        "The chosen score times `pred_new` is the margin. Subtract it, and add it.",
    ],
)

NOTES = Notes(
    cut="Leave exercises 1 and 3 as homework. Read the first simulation line by line, and only run "
    "the later ones, which have the same shape. Keep the curves: they settle lesson 1's answer.",
    explorers=[
        "Take a vote, then go from 10 birds to 320: the width collapses and the count stays near "
        "95. Then lower `percent` to 50. Point at one interval, and ask how its owner could know "
        "whether it had missed.",
        "Start at 0, where both methods work, and sweep right and then left. The total noise is "
        "the same at every setting: only its place changes.",
    ],
    misconceptions=[
        "That a p-value is the chance that the slope is zero.",
        "That a confidence interval covers 95% of new cases.",
        "That a narrow interval, or a robust one, shows that the model's shape is right.",
        "That enough rows would make a prediction interval as narrow as you like.",
    ],
    discussion=[
        "A colleague tried thirty predictors and reports the two that were significant. What would "
        "you ask for?",
        "A lender's 95% intervals cover 99% of one group of customers and 70% of another, and 95% "
        "overall. Has the promise been kept?",
    ],
)
