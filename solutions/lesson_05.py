"""Polynomial regression."""

import numpy as np

from helpers.key import Case, Exercise, Notes, Quiz


def bent_points(n: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(n)
    x = np.sort(rng.uniform(0, 6, n))
    return x, 4 + 3 * x - 0.7 * x**2 + rng.normal(0, 0.5, n)


def parabolas() -> list[Case]:
    x = np.array([0.0, 1, 2, 3])
    return [(x, 5 + 2 * x + 3 * x**2), bent_points(8), bent_points(30)]


LINEAR = Quiz(
    "05/linear",
    "Which of these can linear regression *not* fit, whatever columns you prepare for it?",
    {
        "`b + w1 * sin(x) + w2 * log(x)`": "It can. Compute `sin(x)` and `log(x)` as columns, and "
        "the prediction is a weighted sum of them.",
        "`b + w1 * sin(w2 * x)`": "`w2` is inside the sine, so you cannot compute the column until "
        "you know the coefficient. This model is not linear in its coefficients.",
        "`b + w1 / x + w2 * x**5`": "It can. `1 / x` and `x**5` are just two more columns, each "
        "multiplied by a coefficient.",
    },
    right="B",
)


# Exercise 1


def design_matrix(x: np.ndarray, degree: int) -> np.ndarray:
    """Degree `d` has `d + 1` columns, since the zeroth power is the column of ones. NumPy's
    integers stop at about 9 × 10¹⁸ and then wrap round without a word, so convert to floats
    *before* taking powers."""
    x = x.astype(float)
    return np.column_stack([x**power for power in range(degree + 1)])


def stops_a_power_short(x: np.ndarray, degree: int) -> np.ndarray:
    """The highest power is missing: `range(degree)` stops at `degree - 1`."""
    return design_matrix(x, degree)[:, :-1]


def has_no_ones(x: np.ndarray, degree: int) -> np.ndarray:
    """The column of ones is missing. Start from the power 0."""
    return design_matrix(x, degree)[:, 1:]


def runs_backwards(x: np.ndarray, degree: int) -> np.ndarray:
    """The columns run from the highest power down. We want the ones first."""
    return design_matrix(x, degree)[:, ::-1]


def overflows(x: np.ndarray, degree: int) -> np.ndarray:
    """The powers grew too large for NumPy's integers, which wrapped round. Convert `x` to floats
    before you take them."""
    return np.column_stack([x**power for power in range(degree + 1)])


DESIGN_MATRIX = Exercise(
    "05/design-matrix",
    design_matrix,
    cases=lambda: [
        (np.array([2, 3]), 2),
        (np.array([-1.5, 0, 0.5, 4]), 3),
        (np.array([7.0, 8, 9]), 1),
        (np.array([2020]), 6),
    ],
    mistakes=[stops_a_power_short, has_no_ones, runs_backwards, overflows],
    hints=[
        "Make a list of columns, one for each power from 0, and give it to `np.column_stack`.",
        "`range(degree + 1)` includes `degree`, and `x.astype(float)` keeps large powers safe.",
    ],
)


# Exercise 2


def quadratic(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """There were two constants: the column of ones and the model's own intercept. scikit-learn put
    the 5 in `intercept_` and left 0 for the column. Gradient descent would have shared it between
    the two. Keep one or the other."""
    from sklearn.linear_model import LinearRegression
    from sklearn.preprocessing import PolynomialFeatures

    features = PolynomialFeatures(2).fit_transform(x.reshape(-1, 1))
    return LinearRegression(fit_intercept=False).fit(features, y).coef_


def has_two_constants(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The constant still reads 0. The model has a second place to keep one: print its
    `intercept_`."""
    from sklearn.linear_model import LinearRegression
    from sklearn.preprocessing import PolynomialFeatures

    features = PolynomialFeatures(2).fit_transform(x.reshape(-1, 1))
    return LinearRegression().fit(features, y).coef_


def leaves_out_the_constant(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Dropping the column of ones is a good cure. The constant is now in the model's `intercept_`,
    so put that in front of these two."""
    return quadratic(x, y)[1:]


def reports_both_constants(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """You found the constant. The 0 after it belongs to the column of ones, so leave that out."""
    return np.insert(quadratic(x, y), 1, 0)


def never_converts(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """These are the coefficients for a rescaled `x`, which `Polynomial.fit` uses inside. Its
    `.convert().coef` gives those for `x` as it is."""
    return np.polynomial.Polynomial.fit(x, y, 2).coef


def standardises_first(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """These are the coefficients for the *standardised* `x`. Here we want those for `x` as it is,
    so leave the scaler out."""
    return quadratic((x - x.mean()) / x.std(), y)


MISSING_CONSTANT = Exercise(
    "05/missing-constant",
    quadratic,
    starter=has_two_constants,
    cases=parabolas,
    mistakes=[
        has_two_constants,
        leaves_out_the_constant,
        reports_both_constants,
        never_converts,
        standardises_first,
    ],
    hints=[
        "Print `features`, and the fitted model's `intercept_`.",
        "Either pass `fit_intercept=False` to the model, or put its `intercept_` first in the "
        "result.",
    ],
)

OVERFITTING = Quiz(
    "05/overfitting",
    "A curve has a training RMSE of 1 and a cross-validated RMSE of 9. Which change is most likely "
    "to help?",
    {
        "A higher degree, to bring both errors down.": "The training error would fall, but the "
        "curve already follows its own rows far better than new ones. More freedom widens that.",
        "Reporting the training RMSE, since it uses all the rows.": "It measures how well the "
        "curve remembers, and you need to know how well it predicts.",
        "A lower degree, to narrow the gap.": "A wide gap between the two errors is the mark of "
        "overfitting. Give the curve less freedom, or more points to hold it down.",
    },
    right="C",
)


# Exercise 3


def cv_rmse(x: np.ndarray, y: np.ndarray, degree: int) -> float:
    """`cv=5` cuts the rows into five blocks in the order given. On sorted rows, the first and last
    blocks lie outside the range of the others, so it tests extrapolation. The scores are negated
    errors, and need their sign back."""
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import KFold, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import PolynomialFeatures, StandardScaler

    model = make_pipeline(StandardScaler(), PolynomialFeatures(degree), LinearRegression())
    folds = KFold(5, shuffle=True, random_state=0)
    scoring = "neg_root_mean_squared_error"
    return -cross_val_score(model, x.reshape(-1, 1), y, cv=folds, scoring=scoring).mean()


def has_both_faults(x: np.ndarray, y: np.ndarray, degree: int) -> float:
    """An RMSE cannot be negative, and the folds are still blocks of neighbouring rows."""
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import PolynomialFeatures, StandardScaler

    model = make_pipeline(StandardScaler(), PolynomialFeatures(degree), LinearRegression())
    scoring = "neg_root_mean_squared_error"
    return cross_val_score(model, x.reshape(-1, 1), y, cv=5, scoring=scoring).mean()


def does_not_shuffle(x: np.ndarray, y: np.ndarray, degree: int) -> float:
    """The sign is right. But the folds are not shuffled, so on sorted rows each is a block that the
    model must reach from outside."""
    return -has_both_faults(x, y, degree)


def keeps_the_minus(x: np.ndarray, y: np.ndarray, degree: int) -> float:
    """The folds are right. scikit-learn negates errors so that higher is better: negate it back."""
    return -cv_rmse(x, y, degree)


CROSS_VALIDATE = Exercise(
    "05/cross-validate",
    cv_rmse,
    starter=has_both_faults,
    cases=lambda: [(np.arange(10.0), np.arange(10.0) ** 2, 1), (*bent_points(25), 3)],
    mistakes=[has_both_faults, does_not_shuffle, keeps_the_minus],
    hints=[
        "Can an RMSE be negative? And which rows does `cv=5` put in the first fold?",
        "Pass a `KFold` with `shuffle=True` and `random_state=0` as `cv`, and negate the mean.",
    ],
)


# Exercise 4


def turning_point(x: np.ndarray, y: np.ndarray) -> float:
    """`np.polyfit` lists the highest power first. For the cars the turn comes at 189 horsepower,
    inside the data: a parabola must come back up, whether or not the cars do."""
    w2, w1, _ = np.polyfit(x, y, deg=2)
    return -w1 / (2 * w2)


def reads_them_backwards(x: np.ndarray, y: np.ndarray) -> float:
    """You used the constant where `w2` belongs. `np.polyfit` lists the *highest* power first;
    `lstsq` lists coefficients in the order of your columns."""
    _, w1, b = np.polyfit(x, y, 2)
    return -w1 / (2 * b)


def multiplies_by_w2(x: np.ndarray, y: np.ndarray) -> float:
    """`-w1 / 2 * w2` multiplies by `w2`. Put brackets round `2 * w2`."""
    w2, w1, _ = np.polyfit(x, y, 2)
    return -w1 / 2 * w2


def answers_in_standard_deviations(x: np.ndarray, y: np.ndarray) -> float:
    """That is the turning point of the *standardised* `x`. Convert it back to the original
    units."""
    return (turning_point(x, y) - x.mean()) / x.std()


def turns_on_the_inner_scale(x: np.ndarray, y: np.ndarray) -> float:
    """That is the turning point of a rescaled `x`, which `Polynomial.fit` uses inside. Take the
    coefficients from `.convert().coef`."""
    _, w1, w2 = never_converts(x, y)
    return -w1 / (2 * w2)


TURNING_POINT = Exercise(
    "05/turning-point",
    turning_point,
    cases=parabolas,
    mistakes=[
        reads_them_backwards,
        multiplies_by_w2,
        answers_in_standard_deviations,
        turns_on_the_inner_scale,
    ],
    hints=[
        "You need the coefficients for `x` as it is, not standardised.",
        "`np.polyfit(x, y, deg=2)` returns three of them, the highest power first.",
    ],
)

RAW_POWERS = Quiz(
    "05/raw-powers",
    "Suppose that computers had perfect arithmetic. What would standardising `x` before taking "
    "powers do to the least-squares curve?",
    {
        "Nothing: only its coefficients would change.": "A shifted, stretched cubic is still a "
        "cubic, so the same curves are on offer and the same one wins. We standardise to protect "
        "the arithmetic.",
        "Make it smoother, so that it overfits less.": "The degree sets how much it can bend, and "
        "the degree has not changed.",
        "Make it safer to extrapolate.": "It is the same curve, outside the data as well as in.",
    },
    right="A",
)


# Exercise 5


def forecast_years(
    years: np.ndarray, y: np.ndarray, degree: int, new_years: np.ndarray
) -> np.ndarray:
    """The coefficients belong to one particular scale, so the new years must be standardised with
    the *training* years' mean and standard deviation. One inner function that serves both makes it
    impossible to get that wrong."""

    def design(values: np.ndarray) -> np.ndarray:
        z = (values - years.mean()) / years.std()
        return np.column_stack([z**power for power in range(degree + 1)])

    return design(new_years) @ np.linalg.lstsq(design(years), y)[0]


def uses_raw_powers(
    years: np.ndarray, y: np.ndarray, degree: int, new_years: np.ndarray
) -> np.ndarray:
    """Raw powers of calendar years are so alike that `lstsq` has thrown some away. Standardise the
    years first."""
    return design_matrix(new_years, degree) @ np.linalg.lstsq(design_matrix(years, degree), y)[0]


def rescales_the_new_years(
    years: np.ndarray, y: np.ndarray, degree: int, new_years: np.ndarray
) -> np.ndarray:
    """You standardised `new_years` by their own mean and standard deviation, which moves them into
    the middle of the training years. Use the training years' figures for both."""
    z = (new_years - new_years.mean()) / new_years.std()
    return forecast_years(years, y, degree, years.mean() + years.std() * z)


def leaves_the_new_years_raw(
    years: np.ndarray, y: np.ndarray, degree: int, new_years: np.ndarray
) -> np.ndarray:
    """The coefficients expect standardised years, and `new_years` went in raw."""
    return forecast_years(years, y, degree, years.mean() + years.std() * new_years)


def calendars() -> list[Case]:
    few, many = np.array([2000.0, 2001, 2002, 2003]), np.arange(1990.0, 2021)
    return [
        (few, np.array([1.0, 0, 1, 4]), 2, np.array([2004.0, 2005])),
        (many, np.sin((many - 1990) / 5), 5, np.array([1995.5, 2010, 2022])),
        (many, np.sqrt(many - 1989), 3, np.array([2021.0, 2025])),
    ]


CALENDAR_YEARS = Exercise(
    "05/calendar-years",
    forecast_years,
    cases=calendars,
    mistakes=[uses_raw_powers, rescales_the_new_years, leaves_the_new_years_raw],
    hints=[
        "Standardise the years, build the design matrix, and solve.",
        "`new_years` must go through exactly the same arithmetic, with the same mean and standard "
        "deviation as before.",
    ],
)

NOTES = Notes(
    cut="Skip the weighted-sum explorer and exercises 2 and 4. Keep cross-validation.",
    explorers=[
        "Give the room two minutes to match the target. The weights are 0.5, -1, -1 and 2.",
        "Go up one degree at a time, asking first whether the test error will rise or fall. At "
        "degree 6, ask which cars are to blame.",
    ],
    misconceptions=[
        "That a curve cannot come from linear regression.",
        "That the curve with the least training error is the best.",
        "That a steep polynomial is exponential growth.",
    ],
    discussion=[
        "The curve of degree 9 makes no errors. How would you convince a manager to prefer one "
        "that does?",
        "What would you need to know, beyond the data, before you extrapolated any curve?",
    ],
)
