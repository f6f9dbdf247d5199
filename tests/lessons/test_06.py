import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import helpers
from helpers import key
from tests.lessons.common import Lesson
from tests.lessons.second_opinion import quoted, spline_at
from tests.running import R

NOISE = 0.7**2


class TestChoosingAModel(Lesson):
    number = "06"
    agreements = []

    def test_the_leave_one_out_errors_match_r(self, run):
        r = R["auto_mpg: leave-one-out MSE of mpg ~ horsepower, degrees 1 to 10"]
        assert run["loo_mse"] == approx(r, rel=1e-8)
        assert np.mean(run["slow"]) == approx(r[1], rel=1e-8)

    def test_the_short_cut_equals_refitting_on_every_row(self, run):
        assert run["quick"] ** 2 == approx(run["slow"], abs=1e-8)
        assert run["squares"][1] == approx(run["slow"], abs=1e-8)

    def test_the_rule_prefers_the_quadratic_to_the_winner(self, run):
        rule = key.find("06/one-standard-error", key.Exercise).solution
        assert run["degrees"][run["best"]] == run["degrees"][run["loo_mse"].argmin()] == 7
        assert rule(run["car_errors"]) == rule(run["squares"]) == 2

    def test_folds_by_hand_equal_the_grid_search(self, run):
        scores = [run["search"].cv_results_[f"split{k}_test_score"] for k in range(5)]
        rows = run["x_train"], run["y_train"]
        errors = [run["fold_errors"](*rows, degree, run["folds"]) for degree in run["degrees"]]
        assert np.array(errors) == approx(-np.transpose(scores), rel=1e-6)

    def test_the_search_recovers_the_cubic(self, run):
        search, x = run["search"], run["x"]
        assert search.best_params_ == {"polynomialfeatures__degree": 3}
        r2 = run["r2_score"](run["y_test"], search.predict(run["x_test"].reshape(-1, 1)))
        assert r2 == approx(0.898, abs=5e-4)
        assert run["final"](x) == approx(run["truth"](x), abs=0.35)

    def test_the_winners_score_is_about_a_tenth_too_low(self, run):
        assert run["reported"] / run["deserved"] == approx(0.9, abs=0.03)
        assert np.mean(run["degrees"][run["winners"]] == 3) < 0.5

    def test_the_fast_simulation_fits_the_curves_that_the_plain_loop_does(self, run):
        for degree, curve in zip(run["degrees"], run["curves"], strict=True):
            fast = run["fit_all"](run["x_fit"], run["y_fit"], degree, run["x_held"])
            assert fast == approx(curve(run["x_held"]), abs=1e-6)

    def test_a_degree_fixed_in_advance_bears_no_curse(self, run):
        assert run["held"][2].mean() == approx(run["fresh"][2].mean(), rel=0.03)

    def test_bias_variance_and_noise_add_up(self, run):
        assert run["bias_squared"] + run["variance"] + NOISE == approx(run["measured"], rel=0.04)
        assert run["variance"] == approx(NOISE * (run["degrees"] + 1) / 20, rel=0.1)
        assert run["bias_squared"][2:].max() < 0.002

    def test_the_exercises_formula_gives_the_simulated_bars(self, run):
        formula, x = key.find("06/expected-error", key.Exercise).solution, run["x_small"]
        exact = [formula(x, run["truth"](x), 0.7, degree) for degree in run["degrees"]]
        assert run["measured"] == approx(exact, rel=0.04)

    def test_more_rows_cure_variance_and_not_bias(self, run):
        training, new = np.transpose([run["learning"][n, 9] for n in run["sizes"]])
        assert np.all(np.diff(training) > 0) and np.all(np.diff(new) < 0)
        assert run["learning"][200, 9] == approx((NOISE, NOISE), abs=0.04)
        assert min(run["learning"][200, 2]) > NOISE + 0.2

    def test_weight_and_year_more_than_halve_the_error(self, run):
        assert run["validation"] / run["means"][1] == approx(0.42, abs=0.02)

    def test_neither_a_spline_nor_the_rows_find_a_shape_that_the_cubic_missed(self, run):
        x, y = run["x"], run["y"]
        cubic = run["final"](x)
        assert stats.f_oneway(*(y - cubic).reshape(10, 10)).pvalue > 0.1
        assert np.std(spline_at(x, x, y, knots=6) - cubic) < 0.2
        flexible = spline_at(run["x_test"], run["x_train"], run["y_train"], knots=6)
        assert [run["r2_score"](run["y_test"], flexible)] == approx(quoted("06"), abs=0.02)


@pytest.mark.parametrize("folds", [KFold(k, shuffle=True, random_state=42) for k in [5, 8, 10]])
def test_the_labs_story_holds_with_pipelines_and_other_folds(folds):
    fuels, _ = train_test_split(helpers.load("biomass"), test_size=0.25, random_state=0)
    errors, training = [], []
    for elements, degree in [(1, 1), (3, 2), (5, 1), (5, 2), (5, 3)]:
        X, y = fuels.iloc[:, :elements], fuels["hhv"]
        model = make_pipeline(StandardScaler(), PolynomialFeatures(degree), LinearRegression())
        errors.append(-cross_val_score(model, X, y, cv=folds, scoring="neg_mean_squared_error"))
        training.append(np.mean((y - model.fit(X, y).predict(X)) ** 2))
    a, b, c, d, e = means = np.mean(errors, axis=1)
    assert b < a < e and c > 0.98 * a and d > 0.9 * b
    assert np.argmin(training) == 4

    chosen = key.find("06/one-standard-error", key.Exercise).solution(np.array(errors)) - 1
    assert helpers.check("06/lab-ship", "ABCDE"[chosen]).status == "right"
    assert helpers.check("06/lab-error", np.sqrt(means[chosen])).status == "right"
    widest_gap = "ABCDE"[np.argmax(means - training)]
    assert helpers.check("06/lab-more-fuels", widest_gap).status == "right"


def test_a_handful_of_fuels_make_much_of_the_error():
    fuels = helpers.load("biomass")
    line = LinearRegression().fit(fuels[["carbon"]], fuels["hhv"])
    squares = np.sort((fuels["hhv"] - line.predict(fuels[["carbon"]])) ** 2)
    assert squares[-5:].sum() > 0.4 * squares.sum()
