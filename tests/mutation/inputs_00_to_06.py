"""Random inputs for lessons 0 to 6, where shaking the cases would miss sizes, signs or choices."""

import numpy as np

from tests.mutation.inputs import inputs_for


def cloud(rng, fewest=3, most=25):
    """Unsorted points about a curve of any height, tilt and bend."""
    x = rng.normal(rng.uniform(-2, 2), rng.uniform(0.5, 2), rng.integers(fewest, most))
    return x, np.polyval(rng.normal(0, [0.5, 3, 5]), x) + rng.normal(0, rng.uniform(0.2, 3), len(x))


def table(rng, fewest_columns=1):
    """Correlated columns, and a response that may owe them much or nothing."""
    rows, columns = rng.integers(9, 20), rng.integers(fewest_columns, 5)
    X = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1)) + rng.normal(0, 3, columns)
    return X, X @ rng.normal(size=columns) * rng.choice([0, 1, 5]) + rng.normal(2, 1, rows)


def some_degrees(rng):
    return rng.permutation(np.arange(1, 6))[: rng.integers(2, 5)].tolist()


def sometimes_whole(rng, arrays):
    return tuple((10 * a).astype(int) for a in arrays) if rng.random() < 0.3 else arrays


@inputs_for("00/centre")
def any_values(rng):
    return cloud(rng)[1:]


@inputs_for("01/mae")
@inputs_for("02/mae-gradient")
def points_and_a_line(rng):
    return *cloud(rng), *rng.normal(0, 4, 2)


@inputs_for("01/rmse")
@inputs_for("01/through-origin")
@inputs_for("01/r-squared")
@inputs_for("05/missing-constant", 30)
@inputs_for("05/turning-point")
def points(rng):
    return cloud(rng, fewest=4)


@inputs_for("01/fit-and-predict", 20)
def points_and_new_values(rng):
    x, y = cloud(rng, fewest=6)
    return x, y, rng.normal(0, 5, rng.integers(1, 6))


@inputs_for("01/leave-one-out", 10)
def points_that_may_tie(rng):
    return sometimes_whole(rng, cloud(rng, 5, 12))


@inputs_for("02/tilt")
def a_place_on_a_curve(rng):
    return rng.choice([np.exp, np.sin, np.square, np.abs]), rng.normal(0, 2), rng.uniform(0.01, 2)


@inputs_for("02/repair-descent", 30)
@inputs_for("02/one-epoch", 30)
def points_a_rate_and_a_count(rng):
    return *cloud(rng), rng.uniform(0.001, 0.05), int(rng.integers(1, 12))


@inputs_for("02/original-units")
def a_standardised_line(rng):
    x, y = cloud(rng)
    return *rng.normal(size=2), x * rng.lognormal(0, 2), y * rng.lognormal(0, 2)


@inputs_for("02/steps-needed", 40)
def a_rate_that_converges(rng):
    x, _ = cloud(rng, fewest=1)
    return x, rng.uniform(0.01, 0.99) / np.mean(x**2)


@inputs_for("03/activation", 2)
@inputs_for("03/three-errors", 4)
@inputs_for("03/never-settles", 4)
@inputs_for("03/flat-line", 4)
def standardised_points(rng):
    x, y = cloud(rng, most=80)
    return (x - x.mean()) / x.std(), y


@inputs_for("03/stopped-early", 2)
def points_in_any_units(rng):
    x, y = cloud(rng, most=80)
    return x * 10 ** rng.uniform(-3, 5), y * 10 ** rng.uniform(0, 5)


@inputs_for("04/lstsq", 30)
def a_table_and_new_rows(rng):
    X, y = table(rng)
    return X, y, rng.normal(size=(rng.integers(1, 8), X.shape[1]))


@inputs_for("04/adjusted-slope", 30)
def two_predictors(rng):
    X, y = table(rng, fewest_columns=2)
    return X[:, 0], X[:, 1], y


@inputs_for("04/dummy-trap", 30)
def uneven_groups(rng):
    names = list("abcdef")[: rng.integers(2, 7)]
    groups = rng.permutation([*names, *rng.choice(names, rng.integers(1, 12))]).tolist()
    return groups, rng.normal(0, 5, len(groups))


@inputs_for("04/interaction", 30)
def members_and_others(rng):
    x, y = cloud(rng, fewest=8)
    member = rng.permutation(len(x)) < rng.integers(3, len(x) - 2)
    return x, member * 1.0, y + member * x * rng.normal(0, 3)


@inputs_for("04/column-sizes", 30)
def columns_of_any_size(rng):
    X, y = table(rng)
    return X * 10 ** rng.uniform(-4, 8, X.shape[1]), y


@inputs_for("04/inflation", 20)
def overlapping_columns(rng):
    return table(rng, fewest_columns=2)[:1]


@inputs_for("05/design-matrix")
def values_and_a_degree(rng):
    return *sometimes_whole(rng, (100 * cloud(rng, fewest=1)[0],)), int(rng.integers(1, 8))


@inputs_for("05/cross-validate", 8)
def points_and_a_degree(rng):
    return *cloud(rng, fewest=12), int(rng.integers(1, 4))


@inputs_for("05/calendar-years", 30)
def calendar_years(rng):
    x, y = cloud(rng, fewest=10)
    years = rng.integers(1800, 2000) + rng.permutation(60)[: len(x)]
    return years, y, int(rng.integers(1, 6)), years.max() + rng.integers(-20, 9, rng.integers(1, 5))


@inputs_for("06/three-sets")
def three_sets(rng):
    x, y = cloud(rng, 30, 45)
    return *zip(np.array_split(x, 3), np.array_split(y, 3), strict=True), some_degrees(rng)


@inputs_for("06/out-of-fold", 30)
def numbered_folds(rng):
    x, y = sometimes_whole(rng, cloud(rng, fewest=14))
    fold = rng.permutation(len(x)) % rng.integers(2, 8) + rng.integers(2)
    return x, y, fold, int(rng.integers(1, 4))


@inputs_for("06/leave-one-out-r2", 10)
def any_table(rng):
    return table(rng)


@inputs_for("06/one-standard-error", 1000)
def fold_errors(rng):
    shape = rng.integers(1, 11), rng.integers(2, 11)
    return (rng.lognormal(rng.normal(0, 2), rng.uniform(0.05, 1), shape),)


@inputs_for("06/expected-error", 30)
def a_true_curve(rng):
    return *cloud(rng, fewest=8), rng.uniform(0, 3), int(rng.integers(0, 5))


@inputs_for("06/nested", 8)
def points_and_degrees(rng):
    return *cloud(rng, 18, 30), some_degrees(rng)


@inputs_for("00b/mean-near")
def birds_near_a_length(rng):
    x, width = rng.uniform(-20, 20, rng.integers(4, 30)), rng.uniform(0.5, 8)
    return x, rng.normal(4, 3, len(x)), x[0] + rng.uniform(-width, width), width
