import numpy as np
from pytest import approx

from course_tools import notebooks
from tests.lessons.common import Lesson
from tests.running import LESSONS


class TestYourOwnData(Lesson):
    number = "19"
    explorers = 1
    agreements = []

    def test_one_cell_holds_the_settings_and_only_two_are_set(self, run):
        (cell,) = notebooks.code_cells(notebooks.read(LESSONS["19"]), "parameters")
        settings = {}
        exec(cell.source, {"EXAMPLE": run["EXAMPLE"]}, settings)
        assert [name for name, value in settings.items() if value] == ["FILE", "TARGET"]

    def test_every_family_competes_in_dollars(self, run):
        rmse = run["scores"]["rmse"]
        assert {"mean", "linear", "polynomial", "spline", "log", "Gamma"} <= set(rmse.index)
        assert rmse["mean"] == approx(run["y"].std(), rel=0.02)
        assert 1500 < rmse[run["choice"]] < 2500

    def test_the_scores_are_those_of_scikit_learns_own_cross_validation(self, run):
        from sklearn.metrics import root_mean_squared_error
        from sklearn.model_selection import cross_val_predict

        strangers = run["winners"]["a new subject"]
        cars = run["data"].assign(make="any")
        y_hat = cross_val_predict(run["models"]["log"], cars, run["y"], cv=strangers.case.folds)
        assert strangers.scores.loc["log", "rmse"] == approx(
            root_mean_squared_error(run["y"], y_hat)
        )

    def test_a_new_make_is_much_harder_to_price(self, run):
        known, new = (each.scores.loc[each.choice, "rmse"] for each in run["winners"].values())
        assert new > 1.5 * known

    def test_best_is_fitted_on_all_rows_and_prices_the_cars_that_had_no_price(self, run):
        table, best = run["table"], run["best"]
        assert best[-1][0]["numbers"]["standardscaler"].n_samples_seen_ == 201
        prices = best.predict(table[table["price"].isna()].drop(columns="price"))
        assert len(prices) == 4 and np.all((prices > 4000) & (prices < 50_000))

    def test_the_intervals_cover_what_they_claim(self, run):
        known, new = (each.covered.mean() for each in run["winners"].values())
        assert known == approx(0.9, abs=0.04)
        assert known < new < 0.98  # widened on purpose, since there are only 22 makes

    def test_the_explorer_shows_the_models_own_prediction(self, run):
        (explorer,) = run.explorers
        chosen = zip(run["top"], explorer.controls.values(), strict=True)
        row = run["typical"].assign(**{n: run["curves"][n].index[c.value] for n, c in chosen})
        middle, low, high, *_ = run["predict"](row).iloc[0]
        assert explorer.caption.endswith(f"{middle:.0f} (interval {low:.0f} to {high:.0f})")

    def test_the_plain_margin_is_too_wide_for_cheap_cars_and_too_tight_for_dear_ones(self, run):
        inside = run["residuals"].abs() <= run["margin"]
        is_dear = run["y_hat"] > run["y_hat"].quantile(0.75)
        assert inside[is_dear].mean() < 0.85 and inside[~is_dear].mean() > 0.93

    def test_the_model_leans_most_on_the_make_and_charges_for_weight(self, run):
        assert run["importance"].idxmax() == run["effects"].idxmax() == "make"
        assert run["top_number"] == "curb_weight"
        rows = [run["sample"].assign(curb_weight=value) for value in run["top_values"]]
        averages = [run["best"].predict(each).mean() for each in rows]
        assert run["result"]["average"][0] == approx(averages)
        assert np.all(np.diff(averages) > 0)

    def test_the_example_is_not_saved(self, run):
        assert "saved" not in run.variables
