import numpy as np
import pytest
from pytest import approx
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer

import helpers
from solutions import lesson_18 as key
from tests.lessons.common import Lesson
from tests.running import LESSONS


class TestCapstone(Lesson):
    number = "18"
    explorers = 0
    agreements = []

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
        X, y = run["X"], run["y"]
        folds = GroupKFold(5, shuffle=True, random_state=0)
        y_hat = cross_val_predict(run["models"]["trees"], X, y, groups=key.families(), cv=folds)
        misses = np.abs(y - y_hat)
        assert 9 < np.quantile(misses, 0.9) < 10
        assert np.mean(misses <= 8) == approx(0.85, abs=0.02)
        assert 5.5 < np.sqrt(np.mean(misses**2)) < 6

    def test_the_lesson_states_the_tiers_that_the_check_uses(self):
        text = LESSONS["18"].read_text(encoding="utf-8")
        assert all(f"under {limit} MPa" in text for limit in key.TIERS.values())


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


@pytest.mark.parametrize("exercise", [key.FINAL, key.INTERVAL], ids=lambda e: e.id)
def test_no_new_mix_is_within_a_kilogram_of_a_training_mix(exercise):
    train, _, new = exercise.cases()[0]
    train, new = (rows.drop(columns="age").to_numpy() for rows in (train, new))
    assert np.abs(train[:, None] - new).max(axis=2).min() > 1


def test_a_model_fitted_beforehand_to_every_row_fails():
    model = HistGradientBoostingRegressor().fit(*key.concrete())
    verdict = helpers.check("18/final", lambda X_train, y_train, X_new: model.predict(X_new))
    assert verdict.status == "wrong" and "Fit inside the function" in verdict.message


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


def test_features_made_for_the_training_rows_alone_are_pointed_out():
    def forgets(X_train, y_train, X_new):
        logged = X_train.assign(age=np.log(X_train["age"]))
        return LinearRegression().fit(logged, y_train).predict(X_new)

    verdict = helpers.check("18/final", forgets)
    assert verdict.status == "wrong" and "same preparation" in verdict.message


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
