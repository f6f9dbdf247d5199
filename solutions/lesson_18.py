"""The capstone: the strength of concrete."""

from typing import Any

import numpy as np
import pandas as pd

import helpers
from helpers import capstone
from helpers.capstone import RESPONSE, concrete
from helpers.key import Case, Exercise, Notes
from helpers.settings import usual_settings
from helpers.values import numbers

TIERS = {"gold": 6.2, "silver": 7.0, "bronze": 8.0}  # the RMSE to get under, in MPa
FEATURE_TARGET = 7.6
COVERAGE, WIDEST = (0.83, 0.97), 28.0
LOW_COVERAGE = 0.87  # a pass below this comes with a caution
# On these splits the models rank as they do in cross-validation, and the intervals cover about 90%.
FINAL_SEED, INTERVAL_SEED = 1, 6
SECONDS = 600  # for milestones 5 and 6, which may train a net or search a grid in every fold

Assessment = tuple[bool, str]


# Milestone 1


def label_mixes(table: pd.DataFrame) -> np.ndarray:
    """A mix is its seven ingredients. Age says when a sample was crushed and strength is the
    outcome, so neither belongs in the label. `ngroup` numbers the groups and keeps the rows in
    their order."""
    ingredients = list(table.columns.drop(["age", "compressive_strength"]))
    return table.groupby(ingredients).ngroup().to_numpy()


def tables_to_label() -> list[Case]:
    """Ten tests of eight mixes; everything, shuffled; then one mix varied in each amount alone."""
    table = helpers.load("concrete")
    few = table.loc[[0, 1, 2, 3, 4, 5, 6, 7, 9, 12]]
    varied = table.iloc[200].to_numpy() + 0.1 * np.eye(10, 9)
    return [
        (few,),
        (table.sample(frac=1, random_state=0),),
        (pd.DataFrame(varied, None, list(table)),),
    ]


def assess_labels(result: Any, table: pd.DataFrame) -> Assessment:
    labels, mixes = np.asarray(result), label_mixes(table)
    if labels.shape != mixes.shape:
        return False, f"we need one label for each of the {len(table)} rows, in a flat array."
    pairs = pd.DataFrame({"mix": mixes, "label": pd.factorize(labels)[0]}).drop_duplicates()
    if pairs["mix"].duplicated().any():
        return False, (
            "rows with the same seven ingredients got different labels. A label must not depend "
            "on the age, the strength or the row's position."
        )
    for name in table.columns.drop(["age", RESPONSE]):
        if table[name].groupby(pd.factorize(labels)[0]).nunique().max() > 1:
            return False, (
                f"rows with different amounts of `{name}` got the same label. Compare all seven "
                "ingredients, each on its own and unrounded."
            )
    return True, f"You found {len(pairs)} mixes in {len(table):,} rows." if len(table) > 100 else ""


def counts_age_as_an_ingredient(table: pd.DataFrame) -> np.ndarray:
    """Age is not an ingredient. One mix crushed at 7 and at 28 days is still one mix."""
    return table.groupby(list(table.columns.drop(RESPONSE))).ngroup().to_numpy()


def counts_strength_too(table: pd.DataFrame) -> np.ndarray:
    """Strength is the outcome, and differs from one test of a mix to the next. Leave it out, along
    with the age."""
    return table.groupby(list(table.columns.drop("age"))).ngroup().to_numpy()


def counts_first_sightings(table: pd.DataFrame) -> np.ndarray:
    """That gives a repeated mix the label of the row above it, but the tests of one mix are not
    always next to each other. Group the rows instead."""
    return (~table.duplicated(list(table.columns.drop(["age", RESPONSE])))).cumsum().to_numpy()


def looks_only_at_cement(table: pd.DataFrame) -> np.ndarray:
    """Two mixes can have the same cement and differ in something else. Use all seven columns."""
    return table.groupby("cement").ngroup().to_numpy()


def adds_up_the_ingredients(table: pd.DataFrame) -> np.ndarray:
    """Different recipes can have the same total weight. Compare the seven amounts themselves."""
    return table.drop(columns=["age", RESPONSE]).sum(axis=1).to_numpy()


LABELS = Exercise(
    "18/label-mixes",
    label_mixes,
    cases=tables_to_label,
    assess=assess_labels,
    mistakes=[
        counts_age_as_an_ingredient,
        counts_strength_too,
        counts_first_sightings,
        looks_only_at_cement,
        adds_up_the_ingredients,
    ],
    hints=[
        "Which columns were settled when the concrete was poured? Group the rows by those.",
        "`table.groupby(names).ngroup()` gives each row the number of its group.",
    ],
)


# Milestone 2


def split(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Draw mixes, not rows, and let each row follow its mix. Mixes differ in their number of rows,
    so a quarter of the mixes is only roughly a quarter of the rows."""
    from sklearn.model_selection import train_test_split

    ingredients = list(table.columns.drop(["age", "compressive_strength"]))
    mixes = table.groupby(ingredients).ngroup()
    _, chosen = train_test_split(np.unique(mixes), test_size=0.25, random_state=0)
    is_test = np.isin(mixes, chosen)
    return table[~is_test], table[is_test]


def assess_split(result: Any, table: pd.DataFrame) -> Assessment:
    is_pair = isinstance(result, tuple | list) and len(result) == 2
    if not is_pair or not all(isinstance(part, pd.DataFrame) for part in result):
        return False, "we need two DataFrames back: `return train, test`."
    if any(set(table) - set(part) for part in result):
        return False, "a part has lost columns. Keep them all, the strength included."
    both = pd.concat([part[list(table)] for part in result])
    if sorted(both.to_numpy().tolist()) != sorted(table.to_numpy().tolist()):
        return False, (
            f"your two parts, with {len(both)} rows between them, do not make up this table of "
            f"{len(table)}. Every row goes in exactly one, unchanged."
        )
    train, test = np.split(label_mixes(both), [len(result[0])])
    if leaked := np.isin(test, train).sum():
        return False, (
            f"**your split leaks mixes**: {leaked} of its {len(test)} test rows come from a mix "
            "that is also in the training set."
        )
    if len(table) < 100:  # too few mixes to ask for any particular share
        return True, ""
    share = len(test) / len(table)
    if not 0.1 <= share <= 0.4:
        order = " Is the order `train, test`?" if 0.7 <= share <= 0.9 else ""
        return False, f"your test set has {share:.0%} of the rows, and needs 10% to 40%.{order}"
    return True, f"Your test set has {share:.0%} of the rows, and no mix is on both sides."


def splits_rows(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`train_test_split` deals out single rows, so one mix's tests land on both sides. Deal out
    whole mixes."""
    from sklearn.model_selection import train_test_split

    train, test = train_test_split(table, test_size=0.25, random_state=0)
    return train, test


def cuts_off_the_end(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tests of one mix are not always next to each other, so one cut does not part them."""
    cut = int(0.75 * len(table))
    return table.iloc[:cut], table.iloc[cut:]


def draws_mixes_and_ages(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Your groups count the age as an ingredient, so a mix can train at 7 days and be tested at 28.
    Group by the seven ingredients alone."""
    from sklearn.model_selection import train_test_split

    tests = counts_age_as_an_ingredient(table)
    held = np.isin(tests, train_test_split(pd.unique(tests), test_size=0.25, random_state=0)[1])
    return table[~held], table[held]


def draws_a_label_for_each_row(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """You drew a quarter of the *rows'* labels, and each brought the rest of its mix along. Draw
    from the distinct labels, `np.unique(mixes)`."""
    from sklearn.model_selection import train_test_split

    mixes = label_mixes(table)
    held = np.isin(mixes, train_test_split(mixes, test_size=0.25, random_state=0)[1])
    return table[~held], table[held]


def split_tables() -> list[Case]:
    """Ten mixes, enough for one fold of ten to serve as the test set; then everything."""
    table = helpers.load("concrete")
    repeated = table[table.groupby(label_mixes(table))["age"].transform("size") == 2]
    few = repeated[label_mixes(repeated) < 10].sort_values("age", kind="stable")
    return [(few,), (table.sample(frac=1, random_state=0),)]


SPLIT = Exercise(
    "18/split",
    split,
    cases=split_tables,
    assess=assess_split,
    starter=splits_rows,
    mistakes=[splits_rows, cuts_off_the_end, draws_mixes_and_ages, draws_a_label_for_each_row],
    hints=[
        "Label the mixes first. Then choose a quarter of the *labels* at random.",
        "Give `train_test_split` the array `np.unique(mixes)` instead of the table. Then "
        "`np.isin(mixes, chosen)` is a mask of the test rows, and `~` turns it round.",
    ],
)


# Milestone 3


def grouped_rmse(model: object, X: pd.DataFrame, y: pd.Series, mixes: np.ndarray) -> float:
    """`cross_val_predict` fits a fresh copy of the model for each fold, and predicts each row from
    the copy that never met its mix. The folds differ in size, so we pool the residuals before
    scoring, which gives every row the same weight."""
    from sklearn.model_selection import GroupKFold, cross_val_predict

    folds = GroupKFold(5, shuffle=True, random_state=0)
    y_hat = cross_val_predict(model, X, y, groups=mixes, cv=folds)
    return np.sqrt(np.mean((y - y_hat) ** 2))


def shuffles_rows(model: Any, X: pd.DataFrame, y: pd.Series, mixes: np.ndarray) -> float:
    """These folds leak mixes. `KFold` ignores `groups`; `GroupKFold` keeps each mix whole."""
    from sklearn.model_selection import KFold, cross_val_predict

    y_hat = cross_val_predict(model, X, y, cv=KFold(5, shuffle=True, random_state=0))
    return np.sqrt(np.mean((y - y_hat) ** 2))


def averages_the_folds(model: Any, X: pd.DataFrame, y: pd.Series, mixes: np.ndarray) -> float:
    """That is the mean of five RMSEs, which counts a small fold as much as a large one. Collect
    all the held-out predictions, then take one RMSE."""
    from sklearn.model_selection import GroupKFold, cross_val_score

    folds, scoring = GroupKFold(5, shuffle=True, random_state=0), "neg_root_mean_squared_error"
    return -cross_val_score(model, X, y, groups=mixes, cv=folds, scoring=scoring).mean()


def scores_the_training_rows(model: Any, X: pd.DataFrame, y: pd.Series, mixes: np.ndarray) -> float:
    """That is the training error. Predict each row from a model that has not seen its mix."""
    return np.sqrt(np.mean((y - model.fit(X, y).predict(X)) ** 2))


def deals_mixes_in_order(model: Any, X: pd.DataFrame, y: pd.Series, mixes: np.ndarray) -> float:
    """Those folds keep mixes whole, but they are other folds than ours. Give `GroupKFold`
    `shuffle=True, random_state=0`."""
    from sklearn.model_selection import GroupKFold, cross_val_predict

    y_hat = cross_val_predict(model, X, y, groups=mixes, cv=GroupKFold(5))
    return np.sqrt(np.mean((y - y_hat) ** 2))


def cuts_rows_in_order(model: Any, X: pd.DataFrame, y: pd.Series, mixes: np.ndarray) -> float:
    """Those are five blocks of rows, as `cv=5` makes. They ignore `groups`, so they leak mixes.
    Pass the `GroupKFold` as `cv=`."""
    from sklearn.model_selection import cross_val_predict

    return np.sqrt(np.mean((y - cross_val_predict(model, X, y, cv=5)) ** 2))


def averages_the_squares(model: Any, X: pd.DataFrame, y: pd.Series, mixes: np.ndarray) -> float:
    """That is the root of the mean of five MSEs, which counts a small fold as much as a large one.
    Collect all the held-out predictions, then take one RMSE."""
    from sklearn.model_selection import GroupKFold, cross_val_score

    folds, scoring = GroupKFold(5, shuffle=True, random_state=0), "neg_mean_squared_error"
    return np.sqrt(-cross_val_score(model, X, y, groups=mixes, cv=folds, scoring=scoring).mean())


def held_out_residuals(model: Any, X: pd.DataFrame, y: pd.Series, mixes: np.ndarray) -> pd.Series:
    from sklearn.model_selection import GroupKFold, cross_val_predict

    folds = GroupKFold(5, shuffle=True, random_state=0)
    return y - cross_val_predict(model, X, y, groups=mixes, cv=folds)


def averages_the_sizes(model: Any, X: pd.DataFrame, y: pd.Series, mixes: np.ndarray) -> float:
    """That is the MAE. For the RMSE, square the residuals, average them, and take the root last."""
    return held_out_residuals(model, X, y, mixes).abs().mean()


def takes_the_spread(model: Any, X: pd.DataFrame, y: pd.Series, mixes: np.ndarray) -> float:
    """That is the SD of the residuals, which forgives a model for being too high or too low on
    average. The RMSE measures them from zero."""
    return held_out_residuals(model, X, y, mixes).std(ddof=0)


def brings_its_own_model(model: Any, X: pd.DataFrame, y: pd.Series, mixes: np.ndarray) -> float:
    """That is the score of a `LinearRegression`. Score the `model` that you are given."""
    from sklearn.linear_model import LinearRegression

    return grouped_rmse(LinearRegression(), X, y, mixes)


def models_to_score() -> list[Case]:
    """The last table is like a learner's `train`, whose labels are not its positions."""
    from sklearn.linear_model import LinearRegression, Ridge
    from sklearn.tree import DecisionTreeRegressor

    X, y = concrete()
    mixes = label_mixes(X.join(y))
    some = np.random.RandomState(0).permutation(len(y))[:300]
    return [
        (LinearRegression(), X[["cement", "age"]][:12], y[:12], mixes[:12]),
        (Ridge(), X, y, mixes),
        (
            DecisionTreeRegressor(max_depth=3, random_state=0),
            X.iloc[some],
            y.iloc[some],
            mixes[some],
        ),
    ]


GROUPED = Exercise(
    "18/grouped-rmse",
    grouped_rmse,
    cases=models_to_score,
    mistakes=[
        shuffles_rows,
        cuts_rows_in_order,
        deals_mixes_in_order,
        averages_the_folds,
        averages_the_squares,
        scores_the_training_rows,
        averages_the_sizes,
        takes_the_spread,
        brings_its_own_model,
    ],
    hints=[
        "`cross_val_predict` returns a held-out prediction for every row.",
        "Give it the folds as `cv=` and the mixes as `groups=`. Then take the RMSE against `y`.",
    ],
)


# What milestones 4 to 6 say about a leak. Their cases are the experiments of `helpers.capstone`.

FORESEES = (
    "**your answer leaks the strengths** of the mixes that we held out. It knows which of them "
    "came out stronger or weaker than their recipes suggest, and models that saw three times as "
    "many rows could not tell. Look for something made from the whole table: the strength itself, "
    "a mean strength for each mix, or a model fitted beforehand. A mix that nobody has poured "
    "would have no such number."
)
RECOGNISES = (
    "**your answer leaks**: it recognises rows of the table. Each row is followed, further down, "
    "by two copies with new labels and a microgram more or less of some ingredients. Your answer "
    "treats the copies alike and the original differently, so something is being looked up, by mix "
    "or by index. A mix that nobody has poured would not be there to find."
)
NOT_REFITTED = (
    "in which we divided every strength by four, your answers did not follow. So they come from a "
    "fit to other rows, and that is **a leak**: those rows include the ones that we held out."
)
FROM_THE_RECIPE = "Work out every feature from the eight columns of `X` alone."
FIT_INSIDE = "Fit inside the function, and only to the `X_train` and `y_train` that it is given."


def leak_in(y_hat: np.ndarray, X_new: pd.DataFrame) -> str | None:
    """What gives away a leak in the predictions for either experiment, if anything does."""
    if capstone.has_copies(X_new):
        return RECOGNISES if capstone.recognises(pd.Series(y_hat, X_new.index)) else None
    if capstone.foresees(pd.Series(y_hat, X_new.index)):
        return FORESEES
    y = concrete()[1][X_new.index]
    # Only the full strengths, predicted well, are evidence. A poor fit misses both.
    limit = min(rmse(y / capstone.SHRINK, y_hat), 0.7 * y.std())
    return NOT_REFITTED if rmse(y, y_hat) < limit else None


def rmse(y: Any, y_hat: np.ndarray) -> float:
    return np.sqrt(np.mean((y - y_hat) ** 2))


# Milestone 4


def make_features(X: pd.DataFrame) -> pd.DataFrame:
    """Concrete gains about as much from day 7 to day 28 as from day 28 to day 112, which is what a
    logarithm describes. That one change does nearly all the work. The binder is everything that
    reacts with water, and the more water there is for it, the more pores are left behind."""
    binder = X["cement"] + X["blast_furnace_slag"] + X["fly_ash"]
    return X.assign(age=np.log(X["age"]), water_per_binder=np.log(X["water"] / binder))


def tables_of_predictors() -> list[Case]:
    X = concrete()[0]
    return [(X,), (capstone.with_copies(X, known=capstone.handicapped()[0]),)]


@usual_settings()
def assess_features(result: Any, X: pd.DataFrame) -> Assessment:
    from sklearn.linear_model import LinearRegression, RidgeCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    values, (recipes, y) = numbers(result), concrete()
    if values.ndim != 2 or len(values) != len(X):
        return False, f"we need features for the {len(X):,} rows of `X`, in the same order."
    if not np.isfinite(values[: len(y)]).all():
        return False, "some features are `nan` or `inf`. Slag, ash and plasticiser can be zero."
    if not np.isfinite(values).all():
        return False, (
            "the rows labelled 10000 and up are new to the table, and their features hold `nan`. "
            "Looking a row up, by mix or by index, cannot work for a mix that nobody has poured, "
            f"and it **leaks** if what it finds was made from strengths. {FROM_THE_RECIPE}"
        )
    X_train, y_train, X_new = capstone.handicapped()
    features = pd.DataFrame(values, X.index)
    asked = X[np.isin(X.index % capstone.COPY, X_new.index)]
    probe = make_pipeline(StandardScaler(), RidgeCV()).fit(features.loc[X_train.index], y_train)
    if leak := leak_in(probe.predict(features.loc[asked.index]), asked):
        return False, f"{leak} {FROM_THE_RECIPE}"
    if not capstone.has_copies(X):
        return True, ""
    model = make_pipeline(StandardScaler(), LinearRegression())
    copies, mixes = values[-len(y) :], label_mixes(recipes.join(y))
    error = grouped_rmse(model, copies, y, mixes)
    score = f"a linear model on your features has a grouped RMSE of **{error:.2f} MPa**."
    if error >= FEATURE_TARGET:
        mended = grouped_rmse(model, np.c_[copies, np.log(recipes["age"])], y, mixes)
        clue = ""
        if mended < min(FEATURE_TARGET, error - 0.2):  # any spare column can shave off a little
            clue = " Your features miss some of the bend in `age`."
        return False, f"{score} It needs to be under {FEATURE_TARGET}.{clue}"
    return True, f"On unseen mixes, {score}"


def logs_everything(X: pd.DataFrame) -> pd.DataFrame:
    """The log of zero is minus infinity. Take logs only of columns that are always positive."""
    return np.log(X)


def logs_one_plus_everything(X: pd.DataFrame) -> pd.DataFrame:
    """That bends every column, including those that a line suited. Take the log only where a
    residual plot asks for it."""
    return np.log1p(X)


def only_standardises(X: pd.DataFrame) -> pd.DataFrame:
    """Rescaling a column changes its coefficient and no prediction. The line needs a bend."""
    return (X - X.mean()) / X.std()


def squares_the_age(X: pd.DataFrame) -> pd.DataFrame:
    """A parabola rises too slowly in the first week, and then turns down. Look again at the first
    figure: what rises fast and then ever more slowly?"""
    return X.assign(age_squared=X["age"] ** 2)


def keeps_the_columns(X: pd.DataFrame) -> pd.DataFrame:
    """These are the columns that you were given. If you made new ones, return that table."""
    return X


FEATURES = Exercise(
    "18/features",
    make_features,
    cases=tables_of_predictors,
    assess=assess_features,
    mistakes=[
        logs_everything,
        logs_one_plus_everything,
        only_standardises,
        squares_the_age,
        keeps_the_columns,
    ],
    hints=[
        "Fit a plain linear model, and plot its residuals against each predictor. One plot arches.",
        "Ages run from 1 day to 365, and the early days matter most. Try the log of that column.",
    ],
)


# What milestones 5 and 6 share


def experiments(seed: int) -> list[Case]:
    """The search for a leak comes first, so that a leak is never taken for a lesser fault."""
    X_train, y_train, X_new = capstone.unseen_mixes(seed, 0.25)
    return [capstone.handicapped(), (X_train, y_train, capstone.with_copies(X_new, known=X_train))]


def flat(result: Any, length: int) -> np.ndarray | None:
    """A result as one finite number for each row, if it is that."""
    values = numbers(result)
    fits = values.shape in [(length,), (length, 1)] and np.isfinite(values).all()
    return values.ravel() if fits else None


def truth(X_new: pd.DataFrame) -> np.ndarray:
    """The strengths of the rows that are scored: the last set of copies in `X_new`."""
    return concrete()[1][X_new.index[X_new.index < capstone.COPY]].to_numpy()


def astray(y: np.ndarray, y_hat: np.ndarray) -> str | None:
    """Why predictions are worse than guessing the mean, if they are."""
    if rmse(y, y_hat) <= 1.2 * y.std():
        return None
    scales = {
        "logs of strengths": np.log(y),
        "square roots of strengths": np.sqrt(y),
        "standardised strengths": (y - y.mean()) / y.std(),
    }
    for name, scaled in scales.items():
        if rmse(scaled, y_hat) < 0.7 * scaled.std():
            return f"Your predictions are {name}. Turn them back into MPa."
    return (
        "Your predictions are worse than guessing the mean. Does `X_new` get the same preparation "
        "as `X_train`, and are they in MPa and in the order of its rows?"
    )


# Milestone 5


def predict_interval(
    X_train: pd.DataFrame, y_train: pd.Series, X_new: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """The margin must come from misses like the ones to come, which are misses on unseen mixes.
    Grouped folds give one for every training row, and then we refit to all of them. Tests of one
    mix miss together, so the 90% is approximate, and it is an average over all mixes."""
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import GroupKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer, SplineTransformer

    def log_age(X: pd.DataFrame) -> pd.DataFrame:
        return X.assign(age=np.log(X["age"]))

    logged = FunctionTransformer(log_age)
    model = make_pipeline(logged, SplineTransformer(n_knots=4), Ridge(alpha=0.1))
    mixes = X_train.groupby(list(X_train.columns.drop("age"))).ngroup()
    folds = GroupKFold(5, shuffle=True, random_state=0)
    held_out = cross_val_predict(model, X_train, y_train, groups=mixes, cv=folds)
    margin = np.quantile(np.abs(y_train - held_out), 0.9)
    y_hat = model.fit(X_train, y_train).predict(X_new)
    return y_hat - margin, y_hat + margin


TOO_NARROW = (
    "Does your margin hold 90% of the misses, counting both sides? One RMSE holds only about 68%. "
    "And are those misses on unseen mixes? They come out too small on training rows, in shuffled "
    "folds, and when a feature made from `y_train` before the folds were cut leaks into them."
)


def assess_margin(y: pd.Series, centres: np.ndarray, margins: np.ndarray) -> Assessment:
    """Whether a margin that is the same for every row has shrunk along with the strengths."""
    needed = np.quantile(np.abs(y - centres), 0.9)
    if np.ptp(margins) > 1e-3 or margins[0] < 2.5 * needed:
        return True, ""
    return False, (
        f"in which we divided every strength by four, your margin is {margins[0]:.1f} MPa where "
        f"{needed:.1f} would do. Work it out inside the function, as the 0.9 quantile of the sizes "
        "of held-out residuals. A number that is typed in cannot follow the data."
    )


def assess_interval(
    result: Any, X_train: pd.DataFrame, y_train: pd.Series, X_new: pd.DataFrame
) -> Assessment:
    lower, upper = [flat(end, len(X_new)) for end in result] if len(result) == 2 else [None, None]
    if lower is None or upper is None:
        return False, f"we need `lower, upper`: two arrays of {len(X_new)} finite numbers."
    if (lower > upper).any():
        return False, "a lower end is above its upper end. Return `lower, upper`, in that order."
    centres, margins = (lower + upper) / 2, (upper - lower) / 2
    if leak := leak_in(centres, X_new):
        return False, f"{leak} {FIT_INSIDE}"
    if not capstone.has_copies(X_new):
        return assess_margin(concrete()[1][X_new.index] / capstone.SHRINK, centres, margins)
    y = truth(X_new)
    centres, margins = centres[-len(y) :], margins[-len(y) :]
    covered, width = np.mean(np.abs(y - centres) <= margins), 2 * margins.mean()
    score = f"your intervals cover **{covered:.1%}** of the tests, and average **{width:.1f} MPa**"
    if covered < COVERAGE[0]:
        why = astray(y, centres) or TOO_NARROW
        return False, f"{score} wide. They should cover at least {COVERAGE[0]:.0%}. {why}"
    if covered > COVERAGE[1]:
        return False, f"{score} wide. Above {COVERAGE[1]:.0%}, they are wider than they need be."
    if width >= WIDEST:
        return False, f"{score} wide. To get under {WIDEST:.0f} MPa, improve the model."
    if covered < LOW_COVERAGE:
        return True, (
            f"On unseen mixes, {score} wide. That passes, but it is short of 90%. It may be luck, "
            "or a margin from folds that put one mix on both sides: do yours keep mixes whole?"
        )
    return True, f"On unseen mixes, {score} wide."


def trusts_training_residuals(
    X_train: pd.DataFrame, y_train: pd.Series, X_new: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """A flexible model misses its own training rows by far less than it misses new mixes. Take
    the margin from held-out residuals."""
    from sklearn.ensemble import GradientBoostingRegressor

    model = GradientBoostingRegressor(random_state=0).fit(X_train, y_train)
    margin = np.quantile(np.abs(y_train - model.predict(X_train)), 0.9)
    return model.predict(X_new) - margin, model.predict(X_new) + margin


def ignores_the_mix(
    X_train: pd.DataFrame, y_train: pd.Series, X_new: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """That is the range of concrete in general, the same for every mix. Centre each interval on a
    prediction."""
    lower, upper = np.quantile(y_train, [0.05, 0.95])
    return np.full(len(X_new), lower), np.full(len(X_new), upper)


INTERVAL = Exercise(
    "18/interval",
    predict_interval,
    cases=lambda: experiments(INTERVAL_SEED),
    assess=assess_interval,
    seconds=SECONDS,
    mistakes=[trusts_training_residuals, ignores_the_mix],
    hints=[
        "An interval is a prediction plus or minus a margin. Which residuals are most like the "
        "ones that you will get on new mixes?",
        "Get held-out predictions for the training rows, with grouped folds. The margin is the 0.9 "
        "quantile of the sizes of their residuals. Then refit on all the training rows.",
    ],
)


# Milestone 6


def predict_strength(X_train: pd.DataFrame, y_train: pd.Series, X_new: pd.DataFrame) -> np.ndarray:
    """The effect of water depends on the binder, and the effect of age on the slag and ash. Those
    are interactions, which a curve for each column cannot capture, and boosted trees can. A tree
    asks about one column at a time, so it helps to hand it the ratios. It needs no log of age:
    "under 21 days?" picks the same rows on either scale. Giving each tree some of the rows, and
    each question some of the columns, curbs the memorising."""
    from sklearn.ensemble import GradientBoostingRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    def add_ratios(X: pd.DataFrame) -> pd.DataFrame:
        binder = X["cement"] + X["blast_furnace_slag"] + X["fly_ash"]
        return X.assign(per_cement=X["water"] / X["cement"], per_binder=X["water"] / binder)

    trees = GradientBoostingRegressor(
        n_estimators=300, subsample=0.7, max_features=3, random_state=0
    )
    model = make_pipeline(FunctionTransformer(add_ratios), trees)
    return model.fit(X_train, y_train).predict(X_new)


def assess_predictions(
    result: Any, X_train: pd.DataFrame, y_train: pd.Series, X_new: pd.DataFrame
) -> Assessment:
    if (y_hat := flat(result, len(X_new))) is None:
        return False, f"we need {len(X_new)} finite numbers: a prediction for each row of `X_new`."
    if leak := leak_in(y_hat, X_new):
        return False, f"{leak} {FIT_INSIDE}"
    if not capstone.has_copies(X_new):
        return True, ""
    y = truth(X_new)
    y_hat = y_hat[-len(y) :]
    error = rmse(y, y_hat)
    mixes = len(X_new[: len(y)].drop(columns="age").drop_duplicates())
    score = f"your RMSE on {len(y)} tests of {mixes} unseen mixes is **{error:.2f} MPa**."
    reached = [tier for tier, limit in TIERS.items() if error < limit]
    if why := astray(y, y_hat):
        return False, f"{score} {why}"
    if not reached:
        return False, (
            f"{score} That reaches no tier: bronze is under {TIERS['bronze']}. If your own folds "
            "promised far better, they leak: look for a mix on both sides, or a feature made from "
            "`y_train`, such as each mix's mean strength, which a new mix does not have."
        )
    ahead = [f" Under {TIERS[tier]} is {tier}." for tier in TIERS if tier not in reached]
    return True, f"After refitting, {score} That is **{reached[0]}**.{''.join(ahead[-1:])}"


def fits_the_raw_columns(
    X_train: pd.DataFrame, y_train: pd.Series, X_new: pd.DataFrame
) -> np.ndarray:
    """That is the plain linear model, for which day 300 adds as much as day 3. Bring in your
    features from milestone 4."""
    from sklearn.linear_model import LinearRegression

    return LinearRegression().fit(X_train, y_train).predict(X_new)


def logs_only_the_training_ages(
    X_train: pd.DataFrame, y_train: pd.Series, X_new: pd.DataFrame
) -> np.ndarray:
    """The model learned from the log of age, and is then handed ages in days. Take the log in
    `X_new` too."""
    return fits_the_raw_columns(X_train.assign(age=np.log(X_train["age"])), y_train, X_new)


FINAL = Exercise(
    "18/final",
    predict_strength,
    cases=lambda: experiments(FINAL_SEED),
    assess=assess_predictions,
    seconds=SECONDS,
    mistakes=[fits_the_raw_columns, logs_only_the_training_ages],
    hints=[
        "Your features from milestone 4 and a linear model should reach bronze. Put them in a "
        "pipeline with `FunctionTransformer`, so that `X_new` gets the same treatment.",
        "For silver, let every predictor bend: `SplineTransformer` with a few knots, then `Ridge`.",
        "For gold you need interactions. Try your colleague's boosted trees, and give them the "
        "ratio of water to cement, and of water to cement, slag and ash together.",
    ],
)

NOTES = Notes(
    cut="Do the trees and milestones 1 to 4 in class. Set 5, 6, the report and the worked solution "
    "as homework.",
    explorers=[],
    misconceptions=[
        "That a row is an independent observation just because it has a line of its own.",
        "That a leak flatters every model alike. It flatters the flexible ones most.",
        "That grouped folds make any feature safe, even one made from all the strengths.",
        "That a test score is still honest after ten tries at it.",
    ],
    discussion=[
        "A laboratory has crushed a mix at 7 days and wants its strength at 28. Which split would "
        "be honest now?",
        "A beam fails only if the concrete is too weak. What interval would an engineer ask for?",
    ],
)
