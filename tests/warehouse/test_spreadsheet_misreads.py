"""Files that could be read wrongly without a word. All figures here are made up."""

import calendar
import os
import subprocess
import sys
from datetime import date
from decimal import Decimal

import pandas as pd
import pytest

from tests.warehouse.spreadsheets import TODAY, counts, read, refusal, workbook, write
from warehouse.spreadsheets import sheets
from warehouse.spreadsheets.options import SheetOptions
from warehouse.spreadsheets.reader import read_signals

NAMES = list(calendar.month_abbr)[1:]
YEAR = {f"2019-{month:02}": 100 * month for month in range(1, 13)}


def lines(rows, delimiter=","):
    return "\n".join(delimiter.join(f'"{cell}"' for cell in row) for row in rows)


def across(headings, title="Gate counts 2019"):
    return lines(
        [[title], ["Site", *headings], ["Mill", *range(100, 100 * len(headings) + 1, 100)]]
    )


@pytest.mark.parametrize(
    "form", ["{0:02} {1}", "{0}. {1}", "{0}月\n{1}.", "{1}-{0:02}", "M{0} {1}"]
)
def test_a_month_s_number_beside_its_name_is_not_a_year(tmp_path, form):
    labels = [form.format(number, name) for number, name in enumerate(NAMES, 1)]
    assert counts(write(tmp_path, across(labels))) == YEAR
    down = [
        ["Year", "Month", "n"],
        *([2019, *row] for row in zip(labels, YEAR.values(), strict=True)),
    ]
    assert counts(write(tmp_path, lines(down))) == YEAR


def test_nor_is_its_number_in_a_fiscal_year(tmp_path):
    labels = [f"{number:02} {name}" for number, name in enumerate(NAMES[3:] + NAMES[:3], 1)]
    found = counts(write(tmp_path, across(labels, "Gate counts 2019/20")))
    assert (found["2019-04"], found["2020-03"], len(found)) == (100, 1200, 12)


def test_short_years_that_happen_to_equal_their_month_stay_years(tmp_path):
    found = counts(write(tmp_path, across(["Nov-11", "Dec-11", "Jan-12"], "Gate counts")))
    assert list(found) == ["2011-11", "2011-12", "2012-01"]


def test_a_day_is_not_a_year_that_the_title_contradicts(tmp_path):
    with refusal("days without a year"):
        read(write(tmp_path, across([f"15 {name}" for name in NAMES])))
    assert counts(write(tmp_path, across([f"19-{name}" for name in NAMES]))) == YEAR


@pytest.mark.parametrize(
    ("headings", "unread"),
    [
        ([*NAMES[:10], "Nov estimated", "Dec estimated"], "Nov estimated"),
        (["Jan snow", "Feb snow", *NAMES[2:]], "Feb snow"),
        (range(1, 32), "13"),
    ],
)
def test_a_month_at_the_edge_that_cannot_be_read_is_not_dropped(tmp_path, headings, unread):
    with refusal(f"its heading '{unread}' is not a date"):
        read(write(tmp_path, across(list(headings))))


def test_other_numbers_beside_the_months_are_left_alone(tmp_path):
    text = across([*NAMES[:6], "Total", "Rank", "Change on Jul"])
    assert len(counts(write(tmp_path, text))) == 6


def days_of(month, year=2019):
    last = calendar.monthrange(year, month)[1]
    return [[day, f"{date(year, month, day):%a}", 100] for day in range(1, last + 1)]


@pytest.mark.parametrize("add_rows", [False, True])
@pytest.mark.parametrize("heading", ["{}", "Day"])
def test_a_sheet_for_each_month_is_summed_by_its_days(tmp_path, heading, add_rows):
    book = {
        name: [
            ["Gate counts 2019"],
            [heading.format(name), None, "Visits"],
            *days_of(month),
            ["Total", None, 9],
        ]
        for month, name in enumerate(["January", "February"], 1)
    }
    path = workbook(tmp_path / "gate.xlsx", book)
    assert counts(path, add_rows=add_rows) == {"2019-01": 3100, "2019-02": 2800}
    assert counts(path, sheet="January", add_rows=add_rows) == {"2019-01": 3100}


def test_months_of_days_may_be_stacked(tmp_path):
    rows = [["Dec 2018", "", "Visits"], *days_of(12, 2018), ["Jan 2019", "", "Visits"], *days_of(1)]
    assert counts(write(tmp_path, lines(rows))) == {"2018-12": 3100, "2019-01": 3100}


@pytest.mark.parametrize(("name", "message"), [("2019", "out of order"), ("2019-20", "two years")])
def test_sheets_that_run_into_another_year_must_say_so(tmp_path, name, message):
    book = {NAMES[month - 1]: [["Day", "", "Visits"], *days_of(month)] for month in (11, 12, 1)}
    with refusal(message):
        read(workbook(tmp_path / f"{name}.xlsx", book))


@pytest.mark.parametrize("no_such_day", ["", 0])
def test_a_grid_of_days_by_months_is_summed(tmp_path, no_such_day):
    days = [[day, 10, 20 if day <= 28 else no_such_day] for day in range(1, 32)]
    text = lines([["Day", "Jan 2019", "Feb 2019"], *days, ["Average", 10, 20]])
    assert counts(write(tmp_path, text)) == {"2019-01": 310, "2019-02": 560}


@pytest.mark.parametrize(
    "later",
    [
        *["Café\xa0d'Or", "Café  d'Or", "Cafe\u0301 d'Or", "Café d'Or\u200b", "Café d’Or"],
        *["CAFÉ D'OR", "Cafe d'Or", "Café d'Or*", "Café d'Or ¹"],
    ],
)
def test_spellings_of_one_name_are_one_series(tmp_path, later):
    rows = [["Café d'Or", "2019-01", 1], [later, "2019-02", 2], [later, "2019-03", 3]]
    path = write(tmp_path, lines([["Site", "Month", "Value"], *rows]))
    assert read(path) == {"Café d'Or": {"2019-01": 1, "2019-02": 2, "2019-03": 3}}
    assert set(read_signals(path, SheetOptions(), TODAY)["destination"]) == {"Café d'Or"}


def test_like_names_with_their_own_counts_stay_apart_unless_rows_are_added(tmp_path):
    path = write(tmp_path, "Site,Month,n\nPará,2019-01,1\nPara,2019-01,2")
    assert read(path) == {"Para": {"2019-01": 2}, "Pará": {"2019-01": 1}}
    assert read(path, add_rows=True) == {"Para": {"2019-01": 3}}
    with refusal("several values"):
        read(write(tmp_path, "Site,Month,n\nOld Mill,2019-01,1\nOld\xa0Mill,2019-01,2"))


def spaced(step, count=4, site="Mill", start="2010-03"):
    return [[site, pd.Period(start) + step * index, 5] for index in range(count)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (spaced(2), "two months"),
        (spaced(3), "from 2010-03, 'Mill' is counted by quarters"),
        (spaced(6), "half-years"),
        (spaced(12), "by years"),
        ([[*row[:2], "" if i % 3 else 5] for i, row in enumerate(spaced(1, 12))], "quarters"),
        (spaced(3, 8) + spaced(1, 24, start="2012-01"), "from 2010-03, 'Mill'.*quarters"),
        (spaced(1, 24, "Barn") + spaced(3, 8), "from 2010-03, 'Mill'.*quarters"),
    ],
)
def test_counts_of_longer_periods_are_refused_though_dated_by_month(tmp_path, rows, message):
    with refusal(message):
        read(write(tmp_path, lines([["Site", "Month", "n"], *rows])))


def test_a_festival_counted_once_a_year_is_monthly(tmp_path):
    rows = [[*row[:2], "" if index % 12 else 5] for index, row in enumerate(spaced(1, 120))]
    found = counts(write(tmp_path, lines([["Site", "Month", "n"], *rows])))
    assert sum(filter(None, found.values())) == 50


@pytest.mark.parametrize("elsewhere", ["1.000.000", "12,5"])
def test_rows_that_are_filtered_out_show_the_decimal_mark(tmp_path, elsewhere):
    path = write(tmp_path, f"Site;Month;n\nBig;2019-01;{elsewhere}\nMill;2019-01;10.100")
    assert counts(path, where={"Site": "Mill"}) == {"2019-01": 10_100}


def test_another_column_shows_the_decimal_mark_unless_it_may_be_a_code(tmp_path):
    path = write(tmp_path, "Month;Big;Mill\n2019-01;1.000.000;10.100")
    assert counts(path, value_column="Mill") == {"2019-01": 10_100}
    with refusal("`decimal`"):
        read(write(tmp_path, "Month;Code;Mill\n2019-01;1.1;10.100"), value_column="Mill")


def test_accents_are_read_and_written_in_an_ascii_locale(tmp_path):
    path = write(tmp_path, "Unit,Month,n\nentrées,2019-01,7\neuros,2019-01,8", "Château.csv")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", "from flows.cli import main; main()", "read", path]
    done = subprocess.run(
        [*command, "--where", "Unit=entrées"], env=os.environ | locale, capture_output=True
    )
    assert done.stdout.decode().splitlines()[1:] == ["Château,2019-01,7"], done.stderr


MONTHS = pd.period_range("2019-01", periods=3, freq="M", name="month")


@pytest.mark.parametrize(
    "months", [MONTHS, MONTHS.astype(str), MONTHS.to_timestamp(), MONTHS.to_timestamp().date]
)
@pytest.mark.parametrize("values", [[1.234, None, 3], [Decimal("1.234"), None, Decimal(3)]])
@pytest.mark.parametrize("is_index", [False, True])
def test_parquet_is_read_whatever_its_types(tmp_path, months, values, is_index):
    table = pd.DataFrame({"month": months, "site": "Mill", "tags": [["a"]] * 3, "n": values})
    (table.set_index("month") if is_index else table.iloc[[2, 0, 1]]).to_parquet(
        tmp_path / "a.parquet"
    )
    expected = {"Mill": {"2019-01": 1.234, "2019-02": None, "2019-03": 3}}
    assert read(tmp_path / "a.parquet") == read(tmp_path) == expected


def test_parquet_that_is_damaged_or_too_large_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "a.parquet"
    pd.DataFrame({"month": MONTHS, "n": 1}).to_parquet(path)
    monkeypatch.setattr(sheets, "MOST_CELLS", 5)
    with refusal("limit of 5 cells"):
        read(path)
    path.write_bytes(path.read_bytes()[:-20])
    with refusal("not a readable Parquet file"):
        read(path)
