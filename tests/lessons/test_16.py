import tempfile

import numpy as np
import pytest
from pytest import approx

from benchmarks import streaming
from helpers.data import nist_problems
from tests.lessons.common import Lesson
from tests.lessons.second_opinion import spline_at
from tests.running import R

DIAMONDS = list(R["diamonds: log(price) ~ log(carat)"]["coef"].values())


def test_the_nist_problems_are_read_as_published():
    problems = nist_problems()
    assert {name: problem.design.shape for name, problem in problems.items()} == {
        "Filip": (82, 11),
        "Longley": (16, 7),
        "NoInt1": (11, 1),
        "NoInt2": (3, 1),
        "Norris": (36, 2),
        "Pontius": (40, 3),
        **{f"Wampler{k}": (21, 6) for k in range(1, 6)},
    }
    pontius = problems["Pontius"]
    assert [pontius.y[0], *pontius.design[0]] == [0.11019, 1, 150_000, 150_000**2]
    assert pontius.certified[-1] == -0.316081871345029e-14


class TestAccuracyAndScale(Lesson):
    number = "16"

    @pytest.mark.parametrize("name", list(nist_problems()))
    def test_the_recommended_method_gets_six_digits_in_any_row_order(self, run, name):
        # Reordering the rows changes the rounding, much as another BLAS library would.
        problem, rng = nist_problems()[name], np.random.default_rng(0)
        n = len(problem.y)
        for rows in [np.arange(n), *(rng.permutation(n) for _ in range(5))]:
            found = run["polished_qr"](problem.design[rows], problem.y[rows])
            assert found == approx(problem.certified, rel=1e-6, abs=0)

    def test_the_defaults_fail_where_the_text_says(self, run):
        failed = {name: set(row.index[row < 5]) for name, row in run["digits"].iterrows()}
        assert failed["scikit-learn"] == {"Filip", "Pontius", *(f"Wampler{k}" for k in range(1, 6))}
        assert failed["statsmodels"] == failed["NumPy lstsq"] == {"Filip"}
        assert run["digits"].loc["QR"].idxmin() == "Wampler5"

    def test_a_power_of_ten_costs_one_digit_or_two(self, run):
        powers = np.arange(2, 8)
        small, large = (np.array(run["kept"][noisy])[powers] for noisy in [False, True])
        assert np.polyfit(powers, small, 1)[0] == approx([-2, -1], abs=0.35)
        assert np.polyfit(powers, large, 1)[0] == approx([-2, -2], abs=0.35)

    def test_only_the_exact_solve_copies_the_table(self, run):
        wider = run["wider"]
        assert list(wider["extra"] > wider["table"]) == list(wider["method"] == "exact")

    def test_the_sparse_fit_finds_each_shops_mean(self, run):
        model = run["LinearRegression"]().fit(run["one_hot"], run["sales"])
        means = np.bincount(run["shop"], run["sales"]) / np.bincount(run["shop"])
        assert model.predict(run["one_hot"]) == approx(means[run["shop"]], abs=0.01)

    def test_one_pass_of_sgd_needs_shuffled_rows(self, run):
        miss = {order: trail[-1] - DIAMONDS[1] for order, trail in run["trails"].items()}
        assert abs(miss["shuffled"]) < 0.05
        assert miss["by price"] < -0.5

    def test_the_streamed_fits_match_r(self, run):
        assert run["streamed"] == approx(DIAMONDS, rel=1e-10)
        expected = DIAMONDS[0] + DIAMONDS[1] * run["X"].ravel()
        for fit in run.comparisons[0].predictions.values():
            assert np.abs(fit - expected).max() < 1e-4 * run["y"].std()

    def test_its_files_are_in_a_folder_that_goes_when_the_kernel_stops(self, run):
        assert isinstance(run["folder"], tempfile.TemporaryDirectory)
        assert {str(run[name].parent) for name in ["path", "copy"]} == {run["folder"].name}

    @pytest.mark.parametrize("method", streaming.STREAMING.values())
    def test_the_benchmark_can_run_the_lessons_code_on_many_columns(self, method, tmp_path):
        streaming.write_file(tmp_path / "table.bin", rows=22_000)
        assert method(tmp_path / "table.bin") == approx(streaming.SLOPES, abs=0.1)

    def test_the_exams_verdict_does_not_hang_on_the_pass_mark(self, run):
        digits = run["digits"].loc[["scikit-learn", "statsmodels", "polished QR"]]
        for mark in [1, 3, 5]:
            assert list((digits >= mark).sum(axis=1)) == [4, 10, 11]

    def test_the_certified_curve_follows_the_rows_as_a_spline_does_and_the_default_does_not(
        self, run
    ):
        filip = run["filip"]
        x, y = filip.design[:, 1], filip.y
        flexible = np.std(y - spline_at(x, x, y, knots=12))
        assert np.std(y - filip.design @ filip.certified) < 1.25 * flexible
        assert np.std(y - run["default"].predict(filip.design[:, 1:])) > 2 * flexible

    def test_the_examples_worked_by_hand_are_right(self, run):
        X, y = run["four_X"], run["four_y"]
        triangle = np.linalg.qr(np.column_stack([X, y]), mode="r")
        assert np.abs(triangle) == approx(np.array([[2, 4, 10], [0, 2, 4], [0, 0, 2]]))
        assert np.linalg.svd(run["twins"], compute_uv=False) == approx([1.8, 0.2])
        assert np.linalg.cond(run["twins"].T @ run["twins"]) == approx(81)
