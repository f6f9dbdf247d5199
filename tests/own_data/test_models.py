"""Lesson 19's own cells, run on awkward tables whose right answers are known."""

import io
import json
import pickle
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from pytest import approx

from benchmarks.template import LESSON

pytestmark = pytest.mark.filterwarnings("error")


def at(notebook, **columns):
    return notebook.best.predict(pd.DataFrame(columns))


def rmse(notebook):
    return notebook.scores.loc[notebook.choice, "rmse"]


def test_an_exact_line(run):
    result = run({"x": np.arange(1, 21), "y": 2 * np.arange(1, 21)})
    assert result.choice == "linear"
    assert at(result, x=[40]) == approx(80, rel=1e-5)
    assert "nearly perfect" in result.closing and "law or a leak" in result.closing


def test_an_exact_quadratic_in_sorted_years(run):
    years = np.arange(1990, 2021)
    result = run({"year": years, "y": (years - 2005) ** 2})
    assert result.choice == "polynomial"
    assert at(result, year=[2005, 2025]) == approx([0, 400], abs=1e-3)


def test_sixty_consecutive_timestamps(run):
    seconds = 1_700_000_000 + np.arange(60)
    result = run({"stamp": seconds, "y": 0.5 * np.arange(60) - 3})
    assert at(result, stamp=[1_700_000_100]) == approx(47, abs=1e-3)


def test_columns_nine_orders_of_magnitude_apart(run, rng):
    big, small = rng.uniform(1e6, 1e7, 80), rng.uniform(1e-3, 1e-2, 80)
    flag = rng.integers(2, size=80)
    y = 1e-6 * big - 1e3 * small + 5 * flag
    result = run({"big": big, "small": small, "flag": flag, "y": y})
    assert at(result, big=2e6, small=5e-3, flag=[0, 1]) == approx([-3, 2], abs=1e-4)


def test_dates_give_a_trend_and_a_week_and_are_tested_forwards(run, rng):
    dates = pd.date_range("2023-01-02", periods=210)
    y = 0.1 * np.arange(210) - 8 * (dates.day_of_week == 6) + rng.normal(0, 0.3, 210)
    table = pd.DataFrame({"when": dates, "y": y}).sample(frac=1, random_state=0)
    result = run(table, TIME="when", figures=True)
    when = result.data["when"]
    assert all(when.iloc[train].max() < when.iloc[test].min() for train, test in result.folds)
    future = pd.to_datetime(["2023-07-31", "2023-08-06"])
    assert at(result, when=future) == approx([21, 13.6], abs=0.3)
    assert at(result, when=["2023-07-31", None])[0] == approx(21, abs=0.3)


def test_rows_sorted_by_the_target_and_numbered(run, plain):
    result = run(plain.sort_values("y").assign(n=range(120)))
    assert list(result.found.set_aside) == ["n"]
    assert result.choice == "linear"
    assert rmse(result) == approx(1, abs=0.15)


def test_rare_and_unseen_categories_and_missing_values(run, plain):
    plain.loc[:5, "kind"] = ["c", "d", "e", "f", None, None]
    plain.loc[6:9, "x"] = [np.nan, np.nan, np.nan, np.nan]
    plain.loc[10:12, "y"] = np.nan
    result = run(plain)
    assert "3 of the rows: the target is missing" in repr(result.found)
    assert at(result, kind=["a", "b"], x=5) == approx([65, 70], abs=0.7)
    new = pd.DataFrame({"x": [5, None, 5, 99], "kind": ["new", "a", None, "a"]})
    assert result.best.predict(new)[:3] == approx(67, abs=8)
    answer = result.predict(new)
    assert list(answer["unfamiliar"]) == ["kind", "", "", "x"]
    assert list(answer["high"].isna()) == [True, False, False, False]
    assert "'kind' is new" in answer.loc[0, "withheld"]
    assert np.isfinite(at(result, x=[None], kind=[np.nan]))
    copy = pickle.loads(pickle.dumps(result.best))
    assert copy.predict(result.table) == approx(result.best.predict(plain[["kind", "x"]]))
    saved = pd.read_csv("mine_predictions.csv")
    assert len(saved) == 120 and saved[["predicted", "low", "high"]].notna().all(axis=None)
    assert list(saved.index[saved["held_out"].isna()]) == [10, 11, 12]


def test_a_category_with_hundreds_of_levels(run, rng):
    shop, worth = rng.integers(200, size=2000), rng.normal(0, 10, 200)
    result = run({"shop_id": shop, "y": worth[shop] + rng.normal(size=2000)})
    assert result.many == ["shop_id"]
    assert rmse(result) < 1.6


def test_counts_with_zeros(run, rng):
    x = rng.uniform(0, 4, 400)
    result = run({"x": x, "y": rng.poisson(np.exp(1.5 * x - 2))})
    assert not {"log", "Gamma"} & set(result.scores.index)
    assert result.choice == "Poisson"
    assert at(result, x=[2, 4]) == approx(np.exp([1, 4]), rel=0.1)
    assert result.predictions["low"].min() == 0


def test_a_negative_target_with_a_bend(run, rng):
    x = rng.uniform(0, 10, 300)
    result = run({"x": x, "y": np.sin(x) + rng.normal(0, 0.1, 300)})
    assert list(result.scores.index) == ["mean", "linear", "polynomial", "spline"]
    assert at(result, x=[1.5, 4.7]) == approx(np.sin([1.5, 4.7]), abs=0.06)


def test_a_power_law_holds_beyond_the_data(run, rng):
    x = np.exp(rng.uniform(0, 4, 100))
    result = run({"x": x, "y": 3 * x**1.7})
    assert at(result, x=[100]) == approx(3 * 100**1.7, rel=1e-4)
    assert np.isfinite(at(result, x=[0, -1])).all()


def test_a_model_that_cannot_be_fitted_is_withdrawn_aloud(run):
    result = run({"x": range(30), "y": [0] * 12 + [5] + [0] * 17})
    assert "'Poisson' is withdrawn" in result.closing
    assert "Poisson" not in result.scores.index


def test_fifteen_rows(run, plain):
    result = run(plain.head(15))
    assert at(result, x=5, kind=["a", "b"]) == approx([65, 70], abs=1.5)
    assert "15 rows are too few" in result.closing and "unchecked" in result.closing
    assert result.predictions["high"].notna().all()


def test_too_few_misses_give_no_interval(run, plain):
    result = run(plain.head(10).assign(year=range(2001, 2011)), TIME="year")
    answer = result.predict(plain.head(1).assign(year=2011))
    assert answer[["low", "high"]].isna().all(axis=None)
    assert answer.loc[0, "withheld"] == "fewer than 9 rows could be tested"
    assert "no intervals" in result.closing


def test_more_columns_than_rows(run, rng):
    table = pd.DataFrame(rng.normal(size=(240, 60))).add_prefix("x")
    table["y"] = 50 + 5 * table["x3"] - 4 * table["x7"] + rng.normal(0, 0.5, 240)
    result = run(table.head(40))
    assert result.found.set_aside == {}
    assert list(result.effects.index[:2]) == ["x3", "x7"]
    assert np.std(table["y"][40:] - result.best.predict(table[40:])) < 1


def test_noise_is_not_mistaken_for_signal(run, rng):
    result = run(pd.DataFrame(rng.normal(size=(100, 4)), columns=list("abcy")))
    assert result.choice == "mean"
    assert "hardly better than the mean" in result.closing


def test_a_wild_predictor_overflows_nothing(run, rng):
    x = rng.uniform(0, 5, 100)
    y = np.exp(x + rng.normal(0, 0.1, 100))
    result = run({"x": [*x[:-1], 1e9], "y": y}, MODEL="log")
    assert np.isfinite(result.scores["rmse"]).all()
    assert np.isfinite(at(result, x=[-1e15, 1e15])).all()


def test_percentage_noise_gives_means_and_intervals_that_hold_at_every_size(run, rng):
    x = rng.uniform(0, 4, 22_000)
    table = pd.DataFrame({"x": x, "y": 1e-9 * np.exp(x + rng.normal(0, 0.6, len(x)))})
    result = run(table.head(2000))
    for name in ["log", "Gamma"]:
        y_hat = result.held_out(result.models[name], result.main, result.folds)
        assert y_hat.sum() / result.y.sum() == approx(1, abs=0.05)
    new = table[2000:]
    answer = result.predict(new)
    inside = new["y"].between(answer["low"], answer["high"])
    assert list(inside.groupby(new["x"] // 1).mean()) == approx([0.9] * 4, abs=0.04)


def test_names_and_values_stay_text_and_no_file_is_replaced(run, plain, monkeypatch):
    monkeypatch.setattr(plt, "show", lambda: (plt.savefig(io.BytesIO()), plt.close("all")))
    plain["kind"] = plain["kind"].map({"a": "=1+1", "b": r"@<b>$\nope$</b>"})
    plain["y"] -= 70
    plain.columns = ["+价格 " + "long " * 30 + "name", r"-$\bad{$", "<i>$x^^$</i>"]
    Path("mine_predictions.csv").write_text("precious")
    result = run(plain, plain.columns[2], figures=True)
    html = result.table.head()._repr_html_()
    assert "<i>" not in html and "<b>" not in html and "mathjax_ignore" in html
    assert Path("mine_predictions.csv").read_text() == "precious"
    assert "mine_predictions_2.csv" in result.printed
    saved = pd.read_csv("mine_predictions_2.csv")
    assert list(saved.columns[:2]) == ["'" + name for name in plain.columns[:2]]
    assert list(saved.iloc[:, 1]) == list("'" + plain.iloc[:, 1])
    assert list(saved.iloc[:, 2]) == approx(list(plain.iloc[:, 2]))


def test_a_model_can_be_chosen_by_name(run, plain):
    assert "The mean model" in run(plain, MODEL="mean").closing


def test_the_line_that_the_lesson_suggests_enters_boosted_trees(run, rng, tmp_path):
    notebook = json.loads(LESSON.read_text(encoding="utf-8"))
    lines = [line for cell in notebook["cells"] for line in cell["source"]]
    (suggested,) = [line for line in lines if line.startswith('"trees":')]
    (cell,) = [cell for cell in notebook["cells"] if "models = {\n" in cell["source"]]
    imports = "from sklearn.ensemble import GradientBoostingRegressor\n"
    cell["source"] = [imports, *cell["source"][:-1], suggested, "}"]
    (path := tmp_path / "edited.ipynb").write_text(json.dumps(notebook))
    a, b = rng.uniform(size=(2, 300))
    y = 10 * ((a > 0.3) & (b > 0.6)) - 5 + rng.normal(0, 0.1, 300)
    assert run({"a": a, "b": b, "y": y}, path=path, figures=True).choice == "trees"


def test_shuffling_finds_the_columns_that_matter(run, plain, rng):
    result = run(plain.assign(noise=rng.normal(size=120)))
    assert list(result.importance.nlargest(3).index) == ["x", "kind", "noise"]
    assert result.importance["noise"] == approx(0, abs=0.1)


def test_partial_dependence_copes_with_whole_numbers_and_gaps(run, plain, rng):
    x = rng.integers(50, size=120)
    table = plain.assign(x=x, y=3 * x - 40 + rng.normal(size=120))
    for rows in [table, table.assign(x=table["x"].mask(table.index < 3))]:
        result = run(rows, figures=True)
        slope = np.polyfit(result.top_values, result.result["average"][0], deg=1)[0]
        assert slope == approx(3, abs=0.1)


def test_the_dearest_and_the_cheapest_of_many_levels_are_drawn(run, rng):
    level = np.r_[rng.integers(1, 19, 400), [0, 19] * 4]  # the two ends are the rarest
    names = np.array([f"{letter}ton" for letter in "abcdefghijklmnopqrst"])
    table = {"town": names[level], "y": 10 * level - 50 + rng.normal(size=408)}
    result = run(table, figures=True, GROUP=False)
    drawn = [text.get_text() for text in result.fig.axes[0].get_xticklabels()]
    assert (drawn[0], drawn[-1], len(drawn)) == ("aton", "tton", 12)


def test_a_shrew_gets_an_interval_in_proportion(run, rng):
    body = 10 ** rng.uniform(-2, 4, 60)
    result = run({"body": body, "y": 10 * body**0.75 * rng.lognormal(0, 0.4, 60)}, figures=True)
    ends = result.predict(pd.DataFrame({"body": [0.02, 5000]}))
    assert list(ends["high"] / ends["low"]) == approx([np.exp(2 * 1.645 * 0.4)] * 2, rel=0.35)
    assert "out by a factor of 1." in result.closing


def test_a_year_of_growing_sales_is_forecast_without_a_lean(run, sales):
    result = run(sales.assign(y=sales["y"].mask(sales.index >= 60)), figures=True)
    forecast, truth = result.predictions[60:], sales["y"][60:]
    assert result.main.name == "the future" and set(forecast["case"]) == {"the future"}
    assert "up to 4 step(s) ahead" in result.closing
    assert (forecast["predicted"] / truth).mean() == approx(1, abs=0.03)
    assert truth.between(forecast["low"], forecast["high"]).sum() >= 10


def test_a_random_walk_is_forecast_from_its_end_and_ever_less_surely(run, rng):
    y = rng.normal(size=300).cumsum()
    result = run({"day": np.arange(300), "y": y})
    ahead = result.predict(pd.DataFrame({"day": [300, 324, 900, -50]}))
    assert ahead.loc[0, "predicted"] == approx(y[-1], abs=1)
    widths = ahead["high"] - ahead["low"]
    assert widths[0] == approx(2 * 1.645, rel=0.5) and widths[1] > 2.5 * widths[0]
    assert widths[2:].isna().all()
    assert "further ahead" in ahead.loc[2, "withheld"] and "earlier" in ahead.loc[3, "withheld"]


def test_a_known_subject_and_a_new_one_each_get_their_own_figure_and_interval(run, visits):
    result = run(visits)
    errors = {name: rmse(winner) for name, winner in result.winners.items()}
    assert errors == approx({"another row of a known subject": 1.1, "a new subject": 10}, rel=0.25)
    assert all(f"For {name} (" in result.closing for name in errors)
    answer = result.predict(pd.DataFrame({"who": ["S03", "S99", None], "x": 5}, index=[7, 7, 1]))
    assert list(answer["case"]) == [*errors, "a new subject"]
    assert list(answer["high"] - answer["low"]) == approx([3.6, 35, 35], rel=0.3)
    assert result.predict(pd.DataFrame({"x": [5]})).iloc[0].equals(answer.iloc[1])


def test_a_stored_copy_of_the_first_release_still_runs(run, visits):
    stored = Path(__file__).with_name("first_release.json")
    assert rmse(run(visits, path=stored, GROUP="who")) == approx(10, rel=0.25)
    assert len(pd.read_csv("mine_predictions.csv")) == 180
