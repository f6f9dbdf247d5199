import numpy as np
from pytest import approx

from tests.lessons.common import Lesson
from tests.running import R


class TestPolynomialRegression(Lesson):
    number = "05"

    def test_the_salary_curve_matches_r_by_hand_and_as_a_pipeline(self, run):
        r = R["salary_ladder: salary ~ degree 4 in level"]
        levels = np.reshape(r["at"]["level"], (-1, 1))
        assert run["quartic"].predict(levels) == approx(r["prediction"], rel=1e-8)
        assert levels ** np.arange(5) @ run["coefficients"] == approx(r["prediction"], rel=1e-8)

    def test_all_three_quadratics_match_r(self, run):
        coefficients = list(R["auto_mpg: mpg ~ horsepower + horsepower^2"]["coef"].values())
        expected = run["X"] ** np.arange(3) @ coefficients
        for fit in run.comparisons[0].predictions.values():
            assert fit == approx(expected, abs=1e-4 * run["y"].std())

    def test_degree_two_wins_on_the_test_cars(self, run):
        assert np.argmin(run["test_rmse"]) + 1 == 2
        assert np.all(np.diff(run["train_rmse"]) <= 0)
