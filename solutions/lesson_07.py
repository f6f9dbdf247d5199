"""Preparing data."""

import numpy as np
import pandas as pd

from helpers.key import Case, Exercise, Notes, Quiz

Pair = tuple[np.ndarray, np.ndarray]

DROPPING_ROWS = Quiz(
    "07/dropping-rows",
    "You predict income from years of school, and drop the people who left a question blank. Which "
    "reason for the blanks is most likely to bias the slope?",
    {
        "The highest earners would not state their income.": "These holes depend on the response. "
        "Among the well educated, only the lower earners remain, so the line comes out too flat.",
        "A printer left the question off every third form.": "That has nothing to do with anyone's "
        "income or schooling. You have fewer rows, and so more variance, but no bias.",
        "Half of the graduates, picked by lot, were given a shorter form.": "These holes depend "
        "only on the predictor. The graduates who remain are typical graduates, so a model of the "
        "right shape still aims at the right slope.",
    },
    right="A",
)


# Exercise 1


def fill_and_flag(train: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Note where the holes are before you fill them. The median comes from the training rows, so a
    car is treated in the same way whichever other cars arrive with it, and even if it comes
    alone."""
    missing = np.isnan(new)
    return np.where(missing, np.nanmedian(train), new), missing.astype(float)


def filled_with(value: float, new: np.ndarray) -> Pair:
    return np.where(np.isnan(new), value, new), np.isnan(new)


def learns_from_new_rows(train: np.ndarray, new: np.ndarray) -> Pair:
    """That is the median of the new rows. Learn the value from `train`, and only use it on
    `new`."""
    return filled_with(np.nanmedian(new), new)


def takes_the_mean(train: np.ndarray, new: np.ndarray) -> Pair:
    """You filled with the mean, which is `SimpleImputer`'s default. We want the median."""
    return filled_with(np.nanmean(train), new)


def takes_the_most_frequent(train: np.ndarray, new: np.ndarray) -> Pair:
    """You filled with the most frequent value. When every value occurs once, that is merely the
    smallest. Use the median."""
    return filled_with(pd.Series(train).mode()[0], new)


def lets_the_holes_spread(train: np.ndarray, new: np.ndarray) -> Pair:
    """`np.median` gives `nan` if any value is `nan`. `np.nanmedian` leaves the holes out."""
    return filled_with(np.median(train), new)


def flags_too_late(train: np.ndarray, new: np.ndarray) -> Pair:
    """Your indicator found no holes. Look for them before filling, and use `np.isnan`: `== np.nan`
    is never true."""
    return fill_and_flag(train, new)[0], np.zeros(len(new))


def compares_with_nan(train: np.ndarray, new: np.ndarray) -> Pair:
    """No hole was filled or flagged. `nan` equals nothing, not even itself, so `== np.nan` never
    finds one. Use `np.isnan`."""
    return new, np.zeros(len(new))


FILL_AND_FLAG = Exercise(
    "07/fill-and-flag",
    fill_and_flag,
    cases=lambda: [
        (np.array([12, 41, np.nan, 33, 27, 50]), np.array([20, np.nan, 60])),
        (np.array([1.5, np.nan, 2.5, 90, 4, np.nan]), np.array([np.nan, 0, 7, np.nan])),
        (np.array([3.0, np.nan, 8, 4]), np.array([5.0, 6])),
    ],
    mistakes=[
        learns_from_new_rows,
        takes_the_mean,
        takes_the_most_frequent,
        lets_the_holes_spread,
        flags_too_late,
        compares_with_nan,
    ],
    hints=[
        "`np.isnan(new)` marks the holes, and `np.nanmedian` takes a median that skips them.",
        "`np.where(missing, value, new)` builds a new array, with `value` where `missing` is true.",
    ],
)


# Exercise 2


def encode(train: list[str], new: list[str], min_count: int) -> np.ndarray:
    """The training rows alone decide the columns, so every batch of new rows gets the same ones.
    Rare and unseen words share the last column, and the rare ones are what let a model learn a
    coefficient for it."""
    common = sorted(level for level in set(train) if train.count(level) >= min_count)
    rows = [[word == level for level in common] + [word not in common] for word in new]
    return np.array(rows, dtype=float)


def counts_the_new_words(train: list[str], new: list[str], min_count: int) -> np.ndarray:
    """You counted the words in `new`. The model's coefficients belong to the columns that it was
    trained on, so `train` must decide them."""
    return encode(new, new, min_count)


def encodes_what_it_sees(train: list[str], new: list[str], min_count: int) -> np.ndarray:
    """You made a column for each word in `new`, as `get_dummies` does. Take the levels from
    `train`."""
    return pd.get_dummies(new).to_numpy(float)


def ignores_the_unseen(train: list[str], new: list[str], min_count: int) -> np.ndarray:
    """A word that is not in `train` got a row of zeros. It belongs in the last column, with the
    rare ones."""
    return encode(train, new, min_count) * np.isin(new, train)[:, None]


def wants_one_more(train: list[str], new: list[str], min_count: int) -> np.ndarray:
    """A level seen exactly `min_count` times gets a column too. Use `>=`."""
    return encode(train, new, min_count + 1)


def has_no_last_column(train: list[str], new: list[str], min_count: int) -> np.ndarray:
    """The common levels are right. Add a last column, with a 1 for any other word."""
    return encode(train, new, min_count)[:, :-1]


def needs_a_rare_level(train: list[str], new: list[str], min_count: int) -> np.ndarray:
    """The last column vanishes when no training level is rare, as it does with `OneHotEncoder`.
    Here we always want it. Build it yourself: it is 1 wherever the common columns are all 0."""
    columns = encode(train, new, min_count)
    return columns if min(map(train.count, train)) < min_count else columns[:, :-1]


RARE_LEVELS = Exercise(
    "07/rare-levels",
    encode,
    cases=lambda: [
        (["b", "a", "b", "a", "c"], ["a", "c", "d"], 2),
        (["vw"] * 5 + ["saab"] * 2 + ["bmw"] * 3 + ["fiat"] * 4, ["vw", "saab", "kia", "bmw"], 3),
        (["van", "van", "van", "bus", "car", "car"], ["van"], 2),
        (["van", "car", "car", "van"], ["car", "bus"], 2),
    ],
    mistakes=[
        counts_the_new_words,
        encodes_what_it_sees,
        ignores_the_unseen,
        wants_one_more,
        has_no_last_column,
        needs_a_rare_level,
    ],
    hints=[
        "First make a sorted list of the common levels. `train.count(level)` counts one.",
        "A word's row is `[word == level for level in common]`, and one more entry: is the word "
        "`not in common`?",
    ],
)


# Exercise 3


def scale_and_predict(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """`fit_transform` learned a new mean and SD, by which 4, 5, 6 look just as 1, 2, 3 did. The
    slope belongs to the training rows' scale, so new rows get `transform` alone. A pipeline does
    this for you."""
    from sklearn.linear_model import LinearRegression
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler()
    model = LinearRegression().fit(scaler.fit_transform(X), y)
    return model.predict(scaler.transform(X_new))


def refits_the_scaler(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """The new rows are still measured from their own mean, so the model cannot tell that they are
    larger. Fit the scaler once, to the training rows."""
    from sklearn.linear_model import LinearRegression
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler()
    model = LinearRegression().fit(scaler.fit_transform(X), y)
    return model.predict(scaler.fit_transform(X_new))


def leaves_new_rows_raw(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """The model learned from standardised columns and was then given raw ones. The new rows need
    scaling too, with the training rows' mean and SD."""
    return scale_and_predict(X, y, X.mean(axis=0) + X.std(axis=0) * X_new)


def shifted_tables() -> list[Case]:
    rng = np.random.default_rng(0)
    X = rng.normal([5, 200], [1, 40], (12, 2))
    return [
        (np.array([[1.0], [2], [3]]), np.array([10.0, 20, 30]), np.array([[4.0], [5], [6]])),
        (X, X @ [3, 0.1] + rng.normal(size=12), rng.normal([7, 100], [2, 10], (4, 2))),
        (X, X @ [-1, 0.5], X[:1]),
    ]


REFITTED_SCALER = Exercise(
    "07/refitted-scaler",
    scale_and_predict,
    starter=refits_the_scaler,
    cases=shifted_tables,
    mistakes=[refits_the_scaler, leaves_new_rows_raw],
    hints=[
        "Print the scaled `X` and the scaled `X_new`. Should they be the same?",
        "`fit_transform` learns a mean and an SD, then uses them. `transform` only uses them.",
    ],
)


# Exercise 4


def useful_columns(table: pd.DataFrame) -> list[str]:
    """Test for a constant first, since a correlation divides by the SD. Comparing only with the
    columns already kept leaves one of each set of copies. A column that is the *sum* of two others
    gets through; lesson 4's variance inflation factor finds those."""
    kept: list[str] = []
    for name, column in table.items():
        if column.std() >= 1e-9 and all(abs(column.corr(table[k])) < 1 - 1e-9 for k in kept):
            kept.append(name)
    return kept


def varying(table: pd.DataFrame) -> pd.DataFrame:
    return table.loc[:, table.std() >= 1e-9]


def unmatched(copies: pd.DataFrame) -> list[str]:
    return list(copies.columns[~np.triu(copies, 1).any(axis=0)])


def wants_exactly_zero(table: pd.DataFrame) -> list[str]:
    """A constant column survived, because rounding left its SD just above 0. Compare the SD with
    the tolerance."""
    return unmatched(table.loc[:, table.std() != 0].corr().abs() > 1 - 1e-9)


def wants_exactly_one(table: pd.DataFrame) -> list[str]:
    """A copy in other units survived, because rounding left its correlation just short of 1.
    Compare with `1 - 1e-9`."""
    return unmatched(varying(table).corr().abs() == 1)


def misses_mirror_images(table: pd.DataFrame) -> list[str]:
    """A column that falls exactly as another rises is a copy too. Take the absolute value of the
    correlation."""
    return unmatched(varying(table).corr() > 1 - 1e-9)


def drops_both_copies(table: pd.DataFrame) -> list[str]:
    """You dropped the original along with its copy. Compare each column only with those that you
    have already kept."""
    copies = varying(table).corr().abs() > 1 - 1e-9
    return list(copies.columns[copies.sum() == 1])


def tables_with_spares() -> list[Case]:
    celsius, rain, wind = np.random.default_rng(0).uniform(0, 30, (3, 8))
    weather = {
        "celsius": celsius,
        "rain": rain,
        "fahrenheit": np.round(1.8 * celsius + 32, 5),
        "feels_like": celsius - 0.05 * wind,
    }
    return [
        (pd.DataFrame({"a": [1.0, 2, 4], "b": [5.0, 5, 5], "c": [2.0, 4, 8], "d": [3.0, 1, 2]}),),
        (pd.DataFrame({"rate": [0.1, 0.1, 0.1], "age": [30.0, 41, 25]}),),
        (pd.DataFrame(weather),),
        (pd.DataFrame({"gas": [1.0, 0, 1, 0], "diesel": [0.0, 1, 0, 1], "doors": [2.0, 4, 4, 4]}),),
        (pd.DataFrame({"sent": [100.0, 200, 400], "arrived": [100.0, 199.5, 400]}),),
    ]


def is_too_tolerant(table: pd.DataFrame) -> list[str]:
    """You dropped a column that is very like another, but no copy. Your tolerance is too wide
    (`np.isclose` allows about `1e-5`). Compare with `1 - 1e-9`."""
    return unmatched(varying(table).corr().abs() > 1 - 1e-5)


USEFUL_COLUMNS = Exercise(
    "07/useful-columns",
    useful_columns,
    cases=tables_with_spares,
    mistakes=[
        wants_exactly_zero,
        wants_exactly_one,
        misses_mirror_images,
        drops_both_copies,
        is_too_tolerant,
    ],
    hints=[
        "Start with an empty list, `kept`, and loop over `table.columns`. Test the SD first.",
        "`table[name].corr(table[other])` is a correlation. Keep `name` if its absolute value is "
        "below `1 - 1e-9` for every `other` in `kept`.",
    ],
)

LEAK = Quiz(
    "07/leak",
    "You do each of these to the whole table, and then cross-validate. Which one can flatter the "
    "score?",
    {
        "Converting every length from inches to centimetres.": "That is a fixed rule. It would be "
        "the same whichever rows you had, so it carries nothing from one row to another.",
        "Adding the column `horsepower / curb_weight` for each car.": "Each value comes from its "
        "own row's predictors, which you will also have for a new car.",
        "Replacing each make by its mean price.": "Each held-out car's price went into its own "
        "feature. For a make with one car, the feature *is* the answer. Work such means out inside "
        "the fold.",
    },
    right="C",
)


# Exercise 5


def selected_mse(X: np.ndarray, y: np.ndarray, k: int) -> float:
    """`cross_val_score` refits whatever it is given, and nothing else. Inside the pipeline, the
    selection is made afresh from each fold's training rows, so the held-out rows have no say."""
    from sklearn.feature_selection import SelectKBest, f_regression
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import KFold, cross_val_score
    from sklearn.pipeline import make_pipeline

    folds, scoring = KFold(3, shuffle=True, random_state=0), "neg_mean_squared_error"
    model = make_pipeline(SelectKBest(f_regression, k=k), LinearRegression())
    return -cross_val_score(model, X, y, cv=folds, scoring=scoring).mean()


def selects_first(X: np.ndarray, y: np.ndarray, k: int) -> float:
    """The columns are still chosen with every row's response in view. Give `cross_val_score` the
    whole of `X`, and a model that does its own selecting."""
    from sklearn.feature_selection import SelectKBest, f_regression
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import KFold, cross_val_score

    folds, scoring = KFold(3, shuffle=True, random_state=0), "neg_mean_squared_error"
    best = SelectKBest(f_regression, k=k).fit_transform(X, y)
    return -cross_val_score(LinearRegression(), best, y, cv=folds, scoring=scoring).mean()


def selects_nothing(X: np.ndarray, y: np.ndarray, k: int) -> float:
    """The leak has gone, and so has the selection: this model uses every column. Make `SelectKBest`
    the first step of a pipeline."""
    return selected_mse(X, y, X.shape[1])


def noise_tables() -> list[Case]:
    rng = np.random.default_rng(0)
    small = np.array([[1.0, 7], [4, 2], [2, 5], [8, 1], [5, 9], [7, 4]])
    return [
        (small, np.array([3.0, 1, 6, 5, 9, 8]), 1),
        (rng.normal(size=(24, 60)), rng.normal(size=24), 4),
    ]


LEAKY_SELECTION = Exercise(
    "07/leaky-selection",
    selected_mse,
    starter=selects_first,
    cases=noise_tables,
    mistakes=[selects_first, selects_nothing],
    hints=[
        "Which line looks at `y` before any rows have been held out?",
        "Import `make_pipeline` from `sklearn.pipeline`, join the selector to the model, and "
        "cross-validate that on `X`.",
    ],
)

WHICH_SPLIT = Quiz(
    "07/which-split",
    "You have 20 blood-pressure readings from each of 50 patients. The model will be used on new "
    "patients. How should you deal the folds?",
    {
        "Shuffle all 1,000 readings, so that the folds are alike.": "Every patient would be on "
        "both sides, and the model could score well by recognising them. It will not recognise a "
        "new patient.",
        "Keep each patient's readings in one fold.": "Then every score comes from people whom the "
        "model has never met, as it will in use.",
        "Train on each patient's early readings, and score on the later ones.": "That is the right "
        "test for forecasting the patients that you already have. It says little about new ones.",
    },
    right="B",
)


# Exercise 6


def forecast_errors(year: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Masks on the year need no sorting, and never cut a year in two as a split by row number
    would. The median is learned, like the line, so it comes from the past alone, and the same value
    fills the holes on both sides."""
    errors = []
    for now in np.unique(year)[1:]:
        past, present = year < now, year == now
        filled = np.where(np.isnan(x), np.nanmedian(x[past]), x)
        line = np.polyfit(filled[past], y[past], deg=1)
        errors.append(np.mean((y[present] - np.polyval(line, filled[present])) ** 2))
    return np.array(errors)


def one_error(past: np.ndarray, present: np.ndarray, x: np.ndarray, y: np.ndarray) -> float:
    rows = np.concatenate([np.flatnonzero(past), np.flatnonzero(present)])
    return forecast_errors(np.repeat([0, 1], [past.sum(), present.sum()]), x[rows], y[rows])[0]


def fills_first(year: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Your median comes from all the years, the future included. Work it out inside the loop, from
    the earlier years."""
    return forecast_errors(year, np.where(np.isnan(x), np.nanmedian(x), x), y)


def includes_this_year(year: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The year being scored is among the training rows. Use `<`, not `<=`."""
    return np.array([one_error(year <= now, year == now, x, y) for now in np.unique(year)[1:]])


def sees_the_future(year: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """You trained on all the *other* years, later ones included. That is a grouped split; a
    forecast has only the past."""
    return np.array([one_error(year != now, year == now, x, y) for now in np.unique(year)[1:]])


def remembers_one_year(year: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """You trained on the previous year alone. Use all the earlier years."""
    years = np.unique(year)
    pairs = zip(years[:-1], years[1:], strict=True)
    return np.array([one_error(year == last, year == now, x, y) for last, now in pairs])


def yearly_rows() -> list[Case]:
    rng = np.random.default_rng(0)
    year = rng.permutation(np.repeat([2015, 2016, 2018, 2019], [9, 6, 8, 7]))
    x = rng.normal(year - 2010, 1)
    y = 2 * x + rng.normal(0, 1, 30)
    x[::5] = np.nan
    return [
        (
            np.array([2021, 2020, 2020, 2022, 2021]),
            np.array([5, 1, 3, 8, np.nan]),
            np.array([9.0, 2, 6, 15, 7]),
        ),
        (year, x, y),
    ]


def fills_each_side_alone(year: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The year being scored was filled with its own median. The line learned what a filled value
    means from the earlier years, so use their median on both sides."""
    errors = []
    for now in np.unique(year)[1:]:
        present = year == now
        filled = np.where(present & np.isnan(x), np.nanmedian(x[present]), x)
        errors.append(one_error(year < now, present, filled, y))
    return np.array(errors)


FORECAST_ERRORS = Exercise(
    "07/forecast-errors",
    forecast_errors,
    cases=yearly_rows,
    mistakes=[
        fills_first,
        includes_this_year,
        sees_the_future,
        remembers_one_year,
        fills_each_side_alone,
    ],
    hints=[
        "`np.unique(year)` is sorted. Loop over all but its first value, and make two masks: the "
        "earlier rows, and this year's.",
        "Inside the loop, take `np.nanmedian` of the earlier rows' `x`. Fill both sets with it.",
        "`np.polyfit(..., deg=1)` fits the line, and `np.polyval` predicts with it.",
    ],
)

NOTES = Notes(
    cut="Show the ordinal encoder and the two scalers without discussion, and leave exercises 2, 4 "
    "and 6 as homework.",
    explorers=[
        "Take a vote on the three reasons. Most people expect big engines to bias the line. Show "
        "that only the SD grows, then switch to dear cars and look at which points are left.",
        "Start at 10 columns, where the clouds are the same, and move right. Remind the room at "
        "1,000 that every number on the screen is noise.",
    ],
    misconceptions=[
        "That dropping incomplete rows is always the cautious choice.",
        "That a step which is not the model cannot leak.",
        "That shuffled folds are right for every question.",
    ],
    discussion=[
        "The insurance figure is missing mostly for dear cars. What happens to our model on the "
        "day that someone fills in the gaps at the source?",
        "In a table from your own work, which rows are near twins, and which column would not be "
        "known in time?",
    ],
)
