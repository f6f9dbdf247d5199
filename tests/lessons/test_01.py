import numpy as np
from pytest import approx

from tests.lessons.common import Lesson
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
