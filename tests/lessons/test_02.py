import numpy as np
import pandas as pd
from pytest import approx

import helpers
from course_tools import notebooks
from helpers import key
from helpers.findings import Choice
from tests.lessons.common import Lesson
from tests.lessons.second_opinion import quoted, spline_at
from tests.running import LESSONS, R, run_cell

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

    def test_a_step_multiplies_the_gap_by_the_stated_factor(self, run):
        for rate in [0.05, 0.25, 0.9, 1.1]:
            gaps = run["descend"](run["z"], run["t"], rate, 5)[:, 0] - run["w_z"]
            assert gaps[1:] / gaps[:-1] == approx(1 - 2 * rate)

    def test_the_eigenvalues_are_the_extremes_of_the_search(self, run):
        found = [min(run["by_direction"]), max(run["by_direction"])]
        assert found == approx(run["curvatures"](run["x"]), abs=0.001)


class TestLab:
    def test_carbon_is_far_the_best_element_and_not_the_steepest(self):
        fuels = helpers.load("biomass")
        strengths = fuels.corr()["hhv"].drop("hhv").abs().sort_values()
        assert key.find("02/lab-element", Choice).accepted == [strengths.index[-1]]
        assert strengths.iloc[-2:].tolist() == approx([0.54, 0.92], abs=0.005)
        assert (strengths / fuels.std()).idxmax() != strengths.index[-1]

    def test_the_notebooks_offers_favour_wood_by_the_line_and_by_the_nearest_fuels(self):
        load = notebooks.code_cells(notebooks.read(LESSONS["02"]), "lab")[0]
        variables = {"helpers": helpers, "pd": pd}
        run_cell(load.source, variables)
        fuels, offers = variables["fuels"], variables["offers"].set_index("fuel")
        line = np.polyval(np.polyfit(fuels["carbon"], fuels["hhv"], 1), offers["carbon"])
        near = [fuels["hhv"][abs(fuels["carbon"] - at) <= 3].mean() for at in offers["carbon"]]
        assert (1000 * line / offers["price"]).tolist() == approx([244, 263, 222], abs=0.5)
        assert 1000 * (line[0] + 1.5) / offers["price"]["husks"] > 263.5
        best = {(heat / offers["price"]).idxmax() for heat in [line, np.array(near)]}
        assert best == set(key.find("02/lab-offer", Choice).accepted) == {"wood"}
