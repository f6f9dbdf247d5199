"""Which columns lesson 19 sets aside, and which values it takes for gaps."""

import numpy as np
import pandas as pd
import pytest

import helpers
from helpers.own_data import screening
from helpers.own_data.ties import examine
from helpers.paths import DATA

pytestmark = pytest.mark.filterwarnings("error")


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
def test_bundled_data(name, target, aside):
    assert set(examine(helpers.load(name), target)[0].set_aside) == aside


def test_each_column_set_aside_has_its_reason(plain, rng):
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


def test_keep_and_drop_overrule_it(run):
    result = run(DATA / "wage.csv", "wage", until="= examine(", KEEP=["logwage"], DROP="age")
    assert "logwage" in result.X and "age" not in result.X


def test_a_ratio_or_a_band_of_the_target_is_a_leak(plain):
    table = plain.rename(columns={"y": "price"})
    table["price_per_x"] = table["price"] / table["x"]
    table["price_band"] = pd.qcut(table["price"], 3, ["low", "middle", "high"]).astype(str)
    assert set(screening.screen(table, "price").set_aside) == {"price_per_x", "price_band"}


@pytest.mark.parametrize(
    "law",
    ["2 * a", "exp(a)", "a ** 2", "a + b", "2 * a + 3 * b", "a * b", "9 * a + noise / 10"],
)
def test_a_law_is_not_a_leak(rng, law):
    table = pd.DataFrame(rng.uniform(1, 5, (200, 3)), columns=["a", "b", "noise"])
    assert screening.screen(table.assign(y=table.eval(law)), "y").set_aside == {}


def test_a_near_copy_stays_if_another_column_makes_up_the_rest(rng):
    x, z = rng.uniform(0, 30, 100), rng.normal(size=100)
    table = pd.DataFrame({"x": x, "z": z + x / 10, "y": x + z + rng.normal(0, 0.1, 100)})
    found = screening.screen(table, "y")
    assert found.set_aside == {} and list(found.doubts) == ["x"]


@pytest.mark.parametrize(("name", "noise"), [("weight_lb", 0.2), ("v7", 0.1), ("v7", 0.01)])
@pytest.mark.parametrize("slips", [0, 3])
def test_a_noisy_copy_is_set_aside_unless_kept(plain, rng, name, noise, slips):
    table = plain.rename(columns={"y": "weight_kg"})
    table[name] = 2.2 * (plain["y"] + rng.normal(0, noise * plain["y"].std(), 120))
    table.loc[table.index < slips, name] *= 10
    assert list(screening.screen(table, "weight_kg").set_aside) == [name]
    assert name in screening.screen(table, "weight_kg", keep=name).numbers


def test_one_giant_does_not_make_a_predictor_a_copy(rng):
    body = np.r_[10 ** rng.uniform(-2, 3, 59), 1e6]
    table = pd.DataFrame({"body": body, "y": body**0.75 * rng.lognormal(0, 0.5, 60)})
    assert screening.screen(table.assign(big=body > 10), "y").set_aside == {}


@pytest.mark.parametrize("name", ["column_1", "Unnamed: 0", "#", "plant"])
@pytest.mark.parametrize("order", [["y"], ["dose", "y"], ["dose"]])
def test_a_row_count_is_set_aside_however_the_rows_were_sorted(rng, name, order):
    dose = rng.integers(1, 7, 48)
    table = pd.DataFrame({"dose": dose, "y": 5 * dose + rng.normal(0, 8, 48)}).sort_values(order)
    table[name] = range(1, 49)
    assert list(screening.screen(table.drop(index=[5, 9]), "y").set_aside) == [name]


def test_a_row_count_is_no_stand_in_for_the_subjects_that_it_runs_through(visits):
    found, ties = examine(visits.assign(reading=range(180)), "y")
    assert list(found.set_aside) == ["reading"] and ties.clock is None


def test_a_count_that_acts_as_a_dose_stays_and_is_tested_beyond_its_end(plain):
    table = plain.assign(dose=range(120), y=plain["y"] + np.arange(120))
    found, ties = examine(table, "y")
    assert "dose" in found.numbers and "dose" in found.doubts and ties.times == ["dose"]


@pytest.mark.parametrize("column", ["x", "y"])
@pytest.mark.parametrize("code", [-9999, -99, 999, 9999.9])
def test_a_run_of_nines_is_named_and_taken_as_a_gap_unless_kept(plain, column, code):
    plain.loc[:4, column] = code
    found, ties = examine(plain, "y")
    assert "in 5 of the rows, is taken as a code" in found.doubts[column]
    assert found.rows[column].count() == 115 and ties.tidy(plain)[column].count() == 115
    assert examine(plain, "y", keep=column)[0].rows[column].count() == 120


def test_a_price_of_999_is_no_code_and_a_far_value_that_recurs_is_questioned(plain):
    assert (
        examine(plain.assign(x=(plain["x"] * 110).mask(plain.index < 5, 999)), "y")[0].doubts == {}
    )
    found = examine(plain.assign(x=plain["x"].mask(plain.index < 5, 8888)), "y")[0]
    assert '{"missing": [8888]}' in found.doubts["x"] and found.rows["x"].count() == 120


def test_a_table_that_cannot_be_modelled_says_why(plain):
    stray = plain["y"].astype(str).mask(plain.index == 3, "ask Sam")
    for table, message in [
        (plain.head(4), "only 4 of the rows"),
        (plain.assign(y=1.0), "constant"),
        (plain.assign(y=stray), "because of 'ask Sam'"),
        (plain.assign(x=1, kind="a"), "No column is left"),
    ]:
        with pytest.raises(ValueError, match=message):
            screening.screen(table, "y")
