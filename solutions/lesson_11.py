"""Transforming the output."""

import numpy as np
import pandas as pd

from helpers.key import Case, Exercise, Notes, Quiz


def stones(n: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(n)
    carats = rng.uniform(0.3, 2, n)
    return carats, 4000 * carats**1.7 * np.exp(rng.normal(0, 0.5, n))


FOUR_STONES = np.array([1.0, 1, 2, 2]), np.array([1000.0, 4000, 3000, 12000])


# Exercise 1


def percent_change(w: float, step: float) -> float:
    """The log rises by `w * step`, so the prediction is multiplied by `exp(w * step)`. Take away
    the 1 that you started with, and the rest is the change. Steps compound like interest, and a
    fall can never pass 100%."""
    return 100 * (np.exp(w * step) - 1)


def takes_the_short_cut(w: float, step: float) -> float:
    """That is the short cut, which holds only for small changes. Use `np.exp`."""
    return 100 * w * step


def does_not_compound(w: float, step: float) -> float:
    """You found the change for a step of 1 and multiplied it up. Percentages compound, so `step`
    belongs inside the `exp`."""
    return step * percent_change(w, 1)


def gives_a_fraction(w: float, step: float) -> float:
    """That is the change as a fraction. Multiply by 100."""
    return percent_change(w, step) / 100


def keeps_the_original(w: float, step: float) -> float:
    """That is the new value as a percentage of the old. The *change* is 100 less."""
    return percent_change(w, step) + 100


PERCENT_CHANGE = Exercise(
    "11/percent-change",
    percent_change,
    cases=lambda: [(0.7, 1.0), (0.09, 4.0), (-1.2, 1.0), (0.3, -0.5)],
    mistakes=[takes_the_short_cut, does_not_compound, gives_a_fraction, keeps_the_original],
    hints=[
        "By how much does the predicted log change? What does that multiply the prediction by?",
        "A factor of 1.25 is a change of 25%. Your factor is `np.exp(w * step)`.",
    ],
)


# Exercise 2


def doubling_time(days: np.ndarray, cases: np.ndarray) -> float:
    """Doubling adds `log(2)` to the log, and the line adds `w` each day. For lesson 5's outbreak
    this gives exactly one day, and the line forecasts day 10 exactly, from two coefficients."""
    w, _ = np.polyfit(days, np.log(cases), deg=1)
    return np.log(2) / w


def returns_the_slope(days: np.ndarray, cases: np.ndarray) -> float:
    """That is the slope: the rise in the log each day. How many days add up to a rise of
    `log(2)`?"""
    return np.log(2) / doubling_time(days, cases)


def adds_two(days: np.ndarray, cases: np.ndarray) -> float:
    """Doubling adds `np.log(2)` to the log, not 2."""
    return 2 / returns_the_slope(days, cases)


def skips_the_log(days: np.ndarray, cases: np.ndarray) -> float:
    """Your line was fitted to the cases themselves. Fit it to their log."""
    return np.log(2) / np.polyfit(days, cases, 1)[0]


def mixes_two_logs(days: np.ndarray, cases: np.ndarray) -> float:
    """You fitted base-10 logs and divided into a natural one. Use `np.log` for both."""
    return np.log(2) / np.polyfit(days, np.log10(cases), 1)[0]


def divides_by_the_growth(days: np.ndarray, cases: np.ndarray) -> float:
    """You divided by the daily growth, `exp(w) - 1`. It is the *log* that must rise by `np.log(2)`,
    and that rises by `w` each day."""
    return np.log(2) / np.expm1(returns_the_slope(days, cases))


DOUBLING_TIME = Exercise(
    "11/doubling-time",
    doubling_time,
    cases=lambda: [
        (np.arange(1.0, 6), np.array([4.0, 8, 16, 32, 64])),
        (np.array([0.0, 7, 14, 21]), np.array([30.0, 52, 71, 130])),
        (np.array([2.0, 3, 5, 9]), np.array([5.0, 9, 14, 70])),
    ],
    mistakes=[returns_the_slope, adds_two, skips_the_log, mixes_two_logs, divides_by_the_growth],
    hints=[
        "`np.polyfit(days, np.log(cases), deg=1)` gives the daily rise in the log, then the "
        "intercept.",
        "The count has doubled when its log has risen by `np.log(2)`.",
    ],
)

COMPARE = Quiz(
    "11/compare",
    "A model of log price has an RMSE of 0.26. A model of price has an RMSE of 1,550. What does "
    "the 0.26 tell you?",
    {
        "It misses by about 26 cents.": "It is a miss in logs, which is a ratio and not an amount.",
        "It is thousands of times more accurate.": "The two numbers are in different units, so "
        "they cannot be compared until both are in dollars.",
        "It typically misses by a factor of about 1.3.": "`exp(0.26)` is 1.30: about 30% too high "
        "or 23% too low. Whether that beats 1,550 dollars depends on the stone.",
    },
    right="C",
)


# Exercise 3


def contest(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """`logged` holds predicted logs. `np.exp` turns each into a prediction of `y`, and only then do
    we subtract. Now either model can win."""
    plain = np.polyval(np.polyfit(x, y, deg=1), x)
    logged = np.polyval(np.polyfit(x, np.log(y), deg=1), x)
    return np.sqrt(np.mean((y - plain) ** 2)), np.sqrt(np.mean((y - np.exp(logged)) ** 2))


def scores_in_logs(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The second score is still a miss in logs. Bring the predictions back to the units of `y`."""
    plain = np.polyval(np.polyfit(x, y, deg=1), x)
    logged = np.polyval(np.polyfit(x, np.log(y), deg=1), x)
    return np.sqrt(np.mean((y - plain) ** 2)), np.sqrt(np.mean((np.log(y) - logged) ** 2))


def converts_the_score(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """`exp` of the RMSE is a typical *ratio*, not an amount. Convert each prediction, then
    score."""
    plain, logged = scores_in_logs(x, y)
    return plain, np.exp(logged)


def mixes_the_scales(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """You are subtracting predicted *logs* from `y`. Apply `np.exp` to them first."""
    logged = np.polyval(np.polyfit(x, np.log(y), deg=1), x)
    return contest(x, y)[0], np.sqrt(np.mean((y - logged) ** 2))


def smears_too(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The units are right, and you have also applied the smearing correction of the next section.
    Here, score the plain `np.exp` of the predicted logs."""
    typical = np.exp(np.polyval(np.polyfit(x, np.log(y), deg=1), x))
    return contest(x, y)[0], np.sqrt(np.mean((y - typical * np.mean(y / typical)) ** 2))


FAIR_CONTEST = Exercise(
    "11/fair-contest",
    contest,
    starter=scores_in_logs,
    cases=lambda: [(np.array([1.0, 2, 3]), np.array([10.0, 30, 40])), stones(10), stones(40)],
    mistakes=[scores_in_logs, converts_the_score, mixes_the_scales, smears_too],
    hints=["What are the units of `logged`?", "Compare `y` itself with `np.exp(logged)`."],
)

MEAN_OR_MEDIAN = Quiz(
    "11/mean-or-median",
    "You have a sound model of log wages. Which job needs the smearing correction?",
    {
        "Budgeting for 500 new staff.": "A total is a sum of means, and `exp` of a predicted log "
        "falls short of the mean every time. The shortfalls add up.",
        "Telling one applicant what people like them typically earn.": "The uncorrected figure is "
        "about the median, which is just what typical means.",
        "Saying what percentage a year of school adds.": "The correction multiplies every "
        "prediction by the same factor, so it cancels from any ratio.",
    },
    right="A",
)


# Exercise 4


def stock_value(carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray) -> float:
    """The factor comes from the training stones, the only ones whose residuals we know. Each new
    stone goes back to dollars *before* we add, since adding logs would multiply the prices."""
    line = np.polyfit(np.log(carats), np.log(prices), deg=1)
    residuals = np.log(prices) - np.polyval(line, np.log(carats))
    typical = np.exp(np.polyval(line, np.log(new_carats)))
    return np.mean(np.exp(residuals)) * typical.sum()


def misses_in_logs(carats: np.ndarray, prices: np.ndarray) -> np.ndarray:
    return np.log(prices) - np.polyval(
        np.polyfit(np.log(carats), np.log(prices), 1), np.log(carats)
    )


def is_not_corrected(carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray) -> float:
    """That is the uncorrected total. If you did compute a factor, check its order: it is the mean
    of the `exp`s, for `exp` of the mean residual is always 1."""
    return stock_value(carats, prices, new_carats) / np.exp(misses_in_logs(carats, prices)).mean()


def assumes_normal(carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray) -> float:
    """That is the log-normal correction. It is close, but we asked for smearing, which does not
    assume a bell curve."""
    factor = np.exp(misses_in_logs(carats, prices).var() / 2)
    return factor * is_not_corrected(carats, prices, new_carats)


def skips_the_new_logs(carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray) -> float:
    """The line expects the *log* of the weight, and `new_carats` went in as they are."""
    return stock_value(carats, prices, np.exp(new_carats))


def reverses_the_residuals(carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray) -> float:
    """The residuals in your factor are the wrong way round. They are observed minus fitted."""
    factor = np.exp(-misses_in_logs(carats, prices)).mean()
    return factor * is_not_corrected(carats, prices, new_carats)


STOCK_VALUE = Exercise(
    "11/stock-value",
    stock_value,
    cases=lambda: [
        (*FOUR_STONES, np.array([1.0, 2])),
        (*stones(15), np.array([0.5, 0.5, 1.2])),
        (*stones(60), stones(20)[0]),
    ],
    mistakes=[is_not_corrected, assumes_normal, skips_the_new_logs, reverses_the_residuals],
    hints=[
        "There are three stages: fit in logs, find the factor from the residuals, and predict.",
        "The factor is `np.mean(np.exp(residuals))`. Multiply it by the sum of the `np.exp` of the "
        "new stones' predicted logs.",
    ],
)

ZEROS = Quiz(
    "11/zeros",
    "A third of your customers spent nothing. To take logs, a colleague adds 0.000001 to every "
    'amount, "so small that it changes nothing". What happens?',
    {
        "Nothing, as promised.": "It is tiny in dollars. But the log of 0.000001 is about -14, "
        "and the log of 20 dollars is 3.",
        "The zeros become huge outliers and rule the fit.": "The smaller the number added, the "
        "further away the zeros land. The slopes then reflect your colleague's choice.",
        "The zeros are in effect left out.": "They stay in, far below everything else, where "
        "squared error gives them the most say.",
    },
    right="B",
)


# Exercise 5


def smear_by_group(log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each ratio says how many times its prediction a row was really worth. `transform("mean")`
    gives every row the mean ratio of its group. Two groups with the same typical price can have
    different mean prices, just because one varies more."""
    ratios = pd.Series(np.exp(log_y - log_fit))
    return np.exp(log_fit) * ratios.groupby(groups).transform("mean").to_numpy()


def uses_one_factor(log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Every row got the same factor. Average within each group."""
    return np.exp(log_fit) * np.mean(np.exp(log_y - log_fit))


def averages_first(log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """You averaged each group's residuals and then took `exp`, which is the very mistake that
    smearing corrects. Take `exp` first."""
    return np.exp(log_fit + pd.Series(log_y - log_fit).groupby(groups).transform("mean").to_numpy())


def inverts_the_ratio(log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The residuals are the wrong way round. They are observed minus fitted."""
    return smear_by_group(2 * log_fit - log_y, log_fit, groups)


def graded_stones() -> list[Case]:
    carats, prices = stones(24)
    return [
        (np.array([1.0, 3, 2, 2]), np.full(4, 2.0), np.array(["wild", "wild", "calm", "calm"])),
        (np.log(prices), 8.3 + 1.7 * np.log(carats), np.array(["fair", "good", "ideal"] * 8)),
    ]


def gathers_the_groups(log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The numbers are right, but they come out group by group. Put each back in its own row, as in
    `result[rows] = ...`."""
    return smear_by_group(log_y, log_fit, groups)[np.argsort(groups, kind="stable")]


SMEAR_BY_GROUP = Exercise(
    "11/smear-by-group",
    smear_by_group,
    cases=graded_stones,
    mistakes=[uses_one_factor, averages_first, inverts_the_ratio, gathers_the_groups],
    hints=[
        "Start from `np.exp(log_fit)`, and loop over `np.unique(groups)`.",
        "`rows = groups == name` picks out one group. Multiply its predictions by the mean of "
        "`np.exp(log_y[rows] - log_fit[rows])`.",
    ],
)

NOTES = Notes(
    cut="Skip Box-Cox, the salary ladder and exercise 5. Keep the missing money.",
    explorers=[
        "Set the noise to 0.25 (the diamonds) and 0.45 (the wages), and match the losses to those "
        "just printed. Then take guesses for 1.5.",
        "Start at 1 and move left. Go past 0, so that the class sees the lopsidedness reverse.",
    ],
    misconceptions=[
        "That `exp` of a mean log is the mean.",
        "That R² can be compared across scales.",
        "That adding a tiny number to the zeros changes nothing.",
    ],
    discussion=[
        "An insurer and a job seeker use the same model of log amounts. Why should they report "
        "different numbers?",
        "Logs won on MAE and lost on RMSE. Who would care about which?",
    ],
)
