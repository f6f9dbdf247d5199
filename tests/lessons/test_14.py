import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats

import helpers
from helpers import key
from helpers.findings import Finding
from tests.lessons.common import Lesson, move, solution
from tests.lessons.second_opinion import mean_interval, quoted, spline_at
from tests.running import R

PENGUINS = R["penguins: body_mass_g ~ flipper_length_mm"]
ENGEL = R["engel: foodexp ~ income"]


class TestUncertainty(Lesson):
    number = "14"
    agreements = []

    def test_the_standard_errors_match_r(self, run):
        assert run["se"] == approx(PENGUINS["se"]["flipper_length_mm"], rel=1e-9)
        assert run["sm_model"].bse == approx(list(PENGUINS["se"].values()), rel=1e-9)
        ours = run["classical_se"](run["income"], run["food_noise"])
        assert ours == approx(ENGEL["se"]["income"], rel=1e-9)

    def test_the_hc3_errors_and_leverage_match_r(self, run):
        income, food, expected = run["income"], run["food"], ENGEL["se_hc3"]["income"]
        assert run["hc3_se"](income, food) == approx(expected, rel=1e-9)
        assert run["robust_model"].bse == approx(list(ENGEL["se_hc3"].values()), rel=1e-9)
        _, *quick = run["fit_every_row"](income, food)
        assert quick == approx([ENGEL["se"]["income"], expected], rel=1e-9)
        leverage = run["robust_model"].get_influence().hat_matrix_diag
        assert leverage.max() == approx(ENGEL["largest_leverage"], rel=1e-9)

    @pytest.mark.parametrize(("kind", "column"), [("confidence", "mean"), ("prediction", "obs")])
    def test_the_intervals_match_r_by_hand_and_as_drawn(self, run, kind, column):
        expected = approx(PENGUINS[f"{kind}_95_at_200"], rel=1e-9)
        assert run[kind] == expected
        drawn = run["bands"].loc[run["grid"] == 200, [f"{column}_ci_lower", f"{column}_ci_upper"]]
        assert drawn.to_numpy().ravel() == expected

    def test_a_boat_runs_from_rs_prediction_interval_to_its_confidence_interval(self, run):
        for k, kind in [(1, "prediction"), (10**12, "confidence")]:
            ends = solution("14/boat")(run["x"], run["y"], 200, k)
            assert ends == approx(PENGUINS[f"{kind}_95_at_200"], rel=1e-8)

    def test_the_formulas_keep_their_promise_in_the_invented_world(self, run):
        assert np.std(run["slopes"]) == approx(run["se"], rel=0.03)
        assert np.mean(run["covers"]) == approx(0.95, abs=0.01)
        assert run["shares"] == approx([0.95, 0.95, 0.085], abs=0.01)

    def test_noise_is_significant_one_time_in_twenty(self, run):
        alarms = run["alarms"]
        assert alarms.mean() == approx(0.05, abs=0.005)
        assert np.mean(run["alarms_per_study"] > 0) == approx(1 - 0.95**20, abs=0.05)

    def test_the_sceptics_world_gives_statsmodels_p_value(self, run):
        assert run["t"] == approx(run["year_model"].tvalues[1])
        simulated = np.mean(abs(run["null_t"]) >= abs(run["t"]))
        assert simulated == approx(run["year_model"].pvalues[1], abs=0.02)

    def test_more_birds_do_not_change_how_many_intervals_miss(self, run):
        explorer = run.explorers[0]
        for birds in run["surveys"]:
            move(explorer, {"birds": birds, "percent": 95})
            assert 88 <= int(explorer.caption.split()[0]) <= 99

    def test_only_the_classical_interval_minds_where_the_noise_is(self, run):
        classical, hc3 = np.transpose([shares for _, shares in run["worlds"].values()])
        assert classical[0] > 99 and classical[-1] < 75
        assert hc3 == approx(95, abs=2)

    def test_the_quick_bootstrap_equals_refitting_each_resample(self, run):
        x, y = run["x"][:30], run["y"][:30]
        counts = np.random.default_rng(0).multinomial(30, np.full(30, 1 / 30), 200)
        slopes = [np.polyfit(x.repeat(c), y.repeat(c), 1)[0] for c in counts]
        quick = run["bootstrap_ends"](x, y, np.random.default_rng(0), 200)
        assert quick == approx(np.quantile(slopes, [0.025, 0.975]))

    @pytest.mark.parametrize("seed", [7, 8, 9])
    def test_the_coverages_on_real_noise_tell_one_story_whatever_the_seed(self, run, seed):
        def trial(x, y, size):
            return list(run["coverages"](x, y, size, seed).values())

        assert min(trial(run["x"], run["y"], 342)) > 0.93
        *formulas, bootstrap = trial(run["x"], run["y"], 15)
        assert min(formulas) > 0.93 and bootstrap < min(formulas) - 0.02
        classical, *remedies = trial(run["carat"], run["price"], 2000)
        assert classical < 0.78 and min(remedies) > 0.92
        income, food, others = run["income"], run["food"], run["others"]
        assert max(trial(income, food, 235)) < 0.84
        classical, *remedies = trial(income[others], food[others], 235)
        assert classical < 0.7 and min(remedies) > 0.89

    def test_conformal_intervals_cover_on_average_but_not_in_each_quarter(self, run):
        francs, share = run["conformal"].values()
        assert [francs["all"], share["all"]] == approx([0.9, 0.9], abs=0.01)
        assert francs["poorest"] > 0.99 and francs["richest"] == approx(0.7, abs=0.03)
        assert min(share.values()) > 0.8

    def test_the_curves_and_the_near_birds_agree_on_an_average_below_the_lines_interval(self, run):
        x, y = run["x"], run["y"]
        ends = np.array([run["curves"][degree].conf_int()[0] for degree in [2, 3, 4]])
        assert [ends.min(), ends.max()] == approx([3900, 4100], abs=50)
        assert ends[:, 0].max() < mean_interval(run["near"])[1] < ends.max() < run["confidence"][0]
        assert ends[:, 0].max() < quoted("01")[0] < ends[:, 1].min()
        for knots in [3, 5, 8]:
            assert ends.min() < spline_at(200, x, y, knots) < ends.max()

    def test_the_quoted_intervals_are_the_lines_for_the_slope_and_the_curves_for_a_bird(self, run):
        x, y, (*slope, low, high) = run["x"], run["y"], quoted("14")
        assert slope == approx(np.quantile(run["resampled"], [0.025, 0.975]), abs=0.2)
        flexible = spline_at(200, x, y, knots=5) + y - spline_at(x, x, y, knots=5)
        assert np.mean((low <= flexible) & (flexible <= high)) == approx(0.95, abs=0.025)
        assert np.mean((low <= run["near"]) & (run["near"] <= high)) > 0.9
        cubic = run["curves"][3].get_prediction(run["powers"](200, 3))
        assert [low, high] == approx(cubic.conf_int(obs=True)[0], abs=50)

    def test_no_standard_error_mends_the_wrong_shape(self, run):
        line, hc3, quadratic = (
            run["coverage_at_200"](*model)
            for model in [(1, "nonrobust"), (1, "HC3"), (2, "nonrobust")]
        )
        assert max(line, hc3) < 0.01 and quadratic == approx(0.95, abs=0.025)

    def test_the_exercises_intervals_cover_too(self):
        rng, x = np.random.default_rng(0), np.linspace(0, 10, 40)
        boats, crossings, conformals = [], [], []
        for repeat in range(1000):
            y = 20 + 2 * x + rng.normal(size=40)
            low, high = solution("14/boat")(x, y, 9, 5)
            boats.append(low <= 38 + rng.normal(size=5).mean() <= high)
            predicted = rng.uniform(10, 100, 20)
            seen = predicted * rng.lognormal(0, 0.3, 20)
            low, high = solution("14/conformal-interval")(
                seen[1:], predicted[1:], predicted[0], 0.9
            )
            conformals.append(low <= seen[0] <= high)
            if repeat < 200:
                low, high = solution("14/crossing")(x, y, 36, rng.integers(40, size=(100, 40)))
                crossings.append(low <= 8 <= high)
        assert np.mean(boats) == approx(0.95, abs=0.025)
        assert np.mean(crossings) == approx(0.93, abs=0.05)
        assert np.mean(conformals) == approx(0.9, abs=0.03)


class TestLab:
    @pytest.fixture
    def line(self):
        rows = helpers.load("crickets").query("species == 'O. niveus'")
        return sm.OLS(rows["temp"].to_numpy(), sm.add_constant(rows["rate"].to_numpy())).fit()

    def test_the_keys_first_analyses_are_statsmodels_intervals(self, line):
        tonight = line.get_prediction([[1, 55]]).conf_int(obs=True)[0]
        assert key.find("14/lab-tonight", Finding).accepted[0] == approx(tonight)
        assert key.find("14/lab-slope", Finding).accepted[0] == approx(line.conf_int()[1])

    def test_only_the_prediction_band_holds_the_crickets(self, line):
        def share_inside(obs):
            low, high = line.get_prediction().conf_int(obs=obs).T
            return np.mean((low <= line.model.endog) & (line.model.endog <= high))

        assert [share_inside(True), share_inside(False)] == approx([16 / 17, 11 / 17])

    def test_every_sound_interval_rejects_a_quarter_of_a_degree(self):
        assert min(low for low, _ in key.find("14/lab-slope", Finding).accepted) > 1 / 4

    def test_no_table_would_halve_the_range_even_if_the_noise_is_overstated(self, line):
        least_noise = np.sqrt(line.ssr / stats.chi2.ppf(0.995, line.df_resid))
        width = np.ptp(line.get_prediction([[1, 55]]).conf_int(obs=True))
        assert 2 * stats.norm.ppf(0.975) * least_noise > width / 2
