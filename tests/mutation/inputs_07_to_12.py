"""Random inputs for the exercises of lessons 07 to 12."""

from string import ascii_lowercase

import numpy as np
import pandas as pd
from scipy.interpolate import BSpline

from tests.mutation.inputs import inputs_for


def anywhere(rng, *shape):
    """Unsorted numbers of either sign, each column with a centre and a scale of its own."""
    scales = 10 ** rng.uniform(-1, 2, shape[1:])
    return (rng.normal(size=shape) + rng.normal(0, 2, shape[1:])) * scales


def linear(rng, n, p):
    """Correlated columns in any units, and a response that follows some of them."""
    columns = rng.normal(size=(n, p)) + rng.uniform(0, 0.6) * rng.normal(size=(n, 1))
    y = rng.normal(0, 10) + columns @ rng.normal(0, 3, p) + rng.normal(size=n)
    return (columns + rng.normal(0, 2, p)) * 10 ** rng.uniform(-1, 2, p), y


def standardised(rng):
    X, y = linear(rng, rng.integers(20, 60), rng.integers(1, 5))
    return (X - X.mean(axis=0)) / X.std(axis=0), y


def curve(rng):
    """Points on a noisy wave, and from one to four knots with points between them."""
    x = anywhere(rng, rng.integers(30, 60))
    y = np.sin(2 * x / x.std()) * rng.normal(0, 10) + rng.normal(rng.normal(0, 10), 2, len(x))
    shares = np.sort(rng.choice(np.arange(2, 9) / 10, rng.integers(1, 5), replace=False))
    return x, y, np.quantile(x, shares).tolist()


def growth(rng, n):
    """A predictor, and a positive mean that rises or falls exponentially with it."""
    x = rng.uniform(0, 4, n) + rng.normal(0, 2)
    return x, np.exp(rng.uniform(1, 4) + rng.uniform(-0.8, 0.8) * (x - x.mean()))


def amounts(rng, n):
    x, mean = growth(rng, n)
    return x, rng.gamma(4, mean / 4), mean


def names(rng, count):
    return rng.choice(list(ascii_lowercase), count, replace=False).tolist()


@inputs_for("07/fill-and-flag")
def columns_with_holes(rng):
    train, new = anywhere(rng, rng.integers(4, 12)).round(), anywhere(rng, rng.integers(1, 8))
    train[rng.choice(len(train), 2)] = np.nan
    new[rng.random(len(new)) < 0.3] = np.nan
    return train, new


@inputs_for("07/rare-levels", 200)
def words(rng):
    levels = names(rng, rng.integers(2, 9))
    train, new = rng.choice(levels[1:], rng.integers(1, 30)), rng.choice(levels, rng.integers(1, 9))
    return train.tolist(), new.tolist(), int(rng.integers(1, 6))


@inputs_for("07/refitted-scaler", 30)
def old_and_new_rows(rng):
    X, y = linear(rng, rng.integers(8, 20), rng.integers(1, 5))
    return X, y, anywhere(rng, rng.integers(1, 6), X.shape[1])


@inputs_for("07/useful-columns", 150)
def table_with_copies(rng):
    """Columns of any spread, some of which copy an earlier one, more or less exactly."""
    n, columns = rng.integers(4, 12), []
    for _ in range(rng.integers(2, 7)):
        column = rng.normal(size=n)
        if columns and rng.random() < 0.6:
            column = columns[rng.integers(len(columns))] + column * 10 ** rng.uniform(-6, -1)
        columns.append(column * rng.choice([-1, 1]))
    scales = [rng.choice([0, 1, 1e4, 10 ** rng.uniform(-11, -4)]) for _ in columns]
    table = np.transpose(columns) * scales + rng.integers(-3, 4, len(columns))
    return (pd.DataFrame(table, columns=names(rng, len(columns))),)


@inputs_for("07/leaky-selection", 15)
def columns_to_select(rng):
    return *linear(rng, rng.integers(15, 40), rng.integers(5, 30)), int(rng.integers(1, 5))


@inputs_for("07/forecast-errors", 50)
def years_with_holes(rng):
    years = rng.choice(np.arange(1990, 2000), rng.integers(2, 6), replace=False)
    year = rng.permutation(np.repeat(years, rng.integers(6, 12, len(years))))
    X, y = linear(rng, len(year), 1)
    X[rng.choice(len(year), 4)] = np.nan
    return year, X.ravel(), y


@inputs_for("08/ridge")
def rows_and_strength(rng):
    return *linear(rng, rng.integers(3, 30), rng.integers(1, 8)), 10 ** rng.uniform(-2, 2)


@inputs_for("08/units", 30)
def rows_and_alpha(rng):
    X, y, X_new = old_and_new_rows(rng)
    return X, y, 10 ** rng.uniform(-1, 2), X_new


@inputs_for("08/shortlist", 60)
def table_and_alphas(rng):
    X, y = linear(rng, rng.integers(15, 50), rng.integers(2, 8))
    alphas = rng.permutation(
        [*10 ** rng.uniform(-2, 1, rng.integers(1, 6)), 1e6]
    )  # the last keeps nothing
    table = pd.DataFrame(X, columns=names(rng, X.shape[1]))
    return table, y, alphas.tolist(), int(rng.integers(1, 6))


@inputs_for("08/weight-decay", 8)
def standardised_rows_and_alpha(rng):
    """With a larger alpha, a decay that is n times too strong diverges from its random start."""
    return *standardised(rng), rng.uniform(0.1, 6)


@inputs_for("08/elastic-net", 20)
def standardised_rows_and_penalties(rng):
    Z, y = standardised(rng)
    return Z, y - y.mean(), rng.uniform(0, 3), rng.uniform(0, 0.5)


inputs_for("09/piece-slopes")(curve)


@inputs_for("09/truncated-powers")
def knots_and_degree(rng):
    x, _, knots = curve(rng)
    return x, knots, int(rng.integers(1, 6))


@inputs_for("09/own-knots", 30)
def curve_and_points_within(rng):
    x, y, knots = curve(rng)
    return x, y, knots, rng.uniform(x.min(), x.max(), rng.integers(1, 6))


@inputs_for("09/flat-forecast", 30)
def curve_and_points_beyond(rng):
    x, y, _ = curve(rng)
    return x, y, rng.normal(x.mean(), np.ptp(x), rng.integers(1, 6))


@inputs_for("09/best-knot", 200)
def curve_and_candidates(rng):
    x, y, _ = curve(rng)
    return x, y, np.quantile(x, rng.uniform(0.1, 0.9, rng.integers(2, 12)))


@inputs_for("10/roughness")
def weights(rng):
    return (anywhere(rng, rng.integers(3, 20)),)


@inputs_for("10/strength-for", 200)
def bumps_and_target(rng):
    pieces = rng.integers(1, 10)
    x = rng.uniform(0, pieces, rng.integers(8, 60))
    B = BSpline.design_matrix(x, np.arange(-3.0, pieces + 4), 3).toarray()
    return B, rng.uniform(2, pieces + 2), 10 ** rng.uniform(-4, 1, rng.integers(2, 15))


@inputs_for("10/period", 30)
def months(rng):
    month = rng.choice(rng.permutation(12)[: rng.integers(7, 13)] + 1, 40)
    return month, anywhere(rng, 40), rng.integers(1, 13, rng.integers(1, 6))


@inputs_for("10/partial-effect")
def model_and_column(rng):
    X = anywhere(rng, rng.integers(2, 12), rng.integers(1, 5))
    w = rng.normal(size=X.shape[1])
    values = anywhere(rng, rng.integers(1, 6))
    return lambda rows: (rows @ w) ** 2 - rows.sum(axis=1), X, int(rng.integers(len(w))), values


@inputs_for("10/smooth-cycle")
def cycle(rng):
    return anywhere(rng, rng.integers(3, 30)), 10 ** rng.uniform(-3, 1)


@inputs_for("11/percent-change")
def coefficient_and_step(rng):
    return rng.normal(), rng.normal(0, 2)


@inputs_for("11/doubling-time")
def outbreak(rng):
    days = rng.choice(40, rng.integers(4, 12), replace=False)
    return days, np.exp(rng.uniform(0.1, 0.3) * days + rng.normal(2, 0.1, len(days))).round()


@inputs_for("11/fair-contest")
def prices(rng):
    return amounts(rng, rng.integers(3, 40))[:2]


@inputs_for("11/stock-value")
def old_and_new_stones(rng):
    x, y = prices(rng)
    return np.exp((x - x.mean()) / 2), y, rng.lognormal(0, 0.7, rng.integers(1, 8))


@inputs_for("11/smear-by-group")
def logs_in_groups(rng):
    log_fit, _ = growth(rng, rng.integers(2, 30))
    groups = rng.choice(names(rng, rng.integers(1, 5)), len(log_fit))
    return rng.normal(log_fit), log_fit, groups


@inputs_for("12/deviance")
def counts_and_means(rng):
    mean = growth(rng, rng.integers(1, 30))[1] / 10
    return rng.poisson(mean).astype(rng.choice([int, float])), mean


@inputs_for("12/percent-growth", 30)
def amounts_and_step(rng):
    return *amounts(rng, rng.integers(8, 40))[:2], rng.normal(0, 2)


@inputs_for("12/large-x", 30)
def towns(rng):
    x, mean = growth(rng, rng.integers(8, 40))
    return 1000 + (x - x.min()) * 10 ** rng.uniform(1.5, 3), rng.poisson(mean).astype(float)


@inputs_for("12/exposure", 30)
def fleet(rng):
    x, rate = growth(rng, rng.integers(15, 40))
    km, old = rng.uniform(1, 50, len(x)), rng.integers(10, len(x))
    return x[:old], km[:old], rng.poisson(km * rate / 20)[:old], x[old:], km[old:]


@inputs_for("12/noise-percent")
def amounts_and_predictors(rng):
    return *amounts(rng, rng.integers(8, 40))[1:], int(rng.integers(1, 6))


@inputs_for("12/variance-power")
def rows_in_equal_parts(rng):
    groups = int(rng.integers(2, 7))
    _, mean = growth(rng, groups * rng.integers(2, 10))
    return rng.normal(mean, mean ** rng.uniform(0, 1)), mean, groups
