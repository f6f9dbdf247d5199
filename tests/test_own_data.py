"""Lesson 19's own cells, run on awkward tables whose right answers are known."""

import io
import pickle
import sys
from pathlib import Path
from types import ModuleType

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import helpers
from helpers.cli import notebooks
from helpers.own_data import saving, screening
from helpers.paths import DATA
from tests.running import LESSONS, run_cell

pytestmark = pytest.mark.filterwarnings("error")

CELLS = notebooks.code_cells(notebooks.read(LESSONS["19"]))
SCREENED = "screening.screen("  # tests of the screening alone stop at the cell that holds this


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the notebook on a table or a file, overriding its settings as papermill does."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))

    def run(table, target="y", until=None, **settings):
        if not isinstance(table, Path):
            pd.DataFrame(table).to_csv("mine.csv", index=False)
            table = "mine.csv"
        notebook = ModuleType("notebook")
        monkeypatch.setitem(sys.modules, "notebook", notebook)
        for cell in CELLS:
            run_cell(cell.source, vars(notebook))
            if "parameters" in cell.metadata.get("tags", []):
                vars(notebook).update(FILE=table, TARGET=target, **settings)
            if until and until in cell.source:
                break
        notebook.printed, errors = capsys.readouterr()
        assert errors == ""
        return notebook

    with plt.rc_context(), pd.option_context("display.html.use_mathjax", True):
        yield run


def at(notebook, **columns):
    return notebook.best.predict(pd.DataFrame(columns))


def rmse(notebook):
    return notebook.scores.loc[notebook.choice, "rmse"]


@pytest.fixture
def plain(rng):
    """y = 50 + 3x + 5 for kind b, with noise of standard deviation 1."""
    x, kind = rng.uniform(0, 10, 120), rng.choice(["a", "b"], 120)
    y = 50 + 3 * x + 5 * (kind == "b") + rng.normal(size=120)
    return pd.DataFrame({"x": x, "kind": kind, "y": y})


class TestAwkwardTables:
    def test_an_exact_line(self, run):
        result = run({"x": np.arange(1, 21), "y": 2 * np.arange(1, 21)})
        assert result.choice == "linear"
        assert at(result, x=[40]) == approx(80, rel=1e-5)

    def test_an_exact_quadratic_in_sorted_years(self, run):
        years = np.arange(1990, 2021)
        result = run({"year": years, "y": (years - 2005) ** 2})
        assert result.choice == "polynomial"
        assert at(result, year=[2005, 2025]) == approx([0, 400], abs=1e-3)

    def test_sixty_consecutive_timestamps(self, run):
        seconds = 1_700_000_000 + np.arange(60)
        result = run({"stamp": seconds, "y": 0.5 * np.arange(60) - 3})
        assert at(result, stamp=[1_700_000_100]) == approx(47, abs=1e-3)

    def test_columns_nine_orders_of_magnitude_apart(self, run, rng):
        big, small = rng.uniform(1e6, 1e7, 80), rng.uniform(1e-3, 1e-2, 80)
        flag = rng.integers(2, size=80)
        y = 1e-6 * big - 1e3 * small + 5 * flag
        result = run({"big": big, "small": small, "flag": flag, "y": y})
        assert at(result, big=2e6, small=5e-3, flag=[0, 1]) == approx([-3, 2], abs=1e-4)

    def test_dates_give_a_trend_and_a_week_and_are_tested_forwards(self, run, rng):
        dates = pd.date_range("2023-01-02", periods=210)
        y = 0.1 * np.arange(210) - 8 * (dates.day_of_week == 6) + rng.normal(0, 0.3, 210)
        table = pd.DataFrame({"when": dates, "y": y}).sample(frac=1, random_state=0)
        result = run(table, TIME="when")
        when = result.data["when"]
        assert all(when.iloc[train].max() < when.iloc[test].min() for train, test in result.folds)
        future = pd.to_datetime(["2023-07-31", "2023-08-06"])
        assert at(result, when=future) == approx([21, 13.6], abs=0.3)
        assert at(result, when=["2023-07-31", None])[0] == approx(21, abs=0.3)

    def test_rows_sorted_by_the_target_and_numbered(self, run, plain):
        result = run(plain.sort_values("y").assign(n=range(120)))
        assert list(result.found.set_aside) == ["n"]
        assert result.choice == "linear"
        assert rmse(result) == approx(1, abs=0.15)

    def test_rare_and_unseen_categories_and_missing_values(self, run, plain):
        plain.loc[:5, "kind"] = ["c", "d", "e", "f", None, None]
        plain.loc[6:9, "x"] = [np.nan, np.nan, np.nan, np.nan]
        plain.loc[10:12, "y"] = np.nan
        result = run(plain)
        assert "3 of the rows: the target is missing" in repr(result.found)
        assert at(result, kind=["a", "b"], x=5) == approx([65, 70], abs=0.7)
        new = pd.DataFrame({"x": [5, None, 5, 99], "kind": ["new", "a", None, "a"]})
        assert result.best.predict(new)[:3] == approx(67, abs=8)
        assert list(result.predict(new)["unfamiliar"]) == ["kind", "", "", "x"]
        assert np.isfinite(at(result, x=[None], kind=[np.nan]))
        copy = pickle.loads(pickle.dumps(result.best))
        assert copy.predict(result.table) == approx(result.best.predict(plain[["kind", "x"]]))
        saved = pd.read_csv("mine_predictions.csv")
        assert len(saved) == 120 and saved[["predicted", "low", "high"]].notna().all(axis=None)
        assert list(saved.index[saved["held_out"].isna()]) == [10, 11, 12]

    def test_a_category_with_hundreds_of_levels(self, run, rng):
        shop, worth = rng.integers(200, size=2000), rng.normal(0, 10, 200)
        result = run({"shop_id": shop, "y": worth[shop] + rng.normal(size=2000)})
        assert result.many == ["shop_id"]
        assert rmse(result) < 1.6

    def test_counts_with_zeros(self, run, rng):
        x = rng.uniform(0, 4, 400)
        result = run({"x": x, "y": rng.poisson(np.exp(1.5 * x - 2))})
        assert not {"log", "Gamma"} & set(result.scores.index)
        assert result.choice == "Poisson"
        assert at(result, x=[2, 4]) == approx(np.exp([1, 4]), rel=0.1)
        assert result.predictions["low"].min() == 0

    def test_a_negative_target_with_a_bend(self, run, rng):
        x = rng.uniform(0, 10, 300)
        result = run({"x": x, "y": np.sin(x) + rng.normal(0, 0.1, 300)})
        assert list(result.scores.index) == ["mean", "linear", "polynomial", "spline"]
        assert at(result, x=[1.5, 4.7]) == approx(np.sin([1.5, 4.7]), abs=0.06)

    def test_a_power_law_holds_beyond_the_data(self, run, rng):
        x = np.exp(rng.uniform(0, 4, 100))
        result = run({"x": x, "y": 3 * x**1.7})
        assert at(result, x=[100]) == approx(3 * 100**1.7, rel=1e-4)
        assert np.isfinite(at(result, x=[0, -1])).all()

    def test_a_model_that_cannot_be_fitted_is_withdrawn_aloud(self, run):
        result = run({"x": range(30), "y": [0] * 12 + [5] + [0] * 17})
        assert "Poisson is withdrawn" in result.printed
        assert "Poisson" not in result.scores.index

    def test_fifteen_rows(self, run, plain):
        result = run(plain.head(15))
        assert at(result, x=5, kind=["a", "b"]) == approx([65, 70], abs=1.5)
        assert "too few rows to check" in result.printed
        assert result.predictions["high"].notna().all()

    def test_too_few_misses_give_no_interval(self, run, plain):
        result = run(plain.head(10).assign(year=range(2001, 2011)), TIME="year")
        assert result.predictions[["low", "high"]].isna().all(axis=None)

    def test_more_columns_than_rows(self, run, rng):
        table = pd.DataFrame(rng.normal(size=(240, 60))).add_prefix("x")
        table["y"] = 50 + 5 * table["x3"] - 4 * table["x7"] + rng.normal(0, 0.5, 240)
        result = run(table.head(40))
        assert result.found.set_aside == {}
        assert list(result.effects.index[:2]) == ["x3", "x7"]
        assert np.std(table["y"][40:] - result.best.predict(table[40:])) < 1

    def test_noise_is_not_mistaken_for_signal(self, run, rng):
        result = run(pd.DataFrame(rng.normal(size=(100, 4)), columns=list("abcy")))
        assert result.choice == "mean"
        assert "hardly better than the mean" in result.printed

    def test_a_wild_predictor_overflows_nothing(self, run, rng):
        x = rng.uniform(0, 5, 100)
        y = np.exp(x + rng.normal(0, 0.1, 100))
        result = run({"x": [*x[:-1], 1e9], "y": y}, MODEL="log")
        assert np.isfinite(result.scores["rmse"]).all()
        assert np.isfinite(at(result, x=[-1e15, 1e15])).all()

    def test_percentage_noise_gives_means_and_intervals_that_hold_at_every_size(self, run, rng):
        x = rng.uniform(0, 4, 22_000)
        table = pd.DataFrame({"x": x, "y": 1e-9 * np.exp(x + rng.normal(0, 0.6, len(x)))})
        result = run(table.head(2000))
        for name in ["log", "Gamma"]:
            assert result.predicted[name].sum() / result.y.sum() == approx(1, abs=0.05)
        new = table[2000:]
        answer = result.predict(new)
        inside = new["y"].between(answer["low"], answer["high"])
        assert list(inside.groupby(new["x"] // 1).mean()) == approx([0.9] * 4, abs=0.04)

    def test_a_group_is_never_on_both_sides(self, run, plain):
        result = run(plain.assign(patient=np.arange(120) // 6), GROUP="patient")
        patient = result.data["patient"]
        assert "patient" not in result.X
        assert not any(set(patient[train]) & set(patient[test]) for train, test in result.folds)
        assert sorted(result.held_out) == list(range(120))

    def test_names_and_values_stay_text_and_no_file_is_replaced(self, run, plain, monkeypatch):
        monkeypatch.setattr(plt, "show", lambda: (plt.savefig(io.BytesIO()), plt.close("all")))
        plain["kind"] = plain["kind"].map({"a": "=1+1", "b": r"@<b>$\nope$</b>"})
        plain["y"] -= 70
        plain.columns = ["+价格 " + "long " * 30 + "name", r"-$\bad{$", "<i>$x^^$</i>"]
        Path("mine_predictions.csv").write_text("precious")
        result = run(plain, plain.columns[2])
        html = result.table.head()._repr_html_()
        assert "<i>" not in html and "<b>" not in html and "mathjax_ignore" in html
        assert Path("mine_predictions.csv").read_text() == "precious"
        assert "mine_predictions_2.csv" in result.printed
        saved = pd.read_csv("mine_predictions_2.csv")
        assert list(saved.columns[:2]) == ["'" + name for name in plain.columns[:2]]
        assert list(saved.iloc[:, 1]) == list("'" + plain.iloc[:, 1])
        assert list(saved.iloc[:, 2]) == approx(list(plain.iloc[:, 2]))

    def test_reading_options_are_passed_on(self, run):
        file = Path("ambiguous.csv")
        file.write_text("x;y\n" + "".join(f"{k};{k},200\n" for k in range(1, 13)))
        result = run(file, READ_OPTIONS={"decimal": ","}, until=SCREENED)
        assert result.y[0] == 1.2


class TestScreening:
    @pytest.mark.parametrize(
        ("name", "target", "aside"),
        [
            ("wage", "wage", {"region", "logwage"}),
            ("wage", "logwage", {"region", "wage"}),
            ("bikeshare", "bikers", {"casual", "registered"}),
            ("auto_mpg", "mpg", {"name"}),
            ("salary_ladder", "salary", {"position"}),
            ("co2", "co2", set()),
            ("concrete", "compressive_strength", set()),
            ("cps1985", "wage", set()),
            ("engel", "foodexp", set()),
            ("mcycle", "accel", set()),
            ("penguins", "body_mass_g", set()),
        ],
    )
    def test_bundled_data(self, run, name, target, aside):
        assert set(run(DATA / f"{name}.csv", target, until=SCREENED).found.set_aside) == aside

    def test_each_column_set_aside_has_its_reason(self, plain, rng):
        table = plain.assign(
            OrderID=rng.permutation(120) * 7,
            serial=[f"S{k}" for k in range(120)],
            customer=np.arange(1001, 1121),
            same=[0.3, 0.1 + 0.2] * 60,
            blank=np.nan,
            remarks=[f"rang back on day {k} about it" for k in range(120)],
            fahrenheit=(1.8 * plain["y"] + 32).round(1),
            coarse=(plain["y"] * 1.1).round(),
            inverse=235 / plain["y"],
        )
        expected = {"same": "constant", "blank": "empty", "remarks": "free text"}
        expected |= dict.fromkeys(["OrderID", "serial", "customer"], "identifier")
        expected |= dict.fromkeys(["fahrenheit", "coarse", "inverse"], "leak")
        aside = screening.screen(table, "y").set_aside
        assert set(aside) == set(expected)
        assert all(word in aside[name] for name, word in expected.items())

    def test_keep_and_drop_overrule_it(self, run):
        result = run(DATA / "wage.csv", "wage", until=SCREENED, KEEP=["logwage"], DROP="age")
        assert "logwage" in result.X and "age" not in result.X

    def test_a_ratio_or_a_band_of_the_target_is_a_leak(self, plain):
        table = plain.rename(columns={"y": "price"})
        table["price_per_x"] = table["price"] / table["x"]
        table["price_band"] = pd.qcut(table["price"], 3, ["low", "middle", "high"]).astype(str)
        assert set(screening.screen(table, "price").set_aside) == {"price_per_x", "price_band"}

    @pytest.mark.parametrize(
        "law",
        ["2 * a", "exp(a)", "a ** 2", "a + b", "2 * a + 3 * b", "a * b", "9 * a + noise / 10"],
    )
    def test_a_law_is_not_a_leak(self, rng, law):
        table = pd.DataFrame(rng.uniform(1, 5, (200, 3)), columns=["a", "b", "noise"])
        assert screening.screen(table.assign(y=table.eval(law)), "y").set_aside == {}

    def test_a_law_stays_beside_a_column_that_follows_it(self, rng):
        x = rng.integers(1990, 2020, 100)
        follower = x + rng.normal(0, 3, 100)
        for table in [
            {"year": x, "follower": follower, "y": 2 * x},
            {"x": x, "follower": follower, "y": 1000 * x + follower},
            {"x": x, "follower": follower, "y": 3 * x + rng.normal(size=100)},
        ]:
            assert screening.screen(pd.DataFrame(table), "y").set_aside == {}

    def test_a_strong_predictor_stays_beside_others_that_matter(self, plain, rng):
        table = plain.assign(estimate=plain["y"] + rng.normal(0, 0.3, 120))
        found = screening.screen(table, "y")
        assert found.set_aside == {} and list(found.doubts) == ["estimate"]

    @pytest.mark.parametrize(
        ("settings", "message"),
        [
            ({"target": "species"}, "holds text, such as 'Adelie'.*numbers: 'bill_length_mm'"),
            ({"target": "Body mass"}, "TARGET.*Did you mean 'body_mass_g'.*from: 'species'"),
            ({"DROP": ["iland"]}, "DROP.*Did you mean 'island'"),
            ({"GROUP": "nest"}, "GROUP names 'nest'.*Choose from"),
            ({"TIME": "island"}, "TIME 'island' must hold dates or numbers.*'year'"),
        ],
    )
    def test_a_bad_setting_names_the_cause_and_the_choices(self, run, settings, message):
        with pytest.raises(ValueError, match=message):
            run(DATA / "penguins.csv", **{"target": "body_mass_g", **settings})

    def test_a_table_that_cannot_be_modelled_says_why(self, plain):
        stray = plain["y"].astype(str).mask(plain.index == 3, "ask Sam")
        for table, message in [
            (plain.head(4), "only 4 of the rows"),
            (plain.assign(y=1.0), "constant"),
            (plain.assign(y=stray), "because of 'ask Sam'"),
            (plain.assign(x=1, kind="a"), "No column is left"),
        ]:
            with pytest.raises(ValueError, match=message):
                screening.screen(table, "y")


def test_saving_steps_round_a_folder_and_keeps_the_tables_own_columns(tmp_path):
    (tmp_path / "out.csv").mkdir()
    table = saving.beside(helpers.load("engel").assign(low=-1), pd.DataFrame({"low": [2]}))
    saved = saving.save_csv(table, tmp_path / "out.csv")
    assert saved.name == "out_2.csv"
    assert list(pd.read_csv(saved).loc[0, ["low", "new_low"]]) == [-1, 2]


def test_the_mean_is_not_said_to_use_any_column(run, plain):
    assert "from 0 of the columns" in run(plain, MODEL="mean").printed


def test_the_examples_cars_score_worse_with_whole_makes_held_out(run):
    cars = DATA / "automobile.csv"
    by_make = run(cars, "price", until="best = ", GROUP="make")
    assert rmse(by_make) > 1.2 * rmse(run(cars, "price", until="best = "))
