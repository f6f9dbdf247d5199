"""Splines."""

import numpy as np

from helpers.key import Case, Exercise, Notes, Quiz


def wavy_points(n: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(n)
    x = rng.uniform(0, 10, n)
    return x, 3 * np.sin(x) + x + rng.normal(0, 0.3, n)


# Exercise 1


def piece_slopes(x: np.ndarray, y: np.ndarray, knots: list[float]) -> np.ndarray:
    """Once a hinge has switched on, it stays on. So each piece's slope is the first slope plus
    *all* the changes so far, which is a running total."""
    hinges = [np.maximum(x - knot, 0) for knot in knots]
    design = np.column_stack([np.ones(len(x)), x, *hinges])
    return np.cumsum(np.linalg.lstsq(design, y)[0][1:])


def reports_the_changes(x: np.ndarray, y: np.ndarray, knots: list[float]) -> np.ndarray:
    """After the first, these are the *changes* of slope at the knots. Add them up as you go."""
    return np.diff(piece_slopes(x, y, knots), prepend=0)


def adds_one_change(x: np.ndarray, y: np.ndarray, knots: list[float]) -> np.ndarray:
    """You added each change to the first slope alone. Earlier hinges are still rising, so their
    changes count too."""
    first, *changes = reports_the_changes(x, y, knots)
    return first + np.array([0, *changes])


PIECE_SLOPES = Exercise(
    "09/piece-slopes",
    piece_slopes,
    cases=lambda: [
        (np.arange(7.0), np.array([1.0, 2, 3, 6, 9, 8, 7]), [2.0, 4.0]),
        (*wavy_points(30), [5.0]),
        (*wavy_points(60), [2.0, 4.5, 8.0]),
    ],
    mistakes=[reports_the_changes, adds_one_change],
    hints=[
        "Fit as the lesson did. Which columns are rising on the last piece?",
        "Leave out the intercept, and take a running total of the rest with `np.cumsum`.",
    ],
)

COUNT = Quiz(
    "09/count",
    "A cubic spline has 5 knots inside the data, and so 6 pieces. How many coefficients has it, "
    "counting the intercept?",
    {
        "6": "That is one for each piece, which is enough for flat steps but not for cubics.",
        "9": "Four for the first cubic, and one more for each knot.",
        "24": "Six separate cubics would need 24. But at each of 5 knots they must match in "
        "height, slope and bend, which takes away 15.",
    },
    right="B",
)


# Exercise 2


def truncated_powers(x: np.ndarray, knots: list[float], degree: int) -> np.ndarray:
    """Cut off at zero first, and take the power second. The other way round happens to work for odd
    degrees, but a square is never negative, so there would be nothing left to cut off."""
    powers = [x**power for power in range(degree + 1)]
    hinges = [np.maximum(x - knot, 0) ** degree for knot in knots]
    return np.column_stack(powers + hinges)


def cuts_off_too_late(x: np.ndarray, knots: list[float], degree: int) -> np.ndarray:
    """Your squared hinge is not zero to the left of its knot. Take the maximum with 0 *before* the
    power."""
    hinges = [np.maximum((x - knot) ** degree, 0) for knot in knots]
    return np.column_stack([truncated_powers(x, [], degree), *hinges])


def leaves_hinges_straight(x: np.ndarray, knots: list[float], degree: int) -> np.ndarray:
    """The hinges are still straight, so the curve would have corners. Raise them to the degree."""
    return np.column_stack([truncated_powers(x, [], degree), truncated_powers(x, knots, 1)[:, 2:]])


def never_cuts_off(x: np.ndarray, knots: list[float], degree: int) -> np.ndarray:
    """A hinge must be zero to the left of its knot. Without that, the columns are ordinary
    polynomials and add nothing new."""
    return np.column_stack([truncated_powers(x, [], degree), *((x - k) ** degree for k in knots)])


def always_cubes(x: np.ndarray, knots: list[float], degree: int) -> np.ndarray:
    """Your hinges are cubed whatever the degree. Raise them to `degree`."""
    return np.column_stack([truncated_powers(x, [], degree), truncated_powers(x, knots, 3)[:, 4:]])


TRUNCATED_POWERS = Exercise(
    "09/truncated-powers",
    truncated_powers,
    cases=lambda: [
        (np.array([0.0, 1, 4]), [2.0], 2),
        (np.array([0.0, 2, 5]), [1.0, 3.0], 1),
        (wavy_points(9)[0], [2.5, 5.0, 7.5], 3),
    ],
    mistakes=[cuts_off_too_late, leaves_hinges_straight, never_cuts_off, always_cubes],
    hints=[
        "Build two lists of columns, the powers and the hinges, and stack them together.",
        "One hinge is `np.maximum(x - knot, 0) ** degree`.",
    ],
)


# Exercise 3


def spline_predict(
    x: np.ndarray, y: np.ndarray, inner_knots: list[float], x_new: np.ndarray
) -> np.ndarray:
    """The first and last positions are the boundaries, beyond which the transformer extrapolates.
    With the ends of the data added, this is the same curve that cubed hinges at `inner_knots` would
    give."""
    from sklearn.linear_model import LinearRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import SplineTransformer

    knots = np.array([x.min(), *inner_knots, x.max()]).reshape(-1, 1)
    model = make_pipeline(SplineTransformer(knots=knots, include_bias=False), LinearRegression())
    return model.fit(x.reshape(-1, 1), y).predict(x_new.reshape(-1, 1))


def leaves_out_the_ends(
    x: np.ndarray, y: np.ndarray, inner_knots: list[float], x_new: np.ndarray
) -> np.ndarray:
    """Your first and last inner knots were taken as the ends, so the curve is flat outside them.
    Add the smallest and the largest `x`."""
    first, *between, last = inner_knots
    return spline_predict(x.clip(first, last), y, between, x_new)


def spaces_them_evenly(
    x: np.ndarray, y: np.ndarray, inner_knots: list[float], x_new: np.ndarray
) -> np.ndarray:
    """You have the right number of knots, but evenly spaced. Pass their positions as `knots`."""
    even = np.linspace(x.min(), x.max(), len(inner_knots) + 2)
    return spline_predict(x, y, list(even[1:-1]), x_new)


def takes_the_first_and_last_rows(
    x: np.ndarray, y: np.ndarray, inner_knots: list[float], x_new: np.ndarray
) -> np.ndarray:
    """Your knots are out of order. `x` is not sorted, so its first and last entries are not its
    ends: use `x.min()` and `x.max()`."""
    from sklearn.preprocessing import SplineTransformer

    knots = np.array([x[0], *inner_knots, x[-1]]).reshape(-1, 1)
    SplineTransformer(knots=knots).fit(x.reshape(-1, 1))
    return spline_predict(x, y, inner_knots, x_new)


OWN_KNOTS = Exercise(
    "09/own-knots",
    spline_predict,
    cases=lambda: [
        (np.arange(9.0), np.array([0.0, 1, 5, 9, 4, 1, 0, 2, 3]), [2.0, 5.0], np.array([0.5, 7])),
        (*wavy_points(50), [1.5, 3.0, 7.0], np.array([1.0, 4, 9])),
    ],
    mistakes=[leaves_out_the_ends, spaces_them_evenly, takes_the_first_and_last_rows],
    hints=[
        "The positions are `[x.min(), *inner_knots, x.max()]`.",
        "Make them an array, reshape it to a column, and put the transformer in a pipeline.",
    ],
)

KNOTS = Quiz(
    "09/knots",
    "A spline follows most of your data well, but cuts straight across one sharp dip that has "
    "plenty of points in it. What do you try?",
    {
        "More knots near the dip.": "A knot adds freedom where you put it, and leaves the rest of "
        "the curve almost as it was.",
        "Degree 7 in place of degree 3.": "That adds freedom everywhere, and brings back the "
        "polynomial's ripples and wild ends.",
        "Truncated powers in place of B-splines.": "With the same knots they make exactly the same "
        "curve.",
    },
    right="A",
)


# Exercise 4


def trend(x: np.ndarray, y: np.ndarray, x_new: np.ndarray) -> np.ndarray:
    """`extrapolation="linear"` follows the slope at each end, and changes nothing inside the data.
    That slope rests on the last few points, so trust it only a short way."""
    from sklearn.linear_model import LinearRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import SplineTransformer

    splines = SplineTransformer(4, extrapolation="linear", include_bias=False)
    model = make_pipeline(splines, LinearRegression())
    return model.fit(x.reshape(-1, 1), y).predict(x_new.reshape(-1, 1))


def stays_level(x: np.ndarray, y: np.ndarray, x_new: np.ndarray) -> np.ndarray:
    """The curve still holds its last value. No number of knots changes that: it is a separate
    argument."""
    from sklearn.linear_model import LinearRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import SplineTransformer

    model = make_pipeline(SplineTransformer(4, include_bias=False), LinearRegression())
    return model.fit(x.reshape(-1, 1), y).predict(x_new.reshape(-1, 1))


def continues_the_cubic(x: np.ndarray, y: np.ndarray, x_new: np.ndarray) -> np.ndarray:
    """`"continue"` carries on the last *cubic*, which curls away. We want a straight line."""
    knots = list(np.linspace(x.min(), x.max(), 4)[1:-1])
    return truncated_powers(x_new, knots, 3) @ np.linalg.lstsq(truncated_powers(x, knots, 3), y)[0]


def trends() -> list[Case]:
    x = np.arange(11.0)
    return [(x, 2 * x, np.array([5.0, 20])), (*wavy_points(40), np.array([-2.0, 3, 12]))]


def fits_a_natural_spline(x: np.ndarray, y: np.ndarray, x_new: np.ndarray) -> np.ndarray:
    """A natural spline does run straight, but it is a different fit inside the data too. Keep the
    curve, and change only the `extrapolation`."""
    from scipy.interpolate import CubicSpline

    curves = CubicSpline(np.linspace(x.min(), x.max(), 4), np.eye(4), bc_type="natural")
    nearest = x_new.clip(x.min(), x.max())
    basis = curves(nearest) + (x_new - nearest).reshape(-1, 1) * curves(nearest, 1)
    return basis @ np.linalg.lstsq(curves(x), y)[0]


FLAT_FORECAST = Exercise(
    "09/flat-forecast",
    trend,
    starter=stays_level,
    cases=trends,
    mistakes=[stays_level, continues_the_cubic, fits_a_natural_spline],
    hints=[
        "Run `SplineTransformer?` in a new cell to read about its arguments.",
        "Which rule for `extrapolation` gave the dashed, straight line in the figure?",
    ],
)

BEYOND = Quiz(
    "09/beyond",
    "Two splines have the same excellent cross-validation score, with shuffled folds. They give "
    "very different forecasts for next year. Which can you trust?",
    {
        "Both: cross-validation has tested them on unseen rows.": "Those rows lay among the "
        "training rows. Next year does not.",
        "The one that goes flat, since it assumes nothing.": "It assumes that the trend stops "
        "today, which is as strong a claim as any other.",
        "Neither: the scores did not test a forecast.": "Shuffled folds test filling in gaps. To "
        "test a forecast, hold out the latest rows, and ask what you know about the subject.",
    },
    right="C",
)


# Exercise 5


def best_knot(x: np.ndarray, y: np.ndarray, candidates: np.ndarray) -> float:
    """For a given knot the model is linear, so each try is one `lstsq`. All the candidates have
    three coefficients, which makes their training errors fair to compare. The winner's error is a
    little flattering, though, because the knot was fitted too."""
    errors = []
    for knot in candidates:
        design = np.column_stack([np.ones(len(x)), x, np.maximum(x - knot, 0)])
        residuals = y - design @ np.linalg.lstsq(design, y)[0]
        errors.append(np.mean(residuals**2))
    return candidates[np.argmin(errors)]


def returns_its_position(x: np.ndarray, y: np.ndarray, candidates: np.ndarray) -> float:
    """That is the winner's position in the list. Return the candidate itself."""
    return list(candidates).index(best_knot(x, y, candidates))


def starts_level(x: np.ndarray, y: np.ndarray, candidates: np.ndarray) -> float:
    """Your first piece is forced to be level. Keep `x` itself as a column beside the hinge."""
    errors = [np.polyfit(np.maximum(x - knot, 0), y, 1, full=True)[1][0] for knot in candidates]
    return candidates[np.argmin(errors)]


def elbows() -> list[Case]:
    x, noise = np.linspace(0, 10, 41), np.random.default_rng(9).normal(0, 0.1, 41)
    return [
        (np.arange(7.0), np.array([9.0, 7, 5, 3, 1, 2, 3]), np.array([2.0, 3, 4, 5])),
        (x, 2 * x - 1.5 * np.maximum(x - 6.5, 0) + noise, np.arange(1, 9.5, 0.5)),
        (x, np.abs(x - 2.5) + noise, np.arange(1, 9.5, 0.5)),
    ]


def returns_its_error(x: np.ndarray, y: np.ndarray, candidates: np.ndarray) -> float:
    """That is the winner's MSE. Return the candidate that achieved it."""
    design = truncated_powers(x, [best_knot(x, y, candidates)], 1)
    return np.mean((y - design @ np.linalg.lstsq(design, y)[0]) ** 2)


def returns_its_total_error(x: np.ndarray, y: np.ndarray, candidates: np.ndarray) -> float:
    """That is the winner's sum of squared residuals. Return the candidate that achieved it."""
    return len(y) * returns_its_error(x, y, candidates)


BEST_KNOT = Exercise(
    "09/best-knot",
    best_knot,
    cases=elbows,
    mistakes=[returns_its_position, starts_level, returns_its_error, returns_its_total_error],
    hints=[
        "Loop over the candidates. Each design matrix has three columns: ones, `x` and the hinge.",
        "Keep each fit's MSE in a list. `np.argmin` gives the position of the smallest.",
    ],
)

NOTES = Notes(
    cut="Skip the natural spline's code and exercises 2 and 5. Show the knots figure without "
    "explaining the leave-one-out short cut.",
    explorers=[
        "Hold a contest for the lowest RMSE at degree 3, then at degree 1. Ask why the winning "
        "score is too good to be true.",
        "Push bump 9 up and down, and point at the plunge, which does not move.",
    ],
    misconceptions=[
        "That a spline's pieces are fitted separately.",
        "That B-splines make different curves from truncated powers.",
        "That a curve which goes flat beyond the data assumes nothing.",
    ],
    discussion=[
        "The readings scatter far more after 20 ms than before 14. Is one RMSE a fair summary?",
        "Where in your field does a relationship change at a known threshold, so that a knot has "
        "a natural place?",
    ],
)
