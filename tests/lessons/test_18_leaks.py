"""The capstone names every kind of leak, and accuses no honest answer."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern, WhiteKernel
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer, StandardScaler, TargetEncoder

import helpers
from helpers import capstone
from solutions import lesson_18 as key
from tests.reference.make_concrete_forecasts import forecast

X, y = capstone.concrete()
INGREDIENTS = list(X.columns.drop("age"))
MIXES = key.label_mixes(X.join(y))
MILESTONES = ["18/features", "18/interval", "18/final"]


def recipe(rows):
    return pd.util.hash_pandas_object(rows[INGREDIENTS], index=False).astype(str)


def mean_by(label, values=y, fallback=True):
    def look_up(rows):
        found = label(rows).map(values.groupby(label(X)).mean())
        return found.fillna(values.mean()) if fallback else found

    return look_up


def fitted(model, rows=slice(None), values=y):
    fit = cache(lambda: model.fit(key.make_features(X)[rows], values[rows]))
    return lambda new: fit().predict(key.make_features(new))


def loaded_inside(rows):
    means = helpers.load("concrete").groupby(INGREDIENTS)[y.name].mean()
    return rows.join(means, on=INGREDIENTS)[y.name]


def nearest_mix(rows):
    nearest = KNeighborsRegressor(1).fit(X[INGREDIENTS], y.groupby(MIXES).transform("mean"))
    return nearest.predict(rows[INGREDIENTS])


def cross_fitted(rows):
    encoded = TargetEncoder(target_type="continuous").fit_transform(MIXES[:, None], y)
    return pd.Series(encoded.ravel()).reindex(rows.index).fillna(y.mean())


LEAKS = {
    "the strength by index": lambda rows: y[rows.index],
    "mix means": mean_by(recipe, fallback=False),
    "mix means with a fallback": mean_by(recipe),
    "mix means loaded inside": loaded_inside,
    "rounded mix means": mean_by(lambda rows: recipe((rows / 20).round())),
    "means by cement": mean_by(lambda rows: rows["cement"]),
    "the nearest mix's mean": nearest_mix,
    "the strength at 7 days": mean_by(recipe, y.where(X["age"] == 7)),
    "target encoding in shuffled folds": cross_fitted,
    "a forest": fitted(RandomForestRegressor(20, random_state=0)),
    "a forest on most mixes": fitted(RandomForestRegressor(20, random_state=0), MIXES % 4 > 0),
    "boosted trees": fitted(GradientBoostingRegressor(random_state=0)),
    "neighbours": fitted(make_pipeline(StandardScaler(), KNeighborsRegressor())),
}


def splines(alpha=0.1):
    return make_pipeline(SplineTransformer(n_knots=4), Ridge(alpha))


def predictor(model, features=key.make_features):
    return lambda X, y, X_new: model.fit(features(X), y).predict(features(X_new))


def with_margin(predict):
    """Intervals of 1.9 times the training RMSE, which is about right for a stiff model."""

    def interval(X, y, X_new):
        y_hat, margin = predict(X, y, X_new), 1.9 * key.rmse(y, predict(X, y, X))
        return y_hat - margin, y_hat + margin

    return interval


def answer(id, features):
    predict = predictor(make_pipeline(StandardScaler(), LinearRegression()), features)
    return dict(zip(MILESTONES, [features, with_margin(predict), predict], strict=True))[id]


def with_column(column):
    return lambda rows: key.make_features(rows).assign(extra=np.asarray(column(rows)))


def assert_leaks(id, function):
    verdict = helpers.check(id, function)
    assert verdict.status == "wrong" and "**your answer leaks" in verdict.message, verdict.message


@pytest.mark.parametrize("id", MILESTONES)
@pytest.mark.parametrize("leak", LEAKS)
def test_a_feature_made_from_the_whole_table_is_named_as_a_leak(id, leak):
    assert_leaks(id, answer(id, with_column(LEAKS[leak])))


@pytest.mark.parametrize("leak", ["mix means", "the nearest mix's mean", "a forest", "neighbours"])
def test_a_leak_is_named_inside_trees_and_with_no_model_at_all(leak):
    trees = GradientBoostingRegressor(max_features=3, random_state=0)
    assert_leaks("18/final", predictor(trees, with_column(LEAKS[leak])))
    assert_leaks("18/final", lambda X, y, X_new: LEAKS[leak](X_new))


def test_a_pinch_of_leak_in_an_honest_model_is_named():
    def blend(X, y, X_new):
        return 0.98 * predictor(splines())(X, y, X_new) + 0.02 * mean_by(recipe)(X_new)

    assert_leaks("18/final", blend)


def test_a_model_too_stiff_to_remember_must_still_be_refitted():
    predict = fitted(LinearRegression())
    verdict = helpers.check("18/final", lambda X, y, X_new: predict(X_new))
    assert verdict.status == "wrong"
    assert "**a leak**" in verdict.message and "Fit inside the function" in verdict.message


def test_features_that_are_missing_for_new_rows_are_named():
    weak = pd.Series(cross_fitted(X))
    verdict = helpers.check("18/features", lambda X: key.make_features(X).assign(extra=weak))
    assert verdict.status == "wrong" and "**leaks**" in verdict.message


def test_mix_means_of_the_training_rows_are_named_as_a_cause_of_failure():
    def encodes(X_train, y_train, X_new):
        means = y_train.groupby(recipe(X_train)).mean()
        features = with_column(lambda rows: recipe(rows).map(means).fillna(means.mean()))
        return predictor(LinearRegression(), features)(X_train, y_train, X_new)

    for id, function in [("18/final", encodes), ("18/interval", with_margin(encodes))]:
        verdict = helpers.check(id, function)
        assert verdict.status == "wrong" and "feature made from `y_train`" in verdict.message


def engineered(rows):
    """Fixed constants, and steps at round numbers."""
    return key.make_features(rows).assign(
        abrams=96.5 / 8.2 ** (rows["water"] / (rows["cement"] + 0.7 * rows["blast_furnace_slag"])),
        maturity=rows["age"] / (4 + 0.85 * rows["age"]),
        has_ash=rows["fly_ash"] > 0,
        grade=pd.cut(rows["cement"], range(100, 600, 50), labels=False),
        litres=rows["water"].astype(int),
    )


def tuned_on_every_row(*case):
    search = GridSearchCV(splines(), {"ridge__alpha": [0.01, 0.1, 1]}, cv=GroupKFold(3))
    best = search.fit(key.make_features(X), y, groups=MIXES).best_params_["ridge__alpha"]
    return predictor(splines(best))(*case)


def encoded_in_the_pipeline(*case):
    columns = make_column_transformer(
        (TargetEncoder(target_type="continuous"), ["extra", "cement", "water"]),
        (StandardScaler(), list(X)),
    )
    return predictor(make_pipeline(columns, Ridge()), with_column(recipe))(*case)


def groups_by_index(X_train, y_train, X_new):
    search = GridSearchCV(splines(), {"ridge__alpha": [0.1, 1]}, cv=GroupKFold(3))
    search.fit(key.make_features(X_train), y_train, groups=MIXES[X_train.index])
    return search.predict(key.make_features(X_new))


def standardised(X_train, y_train, X_new):
    scaler = StandardScaler().fit(key.make_features(X_train))
    Z, Z_new = (scaler.transform(key.make_features(rows)) for rows in (X_train, X_new))
    return Z, ((y_train - y_train.mean()) / y_train.std()).to_numpy(), Z_new


def torch_net(X_train, y_train, X_new):
    """Unseeded, and left in training mode, so that even its predictions are random."""
    import torch

    arrays = standardised(X_train, y_train, X_new)
    Z, t, Z_new = (torch.tensor(array, dtype=torch.get_default_dtype()) for array in arrays)
    layers = [torch.nn.Linear(9, 32), torch.nn.Tanh(), torch.nn.Dropout(0.02)]
    net = torch.nn.Sequential(*layers, torch.nn.Linear(32, 1))
    optimizer = torch.optim.Adam(net.parameters(), lr=0.02)
    for _ in range(150):
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(net(Z).ravel(), t).backward()
        optimizer.step()
    return y_train.mean() + y_train.std() * net(Z_new).detach()


def keras_net(X_train, y_train, X_new):
    import keras

    Z, t, Z_new = standardised(X_train, y_train, X_new)
    net = keras.Sequential([keras.layers.Dense(32, "tanh"), keras.layers.Dense(1)])
    net.compile(keras.optimizers.Adam(0.02), "mse")
    net.fit(Z, t, epochs=100, batch_size=len(Z), verbose=0)
    return y_train.mean() + y_train.std() * net.predict(Z_new, batch_size=1000, verbose=0)


def process():
    kernel = 3 * Matern(6) + WhiteKernel(0.05)
    gp = GaussianProcessRegressor(kernel, normalize_y=True, optimizer=None)
    return make_pipeline(StandardScaler(), gp)


HONEST = {
    "splines": predictor(splines()),
    "a forest": predictor(RandomForestRegressor(30, random_state=0)),
    "a Gaussian process": predictor(process()),
    "log targets": predictor(
        TransformedTargetRegressor(splines(), func=np.log, inverse_func=np.exp)
    ),
    "engineered features": answer("18/final", engineered),
    "tuned on every row": tuned_on_every_row,
    "encoded in the pipeline": encoded_in_the_pipeline,
    "groups by index": groups_by_index,
}


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_model_earns_a_medal(name):
    verdict = helpers.check("18/final", HONEST[name])
    assert verdict.status == "right", verdict.message


def assert_scored(net):
    """Without a seed the medal is a matter of luck, so ask only that the net gets a score."""
    verdict = helpers.check("18/final", net)
    assert "your RMSE on" in verdict.message, verdict.message


@pytest.mark.parametrize("net", [torch_net, keras_net])
def test_an_unseeded_net_is_not_accused(net):
    assert_scored(net)


@pytest.mark.parametrize("id", MILESTONES[:2])
def test_engineered_features_pass_the_earlier_milestones(id):
    verdict = helpers.check(id, answer(id, engineered))
    assert verdict.status == "right", verdict.message


@pytest.mark.parametrize("name", ["splines", "a forest", "a Gaussian process"])
def test_an_honest_model_scores_on_the_copies_what_it_would_on_the_rows(name):
    case = capstone.unseen_mixes(key.FINAL_SEED, 0.25)
    error = key.rmse(y[case[2].index], HONEST[name](*case))
    assert f"**{error:.2f} MPa**" in helpers.check("18/final", HONEST[name]).message


def test_guessing_the_mean_is_poor_and_no_leak():
    verdict = helpers.check("18/final", lambda X, y, X_new: np.full(len(X_new), y.mean()))
    assert "reaches no tier" in verdict.message


def test_the_handicapped_split_asks_about_no_new_age():
    X_train, _, X_new = capstone.handicapped()
    assert set(X_new["age"]) <= set(X_train["age"])


def test_the_stored_forecasts_belong_to_this_table():
    stored = helpers.load("concrete_forecasts")["splines"]
    assert forecast("splines") == pytest.approx(stored.to_numpy(), abs=0.01)


@pytest.mark.parametrize(
    "setting",
    [
        lambda: sklearn.config_context(transform_output="pandas"),
        lambda: sklearn.config_context(enable_metadata_routing=True),
        lambda: pd.option_context("compute.use_numexpr", False, "display.precision", 1),
        lambda: np.errstate(all="raise"),
    ],
)
@pytest.mark.parametrize("id", MILESTONES)
def test_a_learners_settings_change_no_verdict(id, setting):
    answers = [answer(id, key.make_features), answer(id, with_column(loaded_inside))]
    usual = [helpers.check(id, function).message for function in answers]
    with setting():
        assert [helpers.check(id, function).message for function in answers] == usual


def test_a_net_is_scored_when_torch_defaults_to_doubles():
    import torch

    torch.set_default_dtype(torch.float64)
    try:
        assert_scored(torch_net)
    finally:
        torch.set_default_dtype(torch.float32)
