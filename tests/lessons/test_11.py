from pytest import approx

from tests.lessons.common import Lesson
from tests.running import R


class TestTransformingTheOutput(Lesson):
    number = "11"

    def test_the_elasticity_and_the_smearing_factor_match_r(self, run):
        r = R["diamonds: log(price) ~ log(carat)"]
        assert [run["b"], run["w"]] == approx(list(r["coef"].values()), rel=1e-9)
        assert run["smearing"] == approx(r["smearing_factor"], rel=1e-9)

    def test_the_log_wage_model_matches_r(self, run):
        r = R["cps1985: log(wage) ~ education + experience + experience^2"]["coef"]
        model = run["wage_model"]
        assert [model.intercept_, *model.coef_] == approx(list(r.values()), rel=1e-8)

    def test_the_box_cox_power_matches_r_to_the_lessons_grid(self, run):
        r = R["cps1985: Box-Cox lambda of wage given education + experience"]
        assert run["best_power"] == approx(r, abs=0.0005)
