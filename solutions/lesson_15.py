"""Case study: car prices."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import helpers
from helpers.findings import Analysis, Choice, Interval, Number
from helpers.key import Case, Exercise, Lab, Notes, Quiz


def tables(n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    """Training rows, and new rows that reach beyond them."""
    rng = np.random.default_rng(n)
    return rng.uniform(2, 9, (n, p)), rng.uniform(1, 12, (4, p))


# Exercise 1


def strongest(table: pd.DataFrame, target: str, k: int) -> list[str]:
    """Rank by the size of the correlation, after dropping the response, which matches itself
    perfectly. This is a rough screen. It looks at one column at a time, so it keeps near copies,
    such as both mpg columns, and misses a column whose effect is a U."""
    correlations = table.corr(numeric_only=True)[target].drop(target)
    return list(correlations.abs().nlargest(k).index)


def keeps_the_signs(table: pd.DataFrame, target: str, k: int) -> list[str]:
    """You ranked the correlations with their signs. One of -0.9 is as useful as one of +0.9, so
    rank their sizes."""
    return list(table.corr(numeric_only=True)[target].drop(target).nlargest(k).index)


def picks_the_response(table: pd.DataFrame, target: str, k: int) -> list[str]:
    """The response came first, since its correlation with itself is 1. Drop it before ranking."""
    return [target, *strongest(table, target, k - 1)]


def puts_the_strongest_last(table: pd.DataFrame, target: str, k: int) -> list[str]:
    """These are the right columns in the wrong order. The strongest comes first."""
    return strongest(table, target, k)[::-1]


def correlates_words(table: pd.DataFrame, target: str, k: int) -> list[str]:
    """Words have no correlation, and some have reached the calculation. Keep only the numeric
    columns, as `numeric_only=True` does in `corr`."""
    return list(table.corr()[target].drop(target).abs().nlargest(k).index)


def strengths(table: pd.DataFrame, target: str) -> pd.Series:
    return table.corr(numeric_only=True)[target].abs().sort_values(ascending=False)


def keeps_signs_and_response(table: pd.DataFrame, target: str, k: int) -> list[str]:
    """Two things are off. The response is not a predictor, so drop it. And a correlation of -0.9 is
    as useful as one of +0.9, so rank their sizes."""
    return [target, *keeps_the_signs(table, target, k - 1)]


def drops_the_response_late(table: pd.DataFrame, target: str, k: int) -> list[str]:
    """You are one name short. Did the response take one of the `k` places before you dropped it, or
    does a slice stop one too soon?"""
    return strongest(table, target, k - 1)


def takes_one_too_many(table: pd.DataFrame, target: str, k: int) -> list[str]:
    """The order is right, but there are `k + 1` names. With the response gone, take just `k`."""
    return strongest(table, target, k + 1)


def skips_the_strongest(table: pd.DataFrame, target: str, k: int) -> list[str]:
    """You skipped the strongest predictor. Once the response has been dropped, the list starts at
    position 0."""
    return strongest(table, target, k + 1)[1:]


def picks_the_weakest(table: pd.DataFrame, target: str, k: int) -> list[str]:
    """These are the *weakest* predictors. Sorting puts the smallest first, unless you ask
    otherwise."""
    return list(strengths(table, target).index[::-1][:k])


def never_ranks(table: pd.DataFrame, target: str, k: int) -> list[str]:
    """These are just the table's first numeric predictors. Sort by strength, and keep the result:
    `sort_values` returns a new Series."""
    return list(table.select_dtypes("number").columns.drop(target)[:k])


def keeps_the_tables_order(table: pd.DataFrame, target: str, k: int) -> list[str]:
    """These are the right columns, in the table's own order. The strongest comes first."""
    return list(table.columns[table.columns.isin(strongest(table, target, k))])


def sorts_the_names(table: pd.DataFrame, target: str, k: int) -> list[str]:
    """These are the right columns, in alphabetical order. Sort by strength, with the strongest
    first."""
    return sorted(strongest(table, target, k))


def returns_the_strengths(table: pd.DataFrame, target: str, k: int) -> list[float]:
    """These are the sizes of the right correlations, and we want their names. A Series keeps those
    in its `.index`."""
    return list(strengths(table, target).drop(target).head(k))


def ranks_the_covariances(table: pd.DataFrame, target: str, k: int) -> list[str]:
    """You ranked covariances, which grow with a column's units. Correlations do not."""
    return list(table.cov(numeric_only=True)[target].drop(target).abs().nlargest(k).index)


def correlates_the_ranks(table: pd.DataFrame, target: str, k: int) -> list[str]:
    """You correlated the columns' ranks, which is Spearman's method. Use the ordinary correlation,
    as the lesson does."""
    return strongest(table.select_dtypes("number").rank(), target, k)


def strongest_cases() -> list[Case]:
    small = pd.DataFrame(
        {"doors": [2, 4, 2, 4], "mpg": [40, 31, 25, 12], "hp": [60, 90, 80, 150]}
    ).assign(price=[6, 9, 12, 18])
    # The exercise says nothing of gaps, so the tables have none.
    penguins, cars = helpers.load("penguins").dropna(), helpers.load("automobile").dropna()
    return [
        (small, "price", 2),
        (small, "mpg", 1),
        (penguins, "body_mass_g", 2),
        (penguins, "bill_depth_mm", 4),
        (cars, "price", 7),
        (cars, "city_mpg", 5),
        (cars, "compression_ratio", 3),
        (cars, "peak_rpm", 10),
    ]


STRONGEST = Exercise(
    "15/strongest",
    strongest,
    cases=strongest_cases,
    mistakes=[
        keeps_the_signs,
        picks_the_response,
        puts_the_strongest_last,
        correlates_words,
        keeps_signs_and_response,
        drops_the_response_late,
        takes_one_too_many,
        skips_the_strongest,
        picks_the_weakest,
        never_ranks,
        keeps_the_tables_order,
        sorts_the_names,
        returns_the_strengths,
        ranks_the_covariances,
        correlates_the_ranks,
    ],
    hints=[
        "Start from the response's column of `table.corr(numeric_only=True)`. Which entry is no "
        "use, and does the sign matter?",
        "Chain `.drop(target)`, `.abs()` and `.nlargest(k)`. The names are in `.index`.",
    ],
)


# Exercise 2


def step(inputs, targets, w, b, rate):  # type: ignore[no-untyped-def]
    """Each weight's gradient is twice the mean of its column times the misses, and `inputs.T @`
    does that for every column at once. The intercept's column is all ones, so its gradient is
    twice the mean miss. Both use the misses from *before* the step."""
    misses = inputs @ w + b - targets
    w_gradient = 2 * inputs.T @ misses / len(targets)
    b_gradient = 2 * misses.mean()
    return w - rate * w_gradient, b - rate * b_gradient


def rescaled_step(case: Case, factor: float) -> Any:
    inputs, targets, w, b, rate = case
    return step(inputs, targets, w, b, rate * factor)


def drops_the_two(*case: Any) -> Any:
    """Your step is half as long as it should be. The gradient is *twice* the mean."""
    return rescaled_step(case, 0.5)


def walks_uphill(*case: Any) -> Any:
    """You stepped uphill. With misses of prediction minus target, subtract the gradient. With
    residuals, which have the other sign, add."""
    return rescaled_step(case, -1)


def sums_over_the_cars(*case: Any) -> Any:
    """That is the gradient of the *sum* of the squared errors. The loss is their mean, so divide by
    the number of rows."""
    return rescaled_step(case, len(case[0]))


def sums_for_the_weights(*case: Any) -> Any:
    """`b` is right. For `w`, your gradient adds over the rows, as a matrix product does, so it
    still has to be divided by their number."""
    return sums_over_the_cars(*case)[0], step(*case)[1]


def moves_one_at_a_time(*case: Any) -> Any:
    """`w` is right, but you used the new `w` to work out the step for `b`. Find both gradients
    before you move either."""
    inputs, targets, _, b, rate = case
    w, _ = step(*case)
    return w, step(inputs, targets, w, b, rate)[1]


def sums_for_the_intercept(*case: Any) -> Any:
    """`w` is right. For `b` you added up the misses, and its gradient needs their mean."""
    return step(*case)[0], sums_over_the_cars(*case)[1]


def drops_the_weights_two(*case: Any) -> Any:
    """`b` is right, but `w` moves half as far as it should. Its gradient needs the 2 as well."""
    return drops_the_two(*case)[0], step(*case)[1]


def drops_the_intercepts_two(*case: Any) -> Any:
    """`w` is right, but `b` moves half as far as it should. Its gradient needs the 2 as well."""
    return step(*case)[0], drops_the_two(*case)[1]


def leaves_the_intercept(*case: Any) -> Any:
    """`w` is right, but `b` has not moved. It takes a step too, as the weight of a column of
    ones."""
    return step(*case)[0], case[3]


def drops_the_two_and_sums(*case: Any) -> Any:
    """That is the gradient of half the *sum* of the squared errors. For their mean, multiply by 2
    and divide by the number of rows."""
    return rescaled_step(case, len(case[0]) / 2)


def drops_the_two_and_climbs(*case: Any) -> Any:
    """You stepped uphill, and half as far. Check the sign of your misses, and the 2 in both
    gradients."""
    return rescaled_step(case, -0.5)


def divides_by_the_columns(*case: Any) -> Any:
    """`b` is right. For `w` you divided by the number of columns, and the mean is over the
    *rows*."""
    rows, columns = case[0].shape
    return rescaled_step(case, rows / columns)[0], step(*case)[1]


def pools_the_gradients(*case: Any) -> Any:
    """`b` is right, but every weight takes the same step, because your mean runs over the whole
    table. Each column needs a mean of its own, over the rows."""
    w, (new_w, new_b) = case[2], step(*case)
    return w + (new_w - w).mean(), new_b


def ignores_the_columns(*case: Any) -> Any:
    """`b` is right, but you gave every weight `b`'s gradient. For a weight, multiply each miss by
    that weight's column before you average."""
    w, b, new_b = case[2], case[3], step(*case)[1]
    return w + (new_b - b), new_b


def predicts_without_b(*case: Any) -> Any:
    """Your predictions leave out `b`, so the misses are those of another model. Add it before you
    compare them with the targets."""
    inputs, targets, w, b, rate = case
    return step(inputs, targets + b, w, b, rate)


def returns_the_gradients(*case: Any) -> Any:
    """These are the right gradients. Now take the step, and return the new `w` and `b`."""
    _, _, w, b, rate = case
    new_w, new_b = step(*case)
    return (w - new_w) / rate, (b - new_b) / rate


def step_cases() -> list[Case]:
    import torch

    rng = np.random.default_rng(0)
    arrays = [([[1, 0], [0, 2], [1, 1]], [3, 1, 5], [1, 0], [0])] + [
        (rng.uniform(low, 1, (n, p)), rng.normal(mean, 2, n), rng.normal(size=p), [b])
        for n, p, low, mean, b in [(6, 3, -1, -2, -1.5), (30, 14, 0, 5, 0.7)]
    ]
    return [
        (*(torch.tensor(a, dtype=torch.float32) for a in case), rate)
        for case, rate in zip(arrays, [0.3, 0.1, 0.05], strict=True)
    ]


STEP = Exercise(
    "15/step",
    step,
    cases=step_cases,
    mistakes=[
        drops_the_two,
        walks_uphill,
        sums_over_the_cars,
        sums_for_the_weights,
        moves_one_at_a_time,
        sums_for_the_intercept,
        drops_the_weights_two,
        drops_the_intercepts_two,
        leaves_the_intercept,
        drops_the_two_and_sums,
        drops_the_two_and_climbs,
        divides_by_the_columns,
        pools_the_gradients,
        ignores_the_columns,
        predicts_without_b,
        returns_the_gradients,
    ],
    hints=[
        "Start with `misses = inputs @ w + b - targets`. With one predictor, the slope's gradient "
        "was twice the mean of `misses * x`.",
        "`inputs.T @ misses` adds up that product for every column. For `b`, the column is all "
        "ones.",
        "Return `w - rate * ...` and `b - rate * ...`. Using `-=` would change the arguments.",
    ],
)


# Exercise 3


def prepare(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """The minimum and the range are part of the model, as much as the weights are. They come from
    the training features and are then kept. A new value outside 0 to 1 is no fault: it tells you
    that the model is extrapolating."""
    seen = np.hstack([X_train, X_train**2])
    features = np.hstack([X_new, X_new**2])
    return (features - seen.min(axis=0)) / np.ptp(seen, axis=0)


def scales_by_the_new_rows(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """The smallest new car gets 0 and the largest gets 1, whatever their real size. Take the
    minimum and the range from the training rows."""
    features = np.hstack([X_new, X_new**2])
    return (features - features.min(axis=0)) / np.ptp(features, axis=0)


def pools_old_and_new(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """You took the range of the old and new rows together, so one huge new car would change every
    other car's price. Use the training rows alone."""
    return prepare(np.vstack([X_train, X_new]), X_new)


def scales_before_squaring(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """You scaled first and squared afterwards. That is a fine basis, but the weights were trained
    on another. Square, then scale."""
    scaled = (X_new - X_train.min(axis=0)) / np.ptp(X_train, axis=0)
    return np.hstack([scaled, scaled**2])


def clips(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """Do not force the results between 0 and 1. A car larger than any in training should score
    above 1."""
    return prepare(X_train, X_new).clip(0, 1)


def with_squares(X: np.ndarray) -> np.ndarray:
    return np.hstack([X, X**2])


def rescale(case: Case, limits: Callable[..., tuple[Any, Any]]) -> np.ndarray:
    """Scale by `limits(training features, new features)`: what to subtract and to divide by."""
    seen, new = map(with_squares, case)
    low, span = limits(seen, new)
    return (new - low) / span


def divides_by_the_maximum(*case: Any) -> Any:
    """You divided by the training maximum. Divide by the range, which is the maximum minus the
    minimum."""
    return rescale(case, lambda seen, new: (seen.min(axis=0), seen.max(axis=0)))


def keeps_the_new_range(*case: Any) -> Any:
    """The minimum comes from the training rows now, but the range still comes from the new ones.
    The model learned both."""
    return rescale(case, lambda seen, new: (seen.min(axis=0), np.ptp(new, axis=0)))


def keeps_the_new_minimum(*case: Any) -> Any:
    """The range comes from the training rows now, but the minimum still comes from the new ones.
    The model learned both."""
    return rescale(case, lambda seen, new: (new.min(axis=0), np.ptp(seen, axis=0)))


def learns_one_scale(*case: Any) -> Any:
    """You took one minimum and one range for the whole table. Each feature needs its own: use
    `axis=0`."""
    return rescale(case, lambda seen, new: (seen.min(), np.ptp(seen)))


def standardises(*case: Any) -> Any:
    """You standardised, with the training means and SDs. This model was trained on min-max
    scaling."""
    return rescale(case, lambda seen, new: (seen.mean(axis=0), seen.std(axis=0)))


def scales_squares_as_columns(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """You scaled the squares by the minimum and range of the *unsquared* columns. Build the
    training features first, and take the limits from those."""
    low, span = np.tile(X_train.min(axis=0), 2), np.tile(np.ptp(X_train, axis=0), 2)
    return (with_squares(X_new) - low) / span


def squares_the_range(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """You squared each column's minimum and range, but the range of the squares is not the square
    of the range. Square the training rows first."""
    low, span = X_train.min(axis=0), np.ptp(X_train, axis=0)
    return (with_squares(X_new) - with_squares(low)) / with_squares(span)


def squares_the_limits(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """You squared each column's minimum and maximum. In a column with negative values, those need
    not give the smallest and largest squares, so square the training rows first."""
    low, high = with_squares(X_train.min(axis=0)), with_squares(X_train.max(axis=0))
    return (with_squares(X_new) - low) / (high - low)


def leaves_out_the_squares(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """The plain columns are right, but their squares have gone. The model expects those too, after
    the plain columns."""
    return prepare(X_train, X_new)[:, : X_new.shape[1]]


def prepares_the_training_rows(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """These are the features of the training rows. Take only the minimum and the range from those,
    and apply them to the new rows."""
    return prepare(X_train, X_train)


PREPARE = Exercise(
    "15/prepare",
    prepare,
    starter=scales_by_the_new_rows,
    cases=lambda: [
        (np.array([[2.0], [3], [6]]), np.array([[3.0], [8]])),
        (np.array([[-3.0, 0.2], [1, 0.5], [2, 0.1]]), np.array([[-4.0, 0.3]])),
        tables(8, 2),
        tables(30, 5),
    ],
    mistakes=[
        scales_by_the_new_rows,
        pools_old_and_new,
        scales_before_squaring,
        clips,
        divides_by_the_maximum,
        keeps_the_new_range,
        keeps_the_new_minimum,
        learns_one_scale,
        standardises,
        scales_squares_as_columns,
        squares_the_range,
        squares_the_limits,
        leaves_out_the_squares,
        prepares_the_training_rows,
    ],
    hints=[
        "One argument is never used. What did the trained model learn from it, besides weights?",
        "Build the same features from `X_train`, and scale by *their* minimum and range.",
    ],
)


# Exercise 4


def saving_without_each(errors_a: np.ndarray, errors_b: np.ndarray) -> np.ndarray:
    """Each row adds one difference of squares to the total. Take it out again, and average over
    the `n - 1` that are left. If the answers do not all have the same sign, one row decides the
    contest, and you should go and look at it."""
    saved = errors_a**2 - errors_b**2
    return (saved.sum() - saved) / (len(saved) - 1)


def squares_the_difference(errors_a: np.ndarray, errors_b: np.ndarray) -> np.ndarray:
    """You squared the difference of the residuals. That says how much the models disagree, and not
    which is better. Square each one first."""
    return saving_without_each(errors_a - errors_b, 0 * errors_b)


def divides_by_n(errors_a: np.ndarray, errors_b: np.ndarray) -> np.ndarray:
    """With one row left out, there are only `n - 1` to average over."""
    return saving_without_each(errors_a, errors_b) * (1 - 1 / len(errors_a))


def subtracts_backwards(errors_a: np.ndarray, errors_b: np.ndarray) -> np.ndarray:
    """The signs are reversed. Take A's MSE minus B's, so that a positive number favours B."""
    return saving_without_each(errors_b, errors_a)


def keeps_only_that_row(errors_a: np.ndarray, errors_b: np.ndarray) -> np.ndarray:
    """That is each row's own saving. For each row, we want the mean of all the *others*."""
    return errors_a**2 - errors_b**2


def counts_in_millions(errors_a: np.ndarray, errors_b: np.ndarray) -> np.ndarray:
    """These are in millions, which are handy only for printing. Do not divide by `1e6`."""
    return saving_without_each(errors_a, errors_b) / 1e6


def mean_of_the_others(values: np.ndarray) -> np.ndarray:
    return (values.sum() - values) / (len(values) - 1)


def never_squares(errors_a: np.ndarray, errors_b: np.ndarray) -> np.ndarray:
    """You averaged the residuals as they came, so misses above and below cancel. An MSE squares
    each one first."""
    return mean_of_the_others(errors_a - errors_b)


def compares_the_maes(errors_a: np.ndarray, errors_b: np.ndarray) -> np.ndarray:
    """That compares the mean *absolute* errors. An MSE squares each residual."""
    return mean_of_the_others(abs(errors_a) - abs(errors_b))


def compares_the_rmses(errors_a: np.ndarray, errors_b: np.ndarray) -> np.ndarray:
    """That compares the RMSEs. We want the MSEs, so take no roots."""
    return np.sqrt(mean_of_the_others(errors_a**2)) - np.sqrt(mean_of_the_others(errors_b**2))


def squares_the_means(errors_a: np.ndarray, errors_b: np.ndarray) -> np.ndarray:
    """You averaged the residuals and then squared, which lets them cancel. Square each one
    first."""
    return mean_of_the_others(errors_a) ** 2 - mean_of_the_others(errors_b) ** 2


def never_divides(errors_a: np.ndarray, errors_b: np.ndarray) -> np.ndarray:
    """These are totals over the other rows. An MSE is a mean, so divide by how many they are."""
    return saving_without_each(errors_a, errors_b) * (len(errors_a) - 1)


def leaves_nothing_out(errors_a: np.ndarray, errors_b: np.ndarray) -> np.ndarray:
    """Every entry is the saving over *all* the rows, so none has been left out. If you use
    `np.delete`, keep its result: it returns a new array."""
    return np.full(len(errors_a), np.mean(errors_a**2 - errors_b**2))


def returns_one_saving(errors_a: np.ndarray, errors_b: np.ndarray) -> float:
    """That is the one saving over all the rows. Work it out `n` times, each time without one
    row."""
    return np.mean(errors_a**2 - errors_b**2)


def subtracts_from_the_mean(errors_a: np.ndarray, errors_b: np.ndarray) -> np.ndarray:
    """You took each row's saving from the *mean*. Take it from the total, and then average over the
    rows that are left."""
    saved = errors_a**2 - errors_b**2
    return saved.mean() - saved


def loses_the_upper_brackets(errors_a: np.ndarray, errors_b: np.ndarray) -> np.ndarray:
    """Only the row's own saving is being divided, because `/` comes before `-`. Put brackets round
    the subtraction."""
    saved = errors_a**2 - errors_b**2
    return saved.sum() - saved / (len(saved) - 1)


def loses_the_lower_brackets(errors_a: np.ndarray, errors_b: np.ndarray) -> np.ndarray:
    """You divided by `n` and then subtracted 1. Put brackets round `n - 1`."""
    return divides_by_n(errors_a, errors_b) - 1


def leaves_out_equal_rows(errors_a: np.ndarray, errors_b: np.ndarray) -> np.ndarray:
    """You leave a row out by its value, so any row that equals it goes too. Leave it out by its
    position."""
    saved = errors_a**2 - errors_b**2
    return np.array([saved[saved != own].mean() for own in saved])


WITHOUT_EACH = Exercise(
    "15/without-each",
    saving_without_each,
    cases=lambda: [
        (np.array([2.0, -2, 3]), np.array([1.0, 0, -5])),
        (np.array([3.0, 1, 3, -4]), np.array([-1.0, 1, -1, 2])),
        tuple(np.random.default_rng(7).normal(0, 3, (2, 7))),
        tuple(np.random.default_rng(40).normal(0, 3000, (2, 40))),  # in dollars, like the cars
    ],
    mistakes=[
        squares_the_difference,
        divides_by_n,
        subtracts_backwards,
        keeps_only_that_row,
        counts_in_millions,
        never_squares,
        compares_the_maes,
        compares_the_rmses,
        squares_the_means,
        never_divides,
        leaves_nothing_out,
        returns_one_saving,
        subtracts_from_the_mean,
        loses_the_upper_brackets,
        loses_the_lower_brackets,
        leaves_out_equal_rows,
    ],
    hints=[
        "A difference of two means is the mean of the differences. Start with "
        "`errors_a**2 - errors_b**2`.",
        "Loop, and average `np.delete(saved, i)`. Or subtract each entry from the total, and "
        "divide by the number that remain.",
    ],
)


# Lab


@cache
def contest() -> tuple[dict[str, np.ndarray], np.ndarray, pd.Series]:
    """Each model's columns with a leading 1, the prices and the makes."""
    cars = helpers.load("automobile").dropna(subset=["price", "horsepower"]).reset_index(drop=True)
    sizes = cars[["engine_size", "curb_weight", "horsepower", "length", "width"]].to_numpy(float)
    mpg = cars[["city_mpg", "highway_mpg"]].to_numpy(float)
    features = with_squares(np.hstack([sizes, 1 / mpg]))
    scaled = (features - features.min(axis=0)) / np.ptp(features, axis=0)
    designs = {"plain": with_ones(np.hstack([sizes, mpg])), "curved": with_ones(scaled)}
    return designs, cars["price"].to_numpy(float), cars["make"]


def seen(model: str) -> np.ndarray:
    """A model's residuals on its training cars."""
    designs, y, _ = contest()
    return y - designs[model] @ np.linalg.lstsq(designs[model], y)[0]


def left_out(model: str) -> np.ndarray:
    design = contest()[0][model]
    return seen(model) / (1 - np.diag(design @ np.linalg.pinv(design)))


def in_folds(model: str, k: int, seed: int | None) -> np.ndarray:
    """Held-out residuals in the folds that `KFold` makes. With no seed, they are not shuffled."""
    designs, y, _ = contest()
    order = np.arange(len(y)) if seed is None else np.random.RandomState(seed).permutation(len(y))
    design, residuals = designs[model], np.zeros(len(y))
    for fold in np.array_split(order, k):
        weights = np.linalg.lstsq(np.delete(design, fold, axis=0), np.delete(y, fold))[0]
        residuals[fold] = y[fold] - design[fold] @ weights
    return residuals


def r2_of(residuals: np.ndarray) -> float:
    return 1 - np.mean(residuals**2) / contest()[1].var()


def rmse_of(residuals: np.ndarray) -> float:
    return np.sqrt(np.mean(residuals**2))


def r2_after(steps: int) -> float:
    """The recipe's score after so many steps, each of which is one product with a matrix."""
    designs, y, _ = contest()
    design = designs["curved"]
    one_step = np.eye(design.shape[1]) - 2 * 0.1 * design.T @ design / len(y)
    still_to_go = np.linalg.matrix_power(one_step, steps) @ np.linalg.lstsq(design, y)[0]
    return r2_of(seen("curved") + design @ still_to_go)


def best_scores() -> Iterator[float]:
    """No weights can beat least squares on the cars that it was fitted to. The loop scored less, so
    it had not finished."""
    yield r2_of(seen("curved"))
    yield r2_after(10_000_000)


def trusts_the_loop() -> Iterator[float]:
    """That is where the loop gets to, or the loop with more steps. A score that only creeps may
    still have far to go. Is there a way to the bottom of the bowl that takes no steps?"""
    return map(r2_after, [10_000, 20_000, 50_000, 100_000, 300_000])


def fits_the_seven_columns() -> Iterator[float]:
    """That is the best fit to the seven columns in `X`. The loop was given the 14 in `scaled`."""
    yield r2_of(seen("plain"))


def fits_the_unscaled_features() -> Iterator[float]:
    """That is what `LinearRegression` gives on `features`. Their sizes differ so hugely that it
    discards some as rounding error, as it did lesson 5's raw powers. Give it `scaled`."""
    designs, y, _ = contest()
    X = designs["plain"][:, 1:]
    features = with_squares(np.hstack([X[:, :5], 1 / X[:, 5:]]))
    u, v = features - features.mean(axis=0), y - y.mean()
    yield r2_of(v - u @ np.linalg.lstsq(u, v, rcond=1e-6)[0])


def holds_cars_out() -> Iterator[float]:
    """That is a score on held-out cars. To learn whether the loop finished, judge it at its own
    job, which was to fit the training cars."""
    yield r2_of(left_out("curved"))


FINISHED = Number(
    "15/lab-finished",
    best_scores,
    [trusts_the_loop, fits_the_seven_columns, fits_the_unscaled_features, holds_cars_out],
    hints=[
        "The model is a weighted sum of 14 columns, and its loss is the MSE. What else fits that?",
        "Fit `LinearRegression` to `scaled` and `y`, and take its `score` on the same cars.",
    ],
    slack=0.001,
)


def held_out_rmses(model: str) -> Iterator[float]:
    """Leaving one out, and shuffled folds, either pooled or scored one by one."""
    yield rmse_of(left_out(model))
    for k, seed in product([5, 10], range(150)):
        yield rmse_of(in_folds(model, k, seed))
    for seed in [*range(20), 42]:
        residuals = in_folds(model, 5, seed)
        order = np.random.RandomState(seed).permutation(len(residuals))
        yield float(np.mean([rmse_of(fold) for fold in np.array_split(residuals[order], 5)]))


def plain_rmses() -> Iterator[float]:
    """Every car was priced by a fit that had not seen it, as the dealer's will be. This is the
    score to beat."""
    return held_out_rmses("plain")


def curved_rmses() -> Iterator[float]:
    """Set that beside the plain model's, on the same folds. The extra features help on the training
    cars, and that is no guide to what they do on others."""
    return held_out_rmses("curved")


def rmse_mistakes(model: str) -> list[Analysis]:
    def scores_the_training_cars() -> Iterator[float]:
        """That looks like the RMSE on the cars that the model was fitted to, and hers will be new
        to it. Hold out every car once, and take one RMSE of all the residuals. (An average of small
        folds' RMSEs also runs low.)"""
        yield rmse_of(seen(model))

    def averages_the_sizes() -> Iterator[float]:
        """That is the mean *size* of the misses, which you also get by averaging the RMSEs of folds
        of one car. Square all the residuals, average, and take the root last."""
        yield np.mean(np.abs(left_out(model)))

    def never_shuffles() -> Iterator[float]:
        """The table is sorted by make, so unshuffled folds hold out whole makes. That is a harder
        job than pricing more cars like these. Shuffle, or leave out one car at a time."""
        return (rmse_of(in_folds(model, k, None)) for k in [5, 10])

    def stops_at_the_mse() -> Iterator[float]:
        """That is the MSE, in squared dollars. Take its root."""
        yield np.mean(left_out(model) ** 2)

    return [scores_the_training_cars, averages_the_sizes, never_shuffles, stops_at_the_mse]


PLAIN = Number(
    "15/lab-plain",
    plain_rmses,
    rmse_mistakes("plain"),
    hints=[
        "Her cars will be new to the model. One test set of 50 cars is too much a matter of luck, "
        "so let every car have a turn.",
        "`y - cross_val_predict(LinearRegression(), X, y, cv=LeaveOneOut())` gives the residuals. "
        "Keep them: you will need them again.",
    ],
    slack=30,
)

CURVED = Number(
    "15/lab-curved",
    curved_rmses,
    rmse_mistakes("curved"),
    hints=[
        "A fair contest scores both models in the same way. You do not need the loop for this.",
        "Do as you did for the plain model, with `scaled` in place of `X`.",
    ],
    slack=30,
)


def deciding_cars() -> Iterator[str]:
    """Count it and the plain model wins; leave it out and the curved one does. Look up its row in
    `cars`. Is it a mistake in the table, or a real car that is unlike the rest?"""
    a, b = left_out("plain"), left_out("curved")
    yield from contest()[2][saving_without_each(a, b) * np.mean(a**2 - b**2) < 0]


def finds_no_such_car() -> Iterator[str]:
    """The gap may look too large for one car in 199, but these are squares. With the leave-one-out
    residuals, work out the gap without each car in turn, and watch its sign."""
    yield "none"


def blames_a_hard_car() -> Iterator[str]:
    """A car of that make is missed badly, but by both models, so it has little say in which wins.
    Look for a car on which they *differ*."""
    yield from set(contest()[2][np.argsort(np.abs(left_out("plain")))[-3:]])


def blames_the_dearest() -> Iterator[str]:
    """That make has the dearest car, which need not be the one that decides. Compare the two
    models' squared errors, car by car."""
    _, y, makes = contest()
    yield makes[y.argmax()]


DECIDING_CAR = Choice(
    "15/lab-one-car",
    deciding_cars,
    [finds_no_such_car, blames_a_hard_car, blames_the_dearest],
    hints=[
        "Exercise 4 gives the gap without each car. Do all its answers have the same sign?",
        "`argmax` or `argmin` gives the position of an odd one out. Then look up its make, with "
        '`cars.loc[position, "make"]`.',
    ],
)


def savings(residuals: Callable[[str], np.ndarray] = left_out) -> np.ndarray:
    return (residuals("plain") ** 2 - residuals("curved") ** 2) / 1e6


def resampled_means(values: np.ndarray, seed: int, resamples: int) -> np.ndarray:
    rows = np.random.default_rng(seed).integers(len(values), size=(resamples, len(values)))
    return values[rows].mean(axis=1)


def middle_95(values: np.ndarray) -> np.ndarray:
    return np.quantile(values, [0.025, 0.975])


def intervals_for_a_mean(values: np.ndarray) -> Iterator[np.ndarray]:
    """By the bootstrap, with several seeds and sizes, and by two standard errors."""
    for seed, resamples in product(range(5), [1000, 5000]):
        yield middle_95(resampled_means(values, seed, resamples))
    yield values.mean() + np.array([-2, 2]) * values.std(ddof=1) / np.sqrt(len(values))


def saving_intervals() -> Iterator[np.ndarray]:
    """It is wide because so much hangs on one car, which a resample may hold once, several times or
    not at all. For the same reason a bootstrap interval is lopsided, which an interval of two
    standard errors cannot show."""
    from scipy.stats import bootstrap

    yield from intervals_for_a_mean(savings())
    for seed in range(4):  # SciPy's own bootstrap corrects for the skew, and reaches lower
        yield np.array(bootstrap([savings()], np.mean, rng=seed).confidence_interval)


def takes_plain_from_curved() -> Iterator[np.ndarray]:
    """That is the curved model's MSE minus the plain model's. Subtract the other way round."""
    return intervals_for_a_mean(-savings())


def drops_the_awkward_car() -> Iterator[np.ndarray]:
    """That leaves out the car that decides the contest. It is a real car, and the chance of meeting
    another like it is the very doubt that the interval should show."""
    return intervals_for_a_mean(np.sort(savings())[1:])


def compares_training_errors() -> Iterator[np.ndarray]:
    """That compares the residuals on the training cars, which favour the model with more features.
    Use the leave-one-out residuals."""
    return intervals_for_a_mean(savings(seen))


def spans_single_cars() -> Iterator[np.ndarray]:
    """That holds the middle 95% of single cars' savings. The gap between two MSEs is their *mean*,
    so find how much the mean would vary."""
    yield middle_95(savings())


def ignores_the_pairing() -> Iterator[np.ndarray]:
    """That adds the doubts about the two MSEs as if they were independent. But a car that is hard
    for one model is hard for the other. Subtract car by car first."""
    variance = sum(np.var(left_out(model) ** 2 / 1e6, ddof=1) for model in ["plain", "curved"])
    yield savings().mean() + np.array([-2, 2]) * np.sqrt(variance / len(savings()))


def counts_in_squared_dollars() -> Iterator[np.ndarray]:
    """That is in squared dollars. Divide both ends by a million."""
    return (ends * 1e6 for ends in saving_intervals())


SAVING = Interval(
    "15/lab-saving",
    saving_intervals,
    [
        takes_plain_from_curved,
        drops_the_awkward_car,
        compares_training_errors,
        spans_single_cars,
        ignores_the_pairing,
        counts_in_squared_dollars,
    ],
    hints=[
        "Both models were scored on the same cars, as the penguins' two were on the same birds.",
        "Take each car's plain squared error minus its curved one, and divide by `1e6`. Bootstrap "
        "the mean of those, a few thousand times.",
    ],
    slack=0.8,
)


def verdicts() -> Iterator[str]:
    """The interval includes zero, and one car can reverse the result. You may still *choose* the
    plain model, as the simpler and the safer, but that is a judgement and not a proof."""
    for low, high in saving_intervals():
        yield "curved" if low > 0 else "plain" if high < 0 else "neither"


def trusts_the_lower_score() -> Iterator[str]:
    """It has the lower held-out MSE on these 199 cars. Would it on another 199? See which signs
    your interval allows."""
    yield "plain"


def trusts_the_curves() -> Iterator[str]:
    """It wins on the training cars, or once its worst car is left out. Almost any model can be made
    to win on such terms. What does your interval say?"""
    yield "curved"


VERDICT = Choice(
    "15/lab-verdict",
    verdicts,
    [trusts_the_lower_score, trusts_the_curves],
    hints=[
        "To be *shown* better, a model needs a lead that luck does not explain.",
        "A positive saving favours the curved model, and a negative one the plain. Which does your "
        "interval rule out?",
    ],
    options=["plain", "curved", "neither"],
)


def audit_the_model() -> tuple[float, float, float, str, tuple[float, float], str]:
    """Do not start using it next week. The 84% was scored on the cars that the model learned from,
    by a fit that had not finished: finished, it scores 86%. On cars that it has not seen, the
    finished model has an RMSE of about 3,900 dollars, against 3,600 for a plain line. That gap
    comes from one Jaguar, which it overprices by 30,000 dollars, and these cars cannot show which
    model is better in general. If you need something at once, take the plain line, which is simpler
    and made no such blunder, and have a person look at any unusual car."""
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import LeaveOneOut, cross_val_predict

    cars = helpers.load("automobile").dropna(subset=["price", "horsepower"]).reset_index(drop=True)
    sizes = ["engine_size", "curb_weight", "horsepower", "length", "width"]
    X = cars[[*sizes, "city_mpg", "highway_mpg"]].to_numpy(float)
    y = cars["price"].to_numpy(float)
    base = np.hstack([X[:, :5], 1 / X[:, 5:]])
    features = np.hstack([base, base**2])
    scaled = (features - features.min(axis=0)) / np.ptp(features, axis=0)

    best_r2 = LinearRegression().fit(scaled, y).score(scaled, y)
    print(f"Finished, the training R² is {best_r2:.4f}")

    plain = y - cross_val_predict(LinearRegression(), X, y, cv=LeaveOneOut())
    curved = y - cross_val_predict(LinearRegression(), scaled, y, cv=LeaveOneOut())
    plain_rmse, curved_rmse = np.sqrt(np.mean(plain**2)), np.sqrt(np.mean(curved**2))
    print(f"Held-out RMSE: plain {plain_rmse:,.0f}, curved {curved_rmse:,.0f} dollars")

    saved = (plain**2 - curved**2) / 1e6
    worst = saved.argmin()
    make = cars["make"].iloc[worst]
    print(f"The curved model overprices a {make} by {-curved[worst]:,.0f} dollars")
    print(f"Saving {saved.mean():.1f} million, or {np.delete(saved, worst).mean():.1f} without it")

    rng = np.random.default_rng(0)
    means = []
    for _ in range(5000):
        rows = rng.integers(0, len(saved), size=len(saved))
        means.append(saved[rows].mean())
    low, high = np.quantile(means, [0.025, 0.975])
    print(f"95% interval for the saving: {low:.1f} to {high:.1f} million")

    fig, ax = plt.subplots()
    ax.plot([0, 15_000], [0, 15_000], color="black", label="a tie")
    ax.scatter(np.abs(plain), np.abs(curved), alpha=0.6)
    ax.scatter(abs(plain[worst]), abs(curved[worst]), label=make)
    ax.set(title="The models miss by similar amounts, except on one car")
    ax.set(xlabel="Plain model's miss (dollars)", ylabel="Curved model's miss (dollars)")
    ax.legend(loc="upper left")
    plt.show()
    return best_r2, plain_rmse, curved_rmse, make, (low, high), "neither"


LAB = Lab(
    "15/lab",
    audit_the_model,
    [FINISHED, PLAIN, CURVED, DECIDING_CAR, SAVING, VERDICT],
    checklist=[
        "Advice that she can act on, with both models' held-out misses in dollars.",
        "The reason why 84% is not the figure to go by.",
        "The car that decides the contest: named, visible in your plot, and not thrown away.",
        "An interval from car-by-car differences, and no claim that either model is proved better.",
    ],
    hints=[
        "Take the audit's four questions in order. `LinearRegression` can do all the fitting.",
        "Make an array of leave-one-out residuals for each model, as we did for the penguins. "
        "Every question but the first can be answered from those two arrays.",
    ],
)

CONVERGED = Quiz(
    "15/converged",
    "A linear model's training loss has barely moved for a thousand steps. What does that show?",
    {
        "It has reached the least-squares solution.": "Our recipe gained little after step "
        "9,000, and had millions still to go. Only a comparison with the exact solution, or a fit "
        "on whitened features, can show that it has arrived.",
        "It may have arrived, or be crawling along a canyon.": "The floor of a canyon is almost "
        "level, so the loss hardly changes while the weights are still far from their final "
        "values. Correlated features make such canyons.",
        "It is stuck in the wrong dip, and needs a different start.": "A linear model's squared "
        "error is a single bowl, with no other dips to get stuck in. Another start would meet the "
        "same canyon.",
    },
    right="B",
)

ONE_CAR = Quiz(
    "15/one-car",
    "The curved model loses with the Jaguar, and wins without it. What should the report say?",
    {
        "The curved model is better, once an outlier has been removed.": "The Jaguar is not an "
        "error, and more unusual cars will come. If you may drop the row that hurts your "
        "favourite, you can make almost any model win.",
        "The plain model is better, because its MSE over all the cars is lower.": "That is true of "
        "these 199 cars. The interval for the difference includes zero, so another 199 could "
        "easily reverse it.",
        "Neither is shown to be better, and the curved one is risky.": "Give both scores and the "
        "interval, and name the car. How a model fails is often the most useful finding: here, it "
        "is extrapolation.",
    },
    right="C",
)

CHOOSING = Quiz(
    "15/choosing",
    "You try 200 models on the same folds, and report the lowest cross-validated MSE. How will the "
    "winner probably do on fresh cars from the same source?",
    {
        "Worse than you reported.": "Each score is part merit and part luck, and picking the "
        "lowest picks good luck too. The model may well be a fine one, but its score has to come "
        "from cars that did not choose it.",
        "As you reported, since every car was held out.": "Each car was held out of the *fitting*, "
        "but all of them took part in the choosing. The more models you try, the more that "
        "matters.",
        "Better, because you have searched so thoroughly.": "A thorough search may find a better "
        "model. It also finds a luckier score, and the luck will not come along to the new cars.",
    },
    right="A",
)


# Exercise 5


def strangeness(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """Leverage is a distance from the middle of the training rows that allows for how the columns
    go together. So it catches what a check of each column's range would miss, such as a very light
    car with a very large engine."""
    design = np.column_stack([np.ones(len(X_train)), X_train])
    new = np.column_stack([np.ones(len(X_new)), X_new])
    inverse = np.linalg.inv(design.T @ design)
    largest = max([x @ inverse @ x for x in design])
    return np.array([x @ inverse @ x for x in new]) / largest


def leverages(design: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.sum(rows @ np.linalg.inv(design.T @ design) * rows, axis=1)


def with_ones(X: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(X)), X])


def leaves_out_the_ones(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """Without the column of ones, you measure the distance from zero, and not from the average car.
    Add it to both tables."""
    return leverages(X_train, X_new) / leverages(X_train, X_train).max()


def returns_the_leverage(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """These are the right leverages, as yet undivided. Divide by the largest among the training
    rows: each has its own, from the same formula, and all are at most 1."""
    return leverages(with_ones(X_train), with_ones(X_new))


def divides_by_the_largest_new(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """You divided by the largest of the *new* leverages, so the alarm can never sound. Use the
    largest among the training rows."""
    found = returns_the_leverage(X_train, X_new)
    return found / found.max()


def keeps_every_pair(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """That table pairs every new row with every other. The leverages are on its diagonal, which
    `np.diag` takes out."""
    design, new = with_ones(X_train), with_ones(X_new)
    return new @ np.linalg.inv(design.T @ design) @ new.T / leverages(design, design).max()


def divides_by_the_average(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """You divided by the *average* training leverage, so many an ordinary car would sound the
    alarm. Use the largest."""
    return returns_the_leverage(X_train, X_new) / returns_the_leverage(X_train, X_train).mean()


def divides_by_the_largest_of_all(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """Your largest leverage includes the new rows, so no result can pass 1. Take it from the
    training rows alone."""
    both = returns_the_leverage(X_train, np.vstack([X_train, X_new]))
    return both[len(X_train) :] / both.max()


def inverts_the_new_rows(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """You measured the new rows against each other. To ask how unlike the *training* rows they are,
    use the training table's inverse for both."""
    return returns_the_leverage(X_new, X_new) / returns_the_leverage(X_train, X_train).max()


def trains_on_the_new_rows_too(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """Your inverse comes from the old and new rows together, so a strange row makes itself look
    familiar. Build it from the training rows alone."""
    both = np.vstack([X_train, X_new])
    return returns_the_leverage(both, X_new) / returns_the_leverage(both, X_train).max()


def scores_the_training_rows(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """These are the scores of the training rows. Keep their largest leverage, and score the rows of
    `X_new`."""
    return strangeness(X_train, X_train)


def sounds_the_alarm(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """These say only whether each ratio is above 1. Return the ratios themselves."""
    return strangeness(X_train, X_new) > 1


def ratios(case: Case, middle: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The result, with `middle(X.T @ X)` in the place of the inverse."""
    design, new = map(with_ones, case)
    matrix = middle(design.T @ design)
    return np.diag(new @ matrix @ new.T) / np.diag(design @ matrix @ design.T).max()


def never_inverts(*case: Any) -> Any:
    """You used `X.T @ X` itself, where the formula has its inverse. That is `np.linalg.inv`."""
    return ratios(case, lambda square: square)


def inverts_each_entry(*case: Any) -> Any:
    """`** -1` and `1 /` turn over each entry by itself. The inverse of a matrix is
    `np.linalg.inv`."""
    return ratios(case, np.reciprocal)


def ignores_the_combinations(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """You added up the one-predictor formula over the columns. That misses a row which is ordinary
    in each column and odd in their combination, so use the formula with the inverse."""
    u = (np.vstack([X_train, X_new]) - X_train.mean(axis=0)) / X_train.std(axis=0)
    old, new = np.split(1 + np.sum(u**2, axis=1), [len(X_train)])
    return new / old.max()


def arrivals() -> list[Case]:
    X_train, X_new = tables(10, 2)
    return [
        (np.array([[1.0], [2], [4]]), np.array([[2.0], [3], [6]])),
        (X_train - 5, X_new / 4 - 1),  # none of these is strange
        (X_train, X_new),
        tables(40, 3),
    ]


STRANGENESS = Exercise(
    "15/strangeness",
    strangeness,
    cases=arrivals,
    mistakes=[
        leaves_out_the_ones,
        returns_the_leverage,
        divides_by_the_largest_new,
        keeps_every_pair,
        divides_by_the_average,
        divides_by_the_largest_of_all,
        inverts_the_new_rows,
        trains_on_the_new_rows_too,
        scores_the_training_rows,
        sounds_the_alarm,
        never_inverts,
        inverts_each_entry,
        ignores_the_combinations,
    ],
    hints=[
        "Add a column of ones to both tables. The inverse comes from the training table alone.",
        "For one flat row `x`, the leverage is `x @ inverse @ x`. Work it out for every training "
        "row and for every new row.",
    ],
)

NOTES = Notes(
    cut="Leave exercises 1 to 3 as homework, and let the room's own reports stand in for most of "
    "*Comparing notes*. Keep the lab, and the audit of our own model: without that, the lesson "
    "commits the fault that it set out to find.",
    explorers=[
        "Collect guesses for the number of steps, then slide right. R² creeps while the weights "
        "fly apart. Ask which of these models the room would trust on an unusual car.",
        "Sweep the penalty at four knots and follow the Jaguar. Then let the room hunt for the "
        "lowest MSE, write it on the board, and compare it with the nested score that follows.",
    ],
    misconceptions=[
        "That a level-looking loss has converged.",
        "That the lower held-out score settles a comparison.",
        "That the car which decides a comparison should be deleted, or must be the one with the "
        "largest miss under both models.",
        "That the best score of a search is a fair estimate.",
    ],
    discussion=[
        "A dealer and an importer of a new brand both ask how accurate the model is. Do they get "
        "the same answer?",
        "Stopping at 10,000 steps kept the weights small. Was the unfinished fit a mistake, or a "
        "penalty that nobody chose?",
    ],
)
