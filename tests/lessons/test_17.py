import numpy as np
from pytest import approx
from scipy.interpolate import PchipInterpolator
from sklearn.linear_model import Ridge
from sklearn.utils.estimator_checks import check_estimator

from tests.lessons.common import Lesson, solution
from tests.lessons.second_opinion import quoted
from tests.running import R


class TestBeyondPython(Lesson):
    number = "17"
    agreements = []

    def test_the_transformer_passes_scikit_learns_checks(self, run, monkeypatch):
        monkeypatch.setattr("__main__.Powers", run["Powers"], raising=False)  # for pickle
        check_estimator(run["Powers"](), on_skip=None)

    def test_the_pipeline_matches_r_before_and_after_saving(self, run):
        r = R["salary_ladder: salary ~ degree 4 in level"]
        for model in [run["sk_model"], run["reloaded"]]:
            found = model.predict(np.reshape(r["at"]["level"], (-1, 1)))
            assert found == approx(r["prediction"], rel=1e-8)

    def test_least_squares_matches_ols(self, run):
        found = run["sk_model"].predict(run["levels"])
        assert found == approx(run["mlnet"]["Ols"].to_numpy(), rel=0.002)

    def test_our_sdca_reaches_ridge_once_the_problem_is_scaled(self, run):
        assert run["w"] == approx(Ridge(alpha=0.05).fit(run["Z"], run["y"]).coef_, rel=1e-6)
        gap = {s: np.abs(run["curves"][s][-1] - run["goals"][s]).max() for s in [False, True]}
        assert gap[True] < 100 and gap[False] > 20_000
        assert np.abs(run["curves"][False]).max() < 1e7, "raw powers do not explain 310 million"

    def test_the_translated_penalty_matches_real_sdca(self, run):
        w = solution("17/penalty")(run["Z"], run["y"], 0.01)
        found = run["y"].mean() + run["features"].transform(run["levels"]) @ w
        assert found == approx(run["mlnet"]["Sdca, mended"].to_numpy(), rel=0.001)

    def test_the_duality_gap_bounds_the_distance_from_the_minimum(self, run):
        Z, y = run["Z"], run["y"] - run["y"].mean()

        def loss(w):
            return np.sum((y - Z @ w) ** 2) + 0.05 * w @ w

        best = (y - Z @ run["w"]) / 0.05
        for a in best + np.random.default_rng(0).normal(0, 1e4, (20, len(y))):
            assert loss(Z.T @ a) - loss(run["w"]) <= solution("17/duality-gap")(Z, y, a, 0.05)

    def test_boosted_trees_match_fasttree_once_they_can_split(self, run):
        ours = {rows: model.predict(run["levels"]) for rows, model in run["boosted"].items()}
        assert ours[1] == approx(run["mlnet"]["FastTree, mended"].to_numpy(), abs=0.5)
        assert ours[10] == approx(run["y"].mean())
        assert np.ptp(ours[6]) == 0 < np.ptp(ours[5])

    def test_the_tree_exercises_match_scikit_learn(self, run):
        X, y = run["X"], run["y"]
        assert solution("17/best-split")(X.ravel(), y, 1) == run["tree"].tree_.threshold[0]
        stumps = run["fast_tree"](1).set_params(max_leaf_nodes=2).fit(X, y)
        assert solution("17/boost")(X, y, X, 100, 0.2) == approx(stumps.predict(X))

    def test_the_range_holds_the_better_model_and_the_neighbours_but_not_degree_four(self, run):
        (low, high), x, y = quoted("17"), run["X"].ravel(), run["y"]
        on_logs = [np.exp(np.polyval(np.polyfit(x, np.log(y), d), 6.5)) for d in [2, 3, 4, 5]]
        assert run["on_logs"].predict([[6.5]]) == approx(on_logs[0])
        for opinion in [*on_logs, np.interp(6.5, x, y), PchipInterpolator(x, y)(6.5)]:
            assert low < opinion < high
        assert run["sk_model"].predict([[6.5]]) < low

    def test_the_trees_miss_lesson_15s_cars_by_a_quarter_less_than_its_splines(self, run):
        assert run["car_rmse"] / quoted("15")[0] == approx(0.75, abs=0.03)

    def test_sdca_on_two_rows_goes_as_the_table_says(self, run):
        after_each_epoch = run["sdca"](np.array([[1], [-1]]), np.array([3, -3]), 1, epochs=2)
        assert after_each_epoch.ravel() == approx([2.25, 2.0625])
