"""Uncertainty."""

import numpy as np

from helpers.key import Case, Exercise, Notes, Quiz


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


BIRDS_NEEDED = Exercise(
    "14/birds-needed",
    birds_needed,
    # The first answer is whole. Its n is a square, so that no route to it rounds 100 up to 101.
    cases=lambda: [(2.0, 25, 1.0), (1.52, 342, 1.0), (0.9, 25, 0.35), (3.1, 47, 0.7)],
    mistakes=[
        forgets_the_square,
        takes_the_root,
        rounds_down,
        counts_only_the_extra,
        rounds_to_the_nearest,
        always_adds_one,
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
    """That is the default 95% interval, whatever `level` says. Work out `alpha` from `level`."""
    return slope_interval(x, y, 0.95)


def halves_alpha(x: np.ndarray, y: np.ndarray, level: float) -> np.ndarray:
    """Too wide. `conf_int` shares `alpha` between the two ends by itself, so do not halve it."""
    return slope_interval(x, y, (1 + level) / 2)


SLOPE_INTERVAL = Exercise(
    "14/slope-interval",
    slope_interval,
    starter=has_both_faults,
    cases=lambda: [(*five_points(), 0.9), (*points(12), 0.95), (*points(40), 0.8)],
    mistakes=[
        has_both_faults,
        has_no_intercept,
        passes_the_level_as_alpha,
        ignores_the_level,
        halves_alpha,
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
        "That interval cannot tell you.": "It says that such houses *average* about 300,000. Yours "
        "has noise of its own, which no amount of data removes. You need the prediction interval, "
        "and it may be a hundred times as wide.",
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


def leverage(x: np.ndarray, x_0: float) -> float:
    return 1 / len(x) + (x_0 - x.mean()) ** 2 / np.sum((x - x.mean()) ** 2)


def stretched(ends: tuple[float, float], factor: float) -> tuple[float, float]:
    middle, margin = (ends[0] + ends[1]) / 2, (ends[1] - ends[0]) / 2
    return middle - factor * margin, middle + factor * margin


def shrinks_the_line_too(x: np.ndarray, y: np.ndarray, x_0: float, k: int) -> tuple[float, float]:
    """You divided all of `1 + h` by `k`. If the line is too high, it is too high for every bird in
    the boat, so only the 1 shrinks."""
    return stretched(boat_interval(x, y, x_0, 1), k**-0.5)


def trusts_the_line(x: np.ndarray, y: np.ndarray, x_0: float, k: int) -> tuple[float, float]:
    """That allows for the birds' noise and treats the line as exact. Add `h` under the root."""
    return stretched(boat_interval(x, y, x_0, k), (1 + k * leverage(x, x_0)) ** -0.5)


def carries_one_bird(x: np.ndarray, y: np.ndarray, x_0: float, k: int) -> tuple[float, float]:
    """That is the prediction interval for one bird. The 1 in `1 + h` is that bird's own noise: what
    does it become for an average of `k`?"""
    return boat_interval(x, y, x_0, 1)


def divides_by_n(x: np.ndarray, y: np.ndarray, x_0: float, k: int) -> tuple[float, float]:
    """Your `s` is the plain RMSE, which is a little too small. Divide the sum of the squared
    residuals by `n - 2`."""
    return stretched(boat_interval(x, y, x_0, k), np.sqrt(1 - 2 / len(x)))


def multiplies_by_1_96(x: np.ndarray, y: np.ndarray, x_0: float, k: int) -> tuple[float, float]:
    """1.96 is the multiplier for a large sample. With few rows it is too small: use
    `stats.t.ppf(0.975, df=n - 2)`."""
    from scipy import stats

    return stretched(boat_interval(x, y, x_0, k), 1.96 / stats.t.ppf(0.975, len(x) - 2))


def adds_the_sds(x: np.ndarray, y: np.ndarray, x_0: float, k: int) -> tuple[float, float]:
    """You added the two SDs. Independent doubts partly cancel, so add their squares and then take
    the root."""
    h = leverage(x, x_0)
    return stretched(boat_interval(x, y, x_0, k), (k**-0.5 + h**0.5) / np.sqrt(1 / k + h))


BOAT = Exercise(
    "14/boat",
    boat_interval,
    cases=lambda: [(*five_points(), 4.0, 4), (*points(12), 2.0, 1), (*points(40), 11.0, 25)],
    mistakes=[
        shrinks_the_line_too,
        trusts_the_line,
        carries_one_bird,
        divides_by_n,
        multiplies_by_1_96,
        adds_the_sds,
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


def resampled_lines(x: np.ndarray, y: np.ndarray, draws: np.ndarray) -> np.ndarray:
    return np.array([np.polyfit(x[rows], y[rows], deg=1) for rows in draws]).T


def never_resamples(x: np.ndarray, y: np.ndarray, target: float, draws: np.ndarray) -> np.ndarray:
    """Both ends are the same, because every fit used the original rows. Fit to `x[rows]` and
    `y[rows]`."""
    return crossing_interval(x, y, target, np.arange(len(x)).reshape(1, -1))


def keeps_one_intercept(
    x: np.ndarray, y: np.ndarray, target: float, draws: np.ndarray
) -> np.ndarray:
    """You resampled the slope and kept the original intercept. A steeper line has a lower
    intercept, so the two must come from the same resample."""
    w, _ = resampled_lines(x, y, draws)
    return np.quantile((target - np.polyfit(x, y, deg=1)[1]) / w, [0.025, 0.975])


def keeps_the_middle_90(
    x: np.ndarray, y: np.ndarray, target: float, draws: np.ndarray
) -> np.ndarray:
    """Cutting 5% from each end leaves 90%. For a 95% interval, cut at 0.025 and 0.975."""
    w, b = resampled_lines(x, y, draws)
    return np.quantile((target - b) / w, [0.05, 0.95])


def swaps_slope_and_intercept(
    x: np.ndarray, y: np.ndarray, target: float, draws: np.ndarray
) -> np.ndarray:
    """The coefficients have changed places. `np.polyfit` returns the slope first."""
    b, w = resampled_lines(x, y, draws)
    return np.quantile((target - b) / w, [0.025, 0.975])


def crossing_cases() -> list[Case]:
    rng = np.random.default_rng(0)
    return [
        (*five_points(), 10.0, np.array([[0, 1, 1, 3, 4], [0, 0, 2, 3, 3], [1, 2, 2, 4, 4]])),
        (*points(15), 12.0, rng.integers(15, size=(40, 15))),
        (*points(40), 18.0, rng.integers(40, size=(100, 40))),
    ]


CROSSING = Exercise(
    "14/crossing",
    crossing_interval,
    cases=crossing_cases,
    mistakes=[never_resamples, keeps_one_intercept, keeps_the_middle_90, swaps_slope_and_intercept],
    hints=[
        "Loop with `for rows in draws`. One resample is `x[rows]` with `y[rows]`.",
        "`w, b = np.polyfit(x[rows], y[rows], deg=1)` fits it. Collect `(target - b) / w` in a "
        "list, and take the quantiles after the loop.",
    ],
)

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


Ends = tuple[np.ndarray, np.ndarray]


def around(pred_new: np.ndarray, margin: np.ndarray) -> Ends:
    return pred_new - margin, pred_new + margin


def kth(scores: np.ndarray, level: float, shift: int = 0) -> np.ndarray:
    return np.sort(scores)[int(np.ceil((len(scores) + 1) * level)) - 1 + shift]


def takes_a_plain_quantile(
    y_cal: np.ndarray, pred_cal: np.ndarray, pred_new: np.ndarray, level: float
) -> Ends:
    """`np.quantile` at `level` falls a little short, because it does not count the new row. Sort
    the scores and take the k-th."""
    return around(pred_new, np.quantile(abs(y_cal / pred_cal - 1), level) * pred_new)


def counts_from_zero(
    y_cal: np.ndarray, pred_cal: np.ndarray, pred_new: np.ndarray, level: float
) -> Ends:
    """You went one score too far. The k-th smallest is at position `k - 1`."""
    return around(pred_new, kth(abs(y_cal / pred_cal - 1), level, shift=1) * pred_new)


def uses_one_margin(
    y_cal: np.ndarray, pred_cal: np.ndarray, pred_new: np.ndarray, level: float
) -> Ends:
    """Your intervals all have one width, as in the lesson's first try. Divide each miss by its
    prediction, then multiply the chosen score by `pred_new`."""
    return around(pred_new, kth(abs(y_cal - pred_cal), level))


def leaves_the_margin_as_a_share(
    y_cal: np.ndarray, pred_cal: np.ndarray, pred_new: np.ndarray, level: float
) -> Ends:
    """You chose the right score, but it is a share. Multiply it by `pred_new` to get a margin in
    the response's units."""
    return around(pred_new, kth(abs(y_cal / pred_cal - 1), level))


def divides_by_the_response(
    y_cal: np.ndarray, pred_cal: np.ndarray, pred_new: np.ndarray, level: float
) -> Ends:
    """You divided each miss by the response. A new row's response is unknown, so the share must be
    of the *prediction*."""
    return around(pred_new, kth(abs(pred_cal / y_cal - 1), level) * pred_new)


def conformal_cases() -> list[Case]:
    rng = np.random.default_rng(0)
    cases: list[Case] = [
        (np.array([11.0, 16, 39, 30]), np.array([10.0, 20, 30, 50]), np.array([10.0, 100]), 0.5)
    ]
    for m, level in [(30, 0.8), (75, 0.9)]:
        predictions = rng.uniform(20, 200, m)
        observed = predictions * rng.lognormal(0, 0.2, m)
        cases.append((observed, predictions, rng.uniform(20, 200, 3), level))
    return cases


CONFORMAL_INTERVAL = Exercise(
    "14/conformal-interval",
    conformal_interval,
    cases=conformal_cases,
    mistakes=[
        takes_a_plain_quantile,
        counts_from_zero,
        uses_one_margin,
        leaves_the_margin_as_a_share,
        divides_by_the_response,
    ],
    hints=[
        "The scores are `np.abs(y_cal - pred_cal) / pred_cal`. Sort them.",
        "`k = int(np.ceil((m + 1) * level))`, and Python counts from 0.",
        "The chosen score times `pred_new` is the margin. Subtract it, and add it.",
    ],
)

NOTES = Notes(
    cut="Leave the conformal section and exercises 3 and 5 as homework. Run `bootstrap_ends` "
    "without reading it: the table that it helps to make is what matters.",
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
        "That 90% coverage overall means 90% in every group.",
    ],
    discussion=[
        "A colleague tried thirty predictors and reports the two that were significant. What would "
        "you ask for?",
        "A lender's 90% intervals cover 99% of one group of customers and 70% of another. Has the "
        "promise been kept?",
    ],
)
