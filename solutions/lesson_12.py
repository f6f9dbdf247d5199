"""Gamma and Poisson regression."""

import numpy as np

from helpers.key import Case, Exercise, Notes, Quiz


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


# Exercise 1


def poisson_deviance(y: np.ndarray, y_hat: np.ndarray) -> float:
    """Where the count is 0 we take the log of 1, so that the first term vanishes without a
    warning. The row still adds `2 * y_hat`: expecting many and seeing none is a real miss."""
    ratio = np.where(y > 0, y / y_hat, 1)
    return 2 * np.sum(y * np.log(ratio) - y + y_hat)


def takes_the_log_of_zero(y: np.ndarray, y_hat: np.ndarray) -> float:
    """The log of 0 is minus infinity, and 0 times that is `nan`. Replace the ratio with 1 in those
    rows before you take its log."""
    return 2 * np.sum(y * np.log(y / y_hat) - y + y_hat)


def drops_the_zeros(y: np.ndarray, y_hat: np.ndarray) -> float:
    """You left out the rows with a count of 0. Only their first term vanishes, and each still adds
    `2 * y_hat`."""
    return poisson_deviance(y[y > 0], y_hat[y > 0])


def forgets_to_double(y: np.ndarray, y_hat: np.ndarray) -> float:
    """That is half the deviance. The 2 multiplies all three terms."""
    return poisson_deviance(y, y_hat) / 2


def averages_the_rows(y: np.ndarray, y_hat: np.ndarray) -> float:
    """That is the mean deviance, which scikit-learn reports. We want the total."""
    return poisson_deviance(y, y_hat) / len(y)


DEVIANCE = Exercise(
    "12/deviance",
    poisson_deviance,
    cases=lambda: [
        (np.array([1.0, 4]), np.array([2.0, 4])),
        (np.array([0.0, 3, 5]), np.array([1.5, 3, 4])),
        counts(30)[1:],
    ],
    mistakes=[takes_the_log_of_zero, drops_the_zeros, forgets_to_double, averages_the_rows],
    hints=[
        "Write the formula for positive counts first. What does it give for a count of 0?",
        "`np.where(y > 0, y / y_hat, 1)` is a ratio whose log is 0 wherever the count is 0.",
    ],
)


# Exercise 2


def percent_growth(x: np.ndarray, y: np.ndarray, step: float) -> float:
    """The link takes the log, so `y` goes in as it is. Adding `step` to `x` adds `w * step` to the
    log of the mean, which multiplies the mean by `exp(w * step)`."""
    from sklearn.linear_model import GammaRegressor

    model = GammaRegressor(alpha=0, solver="newton-cholesky", tol=1e-8).fit(x.reshape(-1, 1), y)
    return 100 * (np.exp(model.coef_[0] * step) - 1)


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
    return 100 * np.log1p(percent_growth(x, y, step) / 100)


def returns_a_fraction(x: np.ndarray, y: np.ndarray, step: float) -> float:
    """The fit is right, and that is the change as a fraction. Multiply by 100."""
    return percent_growth(x, y, step) / 100


PERCENT_GROWTH = Exercise(
    "12/percent-growth",
    percent_growth,
    cases=lambda: [
        (np.array([0.0, 1, 2]), np.array([10.0, 20, 40]), 1.0),
        (np.linspace(0, 1, 50), 3 * np.exp(2 * np.linspace(0, 1, 50)), 0.5),
        (*amounts(12)[:2], 2.0),
        (*amounts(40)[:2], -1.0),
    ],
    mistakes=[
        keeps_the_penalty,
        logs_the_response_too,
        fits_a_line_to_logs,
        reads_the_slope_as_a_percentage,
        returns_a_fraction,
    ],
    hints=[
        "Fit `GammaRegressor` to `x` as a column and to `y` unchanged. Mind its default `alpha`.",
        "The slope is `coef_[0]`. A rise of `step` multiplies the mean by `np.exp(w * step)`.",
    ],
    tolerance=2e-3,  # the default solver stops a little early, and is still a right answer
)


# Exercise 3


def count_slope(x: np.ndarray, y: np.ndarray) -> float:
    """With `x` in the thousands, a modest step in `w` asks for `exp` of thousands. Standardising
    keeps the steps safe, and dividing by the SD brings the slope back to the units of `x`. The
    `"newton-cholesky"` solver, which sizes its steps by the curvature, also copes on its own."""
    from sklearn.linear_model import PoissonRegressor

    Z = ((x - x.mean()) / x.std()).reshape(-1, 1)
    return PoissonRegressor(alpha=0, tol=1e-8).fit(Z, y).coef_[0] / x.std()


def overflows(x: np.ndarray, y: np.ndarray) -> float:
    """The slope is still at its starting value of 0. More iterations will not help: make `x`
    smaller, or choose a solver that is not upset by its size."""
    from sklearn.linear_model import PoissonRegressor

    return PoissonRegressor(alpha=0).fit(x.reshape(-1, 1), y).coef_[0]


def stays_standardised(x: np.ndarray, y: np.ndarray) -> float:
    """The fit is right, but that slope is per standard deviation of `x`. Divide it by `x.std()`."""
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
        (1000 + 500 * x, y),
    ]


def logs_the_predictor(x: np.ndarray, y: np.ndarray) -> float:
    """The log of `x` is small enough, but it makes another model, whose slope is an elasticity.
    Divide `x` by a constant, which you can undo afterwards."""
    return count_slope(np.log(x), y)


LARGE_X = Exercise(
    "12/large-x",
    count_slope,
    starter=overflows,
    cases=towns,
    mistakes=[overflows, stays_standardised, logs_the_counts, logs_the_predictor],
    hints=[
        "What did lesson 2 do when the size of `x` upset gradient descent?",
        "Fit to `(x - x.mean()) / x.std()`, then turn the slope back into the units of `x`.",
    ],
    tolerance=5e-4,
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


EXPOSURE = Exercise(
    "12/exposure",
    expected_repairs,
    cases=fleets,
    mistakes=[ignores_the_distances, trusts_every_rate_alike, adds_up_rates, weights_the_counts],
    hints=[
        "The exposure is `km`. Fit the rate, and weight each row by its exposure.",
        "`predict` then gives repairs per kilometre. How many kilometres will each new bike go?",
    ],
    tolerance=5e-3,  # the default solver stops a little early, and is still a right answer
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
        "Ignore the 100, because overdispersion biases it.": "In the simulation the fitted slope "
        "stayed right on average. Only the model's claim about the spread was wrong.",
    },
    right="C",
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


NOISE_PERCENT = Exercise(
    "12/noise-percent",
    noise_percent,
    cases=lambda: [
        (np.array([9.0, 22, 44, 72]), np.array([10.0, 20, 40, 80]), 1),
        (*amounts(30)[1:], 3),
    ],
    mistakes=[
        uses_the_poisson_variance,
        stops_at_the_variance,
        divides_by_all_the_rows,
        forgets_the_intercept,
        gives_a_share,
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
    parts = np.argsort(y_hat).reshape(groups, -1)
    means = y_hat[parts].mean(axis=1)
    variances = ((y - y_hat)[parts] ** 2).mean(axis=1)
    return np.polyfit(np.log(means), np.log(variances), deg=1)[0]


def power_of(parts: np.ndarray, y: np.ndarray, y_hat: np.ndarray) -> float:
    variances = ((y - y_hat)[parts] ** 2).mean(axis=1)
    return np.polyfit(np.log(y_hat[parts].mean(axis=1)), np.log(variances), 1)[0]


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
    parts = np.argsort(y_hat).reshape(groups, -1)
    return np.polyfit(np.log(y_hat[parts].mean(axis=1)), np.log(y[parts].var(axis=1)), 1)[0]


VARIANCE_POWER = Exercise(
    "12/variance-power",
    variance_power,
    cases=lambda: [
        (np.array([9.0, 110, 11.5, 90]), np.array([10.0, 100, 10.5, 105]), 2),
        (*amounts(60)[1:], 4),
        (*counts(100)[1:], 5),
    ],
    mistakes=[does_not_sort, sorts_by_the_response, uses_the_sd, uses_the_spread_of_y],
    hints=[
        "`np.argsort(y_hat)` gives the row numbers in order. Use it on both arrays.",
        "`.reshape(groups, -1)` puts each part in a row, and `.mean(axis=1)` averages each part.",
        "Finish with `np.polyfit(np.log(means), np.log(variances), deg=1)[0]`.",
    ],
)

NOTES = Notes(
    cut="Skip exposure and exercise 4. Run `fit_many` without reading it, and leave exercises 5 "
    "and 6 as homework.",
    explorers=[
        "Sweep `x` from 1 to 5 for each noise, and have the room note the SD at both ends. Stop at "
        "1 with normal noise, and ask what a negative count would mean.",
        "Take guesses for a dispersion of 25, then move up one step at a time. Much of the damage "
        "is done by 4, and the cloud never leaves the curve.",
    ],
    misconceptions=[
        "That a log link takes the log of the response.",
        "That overdispersion spoils the predictions, when it spoils their stated spread.",
        "That `GammaRegressor()` and `PoissonRegressor()` have no penalty.",
    ],
    discussion=[
        "Hours with no hires are missing from the table. Which predictions does that affect, and "
        "in which direction?",
        "An insurer wants the total of next year's claims, and a customer wants the typical claim. "
        "Who should use a Gamma model, and who a line on logs?",
    ],
)
