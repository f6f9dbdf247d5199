import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer

import helpers
from helpers import capstone
from solutions import lesson_18 as key
from tests.lessons.common import Lesson
from tests.running import LESSONS


class TestCapstone(Lesson):
    number = "18"
    explorers = 0
    agreements = []

    def test_in_the_small_tree_cement_adds_more_to_an_old_sample(self, run):
        tree, columns = run["small"], run["X"].columns
        is_fork = tree.feature >= 0
        assert list(columns[tree.feature[is_fork]]) == ["age", "cement", "cement"]
        assert tree.threshold[0] == 21 and tree.threshold[is_fork].max() < 400
        assert tree.value[~is_fork].ravel().round().tolist() == [19, 35, 37, 57]

    def test_the_loop_of_trees_is_scikit_learns_boosting(self, run):
        library = GradientBoostingRegressor(max_depth=2).fit(run["cement"], run["strength"])
        assert run["so_far"] == approx(library.predict(run["cement"]))

    def test_the_colleagues_margin_is_too_tight_for_unseen_mixes(self, run):
        assert np.mean(run["misses"] <= run["claimed_margin"]) < key.COVERAGE[0]

    def test_each_model_beats_the_one_before(self, run):
        honest = run["scores"]["mixes whole"]
        assert honest.to_numpy() == approx([10.5, 7.3, 6.5, 5.2], abs=0.2)

    def test_the_leak_flatters_the_trees_most(self, run):
        flattery = run["scores"]["mixes whole"] - run["scores"]["rows shuffled"]
        assert flattery["trees"] > 1 and flattery.drop("trees").max() < 0.5
        assert run["claimed"] < run["scores"]["mixes whole"].min()

    def test_the_margin_is_too_tight_for_strong_mixes(self, run):
        assert run["margin"] == approx(8, abs=0.5)
        assert run["coverage"]["strong"] < 0.88 and run["coverage"]["weak"] > 0.92

    def test_keeping_near_twins_together_widens_the_margin(self, run):
        assert np.array_equal(run["families"], capstone.families())
        assert key.rmse(run["y"], run["y_new"]) == approx(5.7, abs=0.05)
        assert [round(margin) for margin in run["margins"].values()] == [6, 8, 13]

    def test_a_more_flexible_model_on_other_folds_needs_the_same_margins(self, run):
        deeper = clone(run["models"]["trees"])
        deeper[-1].set_params(max_depth=6, learning_rate=0.05)
        folds = GroupKFold(5, shuffle=True, random_state=1)
        y_hat = cross_val_predict(deeper, run["X"], run["y"], groups=run["families"], cv=folds)
        margins = (run["y"] - y_hat).abs().groupby(pd.qcut(y_hat, 3)).quantile(0.9)
        assert margins.to_numpy() == approx(list(run["margins"].values()), abs=1.5)

    def test_other_kinds_of_model_do_no_better_and_overrate_their_favourites_too(self, run):
        forecasts = helpers.load("concrete_forecasts")
        assert min(key.rmse(run["y"], forecasts[name]) for name in forecasts) > 5.5
        recipes = forecasts.assign(y=run["y"])[run["X"]["age"] == 28]
        recipes = recipes.groupby(run["families"][recipes.index]).mean()
        for name in forecasts:
            best = recipes.nlargest(5, name).mean()
            assert recipes["y"].mean() + 15 < best["y"] < best[name], name

    def test_the_margins_hold_beside_known_mixes_and_far_from_them(self, run):
        amounts, distance = run["X"][run["ingredients"]].to_numpy(), np.zeros(len(run["X"]))
        for train, test in run["grouped"].split(amounts, groups=run["families"]):
            distance[test] = cdist(amounts[test], amounts[train], "chebyshev").min(axis=1)
        margin = np.array([run["margins"][name] for name in run["third"]])
        covered = (run["misses"] <= margin).groupby(pd.qcut(distance, 3)).mean()
        assert covered.to_numpy() == approx([0.9] * 3, abs=0.05)

    def test_four_of_the_five_favourites_fall_short_by_more_than_their_margin(self, run):
        shortfall = run["best"]["predicted"] - run["best"]["crushed"]
        assert (shortfall > max(run["margins"].values())).sum() == 4
        assert run["best"]["crushed"].mean() - run["recipes"]["crushed"].mean() == approx(20, abs=1)

    def test_the_lesson_states_the_tiers_and_the_time_that_the_check_uses(self):
        text = LESSONS["18"].read_text(encoding="utf-8")
        assert all(f"under {limit} MPa" in text for limit in key.TIERS.values())
        assert all(f"**{e.seconds // 60} minutes**" in text for e in (key.INTERVAL, key.FINAL))


def with_features(model):
    def predict(X_train, y_train, X_new):
        return model.fit(key.make_features(X_train), y_train).predict(key.make_features(X_new))

    return predict


@pytest.mark.parametrize(
    ("answer", "tier"),
    [
        (with_features(LinearRegression()), "bronze"),
        (with_features(make_pipeline(SplineTransformer(n_knots=4), Ridge(0.1))), "silver"),
        (with_features(HistGradientBoostingRegressor()), "gold"),
        (key.predict_strength, "gold"),
    ],
)
def test_the_final_check_names_the_tier(answer, tier):
    verdict = helpers.check("18/final", answer)
    assert verdict.status == "right" and f"**{tier}**" in verdict.message


@pytest.mark.parametrize("case", [0, 1])
@pytest.mark.parametrize("exercise", [key.FINAL, key.INTERVAL], ids=lambda e: e.id)
def test_no_new_mix_is_within_a_kilogram_of_a_training_mix(exercise, case):
    train, _, new = exercise.cases()[case]
    train, new = (rows.drop(columns="age").to_numpy() for rows in (train, new))
    assert np.abs(train[:, None] - new).max(axis=2).min() > 1


@pytest.mark.parametrize("seed", range(10))
def test_any_split_of_mixes_passes_and_any_split_of_rows_fails(seed):
    def by_mix(table):
        mixes = key.label_mixes(table)
        _, chosen = train_test_split(np.unique(mixes), test_size=0.2, random_state=seed)
        held = np.isin(mixes, chosen)
        return table[~held].reset_index(drop=True), table[held].assign(mix=mixes[held])

    assert helpers.check("18/split", by_mix).status == "right"
    leaky = helpers.check("18/split", lambda table: train_test_split(table, random_state=seed))
    assert leaky.status == "wrong" and "leaks mixes" in leaky.message


@pytest.mark.parametrize("n_folds", [3, 5, 8])
def test_one_grouped_fold_passes_as_a_split(n_folds):
    def first_fold(table):
        train, test = next(GroupKFold(n_folds).split(table, groups=key.label_mixes(table)))
        return table.iloc[train], table.iloc[test]

    assert helpers.check("18/split", first_fold).status == "right"


@pytest.mark.parametrize("seed", range(10))
def test_a_lottery_for_each_mix_passes_even_if_it_draws_none_from_the_small_table(seed):
    def lottery(table):
        mixes = key.label_mixes(table)
        held = (np.random.default_rng(seed).random(mixes.max() + 1) < 0.2)[mixes]
        return table[~held], table[held]

    assert helpers.check("18/split", lottery).status == "right"


def test_a_split_with_no_test_rows_fails():
    verdict = helpers.check("18/split", lambda table: (table, table[:0]))
    assert verdict.status == "wrong" and "0% of the rows" in verdict.message


@pytest.mark.parametrize(
    ("there", "message"),
    [
        (np.log, "are logs"),
        (np.sqrt, "are square roots"),
        (lambda y: (y - y.mean()) / y.std(), "are standardised"),
        (np.square, "worse than guessing the mean"),
    ],
)
def test_predictions_left_on_another_scale_are_named(there, message):
    predict = with_features(LinearRegression())
    verdict = helpers.check("18/final", lambda X, y, X_new: predict(X, there(y), X_new))
    assert verdict.status == "wrong" and message in verdict.message


def test_a_typed_in_margin_fails():
    def typed(*case):
        y_hat = key.predict_strength(*case)
        return y_hat - 10, y_hat + 10

    verdict = helpers.check("18/interval", typed)
    assert verdict.status == "wrong" and "typed in" in verdict.message


@pytest.mark.parametrize("name", key.concrete()[0].columns.drop("age"))
def test_labels_that_overlook_any_one_ingredient_fail(name):
    verdict = helpers.check("18/label-mixes", lambda t: key.label_mixes(t.drop(columns=name)))
    assert verdict.status == "wrong" and f"amounts of `{name}`" in verdict.message


def test_a_score_that_takes_labels_for_positions_fails():
    def by_label(model, X, y, mixes):
        return key.grouped_rmse(model, X, y[np.arange(len(y))], mixes)

    assert helpers.check("18/grouped-rmse", by_label).status == "wrong"


def test_age_is_blamed_only_when_its_log_would_mend_the_features():
    ratio = helpers.check("18/features", lambda X: X.assign(ratio=X["water"] / X["cement"]))
    lost = helpers.check("18/features", lambda X: np.log(X[["age", "water"]]))
    assert ratio.status == lost.status == "wrong"
    assert "bend in `age`" in ratio.message and "bend in `age`" not in lost.message


def test_age_is_not_blamed_when_it_has_been_logged_along_with_the_rest():
    verdict = helpers.check("18/features", lambda X: np.log(X + 1))
    assert verdict.status == "wrong" and "bend in `age`" not in verdict.message
    assert "bends every column" in verdict.message


def test_a_margin_from_shuffled_folds_scrapes_through_with_a_caution():
    def shuffled(X_train, y_train, X_new):
        model = GradientBoostingRegressor(
            n_estimators=300, subsample=0.7, max_features=3, random_state=0
        )
        folds = KFold(5, shuffle=True, random_state=0)
        misses = y_train - cross_val_predict(model, X_train, y_train, cv=folds)
        margin, y_hat = np.quantile(np.abs(misses), 0.9), model.fit(X_train, y_train).predict(X_new)
        return y_hat - margin, y_hat + margin

    assert "keep mixes whole" in helpers.check("18/interval", shuffled).message
    assert "keep mixes whole" not in helpers.check("18/interval", key.predict_interval).message


def test_labels_may_be_strings():
    def as_text(table):
        return table.iloc[:, :7].astype(str).agg("/".join, axis=1)

    assert "427 mixes" in helpers.check("18/label-mixes", as_text).message


def test_intervals_that_grow_with_the_prediction_pass():
    def in_roots(X_train, y_train, X_new):
        Z, t, model = key.make_features(X_train), np.sqrt(y_train), LinearRegression()
        margin = np.quantile(np.abs(t - cross_val_predict(model, Z, t)), 0.9)
        centre = model.fit(Z, t).predict(key.make_features(X_new))
        return [np.maximum(centre - margin, 0) ** 2, (centre + margin) ** 2]

    verdict = helpers.check("18/interval", in_roots)
    assert verdict.status == "right", verdict.message


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda X: X["nothing"], "stopped with an error"),
        (lambda X: print(X), "returned nothing"),
        (lambda X: X.insert(0, "one", 1) or X, "changed the `X`"),
        (lambda X: LinearRegression(), "could not use this result"),
        (lambda X: X.head(2), "same order"),
    ],
)
def test_an_assessed_exercise_explains_a_broken_answer(answer, message):
    verdict = helpers.check("18/features", answer)
    assert verdict.status == "wrong" and message in verdict.message
