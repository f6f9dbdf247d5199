"""Files as people save them give the clean table, or a message that says what to pass."""

import csv
import datetime
import io
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import helpers
from helpers.paths import DATA
from helpers.tables import limits

CLEAN = "town,price,rooms\nZürich,1250.5,3\nOslo,-980.25,4\nLeón,12000,2\n"
TABLE = pd.DataFrame(
    {"town": ["Zürich", "Oslo", "León"], "price": [1250.5, -980.25, 12000], "rooms": [3, 4, 2]}
)
GERMAN = "town;price;rooms\nZürich;1.250,50 €;3\nOslo;-980,25 €;4\nLeón;12.000,00 €;2\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return helpers.read_table(path, **options)

    return read


def workbook(edit=lambda sheet: None, **sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        edit(sheet)
    book.save(file)
    return file.getvalue()


def as_csv(rows, separator=","):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    return file.getvalue()


def column_of(*cells):
    return as_csv([("id", "v"), *enumerate(cells, 1)], ";")


ROWS = [list(TABLE), *TABLE.to_numpy().tolist()]
SAME = {
    **{name: GERMAN.encode(name) for name in ["utf-8", "utf-8-sig", "utf-16", "cp1252"]},
    "unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "sep line": "sep=|\n" + CLEAN.replace(",", "|"),
    "titles": "Sales, 2024\nExported: 2024-01-05\n\n" + GERMAN,
    "padded title": "Sales,,\n,,\n" + CLEAN + ",,\nSource: our books,,\n",
    "labelled title": "Exported:,2024-01-05\n" + CLEAN,
    "comments": "# made by a, b and c\n" + CLEAN + "# end, at last\n",
    "footnotes": CLEAN + "\nPrices include tax\n* provisional\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "total": CLEAN + "Total,12270.25,9\n",
    "subtotals": CLEAN.replace("León", "Subtotal,270.25,7\nLeón") + "Grand total,12270.25,9\n",
    "empty rows": CLEAN.replace("\n", "\n\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "header twice": CLEAN.replace("Oslo", "town,price,rooms\nOslo"),
    "spaces": CLEAN.replace(",", " ,\u00a0").replace("Oslo", ' "Oslo"'),
    "separate accents": CLEAN.replace("ü", "u\u0308"),
    "xlsx": workbook(data=ROWS),
    "xlsx with trimmings": workbook(
        about=[["Read me"]], data=[["Sales"], [], *ROWS, ["Total", 12270.25, 9]]
    ),
    "xlsx with text numbers": workbook(data=[*ROWS[:3], ["León", " $12,000.00", "2"]]),
}


@pytest.mark.parametrize("name", SAME)
def test_it_gives_the_clean_table(read, name):
    assert_frame_equal(read(SAME[name]), TABLE)


@pytest.mark.parametrize("name", ["automobile", "penguins", "concrete", "co2", "wage"])
def test_the_bundled_data_read_as_in_pandas(name):
    assert_frame_equal(helpers.read_table(DATA / f"{name}.csv"), helpers.load(name))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["(1,200.50)", "−3", "4-", "+5"], [-1200.5, -3, -4, 5]),
        (["$1,200", "$950", "-$5", "($7)", "$ -"], [1200, 950, -5, -7, 0]),
        (["1\u202f200,5", "1\u00a0000"], [1200.5, 1000]),
        (["CHF 1'200.50", "7"], [1200.5, 7]),
        (["12,34,567", "1,200"], [1234567, 1200]),
        (["1.200", "0.125"], [1.2, 0.125]),
        (["1.200", "2,5"], [1200, 2.5]),
        (["12.3%", "5 %", "0"], [0.123, 0.05, 0]),
        (["5,50 kr."], [5.5]),
        (["1,5E-03", "2"], [0.0015, 2]),
        (["1", "?", "n/a", "NA", "-", "#DIV/0!", "", "None"], [1] + [np.nan] * 7),
    ],
)
def test_numbers(read, cells, expected):
    np.testing.assert_array_equal(read(column_of(*cells))["v"], expected)


@pytest.mark.parametrize(
    "cells",
    [
        ["00501", "10001"],
        ["12345678901234567891", "12345678901234567892"],
        ["EU", "NA", "None"],
        ["1.2.10", "1.3.11"],
        ["=1+1", "<b>x</b>", "$a$"],
        ["TRUE", "FALSE"],
        ["1st", "2nd", "3rd", "4th"],
        ["12 High St", "7 Mill Lane"],
        [f"{year}H{half}" for year in range(2010, 2020) for half in (1, 2)],
        ["001A", "002A"],
    ],
)
def test_text_stays_as_written(read, cells):
    assert read(column_of(*cells))["v"].tolist() == cells


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[(t, "2024-03-31") for t in ["31.3.2024", "3/31/24", "31-Mar-24", "March 31st, 2024"]],
        ("3/31/2024 12:05 AM", "2024-03-31 00:05"),
        ("2024-03-31T14:05:06.25+02:00", "2024-03-31 12:05:06.25"),
        ("Mar 2024", "2024-03-01"),
    ],
)
def test_dates(read, text, expected):
    assert read(column_of(text, "2024-01-02T00:00Z" if "+" in text else "2024-01-02"))[
        "v"
    ].tolist() == [pd.Timestamp(expected), pd.Timestamp("2024-01-02")]


@pytest.mark.parametrize(
    ("content", "named", "options", "expected"),
    [
        (column_of("1.200", "950"), "'v'.*'1.200'", {"decimal": ","}, [1200, 950]),
        ("id,v\n1,1.200\n2,950\n", "'v'.*'1.200'", {"decimal": "."}, [1.2, 950]),
        ("v\n1,200\n950\n", "'v'.*'1,200'", {"decimal": "."}, [1200, 950]),
        (column_of("01/02/2024"), "'v'.*'01/02", {"dayfirst": True}, [pd.Timestamp("2024-02")]),
        (column_of("1", "2", "3o"), "'v'.*'3o' in row 4", {"skip_rows": [4]}, [1, 2]),
        (column_of("1", "2", "3+"), "'v'.*'3", {"text": "v"}, ["1", "2", "3+"]),
        (column_of("5%", "6"), "'v' mixes units", {"text": "v"}, ["5%", "6"]),
        (column_of("$5", "€6"), "'v' mixes units", {"text": "v"}, ["$5", "€6"]),
        (column_of("1.5", "2,5"), "'v'.*two ways", {"text": "v"}, ["1.5", "2,5"]),
        ("v,x\nEU,NA\nNA,1\n", "'v'.*'NA'", {"missing": []}, ["EU", "NA"]),
        ("n,v\nShell,1\nBP,2\nTotal,9\n", "'Total'", {"skip_rows": []}, [1, 2, 9]),
        ("n,v\na,1\nb,2\nc,4\n,7\n", "Row 5", {"skip_rows": 5}, [1, 2, 4]),
        ("n,v\na,1\nb,2,5\nc,3\n", "Row 3", {"skip_rows": 3}, [1, 3]),
        ("Id,Size,\nn,v,w\na,1,2\n", "row 2", {"header_row": 2}, [1]),
        ("x v\n1 2\n3 4\n", "'3 4'", {"separator": " "}, [2, 4]),
        ("v\nŁódź\n".encode("utf-16-le"), "not text", {"encoding": "utf-16-le"}, ["Łódź"]),
        (workbook(a=ROWS, b=[["v"], [1]]), "'a', 'b'", {"sheet": "b"}, [1]),
    ],
    ids=lambda value: "bytes" if isinstance(value, bytes) else None,
)
def test_a_refusal_names_the_argument_that_settles_it(read, content, named, options, expected):
    with pytest.raises(ValueError, match=f"{named}.*{next(iter(options))}="):
        read(content)
    assert read(content, **options)["v"].tolist() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("x,y\n", "no rows"),
        ("1,2\n3,4\n", "header_row=0"),
        ('x,y\n1,"a\n2,b\n', "quotation mark"),
        (column_of("2024-01-05", "2024-01-06", "2024-02-30"), "'2024-02-30' in row 4"),
        (column_of("13/01/2024", "01/13/2024"), "two ways"),
        (b"\xd0\xcf\x11\xe0", "old xls"),
        (workbook(data=ROWS)[:900], "damaged"),
        (workbook(data=[["x", "y"], [1, "=A2*2"]]), "never calculated"),
        (workbook(lambda sheet: sheet.cell(10**6, 16000, 1), data=ROWS), "limit"),
    ],
    ids=lambda value: "bytes" if isinstance(value, bytes) else None,
)
def test_a_faulty_file_is_refused(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.parametrize("proof", ["1.250,5", "2,5 €", "-2,5", "0,125", "2,5E-03"])
def test_a_value_that_can_be_nothing_else_settles_another_column_and_is_cited(read, proof):
    table = read(f"a;b;c;d\n1.200;{proof};01/02/2024;13/02/2024\n")
    assert (table["a"][0], table["c"][0].month) == (1200, 2)
    assert table.attrs["conventions"] == {"decimal": ",", "dayfirst": True}
    assert proof in table.attrs["notes"][0] and "13/02/2024" in table.attrs["notes"][1]


@pytest.mark.parametrize(
    "content",
    [
        'boxes,v\n"2,4",32.590\n1,7.125\n',
        'price,v\n"2,40 €",32.590\n1 €,7.125\n',
        "boxes;v\n2,4;32.590\n1;7.125\n",
        "boxes\tv\n2,4\t1,200\n1\t7,125\n",
        "products;v\n1001,2003;32.590\n17;7.125\n",
        "version;v\n2.4;1.200\n2.10;3.400\n",
        "time;v\n12.30;1,200\n9.05;3,400\n",
        "code,v\n13-02-24,01/02/2024\n20-11-05,03/04/2024\n",
        'n,boxes\n1,"2,4"\n2,3\n',
        "x;boxes\n1.5;2,4\n2.25;3\n",
    ],
)
def test_a_guess_about_one_column_only_raises_a_question(read, content):
    with pytest.raises(ValueError, match="Pass (decimal|dayfirst)="):
        read(content)


@pytest.mark.parametrize("answer", [{"text": "boxes"}, {"decimal": "."}])
def test_ticked_boxes_stay_text_and_leave_the_seconds_alone(read, answer):
    table = read('boxes,seconds\n1,32.590\n"2,4",7.125\n', **answer)
    assert table.to_dict("list") == {"boxes": ["1", "2,4"], "seconds": [32.59, 7.125]}


@pytest.mark.parametrize("code", ["-999", -999, -999.0, "-999.0", np.int64(-999), "-999,0"])
@pytest.mark.parametrize(
    "content",
    [
        column_of("2.5", "-999.0", "-999.00", "-999"),
        column_of("2,5", "-999,0", "−999", "-9.99e2"),
        column_of("250%", "-999.0", "-999", "-999"),
        workbook(data=[["id", "v"], [1, 2.5], [2, -999], [3, "-999.0"], [4, -999.0]]),
    ],
    ids=range(4),
)
def test_gap_codes_match_by_value(read, content, code):
    table = read(content, missing=[code])
    np.testing.assert_array_equal(table["v"], [2.5, np.nan, np.nan, np.nan])
    assert not any("missing=" in note for note in table.attrs["notes"])


@pytest.mark.parametrize(
    ("cells", "code", "gaps"),
    [
        (["9.999", "2.5"], 9999, [False, False]),
        (["9.999", "2,5"], 9999, [True, False]),
        (["01/01/1900", "13/02/2024"], "1900-01-01", [True, False]),
        (["-999.0", "2024-02-13"], -999, [True, False]),
        (["-999.0", "north"], -999, [True, False]),
        (["00999", "10001"], 999, [False, False]),
    ],
)
def test_a_gap_code_is_matched_as_its_column_is_read(read, cells, code, gaps):
    assert read(column_of(*cells), missing=code)["v"].isna().tolist() == gaps


def test_an_argument_that_matches_nothing_is_reported(read):
    notes = read(column_of("1", "-999"), missing=["-99", "-999"], skip_rows=[40]).attrs["notes"]
    assert len(notes) == 2 and "names 40" in notes[0] and "names '-99'" in notes[1]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["97 m2", "1,100.5 m2", "n/a"], [97, 1100.5, np.nan]),
        (["-3,5°C", "12°C"], [-3.5, 12]),
        (["1 room", "2 rooms"], [1, 2]),
        (["80km/h", "95 km/h"], [80, 95]),
    ],
)
def test_one_unit_throughout_is_dropped_with_a_note(read, cells, expected):
    table = read(column_of(*cells))
    np.testing.assert_array_equal(table["v"], expected)
    assert "in the unit" in table.attrs["notes"][0]


@pytest.mark.parametrize("odd", ["900 sq ft", "90 m3", "90"])
def test_a_second_unit_is_a_question(read, odd):
    with pytest.raises(ValueError, match=f"mixes units: '50 m2'.*'{odd}'"):
        read(column_of(*(f"{area} m2" for area in range(50, 56)), odd))


def as_r_writes(separator, quote='"', labels=True, decimal="."):
    kinds = ["oak", None, 'a \\"big\\" one, ash' if quote else "ash"]
    lines = [[f"{quote}{name}{quote}" for name in ["girth", "height", "kind"]]]
    for n, (girth, height, kind) in enumerate(
        zip([8.3, 8.6, 8.8], ["70", "1e+05", "NA"], kinds, strict=True)
    ):
        cells = [
            str(girth).replace(".", decimal),
            height,
            f"{quote}{kind}{quote}" if kind else "NA",
        ]
        lines.append([f"{quote}{n + 1}{quote}"] * labels + cells)
    return "".join(separator.join(line) + "\n" for line in lines)


@pytest.mark.parametrize("labels", [True, False])
@pytest.mark.parametrize("quote", ['"', ""])
@pytest.mark.parametrize("marks", [" .", "\t.", ";,", " ,", "\t,", ",."])
def test_files_as_r_writes_them(read, marks, quote, labels):
    content = as_r_writes(marks[0], quote, labels, marks[1])
    if (marks, quote, labels) == (",.", "", True):  # it reads just like unquoted decimal commas
        with pytest.raises(ValueError, match="Every row has one cell more.*add a name"):
            read(content)
        content = "row," + content
    table = read(content)
    assert list(table)[labels:] == ["girth", "height", "kind"]
    assert table["girth"].tolist() == [8.3, 8.6, 8.8]
    np.testing.assert_array_equal(table["height"], [70, 100_000, np.nan])
    assert table["kind"].dropna().tolist() == ["oak", 'a "big" one, ash' if quote else "ash"]


def test_rs_names_times_and_single_columns(read):
    cars = read('"mpg" "when"\n"Mazda RX4" 21 2024-03-31 14:05:00\n"Valiant" 18.1 NA\n')
    assert cars.iloc[0].tolist() == ["Mazda RX4", 21, pd.Timestamp("2024-03-31 14:05")]
    assert read('"x"\n"1" 8.3\n"2" 8.6\n')["x"].tolist() == [8.3, 8.6]
    lands = read('"","land","x"\n"1","NA",NA\n"2",NA,2\n"3","DE",3\n')["land"]
    assert lands.isna().tolist() == [False, True, False]


@pytest.mark.parametrize("content", ["id,v\n1,2,5\n2,3,7\n", "n v w\nAna Lee 3 4\nBo Chan 4 5\n"])
def test_a_split_cell_is_not_taken_for_a_row_name(read, content):
    with pytest.raises(ValueError, match="Every row has one cell more"):
        read(content)


def test_na_is_a_gap_among_words_if_it_is_one_among_numbers(read):
    assert read("sex,x\nmale,NA\nNA,1\n")["sex"].isna().tolist() == [False, True]


def test_names(read):
    assert list(read(",x,x,x_2\n0,1,2,3\n")) == ["column_1", "x", "x_3", "x_2"]
    assert list(read("land,2019,2020\nPeru,1,2\n")) == ["land", "2019", "2020"]
    assert list(read("1,2\n3,4\n", header_row=0)) == ["column_1", "column_2"]


def test_one_column(read):
    assert read("x\n1,5\n2,5\n")["x"].tolist() == [1.5, 2.5]
    assert read("name\nAna Lee\nBo\n")["name"].tolist() == ["Ana Lee", "Bo"]


def test_a_short_last_row_is_kept_and_reported(read):
    table = read("Sales\n" + CLEAN + "New York\n")
    assert table["town"].iloc[-1] == "New York"
    assert [note.split()[0] for note in table.attrs["notes"]] == ["Left", "Filled"]


def test_a_workbook_gives_the_same_as_its_csv(read):
    def dress(sheet):
        sheet["B2"].number_format = sheet["B3"].number_format = "0.0%"
        sheet.merge_cells("A2:A3")

    day = datetime.date(2024, 2, 1)
    book = workbook(dress, data=[list("abcd"), ["x", 0.123, day, "007"], [None, 0.5, day, "8"]])
    assert_frame_equal(read(book), read("a,b,c,d\nx,12.3%,1 Feb 2024,007\nx,50%,2024-02-01,8\n"))


def test_size_limits(read, tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="limit is 200 MB"):
        helpers.read_table(tmp_path / "huge.csv")
    with pytest.raises(ValueError, match="limit is 10,000,000"):
        read("x,y\n" + "1,2\n" * 5_000_000)
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    packed = io.BytesIO(workbook(data=ROWS))
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", " " * 100_000)
    with pytest.raises(ValueError, match="unpacks"):
        read(packed.getvalue())


def test_a_misspelt_path_gets_a_suggestion():
    with pytest.raises(FileNotFoundError, match="Did you mean 'penguins.csv'"):
        helpers.read_table(DATA / "pengiuns.csv")


def test_importing_helpers_loads_no_reader():
    code = "import sys, helpers; assert not {'bs4', 'python_calamine'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def repeatable(test):
    return seed(0)(settings(max_examples=150, deadline=None, database=None)(test))


@repeatable
@given(
    numbers=st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=6),
    places=st.integers(0, 4),
    marks=st.sampled_from([",.", ".,", " ,", "'.", "\u00a0,"]),
    frame=st.sampled_from(["{}", "€{}", "{} kr", " {} "]),
    separator=st.sampled_from(";\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_numbers_are_right_or_refused(read, numbers, places, marks, frame, separator, encoding):
    values = [number / 10**places for number in numbers]
    local = str.maketrans(",.", marks)
    cells = [frame.format(f"{value:,.{places}f}".translate(local)) for value in values]
    content = as_csv([("id", "v"), *enumerate(cells)], separator).encode(encoding)
    try:
        table = read(content)
    except ValueError as error:
        assert "decimal=" in str(error)
        table = read(content, decimal=marks[1])
    assert table["v"].tolist() == values


@repeatable
@given(
    days=st.lists(st.dates(datetime.date(1969, 1, 1), datetime.date(2068, 1, 1)), min_size=1),
    form=st.sampled_from(["%Y/%m/%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%d %B %Y", "%b %d, %Y"]),
)
def test_dates_are_right_or_refused(read, days, form):
    content = column_of(*(day.strftime(form) for day in days))
    try:
        table = read(content)
    except ValueError as error:
        assert "dayfirst=" in str(error)
        table = read(content, dayfirst=form.startswith("%d"))
    assert table["v"].dt.date.tolist() == days


@repeatable
@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_floats_come_back_exactly(read, values):
    assert read(as_csv([("id", "v"), *enumerate(values)]))["v"].tolist() == values


@repeatable
@given(st.text('019.,;-/e%$("\n\t xé', max_size=60) | st.binary(max_size=30))
def test_anything_gives_a_table_or_our_own_message(read, content):
    try:
        assert read(content).columns.is_unique
    except ValueError as error:
        assert type(error) is ValueError and str(error).endswith("."), error
