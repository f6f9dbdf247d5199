"""Regularisation."""

import numpy as np
import pandas as pd

from helpers.key import Case, Exercise, Notes, Quiz


def rows(n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    """Mildly correlated columns in different units, and a response that is far from zero."""
    rng = np.random.default_rng(n)
    columns = rng.normal(size=(n, p)) + 0.4 * rng.normal(size=(n, 1))
    y = 10 + columns @ np.resize([3, -2, 0, 1, 0.3], p) + rng.normal(0, 0.5, n)
    return (columns + 2) * np.resize([1, 20, 0.1], p), y


def standardised_rows(n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = rows(n, p)
    return (X - X.mean(axis=0)) / X.std(axis=0), y


# Exercise 1


def ridge(X: np.ndarray, y: np.ndarray, strength: float) -> tuple[np.ndarray, float]:
    """Centring the columns takes the intercept out of the problem, so the penalty cannot touch it.
    Since the intercept is free, the fit passes through the means, as least squares does. The last
    case has more columns than rows, and the penalty still leaves exactly one answer."""
    n, p = X.shape
    centred = X - X.mean(axis=0)
    w = np.linalg.solve(centred.T @ centred / n + strength * np.eye(p), centred.T @ y / n)
    return w, y.mean() - X.mean(axis=0) @ w


def penalises_the_sum(X: np.ndarray, y: np.ndarray, strength: float) -> tuple[np.ndarray, float]:
    """Your penalty is `n` times too weak: you added it to the *sum* of the squared errors. Our
    objective has their mean, so divide both matrix products by `n`."""
    return ridge(X, y, strength / len(y))


def penalises_the_intercept(
    X: np.ndarray, y: np.ndarray, strength: float
) -> tuple[np.ndarray, float]:
    """Your column of ones is penalised with the rest, which drags the intercept towards zero.
    Centre the columns and leave it out, or put a 0 in its place on the diagonal."""
    design = np.column_stack([np.ones(len(y)), X])
    w, _ = never_centres(design, y, strength)
    return w[1:], w[0]


def never_centres(X: np.ndarray, y: np.ndarray, strength: float) -> tuple[np.ndarray, float]:
    """The formula holds for columns with a mean of zero. Subtract `X.mean(axis=0)` first."""
    n, p = X.shape
    w = np.linalg.solve(X.T @ X / n + strength * np.eye(p), X.T @ y / n)
    return w, y.mean() - X.mean(axis=0) @ w


def keeps_the_centred_intercept(
    X: np.ndarray, y: np.ndarray, strength: float
) -> tuple[np.ndarray, float]:
    """The slopes are right. The mean of `y` is the prediction at the *average* row, and the
    intercept is the prediction at a row of zeros. Step back from one to the other."""
    return ridge(X, y, strength)[0], y.mean()


def copies_the_formula(X: np.ndarray, y: np.ndarray, strength: float) -> tuple[np.ndarray, float]:
    """That would be right for columns with a mean of zero. Subtract `X.mean(axis=0)` before you
    solve, then choose the intercept so that the fit passes through the means."""
    return never_centres(X, y, strength)[0], y.mean()


RIDGE = Exercise(
    "08/ridge",
    ridge,
    cases=lambda: [
        (np.array([[1.0], [3]]), np.array([12.0, 16]), 1.0),
        (*rows(20, 3), 0.5),
        (*rows(5, 8), 0.1),
    ],
    mistakes=[
        penalises_the_sum,
        penalises_the_intercept,
        never_centres,
        keeps_the_centred_intercept,
        copies_the_formula,
    ],
    hints=[
        "Subtract each column's mean. The result can play the part of Z in the formula.",
        "`A` is `Z.T @ Z / n + strength * np.eye(p)`, and `c` is `Z.T @ y / n`.",
        "As in lesson 1, the fit passes through the means: `b = y.mean() - X.mean(axis=0) @ w`.",
    ],
)


# Exercise 2


def ridge_predict(X: np.ndarray, y: np.ndarray, alpha: float, X_new: np.ndarray) -> np.ndarray:
    """A standardised column is the same whatever its units were, so the fit is too. The pipeline
    learns the means and SDs from `X`, and applies those same ones to `X_new`."""
    from sklearn.linear_model import Ridge
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), Ridge(alpha=alpha)).fit(X, y).predict(X_new)


def keeps_the_units(X: np.ndarray, y: np.ndarray, alpha: float, X_new: np.ndarray) -> np.ndarray:
    """The penalty still falls on the raw coefficients, so a column of small numbers pays the most.
    Standardise before `Ridge` sees the table."""
    from sklearn.linear_model import Ridge

    return Ridge(alpha=alpha).fit(X, y).predict(X_new)


def leaves_new_rows_raw(
    X: np.ndarray, y: np.ndarray, alpha: float, X_new: np.ndarray
) -> np.ndarray:
    """You fitted to standardised rows and predicted from raw ones. `X_new` needs the same
    treatment as `X`."""
    return keeps_the_units((X - X.mean(axis=0)) / X.std(axis=0), y, alpha, X_new)


def refits_the_scaler(X: np.ndarray, y: np.ndarray, alpha: float, X_new: np.ndarray) -> np.ndarray:
    """You standardised `X_new` by its own means and SDs. Use those of `X`, or a prediction depends
    on which other rows came with it."""
    return leaves_new_rows_raw(X, y, alpha, (X_new - X_new.mean(axis=0)) / X_new.std(axis=0))


def multiplies_by_n(X: np.ndarray, y: np.ndarray, alpha: float, X_new: np.ndarray) -> np.ndarray:
    """The scaling is right, but the penalty is `n` times too strong. You were given `alpha`, not
    λ, so pass it on as it is."""
    return ridge_predict(X, y, len(y) * alpha, X_new)


def forgets_alpha(X: np.ndarray, y: np.ndarray, alpha: float, X_new: np.ndarray) -> np.ndarray:
    """The scaling is right, but `Ridge` is using its default `alpha` of 1. Pass yours on."""
    return ridge_predict(X, y, 1.0, X_new)


UNITS = Exercise(
    "08/units",
    ridge_predict,
    starter=keeps_the_units,
    cases=lambda: [
        (np.array([[0.1], [0.3]]), np.array([10.0, 30]), 2.0, np.array([[0.2], [0.5]])),
        (*rows(20, 3), 5.0, rows(4, 3)[0]),
        (*rows(6, 8), 1.0, rows(3, 8)[0]),
    ],
    mistakes=[
        keeps_the_units,
        leaves_new_rows_raw,
        refits_the_scaler,
        multiplies_by_n,
        forgets_alpha,
    ],
    hints=[
        "Both `X` and `X_new` need standardising, with the means and SDs of `X`.",
        "`make_pipeline(StandardScaler(), Ridge(alpha=alpha))` takes care of both.",
    ],
)

TWINS = Quiz(
    "08/twins",
    "Two standardised columns are identical, and the fit needs their coefficients to add up to 4. "
    "Which split does each penalty prefer?",
    {
        "Both prefer 2 and 2.": "Ridge does. But 2 + 2 and 4 + 0 have the same total size, so the "
        "lasso charges the same for them.",
        "Ridge prefers 2 and 2, and the lasso prefers 4 and 0.": "A lasso solver often returns 4 "
        "and 0, but only because it came to that column first. The charge is 4 either way.",
        "Ridge prefers 2 and 2, and the lasso does not mind.": "The squares come to 8 against 16, "
        "so ridge shares. The sizes come to 4 either way, so the lasso's choice between twins "
        "tells you nothing about them.",
    },
    right="C",
)


# Exercise 3


def shortlist(table: pd.DataFrame, y: np.ndarray, alphas: list[float], most: int) -> list[str]:
    """Go from the weakest penalty to the strongest, and stop at the first list that is short
    enough. A column is kept if its coefficient is anything but zero, whatever its sign."""
    from sklearn.linear_model import Lasso
    from sklearn.preprocessing import StandardScaler

    Z = StandardScaler().fit_transform(table)
    for alpha in sorted(alphas):
        kept = table.columns[Lasso(alpha=alpha).fit(Z, y).coef_ != 0]
        if len(kept) <= most:
            return list(kept)
    raise ValueError("Every alpha keeps too many columns. Add a larger one.")


def lasso_slopes(X: np.ndarray, y: np.ndarray, alphas: list[float]) -> list[np.ndarray]:
    from sklearn.linear_model import Lasso

    return [Lasso(alpha=alpha).fit(X, y).coef_ for alpha in alphas]


def skips_the_scaling(
    table: pd.DataFrame, y: np.ndarray, alphas: list[float], most: int
) -> list[str]:
    """You fitted the raw columns, so the lasso favoured those that hold large numbers. Standardise
    them first."""
    lists = [table.columns[w != 0] for w in lasso_slopes(table.to_numpy(), y, sorted(alphas))]
    return next((list(kept) for kept in lists if len(kept) <= most), [])


def keeps_only_positives(
    table: pd.DataFrame, y: np.ndarray, alphas: list[float], most: int
) -> list[str]:
    """You left out the columns with negative coefficients. The lasso has kept those too: test for
    `!= 0`."""
    Z = ((table - table.mean()) / table.std(ddof=0)).to_numpy()
    lists = [table.columns[w > 0] for w in lasso_slopes(Z, y, sorted(alphas))]
    return next(list(kept) for kept in lists if len(kept) <= most)


def takes_them_as_they_come(
    table: pd.DataFrame, y: np.ndarray, alphas: list[float], most: int
) -> list[str]:
    """You stopped at the first alpha that works, which need not be the smallest. Sort them,
    smallest first."""
    Z = ((table - table.mean()) / table.std(ddof=0)).to_numpy()
    lists = [table.columns[w != 0] for w in lasso_slopes(Z, y, alphas)]
    return next(list(kept) for kept in lists if len(kept) <= most)


def shortlist_cases() -> list[Case]:
    small = pd.DataFrame(
        {"tons": [1.0, 1, 1.2, 1.2], "age": [2.0, 8, 2, 8], "miles": [100.0, 900, 900, 100]}
    )
    X, y = rows(40, 5)
    table = pd.DataFrame(X, columns=list("edcba"))
    return [
        (small, np.array([9.5, 4.5, 16.5, 13.5]), [3.0, 0.1, 1.0], 2),
        (table, y, [0.01, 2.0, 0.5], 3),
        (table, y, [0.5, 2.0], 1),
    ]


SHORTLIST = Exercise(
    "08/shortlist",
    shortlist,
    cases=shortlist_cases,
    mistakes=[skips_the_scaling, keeps_only_positives, takes_them_as_they_come],
    hints=[
        "Standardise once. Then loop over `sorted(alphas)`, fitting a `Lasso` each time.",
        "`table.columns[model.coef_ != 0]` holds the names that were kept. Return them as a list "
        "as soon as there are few enough.",
    ],
)

DROPPED = Quiz(
    "08/dropped",
    "The lasso gives a car's length a coefficient of zero. What follows?",
    {
        "Length added too little to the columns that were kept.": "Weight and engine "
        "size already say much of what length would. With other cars or a weaker penalty it may "
        "come back.",
        "Long cars cost no more than short ones, on average.": "Long cars cost much more. Other "
        "columns that go with length are carrying that pattern.",
        "Among cars that are alike in every other column, length has no bearing on price.": "That "
        "would need the true coefficient to be zero. The lasso also zeroes real effects that are "
        "too small, or too entangled with others, to pay their penalty.",
    },
    right="A",
)

ONE_NUMBER = Quiz(
    "08/one-number",
    "With 100 rows and the MSE as the loss, you try `Ridge(alpha=1)`, Keras's `L2(1)` and "
    "PyTorch's `weight_decay=1`. Which shrinks the slopes most?",
    {
        "scikit-learn": "It shrinks least. Its penalty competes with the sum of 100 squared "
        "errors, so λ is only 0.01.",
        "Keras": "λ is 1 in Keras, 0.5 in PyTorch and 0.01 in scikit-learn: three different "
        "models.",
        "PyTorch": "A weight decay of 1 is the gradient of half the sum of squares, so λ is 0.5.",
        "They all shrink alike.": "The same number means a different λ in each library. Work it "
        "out from the table.",
    },
    right="B",
)


# Exercise 4


def torch_ridge(Z: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    """`alpha` is `n` times λ and the weight decay is twice λ, so the decay is `2 * alpha / n`. The
    bias goes in a group with no decay. The lesson's standardised response would have hidden that
    second fault, because its intercept is zero anyway."""
    import torch

    inputs = torch.tensor(Z, dtype=torch.float32)
    targets = torch.tensor(y, dtype=torch.float32).reshape(-1, 1)
    model = torch.nn.Linear(Z.shape[1], 1)
    slopes = {"params": [model.weight], "weight_decay": 2 * alpha / len(y)}
    intercept = {"params": [model.bias], "weight_decay": 0}
    optimizer = torch.optim.SGD([slopes, intercept], lr=0.1)
    for _ in range(100):
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(model(inputs), targets).backward()
        optimizer.step()
    return model(inputs).detach().numpy().ravel()


def copies_the_number(Z: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    """Both faults are still there. `alpha` is not a weight decay, and `model.parameters()`
    includes the bias."""
    import torch

    inputs = torch.tensor(Z, dtype=torch.float32)
    targets = torch.tensor(y, dtype=torch.float32).reshape(-1, 1)
    model = torch.nn.Linear(Z.shape[1], 1)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, weight_decay=alpha)
    for _ in range(100):
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(model(inputs), targets).backward()
        optimizer.step()
    return model(inputs).detach().numpy().ravel()


def decays_the_bias(Z: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    """The strength is right, but the predictions are all pulled towards zero, because the bias
    decays too. Give it a group of its own."""
    return copies_the_number(Z, y, 2 * alpha / len(y))


def spares_the_bias_only(Z: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    """The bias is spared, but the slopes shrink too much. Turn `alpha` into λ, then λ into a
    weight decay."""
    return torch_ridge(Z, y, alpha * len(y) / 2)


def forgets_the_two(Z: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    """`alpha / n` is λ, which is what Keras wants. PyTorch adds its number to the gradient, and
    the gradient of a square brings a factor of 2."""
    return torch_ridge(Z, y, alpha / 2)


def forgets_the_rows(Z: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    """You have the factor of 2. But `Ridge` sums the squared errors and `mse_loss` averages them,
    so divide by the number of rows as well."""
    return torch_ridge(Z, y, alpha * len(y))


WEIGHT_DECAY = Exercise(
    "08/weight-decay",
    torch_ridge,
    starter=copies_the_number,
    cases=lambda: [
        (np.array([[-1.0], [-1], [1], [1]]), np.array([7.0, 9, 11, 13]), 4.0),
        (*standardised_rows(20, 3), 5.0),
    ],
    mistakes=[
        copies_the_number,
        decays_the_bias,
        spares_the_bias_only,
        forgets_the_two,
        forgets_the_rows,
    ],
    hints=[
        "Use the table twice: from `alpha` to λ, and from λ to `weight_decay`. Then ask which "
        "parameters should decay.",
        "The decay is `2 * alpha / len(y)`. Give the optimizer two groups, one for `model.weight` "
        "and one for `model.bias`, and put the decay in the first.",
    ],
    tolerance=1e-3,
)


# Exercise 5


def elastic_net(Z: np.ndarray, t: np.ndarray, l1: float, l2: float) -> np.ndarray:
    """The squares are smooth, so their gradient joins that of the MSE. The sizes have a corner, so
    they get the soft threshold. scikit-learn's `ElasticNet` minimises the same thing with
    `alpha = l1 / 2 + l2` and `l1_ratio = l1 / (2 * alpha)`."""
    w, rate = np.zeros(Z.shape[1]), 0.1
    for _ in range(500):
        gradient = 2 * Z.T @ (Z @ w - t) / len(t) + 2 * l2 * w
        w = w - rate * gradient
        w = np.sign(w) * np.maximum(np.abs(w) - rate * l1, 0)
    return w


def thresholds_by_the_strength(Z: np.ndarray, t: np.ndarray, l1: float, l2: float) -> np.ndarray:
    """You moved each coefficient by the whole of `l1`. The threshold is part of a step, so it is
    `rate * l1`."""
    return elastic_net(Z, t, l1 / 0.1, l2)


def halves_the_ridge_part(Z: np.ndarray, t: np.ndarray, l1: float, l2: float) -> np.ndarray:
    """Your penalty on the squares is half as strong as it should be. The gradient of `l2 * w**2`
    is `2 * l2 * w`."""
    return elastic_net(Z, t, l1, l2 / 2)


def doubles_the_lasso_part(Z: np.ndarray, t: np.ndarray, l1: float, l2: float) -> np.ndarray:
    """Your penalty on the sizes is twice as strong as it should be. If you left the 2s out of the
    gradient, you halved the rest of the objective, so `l1` must be halved too."""
    return elastic_net(Z, t, 2 * l1, l2)


def steps_over_the_corner(Z: np.ndarray, t: np.ndarray, l1: float, l2: float) -> np.ndarray:
    """Coefficients that should be zero are hopping from side to side. Leave `l1` out of the
    gradient, and apply the soft threshold after each step."""
    w = np.zeros(Z.shape[1])
    for _ in range(500):
        w = w - 0.1 * (2 * Z.T @ (Z @ w - t) / len(t) + 2 * l2 * w + l1 * np.sign(w))
    return w


def elastic_cases() -> list[Case]:
    square = np.array([[-1.0, -1], [-1, 1], [1, -1], [1, 1]])
    larger = [(standardised_rows(30, 5), 0.8, 0.3), (standardised_rows(50, 4), 0.3, 0.0)]
    return [
        (square, square @ [3, 0.17], 1.0, 0.25),
        *((Z, y - y.mean(), l1, l2) for (Z, y), l1, l2 in larger),
    ]


ELASTIC_NET = Exercise(
    "08/elastic-net",
    elastic_net,
    cases=elastic_cases,
    mistakes=[
        thresholds_by_the_strength,
        halves_the_ridge_part,
        doubles_the_lasso_part,
        steps_over_the_corner,
    ],
    hints=[
        "Each round has two moves: a step down the gradient of the smooth terms, then the soft "
        "threshold for the term with a corner.",
        "The smooth terms' gradient is `2 * Z.T @ (Z @ w - t) / len(t) + 2 * l2 * w`.",
        "After the step, `w = np.sign(w) * np.maximum(np.abs(w) - rate * l1, 0)`.",
    ],
    tolerance=2e-3,
)

NOTES = Notes(
    cut="Skip early stopping. Run the lasso's three fits without reading the code, and leave "
    "exercises 3 and 5 as homework.",
    explorers=[
        "Ask where the curves will end up, then go straight to the largest penalty. Come back one "
        "notch at a time, and let the room say when to stop.",
        "Shrink the budget slowly and read out both values of w₂. The lasso's reaches zero at 1.4 "
        "and stays there, while ridge's never does.",
    ],
    misconceptions=[
        "That one penalty number means the same in every library.",
        "That a zero from the lasso shows a predictor to be irrelevant.",
        "That units cannot matter, because they did not for least squares.",
    ],
    discussion=[
        "Each measurement of a car costs money to take. Does that change which penalty you choose?",
        "Ridge's coefficients are biased on purpose. When would that stop you from using it?",
    ],
)
