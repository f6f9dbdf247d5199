import ast
from inspect import ismodule

import numpy as np
from pytest import approx
from scipy.interpolate import BSpline
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler

import helpers
from course_tools import notebooks
from helpers import key
from helpers.findings import Finding
from tests.lessons.common import Lesson, solution
from tests.lessons.second_opinion import quoted
from tests.running import LESSONS, R

PLAIN = R["automobile: price ~ 7 plain features"]
CURVED = R["automobile: price ~ 14 curved features"]


class TestCarPrices(Lesson):
    number = "15"
    agreements = []

    def test_the_recipe_uses_the_seven_strongest_columns_and_scores_0_8387(self, run):
        assert set(run["columns"]) == set(solution("15/strongest")(run["cars"], "price", 7))
        assert run["recipe_r2"] == approx(0.8387, abs=5e-5)

    def test_the_matrix_power_takes_the_same_steps_as_the_loop(self, run):
        short_cut = run["design"] @ run["paths"][10_000]
        assert run["recipe_pred"] == approx(short_cut, abs=1e-4 * run["y"].std())

    def test_every_converged_fit_matches_r(self, run):
        assert len(run["y"]) == CURVED["rows"]
        assert run["exact_r2"] == approx(CURVED["r2"], rel=1e-9)
        assert run["white_r2"] == approx(CURVED["r2"], abs=1e-6)
        assert run["r2"][10_000_000] == approx(CURVED["r2"], abs=1e-6)
        assert run["r2"][1_000_000] < CURVED["r2"] - 1e-3

    def test_the_plain_fit_and_both_held_out_scores_match_r(self, run):
        X, y = run["X"], run["y"]
        assert run["rivals"]["plain"].fit(X, y).score(X, y) == approx(PLAIN["r2"], rel=1e-9)
        for name, r in [("plain", PLAIN), ("curved", CURVED)]:
            assert np.mean(run["errors"][name] ** 2) == approx(r["leave_one_out_mse"], rel=1e-8)

    def test_the_jaguar_alone_reverses_the_verdict_and_sounds_the_alarm(self, run):
        errors, culprit, X = run["errors"], run["culprit"], run["X"]
        assert run["cars"].loc[culprit, "num_of_cylinders"] == "twelve"
        savings = solution("15/without-each")(errors["plain"], errors["curved"])
        assert np.flatnonzero(savings > 0).tolist() == [culprit]
        scaled = run["scaled"]
        assert solution("15/strangeness")(np.delete(scaled, culprit, 0), scaled[[culprit]]) > 1
        assert X[:, [0, 2]].argmax(axis=0).tolist() == [culprit, culprit]

    def test_the_curves_seem_to_lose_but_the_data_cannot_tell(self, run):
        for name in ["curved", "recipe"]:
            mean, low, high = run["saving"](run["errors"]["plain"], run["errors"][name])
            assert low < mean < 0 < high

    def test_the_splines_win_with_or_without_any_one_car(self, run):
        errors, nested = run["errors"], run["nested"]
        assert np.mean(errors["splines"] ** 2) == approx(9.8e6, abs=5e4)
        for plain, ours in [errors[["plain", "splines"]].T.values, nested.T.values]:
            assert run["saving"](plain, ours)[1] > 0
            assert solution("15/without-each")(plain, ours).min() > 0

    def test_the_score_picked_by_hand_flatters(self, run):
        picked = min((miss**2).mean().min() for miss in run["misses"].values())
        assert picked == approx(8.1e6, abs=5e4)
        assert picked < np.mean(run["nested"]["tuned"] ** 2)
        assert ((run["nested"] ** 2).mean() ** 0.5).round(-2).tolist() == [3600, 3000]

    def test_the_win_is_not_shown_for_new_makes(self, run):
        low, high = run["make_ends"]
        assert low < 0 < high
        assert all((run["strangers"] ** 2).mean() > 1.3 * (run["nested"] ** 2).mean())

    def test_the_final_model_is_ridge_on_b_splines_worked_out_with_scipy(self, run):
        X, y, best = run["X"], run["y"], run["best"]
        count, blocks = best[0].n_knots, []
        for x in X.T:
            knots = x.min() + np.ptp(x) * np.arange(-3, count + 3) / (count - 1)
            blocks.append(BSpline.design_matrix(x, knots, 3, extrapolate=True).toarray())
        basis = np.hstack(blocks) - np.hstack(blocks).mean(axis=0)
        penalty = best[-1].alpha_ * np.eye(basis.shape[1])
        weights = np.linalg.solve(basis.T @ basis + penalty, basis.T @ y)
        assert best.predict(X) == approx(y.mean() + basis @ weights, rel=1e-8)

    def test_the_nearest_cars_tie_with_the_splines_and_trees_beat_them(self, run):
        X, y, nested = run["X"], run["y"], run["nested"]
        assert list((nested[["tuned", "plain"]] ** 2).mean() ** 0.5) == approx(quoted("15"), abs=50)

        def saving(model):
            held_out = run["cross_val_predict"](model, X, y, cv=run["outer"])
            return run["saving"](nested["tuned"], y - held_out)[1:]

        low, high = saving(run["make_pipeline"](StandardScaler(), KNeighborsRegressor(3)))
        assert low < 0 < high
        assert saving(GradientBoostingRegressor(random_state=0))[0] > 0

    def test_the_win_on_known_makes_survives_resampling_whole_makes(self, run):
        saved = run["nested"]["plain"] ** 2 - run["nested"]["tuned"] ** 2
        totals = saved.groupby(run["cars"]["make"]).sum().to_numpy()
        picks = np.random.default_rng(0).integers(len(totals), size=(10_000, len(totals)))
        assert np.quantile(totals[picks].sum(axis=1), 0.025) > 0

    def test_the_penguins_contest_is_won_but_not_proved(self, run):
        mean, low, high = run["saving"](run["by_bill"], run["by_flipper"])
        assert low < 0 < mean < high

    def test_the_recipe_the_lab_and_the_debrief_build_the_same_tables(self, run):
        built = [after for source, after in run.history if "\nscaled = " in source]
        assert len(built) == 3
        for name in ["X", "y", "scaled"]:
            assert all(np.array_equal(after[name], run[name]) for after in built)

    def test_the_labs_key_finds_what_the_debrief_does(self, run):
        def first(name):
            return key.find(f"15/lab-{name}", Finding).accepted[0]

        errors = run["errors"]
        assert first("finished") == approx(CURVED["r2"], rel=1e-9)
        for name in ["plain", "curved"]:
            assert first(name) ** 2 == approx(np.mean(errors[name] ** 2), rel=1e-8)
        assert first("one-car") == run["cars"].loc[run["culprit"], "make"]
        _, *ends = run["saving"](errors["plain"], errors["curved"])
        assert key.find("15/lab-saving", Finding).fault(np.array(ends)) is None
        assert set(key.find("15/lab-verdict", Finding).accepted) == {"neither"}

    def test_a_fit_to_the_unscaled_features_is_not_blamed_on_the_loop(self, run):
        features, y = run["features"], run["y"]
        model = LinearRegression().fit(features, y)
        verdict = helpers.check("15/lab-finished", model.score(features, y))
        assert verdict.mistake == ("fits_the_unscaled_features" if model.rank_ < 14 else None)

    def test_the_debrief_needs_no_variable_that_a_learner_is_likely_to_reuse(self, run):
        sources = [source for source, _ in run.history]
        last_check = max(n for n, source in enumerate(sources) if '"15/lab-' in source)
        before = run.history[last_check][1]
        kept = {name: value for name, value in before.items() if callable(value) or ismodule(value)}
        code = ast.parse("\n".join(sources[last_check + 1 :]))
        assigned = set()
        for statement in code.body:
            names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
            assigned |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
            assigned |= {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
            assert not {node.id for node in names} & (before.keys() - kept.keys() - assigned)


def test_nothing_gives_the_audit_away_before_the_lab_has_ended():
    cells = notebooks.read(LESSONS["15"]).cells
    end = next(n for n, cell in enumerate(cells) if cell.source.startswith("## Comparing notes"))
    texts = [c.source + "".join(o.get("text", "") for o in c.get("outputs", [])) for c in cells]
    for result in ["jaguar", "0.8556", "3,576", "3,938"]:
        assert result not in "".join(texts[:end]).lower() and result in "".join(texts[end:])
