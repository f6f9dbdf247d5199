"""Choosing a model."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import helpers
from helpers.findings import Choice, Number
from helpers.key import Case, Exercise, Function, Lab, Notes, Quiz


def wavy_points(n: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 4, n)
    return x, 3 * np.sin(x) + rng.normal(0, 1, n)


WINNERS_CURSE = Quiz(
    "06/winners-curse",
    "A colleague tries 200 models, keeps the one with the lowest test MSE, and reports that MSE. "
    "None of them was fitted to a test row. What should you expect on new data?",
    {
        "The same MSE, since no model was fitted to the test rows.": "Choosing is a kind of "
        "fitting. The test rows picked one model in 200, so it suits their accidents too.",
        "A higher MSE, since the test rows picked the model.": "The lowest of 200 scores is likely "
        "to be a lucky one, and the luck will not come again. Those rows have become a "
        "validation set, and an honest score needs others.",
        "A lower MSE, since so thorough a search finds a better model.": "The search may well have "
        "found a better model. But the wider the search, the more its winning score flatters it.",
    },
    right="B",
)


# Exercise 1


def choose_and_score(train: tuple, validation: tuple, test: tuple, degrees: list[int]) -> tuple:
    """The validation rows choose, and the test rows see only the winner. The honest score can never
    be lower than the faulty one, which was the lowest test score on offer."""
    from numpy.polynomial import Polynomial

    def mse(degree: int, rows: tuple) -> float:
        curve = Polynomial.fit(train[0], train[1], degree)
        return np.mean((rows[1] - curve(rows[0])) ** 2)

    best = degrees[np.argmin([mse(degree, validation) for degree in degrees])]
    return best, mse(best, test)


def tunes_on_test(train: tuple, validation: tuple, test: tuple, degrees: list[int]) -> tuple:
    """The test rows still choose the degree, so they cannot give it an honest score. Which of the
    three sets has not been used?"""
    from numpy.polynomial import Polynomial

    def mse(degree: int, rows: tuple) -> float:
        curve = Polynomial.fit(train[0], train[1], degree)
        return np.mean((rows[1] - curve(rows[0])) ** 2)

    scores = [mse(degree, test) for degree in degrees]
    return degrees[np.argmin(scores)], min(scores)


def reports_validation(train: tuple, validation: tuple, test: tuple, degrees: list[int]) -> tuple:
    """The degree is right, but that is its validation score, which now bears the winner's curse.
    Score the chosen curve on the test rows."""
    return choose_and_score(train, validation, validation, degrees)


def tunes_on_training(train: tuple, validation: tuple, test: tuple, degrees: list[int]) -> tuple:
    """That is always the highest degree, which is what the training error favours. Choose on rows
    that the curves were not fitted to."""
    return choose_and_score(train, train, test, degrees)


def refits_first(train: tuple, validation: tuple, test: tuple, degrees: list[int]) -> tuple:
    """You refitted the winner on the training and validation rows together. That is sound practice,
    but here we want the score of the curve fitted to `train` alone."""
    best, _ = choose_and_score(train, validation, test, degrees)
    return choose_and_score(tuple(np.hstack([train, validation])), validation, test, [best])


def keeps_the_lowest_test_score(
    train: tuple, validation: tuple, test: tuple, degrees: list[int]
) -> tuple:
    """The degree is right, but the score is still the lowest test MSE of any degree. Report that of
    the degree that you chose."""
    best, _ = choose_and_score(train, validation, test, degrees)
    return best, tunes_on_test(train, validation, test, degrees)[1]


def score_of(degree: int, fitted_to: tuple, rows: tuple) -> float:
    return choose_and_score(fitted_to, rows, rows, [degree])[1]


def reports_training(train: tuple, validation: tuple, test: tuple, degrees: list[int]) -> tuple:
    """The degree is right, but that is its training error. Score the chosen curve on the test
    rows."""
    return choose_and_score(train, validation, train, degrees)


def fits_the_test_rows(train: tuple, validation: tuple, test: tuple, degrees: list[int]) -> tuple:
    """The degree is right, but you fitted a new curve to the test rows and scored it on them. Score
    the one that was fitted to `train`."""
    best, _ = choose_and_score(train, validation, test, degrees)
    return best, score_of(best, test, test)


def picks_the_worst(train: tuple, validation: tuple, test: tuple, degrees: list[int]) -> tuple:
    """You chose the degree with the *highest* validation MSE. For an error, lower is better."""
    worst = max(degrees, key=lambda degree: score_of(degree, train, validation))
    return worst, score_of(worst, train, test)


def chooses_on_both(train: tuple, validation: tuple, test: tuple, degrees: list[int]) -> tuple:
    """The test rows still have a say in the choice. Choose on the validation rows alone."""
    return choose_and_score(train, tuple(np.hstack([validation, test])), test, degrees)


def scores_the_last_degree(
    train: tuple, validation: tuple, test: tuple, degrees: list[int]
) -> tuple:
    """The degree is right, but the score is that of the last degree in the list. Is a variable left
    over from your loop?"""
    best, _ = choose_and_score(train, validation, test, degrees)
    return best, score_of(degrees[-1], train, test)


def returns_the_position(train: tuple, validation: tuple, test: tuple, degrees: list[int]) -> tuple:
    """The score is right, but the first number is the winner's position in the list. Return the
    degree that stands there."""
    best, score = choose_and_score(train, validation, test, degrees)
    return degrees.index(best), score


def by_position(first: int) -> Function:
    def takes_the_position(
        train: tuple, validation: tuple, test: tuple, degrees: list[int]
    ) -> tuple:
        """You took the winner's position in the list for its degree. The list may hold any degrees,
        so look the position up in `degrees`."""
        position = first + degrees.index(choose_and_score(train, validation, test, degrees)[0])
        return position, score_of(position, train, test)

    return takes_the_position


def three_sets() -> list[Case]:
    x = np.array([1.0, 3])
    train = np.array([0.0, 2, 4]), np.array([0.0, 5, 4])
    cases: list[Case] = [(train, (x, np.array([2.0, 3])), (x, np.array([4.0, 5])), [1, 2])]
    lists = [[1, 2, 3, 4, 5], [2, 4, 6], [5, 1, 3], [0, 1, 2, 3]] * 4
    for seed, degrees in enumerate(lists):
        sets = (wavy_points(n, 3 * seed + part) for part, n in enumerate([14, 8, 8], start=1))
        cases.append((*sets, degrees))
    return cases


THREE_SETS = Exercise(
    "06/three-sets",
    choose_and_score,
    starter=tunes_on_test,
    cases=three_sets,
    mistakes=[
        tunes_on_test,
        reports_validation,
        tunes_on_training,
        refits_first,
        keeps_the_lowest_test_score,
        reports_training,
        fits_the_test_rows,
        picks_the_worst,
        chooses_on_both,
        scores_the_last_degree,
        returns_the_position,
        by_position(0),
        by_position(1),
    ],
    hints=[
        "One of the function's arguments is never used. What is its job?",
        "Compute `scores` on the validation rows. Then call `mse` once more, for the winning "
        "degree on the test rows.",
    ],
)


# Exercise 2


def out_of_fold(x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int) -> np.ndarray:
    """One mask does both jobs: its opposite picks the rows to fit, and it puts the predictions back
    where they belong. With a prediction for every row you can compute any score, or draw a residual
    plot in which no row has pulled the curve towards itself."""
    from numpy.polynomial import Polynomial

    y_hat = np.zeros(len(y))
    for number in np.unique(fold):
        held = fold == number
        curve = Polynomial.fit(x[~held], y[~held], degree)
        y_hat[held] = curve(x[held])
    return y_hat


def holds_nothing_out(x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int) -> np.ndarray:
    """These are the ordinary fitted values: every row helped to fit the curve that predicts it.
    Fit a new curve for each fold, without that fold's rows."""
    return np.polyval(np.polyfit(x, y, degree), x)


def fits_the_fold(x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int) -> np.ndarray:
    """Each curve was fitted to the fold itself. Fit it to all the *other* rows: `~` turns a mask
    into its opposite."""
    y_hat = np.zeros(len(y))
    for held in fold == np.unique(fold)[:, None]:
        y_hat[held] = np.polyval(np.polyfit(x[held], y[held], degree), x[held])
    return y_hat


def joins_fold_by_fold(x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int) -> np.ndarray:
    """The predictions are right, but they come fold by fold, so they no longer line up with `y`.
    Make an array of zeros first, and write each fold's predictions into their own rows."""
    return out_of_fold(x, y, fold, degree)[np.argsort(fold, kind="stable")]


def skips_the_last_fold(x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int) -> np.ndarray:
    """The last fold's rows were never predicted. Loop over `np.unique(fold)` to reach them all."""
    return np.where(fold == fold.max(), 0, out_of_fold(x, y, fold, degree))


def counts_folds_from_zero(
    x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int
) -> np.ndarray:
    """These folds are numbered from 1, and you counted from 0, so the last was never predicted.
    Loop over `np.unique(fold)`."""
    return np.where(fold < len(np.unique(fold)), out_of_fold(x, y, fold, degree), 0)


def counts_folds_from_one(
    x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int
) -> np.ndarray:
    """Fold 0 was never predicted. Loop over `np.unique(fold)`, however the folds are numbered."""
    return np.where(fold > 0, out_of_fold(x, y, fold, degree), 0)


def stops_after_one_fold(x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int) -> np.ndarray:
    """Only the first fold was predicted. Is the `return` inside the loop?"""
    return np.where(fold == fold.min(), out_of_fold(x, y, fold, degree), 0)


def keeps_the_last_fold(x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int) -> np.ndarray:
    """Only the last fold's predictions are left. Make the array above the loop, and write into it
    on every turn."""
    return np.where(fold == fold.max(), out_of_fold(x, y, fold, degree), 0)


def keeps_the_last_curve(x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int) -> np.ndarray:
    """Every row was predicted by the last fold's curve. Let each curve fill in only the rows that
    it did not see."""
    rest = fold != fold.max()
    return np.polyval(np.polyfit(x[rest], y[rest], degree), x)


def returns_residuals(x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int) -> np.ndarray:
    """These are the out-of-fold residuals. Return the predictions themselves."""
    return y - out_of_fold(x, y, fold, degree)


def stores_integers(x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int) -> np.ndarray:
    """Your predictions lose their fractions when the data are integers. `np.zeros_like` and
    `.copy()` keep an array's type, while `np.zeros(len(y))` always holds floats."""
    return out_of_fold(x, y, fold, degree).astype(y.dtype)


OUT_OF_FOLD = Exercise(
    "06/out-of-fold",
    out_of_fold,
    cases=lambda: [
        (np.array([1.0, 2, 3, 4]), np.array([1.0, 4, 5, 6]), np.array([0, 1, 0, 1]), 1),
        (*wavy_points(14, 1), np.arange(14) % 3, 2),
        (*wavy_points(30, 2), np.random.default_rng(0).permutation(30) % 5, 3),
        (
            np.arange(12),
            np.array([1, 4, 2, 7, 5, 9, 8, 8, 13, 11, 17, 14]),
            np.arange(12) // 3 + 1,
            1,
        ),
    ],
    mistakes=[
        holds_nothing_out,
        fits_the_fold,
        joins_fold_by_fold,
        skips_the_last_fold,
        counts_folds_from_zero,
        counts_folds_from_one,
        stops_after_one_fold,
        keeps_the_last_fold,
        keeps_the_last_curve,
        returns_residuals,
        stores_integers,
    ],
    hints=[
        "Loop over `np.unique(fold)`. `held = fold == number` marks that fold's rows.",
        "Fit to `x[~held]` and `y[~held]`, and store the predictions with `y_hat[held] = ...`.",
    ],
)


# Exercise 3


def one_standard_error(errors: np.ndarray) -> int:
    """Only the winner's standard error matters: it sets one bar, and we take the first degree to
    get under it. The folds share most of their training rows, so this standard error is itself only
    a rough guide."""
    means = errors.mean(axis=1)
    best = means.argmin()
    bar = means[best] + errors[best].std(ddof=1) / np.sqrt(errors.shape[1])
    degrees = np.arange(len(means)) + 1
    return degrees[means <= bar].min()


def first_within(errors: np.ndarray, margin: float | np.ndarray) -> int:
    means = errors.mean(axis=1)
    return int(np.argmax(means <= means.min() + margin)) + 1


def best_row(errors: np.ndarray) -> np.ndarray:
    return errors[errors.mean(axis=1).argmin()]


def margin_of(errors: np.ndarray) -> float:
    return best_row(errors).std(ddof=1) / np.sqrt(errors.shape[1])


def takes_the_lowest(errors: np.ndarray) -> int:
    """That degree has the lowest mean error. Is a simpler one within a standard error of it? The
    bar is that mean *plus* its standard error."""
    return first_within(errors, 0)


def returns_the_row(errors: np.ndarray) -> int:
    """That is the right row's position. Positions start at 0, and the degrees start at 1."""
    return one_standard_error(errors) - 1


def uses_the_sd(errors: np.ndarray) -> int:
    """Your margin is the SD of the folds. A mean is steadier than the values in it: divide by the
    square root of the number of folds."""
    return first_within(errors, best_row(errors).std(ddof=1))


def uses_each_rows_own(errors: np.ndarray) -> int:
    """You gave each degree its own standard error, so a bad model gets in by being erratic. Use the
    winner's for all of them."""
    return first_within(errors, errors.std(axis=1, ddof=1) / np.sqrt(errors.shape[1]))


def forgets_ddof(errors: np.ndarray) -> int:
    """Your margin is a little too narrow. NumPy's `std` needs `ddof=1` here."""
    return first_within(errors, best_row(errors).std() / np.sqrt(errors.shape[1]))


def counts_the_degrees(errors: np.ndarray) -> int:
    """You divided by the root of the number of *degrees*, which is what `len(errors)` counts. Each
    mean is made from the folds, so count the columns."""
    return first_within(errors, best_row(errors).std(ddof=1) / np.sqrt(len(errors)))


def counts_every_entry(errors: np.ndarray) -> int:
    """You divided by the root of the size of the whole table. Each mean is made from one row's
    folds."""
    return first_within(errors, best_row(errors).std(ddof=1) / np.sqrt(errors.size))


def takes_one_off_twice(errors: np.ndarray) -> int:
    """You divided by the root of one less than the number of folds. `ddof=1` has already seen to
    that, so use the number itself."""
    return first_within(errors, best_row(errors).std(ddof=1) / np.sqrt(errors.shape[1] - 1))


def forgets_the_root(errors: np.ndarray) -> int:
    """You divided the SD by the number of folds. A standard error divides by its square root."""
    return first_within(errors, best_row(errors).std(ddof=1) / errors.shape[1])


def uses_the_variance(errors: np.ndarray) -> int:
    """Your margin is made from the variance, which is in squared units. Use the SD."""
    return first_within(errors, margin_of(errors) * best_row(errors).std(ddof=1))


def pools_the_table(errors: np.ndarray) -> int:
    """You took the SD of the whole table, which mixes in the differences between degrees. Use the
    winner's row alone."""
    return first_within(errors, errors.std(ddof=1) / np.sqrt(errors.shape[1]))


def spreads_the_means(errors: np.ndarray) -> int:
    """You measured how the degrees' means differ from one another. The standard error comes from
    the winner's own folds."""
    return first_within(errors, errors.mean(axis=1).std(ddof=1) / np.sqrt(len(errors)))


def takes_the_last(errors: np.ndarray) -> int:
    """The bar is right, but that is the *highest* degree under it. We want the simplest."""
    return len(errors) + 1 - one_standard_error(errors[::-1])


def stops_at_a_bump(errors: np.ndarray) -> int:
    """You walked down from the winner and stopped at the first degree over the bar, but a simpler
    one gets under it. Search up from degree 1."""
    means = errors.mean(axis=1)
    over = np.flatnonzero(means[: means.argmin()] > means.min() + margin_of(errors))
    return int(over.max(initial=-1)) + 2


def averages_down_the_columns(errors: np.ndarray) -> int:
    """You have chosen among the folds. Each degree is a row, so its mean and SD need `axis=1`."""
    return one_standard_error(errors.T)


def close_race(rng: np.random.Generator) -> np.ndarray:
    """Degrees whose mean errors fall by less than a standard error, so that the margin decides."""
    degrees, folds = rng.integers(3, 8), rng.integers(2, 6)
    wobble = rng.normal(size=(degrees, folds)) * rng.uniform(0.6, 1.6, (degrees, 1))
    means = np.linspace(7, 6, degrees) + rng.normal(0, 0.15, degrees)
    errors = means[:, None] + wobble - wobble.mean(axis=1, keepdims=True)
    return (errors * rng.choice([0.3, 1, 4])).round(2)


def is_clear(errors: np.ndarray) -> bool:
    """Whether neither the winner nor any degree's side of the bar hangs on rounding."""
    gaps = np.sort(errors.mean(axis=1)) - errors.mean(axis=1).min()
    return min(gaps[1], *abs(gaps - margin_of(errors))) > 0.005


def error_tables() -> list[Case]:
    readable = [
        np.array([[9.0, 11], [5, 6], [4, 6]]),
        np.array([[2.0, 20, 8], [7, 7, 5.5], [6, 6, 6.3], [3, 5, 7], [6, 7, 8]]),
        np.array([[9.0, 8, 9, 8], [7, 6, 7, 8], [2, 3, 2, 3], [3, 4, 3, 5]]),
        np.array([[5.0, 4, 3, 5, 4], [2, 6, 3, 5, 4]]),
    ]
    rng = np.random.default_rng(6)
    family = sorted(filter(is_clear, (close_race(rng) for _ in range(60))), key=np.size)
    return [(errors,) for errors in readable + family]


ONE_STANDARD_ERROR = Exercise(
    "06/one-standard-error",
    one_standard_error,
    cases=error_tables,
    mistakes=[
        takes_the_lowest,
        returns_the_row,
        uses_the_sd,
        uses_each_rows_own,
        forgets_ddof,
        counts_the_degrees,
        counts_every_entry,
        takes_one_off_twice,
        forgets_the_root,
        uses_the_variance,
        pools_the_table,
        spreads_the_means,
        takes_the_last,
        stops_at_a_bump,
        averages_down_the_columns,
    ],
    hints=[
        "Find the row with the lowest mean. Its standard error comes from that row alone.",
        "The bar is that mean plus `row.std(ddof=1) / np.sqrt(len(row))`.",
        "The mask `means <= bar` marks the degrees that get under it. You want the lowest of them.",
    ],
)

BIAS_OR_VARIANCE = Quiz(
    "06/bias-or-variance",
    "Ten teams each collect a sample and fit the same model. For one house, they all predict "
    "between 199,000 and 201,000 dollars. Houses like it sell for 260,000 on average. What is the "
    "model's main trouble there?",
    {
        "Variance.": "Variance is how much the teams differ from each other, and they hardly do.",
        "Irreducible error.": "Noise scatters single sales round their average. These predictions "
        "miss the average itself, which a better model could hit.",
        "Bias.": "The fits agree with each other, and their average is far from the truth. An "
        "eleventh sample would give the same wrong answer.",
    },
    right="C",
)


LEARNING_CURVE = Quiz(
    "06/learning-curve",
    "With 5,000 rows, your training MSE is 40 and your validation MSE is 41. You need 20. What is "
    "most worth trying?",
    {
        "More flexibility, or new features.": "The model cannot reach 20 even on rows that it has "
        "seen. Either it is too stiff, or the columns do not hold what it needs.",
        "Collecting another 5,000 rows of the same kind.": "More rows close the gap between the "
        "two errors, and the gap is only 1. They would meet between 40 and 41.",
        "A simpler model, to cut the variance.": "There is hardly any variance to cut, and a "
        "simpler model has at least as much bias.",
    },
    right="A",
)


# Lab

# How many of the elements each candidate uses, and its degree: the cheapest to run comes first.
CANDIDATES = {"A": (1, 1), "B": (3, 2), "C": (5, 1), "D": (5, 2), "E": (5, 3)}


@cache
def fuel_rows(name: str) -> list[np.ndarray]:
    """A candidate's design matrix for `fuels` and for `spare`, then the two responses."""
    from sklearn.model_selection import train_test_split
    from sklearn.preprocessing import PolynomialFeatures, scale

    table = helpers.load("biomass")
    elements, degree = CANDIDATES[name]
    design = PolynomialFeatures(degree).fit_transform(scale(table.iloc[:, :elements]))
    return train_test_split(design, table["hhv"].to_numpy(), test_size=0.25, random_state=0)


def fuel_misses(name: str, on_spare: bool) -> np.ndarray:
    X, X_spare, y, y_spare = fuel_rows(name)
    w = np.linalg.lstsq(X, y)[0]
    return y_spare - X_spare @ w if on_spare else y - X @ w


def fuel_rmse(name: str, on_spare: bool) -> float:
    return np.sqrt(np.mean(fuel_misses(name, on_spare) ** 2))


@cache
def fuel_folds(name: str) -> list[np.ndarray]:
    """The folds' MSEs, for each of several ways of dealing `fuels`."""
    from sklearn.model_selection import KFold

    X, _, y, _ = fuel_rows(name)

    def mse(rest: np.ndarray, held: np.ndarray) -> float:
        w = np.linalg.solve(X[rest].T @ X[rest], X[rest].T @ y[rest])
        return np.mean((y[held] - X[held] @ w) ** 2)

    deals = [KFold(k, shuffle=True, random_state=seed) for k in [5, 10] for seed in range(8)]
    return [np.array([mse(*split) for split in deal.split(X)]) for deal in deals]


def models_to_ship() -> Iterator[str]:
    """There is a case for A and a case for B. B has the lower cross-validated error. But A needs
    only one element, and on most deals of the folds it is within a standard error of the best."""
    for errors in zip(*map(fuel_folds, CANDIDATES), strict=True):
        yield list(CANDIDATES)[one_standard_error(np.array(errors)) - 1]


def ships_the_closest_fit() -> Iterator[str]:
    """That model fits its own training rows best, as the most flexible always will. How does it do
    on fuels that it was not fitted to?"""
    yield min(CANDIDATES, key=lambda name: fuel_rmse(name, on_spare=False))


def ships_a_narrow_winner() -> Iterator[str]:
    """That model does win on some deals of the folds. Set its lead beside its standard error, or
    try another seed. Is the lead worth five measurements and 21 coefficients?"""
    yield "D"


def ships_every_element() -> Iterator[str]:
    """A line is simple, but this one needs all five measurements. Compare its cross-validated
    error with those of the cheaper models: what does she get for her money?"""
    yield "C"


SHIP = Choice(
    "06/lab-ship",
    models_to_ship,
    [ships_the_closest_fit, ships_a_narrow_winner, ships_every_element],
    hints=[
        "Cross-validate all five on `fuels`, with the same shuffled folds.",
        "Keep each fold's MSE, so that every mean has a standard error. Which is the cheapest "
        "model that is not clearly beaten?",
    ],
    options=list(CANDIDATES),
)


def errors_to_expect() -> Iterator[float]:
    """The spare rows had no say in the choice, so their score is free of the winner's curse. They
    are few, though, and a handful of odd fuels make much of the error, so it is worth quoting the
    cross-validated figure beside it. (A training error can land in this range too, but only by
    luck.)"""
    for name in sorted(set(models_to_ship())):
        yield fuel_rmse(name, on_spare=True)
        for errors in fuel_folds(name):
            yield np.sqrt(errors.mean())
            yield np.sqrt(errors).mean()


def quotes_a_training_error() -> Iterator[float]:
    """That is what a flexible model scores on the rows that it was fitted to. Next year's loads
    will not be among those. Score the model that you chose, on other rows."""
    return (fuel_rmse(name, on_spare=False) for name in "DE")


def quotes_the_mse() -> Iterator[float]:
    """That looks like an MSE, which is in squared units. She wants MJ per kg."""
    yield fuel_rmse("A", on_spare=True) ** 2
    yield from (errors.mean() for errors in fuel_folds("A"))
    yield fuel_folds("B")[0].mean()


def quotes_the_score() -> Iterator[float]:
    """An error cannot be negative. scikit-learn's `neg_` scores carry a minus sign, which is yours
    to undo."""
    return (-error for error in errors_to_expect())


def quotes_the_wildest_model() -> Iterator[float]:
    """That is what the most flexible model scores on the spare rows. Would you ship that one?"""
    yield fuel_rmse("E", on_spare=True)


ERROR = Number(
    "06/lab-error",
    errors_to_expect,
    [quotes_a_training_error, quotes_the_mse, quotes_the_score, quotes_the_wildest_model],
    hints=[
        "Which rows have had no part in fitting or in choosing?",
        "Fit your choice to all of `fuels`, predict for `spare`, and take the RMSE.",
    ],
    slack=0.06,
)


def gains_most_from_rows() -> Iterator[str]:
    """More rows cure variance, whose sign is a gap between the training and validation errors.
    With 56 coefficients, E has by far the widest. To improve the most is not to become the best,
    though: E has a long way to come."""

    def gap(name: str) -> float:
        return np.mean(fuel_folds(name)[0]) - fuel_rmse(name, on_spare=False) ** 2

    yield max(CANDIDATES, key=gap)


def feeds_a_line() -> Iterator[str]:
    """That model does about as badly on its training rows as on new ones. More rows cannot bend a
    line. Set each model's training error beside its validation error."""
    yield from "AC"


def feeds_a_quadratic() -> Iterator[str]:
    """That model would gain a little: its validation error is somewhat above its training error.
    Work out that gap for all five."""
    yield from "BD"


MORE_FUELS = Choice(
    "06/lab-more-fuels",
    gains_most_from_rows,
    [feeds_a_line, feeds_a_quadratic],
    hints=[
        "Which part of an error do more rows shrink, and what is its symptom?",
        "For each model, compare the error on its own training rows with the cross-validated one.",
    ],
    options=list(CANDIDATES),
)


def choose_a_fuel_model() -> tuple[str, float, str]:
    """Ship A, the line on carbon alone, and expect an RMSE of about 1.5 MJ per kg: it scored 1.44
    on fuels that had no part in the choice. B and D did better in cross-validation, but by less
    than a standard error, so we take the cheapest. That does not prove A as good: if accuracy
    matters more than cost, ship B, since D needs two more elements to do about as well. C costs
    five measurements and gains nothing. E fits its own rows best and new ones far the worst, so it
    would gain most from more fuels, and is not fit for use."""
    from sklearn.linear_model import LinearRegression
    from sklearn.metrics import root_mean_squared_error
    from sklearn.model_selection import KFold, cross_val_score, train_test_split
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import PolynomialFeatures, StandardScaler

    fuels, spare = train_test_split(helpers.load("biomass"), test_size=0.25, random_state=0)
    five = ["carbon", "hydrogen", "oxygen", "nitrogen", "sulfur"]
    plans = {"A": (five[:1], 1), "B": (five[:3], 2), "C": (five, 1), "D": (five, 2), "E": (five, 3)}
    folds = KFold(10, shuffle=True, random_state=0)

    training, validation, se = [], [], []
    for columns, degree in plans.values():
        X, y = fuels[columns], fuels["hhv"]
        model = make_pipeline(StandardScaler(), PolynomialFeatures(degree), LinearRegression())
        errors = -cross_val_score(model, X, y, cv=folds, scoring="neg_mean_squared_error")
        training.append(np.mean((y - model.fit(X, y).predict(X)) ** 2))
        validation.append(errors.mean())
        se.append(errors.std(ddof=1) / np.sqrt(10))
    table = {"model": list(plans), "training": training, "validation": validation, "se": se}
    scores = pd.DataFrame(table)
    best = scores.loc[scores["validation"].idxmin()]
    bar = best["validation"] + best["se"]
    print(scores.round(2))
    print(f"The lowest MSE plus its standard error: {bar:.2f}")

    line = LinearRegression().fit(fuels[["carbon"]], fuels["hhv"])
    test_rmse = root_mean_squared_error(spare["hhv"], line.predict(spare[["carbon"]]))
    print(f"A on the spare rows: RMSE {test_rmse:.2f} MJ per kg")

    fig, ax = plt.subplots()
    ax.errorbar(scores["model"], scores["validation"], scores["se"], fmt="o", label="validation")
    ax.scatter(scores["model"], scores["training"], color="C2", marker="s", label="training")
    ax.axhline(bar, color="C1", label="lowest + its standard error")
    ax.set(title="Four models nearly tie, and E overfits", xlabel="Model", ylabel="MSE (MJ/kg)²")
    ax.set(yscale="log")  # equal steps up the axis multiply, so that E fits on the plot
    ax.legend()
    plt.show()
    return "A", test_rmse, "E"


LAB = Lab(
    "06/lab",
    choose_a_fuel_model,
    [SHIP, ERROR, MORE_FUELS],
    checklist=[
        "A choice made on the same folds for all five, with the spare rows used once, afterwards.",
        "A plot that shows how uncertain the scores are, as well as which is lowest.",
        "A reason that weighs the gain in accuracy against the cost of measuring.",
        "An error in MJ per kg, from rows that the model was not fitted to.",
    ],
    hints=[
        "Follow the lesson's recipe. Decide what `fuels` and `spare` are each for, before you fit.",
        "One pipeline serves for all five: scale, `PolynomialFeatures(degree)`, fit. Loop over the "
        "models, and give `cross_val_score` the columns of each.",
    ],
)


# Exercise 4


def leave_one_out_r2(X: np.ndarray, y: np.ndarray) -> float:
    """R² divides by the spread of the observed values, and a single value has none. So collect the
    squared errors from all the folds first, and form one R² at the end. Small folds have a milder
    form of the same trouble, which is a good reason to cross-validate with the MSE."""
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import LeaveOneOut, cross_val_score

    scoring = "neg_mean_squared_error"
    mse = -cross_val_score(LinearRegression(), X, y, cv=LeaveOneOut(), scoring=scoring).mean()
    return 1 - mse / y.var()


def scores_each_row(X: np.ndarray, y: np.ndarray) -> float:
    """The result is still `nan`. Does each fold still get an R² of its own, which is also the
    default `scoring`? One row has no spread to divide by. Ask the folds for their squared errors,
    and work out R² once."""
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import LeaveOneOut, cross_val_score

    return cross_val_score(LinearRegression(), X, y, cv=LeaveOneOut(), scoring="r2").mean()


def misses(X: np.ndarray, y: np.ndarray, intercept: bool = True) -> np.ndarray:
    """The leave-one-out residuals, by the lesson's short cut."""
    q = np.linalg.qr(np.column_stack([X, np.ones(len(X))]) if intercept else X).Q
    return (y - q @ (q.T @ y)) / (1 - np.sum(q**2, axis=1))


def keeps_the_minus(X: np.ndarray, y: np.ndarray) -> float:
    """An R² above 1 means a negative MSE. `neg_mean_squared_error` is the error with its sign
    reversed, so reverse it again."""
    return 1 + stops_at_the_mse(X, y) / y.var()


def scores_the_training_rows(X: np.ndarray, y: np.ndarray) -> float:
    """That is the training R². Each row must be predicted by a model fitted without it."""
    from sklearn.linear_model import LinearRegression

    return LinearRegression().fit(X, y).score(X, y)


def stops_at_the_mse(X: np.ndarray, y: np.ndarray) -> float:
    """That is the leave-one-out MSE. Now compare it with the baseline's, `y.var()`."""
    return np.mean(misses(X, y) ** 2)


def tables() -> list[Case]:
    X = np.random.default_rng(0).normal(size=(8, 3))
    return [
        (np.array([[1.0], [2], [3], [4]]), np.array([2.0, 3, 7, 8])),
        (X[:, :2], X @ [3, -2, 1]),
        (np.array([[1.0], [2], [3], [4], [5]]), np.array([4.0, 1, 6, 2, 3])),
    ]


def has_no_intercept(X: np.ndarray, y: np.ndarray) -> float:
    """That is the score of a model with no intercept. If you fit with `lstsq`, put a column of
    ones beside `X`."""
    return 1 - np.mean(misses(X, y, intercept=False) ** 2) / y.var()


def only_changes_the_scoring(X: np.ndarray, y: np.ndarray) -> float:
    """That is minus the leave-one-out MSE, a good start. Give it back its sign, and compare it with
    the baseline's."""
    return -stops_at_the_mse(X, y)


def divides_by_the_sd(X: np.ndarray, y: np.ndarray) -> float:
    """You divided an MSE by the standard deviation of `y`. The baseline's MSE is its square, the
    variance."""
    return 1 - stops_at_the_mse(X, y) / y.std()


def uses_the_sample_variance(X: np.ndarray, y: np.ndarray) -> float:
    """Your baseline divides by `n - 1`, as `ddof=1` does. An MSE divides by `n`."""
    return 1 - stops_at_the_mse(X, y) / y.var(ddof=1)


def divides_by_the_total(X: np.ndarray, y: np.ndarray) -> float:
    """You divided a *mean* of squared errors by a *sum* of them. Use two means."""
    return 1 - stops_at_the_mse(X, y) / (len(y) * y.var())


def leaves_one_out_of_the_mean(X: np.ndarray, y: np.ndarray) -> float:
    """Your baseline leaves a row out too. That is a fair contest, but here it should always guess
    the one `y.mean()`."""
    return 1 - stops_at_the_mse(X, y) / stops_at_the_mse(X[:, :0], y)


def squares_the_mae(X: np.ndarray, y: np.ndarray) -> float:
    """You squared the mean *size* of the misses. The RMSE of one row is only its miss, so square
    each fold's score before you average, or ask for the MSE."""
    return 1 - np.mean(np.abs(misses(X, y))) ** 2 / y.var()


def never_squares(X: np.ndarray, y: np.ndarray) -> float:
    """You compared the mean *size* of the misses with a variance. Ask the folds for their squared
    errors."""
    return 1 - np.mean(np.abs(misses(X, y))) / y.var()


def squares_the_correlation(X: np.ndarray, y: np.ndarray) -> float:
    """That is the squared correlation of the predictions with `y`, which is high even when they run
    the wrong way. Compare the two MSEs."""
    return np.corrcoef(y, y - misses(X, y))[0, 1] ** 2


def swaps_truth_and_prediction(X: np.ndarray, y: np.ndarray) -> float:
    """You divided by the spread of the predictions, not of `y`. `r2_score` takes the truth
    first."""
    return 1 - stops_at_the_mse(X, y) / np.var(y - misses(X, y))


def always_zero(X: np.ndarray, y: np.ndarray) -> float:
    """The result is 0 whatever the data. If you replaced each `nan` with 0, no fold has been scored
    at all. Ask the folds for their squared errors, and work out R² once."""
    return 0


def takes_larger_folds(X: np.ndarray, y: np.ndarray) -> float:
    """Five folds are no longer leave-one-out, and need more rows than this. Keep `LeaveOneOut()`,
    and change what each fold reports."""
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import cross_val_score

    return cross_val_score(LinearRegression(), X, y, cv=5).mean()


LEAVE_ONE_OUT_R2 = Exercise(
    "06/leave-one-out-r2",
    leave_one_out_r2,
    starter=scores_each_row,
    cases=tables,
    mistakes=[
        scores_each_row,
        keeps_the_minus,
        scores_the_training_rows,
        stops_at_the_mse,
        has_no_intercept,
        only_changes_the_scoring,
        divides_by_the_sd,
        uses_the_sample_variance,
        divides_by_the_total,
        leaves_one_out_of_the_mean,
        squares_the_mae,
        never_squares,
        squares_the_correlation,
        swaps_truth_and_prediction,
        always_zero,
        takes_larger_folds,
    ],
    hints=[
        "In a fold of one row, guessing the fold's mean is never wrong. What does R² divide by?",
        'Use `scoring="neg_mean_squared_error"`, and mind the sign. The baseline\'s MSE is '
        "`y.var()`.",
    ],
)


# Exercise 5


def expected_mse(x: np.ndarray, true_y: np.ndarray, noise_sd: float, degree: int) -> float:
    """What the polynomial misses with no noise at all is its bias. Each of its `degree + 1`
    coefficients adds `σ² / n` of variance, and the new row brings `σ²` of its own. More rows shrink
    only the middle term, so the more you have, the more coefficients you can afford."""
    from numpy.polynomial import Polynomial

    average_fit = Polynomial.fit(x, true_y, degree)
    bias_squared = np.mean((average_fit(x) - true_y) ** 2)
    variance = (degree + 1) * noise_sd**2 / len(x)
    return bias_squared + variance + noise_sd**2


def forgets_the_noise(x: np.ndarray, true_y: np.ndarray, noise_sd: float, degree: int) -> float:
    """That is the squared distance from the true curve. A new row does not lie on that curve: add
    the irreducible error."""
    return expected_mse(x, true_y, noise_sd, degree) - noise_sd**2


def forgets_the_intercept(x: np.ndarray, true_y: np.ndarray, noise_sd: float, degree: int) -> float:
    """You are one coefficient short. The intercept is fitted too, so there are `degree + 1`."""
    return expected_mse(x, true_y, noise_sd, degree) - noise_sd**2 / len(x)


def forgets_the_variance(x: np.ndarray, true_y: np.ndarray, noise_sd: float, degree: int) -> float:
    """That is the error of the *average* fit. Any one fit strays from it: add the variance."""
    return expected_mse(x, true_y, 0, degree) + noise_sd**2


def leaves_the_sd(x: np.ndarray, true_y: np.ndarray, noise_sd: float, degree: int) -> float:
    """`noise_sd` is σ, and everything in this sum is a square. Use `noise_sd**2`."""
    return expected_mse(x, true_y, noise_sd**0.5, degree)


def true_curves() -> list[Case]:
    x = np.linspace(0, 5, 20)
    return [
        (np.array([0.0, 1, 2, 3]), np.array([0.0, 1, 4, 9]), 2.0, 1),
        (x, x + x**2 - 0.2 * x**3, 0.7, 2),
        (x[:12], np.sin(3 * x[:12]), 0.3, 4),
    ]


def pays_for_one_coefficient(
    x: np.ndarray, true_y: np.ndarray, noise_sd: float, degree: int
) -> float:
    """`σ² / n` is the variance that *each* coefficient adds. How many has this polynomial?"""
    return expected_mse(x, true_y, noise_sd, degree) - degree * noise_sd**2 / len(x)


def keeps_the_lessons_noise(
    x: np.ndarray, true_y: np.ndarray, noise_sd: float, degree: int
) -> float:
    """0.49 was the lesson's noise, 0.7 squared. Work it out from `noise_sd`."""
    return expected_mse(x, true_y, 0.7, degree)


def bias_of(x: np.ndarray, true_y: np.ndarray, degree: int) -> np.ndarray:
    return np.polyval(np.polyfit(x, true_y, degree), x) - true_y


def loses_the_bias(x: np.ndarray, true_y: np.ndarray, noise_sd: float, degree: int) -> float:
    """The squared bias is missing, or has come out as 0. The fit's misses of `true_y` cancel, so
    square each one *before* you average."""
    return expected_mse(x, 0 * true_y, noise_sd, degree)


def totals_the_bias(x: np.ndarray, true_y: np.ndarray, noise_sd: float, degree: int) -> float:
    """You added up the squared biases. The other terms are for one row, so take their mean."""
    return loses_the_bias(x, true_y, noise_sd, degree) + np.sum(bias_of(x, true_y, degree) ** 2)


def squares_the_bias_twice(
    x: np.ndarray, true_y: np.ndarray, noise_sd: float, degree: int
) -> float:
    """The MSE of the fit to `true_y` is already the *squared* bias. Do not square it again."""
    return loses_the_bias(x, true_y, noise_sd, degree) + expected_mse(x, true_y, 0, degree) ** 2


def never_squares_the_bias(
    x: np.ndarray, true_y: np.ndarray, noise_sd: float, degree: int
) -> float:
    """You averaged the sizes of the biases. An MSE is made of squares."""
    return loses_the_bias(x, true_y, noise_sd, degree) + np.mean(abs(bias_of(x, true_y, degree)))


def adds_the_sd(x: np.ndarray, true_y: np.ndarray, noise_sd: float, degree: int) -> float:
    """The last term is σ, and the irreducible error is σ². Square `noise_sd` there too."""
    return forgets_the_noise(x, true_y, noise_sd, degree) + noise_sd


def leaves_the_sd_in_the_variance(
    x: np.ndarray, true_y: np.ndarray, noise_sd: float, degree: int
) -> float:
    """Your variance is made from σ. Each coefficient adds σ² / n, so square `noise_sd` there
    too."""
    return forgets_the_variance(x, true_y, noise_sd, degree) + (degree + 1) * noise_sd / len(x)


def never_divides_by_n(x: np.ndarray, true_y: np.ndarray, noise_sd: float, degree: int) -> float:
    """Your variance does not shrink as rows are added. Divide it by their number."""
    return forgets_the_variance(x, true_y, noise_sd, degree) + (degree + 1) * noise_sd**2


def loses_the_brackets(x: np.ndarray, true_y: np.ndarray, noise_sd: float, degree: int) -> float:
    """In `degree + 1 * ...`, only the 1 is multiplied. Put brackets round `degree + 1`."""
    return pays_for_one_coefficient(x, true_y, noise_sd, degree) + degree


def spreads_the_curve(x: np.ndarray, true_y: np.ndarray, noise_sd: float, degree: int) -> float:
    """You used the variance of the curve's heights along `x`. The variance here is how much the fit
    changes from one *sample* to the next, and the lesson has a formula for it."""
    average_fit = true_y + bias_of(x, true_y, degree)
    return forgets_the_variance(x, true_y, noise_sd, degree) + average_fit.var()


EXPECTED_ERROR = Exercise(
    "06/expected-error",
    expected_mse,
    cases=true_curves,
    mistakes=[
        forgets_the_noise,
        forgets_the_intercept,
        forgets_the_variance,
        leaves_the_sd,
        pays_for_one_coefficient,
        keeps_the_lessons_noise,
        loses_the_bias,
        totals_the_bias,
        squares_the_bias_twice,
        never_squares_the_bias,
        adds_the_sd,
        leaves_the_sd_in_the_variance,
        never_divides_by_n,
        loses_the_brackets,
        spreads_the_curve,
    ],
    hints=[
        "There are three terms. For the squared bias, fit the polynomial to `true_y` and take the "
        "MSE of that fit.",
        "The variance is the number of coefficients times `noise_sd**2 / len(x)`. The third term "
        "is `noise_sd**2`.",
    ],
)


# Exercise 6


def nested_mse(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> float:
    """A search has `fit` and `predict` like any model, so it can go straight into
    `cross_val_score`. Each outer fold may pick a different degree. That is as it should be: the
    score belongs to the whole procedure, which you then run once on all the rows."""
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import PolynomialFeatures, StandardScaler

    model = make_pipeline(StandardScaler(), PolynomialFeatures(), LinearRegression())
    folds, scoring = KFold(3, shuffle=True, random_state=0), "neg_mean_squared_error"
    search = GridSearchCV(model, {"polynomialfeatures__degree": degrees}, cv=folds, scoring=scoring)
    return -cross_val_score(search, x.reshape(-1, 1), y, cv=folds, scoring=scoring).mean()


def splits(n: int, folds: int = 3, shuffle: bool = True) -> list[tuple[np.ndarray, np.ndarray]]:
    from sklearn.model_selection import KFold

    dealer = KFold(folds, shuffle=True, random_state=0) if shuffle else KFold(folds)
    return list(dealer.split(np.arange(n)))


def fold_errors(x: np.ndarray, y: np.ndarray, degrees: list[int], **dealing: Any) -> np.ndarray:
    def mse(degree: int, rest: np.ndarray, held: np.ndarray) -> float:
        return np.mean((y[held] - np.polyval(np.polyfit(x[rest], y[rest], degree), x[held])) ** 2)

    folds = splits(len(x), **dealing)
    return np.array([[mse(degree, *split) for split in folds] for degree in degrees])


def outer_errors(
    x: np.ndarray, y: np.ndarray, degrees: list[int], search: Function = fold_errors, **dealing: Any
) -> np.ndarray:
    """Each outer fold's MSE, for the degree whose row in `search`'s table has the lowest mean."""
    folds = splits(len(x), **dealing)
    chosen = [search(x[rest], y[rest], degrees).mean(axis=1).argmin() for rest, _ in folds]
    return fold_errors(x, y, degrees, **dealing)[chosen, range(len(folds))]


def shares_unexplained(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> np.ndarray:
    return fold_errors(x, y, degrees) / [y[held].var() for _, held in splits(len(x))]


def searches_once(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> float:
    """That is the winning score of one search on all the rows, so the rows that scored the degree
    also chose it. Cross-validate the search itself, not its `best_estimator_`."""
    return fold_errors(x, y, degrees).mean(axis=1).min()


def lets_the_outer_fold_choose(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> float:
    """Each outer fold chose the degree that suited it best, which is tuning on the test set three
    times over. Choose with inner folds, made from the other rows."""
    return fold_errors(x, y, degrees).min(axis=0).mean()


def averages_inner_scores(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> float:
    """You averaged the inner searches' winning scores. Refit each winner, and score it on the outer
    fold that its search never saw."""
    return np.mean([searches_once(x[rest], y[rest], degrees) for rest, _ in splits(len(x))]).item()


def chooses_by_r2(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> float:
    """Your search chose by R², which is its default and can prefer another degree. Give
    `GridSearchCV` the `scoring` too."""
    return outer_errors(x, y, degrees, shares_unexplained).mean()


def never_shuffles(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> float:
    """`cv=3` deals the rows in order. When they are sorted, each fold is then a stretch of curve
    that the others never saw. Pass the shuffled `KFold` in both places."""
    return outer_errors(x, y, degrees, partial(fold_errors, shuffle=False), shuffle=False).mean()


def stays_negative(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> float:
    """The size is right. scikit-learn negates errors, so negate the result."""
    return -outer_errors(x, y, degrees).mean()


def uses_five_folds(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> float:
    """The method is right, but those are the lesson's five folds. Here we want three, inside and
    out."""
    return outer_errors(x, y, degrees, partial(fold_errors, folds=5), folds=5).mean()


def averages_rmses(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> float:
    """You chose and scored by the RMSE. Here both should use `"neg_mean_squared_error"`."""
    return np.sqrt(outer_errors(x, y, degrees, lambda *rows: np.sqrt(fold_errors(*rows)))).mean()


def reports_r2(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> float:
    """That is a mean R², the default score. Both the search and `cross_val_score` need the
    `scoring` for MSE."""
    spreads = [y[held].var() for _, held in splits(len(x))]
    return 1 - np.mean(outer_errors(x, y, degrees, shares_unexplained) / spreads)


def negates_r2(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> float:
    """That is minus a mean R², since R² is the default score. Both the search and `cross_val_score`
    need the `scoring` for MSE."""
    return -reports_r2(x, y, degrees)


def pools_the_outer_folds(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> float:
    """That is one MSE over all the rows, which gives larger folds more weight. Work one out for
    each outer fold, then average the three."""
    sizes = [len(held) for _, held in splits(len(x))]
    return np.average(outer_errors(x, y, degrees), weights=sizes)


def searching_in_order(folds: int) -> Function:
    def leaves_the_inner_folds(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> float:
        """The outer folds are right, but the search deals its rows in order, as it does with a
        number for `cv`, or with none. Give it the shuffled `KFold` too."""
        return outer_errors(x, y, degrees, partial(fold_errors, folds=folds, shuffle=False)).mean()

    return leaves_the_inner_folds


def scoring_in_order(folds: int) -> Function:
    def leaves_the_outer_folds(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> float:
        """The search is right, but the outer folds take the rows in order, as they do with a number
        for `cv`, or with none. Give `cross_val_score` the shuffled `KFold` too."""
        return outer_errors(x, y, degrees, folds=folds, shuffle=False).mean()

    return leaves_the_outer_folds


NESTED = Exercise(
    "06/nested",
    nested_mse,
    cases=lambda: [
        (np.arange(9.0), np.array([1.0, 3, 2, 5, 4, 8, 7, 12, 14]), [1, 2]),
        # With these seeds, other inner folds or another score would choose other degrees.
        (*wavy_points(23, 89), [1, 2, 3]),
        (*wavy_points(20, 48), [4, 1, 2]),
    ],
    mistakes=[
        searches_once,
        lets_the_outer_fold_choose,
        averages_inner_scores,
        chooses_by_r2,
        never_shuffles,
        stays_negative,
        uses_five_folds,
        averages_rmses,
        reports_r2,
        negates_r2,
        pools_the_outer_folds,
        *map(searching_in_order, [3, 5]),
        *map(scoring_in_order, [3, 5]),
    ],
    hints=[
        "Build the `GridSearchCV`, but do not fit it. It is a model like any other.",
        "Hand the search to `cross_val_score`. Both need the folds and "
        '`scoring="neg_mean_squared_error"`.',
    ],
)

NOTES = Notes(
    cut="Go from the picture of the folds straight to `GridSearchCV`, running the loop by hand "
    "without discussion, and leave exercises 2 and 3 as homework.",
    explorers=[
        "Take a vote on both questions first. Go from degree 1 to 3 watching the orange average, "
        "then from 3 to 10 watching the thin curves at the two ends.",
        "Start at 15 rows and degree 9, and add rows until the curves meet. Repeat at degree 2, "
        "and ask what another thousand rows would buy.",
    ],
    misconceptions=[
        "That a test set stays fair as long as nothing is fitted to it.",
        "That bias and variance belong to one fit, and not to a method over many samples.",
        "That more rows cure every poor model.",
        "In the lab, that the lowest mean error settles the choice, whatever its standard error.",
    ],
    discussion=[
        "Hundreds of teams publish their best score on one public test set. What has that set "
        "become?",
        "We refit on all the rows after testing, so the model in use was never tested. Why is that "
        "acceptable?",
    ],
)
