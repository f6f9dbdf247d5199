"""Smoothing and additive models."""

from collections.abc import Callable

import numpy as np

from helpers.key import Case, Exercise, Notes, Quiz


def noisy_wave(n: int) -> np.ndarray:
    return 5 + 3 * np.sin(np.linspace(1, 6, n)) + np.random.default_rng(n).normal(0, 1, n)


# Exercise 1


def roughness(w: np.ndarray) -> float:
    """The differences of the weights are their slopes, and the differences of those are their
    bends. Weights that rise steadily score 0, however large or steep they are."""
    return np.sum(np.diff(w, n=2) ** 2)


def differences_once(w: np.ndarray) -> float:
    """Those are first differences, which charge for slope. A straight line should cost nothing, so
    take the differences of the differences."""
    return np.sum(np.diff(w) ** 2)


def skips_a_neighbour(w: np.ndarray) -> float:
    """You subtracted weights that are two places apart, which still measures slope. A second
    difference uses three neighbours: the outer two, less twice the middle one."""
    return np.sum((w[2:] - w[:-2]) ** 2)


def squares_the_total(w: np.ndarray) -> float:
    """You added before squaring, so bends up and bends down cancelled. Square each one first."""
    return np.sum(np.diff(w, n=2)) ** 2


def averages_the_bends(w: np.ndarray) -> float:
    """That is the mean of the squared second differences. The roughness is their sum."""
    return np.mean(np.diff(w, n=2) ** 2)


ROUGHNESS = Exercise(
    "10/roughness",
    roughness,
    cases=lambda: [(np.array([0.0, 1, 4, 5]),), (np.array([1.0, 3, 5, 7, 9]),), (noisy_wave(20),)],
    mistakes=[differences_once, skips_a_neighbour, squares_the_total, averages_the_bends],
    hints=[
        "`np.diff(w)` gives the step from each weight to the next. How do those steps change?",
        "`np.diff(w, n=2)` holds the second differences. Square them, then add.",
    ],
)

MORE_KNOTS = Quiz(
    "10/more-knots",
    "With 40 knots, cross-validation picks a penalised spline with 8 effective df. You "
    "go to 80 knots and cross-validate again. What do you expect?",
    {
        "About 16 effective df, and a wigglier curve.": "That would happen if the knots set the "
        "flexibility. Here the penalty does, and cross-validation raises it to make up for them.",
        "About 8 effective df, and the same λ.": "The curve stays, but λ does not. With closer "
        "knots the same curve has smaller second differences, so it needs a larger λ.",
        "About 8 effective df, and a larger λ.": "The data support about 8, and 40 knots were "
        "already plenty. λ depends on the basis, which is why the effective df are the number to "
        "report.",
    },
    right="C",
)


# Exercise 2


def strength_for(B: np.ndarray, target: float, candidates: np.ndarray) -> float:
    """Leverage depends on where the rows lie and on the penalty, and not on what was measured
    there. So you can choose a flexibility before you see any `y`. The effective df fall steadily as
    λ grows, towards the 2 of a straight line."""
    D = np.diff(np.eye(B.shape[1]), n=2, axis=0)
    df = [np.sum(B @ np.linalg.inv(B.T @ B + len(B) * s * D.T @ D) * B) for s in candidates]
    return candidates[np.argmin(np.abs(np.array(df) - target))]


def leaves_out_n(B: np.ndarray, target: float, candidates: np.ndarray) -> float:
    """Your penalty is `n` times too weak. λ competes with the *mean* squared error, so beside
    `B.T @ B` it must be multiplied by the number of rows."""
    return strength_for(B, target, candidates / len(B)) * len(B)


def returns_the_position(B: np.ndarray, target: float, candidates: np.ndarray) -> float:
    """That is the position of the right candidate. Return the candidate itself."""
    return list(candidates).index(strength_for(B, target, candidates))


def keeps_the_sign(B: np.ndarray, target: float, candidates: np.ndarray) -> float:
    """You always pick the largest candidate. Print the effective df, which should fall as λ grows.
    If they do, take the absolute value of `df - target`, or the most negative gap will win."""
    return candidates.max()


def strength_cases() -> list[Case]:
    from scipy.interpolate import BSpline

    x = np.random.default_rng(0).uniform(0, 10, 60)
    bumps = BSpline.design_matrix(x, np.arange(-3.0, 14), 3).toarray()
    return [
        (np.eye(3), 2.4, np.array([0.01, 0.1, 1, 10])),
        (bumps, 4.0, np.logspace(-4, 2, 13)),
        (bumps, 8.0, np.logspace(1, -5, 13)),
    ]


def charges_as_ridge_does(B: np.ndarray, target: float, candidates: np.ndarray) -> float:
    """That is the choice for ridge's penalty matrix, λ times the identity. A penalised spline's is
    λ times `D.T @ D`."""
    ridge = len(B) * np.eye(B.shape[1])
    df = [np.sum(B @ np.linalg.inv(B.T @ B + s * ridge) * B) for s in candidates]
    return candidates[np.argmin(np.abs(np.array(df) - target))]


STRENGTH_FOR = Exercise(
    "10/strength-for",
    strength_for,
    cases=strength_cases,
    mistakes=[leaves_out_n, returns_the_position, keeps_the_sign, charges_as_ridge_does],
    hints=[
        "Build `D` for `B.shape[1]` weights. For each candidate, add up the leverages, as `assess` "
        "does when its penalty is `candidate * D.T @ D`.",
        "With the effective df in an array, `np.argmin(np.abs(df - target))` is the position of "
        "the closest.",
    ],
)

GAPS = Quiz(
    "10/gaps",
    "The instrument failed for one week in 1975, and you want to fill in that reading. Which score "
    "should choose λ?",
    {
        "Leave-one-out, since the weeks on each side are known.": "It hides one week and keeps the "
        "neighbours, which is exactly this task. Following the passing wiggles now helps.",
        "The ten-year backtest, since it is the stricter test.": "It is strict about another task. "
        "It would smooth away the local ups and downs that say most about the missing week.",
        "The training error, since 1975 lies inside the data.": "Training error always asks for no "
        "penalty at all, whether or not the wiggles are real. The missing week is still unseen.",
    },
    right="A",
)


# Exercise 3


def seasonal(month: np.ndarray, y: np.ndarray, month_new: np.ndarray) -> np.ndarray:
    """The first knot and the last are the same point of the cycle. Left alone, scikit-learn puts
    them at the smallest and largest values that it sees, 1 and 12, for a period of 11. January
    comes round again at month 13, so that is where the last knot belongs."""
    from sklearn.linear_model import LinearRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import SplineTransformer

    knots = np.linspace(1, 13, 5).reshape(-1, 1)
    periodic = SplineTransformer(knots=knots, extrapolation="periodic", include_bias=False)
    model = make_pipeline(periodic, LinearRegression()).fit(month.reshape(-1, 1), y)
    return model.predict(month_new.reshape(-1, 1))


def takes_the_period_from_the_data(
    month: np.ndarray, y: np.ndarray, month_new: np.ndarray
) -> np.ndarray:
    """Your knots run from 1 to 12, so the curve repeats every 11 months. At which month number
    does January come round again?"""
    from sklearn.linear_model import LinearRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import SplineTransformer

    periodic = SplineTransformer(n_knots=5, extrapolation="periodic", include_bias=False)
    model = make_pipeline(periodic, LinearRegression()).fit(month.reshape(-1, 1), y)
    return model.predict(month_new.reshape(-1, 1))


def starts_at_zero(month: np.ndarray, y: np.ndarray, month_new: np.ndarray) -> np.ndarray:
    """Knots from 0 to 12 have the right period, and would make a sound model. We asked for the
    first knot at month 1, so move them all along by one."""
    return seasonal(month + 1, y, month_new + 1)


def stops_wrapping(month: np.ndarray, y: np.ndarray, month_new: np.ndarray) -> np.ndarray:
    """December is free of January now, but the curve no longer repeats. Keep
    `extrapolation="periodic"`, and move the knots."""
    from sklearn.linear_model import LinearRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import SplineTransformer

    model = make_pipeline(SplineTransformer(n_knots=5, include_bias=False), LinearRegression())
    return model.fit(month.reshape(-1, 1), y).predict(month_new.reshape(-1, 1))


def has_a_knot_too_many(month: np.ndarray, y: np.ndarray, month_new: np.ndarray) -> np.ndarray:
    """The period is right, and the model is sound, but it has six knots. Our five include both
    month 1 and month 13."""
    from sklearn.preprocessing import SplineTransformer

    knots = np.linspace(1, 13, 6).reshape(-1, 1)
    periodic = SplineTransformer(knots=knots, extrapolation="periodic")
    weights = np.linalg.lstsq(periodic.fit_transform(month.reshape(-1, 1)), y)[0]
    return periodic.transform(month_new.reshape(-1, 1)) @ weights


PERIOD = Exercise(
    "10/period",
    seasonal,
    starter=takes_the_period_from_the_data,
    cases=lambda: [
        (
            np.arange(1, 13),
            np.array([2.0, 1, 2, 5, 9, 13, 16, 17, 16, 13, 9, 5]),
            np.array([12, 1]),
        ),
        (np.arange(36) % 12 + 1, np.tile(noisy_wave(12), 3), np.arange(1, 13)),
    ],
    mistakes=[takes_the_period_from_the_data, starts_at_zero, stops_wrapping, has_a_knot_too_many],
    hints=[
        "The period is the distance from the first knot to the last. Where are they now?",
        "Pass `knots=`, a column of five positions from 1 to 13, in place of `n_knots=5`.",
    ],
)

ADDITIVE = Quiz(
    "10/additive",
    "Suppose that graduates' pay really climbs faster with age than other men's. What would our "
    "additive model show?",
    {
        "A steeper age curve for the graduates.": "It has only one age curve. A curve for each "
        "level would need an interaction: the age bumps multiplied by the education columns.",
        "One age curve for all, a compromise.": "Education can lift the whole curve but cannot "
        "reshape it. The difference would be left in the residuals, so plot them against age for "
        "each group.",
        "A wigglier age curve, which follows each group in turn.": "Graduates and others are found "
        "at the same ages, and no curve of age alone can tell them apart.",
    },
    right="B",
)


# Exercise 4


def partial_effect(predict: Callable, X: np.ndarray, column: int, values: np.ndarray) -> np.ndarray:
    """In an additive model the other terms are the same in both averages, so they cancel and leave
    the lesson's centred curve. For other models the result is called partial dependence. Read it
    with care when predictors overlap, since some of the altered rows could never occur."""
    changed, averages = X.astype(float), []  # astype makes a copy
    for value in values:
        changed[:, column] = value
        averages.append(np.mean(predict(changed)))
    return np.array(averages) - np.mean(predict(X))


def never_centres(predict: Callable, X: np.ndarray, column: int, values: np.ndarray) -> np.ndarray:
    """The shape is right. Now subtract the average prediction for the unchanged `X`."""
    return partial_effect(predict, X, column, values) + np.mean(predict(X))


def centres_on_the_values(
    predict: Callable, X: np.ndarray, column: int, values: np.ndarray
) -> np.ndarray:
    """You subtracted the curve's own mean, which depends on the `values` that were asked for.
    Subtract the average prediction for the real rows."""
    effect = partial_effect(predict, X, column, values)
    return effect - effect.mean()


def uses_the_average_row(
    predict: Callable, X: np.ndarray, column: int, values: np.ndarray
) -> np.ndarray:
    """You predicted for one average row. On a curve, the prediction at the average is not the
    average prediction. Keep all the rows, and average last."""
    average = X.mean(axis=0, keepdims=True)
    return never_centres(predict, average, column, values) - np.mean(predict(X))


def sum_of_squares(X: np.ndarray) -> np.ndarray:
    return np.sum(X**2, axis=1)


def with_an_interaction(X: np.ndarray) -> np.ndarray:
    return np.sin(X[:, 0]) + X[:, 1] * X[:, 2] ** 2


PARTIAL_EFFECT = Exercise(
    "10/partial-effect",
    partial_effect,
    cases=lambda: [
        (sum_of_squares, np.array([[1.0, 0], [3, 4]]), 0, np.array([0.0, 1, 2])),
        (with_an_interaction, noisy_wave(30).reshape(10, 3), 2, np.linspace(2, 8, 5)),
    ],
    mistakes=[never_centres, centres_on_the_values, uses_the_average_row],
    hints=[
        "Work on a copy of `X`. For each value, overwrite the column, predict, and take the mean.",
        "`changed[:, column] = value` sets every row at once. Subtract `predict(X).mean()` last.",
    ],
)


# Exercise 5


def smooth_cycle(y: np.ndarray, strength: float) -> np.ndarray:
    """Each reading has a weight to itself, so `B` is the identity matrix. Rolling the identity
    gives the matrices that pick each entry's two neighbours, round the corner too. A line cannot
    wrap, so a huge penalty now leaves only the mean."""
    n = len(y)
    identity = np.eye(n)
    D = np.roll(identity, -1, axis=1) - 2 * identity + np.roll(identity, 1, axis=1)
    return np.linalg.solve(identity / n + strength * D.T @ D, y / n)


def leaves_the_ends_loose(y: np.ndarray, strength: float) -> np.ndarray:
    """That smooths a series with two loose ends. `D` needs two more rows, centred on the first
    entry and on the last, which reach round the corner."""
    D = np.diff(np.eye(len(y)), n=2, axis=0)
    return np.linalg.solve(np.eye(len(y)) + len(y) * strength * D.T @ D, y)


def penalises_the_sum(y: np.ndarray, strength: float) -> np.ndarray:
    """The wrapping is right, but the penalty is `n` times too weak. It competes with the *mean* of
    the squared errors."""
    return smooth_cycle(y, strength / len(y))


def charges_for_slope(y: np.ndarray, strength: float) -> np.ndarray:
    """You penalised first differences. Each row of `D` should hold 1, -2, 1, and the penalty
    matrix is `D.T @ D`."""
    D = np.roll(np.eye(len(y)), 1, axis=1) - np.eye(len(y))
    return np.linalg.solve(np.eye(len(y)) + len(y) * strength * D.T @ D, y)


SMOOTH_CYCLE = Exercise(
    "10/smooth-cycle",
    smooth_cycle,
    cases=lambda: [(np.array([8.0, 0, 0, 0]), 0.25), (noisy_wave(24), 0.1), (noisy_wave(7), 5.0)],
    mistakes=[leaves_the_ends_loose, penalises_the_sum, charges_for_slope],
    hints=[
        "This is the lesson's equation with `B = np.eye(n)` and a different `D`.",
        "`D` is square. Row `i` has -2 in column `i`, and 1 in columns `i - 1` and `(i + 1) % n`.",
        "Solve `(np.eye(n) / n + strength * D.T @ D) w = y / n` with `np.linalg.solve`.",
    ],
)

NOTES = Notes(
    cut="Run the three fits without the algebra, and leave exercises 2, 4 and 5 as homework.",
    explorers=[
        "Take a vote on what a huge penalty leaves. Then let the room pick the best curve by eye, "
        "and compare its λ with the one that leave-one-out picks next.",
        "Set `log10_strength` to -4 and step through the cut-offs one year at a time. Do the same "
        "at -1, and at 3.",
    ],
    misconceptions=[
        "That more knots must mean more overfitting.",
        "That a good leave-one-out score promises a good forecast.",
        "That a partial effect shows what would happen to one person.",
    ],
    discussion=[
        "What would you need to know, that is not in these readings, to forecast 50 years ahead?",
        "Pay falls after 60 in the plot. How could that happen even if no man's pay ever fell?",
    ],
)
