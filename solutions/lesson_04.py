"""Multiple regression."""

import numpy as np
import pandas as pd

from helpers.key import Case, Exercise, Notes, Quiz


def table(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Correlated predictors, and a response that depends on them all."""
    rng = np.random.default_rng(rows)
    X = rng.normal(2, 1, (rows, columns)) + rng.normal(size=(rows, 1))
    return X, 3 + X @ rng.uniform(-2, 2, columns) + rng.normal(size=rows)


def with_intercept(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(np.column_stack([np.ones(len(X)), X]), y)[0]


SMALL = np.array([[1.0, 0], [2, 1], [3, 1], [4, 3]]), np.array([6.0, 9, 10, 15])


# Exercise 1


def fit_and_predict(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """The new rows must be laid out exactly as the training rows were, column of ones included.
    Doing the same thing to both is the chore that a pipeline takes over."""
    design = np.column_stack([np.ones(len(X)), X])
    design_new = np.column_stack([np.ones(len(X_new)), X_new])
    return design_new @ np.linalg.lstsq(design, y)[0]


def has_no_intercept(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """This model has no intercept. `lstsq` fits just the columns that it is given, so add the
    column of ones yourself."""
    return X_new @ np.linalg.lstsq(X, y)[0]


def no_ones_for_new_rows(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """In `table @ coefficients`, the table comes first and needs a column for each coefficient.
    Have the new rows got their column of ones too?"""
    return X_new @ with_intercept(X, y)


def predicts_the_old_rows(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """These are the predictions for `X`. We want them for `X_new`."""
    return fit_and_predict(X, y, X)


def leaves_off_the_intercept(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """The slopes are right, but the intercept that you fitted is missing from the predictions."""
    return X_new @ with_intercept(X, y)[1:]


def keeps_all_four_results(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """NumPy was given pieces of different shapes to make into one array. Did you keep all four
    things that `lstsq` returns? The coefficients are the first, `[0]`."""
    return X_new @ np.linalg.lstsq(X, y)


LSTSQ = Exercise(
    "04/lstsq",
    fit_and_predict,
    cases=lambda: [
        (*SMALL, np.array([[0.0, 0], [5, 2]])),
        (*table(20, 4), table(3, 4)[0]),
        (*table(9, 1), table(5, 1)[0]),
    ],
    mistakes=[
        has_no_intercept,
        no_ones_for_new_rows,
        predicts_the_old_rows,
        leaves_off_the_intercept,
        keeps_all_four_results,
    ],
    hints=[
        "`np.column_stack([np.ones(len(X)), X])` puts a column of ones in front of a whole table.",
        "Build a second design matrix from `X_new`, and multiply it by the coefficients with `@`.",
    ],
)


# Exercise 2


def adjusted_slope(x: np.ndarray, other: np.ndarray, y: np.ndarray) -> float:
    """The residuals say who has more `x` than is usual for their `other`. The slope on them is
    always exactly the multiple regression's coefficient of `x`. If `other` predicts `x` well,
    little is left over, and the coefficient rests on very little: that is collinearity."""
    left_over = x - np.polyval(np.polyfit(other, x, deg=1), other)
    return np.polyfit(left_over, y, deg=1)[0]


def adjusts_nothing(x: np.ndarray, other: np.ndarray, y: np.ndarray) -> float:
    """That is the simple slope of `y` on `x`. Use the residuals in place of `x`."""
    return np.polyfit(x, y, 1)[0]


def adjusts_only_y(x: np.ndarray, other: np.ndarray, y: np.ndarray) -> float:
    """You took `other` out of `y` and left it in `x`. It is `x` that must be cleaned."""
    return np.polyfit(x, y - np.polyval(np.polyfit(other, y, 1), other), 1)[0]


def adjusts_the_other(x: np.ndarray, other: np.ndarray, y: np.ndarray) -> float:
    """That is the coefficient of `other`. `np.polyfit` takes the predictor first, and the first
    line should predict `x` from `other`."""
    return adjusted_slope(other, x, y)


def subtracts_backwards(x: np.ndarray, other: np.ndarray, y: np.ndarray) -> float:
    """The sign is reversed. A residual is the observed `x` minus its prediction."""
    return -adjusted_slope(x, other, y)


def swaps_the_first_line(x: np.ndarray, other: np.ndarray, y: np.ndarray) -> float:
    """Your first line was fitted to predict `other` from `x`. The predictor goes first:
    `np.polyfit(other, x, deg=1)`."""
    return np.polyfit(x - np.polyval(np.polyfit(x, other, 1), other), y, 1)[0]


def swaps_the_second_line(x: np.ndarray, other: np.ndarray, y: np.ndarray) -> float:
    """Your second line predicts the residuals from `y`. Turn it round: the predictor goes first."""
    return np.polyfit(y, x - np.polyval(np.polyfit(other, x, 1), other), 1)[0]


ADJUSTED_SLOPE = Exercise(
    "04/adjusted-slope",
    adjusted_slope,
    cases=lambda: [(*X.T, y) for X, y in (SMALL, table(15, 2), table(40, 2))],
    mistakes=[
        adjusts_nothing,
        adjusts_only_y,
        adjusts_the_other,
        subtracts_backwards,
        swaps_the_first_line,
        swaps_the_second_line,
    ],
    hints=[
        "`w, b = np.polyfit(other, x, deg=1)` is the line that predicts `x` from `other`.",
        "Its residuals are `x - (b + w * other)`. Use them as the predictor in a second `polyfit`.",
    ],
)

COEFFICIENT = Quiz(
    "04/coefficient",
    "In the four-predictor model, `union_yes` is 1.47 and `experience` is 0.11. Does union "
    "membership matter thirteen times as much as experience?",
    {
        "Yes: its coefficient is thirteen times as large.": "They are in different units. Measure "
        "experience in decades and its coefficient is 1.07, with no change to the model.",
        "Only if both coefficients were fitted to the same workers.": "They were, but their units "
        "differ. Ask what a realistic difference in each predictor is worth.",
        "Only if you mean a single year of experience.": "Membership goes with as much pay as 13 "
        "or 14 years of experience. A coefficient's size means nothing without its unit.",
    },
    right="C",
)


# Exercise 3


def group_gaps(groups: list[str], y: np.ndarray) -> np.ndarray:
    """With every dummy present, you could add any number to the intercept and take it off each
    coefficient without changing a prediction. Dropping the first level pins the intercept to that
    group's mean, and each coefficient becomes a gap from it."""
    from sklearn.linear_model import LinearRegression

    dummies = pd.get_dummies(groups, drop_first=True, dtype=float)
    return LinearRegression().fit(dummies, y).coef_


def keeps_every_dummy(groups: list[str], y: np.ndarray) -> np.ndarray:
    """There is still a column for every group, so none is the reference."""
    from sklearn.linear_model import LinearRegression

    dummies = pd.get_dummies(groups, dtype=float)
    return LinearRegression().fit(dummies, y).coef_


def drops_it_afterwards(groups: list[str], y: np.ndarray) -> np.ndarray:
    """You dropped the first *coefficient*, after the fit. The others are still measured from the
    middle of the groups. Drop the first *column*, before it."""
    return keeps_every_dummy(groups, y)[1:]


def drops_the_intercept(groups: list[str], y: np.ndarray) -> np.ndarray:
    """Dropping the intercept does cure the overlap, and gives each group's mean. We want the gaps
    from the first group."""
    return pd.Series(y).groupby(np.array(groups)).mean().to_numpy()


DUMMY_TRAP = Exercise(
    "04/dummy-trap",
    group_gaps,
    starter=keeps_every_dummy,
    cases=lambda: [
        (["a", "a", "b", "b"], np.array([9.0, 11, 18, 22])),
        (["south", "east", "north", "east", "south"], np.array([4.0, 7, 12, 9, 2])),
        (list("dcbaabcdd"), table(9, 1)[1]),
    ],
    mistakes=[keeps_every_dummy, drops_it_afterwards, drops_the_intercept],
    hints=[
        "Print `dummies`. What do its columns add up to in every row?",
        "`pd.get_dummies` has an argument that leaves out the first level.",
    ],
)


# Exercise 4


def two_slopes(x: np.ndarray, member: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """For non-members the last two columns are zero, so their slope is the first coefficient. For
    members the product column equals `x`, so its coefficient is added on. The `member` column
    gives each group its own intercept; this one model is the same as two separate lines."""
    from sklearn.linear_model import LinearRegression

    columns = np.column_stack([x, member, x * member])
    slope, _, extra = LinearRegression().fit(columns, y).coef_
    return slope, slope + extra


def reports_the_difference(x: np.ndarray, member: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The second number is the *difference* between the slopes. Members get the ordinary slope as
    well."""
    outside, inside = two_slopes(x, member, y)
    return outside, inside - outside


def shares_the_intercept(x: np.ndarray, member: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Keep `member` itself in the model, beside the product. Without it both lines are forced
    through one intercept, which distorts their slopes."""
    _, slope, extra = with_intercept(np.column_stack([x, x * member]), y)
    return slope, slope + extra


def grouped_points() -> list[Case]:
    X, y = table(30, 2)
    member = (X[:, 1] > 2) * 1.0
    small = np.array([1.0, 2, 1, 2]), np.array([0.0, 0, 1, 1]), np.array([1.0, 2, 7, 10])
    return [small, (X[:, 0], member, y), (X[:, 0], member, y - 3 * member * X[:, 0])]


def adds_the_gap(x: np.ndarray, member: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """You added the coefficient of `member`, which lifts the line. It is the *product's*
    coefficient that tilts it."""
    _, slope, gap, _ = with_intercept(np.column_stack([x, member, x * member]), y)
    return slope, slope + gap


INTERACTION = Exercise(
    "04/interaction",
    two_slopes,
    cases=grouped_points,
    mistakes=[reports_the_difference, shares_the_intercept, adds_the_gap],
    hints=[
        "You need three columns: `x`, `member` and their product.",
        "Write out the prediction with `member` set to 0, then to 1. What multiplies `x` in each?",
    ],
)

COLLINEAR = Quiz(
    "04/collinear",
    "You predict height from the length of the left leg and of the right leg. The coefficients "
    "come out as +9 and -7. What should you conclude?",
    {
        "Only their sum, about 2, is well determined.": "The two columns are nearly the same, so "
        "the fit can trade one coefficient against the other. Keep one leg, or average them.",
        "A long right leg makes people shorter.": "That coefficient compares people whose right "
        "legs differ while their left legs match. There are hardly any, so it is mostly noise.",
        "The model's predictions will be poor.": "For people with matching legs they will be "
        "fine: 9 - 7 is a sensible slope. Only someone with unequal legs would get a wild one.",
    },
    right="A",
)


# Exercise 5


def slopes(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Dividing each column by its standard deviation makes them all equally loud. The fitted slopes
    are then per standard deviation, so divide again to get them per original unit. A fitted
    model's `rank_` is below the number of columns when something has been ignored."""
    from sklearn.linear_model import LinearRegression

    scale = X.std(axis=0)
    return LinearRegression().fit(X / scale, y).coef_ / scale


def leaves_the_sizes(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The small column is still drowned out. Each column needs its *own* scale: `X.std(axis=0)`
    gives one for each."""
    from sklearn.linear_model import LinearRegression

    return LinearRegression().fit(X, y).coef_


def stays_scaled(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The fit is right, but these slopes are per standard deviation. Convert them back."""
    return slopes(X, y) * X.std(axis=0)


def converts_backwards(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """To go from "per standard deviation" to "per unit", divide by the standard deviation."""
    return slopes(X, y) * X.var(axis=0)


def firms() -> list[Case]:
    small = np.array([[1e7, 0], [2e7, 1], [4e7, 1], [7e7, 0]])
    X, y = table(25, 3)
    return [(small, small @ [2, 5]), (X * [1e-4, 1, 1e4], y), (X, y)]


def leaves_y_scaled(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """These slopes are still in standard deviations of `y`. Multiply by `y.std()`, or leave `y`
    alone: only the columns need rescaling."""
    return slopes(X, y) / y.std()


COLUMN_SIZES = Exercise(
    "04/column-sizes",
    slopes,
    starter=leaves_the_sizes,
    cases=firms,
    mistakes=[leaves_the_sizes, stays_scaled, converts_backwards, leaves_y_scaled],
    hints=[
        "Fit to columns of similar size. `X.std(axis=0)` is the standard deviation of each.",
        "A slope per standard deviation, divided by that standard deviation, is a slope per unit.",
    ],
)


# Exercise 6


def inflation(X: np.ndarray) -> np.ndarray:
    """A column that the others cannot predict scores 1. At 100, its coefficient swings ten times as
    widely as it would with no overlap. Looking at pairs is not enough: a column can be the sum of
    several others without being much like any one."""
    from sklearn.linear_model import LinearRegression

    factors = []
    for j in range(X.shape[1]):
        others = np.delete(X, j, axis=1)
        r2 = LinearRegression().fit(others, X[:, j]).score(others, X[:, j])
        factors.append(1 / (1 - r2))
    return np.array(factors)


def returns_r_squared(X: np.ndarray) -> np.ndarray:
    """These are the R² values. One step remains."""
    return 1 - 1 / inflation(X)


def squares_it_again(X: np.ndarray) -> np.ndarray:
    """`score` returns R², already squared. Do not square it again."""
    return 1 / (1 - returns_r_squared(X) ** 2)


def looks_at_pairs(X: np.ndarray) -> np.ndarray:
    """You compared each column with one other at a time. Predict it from all the others
    together."""
    return 1 / (1 - np.max(np.corrcoef(X.T) ** 2 - np.eye(X.shape[1]), axis=0))


def takes_the_root(X: np.ndarray) -> np.ndarray:
    """These are the square roots of the factors. Return `1 / (1 - R²)` itself."""
    return np.sqrt(inflation(X))


INFLATION = Exercise(
    "04/inflation",
    inflation,
    cases=lambda: [(SMALL[0],), (table(8, 3)[0],), (table(50, 5)[0],)],
    mistakes=[returns_r_squared, squares_it_again, looks_at_pairs, takes_the_root],
    hints=[
        "Loop over the columns. Each in turn plays the part of `y`.",
        "`np.delete(X, j, axis=1)` is `X` without column `j`, and a model's `score` is its R².",
    ],
)

CAUSE = Quiz(
    "04/cause",
    "Which evidence would best show that an extra year of school *causes* higher pay?",
    {
        "The same coefficient in a survey of a million workers.": "More rows make the association "
        "more precise. An unmeasured confounder would distort it just as much.",
        "Higher pay among people whom a lottery kept in school for longer.": "A lottery has no "
        "link with family or talent, so it balances even what nobody measured.",
        "A model with more predictors and an R² of 0.9.": "R² measures prediction. A model can "
        "predict very well from things that cause nothing.",
    },
    right="B",
)

NOTES = Notes(
    cut="Skip the interaction section and exercise 6. Keep whitening: later lessons rely on it.",
    explorers=[
        "Take a vote before each tick. End on occupation, and ask whether it belongs in the model.",
        "Step up to 0.995. Have the class read both standard deviations aloud at each stop.",
    ],
    misconceptions=[
        "That a predictor has one true coefficient, whatever else is in the model.",
        "That a larger coefficient marks a more important predictor.",
        "That holding more things fixed always gets nearer to the cause.",
    ],
    discussion=[
        "An employer says that its pay gap vanishes once job title is held fixed. What has that "
        "shown, and what has it not?",
        "Name something unmeasured that could inflate the education coefficient, and something "
        "that could shrink it.",
    ],
)
