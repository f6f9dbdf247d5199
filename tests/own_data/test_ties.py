"""Finding subjects, time and repeated rows, and the folds that follow from them."""

import numpy as np
import pandas as pd
import pytest

import helpers
from helpers.own_data.cases import make_cases
from helpers.own_data.settings import SettingError
from helpers.own_data.ties import examine

pytestmark = pytest.mark.filterwarnings("error")


def ties_in(table, **settings):
    return examine(table, "y", **settings)[1]


def cases_in(table, **settings):
    found, ties = examine(table, "y", **settings)
    return found.rows, make_cases(found.rows, ties, table.drop(found.rows.index), **settings)


@pytest.mark.parametrize("name", ["who", "patient", "v1"])
@pytest.mark.parametrize("kind", ["coded", "names", "consecutive", "random"])
def test_subjects_are_found_whatever_they_are_called(visits, rng, name, kind):
    number = pd.factorize(visits["who"])[0]
    ids = {
        "coded": visits["who"],
        "names": np.array([a + b for a in "ABCDE" for b in ["na", "li", "bo", "x", "u", "m"]])[
            number
        ],
        "consecutive": number + 1,
        "random": rng.integers(10**5, 10**6, 30)[number],
    }
    table = visits.drop(columns="who").assign(**{name: ids[kind]}).sample(frac=1, random_state=0)
    found, ties = examine(table, "y")
    assert ties.labels == found.categories == [name]


def test_subjects_with_no_id_are_found_by_the_measurements_that_repeat(visits, rng):
    height = rng.normal(170, 9, 30).round(1)[pd.factorize(visits["who"])[0]]
    found, ties = examine(visits.drop(columns="who").assign(height=height), "y")
    assert ties.subject.columns == ["height"] and "height" in found.numbers


def test_dropping_the_id_does_not_hide_the_subjects(visits):
    assert ties_in(visits, drop="who").labels == ["who"]


@pytest.mark.parametrize("seed", range(5))
def test_regions_ages_and_doses_are_not_subjects(seed):
    rng = np.random.default_rng(seed)
    region, age, dose = (
        rng.integers(8, size=400),
        rng.integers(18, 66, 400),
        rng.integers(10, size=400),
    )
    y = 9 * rng.normal(size=8)[region] + np.sqrt(age) + 9 * np.sin(dose / 2) + rng.normal(size=400)
    names = np.array(["N", "NE", "E", "SE", "S", "SW", "W", "NW"])
    ties = ties_in(pd.DataFrame({"region": names[region], "age": age, "dose": dose, "y": y}))
    assert ties.subject is None and ties.clock is None


@pytest.mark.parametrize(
    ("name", "target", "subject", "times"),
    [
        ("automobile", "price", 1, []),
        ("bikeshare", "bikers", 0, ["day"]),
        ("co2", "co2", 0, ["date"]),
        ("concrete", "compressive_strength", 7, []),
        ("cps1985", "wage", 0, []),
        ("diamonds", "price", 0, []),
        ("mcycle", "accel", 0, []),
        ("penguins", "body_mass_g", 0, ["year"]),
    ],
)
def test_bundled_data(name, target, subject, times):
    ties = examine(helpers.load(name), target)[1]
    assert (len(ties.subject.columns) if ties.subject else 0, ties.times) == (subject, times)


def test_copies_of_a_row_are_never_on_both_sides(plain):
    rows, cases = cases_in(pd.concat([plain, plain[:60]], ignore_index=True))
    assert next(iter(cases)) == "a new subject"
    for train, test in cases["a new subject"].folds:
        assert not set(rows["y"].iloc[train]) & set(rows["y"].iloc[test])


@pytest.mark.parametrize(
    "written",
    [
        lambda d: {"year": d.year, "month": d.month},
        lambda d: {"Month": d.month_name(), "Year": d.year},
        lambda d: {"Jahr": d.year, "Monat": d.month},
        lambda d: {"period": d.year * 100 + d.month},
        lambda d: {"v1": d.strftime("%Y%m%d").astype(int)},
        lambda d: {"v1": d.strftime("%b-%y")},
        lambda d: {"v1": d.strftime("%YM%m")},
    ],
)
def test_time_is_read_however_it_is_written(sales, written):
    table = pd.DataFrame({**written(sales["date"].dt), "y": sales["y"]})
    found, ties = examine(table, "y")
    assert list(found.rows[ties.clock.name]) == list(sales["date"])
    assert list(ties.tidy(table[-1:])[ties.clock.name]) == [sales["date"].iloc[-1]]


def test_quarters_and_weeks_are_put_in_order(sales):
    for text in (
        [f"Q{k % 4 + 1} {2000 + k // 4}" for k in range(72)],
        [f"{2000 + k // 52}-W{k % 52 + 1}" for k in range(72)],
    ):
        when = examine(sales.assign(date=text), "y")[0].rows["date"]
        assert when.dtype.kind == "M" and when.is_monotonic_increasing and when.is_unique


def test_time_may_be_a_year_and_a_month(run, sales):
    table = pd.DataFrame({"month": sales["date"].dt.month, "year": sales["date"].dt.year})
    result = run(table.assign(y=sales["y"]), TIME=["year", "month"], figures=True)
    assert all(train.max() < test.min() for train, test in result.folds)
    new = pd.DataFrame({"year": [2026], "month": [1]})
    assert result.best.predict(new) == pytest.approx(488, rel=0.05)
    assert list(result.predict(new).loc[0, ["case", "unfamiliar"]]) == ["the future", ""]


def test_a_panel_has_four_cases_and_no_fold_breaks_its_rule(visits):
    rows, cases = cases_in(visits.assign(week=np.tile(range(6), 30)))
    assert len(cases) == 4
    for case in cases.values():
        for train, test in case.folds + case.long_folds:
            before, after = rows.iloc[train], rows.iloc[test]
            assert set(after["who"].isin(before["who"])) == {not case.is_new}
            assert (before["week"].max() < after["week"].min()) == case.is_future


def test_the_main_case_follows_the_settings_and_then_the_waiting_rows(visits):
    table = visits.assign(week=np.tile(range(6), 30))
    last_week = table.assign(y=table["y"].mask(table["week"] == 5))
    assert next(iter(cases_in(last_week)[1])) == "the future"
    assert next(iter(cases_in(last_week, group="who")[1])) == "a new subject"
    assert next(iter(cases_in(table, group="who", time="week")[1])) == "the future"
    assert list(cases_in(table, group=False, time=False)[1]) == ["a new row"]


def test_of_two_dates_the_later_is_taken_and_two_unrelated_ones_are_asked_about(sales, rng):
    lag = pd.to_timedelta(rng.integers(1, 3000, 72), unit="D")
    assert ties_in(sales.assign(listed=sales["date"] - lag)).times == ["date"]
    table = sales.assign(other=rng.permutation(sales["date"]))
    with pytest.raises(SettingError, match="Which of 'date', 'other'.*TIME = False"):
        ties_in(table)
    assert ties_in(table, time="other").times == ["other"]


def test_dates_that_cannot_be_ordered_are_asked_about(sales):
    seasons = [f"{season} {year}" for year in range(2000, 2036) for season in ["Spring", "Fall"]]
    with pytest.raises(SettingError, match="Does 'date' say when.*TIME = False"):
        ties_in(sales.assign(date=seasons))


def test_runs_of_like_misses_are_a_doubt_when_no_column_explains_them(run, plain, rng):
    assert "none found" in run(plain).closing
    drifting = plain.assign(y=plain["y"] + rng.normal(size=120).cumsum())
    assert "Neighbouring rows miss alike" in run(drifting).closing
