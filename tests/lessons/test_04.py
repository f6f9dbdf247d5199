from pytest import approx

from tests.lessons.common import Lesson
from tests.running import R


def coefficients(model):
    return [model.intercept_, *model.coef_]


class TestMultipleRegression(Lesson):
    number = "04"

    def test_the_wage_model_matches_r(self, run):
        r = R["cps1985: wage ~ education + experience + gender + union"]
        assert coefficients(run["sk_model"][-1]) == approx(list(r["coef"].values()), rel=1e-9)
        assert run["sk_model"].score(run["workers"], run["y"]) == approx(r["r2"])

    def test_both_sides_of_simpsons_paradox_match_r(self, run):
        alone = R["penguins: bill_depth_mm ~ bill_length_mm"]["coef"]
        within = R["penguins: bill_depth_mm ~ bill_length_mm + species"]["coef"]
        assert run["overall"][::-1] == approx(list(alone.values()), rel=1e-9)
        assert coefficients(run["bill_model"]) == approx(list(within.values()), rel=1e-9)
