import numpy as np
from pytest import approx
from sklearn.linear_model import Ridge
from sklearn.preprocessing import SplineTransformer

import helpers
from helpers import key
from tests.lessons.common import Lesson
from tests.lessons.second_opinion import quoted
from tests.running import R


class TestSmoothingAndAdditiveModels(Lesson):
    number = "10"

    def test_with_no_penalty_the_fit_matches_r_and_counts_its_columns(self, run):
        r = R["wage: wage ~ cubic spline in age, knots 25, 40, 60"]
        splines = SplineTransformer(knots=np.reshape([18, 25, 40, 60, 80], (-1, 1)))
        B, none = splines.fit_transform(run["men"][["age"]].to_numpy()), np.zeros((7, 7))
        w = run["penalised_fit"](B, run["wage"], none)
        at = splines.transform(np.reshape(r["at"]["age"], (-1, 1)))
        assert at @ w == approx(r["prediction"], rel=1e-8)
        assert run["assess"](B, run["wage"], none)[0] == approx(7)

    def test_a_huge_penalty_leaves_the_least_squares_line(self, run):
        B, x, y = run["B"], run["X"].ravel(), run["y"]
        penalty = 1e6 * run["roughness_matrix"](run["p"])
        line = np.polyval(np.polyfit(x, y, 1), x)
        assert B @ run["penalised_fit"](B, y, penalty) == approx(line, abs=0.02)
        assert run["assess"](B, y, penalty)[0] == approx(2, abs=1e-3)

    def test_ridge_on_hinges_is_the_penalised_spline_at_every_strength(self, run):
        B, y, n = run["B"], run["y"], run["n"]
        columns = run["hinge_columns"](B)
        for strength in np.logspace(-6, 4, 11):
            w = run["penalised_fit"](B, y, strength * run["roughness_matrix"](run["p"]))
            ridge = Ridge(alpha=n * strength).fit(columns, y)
            assert ridge.predict(columns) == approx(B @ w, abs=0.01)
            assert ridge.coef_[1:] == approx(np.diff(w, n=2), abs=0.01)

    def test_the_leverages_found_by_nudging_are_the_hat_matrixs_diagonal(self, run):
        assert run["rises"] == approx(np.diag(run["H"]), abs=1e-9)

    def test_the_added_rows_and_one_whitened_step_solve_the_equation_too(self, run):
        assert run["augmented"].coef_ == approx(run["w"], abs=1e-6)
        assert run["W"] @ run["v"] == approx(run["w"], abs=1e-6)

    def test_the_leave_one_out_short_cut_equals_refitting(self, run):
        B, y, n = run["B"], run["y"], run["n"]
        penalty = run["strength"] * run["roughness_matrix"](run["p"])
        # The short cut keeps the penalty's weight against the sum of squares, not their mean.
        fits = [
            run["penalised_fit"](np.delete(B, i, 0), np.delete(y, i), penalty * n / (n - 1))
            for i in range(n)
        ]
        residuals = y - np.sum(B * fits, axis=1)
        assert run["assess"](B, y, penalty)[1] == approx(np.sqrt(np.mean(residuals**2)))

    def test_all_three_solve_the_lessons_equation(self, run):
        B, y = run["B"], run["y"]
        w = run["penalised_fit"](B, y, run["strength"] * run["roughness_matrix"](run["p"]))
        for fit in run.comparisons[0].predictions.values():
            assert fit == approx(B @ w, abs=1e-4 * y.std())

    def test_more_knots_need_a_stronger_penalty_for_the_same_flexibility(self, run):
        assert np.all(np.diff(list(run["chosen"].values())) > 0)
        for knots, strength in run["chosen"].items():
            B = SplineTransformer(knots).fit_transform(run["X"])
            df, error = run["assess"](B, run["y"], strength * run["roughness_matrix"](knots + 2))
            assert (round(df), round(error)) in [(12, 23), (13, 23)]

    def test_leave_one_out_picks_a_poor_forecaster(self, run):
        trials = run["trials"]
        assert trials["leave-one-out RMSE"].idxmin() == trials.index.min()
        assert trials["backtest RMSE"].iloc[0] > 5
        assert run["trend_strength"] == approx(0.1)
        assert trials["backtest RMSE"].min() == approx(1.5, abs=0.05)

    def test_the_forecast_for_2001_uses_nothing_after_1991(self, run, monkeypatch):
        monkeypatch.setitem(run.variables, "co2", np.where(run["past"], run["co2"], 0))
        model = run["fit_before"](1992, run["trend_strength"])
        assert model.predict(run["both"][run["last"]]).mean() == approx(370.2, abs=0.05)

    def test_the_trend_runs_on_straight_and_the_season_peaks_in_may(self, run):
        later = run["year"] > 1993
        year, climb = run["year"][later], run["climb"][later]
        assert climb == approx(np.polyval(np.polyfit(year, climb, 1), year), abs=1e-5)
        assert run["dates"].iloc[run["wave"].argmax()].month == 5

    def test_the_partial_effects_add_up_to_the_fit(self, run):
        fit = run["wage_model"].predict(run["design"])
        assert run["wage"].mean() + sum(run["effects"].values()) == approx(fit)
        assert 40 <= run["men"]["age"][run["effects"]["age"].argmax()] <= 44

    def test_the_stated_miss_is_that_of_the_tenth_year_from_later_cut_offs_too(self, run):
        (typical, worst), year, misses = quoted("10"), run["year"], []
        for cut_off in range(1970, 1993):
            y_hat = run["fit_before"](cut_off, run["trend_strength"]).predict(run["both"])
            misses.append(np.mean((run["co2"] - y_hat)[year // 1 == cut_off + 9]))
        assert run["tenth_year"] == approx(misses[:13])
        for some in [misses[:13], misses]:
            assert np.sqrt(np.mean(np.square(some))) == approx(typical, abs=0.75)
            assert np.max(np.abs(some)) == approx(worst, abs=0.5)

    def test_other_fair_forecasts_lie_within_the_stated_miss_but_not_within_1_ppm(self, run):
        year, co2, past, last = run["year"], run["co2"], run["past"], run["last"]
        last_decade_again = 2 * co2[year // 1 == 1991].mean() - co2[year // 1 == 1981].mean()
        runner_up = run["fit_before"](1992, 1.0).predict(run["both"][last]).mean()
        cubic = np.polynomial.Polynomial.fit(year[past], co2[past], 3)(2001.5)
        gaps = np.array([last_decade_again, runner_up, cubic]) - run["forecast"]
        assert 1 < np.abs(gaps).max() < quoted("10")[0]

    def test_the_labs_long_table_holds_the_wide_one_in_order_of_time(self, run):
        sea, wide = run["sea"], run["wide"].set_index("YEAR")
        assert sea.pivot(index="year", columns="month")["temperature"].to_numpy() == approx(wide)
        assert np.diff(sea["date"]) == approx(1 / 12)

    def test_the_lab_passes_a_line_plus_monthly_means(self, run):
        sea = run["sea"]
        usual = sea.groupby("month")["temperature"].mean()
        unusual = sea["temperature"] - sea["month"].map(usual)
        line = np.polyfit(sea["date"], unusual, 1)
        assert (usual.idxmax(), usual.idxmin()) == (3, 9)
        found = {
            "season": np.ptp(usual),
            "warming": 10 * line[0],
            "march": usual[3] + np.polyval(line, 2020.2),
            "miss": np.std(unusual - np.polyval(line, sea["date"])),
        }
        for name, value in found.items():
            assert helpers.check(f"10/lab-{name}", value).status == "right"

    def test_in_the_lab_leave_one_out_leads_to_a_named_mistake(self, run):
        date, y = np.append(run["sea"]["date"], 2020 + 2.5 / 12)[:, None], run["sea"]["temperature"]
        bumps = SplineTransformer(knots=np.arange(1950, 2022)[:, None]).fit_transform(date)
        both = np.hstack([run["hinge_columns"](bumps), 1000 * run["periodic"].transform(date)])
        model = run["RidgeCV"](alphas=len(y) * np.array(run["strengths"])).fit(both[:-1], y)
        march = helpers.check("10/lab-march", model.predict(both[-1:])[0])
        miss = helpers.check("10/lab-miss", np.sqrt(-model.best_score_))
        assert (march.mistake, miss.mistake) == (
            "carries_on_a_wiggle",
            "scores_the_filling_of_gaps",
        )

    def test_in_the_lab_the_lessons_strength_is_named_and_stronger_ones_pass(self, run):
        date, y = np.append(run["sea"]["date"], 2020 + 2.5 / 12)[:, None], run["sea"]["temperature"]
        bumps = SplineTransformer(knots=np.arange(1950, 2022)[:, None]).fit_transform(date)
        both = np.hstack([run["hinge_columns"](bumps), 1000 * run["periodic"].transform(date)])
        borrowed, *stiffer = (
            helpers.check("10/lab-march", model.fit(both[:-1], y).predict(both[-1:])[0])
            for model in (Ridge(alpha=len(y) * strength) for strength in [0.1, 1, 100, 10_000])
        )
        assert borrowed.mistake == "borrows_the_lessons_strength"
        assert [result.status for result in stiffer] == ["right"] * 3


def test_smoothing_a_cycle_damps_each_frequency_as_theory_says():
    exercise = key.find("10/smooth-cycle", key.Exercise)
    for y, strength in exercise.cases():
        bend = 2 - 2 * np.cos(2 * np.pi * np.fft.fftfreq(len(y)))
        expected = np.fft.ifft(np.fft.fft(y) / (1 + len(y) * strength * bend**2)).real
        assert exercise.solution(y, strength) == approx(expected)
