"""Case study: car prices."""

from typing import Any

import numpy as np
import pandas as pd

import helpers
from helpers.key import Case, Exercise, Notes, Quiz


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
    """Words have no correlation. Pass `numeric_only=True` to `corr`."""
    return list(table.corr()[target].drop(target).abs().nlargest(k).index)


def strongest_cases() -> list[Case]:
    small = pd.DataFrame(
        {"doors": [2, 4, 2, 4], "mpg": [40, 31, 25, 12], "hp": [60, 90, 80, 150]}
    ).assign(price=[6, 9, 12, 18])
    return [
        (small, "price", 2),
        (helpers.load("penguins"), "body_mass_g", 2),
        (helpers.load("automobile"), "price", 7),
    ]


STRONGEST = Exercise(
    "15/strongest",
    strongest,
    cases=strongest_cases,
    mistakes=[keeps_the_signs, picks_the_response, puts_the_strongest_last, correlates_words],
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
    """Your step is half as long as it should be. The derivative of a square brings down a 2."""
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
    """`b` is right. For `w`, the matrix product adds over the rows, so it still has to be divided
    by their number."""
    return sums_over_the_cars(*case)[0], step(*case)[1]


def moves_one_at_a_time(*case: Any) -> Any:
    """`w` is right, but you used the new `w` to work out the step for `b`. Find both gradients
    before you move either."""
    inputs, targets, _, b, rate = case
    w, _ = step(*case)
    return w, step(inputs, targets, w, b, rate)[1]


def step_cases() -> list[Case]:
    import torch

    rng = np.random.default_rng(0)
    arrays = [([[1, 0], [0, 2], [1, 1]], [3, 1, 5], [1, 0], [0])] + [
        (rng.random((n, p)), rng.normal(5, 2, n), rng.normal(size=p), rng.normal(size=1))
        for n, p in [(6, 3), (30, 14)]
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


def divides_by_the_maximum(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """You divided by the training maximum. Divide by the range, which is the maximum minus the
    minimum."""
    seen = np.hstack([X_train, X_train**2])
    return prepare(X_train, X_new) * np.ptp(seen, axis=0) / seen.max(axis=0)


PREPARE = Exercise(
    "15/prepare",
    prepare,
    starter=scales_by_the_new_rows,
    cases=lambda: [
        (np.array([[1.0], [2], [3]]), np.array([[2.0], [5]])),
        tables(8, 2),
        tables(30, 5),
    ],
    mistakes=[
        scales_by_the_new_rows,
        pools_old_and_new,
        scales_before_squaring,
        clips,
        divides_by_the_maximum,
    ],
    hints=[
        "One argument is never used. What did the trained model learn from it, besides weights?",
        "Build the same features from `X_train`, and scale by *their* minimum and range.",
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
        "It is stuck in a local minimum, and needs a different start.": "A linear model's squared "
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
    """These are in millions, which the lesson used only for printing. Do not divide by `1e6`."""
    return saving_without_each(errors_a, errors_b) / 1e6


WITHOUT_EACH = Exercise(
    "15/without-each",
    saving_without_each,
    cases=lambda: [
        (np.array([2.0, -2, 3]), np.array([1.0, 0, -5])),
        *(tuple(np.random.default_rng(n).normal(0, 3, (2, n))) for n in [7, 40]),
    ],
    mistakes=[
        squares_the_difference,
        divides_by_n,
        subtracts_backwards,
        keeps_only_that_row,
        counts_in_millions,
    ],
    hints=[
        "A difference of two means is the mean of the differences. Start with "
        "`errors_a**2 - errors_b**2`.",
        "Loop, and average `np.delete(saved, i)`. Or subtract each entry from the total, and "
        "divide by the number that remain.",
    ],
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
    largest = np.sum(design @ inverse * design, axis=1).max()
    return np.sum(new @ inverse * new, axis=1) / largest


def leverages(design: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.sum(rows @ np.linalg.inv(design.T @ design) * rows, axis=1)


def with_ones(X: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(X)), X])


def leaves_out_the_ones(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """Without the column of ones, you measure the distance from zero, and not from the average car.
    Add it to both tables."""
    return leverages(X_train, X_new) / leverages(X_train, X_train).max()


def returns_the_leverage(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """These are the right leverages. Now divide by the largest among the training rows."""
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


STRANGENESS = Exercise(
    "15/strangeness",
    strangeness,
    cases=lambda: [
        (np.array([[1.0], [2], [3]]), np.array([[2.0], [3], [6]])),
        tables(10, 2),
        tables(40, 4),
    ],
    mistakes=[
        leaves_out_the_ones,
        returns_the_leverage,
        divides_by_the_largest_new,
        keeps_every_pair,
    ],
    hints=[
        "Add a column of ones to both tables. The inverse comes from the training table alone.",
        "For one flat row `x`, the leverage is `x @ inverse @ x`. Work it out for every training "
        "row and for every new row.",
    ],
)

NOTES = Notes(
    cut="Skip the first explorer, and leave exercises 1, 2 and 5 as homework. Keep the third "
    "audit: without it the lesson commits the fault that it set out to find.",
    explorers=[
        "Collect guesses for the number of steps, then slide right. R² creeps while the weights "
        "fly apart. Ask which of these models the room would trust on an unusual car.",
        "Sweep the penalty at four knots and follow the Jaguar. Then let the room hunt for the "
        "lowest MSE, write it on the board, and compare it with the nested score that follows.",
    ],
    misconceptions=[
        "That a level-looking loss has converged.",
        "That the lower held-out score settles a comparison.",
        "That the best score of a search is a fair estimate.",
    ],
    discussion=[
        "A dealer and an importer of a new brand both ask how accurate the model is. Do they get "
        "the same answer?",
        "Stopping at 10,000 steps kept the weights small. Was the unfinished fit a mistake, or a "
        "penalty that nobody chose?",
    ],
)
