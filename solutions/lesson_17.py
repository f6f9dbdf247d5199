"""Beyond Python: ML.NET."""

from collections.abc import Callable
from typing import Any

import numpy as np

from helpers.key import Case, Exercise, Notes, Quiz


def table(n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(n)
    X = rng.uniform(-2, 4, (n, p))
    return X, 10 + X @ np.arange(1, p + 1) + X[:, 0] ** 2 + rng.normal(size=n)


SAVED_MODEL = Quiz(
    "17/saved-model",
    "You send `salary.joblib` to a colleague who has the same libraries as you. She loads it in a "
    "new notebook. What happens?",
    {
        "It works, because the file holds the whole pipeline.": "It holds every step's learned "
        "numbers, but only the names of their classes. One of those is not in any library.",
        "It fails until she can import the class `Powers`.": "Loading looks each class up by "
        "name. Put `Powers` in a module, import it from there before you save, and send that too.",
        "It loads, but she must fit it to the ten salaries again.": "The fitted means, SDs and "
        "coefficients are all in the file. What is missing is code, not data.",
    },
    right="B",
)


# Exercise 1


def centred_powers(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """The means are learned, so they belong in `fit`, under a name that ends in an underscore. A
    row's features then never depend on which other rows came with it. `check_estimator` tests for
    just this, by transforming rows together and one at a time."""
    from sklearn.base import BaseEstimator, TransformerMixin

    class CentredPowers(TransformerMixin, BaseEstimator):
        def fit(self, X: np.ndarray, y: None = None) -> "CentredPowers":
            self.mean_ = X.mean(axis=0)
            return self

        def transform(self, X: np.ndarray) -> np.ndarray:
            centred = X - self.mean_
            return np.hstack([centred, centred**2])

    return CentredPowers().fit(X_train).transform(X_new)


def learns_in_transform(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """The new rows are being centred on their own means. Store the means in `fit`, use those in
    `transform`, and let `fit` see only the training rows."""
    from sklearn.base import BaseEstimator, TransformerMixin

    class CentredPowers(TransformerMixin, BaseEstimator):
        def fit(self, X: np.ndarray, y: None = None) -> "CentredPowers":
            return self

        def transform(self, X: np.ndarray) -> np.ndarray:
            centred = X - X.mean(axis=0)
            return np.hstack([centred, centred**2])

    return CentredPowers().fit(X_train).transform(X_new)


def learns_one_mean(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """You stored one mean for the whole table. Each column needs its own: use `axis=0`."""
    return centred_powers(np.full_like(X_train, X_train.mean()), X_new)


def does_not_centre(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """These are powers of the raw values. Subtract the training means first."""
    return np.hstack([X_new, X_new**2])


def centres_the_squares(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """You took powers first and centred afterwards. Subtract the training means, and square what is
    left."""
    return np.hstack([X_new - X_train.mean(axis=0), X_new**2 - np.mean(X_train**2, axis=0)])


def squares_the_raw_values(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """The centred columns are right, but the squares are of the raw values. Square the centred
    ones."""
    return np.hstack([X_new - X_train.mean(axis=0), X_new**2])


def centres_twice(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """You subtracted the training means and the new rows' own means too. Subtract only the
    first."""
    return centred_powers(X_train, X_new - X_new.mean(axis=0))


def standardises(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """You also divided by the training SDs, as `StandardScaler` does. This transformer only
    subtracts the means."""
    return centred_powers(X_train / X_train.std(axis=0), X_new / X_train.std(axis=0))


def transforms_the_training_rows(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """These are the features of the training rows. Keep only their means in `fit`, and let
    `transform` work on the `X` that it is given, which should be `X_new`."""
    return centred_powers(X_train, X_train)


def averages_each_row(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """The means that you stored do not line up with the columns. There should be one for each
    column, taken down the rows with `axis=0`."""
    return does_not_centre(X_train, X_new - X_train.mean(axis=1))


def forgets_to_return_self(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """`transform` is being called on `None`, which is what a method gives back when it has no
    `return`. Does `fit` still end with `return self`?"""
    fitted: Any = None
    return fitted.transform(X_new)


def never_stores_the_means(X_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """`transform` looks for `self.mean_`, and nothing has been stored there. Check that `fit` is
    called, and that it sets that very name, with `self.` in front, before it returns."""

    class CentredPowers:
        mean_: np.ndarray

    return X_new - CentredPowers().mean_


PEEKING_TRANSFORMER = Exercise(
    "17/peeking-transformer",
    centred_powers,
    starter=learns_in_transform,
    cases=lambda: [
        (np.array([[1.0], [2], [6]]), np.array([[5.0]])),
        (table(12, 2)[0], table(3, 2)[0]),
        (table(7, 3)[0] - 4, table(1, 3)[0]),
    ],
    mistakes=[
        learns_in_transform,
        learns_one_mean,
        does_not_centre,
        centres_the_squares,
        squares_the_raw_values,
        centres_twice,
        standardises,
        transforms_the_training_rows,
        averages_each_row,
        forgets_to_return_self,
        never_stores_the_means,
    ],
    hints=[
        "Which of the three rules does `transform` break? Whose mean is it taking?",
        "In `fit`, set `self.mean_ = X.mean(axis=0)`. Subtract that in `transform`.",
    ],
)

DIAGNOSIS = Quiz(
    "17/diagnosis",
    "`Sdca` missed its own training salaries by about 300 million. Before any experiment, what "
    "could you conclude from that alone?",
    {
        "It overfitted the ten rows.": "An overfitted model is very close to its training rows. "
        "This one is nowhere near them.",
        "Its penalty was too strong, and it underfitted.": "The strongest penalty only flattens "
        "the curve. It cannot lift it hundreds of times above every salary.",
        "It had not found the minimum of its loss.": "Setting every coefficient to zero would "
        "score far better, with no penalty at all. So the fault was in the solver, and no choice "
        "of degree or penalty would explain it.",
    },
    right="C",
)


# Exercise 2


def mlnet_ridge(Z: np.ndarray, y: np.ndarray, l2: float) -> np.ndarray:
    """Multiplying a loss by a constant does not move its minimum. Multiply ML.NET's by `n`: the MSE
    becomes the sum that `Ridge` uses, and the penalty's factor becomes `n * l2 / 2`. Ten rows and
    0.01 give 0.05."""
    from sklearn.linear_model import Ridge

    return Ridge(alpha=len(y) * l2 / 2).fit(Z, y).coef_


def copies_the_number(Z: np.ndarray, y: np.ndarray, l2: float) -> np.ndarray:
    """You used `l2` as `alpha`. `Ridge` adds its penalty to the *sum* of squared errors, and ML.NET
    adds half of its own to their *mean*."""
    return mlnet_ridge(Z, y, 2 * l2 / len(y))


def forgets_the_half(Z: np.ndarray, y: np.ndarray, l2: float) -> np.ndarray:
    """You allowed for the number of rows. The penalty also has a half in front of it."""
    return mlnet_ridge(Z, y, 2 * l2)


def forgets_the_rows(Z: np.ndarray, y: np.ndarray, l2: float) -> np.ndarray:
    """You allowed for the half. `Ridge` also sums the squared errors where ML.NET averages them."""
    return mlnet_ridge(Z, y, l2 / len(y))


def assumes_ten_rows(Z: np.ndarray, y: np.ndarray, l2: float) -> np.ndarray:
    """That is right for the ladder's ten rows alone. Use `len(y)` for the number of rows."""
    return mlnet_ridge(Z, y, 10 * l2 / len(y))


def doubles_the_penalty(Z: np.ndarray, y: np.ndarray, l2: float) -> np.ndarray:
    """You allowed for the number of rows, but doubled where you should halve. Multiply the whole
    loss by `n`, and see what stands before the sum of `w**2`."""
    return mlnet_ridge(Z, y, 4 * l2)


def only_doubles(Z: np.ndarray, y: np.ndarray, l2: float) -> np.ndarray:
    """Your `alpha` is twice `l2`. The half stays a half, and `Ridge` also sums the squared errors
    where ML.NET averages them."""
    return mlnet_ridge(Z, y, 4 * l2 / len(y))


def divides_by_the_rows(Z: np.ndarray, y: np.ndarray, l2: float) -> np.ndarray:
    """You divided by the number of rows. A sum of squared errors is `n` times their mean, so the
    penalty must *grow* by as much to keep up."""
    return mlnet_ridge(Z, y, l2 / len(y) ** 2)


def divides_and_forgets_the_half(Z: np.ndarray, y: np.ndarray, l2: float) -> np.ndarray:
    """Your `alpha` is `l2 / n`. A sum of squared errors is `n` times their mean, so the penalty
    must *grow* by as much. It also has a half in front of it."""
    return divides_by_the_rows(Z, y, 2 * l2)


def converts_backwards(Z: np.ndarray, y: np.ndarray, l2: float) -> np.ndarray:
    """`2 * l2 / n` is the conversion in the other direction, from `alpha` to `l2`. Turn it
    round."""
    return divides_by_the_rows(Z, y, 4 * l2)


def counts_the_columns(Z: np.ndarray, y: np.ndarray, l2: float) -> np.ndarray:
    """You multiplied by the number of columns. The MSE is a mean over the *rows*."""
    return mlnet_ridge(Z, y, l2 * Z.shape[1] / len(y))


def has_no_intercept(Z: np.ndarray, y: np.ndarray, l2: float) -> np.ndarray:
    """The penalty is right, but this model has no intercept, and `Z` need not be centred. `Ridge`
    fits an unpenalised one by default."""
    return np.linalg.solve(Z.T @ Z + returns_alpha(Z, y, l2) * np.eye(Z.shape[1]), Z.T @ y)


def penalises_the_intercept(Z: np.ndarray, y: np.ndarray, l2: float) -> np.ndarray:
    """Your penalty also shrinks the intercept, as the weight of a column of ones. Leave the
    intercept to `Ridge`, or centre `Z` and `y`."""
    return has_no_intercept(np.column_stack([np.ones(len(y)), Z]), y, l2)[1:]


def standardises_first(Z: np.ndarray, y: np.ndarray, l2: float) -> np.ndarray:
    """These weights are for standardised columns, and a penalty depends on units. Fit to `Z` as it
    comes."""
    return mlnet_ridge(Z / Z.std(axis=0), y, l2)


def returns_alpha(Z: np.ndarray, y: np.ndarray, l2: float) -> float:
    """That is the right `alpha`. Now fit `Ridge` with it, and return the weights."""
    return len(y) * l2 / 2


def returns_the_predictions(Z: np.ndarray, y: np.ndarray, l2: float) -> np.ndarray:
    """These are the right model's predictions. Return its weights, which are in `.coef_`."""
    return y.mean() + (Z - Z.mean(axis=0)) @ mlnet_ridge(Z, y, l2)


PENALTY = Exercise(
    "17/penalty",
    mlnet_ridge,
    cases=lambda: [
        (np.array([[-1.0], [0], [1]]), np.array([1.0, 2, 6]), 2.0),
        (np.array([[0.1, 3], [0.2, 1], [0.4, 2], [0.5, 5]]), np.array([9.0, 7, 2, -1]), 0.01),
        (*table(30, 3), 0.5),
    ],
    mistakes=[
        copies_the_number,
        forgets_the_half,
        forgets_the_rows,
        assumes_ten_rows,
        doubles_the_penalty,
        only_doubles,
        divides_by_the_rows,
        divides_and_forgets_the_half,
        converts_backwards,
        counts_the_columns,
        has_no_intercept,
        penalises_the_intercept,
        standardises_first,
        returns_alpha,
        returns_the_predictions,
    ],
    hints=[
        "`Ridge` minimises the sum of squared errors plus `alpha` times the sum of `w**2`.",
        "Multiply ML.NET's loss by the number of rows, and read off `alpha`.",
    ],
)


TREES = Quiz(
    "17/trees",
    "Boosted trees are trained on houses of 50 to 200 square metres, whose prices rise steadily "
    "with area. What do they predict for a house of 400?",
    {
        "The same as for one of 200.": "Every threshold lies inside the training range, so both "
        "houses answer every question alike and land in the same leaves.",
        "About twice as much as for one of 200.": "A line might. A tree has no slope to continue: "
        "each leaf predicts a constant.",
        "Zero, because no leaf covers a house of that size.": "The last leaf covers everything "
        "above its threshold, however far. FastTree's zero came from having no trees at all.",
    },
    right="A",
)


# Exercise 3


def best_split(x: np.ndarray, y: np.ndarray, rows_per_leaf: int) -> float:
    """Once the rows are sorted, a question is just a place to cut the list. A side's squared error
    about its mean is its variance times its number of rows. A full tree repeats this search for
    every predictor, and then within each side."""
    order = np.argsort(x)
    x, y = x[order], y[order]
    cuts = range(rows_per_leaf, len(y) - rows_per_leaf + 1)
    k = min(cuts, key=lambda k: k * y[:k].var() + (len(y) - k) * y[k:].var())
    return (x[k - 1] + x[k]) / 2


def squared_error(side: np.ndarray) -> float:
    return np.sum((side - side.mean()) ** 2)


def errors_by_cut(
    case: Case,
    error: Callable[[np.ndarray], float] = squared_error,
    extra: tuple[int, int] = (0, 0),
    sort: bool = True,
) -> dict[float, float]:
    """Each threshold's total error, if the left and right leaves must hold `extra` more rows."""
    x, y, rows_per_leaf = case
    if sort:
        x, y = np.sort(x), y[np.argsort(x)]
    left, right = (max(rows_per_leaf + more, 1) for more in extra)
    cuts = range(left, len(y) - right + 1)
    return {(x[k - 1] + x[k]) / 2: error(y[:k]) + error(y[k:]) for k in cuts}


def least(errors: dict[float, float]) -> float:
    return min(errors, key=errors.__getitem__)


def allows_small_leaves(x: np.ndarray, y: np.ndarray, rows_per_leaf: int) -> float:
    """That threshold leaves fewer than `rows_per_leaf` rows on one side. Skip a cut if *either*
    side is too small."""
    return best_split(x, y, 1)


def checks_only_the_left(*case: Any) -> Any:
    """That threshold leaves too few rows above it. `rows_per_leaf` holds for both sides."""
    return least(errors_by_cut(case, extra=(0, -case[2])))


def goes_one_cut_too_far(*case: Any) -> Any:
    """You try one cut too many at the top, where the right side is a row short of
    `rows_per_leaf`."""
    return least(errors_by_cut(case, extra=(0, -1)))


def misses_the_last_cut(*case: Any) -> Any:
    """You never try the last allowed cut, with exactly `rows_per_leaf` rows on the right. A `range`
    stops before its end."""
    return least(errors_by_cut(case, extra=(0, 1)))


def misses_the_first_cut(*case: Any) -> Any:
    """You never try the first allowed cut, with exactly `rows_per_leaf` rows on the left. Check
    where your counting starts."""
    return least(errors_by_cut(case, extra=(1, 0)))


def wants_a_row_more(*case: Any) -> Any:
    """You ask for *more* than `rows_per_leaf` rows on each side. Exactly that many is enough."""
    return least(errors_by_cut(case, extra=(1, 1)))


def adds_the_variances(*case: Any) -> Any:
    """You added the two sides' *mean* squared errors, so a side of one row counts as much as a side
    of twenty. Add their sums."""
    return least(errors_by_cut(case, np.var))


def adds_the_sds(*case: Any) -> Any:
    """You added the two sides' SDs, or RMSEs, which ignore how many rows each side has. Add their
    sums of squared errors."""
    return least(errors_by_cut(case, np.std))


def adds_absolute_errors(*case: Any) -> Any:
    """That threshold has the least *absolute* error. Square the misses, so that the large ones
    count for more."""
    return least(errors_by_cut(case, lambda side: np.sum(np.abs(side - side.mean()))))


def predicts_the_medians(*case: Any) -> Any:
    """Your sides predict their medians. For squared error, the best constant is the mean."""
    return least(errors_by_cut(case, lambda side: np.sum((side - np.median(side)) ** 2)))


def picks_the_worst(*case: Any) -> Any:
    """That threshold has the *largest* error. Keep the smallest."""
    return least(errors_by_cut(case, lambda side: -squared_error(side)))


def never_sorts(*case: Any) -> Any:
    """You cut the rows in the order in which they came. A threshold separates small `x` from large,
    so sort both arrays by `x` first."""
    return least(errors_by_cut(case, sort=False))


def sorts_only_x(x: np.ndarray, y: np.ndarray, rows_per_leaf: int) -> float:
    """You sorted `x` and left `y` as it was, so the rows have come apart. Put both in the order of
    `np.argsort(x)`."""
    return best_split(np.sort(x), y, rows_per_leaf)


def sorts_each_by_itself(x: np.ndarray, y: np.ndarray, rows_per_leaf: int) -> float:
    """You sorted `x` and `y` separately, so the rows have come apart. Put both in the order of
    `np.argsort(x)`."""
    return best_split(np.sort(x), np.sort(y), rows_per_leaf)


def splits_by_x_alone(x: np.ndarray, y: np.ndarray, rows_per_leaf: int) -> float:
    """You measured the spread of `x` on each side. The errors are those of predicting `y`."""
    return best_split(x, x, rows_per_leaf)


def returns_a_data_point(x: np.ndarray, y: np.ndarray, rows_per_leaf: int) -> float:
    """You found the right cut, and returned the value below it. Put the threshold halfway between
    the values on either side."""
    return x[x < best_split(x, y, rows_per_leaf)].max()


def returns_the_next_data_point(x: np.ndarray, y: np.ndarray, rows_per_leaf: int) -> float:
    """You found the right cut, and returned the value above it. Put the threshold halfway between
    the values on either side."""
    return x[x > best_split(x, y, rows_per_leaf)].min()


def returns_the_position(x: np.ndarray, y: np.ndarray, rows_per_leaf: int) -> float:
    """You found the right cut, and returned the number of rows on its left. The threshold is a
    value of `x`, halfway between the rows on either side."""
    return int(np.sum(x < best_split(x, y, rows_per_leaf)))


def returns_the_error(*case: Any) -> Any:
    """That is the least error. Return the threshold that gives it."""
    return min(errors_by_cut(case).values())


def returns_the_last_cut(*case: Any) -> Any:
    """That is always the last allowed threshold. Check that the error counts both sides, that you
    update the least error so far, and that you return the best threshold and not the loop's
    latest."""
    return max(errors_by_cut(case))


def returns_the_first_cut(*case: Any) -> Any:
    """That is always the first allowed threshold. Check that the error adds up both sides, that you
    compare cuts by it, and that `return` is outside the loop."""
    return min(errors_by_cut(case))


def splits() -> list[Case]:
    """Two plain winners, then narrow ones, where a measure that is nearly right picks another."""
    cases: list[Case] = [
        (np.array([1.0, 2, 3, 4]), np.array([1.0, 1, 2, 9]), 1),
        (np.array([4.0, 1, 6, 3, 2, 9]), np.array([2.0, 1, 3, 2, 1, 12]), 2),
    ]
    rng = np.random.default_rng(0)
    for n in np.repeat([6, 7, 9, 12], 40):
        x = rng.permutation(30)[:n] / 2 - 4
        case = (x, rng.normal(2, 5, n).round(1), int(rng.integers(1, n // 2)))
        first, second = sorted(errors_by_cut(case).values())[:2]
        if 1.005 < second / first < 1.08:
            cases.append(case)
    X, y = table(25, 1)
    return [*cases, (X[:, 0], y, 3)]


BEST_SPLIT = Exercise(
    "17/best-split",
    best_split,
    cases=splits,
    mistakes=[
        allows_small_leaves,
        checks_only_the_left,
        goes_one_cut_too_far,
        misses_the_last_cut,
        misses_the_first_cut,
        wants_a_row_more,
        adds_the_variances,
        adds_the_sds,
        adds_absolute_errors,
        predicts_the_medians,
        picks_the_worst,
        never_sorts,
        sorts_only_x,
        sorts_each_by_itself,
        splits_by_x_alone,
        returns_a_data_point,
        returns_the_next_data_point,
        returns_the_position,
        returns_the_error,
        returns_the_last_cut,
        returns_the_first_cut,
    ],
    hints=[
        "Sort both arrays with `order = np.argsort(x)`. A split is then `y[:k]` and `y[k:]`.",
        "`k` runs from `rows_per_leaf` to `len(y) - rows_per_leaf`, both included. A side's error "
        "is `np.sum((side - side.mean()) ** 2)`.",
    ],
)


# Exercise 4


def boost(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, trees: int, rate: float) -> np.ndarray:
    """Keep two running totals. The one for the training rows gives the residuals that the next tree
    must fit, and the one for the new rows is the answer. Each tree adds one step to the staircase,
    wherever the model so far is most wrong."""
    from sklearn.tree import DecisionTreeRegressor

    fitted, predictions = np.zeros(len(X)), np.zeros(len(X_new))
    for _ in range(trees):
        tree = DecisionTreeRegressor(max_depth=1).fit(X, y - fitted)
        fitted += rate * tree.predict(X)
        predictions += rate * tree.predict(X_new)
    return predictions


def refits_the_response(
    X: np.ndarray, y: np.ndarray, X_new: np.ndarray, trees: int, rate: float
) -> np.ndarray:
    """Every tree was fitted to `y`, so they are all the same tree. Fit each to what the total so
    far has missed, and check that this total grows in every round."""
    return trees * boost(X, y, X_new, 1, rate)


def ignores_the_rate(
    X: np.ndarray, y: np.ndarray, X_new: np.ndarray, trees: int, rate: float
) -> np.ndarray:
    """You added the whole of each tree. Multiply its predictions by `rate` first."""
    return boost(X, y, X_new, trees, 1)


def starts_from_the_mean(
    X: np.ndarray, y: np.ndarray, X_new: np.ndarray, trees: int, rate: float
) -> np.ndarray:
    """You started from the mean of `y`, as scikit-learn does by default. Start from zero."""
    return y.mean() + boost(X, y - y.mean(), X_new, trees, rate)


def scales_only_the_answer(
    X: np.ndarray, y: np.ndarray, X_new: np.ndarray, trees: int, rate: float
) -> np.ndarray:
    """Only your predictions for `X_new` are multiplied by `rate`. The total for the training rows
    needs it too, since the next residuals come from there."""
    return rate * boost(X, y, X_new, trees, 1)


def steps(case: Case, target: Callable[..., np.ndarray], depth: int | None = 1) -> np.ndarray:
    """What each tree adds for the new rows, if it is fitted to `target(y, the steps so far)`."""
    from sklearn.tree import DecisionTreeRegressor

    X, y, X_new, trees, rate = case
    old, new = [np.zeros(len(X))], []
    for _ in range(trees):
        tree = DecisionTreeRegressor(max_depth=depth, random_state=0).fit(X, target(y, old))
        old.append(rate * tree.predict(X))
        new.append(rate * tree.predict(X_new))
    return np.array(new)


def missed(y: np.ndarray, old: list[np.ndarray]) -> np.ndarray:
    return y - sum(old)


def remembers_one_tree(*case: Any) -> Any:
    """Your residuals are `y` minus the *last* tree alone. They should be what all the trees so far
    have missed, so add each tree to the training total."""
    return steps(case, lambda y, old: y - old[-1]).sum(axis=0)


def subtracts_the_total_again(*case: Any) -> Any:
    """You take the whole total from the *residuals* in every round, so early trees are subtracted
    many times. Take the total from `y`, or only the new tree from the residuals."""
    return steps(case, lambda y, old: y - np.cumsum(old, axis=0).sum(axis=0)).sum(axis=0)


def boosts_backwards(*case: Any) -> Any:
    """Each tree moves you further from `y`. A residual is `y` minus the total so far, and its tree
    is then added."""
    return steps(case, lambda y, old: -missed(y, old)).sum(axis=0)


def returns_the_last_tree(*case: Any) -> Any:
    """That is only what the last tree adds. The predictions for `X_new` are a running total too."""
    return steps(case, missed)[-1]


def averages_the_trees(*case: Any) -> Any:
    """You averaged the trees. Each one corrects those before it, so add them up."""
    return steps(case, missed).mean(axis=0)


def scales_only_the_training(*case: Any) -> Any:
    """Only your total for the training rows is multiplied by `rate`. The predictions for `X_new`
    need it too."""
    return boost(*case) / case[-1]


def returns_the_first_tree(*case: Any) -> Any:
    """That is what the first tree adds, and no more. Is `return` inside the loop, or does each
    round replace the total with the same tree?"""
    return steps(case, missed)[0]


def stops_a_tree_short(*case: Any) -> Any:
    """You are one tree short. Check where your loop starts and stops."""
    return steps(case, missed)[:-1].sum(axis=0)


def grows_a_tree_too_many(*case: Any) -> Any:
    """You added one tree too many. Check where your loop starts and stops."""
    X, y, X_new, trees, rate = case
    return boost(X, y, X_new, trees + 1, rate)


def grows_whole_trees(*case: Any) -> Any:
    """Your trees ask as many questions as they like, so each one memorises the rows. Set
    `max_depth=1`."""
    return steps(case, missed, depth=None).sum(axis=0)


def returns_the_training_total(*case: Any) -> Any:
    """These are the predictions for the training rows. Keep a second total for `X_new`, and return
    that."""
    X, y, _, trees, rate = case
    return boost(X, y, X, trees, rate)


def staircases() -> list[Case]:
    X, y = table(40, 2)
    return [
        (np.array([[1.0], [2], [3]]), np.array([2.0, 4, 12]), np.array([[1.0], [5]]), 2, 0.5),
        (*table(30, 1), table(5, 1)[0], 10, 0.2),
        # The new rows are training rows, since trees break ties between columns at random.
        (X, 15 - y, X[:4], 5, 0.7),
    ]


BOOST = Exercise(
    "17/boost",
    boost,
    cases=staircases,
    mistakes=[
        refits_the_response,
        ignores_the_rate,
        starts_from_the_mean,
        scales_only_the_answer,
        remembers_one_tree,
        subtracts_the_total_again,
        boosts_backwards,
        returns_the_last_tree,
        averages_the_trees,
        scales_only_the_training,
        returns_the_first_tree,
        stops_a_tree_short,
        grows_a_tree_too_many,
        grows_whole_trees,
        returns_the_training_total,
    ],
    hints=[
        "Keep two arrays that start at zero: the predictions so far for `X`, and for `X_new`.",
        "In each round, fit a tree to `y` minus the first array. Add `rate` times its predictions "
        "to both.",
    ],
)

# Exercise 5


def duality_gap(Z: np.ndarray, y: np.ndarray, a: np.ndarray, alpha: float) -> float:
    """The shares give the weights, and the weights give the residuals. The gap is zero only at the
    ridge solution, so it certifies an answer without our knowing the right one. ML.NET stops when
    the gap is a small fraction of the loss."""
    w = Z.T @ a
    residuals = y - Z @ w
    return np.sum((residuals - alpha * a) ** 2)


def sums_the_residuals(Z: np.ndarray, y: np.ndarray, a: np.ndarray, alpha: float) -> float:
    """That is the sum of squared residuals, which is not zero even at the solution. Subtract
    `alpha * a` from the residuals before squaring."""
    return duality_gap(Z, y, a, 0)


def reverses_the_residuals(Z: np.ndarray, y: np.ndarray, a: np.ndarray, alpha: float) -> float:
    """A sign is reversed. The residual is `y` minus the prediction, and the violation is the
    residual minus `alpha * a`."""
    return duality_gap(Z, y, a, -alpha)


def averages_the_violations(Z: np.ndarray, y: np.ndarray, a: np.ndarray, alpha: float) -> float:
    """You averaged over the rows. The ridge loss here is a sum, and so is its gap."""
    return duality_gap(Z, y, a, alpha) / len(y)


def squares_the_sum(*case: Any) -> Any:
    """You added the violations and then squared, which lets them cancel. Square each one first."""
    return np.sum(violations(*case)) ** 2


def violations(Z: np.ndarray, y: np.ndarray, a: np.ndarray, alpha: float) -> np.ndarray:
    """These are the right violations, one for each row. Square them, and add them up."""
    return y - Z @ (Z.T @ a) - alpha * a


def never_squares(*case: Any) -> Any:
    """You added the violations as they came, so those of opposite signs cancel. Square each one
    first."""
    return np.sum(violations(*case))


def adds_the_sizes(*case: Any) -> Any:
    """You added the sizes of the violations. The gap is the sum of their *squares*."""
    return np.sum(np.abs(violations(*case)))


def squares_each_side(Z: np.ndarray, y: np.ndarray, a: np.ndarray, alpha: float) -> float:
    """You squared the two sides and then subtracted. A violation is their difference, so subtract
    first."""
    return sums_the_residuals(Z, y, a, alpha) - np.sum((alpha * a) ** 2)


def squares_each_side_backwards(*case: Any) -> Any:
    """You subtracted the squared residuals from the squares of `alpha * a`. A violation is the
    difference between the two sides, so subtract first and then square."""
    return -squares_each_side(*case)


def puts_alpha_on_the_residuals(Z: np.ndarray, y: np.ndarray, a: np.ndarray, alpha: float) -> float:
    """`alpha` is on the wrong side. It multiplies the share, and not the residual."""
    return np.sum((alpha * violations(Z, y, a, 0) - a) ** 2)


def compares_the_predictions(Z: np.ndarray, y: np.ndarray, a: np.ndarray, alpha: float) -> float:
    """You compared `alpha * a` with the predictions. It should match the residuals, which are `y`
    minus those."""
    return duality_gap(Z, 0 * y, a, -alpha)


def divides_the_weights(Z: np.ndarray, y: np.ndarray, a: np.ndarray, alpha: float) -> float:
    """You divided the weights by `alpha`. In this lesson they are just the rows of `Z`, each times
    its share, added up."""
    return duality_gap(Z / alpha**0.5, y, a, alpha)


def multiplies_the_weights(Z: np.ndarray, y: np.ndarray, a: np.ndarray, alpha: float) -> float:
    """You multiplied the weights by `alpha`. They are just the rows of `Z`, each times its share,
    added up."""
    return duality_gap(Z * alpha**0.5, y, a, alpha)


def solves_for_the_weights(Z: np.ndarray, y: np.ndarray, a: np.ndarray, alpha: float) -> float:
    """Your residuals are those of the finished ridge fit. The gap is for the weights that these
    shares give, however far from finished they are."""
    return np.sum((y - Z @ mlnet_ridge(Z, y, 2 * alpha / len(y)) - alpha * a) ** 2)


def takes_shares_for_weights(Z: np.ndarray, y: np.ndarray, a: np.ndarray, alpha: float) -> float:
    """The shapes in one of your products do not fit. `a` has a share for each *row* of `Z`, and the
    weights need one entry for each *column*. Build the weights from the shares, and then predict
    with them."""
    return np.sum((y - Z @ a - alpha * a) ** 2)


def shares() -> list[Case]:
    X, y = table(15, 3)
    a = np.random.default_rng(0).normal(0, 0.3, 15)
    return [
        (np.array([[-1.0], [0], [1]]), np.array([-2.0, -1, 3]), np.array([0.0, -1, 1]), 2.0),
        (X - X.mean(axis=0), y - y.mean(), a, 4.0),
        (X[:, :2] - X[:, :2].mean(axis=0), y.mean() - y, 3 * a, 0.6),
    ]


DUALITY_GAP = Exercise(
    "17/duality-gap",
    duality_gap,
    cases=shares,
    mistakes=[
        sums_the_residuals,
        reverses_the_residuals,
        averages_the_violations,
        squares_the_sum,
        violations,
        never_squares,
        adds_the_sizes,
        squares_each_side,
        squares_each_side_backwards,
        puts_alpha_on_the_residuals,
        compares_the_predictions,
        divides_the_weights,
        multiplies_the_weights,
        solves_for_the_weights,
        takes_shares_for_weights,
    ],
    hints=[
        "The weights are the rows of `Z`, each multiplied by its share and added up: `Z.T @ a`.",
        "The residuals are `y - Z @ w`. Subtract `alpha * a`, square, and sum.",
    ],
)

NOTES = Notes(
    cut="Show SDCA's code without the derivation, and leave exercises 2 and 4 as homework.",
    explorers=[
        "Run the slider to 1,000 on raw powers, then tick the box and run it again. Ask whether "
        "this explains 310 million before anyone reads on: the sizes of the errors say no.",
        "Sweep the trees with ten rows in a leaf, and watch the level rise to the mean. Step down "
        "through 6 to 5, where the first split appears, then to 1. Point at level 12.",
    ],
    misconceptions=[
        "That a library's defaults suit any size of table.",
        "That an answer is right because two libraries agree on it.",
        "That a saved pipeline contains its classes' code.",
        "That trees carry a trend on beyond the data.",
    ],
    discussion=[
        "Scaling was a real fault with a convincing demonstration, and it was not the cause of the "
        "310 million. What experiment separates a possible cause from the actual one?",
        "The payroll system needs only five coefficients. Would you give it a saved pipeline or "
        "those five numbers, and how would you test either?",
    ],
)
