import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from sklearn.ensemble import HistGradientBoostingRegressor

import helpers
from tests.lessons.common import Lesson, move
from tests.lessons.second_opinion import mean_interval, quoted
from tests.running import R

GAMMA = R["diamonds: Gamma, log link, price ~ log(carat)"]
POISSON = R["bikeshare: Poisson, bikers ~ month + hour + weather as categories + workingday + temp"]
SEEDS = [0, 1, 2]


class TestGammaAndPoisson(Lesson):
    number = "12"
    agreements = [True, True]

    def test_the_gamma_model_matches_r(self, run):
        model = run["gamma_model"]
        assert [model.intercept_, *model.coef_] == approx(list(GAMMA["coef"].values()), rel=1e-8)
        assert run["gamma_deviance"] == approx(GAMMA["deviance"], rel=1e-9)

    def test_all_three_gamma_curves_match_r(self, run):
        b, w = GAMMA["coef"].values()
        expected = np.exp(b + w * run["log_carat"].ravel())
        for fit in run.comparisons[0].predictions.values():
            assert fit == approx(expected, abs=1e-4 * run["price"].std())

    def test_the_poisson_model_matches_r(self, run):
        coefficients = np.log(run["factors"][list(POISSON["coef"])]).to_dict()
        assert coefficients == approx(POISSON["coef"], rel=1e-7)
        assert run["deviance"] == approx(POISSON["deviance"], rel=1e-9)
        assert run["phi"] == approx(POISSON["dispersion"], rel=1e-8)

    def test_the_written_losses_are_minus_log_likelihoods(self, run):
        torch = run["torch"]
        means, count = np.array([0.5, 2, 7]), 3.0
        likelihoods = {
            "Gamma": stats.gamma.logpdf(count, 1, scale=means),
            "Poisson": stats.poisson.logpmf(count, means),
        }
        for name, log_likelihood in likelihoods.items():
            loss = run["torch_losses"][name](count, torch.tensor(np.log(means))).numpy()
            assert np.ptp(loss + log_likelihood) == approx(0, abs=1e-12)

    def test_the_built_in_poisson_losses_are_ours(self, run):
        losses = [float(loss) for loss in run["poisson_losses"].values()]
        assert losses == approx([2 - 3 * np.log(2)] * 3, abs=1e-5)

    def test_the_single_sample_falls_short_three_times(self, run):
        assert list(run["at_five"].values()) == approx([9.94, 9.81, 11.08, 12.18], abs=0.005)

    def test_the_simulations_fitter_matches_scikit_learn(self, run):
        x, rng = run["x"], np.random.default_rng(0)
        amounts = rng.gamma(20 / x**2, run["truth"] * x**2 / 20, size=(5, len(x)))
        counts = run["counts"](np.tile(10 * run["truth"], (5, 1)), 25, rng)
        for kind, samples, gradient in [
            ("GammaRegressor", amounts, lambda y, y_hat: (y_hat - y) / y_hat),
            ("PoissonRegressor", counts, lambda y, y_hat: y_hat - y),
        ]:
            models = [run[kind](**run["exact"]).fit(x[:, None], sample) for sample in samples]
            w, b = run["fit_many"](x, samples, gradient)
            assert w == approx([model.coef_[0] for model in models], abs=1e-4)
            assert b == approx([model.intercept_ for model in models], abs=1e-4)

    @pytest.mark.parametrize("seed", SEEDS)
    def test_only_gamma_is_unbiased_under_both_noises(self, run, seed):
        for shape, unbiased in [(4, {"logs, smeared", "Gamma"}), (20 / run["x"] ** 2, {"Gamma"})]:
            for name, values in run["predictions_at_five"](shape, seed).items():
                ratio = values.mean() / np.exp(2.5)
                assert ratio == approx(1, abs=0.02) if name in unbiased else ratio < 0.9

    @pytest.mark.parametrize("seed", SEEDS)
    def test_overdispersion_widens_the_slope_by_its_root_and_does_not_bias_it(self, run, seed):
        trials = {phi: run["poisson_trial"](phi, seed) for phi in [1, 4, 25]}
        for phi, trial in trials.items():
            assert trial["mean slope"] == approx(0.5, abs=0.005)
            assert trial["dispersion found"] == approx(phi, rel=0.02)
            assert trial["SD of slope"] / trials[1]["SD of slope"] == approx(phi**0.5, rel=0.1)

    def test_the_poisson_band_holds_a_third_of_the_counts_at_25(self, run):
        explorer = run.explorers[1]
        move(explorer, {"dispersion": 25})
        assert int(explorer.caption.partition("%")[0]) == approx(33, abs=4)
        move(explorer, {"dispersion": 1})

    def test_weighted_rates_equal_the_hourly_fit_and_an_offset(self, run):
        hourly, totals, rates = (model.coef_[0] for model in run["exposure_fits"].values())
        design, offset = sm.add_constant(run["temps"]), np.log(run["hours"])
        with_offset = sm.GLM(run["hires"], design, sm.families.Poisson(), offset=offset).fit()
        assert [rates, with_offset.params["temp"]] == approx([hourly] * 2, rel=1e-7)
        assert totals < 0.6 * hourly

    def test_halving_by_hour_gives_the_dispersion_rule_and_by_day_the_clustered_error(self, run):
        assert run["better_phi"] < run["phi"] / 2
        model = sm.GLM(run["y"], sm.add_constant(run["X_wide"]), sm.families.Poisson())
        by_rule = model.fit(scale="X2").bse["temp"]
        by_day = model.fit(cov_type="cluster", cov_kwds={"groups": run["bikes"]["day"]}).bse["temp"]
        assert run["swings"] == approx({"hour": by_rule, "day": by_day}, rel=0.2)
        assert by_day / by_rule == approx(3, abs=0.3)

    def test_the_widened_sd_covers_an_hour_but_not_a_days_total(self, run):
        hours = run["bikes"].assign(fit=run["better"])
        days = hours.groupby("day")[["bikers", "fit"]].sum()
        inside = f"abs(bikers - fit) < 2 * sqrt({run['better_phi']} * fit)"
        assert hours.eval(inside).mean() == approx(0.95, abs=0.01)
        assert days.eval(inside).mean() < 0.6

    def test_the_answer_suits_the_matching_hours_and_trees_that_never_saw_them(self, run):
        (answer, sd), like_it, X, y = quoted("12"), run["like_it"], run["X"], run["y"]
        assert answer == approx(run["expected"], abs=5)
        assert sd == approx(np.sqrt(run["bent_phi"] * run["expected"]), abs=2.5)
        low, high = mean_interval(run["seen"])
        assert low < answer < high < run["better"][like_it].mean()
        assert np.abs(run["seen"] - answer).max() < 2 * sd
        table = X.drop(columns=X.filter(like="hr_").columns).assign(hour=run["bikes"]["hr"])
        trees = HistGradientBoostingRegressor(loss="poisson", random_state=0)
        trees.fit(table[~like_it], y[~like_it])
        assert trees.predict(table[like_it]).mean() == approx(answer, rel=0.06)

    def test_the_exercises_accept_other_solvers(self, run):
        def percent_growth(x, y, step):
            model = run["GammaRegressor"](alpha=0).fit(x[:, None], y)
            return 100 * np.expm1(step * model.coef_[0])

        def count_slope(x, y):
            return run["PoissonRegressor"](**run["exact"]).fit(x[:, None], y).coef_[0]

        def expected_repairs(x, km, repairs, x_new, km_new):
            fit = sm.GLM(repairs, sm.add_constant(x), sm.families.Poisson(), exposure=km).fit()
            return fit.predict(sm.add_constant(x_new), exposure=km_new).sum()

        assert helpers.check("12/percent-growth", percent_growth).status == "right"
        assert helpers.check("12/large-x", count_slope).status == "right"
        assert helpers.check("12/exposure", expected_repairs).status == "right"
