"""How dates and numbers are spelt. All figures here are made up."""

import csv
from datetime import date
from io import StringIO

import pandas as pd
import pytest
from babel.dates import format_date
from babel.numbers import format_decimal, get_decimal_symbol
from hypothesis import example, given
from hypothesis import strategies as st

from tests.warehouse.spreadsheets import TODAY, counts, read, refusal, write
from warehouse.errors import HighseasonError
from warehouse.spreadsheets.dates import Dates, Stamp
from warehouse.spreadsheets.month_names import LANGUAGES
from warehouse.spreadsheets.numbers import read_number
from warehouse.spreadsheets.options import SheetOptions
from warehouse.spreadsheets.reader import read_counts


def column(folder, cells, delimiter=";"):
    rows = [f'2024-{month:02}{delimiter}"{cell}"' for month, cell in enumerate(cells, 1)]
    return write(folder, "\n".join([f"month{delimiter}n", *rows]))


@pytest.mark.parametrize(
    "text",
    [
        *["2024-03", "2024/3", "2024.03", "202403", "2024M03", "2024MM03", "03/2024", "3.2024"],
        *["Mar-24", "March '24", "2024 March*", "MAR 2024 (p)", "Mar 2024 p", "2024年3月"],
        *["mars 2024", "März 2024", "Mrz 24", "marzo de 2024", "2024. március", "март 2024 г."],
        *["2024-03-31", "20240331", "2024-03-31T23:59:59+01:00", "31/03/2024", "3/31/24 0:00"],
        *["01.03.2024", "1st March 2024", "Sunday, March 31, 2024", "31-Mar-24"],
    ],
)
def test_each_spelling_of_a_date_gives_its_month(text):
    assert Dates([text]).exactly(None, "test")[text][:2] == (2024, 3)


@pytest.mark.parametrize(
    "text",
    ["2024", "2024-13", "2024-02-30", "2024 Q1", "2024-W03", "Jan-Mar 2024", "45352", "3,2024"],
)
def test_what_is_not_a_month_is_not_read_as_one(text):
    assert Dates([text]).roughly() == {}


@pytest.mark.parametrize("language", LANGUAGES.split())
@pytest.mark.parametrize("pattern", ["LLLL y", "MMM y", "MMMM y"])
def test_a_year_of_month_names_is_read_in_each_language(language, pattern):
    texts = [format_date(date(2024, month, 1), pattern, locale=language) for month in range(1, 13)]
    stamps = Dates(texts).exactly(None, "test")
    assert [stamps.get(text) for text in texts] == [Stamp(2024, month) for month in range(1, 13)]


def test_a_month_spelt_with_the_letters_of_flags_is_not_a_flagged_year(tmp_path):
    path = write(tmp_path, "month,n\n2024 aug,1\n2024 sep,2\n2024 okt p,3\n2024 des,4")
    assert list(counts(path)) == ["2024-08", "2024-09", "2024-10", "2024-12"]


def test_years_and_months_exported_as_floats_are_read(tmp_path):
    path = write(tmp_path, "Year,Month,n\n2023.0,12.0,5.0\n2024.0,1.0,6.0")
    assert counts(path) == {"2023-12": 5, "2024-01": 6}


def test_day_and_month_in_doubt_need_a_setting(tmp_path):
    path = write(tmp_path, "date,n\n03/04/2020,1\n04/05/2020,2")
    with refusal("'03/04/2020'.*`day_first`"):
        read(path)
    assert counts(path, day_first=True) == {"2020-04": 1, "2020-05": 2}
    assert counts(path, day_first=False) == {"2020-03": 1, "2020-04": 2}


@pytest.mark.parametrize("pattern", ["%d/%m/%Y", "%m/%d/%Y"])
def test_firsts_of_the_month_over_two_years_show_their_order(tmp_path, pattern):
    days = pd.date_range("2023-11", periods=4, freq="MS")
    path = write(tmp_path, "\n".join(f"{day:{pattern}},7" for day in days))
    assert list(counts(path)) == ["2023-11", "2023-12", "2024-01", "2024-02"]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1.234", "12,5"], [1234, 12.5]),
        (["1.234", "0.567"], [1.234, 0.567]),
        (["1,234", "12,34,567"], [1234, 1234567]),
        (["1 234", "1\u202f234", "1'234"], [1234] * 3),
        (["12*", "12 p", "12 (e)", "12[r]", "12¹"], [12] * 5),
        (["1", ":", "n/a", "...", "-", ": c", "[x]", "", "2"], [1, *[None] * 7, 2]),
    ],
)
def test_a_column_shows_its_own_marks(tmp_path, cells, values):
    assert list(counts(column(tmp_path, cells)).values()) == values


@pytest.mark.parametrize(("cell", "delimiter"), [("1.234", ","), ("1.234", ";"), ("1,234", ";")])
def test_a_mark_in_doubt_needs_a_setting(tmp_path, cell, delimiter):
    path = column(tmp_path, ["987", cell], delimiter)
    with refusal(f"row 3.*'{cell}'.*`decimal`"):
        read(path)
    assert counts(path, decimal=cell[1])["2024-02"] == 1.234
    assert counts(path, decimal=",."[cell[1] == ","])["2024-02"] == 1234


@pytest.mark.parametrize(
    "cell", ["12k", "1.2 m", "12%", "12 34", "1,5", "about 9", "inf", "9" * 400]
)
def test_a_cell_that_is_not_a_number_is_named(tmp_path, cell):
    with refusal(f"row 3: '{cell[:60]}' is not a number"):
        read(column(tmp_path, ["1.5", cell, "3"]))


def test_closed_zero_and_unreported_stay_apart(tmp_path):
    path = column(tmp_path, ["0", "Fermé", "lost", "Refit", "5"])
    options = SheetOptions(closed_words=["refit"], missing_words=["lost"])
    rows = read_counts(path, options, TODAY)
    assert rows["visitors"].fillna(-1).tolist() == [0, 0, -1, 0, 5]
    assert rows["is_closed"].tolist() == [False, True, False, True, False]


@given(st.integers(0, 10**12), st.sampled_from(["en", "en_IN", "de", "de_CH", "fr", "es", "pl"]))
def test_a_number_survives_any_country_s_formatting(cents, locale):
    text = format_decimal(cents / 100, locale=locale)
    if locale == "de_CH":  # Babel takes pairs of its separators for quotation marks
        text = format_decimal(cents / 100, locale="en").replace(",", "'")
    assert read_number(text, get_decimal_symbol(locale)) == cents / 100


def _layouts(series, pattern):
    years = sorted(set(series.index.year))
    names = [f"{date(2000, month, 1):%b}" for month in range(1, 13)]
    cells = {(day.year, day.month): value for day, value in series.items()}
    down = [["When", "Count"], *([f"{day:{pattern}}", value] for day, value in series.items())]
    grid = [["Year", *names], *([y, *(cells.get((y, m), "") for m in range(1, 13))] for y in years)]
    apart = [["Year", "Month", "Count"], *([*key, value] for key, value in cells.items())]
    return [down, grid, apart, list(zip(*down, strict=True)), list(zip(*grid, strict=True))]


@given(
    values=st.lists(st.integers(1, 3000) | st.integers(1, 10**8), min_size=3, max_size=40),
    start=st.dates(date(1970, 1, 1), date(2020, 1, 1)),
    pattern=st.sampled_from(
        ["%Y-%m", "%Y%m", "%b-%y", "%B %Y", "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y"]
    ),
    delimiter=st.sampled_from(",;\t"),
    title=st.sampled_from([[], [["Visits, all gates; by month"], []]]),
)
@example([2019, 2020, 2021], date(2019, 1, 1), "%Y-%m", ",", [])
@example([201901, 201902, 201903], date(2019, 1, 1), "%Y%m", ",", [])
def test_counts_survive_any_layout(tmp_path_factory, values, start, pattern, delimiter, title):
    series = pd.Series(values, pd.date_range(start, periods=len(values), freq="ME"))
    for rows in _layouts(series, pattern):
        text = StringIO()
        csv.writer(text, delimiter=delimiter).writerows([*title, *rows, [], ["Source: made up"]])
        path = write(tmp_path_factory.getbasetemp(), text.getvalue())
        assert counts(path) == {f"{day:%Y-%m}": value for day, value in series.items()}


CELLS = ["", "month", "Year", "day", "site", "2024", "2023/24", "Jan", "Feb", "Dec", "2024-01"]
CELLS += ["2024-02", "2024-02-29", "03/04/2020", "1", "12", "1.234", "closed", "Total", ":", '"']


@given(st.lists(st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=5), min_size=5))
def test_any_jumble_is_read_or_refused_in_one_line(tmp_path_factory, tables):
    for rows in tables:
        path = write(tmp_path_factory.getbasetemp(), "\n".join(map(",".join, rows)))
        try:
            found = read_counts(path, SheetOptions(), TODAY)
        except HighseasonError as error:
            assert "\n" not in str(error)
        else:
            assert not found.duplicated(["destination", "month"]).any()
