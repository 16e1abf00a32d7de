"""The reports built here are made up, in the form of WHO's file."""

import gzip
from collections import Counter
from datetime import date, timedelta

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.loopback import Answer, Loopback, in_turn
from tests.warehouse.guest import by_month, context_of, fetch, recorded
from warehouse.errors import HighseasonError
from warehouse.sources.who import WhoCases, monthly_cases

HEADER = "Date_reported,Country_code,Country,New_cases,Cumulative_cases\n"


def reports(counts, start=date(2021, 1, 3), step=7, code="FR"):
    days = (start + timedelta(days=step * i) for i in range(len(counts)))
    return "".join(f'{day},{code},"A, B",{n},0\n' for day, n in zip(days, counts, strict=True))


def cases_from(text, **arguments):
    with Loopback(in_turn(Answer(text))) as server:
        return by_month(fetch(WhoCases(url=server.url), **arguments)[0])


def test_unreported_is_null_while_zeros_and_corrections_are_kept():
    counts = [1, 2, "", 4, 5] + [""] * 4 + [0] * 4 + [3, -10, "", ""] + [""] * 5
    assert list(cases_from(HEADER + reports(counts)).values()) == [12, None, 0, -7, None]


def test_months_that_the_file_or_the_calendar_cuts_are_dropped():
    text = HEADER + reports([1] * 100, start=date(2021, 1, 10), step=1)
    assert cases_from(text) == {"2021-02": 28, "2021-03": 31}
    assert cases_from(text, context=context_of(date(2021, 3, 31))) == {"2021-02": 28}


def test_a_month_that_lacks_a_row_is_null():
    rows = reports([1] * 59, start=date(2021, 1, 1), step=1).splitlines(keepends=True)
    assert cases_from(HEADER + "".join(rows[:40] + rows[41:])) == {"2021-01": 31, "2021-02": None}


def test_one_download_serves_every_country_including_namibia():
    text = HEADER + reports([1] * 5) + reports([2] * 5, code="NA") + reports([1] * 5)
    with Loopback(in_turn(Answer(text))) as server:
        source, context = WhoCases(url=server.url), context_of()
        totals = [fetch(source, context, country)[0].values.sum() for country in ("FR", "NA")]
    assert (totals, len(server.asked)) == ([5, 10], 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<html>Dashboard</html>", "no column headed 'Date_reported'; point `url`"),
        ("", "no column headed"),
        (HEADER, "no row"),
        (HEADER + reports([""] * 9), "no cases for 'FR'"),
        (HEADER + reports([1, 1]), "no whole month"),
        (HEADER + reports([1] * 5) + reports([2]), "different counts for FR on 2021-01-03"),
        (HEADER + reports([1] * 5) + "2021-02-07,FR,Fra", "line 7: .*cut short"),
        (HEADER + reports([1, "1.5"]), "'1.5' is not a whole number"),
    ],
)
def test_a_file_without_usable_counts_is_an_error(text, message):
    with pytest.raises(HighseasonError, match=message):
        cases_from(text)


def test_a_gzipped_file_is_its_own_payload_and_is_limited_once_unpacked(tmp_path):
    source = WhoCases(file=tmp_path / "who.csv.gz")
    with pytest.raises(HighseasonError, match="there is no file"):
        fetch(source)
    source.file.write_bytes(gzip.compress((HEADER + reports([1] * 5) + "\n" * 20_000).encode()))
    (download,) = fetch(source)
    assert (download.payload, by_month(download)) == (source.file.read_bytes(), {"2021-01": 5})
    with pytest.raises(HighseasonError, match="once unpacked, is over the limit"):
        fetch(source, context_of(size_limit_mb=0.01))


@given(
    st.dates(date(2020, 2, 1), date(2024, 1, 1)),
    st.sampled_from([1, 7]),
    st.lists(st.integers(-9, 999), min_size=2, max_size=100),
)
def test_a_month_is_given_exactly_when_all_its_reports_are_there(start, step, counts):
    def month_of(i):
        return f"{start + timedelta(days=step * i):%Y-%m}"

    expected = Counter()
    for i, count in enumerate(counts):
        if month_of(i) not in (month_of(-1), month_of(len(counts))):
            expected[month_of(i)] += count
    days = pd.date_range(start, periods=len(counts), freq=f"{step}D")
    cases = monthly_cases(pd.Series(counts, days, dtype=float)[::-1], pd.Period("2030-01"))
    assert cases.rename(str).to_dict() == dict(expected)


@pytest.mark.parametrize(
    ("name", "last_month"),
    [
        ("daily_2020-11_bom_spaced_header", "2020-10"),
        ("weekly_2024-08_semicolon", "2024-07"),
        ("weekly_2026-05", "2026-04"),
    ],
)
def test_real_files_add_up_to_their_own_running_totals(shared, name, last_month):
    file = shared / "data" / "who" / f"{name}.csv.gz"
    separator = ";" if "semicolon" in name else ","
    table = pd.read_csv(file, sep=separator, skipinitialspace=True, keep_default_na=False)
    table.index = pd.to_datetime(table["Date_reported"], dayfirst=separator == ";")
    context = context_of()
    for country in ("FR", "NL", "PT", "NA", "PH"):
        (download,) = fetch(WhoCases(file=file), context, country)
        running = table[table["Country_code"] == country]["Cumulative_cases"].sort_index()
        assert str(download.values.index[-1]) == last_month
        assert download.values.sum() == running[:last_month].iloc[-1]


def test_recorded_silences_and_corrections_survive(shared):
    text = recorded(shared, "who/weekly_to_2026-05-10.csv")
    assert cases_from(text)["2020-04"] is None
    assert cases_from(text, country="PT")["2026-01"] is None
    assert cases_from(text, country="PH")["2023-08"] < -60_000
