"""Simple regression."""

from collections.abc import Iterator

import matplotlib.pyplot as plt
import numpy as np

import helpers
from helpers.findings import Choice, Number
from helpers.key import Case, Exercise, Lab, Notes, Quiz


def points(n: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(n)
    x = rng.uniform(-3, 8, n)
    return x, 4 - 1.5 * x + rng.normal(0, 2, n)


def point_sets() -> list[Case]:
    return [(np.array([1.0, 2, 3, 6]), np.array([3.0, 2, 6, 7])), points(7), points(30)]


def predictions() -> list[Case]:
    x, y = points(25)
    return [
        (np.array([1.0, 2, 3]), np.array([2.0, 2, 5])),
        (np.array([1.0, 2, 3, 4]), np.array([2.0, 2.3, 2.7, 3])),
        (np.array([1.0, 2, 3]), np.array([3.0, 2, 1])),
        (y, 3 - 1.2 * x),
    ]


# Exercise 1


def mae(x: np.ndarray, y: np.ndarray, w: float, b: float) -> float:
    """Predict, subtract, drop the signs, average. The order matters: once the residuals have been
    averaged, misses above and below the line have already cancelled."""
    residuals = y - (b + w * x)
    return np.mean(np.abs(residuals))


def keeps_the_signs(x: np.ndarray, y: np.ndarray, w: float, b: float) -> float:
    """You averaged the residuals with their signs, so misses above and below the line cancel.
    Every least-squares line would score 0. Take the size of each one first."""
    return np.mean(y - (b + w * x))


def drops_the_sign_too_late(x: np.ndarray, y: np.ndarray, w: float, b: float) -> float:
    """You took the absolute value of the average, when the misses had already cancelled. Take it
    of each residual, then average."""
    return abs(np.mean(y - (b + w * x)))


def totals_the_misses(x: np.ndarray, y: np.ndarray, w: float, b: float) -> float:
    """That is the total of the misses, which grows with every bird that you add. We want their
    mean."""
    return np.sum(np.abs(y - (b + w * x)))


def loses_the_brackets(x: np.ndarray, y: np.ndarray, w: float, b: float) -> float:
    """The term `w * x` is being added to `y`, as it is in `y - b + w * x`. Put brackets round the
    whole prediction, `b + w * x`, and subtract that."""
    return np.mean(np.abs(y - b + w * x))


def loses_the_other_brackets(x: np.ndarray, y: np.ndarray, w: float, b: float) -> float:
    """`y - w * x + b` adds the intercept where it should subtract it. Put brackets round the whole
    prediction."""
    return np.mean(np.abs(y - w * x + b))


def squares_the_misses(x: np.ndarray, y: np.ndarray, w: float, b: float) -> float:
    """That is the mean *squared* error. To drop the signs and keep the sizes, use `np.abs`."""
    return np.mean((y - (b + w * x)) ** 2)


def roots_the_mean_square(x: np.ndarray, y: np.ndarray, w: float, b: float) -> float:
    """That is the root of the mean squared error, in which big misses count for more. Average the
    sizes of the misses as they are."""
    return squares_the_misses(x, y, w, b) ** 0.5


def takes_the_median(x: np.ndarray, y: np.ndarray, w: float, b: float) -> float:
    """That is the size of the middle miss, the median. We want the mean."""
    return np.median(np.abs(y - (b + w * x)))


def drops_the_sign_too_early(x: np.ndarray, y: np.ndarray, w: float, b: float) -> float:
    """You dropped the signs before subtracting, so the misses can still be negative and cancel.
    Subtract first."""
    return np.mean(np.abs(y) - np.abs(b + w * x))


def never_averages(x: np.ndarray, y: np.ndarray, w: float, b: float) -> np.ndarray:
    """These are the sizes of the misses, one for each point. Now average them."""
    return np.abs(y - (b + w * x))


MAE = Exercise(
    "01/mae",
    mae,
    cases=lambda: [
        (np.array([1.0, 2, 3]), np.array([4.0, 2, 7]), 2.0, 1.0),
        (*points(8), -1.0, 0.5),
        (*points(40), -1.5, 4.0),
    ],
    mistakes=[
        keeps_the_signs,
        drops_the_sign_too_late,
        totals_the_misses,
        loses_the_brackets,
        loses_the_other_brackets,
        squares_the_misses,
        roots_the_mean_square,
        takes_the_median,
        drops_the_sign_too_early,
        never_averages,
    ],
    hints=[
        "Start with the line's predictions, `b + w * x`. NumPy works them all out at once.",
        "Subtract them from `y`. `np.abs` drops the signs, and `np.mean` averages.",
    ],
)


# Exercise 2


def rmse(y: np.ndarray, y_hat: np.ndarray) -> float:
    """Read the name backwards: error, squared, mean, root. Squaring makes every miss positive and
    the big ones count for more; the root, taken last, brings back the units of `y`."""
    return np.sqrt(np.mean((y - y_hat) ** 2))


def forgets_the_root(y: np.ndarray, y_hat: np.ndarray) -> float:
    """That is the mean *squared* error. Which step brings it back to the units of `y`?"""
    return np.mean((y - y_hat) ** 2)


def roots_too_early(y: np.ndarray, y_hat: np.ndarray) -> float:
    """That is the MAE. Taking the root of each square only undoes the squaring: average the squares
    first, and take one root at the end."""
    return np.mean(np.abs(y - y_hat))


def roots_the_total(y: np.ndarray, y_hat: np.ndarray) -> float:
    """You added up the squares. Average them, or the score grows with the number of rows."""
    return np.sqrt(np.sum((y - y_hat) ** 2))


def squares_the_mean(y: np.ndarray, y_hat: np.ndarray) -> float:
    """You squared the average residual, so the misses cancelled first. Check your brackets: the
    square belongs inside the mean."""
    return abs(np.mean(y - y_hat))


def divides_after_the_root(y: np.ndarray, y_hat: np.ndarray) -> float:
    """You divided by the number of rows after taking the root. The whole mean belongs under it."""
    return roots_the_total(y, y_hat) / len(y)


def squares_with_a_caret(y: np.ndarray, y_hat: np.ndarray) -> float:
    """In Python a power is written `** 2`. The sign `^` means something else."""
    return np.sqrt(np.mean((y - y_hat) ^ 2))


def halves_the_mse(y: np.ndarray, y_hat: np.ndarray) -> float:
    """That is half the mean squared error. Python reads `** 1/2` as "to the power 1, then divide by
    2". Write `** 0.5`, or use `np.sqrt`."""
    return forgets_the_root(y, y_hat) / 2


def takes_the_sd(y: np.ndarray, y_hat: np.ndarray) -> float:
    """That is the standard deviation of the residuals. It takes their mean away first, so
    predictions that are all a tonne too heavy would score 0. Square the residuals as they are."""
    return np.std(y - y_hat)


def squares_before_subtracting(y: np.ndarray, y_hat: np.ndarray) -> float:
    """You squared `y` and `y_hat` separately. Subtract first, and square the difference."""
    return np.sqrt(np.mean(y**2 - y_hat**2))


def squares_the_prediction(y: np.ndarray, y_hat: np.ndarray) -> float:
    """`y - y_hat ** 2` squares only the prediction. Put brackets round the difference."""
    return np.sqrt(np.mean(y - y_hat**2))


def forgets_the_square(y: np.ndarray, y_hat: np.ndarray) -> float:
    """The residuals were never squared, so they cancel, and a negative mean has no root. Square
    each one before you average."""
    return np.sqrt(np.mean(y - y_hat))


def roots_the_mae(y: np.ndarray, y_hat: np.ndarray) -> float:
    """That is the root of the mean *absolute* error. The root is there to undo a square, so square
    the residuals."""
    return roots_too_early(y, y_hat) ** 0.5


def roots_each_square(y: np.ndarray, y_hat: np.ndarray) -> np.ndarray:
    """That is one number for each row. Average the squares before you take the root."""
    return np.abs(y - y_hat)


RMSE = Exercise(
    "01/rmse",
    rmse,
    cases=predictions,
    mistakes=[
        forgets_the_root,
        roots_too_early,
        roots_the_total,
        squares_the_mean,
        divides_after_the_root,
        squares_with_a_caret,
        halves_the_mse,
        takes_the_sd,
        squares_before_subtracting,
        squares_the_prediction,
        forgets_the_square,
        roots_the_mae,
        roots_each_square,
    ],
    hints=[
        "The name is the recipe, read from right to left: error, squared, mean, root.",
        "`(y - y_hat) ** 2` holds the squared errors. You need `np.mean`, then `np.sqrt`.",
    ],
)

BIG_MISSES = Quiz(
    "01/big-misses",
    "Line P misses four birds by 100 g each. Line Q hits three exactly and misses the fourth by "
    "400 g. Which line scores better?",
    {
        "They tie on MAE and on RMSE.": "They tie on MAE, at 100 g. Now square the misses: one "
        "miss of 400 g counts as much as sixteen misses of 100 g.",
        "They tie on MAE, and P wins on RMSE.": "Both have an MAE of 100 g, but the RMSE is 100 g "
        "for P and 200 g for Q. Squaring makes one big miss cost more than several small ones.",
        "Q wins on both, because it is exactly right more often.": "Neither score counts exact "
        "hits. Both look at the size of the misses, and Q's one miss is as big as all of P's.",
    },
    right="B",
)

SLOPE = Quiz(
    "01/slope",
    "The slope is about 50 g per mm. Which statement does that support?",
    {
        "If a penguin's flipper grows by 10 mm, it will gain 500 g.": "We compared different "
        "birds, and never watched one change. The slope describes a pattern among penguins, not "
        "what would happen to one of them.",
        "A penguin with a 210 mm flipper is 500 g heavier than one with a 200 mm flipper.": "Only "
        "on average. Single birds miss the line by about 400 g, so the one with the shorter "
        "flipper is quite often the heavier.",
        "Penguins with 210 mm flippers average about 500 g more than those with 200 mm.": "A "
        "regression line estimates the average response at each value of the predictor, and its "
        "slope compares those averages. Where the trend bends, the gap is only roughly that.",
    },
    right="C",
)


# Exercise 3


def slope_through_origin(x: np.ndarray, y: np.ndarray) -> float:
    """Multiplied out, the sum of squares is `w² Σx² - 2w Σxy + Σy²`, a parabola that is lowest at
    `w = Σxy / Σx²`. It is the lesson's formula without the centring, because this line pivots on
    the origin and not on the means."""
    return np.sum(x * y) / np.sum(x**2)


def centres_anyway(x: np.ndarray, y: np.ndarray) -> float:
    """That is the slope of the best line *with* an intercept. Subtracting the means pins a line to
    the average point, and this one is pinned to (0, 0)."""
    return np.polyfit(x, y, 1)[0]


def divides_the_means(x: np.ndarray, y: np.ndarray) -> float:
    """Your line goes through the origin and the average point. That is a sensible line, but not the
    one with the least squared error. Multiply out the square and find the parabola's A and B."""
    return y.mean() / x.mean()


def squares_the_sum(x: np.ndarray, y: np.ndarray) -> float:
    """You divided by the square of the sum. Square each `x` first, then add."""
    return np.sum(x * y) / np.sum(x) ** 2


def keeps_the_two(x: np.ndarray, y: np.ndarray) -> float:
    """That is twice the best slope. In `A w² - 2 B w + C`, the 2 is not part of B."""
    return 2 * slope_through_origin(x, y)


def averages_the_ratios(x: np.ndarray, y: np.ndarray) -> float:
    """You averaged each point's own slope, `y / x`, so a point with a tiny `x` can swing the answer
    wildly. Least squares listens most to the far points: multiply out the square to see how."""
    return np.mean(y / x)


def multiplies_the_sums(x: np.ndarray, y: np.ndarray) -> float:
    """You multiplied two sums. Multiply each `x` by its own `y` first, then add."""
    return x.sum() * y.sum() / np.sum(x**2)


def leaves_x_unsquared(x: np.ndarray, y: np.ndarray) -> float:
    """You divided by the sum of `x`. When you multiply out `(y - w x)²`, what goes with `w²`?"""
    return np.sum(x * y) / x.sum()


def divides_by_y_squared(x: np.ndarray, y: np.ndarray) -> float:
    """That is the slope for predicting `x` from `y`. The squares underneath should be those of the
    predictor."""
    return slope_through_origin(y, x)


def centres_only_the_top(x: np.ndarray, y: np.ndarray) -> float:
    """The top of your fraction still has a mean taken away. A line through the origin needs no
    centring anywhere."""
    return np.sum((x - x.mean()) * y) / np.sum(x**2)


def centres_only_the_bottom(x: np.ndarray, y: np.ndarray) -> float:
    """You divided by the spread of `x` about its mean, as `np.var` measures it. This line pivots on
    the origin, so square `x` as it is."""
    return np.mean(x * y) / x.var()


def never_adds_up(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """That is a slope for each point, and we want one for them all. Add up the top and the bottom
    of the fraction before you divide."""
    return y / x


THROUGH_ORIGIN = Exercise(
    "01/through-origin",
    slope_through_origin,
    cases=point_sets,
    mistakes=[
        centres_anyway,
        divides_the_means,
        squares_the_sum,
        keeps_the_two,
        averages_the_ratios,
        multiplies_the_sums,
        leaves_x_unsquared,
        divides_by_y_squared,
        centres_only_the_top,
        centres_only_the_bottom,
        never_adds_up,
    ],
    hints=[
        "Multiply out `(y - w x)²`, and collect the terms in `w²` and in `w`.",
        "You get `A w² - 2 B w + C`, where A is the sum of `x**2` and B is the sum of `x * y`.",
    ],
)


# Exercise 4


def r_squared(y: np.ndarray, y_hat: np.ndarray) -> float:
    """The fraction is the share of the baseline's squared error that is left, so one minus it is
    the share removed. A model that is worse than guessing the mean makes the fraction exceed 1:
    despite its name, R² can be negative."""
    model_mse = np.mean((y - y_hat) ** 2)
    baseline_mse = np.mean((y - y.mean()) ** 2)
    return 1 - model_mse / baseline_mse


def swaps_truth_and_prediction(y: np.ndarray, y_hat: np.ndarray) -> float:
    """`y` and `y_hat` have changed places. The baseline measures the spread of the *observed*
    values. scikit-learn's `r2_score` also takes the truth first."""
    return r_squared(y_hat, y)


def never_negative(y: np.ndarray, y_hat: np.ndarray) -> float:
    """Do not stop at 0. These predictions are worse than guessing the mean, and a negative R² is
    how you find that out."""
    return max(0, r_squared(y, y_hat))


def squares_the_correlation(y: np.ndarray, y_hat: np.ndarray) -> float:
    """That is the squared correlation. It equals R² for a least-squares line on its own training
    rows, but it would give full marks to predictions that are all a tonne too heavy."""
    return np.corrcoef(y, y_hat)[0, 1] ** 2


def reports_what_is_left(y: np.ndarray, y_hat: np.ndarray) -> float:
    """That is the share of the error that is *left*. R² is the share removed."""
    return 1 - r_squared(y, y_hat)


def compares_roots(y: np.ndarray, y_hat: np.ndarray) -> float:
    """You compared two RMSEs. R² compares the squared errors, so leave out the roots."""
    return 1 - rmse(y, y_hat) / y.std()


def divides_by_the_sd(y: np.ndarray, y_hat: np.ndarray) -> float:
    """You divided an MSE by the baseline's *RMSE*, the standard deviation. Square that first."""
    return 1 - np.mean((y - y_hat) ** 2) / y.std()


def explained_over_total(y: np.ndarray, y_hat: np.ndarray) -> float:
    """That is "explained over total" variation. It equals R² only for a least-squares fit on its
    own training rows, and it rewards any predictions that spread widely. Start from the errors, `y
    - y_hat`."""
    return np.mean((y_hat - y.mean()) ** 2) / y.var()


def compares_the_variances(y: np.ndarray, y_hat: np.ndarray) -> float:
    """You compared the variance of the predictions with that of `y`, which never asks whether they
    are close. Start from the errors, `y - y_hat`."""
    return y_hat.var() / y.var()


def centres_the_errors(y: np.ndarray, y_hat: np.ndarray) -> float:
    """You used the *variance* of the residuals, which takes their mean away and so forgives
    predictions that are all too high. Use the mean of their squares."""
    return 1 - np.var(y - y_hat) / y.var()


def guesses_the_mean_prediction(y: np.ndarray, y_hat: np.ndarray) -> float:
    """Your baseline guesses the mean of the *predictions*. It should know nothing of the model, and
    always say `y.mean()`."""
    return 1 - np.mean((y - y_hat) ** 2) / np.mean((y - y_hat.mean()) ** 2)


def divides_by_the_explained(y: np.ndarray, y_hat: np.ndarray) -> float:
    """You divided by the spread of the *predictions* about `y.mean()`. The baseline's errors are
    those of the observed values, `y - y.mean()`."""
    return 1 - np.sum((y - y_hat) ** 2) / np.sum((y_hat - y.mean()) ** 2)


def guesses_zero(y: np.ndarray, y_hat: np.ndarray) -> float:
    """Your baseline always guesses 0, which is too easy to beat. Let it guess `y.mean()`."""
    return 1 - np.mean((y - y_hat) ** 2) / np.mean(y**2)


def sum_over_mean(y: np.ndarray, y_hat: np.ndarray) -> float:
    """You divided a *sum* of squared errors by a *mean* of them. Use two sums, or two means."""
    return 1 - np.sum((y - y_hat) ** 2) / y.var()


def mean_over_sum(y: np.ndarray, y_hat: np.ndarray) -> float:
    """You divided a *mean* of squared errors by a *sum* of them. Use two sums, or two means."""
    return 1 - np.mean((y - y_hat) ** 2) / np.sum((y - y.mean()) ** 2)


def uses_the_sample_variance(y: np.ndarray, y_hat: np.ndarray) -> float:
    """Your baseline divides by `n - 1`, as `ddof=1` and pandas do, while the model's MSE divides by
    `n`. Treat them alike."""
    return 1 - np.mean((y - y_hat) ** 2) / y.var(ddof=1)


def compares_absolute_errors(y: np.ndarray, y_hat: np.ndarray) -> float:
    """You compared the sizes of the errors. R² compares their squares."""
    return 1 - np.mean(np.abs(y - y_hat)) / np.mean(np.abs(y - y.mean()))


R_SQUARED = Exercise(
    "01/r-squared",
    r_squared,
    cases=predictions,
    mistakes=[
        swaps_truth_and_prediction,
        never_negative,
        squares_the_correlation,
        reports_what_is_left,
        compares_roots,
        divides_by_the_sd,
        explained_over_total,
        compares_the_variances,
        centres_the_errors,
        guesses_the_mean_prediction,
        divides_by_the_explained,
        guesses_zero,
        sum_over_mean,
        mean_over_sum,
        uses_the_sample_variance,
        compares_absolute_errors,
    ],
    hints=[
        "You need two MSEs: one for `y_hat`, and one for a model that always says `y.mean()`.",
        "The baseline's is `np.mean((y - y.mean()) ** 2)`. Divide by it, and subtract from 1.",
    ],
)


# Exercise 5


def fit_and_predict(x: np.ndarray, y: np.ndarray, x_new: np.ndarray) -> np.ndarray:
    """A flat array could be many rows of one predictor or one row of many, and scikit-learn will
    not guess. Both `fit` and `predict` need the predictors as a column. `y` stays flat, so the
    predictions come back flat."""
    from sklearn.linear_model import LinearRegression

    model = LinearRegression().fit(x.reshape(-1, 1), y)
    return model.predict(x_new.reshape(-1, 1))


def flat_everywhere(x: np.ndarray, y: np.ndarray, x_new: np.ndarray) -> np.ndarray:
    """scikit-learn was given a flat array where it wants a table. Both `fit` and `predict` need
    their predictors as a column, of shape `(n, 1)`. `reshape` returns a new array, so pass that on:
    the old one stays flat."""
    from sklearn.linear_model import LinearRegression

    model = LinearRegression().fit(x, y)
    return model.predict(x_new)


def makes_one_row(x: np.ndarray, y: np.ndarray, x_new: np.ndarray) -> np.ndarray:
    """`fit` needs a row of predictors for each value in `y`, and the counts differ. Print the
    shapes of what you gave it. Are they `x` and `y`? And is `x` many rows of one column?
    `x.reshape(1, -1)` and `[x]` are one row of many."""
    from sklearn.linear_model import LinearRegression

    return LinearRegression().fit(x.reshape(1, -1), y).predict(x_new.reshape(1, -1))


def reshapes_y_too(x: np.ndarray, y: np.ndarray, x_new: np.ndarray) -> np.ndarray:
    """The numbers are right. Predictions come back in the shape that `y` went in, so leave `y`
    flat: only the predictors need to be a table."""
    return fit_and_predict(x, y.reshape(-1, 1), x_new)


def asks_about_one_row(x: np.ndarray, y: np.ndarray, x_new: np.ndarray) -> np.ndarray:
    """The model was fitted to one column, and `predict` was given several. `x_new.reshape(1, -1)`
    and `[x_new]` make one row of many columns, and you want many rows of one."""
    from sklearn.linear_model import LinearRegression

    return LinearRegression().fit(x.reshape(-1, 1), y).predict(x_new.reshape(1, -1))


def keeps_one_prediction(x: np.ndarray, y: np.ndarray, x_new: np.ndarray) -> float:
    """That is the prediction for the first value of `x_new`. Return them all."""
    return fit_and_predict(x, y, x_new)[0]


def predicts_the_old_points(x: np.ndarray, y: np.ndarray, x_new: np.ndarray) -> np.ndarray:
    """These are the predictions for `x`. We want them for `x_new`."""
    return fit_and_predict(x, y, x)


FIT_AND_PREDICT = Exercise(
    "01/fit-and-predict",
    fit_and_predict,
    starter=flat_everywhere,
    cases=lambda: [
        (np.array([1.0, 2, 3]), np.array([2.0, 4, 6]), np.array([4.0, 10])),
        (*points(20), np.array([-1.0, 0, 2.5])),
        (*points(6), np.array([7.0])),
    ],
    mistakes=[
        flat_everywhere,
        makes_one_row,
        reshapes_y_too,
        asks_about_one_row,
        keeps_one_prediction,
        predicts_the_old_points,
    ],
    hints=[
        'The error says "Expected 2D array". Which of the three arrays hold predictors?',
        "`x.reshape(-1, 1)` turns a flat array into a column. `x_new` needs the same.",
    ],
)

RESIDUAL_PLOT = Quiz(
    "01/residual-plot",
    "A line has an R² of 0.95. Its residuals are positive at both ends of the plot and negative "
    "all through the middle. What do you conclude?",
    {
        "The data bend, and a curve would predict better.": "Residuals that you can predict from "
        "the fitted value are a pattern that the model has missed, however high its R².",
        "The line is fine: only 5% of the squared error is left.": "R² says how much error is "
        "left, not whether it has a pattern. This line is too low at both ends, and will probably "
        "be worse beyond them.",
        "The slope is wrong, and refitting would mend it.": "A wrong slope leaves residuals that "
        "rise or fall from left to right. No tilt can raise both ends at once.",
    },
    right="A",
)


# Exercise 6


def leave_one_out(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each point gets a line of its own, which it had no say in. These residuals are never smaller
    in size than the ordinary ones, and they are much larger for a point with leverage. Their RMSE
    is a test score that does not depend on a lucky split."""
    from sklearn.linear_model import LinearRegression

    X = x.reshape(-1, 1)
    residuals = np.zeros(len(x))
    for i in range(len(x)):
        others = np.arange(len(x)) != i
        model = LinearRegression().fit(X[others], y[others])
        residuals[i] = y[i] - model.predict(X[[i]])[0]
    return residuals


def leaves_nothing_out(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """These are the ordinary residuals: each point helped to fit the line that it is measured from.
    Fit a new line inside the loop, without that point."""
    return y - fit_and_predict(x, y, x)


def returns_the_predictions(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """These are the right predictions for the left-out points. Now turn them into residuals."""
    return y - leave_one_out(x, y)


def subtracts_backwards(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The signs are reversed. A residual is the observed value minus the prediction."""
    return -leave_one_out(x, y)


def leaves_out_by_value(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Two points here share an `x`, and you left both out at once. Pick the point to leave out by
    its position, not by its value."""
    return y - np.concatenate([fit_and_predict(x[x != v], y[x != v], np.array([v])) for v in x])


def collects_arrays(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The numbers are right, but each is in an array of its own. `predict` returns an array even
    for one row, and `[0]` takes the number out."""
    return leave_one_out(x, y).reshape(-1, 1)


def lines_without(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The slopes, then the intercepts, of the lines that each leave out one point."""
    return np.transpose([np.polyfit(np.delete(x, i), np.delete(y, i), 1) for i in range(len(x))])


def swaps_slope_and_intercept(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The slope and the intercept have changed places. `np.polyfit` returns the slope first."""
    b, w = lines_without(x, y)
    return y - (b + w * x)


def subtracts_one_term(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The term `w * x[i]` is being added to `y[i]`. Put brackets round the whole prediction."""
    w, b = lines_without(x, y)
    return y - b + w * x


def scores_the_others(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """These are the residuals of the points that each line was fitted to. We want one number from
    each line: its miss on the point that was left out."""
    w, b = lines_without(x, y)
    return np.array([np.delete(y - (b[i] + w[i] * x), i) for i in range(len(x))])


def stops_after_one_point(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """That is the first point's residual alone. Is the `return` inside the loop?"""
    return leave_one_out(x, y)[:1]


def keeps_the_last_point(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """That is the last point's residual alone. Start a list above the loop, and add to it on every
    turn."""
    return leave_one_out(x, y)[-1:]


def misses_the_last_point(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The last point never had its turn. `range(len(x))` already stops at the last position."""
    return leave_one_out(x, y)[:-1]


def stores_integers(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Your residuals lose their fractions when the data are integers. `np.zeros_like` and `.copy()`
    keep an array's type, while `np.zeros(len(y))` always holds floats."""
    return leave_one_out(x, y).astype(y.dtype)


LEAVE_ONE_OUT = Exercise(
    "01/leave-one-out",
    leave_one_out,
    cases=lambda: [
        *point_sets(),
        (np.array([1.0, 2, 2, 4, 5]), np.array([1.0, 4, 2, 4, 7])),
        (np.array([3, 1, 3, 6, 2]), np.array([5, 1, 5, 8, 4])),
    ],
    mistakes=[
        leaves_nothing_out,
        returns_the_predictions,
        subtracts_backwards,
        leaves_out_by_value,
        collects_arrays,
        swaps_slope_and_intercept,
        subtracts_one_term,
        scores_the_others,
        stops_after_one_point,
        keeps_the_last_point,
        misses_the_last_point,
        stores_integers,
    ],
    hints=[
        "Loop over `i in range(len(x))`, and fit a new line each time round.",
        "`np.delete(x, i)` is `x` without point `i`. Do the same for `y`.",
        "With that line's `w` and `b`, the residual is `y[i] - (b + w * x[i])`. Collect them.",
    ],
)

# Lab

CHIRPS = 80


def crickets(species: str = "") -> tuple[np.ndarray, np.ndarray]:
    """The rates and temperatures of every cricket, or of one species."""
    table = helpers.load("crickets")
    rows = table[table["species"].str.endswith(species)]
    return rows["rate"].to_numpy(), rows["temp"].to_numpy()


def line_at(at: float | np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.polyval(np.polyfit(x, y, 1), at)


def splits(x: np.ndarray, y: np.ndarray) -> Iterator[list[np.ndarray]]:
    from sklearn.model_selection import train_test_split

    return (train_test_split(x, y, test_size=0.25, random_state=seed) for seed in range(50))


def readings(rate: np.ndarray, temp: np.ndarray) -> Iterator[float]:
    """From the line, from the line of rate on temperature read backwards, and from fewer rows."""
    yield line_at(CHIRPS, rate, temp).item()
    w, b = np.polyfit(temp, rate, 1)
    yield (CHIRPS - b) / w
    for x_train, _, y_train, _ in splits(rate, temp):
        yield line_at(CHIRPS, x_train, y_train).item()


def nearest(rate: np.ndarray, temp: np.ndarray) -> Iterator[np.ndarray]:
    """The temperatures of the rows near her count, in windows of several widths."""
    return (temp[np.abs(rate - CHIRPS) <= width] for width in [3, 4, 5])


def temperatures() -> Iterator[float]:
    """She knows the chirps and wants the temperature, so the chirps are the predictor, although
    it is the warmth that causes them."""
    rate, temp = crickets()
    yield from readings(rate, temp)
    yield from (near.mean() for near in nearest(rate, temp))


def predicts_the_chirps() -> Iterator[float]:
    """That is how fast a cricket would chirp at 80 °C. The predictor is what she can measure, and
    the response is what she wants to know."""
    for species in ["", "niveus"]:
        rate, temp = crickets(species)
        yield line_at(CHIRPS, temp, rate).item()


def ignores_the_chirps() -> Iterator[float]:
    """That is about the average temperature in the table: the baseline, which you could give her
    without listening. Use her count."""
    yield crickets()[1].mean()


def hears_one_species() -> Iterator[float]:
    """That is about what the three crickets nearest to 80 say, or a line for their species alone.
    Hers may be of the other species. Let more of the table have a say."""
    rate, temp = crickets()
    yield temp[np.abs(rate - CHIRPS) <= 2].mean()
    yield line_at(CHIRPS, *crickets("exclamationis")).item()


def drops_the_intercept() -> Iterator[float]:
    """That is the slope times 80. A prediction needs the intercept too."""
    yield np.polyfit(*crickets(), 1)[0] * CHIRPS


TEMPERATURE = Number(
    "01/lab-temperature",
    temperatures,
    [predicts_the_chirps, ignores_the_chirps, hears_one_species, drops_the_intercept],
    hints=[
        "Which column will she know, and which does she want? The first is `x`, the second `y`.",
        "Fit a line with `LinearRegression`, then give `predict` a table of one row: `[[80]]`.",
    ],
    slack=0.3,
)


def misses() -> Iterator[float]:
    """An RMSE or an MAE will do, on all the rows or on some that you held out. With 31 rows, a
    test set is so small that its score depends a good deal on the split."""
    rate, temp = crickets()
    for x_train, x_test, y_train, y_test in [[rate, rate, temp, temp], *splits(rate, temp)]:
        residuals = y_test - line_at(x_test, x_train, y_train)
        yield np.mean(np.abs(residuals))
        yield np.sqrt(np.mean(residuals**2))
    yield from (near.std() for near in nearest(rate, temp))


def misses_in_chirps() -> Iterator[float]:
    """That is a miss in chirps a minute, from the line that predicts the chirps. She wants to know
    by how many degrees she may be out."""
    rate, temp = crickets()
    residuals = rate - line_at(temp, temp, rate)
    yield np.std(residuals)
    yield np.mean(np.abs(residuals))


def scores_the_baseline() -> Iterator[float]:
    """That is the spread of the temperatures themselves: how far out she would be with no cricket.
    Measure the spread of the *residuals*."""
    temp = crickets()[1]
    yield np.std(temp)
    yield np.std(temp, ddof=1)


def lets_the_misses_cancel() -> Iterator[float]:
    """A least-squares line's residuals always average zero. Drop their signs, or square them,
    before you average."""
    rate, temp = crickets()
    yield np.mean(temp - line_at(rate, rate, temp))


MISS = Number(
    "01/lab-miss",
    misses,
    [misses_in_chirps, scores_the_baseline, lets_the_misses_cancel],
    hints=[
        "Of the lesson's scores, two are in the units of the response.",
        "Predict for the rows of the table, and take the RMSE of those predictions.",
    ],
    slack=0.1,
)


def sees_two_groups() -> Iterator[str]:
    """In the middle of the plot, where her count falls, one species lies above the line and the
    other below. It takes colour to see that clearly."""
    yield "two groups"


def sees_a_cloud() -> Iterator[str]:
    """In one colour they can pass for a cloud. But look between 22 and 26 °C, where they keep
    away from zero. Colour them by the column that you have not used."""
    yield "cloud"


def sees_a_bend() -> Iterator[str]:
    """In a bend, the residuals at any one fitted value are mostly on one side. Here the same
    fitted value has some well above zero and some well below. What else differs between those?"""
    yield "bend"


def sees_an_outlier() -> Iterator[str]:
    """An outlier stands far from all the rest, and the largest residual here has close company.
    Look at the pattern of all 31."""
    yield "outlier"


RESIDUALS = Choice(
    "01/lab-residuals",
    sees_two_groups,
    [sees_a_cloud, sees_a_bend, sees_an_outlier],
    hints=[
        "Plot the residuals against the fitted values, with a level line at zero.",
        'Call `ax.scatter` once for each species, in a loop over `crickets.groupby("species")`.',
    ],
    options=["cloud", "bend", "two groups", "outlier"],
)


def temperatures_by_niveus() -> Iterator[float]:
    """At any temperature this species chirps more slowly than the other, so the same count means
    a warmer night."""
    yield from readings(*crickets("niveus"))
    yield from (near.mean() for near in nearest(*crickets("niveus")))


def keeps_both_species() -> Iterator[float]:
    """That is the answer from both species together. Did that line run above this species, or
    below it? Give it a line of its own."""
    yield line_at(CHIRPS, *crickets()).item()


def lifts_the_shared_line() -> Iterator[float]:
    """That is about what the line for both species gives, lifted by this one's average residual.
    But mixing the species flattened its slope too. Give this one a line of its own."""
    rate, temp = crickets("niveus")
    lift = np.mean(temp - line_at(rate, *crickets()))
    yield line_at(CHIRPS, *crickets()).item() + lift


def averages_the_species() -> Iterator[float]:
    """That is the average temperature for this species, whatever its rate. Use her count too."""
    yield crickets("niveus")[1].mean()


def takes_the_other_species() -> Iterator[float]:
    """That is the line for *O. exclamationis*. Keep the rows of the other species."""
    yield line_at(CHIRPS, *crickets("exclamationis")).item()


NIVEUS = Number(
    "01/lab-niveus",
    temperatures_by_niveus,
    [
        keeps_both_species,
        lifts_the_shared_line,
        averages_the_species,
        takes_the_other_species,
        predicts_the_chirps,
    ],
    hints=[
        "Only some of the rows are about her cricket.",
        '`crickets[crickets["species"] == "O. niveus"]` keeps them. Fit a line to those alone.',
    ],
    slack=0.3,
)


def listen_to_crickets() -> tuple[float, float, str, float]:
    """At 80 chirps a minute it is about 25 °C, give or take 1. But the misses are not luck: the
    line runs between two species, too cool for one and too warm for the other. If yours is
    *O. niveus*, say 27 °C, give or take half a degree. These crickets were recorded between 17 and
    30 °C, so do not trust either line on a cold night."""
    from sklearn.linear_model import LinearRegression
    from sklearn.metrics import root_mean_squared_error

    crickets = helpers.load("crickets")
    X, y = crickets[["rate"]].to_numpy(), crickets["temp"].to_numpy()
    line = LinearRegression().fit(X, y)
    crickets = crickets.assign(fitted=line.predict(X))
    both, miss = line.predict([[80]])[0], root_mean_squared_error(y, crickets["fitted"])
    print(f"Both species: {both:.1f} °C at 80 chirps, RMSE {miss:.2f} °C")

    own = {}
    fig, (left, right) = plt.subplots(1, 2)
    for species, rows in crickets.groupby("species"):
        X, y = rows[["rate"]].to_numpy(), rows["temp"].to_numpy()
        own_line = LinearRegression().fit(X, y)
        own[species] = own_line.predict([[80]])[0]
        own_miss = root_mean_squared_error(y, own_line.predict(X))
        print(f"{species}: {own[species]:.1f} °C, RMSE {own_miss:.2f} °C")
        left.scatter(rows["rate"], y, label=species)
        left.plot(rows["rate"], own_line.predict(X))
        right.scatter(rows["fitted"], y - rows["fitted"])
    left.set(title="For her: a line for each species")
    left.set(xlabel="Chirps a minute", ylabel="Temperature (°C)")
    left.legend()
    right.axhline(0, color="black")
    right.set(title="For us: the misses of one line")
    right.set(xlabel="Fitted temperature (°C)", ylabel="Residual (°C)")
    plt.show()
    return both, miss, "two groups", own["O. niveus"]


LAB = Lab(
    "01/lab",
    listen_to_crickets,
    [TEMPERATURE, MISS, RESIDUALS, NIVEUS],
    checklist=[
        "A temperature with its typical miss, both in °C, and no more digits than it allows.",
        "A plot with labelled axes, in which she could see the two species for herself.",
        "A warning about when the rule fails: another species, or a night outside the data.",
    ],
    hints=[
        "Begin as the lesson did, with a scatter plot. Put what she can measure along the bottom.",
        "Then fit a line, score it, and plot its residuals. The lesson has a cell for each step.",
    ],
)

NOTES = Notes(
    cut="State the slope's formula without the parabola, and leave exercises 3 and 6 as homework.",
    explorers=[
        "Let the room call out moves. Fix the height first, then the tilt, as the derivation does. "
        "Offer a prize for beating 390 g.",
        "Take a vote, then sweep `point_y` from end to end at `point_x` 9, and again at 25. Far "
        "out, the point's own residual stays modest while the other points' grow.",
    ],
    misconceptions=[
        "That the slope says what would happen to one bird that grew.",
        "That R² cannot be negative, or that a high one means that a line is the right shape.",
        "That residuals are measured at right angles to the line.",
        "That the best line must be right at every flipper length.",
    ],
    discussion=[
        "You are dosing a medicine by predicted body mass. Would you judge the model by MAE or by "
        "RMSE?",
        "Would the line that predicts flipper length from mass be the same line, turned on its "
        "side?",
    ],
)
