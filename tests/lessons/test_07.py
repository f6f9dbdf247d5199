import numpy as np
import pytest
from pytest import approx
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import helpers
from tests.lessons.common import Lesson
from tests.lessons.second_opinion import quoted
from tests.running import R


class TestPreparingData(Lesson):
    number = "07"

    def test_the_pipeline_leaves_least_squares_as_r_finds_it(self, run):
        r = R["automobile: price ~ 7 plain features"]
        cars = run["cars"].dropna(subset="horsepower")
        sizes = ["engine_size", "curb_weight", "horsepower", "length", "width"]
        X = cars[[*sizes, "city_mpg", "highway_mpg"]]
        branch = ("numbers", run["fill"], list(X.columns))
        model = clone(run["pricer"]).set_params(pipeline__columntransformer__transformers=[branch])
        model.fit(X, cars["price"])
        assert model.score(X, cars["price"]) == approx(r["r2"], rel=1e-8)

    def test_only_losing_rows_by_the_response_biases_the_slope(self, run):
        lines = run["lines"]
        for why in ["at random", "big engines"]:
            assert [lines[p, why][0] for p in run["percents"]] == approx([150] * 7, abs=5)
            assert lines[60, why][2] > 1.3 * lines[0, why][2]
        assert np.all(np.diff([lines[p, "dear cars"][0] for p in run["percents"]]) < 0)
        assert lines[40, "dear cars"][0] < 100

    def test_the_huge_market_tells_the_same_story(self, run):
        engine, cost = run["engine"], run["cost"]
        slopes = [np.polyfit(engine[kept], cost[kept], 1)[0] for kept in run["survivors"].values()]
        assert slopes[:2] == approx([150, 150], abs=3) and slopes[2] < 100

    def test_the_simulated_lines_are_least_squares(self, run):
        kept = run["ranks"]["dear cars"] < 0.6
        markets = zip(run["size"], run["price"], kept, strict=True)
        fits = [np.polyfit(size[rows], price[rows], 1) for size, price, rows in markets]
        assert run["average_line"](kept)[:2] == approx(np.mean(fits, axis=0))

    def test_an_ignored_make_gets_the_average_make_or_the_reference(self, run):
        means, asked = run["cars"].groupby("make")["price"].mean(), run["asked"].set_index("make")
        assert asked.loc["ferrari", "ignore"] == approx(means.mean(), rel=1e-4)
        assert asked.loc["ferrari", "pool"] == approx(asked.loc["jaguar", "pool"])
        dropped = make_pipeline(OneHotEncoder(drop="first"), LinearRegression())
        dropped.fit(run["X"][["make"]], run["y"])
        assert dropped[-1].intercept_ == approx(means["alfa-romero"], rel=1e-4)

    def test_exact_comparisons_miss_the_copy_and_the_constant(self, run):
        assert 0 < abs(run["correlation"] - 1) < 1e-9
        assert 0 < run["sd"] < 1e-9

    def test_the_leak_grows_with_the_choice_and_the_honest_score_stays_negative(self, run):
        leaky, honest = np.transpose(list(run["r2"].values()))
        assert leaky[0] == approx(honest[0])
        assert np.all(np.diff(leaky) > 0) and leaky[-1] > 0.35
        assert honest.max() < -0.2
        assert run["before"] < run["target"].std() < run["inside"]

    def test_scaling_first_does_not_change_the_score_of_least_squares(self, run):
        X, y, score = run["X"][["engine_size", "width"]], run["y"], run["cv_rmse"]
        inside = score(make_pipeline(StandardScaler(), LinearRegression()), X, y)
        assert score(LinearRegression(), StandardScaler().fit_transform(X), y) == approx(inside)

    def test_whitening_drops_the_redundant_columns_and_nothing_else(self, run):
        encoded = run["prepare"][:-1].transform(run["X_train"])
        rank = np.linalg.matrix_rank(encoded)
        assert np.cov(run["Z"].T) == approx(np.eye(rank), abs=1e-8)

    def test_the_frameworks_are_compared_on_rows_that_the_pipeline_never_saw(self, run):
        assert run["prepare"][1].n_samples_seen_ == 150
        assert len(run.comparisons[0].predictions["keras"]) == 51

    def test_a_new_make_doubles_the_error(self, run):
        assert run["car_rmse"]["shuffled"] == approx(2400, abs=50)
        assert run["car_rmse"]["grouped by make"] == approx(5000, abs=250)
        assert run["car_rmse"]["in the file's order"] == approx(5000, abs=250)

    def test_the_lessons_own_recipe_is_told_about_its_pool_in_the_lab(self, run):
        known = helpers.load("ames").query("neighborhood != 'Somerset'")
        X, y = known.drop(columns="sale_price"), known["sale_price"]
        folds = GroupKFold(5, shuffle=True, random_state=0)
        everything = X.select_dtypes(include="number"), X.select_dtypes(exclude="number")
        for finding, numbers, words, mistake in [
            ("07/lab-his-model", ["gr_liv_area"], ["neighborhood"], "pools_his_strangers"),
            ("07/lab-error", *map(list, everything), "scores_the_pool"),
        ]:
            branches = [("numbers", run["fill"], numbers), ("words", run["pool"], words)]
            model = clone(run["pricer"])
            model.set_params(pipeline__columntransformer__transformers=branches)
            error = run["cv_rmse"](model, X, y, folds, X["neighborhood"])
            assert helpers.check(finding, error).mistake == mistake

    def test_shuffled_weeks_hide_a_useless_forecast(self, run):
        assert run["forward"] > 10 * run["mixed"]

    def test_the_answer_holds_for_every_deal_of_the_folds(self, run):
        (answer,), (known, new) = quoted("07"), run["deals"].values()
        assert known == approx([answer] * 5, rel=0.05)
        assert new == approx([2 * answer] * 5, rel=0.1)
        assert np.ptp(new) > 2 * np.ptp(known)

    def test_trees_do_a_little_better_neighbours_worse_and_a_new_make_troubles_both(self, run):
        (answer,), X, y = quoted("07"), run["X"], run["y"]
        trees = GradientBoostingRegressor(random_state=0)
        for model, low, high in [(trees, 0.85, 1), (KNeighborsRegressor(3), 1.2, 1.7)]:
            rival = make_pipeline(clone(run["columns"]), StandardScaler(), model)
            known = run["cv_rmse"](rival, X, y)
            assert low < known / answer < high
            assert run["cv_rmse"](rival, X, y, run["by_make"], X["make"]) > 1.5 * known


class TestTheLab:
    """The key fits in NumPy. These are the pipelines that a learner would build."""

    numbers = ["gr_liv_area", "total_bsmt_sf", "garage_cars", "fireplaces", "year_built"]
    words = ["bldg_type", "overall_cond", "central_air", "sale_condition"]
    grouped = GroupKFold(5, shuffle=True, random_state=42)
    shuffled = KFold(5, shuffle=True, random_state=42)

    @staticmethod
    def analyse(numbers, words, folds, **policy):
        """The cross-validated RMSE on the known sales, and the prices for Somerset."""
        ames = helpers.load("ames")
        is_new = ames["neighborhood"] == "Somerset"
        X, y = ames[~is_new], ames["sale_price"][~is_new]
        encoder = OneHotEncoder(sparse_output=False, **{"handle_unknown": "ignore", **policy})
        columns = make_column_transformer(("passthrough", numbers), (encoder, words))
        model = make_pipeline(columns, StandardScaler(), LinearRegression())
        groups = X["neighborhood"] if isinstance(folds, GroupKFold) else None
        misses = y - cross_val_predict(model, X, y, cv=folds, groups=groups)
        return np.sqrt(np.mean(misses**2)), model.fit(X, y).predict(ames[is_new])

    @pytest.mark.parametrize("words", [[], words, [*words, "neighborhood"]])
    def test_other_pipelines_pass(self, words):
        error, prices = self.analyse(self.numbers, words, self.grouped)
        assert helpers.check("07/lab-error", error).status == "right"
        assert helpers.check("07/lab-prices", prices).status == "right"

    def test_his_model_passes_only_with_grouped_folds(self):
        honest, flattering = (
            self.analyse(["gr_liv_area"], ["neighborhood"], folds)[0]
            for folds in [self.grouped, self.shuffled]
        )
        assert helpers.check("07/lab-his-model", honest).status == "right"
        assert helpers.check("07/lab-his-model", flattering).mistake == "tests_him_at_home"

    def test_the_neighbourhood_helps_at_home_and_does_harm_elsewhere(self):
        def gain(folds):
            without, _ = self.analyse(self.numbers, self.words, folds)
            return without - self.analyse(self.numbers, [*self.words, "neighborhood"], folds)[0]

        assert gain(self.grouped) < 0 < gain(self.shuffled)

    def test_the_lessons_pool_holds_three_sales_and_is_named(self):
        counts = helpers.load("ames")["neighborhood"].value_counts()
        assert counts[counts < 5].sum() == 3
        pool = {"min_frequency": 5, "handle_unknown": "infrequent_if_exist"}
        _, prices = self.analyse(self.numbers, [*self.words, "neighborhood"], self.grouped, **pool)
        assert helpers.check("07/lab-prices", prices).mistake == "pools_somerset"
