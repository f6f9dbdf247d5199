import numpy as np
from pytest import approx

import helpers
from tests.lessons.common import Lesson
from tests.lessons.second_opinion import mean_interval, quoted, spline_at
from tests.running import R

PENGUINS = R["penguins: body_mass_g ~ flipper_length_mm"]


class TestSimpleRegression(Lesson):
    number = "01"

    def test_the_formula_and_scikit_learn_match_r(self, run):
        expected = approx(list(PENGUINS["coef"].values()), rel=1e-9)
        assert [run["b"], run["w"]] == expected
        assert [run["sk_model"].intercept_, *run["sk_model"].coef_] == expected
        assert run["sk_model"].score(run["X"], run["y"]) == approx(PENGUINS["r2"])

    def test_all_three_frameworks_match_r(self, run):
        b, w = PENGUINS["coef"].values()
        for fit in run.comparisons[0].predictions.values():
            assert fit == approx(b + w * run["x"], abs=1e-4 * run["y"].std())

    def test_the_sliders_can_reach_the_floor_that_the_text_names(self, run):
        caption = run.explorers[0].update(slope=49.5, mass_at_200_mm=4160)
        assert "393." in caption
        assert np.round(run["b"] + 200 * run["w"], -1) == 4160

    def test_the_answer_suits_the_near_birds_and_a_spline_and_the_line_does_not(self, run):
        x, y, (answer, miss) = run["x"], run["y"], quoted("01")
        low, high = mean_interval(y[np.abs(x - 200) <= 2])
        assert low < answer < high < run["b"] + 200 * run["w"]
        for knots in [3, 4, 6]:
            assert spline_at(200, x, y, knots) == approx(answer, abs=50)
        assert np.std(y - spline_at(x, x, y, 4)) == approx(miss, rel=0.1)

    def test_the_near_birds_run_above_the_line_then_below_then_above(self, run):
        above = run["averages"] > run["b"] + run["w"] * run["lengths"]
        assert above[0] and np.count_nonzero(np.diff(above)) == 2


def test_near_her_count_the_line_runs_between_the_species():
    crickets = helpers.load("crickets")
    fitted = np.polyval(np.polyfit(crickets["rate"], crickets["temp"], 1), crickets["rate"])
    middle = crickets.assign(residual=crickets["temp"] - fitted)[(fitted > 22) & (fitted < 26)]
    assert list(middle["residual"] > 0) == list(middle["species"] == "O. niveus")
    assert middle["species"].nunique() == 2 and middle["residual"].abs().min() > 0.4


def test_the_three_nearest_crickets_are_of_one_species():
    crickets = helpers.load("crickets")
    near = crickets[(crickets["rate"] - 80).abs() <= 2]
    assert list(near["species"]) == ["O. exclamationis"] * 3
