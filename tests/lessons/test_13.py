import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.optimize import minimize
from scipy.special import huber
from scipy.stats import norm

import helpers
from tests.lessons.common import Lesson
from tests.lessons.second_opinion import quoted, spline_at
from tests.running import R

LINE = R["engel: foodexp ~ income"]


def coefficients(model):
    return [model.intercept_, *model.coef_]


def r_quantile(q):
    return list(R[f"engel: quantile {q} of foodexp ~ income"].values())


def influence(X, y):
    return sm.OLS(y, sm.add_constant(X)).fit().get_influence()


class TestDiagnosticsAndRobustFits(Lesson):
    number = "13"
    agreements = [True, True]

    def test_the_line_its_leverage_and_cooks_distance_match_r(self, run):
        assert coefficients(run["plain"]) == approx(list(LINE["coef"].values()), rel=1e-9)
        assert run["h"].max() == approx(LINE["largest_leverage"], rel=1e-9)
        assert run["cook"].max() == approx(LINE["largest_cooks_distance"], rel=1e-9)
        assert run["by_refitting"] == approx(LINE["largest_cooks_distance"], rel=1e-9)

    def test_every_rows_diagnostics_match_statsmodels(self, run):
        expected = influence(run["x"], run["y"])
        assert run["h"] == approx(expected.hat_matrix_diag)
        assert run["r"] == approx(expected.resid_studentized_internal)
        assert run["cook"] == approx(expected.cooks_distance[0])

    def test_the_simulated_ranks_are_the_normal_order_statistics(self, run):
        n = len(run["y"])
        by_blom = norm.ppf((np.arange(1, n + 1) - 0.375) / (n + 0.25))
        assert run["normal"] == approx(by_blom, abs=0.04)

    @pytest.mark.parametrize("q", [0.1, 0.5, 0.9])
    def test_the_quantile_lines_match_r(self, run, q):
        assert coefficients(run["quantiles"][q]) == approx(r_quantile(q), rel=1e-8)

    def test_all_three_reach_the_pinball_loss_of_rs_line(self, run):
        b, w = r_quantile(0.9)
        e = run["y"] - b - w * run["x"]
        best = np.where(e > 0, 0.9 * e, -0.1 * e).mean()
        assert list(run["reached"].values()) == approx([best] * 3, rel=1e-3)

    def test_the_written_huber_loss_is_the_built_in_one(self, run):
        keras, delta = run["keras"], run["delta"]
        t, t_hat = run["targets"], run["inputs"]
        losses = [
            run["huber"]((t - t_hat).numpy(), delta).mean(),
            keras.losses.Huber(delta=delta)(t.numpy(), t_hat.numpy()),
            run["torch_huber"](t_hat, t),
        ]
        expected = huber(delta, (t - t_hat).numpy()).mean()
        assert [float(loss) for loss in losses] == approx([expected] * 3, rel=1e-5)

    @pytest.mark.parametrize("seed", [0, 1, 2])
    def test_weights_halve_the_swing_and_neither_slope_is_biased(self, run, seed):
        x, surveys = run["x"], run["invented_surveys"](seed)
        plain, weighted = (np.polyfit(x, surveys, 1, w=w)[0] for w in [None, 1 / x])
        truth = run["weighted"].coef_[0]
        assert [plain.mean(), weighted.mean()] == approx([truth] * 2, abs=0.003)
        assert plain.std() / weighted.std() == approx(2.1, abs=0.2)

    def test_robust_lines_resist_a_wild_y_but_not_a_wild_x(self, run):
        def slopes(point_x, point_y):
            caption = run.explorers[1].update(point_x=point_x, point_y=point_y)
            return [float(part.split()[-1]) for part in caption.split(",")]

        near, lifted = slopes(14, 20), slopes(14, 30)
        assert lifted[0] > near[0] + 0.3
        assert lifted[1:] == near[1:]
        assert max(slopes(45, 0)) < 0

    def test_the_explorers_grid_holds_the_least_squares_line_at_every_setting(self, run):
        for point_x in range(9, 46):
            for point_y in [-5, 30]:
                line = np.polyfit([*run["few_x"], point_x], [*run["few_y"], point_y], deg=1)
                assert run["tilts"].min() < line[0] < run["tilts"].max()
                assert run["heights"].min() < np.polyval(line, 9) < run["heights"].max()

    def test_the_closing_answer(self, run):
        models = [run["plain"], run["robust"], run["weighted"], *run["quantiles"].values()]
        assert [round(100 * model.coef_[0]) for model in models] == [49, 54, 57, 40, 56, 69]

    def test_the_answer_suits_the_middle_half_of_the_households_and_a_spline(self, run):
        x, y, (answer,) = run["x"], run["y"], quoted("13")
        low, high = np.quantile(x, [0.25, 0.75])
        ordinary = (x >= low) & (x <= high)
        assert 100 * np.polyfit(x[ordinary], y[ordinary], 1)[0] == approx(answer, abs=5)
        rise = np.diff(spline_at([low, high], x, y, knots=4, weights=1 / x**2))
        assert 100 * rise / (high - low) == approx(answer, abs=5)

    def test_the_slope_falls_with_income_without_the_richest_household(self, run):
        x, y = run["x"][run["others"]], run["y"][run["others"]]
        curve = sm.WLS(y, sm.add_constant(run["powers"](x)), weights=1 / x**2).fit()
        assert coefficients(run["bend"]) == approx(curve.params)
        assert run["by_luck"] == approx(curve.pvalues[-1], abs=0.01) and run["by_luck"] < 0.05
        for cut in np.quantile(x, [0.25, 0.5, 0.75]):
            poor, rich = (np.polyfit(x[r], y[r], 1, w=1 / x[r])[0] for r in [x < cut, x >= cut])
            assert poor > rich + 0.1

    def test_the_exercises_accept_independent_methods(self):
        def leverages(X):
            return influence(X, np.arange(len(X)) ** 2).hat_matrix_diag

        def most_influential(x, y):
            row = influence(x, y).cooks_distance[0].argmax()
            return row, np.polyfit(np.delete(x, row), np.delete(y, row), deg=1)[0]

        def slope_from_means(x, means, sizes):
            rows = np.repeat(np.arange(len(x)), sizes.astype(int))
            return np.polyfit(x[rows], means[rows], deg=1)[0]

        def huber_line(x, y, delta):
            return minimize(lambda line: huber(delta, y - np.polyval(line, x)).sum(), [0, 0]).x

        assert helpers.check("13/leverages", leverages).status == "right"
        assert helpers.check("13/most-influential", most_influential).status == "right"
        assert helpers.check("13/weights", slope_from_means).status == "right"
        assert helpers.check("13/huber-line", huber_line).status == "right"


class TestTheLab:
    @pytest.fixture
    def states(self):
        return helpers.load("statecrime").set_index("state")

    @staticmethod
    def slope(rows):
        return np.polyfit(rows["poverty"], rows["violent"], 1)[0]

    def test_statsmodels_finds_what_the_key_does(self, states):
        found = influence(states["poverty"], states["violent"])
        state = found.cooks_distance[0].argmax()
        assert state != found.hat_matrix_diag.argmax()
        median = sm.QuantReg(states["violent"], sm.add_constant(states["poverty"])).fit()
        answers = {
            "state": states.index[state],
            "without": self.slope(states.drop(states.index[state])),
            "typical": median.params["poverty"],
        }
        for name, answer in answers.items():
            assert helpers.check(f"13/lab-{name}", answer).status == "right"

    def test_the_direction_survives_any_one_state_and_the_figure_does_not(self, states):
        slopes = [self.slope(states.drop(name)) for name in states.index]
        assert [min(slopes), max(slopes)] == approx([16, 30], abs=0.5)
        fifty = states.drop("District of Columbia")
        slopes = [self.slope(fifty.drop(name)) for name in fifty.index]
        assert min(slopes) > 10 and max(slopes) > self.slope(fifty) + 4
