"""Spreadsheets and Trends exports as sources. Figures are made up, bar the real files'."""

from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.warehouse.spreadsheets import TODAY, by_month, read, refusal, write
from warehouse.sources.files import CountsFile, SignalFile, slug
from warehouse.sources.source import Context, Request
from warehouse.sources.trends_export import TrendsExport
from warehouse.spreadsheets.options import SheetOptions
from warehouse.spreadsheets.reader import read_signals

AIRPORTS = "site,2020-03,2020-04,2020-05,2020-06\nNorth Field,5,1,closed,4\nSouth Field,3,,,2"
OLDER = "Category: All categories\n\n"


def fetch(source, context, destination="cave", name="visitors"):
    return list(source.fetch(Request(destination, None, name), context))


@pytest.fixture
def context(tmp_path):
    return Context(tmp_path, TODAY, web=None)


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("Stopića pećina", "stopica_pecina"),
        (" V&A (South) ", "v_a_south"),
        ("Стопића пећина", "стопића_пећина"),
        ("東京タワー", "東京タワー"),
        ("काठमाडौं", "काठमाडौं"),
    ],
)
def test_a_name_becomes_a_key_in_any_script(name, key):
    assert slug(name) == key


@given(st.text())
def test_a_key_is_its_own_slug(name):
    assert slug(slug(name)) == slug(name)


def test_a_file_of_one_series_is_taken_whatever_its_name(context):
    path = write(context.folder, "month,n\n2024-01,closed\n2024-03,7")
    (download,) = fetch(CountsFile(file="site.csv"), context)
    assert by_month(download.values) == {"2024-01": 0, "2024-02": None, "2024-03": 7}
    assert (download.feature, download.payload) == ("visitors", path.read_bytes())
    assert download.notes == {pd.Period("2024-01"): "closed"}


def test_destinations_find_their_series_in_one_reading_of_the_file(context):
    path = write(context.folder, AIRPORTS)
    assert fetch(CountsFile(file="site.csv"), context, "north_field")[0].values.iloc[0] == 5
    path.unlink()
    assert fetch(CountsFile(file="site.csv"), context, "south_field")[0].values.iloc[0] == 3
    with refusal("no series 'nort'.*such as 'North Field'"):
        fetch(CountsFile(file="site.csv"), context, "nort")


def test_a_key_that_fits_two_series_is_refused(context):
    write(context.folder, "site,2024-01,2024-02\nV&A,1,2\nV-A,3,4")
    with refusal("fits both 'V&A' and 'V-A'"):
        fetch(CountsFile(file="site.csv"), context, "v_a")


def test_a_sum_lacks_a_month_unless_the_missing_part_was_closed(context):
    write(context.folder, AIRPORTS)
    both = {"file": "site.csv", "series": ["North Field", "South Field"]}
    (unknown,) = fetch(CountsFile(**both), context)
    (known,) = fetch(CountsFile(**both, closed={"South Field": ["2020-04", "2020-05"]}), context)
    assert list(by_month(unknown.values).values()) == [8, None, None, 6]
    assert known.values.tolist() == [8, 1, 0, 6]
    assert known.notes == {pd.Period("2020-05"): "closed"}


def test_closing_a_series_that_is_not_counted_is_refused(context):
    write(context.folder, AIRPORTS)
    source = CountsFile(file="site.csv", series="North Field", closed={"South Field": ["2020-04"]})
    with refusal("not among the series"):
        fetch(source, context)


def test_a_signal_keeps_months_to_come_only_if_known_ahead(context):
    write(context.folder, "month,seats,events\n2026-05,1,7\n2026-06,2,8\n2026-07,3,9")
    past = SignalFile(file="site.csv")
    ahead = SignalFile(file="site.csv", series="events", known_ahead=True)
    (download,) = fetch(past, context, name="signal:seats")
    assert (download.feature, by_month(download.values)) == ("signal:seats", {"2026-05": 1})
    assert fetch(ahead, context, name="signal:shows")[0].values.tolist() == [7, 8, 9]
    assert (past.lag, ahead.lag, SignalFile(file="a", known_ahead=True, lag=-3).lag) == (0, -12, -3)


def test_a_signal_file_serves_each_destination_its_own_rows(context):
    write(context.folder, "site,month,seats\nCave,2024-01,1\nMill,2024-01,2")
    (download,) = fetch(SignalFile(file="site.csv"), context, "mill", "signal:flights")
    assert download.values.tolist() == [2]


def test_an_export_tells_under_one_from_no_data_and_drops_its_last_row(context):
    text = OLDER + "Month,a: b: (Serbia),c: (Serbia)\n2024-01,<1,0\n2024-02,100,\n2024-03,9,9"
    path = write(context.folder, text)
    first, second = fetch(TrendsExport(file="site.csv"), context)
    assert (first.feature, second.feature) == ("trends:a: b", "trends:c")
    assert by_month(first.values) == {"2024-01": 0.5, "2024-02": 100}
    assert by_month(second.values) == {"2024-01": 0, "2024-02": None}
    assert (first.notes, second.notes) == ({pd.Period("2024-01"): "<1"}, {})
    assert read_signals(path, SheetOptions(), TODAY)["value"].tolist() == [0.5, 100, 0]


@pytest.mark.parametrize(
    ("name", "exported_on", "last"),
    [
        ("time_series_RS_20260101-0000_20260430-0900.csv", None, "2026-03"),
        ("time_series_RS_20260101-0000_20260501-0900.csv", None, "2026-04"),
        ("renamed.csv", None, "2026-03"),
        ("renamed.csv", date(2026, 5, 1), "2026-04"),
    ],
)
def test_an_export_s_last_row_is_kept_only_if_it_had_ended(context, name, exported_on, last):
    rows = "".join(f'"2026-0{month}-01",100\n' for month in range(1, 5))
    write(context.folder, f'"Time","cave"\n{rows}', name)
    (download,) = fetch(TrendsExport(file=name, exported_on=exported_on), context)
    assert str(download.values.index[-1]) == last


def test_weeks_count_towards_whole_months_by_their_days(context):
    weeks = pd.date_range("2024-01-28", periods=7, freq="W")
    rows = "".join(f"{week:%Y-%m-%d},{10 * n}\n" for n, week in enumerate(weeks))
    write(context.folder, f"{OLDER}Week,cave: (Serbia)\n{rows}")
    (download,) = fetch(TrendsExport(file="site.csv"), context)
    february = (3 * 0 + 7 * 10 + 7 * 20 + 7 * 30 + 5 * 40) / 29
    assert by_month(download.values) == {"2024-02": pytest.approx(february)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (OLDER + "Region,cave: (2024)\nBelgrade,100\nNiš,40", "not an export"),
        (OLDER + "Month,cave: (Serbia)\n2024-01,100\n2024-02,140", "row 5"),
        (OLDER + "Month,cave: (Serbia)\n2024-01,100\n2024-03,40", "a period missing"),
        (OLDER + "Week,cave: (Serbia)\n2024-01-07,100\n2024-01-14,40", "no whole month"),
    ],
)
def test_another_kind_of_export_is_refused(context, text, message):
    write(context.folder, text)
    with refusal(message):
        fetch(TrendsExport(file="site.csv"), context)


@pytest.mark.parametrize(
    ("name", "term", "months"),
    [
        ("en_monthly_uk_attractions", "Giant's Causeway", 190),
        ("en_weekly_amsterdam_bike_rental", "amsterdam bike rental", 58),
        ("fr_category_swiss_hotels", "Geo: Suisse", 203),
        ("ja_monthly", "カップケーキ", 222),
        ("new_layout_country_travel", "France Travel", 267),
        ("pt_monthly_lt1_5terms", "bb básico", 233),
    ],
)
def test_real_exports_need_no_setting(shared, context, name, term, months):
    path = shared / f"data/trends/{name}.csv"
    found = {d.feature: d.values for d in fetch(TrendsExport(file=path), context)}
    assert found[f"trends:{term}"].count() == months
    assert read(path)[term] == by_month(found[f"trends:{term}"])
