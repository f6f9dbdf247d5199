"""Choosing a model."""

import numpy as np

from helpers.key import Case, Exercise, Notes, Quiz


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
    """You chose by the training error, which always favours the highest degree."""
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


THREE_SETS = Exercise(
    "06/three-sets",
    choose_and_score,
    starter=tunes_on_test,
    cases=lambda: [
        (
            (np.array([0.0, 2, 4]), np.array([0.0, 5, 4])),
            (np.array([1.0, 3]), np.array([2.0, 3])),
            (np.array([1.0, 3]), np.array([4.0, 5])),
            [1, 2],
        ),
        (wavy_points(15, 1), wavy_points(8, 2), wavy_points(8, 3), [1, 2, 3, 4, 5]),
        (wavy_points(25, 4), wavy_points(10, 5), wavy_points(10, 6), [2, 4, 6]),
    ],
    mistakes=[
        tunes_on_test,
        reports_validation,
        tunes_on_training,
        refits_first,
        keeps_the_lowest_test_score,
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
        y_hat[held] = Polynomial.fit(x[~held], y[~held], degree)(x[held])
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


OUT_OF_FOLD = Exercise(
    "06/out-of-fold",
    out_of_fold,
    cases=lambda: [
        (np.array([1.0, 2, 3, 4]), np.array([1.0, 4, 5, 6]), np.array([0, 1, 0, 1]), 1),
        (*wavy_points(14, 1), np.arange(14) % 3, 2),
        (*wavy_points(30, 2), np.random.default_rng(0).permutation(30) % 5, 3),
    ],
    mistakes=[holds_nothing_out, fits_the_fold, joins_fold_by_fold, skips_the_last_fold],
    hints=[
        "Loop over `np.unique(fold)`. `held = fold == number` marks that fold's rows.",
        "Fit to `x[~held]` and `y[~held]`, and store the predictions with `y_hat[held] = ...`.",
    ],
)


# Exercise 3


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
    """Each fold still gets an R² of its own, and one row has no spread to divide by. Ask the folds
    for their squared errors, and work out R² once."""
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import LeaveOneOut, cross_val_score

    return cross_val_score(LinearRegression(), X, y, cv=LeaveOneOut(), scoring="r2").mean()


def keeps_the_minus(X: np.ndarray, y: np.ndarray) -> float:
    """An R² above 1 means a negative MSE. `neg_mean_squared_error` is the error with its sign
    reversed, so reverse it again."""
    return 2 - leave_one_out_r2(X, y)


def scores_the_training_rows(X: np.ndarray, y: np.ndarray) -> float:
    """That is the training R². Each row must be predicted by a model fitted without it."""
    from sklearn.linear_model import LinearRegression

    return LinearRegression().fit(X, y).score(X, y)


def stops_at_the_mse(X: np.ndarray, y: np.ndarray) -> float:
    """That is the leave-one-out MSE. Now compare it with the baseline's, `y.var()`."""
    return (1 - leave_one_out_r2(X, y)) * y.var()


def tables() -> list[Case]:
    X = np.random.default_rng(0).normal(size=(8, 3))
    return [
        (np.array([[1.0], [2], [3], [4]]), np.array([2.0, 3, 7, 8])),
        (X[:, :2], X @ [3, -2, 1]),
    ]


def has_no_intercept(X: np.ndarray, y: np.ndarray) -> float:
    """That is the score of a model with no intercept. `lstsq` and the lesson's short cut both need
    a design matrix, so put a column of ones beside `X`."""
    q = np.linalg.qr(X).Q
    left_out = (y - q @ (q.T @ y)) / (1 - np.sum(q**2, axis=1))
    return 1 - np.mean(left_out**2) / y.var()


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
    ],
    hints=[
        "In a fold of one row, guessing the fold's mean is never wrong. What does R² divide by?",
        'Use `scoring="neg_mean_squared_error"`, and mind the sign. The baseline\'s MSE is '
        "`y.var()`.",
    ],
)


# Exercise 4


def one_standard_error(errors: np.ndarray) -> int:
    """Only the winner's standard error matters: it sets one bar, and we take the first degree to
    get under it. The folds share most of their training rows, so this standard error is itself only
    a rough guide."""
    means = errors.mean(axis=1)
    best = means.argmin()
    bar = means[best] + errors[best].std(ddof=1) / np.sqrt(errors.shape[1])
    return int(np.flatnonzero(means <= bar)[0]) + 1


def first_within(errors: np.ndarray, margin: float | np.ndarray) -> int:
    means = errors.mean(axis=1)
    return int(np.argmax(means <= means.min() + margin)) + 1


def best_row(errors: np.ndarray) -> np.ndarray:
    return errors[errors.mean(axis=1).argmin()]


def takes_the_lowest(errors: np.ndarray) -> int:
    """That degree has the lowest mean error. Is a simpler one within a standard error of it?"""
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


ONE_STANDARD_ERROR = Exercise(
    "06/one-standard-error",
    one_standard_error,
    cases=lambda: [
        (np.array([[9.0, 11], [5, 6], [4, 6]]),),
        (np.array([[2.0, 20, 8], [7, 7, 5.5], [6, 6, 6.3], [3, 5, 7], [6, 7, 8]]),),
        (np.array([[9.0, 8, 9, 8], [7, 6, 7, 8], [2, 3, 2, 3], [3, 4, 3, 5]]),),
        (np.array([[5.0, 4, 3, 5, 4], [2, 6, 3, 5, 4]]),),
    ],
    mistakes=[takes_the_lowest, returns_the_row, uses_the_sd, uses_each_rows_own, forgets_ddof],
    hints=[
        "Find the row with the lowest mean. Its standard error comes from that row alone.",
        "The bar is that mean plus `row.std(ddof=1) / np.sqrt(len(row))`.",
        "`np.flatnonzero(means <= bar)` lists the positions that get under it. You want the first.",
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


# Exercise 5


def expected_mse(x: np.ndarray, true_y: np.ndarray, noise_sd: float, degree: int) -> float:
    """What the polynomial misses with no noise at all is its bias. Each of its `degree + 1`
    coefficients adds `σ² / n` of variance, and the new row brings `σ²` of its own. More rows shrink
    only the middle term, so the more you have, the more coefficients you can afford."""
    from numpy.polynomial import Polynomial

    average_fit = Polynomial.fit(x, true_y, degree)(x)
    bias_squared = np.mean((average_fit - true_y) ** 2)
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
    ],
    hints=[
        "There are three terms. For the squared bias, fit the polynomial to `true_y` and take the "
        "MSE of that fit.",
        "The variance is the number of coefficients times `noise_sd**2 / len(x)`. The third term "
        "is `noise_sd**2`.",
    ],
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


def splits(n: int) -> list[tuple[np.ndarray, np.ndarray]]:
    from sklearn.model_selection import KFold

    return list(KFold(3, shuffle=True, random_state=0).split(np.arange(n)))


def fold_errors(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> np.ndarray:
    def mse(degree: int, rest: np.ndarray, held: np.ndarray) -> float:
        return np.mean((y[held] - np.polyval(np.polyfit(x[rest], y[rest], degree), x[held])) ** 2)

    return np.array([[mse(degree, *split) for split in splits(len(x))] for degree in degrees])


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
    outer, chosen = fold_errors(x, y, degrees), []
    for number, (rest, _) in enumerate(splits(len(x))):
        spreads = [y[rest][held].var() for _, held in splits(len(rest))]
        unexplained = fold_errors(x[rest], y[rest], degrees) / spreads
        chosen.append(outer[unexplained.mean(axis=1).argmin(), number])
    return np.mean(chosen).item()


def never_shuffles(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> float:
    """`cv=3` deals the rows in order. When they are sorted, each fold is then a stretch of curve
    that the others never saw. Pass the shuffled `KFold` in both places."""
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import GridSearchCV, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import PolynomialFeatures

    model = make_pipeline(PolynomialFeatures(), LinearRegression())
    scoring = "neg_mean_squared_error"
    search = GridSearchCV(model, {"polynomialfeatures__degree": degrees}, cv=3, scoring=scoring)
    return -cross_val_score(search, x.reshape(-1, 1), y, cv=3, scoring=scoring).mean()


def stays_negative(x: np.ndarray, y: np.ndarray, degrees: list[int]) -> float:
    """The size is right. scikit-learn negates errors, so negate the result."""
    return -nested_mse(x, y, degrees)


NESTED = Exercise(
    "06/nested",
    nested_mse,
    cases=lambda: [
        (np.arange(9.0), np.array([1.0, 3, 2, 5, 4, 8, 7, 12, 14]), [1, 2]),
        (*wavy_points(24, 4), [1, 2, 3]),
    ],
    mistakes=[
        searches_once,
        lets_the_outer_fold_choose,
        averages_inner_scores,
        chooses_by_r2,
        never_shuffles,
        stays_negative,
    ],
    hints=[
        "Build the `GridSearchCV`, but do not fit it. It is a model like any other.",
        "Hand the search to `cross_val_score`. Both need the folds and "
        '`scoring="neg_mean_squared_error"`.',
    ],
)

NOTES = Notes(
    cut="State the leave-one-out short cut without its argument, and leave exercises 3, 5 and 6 as "
    "homework.",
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
    ],
    discussion=[
        "Hundreds of teams publish their best score on one public test set. What has that set "
        "become?",
        "We refit on all the rows after testing, so the model in use was never tested. Why is that "
        "acceptable?",
    ],
)
