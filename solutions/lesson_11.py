"""Transforming the output."""

from collections.abc import Callable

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


def gives_the_factor(w: float, step: float) -> float:
    """That is the factor by which the prediction is multiplied. Take away the 1 that you started
    with, and turn the rest into a percentage."""
    return np.exp(w * step)


def gives_the_change_in_logs(w: float, step: float) -> float:
    """That is the change in the *log* of the prediction. Use `np.exp` to turn it into a factor, and
    that into a percentage."""
    return w * step


def subtracts_too_late(w: float, step: float) -> float:
    """You multiplied by 100 and then took away 1. Brackets will make the subtraction happen
    first."""
    return 100 * np.exp(w * step) - 1


def subtracts_too_early(w: float, step: float) -> float:
    """Your `- 1` is inside the `exp`. Find the factor first, then take 1 from it."""
    return 100 * np.exp(w * step - 1)


def multiplies_the_factor(w: float, step: float) -> float:
    """You multiplied the factor `exp(w)` by `step`. It applies `step` times over, so `step` belongs
    inside the `exp`."""
    return 100 * (np.exp(w) * step - 1)


def adds_the_step(w: float, step: float) -> float:
    """You added `step` to the coefficient. The log rises by `w` for each unit, so multiply them."""
    return percent_change(w + step, 1)


def compounds_the_coefficient(w: float, step: float) -> float:
    """You took `1 + w` as the factor for one unit, which is the short cut. The factor is
    `np.exp(w)`."""
    return 100 * (np.power(1 + w, step) - 1)


def reads_an_elasticity(w: float, step: float) -> float:
    """A power of `w` is the reading when the predictor is logged too. Here only `y` is, so the log
    rises by `w * step`."""
    return 100 * (np.power(step, w) - 1)


def undoes_a_base_ten_log(w: float, step: float) -> float:
    """A power of 10 undoes a base-10 log. Ours is the natural log, which `np.exp` undoes."""
    return percent_change(w * np.log(10), step)


def compares_with_the_new_value(w: float, step: float) -> float:
    """That is the change as a share of the *new* prediction. A percentage change is measured from
    the old one."""
    return -percent_change(w, -step)


PERCENT_CHANGE = Exercise(
    "11/percent-change",
    percent_change,
    cases=lambda: [(0.7, 1.0), (0.09, 4.0), (-0.8, 1.0), (0.3, -2.0), (-1.2, 3.0), (0.5, 0.25)],
    mistakes=[
        takes_the_short_cut,
        does_not_compound,
        gives_a_fraction,
        keeps_the_original,
        gives_the_factor,
        gives_the_change_in_logs,
        subtracts_too_late,
        subtracts_too_early,
        multiplies_the_factor,
        adds_the_step,
        compounds_the_coefficient,
        reads_an_elasticity,
        undoes_a_base_ten_log,
        compares_with_the_new_value,
    ],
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


def uses_the_intercept(days: np.ndarray, cases: np.ndarray) -> float:
    """You divided by the intercept. `np.polyfit` gives the slope first, and the intercept
    second."""
    return np.log(2) / np.polyfit(days, np.log(cases), 1)[1]


def adds_one(days: np.ndarray, cases: np.ndarray) -> float:
    """That is the time in which the log rises by 1, which multiplies the count by 2.718. Doubling
    adds `np.log(2)`."""
    return 1 / returns_the_slope(days, cases)


def fits_base_two_logs(days: np.ndarray, cases: np.ndarray) -> float:
    """You fitted base-2 logs and divided into a natural one. Use the same kind of log for both."""
    return np.log(2) * doubling_time(days, cases)


def divides_by_the_factor(days: np.ndarray, cases: np.ndarray) -> float:
    """You divided by the daily factor, `exp(w)`. It is the *log* that must rise by `np.log(2)`, and
    that rises by `w` each day."""
    return np.log(2) / np.exp(returns_the_slope(days, cases))


def shares_out_the_doubling(days: np.ndarray, cases: np.ndarray) -> float:
    """You divided 2 by the daily factor, but factors compound. Stay in logs, where each day adds
    `w` and doubling adds `np.log(2)`."""
    return 2 / np.exp(returns_the_slope(days, cases))


def finds_the_day_of_two_cases(days: np.ndarray, cases: np.ndarray) -> float:
    """That is the day on which the fitted count *equals* 2. Doubling takes the same time from any
    start, so the intercept plays no part."""
    w, b = np.polyfit(days, np.log(cases), 1)
    return (np.log(2) - b) / w


def logs_the_days_too(days: np.ndarray, cases: np.ndarray) -> float:
    """You took the log of the days as well, which fits a power law. Exponential growth is a line in
    the log of the cases alone."""
    return doubling_time(np.log(days), cases)


def swaps_the_axes(days: np.ndarray, cases: np.ndarray) -> float:
    """Your line predicts the day from the log of the cases. The predictor, `days`, goes first."""
    return np.log(2) / np.polyfit(np.log(cases), days, 1)[0]


def fits_days_to_the_logs(days: np.ndarray, cases: np.ndarray) -> float:
    """You fitted the days to the log of the cases, which is another line unless the fit is perfect.
    Predict the log of the cases from the days."""
    return np.log(2) * np.polyfit(np.log(cases), days, 1)[0]


def joins_the_ends(days: np.ndarray, cases: np.ndarray) -> float:
    """Your slope comes from the first and last readings alone. Fit a line to all of them."""
    return doubling_time(days[[0, -1]], cases[[0, -1]])


def adds_one_case(days: np.ndarray, cases: np.ndarray) -> float:
    """You fitted `log1p` of the cases, which bends the small counts. There are no zeros here, so
    use `np.log`."""
    return doubling_time(days, cases + 1)


DOUBLING_TIME = Exercise(
    "11/doubling-time",
    doubling_time,
    cases=lambda: [
        (np.arange(1.0, 6), np.array([4.0, 8, 16, 32, 64])),
        (np.array([7.0, 14, 21, 28]), np.array([30.0, 52, 71, 130])),
        (np.array([5, 2, 9, 3]), np.array([14, 5, 70, 9])),
    ],
    mistakes=[
        returns_the_slope,
        adds_two,
        skips_the_log,
        mixes_two_logs,
        divides_by_the_growth,
        uses_the_intercept,
        adds_one,
        fits_base_two_logs,
        divides_by_the_factor,
        shares_out_the_doubling,
        finds_the_day_of_two_cases,
        logs_the_days_too,
        swaps_the_axes,
        fits_days_to_the_logs,
        joins_the_ends,
        adds_one_case,
    ],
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


def line_through(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.polyval(np.polyfit(x, y, deg=1), x)


def rms(misses: np.ndarray) -> float:
    return np.sqrt(np.mean(misses**2))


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
    return contest(x, y)[0], rms(y - line_through(x, np.log(y)))


def smears_too(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The units are right, and you have also applied the smearing correction of the next section.
    Here, score the plain `np.exp` of the predicted logs."""
    typical = np.exp(line_through(x, np.log(y)))
    return contest(x, y)[0], rms(y - typical * np.mean(y / typical))


def keeps_the_log_of_y(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The predictions are back in the units of `y`, but you still compare them with `np.log(y)`.
    Compare them with `y` itself."""
    return contest(x, y)[0], rms(np.log(y) - np.exp(line_through(x, np.log(y))))


def converts_each_residual(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """`exp` of a miss in logs is a *ratio*, not an amount. Convert each prediction first, then
    subtract it from `y`."""
    return contest(x, y)[0], rms(y / np.exp(line_through(x, np.log(y))))


def converts_the_mse(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """You took `exp` of the mean squared miss in logs, and no score can be converted like that.
    Convert each prediction, then score."""
    plain, logged = scores_in_logs(x, y)
    return plain, np.exp(logged**2 / 2)


def scores_both_in_logs(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Both scores are now in logs, where a negative prediction from the plain line has no place. We
    want both in the units of `y`, so convert the log model's predictions."""
    return rms(np.log(y) - np.log(line_through(x, y))), scores_in_logs(x, y)[1]


def logs_the_plain_score(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The log of an RMSE is not an RMSE in logs. Leave the plain line's score alone, and convert
    the log model's predictions."""
    plain, logged = scores_in_logs(x, y)
    return np.log(plain), logged


def scales_by_the_mean(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """A miss in logs times the mean of `y` is only a rough guide, since each row has a size of its
    own. Convert each prediction, then score."""
    plain, logged = scores_in_logs(x, y)
    return plain, logged * y.mean()


def uses_powers_of_ten(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """A power of 10 undoes a base-10 log. `np.log` is the natural log, which `np.exp` undoes."""
    return contest(x, y)[0], rms(y - 10 ** line_through(x, np.log(y)))


def undoes_log1p(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """`np.expm1` undoes `np.log1p`, so your predictions are 1 too low. `np.log` is undone by
    `np.exp`."""
    return contest(x, y)[0], rms(y - np.expm1(line_through(x, np.log(y))))


def fits_the_same_line_twice(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Both scores are the plain line's. Keep the fit to `np.log(y)`, and convert its predictions
    afterwards."""
    plain = contest(x, y)[0]
    return plain, plain


FAIR_CONTEST = Exercise(
    "11/fair-contest",
    contest,
    starter=scores_in_logs,
    cases=lambda: [(np.array([1.0, 2, 3]), np.array([10.0, 30, 40])), stones(10), stones(40)],
    mistakes=[
        scores_in_logs,
        converts_the_score,
        mixes_the_scales,
        smears_too,
        keeps_the_log_of_y,
        converts_each_residual,
        converts_the_mse,
        scores_both_in_logs,
        logs_the_plain_score,
        scales_by_the_mean,
        uses_powers_of_ten,
        undoes_log1p,
        fits_the_same_line_twice,
    ],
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


def smearing_factor(carats: np.ndarray, prices: np.ndarray) -> float:
    return np.exp(misses_in_logs(carats, prices)).mean()


def predicted_logs(carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray) -> np.ndarray:
    return np.polyval(np.polyfit(np.log(carats), np.log(prices), 1), np.log(new_carats))


def misses_in_logs(carats: np.ndarray, prices: np.ndarray) -> np.ndarray:
    return np.log(prices) - predicted_logs(carats, prices, carats)


def is_not_corrected(carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray) -> float:
    """That is the uncorrected total. If you did compute a factor, check its order: it is the mean
    of the `exp`s, for `exp` of the mean residual is always 1."""
    return np.exp(predicted_logs(carats, prices, new_carats)).sum()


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


def averages_the_stones(carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray) -> float:
    """That is the mean price of a new stone. We want their total."""
    return stock_value(carats, prices, new_carats) / len(new_carats)


def prices_one_big_stone(carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray) -> float:
    """You priced one stone with the weight of them all, and large stones cost more per carat. Price
    each one, then add."""
    return stock_value(carats, prices, new_carats.sum(keepdims=True))


def adds_the_logs(carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray) -> float:
    """You added the predicted logs and then took `exp`, which multiplies the prices together. Take
    `exp` first."""
    return smearing_factor(carats, prices) * np.exp(
        predicted_logs(carats, prices, new_carats).sum()
    )


def stays_in_logs(carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray) -> float:
    """You added up predicted *logs*. Turn each into a price with `np.exp` first."""
    return smearing_factor(carats, prices) * predicted_logs(carats, prices, new_carats).sum()


def smears_the_logs(carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray) -> float:
    """Your factor multiplies the predicted logs. It should multiply the prices, after the `exp`."""
    return np.exp(
        smearing_factor(carats, prices) * predicted_logs(carats, prices, new_carats)
    ).sum()


def adds_the_factor(carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray) -> float:
    """You added the factor to the predicted logs. It is a ratio of prices, so multiply by it after
    the `exp`."""
    return np.exp(smearing_factor(carats, prices)) * is_not_corrected(carats, prices, new_carats)


def averages_the_residuals(carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray) -> float:
    """Your total is 0. Is your factor the mean of the residuals, which is always 0? It should be
    the mean of their `exp`s."""
    return 0.0


def takes_the_median_ratio(carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray) -> float:
    """Your factor is the median ratio. A total is made of means, and the few large ratios are just
    what it must allow for."""
    factor = np.median(np.exp(misses_in_logs(carats, prices)))
    return factor * is_not_corrected(carats, prices, new_carats)


def compares_the_totals(carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray) -> float:
    """Your factor is the ratio of two totals, in which the dear stones count most. Smearing takes
    each stone's ratio, then their mean."""
    factor = prices.sum() / is_not_corrected(carats, prices, carats)
    return factor * is_not_corrected(carats, prices, new_carats)


def never_logs_the_weights(carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray) -> float:
    """That is the arched model, log price on raw carats. Take the log of the weights too, old and
    new."""
    return stock_value(np.exp(carats), prices, np.exp(new_carats))


def swaps_slope_and_intercept(
    carats: np.ndarray, prices: np.ndarray, new_carats: np.ndarray
) -> float:
    """You took the slope for the intercept. `np.polyfit` gives the slope first."""
    power = np.polyfit(np.log(carats), np.log(prices), 1)[1]
    return np.mean(prices / carats**power) * np.sum(new_carats**power)


STOCK_VALUE = Exercise(
    "11/stock-value",
    stock_value,
    cases=lambda: [
        (*FOUR_STONES, np.array([1.0, 2])),
        (*stones(15), np.array([0.5, 0.5, 1.2])),
        (*stones(60), stones(20)[0]),
    ],
    mistakes=[
        is_not_corrected,
        assumes_normal,
        skips_the_new_logs,
        reverses_the_residuals,
        averages_the_stones,
        prices_one_big_stone,
        adds_the_logs,
        stays_in_logs,
        smears_the_logs,
        adds_the_factor,
        averages_the_residuals,
        takes_the_median_ratio,
        compares_the_totals,
        never_logs_the_weights,
        swaps_slope_and_intercept,
    ],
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


def by_group(
    values: np.ndarray, groups: np.ndarray, summary: str | Callable = "mean"
) -> np.ndarray:
    return pd.Series(values).groupby(groups).transform(summary).to_numpy()


def uses_one_factor(log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Every row got the same factor. Average within each group."""
    return np.exp(log_fit) * np.mean(np.exp(log_y - log_fit))


def averages_first(log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """You averaged each group's residuals and then took `exp`, which is the very mistake that
    smearing corrects. Take `exp` first."""
    return np.exp(log_fit + by_group(log_y - log_fit, groups))


def inverts_the_ratio(log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The residuals are the wrong way round. They are observed minus fitted."""
    return smear_by_group(2 * log_fit - log_y, log_fit, groups)


def graded_stones() -> list[Case]:
    carats, prices = stones(24)
    grades = np.random.default_rng(0).permutation(np.repeat(["fair", "good", "ideal"], [4, 7, 13]))
    return [
        (np.array([1.0, 3, 2, 2]), np.full(4, 2.0), np.array(["wild", "wild", "calm", "calm"])),
        (np.array([0.5, -1, -2]), np.array([-0.5, 0, -1.5]), np.array(["b", "a", "b"])),
        (np.log(prices), 8.3 + 1.7 * np.log(carats), grades),
    ]


def gathers_the_groups(log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The numbers are right, but they come out group by group. Put each back in its own row, as in
    `result[rows] = ...`."""
    return smear_by_group(log_y, log_fit, groups)[np.argsort(groups, kind="stable")]


def lists_group_after_group(
    log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """The numbers are right, but each group's rows have been joined on after the last group's.
    Start from an array with a place for every row, and fill those places."""
    return gathers_the_groups(log_y, log_fit, pd.factorize(groups)[0])


def returns_the_factors(log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Those are the right factors. Multiply each row's prediction, `np.exp(log_fit)`, by its
    own."""
    return by_group(np.exp(log_y - log_fit), groups)


def applies_no_factor(log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Those are the uncorrected predictions. If you did compute the factors, check that the
    corrected values are stored in the array that you return."""
    return np.exp(log_fit)


def corrects_the_observations(
    log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """The factors are right, but you applied them to the observed values. They correct the
    predictions, which come from `log_fit`."""
    return np.exp(log_y) * returns_the_factors(log_y, log_fit, groups)


def multiplies_the_logs(log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The factors are right, but they multiply fitted *logs*. Bring those back to the original
    units with `np.exp` first."""
    return log_fit * returns_the_factors(log_y, log_fit, groups)


def corrects_inside_the_exp(
    log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """The factors are right, but they are inside the `exp`. Convert each fitted log first, then
    multiply."""
    return np.exp(multiplies_the_logs(log_y, log_fit, groups))


def keeps_the_last_factor(log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Every row got the last group's factor. Apply each factor inside the loop, to that group's
    rows alone."""
    return np.exp(log_fit) * np.exp(log_y - log_fit)[groups == max(groups)].mean()


def returns_the_observations(
    log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """Those are the observed values. Did each row get its own ratio as a factor? It should get the
    mean ratio of its group."""
    return np.exp(log_y)


def forgets_the_exp(log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Your factor is the group's mean residual. It should be the mean of `np.exp` of the
    residuals."""
    return np.exp(log_fit) * by_group(log_y - log_fit, groups)


def adds_up_the_ratios(log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Your factor is the sum of the group's ratios. Take their mean."""
    return np.exp(log_fit) * by_group(np.exp(log_y - log_fit), groups, "sum")


def compares_group_totals(log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Your factor is the ratio of a group's two totals, in which the dear rows count most. Smearing
    takes each row's ratio, then their mean."""
    return np.exp(log_fit) * by_group(np.exp(log_y), groups) / by_group(np.exp(log_fit), groups)


def assumes_normal_groups(log_y: np.ndarray, log_fit: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """That is each group's log-normal correction. We asked for smearing: the mean of `np.exp` of
    its residuals."""
    return np.exp(
        log_fit + by_group(log_y - log_fit, groups, lambda misses: misses.var(ddof=0)) / 2
    )


SMEAR_BY_GROUP = Exercise(
    "11/smear-by-group",
    smear_by_group,
    cases=graded_stones,
    mistakes=[
        uses_one_factor,
        averages_first,
        inverts_the_ratio,
        gathers_the_groups,
        lists_group_after_group,
        returns_the_factors,
        applies_no_factor,
        corrects_the_observations,
        multiplies_the_logs,
        corrects_inside_the_exp,
        keeps_the_last_factor,
        returns_the_observations,
        forgets_the_exp,
        adds_up_the_ratios,
        compares_group_totals,
        assumes_normal_groups,
    ],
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
        "That adding a tiny number to the zeros changes nothing, or that a few zeros are harmless.",
    ],
    discussion=[
        "An insurer and a job seeker use the same model of log amounts. Why should they report "
        "different numbers?",
        "Logs won on MAE and lost on RMSE. Who would care about which?",
    ],
)
