"""Lesson 19's settings, and the files that it reads and saves."""

from pathlib import Path

import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import helpers
from helpers.own_data import saving
from helpers.own_data.settings import SettingError
from helpers.paths import DATA

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"FILE": DATA / "pengiuns.csv"}, "FILE.*Did you mean 'penguins.csv'"),
        ({"FILE": pd.DataFrame()}, "FILE must be the name of a file"),
        ({"FILE": DATA}, "FILE cannot be opened"),
        ({"TARGET": "species"}, "holds text, such as 'Adelie'.*numbers: 'bill_length_mm'"),
        ({"TARGET": "Body mass"}, "TARGET.*Did you mean 'body_mass_g'.*from: 'species'"),
        ({"TARGET": ["body_mass_g"]}, "TARGET must be one column's name"),
        ({"DROP": ["iland"]}, "DROP.*Did you mean 'island'"),
        ({"KEEP": 3.5}, "KEEP must name columns"),
        ({"CATEGORIES": [["year"]]}, "CATEGORIES names"),
        ({"GROUP": "nest"}, "GROUP names 'nest'.*Choose from"),
        ({"GROUP": True}, "GROUP must name columns"),
        ({"GROUP": "body_mass_g"}, "GROUP cannot be the TARGET"),
        ({"TIME": "island"}, "TIME 'island' must hold dates or numbers.*'year'"),
        ({"TIME": ["year", "island"]}, "TIME 'year', 'island' must hold"),
        ({"TIME": ["sex", "year"]}, "TIME cannot make one date"),
        ({"READ_OPTIONS": "decimal=,"}, "READ_OPTIONS is"),
        ({"READ_OPTIONS": {"sep": ";"}}, "READ_OPTIONS is.*'separator'"),
        ({"READ_OPTIONS": {"decimal": "comma"}}, "READ_OPTIONS.*decimal= must be"),
        ({"READ_OPTIONS": {"separator": 5}}, "READ_OPTIONS"),
        ({"READ_OPTIONS": {"encoding": "klingon"}}, "READ_OPTIONS"),
        ({"MODEL": "forest"}, "MODEL is 'forest'.*'linear'"),
        ({"MODEL": ["linear"]}, "MODEL is"),
        ({"SAVE_AS": True}, "SAVE_AS is True"),
        ({"SAVE_AS": "out.xlsx"}, "SAVE_AS.*CSV"),
        ({"SAVE_AS": DATA / "penguins.csv" / "out.csv", "TIME": False}, "another SAVE_AS"),
    ],
)
def test_a_bad_setting_names_the_cause_and_the_choices(run, settings, message):
    with pytest.raises(SettingError, match=message):
        run(DATA / "penguins.csv", "body_mass_g", **settings)


def test_jupyter_shows_only_the_message_and_counts_the_cell_as_failed(capsys):
    shell = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}), user_ns={})
    result = shell.run_cell("from helpers.own_data import files\nfiles.read(3, {})")
    assert not result.success
    assert capsys.readouterr().out.strip() == f"Stopped. {result.error_in_exec}"


def test_reading_options_are_passed_on_and_notes_reach_the_report(run):
    file = Path("ambiguous.csv")
    file.write_text("x;y\n" + "".join(f"{k % 5} m2;{k},200\n" for k in range(1, 13)))
    result = run(file, READ_OPTIONS={"decimal": ","})
    assert result.y[0] == 1.2 and result.numbers == ["x"]
    assert "'m2'" in result.closing.partition("Doubts:")[2]


def test_one_call_predicts_and_saves_a_second_file_as_the_first_was_read(run, rng):
    lines = [
        f"{k:04};{day:%d/%m/%Y};{'007' if k % 2 else '120'};{x:.2f};{5 * (k % 2) + x + noise:.2f}"
        for k, day in enumerate(pd.date_range("2024-01-01", "2024-03-31"))
        for x, noise in [(rng.uniform(1, 5), rng.normal(0, 0.1))]
    ]
    Path("first.csv").write_text("\n".join(["ref;date;depot;x;y", *lines]).replace(".", ","))
    Path("next.csv").write_text("ref;date;depot;x\n1000;01/04/2024;120;2,500\n")
    result = run(Path("first.csv"))
    returned = result.predict_file("next.csv")
    saved = pd.read_csv("next_predictions.csv", dtype=str, keep_default_na=False).iloc[0]
    assert list(saved[:4]) == ["1000", "2024-04-01", "120", "2.5"]
    assert list(saved[["case", "unfamiliar", "withheld"]]) == ["the future", "", ""]
    assert float(saved["predicted"]) == returned.loc[0, "predicted"] == pytest.approx(2.5, abs=0.15)
    assert returned.loc[0, "ref"] == "1000"

    for text, message in [
        ("date;depot\n02/04/2024;007", "lack 'x'"),
        ("date;depot;x\n02/04/2024;007;big", "'x' should hold numbers"),
    ]:
        Path("bad.csv").write_text(text)
        with pytest.raises(SettingError, match=message):
            result.predict_file("bad.csv")


def test_saving_steps_round_a_folder_and_keeps_the_tables_own_columns(tmp_path):
    (tmp_path / "out.csv").mkdir()
    table = saving.beside(helpers.load("engel").assign(low=-1), pd.DataFrame({"low": [2]}))
    saved = saving.save_csv(table, tmp_path / "out.csv")
    assert saved.name == "out_2.csv"
    assert list(pd.read_csv(saved).loc[0, ["low", "new_low"]]) == [-1, 2]
