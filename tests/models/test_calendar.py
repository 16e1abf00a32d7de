"""The feast calendar, against dates from sources other than the `holidays` library."""

import re
from datetime import date

import holidays
import numpy as np
import pandas as pd
import pytest

from models.history.calendar_terms import calendar_terms, foreign_feast_terms, holiday_days
from models.history.feasts import FEASTS, YEARS, feast_dates
from models.history.observance import observances

START = pd.Period("2024-01")
MONTHS = pd.period_range(START, periods=12)
DATE_HOLIDAYS = "github.com/commenthol/date-holidays"

# By source: a country, then each feast with a day on which it was a holiday there.
LOOKED_UP = {
    f"{DATE_HOLIDAYS}, test/fixtures/<country>-2024.json": """
        AL easter 2024-03-31 easter 2024-05-05 eid_al_fitr 2024-04-10
        BG easter 2024-05-05
        BR easter 2024-03-31 carnival 2024-02-10 corpus_christi 2024-05-30
        CH easter 2024-03-31 ascension 2024-05-09 whitsun 2024-05-20
        ET easter 2024-05-05 eid_al_adha 2024-06-16
        FR easter 2024-04-01 ascension 2024-05-09 whitsun 2024-05-20
        GR easter 2024-05-05 carnival 2024-03-18 whitsun 2024-06-24
        KR lunar_new_year 2024-02-10 mid_autumn 2024-09-16
        MX easter 2024-03-29
        MY lunar_new_year 2024-02-10 eid_al_fitr 2024-04-10 diwali 2024-10-31
        PL easter 2024-03-31 whitsun 2024-05-19 corpus_christi 2024-05-30
        PT easter 2024-03-31 carnival 2024-02-13 corpus_christi 2024-05-30
        RS easter 2024-05-05
        TR eid_al_fitr 2024-04-10 eid_al_adha 2024-06-16
        UA easter 2024-05-05 whitsun 2024-06-23
        UY easter 2024-03-25 carnival 2024-02-12
        VN lunar_new_year 2024-02-10
    """,
    # For 2039, beyond the library's table, this source has Diwali a month before ours.
    f"{DATE_HOLIDAYS}, data/countries/MU.yaml": """
        MU eid_al_fitr 2025-03-31 diwali 2025-10-20 diwali 2028-10-17 diwali 2036-10-19
    """,
    "np.emb-japan.go.jp/itpr_ja/11_000001_00945.html": """
        NP holi 2025-03-13 dashain 2025-10-02 diwali 2025-10-21
    """,
    "np-gr.gvcworld.eu/en/vac-closures-public-holidays": "NP dashain 2023-10-24 diwali 2023-11-15",
    "air-inc.expatarrivals.com/europe/romania/public-holidays-romania": """
        RO easter 2023-04-16 easter 2024-05-05 whitsun 2024-06-24
    """,
    "nucompass.expatarrivals.com/asia-pacific/taiwan/public-holidays-taiwan": """
        TW lunar_new_year 2023-01-20 dragon_boat 2024-06-10 mid_autumn 2023-09-29
    """,
    "llb.at/en/contact/bank-holidays": """
        AT easter 2024-03-31 ascension 2024-05-09 whitsun 2024-05-20 corpus_christi 2024-05-30
    """,
    "holidays.supbot.com/trinidad-and-tobago": """
        TT easter 2024-03-31 carnival 2024-02-12 eid_al_fitr 2024-04-10 diwali 2024-10-31
    """,
    "holidayscalendar.com/countries/denmark-2015": """
        DK easter 2015-04-05 ascension 2015-05-14 whitsun 2015-05-25
    """,
    "holidayscalendar.com/countries/east-timor-2017": """
        TL easter 2017-04-14 eid_al_fitr 2017-06-26 eid_al_adha 2017-09-02
    """,
    "ubaidahsan.com/reminder-china-hong-kong-and-singapore-are-all-on-holiday-today": """
        CN lunar_new_year 2025-01-28 lunar_new_year 2025-02-04
        HK lunar_new_year 2025-01-31
        SG lunar_new_year 2025-01-29
    """,
    "publicholidaynews.com/20221127-uae-announces-official-holidays-for-2023"
    "-for-public-and-private-sectors": "AE eid_al_fitr 2023-04-21 eid_al_adha 2023-06-28",
    "jaicc.ie/public_holidays": "IE easter 2016-03-28",
}
DATES = [
    (line.split()[0], feast, day)
    for lines in LOOKED_UP.values()
    for line in lines.strip().splitlines()
    for feast, day in re.findall(r"(\w+) ([\d-]{10})", line)
]


def days_of_travel(country, feast):
    return {
        day
        for kept in observances(country)
        if kept.feast == feast
        for offset in FEASTS[feast].travel
        for day in (feast_dates(*kept) + offset).tolist()
    }


def feasts_of(*countries):
    return set(holiday_days(countries, MONTHS))


@pytest.mark.parametrize(("country", "feast", "day"), DATES)
def test_a_holiday_that_was_looked_up_is_a_day_of_travel(country, feast, day):
    assert date.fromisoformat(day) in days_of_travel(country, feast)


def test_every_countrys_easter_is_the_one_on_which_the_library_gives_it_days_off():
    checked = 0
    for country in holidays.list_supported_countries(include_aliases=False):
        days_off = holidays.country_holidays(country, years=2024, language="en_US")
        named = {day for day, name in days_off.items() if re.search("Easter|Good Friday", name)}
        assert named <= days_of_travel(country, "easter"), country
        checked += bool(named)
    assert checked > 150


@pytest.mark.parametrize("country", ["MX", "UY", "JP", "CN", "TH", "TR", "AM", "ZZ"])
def test_may_day_does_not_make_a_country_orthodox(country):
    assert list(holiday_days((country,), MONTHS)["easter"][2:5]) == [7, 3, 0]


@pytest.mark.parametrize("country", ["RU", "EG"])
def test_easter_is_orthodox_even_where_no_day_off_bears_its_name(country):
    assert list(holiday_days((country,), MONTHS)["easter"][2:5]) == [0, 2, 8]


def test_a_feast_of_one_state_or_a_minority_or_a_namesake_is_not_the_countrys():
    assert feasts_of("US") == feasts_of("JP") == feasts_of() == {"easter"}
    assert feasts_of("AR") == {"easter", "carnival"}
    assert "lunar_new_year" in feasts_of("MU") - feasts_of("EG")  # each has a "Spring Festival"
    assert feasts_of("MN") == {"easter", "tsagaan_sar"}


def test_visitors_bring_their_feasts_and_the_first_country_names_easter():
    assert "lunar_new_year" in feasts_of("JP", "TW")
    greek, french = holiday_days(("GR", "FR"), MONTHS), holiday_days(("FR", "GR"), MONTHS)
    assert (greek["easter"] == french["orthodox_easter"]).all()
    assert (greek["western_whitsun"] == french["whitsun"]).all()


@pytest.mark.parametrize("feast", FEASTS)
def test_a_feast_comes_every_year_of_the_calendar(feast):
    """Fails too if the library moves or reshapes the private tables that are read."""
    dates = feast_dates(feast, "western")
    steps = np.diff(dates).astype(int)
    assert len(dates) >= len(YEARS)
    assert 345 < steps.min() <= steps.max() < 390


def test_the_days_before_and_after_a_feast_fall_in_their_own_months():
    terms = calendar_terms(("CN",), pd.Period("2023-01"), 24)  # 22 January, then 10 February
    before, during, after = (terms[f"lunar_new_year{part}"] for part in (":before", "", ":after"))
    assert during[0] - during[12] == pytest.approx(9)
    assert before[0] - before[12] == pytest.approx(9 - 2)
    assert after[1] - after[13] == pytest.approx(6 - 9)


def test_terms_are_days_more_than_usual_for_the_month():
    terms = calendar_terms(("MY",), pd.Period(f"{YEARS[0]}-01"), 12 * len(YEARS))
    assert {"leap_day", "weekend", "diwali:after"} <= set(terms)
    assert np.allclose([days.reshape(-1, 12).mean(axis=0) for days in terms.values()], 0)


@pytest.mark.parametrize("countries", [(), ("JP",), ("GR",), ("FR", "GR"), ("GR", "FR"), ("MY",)])
def test_foreign_feasts_are_those_not_kept(countries):
    foreign = set(foreign_feast_terms(countries, START, 12))
    assert not foreign & set(calendar_terms(countries, START, 12))
    assert ("lunar_new_year" in foreign) == (countries != ("MY",))
    assert ("western_easter" in foreign) == (countries == ("GR",))
