"""From dated rows to one count a month. All figures here are made up."""

from datetime import date

import pandas as pd
import pytest

from tests.warehouse.spreadsheets import counts, read, refusal, write

GRID = "Year,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec\n"


def daily(folder, days):
    return write(folder, "date,tickets\n" + "".join(f"{day:%Y-%m-%d},10\n" for day in days))


def test_month_ends_and_month_starts_are_one_key(tmp_path):
    path = write(tmp_path, "date,n\n2024-01-31,1\n2024-02-01,2\n2024-02-29,2\n2024-03,3")
    assert counts(path) == {"2024-01": 1, "2024-02": 2, "2024-03": 3}


@pytest.mark.parametrize("second", ["2024-02-01,9,final", "2024-02-29,9,revised"])
def test_conflicting_rows_are_named_and_never_averaged(tmp_path, second):
    path = write(tmp_path, f"date,n,state\n2024-01-01,1,final\n2024-02-01,2,final\n{second}")
    with refusal(r"2024-02: '2' \(site.csv, row 3\) and '9' \(site.csv, row 4\)"):
        read(path)


def test_a_month_that_has_not_ended_is_dropped(tmp_path):
    path = write(tmp_path, "month,n\n2024-01,900\n2024-02,40\n2024-03,0\n2024-04,0")
    assert counts(path, date(2024, 2, 29)) == {"2024-01": 900}
    assert counts(path, date(2024, 3, 1)) == {"2024-01": 900, "2024-02": 40}


@pytest.mark.parametrize("last", ["2024-03-04,40", "March 2024 to date,40", "Mar 2024 (MTD),40"])
def test_an_old_month_to_date_count_is_dropped(tmp_path, last):
    path = write(tmp_path, f"date,n\n2024-01-31,900\n2024-02-29,800\n{last}")
    assert counts(path) == {"2024-01": 900, "2024-02": 800}


@pytest.mark.parametrize("today", [date(2024, 4, 2), date(2024, 9, 2), date(2025, 1, 2)])
def test_zeros_that_fill_a_grid_s_last_year_are_not_counts(tmp_path, today):
    text = GRID + "2023" + ",5" * 12 + "\n2024,5,0,5" + ",0" * 9 + "\n2025" + ",0" * 12
    found = counts(write(tmp_path, text), today)
    assert list(found.items())[-3:] == [("2024-01", 5), ("2024-02", 0), ("2024-03", 5)]


@pytest.mark.parametrize(
    "text",
    [
        GRID + "2023" + ",5" * 10 + ",0,0\n2024" + ",5" * 10 + ",0,0",
        GRID + "2024" + ",5" * 10 + ",closed,closed",
        "site,2024-10,2024-11,2024-12\nsite,5,0,0\nother,5,5,5",
        "month,n\n2024-10,5\n2024-11,0\n2024-12,0",
    ],
)
def test_true_zeros_at_the_end_are_kept(tmp_path, text):
    found = read(write(tmp_path, text))["site"]
    assert (found["2024-11"], found["2024-12"]) == (0, 0)


def test_days_add_up_to_whole_months_only(tmp_path):
    path = daily(tmp_path, pd.date_range("2024-01-10", "2024-04-20"))
    assert counts(path) == {"2024-02": 290, "2024-03": 310}


def test_a_weekly_closing_day_needs_no_rows(tmp_path):
    days = pd.date_range("2024-01-01", "2024-02-29")
    assert counts(daily(tmp_path, days[days.dayofweek > 0])) == {"2024-01": 260, "2024-02": 250}


def test_other_missing_days_need_a_setting(tmp_path):
    days = pd.date_range("2024-01-01", "2024-04-30")
    path = daily(tmp_path, days[(days != "2024-02-14") & (days.month != 3)])
    with refusal("32 days, the first 2024-02-14; set `missing_days`"):
        read(path)
    assert list(counts(path, missing_days="closed").values()) == [310, 280, 0, 300]
    assert list(counts(path, missing_days="unreported").values()) == [310, None, None, 300]


def test_single_sales_are_added_only_on_request(tmp_path):
    path = daily(tmp_path, pd.date_range("2024-01-01", "2024-01-31").repeat(3))
    with refusal("2024-01-01.*`add_rows`"):
        read(path)
    assert counts(path, add_rows=True) == {"2024-01": 930}


def test_year_month_and_day_may_be_three_columns(tmp_path):
    rows = "".join(f"2023,2,{day},1\n" for day in range(1, 29))
    assert counts(write(tmp_path, f"year,month,day,n\n{rows}")) == {"2023-02": 28}
    with refusal("2023-02 has no day 30"):
        read(write(tmp_path, f"year,month,day,n\n{rows}2023,2,30,1"))


def test_added_rows_have_no_total_while_one_is_missing(tmp_path):
    text = "gate,2024-01,2024-02,2024-03\nEast,1,:,3\nWest,1,2,3\nTotal,2,2,6"
    assert list(counts(write(tmp_path, text), add_rows=True).values()) == [2, None, 6]


@pytest.mark.parametrize(("step", "message"), [("W", "weeks"), ("QS", "quarters"), ("YE", "years")])
def test_other_periods_do_not_pass_for_months(tmp_path, step, message):
    with refusal(message):
        read(daily(tmp_path, pd.date_range("2015-01-01", periods=8, freq=step)))
