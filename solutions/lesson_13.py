"""Diagnostics and robust fits."""

import numpy as np

from helpers.key import Case, Exercise, Notes, Quiz


def wild_points(n: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(n)
    x = rng.uniform(0, 10, n)
    return x, 30 + 2 * x + 2 * rng.standard_t(2, n)


Q_Q = Quiz(
    "13/q-q",
    "In a Q-Q plot the dots follow the diagonal, except at the right-hand end, where they curve "
    "far above it. What does that tell you?",
    {
        "The line is too low at the largest values of x.": "The Q-Q plot sorts the residuals and "
        "forgets their x. Those large misses could lie anywhere along the line.",
        "The noise grows with the fitted value.": "Perhaps, but only the residual plot can show "
        "that. A funnel usually stretches both ends of the Q-Q plot.",
        "A few rows lie unusually far above the line.": "The right-hand end holds the highest "
        "residuals, and they are higher than normal noise would give. The noise is lopsided, as "
        "prices and wages often are.",
    },
    right="C",
)


# Exercise 1


def leverages(X: np.ndarray) -> np.ndarray:
    """Start from a response of zeros, whose fitted values are all zero. Lift one row to 1 and
    refit: that row's fitted value is its leverage. Each column of `np.eye` is one such response,
    and scikit-learn fits them all at once. The table of results is known as the hat matrix."""
    from sklearn.linear_model import LinearRegression

    lifted = np.eye(len(X))
    return np.diag(LinearRegression().fit(X, lifted).predict(X))


def has_no_intercept(X: np.ndarray) -> np.ndarray:
    """These are the leverages of a model with no intercept, so they measure distance from the
    origin. Add a column of ones, or let `LinearRegression` fit the intercept."""
    return np.diag(X @ np.linalg.pinv(X))


def treats_columns_separately(X: np.ndarray) -> np.ndarray:
    """You added up the one-predictor formula over the columns, which works only if they are
    uncorrelated. A row can be ordinary in each column and odd in their combination. Use the
    definition: lift one `y`, and refit."""
    u = X - X.mean(axis=0)
    return 1 / len(X) + np.sum(u**2 / np.sum(u**2, axis=0), axis=1)


def returns_the_residuals(X: np.ndarray) -> np.ndarray:
    """That is the part of the lift that stays in the residual, `1 - h`. Leverage is the part that
    the fitted value follows."""
    return 1 - leverages(X)


def tables() -> list[Case]:
    rng = np.random.default_rng(0)
    return [
        (np.array([[1.0], [2], [3], [10]]),),
        (np.array([[1.0, 1], [2, 2], [3, 3], [4, 4], [1, 4], [3, 2]]),),
        (rng.normal(size=(12, 3)).cumsum(axis=1),),
    ]


LEVERAGES = Exercise(
    "13/leverages",
    leverages,
    cases=tables,
    mistakes=[has_no_intercept, treats_columns_separately, returns_the_residuals],
    hints=[
        "If `y` is all zeros, so are the fitted values. What happens when one entry becomes 1?",
        "For each row `i`, fit to a `y` that is 1 in row `i` and 0 elsewhere. Keep the prediction "
        "for row `i`.",
    ],
)

INFLUENCE = Quiz(
    "13/influence",
    "A new household has by far the highest income, and lies exactly on the line fitted to all the "
    "others. What are its leverage and its Cook's distance?",
    {
        "High leverage, and a distance of 0.": "Leverage depends on the income alone. But the line "
        "is the same with or without this row, so it has no influence.",
        "High leverage, and so a large distance.": "It has the power to move the line and does not "
        "use it. Cook's distance multiplies the leverage term by the squared residual, which is 0.",
        "Both are 0, because its residual is 0.": "The distance is 0, but there is no y in the "
        "formula for leverage. Change this food bill, and the line would follow.",
    },
    right="A",
)


# Exercise 2


def most_influential(x: np.ndarray, y: np.ndarray) -> tuple[int, float]:
    """Written with the plain residual, Cook's distance is `e² h / (1 - h)²` divided by a number
    that is the same for every row. That number cannot change which is largest, so we leave it
    out."""
    e = y - np.polyval(np.polyfit(x, y, deg=1), x)
    u = x - x.mean()
    h = 1 / len(x) + u**2 / np.sum(u**2)
    row = int(np.argmax(e**2 * h / (1 - h) ** 2))
    return row, np.polyfit(np.delete(x, row), np.delete(y, row), deg=1)[0]


def misses(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return y - np.polyval(np.polyfit(x, y, 1), x)


def drop_largest(score: np.ndarray, x: np.ndarray, y: np.ndarray) -> tuple[int, float]:
    row = int(np.argmax(score))
    return row, np.polyfit(np.delete(x, row), np.delete(y, row), 1)[0]


def picks_the_biggest_miss(x: np.ndarray, y: np.ndarray) -> tuple[int, float]:
    """That row has the largest residual. In the middle of the data a big miss hardly moves the
    line, so bring in the leverage too."""
    return drop_largest(np.abs(misses(x, y)), x, y)


def picks_the_farthest(x: np.ndarray, y: np.ndarray) -> tuple[int, float]:
    """That row has the most leverage, but it agrees with the others. Influence also needs a
    miss."""
    return drop_largest(np.abs(x - x.mean()), x, y)


def keeps_the_row(x: np.ndarray, y: np.ndarray) -> tuple[int, float]:
    """You found the row, but that slope still includes it. Leave it out and fit again."""
    return most_influential(x, y)[0], np.polyfit(x, y, 1)[0]


def picks_the_biggest_r(x: np.ndarray, y: np.ndarray) -> tuple[int, float]:
    """That row has the largest standardised residual. Cook's distance also multiplies its square by
    `h / (1 - h)`."""
    h = leverages(x.reshape(-1, 1))
    return drop_largest(misses(x, y) ** 2 / (1 - h), x, y)


def keeps_the_sign(x: np.ndarray, y: np.ndarray) -> tuple[int, float]:
    """You passed over a row that lies *below* the line. Square the residual, so that misses on both
    sides count."""
    h = leverages(x.reshape(-1, 1))
    return drop_largest(misses(x, y) * h / (1 - h) ** 1.5, x, y)


MOST_INFLUENTIAL = Exercise(
    "13/most-influential",
    most_influential,
    cases=lambda: [
        (np.array([1.0, 2, 3, 4, 10]), np.array([1.0, 3, 3, 4, 2])),
        (np.array([-9.0, -2, -1, 0, 1, 2, 8, 10]), np.array([-9.0, -2, -1, 7, 1, 2, 1, 7])),
        wild_points(25),
    ],
    mistakes=[
        picks_the_biggest_miss,
        picks_the_farthest,
        keeps_the_row,
        picks_the_biggest_r,
        keeps_the_sign,
    ],
    hints=[
        "Work out the residuals and leverages, and from them each row's Cook's distance.",
        "`np.argmax` gives the position of the largest, and `np.delete(x, row)` leaves it out.",
    ],
)


# Exercise 3


def slope_from_means(x: np.ndarray, means: np.ndarray, sizes: np.ndarray) -> float:
    """`np.polyfit` multiplies each residual by `w` *before* squaring it, so it wants the root of
    the sample weight: 1/SD. scikit-learn's `sample_weight` multiplies after squaring, and would
    take `sizes` as they are."""
    return np.polyfit(x, means, deg=1, w=np.sqrt(sizes))[0]


def squares_the_weights(x: np.ndarray, means: np.ndarray, sizes: np.ndarray) -> float:
    """`np.polyfit` squares `w` along with the residual, so a group of 10 is counting as 100."""
    return np.polyfit(x, means, deg=1, w=sizes)[0]


def drops_the_weights(x: np.ndarray, means: np.ndarray, sizes: np.ndarray) -> float:
    """Now a mean of one household counts as much as a mean of many. Keep the weights."""
    return np.polyfit(x, means, 1)[0]


def inverts_the_weights(x: np.ndarray, means: np.ndarray, sizes: np.ndarray) -> float:
    """You gave the most weight to the smallest groups. The mean of a large group has a *smaller*
    SD, so it deserves more."""
    return slope_from_means(x, means, 1 / sizes)


def squares_them_again(x: np.ndarray, means: np.ndarray, sizes: np.ndarray) -> float:
    """That goes the wrong way. `np.polyfit` squares `w` itself, so give it something whose square
    is `sizes`."""
    return squares_the_weights(x, means, sizes**2)


WEIGHTS = Exercise(
    "13/weights",
    slope_from_means,
    starter=squares_the_weights,
    cases=lambda: [
        (np.array([1.0, 2, 3]), np.array([2.0, 3, 8]), np.array([9, 4, 1])),
        (*wild_points(8), np.arange(1, 9) * 3),
    ],
    mistakes=[squares_the_weights, drops_the_weights, inverts_the_weights, squares_them_again],
    hints=[
        "Does `w` multiply the residual, or the squared residual?",
        "`np.polyfit` minimises the sum of `(w * e) ** 2`. You want the sum of `sizes * e**2`.",
    ],
)

WHICH_FIT = Quiz(
    "13/which-fit",
    "Most insurance claims are small, and a few genuine ones are huge. You must predict next "
    "year's total. Is a Huber fit a good choice?",
    {
        "Yes, because the huge claims are outliers and should not steer the fit.": "They are "
        "unusual, but they are real and must be paid. A fit that discounts them will budget too "
        "little.",
        "No, it will predict too little.": "With lopsided noise, a robust fit follows the typical "
        "claim, which lies below the mean. Totals need the mean: use least squares or a Gamma "
        "model.",
        "No, because a total needs the median line.": "The median line discounts the huge claims "
        "even more. As in lesson 11, it is means that add up.",
    },
    right="B",
)


# Exercise 4


def loaves(
    x: np.ndarray, demand: np.ndarray, x_new: np.ndarray, short: float, spare: float
) -> np.ndarray:
    """Demand above the line costs `short` a loaf, and demand below it costs `spare`. Divide both
    by their sum, and this is the pinball loss with `q = short / (short + spare)`. The dearer it is
    to run out, the higher the quantile."""
    from sklearn.linear_model import QuantileRegressor

    model = QuantileRegressor(quantile=short / (short + spare), alpha=0)
    return model.fit(x.reshape(-1, 1), demand).predict(x_new.reshape(-1, 1))


def swaps_the_costs(
    x: np.ndarray, demand: np.ndarray, x_new: np.ndarray, short: float, spare: float
) -> np.ndarray:
    """Your quantile is on the wrong side. When running out costs more, the baker should bake more,
    so `q` must rise with `short`."""
    return loaves(x, demand, x_new, spare, short)


def bakes_the_median(
    x: np.ndarray, demand: np.ndarray, x_new: np.ndarray, short: float, spare: float
) -> np.ndarray:
    """That is the median line, which is best only when the two costs are equal. Work out
    `quantile` from them."""
    return loaves(x, demand, x_new, 1, 1)


def keeps_the_penalty(
    x: np.ndarray, demand: np.ndarray, x_new: np.ndarray, short: float, spare: float
) -> np.ndarray:
    """The quantile is right, but the default penalty has flattened your line. Set `alpha=0`."""
    from sklearn.linear_model import QuantileRegressor

    model = QuantileRegressor(quantile=short / (short + spare))
    return model.fit(x.reshape(-1, 1), demand).predict(x_new.reshape(-1, 1))


LOAVES = Exercise(
    "13/loaves",
    loaves,
    cases=lambda: [
        (
            np.repeat([1.0, 2], 3),
            np.array([10.0, 12, 14, 20, 25, 30]),
            np.array([1.0, 3]),
            3.0,
            1.0,
        ),
        (*wild_points(31), np.array([0.0, 4, 9]), 1.0, 4.0),
        (*wild_points(23), np.array([2.5]), 5.0, 2.0),
    ],
    mistakes=[swaps_the_costs, bakes_the_median, keeps_the_penalty],
    hints=[
        "Write down the baker's loss for a day above the line and for a day below. Compare it with "
        "the pinball loss.",
        "You need `q` and `1 - q` in the same ratio as `short` and `spare`.",
    ],
)


# Exercise 5


def huber_line(x: np.ndarray, y: np.ndarray, delta: float) -> tuple[float, float]:
    """A row's pull is its weight times its residual, so these weights cap the pull at `delta`,
    just as the Huber loss does. When the line stops changing, the pulls balance. The method is
    called iteratively reweighted least squares. `np.polyfit` needs the weights' roots."""
    weights = np.ones(len(x))
    for _ in range(50):
        w, b = np.polyfit(x, y, deg=1, w=np.sqrt(weights))
        weights = delta / np.maximum(np.abs(y - (b + w * x)), delta)
    return w, b


def reweigh(
    x: np.ndarray, y: np.ndarray, delta: float, fits: int, power: float
) -> tuple[float, float]:
    weights = np.ones(len(x))
    for _ in range(fits):
        w, b = np.polyfit(x, y, 1, w=weights**power)
        weights = delta / np.maximum(np.abs(y - (b + w * x)), delta)
    return w, b


def reweighs_once(x: np.ndarray, y: np.ndarray, delta: float) -> tuple[float, float]:
    """You reweighed once, with residuals from a line that the outliers had already dragged. Work
    out new residuals and weights in every round."""
    return reweigh(x, y, delta, fits=2, power=0.5)


def forgets_the_root(x: np.ndarray, y: np.ndarray, delta: float) -> tuple[float, float]:
    """Your weights are being squared, as in exercise 3. Give `np.polyfit` their square roots."""
    return reweigh(x, y, delta, fits=50, power=1)


def never_reweighs(x: np.ndarray, y: np.ndarray, delta: float) -> tuple[float, float]:
    """That is the plain least-squares line. Do the new weights reach the next fit?"""
    return reweigh(x, y, delta, fits=1, power=0.5)


def puts_the_intercept_first(x: np.ndarray, y: np.ndarray, delta: float) -> tuple[float, float]:
    """The line is right. Return the slope first, then the intercept."""
    w, b = huber_line(x, y, delta)
    return b, w


HUBER_LINE = Exercise(
    "13/huber-line",
    huber_line,
    cases=lambda: [
        (np.array([1.0, 2, 3, 4, 5, 6]), np.array([1.0, 2, 3, 4, 20, 6]), 1.0),
        (*wild_points(30), 2.5),
    ],
    mistakes=[reweighs_once, forgets_the_root, never_reweighs, puts_the_intercept_first],
    hints=[
        "Start with every weight at 1. In a loop, fit a weighted line and find its residuals `e`.",
        "`delta / np.maximum(np.abs(e), delta)` gives both kinds of weight.",
        "Give `np.polyfit` the argument `w=np.sqrt(weights)`.",
    ],
    tolerance=1e-3,  # a general-purpose minimiser is also a right answer
)

NOTES = Notes(
    cut="Skip the simulation of weighted slopes, and leave exercises 1 and 5 as homework.",
    explorers=[
        "Hide the buttons from the room, set a fault at full strength, and let them name it. Then "
        "find the weakest strength at which they still can.",
        "Sweep `point_y` up at `point_x` 14: two lines stop moving. Then set `point_y` to 0 and "
        "slide `point_x` to the right until all three give way.",
    ],
    misconceptions=[
        "That leverage alone makes a row influential.",
        "That an influential row should be deleted.",
        "That a robust fit is always the safer one, even for totals.",
    ],
    discussion=[
        "What would you need to learn about the richest household before leaving it out? Would you "
        "have asked if it had agreed with the line?",
        "Engel's law says that richer households spend a smaller share of their income on food. "
        "Which coefficient of our line shows that?",
    ],
)
