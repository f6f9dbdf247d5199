from pytest import approx

from tests.lessons.common import Lesson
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
