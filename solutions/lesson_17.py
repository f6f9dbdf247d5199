"""Beyond Python: ML.NET."""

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
    """The new rows are being centred on their own means. Store the training means in `fit`, and
    use those in `transform`."""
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


PEEKING_TRANSFORMER = Exercise(
    "17/peeking-transformer",
    centred_powers,
    starter=learns_in_transform,
    cases=lambda: [
        (np.array([[1.0], [2], [3]]), np.array([[5.0]])),
        (table(12, 2)[0], table(3, 2)[0]),
    ],
    mistakes=[learns_in_transform, learns_one_mean, does_not_centre],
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


PENALTY = Exercise(
    "17/penalty",
    mlnet_ridge,
    cases=lambda: [
        (np.array([[-1.0], [0], [1]]), np.array([1.0, 2, 6]), 2.0),
        (*table(30, 3), 0.5),
    ],
    mistakes=[copies_the_number, forgets_the_half, forgets_the_rows, assumes_ten_rows],
    hints=[
        "`Ridge` minimises the sum of squared errors plus `alpha` times the sum of `w**2`.",
        "Multiply ML.NET's loss by the number of rows, and read off `alpha`.",
    ],
)


# Exercise 3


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


def shares() -> list[Case]:
    X, y = table(15, 3)
    a = np.random.default_rng(0).normal(0, 0.3, 15)
    return [
        (np.array([[-1.0], [0], [1]]), np.array([-2.0, -1, 3]), np.array([0.0, -1, 1]), 2.0),
        (X - X.mean(axis=0), y - y.mean(), a, 4.0),
    ]


def squares_the_sum(Z: np.ndarray, y: np.ndarray, a: np.ndarray, alpha: float) -> float:
    """You added the violations and then squared, which lets them cancel. Square each one first."""
    return np.sum(y - Z @ (Z.T @ a) - alpha * a) ** 2


DUALITY_GAP = Exercise(
    "17/duality-gap",
    duality_gap,
    cases=shares,
    mistakes=[sums_the_residuals, reverses_the_residuals, averages_the_violations, squares_the_sum],
    hints=[
        "The weights are the rows of `Z`, each multiplied by its share and added up: `Z.T @ a`.",
        "The residuals are `y - Z @ w`. Subtract `alpha * a`, square, and sum.",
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


# Exercise 4


def best_split(x: np.ndarray, y: np.ndarray, rows_per_leaf: int) -> float:
    """Once the rows are sorted, a question is just a place to cut the list. A side's squared error
    about its mean is its variance times its number of rows. A full tree repeats this search for
    every predictor, and then within each side."""
    order = np.argsort(x)
    x, y = x[order], y[order]
    cuts = range(rows_per_leaf, len(y) - rows_per_leaf + 1)
    k = min(cuts, key=lambda k: k * y[:k].var() + (len(y) - k) * y[k:].var())
    return (x[k - 1] + x[k]) / 2


def allows_small_leaves(x: np.ndarray, y: np.ndarray, rows_per_leaf: int) -> float:
    """That threshold leaves fewer than `rows_per_leaf` rows on one side."""
    return best_split(x, y, 1)


def adds_the_variances(x: np.ndarray, y: np.ndarray, rows_per_leaf: int) -> float:
    """You added the two sides' *mean* squared errors, so a side of one row counts as much as a side
    of twenty. Add their sums."""
    x, y = np.sort(x), y[np.argsort(x)]
    cuts = range(rows_per_leaf, len(y) - rows_per_leaf + 1)
    k = min(cuts, key=lambda k: y[:k].var() + y[k:].var())
    return (x[k - 1] + x[k]) / 2


def returns_a_data_point(x: np.ndarray, y: np.ndarray, rows_per_leaf: int) -> float:
    """You found the right cut. Put the threshold halfway between the values on either side."""
    return x[x < best_split(x, y, rows_per_leaf)].max()


def splits() -> list[Case]:
    X, y = table(25, 1)
    return [
        (np.array([1.0, 2, 3, 4]), np.array([1.0, 1, 2, 9]), 1),
        (np.array([4.0, 1, 3, 2]), np.array([9.0, 1, 2, 1]), 2),
        (np.arange(8.0), np.array([0.0, 0, 0, 0, 4, 4, 4, 9]), 1),
        (X[:, 0], y, 3),
    ]


BEST_SPLIT = Exercise(
    "17/best-split",
    best_split,
    cases=splits,
    mistakes=[allows_small_leaves, adds_the_variances, returns_a_data_point],
    hints=[
        "Sort both arrays with `order = np.argsort(x)`. A split is then `y[:k]` and `y[k:]`.",
        "`k` runs from `rows_per_leaf` to `len(y) - rows_per_leaf`, both included. A side's error "
        "is `np.sum((side - side.mean()) ** 2)`.",
    ],
)


# Exercise 5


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
    far has missed."""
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


BOOST = Exercise(
    "17/boost",
    boost,
    cases=lambda: [
        (np.array([[1.0], [2], [3]]), np.array([2.0, 4, 12]), np.array([[1.0], [5]]), 2, 0.5),
        (*table(30, 1), table(5, 1)[0], 10, 0.2),
    ],
    mistakes=[refits_the_response, ignores_the_rate, starts_from_the_mean, scales_only_the_answer],
    hints=[
        "Keep two arrays that start at zero: the predictions so far for `X`, and for `X_new`.",
        "In each round, fit a tree to `y` minus the first array. Add `rate` times its predictions "
        "to both.",
    ],
)

NOTES = Notes(
    cut="Show SDCA's code without the derivation, and leave exercises 2, 3 and 5 as homework. Keep "
    "the trees, which the capstone can use.",
    explorers=[
        "Run the slider to 1,000 on raw powers, then tick the box and run it again. Ask whether "
        "this explains 310 million before anyone reads on: the sizes of the errors say no.",
        "Sweep the trees with ten rows in a leaf, and watch the level rise to the mean. Step down "
        "through 6 to 5, where the first split appears, then to 1. Point at level 12.",
    ],
    misconceptions=[
        "That a library's defaults suit any size of table.",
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
