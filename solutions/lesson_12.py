"""Gamma and Poisson regression."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import helpers
from helpers.findings import Choice, Number
from helpers.key import Case, Exercise, Lab, Notes, Quiz


def amounts(n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A predictor, a response with Gamma noise, and the response's true mean."""
    rng = np.random.default_rng(n)
    x = rng.uniform(0, 4, n)
    mean = np.exp(3 + 0.6 * x)
    return x, rng.gamma(4, mean / 4), mean


def counts(n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A predictor, a response with Poisson noise, and the response's true mean."""
    rng = np.random.default_rng(n)
    x = rng.uniform(0, 4, n)
    mean = np.exp(x - 1)
    return x, rng.poisson(mean).astype(float), mean


POISSON_SPREAD = Quiz(
    "12/poisson-spread",
    "A quiet station averages 4 hires an hour, and a busy one 100. Both follow the Poisson "
    "distribution. Which is more surprising: 10 hires at the quiet one, or 110 at the busy one?",
    {
        "110 at the busy one, because it is further from the mean.": "It is further in hires, but "
        "the busy station varies more. Work out each station's SD, and measure in those.",
        "10 at the quiet one.": "The SDs are 2 and 10. So 10 hires is three SDs above the quiet "
        "station's mean, and 110 is only one above the busy station's.",
        "Neither can be judged without being told the SDs.": "For most noise that is so. But a "
        "Poisson count's mean settles its SD too.",
    },
    right="B",
)


# Exercise 1


def poisson_deviance(y: np.ndarray, y_hat: np.ndarray) -> float:
    """Where the count is 0 we take the log of 1, so that the first term vanishes without a
    warning. The row still adds `2 * y_hat`: expecting many and seeing none is a real miss."""
    ratio = np.where(y > 0, y / y_hat, 1)
    return 2 * np.sum(y * np.log(ratio) - y + y_hat)


def first_terms(y: np.ndarray, y_hat: np.ndarray) -> np.ndarray:
    return y * np.log(np.where(y > 0, y / y_hat, 1))


def takes_the_log_of_zero(y: np.ndarray, y_hat: np.ndarray) -> float:
    """A count of 0 still spoils the total. The log of 0 is minus infinity, and 0 times that is
    `nan`. Replace the ratio with 1 in those rows before you take its log."""
    return 2 * np.sum(y * np.log(y / y_hat) - y + y_hat)


def drops_the_zeros(y: np.ndarray, y_hat: np.ndarray) -> float:
    """The rows with a count of 0 add nothing to your total. Only their first term vanishes, and
    each still adds `2 * y_hat`."""
    return poisson_deviance(y[y > 0], y_hat[y > 0])


def forgets_to_double(y: np.ndarray, y_hat: np.ndarray) -> float:
    """That is half the deviance. The 2 multiplies all three terms."""
    return poisson_deviance(y, y_hat) / 2


def averages_the_rows(y: np.ndarray, y_hat: np.ndarray) -> float:
    """That is the mean deviance, which scikit-learn reports. We want the total."""
    return poisson_deviance(y, y_hat) / len(y)


def turns_zeros_into_ones(y: np.ndarray, y_hat: np.ndarray) -> float:
    """You changed each count of 0 to 1 in all three terms. Change it only inside the log, where the
    0 in front will cancel it."""
    return poisson_deviance(np.maximum(y, 1), y_hat)


def does_not_double_the_zeros(y: np.ndarray, y_hat: np.ndarray) -> float:
    """A row with a count of 0 adds `y_hat` to your total. The 2 applies to those rows too."""
    return drops_the_zeros(y, y_hat) + y_hat[y == 0].sum()


def doubles_the_first_term(y: np.ndarray, y_hat: np.ndarray) -> float:
    """Your 2 multiplies only the first term. Put brackets round all three."""
    return np.sum(2 * first_terms(y, y_hat) - y + y_hat)


def keeps_only_the_first_term(y: np.ndarray, y_hat: np.ndarray) -> float:
    """The terms `- y + y_hat` are missing. They cancel only when the predictions add up to the
    counts."""
    return 2 * np.sum(first_terms(y, y_hat))


def adds_the_residual(y: np.ndarray, y_hat: np.ndarray) -> float:
    """The last two terms have changed signs. They are `- y + y_hat`."""
    return 2 * np.sum(first_terms(y, y_hat) + y - y_hat)


def subtracts_the_prediction(y: np.ndarray, y_hat: np.ndarray) -> float:
    """You subtract `y_hat`, and it should be added. If you have brackets, the minus in front
    applies to both terms in them."""
    return 2 * np.sum(first_terms(y, y_hat) - y - y_hat)


def inverts_the_ratio(y: np.ndarray, y_hat: np.ndarray) -> float:
    """The ratio in your log is upside down. For Poisson it is `y / y_hat`."""
    return 2 * np.sum(y_hat - y - first_terms(y, y_hat))


def uses_base_ten(y: np.ndarray, y_hat: np.ndarray) -> float:
    """That is a base-10 log. The formula has the natural one, `np.log`."""
    return 2 * np.sum(first_terms(y, y_hat) / np.log(10) - y + y_hat)


def adds_one_to_the_ratio(y: np.ndarray, y_hat: np.ndarray) -> float:
    """Adding 1 inside the log avoids the log of 0, but changes every other row too. Treat only the
    zeros specially."""
    return 2 * np.sum(y * np.log1p(y / y_hat) - y + y_hat)


def adds_one_to_the_count(y: np.ndarray, y_hat: np.ndarray) -> float:
    """Adding 1 to the count in the log changes the rows that were fine as well. Treat only the
    zeros specially."""
    return 2 * np.sum(y * np.log((y + 1) / y_hat) - y + y_hat)


def stores_whole_numbers(y: np.ndarray, y_hat: np.ndarray) -> float:
    """These counts are integers, so an array made with `np.zeros_like(y)` or `y.copy()` cuts off
    the fractions that you store in it. Make one of floats, with `np.zeros(len(y))`."""
    return 2 * np.sum(first_terms(y, y_hat).astype(y.dtype) - y + y_hat)


def loses_its_tiny_number(y: np.ndarray, y_hat: np.ndarray) -> float:
    """This works for floats, but these counts are integers, and a tiny number stored among integers
    becomes 0 again. Convert them first, with `y.astype(float)`."""
    return takes_the_log_of_zero(np.where(y > 0, y, 1e-12).astype(y.dtype), y_hat)


DEVIANCE = Exercise(
    "12/deviance",
    poisson_deviance,
    cases=lambda: [
        (np.array([1.0, 4]), np.array([2.0, 4])),
        (np.array([0.0, 3, 5]), np.array([1.5, 3, 4])),
        (np.array([2, 0, 7]), np.array([0.5, 1.25, 9])),
        counts(30)[1:],
    ],
    mistakes=[
        takes_the_log_of_zero,
        drops_the_zeros,
        forgets_to_double,
        averages_the_rows,
        turns_zeros_into_ones,
        does_not_double_the_zeros,
        doubles_the_first_term,
        keeps_only_the_first_term,
        adds_the_residual,
        subtracts_the_prediction,
        inverts_the_ratio,
        uses_base_ten,
        adds_one_to_the_ratio,
        adds_one_to_the_count,
        stores_whole_numbers,
        loses_its_tiny_number,
    ],
    hints=[
        "Write the formula for positive counts first. What does it give for a count of 0?",
        "`np.where(y > 0, y / y_hat, 1)` is a ratio whose log is 0 wherever the count is 0.",
    ],
)


# Exercise 2


def count_slope(x: np.ndarray, y: np.ndarray) -> float:
    """With `x` in the thousands, a modest step in `w` asks for `exp` of thousands. Standardising
    keeps the steps safe, and dividing by the SD brings the slope back to the units of `x`. The
    `"newton-cholesky"` solver, which sizes its own steps, is the other way."""
    from sklearn.linear_model import PoissonRegressor

    Z = ((x - x.mean()) / x.std()).reshape(-1, 1)
    return PoissonRegressor(alpha=0, tol=1e-8).fit(Z, y).coef_[0] / x.std()


def overflows(x: np.ndarray, y: np.ndarray) -> float:
    """Your slope is 0, or very nearly. If it is still at its starting value, more iterations will
    not help: make `x` smaller, or choose a solver that is not upset by its size. If you did rescale
    `x`, check how you convert back."""
    from sklearn.linear_model import PoissonRegressor

    return PoissonRegressor(alpha=0).fit(x.reshape(-1, 1), y).coef_[0]


def stays_standardised(x: np.ndarray, y: np.ndarray) -> float:
    """The fit is right, but that slope is per standard deviation of `x`. To bring it back to the
    units of `x`, divide it by whatever you divided `x` by."""
    return count_slope(x, y) * x.std()


def logs_the_counts(x: np.ndarray, y: np.ndarray) -> float:
    """That is least squares on the log of the counts, which is another model and cannot take a
    count of 0. Keep `PoissonRegressor`, and change what you give it."""
    return np.polyfit(x, np.log(y), 1)[0]


def towns() -> list[Case]:
    x, y, _ = counts(40)
    return [
        (np.array([1000.0, 2000, 3000, 4000]), np.array([10.0, 27, 74, 201])),
        (np.array([1000.0, 2000, 3000, 4000]), np.array([90.0, 20, 30, 4])),
        # A slope near 0.001 is too small to compare closely, so this one is steeper.
        (np.array([1100.0, 1000, 1300, 1200]), np.array([6.0, 4, 900, 150])),
        (1000 + 500 * x, y),
    ]


def logs_the_predictor(x: np.ndarray, y: np.ndarray) -> float:
    """The log of `x` is small enough, but it makes another model, whose slope is an elasticity.
    Divide `x` by a constant, which you can undo afterwards."""
    return count_slope(np.log(x), y)


def converts_the_wrong_way(x: np.ndarray, y: np.ndarray) -> float:
    """You multiplied by the SD on the way back. One unit of `x` is a small part of an SD, so its
    slope is smaller: divide."""
    return count_slope(x, y) * x.var()


def converts_for_y_too(x: np.ndarray, y: np.ndarray) -> float:
    """You multiplied by the SD of `y`, as lesson 2 did. Here `y` was not standardised, so only the
    scaling of `x` needs undoing."""
    return count_slope(x, y) * y.std()


def stays_per_range(x: np.ndarray, y: np.ndarray) -> float:
    """The fit is right, but that slope is for the whole range of `x`. Divide it by that range."""
    return count_slope(x, y) * np.ptp(x)


def stays_per_largest(x: np.ndarray, y: np.ndarray) -> float:
    """The fit is right, but that is the slope for `x / x.max()`. Divide it by `x.max()` too."""
    return count_slope(x, y) * x.max()


def stays_per_mean(x: np.ndarray, y: np.ndarray) -> float:
    """The fit is right, but that is the slope for `x / x.mean()`. Divide it by `x.mean()` too."""
    return count_slope(x, y) * x.mean()


def stays_per_thousand(x: np.ndarray, y: np.ndarray) -> float:
    """The fit is right, but that slope is per thousand units of `x`. Divide it by 1,000."""
    return count_slope(x, y) * 1000


def mixes_two_sds(x: np.ndarray, y: np.ndarray) -> float:
    """You scaled by an SD with `ddof=0`, as `StandardScaler` does, and converted back by one with
    `ddof=1`. Use the same number both times."""
    return stays_standardised(x, y) / x.std(ddof=1)


def brings_back_the_penalty(x: np.ndarray, y: np.ndarray) -> float:
    """The scaling is right, but your slope has been pulled towards zero. Keep `alpha=0`."""
    from sklearn.linear_model import PoissonRegressor

    return PoissonRegressor(tol=1e-8).fit((x[:, None] - x.mean()) / x.std(), y).coef_[0] / x.std()


def fits_a_straight_line(x: np.ndarray, y: np.ndarray) -> float:
    """That is the slope of a straight line, in hires per unit of `x`. A Poisson model's `w` is the
    change in the *log* of the mean, so keep `PoissonRegressor`."""
    return np.polyfit(x, y, 1)[0]


def returns_the_growth_factor(x: np.ndarray, y: np.ndarray) -> float:
    """That is `exp` of the slope, the factor for one unit of `x`. Return `w` itself."""
    return np.exp(count_slope(x, y))


def converts_twice(x: np.ndarray, y: np.ndarray) -> float:
    """Your slope is far too small. Did you divide it by the variance, or by the SD twice? Or by the
    SD, after fitting to the raw `x`? Undo exactly what you did to `x`."""
    return count_slope(x, y) / x.std()


def only_centres(x: np.ndarray, y: np.ndarray) -> float:
    """Centring leaves `x` as widely spread as before, so the solver still gives up. Divide by its
    SD too, and convert the slope back."""
    return overflows(x - x.mean(), y)


def logs_one_more_than_the_counts(x: np.ndarray, y: np.ndarray) -> float:
    """That is least squares on `log1p` of the counts, which is lesson 11's dodge and another model.
    Keep `PoissonRegressor`, and change what you give it."""
    return logs_the_counts(x, y + 1)


LARGE_X = Exercise(
    "12/large-x",
    count_slope,
    starter=overflows,
    cases=towns,
    mistakes=[
        overflows,
        stays_standardised,
        logs_the_counts,
        logs_the_predictor,
        converts_the_wrong_way,
        converts_for_y_too,
        stays_per_range,
        stays_per_largest,
        stays_per_mean,
        stays_per_thousand,
        mixes_two_sds,
        brings_back_the_penalty,
        fits_a_straight_line,
        returns_the_growth_factor,
        converts_twice,
        only_centres,
        logs_one_more_than_the_counts,
    ],
    hints=[
        "What did lesson 2 do when the size of `x` upset gradient descent?",
        "Fit to `(x - x.mean()) / x.std()`, then turn the slope back into the units of `x`.",
    ],
    tolerance=5e-4,
)


OVERDISPERSION = Quiz(
    "12/overdispersion",
    "A Poisson model has the right curve and a dispersion of 9. It predicts 100 hires. What should "
    "you tell the depot?",
    {
        "Expect 100, with an SD of 10.": "That is Poisson's own claim, the root of the mean. The "
        "dispersion says that the variance is nine times as large.",
        "Expect 100, with an SD of 90.": "The dispersion multiplies the variance. The SD is "
        "multiplied by its square root.",
        "Expect 100, with an SD of 30.": "The variance is 9 times 100, and its root is 30. "
        "Overdispersion changes the spread, and leaves the mean alone.",
        "Ignore the 100, because overdispersion biases it.": "In the explorer the counts "
        "stayed centred on the curve. Only the model's claim about the spread was wrong.",
    },
    right="C",
)


WHICH_NOISE = Quiz(
    "12/which-noise",
    "Repair bills that average 100 dollars have an SD of 30. Those that average 1,000 dollars have "
    "an SD of 300. Which noise describes them?",
    {
        "Poisson, because the spread grows with the mean.": "It grows too fast. Under Poisson "
        "noise the *variance* follows the mean, so ten times the mean gives about three times "
        "the SD.",
        "Gamma, because the SD is a fixed share of the mean.": "The SD is 30% of the mean in both "
        "groups, so the variance grows as the mean squared. Bills are positive amounts, too.",
        "Normal, because each bill is a sum of many small costs.": "Each group might look like a "
        "bell. But the normal model behind least squares gives every row the same SD, and these "
        "differ tenfold.",
    },
    right="B",
)


# Exercise 3


def percent_growth(x: np.ndarray, y: np.ndarray, step: float) -> float:
    """The link takes the log, so `y` goes in as it is. Adding `step` to `x` adds `w * step` to the
    log of the mean, which multiplies the mean by `exp(w * step)`."""
    from sklearn.linear_model import GammaRegressor

    model = GammaRegressor(alpha=0, solver="newton-cholesky", tol=1e-8).fit(x.reshape(-1, 1), y)
    return 100 * (np.exp(model.coef_[0] * step) - 1)


def gamma_slope(x: np.ndarray, y: np.ndarray) -> float:
    return np.log1p(percent_growth(x, y, 1) / 100)


def keeps_the_penalty(x: np.ndarray, y: np.ndarray, step: float) -> float:
    """Your slope has been pulled towards zero. `GammaRegressor` has a penalty unless you say
    `alpha=0`."""
    from sklearn.linear_model import GammaRegressor

    return 100 * np.expm1(GammaRegressor().fit(x.reshape(-1, 1), y).coef_[0] * step)


def logs_the_response_too(x: np.ndarray, y: np.ndarray, step: float) -> float:
    """You gave the model `log(y)`, and its link then took a second log. Give it `y` itself."""
    return percent_growth(x, np.log(y), step)


def fits_a_line_to_logs(x: np.ndarray, y: np.ndarray, step: float) -> float:
    """That is least squares on `log(y)`, which follows the mean of the log. It is often close, but
    the Gamma model follows the log of the mean."""
    return 100 * np.expm1(np.polyfit(x, np.log(y), 1)[0] * step)


def reads_the_slope_as_a_percentage(x: np.ndarray, y: np.ndarray, step: float) -> float:
    """`w * step` is the change in the *log* of the mean. Use `exp` to turn it into a factor, and
    that into a percentage."""
    return 100 * gamma_slope(x, y) * step


def returns_a_fraction(x: np.ndarray, y: np.ndarray, step: float) -> float:
    """The fit is right, and that is the change as a fraction. Multiply by 100."""
    return percent_growth(x, y, step) / 100


def does_not_compound(x: np.ndarray, y: np.ndarray, step: float) -> float:
    """You found the change for a step of 1 and multiplied it up. Percentages compound, so `step`
    belongs inside the `exp`."""
    return step * percent_growth(x, y, 1)


def multiplies_the_factor(x: np.ndarray, y: np.ndarray, step: float) -> float:
    """You multiplied the factor `exp(w)` by `step`. It applies `step` times over, so `step` belongs
    inside the `exp`."""
    return 100 * (np.exp(gamma_slope(x, y)) * step - 1)


def returns_the_factor(x: np.ndarray, y: np.ndarray, step: float) -> float:
    """The fit is right, and that is the factor by which the mean is multiplied. Take away 1, and
    turn the rest into a percentage."""
    return np.exp(gamma_slope(x, y) * step)


def keeps_the_original(x: np.ndarray, y: np.ndarray, step: float) -> float:
    """That is the new mean as a percentage of the old. The *change* is 100 less."""
    return percent_growth(x, y, step) + 100


def subtracts_too_late(x: np.ndarray, y: np.ndarray, step: float) -> float:
    """You multiplied by 100 and then took away 1. Brackets will make the subtraction happen
    first."""
    return percent_growth(x, y, step) + 99


def logs_x_as_for_diamonds(x: np.ndarray, y: np.ndarray, step: float) -> float:
    """You fitted to the log of `x`, as for the diamonds, so your slope is an elasticity. Here `x`
    rises by a step, so give the model `x` itself."""
    return percent_growth(np.log(x), y, step)


def steps_in_sds(x: np.ndarray, y: np.ndarray, step: float) -> float:
    """Your slope is per standard deviation of `x`, and `step` is in the units of `x`. Divide the
    slope by `x.std()`, or do not standardise."""
    return percent_growth(x, y, step * x.std())


def assumes_poisson_noise(x: np.ndarray, y: np.ndarray, step: float) -> float:
    """That is a Poisson fit. It has the same link, but gives the large values more say. Use
    `GammaRegressor`."""
    return 100 * np.expm1(count_slope(x, y) * step)


PERCENT_GROWTH = Exercise(
    "12/percent-growth",
    percent_growth,
    cases=lambda: [
        (np.array([1.0, 2, 3]), np.array([10.0, 20, 40]), 1.0),
        (np.array([3.0, 1, 4, 2]), np.array([20.0, 90, 15, 35]), 0.5),
        (*amounts(12)[:2], 2.0),
        (*amounts(40)[:2], -1.0),
    ],
    mistakes=[
        keeps_the_penalty,
        logs_the_response_too,
        fits_a_line_to_logs,
        reads_the_slope_as_a_percentage,
        returns_a_fraction,
        does_not_compound,
        multiplies_the_factor,
        returns_the_factor,
        keeps_the_original,
        subtracts_too_late,
        logs_x_as_for_diamonds,
        steps_in_sds,
        assumes_poisson_noise,
    ],
    hints=[
        "Fit `GammaRegressor` to `x` as a column and to `y` unchanged. Mind its default `alpha`.",
        "The slope is `coef_[0]`. A rise of `step` multiplies the mean by `np.exp(w * step)`.",
    ],
    tolerance=2e-3,  # the default solver stops a little early, and is still a right answer
)


# The lab

HEALTH = ["disea", "physlm", "hlthg", "hlthf", "hlthp"]
MEMBER = {"pays": 0, "disea": 25, "physlm": 1, "hlthg": 0, "hlthf": 1, "hlthp": 0}
PLANS = ["line", "log", "levels"]  # the ways in which the share paid can enter a model


@cache
def insured() -> pd.DataFrame:
    table = helpers.load("randhie").query("idp == 0")
    return table.assign(pays=np.expm1(table["lncoins"]).round())


def predictors(rows: pd.DataFrame, plan: str, health: Sequence[str]) -> np.ndarray:
    pays = rows[["pays"]].to_numpy()
    paid = {"line": pays / 100, "log": np.log1p(pays), "levels": pays == [25, 50, 95]}[plan]
    return np.column_stack([np.ones(len(rows)), paid, rows[list(health)]])


@cache
def visit_model(
    plan: str, *health: str, method: str = "Poisson", most: float = np.inf
) -> tuple[float, float, np.ndarray]:
    """The member's mean visits if care is free and if she pays 95%, and the fitted values."""
    rows = insured()[insured()["mdvis"] <= most]
    X, y = predictors(rows, plan, health), rows["mdvis"].to_numpy(float)
    asked = predictors(pd.DataFrame([MEMBER, MEMBER | {"pays": 95}]), plan, health)
    undo: Callable[[np.ndarray], np.ndarray]
    if method == "line":
        w, undo = np.linalg.lstsq(X, y)[0], np.positive
    elif method == "log1p":
        w, undo = np.linalg.lstsq(X, np.log1p(y))[0], np.expm1
    else:
        # Newton's method, which is quicker for so many fits than a library call.
        penalty = np.diag(np.arange(X.shape[1]) > 0) * len(y) * (method == "penalised")
        w, undo = np.linalg.lstsq(X, np.log(y + y.mean()))[0], np.exp
        for _ in range(6):
            means = np.exp(X @ w)
            w += np.linalg.solve(X.T * means @ X + penalty, (y - means) @ X - penalty @ w)
    free, paying = undo(asked @ w)
    return free, paying, undo(X @ w)


def poisson_fits() -> list[tuple[float, float, np.ndarray]]:
    return [visit_model(plan, *HEALTH[:n]) for plan in PLANS for n in [1, 2, 5]]


def ratios() -> list[float]:
    """Visits when paying 95%, over visits when care is free."""
    fits = [visit_model(plan, *HEALTH[:n]) for plan in ["line", "levels"] for n in [1, 2, 5]]
    return [paying / free for free, paying, _ in fits]


def changes() -> Iterator[float]:
    """Visits fall by about two fifths. Allowing for health hardly moves that figure, because the
    plans were dealt out at random, and so have much the same mix of people."""
    yield from (100 * (ratio - 1) for ratio in ratios())
    for plan in ["line", "levels"]:
        for free, paying, _ in [visit_model(plan), visit_model(plan, *HEALTH, most=30)]:
            yield 100 * (paying / free - 1)


def adds_one_and_logs() -> Iterator[float]:
    """That fall is too small: compare it with the plans' plain means. Did you use `log1p`? On the
    visits, it gives the change in 1 + visits. On the share paid, it forces most of the fall into
    the first step, from 0 to 25%. A Poisson model needs neither."""
    for health in [[], HEALTH]:
        free, paying, _ = visit_model("log", *health)
        yield 100 * (paying / free - 1)
        for plan in ["line", "levels"]:
            free, paying, _ = visit_model(plan, *health, method="log1p")
            yield 100 * ((1 + paying) / (1 + free) - 1)


def reads_the_coefficient() -> Iterator[float]:
    """That looks like the change in the *log* of the mean, times 100. For a step this large the two
    differ: turn it into a factor first. (A line through the logs of the visits also lands near
    here. It follows a typical person, and not the mean.)"""
    for plan in ["line", "levels"]:
        for free, paying, _ in [visit_model(plan), visit_model(plan, *HEALTH)]:
            yield 100 * np.log(paying / free)


def takes_one_point() -> Iterator[float]:
    """That is the change for one more percentage point of the bill, or else the whole change as a
    share. The question asks for 95 points, in percent."""
    free, paying, _ = visit_model("line", *HEALTH)
    yield 100 * ((paying / free) ** (1 / 95) - 1)


def penalises_the_plans() -> Iterator[float]:
    """Something has pulled the plans' coefficients towards zero. Compare your figure with the
    plans' plain means, and look at your model's settings."""
    for health in [[], HEALTH]:
        free, paying, _ = visit_model("levels", *health, method="penalised")
        yield 100 * (paying / free - 1)


def gives_what_is_left() -> Iterator[float]:
    """That is the payers' visits as a percentage of the others', or the change from paying to free
    care. We want the change from free care to paying."""
    for ratio in ratios():
        yield from [100 * ratio, 100 * (1 / ratio - 1)]


def gives_the_factor() -> Iterator[float]:
    """That is the factor by which the mean is multiplied. Turn it into a change, in percent."""
    yield from ratios()


def counts_visits() -> Iterator[float]:
    """That is a difference in visits a year. What percentage is it of the visits under free
    care?"""
    free, paying, _ = visit_model("levels", *HEALTH, method="line")
    yield paying - free


CHANGE = Number(
    "12/lab-change",
    changes,
    [
        adds_one_and_logs,
        reads_the_coefficient,
        takes_one_point,
        penalises_the_plans,
        gives_what_is_left,
        gives_the_factor,
        counts_visits,
    ],
    hints=[
        "The response is a count. Which columns must be in the model, to compare like with like?",
        "If `pays` has the coefficient `w`, a rise of 95 multiplies the mean by `np.exp(95 * w)`.",
    ],
    slack=2,
)


def members_like_her() -> Iterator[pd.Series]:
    """The visits of people on her plan with a limitation, and a disease score near hers."""
    rows = insured().query("pays == 0 and physlm == 1")
    for width in [3, 5, 8]:
        yield rows["mdvis"][(rows["disea"] - MEMBER["disea"]).abs() <= width]


def mean_visits() -> Iterator[float]:
    """That is about twice the mean of her plan. Her health matters as much as what she pays."""
    yield from (free for free, _, _ in poisson_fits())
    yield from (visit_model(plan, *HEALTH, method="line")[0] for plan in PLANS)
    yield from (visits.mean() for visits in members_like_her())


def ignores_her_health() -> Iterator[float]:
    """That is about the mean of people in general, and she is far from the average in health. Give
    the model the columns that say so."""
    yield visit_model("levels")[0]
    yield insured()["mdvis"].mean()


def logs_the_visits() -> Iterator[float]:
    """That is what a line through `log(1 + visits)` gives, or the median of people like her. Both
    describe a typical member. A budget needs the mean, which heavy users pull well above that."""
    yield from (visit_model(plan, *HEALTH, method="log1p")[0] for plan in PLANS)


def stops_at_the_sum() -> Iterator[float]:
    """That looks like the weighted sum, which is the *log* of her mean. Undo the link."""
    yield np.log(visit_model("line", *HEALTH)[0])


VISITS = Number(
    "12/lab-visits",
    mean_visits,
    [ignores_her_health, logs_the_visits, stops_at_the_sum],
    hints=[
        "Make a table of one row for her, with your model's columns in the same order.",
        'It begins `pd.DataFrame({"pays": [0], "disea": [25], ...`. Hand it to `predict`.',
    ],
    slack=0.5,
)


def means_and_dispersions() -> Iterator[tuple[float, float]]:
    y = insured()["mdvis"].to_numpy()
    for free, _, fitted in poisson_fits():
        yield free, np.mean((y - fitted) ** 2 / fitted)


def spreads() -> Iterator[float]:
    """The SD is about as large as the mean. The model knows a good deal about a thousand such
    members, and very little about one."""
    yield from (np.sqrt(phi * mean) for mean, phi in means_and_dispersions())
    yield from (visits.std() for visits in members_like_her())
    # Negative binomial noise, whose extra variance grows as the square of the mean.
    y = insured()["mdvis"].to_numpy()
    for mean, _, fitted in poisson_fits():
        extra = np.sum((y - fitted) ** 2 - fitted) / np.sum(fitted**2)
        yield np.sqrt(mean + extra * mean**2)


def trusts_poisson() -> Iterator[float]:
    """That is about the SD that pure Poisson noise would have. Do these counts vary as little as
    that? Measure it, and use both what you find and her mean."""
    yield from (np.sqrt(mean) for mean, _ in means_and_dispersions())


def gives_everyone_one_sd() -> Iterator[float]:
    """That is the spread over the whole table, or over her whole plan. Counts with a larger mean
    vary more, and her mean is well above most."""
    yield np.std(insured()["mdvis"] - visit_model("line", *HEALTH)[2])
    yield insured()["mdvis"].std()
    yield insured().query("pays == 0")["mdvis"].std()


def widens_too_far() -> Iterator[float]:
    """The dispersion multiplies the *variance*. Take the square root last, of the whole product."""
    for mean, phi in means_and_dispersions():
        yield from [phi * np.sqrt(mean), phi * mean]


SPREAD = Number(
    "12/lab-spread",
    spreads,
    [trusts_poisson, gives_everyone_one_sd, widens_too_far],
    hints=[
        "A Poisson model makes a claim about the SD. How did the lesson test that claim?",
        "Work out the dispersion from all the rows, then widen the SD that goes with her mean.",
    ],
    slack=0.4,
)


def too_few() -> Iterator[str]:
    """Poisson expects under a tenth of the rows to have no visit, and nearly three tenths have
    none. Overdispersion adds to both ends: more people who never go, and more who go very often."""
    yield "too few"


def about_right() -> Iterator[str]:
    """The model gets the mean right, but the probability of 0 also depends on the spread. Set it
    beside the share of the rows that really have no visit."""
    yield "about right"


def too_many() -> Iterator[str]:
    """Work out both: `poisson.pmf(0, mean)` for a plan, and the share of that plan's rows with no
    visit. The question is about the first."""
    yield "too many"


NONE = Choice(
    "12/lab-none",
    too_few,
    [about_right, too_many],
    hints=[
        "The table can tell you how many really stayed away.",
        "For one plan, draw the Poisson bars and the real shares, as the lesson did for 4 o'clock.",
    ],
    options=["too few", "about right", "too many"],
)


def advise_the_insurer() -> tuple[float, float, float, str]:
    """People who pay 95% of the bill make about 40% fewer visits than people in the same health
    whose care is free, and since plans were assigned at random, the charge is the likely cause.
    Budget about 7 visits a year for members like her, but give or take 7 for any one of them:
    visits vary six times as much, in variance, as Poisson allows. So do not plan from Poisson
    probabilities, which expect 7% of members to stay away when 29% do. The table cannot tell
    whether the visits that people gave up were ones that they needed."""
    from scipy.stats import poisson
    from sklearn.linear_model import PoissonRegressor

    people = helpers.load("randhie")
    people = people[people["idp"] == 0]
    people = people.assign(pays=np.round(np.exp(people["lncoins"]) - 1))
    X = people[["pays", "disea", "physlm", "hlthg", "hlthf", "hlthp"]].to_numpy()
    y = people["mdvis"].to_numpy()

    model = PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-8).fit(X, y)
    change = 100 * (np.exp(95 * model.coef_[0]) - 1)
    print(f"From free care to paying 95%: {change:.0f}%")

    y_hat = model.predict(X)
    phi = np.sum((y - y_hat) ** 2 / y_hat) / (len(y) - X.shape[1] - 1)
    visits = model.predict([[0, 25, 1, 0, 1, 0]])[0]
    spread = np.sqrt(phi * visits)
    print(f"Dispersion {phi:.1f}. Members like her: {visits:.1f} visits, SD {spread:.1f}")

    # Each row has its own mean, so we average the rows' probabilities.
    possible = np.arange(16)
    expected = [poisson.pmf(count, y_hat).mean() for count in possible]
    shares = [np.mean(y == count) for count in possible]
    print(f"No visits: Poisson expects {expected[0]:.0%}, and the table has {shares[0]:.0%}")

    fig, ax = plt.subplots()
    ax.bar(possible, expected, color="C5", label="Poisson")
    ax.scatter(possible, shares, color="black", label="the table")
    ax.set(title="Far more people stay away than Poisson expects")
    ax.set(xlabel="Visits in the year", ylabel="Share of the rows")
    ax.legend()
    plt.show()
    return change, visits, spread, "too few"


LAB = Lab(
    "12/lab",
    advise_the_insurer,
    [CHANGE, VISITS, SPREAD, NONE],
    checklist=[
        "The effect of paying as a percentage, with the two plans that it compares.",
        "A give-or-take that allows for the dispersion, and not Poisson's own.",
        "A plot that sets the real shares of each count beside the Poisson probabilities.",
        "A limit: the table counts visits, and says nothing of what became of people's health.",
    ],
    hints=[
        "Before any model, use `groupby` to find the mean and the SD of the visits on each plan.",
        "Then follow the bikes: fit a model for counts, read its factors, and check its spread.",
    ],
)


# Exercise 4


def expected_repairs(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """Exposure comes in three times. It turns the counts into rates, it says how much evidence
    stands behind each rate, and it turns the predicted rates back into counts."""
    from sklearn.linear_model import PoissonRegressor

    model = PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-8)
    model.fit(x.reshape(-1, 1), repairs / km, sample_weight=km)
    return np.sum(km_new * model.predict(x_new.reshape(-1, 1)))


def poisson_means(
    X: np.ndarray,
    y: np.ndarray,
    X_new: np.ndarray,
    weights: np.ndarray | None = None,
    alpha: float = 0,
) -> np.ndarray:
    from sklearn.linear_model import PoissonRegressor

    model = PoissonRegressor(alpha=alpha, solver="newton-cholesky", tol=1e-8)
    return model.fit(np.c_[X], y, sample_weight=weights).predict(np.c_[X_new])


def ignores_the_distances(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """You modelled repairs per bike, however far it was ridden. Model repairs per kilometre."""
    return expected_repairs(x, np.ones(len(x)), repairs, x_new, np.ones(len(x_new)))


def trusts_every_rate_alike(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """A rate from a short ride counts as much in your fit as one from a long ride. Pass the
    distances as `sample_weight`."""
    return expected_repairs(x, np.ones(len(x)), repairs / km, x_new, km_new)


def adds_up_rates(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """The model predicts repairs per kilometre. Multiply by `km_new` before you add up."""
    return expected_repairs(x, km, repairs, x_new, np.ones(len(x_new)))


def fleets() -> list[Case]:
    rng = np.random.default_rng(0)
    age, km = rng.uniform(0, 5, 30), rng.uniform(2, 40, 30)
    repairs = rng.poisson(km * np.exp(0.3 * age - 2)).astype(float)
    small = [[1.0, 2, 3], [10.0, 40, 5], [2.0, 6, 4], [2.0, 4], [20.0, 10]]
    return [tuple(map(np.array, small)), (age[:24], km[:24], repairs[:24], age[24:], km[24:])]


def weights_the_counts(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """The weights are right, but you fitted the counts themselves. Fit the rate, `repairs / km`."""
    return expected_repairs(x, km, repairs * km, x_new, km_new)


def leaves_the_penalty_on(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """The exposure is handled well, but the slope has been pulled towards zero. `PoissonRegressor`
    has a penalty unless you say `alpha=0`."""
    return km_new @ poisson_means(x, repairs / km, x_new, km, alpha=1)


def takes_counts_for_rates(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """You fitted repairs per bike, and multiplied by `km_new` as if they were per kilometre. Fit
    the rate, `repairs / km`, and weight it by the distance."""
    return km_new @ poisson_means(x, repairs, x_new)


def only_weights(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """Weights alone do not make an exposure: you still predict repairs per bike. Fit the rate,
    `repairs / km`, and turn the predicted rates back into counts."""
    return poisson_means(x, repairs, x_new, km).sum()


def only_divides(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """You fitted rates, and two steps remain. Weight each rate by its distance, and multiply the
    predicted rates by `km_new`."""
    return poisson_means(x, repairs / km, x_new).sum()


def weights_by_the_repairs(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """You weighted by the repairs, which favours the unlucky bikes. The evidence behind a rate is
    its distance."""
    return km_new @ poisson_means(x, repairs / km, x_new, repairs)


def favours_short_rides(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """Your weights are upside down. A rate from a long ride rests on more evidence, so weight by
    `km` itself."""
    return km_new @ poisson_means(x, repairs / km, x_new, 1 / km)


def makes_distance_a_predictor(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """With `km` as a second predictor, repairs grow exponentially with distance. Twice the distance
    should mean twice the repairs, so fit the rate, and weight it by `km`."""
    return poisson_means(np.c_[x, km], repairs, np.c_[x_new, km_new]).sum()


def fits_a_slope_to_the_offset(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """As a predictor, `log(km)` gets a fitted slope, and an offset's slope is fixed at 1. In
    scikit-learn, fit the rate and weight it by `km`."""
    return makes_distance_a_predictor(x, np.log(km), repairs, x_new, np.log(km_new))


def averages_the_bikes(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """That is the mean for one new bike. We want their total."""
    return expected_repairs(x, km, repairs, x_new, km_new) / len(x_new)


def shares_out_the_distance(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """You multiplied the average rate by the total distance. Multiply each bike's rate by its own
    distance, then add."""
    return adds_up_rates(x, km, repairs, x_new, km_new) * km_new.mean()


def pairs_every_bike_with_every_ride(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """Every bike's rate met every bike's distance. Multiply two flat arrays, entry by entry, and
    add up last."""
    return adds_up_rates(x, km, repairs, x_new, km_new) * km_new.sum()


def divides_by_the_new_distance(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """You divided the predictions by `km_new`. They are rates already, so multiply to get
    counts."""
    return expected_repairs(x, km, repairs, x_new, 1 / km_new)


def undoes_the_link_again(
    x: np.ndarray, km: np.ndarray, repairs: np.ndarray, x_new: np.ndarray, km_new: np.ndarray
) -> float:
    """`predict` has already undone the log link, and returns rates. Leave out your `np.exp`."""
    return km_new @ np.exp(poisson_means(x, repairs / km, x_new, km))


EXPOSURE = Exercise(
    "12/exposure",
    expected_repairs,
    cases=fleets,
    mistakes=[
        ignores_the_distances,
        trusts_every_rate_alike,
        adds_up_rates,
        weights_the_counts,
        leaves_the_penalty_on,
        takes_counts_for_rates,
        only_weights,
        only_divides,
        weights_by_the_repairs,
        favours_short_rides,
        makes_distance_a_predictor,
        fits_a_slope_to_the_offset,
        averages_the_bikes,
        shares_out_the_distance,
        pairs_every_bike_with_every_ride,
        divides_by_the_new_distance,
        undoes_the_link_again,
    ],
    hints=[
        "The exposure is `km`. Fit the rate, and weight each row by its exposure.",
        "`predict` then gives repairs per kilometre. How many kilometres will each new bike go?",
    ],
    tolerance=5e-3,  # the default solver stops a little early, and is still a right answer
)

# Exercise 5


def noise_percent(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """A Gamma model's SD is in proportion to `y_hat`, so its Pearson residuals are the misses as
    shares of the prediction. Their mean square is the dispersion, and its root is the SD as a
    share of the mean."""
    pearson = (y - y_hat) / y_hat
    return 100 * np.sqrt(np.sum(pearson**2) / (len(y) - p - 1))


def uses_the_poisson_variance(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """You divided the squared residuals by `y_hat`, as for Poisson. A Gamma variance grows as
    `y_hat ** 2`."""
    return 100 * np.sqrt(np.sum((y - y_hat) ** 2 / y_hat) / (len(y) - p - 1))


def stops_at_the_variance(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """That is 100 times the dispersion, which belongs to the variance. An SD needs its root."""
    return noise_percent(y, y_hat, p) ** 2 / 100


def divides_by_all_the_rows(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """You divided by the number of rows. Take off one for each coefficient first."""
    return noise_percent(y, y_hat, -1)


def forgets_the_intercept(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """The intercept is a coefficient too, so divide by `len(y) - p - 1`."""
    return noise_percent(y, y_hat, p - 1)


def gives_a_share(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """That is the SD as a fraction of the mean. Multiply by 100."""
    return noise_percent(y, y_hat, p) / 100


def copies_the_dispersion(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """That is 100 times the Poisson dispersion. A Gamma variance grows as `y_hat ** 2`, and an SD
    needs a root."""
    return uses_the_poisson_variance(y, y_hat, p) ** 2 / 100


def returns_the_dispersion(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """That is φ, which belongs to the variance. Take its root, and turn that into a percentage."""
    return gives_a_share(y, y_hat, p) ** 2


def takes_off_only_one(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """You divided by `n - 1`, which allows for the intercept alone. Take off the `p` slopes too."""
    return noise_percent(y, y_hat, 0)


def adds_the_intercept_back(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """You divided by `n - p + 1`. The intercept is one more coefficient to take *off*, so check
    your signs and brackets."""
    return noise_percent(y, y_hat, p - 2)


def divides_by_the_observed(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """You measured each miss as a share of `y`. The model's SD follows its own mean, so divide by
    `y_hat`."""
    return noise_percent(y_hat, y, p)


def divides_by_the_variance(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """You divided each residual by `y_hat ** 2` and then squared it. A Pearson residual is divided
    by the SD, which follows `y_hat` itself."""
    return 100 * np.sqrt(np.sum(((y - y_hat) / y_hat**2) ** 2) / (len(y) - p - 1))


def takes_their_sd(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """`np.std` subtracts the residuals' own mean, and divides by all the rows. Add up their squares
    as they are, and divide by the rows less the coefficients."""
    return 100 * np.std(y / y_hat)


def centres_the_residuals(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """The count is right, but `np.std` subtracts the residuals' own mean first. Square them as they
    are."""
    return 100 * np.std(y / y_hat, ddof=p + 1)


def averages_the_sizes(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """That is the mean absolute percentage error. An SD squares the misses, divides their sum by
    the rows less the coefficients, and takes the root."""
    return 100 * np.mean(np.abs(y / y_hat - 1))


def divides_by_the_average_prediction(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """You divided one overall SD by the average prediction, so the large rows decide it. Divide
    each residual by its own `y_hat` first."""
    return 100 * np.sqrt(np.sum((y - y_hat) ** 2) / (len(y) - p - 1)) / y_hat.mean()


def divides_after_the_root(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """You took the root and then divided. Divide the sum of squares first, and take the root
    last."""
    return noise_percent(y, y_hat, p) / np.sqrt(len(y) - p - 1)


def never_divides(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """That is the root of the *sum* of squares, which grows with the table. Divide the sum by the
    rows less the coefficients first."""
    return 100 * np.linalg.norm(y / y_hat - 1)


def loses_the_brackets(y: np.ndarray, y_hat: np.ndarray, p: int) -> float:
    """Your result is `nan`, so look for the root of a negative number. Are the residuals squared,
    and is all of `len(y) - p - 1` in brackets?"""
    return 100 * np.sqrt(np.sum((y / y_hat - 1) ** 2) / len(y) - p - 1)


NOISE_PERCENT = Exercise(
    "12/noise-percent",
    noise_percent,
    cases=lambda: [
        (np.array([9.0, 22, 44, 72]), np.array([10.0, 20, 40, 80]), 1),
        (np.array([2, 50, 30, 5, 90]), np.array([10.0, 20, 10, 40, 30]), 2),
        (*amounts(30)[1:], 3),
    ],
    mistakes=[
        uses_the_poisson_variance,
        stops_at_the_variance,
        divides_by_all_the_rows,
        forgets_the_intercept,
        gives_a_share,
        copies_the_dispersion,
        returns_the_dispersion,
        takes_off_only_one,
        adds_the_intercept_back,
        divides_by_the_observed,
        divides_by_the_variance,
        takes_their_sd,
        centres_the_residuals,
        averages_the_sizes,
        divides_by_the_average_prediction,
        divides_after_the_root,
        never_divides,
        loses_the_brackets,
    ],
    hints=[
        "Divide each residual by what its SD is in proportion to. For Gamma, that is `y_hat`.",
        "Add up the squares and divide by `len(y) - p - 1`. That is φ, and the SD is √φ times the "
        "mean.",
    ],
)

BUILT_IN_LOSS = Quiz(
    "12/built-in-loss",
    'You switch our Keras model to the built-in `loss="poisson"`. What else must change?',
    {
        'The layer needs `activation="exponential"`.': "Keras's loss expects the predicted mean, "
        "so the model must undo the link itself. `predict` then returns means, and the later "
        "`np.exp` has to go.",
        "The response must be replaced by its log.": "A GLM never logs the response. That would "
        "fail at a count of 0, and bring back lesson 11's bias.",
        "Nothing, because the built-in loss has the same formula.": "The formula is the same, but "
        "our neuron gives the log of the mean and Keras would read it as the mean. It is PyTorch's "
        "loss that expects the log of the mean.",
    },
    right="A",
)


# Exercise 6


def variance_power(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """If the variance is a constant times the mean to the power k, then their logs lie on a line
    of slope k. Near 1 suggests Poisson, overdispersed or not, and near 2 suggests Gamma. For
    powers in between, scikit-learn has `TweedieRegressor`."""
    order = np.argsort(y_hat)
    means, variances = [], []
    for part in order.reshape(groups, -1):
        means.append(y_hat[part].mean())
        variances.append(np.mean((y[part] - y_hat[part]) ** 2))
    return np.polyfit(np.log(means), np.log(variances), deg=1)[0]


def parts_of(values: np.ndarray, y_hat: np.ndarray, groups: int) -> np.ndarray:
    return values[np.argsort(y_hat)].reshape(groups, -1)


def power_for(spreads: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    return np.polyfit(np.log(parts_of(y_hat, y_hat, groups).mean(axis=1)), np.log(spreads), 1)[0]


def power_of(parts: np.ndarray, y: np.ndarray, y_hat: np.ndarray) -> float:
    variances = ((y - y_hat)[parts] ** 2).mean(axis=1)
    return np.polyfit(np.log(y_hat[parts].mean(axis=1)), np.log(variances), 1)[0]


def summaries(y: np.ndarray, y_hat: np.ndarray, groups: int) -> np.ndarray:
    """Each part's mean prediction, and its mean squared residual."""
    return np.array([parts_of(v, y_hat, groups).mean(axis=1) for v in [y_hat, (y - y_hat) ** 2]])


def does_not_sort(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """You cut the rows in the order given, so each part mixes large and small means. Sort by
    `y_hat` first, and reorder `y` in the same way."""
    return power_of(np.arange(len(y)).reshape(groups, -1), y, y_hat)


def sorts_by_the_response(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """You sorted by `y`, which gathers the lucky rows at one end and the unlucky at the other.
    Sort by the prediction."""
    return power_of(np.argsort(y).reshape(groups, -1), y, y_hat)


def uses_the_sd(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """That is half the answer: the power for the SD. Use the mean squared residual, with no
    root."""
    return variance_power(y, y_hat, groups) / 2


def uses_the_spread_of_y(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """You took the variance of `y` in each part, which includes the trend within that part. Use the
    mean of `(y - y_hat) ** 2`."""
    return power_for(parts_of(y, y_hat, groups).var(axis=1), y_hat, groups)


def takes_the_variance_of_residuals(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """`var` subtracts each part's mean residual before squaring. Square the residuals as they are,
    and take the mean."""
    return power_for(parts_of(y - y_hat, y_hat, groups).var(axis=1), y_hat, groups)


def averages_absolute_residuals(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """You averaged the sizes of the residuals, which follow the SD. A variance needs their
    squares."""
    return power_for(parts_of(np.abs(y - y_hat), y_hat, groups).mean(axis=1), y_hat, groups)


def squares_the_mean_residual(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """You averaged each part's residuals and then squared, so the misses cancelled. Square
    first."""
    return power_for(parts_of(y - y_hat, y_hat, groups).mean(axis=1) ** 2, y_hat, groups)


def sorts_each_by_itself(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """You sorted `y` and `y_hat` separately, so a row no longer meets its own prediction. Find one
    order with `np.argsort`, and use it on both."""
    return variance_power(np.sort(y), np.sort(y_hat), groups)


def sorts_only_the_predictions(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """You sorted `y_hat` and left `y` as it was, so a row no longer meets its own prediction. Put
    both in the same order."""
    return variance_power(y, np.sort(y_hat), groups)


def leaves_the_residuals_unsorted(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """The predictions are sorted, but the residuals are still in the order given. Put both in the
    same order."""
    return power_for(((y - y_hat) ** 2).reshape(groups, -1).mean(axis=1), y_hat, groups)


def takes_groups_for_a_size(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """You made parts of `groups` rows each. `groups` is the number of parts."""
    return variance_power(y, y_hat, len(y) // groups)


def deals_the_rows_out(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """Your parts take the sorted rows in turn, like cards, so each holds small and large means
    alike. A part should be a run of neighbours: check your shape and your `axis`."""
    return power_of(np.argsort(y_hat).reshape(-1, groups).T, y, y_hat)


def averages_the_observed(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """You used each part's mean of `y`, which carries the noise as well. Use its mean
    prediction."""
    means = parts_of(y, y_hat, groups).mean(axis=1)
    return np.polyfit(np.log(means), np.log(summaries(y, y_hat, groups)[1]), 1)[0]


def takes_no_logs(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """That is the slope between the means and the variances themselves. A power becomes a slope
    only between their logs."""
    means, variances = summaries(y, y_hat, groups)
    return np.polyfit(means, variances, 1)[0]


def logs_only_the_variances(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """You logged the variances but not the means. A power becomes a slope only between two logs."""
    means, variances = summaries(y, y_hat, groups)
    return np.polyfit(means, np.log(variances), 1)[0]


def swaps_the_axes(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """Your line predicts the log of the mean from the log of the variance. The predictor, which is
    the mean, goes first."""
    means, variances = np.log(summaries(y, y_hat, groups))
    return np.polyfit(variances, means, 1)[0]


def returns_the_intercept(y: np.ndarray, y_hat: np.ndarray, groups: int) -> float:
    """That is the line's intercept. `np.polyfit` gives the slope first."""
    means, variances = np.log(summaries(y, y_hat, groups))
    return np.polyfit(means, variances, 1)[1]


VARIANCE_POWER = Exercise(
    "12/variance-power",
    variance_power,
    cases=lambda: [
        (np.array([9.0, 110, 12.5, 90]), np.array([10.0, 100, 10.5, 105]), 2),
        (np.array([4.0, 21, 7, 19.5, -1, 8]), np.array([2.0, 20, 9, 19, 3, 7]), 3),
        (*amounts(60)[1:], 4),
        (*counts(100)[1:], 5),
    ],
    mistakes=[
        does_not_sort,
        sorts_by_the_response,
        uses_the_sd,
        uses_the_spread_of_y,
        takes_the_variance_of_residuals,
        averages_absolute_residuals,
        squares_the_mean_residual,
        sorts_each_by_itself,
        sorts_only_the_predictions,
        leaves_the_residuals_unsorted,
        takes_groups_for_a_size,
        deals_the_rows_out,
        averages_the_observed,
        takes_no_logs,
        logs_only_the_variances,
        swaps_the_axes,
        returns_the_intercept,
    ],
    hints=[
        "`np.argsort(y_hat)` gives the row numbers in order. Use it on both arrays.",
        "`.reshape(groups, -1)` puts each part in a row of its own, and a loop can take each row.",
        "Finish with `np.polyfit(np.log(means), np.log(variances), deg=1)[0]`.",
    ],
)

NOTES = Notes(
    cut="State the Poisson loss without taking the formula's log, and leave Gamma and exercise 3 "
    "as reading. Keep the dispersion: the closing answer and the lab rest on it.",
    explorers=[
        "Take guesses for the best mean. Move to 3, then to 6: each makes one orange bar as tall "
        "as it can be, at the others' expense. The product peaks at the average.",
        "Take guesses for a dispersion of 25, then move up one step at a time. Much of the damage "
        "is done by 4, and the cloud never leaves the curve.",
        "Sweep `x` from 1 to 5 for each noise, and have the room note the SD at both ends. Stop at "
        "1 with normal noise, and ask what a negative count would mean.",
    ],
    misconceptions=[
        "That the likelihood is the probability that a mean is right, and not that of the data.",
        "That a model with the right means also has the right share of zeros.",
        "That a log link takes the log of the response.",
        "That overdispersion spoils the predictions, when it spoils their stated spread.",
        "That the dispersion also allows for hours that move together.",
        "That `GammaRegressor()` and `PoissonRegressor()` have no penalty.",
    ],
    discussion=[
        "Hours with no hires are missing from the table. Which predictions does that affect, and "
        "in which direction?",
        "An insurer wants the total of next year's claims, and a customer wants the typical claim. "
        "Who should use a Gamma model, and who a line on logs?",
    ],
)
