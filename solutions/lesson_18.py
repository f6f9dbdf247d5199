"""The capstone: the strength of concrete."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

import helpers
from helpers.key import Case, Exercise, Notes
from helpers.values import numbers

RESPONSE = "compressive_strength"
TIERS = {"gold": 6.2, "silver": 7.0, "bronze": 8.0}  # the RMSE to get under, in MPa
FEATURE_TARGET = 7.6
COVERAGE, WIDEST = (0.83, 0.97), 28.0
# On these splits the models rank as they do in cross-validation, and the intervals cover about 90%.
FINAL_SEED, INTERVAL_SEED = 1, 6

Assessment = tuple[bool, str]


def concrete() -> tuple[pd.DataFrame, pd.Series]:
    table = helpers.load("concrete")
    return table.drop(columns=RESPONSE), table[RESPONSE]


def tables() -> list[Case]:
    """Ten tests of eight mixes, some of which share their cement; then everything, shuffled."""
    table = helpers.load("concrete")
    few = table.loc[[0, 1, 2, 3, 4, 5, 6, 7, 9, 12]]
    return [(few,), (table.sample(frac=1, random_state=0),)]


@cache
def families() -> np.ndarray:
    """A label for each row, shared by mixes that are within 1 kg in every ingredient."""
    from scipy.cluster.hierarchy import fclusterdata

    return fclusterdata(concrete()[0].drop(columns="age"), 1.01, "distance", "chebyshev")


def unseen_mixes(seed: int) -> list[Case]:
    """One split, then the same with doubled strengths, which a model fitted elsewhere misses."""
    X, y = concrete()
    # Families are numbered by first appearance, so the split does not depend on SciPy's labels.
    family = pd.factorize(families())[0]
    new = (np.random.RandomState(seed).random_sample(family.max() + 1) < 0.25)[family]
    return [(X[~new], factor * y[~new], X[new]) for factor in (1, 2)]


def truth(y_train: pd.Series, X_new: pd.DataFrame) -> tuple[np.ndarray, int]:
    """The new rows' strengths in MPa, and the factor by which this case multiplies strengths."""
    y = concrete()[1]
    return y[X_new.index].to_numpy(), round(y_train.sum() / y[y_train.index].sum())


def flat(result: Any, length: int) -> np.ndarray | None:
    """A result as one finite number for each row, if it is that."""
    values = numbers(result)
    fits = values.shape in [(length,), (length, 1)] and np.isfinite(values).all()
    return values.ravel() if fits else None


NOT_REFITTED = (
    "in which we doubled every strength, your answers did not follow. Fit inside the function, "
    "and only to the `X_train` and `y_train` that it is given."
)


# Milestone 1


def label_mixes(table: pd.DataFrame) -> np.ndarray:
    """A mix is its seven ingredients. Age says when a sample was crushed and strength is the
    outcome, so neither belongs in the label. `ngroup` numbers the groups and keeps the rows in
    their order."""
    ingredients = list(table.columns.drop(["age", "compressive_strength"]))
    return table.groupby(ingredients).ngroup().to_numpy()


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
    if pairs["label"].duplicated().any():
        return False, "rows with different ingredients got the same label."
    return True, f"You found {len(pairs)} mixes in {len(table):,} rows."


def counts_age_as_an_ingredient(table: pd.DataFrame) -> np.ndarray:
    """Age is not an ingredient. One mix crushed at 7 and at 28 days is still one mix."""
    return table.groupby(list(table.columns.drop(RESPONSE))).ngroup().to_numpy()


def looks_only_at_cement(table: pd.DataFrame) -> np.ndarray:
    """Two mixes can have the same cement and differ in something else. Use all seven columns."""
    return table.groupby("cement").ngroup().to_numpy()


def adds_up_the_ingredients(table: pd.DataFrame) -> np.ndarray:
    """Different recipes can have the same total weight. Compare the seven amounts themselves."""
    return table.drop(columns=["age", RESPONSE]).sum(axis=1).to_numpy()


LABELS = Exercise(
    "18/label-mixes",
    label_mixes,
    cases=tables,
    assess=assess_labels,
    mistakes=[counts_age_as_an_ingredient, looks_only_at_cement, adds_up_the_ingredients],
    hints=[
        "Which columns were settled when the concrete was poured? Group the rows by those.",
        "`table.groupby(names).ngroup()` gives each row the number of its group.",
    ],
)


# Milestone 2


def split(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Draw mixes, not rows, and let each row follow its mix. Mixes differ in their number of rows,
    so a quarter of the mixes is only roughly a quarter of the rows."""
    from sklearn.model_selection import GroupShuffleSplit

    ingredients = list(table.columns.drop(["age", "compressive_strength"]))
    mixes = table.groupby(ingredients).ngroup()
    splitter = GroupShuffleSplit(1, test_size=0.25, random_state=0)
    train, test = next(splitter.split(table, groups=mixes))
    return table.iloc[train], table.iloc[test]


def assess_split(result: Any, table: pd.DataFrame) -> Assessment:
    is_pair = isinstance(result, tuple | list) and len(result) == 2
    if not is_pair or not all(isinstance(part, pd.DataFrame) for part in result):
        return False, "we need two DataFrames back: `return train, test`."
    if any(set(table) - set(part) for part in result):
        return False, "a part has lost columns. Keep them all, the strength included."
    both = pd.concat([part[list(table)] for part in result])
    if sorted(both.to_numpy().tolist()) != sorted(table.to_numpy().tolist()):
        return False, "your two parts do not make up the table. Every row goes in exactly one."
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
        return False, f"your test set has {share:.0%} of the rows. It should have 10% to 40%."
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


def split_tables() -> list[Case]:
    """Ten mixes, enough for one fold of ten to serve as the test set; then everything."""
    table = helpers.load("concrete")
    repeated = table[table.groupby(label_mixes(table))["age"].transform("size") == 2]
    few = repeated[label_mixes(repeated) < 10].sort_values("age", kind="stable")
    return [(few,), tables()[1]]


SPLIT = Exercise(
    "18/split",
    split,
    cases=split_tables,
    assess=assess_split,
    starter=splits_rows,
    mistakes=[splits_rows, cuts_off_the_end],
    hints=[
        "Label the mixes first. Then choose a quarter of the *labels* at random.",
        "Split `np.unique(mixes)` instead of the table. `np.isin(mixes, chosen)` then picks the "
        "rows. Or use `GroupShuffleSplit`, whose `split` takes `groups=`.",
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


def models_to_score() -> list[Case]:
    from sklearn.linear_model import LinearRegression, Ridge

    X, y = concrete()
    mixes = label_mixes(X.join(y))
    return [
        (LinearRegression(), X[["cement", "age"]][:12], y[:12], mixes[:12]),
        (Ridge(), X, y, mixes),
    ]


GROUPED = Exercise(
    "18/grouped-rmse",
    grouped_rmse,
    cases=models_to_score,
    mistakes=[shuffles_rows, averages_the_folds, scores_the_training_rows],
    hints=[
        "`cross_val_predict` returns a held-out prediction for every row.",
        "Give it the folds as `cv=` and the mixes as `groups=`. Then take the RMSE against `y`.",
    ],
)


# Milestone 4


def make_features(X: pd.DataFrame) -> pd.DataFrame:
    """Concrete gains about as much from day 7 to day 28 as from day 28 to day 112, which is what a
    logarithm describes. That one change does nearly all the work. The binder is everything that
    reacts with water, and the more water there is for it, the more pores are left behind."""
    binder = X["cement"] + X["blast_furnace_slag"] + X["fly_ash"]
    return X.assign(age=np.log(X["age"]), water_per_binder=np.log(X["water"] / binder))


def assess_features(result: Any, X: pd.DataFrame) -> Assessment:
    from sklearn.linear_model import LinearRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    features, y = numbers(result), concrete()[1][X.index]
    if features.ndim != 2 or len(features) != len(X):
        return False, f"we need a table of features with {len(X):,} rows, in the same order."
    if not np.isfinite(features).all():
        return False, "some features are `nan` or `inf`. Slag, ash and plasticiser can be zero."
    if len(X) < 100:
        return True, ""
    model = make_pipeline(StandardScaler(), LinearRegression())
    rmse = grouped_rmse(model, features, y, label_mixes(X.join(y)))
    score = f"a linear model on your features has a grouped RMSE of **{rmse:.2f} MPa**."
    if rmse >= FEATURE_TARGET:
        return False, f"{score} It needs to be under {FEATURE_TARGET}."
    if rmse < 4:
        return False, f"{score} That is too good to be true. Does a feature use the strength?"
    return True, f"On unseen mixes, {score}"


def logs_everything(X: pd.DataFrame) -> pd.DataFrame:
    """The log of zero is minus infinity. Take logs only of columns that are always positive."""
    return np.log(X)


def only_standardises(X: pd.DataFrame) -> pd.DataFrame:
    """Rescaling a column changes its coefficient and no prediction. The line needs a bend."""
    return (X - X.mean()) / X.std()


def squares_the_age(X: pd.DataFrame) -> pd.DataFrame:
    """A parabola rises too slowly in the first week, and then turns down. Look again at the first
    figure: what rises fast and then ever more slowly?"""
    return X.assign(age_squared=X["age"] ** 2)


FEATURES = Exercise(
    "18/features",
    make_features,
    cases=lambda: [(concrete()[0][::100],), (concrete()[0],)],
    assess=assess_features,
    mistakes=[logs_everything, only_standardises, squares_the_age],
    hints=[
        "Fit a plain linear model, and plot its residuals against each predictor. One plot arches.",
        "Ages run from 1 day to 365, and the early days matter most. Try the log of that column.",
    ],
)


# Milestone 5


def predict_interval(
    X_train: pd.DataFrame, y_train: pd.Series, X_new: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """The margin must come from misses like the ones to come, which are misses on unseen mixes.
    Grouped folds give one for every training row, so no rows are lost to a calibration set. Tests
    of one mix miss together, so the 90% is approximate, and it is an average over all mixes."""
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import GroupKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer, SplineTransformer

    log_age = FunctionTransformer(lambda X: X.assign(age=np.log(X["age"])))
    model = make_pipeline(log_age, SplineTransformer(n_knots=4), Ridge(alpha=0.1))
    mixes = X_train.groupby(list(X_train.columns.drop("age"))).ngroup()
    folds = GroupKFold(5, shuffle=True, random_state=0)
    held_out = cross_val_predict(model, X_train, y_train, groups=mixes, cv=folds)
    margin = np.quantile(np.abs(y_train - held_out), 0.9)
    y_hat = model.fit(X_train, y_train).predict(X_new)
    return y_hat - margin, y_hat + margin


def assess_interval(
    result: Any, X_train: pd.DataFrame, y_train: pd.Series, X_new: pd.DataFrame
) -> Assessment:
    y, factor = truth(y_train, X_new)
    ends = [flat(end, len(y)) for end in result] if len(result) == 2 else [None, None]
    if ends[0] is None or ends[1] is None or (ends[0] > ends[1]).any():
        return False, f"we need `lower, upper`, in that order: {len(y)} finite numbers in each."
    lower, upper = ends[0] / factor, ends[1] / factor
    covered, width = np.mean((lower <= y) & (y <= upper)), np.mean(upper - lower)
    if factor != 1:
        return (True, "") if covered > 0.5 else (False, NOT_REFITTED)
    score = f"your intervals cover **{covered:.1%}** of the tests, and average **{width:.1f} MPa**"
    if covered < COVERAGE[0]:
        return False, f"{score} wide. They should cover at least {COVERAGE[0]:.0%}."
    if covered > COVERAGE[1]:
        return False, f"{score} wide. Above {COVERAGE[1]:.0%}, they are wider than they need be."
    if width >= WIDEST:
        return False, f"{score} wide. To get under {WIDEST:.0f} MPa, improve the model."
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
    cases=lambda: unseen_mixes(INTERVAL_SEED),
    assess=assess_interval,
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
    """The effect of water depends on the binder, and the effect of age on the slag and ash. An
    additive model cannot say that, and boosted trees can. A tree asks about one column at a time,
    so it helps to hand it the ratios. It needs no log of age, since only the order matters. Giving
    each tree some of the rows, and each question some of the columns, reduces the variance."""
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
    y, factor = truth(y_train, X_new)
    if (y_hat := flat(result, len(y))) is None:
        return False, f"we need {len(y)} finite numbers: a prediction for each row of `X_new`."
    rmse = np.sqrt(np.mean((y - y_hat / factor) ** 2))
    if factor != 1:
        return (True, "") if rmse < 12 else (False, NOT_REFITTED)
    mixes = len(set(label_mixes(X_new.assign(compressive_strength=y))))
    score = f"your RMSE on {len(y)} tests of {mixes} unseen mixes is **{rmse:.2f} MPa**."
    reached = [tier for tier, limit in TIERS.items() if rmse < limit]
    if rmse > 1.2 * y.std():
        return False, (
            f"{score} That is worse than guessing the mean. Does `X_new` get the same preparation "
            "as `X_train`, and are your predictions in MPa and in the order of its rows?"
        )
    if not reached:
        return False, f"{score} That reaches no tier: bronze is under {TIERS['bronze']}."
    ahead = [f" Under {TIERS[tier]} is {tier}." for tier in TIERS if tier not in reached]
    return True, f"After refitting, {score} That is **{reached[0]}**.{''.join(ahead[-1:])}"


def fits_the_raw_columns(
    X_train: pd.DataFrame, y_train: pd.Series, X_new: pd.DataFrame
) -> np.ndarray:
    """That is the plain linear model, for which day 300 adds as much as day 3. Bring in your
    features from milestone 4."""
    from sklearn.linear_model import LinearRegression

    return LinearRegression().fit(X_train, y_train).predict(X_new)


def stays_in_logs(X_train: pd.DataFrame, y_train: pd.Series, X_new: pd.DataFrame) -> np.ndarray:
    """These are logs of strengths. Turn them back into MPa."""
    return fits_the_raw_columns(make_features(X_train), np.log(y_train), make_features(X_new))


FINAL = Exercise(
    "18/final",
    predict_strength,
    cases=lambda: unseen_mixes(FINAL_SEED),
    assess=assess_predictions,
    mistakes=[fits_the_raw_columns, stays_in_logs],
    hints=[
        "Your features from milestone 4 and a linear model should reach bronze. Put them in a "
        "pipeline with `FunctionTransformer`, so that `X_new` gets the same treatment.",
        "For silver, let every predictor bend: `SplineTransformer` with a few knots, then `Ridge`.",
        "For gold you need interactions. Try a few hundred boosted trees, and give them the ratio "
        "of water to cement, and of water to cement, slag and ash together.",
    ],
)

NOTES = Notes(
    cut="Do milestones 1 to 4 in class. Set 5, 6 and the report as homework.",
    explorers=[],
    misconceptions=[
        "That a row is an independent observation just because it has a line of its own.",
        "That a leak flatters every model alike. It flatters the flexible ones most.",
        "That a test score is still honest after ten tries at it.",
    ],
    discussion=[
        "A laboratory has crushed a mix at 7 days and wants its strength at 28. Which split would "
        "be honest now?",
        "A beam fails only if the concrete is too weak. What interval would an engineer ask for?",
    ],
)
