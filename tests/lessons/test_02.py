import numpy as np
from pytest import approx

from tests.lessons.common import Lesson
from tests.lessons.second_opinion import quoted, spline_at
from tests.running import R

SLOPE = R["penguins: body_mass_g ~ flipper_length_mm"]["coef"]["flipper_length_mm"]


class TestGradientDescent(Lesson):
    number = "02"
    agreements = []

    def test_descent_reaches_the_slope_that_r_finds(self, run):
        assert run["path"][-1, 0] * 100 == approx(SLOPE, rel=1e-4)
        assert run["w_z"] * run["grams"].std() / run["mm"].std() == approx(SLOPE, rel=1e-9)

    def test_descent_diverges_exactly_at_the_stated_limit(self, run):
        x, y = run["x"], run["y"]
        limit = 1 / run["curvatures"](x).max()
        assert 0.275 < limit < 0.280
        assert run["descend"](x, y, 0.99 * limit, 2000)[-1] == approx(run["best"])
        assert abs(run["descend"](x, y, 1.01 * limit, 2000)[-1, 0]) > 1e6

    def test_the_answer_is_found_from_any_start_and_only_when_the_bowl_is_round(self, run):
        (answer,), mm, grams = quoted("02"), run["mm"], run["grams"]
        for start in np.random.default_rng(0).normal(0, 3, (5, 2)):
            one_step = run["descend"](run["z"], run["t"], 0.5, 1, start)[-1, 0]
            assert one_step * grams.std() / mm.std() == approx(answer, abs=0.005)
            friendly = run["descend"](run["x"], run["y"], 0.1, 100, start)[-1, 0]
            assert 100 * friendly == approx(answer, abs=0.01)
        limit = 1 / run["curvatures"](mm).max()
        assert run["descend"](mm, grams, 0.99 * limit, 10_000)[-1, 0] < answer / 2

    def test_the_slope_is_the_average_rise_of_the_birds_and_of_a_spline(self, run):
        (answer,), mm, grams = quoted("02"), run["mm"], run["grams"]
        long = mm > np.median(mm)
        rise = grams[long].mean() - grams[~long].mean()
        assert rise / (mm[long].mean() - mm[~long].mean()) == approx(answer, rel=0.05)
        low, high = spline_at([185, 220], mm, grams, knots=4)
        assert (high - low) / 35 == approx(answer, rel=0.05)
